//! What a path in review.yaml names: a heading, or a value and all that is in it.

use voicemd_diff::{KeyPath, Kind, Step, rules};

use crate::Change;

pub(super) fn is_heading(pattern: &str) -> bool {
    pattern.starts_with("body > ")
}

/// Whether `path`, which has no steps, is what `pattern` names or lies in it.
pub(super) fn names_text(pattern: &str, path: &str) -> bool {
    path.strip_prefix(pattern).is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '.']))
}

/// The steps to the value that `pattern` names. Every item of a list is as much as the list.
pub(super) fn steps(pattern: &str) -> Vec<Step> {
    KeyPath::parse(pattern.trim_end_matches("[]")).0
}

/// Whether `path` is to what `pattern` names, or to something in that.
pub(super) fn names_steps(pattern: &[Step], path: &[Step]) -> bool {
    path.len() >= pattern.len() && agree(pattern, path)
}

/// Whether the two are the same way, as far as both go.
pub(super) fn agree(pattern: &[Step], path: &[Step]) -> bool {
    pattern.iter().zip(path).all(|steps| match steps {
        (Step::Id(wanted), Step::Id(_)) if wanted.is_empty() => true,
        (wanted, step) => wanted == step,
    })
}

/// Whether `pattern` names only a part of the item that came or went.
pub(super) fn names_a_part(pattern: &str, change: &Change) -> bool {
    let (wanted, path) = (steps(pattern), &change.steps.0);
    let is_item = matches!(change.kind, Kind::ItemAdded | Kind::ItemRemoved) && !path.is_empty();
    is_item && wanted.len() > path.len() && agree(&wanted, path)
}

/// Whether the change may take away what `pattern` names, along with more.
pub(super) fn is_swept_away(pattern: &str, change: &Change) -> bool {
    match change.kind {
        Kind::ContractRemoved | Kind::SelectorRemoved | Kind::PromptCut => true,
        Kind::ItemRemoved => names_a_part(pattern, change),
        _ => change.rule == rules::APPLIES_LESS,
    }
}
