//! Shows one change.

use std::io;

use voicemd_core::Value;
use voicemd_text::page::{BOLD, CYAN, DIM, GREEN, PLAIN, Page, RED, YELLOW};
use voicemd_text::shorten;

use super::passage::{self, Sign};
use crate::render::phrase;
use crate::render::phrase::passage::{readable, with_bullets};
use crate::{Change, Kind, Label, Side};

/// The line that says which way a change goes, and what it is to.
pub(super) fn title(page: &mut Page<'_>, change: &Change) -> io::Result<()> {
    let style = match change.label() {
        Label::Loosened => RED.bold(),
        Label::Unclear => YELLOW.bold(),
        Label::Tightened => GREEN.bold(),
        Label::Altered => BOLD,
        Label::Cosmetic => DIM,
    };
    page.hang((style, &format!("{}  ", change.label())), &[(BOLD, &phrase::title(change))])
}

/// What happened and where, for changes that are alike and stand together, then the changes.
pub(super) fn body(page: &mut Page<'_>, changes: &[Change]) -> io::Result<()> {
    let Some(first) = changes.first() else { return Ok(()) };
    let place = &first.cause.place;
    let side = if first.cause.side == Side::Base { " (base)" } else { "" };
    let ids: Vec<_> = changes.iter().map(|change| format!("{:.8}", change.id)).collect();
    let ids = if ids.len() > 3 {
        format!("  {} changes", ids.len())
    } else {
        format!("  {}", ids.join(" "))
    };
    let spans = [
        (PLAIN, phrase::verb(first)),
        (PLAIN, " at "),
        (CYAN, &place.to_string()),
        (PLAIN, side),
        (DIM, &ids),
    ];
    page.hang((PLAIN, "  "), &spans)?;
    changes.iter().try_for_each(|change| content(page, change))
}

fn content(page: &mut Page<'_>, change: &Change) -> io::Result<()> {
    let (before, after) = (change.before.as_ref(), change.after.as_ref());
    let texts = (before.and_then(Value::as_text), after.and_then(Value::as_text));
    let sign = if after.is_some() { Sign::Added } else { Sign::Removed };
    match (change.kind, texts) {
        (Kind::ProseRewrapped | Kind::SelectorRemoved | Kind::ContractRemoved, _) => Ok(()),
        (Kind::SectionMoved | Kind::ProseMoved, (Some(from), Some(text))) => {
            if change.kind == Kind::ProseMoved {
                passage::lines(page, Sign::Unchanged, &shorten(&readable(text), 140))?;
            }
            if from == change.path { Ok(()) } else { page.hang((DIM, "  from "), &[(PLAIN, from)]) }
        }
        (Kind::ProseChanged, (Some(old), Some(new))) if old == new => {
            passage::lines(page, Sign::Unchanged, &readable(new))?;
            page.hang((PLAIN, "  "), &[(DIM, "the same words, nested at another depth")])
        }
        (Kind::ProseChanged, (Some(old), Some(new))) => {
            passage::reworded(page, &readable(old), &readable(new))
        }
        (
            Kind::SectionRenamed
            | Kind::Reordered
            | Kind::TextChanged
            | Kind::PromptCut
            | Kind::PromptRestored,
            (old, new),
        ) => {
            let is_yaml = change.kind == Kind::TextChanged;
            let show = |text: &str| if is_yaml { text.to_owned() } else { with_bullets(text) };
            old.map_or(Ok(()), |old| passage::lines(page, Sign::Removed, &show(old)))?;
            new.map_or(Ok(()), |new| passage::lines(page, Sign::Added, &show(new)))
        }
        (kind, (old, new)) if kind.is_prose() => {
            passage::lines(page, sign, &readable(new.or(old).unwrap_or_default()))
        }
        (_, (Some(old), Some(new))) if old.len() + new.len() > 60 => {
            passage::reworded(page, &with_bullets(old), &with_bullets(new))
        }
        _ => match (before, after) {
            (Some(old), Some(new)) => {
                let (old, new) = (phrase::value(old), phrase::value(new));
                page.hang((DIM, "  ~ "), &[(RED, &old), (PLAIN, " → "), (GREEN, &new)])
            }
            (_, Some(value)) | (Some(value), _) => whole_value(page, sign, value),
            (None, None) => Ok(()),
        },
    }
}

fn whole_value(page: &mut Page<'_>, sign: Sign, value: &Value) -> io::Result<()> {
    match value.as_map().filter(|map| !map.is_empty()) {
        Some(map) => map.iter().try_for_each(|(key, node)| {
            passage::lines(page, sign, &format!("{key}: {}", phrase::value(node)))
        }),
        None => passage::lines(page, sign, &phrase::value(value)),
    }
}
