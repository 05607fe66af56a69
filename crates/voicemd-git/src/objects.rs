//! Reads objects from any thread, and explains those that are missing.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError, RwLock};

use foldhash::HashMap;
use gix::ObjectId;
use gix::objs::tree::EntryKind;
use gix::objs::{CommitRefIter, Find, FindHeader, Header, Kind};
use thread_local::ThreadLocal;
use voicemd_core::{Content, ContentId, TreeError};

use crate::error::damaged;
use crate::folder::{Folder, Item};
use crate::lfs;
use crate::listing::Listing;
use crate::listings::Listings;
use crate::submodules::{Places, not_fetched};

pub(crate) const MAX_OBJECT_BYTES: u64 = 32 << 20;

/// For each thread.
const DELTA_CACHE_BYTES: usize = 24 << 20;

/// A walk through history would otherwise keep every tree that it has passed.
const MAX_FOLDERS_KEPT: usize = 30_000;

/// A tree, a commit or the base of a delta can be a few bytes on disk, and gigabytes once inflated.
pub(crate) fn bounded(options: gix::open::Options) -> gix::open::Options {
    options.config_overrides([format!("gitoxide.objects.allocLimit={MAX_OBJECT_BYTES}")])
}

/// The repository whose work tree or Git folder is just `folder`, whatever the environment says.
pub(crate) fn open_isolated(folder: &Path) -> gix::Result<gix::Repository> {
    gix::open_opts(folder, bounded(gix::open::Options::isolated()))
}

/// Whether the repository keeps its refs in a format that gix cannot read.
pub(crate) fn has_reftable(repository: &gix::Repository) -> bool {
    let format = repository.config_snapshot().string("extensions.refStorage");
    format.is_some_and(|format| format != "files")
}

/// The object database, and the trees already parsed for one comparison.
pub(crate) struct Objects {
    /// A handle has caches of its own, so each thread clones these.
    prototypes: Mutex<Vec<gix::odb::Handle>>,
    handles: ThreadLocal<Vec<gix::odb::Handle>>,
    folders: RwLock<HashMap<ObjectId, Arc<Folder>>>,
    /// For a channel, whose many commits are each asked for a few paths.
    listings: Option<Arc<Listings>>,
    /// The remote that a partial clone left objects on.
    promisor: Option<String>,
    lfs_folder: PathBuf,
    /// Whether each object that is read is held to its id.
    rehashes: bool,
    pub(crate) is_shallow: bool,
    pub(crate) hash: gix::hash::Kind,
    places: Places,
    /// The objects of each submodule that has been opened, by its folder.
    submodules: Mutex<HashMap<PathBuf, Arc<Self>>>,
    entered: OnceLock<Box<Entered>>,
}

/// A commit of a submodule that has been read. They form a binary tree that only grows, so each
/// can be lent out while others are added.
struct Entered {
    commit: ObjectId,
    top: Item,
    objects: Arc<Objects>,
    /// Those with a lower id, and those with a higher one.
    next: [OnceLock<Box<Self>>; 2],
}

impl Objects {
    pub(crate) fn new(
        repository: &gix::Repository,
        quarantine: Option<&Path>,
        rehashes: bool,
    ) -> Result<Self, TreeError> {
        let open = |folder: &Path| {
            let alloc_limit_bytes = (!rehashes).then_some(MAX_OBJECT_BYTES as usize);
            let options =
                gix::odb::store::init::Options { alloc_limit_bytes, ..Default::default() };
            gix::odb::at_opts(folder, repository.object_hash(), [], options)
                .map_err(|error| TreeError::io(folder, &error))
        };
        let mut database = match rehashes {
            // The files of a release are all read, whatever their size.
            true => open(repository.objects.store_ref().path())?,
            false => repository.objects.clone().into_inner(),
        };
        // gix keeps only 64 delta bases by default, and a long walk inflates the rest again and again.
        database.set_pack_cache(|| {
            Box::new(gix::odb::pack::cache::lru::MemoryCappedHashmap::new(DELTA_CACHE_BYTES))
        });
        let mut prototypes = vec![database];
        prototypes.extend(quarantine.map(open).transpose()?);
        let config = repository.config_snapshot();
        let is_promisor =
            |name: &String| config.boolean(&*format!("remote.{name}.promisor")) == Some(true);
        let promisor =
            (repository.remote_names().iter().map(ToString::to_string).find(is_promisor))
                .or_else(|| config.string("extensions.partialClone").map(|name| name.to_string()));
        let lfs_storage =
            config.string("lfs.storage").map_or("lfs".into(), |path| path.to_string());
        Ok(Self {
            prototypes: Mutex::new(prototypes),
            handles: ThreadLocal::new(),
            folders: RwLock::default(),
            listings: None,
            promisor,
            lfs_folder: repository.common_dir().join(lfs_storage),
            rehashes,
            is_shallow: repository.is_shallow().unwrap_or(true),
            hash: repository.object_hash(),
            places: Places::of(repository),
            submodules: Mutex::default(),
            entered: OnceLock::new(),
        })
    }

