//! Approvals: files that say which changes someone has agreed to, in which contexts.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use voicemd_core::{
    Axis, Content, Diagnostic, Hierarchy, Map, Node, RepoPath, Selector, Sha256, Source, TreeError,
    Value,
};

use super::fields::{Document, Read, misnamed};
use super::reasons;
use crate::{Change, ContextDiff, Error, Report};

/// The most that one review reads of approvals, in all.
const MAX_BYTES: usize = 16 << 20;
/// A smaller file counts as this much, which also bounds the number of files.
const MIN_BYTES: usize = 2 << 10;
const FOLDER: &str = ".voicemd/approvals";
const SHORTEST_PREFIX: usize = 4;
const SAY_WHY: &str = "say why these changes are right, for whoever reviews the approval";

/// One change in one approval.
pub(super) struct Entry {
    pub(super) file: String,
    pub(super) id: String,
    /// What changed: its file, overlay and path.
    pub(super) subject: [String; 3],
    pub(super) values: [Value; 2],
    /// Whether it records a reading. An approval from before the reader of prose has none.
    pub(super) has_reading: bool,
    /// Contracts, with the selectors under which it reached each of them.
    pub(super) contexts: Vec<(HashSet<String>, Vec<Selector>)>,
}

/// The approvals that `head` has and none of the `earlier` trees has under any name, and errors in them.
pub(super) fn added(
    head: &Hierarchy<'_>,
    earlier: &[&Hierarchy<'_>],
) -> Result<(Vec<Entry>, Vec<Diagnostic>), TreeError> {
    let at_head = files(head)?;
    let mut old = BTreeMap::new();
    for tree in earlier {
        old.extend(files(tree)?.into_iter().map(|name| (name, *tree)));
    }
    let fresh: Vec<_> = at_head.iter().filter(|name| !old.contains_key(*name)).collect();
    let (mut entries, mut errors) = (Vec::new(), Vec::new());
    let resembles = |name: &OsStr| {
        let name = name.to_string_lossy();
        !name.ends_with(".yaml")
            && [".yaml", ".yml"].iter().any(|it| name.to_lowercase().contains(it))
    };
    let strays = misnamed(head, FOLDER, resembles, "NAME.yaml")?;
    errors.extend(strays.into_iter().take(10));
    if fresh.is_empty() {
        return Ok((entries, errors));
    }
    let mut room = MAX_BYTES;
    let mut open = |tree: &Hierarchy<'_>, name: &Path| {
        let file = Document::open(tree, name)?;
        let size = file.as_ref().map_or(0, |it| it.0.frontmatter().len());
        room = room.checked_sub(size.max(MIN_BYTES)).ok_or_else(|| {
            TreeError::new(
                format!("the approvals that came and went have more than {} MiB", MAX_BYTES >> 20),
                "delete old approvals in a change of their own, and add fewer at a time",
            )
        })?;
        Ok::<_, TreeError>(file)
    };
    // By a change's id, the agreements to it that the base has.
    let mut earlier_agreements: HashMap<String, Vec<Agreement>> = HashMap::default();
    for (name, tree) in old {
        // What stays as the base has it is trusted, and may be the approvals of many years.
        let file =
            if at_head.contains(&name) { Document::open(tree, &name) } else { open(tree, &name) };
        let Some(file) = file? else { continue };
        let ids = file.0.data().into_iter().flat_map(|data| data.items("changes"));
        let ids = ids.map(|entry| entry.id().unwrap_or_default().to_owned());
        ids.for_each(|id| earlier_agreements.entry(id).or_default().push(Agreement::of(&file)));
    }
    for name in fresh {
        let Some(file) = open(head, name)? else { continue };
        match parse(&file) {
            Ok(parsed) => {
                let own = Agreement::of(&file);
                let is_copy = |entry: &Entry| {
                    earlier_agreements
                        .get(&entry.id)
                        .into_iter()
                        .flatten()
                        .any(|earlier| own.may_repeat(earlier))
                };
                let (copied, new): (Vec<_>, Vec<_>) = parsed.into_iter().partition(is_copy);
                errors.extend(warning(&file, !copied.is_empty()));
                entries.extend(new);
            }
            Err(error) => errors.push(error),
        }
    }
    Ok((entries, errors))
}

