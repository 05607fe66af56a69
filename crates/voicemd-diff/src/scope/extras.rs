//! The further files that review.yaml asks to have reviewed, each as a contract of its own.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use voicemd_core::RepoPath;

use super::Subject;
use super::search::{Search, search_files};
use crate::{Coverage, Error, Trees};

const MAX_FILES_SEARCHED: usize = 1_000_000;

pub(super) fn subjects(
    trees: Trees<'_>,
    coverage: &Coverage,
    start: &Path,
) -> Result<Vec<Subject>, Error> {
    let mut named = BTreeSet::new();
    for (tree, glob) in trees
        .each()
        .into_iter()
        .flat_map(|tree| coverage.paths.iter().map(move |glob| (tree, glob)))
    {
        let glob = glob.trim_start_matches("./");
        let fixed: PathBuf =
            glob.split('/').take_while(|part| !part.contains(['*', '?', '['])).collect();
        let search = Search::any(MAX_FILES_SEARCHED);
        let (found, is_whole) = match tree.folder(&fixed)? {
            Some(folder) => {
                // The glob names the files by the way to them, which may be through a link.
                let (files, is_whole) = search_files(tree.tree(), &folder, search)?;
                let as_named =
                    |file: &PathBuf| fixed.join(file.strip_prefix(&folder).unwrap_or(file));
                (files.iter().map(as_named).collect(), is_whole)
            }
            None => (Vec::from_iter(tree.exists(&fixed)?.then_some(fixed)), true),
        };
        if !is_whole {
            let (files, folders) = (MAX_FILES_SEARCHED, search.max_folders);
            return Err(Error::GlobTooWide { glob: glob.to_owned(), files, folders });
        }
        named.extend(found.into_iter().filter(|file| {
            file.starts_with(start) && (coverage.matches)(glob, &RepoPath::of(file))
        }));
    }
    let (mut subjects, mut seen) = (Vec::new(), BTreeSet::new());
    for file in named {
        let mut subject = match super::files::subject(trees, &[file]) {
            // A link to a folder, or to nothing.
            Err(Error::NotAFile(_) | Error::NoSuchPath(_)) => continue,
            subject => subject?,
        };
        subject.end_unless(|name| coverage.lists(name));
        // A file that moved may match under both of its names.
        subjects
            .extend(seen.insert(subject.names().map(|it| it.cloned()).each()).then_some(subject));
    }
    Ok(subjects)
}
