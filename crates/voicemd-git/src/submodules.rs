//! Finds the repositories that may hold a submodule's commits.
//!
//! An id names its content wherever it is found. So it does not matter what .gitmodules called a
//! submodule at some commit: any of this clone's repositories that has the commit will do.

use std::path::{Path, PathBuf};

use gix::ObjectId;
use voicemd_core::{ContentId, TreeError};
use voicemd_text::shell_word;

use crate::path::{from_git, real};

/// Where a clone keeps the repositories of its submodules.
#[derive(Clone)]
pub(crate) struct Places {
    top: Option<PathBuf>,
    /// That of the work tree, and the one that all work trees share.
    git_folders: [PathBuf; 2],
    hash: gix::hash::Kind,
}

impl Places {
    pub(crate) fn of(repository: &gix::Repository) -> Self {
        Self {
            top: repository.workdir().map(Path::to_owned),
            git_folders: [repository.git_dir(), repository.common_dir()].map(Path::to_owned),
            hash: repository.object_hash(),
        }
    }

    /// The Git folders in which to look for the submodule at `path`, the likeliest first. The
    /// others are searched for only if they are needed.
    pub(crate) fn candidates(&self, path: &Path) -> impl Iterator<Item = PathBuf> {
        let absorbed = self.git_folders.iter().flat_map(|folder| absorbed(folder));
        let moved = std::iter::once_with(|| self.in_index()).flatten();
        self.checked_out(path).into_iter().chain(absorbed).chain(moved)
    }

    fn checked_out(&self, path: &Path) -> Option<PathBuf> {
        let top = real(self.top.as_ref()?);
        let folder = real(&top.join(path));
        (folder.starts_with(top) && folder.join(".git").exists()).then_some(folder)
    }

    /// A repository that lies in the work tree has moved with its folder.
    fn in_index(&self) -> Vec<PathBuf> {
        let file = self.git_folders[0].join("index");
        let Ok(index) = gix::index::File::at(file, self.hash, true, Default::default()) else {
            return Vec::new();
        };
        let submodules = index.entries().iter().filter(|entry| entry.mode.is_submodule());
        submodules
            .filter_map(|entry| self.checked_out(Path::new(&from_git(entry.path(&index)))))
            .collect()
    }
}

/// The repositories under `modules` in a Git folder, and theirs. A name may have slashes in it.
fn absorbed(git_folder: &Path) -> Vec<PathBuf> {
    let (mut found, mut folders) = (Vec::new(), vec![git_folder.join("modules")]);
    while let Some(folder) = folders.pop() {
        if folder.join("HEAD").is_file() {
            folders.push(folder.join("modules"));
            found.push(folder);
        } else {
            let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
            let subfolders = entries.filter(|it| it.file_type().is_ok_and(|kind| kind.is_dir()));
            folders.extend(subfolders.map(|entry| entry.path()));
        }
    }
    found
}

pub(crate) fn not_fetched(path: &Path, commit: ObjectId) -> TreeError {
    let mut error = TreeError::new(
        format!("this clone does not have commit {commit} of the submodule {}", path.display()),
        format!(
            "run `git submodule update --init --recursive && git -C {} fetch origin {commit}`; \
             with actions/checkout, set `submodules: recursive` and `fetch-depth: 0`",
            shell_word(&path.to_string_lossy())
        ),
    );
    error.code = TreeError::SUBMODULE_NOT_FETCHED;
    error.for_lack_of(ContentId::new(commit.as_bytes()))
}
