//! Points a program at the words of an edit that most often matter.

use std::collections::BTreeMap;

use unicode_segmentation::UnicodeSegmentation;

use crate::markdown::without_marker;

const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

/// The numbers and words of obligation that one text has more often than the other.
pub(super) fn weighty_words(texts: [&str; 2]) -> Vec<String> {
    let mut balance = BTreeMap::new();
    for (text, sign) in texts.into_iter().zip([-1, 1]) {
        let words = without_names(text).into_iter().flat_map(UnicodeSegmentation::unicode_words);
        for word in words.filter(|word| word.len() <= 24) {
            let word = word.to_lowercase().replace('’', "'");
            if word.starts_with(char::is_numeric)
                || matches!(&*word, "never" | "must" | "always" | "only" | "don't" | "not")
            {
                *balance.entry(word).or_insert(0) += sign;
            }
        }
    }
    balance.into_iter().filter(|(_, balance)| *balance != 0).map(|(word, _)| word).collect()
}

/// The tokens of `text`, but for dates, versions and the names of files.
fn without_names(text: &str) -> Vec<&str> {
    let lines = text.lines().map(|line| without_number(line.trim_start()));
    let tokens: Vec<_> = lines
        .flat_map(|line| line.split(|c: char| c.is_whitespace() || voicemd_text::is_unspaced(c)))
        .map(|token| token.trim_matches(|c: char| !c.is_alphanumeric()))
        .filter(|token| !token.is_empty())
        .collect();
    let is_name = |index: usize| {
        let (before, token, after) = (&tokens[..index], tokens[index], tokens.get(index + 1));
        let is_number = token.starts_with(|c: char| c.is_ascii_digit());
        is_file_name(token) || is_number && (is_compound(token) || is_named(before, token, after))
    };
    (0..tokens.len()).filter(|index| !is_name(*index)).map(|index| tokens[index]).collect()
}

/// `01-never.md`, `docs/2024`, or an address.
fn is_file_name(token: &str) -> bool {
    let is_word = |text: &str| text.starts_with(|c: char| c.is_ascii_alphabetic());
    token.rsplit_once('.').is_some_and(|(_, extension)| is_word(extension))
        || token.contains('/') && is_word(token)
}

/// `2026-08-21`, `2026-08`, `21/08/2026` or `1.2.3`.
fn is_compound(number: &str) -> bool {
    match number.split(['-', '/', '.']).collect::<Vec<_>>()[..] {
        [year, month] => is_year(year) && month.len() == 2 && !number.contains('.'),
        [_, _, _, ..] => true,
        _ => false,
    }
}

/// Whether the words around a number make it part of a date, or a version.
fn is_named(before: &[&str], number: &str, after: Option<&&str>) -> bool {
    let is_month = |word: &&str| {
        MONTHS.iter().any(|month| month == word || word.len() == 3 && month.starts_with(word))
    };
    let follows = |words: &[&str]| {
        before.last().is_some_and(|last| words.iter().any(|word| last.eq_ignore_ascii_case(word)))
    };
    before.last().into_iter().chain(after).any(is_month)
        || follows(&["version"])
        || is_year(number)
            && (follows(&["in", "since", "until"]) || before.iter().rev().take(2).any(is_month))
}

fn is_year(text: &str) -> bool {
    text.parse().is_ok_and(|year: u16| (1900..2100).contains(&year))
}

/// A line without the number that makes it a list item, if it has one.
fn without_number(line: &str) -> &str {
    Some(without_marker(line)).filter(|rest| rest.starts_with(' ')).unwrap_or(line)
}

#[cfg(test)]
mod tests {
    use super::weighty_words;

    #[test]
    fn amounts_and_words_of_obligation_are_hints() {
        let texts = ["1. Never use over 80 words, or 2.5%.", "2. Use 2000 words, or 3-5 lines."];
        assert_eq!(weighty_words(texts), ["2.5", "2000", "3", "5", "80", "never"]);
    }

    #[test]
    fn dates_versions_and_file_names_are_not() {
        let text = "On 2026-08-21, 21/08/2026, March 3, 2026 or 4 Aug 2025, and since 2019, see \
                    `01-never.md`, docs/2024/only and [it](https://a.example/7), in version 2.1 or 1.2.3.";
        assert_eq!(weighty_words(["", text]), [""; 0]);
    }
}
