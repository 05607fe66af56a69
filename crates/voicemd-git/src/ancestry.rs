//! Branches, tags and ids, and how commits stand to each other.

use std::collections::BTreeMap;
use std::path::Path;

use gix::ObjectId;

use crate::error::damaged;
use crate::names::require_one_meaning;
use crate::{CommitId, Error, Repository, StoredCommit, Time};

const SHORTEST_ID: usize = 7;

impl Repository {
    /// The commit with the whole id `id`, if this repository has it. No ref can stand in for it.
    #[doc(hidden)]
    pub fn find_commit(&self, id: &str) -> Result<Option<StoredCommit>, Error> {
        let found = self.commit_by_id(id)?.filter(|found| found.to_string() == id);
        found.map(|id| self.stored(id)).transpose()
    }

    /// The tip of `branch` as the remote has it, or here if the remote has no such branch. What is
    /// only here has passed no review.
    pub fn branch_tip(&self, branch: &str) -> Result<Option<CommitId>, Error> {
        Ok(self.named_tip(branch)?.map(|(_, tip)| tip))
    }

    /// The same, with the short name that leads there, such as `origin/main`.
    #[doc(hidden)]
    pub fn named_tip(&self, branch: &str) -> Result<Option<(String, CommitId)>, Error> {
        let published =
            self.remote.as_ref().map(|remote| ("remotes", format!("{remote}/{branch}")));
        for (kind, name) in published.into_iter().chain([("heads", branch.to_owned())]) {
            if let Some(tip) = self.target(&format!("refs/{kind}/{name}"))? {
                return Ok(Some((name, tip)));
            }
        }
        Ok(None)
    }

    /// The branch that HEAD is on, or else `HEAD`.
    #[doc(hidden)]
    pub fn head_name(&self) -> String {
        let name = self.gix.head_name().ok().flatten();
        name.map_or_else(|| "HEAD".to_owned(), |name| name.shorten().to_string())
    }

    /// The newest of the first parents of `tip` that was committed by `time`.
    #[doc(hidden)]
    pub fn commit_as_of(&self, tip: CommitId, time: Time) -> Result<Option<CommitId>, Error> {
        let mut next = Some(self.stored(tip)?);
        while let Some(commit) = next {
            if commit.time() <= time {
                return Ok(Some(commit.id()));
            }
            next = commit.parent_in_reach()?;
        }
        Ok(None)
    }

    /// What each branch, remote-tracking branch and tag holds, by its full name. It reads no object.
    #[doc(hidden)]
    pub fn branches_and_tags(&self) -> Result<BTreeMap<String, CommitId>, Error> {
        let damaged = |error: &dyn std::fmt::Display| damaged("the refs", error);
        let (refs, mut all) =
            (self.gix.references().map_err(|error| damaged(&error))?, BTreeMap::new());
        for folder in ["refs/heads/", "refs/remotes/", "refs/tags/"] {
            for found in refs.prefixed(folder).map_err(|error| damaged(&error))? {
                let found = found.map_err(|error| damaged(&error))?;
                all.extend(
                    found.try_id().map(|id| (found.name().to_string(), CommitId(id.detach()))),
                );
            }
        }
        Ok(all)
    }

    /// The URL of its [remote](Self::remote), as its settings spell it but with no credentials.
    #[doc(hidden)]
    pub fn remote_url(&self) -> Option<String> {
        let config = self.gix.config_snapshot();
        let url = config.string_by("remote", Some(self.remote.as_deref()?.into()), "url")?;
        Some(crate::without_credentials(&url.to_string()))
    }

