//! Characters that cannot be seen: how a prompt shows them, and the note that explains them.

use std::collections::BTreeSet;

use maud::{Markup, html};
use voicemd_text::printable;

/// A prompt, character for character. What cannot be seen stays in the text, with a mark beside it;
/// but what would act on the page, by reordering it or as a control, is spelled out.
pub(super) fn prompt(prompt: &str) -> Markup {
    let (mut parts, mut start, mut previous) = (Vec::new(), 0, ' ');
    for (at, c) in prompt.char_indices() {
        let is_plain = matches!(c, '\n' | '\t' | ' '..='~');
        // A joiner is in its place after some characters, and hidden after others.
        if !is_plain && !printable(&String::from_iter([previous, c])).ends_with(c) {
            parts.push((&prompt[start..at], c));
            start = at + c.len_utf8();
        }
        previous = c;
    }
    let codes = parts.iter().map(|(_, c)| u32::from(*c)).collect();
    html! {
        // A browser drops the first line end of the element, so it gets one to drop.
        pre.prompt tabindex="0" aria-label="The prompt" {
            "\n"
            @for (before, c) in parts {
                (before)
                @let code = format!("U+{:04X}", u32::from(c));
                @if acts(c) { span.spelled { "<" span { (code) } ">" } } @else { span.unseen data-code=(code) { (c) } }
            }
            (prompt[start..])
        }
        (explained(codes))
    }
}

fn acts(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Says what the codes stand for that [`text`](super::parts::text) has put into `page`, which is HTML.
pub(super) fn legend(page: &str) -> Markup {
    let digits = page.split("&lt;U+").skip(1).filter_map(|rest| Some(rest.split_once("&gt;")?.0));
    explained(digits.filter_map(|digits| u32::from_str_radix(digits, 16).ok()).collect())
}

fn explained(codes: BTreeSet<u32>) -> Markup {
    html! {
        @if !codes.is_empty() {
            p.notice.codes {
                "A code above marks a character that cannot be seen:"
                @for (index, code) in codes.into_iter().enumerate() {
                    (if index == 0 { " " } else { "; " }) code { (format!("U+{code:04X}")) } " is " (name(code))
                }
                ". Agents get the character itself, and so does a download of the prompt."
            }
        }
    }
}

fn name(code: u32) -> &'static str {
    match code {
        0xa0 | 0x202f | 0x2007 => "a no-break space",
        0xad => "a soft hyphen",
        0x0a | 0x0d | 0x85 | 0x2028 | 0x2029 => "a line end",
        0..=0x9f => "a control character",
        0x2000..=0x200a | 0x205f => "a space of another width",
        0x200b | 0x2060 | 0xfeff => "a space of no width",
        0x200c | 0x200d => "a sign that joins or parts letters",
        0x61c | 0x200e | 0x200f | 0x202a..=0x202e | 0x2066..=0x2069 => {
            "a change in the direction of writing"
        }
        0xe0000..=0xe007f => "a hidden letter, which a model may read",
        _ => "an invisible character",
    }
}
