//! `.voicemd/review.yaml`: what a repository's reviews cover, and what they fail on.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fmt;
use std::path::Path;

use voicemd_core::{Diagnostic, Hierarchy, Map, Node, Severity, TreeError};
use voicemd_git::matches_glob;

use super::fields::{Document, Read, misnamed};
use super::notes::{self, NoteRule};
use crate::{Change, Direction, Error};

pub(crate) const POLICY_FILE: &str = ".voicemd/review.yaml";

/// Which changes fail the gate. Each level includes those before it.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    serde::Serialize,
    schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FailOn {
    /// None.
    #[default]
    Never,
    /// Loosened ones.
    Loosened,
    /// Loosened and altered ones.
    Altered,
    /// All but cosmetic ones.
    Any,
}

impl FailOn {
    const WORDS: [(&str, Self); 4] = [
        ("never", Self::Never),
        ("loosened", Self::Loosened),
        ("altered", Self::Altered),
        ("any", Self::Any),
    ];

    pub(super) fn stops(self, direction: Direction) -> bool {
        match direction {
            Direction::Loosened => self >= Self::Loosened,
            Direction::Altered => self >= Self::Altered,
            Direction::Tightened => self >= Self::Any,
            Direction::Cosmetic => false,
        }
    }
}

impl fmt::Display for FailOn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(Self::WORDS[*self as usize].0)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Policy {
    /// The file's data, which knows its lines; `None` if there is no file.
    pub(super) data: Option<Map>,
    pub(super) fail_on: FailOn,
    pub(super) by_path: BTreeMap<String, FailOn>,
    pub(super) by_contract: BTreeMap<String, FailOn>,
    pub(crate) paths: Vec<String>,
    pub(super) ignore: Vec<String>,
    pub(super) notes: Vec<NoteRule>,
}

impl Policy {
    pub(crate) fn read(tree: &Hierarchy<'_>) -> Result<Read<Self>, TreeError> {
        Ok(Document::open(tree, Path::new(POLICY_FILE))?
            .map_or(Ok(Self::default()), |file| Self::parse(&file)))
    }

    /// A warning if `tree`, whose policy this is, seems to have a gate and has none.
    pub(super) fn doubt(&self, tree: &Hierarchy<'_>) -> Result<Option<Diagnostic>, TreeError> {
        let Some(data) = &self.data else {
            let resembles =
                |name: &OsStr| name.to_string_lossy().to_lowercase().starts_with("review.y");
            return misnamed(tree, ".voicemd", resembles, POLICY_FILE)
                .map(|it| it.into_iter().next());
        };
        Ok(data.is_empty().then(|| {
            Diagnostic::warning(
                format!("{POLICY_FILE} is empty, and stops nothing"),
                "add `fail_on: loosened`",
            )
        }))
    }

    /// The policy of `tree`, which must be sound.
    pub(crate) fn require(tree: &Hierarchy<'_>) -> Result<Self, Error> {
        Self::read(tree)?.map_err(|error| Error::BadPolicy(Box::new(error)))
    }

    fn parse(file: &Document) -> Read<Self> {
        let data = file.top(&["fail_on", "paths", "ignore", "notes"])?;
        // A glob in curly quotes would match nothing, so what is a warning elsewhere is refused here.
        if let Some(mut slip) = file.0.diagnostics().next() {
            slip.severity = Severity::Error;
            return Err(slip);
        }
        let mut policy = Self {
            paths: file.texts(&data, "paths")?,
            ignore: file.texts(&data, "ignore")?,
            notes: data.get("notes").map_or(Ok(Vec::new()), |node| notes::parse(file, node))?,
            ..Self::default()
        };
        let level = |node: &Node| file.word(node, &FailOn::WORDS);
        match data.get("fail_on") {
            Some(node) if node.as_map().is_some() => {
                let levels = file.record(node, &["default", "paths", "contracts"])?;
                policy.fail_on = levels.get("default").map_or(Ok(FailOn::Never), level)?;
                for (key, table) in
                    [("paths", &mut policy.by_path), ("contracts", &mut policy.by_contract)]
                {
                    for (name, node) in levels
                        .get(key)
                        .map(|it| file.map(it))
                        .transpose()?
                        .into_iter()
                        .flat_map(Map::iter)
                    {
                        if key == "paths" {
                            notes::require_path(file, name, node)?;
                        }
                        table.insert(name.to_owned(), level(node)?);
                    }
                }
            }
            Some(node) => policy.fail_on = level(node)?,
            None => {}
        }
        Ok(Self { data: Some(data), ..policy })
    }

    /// The strictest entry that matches the change or the contract, or else the default.
    pub(super) fn level(&self, change: &Change, contract: &str) -> FailOn {
        let by_path = self.by_path.iter().filter(|(pattern, _)| notes::touches(pattern, change));
        by_path
            .map(|(_, level)| *level)
            .chain(self.entries_for(contract))
            .max()
            .unwrap_or(self.fail_on)
    }

    /// The level for a change to no path in particular.
    pub(super) fn contract_level(&self, contract: &str) -> FailOn {
        self.entries_for(contract).max().unwrap_or(self.fail_on)
    }

    fn entries_for(&self, contract: &str) -> impl Iterator<Item = FailOn> {
        self.by_contract
            .iter()
            .filter(move |(glob, _)| covers(glob, contract))
            .map(|(_, level)| *level)
    }

    pub(crate) fn exists(&self) -> bool {
        self.data.is_some()
    }

    /// A policy that stops everything.
    pub(crate) fn closed() -> Self {
        Self { data: Some(Map::default()), fail_on: FailOn::Any, ..Self::default() }
    }

    /// The strictest level anywhere in the file.
    pub(super) fn strictest(&self) -> FailOn {
        self.by_path
            .values()
            .chain(self.by_contract.values())
            .fold(self.fail_on, |most, level| most.max(*level))
    }

    /// Whether `paths` makes the file a contract.
    pub(crate) fn lists(&self, file: &str) -> bool {
        self.paths.iter().any(|glob| matches_glob(glob.trim_start_matches("./"), file))
    }

    pub(crate) fn ignores(&self, contract: &str) -> bool {
        self.ignore.iter().any(|glob| covers(glob, contract))
    }
}

/// Whether a glob names the contract, its VOICE.md, or a folder above it. `.` names only the top.
fn covers(glob: &str, contract: &str) -> bool {
    let glob = glob.trim_start_matches("./").trim_end_matches('/');
    let file = format!("{contract}/VOICE.md");
    let file = file.trim_start_matches("./");
    glob == contract
        || Path::new(file)
            .ancestors()
            .filter_map(Path::to_str)
            .any(|it| !it.is_empty() && matches_glob(glob, it))
}