    /// The tree of `commit` in the submodule at `path`, and the objects that it is among.
    pub(crate) fn submodule(
        &self,
        commit: ObjectId,
        path: &Path,
    ) -> Result<(&Item, &Self), TreeError> {
        let mut slot = &self.entered;
        loop {
            let known = match slot.get() {
                Some(known) => known,
                None => {
                    let (tree, objects) = self.find_submodule(commit, path)?;
                    let (top, next) = (Item::new(b"", EntryKind::Tree, tree), Default::default());
                    slot.get_or_init(|| Box::new(Entered { commit, top, objects, next }))
                }
            };
            if known.commit == commit {
                return Ok((&known.top, &known.objects));
            }
            slot = &known.next[usize::from(commit > known.commit)];
        }
    }

    fn find_submodule(
        &self,
        commit: ObjectId,
        path: &Path,
    ) -> Result<(ObjectId, Arc<Self>), TreeError> {
        let mut opened = self.submodules.lock().unwrap_or_else(PoisonError::into_inner);
        for folder in self.places.candidates(path) {
            if !opened.contains_key(&folder) {
                let Ok(repository) = open_isolated(&folder) else { continue };
                if repository.object_hash() != commit.kind() {
                    continue;
                }
                // Paths start at the top of the outermost repository, in a nested submodule too.
                let places = self.places.clone();
                let objects = Self { places, ..Self::new(&repository, None, self.rehashes)? };
                opened.insert(folder.clone(), Arc::new(objects));
            }
            let objects = &opened[&folder];
            if objects.has(commit) {
                let (_, bytes) = objects.read(commit, path)?;
                let tree = CommitRefIter::from_bytes(&bytes, commit.kind()).tree_id();
                let tree = tree.map_err(|error| damaged(path.display(), error))?;
                return Ok((tree, objects.clone()));
            }
        }
        Err(not_fetched(path, commit))
    }

    /// The same, but it finds a name in a tree through `listings`.
    pub(crate) fn with_listings(self, listings: Arc<Listings>) -> Self {
        Self { listings: Some(listings), ..self }
    }

    /// The tree `id`, unless it is to be read as a whole [`folder`](Self::folder).
    pub(crate) fn listing(&self, id: ObjectId) -> Option<Arc<Listing>> {
        let listings = self.listings.as_ref()?;
        let store = self.database().store_ref();
        // Only a whole object can be held to its id, or be replaced by another.
        let may_read_packs = !self.rehashes && store.replacements().next().is_none();
        let read_whole = || match self.read(id, Path::new("")) {
            Ok((Kind::Tree, bytes)) => Some(bytes),
            _ => None,
        };
        listings.get(id, may_read_packs.then_some(store), MAX_OBJECT_BYTES as usize, read_whole)
    }

    pub(crate) fn database(&self) -> &gix::odb::Handle {
        &self.handles()[0]
    }

    pub(crate) fn has(&self, id: ObjectId) -> bool {
        self.header(id, Path::new("")).is_ok()
    }

    /// Here and below, `path` only names the object in a message.
    pub(crate) fn header(&self, id: ObjectId, path: &Path) -> Result<Header, TreeError> {
        if id.is_empty_tree() {
            return Ok(Header { kind: Kind::Tree, size: 0 });
        }
        self.search(id, path, |handle| handle.try_header(&id))
    }

