//! What a team has written down about its fields, and which of that applies to a change.

use voicemd_core::{Node, Value};
use voicemd_diff::{KeyPath, Kind, Step};

use super::fields::{Document, Read};
use super::patterns::{is_heading, names_text};
use crate::{Assessment, Change, Note};

/// A note as review.yaml has it.
#[derive(Clone, Debug)]
pub(super) struct NoteRule {
    pub(super) note: Note,
    /// A checklist's paths; for another note, its key.
    pub(super) paths: Vec<String>,
    pub(super) values: Vec<(Value, Note)>,
}

pub(super) fn parse(file: &Document, notes: &Node) -> Read<Vec<NoteRule>> {
    const KEYS: [&str; 6] =
        ["description", "assessment", "reason", "disclosure", "values", "paths"];
    let parse_note = |(key, node): (&str, &Node)| {
        let is_checklist = key.starts_with("checklist.");
        let fields = file.record(node, &KEYS[..KEYS.len() - usize::from(!is_checklist)])?;
        let judged = |fields: &voicemd_core::Map, inherited: Note| -> Read<Note> {
            let assessment =
                fields.get("assessment").map(|it| file.word(it, &Assessment::ALL)).transpose()?;
            let reason = file
                .optional_text(fields, "reason")?
                .or(inherited.reason.clone().filter(|_| assessment.is_none()));
            Ok(Note { assessment: assessment.unwrap_or(inherited.assessment), reason, ..inherited })
        };
        let disclosure = fields.get("disclosure").map(|it| file.word(it, &["public", "private"]));
        let note = judged(
            fields,
            Note {
                key: key.to_owned(),
                description: file.optional_text(fields, "description")?,
                is_private: disclosure.transpose()? == Some("private"),
                ..Note::default()
            },
        )?;
        let parse_value = |entry: &Node| {
            let fields = file.record(entry, &["value", "explanation", "assessment", "reason"])?;
            let value = fields.get("value").ok_or_else(|| {
                file.error(
                    "note-without-value",
                    entry,
                    "this lacks `value`",
                    "add the value that it explains",
                )
            })?;
            let explanation = file.optional_text(fields, "explanation")?;
            Ok((value.value.clone(), judged(fields, Note { explanation, ..note.clone() })?))
        };
        let values = file.list(fields, "values")?.iter().map(parse_value).collect::<Read<_>>()?;
        let paths = if is_checklist { file.texts(fields, "paths")? } else { vec![key.to_owned()] };
        if paths.is_empty() {
            return Err(file.error(
                "question-without-paths",
                node,
                "this question has no `paths`, so it would never be asked",
                "list the paths that raise it",
            ));
        }
        paths.iter().try_for_each(|path| require_path(file, path, node))?;
        Ok(NoteRule { note, paths, values })
    };
    file.map(notes)?.iter().map(parse_note).collect()
}

impl NoteRule {
    /// Whether it is a blocker, for any value or for one.
    pub(super) fn may_block(&self) -> bool {
        let notes = self.values.iter().map(|(_, note)| note);
        notes.chain([&self.note]).any(|note| note.assessment == Assessment::Blocker)
    }

    pub(super) fn applied_to(&self, change: &Change) -> Option<Note> {
        let on_either_side = |pattern: &String| {
            let mut former = change.former_paths.iter();
            value_at(pattern, change)
                .or_else(|| former.find_map(|path| text_at(pattern, path, change)))
        };
        let value = self.paths.iter().find_map(on_either_side)?;
        let own = self.values.iter().find(|(known, _)| Some(known) == value).map(|(_, note)| note);
        let note = own.unwrap_or(&self.note);
        let says_something = own.is_some()
            || note.description.is_some()
            || note.assessment != Assessment::Unspecified;
        says_something.then(|| note.clone())
    }
}

/// Whether the change is to what `pattern` names, or to anything in it.
pub(super) fn touches(pattern: &str, change: &Change) -> bool {
    value_at(pattern, change).is_some()
}

/// `None` if the change does not touch `pattern`. Otherwise the new value there, or the one that is
/// gone, unless the pattern names more than one value.
fn value_at<'a>(pattern: &str, change: &'a Change) -> Option<Option<&'a Value>> {
    let mut value = change.after.as_ref().or(change.before.as_ref());
    if change.is_in_document && pattern == "body" {
        return Some(None);
    }
    if change.steps.0.is_empty() {
        return text_at(pattern, &change.path, change);
    }
    let mut wanted = KeyPath::parse(pattern).0.into_iter();
    for step in &change.steps.0 {
        match (wanted.next(), step) {
            (None, _) => return Some(None),
            (Some(Step::Id(id)), Step::Id(_)) if id.is_empty() => {}
            (Some(wanted), _) if wanted == *step => {}
            _ => return None,
        }
    }
    // The rest of the pattern may lead into an item that came or went whole.
    let is_item = matches!(change.kind, Kind::ItemAdded | Kind::ItemRemoved);
    for step in wanted {
        let item = value.filter(|_| is_item)?;
        value = match step {
            Step::Id(id) if id.is_empty() => Some(item),
            Step::Key(name) | Step::Id(name) => Some(&item.as_map()?.get(&name)?.value),
        };
    }
    Some(value)
}

/// The same for a change that has no steps, as if it were at `path`.
fn text_at<'a>(pattern: &str, path: &str, change: &'a Change) -> Option<Option<&'a Value>> {
    let value = change.after.as_ref().or(change.before.as_ref());
    names_text(pattern, path).then_some(value.filter(|_| pattern == path))
}

/// Refuses a malformed path. Only its start could be read, so it would match far more than was meant.
pub(super) fn require_path(file: &Document, path: &str, place: &Node) -> Read<()> {
    let spell = |step: &Step| match step {
        Step::Id(id) => format!("[{}]", &**id),
        Step::Key(key) => key.to_string(),
    };
    let read: String = KeyPath::parse(path).0.iter().map(spell).collect();
    if is_heading(path) || !read.is_empty() && read.replace('.', "") == path.replace('.', "") {
        return Ok(());
    }
    let cure = "write it as `response.max_words`, `rules[ID].severity` or `body > Heading`";
    Err(file.error("bad-key-path", place, format!("`{path}` is not a key path"), cure))
}
