//! Follows `..` and symbolic links the same way in every kind of tree.

use std::path::{Component, Path, PathBuf};

use super::{Entry, SourceTree, TreeError};
use crate::limits::MAX_SYMLINK_HOPS;

/// Where a path leads.
#[derive(Clone, Debug)]
pub(crate) enum Target {
    /// A path without links, and what is there.
    Found(PathBuf, Entry),
    Missing,
    /// Out of a confined tree.
    Outside,
    Loop,
}

impl Target {
    pub(crate) fn into_file(self) -> Option<PathBuf> {
        if let Self::Found(path, Entry::File(_)) = self { Some(path) } else { None }
    }

    pub(crate) fn into_folder(self) -> Option<PathBuf> {
        if let Self::Found(path, Entry::Folder) = self { Some(path) } else { None }
    }
}

/// Follows an absolute path from the root of an unconfined tree.
pub(crate) fn follow_absolute(tree: &dyn SourceTree, path: &Path) -> Result<Target, TreeError> {
    follow(tree, path.ancestors().last().unwrap_or(path), path)
}

/// Follows `path` from `folder`, which must itself be free of links.
pub(crate) fn follow(
    tree: &dyn SourceTree,
    folder: &Path,
    path: &Path,
) -> Result<Target, TreeError> {
    let mut here = PathBuf::with_capacity(folder.as_os_str().len() + 1 + path.as_os_str().len());
    here.as_mut_os_string().push(folder);
    follow_counting(tree, here, path, &mut 0)
}

fn follow_counting(
    tree: &dyn SourceTree,
    mut here: PathBuf,
    path: &Path,
    hops: &mut usize,
) -> Result<Target, TreeError> {
    let confined = !here.has_root();
    let mut entry = Entry::Folder;
    for component in path.components() {
        entry = match component {
            Component::CurDir => continue,
            Component::Prefix(_) | Component::RootDir if confined => return Ok(Target::Outside),
            Component::Prefix(_) | Component::RootDir => {
                here.push(component);
                Entry::Folder
            }
            Component::ParentDir => {
                if !here.pop() && confined {
                    return Ok(Target::Outside);
                }
                Entry::Folder
            }
            Component::Normal(_) if entry != Entry::Folder => return Ok(Target::Missing),
            Component::Normal(name) => {
                here.push(name);
                match tree.entry(&here)? {
                    None => return Ok(Target::Missing),
                    Some(Entry::Symlink(link)) => {
                        *hops += 1;
                        if *hops > MAX_SYMLINK_HOPS {
                            return Ok(Target::Loop);
                        }
                        here.pop();
                        match follow_counting(tree, here, &link, hops)? {
                            Target::Found(path, entry) => {
                                here = path;
                                entry
                            }
                            dead_end => return Ok(dead_end),
                        }
                    }
                    Some(entry) => entry,
                }
            }
        };
    }
    Ok(Target::Found(here, entry))
}

/// Drops `.` and `..` by spelling alone, without looking at any tree.
pub(crate) fn lexical(path: &Path) -> PathBuf {
    let mut clean = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(clean.pop()),
            _ => clean.push(component),
        }
    }
    clean
}
