//! Points a reader at the words of an edit that most often matter.

use unicode_segmentation::UnicodeSegmentation;

use crate::markdown::without_marker;

/// The numbers and words of obligation that one text has more often than the other.
pub(super) fn weighty_words(texts: [&str; 2]) -> Vec<String> {
    let mut balance = std::collections::BTreeMap::new();
    for (text, sign) in texts.into_iter().zip([-1, 1]) {
        let lines = text.lines().map(|line| without_number(line.trim_start()));
        for word in
            lines.flat_map(UnicodeSegmentation::unicode_words).filter(|word| word.len() <= 24)
        {
            let word = word.to_lowercase().replace('’', "'");
            if word.starts_with(|c: char| c.is_numeric())
                || matches!(&*word, "never" | "must" | "always" | "only" | "don't" | "not")
            {
                *balance.entry(word).or_insert(0) += sign;
            }
        }
    }
    balance.into_iter().filter(|(_, balance)| *balance != 0).map(|(word, _)| word).collect()
}

/// A line without the number that makes it a list item, if it has one.
fn without_number(line: &str) -> &str {
    Some(without_marker(line)).filter(|rest| rest.starts_with(' ')).unwrap_or(line)
}
