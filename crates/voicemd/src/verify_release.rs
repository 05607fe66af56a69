//! `verify-release`.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anstyle::AnsiColor;
use voicemd_core::Sha256;
use voicemd_release::{Reason, Status, Verification, VerifyRequest};
use voicemd_text::{printable, some, write_versioned};

use crate::failure::Failure;
use crate::hints;
use crate::requirements::Requirements;
use crate::terminal::Output;
use crate::verdict::Verdict;

const EXAMPLES: &str = "Examples:
  verify-release dist --key public.pem --source-root .   everything, against a clone
  verify-release --only voicemd-TARGET.tar.gz            one download, beside its evidence
  verify-release policy --key a.pem --require-approved   a bundle with nothing unapproved
  verify-release dist --publisher p.pem --key a.pem --key b.pem --key c.pem --threshold 3   the publisher, and two of three rebuilders

Exit status: 0 no check failed; 1 one did; 2 the checks could not be run.";

/// Check that a release or a bundle came from its commit, offline and without running any of it
#[derive(clap::Parser)]
#[command(name = "verify-release", version, after_help = EXAMPLES)]
pub struct VerifyRelease {
    /// The folder with the artifacts and their evidence [default: .]
    dir: Option<PathBuf>,

    #[command(flatten)]
    requirements: Requirements,
}

impl VerifyRelease {
    /// Runs the checks, and prints them or why they could not be run.
    pub fn finish(self) -> ExitCode {
        crate::run(2, |out| Ok(self.run(out)? as u8))
    }

    fn run(self, out: &mut Output) -> Result<Verdict, Failure> {
        let request = self.requirements.request(self.dir.as_deref())?;
        let mut verification = voicemd_release::verify(&request)?;
        hints::release::name_flags(&mut verification);
        if self.requirements.json {
            write_versioned(&verification, out)?;
        } else {
            print(&verification, &request, &self.requirements.key_files(&request), out)?;
        }
        Ok(Verdict::negative_if(!verification.passed))
    }
}

fn print(
    verification: &Verification,
    request: &VerifyRequest,
    files: &BTreeMap<Sha256, &Path>,
    out: &mut Output,
) -> io::Result<()> {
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
    if !verification.endorsed_by.is_empty() {
        return say_who_vouched(verification, files, out);
    }
    match &verification.signers[..] {
        [] if verification.passed => {
            writeln!(out, "Without --key, this proves consistency, not who published it.")
        }
        [] => writeln!(out, "{}", advice(verification, request)),
        [key] => writeln!(out, "It was published by the holder of the key {key}."),
        keys => {
            let keys: Vec<_> = keys.iter().map(ToString::to_string).collect();
            writeln!(out, "It was published by the holders of the keys {}.", keys.join(" and "))
        }
    }
}

fn say_who_vouched(
    verification: &Verification,
    files: &BTreeMap<Sha256, &Path>,
    out: &mut Output,
) -> io::Result<()> {
    for (ids, deed) in [
        (&verification.signers, "published it"),
        (&verification.endorsed_by, "rebuilt it from that commit, and got the same bytes"),
    ] {
        for (id, file) in ids.iter().filter_map(|id| Some((id, files.get(id)?))) {
            let file = file.to_string_lossy();
            writeln!(out, "The holder of {} ({id:.12}) {deed}.", printable(&file))?;
        }
    }
    if verification.signers.is_empty() {
        writeln!(out, "None of these keys published it; --publisher would require that.")?;
    }
    Ok(())
}

/// Not every failure is the publisher's or the network's.
fn advice(verification: &Verification, request: &VerifyRequest) -> &'static str {
    let failed = || verification.checks.iter().filter(|it| it.status == Status::Failed);
    let just = |names: &[&str]| failed().all(|it| names.contains(&it.name));
    let reasons = || failed().flat_map(|check| &check.reasons);
    let are_missing = reasons().all(|reason| matches!(reason, Reason::Missing(_)));
    let endorsing_could_help = request.takes_endorsements()
        && !reasons().any(|reason| matches!(reason, Reason::NotAsSigned(_)));
    let is_only_endorsed = reasons().any(|reason| matches!(reason, Reason::OnlyEndorsed(_)));
    match verification.kind {
        None if are_missing => {
            "Is this the right folder? The four evidence files must lie beside the artifacts."
        }
        _ if are_missing => "Download what is missing, or name what you have with --only FILE.",
        _ if just(&["inventory"]) => {
            "Nothing vouches for the extra files. If they are yours, move them away, or use --only FILE."
        }
        _ if just(&["endorsements"]) => {
            "The release is intact, but a file beside it is no endorsement of it. Move that away."
        }
        _ if just(&["links", "signature"]) && is_only_endorsed => {
            "Do not use these files: they lack a signature that you asked for. An endorsement counts only with --threshold or --publisher, and never for a publisher's key."
        }
        Some("release") if just(&["links", "signature"]) && endorsing_could_help => {
            "Do not use these files: they lack a signature that you asked for. If a rebuilder endorsed them, put that endorsement beside them, as a plain file named KEY.endorsement.intoto.jsonl."
        }
        _ if just(&["revision"]) => {
            "These files are of another commit or channel than the one that you asked for."
        }
        _ if just(&["approved"]) => {
            "The files are intact, but not shown to be approved. `voicemd audit` lists what a channel has in force."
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
