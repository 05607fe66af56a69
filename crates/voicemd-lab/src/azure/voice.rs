//! The contract that a call is made under, and the instructions that come of it.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use voicemd_core::{
    Activation, Axis, CompileOptions, Context, Contract, Discovery, DiskTree, Format, Output,
    Selector, Sha256,
};
use voicemd_text::read_text;

use super::evidence::{Evidence, JSON, MARKDOWN, TEXT, label_of};
use super::example;
use crate::error::{Error, Result};
use crate::json;

const BUILT_IN: [(&str, &str); 3] = [
    ("incident_commander", example!("contracts/incident_commander/VOICE.md")),
    ("calm_support", example!("contracts/calm_support/VOICE.md")),
    ("executive_brief", example!("contracts/executive_brief/VOICE.md")),
];
const MAX_INSTRUCTION_CHARS: usize = 16_000;

/// Where a contract comes from.
pub enum VoiceFile {
    /// The program: a name and a text.
    BuiltIn(&'static str, &'static str),
    /// The disk.
    Stored(PathBuf),
}

impl VoiceFile {
    /// The built-in contract called `name`, or else the file, or the folder's VOICE.md.
    pub fn named(name: &Path) -> Result<Self> {
        if let Some(file) =
            Self::built_in().find(|it| Path::new(&it.label()) == name && !name.exists())
        {
            return Ok(file);
        }
        let path = if name.is_dir() { name.join("VOICE.md") } else { name.to_owned() };
        fs::canonicalize(&path).map(Self::Stored).map_err(|error| {
            Error::new(
                format!("cannot read {}: {error}", path.display()),
                format!("name a VOICE.md, or one of {}", BUILT_IN.map(|it| it.0).join(", ")),
            )
        })
    }

    pub(super) fn built_in() -> impl Iterator<Item = Self> {
        BUILT_IN.into_iter().map(|(name, text)| Self::BuiltIn(name, text))
    }

    /// The name of its folder.
    pub fn label(&self) -> String {
        match self {
            Self::BuiltIn(name, _) => (*name).to_owned(),
            Self::Stored(path) => {
                path.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy().into()
            }
        }
    }
}

/// One contract under one profile.
pub struct Voice {
    pub(super) label: String,
    pub(super) sha256: Sha256,
    context: Context,
    profile: String,
    origin: String,
    source: Vec<u8>,
    /// Relative to the root, so that no path of this machine is stored.
    sources: Vec<String>,
}

impl Voice {
    /// Reads nothing outside `root`, which is by default the file's folder, and inherits nothing.
    pub fn open(file: &VoiceFile, root: Option<&Path>, profile: &str) -> Result<Self> {
        let (contract, source, origin, root) = match file {
            VoiceFile::BuiltIn(name, text) => {
                let contract = Contract::from_sources([("VOICE.md".into(), Vec::from(*text))]);
                (contract, Vec::from(*text), format!("built-in:{name}"), PathBuf::new())
            }
            VoiceFile::Stored(path) => {
                let root = root.or(path.parent()).unwrap_or(path);
                let root = fs::canonicalize(root).map_err(|it| Error::reading(root, it))?;
                let mut discovery = Discovery::new(&root);
                (discovery.explicit, discovery.root) =
                    (Some(vec![path.clone()]), Some(root.clone()));
                let contract = discovery.load(&DiskTree)?;
                let source = fs::read(path).map_err(|it| Error::reading(path, it))?;
                let origin = label_of(path, &source);
                (contract, source, origin, root)
            }
        };
        // Every contract has a default, whether or not it names one.
        let named = Selector::default().with(Axis::Profile, profile);
        let is_implied = profile == "default" && !contract.defines(&named);
        let context = contract.select(&if is_implied { Selector::default() } else { named })?;
        let relative = |path: &Path| {
            path.strip_prefix(&root).unwrap_or(path).to_string_lossy().replace('\\', "/")
        };
        Ok(Self {
            label: file.label(),
            sha256: context.sha256()?,
            sources: contract.sources().iter().map(|it| relative(it.path())).collect(),
            profile: profile.to_owned(),
            context,
            origin,
            source,
        })
    }

    fn compile(&self, format: Format) -> Result<String> {
        let mut options = CompileOptions::default();
        (options.format, options.compact, options.max_chars) =
            (format, true, Some(MAX_INSTRUCTION_CHARS));
        Ok(self.context.compile(&options)?)
    }

    fn mode(&self) -> &str {
        let settings = self.context.selection().data.map("activation");
        settings.and_then(|it| it.text("mode")).unwrap_or("contextual")
    }

