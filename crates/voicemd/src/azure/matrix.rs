//! `voicemd-azure matrix`.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::{Value, json};
use voicemd_lab::Environment;
use voicemd_lab::azure::{Lane, VoiceFile};
use voicemd_text::{count, printable};

use super::flags::{self, Prompting, Running, Speaking};
use crate::failure::Failure;
use crate::terminal;

const LANES: [Lane; 3] = [Lane::Audio, Lane::Realtime, Lane::RealtimeMini];

/// Run one scenario under each contract of the scenario file, or just --voice, on each lane
#[derive(clap::Args)]
#[command(after_help = "Example:\n  voicemd-azure matrix --lanes audio realtime-mini --dry-run")]
pub(super) struct Matrix {
    /// The lanes to run
    #[arg(long, value_name = "LANE", num_args = 1.., default_values = LANES.map(Lane::name), value_parser = lane())]
    lanes: Vec<Lane>,

    /// Count the billable calls, and make none
    #[arg(long)]
    dry_run: bool,

    /// A WAV or an MP3, for the audio lane alone
    #[arg(long, value_name = "FILE")]
    input_audio: Option<PathBuf>,

    #[command(flatten)]
    prompting: Prompting,

    #[command(flatten)]
    speaking: Speaking,

    #[command(flatten)]
    running: Running,
}

fn lane() -> impl TypedValueParser<Value = Lane> {
    let named = |name: String| LANES.into_iter().find(|it| it.name() == name).ok_or("no such lane");
    PossibleValuesParser::new(LANES.map(Lane::name)).try_map(named)
}

impl Matrix {
    pub(super) fn run(self, environment: &Environment) -> Result<(Value, u8), Failure> {
        let (lab, script) = (self.running.lab(environment)?, self.prompting.script()?);
        let recording = flags::recording(self.input_audio.as_deref())?;
        let files = match self.running.voice {
            Some(_) => vec![self.running.file()?],
            None => self.prompting.scenarios()?.voices()?,
        };
        let calls = files.len() * self.lanes.len();
        terminal::note(&format!(
            "This matrix {} {}: {} on {}.",
            if self.dry_run { "would make" } else { "makes" },
            count(calls, "billable call"),
            count(files.len(), "contract"),
            count(self.lanes.len(), "lane"),
        ));
        if self.dry_run {
            return Ok((json!({"status": "dry_run", "billable_calls": calls}), 0));
        }

        let cell = |(file, lane): (&VoiceFile, Lane)| {
            let stored = self.running.open(file).and_then(|voice| {
                let speaker = self.speaking.speaker(&voice);
                match lane {
                    Lane::Audio => lab.audio(&speaker, &script, recording.as_ref(), None),
                    _ => lab.realtime(lane, &speaker, &script, None),
                }
            });
            let passed = stored.as_ref().is_ok_and(|it| it.failed.is_empty());
            let (lane, label) = (lane.name(), file.label());
            terminal::note(&format!(
                "{} {} on {lane}",
                if passed { "PASS" } else { "FAIL" },
                printable(&label)
            ));
            let (key, value) = match stored {
                Ok(stored) => ("manifest", stored.manifest.to_string_lossy().into()),
                Err(error) => {
                    let cause = error.to_string();
                    terminal::warn(error.into());
                    ("error", cause)
                }
            };
            json!({"lane": lane, "voice": label, key: value, "passed": passed})
        };
        let cells = files.iter().flat_map(|file| self.lanes.iter().map(move |lane| (file, *lane)));
        let results: Vec<_> = cells.map(cell).collect();
        let has_evidence = results.iter().any(|it| it.get("manifest").is_some());
        let gallery = has_evidence.then(|| super::gallery(&self.running.output_root, None));
        let gallery = gallery.and_then(|page| {
            page.map_err(|it| terminal::warn(it.about("no gallery was written"))).ok()
        });
        let (word, status) = if results.iter().all(|it| it["passed"] == true) {
            ("passed", 0)
        } else {
            ("failed", 2)
        };
        Ok((
            json!({"status": word, "billable_calls": calls, "results": results, "gallery": gallery}),
            status,
        ))
    }
}