    /// `main`, for `main`, `origin/main` or either one's full name.
    pub fn branch_name<'a>(&self, given: &'a str) -> &'a str {
        let short = given.strip_prefix("refs/remotes/").unwrap_or(given);
        let on_remote =
            self.remote.as_ref().and_then(|it| short.strip_prefix(it)?.strip_prefix('/'));
        given.strip_prefix("refs/heads/").or(on_remote).unwrap_or(given)
    }

    /// Whether `commit` is `tip` or an ancestor of it.
    pub fn is_on(&self, commit: CommitId, tip: CommitId) -> Result<bool, Error> {
        let base = self.gix.merge_base(commit.0, tip.0).map_err(unreadable)?;
        match base.is_some_and(|base| base == commit.0) {
            false if self.gix.is_shallow().map_err(unreadable)? => Err(Error::Shallow {
                what: format!("the history between {commit:.12} and {tip:.12}"),
                fetch: None,
            }),
            is_on => Ok(is_on),
        }
    }

    /// How many commits `tip` has that `commit` does not.
    pub fn commits_since(&self, commit: CommitId, tip: CommitId) -> Result<usize, Error> {
        let walk = self.gix.rev_walk([tip.0]).with_hidden([commit.0]).all().map_err(unreadable)?;
        walk.into_iter().try_fold(0, |count, it| it.map(|_| count + 1).map_err(unreadable))
    }

    /// A stranger's `revision` with its ref replaced by an id, so that its meaning can no longer
    /// change. It reads no object, unless the name is ambiguous.
    ///
    /// There is none unless it is HEAD, a ref or an id, and then any
    /// `~N` and `^N`: Git's other forms can search, or read the index, the stash and files in .git.
    pub fn without_refs(&self, revision: &str) -> Result<Option<String>, Error> {
        let (stem, steps) = split_steps(revision);
        if !steps.bytes().all(|it| it.is_ascii_digit() || b"~^".contains(&it))
            || revision.len() > 250
        {
            return Ok(None);
        }
        let is_private =
            ["refs/stash", "refs/bisect/", "refs/worktree/"].iter().any(|it| stem.starts_with(it));
        let names = match stem {
            _ if is_private || CommitId::parse(stem).is_some() => Vec::new(),
            "HEAD" if self.gix.head().is_ok_and(|head| head.is_unborn()) => Vec::new(),
            _ if stem == "HEAD" || stem.starts_with("refs/") => vec![stem.to_owned()],
            _ => ["tags", "heads", "remotes"].map(|kind| format!("refs/{kind}/{stem}")).into(),
        };
        require_one_meaning(&self.gix, stem)?;
        let by_ref = names.iter().find_map(|name| self.target(name).transpose()).transpose()?;
        let is_id = stem.len() >= SHORTEST_ID && stem.bytes().all(|it| it.is_ascii_hexdigit());
        Ok(by_ref.map(|id| format!("{id}{steps}")).or_else(|| is_id.then(|| revision.to_owned())))
    }

    /// The commit that a result of [`without_refs`](Self::without_refs) names, if there is one.
    pub fn follow(&self, revision: &str) -> Result<Option<CommitId>, Error> {
        let (stem, steps) = split_steps(revision);
        let Some(id) = self.object_by_id(stem)? else { return Ok(None) };
        match self.gix.rev_parse_single(&*format!("{id}^{{commit}}{steps}")) {
            Ok(id) => Ok(Some(CommitId(id.detach()))),
            Err(error) if error.is_corrupted() => Err(unreadable(error)),
            Err(_) => Ok(None),
        }
    }

    /// The one commit whose id starts with `digits`. No ref can stand in for it.
    #[doc(hidden)]
    pub fn commit_by_id(&self, digits: &str) -> Result<Option<CommitId>, Error> {
        let objects = self.objects()?;
        let is_commit =
            |id: &ObjectId| objects.header(*id, Path::new("")).is_ok_and(|it| it.kind.is_commit());
        Ok(self.object_by_id(digits)?.filter(is_commit).map(CommitId))
    }

    fn object_by_id(&self, digits: &str) -> Result<Option<ObjectId>, Error> {
        let hash = self.gix.object_hash();
        let padded =
            ObjectId::from_hex(format!("{digits:0<width$}", width = hash.len_in_hex()).as_bytes());
        let padded = padded.ok().filter(|id| id.kind() == hash && digits.len() >= SHORTEST_ID);
        match padded.and_then(|id| gix::hash::Prefix::new(&id, digits.len()).ok()) {
            Some(prefix) => Ok(self
                .gix
                .objects
                .lookup_prefix(prefix, None)
                .map_err(unreadable)?
                .and_then(Result::ok)),
            None => Ok(None),
        }
    }
}

/// `main` and `~2`.
fn split_steps(revision: &str) -> (&str, &str) {
    revision.split_at(revision.find(['~', '^']).unwrap_or(revision.len()))
}

fn unreadable(error: gix::Error) -> Error {
    damaged("the history", error.probable_cause()).into()
}
