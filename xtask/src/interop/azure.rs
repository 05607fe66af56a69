//! Both `voicemd-azure` programs call one stand-in, and each verifies the other's evidence.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use voicemd_stand_in::{KEY, StandIn, wav};

use super::Tally;
use super::jobs::Rivals;
use crate::judges::Judges;
use crate::workspace::{output, read, root, write};

const REPLY: &str = "Checkout is degraded. The release is paused. <img src=x onerror=alert(1)>";
const LANES: [&str; 6] = [
    "audio",
    "audio --prompt Hello --input-audio call.wav",
    "realtime",
    "realtime --mini --scenario degraded-service-es",
    "transcribe --input-audio call.wav --commit-seconds 0.5",
    "showcase --input-audio call.wav",
];

struct Lab<'a> {
    programs: [PathBuf; 2],
    provider: StandIn,
    folder: &'a Path,
}

pub(super) fn check(rivals: &Rivals<'_>) -> Result<Tally> {
    let folder = &rivals.scratch.join("azure");
    write(&folder.join("call.wav"), wav(24_000, 1, 1_200))?;
    let programs =
        [&rivals.ours, &rivals.reference.program()].map(|it| it.with_file_name("voicemd-azure"));
    let lab = Lab { programs, provider: StandIn::start(|_| REPLY.to_owned())?, folder };

    let mut results: Vec<_> =
        LANES.iter().map(|lane| lab.compare(lane).context(format!("`{lane}`"))).collect();
    results.extend([lab.play_gallery(), reads_its_corpus(rivals)]);
    Ok(Tally::of(results))
}

impl Lab<'_> {
    fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder).env_clear().env("HOME", self.folder);
        command.env("SSL_CERT_FILE", self.provider.authority());
        command.env("AZURE_OPENAI_ENDPOINT", self.provider.url("https"));
        command.env("AZURE_OPENAI_API_KEY", KEY);
        command
    }

    fn compare(&self, lane: &str) -> Result<()> {
        let (ours, theirs) = (self.run(0, lane)?, self.run(1, lane)?);
        ensure!(ours.0 == theirs.0, "we exit with {:?}, and it with {:?}", ours.0, theirs.0);
        let [our_manifest, their_manifest] =
            [read(&ours.1)?, read(&theirs.1)?].map(|text| serde_json::from_str::<Value>(&text));
        let missing = lacks(&our_manifest?, &their_manifest?, "");
        ensure!(missing.is_empty(), "our manifest lacks {}", missing.join(", "));
        [ours.1, theirs.1].iter().try_for_each(|manifest| self.cross_verify(manifest))
    }

    /// The exit status, and the manifest.
    fn run(&self, program: usize, lane: &str) -> Result<(Option<i32>, PathBuf)> {
        let examples = root().join("examples/azure-voice");
        let mut command = self.command(&self.programs[program]);
        command.args(lane.split(' ')).args(["--output-root", ["ours", "theirs"][program]]);
        command.arg("--voice").arg(examples.join("contracts/incident_commander/VOICE.md"));
        if lane.starts_with("audio") || lane.starts_with("realtime") {
            command.arg("--scenario-file").arg(examples.join("scenarios.json"));
        }
        let done = command.output()?;
        let report: Value = serde_json::from_slice(&done.stdout)
            .with_context(|| format!("{command:?}: {}", String::from_utf8_lossy(&done.stderr)))?;
        Ok((done.status.code(), report["manifest"].as_str().context("no manifest")?.into()))
    }

    /// Both accept the run, and both refuse it while one bit of any of its files is flipped.
    fn cross_verify(&self, manifest: &Path) -> Result<()> {
        let run = manifest.parent().context("no folder")?;
        let verify = |program: &PathBuf| output(self.command(program).arg("verify").arg(manifest));
        self.programs.iter().try_for_each(|program| verify(program).map(drop))?;
        let edited = ["output.transcript.txt", "raw.transcript.txt", "output.wav", "scenario.json"];
        for file in edited.map(|name| run.join(name)).iter().filter(|it| it.exists()) {
            let mut bytes = fs::read(file)?;
            let original = bytes.clone();
            *bytes.last_mut().context("an empty file")? ^= 1;
            write(file, bytes)?;
            let fooled = self.programs.iter().find(|program| verify(program).is_ok());
            write(file, original)?;
            ensure!(fooled.is_none(), "{fooled:?} accepts an edit of {}", file.display());
        }
        Ok(())
    }

    fn play_gallery(&self) -> Result<()> {
        output(self.command(&self.programs[0]).args(["gallery", "--root", "ours"]))?;
        let mut browser = Judges::install()?.script("check_gallery.py");
        browser.arg(self.folder.join("ours/index.html")).arg(REPLY);
        output(browser.arg(root().join("target/screenshots"))).map(drop)
    }
}

/// The fields of `theirs` that `ours` does not have.
fn lacks(ours: &Value, theirs: &Value, path: &str) -> Vec<String> {
    let field = |(name, value): (&String, &Value)| match ours.get(name) {
        Some(found) => lacks(found, value, &format!("{path}/{name}")),
        None => vec![format!("{path}/{name}")],
    };
    theirs.as_object().into_iter().flatten().flat_map(field).collect()
}

fn reads_its_corpus(rivals: &Rivals<'_>) -> Result<()> {
    let corpus = rivals.reference.source("evals/prompts.jsonl");
    let mut run = Command::new(&rivals.ours);
    run.current_dir(rivals.scratch).env_clear().args(["eval", "run", "--dry-run", "--path"]);
    let said = output(run.arg(rivals.reference.source("VOICE.md")).arg("--cases").arg(&corpus))?;
    let cases = read(&corpus)?.lines().count();
    ensure!(said.contains(&format!(" {cases}")), "of {cases} cases, it says: {said}");
    Ok(())
}
