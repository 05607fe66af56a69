//! Finds the sources that apply to a folder (specification, section 7).

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::load::{Loader, SourceCache};
use crate::tree::walk::{Target, follow, follow_absolute, lexical};
use crate::{Contract, Diagnostic, Entry, Error, SourceTree, TreeError};

/// The files that give a folder a contract. Only the first one present counts.
pub const CANDIDATES: [&str; 4] =
    ["VOICE.override.md", "VOICE.md", ".voice/VOICE.override.md", ".voice/VOICE.md"];

/// A folder that holds one of these inherits nothing, and no source may lie outside it.
pub const ROOT_MARKERS: [&str; 4] = [".voicemd-root", ".git", ".hg", ".svn"];

/// These mark the root where there is no root marker at all.
const PROJECT_FILES: [&str; 4] = ["pyproject.toml", "package.json", "go.mod", "Cargo.toml"];

/// A search for the contract that applies on a disk. All its paths are absolute.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Discovery {
    /// The folder, or a file in the folder, whose contract is wanted.
    pub start: PathBuf,
    /// Files to stack, broad to specific, instead of searching (`--path`, `VOICE_MD`).
    pub explicit: Option<Vec<PathBuf>>,
    /// The project's root, instead of the nearest marker (`VOICE_MD_ROOT`).
    pub root: Option<PathBuf>,
    /// The folder of the user's global source (`VOICE_MD_HOME`).
    pub global: Option<PathBuf>,
}

impl Discovery {
    /// A search from `start`, with no global source.
    pub fn new(start: impl Into<PathBuf>) -> Self {
        Self { start: start.into(), explicit: None, root: None, global: None }
    }

    /// The files that apply, broad to specific, without those that they extend.
    pub fn files(&self, tree: &dyn SourceTree) -> Result<Vec<PathBuf>, Error> {
        match &self.explicit {
            Some(paths) => paths.iter().map(|path| existing_file(tree, path)).collect(),
            None => Ok(self.search(tree)?.into_iter().map(|(file, _)| file).collect()),
        }
    }

    /// The contract, if all its sources can be read. It has not been validated.
    pub fn load(&self, tree: &dyn SourceTree) -> Result<Contract, Error> {
        let files = match &self.explicit {
            Some(paths) => (paths.iter())
                .map(|path| Ok((path.clone(), self.root_of_file(tree, path)?)))
                .collect::<Result<_, Error>>()?,
            None => self.search(tree)?,
        };
        let cache = SourceCache::default();
        let mut contract = None;
        for (file, root) in &files {
            let loader = Loader { tree, cache: &cache, root };
            contract = Some(loader.load(contract.as_ref(), file, follow(tree, root, file)?)?);
        }
        let contract = contract.ok_or_else(|| Error::NoContract { start: lexical(&self.start) })?;
        contract.require_readable()?;
        Ok(contract)
    }

    /// A warning for each file that the search passes over, though it looks like a contract.
    pub fn passed_over(&self, tree: &dyn SourceTree) -> Vec<Diagnostic> {
        let (None, Ok((folder, root))) = (&self.explicit, self.bounds(tree)) else {
            return Vec::new();
        };
        let folders = folder.ancestors().take_while(|above| above.starts_with(&root));
        // A folder that may be entered but not listed has no file that could be told of.
        let found = folders.filter_map(|folder| passed_over(tree, folder).ok().flatten());
        found.map(|(_, warning)| warning).collect()
    }

    /// The top of the project that the start is in.
    pub fn project_root(&self, tree: &dyn SourceTree) -> Result<PathBuf, Error> {
        Ok(self.bounds(tree)?.1)
    }

    /// The folder where the search starts, and the root where it ends.
    fn bounds(&self, tree: &dyn SourceTree) -> Result<(PathBuf, PathBuf), Error> {
        let mut start = lexical(&self.start);
        if follow_absolute(tree, &start)?.into_file().is_some() {
            start.pop();
        }
        let folder = existing_folder(tree, &start, "the start folder")?;
        let root = self.root_of_folder(tree, &start, &folder)?;
        Ok((folder, root))
    }

    /// Each file that applies, with the root that confines it.
    fn search(&self, tree: &dyn SourceTree) -> Result<Vec<(PathBuf, PathBuf)>, Error> {
        let (folder, root) = self.bounds(tree)?;
        let mut folders: Vec<_> = (folder.ancestors().take_while(|above| above.starts_with(&root)))
            .map(|above| (above.to_owned(), root.clone()))
            .collect();
        if let Some(global) = &self.global {
            folders.extend(follow_absolute(tree, global)?.into_folder().map(|f| (f.clone(), f)));
        }
        let mut files: Vec<(PathBuf, PathBuf)> = Vec::new();
        for (folder, root) in folders.into_iter().rev() {
            if let Some((_, Target::Found(file, _))) = candidate(tree, &folder)?
                && files.iter().all(|(known, _)| *known != file)
            {
                files.push((file, root));
            }
        }
        Ok(files)
    }

