//! Walks back through commits, stopping only at those that touch given paths.

use std::collections::BinaryHeap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};

use foldhash::HashMap;
use gix::ObjectId;
use gix::objs::CommitRef;

use crate::difference::{self, Bearing, Difference, RawTree};
use crate::error::damaged;
use crate::objects::Objects;
use crate::revision::Revision;
use crate::{Error, Snapshot};

/// A walk from one commit back, the newest first.
pub struct History {
    objects: Arc<Objects>,
    tip: (ObjectId, ObjectId),
    all_parents: bool,
    shallow_edge: Vec<ObjectId>,
    queue: BinaryHeap<Header>,
    /// Along all parents, how many children of each commit are still to come. Clocks alone would
    /// put a parent before a child made in the same second.
    children: HashMap<ObjectId, usize>,
    /// Along first parents, the ancestors, read ahead by another thread.
    ahead: Option<Ancestors>,
    is_cut_short: bool,
    /// The last tree read at the top: each is needed as a parent's, and then as its own.
    last_top: Option<RawTree>,
}

/// A commit, with the trees to compare it with.
#[non_exhaustive]
pub struct Commit {
    /// The commit.
    pub snapshot: Snapshot,
    /// Its first parent, or all of them if the walk follows all; the empty tree if it has none.
    pub parents: Vec<Snapshot>,
    /// Who wrote it.
    pub author: String,
    /// When, in ISO 8601.
    pub date: String,
    /// The first line of its message.
    pub subject: String,
}

/// The order is that of time.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Header {
    time: i64,
    id: ObjectId,
    tree: ObjectId,
    parents: Vec<ObjectId>,
}

impl History {
    pub(crate) fn new(
        tip: ObjectId,
        shallow_edge: Vec<ObjectId>,
        all_parents: bool,
        objects: Arc<Objects>,
    ) -> Result<Self, Error> {
        let mut children = HashMap::default();
        let mut unread = Vec::from_iter(all_parents.then_some(tip));
        while let Some(id) = unread.pop() {
            for parent in read(&objects, id, |it| header(id, it))?
                .parents
                .into_iter()
                .filter(|_| !shallow_edge.contains(&id))
            {
                let count = children.entry(parent).and_modify(|count| *count += 1).or_insert(1);
                unread.extend((*count == 1).then_some(parent));
            }
        }
        let header = read(&objects, tip, |commit| header(tip, commit))?;
        Ok(Self {
            tip: (tip, header.tree),
            ahead: (!all_parents).then(|| read_ahead(&header, &shallow_edge, &objects)),
            queue: BinaryHeap::from([header]),
            children,
            is_cut_short: false,
            last_top: None,
            objects,
            all_parents,
            shallow_edge,
        })
    }

    /// The commit that the walk starts at.
    pub fn tip(&self) -> Snapshot {
        self.snapshot(Some(self.tip.0), self.tip.1)
    }

    /// Whether the walk has come to the edge of a shallow clone.
    pub fn is_cut_short(&self) -> bool {
        self.is_cut_short
    }

    /// The next commit that may change what is at any of the sorted `paths`. Along all parents, where
    /// each branch may care about other paths, that is every commit.
    pub fn next(&mut self, paths: &[PathBuf]) -> Result<Option<Commit>, Error> {
        while let Some(current) = self.queue.pop() {
            // What such a commit changed cannot be known.
            if self.shallow_edge.contains(&current.id) && !current.parents.is_empty() {
                self.is_cut_short = true;
                continue;
            }
            let mut parents = Vec::new();
            for &id in current.parents.iter().take(if self.all_parents { usize::MAX } else { 1 }) {
                let read_now = || read(&self.objects, id, |commit| header(id, commit));
                let parent =
                    self.ahead.as_mut().and_then(Iterator::next).unwrap_or_else(read_now)?;
                parents.push((Some(id), parent.tree));
                let to_come = self.children.get_mut(&id).map_or(0, |count| {
                    *count -= 1;
                    *count
                });
                self.queue.extend((to_come == 0).then_some(parent));
            }
            parents.extend(
                parents.is_empty().then(|| (None, ObjectId::empty_tree(current.id.kind()))),
            );
            if self.all_parents || self.touches(current.tree, parents[0].1, paths)? {
                let parents =
                    parents.into_iter().map(|(id, tree)| self.snapshot(id, tree)).collect();
                return read(&self.objects, current.id, |commit| {
                    self.describe(&current, commit, parents)
                })
                .map(Some);
            }
        }
        Ok(None)
    }

