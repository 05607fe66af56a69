//! Reads from history who wrote a change, and whether an approval was already used.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;
use voicemd_core::{Hierarchy, MAX_SOURCE_BYTES, RepoPath};
use voicemd_diff::follow::follow;
use voicemd_diff::{Both, Direction, Request};
use voicemd_git::{Ancestor, CommitId, Edit, Lineage};

use super::approvals::{ApprovalFile, FOLDER, read_regular, signature_path};
use super::consent::Offer;
use super::policy::Policy;
use super::weakening;
use crate::{Change, ContextDiff, Error};

type Changes = Rc<[voicemd_diff::Change]>;
type Approvals = Rc<[Arc<ApprovalFile>]>;

/// One repository's history, as the gate asks about it.
pub struct Provenance {
    lineage: Lineage,
    added: RefCell<HashMap<CommitId, Approvals>>,
    /// The changes of one report mostly ask for the same few comparisons.
    compared: RefCell<HashMap<(Both<CommitId>, String), Changes>>,
}

/// So many comparisons are kept.
const MAX_KEPT: usize = 1_000;

impl Provenance {
    /// That of a history.
    pub fn new(lineage: Lineage) -> Self {
        Self { lineage, added: RefCell::default(), compared: RefCell::default() }
    }

    /// The history.
    pub fn lineage(&self) -> &Lineage {
        &self.lineage
    }

    /// The approvals that `commit` adds, edits or signs. One that cannot be read approves nothing.
    pub fn approvals_of(&self, commit: &Ancestor) -> Result<Approvals, Error> {
        if let Some(known) = self.added.borrow().get(&commit.id) {
            return Ok(known.clone());
        }
        let edits = self.lineage.edits(commit)?.iter();
        let edits: HashMap<&Path, &Edit> =
            edits.filter(|edit| is_in_folder(edit)).map(|edit| (&*edit.path, edit)).collect();
        let names: BTreeSet<_> = edits.keys().filter_map(|path| approval_of(path)).collect();
        let read = |path: &Path| match edits.get(path) {
            Some(edit) => Ok(self.lineage.content(edit, MAX_SOURCE_BYTES)?),
            None => Ok::<_, Error>(read_regular(self.lineage.commit(commit.id)?.tree(), path)?),
        };
        let mut found = Vec::new();
        for name in names {
            let Some(content) = read(&name)? else { continue };
            let signature = signature_path(&name);
            let signature =
                edits.contains_key(&*signature).then(|| read(&signature)).transpose()?;
            found.extend(ApprovalFile::parse(&name, content, signature.flatten()).map(Arc::new));
        }
        Ok(self.added.borrow_mut().entry(commit.id).or_insert(found.into()).clone())
    }

    /// `file`, which `holder` has, as a new approval; or none, if it has been in the history of
    /// any of the `earlier` commits, under whatever name.
    pub fn offer(
        &self,
        file: Arc<ApprovalFile>,
        holder: CommitId,
        earlier: &[CommitId],
    ) -> Result<Option<Offer>, Error> {
        let mut offer = Offer { file, seen: Vec::new(), not_before: Default::default() };
        for commit in [offer.file.against, offer.file.reviewed].into_iter().flatten() {
            // A commit that is in neither history may be absent from other clones, and must not count.
            let mut is_known = self.lineage.contains(holder, commit)?;
            for tip in earlier {
                is_known = is_known || self.lineage.contains(*tip, commit)?;
            }
            if is_known {
                offer.seen.push(commit);
                offer.not_before = offer.not_before.max(self.lineage.ancestor(commit)?.committed);
            }
        }
        let is_the_same = |old: &Arc<ApprovalFile>| {
            old.digest == offer.file.digest
                && old.signature().is_some() >= offer.file.signature().is_some()
        };
        // It cannot be in a commit that it names, nor in an ancestor of one.
        for tip in earlier {
            for commit in self.lineage.between(&offer.seen, *tip)? {
                if self.approvals_of(&commit)?.iter().any(is_the_same) {
                    return Ok(None);
                }
            }
        }
        Ok(Some(offer))
    }

