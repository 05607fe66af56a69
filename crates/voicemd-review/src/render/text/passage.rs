//! Shows a piece of text that came, went or was reworded.

use std::io;

use anstyle::Style;
use voicemd_text::page::{DIM, GREEN, PLAIN, Page, RED};

use crate::render::phrase::{Mark, passage};

#[derive(Clone, Copy)]
pub(super) enum Sign {
    Removed,
    Added,
    Unchanged,
}

impl Sign {
    fn margin(self) -> (Style, &'static str) {
        match self {
            Self::Removed => (RED, "  - "),
            Self::Added => (GREEN, "  + "),
            Self::Unchanged => (PLAIN, "    "),
        }
    }
}

/// Each line of `text`, as it is.
pub(super) fn lines(page: &mut Page<'_>, sign: Sign, text: &str) -> io::Result<()> {
    let margin = sign.margin();
    text.split('\n').try_for_each(|line| page.hang(margin, &[(margin.0, line)]))
}

/// One text with `[-old-]` and `{+new+}` marked, or the two apart if they have little in common.
pub(super) fn reworded(page: &mut Page<'_>, old: &str, new: &str) -> io::Result<()> {
    let Some(marked) = passage::redline(old, new) else {
        lines(page, Sign::Removed, old)?;
        return lines(page, Sign::Added, new);
    };
    let mut spans = Vec::new();
    for (mark, text) in marked {
        match mark {
            Mark::Kept => spans.push((PLAIN, text)),
            Mark::Gap => spans.push((DIM, text)),
            Mark::Removed => spans.extend(["[-", text, "-]"].map(|part| (RED, part))),
            Mark::Added => spans.extend(["{+", text, "+}"].map(|part| (GREEN, part))),
        }
    }
    passage::lines(&spans).iter().try_for_each(|line| page.hang((DIM, "  ~ "), line))
}
