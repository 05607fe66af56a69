//! Changes several files as one: each by a rename, and all undone if one fails.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use voicemd_core::Diagnostic;

use crate::atomic::replace_file;
use crate::project::Project;

/// `None` is a file that is absent.
pub(crate) struct Change {
    pub(crate) path: &'static str,
    pub(crate) old: Option<Vec<u8>>,
    pub(crate) new: Option<Vec<u8>>,
}

pub(crate) fn apply(project: &Project, changes: &[Change]) -> Result<(), Diagnostic> {
    let mut made = Vec::new();
    for (done, change) in changes.iter().enumerate() {
        let written = match project.read(change.path) {
            Ok(now) if now == change.old => {
                put(&project.root.join(change.path), change.new.as_deref(), &mut made)
            }
            Ok(_) => Err(io::Error::other("something else has just changed it")),
            Err(error) => Err(io::Error::other(error.message)),
        };
        let Err(error) = written else { continue };

        let undo = |it: &&Change| {
            put(&project.root.join(it.path), it.old.as_deref(), &mut Vec::new()).is_err()
        };
        let stuck: Vec<_> = changes[..done].iter().rev().filter(undo).map(|it| it.path).collect();
        made.iter().rev().for_each(|folder| _ = fs::remove_dir(folder));
        let cure = match &stuck[..] {
            [] => {
                "all else was put back; check that you may write there, and that the disk has room"
                    .into()
            }
            _ => format!(
                "these could not be put back either, so run this again: {}",
                stuck.join(", ")
            ),
        };
        return Err(Diagnostic::error(format!("cannot write {}: {error}", change.path), cure)
            .with_code("unwritable-file"));
    }
    for change in changes.iter().filter(|it| it.new.is_none()) {
        // Only a folder that is now empty goes.
        let above = Path::new(change.path).ancestors().skip(1).filter(|it| it.parent().is_some());
        _ = above.into_iter().try_for_each(|folder| fs::remove_dir(project.root.join(folder)));
    }
    Ok(())
}

/// `made` gets the folders that had to be created.
fn put(path: &Path, content: Option<&[u8]>, made: &mut Vec<PathBuf>) -> io::Result<()> {
    let Some(content) = content else { return fs::remove_file(path) };
    let folder = path.parent().unwrap_or(path);
    let missing: Vec<_> = folder.ancestors().take_while(|it| !it.exists()).collect();
    for folder in missing.into_iter().rev() {
        fs::create_dir(folder)?;
        made.push(folder.to_owned());
    }
    replace_file(path, content)
}
