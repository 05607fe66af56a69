//! A contract made of named files, each followed through a rename.

use std::path::{Path, PathBuf};

use foldhash::HashSet;
use voicemd_core::{Content, Hierarchy, MAX_SOURCE_BYTES, TreeError};
use voicemd_text::{decode, with_line_feeds};

use super::Subject;
use super::moves::RENAME_LIKENESS;
use super::search::{Search, files};
use crate::align::Fingerprint;
use crate::coverage::CODEX_OVERRIDE;
use crate::{Both, Error, Trees, overridden_by, words};

const MAX_RENAME_CANDIDATES: usize = 1_000;
/// Coding agents apply these to the folder that they are in, and to all below it.
const RULES_OF_A_FOLDER: [&str; 4] = ["AGENTS.md", CODEX_OVERRIDE, "CLAUDE.md", "GEMINI.md"];

pub(crate) fn subject(trees: Trees<'_>, named: &[PathBuf]) -> Result<Subject, Error> {
    let mut stacks: Both<(Vec<PathBuf>, bool)> = Both::default();
    for file in named {
        if trees.try_map(|tree| tree.folder(file))?.any(|folder| folder.is_some()) {
            return Err(Error::NotAFile(file.clone()));
        }
        let here = || Some(file.clone());
        let names = match trees.try_map(|tree| tree.exists(file))? {
            Both { base: true, head: true } => Both { base: here(), head: here() },
            Both { base: false, head: true } => {
                Both { base: other_name(file, trees.head, trees.base)?, head: here() }
            }
            Both { base: true, head: false } => {
                Both { base: here(), head: other_name(file, trees.base, trees.head)? }
            }
            Both { base: false, head: false } => return Err(Error::NoSuchPath(file.clone())),
        };
        let names = match names.as_ref() {
            Both { base: Some(old), head: Some(new) }
                if leaves_its_folder(old, new, trees.head)?
                    || starts_to_override(old, new, trees)? =>
            {
                names.map(|name| name.filter(|name| name == file))
            }
            _ => names,
        };
        stacks = stacks.zip(names).map(|((mut stack, _), name)| {
            let is_present = name.is_some();
            stack.push(name.unwrap_or_else(|| file.clone()));
            (stack, is_present)
        });
    }
    Ok(Subject::Files(stacks))
}

/// Whether a file that rules its folder by its name has stopped ruling some of it. That is no mere move.
fn leaves_its_folder(old: &Path, new: &Path, head: &Hierarchy<'_>) -> Result<bool, TreeError> {
    let rules_a_folder = |file: &Path| RULES_OF_A_FOLDER.iter().any(|name| file.ends_with(name));
    let [from, to] = [old, new].map(|file| file.parent().unwrap_or(file));
    let still_rules = rules_a_folder(new) && (from.starts_with(to) || head.folder(from)?.is_none());
    Ok(rules_a_folder(old) && !still_rules)
}

/// Whether a file has moved to where it overrides an AGENTS.md that did not move with it.
fn starts_to_override(old: &Path, new: &Path, trees: Trees<'_>) -> Result<bool, TreeError> {
    let Some(overridden) = overridden_by(new).filter(|_| old != new) else { return Ok(false) };
    let came_along = match overridden_by(old) {
        Some(former) => trees.base.exists(&former)? && !trees.base.exists(&overridden)?,
        None => false,
    };
    Ok(trees.head.exists(&overridden)? && !came_along)
}

/// The file that only `there` has, and that is most like what `here` has at `file`.
fn other_name(
    file: &Path,
    here: &Hierarchy<'_>,
    there: &Hierarchy<'_>,
) -> Result<Option<PathBuf>, TreeError> {
    let Some(text) = content(here, file)? else { return Ok(None) };
    let everything =
        |tree: &Hierarchy<'_>| files(tree.tree(), Path::new(""), Search::any(1_000_000));
    let ours: HashSet<PathBuf> = everything(here)?.into_iter().collect();
    let mut candidates = everything(there)?;
    candidates.retain(|other| !ours.contains(other));
    candidates.sort_by_key(|other| {
        (other.file_name() != file.file_name(), other.extension() != file.extension())
    });

    let print = fingerprint(&text);
    let mut best = (RENAME_LIKENESS - 1, None);
    for candidate in candidates.into_iter().take(MAX_RENAME_CANDIDATES) {
        match content(there, &candidate)? {
            Some(other) if other == text => return Ok(Some(candidate)),
            Some(other) => {
                let score = print.likeness(&fingerprint(&other));
                best = if score > best.0 { (score, Some(candidate)) } else { best };
            }
            None => {}
        }
    }
    Ok(best.1)
}

/// A file's text with LF line ends, if a contract could read it.
pub(super) fn content(tree: &Hierarchy<'_>, file: &Path) -> Result<Option<String>, TreeError> {
    let Some(file) = tree.readable_file(file)? else { return Ok(None) };
    Ok(match tree.tree().read(&file, MAX_SOURCE_BYTES)? {
        Content::Bytes(bytes) => decode(&bytes).ok().map(with_line_feeds),
        _ => None,
    })
}

/// Pairs of neighbouring words: unlike lines they survive re-wrapping, and unlike single words they
/// tell two texts on one subject apart.
pub(super) fn fingerprint(text: &str) -> Fingerprint {
    let words: Vec<_> = words::content_words(text).collect();
    Fingerprint::of(words.windows(words.len().clamp(1, 2)))
}
