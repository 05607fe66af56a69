//! `voicemd-azure`. Its flags, JSON and exit codes are those of the reference.

mod flags;
mod matrix;

use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use voicemd_core::Diagnostic;
use voicemd_lab::Environment;
use voicemd_lab::azure::{self, Lane, Stored};

use crate::failure::Failure;
use crate::files::{self, expand_home};
use crate::secrets::SecretOptions;
use crate::terminal::{self, Output};
use flags::{ARTIFACTS, Listening, Prompting, Running, Speaking};

const ABOUT: &str = "Example:
  voicemd-azure matrix --lanes realtime-mini && voicemd-azure verify

It reads AZURE_OPENAI_ENDPOINT and AZURE_OPENAI_API_KEY. Each call is billed by Azure.
Exit status: 0 fine; 1 could not do the job; 2 a check of the reply failed, or a flag is wrong.";

/// Hear a contract through Azure OpenAI's voice models, and keep evidence of each call
#[derive(clap::Parser)]
#[command(name = "voicemd-azure", version, args_override_self = true, infer_long_args = true, after_help = ABOUT)]
pub(crate) struct VoicemdAzure {
    #[command(subcommand)]
    command: Command,

    #[command(flatten)]
    pub(crate) secrets: SecretOptions,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Check the settings, without calling Azure
    #[command(after_help = "Example:\n  voicemd-azure --env-file ~/azure.env doctor")]
    Doctor,

    /// Get one spoken reply from a chat completion
    #[command(
        after_help = "Example:\n  voicemd-azure audio --voice calm_support --scenario degraded-service-en"
    )]
    Audio {
        /// [env: AZURE_OPENAI_AUDIO_DEPLOYMENT] [default: gpt-audio-1.5]
        #[arg(long, value_name = "NAME")]
        deployment: Option<String>,
        /// A WAV or an MP3 to send with the prompt
        #[arg(long, value_name = "FILE")]
        input_audio: Option<PathBuf>,
        #[command(flatten)]
        prompting: Prompting,
        #[command(flatten)]
        speaking: Speaking,
        #[command(flatten)]
        running: Running,
    },

    /// Get one spoken reply from a new session of the Realtime API
    #[command(
        after_help = "Example:\n  voicemd-azure realtime --mini --voice VOICE.md --profile spoken --prompt 'Is my order late?'"
    )]
    Realtime {
        /// [env: AZURE_OPENAI_REALTIME_DEPLOYMENT] [default: gpt-realtime-2.1]
        #[arg(long, value_name = "NAME")]
        deployment: Option<String>,
        /// Use the smaller model [env: AZURE_OPENAI_REALTIME_MINI_DEPLOYMENT] [default: gpt-realtime-2.1-mini]
        #[arg(long)]
        mini: bool,
        #[command(flatten)]
        prompting: Prompting,
        #[command(flatten)]
        speaking: Speaking,
        #[command(flatten)]
        running: Running,
    },

    /// Transcribe a WAV, with the contract off
    #[command(
        after_help = "Example:\n  voicemd-azure transcribe --input-audio call-24k.wav --language en"
    )]
    Transcribe {
        /// [env: AZURE_OPENAI_TRANSCRIBE_DEPLOYMENT] [default: gpt-live-transcribe]
        #[arg(long, value_name = "NAME")]
        deployment: Option<String>,
        #[command(flatten)]
        listening: Listening,
        #[command(flatten)]
        running: Running,
    },

    /// Transcribe a WAV, then answer it as untrusted speech under a contract
    #[command(
        after_help = "Example:\n  voicemd-azure showcase --input-audio call-24k.wav --voice executive_brief"
    )]
    Showcase {
        /// As --deployment of transcribe
        #[arg(long, value_name = "NAME")]
        transcribe_deployment: Option<String>,
        /// As --deployment of realtime
        #[arg(long, value_name = "NAME")]
        realtime_deployment: Option<String>,
        #[command(flatten)]
        listening: Listening,
        #[command(flatten)]
        speaking: Speaking,
        #[command(flatten)]
        running: Running,
    },

    Matrix(matrix::Matrix),

    /// Check stored evidence against its manifests, offline
    #[command(after_help = "Example:\n  voicemd-azure verify evidence/")]
    Verify {
        /// A folder of runs, one run, or its manifest
        #[arg(default_value = ARTIFACTS)]
        path: PathBuf,
    },

    /// Verify the runs, and write a page on which to hear them
    #[command(after_help = "Example:\n  voicemd-azure gallery --root evidence/")]
    Gallery {
        /// The folder of runs
        #[arg(long, value_name = "DIR", default_value = ARTIFACTS)]
        root: PathBuf,
        /// The page [default: index.html there]
        #[arg(long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
}

