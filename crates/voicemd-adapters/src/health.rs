//! Holds the files to the install state, and changes nothing.

use std::collections::BTreeMap;
use std::path::Path;

use voicemd_core::{Diagnostic, Sha256};

use crate::artifacts::{ARTIFACTS, Kind};
use crate::project::Project;
use crate::state::{STATE_FILE, State};
use crate::{Mode, Target, precedence};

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
    /// It has nothing but our block, and by being there keeps a harness from a file of the user's.
    Hiding {
        /// The user's file.
        path: &'static str,
        /// The harness's name.
        harness: &'static str,
    },
    /// A harness does not get as far as our part of it.
    Unread(Diagnostic),
}

impl Condition {
    /// Its name, which is the reference's where that has one.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Invalid(_) => "invalid",
            Self::Missing => "missing",
            Self::Dangling => "dangling",
            Self::Outdated => "outdated",
            Self::KnownUntracked => "known-untracked",
            Self::Modified => "modified",
            Self::UntrackedMarker => "untracked-managed-marker",
            Self::Hiding { .. } => "hiding",
            Self::Unread(_) => "unread",
        }
    }

    /// Whether the install does not work as it was meant to.
    pub fn is_fault(&self) -> bool {
        matches!(self, Self::Invalid(_) | Self::Missing | Self::Modified | Self::UntrackedMarker)
    }

    /// Whether the files are sound, and yet a harness misses some instructions.
    pub fn loses_instructions(&self) -> bool {
        matches!(self, Self::Hiding { .. } | Self::Unread(_))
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
            let kept = precedence::fallbacks_to_keep(&project, artifact);
            let wanted = artifact.wanted(&modes)?.map(|wanted| wanted.leading_to(&kept));
            let recorded = state.artifacts.get(artifact.path).map(|owned| owned.sha256);
            let is_ours = wanted.is_some() || recorded.is_some();
            let owner =
                artifact.readers.iter().find_map(|target| Some((*target, *modes.get(target)?)));
            if let Some(wanted) = &wanted
                && let Ok(Some(file)) = project.read(artifact.path)
                && let Some(why) = precedence::why_unread(&project, artifact, &wanted.owners, &file)
            {
                remarks.push(Remark {
                    path: artifact.path,
                    condition: Condition::Unread(why),
                    owner,
                });
            }
            let wanted = wanted.map(|wanted| Sha256::of(wanted.text));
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
                    let hidden =
                        kept.iter().find(|file| !precedence::leads_to(&project, artifact, file));
                    match hidden {
                        Some(file) => Condition::Hiding { path: file.path, harness: file.harness },
                        None if is_ours => Condition::Outdated,
                        None => Condition::KnownUntracked,
                    }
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
