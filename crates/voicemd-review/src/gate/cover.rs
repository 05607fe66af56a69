//! Which approvals cover a change.

use foldhash::{HashMap, HashSet};
use voicemd_core::Value;

use super::approvals::{Entry, subject};
use crate::{Change, ContextDiff, Kind, Side};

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
    let is_the_edit = |entry: &&&Entry| {
        let [old, new] = &entry.values;
        // Where moved text came from is named more closely now.
        let is_a_path = old.as_text().is_some_and(|from| from.starts_with("body"));
        *new == after && (*old == before || change.kind == Kind::ProseMoved && is_a_path)
    };
    if let Some(same) = entries.iter().find(is_the_edit) {
        return Some(vec![same]);
    }
    if !matches!(change.kind, Kind::ProseAdded | Kind::ProseRemoved | Kind::ProseChanged) {
        return None;
    }

    // Unrelated passages were one rewording, and a table came or went row by row. So each piece must be in
    // an entry of which every piece still comes or goes.
    let neighbours = all.iter().filter(|other| other.path == change.path && subject(other) == own);
    let listed: Vec<_> = neighbours.map(values).collect();
    let listed: HashSet<_> = listed.iter().flat_map(pieces).collect();
    let is_carried_out =
        |entry: &&Entry| pieces(&entry.values).all(|piece| listed.contains(&piece));
    let mut approved = HashMap::default();
    for entry in entries.into_iter().filter(is_carried_out) {
        approved.extend(pieces(&entry.values).map(|piece| (piece, entry)));
    }
    let texts = [before, after];
    let covering: Option<Vec<_>> =
        pieces(&texts).map(|piece| approved.get(&piece).copied()).collect();
    covering.filter(|covering| !covering.is_empty())
}

/// The text on each side of an edit, with a table cut into its rows.
fn pieces([before, after]: &[Value; 2]) -> impl Iterator<Item = (Side, &str)> {
    [(Side::Base, before), (Side::Head, after)].into_iter().flat_map(|(side, value)| {
        let pieces = match value.as_text() {
            Some(table) if table.lines().all(|line| line.contains('|')) => table.lines().collect(),
            text => Vec::from_iter(text),
        };
        pieces.into_iter().map(move |piece| (side, piece))
    })
}
