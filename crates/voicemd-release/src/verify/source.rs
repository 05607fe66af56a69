//! Holds a release to the commit that it names.

mod lock;

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use voicemd_core::{Content, DiskTree, SourceTree};
use voicemd_git::{Error as Git, Repository, StoredCommit, is_channel};
use voicemd_review::Error as Review;

use super::VerifyRequest;
use super::cross::Inventory;
use super::folder::Folder;
use super::report::{Outcome, Verification};
use crate::evidence::MAX_EVIDENCE_BYTES;
use crate::evidence::build_info::{BuildInfo, Kind};
use crate::evidence::sbom::Sbom;
use crate::names::source_archive;
use crate::snapshot::Snapshot;
use crate::{Bundle, Error};

pub(super) enum SourceRoot {
    Git(Box<Repository>),
    Unpacked(PathBuf),
}

/// What the consumer asks for.
pub(super) struct Expected {
    /// Each flag, and the start of the id that it gives.
    revisions: Vec<(&'static str, String)>,
    /// All channels are on one branch, so the commit does not tell them apart.
    channel: Option<String>,
}

impl Expected {
    pub(super) fn new(request: &VerifyRequest, root: Option<&SourceRoot>) -> Result<Self, Error> {
        const SHORTEST: usize = 7;
        let resolve = |revision: &str| match root {
            // An id comes first, so that no branch of a stranger's repository can stand in for it.
            _ if revision.len() >= SHORTEST
                && revision.bytes().all(|it| it.is_ascii_hexdigit()) =>
            {
                Ok(revision.to_ascii_lowercase())
            }
            Some(SourceRoot::Git(repository)) if is_channel(revision) => {
                Ok(repository.locate_channel(revision)?.0.to_string())
            }
            Some(SourceRoot::Git(repository)) => Ok(repository.commit(revision)?.id().to_string()),
            _ => Err(Error::request(
                format!("`{revision}` is not the id of a commit"),
                format!(
                    "give {SHORTEST} or more of its digits; a tag or a branch needs a Git `--source-root`"
                ),
            )),
        };
        let flags = [
            ("--source-revision", &request.source_revision),
            ("--release-revision", &request.release_revision),
        ];
        let given =
            flags.into_iter().filter_map(|(flag, revision)| Some((flag, revision.as_ref()?)));
        let named = given
            .clone()
            .map(|(_, it)| it)
            .filter(|it| is_channel(it))
            .find_map(|it| it.split('@').nth(1));
        let channel = request
            .channel
            .as_deref()
            .map(|it| it.trim_start_matches('@'))
            .or(named)
            .map(str::to_owned);
        let revisions =
            given.map(|(flag, it)| Ok((flag, resolve(it)?))).collect::<Result<_, Error>>()?;
        Ok(Self { revisions, channel })
    }

    /// BUILD_INFO's own check holds its two revisions to each other.
    pub(super) fn check(&self, info: &BuildInfo) -> Outcome {
        if self.revisions.is_empty() && self.channel.is_none() {
            return Outcome::skipped("no --source-revision was given");
        }
        let commit = &info.source_revision;
        let wrong = self.revisions.iter().filter(|(_, id)| !commit.starts_with(id));
        let wrong =
            wrong.map(|(flag, id)| format!("BUILD_INFO.json names {commit}; {flag} asks for {id}"));
        let other = self.channel.iter().filter(|it| info.channel.as_ref() != Some(it));
        let wrong =
            wrong.chain(other.map(|it| format!("BUILD_INFO.json does not name the channel {it}")));
        let detail = match &self.channel {
            Some(channel) if self.revisions.is_empty() => {
                format!("it names the channel {channel}; no commit was asked for")
            }
            _ => format!("it names the commit {commit}"),
        };
        Outcome::of(wrong.collect(), detail)
    }
}

impl SourceRoot {
    pub(super) fn open(root: &Path) -> Result<Self, Error> {
        fs::read_dir(root).map_err(Error::reading(root))?;
        let is_bare = root.join("HEAD").is_file() && root.join("objects").is_dir();
        Ok(if is_bare || root.join(".git").exists() {
            Self::Git(Box::new(Repository::open(root)?.rehashing()))
        } else {
            Self::Unpacked(root.to_owned())
        })
    }

