//! Compares by line what has no key path: data that does not parse, and comments.

use voicemd_core::{ParsedData, Structure};

use super::Found;
use crate::align::align;
use crate::reader::Verdict;
use crate::{Both, KeyPath, Kind};

/// Every line that differs, as unclear for this reason.
pub(super) fn all(structures: Both<Option<&Structure>>, reading: &str) -> Vec<Found> {
    let numbered = structures.map(|parts| {
        parts.into_iter().flat_map(|parts| (parts.line..).zip(parts.text.lines())).collect()
    });
    differing(numbered, reading)
}

/// The comments that differ. A document is served as it is, so the model may read them.
pub(super) fn comments(trees: Both<Option<&ParsedData>>) -> Vec<Found> {
    let numbered = trees.map(|tree| {
        let comments = tree.into_iter().flat_map(|tree| &tree.comments);
        comments.map(|(line, text)| (*line, text.as_str())).collect()
    });
    differing(numbered, "a comment or an anchor differs, and is served with the rest")
}

/// What differs between two texts that have the same values and the same comments.
pub(super) fn of_equal_data(
    structures: Both<Option<&Structure>>,
    trees: Both<Option<&ParsedData>>,
) -> Vec<Found> {
    let has_comments = trees.any(|tree| tree.is_some_and(|tree| !tree.comments.is_empty()));
    let words = structures.map(|parts| {
        // Escapes are how JSON spells what YAML would put on the next line.
        let lines = parts.into_iter().flat_map(|parts| parts.text.split("\\n"));
        let words = lines.flat_map(|line| line.split(|c: char| !c.is_alphanumeric()));
        let mut words = Vec::from_iter(words.filter(|word| !word.is_empty()));
        // The order of keys says nothing, unless a comment is about those around it.
        if !has_comments {
            words.sort_unstable();
        }
        words
    });
    if words.base == words.head {
        vec![layout(structures)]
    } else {
        all(structures, "the values are the same, but the text that is served reads differently")
    }
}

pub(super) fn layout(structures: Both<Option<&Structure>>) -> Found {
    Found {
        kind: Kind::ProseRewrapped,
        path: KeyPath::default(),
        values: structures.map(|parts| parts.map(|parts| parts.text.as_str().into())),
        line: structures.head.or(structures.base).map_or(1, |parts| parts.line),
        verdict: None,
    }
}

fn differing(lines: Both<Vec<(u32, &str)>>, reading: &str) -> Vec<Found> {
    let texts = lines.as_ref().map(|lines| lines.iter().map(|(_, text)| *text));
    let runs = align(texts.base, texts.head).into_iter().filter(|run| !run.is_equal);
    runs.map(|run| {
        let own = Both { base: &lines.base[run.before], head: &lines.head[run.after] };
        let joined = |lines: &[(u32, &str)]| {
            let text = Vec::from_iter(lines.iter().map(|(_, text)| *text)).join("\n");
            (!lines.is_empty()).then(|| text.as_str().into())
        };
        Found {
            kind: Kind::TextChanged,
            path: KeyPath::default(),
            values: own.map(joined),
            line: own.head.first().or(own.base.first()).map_or(1, |(line, _)| *line),
            verdict: Some(Verdict::unclear(reading)),
        }
    })
    .collect()
}