    pub(crate) fn read(&self, id: ObjectId, path: &Path) -> Result<(Kind, Vec<u8>), TreeError> {
        if id.is_empty_tree() {
            return Ok((Kind::Tree, Vec::new()));
        }
        let mut buffer = Vec::new();
        let found = self.search(id, path, |handle| {
            Ok(handle.try_find(&id, &mut buffer)?.map(|object| (object.kind, object.data.to_vec())))
        });
        let (kind, bytes) = found.map_err(|error| match self.header(id, path) {
            Ok(Header { kind, size }) if size > MAX_OBJECT_BYTES => TreeError::new(
                format!("the {kind} {id} has {size} bytes; the limit is {MAX_OBJECT_BYTES}"),
                "find the commit that made it with `git log --find-object`, and leave that out",
            ),
            _ => error,
        })?;
        if self.rehashes && gix::objs::compute_hash(id.kind(), kind, &bytes).ok() != Some(id) {
            return Err(damaged(format_args!("object {id}"), "its content has another id"));
        }
        Ok((kind, bytes))
    }

    /// A blob's bytes as stored. A large one is never inflated.
    pub(crate) fn blob(
        &self,
        id: ObjectId,
        path: &Path,
        limit: usize,
    ) -> Result<Content, TreeError> {
        match self.header(id, path)? {
            Header { kind: Kind::Blob, size } if size > limit as u64 => Ok(Content::TooLarge(size)),
            Header { kind: Kind::Blob, .. } => Ok(Content::Bytes(self.read(id, path)?.1)),
            Header { kind, .. } => {
                Err(damaged(path.display(), format_args!("object {id} is a {kind}")))
            }
        }
    }

    /// The file that `content` stands for: itself, unless it is a Git LFS pointer.
    pub(crate) fn expand(
        &self,
        content: Content,
        path: &Path,
        limit: usize,
    ) -> Result<Content, TreeError> {
        lfs::expand(content, &self.lfs_folder, path, limit)
    }

    pub(crate) fn link(&self, id: ObjectId, path: &Path) -> Result<PathBuf, TreeError> {
        crate::path::link_target(self.blob(id, path, crate::path::MAX_LINK_BYTES)?, path)
    }

    pub(crate) fn folder(&self, id: ObjectId, path: &Path) -> Result<Arc<Folder>, TreeError> {
        if let Some(known) = self.folders.read().unwrap_or_else(PoisonError::into_inner).get(&id) {
            return Ok(known.clone());
        }
        let folder = match self.read(id, path)? {
            (Kind::Tree, bytes) => Folder::parse(&bytes, id.kind()),
            (kind, _) => Err(format!("it is a {kind}")),
        };
        let folder = folder.map_err(|cause| damaged(format_args!("the tree {id}"), cause))?;
        let mut folders = self.folders.write().unwrap_or_else(PoisonError::into_inner);
        if folders.len() >= MAX_FOLDERS_KEPT {
            folders.clear();
        }
        Ok(folders.entry(id).or_insert_with(|| Arc::new(folder)).clone())
    }

    fn handles(&self) -> &[gix::odb::Handle] {
        self.handles
            .get_or(|| self.prototypes.lock().unwrap_or_else(PoisonError::into_inner).clone())
    }

    fn search<T>(
        &self,
        id: ObjectId,
        path: &Path,
        mut find: impl FnMut(&gix::odb::Handle) -> gix::Result<Option<T>>,
    ) -> Result<T, TreeError> {
        let what = || match path.as_os_str().is_empty() {
            true => format!("object {id}"),
            false => format!("{} (object {id})", path.display()),
        };
        for handle in self.handles() {
            if let Some(found) =
                find(handle).map_err(|error| damaged(what(), error.probable_cause()))?
            {
                return Ok(found);
            }
        }
        let error = match &self.promisor {
            Some(remote) => TreeError::new(
                format!("this partial clone has not fetched {}", what()),
                format!(
                    "run `git fetch --refetch --no-filter {}`",
                    voicemd_text::shell_word(remote)
                ),
            ),
            None if self.is_shallow => TreeError::new(
                format!("this shallow clone does not have {}", what()),
                "run `git fetch --unshallow`; with actions/checkout, set `fetch-depth: 0`",
            ),
            None => return Err(damaged(what(), "it is missing")),
        };
        Err(error.for_lack_of(ContentId::new(id.as_bytes())))
    }
}
