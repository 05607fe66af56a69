//! Finds the text that stands under other headings than it did. An edit elsewhere may be the cause, such as
//! a new title above it, so the list of changes does not tell.

use foldhash::{HashMap, HashSet};
use voicemd_core::{RepoPath, Source};

use super::{pair_bodies, sections};
use crate::markdown::{Block, Document, without_marker};
use crate::words::content_words;
use crate::{Both, Place};

/// A section of the base, or some of its text, that has another path at the head.
#[derive(Clone, Debug)]
pub struct Relocation {
    /// Where the base has it.
    pub place: Place,
    /// Its path on each side.
    pub paths: Both<String>,
    /// What became of it.
    pub fate: Fate,
}

/// What became of a section.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fate {
    /// It lives on in this file.
    Kept(String),
    /// Some of its text is in another section.
    Split,
    /// It is gone. Its path at the head is that of the nearest heading above it that is still there.
    Gone,
}

/// The path of each heading in a source.
pub fn headings(source: &Source) -> Vec<String> {
    let sections = Document::parse(markdown(source).body()).sections;
    sections.into_iter().skip(1).map(|section| section.path).collect()
}

/// A section's path, and then those of the sections above it.
pub fn enclosing_paths(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| Some(path.rsplit_once(" > ")?.0))
}

/// What has moved between two sets of sources. In each file, a section comes before those under it.
pub fn relocations(sources: Both<&[&Source]>) -> Vec<Relocation> {
    let sources = sources.map(|all| Vec::from_iter(all.iter().map(|source| markdown(source))));
    let documents = (sources.as_ref())
        .map(|all| Vec::from_iter(all.iter().map(|source| Document::parse(source.body()))));
    let at_head = documents.head.iter().flat_map(|document| &document.sections);
    let at_head: HashSet<&str> = at_head.map(|section| section.path.as_str()).collect();
    let placed = documents.as_ref().map(|all| placed_blocks(all));
    let mut arrivals: HashMap<&[&str], Vec<&str>> = HashMap::default();
    for (path, words) in placed.head.difference(&placed.base) {
        arrivals.entry(words).or_default().push(path);
    }
    arrivals.values_mut().for_each(|paths| paths.sort_unstable());

    let mut found = Vec::new();
    for (file, partner) in pair_bodies(&sources).forward.into_iter().enumerate() {
        let (source, base) = (sources.base[file], &documents.base[file]);
        let matching = partner.map(|new| sections::pair(Both { base, head: &documents.head[new] }));
        for (index, section) in base.sections.iter().enumerate() {
            let mut note = |to: &str, fate| {
                if to != section.path {
                    found.push(Relocation {
                        place: Place::new(source, source.body_line() + section.line()),
                        paths: Both { base: section.path.clone(), head: to.to_owned() },
                        fate,
                    });
                }
            };
            let successor = matching.as_ref().and_then(|matching| matching.forward[index]);
            let mut noted = HashSet::default();
            if let Some((new, successor)) = partner.zip(successor) {
                let to = documents.head[new].sections[successor].path.as_str();
                noted.insert(to);
                note(to, Fate::Kept(RepoPath::of(sources.head[new].path()).into()));
            } else {
                let above = enclosing_paths(&section.path).find(|path| at_head.contains(path));
                note(above.unwrap_or("body"), Fate::Gone);
            }
            let own = section.blocks.iter().map(|block| (section.path.as_str(), words(block)));
            for (_, words) in own.filter(|block| !placed.head.contains(block)) {
                let paths = arrivals.get(&words[..]).into_iter().flatten();
                paths.filter(|to| noted.insert(**to)).for_each(|to| note(to, Fate::Split));
            }
        }
    }
    found
}

fn markdown(source: &Source) -> &Source {
    source.structure().map_or(source, |parts| &parts.markdown)
}

/// The words of each block that has any, with the path of its section.
fn placed_blocks<'a>(documents: &'a [Document<'a>]) -> HashSet<(&'a str, Vec<&'a str>)> {
    let sections = documents.iter().flat_map(|document| &document.sections);
    let blocks = sections.flat_map(|section| {
        section.blocks.iter().map(|block| (section.path.as_str(), words(block)))
    });
    blocks.filter(|(_, words)| !words.is_empty()).collect()
}

/// The same for a paragraph as for the list item that it becomes.
fn words<'a>(block: &Block<'a>) -> Vec<&'a str> {
    content_words(without_marker(block.text)).collect()
}
