//! The ecosystem's validators, on a release of the tiny workspace and on bundles, with one signer and with two.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

use super::Tally;
use crate::judges::Judges;
use crate::release::fixture;
use crate::repository::Repository;
use crate::workspace::{output, read, root, write};

/// A statement's file, and what cosign calls its type.
type Statement<'a> = (&'a str, &'static str);
const PROVENANCE: Statement<'_> = ("PROVENANCE.intoto.jsonl", "slsaprovenance1");
const STANDING: Statement<'_> = ("STANDING.intoto.jsonl", "urn:voicemd:standing:v1");

struct Subject<'a> {
    folder: PathBuf,
    artifact: &'a str,
    links: usize,
    source: &'a Repository,
    /// The public half of each key that signed it.
    keys: &'a [PathBuf],
    statements: &'a [Statement<'a>],
}

pub(super) fn check(ours: &Path, scratch: &Path) -> Result<Tally> {
    let judges = Judges::install()?;
    let [private, public] = fixture::keys(scratch, "key")?;
    let (sign_command, remote) = fixture::sign_command(scratch, "remote")?;
    let [_, stranger] = fixture::keys(scratch, "stranger")?;
    let second_signer =
        ["--sign-command", &sign_command, "--sign-command-key", &remote.to_string_lossy()];
    let both = [public, remote.clone()];
    let make = |source: &Repository, program: &Path, task: &[&str], signers: &[&str]| {
        let (mut command, out) = (source.command(program), scratch.join(task.concat()));
        command.args(task).arg("--sign-key").arg(&private).args(signers);
        output(command.arg("--out").arg(&out)).map(|_| out)
    };
    let workspace = fixture::workspace(&scratch.join("workspace"), "\"steady\"")?;
    let contracts = Repository::init(&scratch.join("contracts"))?;
    contracts.write("VOICE.md", &read(&root().join("crates/voicemd/templates/full.md"))?)?;
    contracts.write("équipe (un)/VOICE.md", "Be brief.")?;
    contracts.write(".voicemd/review.yaml", "fail_on: unclear\n")?;
    contracts.commit("Start")?;
    output(contracts.command(ours).args(["promote", "prod", "--reason=Start"]))?;

    let release = make(&workspace, &std::env::current_exe()?, &["release"], &second_signer)?;
    let [rebuilder, rebuilders_key] = fixture::keys(scratch, "rebuilder")?;
    let mut endorse = workspace.command(std::env::current_exe()?);
    output(endorse.args(["release", "--check"]).arg(&release).arg("--sign-key").arg(rebuilder))?;
    let mut names = fs::read_dir(&release)?.flatten().map(|entry| entry.file_name());
    let endorsement = names.find(|name| name.to_string_lossy().contains(".endorsement."));
    let endorsement = endorsement.context("there is no endorsement")?;

    let mut results = vec![interrupt(&workspace, scratch).context("an interrupted release")];
    for subject in [
        Subject {
            folder: release.clone(),
            artifact: "tiny-1.0.0-source.tar.gz",
            links: 2,
            source: &workspace,
            keys: &both,
            statements: &[PROVENANCE],
        },
        Subject {
            folder: make(&contracts, ours, &["bundle"], &[])?,
            artifact: "index.json",
            links: 0,
            source: &contracts,
            keys: &both[..1],
            statements: &[PROVENANCE],
        },
        Subject {
            folder: make(&contracts, ours, &["bundle", "@prod"], &second_signer)?,
            artifact: "contexts/selector=none.txt",
            links: 0,
            source: &contracts,
            keys: &both,
            statements: &[PROVENANCE, STANDING],
        },
    ] {
        let run = |command: &mut Command| output(command.current_dir(&subject.folder));
        let cosign = |(name, kind): Statement<'_>, key: &Path, file: &Path| {
            let mut cosign = judges.program("cosign", "cosign", "bin")?;
            cosign.args(["verify-blob-attestation", "--insecure-ignore-tlog"]);
            run(cosign.args(["--type", kind, "--signature", name, "--key"]).arg(key).arg(file))
        };
        let refuses = |verdict: Result<String>, why: &str| match verdict {
            Err(error) if error.to_string().contains(why) => Ok(String::new()),
            verdict => bail!("cosign should have said {why:?}: {verdict:?}"),
        };
        let tampered = scratch.join("tampered");
        write(&tampered, [fs::read(subject.folder.join(subject.artifact))?, vec![0]].concat())?;
        let mut verify = Command::new(ours.with_file_name("verify-release"));
        verify.arg("--source-root").arg(&subject.source.top);
        for key in subject.keys {
            verify.arg("--key").arg(key);
        }
        let links = run(judges.script("check_attestation.py").arg(".").args(subject.keys));
        let mut verdicts = vec![
            run(Command::new("sha256sum").args(["--check", "--strict", "SHA256SUMS"])),
            run(judges.command("pyspdxtools").args(["-i", "SBOM.spdx.json"])),
            run(judges.command("ntia-checker").arg("SBOM.spdx.json")),
            links.and_then(|count| {
                ensure!(count.trim() == subject.links.to_string(), "in-toto found {count} links");
                Ok(count)
            }),
            cosign(PROVENANCE, &subject.keys[0], Path::new("BUILD_INFO.json")),
            run(&mut verify),
        ];
        let artifact = Path::new(subject.artifact);
        for &statement in subject.statements {
            verdicts.extend(subject.keys.iter().map(|key| cosign(statement, key, artifact)));
            verdicts.extend([
                refuses(
                    cosign(statement, &subject.keys[0], &tampered),
                    "no matching subject digest",
                ),
                refuses(cosign(statement, &stranger, artifact), "signatures do not match"),
            ]);
        }
        if subject.folder == release {
            let endorsement = (&*endorsement.to_string_lossy(), "urn:voicemd:endorsement:v1");
            verdicts.extend([
                cosign(endorsement, &rebuilders_key, artifact),
                refuses(
                    cosign(endorsement, &rebuilders_key, &tampered),
                    "no matching subject digest",
                ),
                refuses(cosign(endorsement, &subject.keys[0], artifact), "signatures do not match"),
            ]);
        }
        results.extend(verdicts.into_iter().map(|verdict| verdict.map(drop)));
    }
    Ok(Tally::of(results))
}

/// Stopped in its second build, a release leaves nothing behind, not even its builds.
fn interrupt(workspace: &Repository, scratch: &Path) -> Result<()> {
    let temporary = scratch.join("interrupted");
    fs::create_dir(&temporary)?;
    let mut release = workspace.command(std::env::current_exe()?);
    release.env("TMPDIR", &temporary).arg("release").arg("--out").arg(temporary.join("out"));
    let mut child = release.stderr(Stdio::piped()).spawn()?;
    let mut lines =
        BufReader::new(child.stderr.take().context("no pipe")?).lines().map_while(Result::ok);
    lines.find(|line| line.starts_with("build-2: compiling")).context("it never got that far")?;
    output(Command::new("sh").arg("-c").arg(format!("kill {}", child.id())))?;
    let last = lines.last().unwrap_or_default();
    ensure!(child.wait()?.code() == Some(2) && last.contains("interrupted"), "it said: {last}");
    ensure!(fs::read_dir(&temporary)?.count() == 0, "it left files in {}", temporary.display());
    Ok(())
}
