//! What a source says under `x-voicemd`: the locks that it sets, and the exceptions that it grants.

use voicemd_core::{Axis, Diagnostic, Hierarchy, Linter, Map, Node, Source, TreeError};

use crate::{KeyPath, upstream};

pub(crate) const EXTENSION: &str = "x-voicemd";
pub(crate) const LOCKED: &str = "locked";
pub(crate) const EXCEPTIONS: &str = "exceptions";
pub(crate) const MATCH: &str = "match";
/// The settings under which each way of matching passes some replies that the other rejects.
pub(crate) const COUNTED: [[&str; 2]; 3] =
    [["formatting", "emoji"], ["response", "max_words"], ["response", "max_sentences"]];
const KEYS: [&str; 3] = [LOCKED, EXCEPTIONS, MATCH];

/// One source's own locks. They are never merged, so no later source can lift one.
#[derive(Default)]
pub(crate) struct Locks {
    pub(crate) locks: Vec<Lock>,
    pub(crate) exceptions: Vec<Exception>,
    /// What could not be read as either.
    pub(crate) warnings: Vec<Diagnostic>,
}

pub(crate) struct Lock {
    /// As it is written.
    pub(crate) name: String,
    pub(crate) target: Target,
    /// For a path into an overlay, that overlay. The target is then the rest of the path.
    pub(crate) under: Option<(Axis, String)>,
    pub(crate) node: Node,
}

pub(crate) enum Target {
    Setting(KeyPath),
    /// The sections whose last headings are these; with none, all the prose.
    Prose(Vec<String>),
}

/// One agent, freed from one lock.
pub(crate) struct Exception {
    pub(crate) lock: String,
    /// The follower that has the agent; none for the source's own repository.
    pub(crate) repository: Option<String>,
    pub(crate) contract: String,
    pub(crate) node: Node,
}

impl Locks {
    pub(crate) fn are_in(source: &Source) -> bool {
        source.data().is_some_and(|data| data.get(EXTENSION).is_some())
    }

    pub(crate) fn of(source: &Source) -> Self {
        let mut own = Self::default();
        let Some(node) = source.data().and_then(|data| data.get(EXTENSION)) else { return own };
        let mut warn = |node: &Node, cause: &str, cure: &str| {
            own.warnings.push(warning(source, node, cause.to_owned(), cure));
        };
        let nothing = Map::default();
        let settings = node.as_map().unwrap_or(&nothing);
        if node.as_map().is_none() && !node.is_null() {
            warn(node, "`x-voicemd` is not a mapping, and so locks nothing", LOCK_CURE);
        }
        for (key, node) in settings.iter().filter(|(key, _)| !KEYS.contains(key)) {
            let cure = format!("its keys are {}", KEYS.join(", "));
            warn(node, &format!("`x-voicemd.{key}` does nothing"), &cure);
        }
        let is_known =
            |mode: &&Node| !Linter::is_normalizing(mode) || mode.as_text() == Some("normalized");
        if let Some(mode) = settings.get(MATCH).filter(|mode| !is_known(mode)) {
            warn(
                mode,
                "this is no way of matching, and is taken as `normalized`",
                "write `normalized` or `exact`",
            );
        }
        for node in items(settings, LOCKED) {
            match Lock::parse(node) {
                Some(lock) => own.locks.push(lock),
                None => warn(
                    node,
                    "this is not the path of a setting or a heading, and so locks nothing",
                    LOCK_CURE,
                ),
            }
        }
        for node in items(settings, EXCEPTIONS) {
            match Exception::parse(node) {
                Some(found) if own.locks.iter().any(|lock| lock.name == found.lock) => {
                    own.exceptions.push(found);
                }
                Some(found) => warn(
                    node,
                    &format!(
                        "this file does not lock `{}`, so this exception does nothing",
                        found.lock
                    ),
                    "an exception goes in the file that sets the lock, and names it as `locked` does",
                ),
                None => {
                    warn(node, "this exception cannot be read, and so frees no one", EXCEPTION_CURE)
                }
            }
        }
        own
    }
}

const LOCK_CURE: &str =
    "write it as in `x-voicemd: {locked: [lexicon.forbidden, \"body > Legal\"]}`";
const EXCEPTION_CURE: &str =
    "give it a `lock`, a `contract` and a `reason`; and a `repository`, if that is another one";

/// A list's items, or a value that stands in place of a list of one.
fn items<'a>(settings: &'a Map, key: &str) -> &'a [Node] {
    let node = settings.get(key).filter(|node| !node.is_null());
    node.map(|node| node.as_list().unwrap_or(std::slice::from_ref(node))).unwrap_or_default()
}

pub(crate) fn warning(source: &Source, node: &Node, cause: String, cure: &str) -> Diagnostic {
    source.error_at(node.origin, cause, cure).with_code("idle-lock").into_warning()
}

impl Lock {
    fn parse(node: &Node) -> Option<Self> {
        let name = node.as_text()?.trim();
        let mut parts = name.split('>').map(str::trim);
        let mut target = match parts.next()? {
            "" => return None,
            "body" => Target::Prose(parts.map(str::to_lowercase).collect()),
            _ => Target::Setting(KeyPath::parse(name.trim_end_matches("[]"))),
        };
        let mut under = None;
        if let Target::Setting(path) = &mut target {
            if let Some(axis) = Axis::ALL.into_iter().find(|axis| axis.section() == path.name(0)) {
                under = Some((axis, path.name(1).to_owned()));
                let depth = 2 + usize::from(path.name(2) == "overrides");
                path.0.drain(..depth.min(path.0.len()));
            }
            path.0.first()?;
        }
        Some(Self { name: name.to_owned(), target, under, node: node.clone() })
    }
}

impl Exception {
    fn parse(node: &Node) -> Option<Self> {
        let fields = node.as_map()?;
        let text = |key| fields.text(key).map(str::trim).filter(|text| !text.is_empty());
        let is_known = |key| matches!(key, "lock" | "contract" | "repository" | "reason");
        if !fields.iter().all(|(key, _)| is_known(key) && text(key).is_some()) {
            return None;
        }
        text("reason")?;
        let contract = text("contract")?.trim_start_matches("./").trim_end_matches('/');
        Some(Self {
            lock: text("lock")?.to_owned(),
            repository: text("repository").map(str::to_owned),
            contract: if contract.is_empty() { "." } else { contract }.to_owned(),
            node: node.clone(),
        })
    }

    /// Whether it is for an agent of `tree`, which has it in `source`.
    pub(crate) fn is_for(&self, tree: &Hierarchy<'_>, source: &Source) -> Result<bool, TreeError> {
        Ok(match (&self.repository, upstream::copy_of(source.path())) {
            (Some(name), Some(_)) => upstream::follower_name(tree)?.as_ref() == Some(name),
            (name, copy) => name.is_none() && copy.is_none(),
        })
    }
}

/// Whether `data` asks for matching as a person reads.
pub(crate) fn is_normalized(data: &Map) -> bool {
    let mode = data.map(EXTENSION).and_then(|extension| extension.get(MATCH));
    mode.is_some_and(|mode| Linter::is_normalizing(mode))
}
