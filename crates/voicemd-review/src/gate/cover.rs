//! Which approvals cover a change.

use voicemd_core::Value;
use voicemd_diff::Trees;

use super::approvals::{Entry, subject, values};
use super::older;
use crate::{Change, ContextDiff};

/// The entries that cover `change` in `context`: its own, or a chain from its old value to its new one.
pub(super) fn cover<'a>(
    entries: &'a [Entry],
    change: &Change,
    all: &[Change],
    context: Option<&ContextDiff>,
    trees: Trees<'_>,
) -> Option<Vec<&'a Entry>> {
    if entries.is_empty() {
        return None;
    }
    let reaches = |entry: &&Entry| {
        context.is_none_or(|context| {
            entry.contexts.iter().any(|(contracts, selectors)| {
                contracts.contains(&*context.contract) && selectors.contains(&context.selector)
            })
        })
    };
    let (id, subject) = (change.id.to_string(), subject(change));
    if let Some(own) = entries.iter().filter(reaches).find(|entry| entry.id == id) {
        return Some(vec![own]);
    }
    let earlier: Vec<_> =
        entries.iter().filter(reaches).filter(|entry| !entry.has_reading).collect();
    if let Some(covering) = older::cover(&earlier, change, all, trees) {
        return Some(covering);
    }
    let [start, end] = values(change);
    let mut unused: Vec<_> =
        entries.iter().filter(reaches).filter(|entry| entry.subject == subject).collect();
    let mut chains = vec![(&start, Vec::new())];
    while let Some((value, chain)) = chains.pop() {
        for link in unused.extract_if(.., |entry| entry.values[0] == *value) {
            let longer = [&chain[..], &[link]].concat();
            match &link.values[1] {
                reached if *reached == end && longer.len() > 1 => return Some(longer),
                // A chain may not pass through "absent". An approved removal of one item could
                // otherwise be joined to the approved addition of an unrelated one.
                Value::Null => {}
                reached => chains.push((reached, longer)),
            }
        }
    }
    None
}
