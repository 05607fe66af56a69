//! `verify-release`.

use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use anstyle::AnsiColor;
use voicemd_release::{PublicKey, Reason, Status, Verification, VerifyRequest};
use voicemd_text::{printable, some, write_versioned};

use crate::failure::Failure;
use crate::files::{absolute, destination, expand_home};
use crate::hints;
use crate::terminal::Output;
use crate::verdict::Verdict;

const EXAMPLES: &str = "Examples:
  verify-release dist --key public.pem --source-root .   everything, against a clone
  verify-release --only voicemd-TARGET.tar.gz            one download, beside its evidence

Exit status: 0 no check failed; 1 one did; 2 the checks could not be run.";

/// Check that a release or a bundle came from its commit, offline and without running any of it
#[derive(clap::Parser)]
#[command(name = "verify-release", version, after_help = EXAMPLES)]
pub(crate) struct VerifyRelease {
    /// The folder with the artifacts and their evidence [default: .]
    dir: Option<PathBuf>,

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
    channel: Option<String>,

    /// Require a signature by this Ed25519 key; if it is repeated, by each
    #[arg(long, value_name = "PUBLIC.pem")]
    key: Vec<PathBuf>,

    /// Check just this artifact, or this folder of a bundle, and the evidence; repeat it for several
    #[arg(long, value_name = "FILE")]
    only: Vec<PathBuf>,

    /// Print JSON, with every problem
    #[arg(long)]
    json: bool,
}

impl VerifyRelease {
    pub(crate) fn run(self, out: &mut Output) -> Result<Verdict, Failure> {
        let artifacts = self.distributions.as_ref().or(self.dir.as_ref());
        let mut request = VerifyRequest::default();
        request.distributions = artifacts.map_or(".".into(), |it| expand_home(it));
        request.metadata = self.metadata.or(self.dir).map(|it| expand_home(&it));
        request.source_root = self.source_root.map(|it| expand_home(&it));
        request.source_revision = self.source_revision;
        request.release_revision = self.release_revision;
        request.channel = self.channel;
        let keys = self.key.iter().map(|file| PublicKey::read(&expand_home(file)));
        request.keys = keys.collect::<Result<_, _>>()?;
        let only = self.only.iter().map(|file| name_in(&request.distributions, file));
        request.only = only.collect::<Result<_, _>>()?;

        let mut verification = voicemd_release::verify(&request)?;
        for check in &mut verification.checks {
            check.describe_with(hints::release::describe);
        }
        if self.json { write_versioned(&verification, out) } else { print(&verification, out) }?;
        Ok(Verdict::negative_if(!verification.passed))
    }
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

fn print(verification: &Verification, out: &mut Output) -> io::Result<()> {
    const MAX_SHOWN: usize = 5;
    for check in &verification.checks {
        let (word, color) = match check.status {
            Status::Passed => ("passed", AnsiColor::Green),
            Status::Failed => ("FAILED", AnsiColor::Red),
            Status::Skipped => ("not run", AnsiColor::Yellow),
        };
        let (style, detail) = (out.style(color.on_default()), printable(&check.detail));
        writeln!(out, "{style}{word:7}{style:#}  {:14}  {detail}", check.name)?;
        for problem in check.problems.iter().take(MAX_SHOWN).skip(1) {
            writeln!(out, "{:25}{}", "", printable(problem))?;
        }
        if let Some(more @ 1..) = check.problems.len().checked_sub(MAX_SHOWN) {
            writeln!(out, "{:25}and {more} more, which --json lists", "")?;
        }
    }
    writeln!(out)?;
    if !verification.left_out.is_empty() {
        writeln!(out, "Left out: {}", printable(&some(&verification.left_out, MAX_SHOWN)))?;
    }
    writeln!(out, "{}", printable(&verdict(verification)))?;
    match &verification.signers[..] {
        [] if verification.passed => {
            writeln!(out, "Without --key, this proves consistency, not who published it.")
        }
        [] => writeln!(out, "{}", advice(verification)),
        [key] => writeln!(out, "It was published by the holder of the key {key}."),
        keys => {
            let keys: Vec<_> = keys.iter().map(ToString::to_string).collect();
            writeln!(out, "It was published by the holders of the keys {}.", keys.join(" and "))
        }
    }
}

/// Not every failure is the publisher's or the network's.
fn advice(verification: &Verification) -> &'static str {
    let failed = || verification.checks.iter().filter(|it| it.status == Status::Failed);
    let just = |names: &[&str]| failed().all(|it| names.contains(&it.name));
    let are_missing = failed()
        .flat_map(|check| &check.reasons)
        .all(|reason| matches!(reason, Reason::Missing(_)));
    match verification.kind {
        None if are_missing => {
            "Is this the right folder? The four evidence files must lie beside the artifacts."
        }
        _ if are_missing => "Download what is missing, or name what you have with --only FILE.",
        _ if just(&["inventory"]) => {
            "Nothing vouches for the extra files. If they are yours, move them away, or use --only FILE."
        }
        _ if just(&["revision"]) => {
            "These files are of another commit or channel than the one that you asked for."
        }
        _ if just(&["source", "lockfile"]) => {
            "Do not use these files, unless it is your source root that is out of date or edited."
        }
        _ => "Do not use these files. Download them again; if it still fails, tell the publisher.",
    }
}

fn verdict(verification: &Verification) -> String {
    let Verification { package_name, package_version, target, source_revision, .. } = verification;
    let [name, version, target, commit] = [package_name, package_version, target, source_revision]
        .map(|it| it.as_deref().unwrap_or_default());
    let failed = verification.checks.iter().filter(|it| it.status == Status::Failed);
    match verification.kind {
        _ if !verification.passed => {
            format!("FAIL: {}", failed.map(|it| it.name).collect::<Vec<_>>().join(", "))
        }
        _ if let Some(channel) = &verification.channel => {
            format!("PASS: the contracts of @{channel}@{{{commit}}}")
        }
        Some("bundle") => format!("PASS: the contracts of the commit {commit}"),
        _ => format!("PASS: {name} {version} for {target}, of the commit {commit}"),
    }
}
