//! The edits that turn one document into another.

use std::convert::Infallible;
use std::ops::Range;

use foldhash::HashSet;
use voicemd_text::shorten;

use super::sections::{self, Shift};
use crate::align::{Fingerprint, Matching, align};
use crate::markdown::{Block, Document, Section, without_marker};
use crate::words::{content_words, sentences, unwrap};
use crate::{Both, Kind, Side};

/// How alike, in percent, two blocks in one spot must be for one to be a rewording of the other.
const REWORDING_LIKENESS: usize = 30;

#[derive(Debug)]
pub(super) struct Edit {
    pub(super) kind: Kind,
    pub(super) is_cosmetic: bool,
    /// Whether a sentence is gone, with nothing in its place.
    pub(super) deletes: bool,
    pub(super) path: String,
    pub(super) before: Option<String>,
    pub(super) after: Option<String>,
    /// The side that `line`, which counts from 0, is on.
    pub(super) side: Side,
    pub(super) line: u32,
    /// For what was added or removed whole, its text without layout.
    pub(super) content: Option<String>,
}

impl Edit {
    fn new(kind: Kind, section: &Section<'_>, line: u32, texts: Both<Option<&str>>) -> Self {
        Self {
            kind,
            is_cosmetic: kind == Kind::ProseRewrapped,
            deletes: false,
            path: section.path.clone(),
            before: texts.base.map(str::to_owned),
            after: texts.head.map(str::to_owned),
            side: if texts.head.is_some() { Side::Head } else { Side::Base },
            line,
            content: None,
        }
    }

    fn changed(kind: Kind, section: &Section<'_>, line: u32, old: &str, new: &str) -> Self {
        Self::new(kind, section, line, Both { base: Some(old), head: Some(new) })
    }
}

/// A block that the other side does not have in the same spot.
#[derive(Clone, Copy)]
struct Loose<'a> {
    block: &'a Block<'a>,
    section: &'a Section<'a>,
    /// The index of that section at the head, if it is there.
    home: Option<usize>,
}

#[derive(Default)]
struct Comparison<'a> {
    edits: Vec<Edit>,
    loose: Both<Vec<Loose<'a>>>,
    /// Stretches of `loose` that stand in each other's place.
    hunks: Vec<Both<Range<usize>>>,
    /// Sections that one side has alone, each with its stretch of `loose`.
    lone: Both<Vec<(&'a Section<'a>, Range<usize>)>>,
}

pub(super) fn between(documents: Both<&Document<'_>>) -> Vec<Edit> {
    let Both { base, head } = documents.map(|document| &document.sections);
    let matching = sections::pair(documents);
    let shifts = sections::shifts(documents, &matching);

    let mut comparison = Comparison::default();
    for (old, new) in matching.pairs() {
        let pair = Both { base: &base[old], head: &head[new] };
        comparison.headings(pair, shifts[new]);
        comparison.blocks(pair, new);
    }
    let Comparison { loose, lone, .. } = &mut comparison;
    for section in matching.lone_before().into_iter().map(|old| &base[old]) {
        lone.base
            .push((section, set_loose(&mut loose.base, section, 0..section.blocks.len(), None)));
    }
    for (new, section) in matching.lone_after().into_iter().map(|new| (new, &head[new])) {
        lone.head.push((
            section,
            set_loose(&mut loose.head, section, 0..section.blocks.len(), Some(new)),
        ));
    }

    let mut edits = comparison.finish();
    if edits.is_empty() {
        edits.push(layout_only(documents));
    }
    edits
}

impl<'a> Comparison<'a> {
    fn headings(&mut self, Both { base: old, head: new }: Both<&Section<'_>>, shift: Shift) {
        let edit =
            |kind, before: &str, after: &str| Edit::changed(kind, new, new.line(), before, after);
        if old.title != new.title {
            self.edits.push(edit(Kind::SectionRenamed, &old.title, &new.title));
        } else if old.level != new.level && shift != Shift::ToAnotherParent {
            let marked =
                |section: &Section<'_>| format!("{} {}", "#".repeat(section.level), section.title);
            self.edits.push(Edit {
                is_cosmetic: true,
                ..edit(Kind::SectionRenamed, &marked(old), &marked(new))
            });
        }
        if shift != Shift::None {
            let is_cosmetic = shift == Shift::AmongSiblings;
            self.edits.push(Edit { is_cosmetic, ..edit(Kind::SectionMoved, &old.path, &new.path) });
        }
    }