/// What tells one approval of a change from another.
struct Agreement {
    against: String,
    reason: String,
}

impl Agreement {
    fn of(file: &Document) -> Self {
        let text =
            |key| file.0.data().and_then(|data| data.text(key)).unwrap_or_default().to_owned();
        Self { against: text("against").to_lowercase(), reason: text("reason") }
    }

    fn names_a_commit(&self) -> bool {
        self.against.len() >= 40 && self.against.bytes().all(|byte| byte.is_ascii_hexdigit())
    }

    /// A second approval of one change needs a reason, and another commit. Trees that are not Git's have
    /// only names, so there another reason will do.
    fn may_repeat(&self, earlier: &Self) -> bool {
        let is_same = if earlier.names_a_commit() {
            !self.names_a_commit() || self.against == earlier.against
        } else {
            (&self.against, &self.reason) == (&earlier.against, &earlier.reason)
        };
        is_same || reasons::fault(&self.reason).is_some()
    }
}

/// A warning about an approval that can be read.
fn warning(file: &Document, is_copy: bool) -> Option<Diagnostic> {
    let name = RepoPath::of(file.0.path());
    if is_copy {
        let cause = format!("{name} repeats an earlier approval, which does not count again");
        let cure = "if the change is agreed to once more, approve it against the present base";
        return Some(Diagnostic::warning(cause, cure).with_code("approval-copied"));
    }
    let fault = reasons::fault(file.0.data()?.text("reason").unwrap_or_default())?;
    let warning = Diagnostic::warning(format!("in {name}, {fault}"), SAY_WHY);
    Some(warning.with_code("approval-without-reason"))
}

fn files(tree: &Hierarchy<'_>) -> Result<BTreeSet<PathBuf>, TreeError> {
    let Some(folder) = tree.folder(Path::new(FOLDER))?.filter(|it| it == Path::new(FOLDER)) else {
        return Ok(BTreeSet::new());
    };
    let children = tree
        .tree()
        .list(&folder, |name| Path::new(name).extension().is_some_and(|it| it == "yaml"))?;
    let mut files = BTreeSet::new();
    for file in children.into_iter().map(|child| folder.join(child.name)) {
        // Through a link, an approval could be edited from outside the folder that CODEOWNERS guards.
        files.extend(tree.readable_file(&file)?.filter(|real| *real == file));
    }
    Ok(files)
}

fn parse(file: &Document) -> Read<Vec<Entry>> {
    let data = file.top(&["reason", "against", "changes"])?;
    let slips: Vec<_> = file.typography_errors().collect();
    let group = |node: &Node| {
        let group = file.record(node, &["contracts", "selectors"])?;
        let selector =
            |node: &Node| file.record(node, &Axis::ALL.map(Axis::key)).map(Selector::of_case);
        let selectors = file.list(group, "selectors")?.iter().map(selector).collect::<Read<_>>()?;
        Ok((file.texts(group, "contracts")?.into_iter().collect(), selectors))
    };
    let entry = |node: &Node| {
        let fields: &Map = file.record(
            node,
            &[
                "id",
                "direction",
                "reading",
                "file",
                "overlay",
                "path",
                "before",
                "after",
                "contexts",
            ],
        )?;
        // Only the id must be typed plainly. The rest is free text, or repeats a contract's values.
        if let Some(id) = fields.get("id")
            && let Some(slip) = slips.iter().find(|slip| is_at(slip, id))
        {
            let cure =
                "type it plainly, with straight quotes throughout, or approve the change again";
            return Err(file.error("mistyped-approval", id, &slip.message, cure));
        }
        let text = |key| fields.text(key).unwrap_or_default().to_owned();
        Ok(Entry {
            file: RepoPath::of(file.0.path()).into(),
            id: text("id"),
            has_reading: fields.get("reading").is_some(),
            subject: ["file", "overlay", "path"].map(text),
            values: ["before", "after"]
                .map(|key| fields.get(key).map_or(Value::Null, |it| it.value.clone())),
            contexts: file.list(fields, "contexts")?.iter().map(group).collect::<Read<_>>()?,
        })
    };
    file.list(&data, "changes")?.iter().map(entry).collect()
}

