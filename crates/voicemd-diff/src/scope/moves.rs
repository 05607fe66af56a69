//! Pairs the folders that have moved with their old selves.

use std::path::{Path, PathBuf};

use voicemd_core::{Diagnostic, Hierarchy, Sha256, TreeError};

use super::files::{content, fingerprint};
use super::search::{Search, files};
use crate::Both;
use crate::align::{Fingerprint, Matching};

/// How alike, in percent, two things must be to count as one that moved. It is Git's default.
pub(super) const RENAME_LIKENESS: usize = 50;
const MAX_MOVED_BYTES: usize = 64 << 20;

/// Folders that only one side has, each with the tree that has it.
type Lone<'a> = Both<&'a [(&'a Hierarchy<'a>, &'a PathBuf)]>;
type Names = Both<Option<PathBuf>>;

/// Each of them with its other self, if it has moved, or else alone.
pub(super) fn pair_lone(lone: Lone<'_>) -> Result<(Vec<Names>, Vec<Diagnostic>), TreeError> {
    let (matching, is_complete) = pair_moves(lone)?;
    let gone = (lone.base.iter().zip(&matching.forward)).map(|((_, old), new)| Both {
        base: Some(old.to_path_buf()),
        head: new.map(|new| lone.head[new].1.clone()),
    });
    let new = matching.lone_after().into_iter();
    let new = new.map(|new| Both { base: None, head: Some(lone.head[new].1.clone()) });
    let warning = (!is_complete).then(|| {
        Diagnostic::warning(
            "too many contracts came and went to tell which of them moved with edits",
            "they are listed as added and removed; move folders and edit them in separate commits",
        )
        .with_code("too-many-moves")
    });
    Ok((gone.chain(new).collect(), Vec::from_iter(warning)))
}

/// Pairs folders that vanished with folders that appeared, and says whether the search was complete.
fn pair_moves(lone: Lone<'_>) -> Result<(Matching, bool), TreeError> {
    let mut matching = Matching::new(lone.base.len(), lone.head.len());
    if lone.any(<[_]>::is_empty) {
        return Ok((matching, true));
    }
    let (mut texts, mut bytes) = (Both::<Vec<_>>::default(), 0);
    for (folders, texts) in [(lone.base, &mut texts.base), (lone.head, &mut texts.head)] {
        for (tree, folder) in folders {
            let text = tree.own_file(folder)?.map(|it| content(tree, &it)).transpose()?.flatten();
            bytes += text.as_ref().map_or(0, String::len);
            if bytes > MAX_MOVED_BYTES {
                return Ok((matching, false));
            }
            texts.push(text);
        }
    }
    let digests = texts
        .as_ref()
        .map(|texts| texts.iter().map(|it| it.as_ref().map(Sha256::of)).collect::<Vec<_>>());

    // Many agents have the same file, so the longest shared end of the path decides among equals.
    let tail = |folder: &Path, parts: usize| {
        Vec::from_iter(folder.iter().rev().take(parts).map(ToOwned::to_owned))
    };
    for parts in [4, 3, 2, 1] {
        matching.by_key(
            |old| Some((digests.base[old], tail(lone.base[old].1, parts))),
            |new| Some((digests.head[new], tail(lone.head[new].1, parts))),
        );
    }
    matching.by_key(|old| digests.base[old], |new| digests.head[new]);

    let text_print =
        |text: &Option<String>| Ok(text.as_deref().map(fingerprint).unwrap_or_default());
    let by_text = matching.by_likeness::<TreeError>(
        RENAME_LIKENESS,
        |old| text_print(&texts.base[old]),
        |new| text_print(&texts.head[new]),
    )?;
    let by_company = matching.by_likeness(
        RENAME_LIKENESS,
        |old| other_files(lone.base[old].0, lone.base[old].1),
        |new| other_files(lone.head[new].0, lone.head[new].1),
    )?;
    Ok((matching, by_text && by_company))
}

/// What a folder holds beside its contract. It shows a move even when the contract was rewritten.
fn other_files(tree: &Hierarchy<'_>, folder: &Path) -> Result<Fingerprint, TreeError> {
    const SAMPLE: usize = 32;
    let own = tree.own_file(folder)?;
    let others = files(tree.tree(), folder, Search::any(SAMPLE))?;
    let others = others.iter().filter(|file| Some(*file) != own.as_ref());
    // These are not sources, so one that a partial clone lacks is only a clue less.
    Ok(Fingerprint::of(
        others.map(|file| (file.strip_prefix(folder).ok(), content(tree, file).ok().flatten())),
    ))
}
