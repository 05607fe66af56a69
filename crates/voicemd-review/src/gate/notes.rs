//! What a team has written down about its fields, and which of that applies to a change.

use voicemd_core::{Node, Value};

use super::fields::{Document, Read};
use crate::compare::delta::Step;
use crate::{Change, Kind};

/// What a note says about a change. It is stated, never inferred from the note's wording.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Assessment {
    /// The note does not say.
    #[default]
    Unspecified,
    /// Good.
    Positive,
    /// Bad.
    Negative,
    /// Neither.
    Neutral,
    /// Both.
    Mixed,
    /// It fails the gate.
    Blocker,
}

impl Assessment {
    const WORDS: [(&str, Self); 6] = [
        ("unspecified", Self::Unspecified),
        ("positive", Self::Positive),
        ("negative", Self::Negative),
        ("neutral", Self::Neutral),
        ("mixed", Self::Mixed),
        ("blocker", Self::Blocker),
    ];
}

impl std::fmt::Display for Assessment {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(Self::WORDS[*self as usize].0)
    }
}

/// A note, as it applies to one change.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Note {
    /// Its path, or `checklist.<id>`.
    pub key: String,
    /// What the field means to the team, or the question.
    pub description: Option<String>,
    /// What this very value means.
    pub explanation: Option<String>,
    /// The value's assessment, or else the note's.
    pub assessment: Assessment,
    /// Why.
    pub reason: Option<String>,
    /// Only the terminal report may show it.
    #[serde(skip)]
    pub is_private: bool,
}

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
        let judged = |fields: &voicemd_core::Map, inherited: Note| {
            let assessment =
                fields.get("assessment").map(|it| file.word(it, &Assessment::WORDS)).transpose()?;
            let reason = file
                .optional_text(fields, "reason")?
                .or(inherited.reason.clone().filter(|_| assessment.is_none()));
            Ok(Note { assessment: assessment.unwrap_or(inherited.assessment), reason, ..inherited })
        };
        let disclosure = fields
            .get("disclosure")
            .map(|it| file.word(it, &[("public", false), ("private", true)]));
        let note = judged(
            fields,
            Note {
                key: key.to_owned(),
                description: file.optional_text(fields, "description")?,
                is_private: disclosure.transpose()?.unwrap_or(false),
                ..Note::default()
            },
        )?;
        let parse_value = |entry: &Node| {
            let fields = file.record(entry, &["value", "explanation", "assessment", "reason"])?;
            let value = fields.get("value").ok_or_else(|| {
                file.0.error_at(
                    entry.origin,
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
            return Err(file.0.error_at(
                node.origin,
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
    pub(super) fn applied_to(&self, change: &Change) -> Option<Note> {
        let value = self.paths.iter().find_map(|pattern| value_at(pattern, change))?;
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
    if change.steps.0.is_empty() {
        let rest = change.path.strip_prefix(pattern)?;
        return (rest.is_empty() || rest.starts_with([' ', '.']))
            .then_some(value.filter(|_| rest.is_empty()));
    }
    let mut wanted = steps_of(pattern);
    for step in &change.steps.0 {
        match (wanted.next(), step) {
            (None, _) => return Some(None),
            (Some((name, false)), Step::Key(key)) if name == &**key => {}
            (Some((name, true)), Step::Id(id)) if name.is_empty() || name == &**id => {}
            _ => return None,
        }
    }
    // The rest of the pattern may lead into an item that came or went whole.
    let is_item = matches!(change.kind, Kind::ItemAdded | Kind::ItemRemoved);
    for (name, is_bracket) in wanted {
        value = match value.filter(|_| is_item)? {
            item if is_bracket && name.is_empty() => Some(item),
            item => Some(&item.as_map()?.get(name)?.value),
        };
    }
    Some(value)
}

/// A path that could be read only in part would stand for all that is under that part.
pub(super) fn require_path(file: &Document, path: &str, place: &Node) -> Read<()> {
    let spell = |(name, is_id): (&str, bool)| if is_id { format!("[{name}]") } else { name.into() };
    let read: String = steps_of(path).map(spell).collect();
    if path.starts_with("body > ")
        || !read.is_empty() && read.replace('.', "") == path.replace('.', "")
    {
        return Ok(());
    }
    let cure = "write it as `response.max_words`, `rules[ID].severity` or `body > Heading`";
    Err(file.0.error_at(place.origin, format!("`{path}` is not a key path"), cure))
}

/// The steps of `rules[id].severity`, each with whether it is in brackets.
pub(crate) fn steps_of(mut path: &str) -> impl Iterator<Item = (&str, bool)> {
    std::iter::from_fn(move || {
        path = path.strip_prefix('.').unwrap_or(path);
        let (step, rest) = match path.strip_prefix('[') {
            Some(inside) => inside.split_once(']').map(|(id, rest)| ((id, true), rest))?,
            None => {
                let (key, rest) = path.split_at(path.find(['.', '[']).unwrap_or(path.len()));
                (Some((key, false)).filter(|_| !key.is_empty())?, rest)
            }
        };
        path = rest;
        Some(step)
    })
}
