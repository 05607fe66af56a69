//! The edits that turn one document into another.

use std::convert::Infallible;
use std::ops::Range;

use foldhash::HashSet;

use super::sections::{self, Shift};
use crate::align::{Fingerprint, Matching, align};
use crate::markdown::{Block, Document, Section, Shape, without_marker};
use crate::words::content_words;
use crate::{Both, Kind, Side};

/// How alike, in percent, two blocks in one spot must be for one to be a rewording of the other.
const REWORDING_LIKENESS: usize = 30;

/// What a comparison of lines finds. It says nothing of meaning.
#[derive(Clone, Debug)]
pub(super) struct Edit {
    pub(super) kind: Kind,
    pub(super) path: String,
    pub(super) texts: Both<Option<String>>,
    /// The lines that it takes in on each side, counted from 0.
    pub(super) lines: Both<Vec<Range<u32>>>,
    /// For what was added or removed whole, its text without layout.
    pub(super) content: Option<String>,
    /// Whether its two texts were paired only because one stands where the other stood.
    pub(super) is_guess: bool,
}

impl Edit {
    pub(super) fn new(
        kind: Kind,
        path: &str,
        texts: Both<Option<&str>>,
        lines: Both<Vec<Range<u32>>>,
    ) -> Self {
        let texts = texts.map(|text| text.map(str::to_owned));
        Self { kind, path: path.to_owned(), texts, lines, content: None, is_guess: false }
    }

    fn of_blocks(kind: Kind, section: &Section<'_>, blocks: Both<&[&Block<'_>]>) -> Self {
        let texts = blocks.map(|blocks| (!blocks.is_empty()).then(|| join(blocks.iter().copied())));
        let lines = blocks.map(|blocks| blocks.iter().map(|block| block.lines()).collect());
        Self::new(kind, &section.path, texts.as_ref().map(Option::as_deref), lines)
    }

    /// The side that it is shown on, and its first line there.
    pub(super) fn start(&self) -> (Side, u32) {
        let first = self.lines.as_ref().map(|lines| lines.first().map(|lines| lines.start));
        match (self.texts.head.is_some(), first.head) {
            (true, line) => (Side::Head, line.unwrap_or(0)),
            (false, _) => (Side::Base, first.base.unwrap_or(0)),
        }
    }

    /// Takes in another edit of the same file.
    pub(super) fn absorb(&mut self, other: Self) {
        let own = Both { base: &mut self.texts.base, head: &mut self.texts.head };
        for (own, other) in own.zip(other.texts).each() {
            match (own, other) {
                (Some(own), Some(other)) => own.extend(["\n\n", &other]),
                (own, other) => *own = own.take().or(other),
            }
        }
        self.lines.base.extend(other.lines.base);
        self.lines.head.extend(other.lines.head);
    }

    /// Its removal and its addition, apart.
    pub(super) fn halves(self) -> [Self; 2] {
        let Self { path, texts, lines, .. } = self;
        let removed = Both { base: lines.base, head: Vec::new() };
        let added = Both { base: Vec::new(), head: lines.head };
        [
            Self::new(
                Kind::ProseRemoved,
                &path,
                Both { base: texts.base.as_deref(), head: None },
                removed,
            ),
            Self::new(
                Kind::ProseAdded,
                &path,
                Both { base: None, head: texts.head.as_deref() },
                added,
            ),
        ]
    }
}

/// A block that the other side does not have in the same spot.
#[derive(Clone, Copy)]
struct Loose<'a> {
    block: &'a Block<'a>,
    section: &'a Section<'a>,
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
        comparison.headings(documents, Both { base: old, head: new }, shifts[new]);
        comparison.blocks(pair);
    }
    let Comparison { loose, lone, .. } = &mut comparison;
    for section in matching.lone_before().into_iter().map(|old| &base[old]) {
        lone.base.push((section, set_loose(&mut loose.base, section, 0..section.blocks.len())));
    }
    for section in matching.lone_after().into_iter().map(|new| &head[new]) {
        lone.head.push((section, set_loose(&mut loose.head, section, 0..section.blocks.len())));
    }

    comparison.finish()
}

impl<'a> Comparison<'a> {
    fn headings(&mut self, documents: Both<&Document<'_>>, indices: Both<usize>, shift: Shift) {
        let sections = documents.zip(indices).map(|(document, index)| &document.sections[index]);
        let Both { base: old, head: new } = sections;
        let mut push = |kind, texts: Both<String>, lines: Both<Range<u32>>| {
            let (texts, lines) =
                (texts.as_ref().map(|text| Some(&**text)), lines.map(|lines| vec![lines]));
            self.edits.push(Edit::new(kind, &new.path, texts, lines));
        };
        let headings = sections.map(|section| section.heading.as_ref().map_or(0..0, Block::lines));
        if old.title != new.title {
            push(Kind::SectionRenamed, sections.map(|section| section.title.clone()), headings);
        } else if old.level != new.level && shift != Shift::ToAnotherParent {
            let marked =
                |section: &Section<'_>| format!("{} {}", "#".repeat(section.level), section.title);
            push(Kind::SectionRenamed, sections.map(marked), headings);
        }
        if shift != Shift::None {
            let lines = documents.zip(indices).map(|(document, index)| document.lines_of(index));
            push(Kind::SectionMoved, sections.map(|section| section.path.clone()), lines);
        }
    }

