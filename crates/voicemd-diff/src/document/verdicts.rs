//! Has the reader judge the prose in each difference.

use std::fmt::Write;
use std::ops::Range;
use std::sync::Arc;

use voicemd_core::{Structure, Value};

use super::walk::{self, Edit, Passage};
use super::{Found, items};
use crate::align::align;
use crate::reader::{Comparison, Spot, Text, Verdict, Way};
use crate::{Both, KeyPath, Kind};

/// A verdict on some lines of one passage, counted from 0.
struct Judged {
    lines: Both<Vec<Range<u32>>>,
    verdict: Verdict,
}

pub(super) fn of(edits: &[Edit<'_>], structures: Both<Option<&Structure>>) -> Vec<Found> {
    let passages: Vec<_> = edits.iter().flat_map(|edit| &edit.passages).collect();
    let mut judged = read(&passages, structures.base).into_iter();
    let lines = structures.map(Lines::of);
    let mut found = Vec::new();
    for edit in edits {
        let mut own: Vec<_> = judged.by_ref().take(edit.passages.len()).flatten().collect();
        if edit.path == KeyPath::of(&["description"]) {
            // Tools choose a file by this key, so a new ban in it may switch off all the file's rules.
            for judged in own.iter_mut().filter(|judged| judged.verdict.way == Way::Tighter) {
                judged.verdict = Verdict::unclear("the file may now be used in fewer cases");
            }
        }
        match &edit.passages[..] {
            [passage] if edit.kind == Kind::ValueChanged && edit.doubt.is_none() => {
                found.extend(by_stretch(edit, passage, &own, &lines));
            }
            _ => found.push(whole(edit, own)),
        }
    }
    found
}

/// The verdicts on each passage. All are read together, so that a statement is followed to another key.
fn read(passages: &[&Both<Passage<'_>>], base: Option<&Structure>) -> Vec<Vec<Judged>> {
    let text = |passage: &Passage<'_>| Arc::new(Text::new(passage.text, &passage.labels));
    let texts: Vec<_> = passages.iter().map(|pair| pair.as_ref().map(text)).collect();
    let comparison = Comparison::new(texts.clone(), Both { base: &|_| true, head: &|_| true });
    let mut told = Both::<Vec<_>>::default();
    if comparison.needs_the_rest() {
        told.base.extend(base.into_iter().flat_map(all_that_is_told));
        told.head.extend(texts.iter().map(|pair| pair.head.clone()));
    }

    let mut judged: Vec<Vec<Judged>> = passages.iter().map(|_| Vec::new()).collect();
    let verdicts = comparison.verdicts(told.as_ref().map(Vec::as_slice));
    for (finding, mut verdict) in comparison.findings().zip(verdicts) {
        let spots = finding.spots.as_ref();
        if let (Some(old), Some(new)) = (spots.base.first(), spots.head.first())
            && old.text != new.text
            && passages[old.text].base.labels != passages[new.text].head.labels
            && verdict.way < Way::Unclear
        {
            verdict = Verdict::unclear("a statement has moved to another key or role");
        }
        let mut numbers: Vec<_> =
            spots.each().into_iter().flatten().map(|spot| spot.text).collect();
        numbers.sort_unstable();
        numbers.dedup();
        for number in numbers {
            let own = |spot: &Spot| (spot.text == number).then(|| spot.lines.clone());
            let lines = spots.map(|spots| spots.iter().filter_map(own).collect());
            judged[number].push(Judged { lines, verdict: verdict.clone() });
        }
    }
    judged
}

/// The rules that new text may be on the subject of: those in the data, and those in the Markdown.
fn all_that_is_told(structure: &Structure) -> [Arc<Text>; 2] {
    [told_in_data(structure), Arc::new(Text::new(structure.markdown.body(), &[]))]
}

/// All the prose in the data, under its keys.
pub(super) fn told_in_data(structure: &Structure) -> Arc<Text> {
    let mut data = String::new();
    for Passage { text, labels } in
        structure.tree.iter().flat_map(|tree| walk::passages(&tree.root))
    {
        _ = writeln!(data, "# {}\n\n{text}\n", labels.join(" "));
    }
    Arc::new(Text::new(&data, &[]))
}

fn whole(edit: &Edit<'_>, judged: Vec<Judged>) -> Found {
    let verdicts = judged.into_iter().map(|judged| judged.verdict);
    let verdict = Verdict::worst(verdicts.chain(edit.doubt.map(Verdict::unclear)));
    let values = edit.nodes.map(|node| {
        let node = node?;
        Some(match node.as_list().filter(|_| edit.kind == Kind::Reordered) {
            Some(list) => items::outline(list).as_str().into(),
            None => node.value.clone(),
        })
    });
    Found {
        kind: edit.kind,
        path: edit.path.clone(),
        values,
        line: edit.nodes.head.or(edit.nodes.base).map_or(1, |node| node.origin.line),
        verdict: verdict.or_else(|| Some(Verdict::harmless("no statement differs"))),
    }
}

/// One change for each stretch of lines that differs, since one string may be a whole prompt.
fn by_stretch(
    edit: &Edit<'_>,
    passage: &Both<Passage<'_>>,
    judged: &[Judged],
    file: &Both<Lines<'_>>,
) -> Vec<Found> {
    let lines = passage.as_ref().map(|passage| Vec::from_iter(passage.text.lines()));
    let runs = align(&lines.base, &lines.head).into_iter().filter(|run| !run.is_equal);
    let stretches: Vec<_> = runs.map(|run| Both { base: run.before, head: run.after }).collect();

    let mut verdicts: Vec<Option<Verdict>> = vec![None; stretches.len()];
    let mut raise = |index: usize, verdict: Verdict| {
        verdicts[index] = Verdict::worst(verdicts[index].take().into_iter().chain([verdict]));
    };
    // A statement that was not edited has another scope, and any of the edits may have given it that.
    let mut elsewhere = Vec::new();
    for Judged { lines, verdict } in judged {
        let mut touched = overlapping(&stretches, &lines.base, |stretch| &stretch.base);
        touched.extend(overlapping(&stretches, &lines.head, |stretch| &stretch.head));
        elsewhere.extend(touched.is_empty().then(|| verdict.clone()));
        touched.into_iter().for_each(|index| raise(index, verdict.clone()));
    }
    if let Some(verdict) = Verdict::worst(elsewhere) {
        (0..stretches.len()).for_each(|index| raise(index, verdict.clone()));
    }

    let found = |(stretch, verdict): (Both<Range<usize>>, Option<Verdict>)| {
        let own = lines.as_ref().zip(stretch.clone()).map(|(lines, range)| &lines[range]);
        let places = file.as_ref().zip(edit.nodes).zip(own.zip(stretch));
        let places = places.map(|((file, node), (own, range))| {
            Some(file.place(node?.origin.line, range.start as u32, own.first()?))
        });
        let kind = match (own.base, own.head) {
            _ if verdict.is_none() => Kind::ProseRewrapped,
            ([], _) => Kind::ProseAdded,
            (_, []) => Kind::ProseRemoved,
            _ => Kind::ProseChanged,
        };
        let values = own.map(|own| (!own.is_empty()).then(|| Value::from(own.join("\n").as_str())));
        let line = places.head.or(places.base).unwrap_or(1);
        Found { kind, path: edit.path.clone(), values, line, verdict }
    };
    stretches.into_iter().zip(verdicts).map(found).collect()
}

/// The indices of the stretches whose `side` has any of these lines.
fn overlapping(
    stretches: &[Both<Range<usize>>],
    lines: &[Range<u32>],
    side: fn(&Both<Range<usize>>) -> &Range<usize>,
) -> Vec<usize> {
    let within = |lines: &Range<u32>| {
        let first = stretches.partition_point(|stretch| side(stretch).end <= lines.start as usize);
        first..stretches.partition_point(|stretch| side(stretch).start < lines.end as usize)
    };
    lines.iter().flat_map(within).filter(|index| !side(&stretches[*index]).is_empty()).collect()
}

/// The lines of a file's data.
struct Lines<'a> {
    first: u32,
    all: Vec<&'a str>,
}

impl<'a> Lines<'a> {
    fn of(structure: Option<&'a Structure>) -> Self {
        let all = structure.into_iter().flat_map(|parts| parts.text.lines()).collect();
        Self { first: structure.map_or(1, |parts| parts.line), all }
    }

    /// The line of the file that has line `offset` of the string at `start`. Only a `|` block has
    /// the lines of its string; for any other, it is `start`.
    fn place(&self, start: u32, offset: u32, text: &str) -> u32 {
        let has_it = |line: &u32| {
            let own = line.checked_sub(self.first).and_then(|index| self.all.get(index as usize));
            own.is_some_and(|own| own.trim() == text.trim())
        };
        [start + offset + 1, start + offset].into_iter().find(has_it).unwrap_or(start)
    }
}