fn is_at(diagnostic: &Diagnostic, node: &Node) -> bool {
    let place = diagnostic.location.as_ref().map(|at| (at.line, at.column));
    place == Some((node.origin.line, node.origin.column))
}

pub(super) fn subject(change: &Change) -> [String; 3] {
    [
        change.cause.place.file.clone(),
        change.cause.overlay_path().unwrap_or_default(),
        change.path.clone(),
    ]
}

pub(super) fn values(change: &Change) -> [Value; 2] {
    [&change.before, &change.after].map(|value| value.clone().unwrap_or(Value::Null))
}

/// An approval, ready to be written.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Approval {
    /// Where it belongs, from the top of the repository.
    pub path: PathBuf,
    /// Its content.
    pub text: String,
}

impl Report {
    /// An approval of the changes whose ids start with `prefixes`, in every context that they reach.
    pub fn approve(&self, prefixes: &[String], reason: &str) -> Result<Approval, Error> {
        let mut chosen = BTreeSet::new();
        for prefix in prefixes {
            let starts = |index: &usize| {
                self.changes[*index].id.to_string().starts_with(&prefix.to_ascii_lowercase())
            };
            match (0..self.changes.len()).filter(starts).collect::<Vec<_>>()[..] {
                [index] if prefix.len() >= SHORTEST_PREFIX => chosen.insert(index),
                ref found => {
                    return Err(Error::UnknownChange {
                        prefix: prefix.clone(),
                        matches: found.len(),
                    });
                }
            };
        }
        if let Some(fault) = reasons::fault(reason) {
            return Err(Error::refused(fault, SAY_WHY));
        }
        let against = self.base.commit.as_ref().unwrap_or(&self.base.rev);
        let mut text = format!(
            "schema_version: 1\nreason: {}\nagainst: {}\nchanges:\n",
            yaml(reason),
            yaml(against)
        );
        let reach = self.reach();
        chosen
            .iter()
            .for_each(|index| write_entry(&mut text, &self.changes[*index], &reach[*index]));

        let path = Path::new(FOLDER).join(format!("{:.12}.yaml", Sha256::of(&text)));
        let is_small = text.len() <= voicemd_core::MAX_SOURCE_BYTES;
        if !is_small
            || parse(&Document(Source::from_yaml(
                path.clone(),
                Content::Bytes(text.clone().into()),
            )))
            .is_err()
        {
            return Err(Error::ApprovalTooLarge);
        }
        Ok(Approval { path, text })
    }
}

fn write_entry(out: &mut String, change: &Change, contexts: &[&ContextDiff]) {
    let [file, overlay, path] = subject(change);
    _ = writeln!(
        out,
        "  - id: \"{}\"\n    direction: {}\n    file: {}",
        change.id,
        change.direction,
        yaml(file)
    );
    if let Some(reading) = &change.reading {
        _ = writeln!(out, "    reading: {}", yaml(reading));
    }
    if !overlay.is_empty() {
        _ = writeln!(out, "    overlay: {}", yaml(overlay));
    }
    _ = writeln!(
        out,
        "    path: {}\n    before: {}\n    after: {}",
        yaml(path),
        yaml(&change.before),
        yaml(&change.after)
    );
    let mut groups: BTreeMap<Vec<&Selector>, Vec<&str>> = BTreeMap::new();
    for own in contexts.chunk_by(|a, b| a.contract == b.contract) {
        groups
            .entry(own.iter().map(|it| &it.selector).collect())
            .or_default()
            .push(&own[0].contract);
    }
    out.push_str(if groups.is_empty() { "    contexts: []\n" } else { "    contexts:\n" });
    for (selectors, contracts) in groups {
        _ = writeln!(out, "      - contracts: {}\n        selectors:", yaml(contracts));
        for selector in selectors {
            let names: Vec<_> =
                selector.names().map(|(axis, name)| format!("{axis}: {}", yaml(name))).collect();
            _ = writeln!(out, "          - {{{}}}", names.join(", "));
        }
    }
}

fn yaml(value: impl serde::Serialize) -> String {
    voicemd_text::json_as_yaml(&serde_json::json!(value))
}
