//! A clone of another repository, made for one command and then thrown away.

use std::fs::DirBuilder;
use std::path::Path;

use voicemd_text::Scratch;

use crate::program::Git;
use crate::{CHANNELS_BRANCH, Error, Patience, Repository, is_channel, without_credentials};

/// A bare clone in a folder that is removed when this is dropped.
pub struct Mirror {
    repository: Repository,
    _folder: Scratch,
}

impl Mirror {
    /// Clones as much of `url` as it takes to read `revision`, which Git itself is never given.
    /// A relative path starts at the folder `from`. None if `revision` is a channel, and `url` has no channels.
    pub fn fetch(
        url: &str,
        revision: &str,
        from: &Path,
        patience: Patience,
    ) -> Result<Option<Self>, Error> {
        let no_room = |error| {
            let cause = format!("cannot make a temporary folder: {error}");
            Error::channel(cause, "check TMPDIR, and the free space there")
        };
        let parent = std::path::absolute(std::env::temp_dir()).map_err(no_room)?;
        let folder = Scratch::after_sweeping(&parent, "voicemd-upstream-").map_err(no_room)?;
        let (place, mut builder) = (folder.path().join("clone"), DirBuilder::new());
        // The repository may be private, and the folder for temporary files is not.
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.create(&place).map_err(no_room)?;

        let channels = format!("--branch={CHANNELS_BRANCH}");
        let part: &[&str] = match revision {
            "HEAD" => &["--single-branch", "--no-tags"],
            _ if is_channel(revision) => &["--single-branch", "--no-tags", &channels],
            _ => &[],
        };
        // Without `--no-local`, Git would link a path's objects in without checking them.
        let clone = ["clone", "--bare", "--no-local", "--progress", "--template="];
        let ends = ["--", url, &place.to_string_lossy()];
        let args = [&["-c", "protocol.ext.allow=never"][..], &clone, part, &ends].concat();
        let git = Git::outside(from, &args);
        let outcome = git.env("GIT_DEFAULT_REF_FORMAT", "files").talk_to(url, patience)?;
        if let Err(complaint) = outcome {
            // In every language, Git names the branch only if the remote has answered and lacks it.
            if is_channel(revision) && complaint.split_whitespace().any(is_the_channels_branch) {
                return Ok(None);
            }
            let causes = complaint.split("; ").filter(|line| !line.contains(&*ends[2]));
            let (url, causes) = (without_credentials(url), Vec::from_iter(causes).join("; "));
            return Err(Error::channel(
                format!("cannot fetch {url}: {causes}"),
                "nothing was changed; check the URL and your credentials with `git ls-remote`",
            ));
        }
        Ok(Some(Self { repository: Repository::open(&place)?, _folder: folder }))
    }

    /// The clone.
    pub fn repository(&self) -> &Repository {
        &self.repository
    }
}

fn is_the_channels_branch(word: &str) -> bool {
    word.trim_matches(|letter: char| !letter.is_ascii_alphanumeric() && letter != '/')
        == CHANNELS_BRANCH
}

#[doc(hidden)]
impl Repository {
    /// The URL of the remote called `origin`, without any credentials in it.
    pub fn origin_url(&self) -> Option<String> {
        let url = self.gix.config_snapshot().string("remote.origin.url")?.to_string();
        Some(without_credentials(&url))
    }
}
