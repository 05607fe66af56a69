//! The further files that review.yaml asks to have reviewed, each as a contract of its own.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use voicemd_core::Hierarchy;

use super::Subject;
use super::globs::Glob;
use crate::{Both, Coverage, Error, Trees};

pub(super) fn subjects(
    trees: Trees<'_>,
    coverage: &Coverage,
    start: &Path,
) -> Result<Vec<Subject>, Error> {
    found_by(trees, coverage, start, |glob| glob.files_of_either(trees))
}

/// The names of those that one tree has.
pub(super) fn names(
    tree: &Hierarchy<'_>,
    coverage: &Coverage,
    start: &Path,
) -> Result<Vec<PathBuf>, Error> {
    let trees = Both { base: tree, head: tree };
    let subjects = found_by(trees, coverage, start, |glob| glob.files_of(tree))?;
    Ok(subjects.iter().filter_map(|subject| subject.names().head.cloned()).collect())
}

fn found_by(
    trees: Trees<'_>,
    coverage: &Coverage,
    start: &Path,
    search: impl Fn(&Glob<'_>) -> Result<Vec<PathBuf>, Error>,
) -> Result<Vec<Subject>, Error> {
    let mut named = BTreeSet::new();
    for glob in &coverage.paths {
        named.extend(search(&Glob { pattern: glob.trim_start_matches("./"), coverage, start })?);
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
