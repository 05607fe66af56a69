//! What the approvals cover that were written before prose and documents were read. Their entries have no
//! reading.

use std::path::Path;

use foldhash::{HashMap, HashSet};
use voicemd_core::{Content, Hierarchy, MAX_SOURCE_BYTES, Value};
use voicemd_diff::Trees;
use voicemd_text::{decode, with_line_feeds};

use super::approvals::{Entry, subject, values};
use crate::{Change, Kind, Side};

/// Those of the older `entries` that cover `change`, which is one of `all`.
pub(super) fn cover<'a>(
    entries: &[&'a Entry],
    change: &Change,
    all: &[Change],
    trees: Trees<'_>,
) -> Option<Vec<&'a Entry>> {
    if change.is_in_document {
        of_data(entries, change, trees)
    } else {
        of_free_text(entries, change, all)
    }
}

/// A YAML or JSON file was compared as Markdown, so its entries hold blocks of its text. They cover a
/// change with the same text, and any change if together they make the whole edit to the file.
fn of_data<'a>(entries: &[&'a Entry], change: &Change, trees: Trees<'_>) -> Option<Vec<&'a Entry>> {
    let file = &change.cause.place.file;
    let is_to_the_file =
        |entry: &&Entry| entry.subject[0] == *file && entry.subject[2].starts_with("body");
    let entries = Vec::from_iter(entries.iter().copied().filter(is_to_the_file));
    let own = values(change);
    let is_removal = |entry: &&&Entry| {
        let [old, ours] = [&entry.values[0], &own[0]].map(|value| value.as_text().map(str::trim));
        entry.values[1].is_null() && own[1].is_null() && old.is_some() && old == ours
    };
    let is_whole_edit = || {
        let texts = trees.try_map(|tree| text_of(tree, file).ok_or(())).ok()?;
        Some(turn(&entries, texts.base, texts.head))
    };
    match entries.iter().find(is_removal) {
        Some(removal) if change.kind == Kind::ProseRemoved => Some(vec![removal]),
        _ => (!entries.is_empty() && is_whole_edit()?).then_some(entries),
    }
}

/// A file that cannot be read is covered by nothing.
fn text_of(tree: &Hierarchy<'_>, file: &str) -> Option<String> {
    let file = tree.readable_file(Path::new(file)).ok()??;
    let Content::Bytes(bytes) = tree.tree().read(&file, MAX_SOURCE_BYTES).ok()? else {
        return None;
    };
    decode(&bytes).ok().map(with_line_feeds)
}

/// Whether the entries' edits turn `old` into `new`, but for blank lines.
fn turn(entries: &[&Entry], mut old: String, mut new: String) -> bool {
    for Entry { values: [before, after], .. } in entries {
        match (before.as_text(), after.as_text()) {
            (Some(before), after) => old = old.replacen(before, after.unwrap_or_default(), 1),
            (None, after) => new = new.replacen(after.unwrap_or_default(), "", 1),
        }
    }
    let is_text = |line: &&str| !line.trim().is_empty();
    old.lines().filter(is_text).eq(new.lines().filter(is_text))
}

/// The entries that approve the same edit to free text, as it was listed when prose was not read. The
/// edit may have another direction now, and so another id, or be cut into other changes.
fn of_free_text<'a>(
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
    if entries.is_empty() {
        return None;
    }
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