impl VoicemdAzure {
    /// The exit status.
    pub(crate) fn run(self, out: &mut Output) -> Result<u8, Failure> {
        let (report, status) = self.command.run(|| self.secrets.environment())?;
        writeln!(out, "{report:#}")?;
        Ok(status)
    }
}

impl Command {
    fn run(
        self,
        environment: impl Fn() -> Result<Environment, Failure>,
    ) -> Result<(Value, u8), Failure> {
        Ok(match self {
            Self::Doctor => {
                let report = azure::doctor(&environment()?)?;
                let status = u8::from(report["ready"] != true);
                (report, status)
            }
            Self::Audio { deployment, input_audio, prompting, speaking, running } => {
                let (voice, script) = (running.voice()?, prompting.script()?);
                let (speaker, recording) =
                    (speaking.speaker(&voice), flags::recording(input_audio.as_deref())?);
                outcome(running.lab(&environment()?)?.audio(
                    &speaker,
                    &script,
                    recording.as_ref(),
                    deployment.as_deref(),
                )?)
            }
            Self::Realtime { deployment, mini, prompting, speaking, running } => {
                let (voice, script) = (running.voice()?, prompting.script()?);
                let lane = if mini { Lane::RealtimeMini } else { Lane::Realtime };
                outcome(running.lab(&environment()?)?.realtime(
                    lane,
                    &speaking.speaker(&voice),
                    &script,
                    deployment.as_deref(),
                )?)
            }
            Self::Transcribe { deployment, listening, running } => {
                let (voice, dictation) = (running.voice()?, listening.dictation()?);
                outcome(running.lab(&environment()?)?.transcribe(
                    &voice,
                    &dictation,
                    deployment.as_deref(),
                )?)
            }
            Self::Showcase {
                transcribe_deployment,
                realtime_deployment,
                listening,
                speaking,
                running,
            } => {
                let (voice, dictation) = (running.voice()?, listening.dictation()?);
                let deployments =
                    [transcribe_deployment.as_deref(), realtime_deployment.as_deref()];
                outcome(running.lab(&environment()?)?.showcase(
                    &speaking.speaker(&voice),
                    &dictation,
                    deployments,
                )?)
            }
            Self::Matrix(matrix) => matrix.run(&environment()?)?,
            Self::Verify { path } => (azure::verify(&expand_home(&path))?, 0),
            Self::Gallery { root, output } => {
                (json!({"gallery": gallery(&root, output.as_deref())?}), 0)
            }
        })
    }
}

fn outcome(Stored { manifest, failed }: Stored) -> (Value, u8) {
    if !failed.is_empty() {
        let cause = format!("the reply fails these checks: {}", failed.join(", "));
        terminal::report(&[Diagnostic::warning(cause, "its transcript is beside the manifest")]);
    }
    let (word, status) =
        if failed.is_empty() { ("passed", 0) } else { ("completed_with_assertion_failures", 2) };
    (json!({"status": word, "manifest": manifest.to_string_lossy()}), status)
}

/// Writes the page, and gives its path.
fn gallery(root: &Path, output: Option<&Path>) -> Result<String, Failure> {
    let output = files::destination(output.unwrap_or(&root.join("index.html")))?;
    files::write(&output, &azure::gallery(&expand_home(root), &output)?)?;
    Ok(output.to_string_lossy().into())
}
