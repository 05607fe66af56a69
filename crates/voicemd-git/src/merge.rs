//! What merging two commits would give. Git makes it, as it does for the GitHub Action, but in a
//! temporary repository: so ours is not written to, and none of its settings or merge drivers apply.

use std::fs::{self, DirBuilder};
use std::path::Path;
use std::sync::Arc;

use voicemd_text::Scratch;

use crate::path::real;
use crate::program::Git;
use crate::{CommitId, Error, Repository};

/// The temporary repository, inside its folder.
const BORROWER: &str = "repository";

#[doc(hidden)]
impl Repository {
    /// The newest commit that both have.
    pub fn merge_base(&self, one: CommitId, other: CommitId) -> Result<CommitId, Error> {
        let base = self.sides(&[format!("{one}...{other}")], false)?.base.commit_id();
        base.ok_or_else(|| Error::NoMergeBase(one.to_string(), other.to_string()))
    }

    /// The commit that merging `head` into `base` would make, and this repository with that commit in
    /// reach. If `head` already has all of `base`, that is `head` itself.
    pub fn with_merge(&self, base: CommitId, head: CommitId) -> Result<(Self, CommitId), Error> {
        if self.merge_base(base, head)? == base {
            return Ok((self.clone(), head));
        }
        let [base_id, head_id] = [base, head].map(|id| id.to_string());
        let folder = self.borrower().map_err(|error| {
            let cause = format!("cannot make a temporary folder: {error}");
            Error::channel(cause, "check TMPDIR, and the free space there")
        })?;
        let place = folder.path().join(BORROWER);
        let time = self.stored(base)?.time().max(self.stored(head)?.time()).to_string();
        let git = |args: &[&str]| {
            let mut git = Git::outside(&place, &[&["--git-dir=."], args].concat())
                .env("GIT_CONFIG_NOSYSTEM", "1")
                .env("GIT_CONFIG_GLOBAL", "config")
                .env("GIT_ATTR_SOURCE", &base_id);
            // It is no member's address, since whoever wrote a commit may not approve it.
            for role in ["AUTHOR", "COMMITTER"] {
                git = git
                    .env(&format!("GIT_{role}_NAME"), "voicemd")
                    .env(&format!("GIT_{role}_EMAIL"), "voicemd@invalid")
                    .env(&format!("GIT_{role}_DATE"), &time);
            }
            git.attempt("")
        };
        let failed = |cause: String| {
            Error::channel(format!("cannot merge: {cause}"), "this needs Git 2.38 or later")
        };
        // Git is silent on standard error when all that is wrong is a conflict.
        let tree = match git(&["merge-tree", "--write-tree", &base_id, &head_id])? {
            Err(complaint) if complaint.is_empty() => return Err(Error::Conflict),
            merged => merged.map_err(failed)?,
        };
        let made = git(&["commit-tree", tree.trim(), "-p", &base_id, "-p", &head_id, "-mMerge"])?;
        let made = made.map_err(failed)?;
        let commit = CommitId::parse(made.trim()).ok_or_else(|| failed(made.clone()))?;
        let mut with_it = self.clone();
        (with_it.quarantine, with_it.scratch) =
            (Some(place.join("objects")), Some(Arc::new(folder)));
        Ok((with_it, commit))
    }

    /// A folder with an empty bare repository, which borrows the objects of this one.
    fn borrower(&self) -> std::io::Result<Scratch> {
        let parent = std::path::absolute(std::env::temp_dir())?;
        let folder = Scratch::after_sweeping(&parent, "voicemd-merge-")?;
        let (place, mut builder) = (folder.path().join(BORROWER), DirBuilder::new());
        // The repository may be private, and the folder for temporary files is not.
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.create(&place)?;
        fs::create_dir_all(place.join("objects/info"))?;
        fs::create_dir(place.join("refs"))?;
        fs::write(place.join("HEAD"), "ref: refs/heads/none\n")?;
        let format = self.gix.object_hash().to_string();
        let config = format!(
            "[core]\nrepositoryformatversion = 1\nbare = true\n[extensions]\nobjectformat = {format}\n"
        );
        fs::write(place.join("config"), config)?;
        let lenders =
            self.quarantine.as_deref().into_iter().chain([self.gix.objects.store_ref().path()]);
        let line = |lender: &Path| [real(lender).as_os_str().as_encoded_bytes(), b"\n"].concat();
        fs::write(place.join("objects/info/alternates"), Vec::from_iter(lenders.flat_map(line)))?;
        if self.is_shallow() {
            fs::copy(self.gix.common_dir().join("shallow"), place.join("shallow"))?;
        }
        Ok(folder)
    }
}