    fn touches(
        &mut self,
        tree: ObjectId,
        parent: ObjectId,
        paths: &[PathBuf],
    ) -> Result<bool, Error> {
        if tree == parent {
            return Ok(false);
        }
        let read = |id| RawTree::read(&self.objects, id, Path::new(""));
        let newer =
            self.last_top.take().filter(|last| last.id == tree).map_or_else(|| read(tree), Ok)?;
        let older = self.last_top.insert(read(parent)?);
        let judge = |difference: &Difference| bearing(difference, paths);
        Ok(difference::any(&self.objects, [&newer, older], judge)?)
    }

    fn describe(&self, header: &Header, commit: &CommitRef<'_>, parents: Vec<Snapshot>) -> Commit {
        let author = commit.author().ok();
        let time = author.and_then(|it| it.time().ok()).unwrap_or_default();
        Commit {
            snapshot: self.snapshot(Some(header.id), header.tree),
            parents,
            author: author.map(|it| it.name.to_string()).unwrap_or_default(),
            date: time.format_or_unix(gix::date::time::format::ISO8601_STRICT),
            subject: commit.message_summary().to_string(),
        }
    }

    fn snapshot(&self, commit: Option<ObjectId>, tree: ObjectId) -> Snapshot {
        Snapshot::commit(
            Revision { name: commit.unwrap_or(tree).to_string(), commit, tree },
            &self.objects,
        )
    }
}

/// A folder counts as changed only if it came or went, or if one of the sorted `paths` in it changed.
fn bearing(Difference { path, is_folder_in_both, .. }: &Difference, paths: &[PathBuf]) -> Bearing {
    let from = paths.partition_point(|watched| watched < path);
    let mut at_or_below = paths[from..].iter().take_while(|watched| watched.starts_with(path));
    if *is_folder_in_both && at_or_below.any(|watched| watched != path) {
        Bearing::LookInside
    } else if !is_folder_in_both && at_or_below.next().is_some() {
        Bearing::Matters
    } else {
        Bearing::Irrelevant
    }
}

type Ancestors = std::iter::Flatten<mpsc::IntoIter<Vec<Result<Header, Error>>>>;

/// The first parents of `tip`, in order. Reading commits takes as long as reading their trees, so
/// the two share the cores. If the thread cannot start, there are none, and the caller reads them.
fn read_ahead(tip: &Header, shallow_edge: &[ObjectId], objects: &Arc<Objects>) -> Ancestors {
    const BATCH: usize = 128;
    let (sender, receiver) = mpsc::sync_channel(16);
    let (shallow_edge, objects) = (shallow_edge.to_vec(), objects.clone());
    let first_parent = move |child: &Header| {
        child.parents.first().copied().filter(|_| !shallow_edge.contains(&child.id))
    };
    let mut next = first_parent(tip);
    _ = std::thread::Builder::new().spawn(move || {
        let mut ancestors = std::iter::from_fn(|| {
            let id = next.take()?;
            Some(
                read(&objects, id, |commit| header(id, commit))
                    .inspect(|it| next = first_parent(it)),
            )
        });
        loop {
            let batch: Vec<_> = ancestors.by_ref().take(BATCH).collect();
            if batch.is_empty() || sender.send(batch).is_err() {
                break;
            }
        }
    });
    receiver.into_iter().flatten()
}

fn read<T>(
    objects: &Objects,
    id: ObjectId,
    take: impl FnOnce(&CommitRef<'_>) -> T,
) -> Result<T, Error> {
    let (_, bytes) = objects.read(id, Path::new(""))?;
    let commit = CommitRef::from_bytes(&bytes, id.kind())
        .map_err(|error| damaged(format_args!("commit {id}"), error))?;
    Ok(take(&commit))
}

fn header(id: ObjectId, commit: &CommitRef<'_>) -> Header {
    let time = commit.committer().map_or(0, |it| it.seconds());
    Header { time, id, tree: commit.tree(), parents: commit.parents().collect() }
}