    /// `start` is the folder as it was spelled, and `folder` is where that leads.
    fn root_of_folder(
        &self,
        tree: &dyn SourceTree,
        start: &Path,
        folder: &Path,
    ) -> Result<PathBuf, Error> {
        let (root, help) = match &self.root {
            Some(root) => (
                existing_folder(tree, root, "VOICE_MD_ROOT")?,
                "start inside it, or unset VOICE_MD_ROOT",
            ),
            None => {
                // A marker that is only visible through a link must not move the project's boundary.
                let above_link = above_last_symlink(tree, start)?;
                let outer = above_link.map(|above| marked_root(tree, above)).transpose()?.flatten();
                let root = match outer {
                    Some(root) => root,
                    None => marked_root(tree, start)?.unwrap_or(start),
                };
                (
                    existing_folder(tree, root, "the root")?,
                    "a symbolic link leads out of the project; start from the real folder",
                )
            }
        };
        if !folder.starts_with(&root) {
            let message = format!("{} is outside the root, {}", folder.display(), root.display());
            return Err(Diagnostic::error(message, help).with_code("start-outside-root").into());
        }
        Ok(root)
    }

    fn root_of_file(&self, tree: &dyn SourceTree, path: &Path) -> Result<PathBuf, Error> {
        existing_file(tree, path)?;
        if let Some(root) = &self.root {
            return existing_folder(tree, root, "VOICE_MD_ROOT");
        }
        let path = lexical(path);
        let folder = path.parent().unwrap_or(&path);
        existing_folder(tree, marked_root(tree, folder)?.unwrap_or(folder), "the root")
    }
}

/// The first candidate in `folder` that is a file, or that links out of a confined tree, where no
/// one can tell.
pub(crate) fn candidate(
    tree: &dyn SourceTree,
    folder: &Path,
) -> Result<Option<(&'static Path, Target)>, TreeError> {
    for name in CANDIDATES.map(Path::new) {
        if let target @ (Target::Found(_, Entry::File(_)) | Target::Outside) =
            follow(tree, folder, name)?
        {
            return Ok(Some((name, target)));
        }
    }
    Ok(None)
}

/// Whether `name` is that of a contract's file, perhaps in another case or as Notepad saves it.
pub fn resembles_source(name: &OsStr) -> bool {
    let names = ["VOICE.md", "VOICE.override.md", "VOICE.md.txt"];
    names.iter().any(|it| name.eq_ignore_ascii_case(it))
}

/// In a folder that has no source, a file that was probably meant as one, and a warning of it.
pub(crate) fn passed_over(
    tree: &dyn SourceTree,
    folder: &Path,
) -> Result<Option<(PathBuf, Diagnostic)>, TreeError> {
    if candidate(tree, folder)?.is_some() {
        return Ok(None);
    }
    let files = tree.list(folder, resembles_source)?.into_iter().filter(|it| !it.is_folder);
    Ok(files.map(|it| it.name).min().map(|name| {
        let (why, cure) = match CANDIDATES.iter().any(|it| name == *it) {
            true => ("it is a link that leads to no file", "point the link at a real file"),
            false => ("its name is not exactly VOICE.md", "if it is a contract, rename it"),
        };
        let file = folder.join(name);
        let warning = Diagnostic::warning(format!("{} is not read: {why}", file.display()), cure)
            .with_code("file-not-read");
        (file, warning)
    }))
}

pub(crate) fn has_root_marker(tree: &dyn SourceTree, folder: &Path) -> Result<bool, TreeError> {
    if tree.lacks_all(folder, &ROOT_MARKERS)? {
        return Ok(false);
    }
    for marker in ROOT_MARKERS {
        if let Target::Found(..) | Target::Outside = follow(tree, folder, Path::new(marker))? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The nearest of `start` and its ancestors with a root marker, or else with a project file.
fn marked_root<'a>(tree: &dyn SourceTree, start: &'a Path) -> Result<Option<&'a Path>, TreeError> {
    let mut project = None;
    for above in start.ancestors() {
        let Some(folder) = follow_absolute(tree, above)?.into_folder() else { continue };
        if has_root_marker(tree, &folder)? {
            return Ok(Some(above));
        }
        for name in PROJECT_FILES.map(Path::new) {
            if project.is_none() && follow(tree, &folder, name)?.into_file().is_some() {
                project = Some(above);
            }
        }
    }
    Ok(project)
}

fn above_last_symlink<'a>(
    tree: &dyn SourceTree,
    start: &'a Path,
) -> Result<Option<&'a Path>, TreeError> {
    for path in start.ancestors() {
        if let (Some(parent), Some(name)) = (path.parent(), path.file_name())
            && let Some(folder) = follow_absolute(tree, parent)?.into_folder()
            && let Some(Entry::Symlink(_)) = tree.entry(&folder.join(name))?
        {
            return Ok(Some(parent));
        }
    }
    Ok(None)
}

fn existing_file(tree: &dyn SourceTree, path: &Path) -> Result<PathBuf, Error> {
    follow_absolute(tree, path)?.into_file().ok_or_else(|| {
        let help = "check the path given with `--path` or in VOICE_MD";
        Diagnostic::error(format!("there is no file at {}", path.display()), help)
            .with_code("no-such-file")
            .into()
    })
}

fn existing_folder(tree: &dyn SourceTree, path: &Path, role: &str) -> Result<PathBuf, Error> {
    follow_absolute(tree, path)?.into_folder().ok_or_else(|| {
        let message = format!("{role}, {}, is not a folder", path.display());
        Diagnostic::error(message, "check the path").with_code("no-such-folder").into()
    })
}