    fn blocks(&mut self, sections: Both<&'a Section<'a>>, home: usize) {
        let Both { base: old, head: new } = sections.map(|section| &section.blocks);
        let lasting = lasting_lead_ins(sections);
        let mut rewrapped: Both<Vec<&Block<'_>>> = Both::default();
        for run in align(old.iter().map(|it| &it.key), new.iter().map(|it| &it.key)) {
            let (olds, news) = (&old[run.before.clone()], &new[run.after.clone()]);
            let joined = |blocks: &[Block<'_>]| {
                blocks.iter().map(|it| &*it.key).collect::<Vec<_>>().join(" ")
            };
            if run.is_equal {
                // Where a lead-in and an item swap places, it is the item that has changed sides.
                let crossings = olds.iter().zip(news).map(|(base, head)| Both { base, head });
                let crossings =
                    crossings.filter(|blocks| has_changed_sides(sections, *blocks, &lasting));
                self.edits.extend(crossings.map(|blocks| moved(sections, blocks, false)));
                // Items renumber whenever one is inserted, which is not worth a word.
                let differ = |(a, b): &(&Block<'_>, &Block<'_>)| {
                    without_marker(a.text) != without_marker(b.text)
                };
                let (olds, news): (Vec<_>, Vec<_>) = olds.iter().zip(news).filter(differ).unzip();
                rewrapped.base.extend(olds);
                rewrapped.head.extend(news);
            } else if joined(olds) == joined(news) {
                rewrapped.base.extend(olds);
                rewrapped.head.extend(news);
            } else {
                self.hunks.push(Both {
                    base: set_loose(&mut self.loose.base, sections.base, run.before, Some(home)),
                    head: set_loose(&mut self.loose.head, sections.head, run.after, Some(home)),
                });
            }
        }
        if let Some(first) = rewrapped.head.first() {
            let texts = rewrapped.as_ref().map(|blocks| join(blocks.iter().copied()));
            self.edits.push(Edit::changed(
                Kind::ProseRewrapped,
                sections.head,
                first.line,
                &texts.base,
                &texts.head,
            ));
        }
    }

    fn finish(mut self) -> Vec<Edit> {
        let Both { base: olds, head: news } = &self.loose;
        let mut moves = Matching::new(olds.len(), news.len());
        let key =
            |loose: &Loose<'a>| content_words(&loose.block.key).next().map(|_| &loose.block.key);
        moves.by_key(|old| key(&olds[old]), |new| key(&news[new]));
        for (old, new) in moves.pairs().map(|(old, new)| (olds[old], news[new])) {
            let pair = Both { base: old, head: new };
            let lead_ins = pair.map(|it| it.section.lead_in(it.block).map(|lead_in| &lead_in.key));
            let is_cosmetic =
                old.home == new.home && lead_ins.base == lead_ins.head && !new.block.is_step();
            self.edits.push(moved(pair.map(|it| it.section), pair.map(|it| it.block), is_cosmetic));
        }

        let partners = Both { base: &moves.forward, head: &moves.backward };
        let unmoved = |ranges: Both<Range<usize>>| {
            let sides = self.loose.as_ref().zip(partners).zip(ranges);
            sides.map(|((all, partners), range)| {
                Vec::from_iter(range.filter(|i| partners[*i].is_none()).map(|i| all[i]))
            })
        };
        let kept: HashSet<&str> = news.iter().flat_map(|it| sentences(&it.block.key)).collect();
        for hunk in &self.hunks {
            reword(&unmoved(hunk.clone()), &kept, &mut self.edits);
        }
        for (section, range) in &self.lone.base {
            let blocks = unmoved(Both { base: range.clone(), head: 0..0 }).base;
            let deletes = blocks.iter().any(|it| loses_sentence(&it.block.key, "", &kept));
            self.edits.push(Edit { deletes, ..whole_section(section, &blocks, Side::Base) });
        }
        for (section, range) in &self.lone.head {
            self.edits.push(whole_section(
                section,
                &unmoved(Both { base: 0..0, head: range.clone() }).head,
                Side::Head,
            ));
        }
        self.edits
    }
}

/// The keys of the blocks that both versions of a section have, if either has a lead-in.
fn lasting_lead_ins<'a>(sections: Both<&'a Section<'a>>) -> HashSet<&'a str> {
    if !sections.any(|section| section.blocks.iter().any(|block| block.lead_in.is_some())) {
        return HashSet::default();
    }
    let keys = sections
        .map(|section| section.blocks.iter().map(|it| it.key.as_str()).collect::<HashSet<_>>());
    &keys.base & &keys.head
}

/// Whether a block is under another lead-in now, and not because one was added, removed or reworded.
fn has_changed_sides(
    sections: Both<&Section<'_>>,
    blocks: Both<&Block<'_>>,
    lasting: &HashSet<&str>,
) -> bool {
    let keys = sections
        .zip(blocks)
        .map(|(section, block)| section.lead_in(block).map(|it| it.key.as_str()));
    keys.base != keys.head && keys.each().into_iter().flatten().all(|key| lasting.contains(key))
}

fn moved(sections: Both<&Section<'_>>, blocks: Both<&Block<'_>>, is_cosmetic: bool) -> Edit {
    let mut from = sections.base.path.clone();
    if let Some(lead_in) = sections.base.lead_in(blocks.base).filter(|_| !is_cosmetic) {
        from += &format!(" > {}", shorten(&unwrap(lead_in.text), 60));
    }
    let edit =
        Edit::changed(Kind::ProseMoved, sections.head, blocks.head.line, &from, blocks.head.text);
    Edit { is_cosmetic, ..edit }
}

