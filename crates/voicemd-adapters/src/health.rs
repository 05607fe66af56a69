//! Holds the files to the install state, and changes nothing.

use std::collections::BTreeMap;
use std::path::Path;

use voicemd_core::Sha256;

use crate::artifacts::{ARTIFACTS, Kind};
use crate::project::Project;
use crate::state::{STATE_FILE, State};
use crate::{Error, Mode, Target};

/// What is installed in a project.
pub struct Health {
    /// That of the install state, if there is one.
    pub version: Option<u32>,
    /// The targets.
    pub modes: BTreeMap<Target, Mode>,
    /// Each file of which there is something to say.
    pub conditions: Vec<(&'static str, Condition)>,
}

/// What there is to say of a file.
pub struct Condition {
    /// In a word.
    pub name: &'static str,
    /// Whether the install does not work as it was meant to.
    pub is_fault: bool,
    /// What to do.
    pub cure: String,
}

impl Health {
    /// That of the project at `root`.
    pub fn of(root: &Path) -> Result<Self, Error> {
        let project = Project::open(root)?;
        let file = project.read(STATE_FILE)?;
        let state = State::parse(file.as_deref())?;
        let (modes, mut conditions) = (state.modes(), Vec::new());
        for artifact in &ARTIFACTS {
            let wanted = artifact.wanted(&modes)?.map(|it| Sha256::of(it.text));
            let recorded = state.artifacts.get(artifact.path).map(|it| it.sha256);
            let is_ours = wanted.is_some() || recorded.is_some();
            let owner = artifact.readers.iter().find_map(|it| modes.get_key_value(it));
            let install = owner.map_or("run `voicemd uninstall`".into(), |(target, mode)| {
                format!("run `voicemd install --target {target} --mode {mode}`")
            });
            let (name, is_fault, cure) = match project
                .find(artifact)
                .map(|it| it.part.map(|(_, digest)| digest))
            {
                Err(error) if is_ours => ("invalid", true, format!("{error}; {}", error.help())),
                Ok(None) if is_ours => ("missing", true, install),
                Ok(Some(found)) if Some(found) == wanted => match owner {
                    // These two load the file by its name.
                    Some((Target::Aider, _) | (Target::Claude, Mode::Always))
                        if !artifact.path.ends_with("SKILL.md")
                            && !root.join("VOICE.md").is_file() =>
                    {
                        (
                            "dangling",
                            false,
                            "it loads VOICE.md, so put one at the top of the project".into(),
                        )
                    }
                    _ => continue,
                },
                // Such as one that the reference or an earlier version wrote. It still works.
                Ok(Some(found)) if Some(found) == recorded || artifact.is_stock(found) => {
                    (if is_ours { "outdated" } else { "known-untracked" }, false, install)
                }
                Ok(Some(_)) if is_ours => (
                    "modified",
                    true,
                    format!("delete the edited part and {install}; or uninstall, which keeps it"),
                ),
                Ok(Some(_)) if artifact.kind == Kind::ManagedBlock => (
                    "untracked-managed-marker",
                    true,
                    "delete the block, or just its two markers".into(),
                ),
                _ => continue,
            };
            conditions.push((artifact.path, Condition { name, is_fault, cure }));
        }
        Ok(Self { version: file.map(|_| state.version.unwrap_or(1)), modes, conditions })
    }
}
