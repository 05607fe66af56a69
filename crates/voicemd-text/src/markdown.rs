//! Puts a user's text into Markdown so that none of it is markup.

use crate::{printable, shorten};

const MAX_SPAN_CHARS: usize = 300;
/// A longer run of digits could be taken for a commit's id.
const MAX_PLAIN_DIGITS: usize = 6;

/// More backticks than the text has in a row.
fn ticks(text: &str, least: usize) -> String {
    "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).fold(least, usize::max))
}

/// `text` as code on one line, in which nothing is markup. A long one is cut short.
pub fn span(text: &str) -> String {
    code(&shorten(&printable(text), MAX_SPAN_CHARS))
}

/// All of `text` as code on one line.
pub fn code(text: &str) -> String {
    let text = printable(text);
    let pad =
        if text.is_empty() || text.starts_with('`') || text.ends_with('`') { " " } else { "" };
    format!("{0}{pad}{text}{pad}{0}", ticks(&text, 1))
}

/// `text` with its plain words as they are, and all else as code.
pub fn words(text: &str) -> String {
    let words =
        Vec::from_iter(text.trim_matches(' ').split(' ').map(|word| (is_plain(word), word)));
    let stretches = words.chunk_by(|a, b| a.0 == b.0).map(|stretch| {
        let text = Vec::from_iter(stretch.iter().map(|(_, word)| *word)).join(" ");
        if stretch[0].0 { text } else { code(&text) }
    });
    let text = Vec::from_iter(stretches).join(" ");
    // A number with a stop or a bracket after it would open a list.
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let number = &text[..text.len() - rest.len()];
    let escape = if !number.is_empty() && rest.starts_with(['.', ')']) { "\\" } else { "" };
    format!("{number}{escape}{rest}")
}

/// Whether it is a word or a short number, with the punctuation around it. Neither Markdown nor a forge
/// makes anything of those: no link, mention, reference, emoji or formula.
fn is_plain(word: &str) -> bool {
    if printable(word) != word {
        return false;
    }
    let word = word.trim_start_matches(['(', '"', '\'', '“', '‘', '«']);
    let word = word.trim_end_matches(|c| ".,;:!?)\"'%”’»…".contains(c));
    let ascii = || word.bytes().filter(u8::is_ascii);
    let is_word = ascii().all(|byte| byte.is_ascii_alphabetic() || b"'-".contains(&byte));
    let is_number = ascii().all(|byte| byte.is_ascii_digit() || b".,".contains(&byte))
        && ascii().count() <= MAX_PLAIN_DIGITS;
    (is_word || is_number) && !word.starts_with('-') && !word.to_ascii_lowercase().ends_with("www")
}

/// `lines` as a block of code that they cannot close.
pub fn fence(language: &str, lines: &[String]) -> String {
    let text: String = lines.iter().map(|line| format!("{}\n", printable(line))).collect();
    if text.is_empty() { text } else { format!("{0}{language}\n{text}{0}\n\n", ticks(&text, 3)) }
}

#[cfg(test)]
mod tests {
    use super::words;

    #[test]
    fn a_plain_sentence_stays_as_it_is() {
        for text in [
            "Don't say \"so-so\" (over 2.5% of the time).",
            "The rule “Never guess.”",
            "回答は80語以内にする。",
        ] {
            assert_eq!(words(text), text);
        }
        assert_eq!(words("2. Apologise"), "2\\. Apologise");
    }

    #[test]
    fn whatever_a_forge_would_act_on_is_code() {
        let references = ["@team", "#12", "!12", "%12", "GH-12", "a1b2c3d", "1234567", "&amp;"];
        let markup = ["*a*", "_a_", "~a~", "$a$", "<b>", "[a]", "a|b", "-", "---", "\\", ":+1:"];
        let links = ["www.example.com", "http://a", "a@b.example", ":smile:"];
        for text in references.iter().chain(&markup).chain(&links) {
            assert_eq!(words(text), format!("`{text}`"));
        }
        assert_eq!(
            words("- Refund up to $50 by [a link](x)."),
            "`-` Refund up to `$50` by `[a link](x).`"
        );
        assert_eq!(words("a\nb"), "`a<U+000A>b`");
    }
}
