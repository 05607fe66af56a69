//! Decides every change before any is made.

use std::fmt;
use std::path::{Path, PathBuf};

use voicemd_core::{Diagnostic, Sha256};

use crate::artifacts::{ARTIFACTS, Artifact, Kind, Wanted};
use crate::project::{Found, Project};
use crate::state::{Installed, Owned, STATE_FILE, State, VERSION};
use crate::transaction::{self, Change};
use crate::{Mode, Target, block, precedence};

/// What happens to one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// It is new.
    Created,
    /// Our part of it is new or replaced.
    Updated,
    /// It is right already.
    Unchanged,
    /// Our part of it is gone.
    Removed,
    /// The user has edited our part, so it stays, and is theirs.
    ModifiedRetained,
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Created => "created",
            Self::Updated => "updated",
            Self::Unchanged => "unchanged",
            Self::Removed => "removed",
            Self::ModifiedRetained => "modified-retained",
        })
    }
}

/// An install or an uninstall that has passed every check.
pub struct Plan {
    project: Project,
    changes: Vec<Change>,
    outcomes: Vec<(&'static str, Outcome)>,
    warnings: Vec<Diagnostic>,
}

impl Plan {
    /// Installs `targets` in `mode`, or with none, uninstalls them.
    pub fn new(root: &Path, targets: &[Target], mode: Option<Mode>) -> Result<Self, Diagnostic> {
        let project = Project::open(root)?;
        let old_file = project.read(STATE_FILE)?;
        let old = State::parse(old_file.as_deref())?;
        let mut state = old.clone();
        state.version = Some(VERSION);
        for target in targets {
            match mode {
                Some(mode) => state.targets.insert(*target, Installed { mode }),
                None => state.targets.remove(target),
            };
        }

        let mut plan =
            Self { project, changes: Vec::new(), outcomes: Vec::new(), warnings: Vec::new() };
        for artifact in
            ARTIFACTS.iter().filter(|it| it.readers.iter().any(|it| targets.contains(it)))
        {
            let kept = precedence::fallbacks_to_keep(&plan.project, artifact);
            let wanted = artifact.wanted(&state.modes())?.map(|wanted| wanted.leading_to(&kept));
            let owned = state.artifacts.remove(artifact.path);
            let sha256 = plan.reconcile(
                artifact,
                wanted.as_ref(),
                owned.map(|it| it.sha256),
                mode.is_some(),
            )?;
            if let Some((Wanted { owners, .. }, sha256)) = wanted.zip(sha256) {
                let file = plan.content_after(artifact.path)?.unwrap_or_default();
                plan.warnings.extend(precedence::why_unread(
                    &plan.project,
                    artifact,
                    &owners,
                    &file,
                ));
                state
                    .artifacts
                    .insert(artifact.path.into(), Owned { kind: artifact.kind, owners, sha256 });
            }
        }
        // It comes last, so that a run which is killed can be repeated.
        match state.to_file() {
            Some(_) if old_file.is_some() && state == old => {
                plan.outcomes.push((STATE_FILE, Outcome::Unchanged))
            }
            None if old_file.is_none() => {}
            new => plan.change(STATE_FILE, old_file, new, false),
        }
        Ok(plan)
    }

    /// Each file that it concerns, and what happens to it.
    pub fn outcomes(&self) -> impl Iterator<Item = (PathBuf, Outcome)> {
        self.outcomes.iter().map(|(path, outcome)| (self.project.root.join(path), *outcome))
    }

    /// Why a harness will not read what is installed.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Makes every change, or none.
    pub fn apply(&self) -> Result<(), Diagnostic> {
        transaction::apply(&self.project, &self.changes)
    }

    fn content_after(&self, path: &str) -> Result<Option<Vec<u8>>, Diagnostic> {
        match self.changes.iter().find(|change| change.path == path) {
            Some(change) => Ok(change.new.clone()),
            None => self.project.read(path),
        }
    }

