//! Compares the data of a document: another tool's frontmatter, or all of a YAML or JSON file.
//!
//! Nothing here knows what a key means. So only sentences can be shown to be looser, tighter or
//! harmless, and every other difference is unclear.

mod entries;
mod items;
mod lines;
mod sentences;
mod verdicts;
mod walk;

use std::path::Path;
use std::sync::Arc;

use voicemd_core::{Contract, Source, Structure, Value};

pub use entries::{DataEntry, data_entries};

use crate::reader::{Text, Verdict, Way};
use crate::{Both, Cause, Change, Draft, KeyPath, Kind, Place, Side, rules};

/// The sources of a contract, with only their Markdown as their bodies.
pub(crate) fn markdown(contract: Option<&Contract>) -> Vec<Arc<Source>> {
    let sources = contract.into_iter().flat_map(Contract::sources);
    sources
        .map(|source| source.structure().map_or(source, |parts| &parts.markdown).clone())
        .collect()
}

/// The prose in the data of a contract that is one document. New Markdown may be on its subjects.
pub(crate) fn beside_markdown(contract: Option<&Contract>) -> Option<Arc<Text>> {
    let [source] = contract?.sources() else { return None };
    source.structure().map(verdicts::told_in_data)
}

/// What a report calls all the data of a document.
fn data_path(source: &Source) -> &'static str {
    let has_markdown = source.structure().is_none_or(|parts| !parts.markdown.body().is_empty());
    if has_markdown { "frontmatter" } else { "data" }
}

/// The changes to all of one file but its Markdown. `contract` is the name of what it is a part of.
pub(crate) fn changes(sources: Both<Option<&Source>>, contract: &Path) -> Vec<Change> {
    let file = File(sources);
    let found = match file.lost_settings(contract) {
        Some(loss) => vec![loss],
        None => file.compare(),
    };
    found.into_iter().filter_map(|found| file.change(found)).collect()
}

/// A change, before it has a file.
struct Found {
    kind: Kind,
    /// Empty if it is to all the data.
    path: KeyPath,
    values: Both<Option<Value>>,
    /// Its line: at the head, unless the head has no value.
    line: u32,
    /// `None` for a change of layout.
    verdict: Option<Verdict>,
}

/// One file, on the sides that have it.
#[derive(Clone, Copy)]
struct File<'a>(Both<Option<&'a Source>>);

impl<'a> File<'a> {
    fn structures(self) -> Both<Option<&'a Structure>> {
        self.0.map(|source| source?.structure())
    }

    /// The change for a contract that has turned into a document.
    fn lost_settings(self, contract: &Path) -> Option<Found> {
        let (old, new) = self.0.base.zip(self.0.head)?;
        let had_settings = old.data().is_none_or(|data| !data.is_empty());
        let is_plain = new.path() == contract
            && new.frontmatter().is_empty()
            && old.claims_to_be_a_contract()
            && !new.claims_to_be_a_contract();
        (had_settings && (new.is_document() || is_plain)).then(|| Found {
            kind: Kind::TextChanged,
            path: KeyPath::default(),
            values: Both {
                base: Some(format!("---\n{}\n---", old.frontmatter()).as_str().into()),
                head: new.structure().map(|parts| parts.text.as_str().into()),
            },
            line: 1,
            verdict: Some(Verdict {
                way: Way::Looser,
                rule: &rules::CONTEXT_REMOVED,
                reading: "the contract has turned into a document, so none of its settings apply"
                    .to_owned(),
            }),
        })
    }

    fn compare(self) -> Vec<Found> {
        let structures = self.structures();
        let texts = structures.map(|parts| parts.map(|parts| &parts.text));
        if texts.base == texts.head {
            // All that is left to differ is the blank lines below the frontmatter.
            let markdown = structures.map(|parts| parts.map(|parts| parts.markdown.body()));
            let bodies = self.0.map(|source| source.map(Source::body));
            let has_other_gap = texts.head.is_some()
                && markdown.base == markdown.head
                && bodies.base != bodies.head;
            return Vec::from_iter(has_other_gap.then(|| lines::layout(structures)));
        }
        let trees = structures
            .try_map(|parts| parts.map(|parts| parts.tree.as_ref().ok_or(())).transpose());
        let Ok(trees) = trees else {
            return lines::all(structures, "it cannot be read as data, so it is compared by line");
        };
        let edits = walk::edits(trees.map(|tree| tree.map(|tree| &tree.root)));
        let mut found = verdicts::of(&edits, structures);
        found.extend(lines::comments(trees));
        if found.is_empty() {
            return lines::of_equal_data(structures, trees);
        }
        found
    }

    fn change(self, Found { kind, path: steps, values, line, verdict }: Found) -> Option<Change> {
        let (side, source) = match self.0.head.filter(|_| values.head.is_some()) {
            Some(source) => (Side::Head, source),
            None => (Side::Base, self.0.base?),
        };
        let place = Place::new(source, line);
        let change = Change::from(Draft {
            kind,
            rule: verdict.as_ref().map_or(&rules::LAYOUT, |verdict| verdict.rule),
            path: if steps.0.is_empty() { data_path(source).to_owned() } else { steps.to_string() },
            before: values.base,
            after: values.head,
            cause: Cause::edit(place.clone(), side),
            source: place,
        });
        let reading = verdict.map(|verdict| verdict.reading);
        Some(Change { steps, reading, is_in_document: true, ..change })
    }
}
