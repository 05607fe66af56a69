//! Reads revisions and ranges as `git diff` does.

use std::path::Path;

use gix::ObjectId;
use gix::objs::{CommitRefIter, Kind, TagRefIter};
use voicemd_text::shell_word;

use crate::Error;
use crate::error::damaged;
use crate::names::require_one_meaning;
use crate::objects::Objects;

/// A revision that has been resolved to a tree.
pub(crate) struct Revision {
    pub(crate) name: String,
    pub(crate) commit: Option<ObjectId>,
    pub(crate) tree: ObjectId,
}

/// The names in the arguments of a diff.
pub(crate) enum Span<'a> {
    /// The base; the head is the work tree or the index.
    One(&'a str),
    Two(String, &'a str),
    /// The tip that the head would be merged into, and the head.
    Fork(&'a str, &'a str),
}

impl<'a> Span<'a> {
    pub(crate) fn parse(arguments: &'a [String]) -> Result<Self, Error> {
        let or_head = |name: &'a str| if name.is_empty() { "HEAD" } else { name };
        match arguments {
            [] => Ok(Self::One("HEAD")),
            [path] if path.starts_with("../") => Err(Error::PathAsRevision(path.clone())),
            [range] => Ok(if let Some((base, head)) = range.split_once("...") {
                Self::Fork(or_head(base), or_head(head))
            } else if let Some((base, head)) = range.split_once("..") {
                Self::Two(or_head(base).into(), or_head(head))
            } else if let Some(commit) = range.strip_suffix("^!") {
                Self::Two(format!("{commit}^"), commit)
            } else {
                Self::One(range)
            }),
            [base, head] => Ok(Self::Two(base.clone(), head)),
            _ => Err(Error::NotAPair),
        }
    }
}

pub(crate) struct Revisions<'a> {
    repository: &'a gix::Repository,
    objects: &'a Objects,
}

impl<'a> Revisions<'a> {
    pub(crate) fn new(repository: &'a gix::Repository, objects: &'a Objects) -> Self {
        Self { repository, objects }
    }

    pub(crate) fn commit(&self, name: &str) -> Result<ObjectId, Error> {
        let not_one = || Error::UnknownRevision {
            revision: name.to_owned(),
            cause: "it is not a commit".into(),
        };
        self.resolve(name)?.commit.ok_or_else(not_one)
    }

    /// Before the first commit, HEAD stands for the empty tree, as it does to `git diff --staged`.
    pub(crate) fn head(&self) -> Result<Revision, Error> {
        match self.repository.head() {
            Ok(head) if head.is_unborn() => {
                Ok(Revision { name: "HEAD".into(), commit: None, tree: self.empty_tree() })
            }
            _ => self.resolve("HEAD"),
        }
    }

    pub(crate) fn resolve(&self, name: &str) -> Result<Revision, Error> {
        if crate::is_channel(name) {
            return Err(Error::channel(
                format!("`{name}` is a channel, and this needs one commit"),
                "each contract on a channel has a commit of its own; compare with `A B`, or name the commit",
            ));
        }
        require_one_meaning(self.repository, name)?;
        let full_id = ObjectId::from_hex(name.as_bytes()).ok();
        let id = match full_id.filter(|id| id.kind() == self.repository.object_hash()) {
            // To a hook, this stands for a branch that is being created or deleted.
            Some(id) if id.is_null() => self.empty_tree(),
            // gix does not see the objects of a push that is still being judged.
            Some(id) if self.objects.has(id) => id,
            _ => match self.repository.rev_parse_single(name) {
                Ok(id) => id.detach(),
                Err(error) => return Err(self.diagnose(name, &error)),
            },
        };
        if !self.objects.has(id) && !self.shallow_edge().is_empty() {
            return Err(self.shallow(name));
        }
        self.peel(name.to_owned(), id)
    }

    fn peel(&self, name: String, mut id: ObjectId) -> Result<Revision, Error> {
        const MAX_TAG_CHAIN: usize = 64;
        let unreadable = |error| damaged(format_args!("`{name}`"), error);
        for _ in 0..MAX_TAG_CHAIN {
            if self.objects.header(id, Path::new(&name))?.kind == Kind::Blob {
                break;
            }
            match self.objects.read(id, Path::new(&name))? {
                (Kind::Tag, bytes) => {
                    id = TagRefIter::from_bytes(&bytes, id.kind())
                        .target_id()
                        .map_err(unreadable)?;
                }
                (Kind::Commit, bytes) => {
                    let tree = CommitRefIter::from_bytes(&bytes, id.kind())
                        .tree_id()
                        .map_err(unreadable)?;
                    return Ok(Revision { name, commit: Some(id), tree });
                }
                _ => return Ok(Revision { name, commit: None, tree: id }),
            }
        }
        Err(Error::UnknownRevision { revision: name, cause: "it is not a commit or a tree".into() })
    }

