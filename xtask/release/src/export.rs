//! The tracked files of one commit, read with libgit2. No attribute or filter applies.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use git2::{ObjectType, Oid, Repository, StatusOptions, Tree};
use voicemd_core::Sha256;
use voicemd_release::authoring::{Snapshot, is_in_snapshot};

use crate::archive::{Entries, Entry};
use xtask_base::workspace::write;

pub(crate) struct Export {
    pub(crate) commit: String,
    /// When it was committed, in seconds since 1970.
    pub(crate) time: i64,
    pub(crate) files: Entries,
}

pub(crate) fn open(folder: &Path) -> Result<Repository> {
    Repository::discover(folder).map_err(|error| {
        anyhow::anyhow!(
            "cannot open the Git repository: {}\nRun this in a clone that has SHA-1 ids and no reftable.",
            error.message()
        )
    })
}

/// The top of the work tree, if every tracked file there is as HEAD has it.
pub(crate) fn require_clean(repository: &Repository) -> Result<&Path> {
    let top = repository.workdir().context("a release is made from a clone with a work tree")?;
    let statuses = repository.statuses(Some(StatusOptions::new().include_untracked(false)))?;
    let changed =
        statuses.iter().map(|it| format!("\n  {}", String::from_utf8_lossy(it.path_bytes())));
    ensure!(
        statuses.is_empty(),
        "these files have uncommitted changes, which the release would not have:{}\nCommit or stash them.",
        changed.collect::<String>()
    );
    Ok(top)
}

impl Export {
    pub(crate) fn of(repository: &Repository, commit: Oid) -> Result<Self> {
        let commit = repository.find_commit(commit).with_context(|| {
            format!("this clone does not have the commit {commit}; run `git fetch origin {commit}`")
        })?;
        let mut files = BTreeMap::new();
        collect(repository, &commit.tree()?, "", &mut files)?;
        Ok(Self { commit: commit.id().to_string(), time: commit.time().seconds(), files })
    }

    pub(crate) fn file(&self, path: &str) -> Result<&[u8]> {
        let entry = self.files.get(path).with_context(|| format!("the commit has no {path}"))?;
        Ok(&entry.content)
    }

    pub(crate) fn sha256(&self) -> Sha256 {
        let mut snapshot = Snapshot::default();
        for (path, entry) in &self.files {
            snapshot.add(path.as_bytes(), entry.is_executable, &entry.content);
        }
        snapshot.sha256()
    }

    /// Writes the files as a checkout under `umask` would.
    pub(crate) fn write_to(&self, folder: &Path, umask: u32) -> Result<()> {
        for (path, entry) in &self.files {
            let path = folder.join(path);
            write(&path, &entry.content)?;
            set_mode(&path, if entry.is_executable { 0o777 } else { 0o666 } & !umask)?;
        }
        Ok(())
    }

    /// The same files, as they now are in `folder`.
    pub(crate) fn read_back(&self, folder: &Path) -> Result<Entries> {
        let read = |(path, entry): (&String, &Entry)| {
            let content =
                fs::read(folder.join(path)).with_context(|| format!("the build removed {path}"))?;
            ensure!(
                content == entry.content,
                "the build changed {path}; it may write only to OUT_DIR"
            );
            Ok((path.clone(), Entry { content, ..*entry }))
        };
        self.files.iter().map(read).collect()
    }
}

fn collect(repository: &Repository, tree: &Tree, prefix: &str, files: &mut Entries) -> Result<()> {
    for item in tree {
        let name = String::from_utf8_lossy(item.name_bytes());
        let path = format!("{prefix}{name}");
        // Git itself would not check these out, and they could lead out of the build's folder.
        let is_odd = matches!(&*name, "" | "." | ".." | ".git")
            || name.contains(['/', '\\', ':', '\u{fffd}']);
        match (item.kind(), item.filemode()) {
            _ if !is_in_snapshot(path.as_bytes()) => {}
            _ if is_odd => bail!("{path:?} is not a name that every system can hold; rename it"),
            (Some(ObjectType::Tree), _) => {
                collect(repository, &repository.find_tree(item.id())?, &(path + "/"), files)?;
            }
            (_, mode @ (0o100644 | 0o100755)) => {
                let content = repository.find_blob(item.id())?.content().to_owned();
                files.insert(path, Entry { is_executable: mode == 0o100755, content });
            }
            _ => bail!("{path} is a symbolic link or a submodule; commit the files themselves"),
        }
    }
    Ok(())
}

#[cfg(unix)]
fn set_mode(path: &Path, mode: u32) -> std::io::Result<()> {
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode))
}

#[cfg(not(unix))]
fn set_mode(_: &Path, _: u32) -> std::io::Result<()> {
    Ok(())
}