    /// Adds the contract as written and as resolved, and gives the fields that describe it.
    fn snapshot(&self, evidence: &mut Evidence) -> Result<Value> {
        evidence.file("voice_source", "voice.source.md", MARKDOWN, self.source.clone());
        evidence.file(
            "voice_resolved",
            "voice.resolved.json",
            JSON,
            self.compile(Format::CanonicalJson)?,
        );
        Ok(
            json!({"contract_sha256": self.sha256, "sources": self.sources, "profile": self.profile}),
        )
    }

    /// The record that the contract has no say in a raw transcript, and the check of that.
    pub(super) fn boundary(&self, evidence: &mut Evidence) -> Result<Value> {
        let mut output = Output::new("raw_data");
        output.is_exact = true;
        let applies = output.activation(&self.context.selection().data).applies();
        evidence.check("voicemd-not-applied-to-raw", !applies);
        let mut record = self.snapshot(evidence)?;
        json::merge(
            &mut record,
            json!({"applied": applies, "mode": self.mode(), "reason": "exact output required"}),
        );
        Ok(record)
    }

    pub(super) fn origin(&self) -> &str {
        &self.origin
    }

    /// Lints what was said, as one of the checks.
    pub(super) fn lint(&self, transcript: &str, evidence: &mut Evidence) {
        let findings = self.context.linter().lint(transcript);
        let is_clean = !findings.iter().any(|it| it.is_error());
        evidence.check("voicemd-lint-clean", is_clean);
        evidence.set(json!({"assertions": {"lint": {"clean": is_clean, "issues": findings}}}));
    }
}

/// What a speaking model is told: the application's rules, and under them the contract.
pub(super) struct Instructions<'a> {
    pub(super) text: String,
    voice: &'a Voice,
    reason: &'static str,
    compiled: String,
    base: String,
    base_origin: String,
}

impl<'a> Instructions<'a> {
    pub(super) fn new(voice: &'a Voice, base_file: Option<&Path>) -> Result<Self> {
        let reason = match Output::new("spoken").activation(&voice.context.selection().data) {
            Activation::Always => "always mode",
            decision if decision.applies() => "human-facing output kind: spoken",
            decision => {
                return Err(Error::new(
                    format!("the contract does not apply to speech ({})", decision.name()),
                    "set `activation.mode` to `contextual`, and do not exclude `spoken`",
                ));
            }
        };
        let (base, base_origin) = match base_file {
            None => (
                example!("base-instructions.txt").to_owned(),
                "built-in:base-instructions.txt".to_owned(),
            ),
            Some(path) => {
                let text = read_text(path, 1 << 20)?;
                let origin = label_of(path, text.as_bytes());
                (text, origin)
            }
        };
        let (base, compiled) = (base.trim().to_owned(), voice.compile(Format::Prompt)?);
        if base.is_empty() {
            return Err(Error::new(
                "the base instructions are empty",
                "write some, or leave the flag out",
            ));
        }
        let text = format!(
            "APPLICATION AUTHORITY (higher priority):\n{base}\n\nVOICEMD COMMUNICATION CONTRACT (lower priority):\n\
             What follows decides how you speak, and nothing else. Facts, safety, permissions, tools, quotations, \
             transcripts and required formats stay as the application has them.\n{compiled}"
        );
        if text.chars().count() > MAX_INSTRUCTION_CHARS {
            return Err(Error::new(
                format!(
                    "the base instructions and the contract are over {MAX_INSTRUCTION_CHARS} characters together"
                ),
                "shorten one of them",
            ));
        }
        Ok(Self { text, voice, reason, compiled, base, base_origin })
    }

    pub(super) fn record(&self, evidence: &mut Evidence) -> Result<()> {
        let snapshot = self.voice.snapshot(evidence)?;
        let mut file = |name, path, text: &str| evidence.file(name, path, TEXT, text);
        let compiled = file("voice_compiled", "voice.compiled.txt", &self.compiled);
        let base = file("base_instructions", "base-instructions.txt", &self.base);
        let whole = file("session_instructions", "session.instructions.txt", &self.text);
        evidence.set(json!({"voice": snapshot}));
        evidence.set(json!({
            "voice": {
                "applied": true,
                "label": self.voice.label,
                "source": self.voice.origin,
                "activation_mode": self.voice.mode(),
                "activation_reason": self.reason,
                "compiled_sha256": compiled,
            },
            "base_instructions": {"source": self.base_origin, "sha256": base},
            "request": {"instructions_sha256": whole},
        }));
        Ok(())
    }
}
