//! Holds the files to the install state, and changes nothing.

use std::collections::BTreeMap;
use std::path::Path;

use voicemd_core::{Diagnostic, Sha256};

use crate::artifacts::{ARTIFACTS, Kind};
use crate::project::Project;
use crate::state::{STATE_FILE, State};
use crate::{Mode, Target};

/// What is installed in a project.
pub struct Health {
    /// That of the install state, if there is one.
    pub version: Option<u32>,
    /// The targets.
    pub modes: BTreeMap<Target, Mode>,
    /// Each file of which there is something to say.
    pub remarks: Vec<Remark>,
}

/// What there is to say of a file.
pub struct Remark {
    /// The file, from the top of the project.
    pub path: &'static str,
    /// How it differs from what an install leaves.
    pub condition: Condition,
    /// The first installed target that reads it.
    pub owner: Option<(Target, Mode)>,
}

/// How a file differs from what an install leaves.
pub enum Condition {
    /// It cannot be read or edited.
    Invalid(Diagnostic),
    /// Our part of it is gone.
    Missing,
    /// It loads a VOICE.md that is not there.
    Dangling,
    /// The reference or an earlier version wrote it. It still works.
    Outdated,
    /// It is one that an install writes, but the install state does not list it.
    KnownUntracked,
    /// Our part of it has been edited.
    Modified,
    /// It has our markers around text that is not ours.
    UntrackedMarker,
}

impl Condition {
    /// The reference's name for it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Invalid(_) => "invalid",
            Self::Missing => "missing",
            Self::Dangling => "dangling",
            Self::Outdated => "outdated",
            Self::KnownUntracked => "known-untracked",
            Self::Modified => "modified",
            Self::UntrackedMarker => "untracked-managed-marker",
        }
    }

    /// Whether the install does not work as it was meant to.
    pub fn is_fault(&self) -> bool {
        !matches!(self, Self::Dangling | Self::Outdated | Self::KnownUntracked)
    }
}

impl Health {
    /// That of the project at `root`.
    pub fn of(root: &Path) -> Result<Self, Diagnostic> {
        let project = Project::open(root)?;
        let file = project.read(STATE_FILE)?;
        let state = State::parse(file.as_deref())?;
        let (modes, mut remarks) = (state.modes(), Vec::new());
        for artifact in &ARTIFACTS {
            let wanted = artifact.wanted(&modes)?.map(|wanted| Sha256::of(wanted.text));
            let recorded = state.artifacts.get(artifact.path).map(|owned| owned.sha256);
            let is_ours = wanted.is_some() || recorded.is_some();
            let owner =
                artifact.readers.iter().find_map(|target| Some((*target, *modes.get(target)?)));
            let digest = project.find(artifact).map(|found| found.part.map(|(_, digest)| digest));
            let condition = match digest {
                Err(error) if is_ours => Condition::Invalid(error),
                Ok(None) if is_ours => Condition::Missing,
                Ok(Some(found)) if Some(found) == wanted => match owner {
                    // These two load the file by its name.
                    Some((Target::Aider, _) | (Target::Claude, Mode::Always))
                        if !artifact.path.ends_with("SKILL.md")
                            && !root.join("VOICE.md").is_file() =>
                    {
                        Condition::Dangling
                    }
                    _ => continue,
                },
                Ok(Some(found)) if Some(found) == recorded || artifact.is_stock(found) => {
                    if is_ours { Condition::Outdated } else { Condition::KnownUntracked }
                }
                Ok(Some(_)) if is_ours => Condition::Modified,
                Ok(Some(_)) if artifact.kind == Kind::ManagedBlock => Condition::UntrackedMarker,
                _ => continue,
            };
            remarks.push(Remark { path: artifact.path, condition, owner });
        }
        Ok(Self { version: file.map(|_| state.version.unwrap_or(1)), modes, remarks })
    }
}
