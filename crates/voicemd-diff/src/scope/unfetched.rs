//! Finds where the way to a folder runs into something that the clone has not fetched.

use std::path::{Component, Path, PathBuf};

use voicemd_core::{Entry, Hierarchy, TreeError};

/// More links than any path that can be followed has.
const MAX_LINKS: usize = 256;

/// The point beyond which a path cannot be followed.
pub(super) struct Obstacle {
    /// The last folder on the way that can be read.
    pub(super) above: PathBuf,
    /// The whole path, with the links before the obstacle followed.
    path: PathBuf,
    pub(super) error: TreeError,
}

impl Obstacle {
    /// The one on the way to `name`, unless that folder can be listed or the way may lead out again.
    pub(super) fn before(name: &Path, tree: &Hierarchy<'_>) -> Option<Self> {
        let mut path = name.to_owned();
        for _ in 0..MAX_LINKS {
            let (real, rest) = path.ancestors().find_map(|above| {
                Some((tree.folder(above).ok()??, path.strip_prefix(above).ok()?))
            })?;
            let mut steps = rest.components();
            let (above, error) = match tree.tree().list(&real, |_| false) {
                Err(error) => (real.parent()?, error),
                Ok(_) => match tree.tree().entry(&real.join(steps.next()?)) {
                    Err(error) => (real.as_path(), error),
                    Ok(Some(Entry::Symlink(target))) => {
                        path = real.join(target).join(steps);
                        continue;
                    }
                    Ok(_) => return None,
                },
            };
            let may_lead_out = rest.components().any(|step| step == Component::ParentDir);
            let obstacle = Self { above: above.to_owned(), path: real.join(rest), error };
            return (!may_lead_out).then_some(obstacle);
        }
        None
    }

    /// Whether both are on the way to one place in one object, which its id shows to be unchanged.
    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        self.path == other.path && self.error.lacks_the_same_as(&other.error)
    }
}