    fn blocks(&mut self, sections: Both<&'a Section<'a>>) {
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
                self.edits.extend(crossings.map(|blocks| moved(sections, blocks)));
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
                    base: set_loose(&mut self.loose.base, sections.base, run.before),
                    head: set_loose(&mut self.loose.head, sections.head, run.after),
                });
            }
        }
        if !rewrapped.head.is_empty() {
            let blocks = rewrapped.as_ref().map(Vec::as_slice);
            self.edits.push(Edit::of_blocks(Kind::ProseRewrapped, sections.head, blocks));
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
            self.edits.push(moved(pair.map(|loose| loose.section), pair.map(|loose| loose.block)));
        }

        let partners = Both { base: &moves.forward, head: &moves.backward };
        let unmoved = |ranges: Both<Range<usize>>| {
            let sides = self.loose.as_ref().zip(partners).zip(ranges);
            sides.map(|((all, partners), range)| {
                Vec::from_iter(range.filter(|i| partners[*i].is_none()).map(|i| all[i]))
            })
        };
        for hunk in &self.hunks {
            reword(&unmoved(hunk.clone()), &mut self.edits);
        }
        for (section, range) in &self.lone.base {
            let blocks = unmoved(Both { base: range.clone(), head: 0..0 }).base;
            self.edits.push(whole_section(section, &blocks, Side::Base));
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

fn moved(sections: Both<&Section<'_>>, blocks: Both<&Block<'_>>) -> Edit {
    let texts = Both { base: Some(&*sections.base.path), head: Some(blocks.head.text) };
    Edit::new(Kind::ProseMoved, &sections.head.path, texts, blocks.map(|block| vec![block.lines()]))
}

fn set_loose<'a>(
    all: &mut Vec<Loose<'a>>,
    section: &'a Section<'a>,
    blocks: Range<usize>,
) -> Range<usize> {
    let start = all.len();
    all.extend(section.blocks[blocks].iter().map(|block| Loose { block, section }));
    start..all.len()
}

/// Pairs the blocks of one spot, the alike first and then in order. The rest came or went.
fn reword(Both { base: olds, head: news }: &Both<Vec<Loose<'_>>>, edits: &mut Vec<Edit>) {
    let mut matching = Matching::new(olds.len(), news.len());
    let print =
        |loose: &Loose<'_>| Ok::<_, Infallible>(Fingerprint::of(content_words(&loose.block.key)));
    let Ok(_) =
        matching.by_likeness(REWORDING_LIKENESS, |old| print(&olds[old]), |new| print(&news[new]));
    let alike = matching.backward.clone();
    // Other text in a table's place is no rewording of its header.
    let is_row = |loose: &Loose<'_>| Some(loose.block.shape == Shape::Row);
    matching.by_key(|old| is_row(&olds[old]), |new| is_row(&news[new]));

    for (old, new) in matching.pairs() {
        let blocks = Both { base: &[olds[old].block][..], head: &[news[new].block][..] };
        let edit = Edit::of_blocks(Kind::ProseChanged, news[new].section, blocks);
        edits.push(Edit { is_guess: alike[new].is_none(), ..edit });
    }
    for (side, all, lone) in
        [(Side::Base, olds, matching.lone_before()), (Side::Head, news, matching.lone_after())]
    {
        let lone: Vec<_> = lone.into_iter().map(|index| all[index]).collect();
        for run in lone.chunk_by(|a, b| is_next_row(a.block, b.block)) {
            // Only a header's block has two lines.
            let is_table = run[0].block.shape == Shape::Row && run[0].block.lines().len() > 1;
            edits.extend(
                run.chunks(if is_table { run.len() } else { 1 })
                    .map(|blocks| whole_blocks(blocks, side)),
            );
        }
    }
}

fn is_next_row(row: &Block<'_>, next: &Block<'_>) -> bool {
    row.shape == Shape::Row && next.shape == Shape::Row && row.lines().end == next.line
}

fn whole_blocks(loose: &[Loose<'_>], side: Side) -> Edit {
    let kind = if side == Side::Head { Kind::ProseAdded } else { Kind::ProseRemoved };
    let blocks: Vec<_> = loose.iter().map(|loose| loose.block).collect();
    let content = blocks.iter().map(|block| &*block.key).collect();
    Edit { content: Some(content), ..Edit::of_blocks(kind, loose[0].section, only(side, &blocks)) }
}

fn whole_section(section: &Section<'_>, loose: &[Loose<'_>], side: Side) -> Edit {
    let kind = if side == Side::Head { Kind::SectionAdded } else { Kind::SectionRemoved };
    let blocks: Vec<_> =
        section.heading.iter().chain(loose.iter().map(|loose| loose.block)).collect();
    let content = format!("# {}\n{}", section.title, section.content());
    Edit { content: Some(content), ..Edit::of_blocks(kind, section, only(side, &blocks)) }
}

/// The texts differ, yet only between blocks or in their marks.
pub(super) fn layout_only(documents: Both<&Document<'_>>) -> Edit {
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
    let lines = Both { base: line, head: line }.map(|line| Vec::from_iter(Some(line..line)));
    Edit::new(Kind::ProseRewrapped, "body", sides, lines)
}

fn only<T>(side: Side, items: &[T]) -> Both<&[T]> {
    if side == Side::Base {
        Both { base: items, head: &[] }
    } else {
        Both { base: &[], head: items }
    }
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