    fn diagnose(&self, name: &str, error: &gix::Error) -> Error {
        let revision = name.to_owned();
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix(['~', '^']);
        let stem =
            stem.filter(|_| name.contains('~') || name.ends_with('^') || name.ends_with("^1"));
        let stem_error = stem.map(|stem| self.resolve(stem).err());
        match stem_error {
            _ if Path::new(name).exists() => Error::PathAsRevision(revision),
            _ if name == "HEAD" && self.repository.head().is_ok_and(|head| head.is_unborn()) => {
                Error::UnknownRevision { revision, cause: "nothing has been committed yet".into() }
            }
            _ if !self.shallow_edge().is_empty() => self.shallow(name),
            _ if error.is_corrupted() => {
                damaged(format_args!("`{name}`"), error.probable_cause()).into()
            }
            Some(None | Some(Error::BeforeFirstCommit { .. })) => {
                Error::BeforeFirstCommit { revision, empty_tree: self.empty_tree().to_string() }
            }
            _ if let Some(fetch) = self.unfetched_branch(name) => {
                Error::NotFetched { revision, fetch }
            }
            _ => Error::UnknownRevision { revision, cause: error.probable_cause().to_string() },
        }
    }

    pub(crate) fn merge_base(&self, one: &Revision, other: &Revision) -> Result<Revision, Error> {
        let commit = |side: &Revision| {
            side.commit.ok_or_else(|| Error::UnknownRevision {
                revision: side.name.clone(),
                cause: "`A...B` needs two commits".into(),
            })
        };
        let tips = [commit(one)?, commit(other)?];
        let unreadable = |error: gix::Error| damaged("the history", error.probable_cause());
        let base =
            self.repository.merge_base(tips[0], tips[1]).map_err(unreadable)?.map(gix::Id::detach);
        let edge = self.shallow_edge();
        match base {
            Some(base) if !self.may_hide_better_base(base, tips, &edge).map_err(unreadable)? => {
                self.peel(format!("{}...{}", one.name, other.name), base)
            }
            None if edge.is_empty() => {
                Err(Error::NoMergeBase(one.name.clone(), other.name.clone()))
            }
            _ => Err(Error::Shallow {
                what: format!("the merge base of `{}` and `{}`", one.name, other.name),
                fetch: None,
            }),
        }
    }

    /// A walk stops silently at the edge of a shallow clone. If it did so above the base that it
    /// found, the true merge base may lie beyond.
    fn may_hide_better_base(
        &self,
        base: ObjectId,
        tips: [ObjectId; 2],
        edge: &[ObjectId],
    ) -> gix::Result<bool> {
        if edge.is_empty() || tips.contains(&base) {
            return Ok(false);
        }
        let time = |id| Ok::<_, gix::Error>(self.repository.find_commit(id)?.time()?.seconds);
        for &cut in edge.iter().filter(|cut| self.repository.has_object(cut)) {
            let reaches = |tip| self.repository.is_ancestor(cut, tip);
            if time(cut)? >= time(base)?
                && !reaches(base)?
                && (reaches(tips[0])? || reaches(tips[1])?)
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn shallow(&self, name: &str) -> Error {
        Error::Shallow { what: format!("`{name}`"), fetch: self.unfetched_branch(name) }
    }

    /// The arguments of `git fetch` that would bring a missing `REMOTE/BRANCH`.
    fn unfetched_branch(&self, revision: &str) -> Option<String> {
        let name = revision.split(['~', '^']).next()?;
        let (remote, branch) = name.split_once('/')?;
        let is_remote =
            self.repository.remote_names().iter().any(|known| **known == *remote.as_bytes());
        (is_remote && self.repository.rev_parse_single(name).is_err()).then(|| {
            format!(
                "{} {}",
                shell_word(remote),
                shell_word(&format!("{branch}:refs/remotes/{name}"))
            )
        })
    }

    /// The commits whose parents a shallow clone left out.
    pub(crate) fn shallow_edge(&self) -> Vec<ObjectId> {
        let commits = self.repository.shallow_commits().ok().flatten();
        commits.map(|commits| commits.iter().copied().collect()).unwrap_or_default()
    }

    fn empty_tree(&self) -> ObjectId {
        ObjectId::empty_tree(self.repository.object_hash())
    }
}
