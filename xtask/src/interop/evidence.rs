//! The ecosystem's validators, on a release of the tiny workspace and on a bundle.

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

struct Subject<'a> {
    folder: PathBuf,
    artifact: &'a str,
    links: usize,
    source: Repository,
}

pub(super) fn check(ours: &Path, scratch: &Path) -> Result<Tally> {
    let judges = Judges::install()?;
    let [private, public] = fixture::keys(scratch, "key")?;
    let make = |source: &Repository, program: &Path, task: &str| {
        let out = scratch.join(task);
        output(
            source
                .command(program)
                .arg(task)
                .arg("--sign-key")
                .arg(&private)
                .arg("--out")
                .arg(&out),
        )?;
        anyhow::Ok(out)
    };
    let workspace = fixture::workspace(&scratch.join("workspace"), "\"steady\"")?;
    let contracts = Repository::init(&scratch.join("contracts"))?;
    contracts.write("VOICE.md", &read(&root().join("crates/voicemd/templates/full.md"))?)?;
    contracts.write("équipe (un)/VOICE.md", "Be brief.")?;
    contracts.commit("Start")?;

    let mut results = vec![interrupt(&workspace, scratch).context("an interrupted release")];
    let (release, bundle) = (
        make(&workspace, &std::env::current_exe()?, "release")?,
        make(&contracts, ours, "bundle")?,
    );
    for subject in [
        Subject {
            folder: release,
            artifact: "tiny-1.0.0-source.tar.gz",
            links: 2,
            source: workspace,
        },
        Subject { folder: bundle, artifact: "index.json", links: 0, source: contracts },
    ] {
        let run = |command: &mut Command| output(command.current_dir(&subject.folder));
        let cosign = |key: &Path, file: &Path| {
            let mut cosign = judges.program("cosign", "cosign", "bin")?;
            cosign.args([
                "verify-blob-attestation",
                "--type=slsaprovenance1",
                "--insecure-ignore-tlog",
            ]);
            run(cosign.arg("--signature=PROVENANCE.intoto.jsonl").arg("--key").arg(key).arg(file))
        };
        let refuses = |verdict: Result<String>, why: &str| match verdict {
            Err(error) if error.to_string().contains(why) => Ok(String::new()),
            verdict => bail!("cosign should have said {why:?}: {verdict:?}"),
        };
        let tampered = scratch.join("tampered");
        write(&tampered, [fs::read(subject.folder.join(subject.artifact))?, vec![0]].concat())?;
        let mut verify = Command::new(ours.with_file_name("verify-release"));
        verify.arg("--key").arg(&public).arg("--source-root").arg(&subject.source.top);
        let links = run(judges.script("check_attestation.py").arg(".").arg(&public));
        let verdicts = [
            run(Command::new("sha256sum").args(["--check", "--strict", "SHA256SUMS"])),
            run(judges.command("pyspdxtools").args(["-i", "SBOM.spdx.json"])),
            run(judges.command("ntia-checker").arg("SBOM.spdx.json")),
            links.and_then(|count| {
                ensure!(count.trim() == subject.links.to_string(), "in-toto found {count} links");
                Ok(count)
            }),
            cosign(&public, Path::new(subject.artifact)),
            cosign(&public, Path::new("BUILD_INFO.json")),
            refuses(cosign(&public, &tampered), "no matching subject digest"),
            refuses(
                cosign(&fixture::keys(scratch, "stranger")?[1], Path::new(subject.artifact)),
                "signatures do not match",
            ),
            run(&mut verify),
        ];
        results.extend(verdicts.map(|verdict| verdict.map(drop)));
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