fn set_loose<'a>(
    all: &mut Vec<Loose<'a>>,
    section: &'a Section<'a>,
    blocks: Range<usize>,
    home: Option<usize>,
) -> Range<usize> {
    let start = all.len();
    all.extend(section.blocks[blocks].iter().map(|block| Loose { block, section, home }));
    start..all.len()
}

/// Pairs the blocks of one spot, the alike first and then in order. The rest came or went.
fn reword(
    Both { base: olds, head: news }: &Both<Vec<Loose<'_>>>,
    kept: &HashSet<&str>,
    edits: &mut Vec<Edit>,
) {
    let mut matching = Matching::new(olds.len(), news.len());
    let print =
        |loose: &Loose<'_>| Ok::<_, Infallible>(Fingerprint::of(content_words(&loose.block.key)));
    let Ok(_) =
        matching.by_likeness(REWORDING_LIKENESS, |old| print(&olds[old]), |new| print(&news[new]));
    matching.by_key(|_| Some(()), |_| Some(()));

    for (new, old) in news.iter().zip(&matching.backward) {
        edits.push(match old.map(|old| olds[old].block) {
            Some(old) => Edit {
                deletes: loses_sentence(&old.key, &new.block.key, kept),
                ..Edit::changed(
                    Kind::ProseChanged,
                    new.section,
                    new.block.line,
                    old.text,
                    new.block.text,
                )
            },
            None => whole_block(new, Side::Head),
        });
    }
    for old in matching.lone_before().into_iter().map(|old| &olds[old]) {
        edits.push(Edit {
            deletes: loses_sentence(&old.block.key, "", kept),
            ..whole_block(old, Side::Base)
        });
    }
}

/// Whether `new` has fewer sentences than `old` in some spot, and one of those is neither `kept`
/// elsewhere nor folded into what stands there.
fn loses_sentence(old: &str, new: &str, kept: &HashSet<&str>) -> bool {
    let [olds, news] = [old, new].map(|text| sentences(text).collect::<Vec<_>>());
    align(&olds, &news).into_iter().filter(|run| !run.is_equal).any(|run| {
        let standing: HashSet<&str> =
            news[run.after.clone()].iter().flat_map(|it| content_words(it)).collect();
        let is_folded = |text: &str| {
            2 * content_words(text).filter(|it| standing.contains(it)).count()
                >= content_words(text).count()
        };
        let gone = olds[run.before].iter().filter(|it| !kept.contains(*it));
        gone.clone().count() > run.after.len() && gone.into_iter().any(|it| !is_folded(it))
    })
}

fn whole_block(Loose { block, section, .. }: &Loose<'_>, side: Side) -> Edit {
    let kind = if side == Side::Head { Kind::ProseAdded } else { Kind::ProseRemoved };
    Edit {
        content: Some(block.key.clone()),
        ..Edit::new(kind, section, block.line, only(side, block.text))
    }
}

fn whole_section(section: &Section<'_>, blocks: &[Loose<'_>], side: Side) -> Edit {
    let kind = if side == Side::Head { Kind::SectionAdded } else { Kind::SectionRemoved };
    let text = join(section.heading.iter().chain(blocks.iter().map(|loose| loose.block)));
    let content = format!("# {}\n{}", section.title, section.content());
    Edit { content: Some(content), ..Edit::new(kind, section, section.line(), only(side, &text)) }
}

/// The texts differ, yet only between blocks or in their marks.
fn layout_only(documents: Both<&Document<'_>>) -> Edit {
    let lines = documents.map(|document| document.text.lines().collect::<Vec<_>>());
    let runs = align(&lines.base, &lines.head);
    let runs: Vec<_> = runs.into_iter().filter(|run| !run.is_equal).collect();
    let before: Vec<_> =
        runs.iter().flat_map(|run| &lines.base[run.before.clone()]).copied().collect();
    let after: Vec<_> =
        runs.iter().flat_map(|run| &lines.head[run.after.clone()]).copied().collect();
    let line = runs.first().map_or(0, |run| run.after.start as u32);
    let texts = Both { base: before.join("\n"), head: after.join("\n") };
    let sides = texts
        .as_ref()
        .zip(documents)
        .map(|(text, all)| (!all.text.is_empty()).then_some(text.as_str()));
    Edit::new(Kind::ProseRewrapped, &documents.head.sections[0], line, sides)
}

fn only(side: Side, text: &str) -> Both<Option<&str>> {
    Both { base: (side == Side::Base).then_some(text), head: (side == Side::Head).then_some(text) }
}

/// Blocks as one text, with a blank line wherever they were not neighbours.
fn join<'a>(blocks: impl Iterator<Item = &'a Block<'a>>) -> String {
    let mut text = String::new();
    let mut next_line = None;
    for block in blocks {
        let gap = next_line.map_or("", |line| if line == block.line { "\n" } else { "\n\n" });
        text.extend([gap, block.text]);
        next_line = Some(block.line + block.text.lines().count() as u32);
    }
    text
}