    pub(super) fn check(
        &self,
        info: &BuildInfo,
        sbom: Option<&Sbom>,
        folder: &Folder,
        inventory: &Inventory,
        report: &mut Verification,
    ) -> Result<(), Error> {
        let (snapshot, place, lockfile) = match self {
            Self::Unpacked(root) if info.kind == Kind::Bundle => {
                return Err(Error::request(
                    format!("{} is not the top of a Git repository", root.display()),
                    "a bundle is compiled again from its commit: give `--source-root` a clone",
                ));
            }
            Self::Unpacked(root)
                if !root.join("Cargo.toml").exists() && !root.join("Cargo.lock").exists() =>
            {
                let (top, _) = source_archive(&info.package_name, &info.package_version);
                return Err(Error::request(
                    format!("{} is not the top of the source", root.display()),
                    format!(
                        "give `--source-root` the top of a clone, or the folder {top} from the source archive"
                    ),
                ));
            }
            Self::Unpacked(root) => {
                let lockfile = read(&DiskTree, &root.join("Cargo.lock"))?;
                (Snapshot::of_folder(root)?, "the source root".to_owned(), lockfile)
            }
            Self::Git(repository) => {
                let commit = match recorded_commit(repository, info)? {
                    Ok(commit) => commit,
                    Err(problem) => {
                        report.add("source", Outcome::failed(problem));
                        return Ok(());
                    }
                };
                if info.kind == Kind::Bundle {
                    return recompile(repository, info, sbom, inventory, report);
                }
                let lockfile = read(commit.tree(), Path::new("Cargo.lock"))?;
                (Snapshot::of_commit(&commit)?, format!("the commit {:.12}", commit.id()), lockfile)
            }
        };
        let snapshot = match snapshot {
            Ok(snapshot) => snapshot,
            Err(problem) => {
                report.add("source", Outcome::failed(format!("in {place}, {problem}")));
                return Ok(());
            }
        };

        let (top, name) = source_archive(&info.package_name, &info.package_version);
        let archived = match folder.place(&name) {
            _ if inventory.left_out.contains(&name) => None,
            _ if !info.artifacts.contains_key(&name) => {
                Some(Err(format!("{name} is not an artifact")))
            }
            Ok(file) => {
                let file = File::open(file).map_err(Error::reading(file))?;
                Some(
                    Snapshot::of_archive(file, &top, &snapshot)
                        .map_err(|it| format!("{name}: {it}")),
                )
            }
            Err(problem) => Some(Err(problem)),
        };
        let mut problems = Vec::new();
        if snapshot.sha256() != info.source_sha256 {
            // Only the archive can tell which file it is.
            let archived = archived.iter().flatten();
            problems.extend(archived.flat_map(|archived| archived.differences(&snapshot, &place)));
            problems.push(wrong_digest(&place, &snapshot));
        }
        let detail = format!(
            "the {} files of {place}, outside release/, have the recorded digest",
            snapshot.len()
        );
        report.add("source", Outcome::of(problems, detail));
        report.add(
            "source_archive",
            match archived {
                None => Outcome::skipped(format!("{name} was left out")),
                Some(Err(problem)) => Outcome::failed(problem),
                Some(Ok(archived)) if archived.sha256() == info.source_sha256 => {
                    Outcome::of(Vec::new(), "it holds the recorded source, and nothing else")
                }
                Some(Ok(archived)) => {
                    let mut problems = snapshot.differences(&archived, &name);
                    problems.push(wrong_digest(&name, &archived));
                    Outcome::of(problems, "")
                }
            },
        );
        report.add("lockfile", lock::check(sbom, lockfile, &folder.names));
        Ok(())
    }
}

fn wrong_digest(place: &str, snapshot: &Snapshot) -> String {
    format!(
        "{place} has the snapshot digest {:.12}, not that in BUILD_INFO.json",
        snapshot.sha256()
    )
}

fn read(tree: &dyn SourceTree, path: &Path) -> Result<Option<Vec<u8>>, Error> {
    if !matches!(tree.entry(path)?, Some(voicemd_core::Entry::File(_))) {
        return Ok(None);
    }
    Ok(match tree.read(path, MAX_EVIDENCE_BYTES as usize)? {
        Content::Bytes(bytes) => Some(bytes),
        _ => None,
    })
}

fn recorded_commit(
    repository: &Repository,
    info: &BuildInfo,
) -> Result<Result<StoredCommit, String>, Error> {
    let id = &info.source_revision;
    Ok(match repository.find_commit(id)? {
        None => Err(format!(
            "BUILD_INFO.json names the commit {id}, which the source root does not have; fetch it, if it should be there"
        )),
        Some(commit) if commit.time().to_string() != info.built_at => {
            Err(format!("the built_at of BUILD_INFO.json is not the time of the commit {id:.12}"))
        }
        Some(commit) => Ok(commit),
    })
}

fn recompile(
    repository: &Repository,
    info: &BuildInfo,
    sbom: Option<&Sbom>,
    inventory: &Inventory,
    report: &mut Verification,
) -> Result<(), Error> {
    let place = format!("the commit {:.12}", info.source_revision);
    let id = &info.source_revision;
    let revision = info.channel.as_ref().map_or(id.clone(), |name| format!("@{name}@{{{id}}}"));
    let ours = match Bundle::compile(repository, &revision) {
        Ok(ours) => ours,
        Err(
            error @ (Error::Review(Review::Invalid { .. })
            | Error::Git(Git::NoChannel { .. } | Git::Channel { .. })
            | Error::Request { .. }),
        ) => {
            report.add("source", Outcome::failed(format!("{place} gives no bundle: {error}")));
            return Ok(());
        }
        Err(error) => return Err(error),
    };
    let mut problems = Vec::new();
    if ours.info.source_sha256 != info.source_sha256 {
        problems.push(format!("the source_sha256 of BUILD_INFO.json is not that of {place}"));
    }
    if sbom.is_some_and(|it| {
        (&it.packages, &it.relationships) != (&ours.sbom.packages, &ours.sbom.relationships)
    }) {
        problems.push(format!("SBOM.spdx.json does not list the sources in {place}"));
    }
    let detail = format!("the sources in {place} have the recorded digest");
    report.add("source", Outcome::of(problems, detail));

    let wrong = info.artifacts.iter().filter(|(name, _)| {
        ours.info.artifacts.get(*name).is_none_or(|it| !inventory.has(name, it.sha256))
    });
    let missing = ours.info.artifacts.keys().filter(|name| !info.artifacts.contains_key(*name));
    let mut problems: Vec<_> = (wrong
        .map(|(name, _)| format!("{name} is not what {place} compiles to")))
    .chain(missing.map(|name| format!("{name} is in {place}, but not in the bundle")))
    .collect();
    if !problems.is_empty() && ours.info.toolchain != info.toolchain {
        problems
            .push("another version of voicemd made it; try that version's verify-release".into());
    }
    let detail = format!("all {} contexts compile again to the same bytes", ours.contexts());
    report.add("contexts", Outcome::of(problems, detail));
    Ok(())
}