    /// Plans one artifact, and returns the digest to record for it.
    fn reconcile(
        &mut self,
        artifact: &Artifact,
        wanted: Option<&Wanted>,
        recorded: Option<Sha256>,
        is_install: bool,
    ) -> Result<Option<Sha256>, Diagnostic> {
        let (path, digest) = (artifact.path, wanted.map(|it| Sha256::of(&it.text)));
        let Found { file, part } = match self.project.find(artifact) {
            // It is none of ours, and need not become so.
            Err(_) if wanted.is_none() && recorded.is_none() => return Ok(None),
            found => found?,
        };
        let text = wanted.map(|it| it.text.as_str());
        let new = match (part, text) {
            (None, None) => return Ok(None),
            (Some((_, found)), _) if Some(found) == digest => {
                self.outcomes.push((path, Outcome::Unchanged));
                return Ok(digest);
            }
            (Some((_, found)), _) if Some(found) != recorded && !artifact.is_stock(found) => {
                return self.leave(artifact, recorded, text.is_some(), is_install);
            }
            (_, Some(text)) if artifact.kind == Kind::Generated => Some(
                text.replace('\n', block::line_end(file.as_deref().unwrap_or_default())).into(),
            ),
            (None, Some(text)) => Some(block::add(file.as_deref(), text)),
            (Some((at, _)), Some(text)) => {
                file.as_deref().map(|file| block::replace(file, at, text))
            }
            (Some(_), None) if artifact.kind == Kind::Generated => None,
            (Some((at, _)), None) => file.as_deref().and_then(|file| block::remove(file, at)),
        };
        self.change(path, file, new, text.is_none());
        Ok(digest)
    }

    /// What the user wrote or edited is never overwritten or removed.
    fn leave(
        &mut self,
        artifact: &Artifact,
        recorded: Option<Sha256>,
        is_wanted: bool,
        is_install: bool,
    ) -> Result<Option<Sha256>, Diagnostic> {
        let part = if artifact.kind == Kind::Generated { "" } else { "the voicemd block in " };
        // An explicit install would not be one, with a bootstrap left in place.
        if is_install && (is_wanted || recorded.is_some() || artifact.kind == Kind::ManagedBlock) {
            let how = if recorded.is_some() {
                "has been edited since it was installed"
            } else {
                "is not one that we wrote"
            };
            let cure = "keep what you need of it elsewhere and delete it, or leave out its target";
            return Err(Diagnostic::error(
                format!("{part}{} {how}, so nothing was changed", artifact.path),
                cure,
            )
            .with_code("file-not-ours"));
        }
        self.outcomes.extend(recorded.map(|_| (artifact.path, Outcome::ModifiedRetained)));
        Ok(recorded)
    }

    fn change(
        &mut self,
        path: &'static str,
        old: Option<Vec<u8>>,
        new: Option<Vec<u8>>,
        is_removal: bool,
    ) {
        self.outcomes.push((
            path,
            match (&old, &new) {
                _ if is_removal || new.is_none() => Outcome::Removed,
                (None, _) => Outcome::Created,
                _ => Outcome::Updated,
            },
        ));
        self.changes.push(Change { path, old, new });
    }
}

#[test]
fn a_failure_half_way_is_rolled_back() {
    use std::fs;
    let folder = tempfile::tempdir().unwrap();
    let (root, list) = (folder.path(), || fs::read_dir(folder.path()).unwrap().count());
    fs::write(root.join("AGENTS.md"), "Mine.\r\n").unwrap();
    let plan = Plan::new(root, &Target::ALL, Some(Mode::Auto)).unwrap();
    fs::write(root.join("GEMINI.md"), "Written meanwhile.").unwrap();

    assert!(plan.apply().unwrap_err().to_string().contains("GEMINI.md"));
    assert_eq!((fs::read(root.join("AGENTS.md")).unwrap(), list()), (b"Mine.\r\n".into(), 2));
}
