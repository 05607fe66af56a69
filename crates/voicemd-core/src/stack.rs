//! Stacks files into a contract, and decides which of those that were asked for by name are documents.

use std::path::{Path, PathBuf};

use crate::candidates::is_candidate;
use crate::load::{Loader, SourceCache};
use crate::tree::walk::Target;
use crate::{Contract, Selector, Source, SourceTree, TreeError};

/// One file of a stack.
pub(crate) struct Named<'a> {
    pub(crate) path: &'a Path,
    /// Where that leads.
    pub(crate) target: Target,
    /// The folder that it may not leave.
    pub(crate) root: PathBuf,
}

/// The contract made of `files`, broad to specific.
///
/// Whatever works as a contract stays one, so that its hash is the reference's. Otherwise each file
/// with another tool's frontmatter is a document.
pub(crate) fn load(
    tree: &dyn SourceTree,
    cache: &SourceCache,
    files: &[Named<'_>],
) -> Result<Option<Contract>, TreeError> {
    let Some(strict) = load_with(tree, cache, files, &[])? else { return Ok(None) };
    let documents = foreign_sources(&strict, files);
    if documents.is_empty()
        || strict.errors().is_empty()
        || strict.select(&Selector::default()).is_ok()
    {
        return Ok(Some(strict));
    }
    let contract = load_with(tree, cache, files, &documents)?;
    Ok(contract.map(|contract| contract.in_place_of(strict)))
}

/// The contract made of `files`, with just these sources as documents.
pub(crate) fn load_with(
    tree: &dyn SourceTree,
    cache: &SourceCache,
    files: &[Named<'_>],
    documents: &[&Source],
) -> Result<Option<Contract>, TreeError> {
    files.iter().try_fold(None, |below: Option<Contract>, file| {
        let loader = Loader { tree, cache, root: &file.root, documents };
        loader.load(below.as_ref(), file.path, file.target.clone()).map(Some)
    })
}

fn foreign_sources<'a>(strict: &'a Contract, files: &[Named<'_>]) -> Vec<&'a Source> {
    let has_contract = strict.sources().iter().any(|source| source.claims_to_be_a_contract());
    let is_named = |source: &Source| {
        files.iter().any(|file| {
            !is_candidate(file.path)
                && matches!(&file.target, Target::Found(path, _) if path == source.path())
        })
    };
    // A file that adds settings to a contract is not foreign. A slip in it must not switch them off.
    let is_a_part = |source: &Source| has_contract && source.contract_key().is_some();
    let is_foreign = |source: &&Source| {
        source.opens_frontmatter()
            && is_named(source)
            && !source.claims_to_be_a_contract()
            && !is_a_part(source)
    };
    strict.sources().iter().map(|source| &**source).filter(is_foreign).collect()
}
