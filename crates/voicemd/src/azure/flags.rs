//! The flags that several of its commands share.

use std::path::{Path, PathBuf};

use clap::builder::{PathBufValueParser, TypedValueParser};
use voicemd_lab::Environment;
use voicemd_lab::azure::{
    DELAYS, Dictation, Lab, Pacing, Recording, Scenarios, Script, Speaker, Voice, VoiceFile,
};

use crate::failure::Failure;
use crate::files::expand_home;

pub(super) const ARTIFACTS: &str = ".voice/azure-voice-artifacts";

fn path() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| std::path::absolute(expand_home(&path)))
}

#[derive(clap::Args)]
pub(super) struct Running {
    /// A VOICE.md, or a built-in contract: calm_support, executive_brief or, by default, incident_commander
    #[arg(long, value_name = "FILE|NAME")]
    pub(super) voice: Option<PathBuf>,

    /// The folder in which its sources must lie [default: its own]
    #[arg(long, value_name = "DIR", value_parser = path())]
    voice_root: Option<PathBuf>,

    /// A profile that the contract defines
    #[arg(long, value_name = "NAME", default_value = "default")]
    profile: String,

    /// Where each run gets a folder
    #[arg(long, value_name = "DIR", default_value = ARTIFACTS, value_parser = path())]
    pub(super) output_root: PathBuf,

    /// The longest that a call may take, beyond the length of any recording; at most 300
    #[arg(long, value_name = "SECONDS", default_value_t = 90.0, allow_negative_numbers = true)]
    timeout_seconds: f64,
}

impl Running {
    pub(super) fn lab<'a>(&'a self, environment: &'a Environment) -> Result<Lab<'a>, Failure> {
        Ok(Lab::new(environment, &self.output_root, self.timeout_seconds)?)
    }

    pub(super) fn file(&self) -> Result<VoiceFile, Failure> {
        Ok(VoiceFile::named(&expand_home(
            self.voice.as_deref().unwrap_or("incident_commander".as_ref()),
        ))?)
    }

    pub(super) fn voice(&self) -> Result<Voice, Failure> {
        Ok(self.open(&self.file()?)?)
    }

    pub(super) fn open(&self, file: &VoiceFile) -> Result<Voice, voicemd_lab::Error> {
        Voice::open(file, self.voice_root.as_deref(), &self.profile)
    }
}

#[derive(clap::Args)]
pub(super) struct Speaking {
    /// The application's instructions, which outrank the contract, instead of the built-in ones
    #[arg(long, value_name = "FILE", value_parser = path())]
    base_instructions_file: Option<PathBuf>,

    /// One of Azure's voices
    #[arg(long, value_name = "NAME", default_value = "alloy")]
    acoustic_voice: String,
}

impl Speaking {
    pub(super) fn speaker<'a>(&'a self, voice: &'a Voice) -> Speaker<'a> {
        Speaker {
            voice,
            base_instructions: self.base_instructions_file.as_deref(),
            acoustic_voice: &self.acoustic_voice,
        }
    }
}

#[derive(clap::Args)]
pub(super) struct Prompting {
    /// The scenario's id
    #[arg(long, value_name = "ID", default_value = "degraded-service-en")]
    scenario: String,

    /// A file of scenarios, instead of the built-in one
    #[arg(long, value_name = "FILE", value_parser = path())]
    scenario_file: Option<PathBuf>,

    /// Say this instead of a scenario; the reply is then only linted
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    prompt: Option<String>,
}

impl Prompting {
    pub(super) fn scenarios(&self) -> Result<Scenarios, Failure> {
        Ok(Scenarios::read(self.scenario_file.as_deref())?)
    }

    pub(super) fn script(&self) -> Result<Script, Failure> {
        Ok(match &self.prompt {
            Some(prompt) => Script::custom(prompt)?,
            None => self.scenarios()?.script(&self.scenario)?,
        })
    }
}

#[derive(clap::Args)]
pub(super) struct Listening {
    /// A WAV of 24 kHz mono PCM16, of at most 300 seconds
    #[arg(long, value_name = "FILE")]
    input_audio: PathBuf,

    /// The language that is spoken, such as en
    #[arg(long, value_name = "TAG")]
    language: Option<String>,

    /// How long the model may wait for more sound before it writes
    #[arg(long, value_parser = DELAYS, default_value = "medium")]
    delay: String,

    /// Send the sound no faster than it was spoken
    #[arg(long)]
    pace_realtime: bool,

    /// The length of each segment, from 0.25 to 30
    #[arg(long, value_name = "SECONDS", default_value_t = 3.0)]
    commit_seconds: f64,

    /// The silence to send after the sound, from 100 to 5000
    #[arg(long, value_name = "MS", default_value_t = 1000)]
    flush_silence_ms: u32,
}

impl Listening {
    pub(super) fn dictation(&self) -> Result<Dictation, Failure> {
        let Self { pace_realtime, commit_seconds, flush_silence_ms, .. } = *self;
        let pacing = Pacing { pace_realtime, commit_seconds, flush_silence_ms };
        Ok(Dictation::read(
            &expand_home(&self.input_audio),
            self.language.as_deref(),
            &self.delay,
            pacing,
        )?)
    }
}

pub(super) fn recording(path: Option<&Path>) -> Result<Option<Recording>, Failure> {
    Ok(path.map(|path| Recording::read(&expand_home(path))).transpose()?)
}
