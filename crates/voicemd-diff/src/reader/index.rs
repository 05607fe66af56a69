//! Finds the statements that may have a word, without reading any of them.

use crate::language::{stands_alone, without_accent};
use crate::statements::Statement;

/// How many bytes of a word are kept.
const KEPT: usize = size_of::<u64>();

/// The start of each word of a text, with the index of its statement, sorted.
#[derive(Debug)]
pub(super) struct Index(Vec<(u64, u32)>);

impl Index {
    pub(super) fn of(statements: &[Statement]) -> Self {
        let mut all = Vec::new();
        for (index, statement) in (0..).zip(statements) {
            all.extend(starts(&statement.text).map(|(start, _)| (start, index)));
        }
        all.sort_unstable();
        Self(all)
    }

    /// The statements with a word that starts as `stem` does. One may come more than once.
    pub(super) fn with(&self, stem: &str) -> impl Iterator<Item = usize> + use<'_> {
        let range = starts(stem).next().map_or(0..0, |(start, length)| {
            let last = start | u64::MAX.checked_shr(8 * length as u32).unwrap_or(0);
            self.0.partition_point(|(word, _)| *word < start)
                ..self.0.partition_point(|(word, _)| *word <= last)
        });
        self.0[range].iter().map(|(_, index)| *index as usize)
    }
}

/// The first bytes of each word, in lower case and without accents, and how many they are.
fn starts(text: &str) -> impl Iterator<Item = (u64, usize)> {
    let mut chars = text.chars().peekable();
    std::iter::from_fn(move || {
        let first = chars.find(|c| c.is_alphanumeric())?;
        let goes_on = |c: &char| {
            c.is_alphabetic() && first.is_alphabetic() && !stands_alone(*c) && !stands_alone(first)
        };
        let (mut bytes, mut length) = ([0; KEPT + 4], 0);
        for c in std::iter::once(first).chain(std::iter::from_fn(|| chars.next_if(goes_on))) {
            if length < KEPT {
                length += folded(c).encode_utf8(&mut bytes[length..]).len();
            }
        }
        Some((u64::from_be_bytes(*bytes.first_chunk()?), length.min(KEPT)))
    })
}

fn folded(c: char) -> char {
    if c.is_ascii() {
        c.to_ascii_lowercase()
    } else {
        c.to_lowercase().next().map_or(c, without_accent)
    }
}
