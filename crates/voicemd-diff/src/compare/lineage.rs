//! How the sources of a contract at the base relate to those at the head.

use std::path::Path;

use voicemd_core::{Contract, Diagnostic, Entry, RepoPath, Source, TreeError};

use crate::align::Matching;
use crate::scope::Pair;
use crate::{Both, Mechanism, Trees};

pub(super) struct Lineage<'a> {
    /// Each source that both sides have, perhaps moved or edited.
    pub(super) kept: Vec<Both<&'a Source>>,
    /// Each that only the base has, and why.
    left: Vec<(&'a Source, Mechanism)>,
    /// Each that only the head reads, though the base had the file.
    joined: Vec<&'a Source>,
}

impl<'a> Lineage<'a> {
    pub(super) fn new(
        trees: Trees<'_>,
        pair: &Pair,
        contracts: Both<Option<&'a Contract>>,
    ) -> Result<Self, TreeError> {
        let Both { base, head } =
            contracts.map(|contract| contract.map_or(&[][..], Contract::sources));
        let mut matching = Matching::new(base.len(), head.len());
        if base.len() == head.len()
            && base.iter().zip(head).all(|(old, new)| old.path() == new.path())
        {
            (0..base.len()).for_each(|index| matching.join(index, index));
        } else {
            matching.by_key(|old| Some(base[old].path()), |new| Some(head[new].path()));
            // Seen from the contract, the files of a folder that moved are where they were.
            matching.by_key(
                |old| seen_from(&pair.names.base, base[old].path()),
                |new| seen_from(&pair.names.head, head[new].path()),
            );
        }

        let mut left = Vec::new();
        for source in matching.lone_before().into_iter().map(|old| &*base[old]) {
            left.push((source, why_left(trees, &pair.names.head, source.path())?));
        }
        let mut joined = Vec::new();
        for source in matching.lone_after().into_iter().map(|new| &*head[new]) {
            joined.extend(trees.base.exists(source.path())?.then_some(source));
        }
        let kept = matching.pairs().map(|(old, new)| Both { base: &*base[old], head: &*head[new] });
        Ok(Self { kept: kept.collect(), left, joined })
    }

    /// Every source of either side, with its other self if it has one.
    pub(super) fn all(
        &self,
        contracts: Both<Option<&'a Contract>>,
    ) -> impl Iterator<Item = Both<Option<&'a Source>>> {
        let at_head = contracts.head.into_iter().flat_map(Contract::sources);
        let at_head =
            at_head.map(|source| Both { base: self.at_base(source), head: Some(&**source) });
        at_head.chain(self.left.iter().map(|(source, _)| Both { base: Some(*source), head: None }))
    }

    pub(super) fn at_base(&self, source: &Source) -> Option<&'a Source> {
        self.kept.iter().find(|pair| std::ptr::eq(pair.head, source)).map(|pair| pair.base)
    }

    pub(super) fn at_head(&self, source: &Source) -> Option<&'a Source> {
        self.kept.iter().find(|pair| std::ptr::eq(pair.base, source)).map(|pair| pair.head)
    }

    /// Why the head does not read this source of the base; a plain edit if it does.
    pub(super) fn absence(&self, source: &Source) -> Mechanism {
        let left = self.left.iter().find(|(left, _)| left.path() == source.path());
        left.map_or(Mechanism::Edited, |(_, why)| why.clone())
    }

    pub(super) fn has_losses(&self) -> bool {
        !self.left.is_empty()
    }

    pub(super) fn has_joined(&self, source: &Source) -> bool {
        self.joined.iter().any(|joined| std::ptr::eq(*joined, source))
    }
}

/// A warning for each link that gave this contract a source at the base, and leads nowhere now.
pub(super) fn broken_links(
    trees: Trees<'_>,
    contract: &Path,
) -> Result<Vec<Diagnostic>, TreeError> {
    let mut warnings = Vec::new();
    for folder in contract.ancestors() {
        if let Some(file) = trees.base.own_file(folder)?
            && let Some(Entry::Symlink(target)) = trees.head.tree().entry(&file)?
            && !trees.head.exists(&file)?
        {
            warnings.push(
                Diagnostic::warning(
                    format!(
                        "{} is a link to {}, which is not there, so it is skipped",
                        RepoPath::of(&file),
                        target.display()
                    ),
                    "point the link at the file's new place",
                )
                .with_code("broken-link"),
            );
        }
    }
    Ok(warnings)
}

/// `file` as so many steps up from `name`, and a way down.
fn seen_from<'p>(name: &Path, file: &'p Path) -> Option<(usize, &'p Path)> {
    name.ancestors().enumerate().find_map(|(up, above)| Some((up, file.strip_prefix(above).ok()?)))
}

fn why_left(trees: Trees<'_>, contract: &Path, file: &Path) -> Result<Mechanism, TreeError> {
    if !trees.head.exists(file)? {
        return Ok(Mechanism::Edited);
    }
    for folder in contract.ancestors() {
        let own = trees.try_map(|tree| tree.own_file(folder))?;
        if let (Some(old), Some(new)) = (own.base, own.head)
            && old != new
            && trees.base.readable_file(&old)?.is_some_and(|old| old == file)
        {
            return Ok(Mechanism::Shadowed(RepoPath::of(&new).into()));
        }
        if !file.starts_with(folder) && trees.head.is_root(folder)? {
            return Ok(Mechanism::RootMarker(RepoPath::of(folder).into()));
        }
    }
    Ok(Mechanism::SourceLeft)
}