    /// Whether `change` to `base` was made and undone after the signer of `offer` had seen it.
    /// That voids a signature even if it was never merged.
    pub fn is_overtaken(
        &self,
        offer: &Offer,
        change: &Change,
        context: Option<&ContextDiff>,
        base: CommitId,
    ) -> Result<bool, Error> {
        let Some(signed) = offer.file.agreement().at.filter(|_| offer.file.lists(change)) else {
            return Ok(false);
        };
        // Where a squash or a rebase has dropped what the signer saw, only the clocks are left.
        // A vouched record is made on a merge that is never pushed, of all that its target then had.
        let is_vouched = offer.file.agreement().vouched_by.is_some();
        let newest = offer.file.reviewed.filter(|_| !is_vouched).or(offer.file.against);
        let is_placed = newest.is_some_and(|commit| offer.seen.contains(&commit));
        for commit in self.lineage.between(&offer.seen, base)? {
            if (is_placed || commit.written > signed)
                && self.edits_file_of(&commit, change)?
                && let Some(&head) = commit.parents.first()
                && self.compare(Both { base, head }, context)?.iter().any(|it| it.id == change.id)
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The addresses of those who wrote `change` in the commits from one side to the other.
    /// If `is_committed` is false, the change may exist only in the work tree, and have no author.
    pub fn authors(
        &self,
        change: &Change,
        context: Option<&ContextDiff>,
        sides: Both<CommitId>,
        is_committed: bool,
    ) -> Result<Vec<String>, Error> {
        let mut authors = match context.and_then(|context| before_renaming(change, context)) {
            Some((change, context)) => {
                self.authors_by_name(&change, Some(&context), sides, false)?
            }
            None => Vec::new(),
        };
        // Once the edit and the renaming are both committed, a work tree has the authors that its commit has.
        let file = Path::new(&change.cause.place.file);
        let is_committed = is_committed
            || !authors.is_empty()
                && self.lineage.commit(sides.head)?.tree().entry(file)?.is_some();
        authors.extend(self.authors_by_name(change, context, sides, is_committed)?);
        Ok(BTreeSet::from_iter(authors).into_iter().collect())
    }

    /// The same, under just the name that the contract has in `context`.
    fn authors_by_name(
        &self,
        change: &Change,
        context: Option<&ContextDiff>,
        Both { base, head }: Both<CommitId>,
        is_committed: bool,
    ) -> Result<Vec<String>, Error> {
        let range = self.lineage.between(&[base], head)?;
        let suspects = keep(&range, |commit| self.edits_file_of(commit, change))?;
        let is_it = |other: &voicemd_diff::Change| other.id == change.id;
        let is_near = |other: &voicemd_diff::Change| {
            other.path == change.path && other.direction != Direction::Cosmetic
        };
        let is_plain = is_committed && matches!(&suspects[..], [only] if only.parents.len() == 1);
        let mut writers = match is_plain {
            true => suspects.clone(),
            false => keep(&suspects, |commit| self.makes(commit, context, &is_it))?,
        };
        if writers.is_empty() {
            writers = keep(&suspects, |commit| self.makes(commit, context, &is_near))?;
        }
        // It came about in another file, as by a root marker.
        if writers.is_empty() && is_committed {
            writers = keep(&range, |commit| self.makes(commit, context, &is_near))?;
        }
        if writers.is_empty() && is_committed {
            let edits_more = |commit: &Ancestor| {
                let mut edits = self.lineage.edits(commit)?.iter();
                Ok::<_, Error>(edits.any(|edit| {
                    !edit.path.starts_with(FOLDER) && edit.path != Path::new(".voicemd")
                }))
            };
            writers = keep(&range, |commit| Ok(commit.parents.len() < 2 && edits_more(commit)?))?;
        }
        let mut addresses = BTreeSet::new();
        for commit in writers {
            addresses.insert(commit.author.clone());
            // On a squash, a host credits whoever committed the approval as a co-author.
            if !commit.co_authors.is_empty() && self.approvals_of(&commit)?.is_empty() {
                addresses.extend(commit.co_authors.iter().cloned());
            }
        }
        Ok(addresses.into_iter().collect())
    }

    fn edits_file_of(&self, commit: &Ancestor, change: &Change) -> Result<bool, Error> {
        let file = Path::new(&change.cause.place.file);
        Ok(self.lineage.edits(commit)?.iter().any(|edit| edit.path.as_os_str() == file.as_os_str()))
    }

    /// A merge makes only what none of its parents has.
    fn makes(
        &self,
        commit: &Ancestor,
        context: Option<&ContextDiff>,
        is_wanted: &dyn Fn(&voicemd_diff::Change) -> bool,
    ) -> Result<bool, Error> {
        for &base in commit.parents.iter().rev() {
            if !self.compare(Both { base, head: commit.id }, context)?.iter().any(is_wanted) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The changes to one context, or else to the gate.
    pub fn compare(
        &self,
        sides: Both<CommitId>,
        context: Option<&ContextDiff>,
    ) -> Result<Changes, Error> {
        let name = context.map(|it| format!("{} {}", it.contract, it.selector)).unwrap_or_default();
        let key = (sides, name);
        if let Some(known) = self.compared.borrow().get(&key) {
            return Ok(known.clone());
        }
        let commits = sides.try_map(|id| self.lineage.commit(id))?;
        let base = Hierarchy::new(commits.base.tree());
        let head = base.beside(commits.head.tree());
        let trees = Both { base: &base, head: &head };
        let changes = match context {
            None => {
                let policies = trees.try_map(Policy::read_or_closed)?;
                weakening::changes(policies.as_ref())
            }
            Some(context) => {
                let name = RepoPath::path_of(&context.contract).to_owned();
                let mut request =
                    Request { selector: context.selector.clone(), ..Request::default() };
                match trees.try_map(|tree| tree.readable_file(&name))?.any(|file| file.is_some()) {
                    true => request.files = vec![name],
                    false => request.start = name,
                }
                let difference = match follow(trees, &request) {
                    Err(voicemd_diff::Error::NoSuchPath(_)) => None,
                    followed => followed?.difference,
                };
                difference.map(|difference| difference.changes).unwrap_or_default()
            }
        };
        let mut compared = self.compared.borrow_mut();
        if compared.len() >= MAX_KEPT {
            compared.clear();
        }
        Ok(compared.entry(key).or_insert(changes.into()).clone())
    }
}

/// The change and its context under the contract's former name, if it has one.
fn before_renaming(change: &Change, context: &ContextDiff) -> Option<(Change, ContextDiff)> {
    let former = context.renamed_from.clone()?;
    let (mut change, mut context) = (change.clone(), context.clone());
    let file = Path::new(&change.cause.place.file);
    if let Ok(rest) = file.strip_prefix(RepoPath::path_of(&context.contract)) {
        let file: PathBuf = RepoPath::path_of(&former).iter().chain(rest).collect();
        change.cause.place.file = RepoPath::of(&file).into();
    }
    context.contract = former;
    Some((change, context))
}

fn keep(
    commits: &[Rc<Ancestor>],
    is_wanted: impl Fn(&Ancestor) -> Result<bool, Error>,
) -> Result<Vec<Rc<Ancestor>>, Error> {
    let mut kept = Vec::new();
    for commit in commits {
        kept.extend(is_wanted(commit)?.then(|| commit.clone()));
    }
    Ok(kept)
}

fn is_in_folder(edit: &Edit) -> bool {
    edit.path.parent() == Some(Path::new(FOLDER))
}

/// The approval that `file` is, or is the signature of.
fn approval_of(file: &Path) -> Option<PathBuf> {
    let name = if file.extension()? == "sig" { file.with_extension("") } else { file.to_owned() };
    (name.extension()? == "yaml").then_some(name)
}
