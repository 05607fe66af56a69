//! Which approvals cover a change.

use voicemd_core::Value;

use super::approvals::{Entry, subject};
use crate::{Change, ContextDiff, Kind};

/// The entries that cover `change` in `context`: its own, or a chain from its old value to its new one.
pub(super) fn cover<'a>(
    entries: &'a [Entry],
    change: &Change,
    all: &[Change],
    context: Option<&ContextDiff>,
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
    if let Some(covering) = before_the_reader(&earlier, change, all) {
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

fn values(change: &Change) -> [Value; 2] {
    [&change.before, &change.after].map(|value| value.clone().unwrap_or(Value::Null))
}

/// The entries that approve the same edit to free text, as it was listed when prose was not read. The
/// edit may have another direction now, and so another id, or be cut into other changes.
fn before_the_reader<'a>(
    entries: &[&'a Entry],
    change: &Change,
    all: &[Change],
) -> Option<Vec<&'a Entry>> {
    let (own, [before, after]) = (subject(change), values(change));
    let removes_the_renamed = |entry: &&&Entry| {
        let [file, overlay, path] = &entry.subject;
        entry.values[1].is_null() && [file, overlay, &format!("{path}.id")] == own.each_ref()
    };
    if let Some(removal) = entries.iter().find(removes_the_renamed) {
        return Some(vec![removal]);
    }
    change.reading.as_ref()?;

    let entries: Vec<&Entry> =
        entries.iter().copied().filter(|entry| entry.subject == own).collect();
    let is_listed = |wanted: [&Value; 2]| {
        all.iter().any(|other| values(other).each_ref() == wanted && subject(other) == own)
    };
    let is_the_edit = |entry: &&&Entry| {
        let [old, new] = &entry.values;
        match change.kind {
            _ if (old, new) == (&before, &after) => true,
            // Where the text came from is named more closely now.
            Kind::ProseMoved => {
                *new == after && old.as_text().is_some_and(|from| from.starts_with("body"))
            }
            // Two unrelated passages were one rewording. Both halves must still be there.
            Kind::ProseRemoved => *old == before && is_listed([&Value::Null, new]),
            Kind::ProseAdded => *new == after && is_listed([old, &Value::Null]),
            _ => false,
        }
    };
    if let Some(same) = entries.iter().find(is_the_edit) {
        return Some(vec![same]);
    }

    // A table came or went row by row.
    let (side, table) = match change.kind {
        Kind::ProseRemoved => (0, before.as_text()?),
        Kind::ProseAdded => (1, after.as_text()?),
        _ => return None,
    };
    let has_row = |entry: &Entry, row: &str| {
        let text = entry.values[side].as_text().unwrap_or_default();
        entry.values[1 - side].is_null() && text.lines().any(|own| own == row)
    };
    let rows = table.lines().filter(|_| table.starts_with('|'));
    let covering: Option<Vec<_>> =
        rows.map(|row| entries.iter().copied().find(|entry| has_row(entry, row))).collect();
    covering.filter(|covering| !covering.is_empty())
}
