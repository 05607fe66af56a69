//! What is required of a release or a bundle: the flags that `verify-release` and `serve --bundle` share.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use voicemd_core::{Diagnostic, Sha256};
use voicemd_release::{PublicKey, VerifyRequest};

use crate::failure::Failure;
use crate::files::{absolute, destination, expand_home};
use crate::terminal;

#[derive(clap::Args)]
pub(crate) struct Requirements {
    /// The folder with the artifacts, in place of DIR
    #[arg(long, value_name = "DIR")]
    distributions: Option<PathBuf>,

    /// The folder with the evidence, in place of DIR
    #[arg(long, value_name = "DIR")]
    metadata: Option<PathBuf>,

    /// Also check the source: a Git repository that has the commit, or the unpacked source archive
    #[arg(long, value_name = "DIR")]
    source_root: Option<PathBuf>,

    /// Require that it was built from this commit
    #[arg(long, value_name = "REV")]
    source_revision: Option<String>,

    /// Require that it was released from this commit
    #[arg(long, value_name = "REV")]
    release_revision: Option<String>,

    /// Require that it is a bundle of this channel
    #[arg(long, value_name = "NAME")]
    channel: Vec<String>,

    /// Require a signature by this Ed25519 or P-256 key; if it is repeated, by each
    #[arg(long, value_name = "PUBLIC.pem")]
    key: Vec<PathBuf>,

    /// Require that this key signed the provenance itself, whatever the threshold; it counts towards that
    #[arg(long, value_name = "PUBLIC.pem")]
    publisher: Vec<PathBuf>,

    /// Require only so many of those keys; with this or --publisher, a rebuilder's endorsement counts as its signature
    #[arg(long, value_name = "N")]
    threshold: Option<usize>,

    /// Require that the channel's contracts are approved; of a bundle, this needs --key or --source-root
    #[arg(long)]
    pub(crate) require_approved: bool,

    /// Check just this artifact, or this folder of a bundle, and the evidence; repeat it for several
    #[arg(long, value_name = "FILE")]
    only: Vec<PathBuf>,

    /// Print the checks as JSON, with every problem
    #[arg(long)]
    pub(crate) json: bool,
}

impl Requirements {
    /// `folder` has whichever of the artifacts and the evidence no flag has placed elsewhere.
    pub(crate) fn request(&self, folder: Option<&Path>) -> Result<VerifyRequest, Failure> {
        let mut request = VerifyRequest::default();
        request.distributions =
            self.distributions.as_deref().or(folder).map_or(".".into(), expand_home);
        request.metadata = self.metadata.as_deref().or(folder).map(expand_home);
        request.source_root = self.source_root.as_deref().map(expand_home);
        request.source_revision = self.source_revision.clone();
        request.release_revision = self.release_revision.clone();
        request.channel = one_channel(self.channel.clone())?;
        let read = |files: &[PathBuf]| {
            files.iter().map(|file| PublicKey::read(&expand_home(file))).collect::<Result<_, _>>()
        };
        (request.keys, request.publishers) = (read(&self.key)?, read(&self.publisher)?);
        terminal::report(&self.repeated_keys(&request));
        request.threshold = self.threshold;
        request.require_approved = self.require_approved;
        let only = self.only.iter().map(|file| name_in(&request.distributions, file));
        request.only = only.collect::<Result<_, _>>()?;
        Ok(request)
    }

    /// By each key's id, the file that it was read from for `request`.
    pub(crate) fn key_files(&self, request: &VerifyRequest) -> BTreeMap<Sha256, &Path> {
        self.keys_and_files(request).collect()
    }

    fn keys_and_files(&self, request: &VerifyRequest) -> impl Iterator<Item = (Sha256, &Path)> {
        let keys = request.keys.iter().chain(&request.publishers).map(PublicKey::id);
        keys.zip(self.key.iter().chain(&self.publisher).map(PathBuf::as_path))
    }

    /// Whoever gives one key twice may believe that two people have vouched.
    fn repeated_keys(&self, request: &VerifyRequest) -> Vec<Diagnostic> {
        let mut seen = BTreeMap::new();
        let warn = |(id, file): (Sha256, &Path), earlier: &Path| {
            Diagnostic::warning(
                format!(
                    "the key {id:.12} is given twice, in {} and in {}, and counts once",
                    earlier.display(),
                    file.display()
                ),
                "if you meant to require two people, check which file has whose key",
            )
        };
        let keys = self.keys_and_files(request);
        keys.filter_map(|(id, file)| Some(warn((id, file), seen.insert(id, file)?))).collect()
    }

    /// The first of the given flags that would do nothing without a folder to check.
    pub(crate) fn needing_a_folder(&self) -> Option<&'static str> {
        let given = [
            ("--distributions", self.distributions.is_some()),
            ("--metadata", self.metadata.is_some()),
            ("--source-root", self.source_root.is_some()),
            ("--source-revision", self.source_revision.is_some()),
            ("--release-revision", self.release_revision.is_some()),
            ("--channel", !self.channel.is_empty()),
            ("--key", !self.key.is_empty()),
            ("--publisher", !self.publisher.is_empty()),
            ("--threshold", self.threshold.is_some()),
            ("--only", !self.only.is_empty()),
            ("--json", self.json),
        ];
        given.into_iter().find_map(|(flag, is_given)| is_given.then_some(flag))
    }
}

/// Each `--channel` is a requirement, so a later one does not replace an earlier one.
fn one_channel(mut names: Vec<String>) -> Result<Option<String>, Failure> {
    names.dedup();
    if names.len() > 1 {
        let cause = format!("no bundle is of several channels: {}", names.join(", "));
        return Err(Failure::new(cause, "give `--channel` once"));
    }
    Ok(names.pop())
}

/// The name in `folder` of a file that is given by that name, or by its path from here.
fn name_in(folder: &Path, file: &Path) -> Result<String, Failure> {
    let whole = absolute(file)?;
    // The file itself is not resolved: if it is a link, the check must see that.
    let place =
        destination(whole.parent().unwrap_or(&whole))?.join(whole.file_name().unwrap_or_default());
    let is_name = file.components().all(|it| matches!(it, Component::Normal(_)));
    let name = match place.strip_prefix(destination(folder)?) {
        Ok(name) => name,
        // With a namesake here, a pass would seem to be about that one.
        Err(_) if is_name && !whole.exists() => file,
        Err(_) => {
            return Err(Failure::new(
                format!("{} is not in {}", file.display(), folder.display()),
                "to check this copy, name its folder with `--distributions DIR`; for the other, give its path",
            ));
        }
    };
    Ok(name.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/"))
}
