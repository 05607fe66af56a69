//! Tells the strings that are prose from those that a program reads, such as `Read, Grep, Glob, Bash`.

use voicemd_core::Node;
use voicemd_text::is_unspaced;

/// With no full stop, fewer words than this are a label.
const FEWEST_WORDS: usize = 4;
/// The same for a script that has no spaces, in characters.
const FEWEST_CHARACTERS: usize = 8;

/// The value, if it is a string of prose.
pub(super) fn prose(node: &Node) -> Option<&str> {
    node.as_text().filter(|text| has_sentence(text) || is_phrase(text))
}

/// Whether some words end as a sentence does.
pub(super) fn has_sentence(text: &str) -> bool {
    let ends_sentence = |word: &str| {
        let word = word.trim_end_matches(['"', '\'', '”', ')', '*']).strip_suffix(['.', '!', '?']);
        word.is_some_and(|word| {
            word.ends_with(|c: char| c.is_alphanumeric() || "\"”)}".contains(c))
        })
    };
    text.contains(['。', '！', '？']) || text.split_whitespace().skip(1).any(ends_sentence)
}

/// Whether at least half of it is ordinary words, and not names, paths or items between commas.
fn is_phrase(text: &str) -> bool {
    let is_ordinary = |word: &&str| word.chars().all(|c| c.is_alphabetic() && !c.is_uppercase());
    // Bullets and the marks of headings are no words.
    let is_mark = |word: &&str| word.chars().all(|c| "-*+#>".contains(c));
    let words = text.split_whitespace().filter(|word| !is_mark(word));
    let count = words.clone().count();
    count >= FEWEST_WORDS && 2 * words.filter(is_ordinary).count() >= count
        || text.chars().filter(|c| is_unspaced(*c)).count() >= FEWEST_CHARACTERS
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_globs_and_commands_are_no_prose() {
        let is_prose = |text| has_sentence(text) || is_phrase(text);
        for text in [
            "Be brief.",
            "Use when the user asks for notes",
            "# Rules\n- Never lie\n- Keep it short",
            "返金を約束しないでください",
        ] {
            assert!(is_prose(text), "{text}");
        }
        for text in [
            "Read, Grep, Glob, Bash",
            "read, grep, glob, bash",
            "Bash(git add:*) Bash(git status:*) Read",
            "*.ts, *.tsx, *.js, *.jsx",
            "git add .",
            "warm and calm",
        ] {
            assert!(!is_prose(text), "{text}");
        }
    }
}
