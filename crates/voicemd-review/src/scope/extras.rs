//! The further files that review.yaml asks to have reviewed, each as a contract of its own.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use voicemd_git::matches_glob;

use super::survey::{Search, files};
use super::{Subject, Trees};
use crate::Error;
use crate::report::name_of;

const MAX_FILES_SEARCHED: usize = 1_000_000;

pub(super) fn subjects(
    trees: Trees<'_>,
    globs: &[String],
    start: &Path,
) -> Result<Vec<Subject>, Error> {
    let mut named = BTreeSet::new();
    for (tree, glob) in
        trees.each().into_iter().flat_map(|tree| globs.iter().map(move |glob| (tree, glob)))
    {
        let glob = glob.trim_start_matches("./");
        let fixed: PathBuf =
            glob.split('/').take_while(|part| !part.contains(['*', '?', '['])).collect();
        let found = match tree.folder(&fixed)? {
            Some(folder) => files(tree.tree(), &folder, Search::any(MAX_FILES_SEARCHED))?,
            None => Vec::from_iter(tree.exists(&fixed)?.then_some(fixed)),
        };
        if found.len() == MAX_FILES_SEARCHED {
            return Err(Error::TooLarge(format!(
                "more than {MAX_FILES_SEARCHED} files to match `{glob}` against"
            )));
        }
        named.extend(
            found
                .into_iter()
                .filter(|file| file.starts_with(start) && matches_glob(glob, &name_of(file))),
        );
    }
    let mut subjects = Vec::new();
    for file in named {
        let mut subject = match super::files::subject(trees, &[file]) {
            Err(Error::NotAFile(_)) => continue,
            subject => subject?,
        };
        subject.end_unless(|name| {
            globs.iter().any(|glob| matches_glob(glob.trim_start_matches("./"), name))
        });
        // A file that moved may match under both of its names.
        subjects.extend((!subjects.contains(&subject)).then_some(subject));
    }
    Ok(subjects)
}
