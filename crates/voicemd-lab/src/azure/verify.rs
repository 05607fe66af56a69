//! Checks that a run's files are those that its manifest describes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Component, Path, PathBuf};

use serde_json::{Value, json};
use voicemd_core::Sha256;
use voicemd_text::{decode_keeping_mark, read_bytes};

use super::evidence::MAX_AUDIO_BYTES;
use super::manifest::{Artifact, CHECKSUMS, MANIFEST, Manifest};
use super::scenario::Checks;
use super::wav::Wav;
use crate::error::{Error, Result};
use crate::{Mistake, json};

const MAX_MANIFEST_BYTES: u64 = 2 << 20;
/// For all the files of one run: its sound, and room for the rest.
const MAX_RUN_BYTES: u64 = MAX_AUDIO_BYTES as u64 + (32 << 20);
/// A field of the manifest, and the artifact that it is a hash of.
const LINKS: [(&str, &str); 11] = [
    ("/voice/contract_sha256", "voice_resolved"),
    ("/voice/compiled_sha256", "voice_compiled"),
    ("/base_instructions/sha256", "base_instructions"),
    ("/request/instructions_sha256", "session_instructions"),
    ("/response/transcript_sha256", "output_transcript"),
    ("/response/spoken_transcript_sha256", "output_transcript"),
    ("/response/rendered_transcript_sha256", "raw_transcript"),
    ("/response/raw_segments_sha256", "raw_transcript_segments"),
    ("/response/audio_sha256", "output_audio"),
    ("/response/audio_pcm_sha256", "output_audio"),
    ("/scenario_sha256", "scenario"),
];

/// Verifies a manifest, a run's folder, or each run in a folder, and gives the report.
pub fn verify(path: &Path) -> Result<Value> {
    let manifest = if path.is_dir() { path.join(MANIFEST) } else { path.to_owned() };
    if manifest.is_file() {
        return Ok(Run::verify(&manifest)?.report());
    }
    let results: Vec<_> =
        runs_in(path)?.iter().map(|it| Ok(Run::verify(it)?.report())).collect::<Result<_>>()?;
    Ok(json!({"status": "verified", "manifests": results.len(), "results": results}))
}

/// The manifest of each run directly under `root`, including one that has gone missing.
pub(super) fn runs_in(root: &Path) -> Result<Vec<PathBuf>> {
    let none = || Error::from(Mistake::NoEvidence(root.to_owned()));
    let entries = fs::read_dir(root).and_then(Iterator::collect::<std::io::Result<Vec<_>>>);
    let entries = entries
        .map_err(|error| if root.exists() { Error::reading(root, error) } else { none() })?;
    let is_run = |folder: &PathBuf| [MANIFEST, CHECKSUMS].iter().any(|it| folder.join(it).exists());
    let mut runs: Vec<_> =
        entries.iter().map(|it| it.path()).filter(is_run).map(|it| it.join(MANIFEST)).collect();
    runs.sort();
    if runs.is_empty() { Err(none()) } else { Ok(runs) }
}

/// A run that has verified.
pub(super) struct Run {
    pub(super) path: PathBuf,
    pub(super) manifest: Manifest,
    /// By the artifact's name.
    contents: BTreeMap<String, Vec<u8>>,
}

impl Run {
    pub(super) fn verify(path: &Path) -> Result<Self> {
        Self::open(path).and_then(|run| run.cross_check().map(|()| run)).map_err(|fault| {
            Error::new(
                format!("{} does not verify: {fault}", path.display()),
                "do not rely on this run; restore it from a copy, or make it again",
            )
        })
    }

    fn open(path: &Path) -> Result<Self, String> {
        if !path.is_file() {
            return Err("it is missing".into());
        }
        let manifest =
            Manifest::parse(&read_bytes(path, MAX_MANIFEST_BYTES).map_err(|it| it.message)?)?;
        let sizes = manifest.artifacts.values().map(|it| it.bytes);
        if sizes.fold(0, u64::saturating_add) > MAX_RUN_BYTES {
            return Err(format!("its files are over {} MiB", MAX_RUN_BYTES >> 20));
        }
        let mut paths = BTreeSet::new();
        let read = |(name, artifact): (&String, &Artifact)| {
            let content = match paths.insert(PathBuf::from(&artifact.path)) {
                true => content_of(artifact, &path.with_file_name("")),
                false => Err("is listed twice"),
            };
            Ok((name.clone(), content.map_err(|fault| format!("{} {fault}", artifact.path))?))
        };
        let contents = manifest.artifacts.iter().map(read).collect::<Result<_, String>>()?;
        Ok(Self { path: path.to_owned(), manifest, contents })
    }

    fn cross_check(&self) -> Result<(), String> {
        let Manifest { artifacts, assertions, whole, .. } = &self.manifest;
        let sums = self.text("checksums")?.unwrap_or_default();
        let mut listed: Vec<_> = sums.lines().map(str::to_owned).collect();
        let others = artifacts.values().filter(|it| it.path != CHECKSUMS);
        let mut expected: Vec<_> = others.map(|it| format!("{}  {}", it.sha256, it.path)).collect();
        [&mut listed, &mut expected].into_iter().for_each(|lines| lines.sort());
        if listed != expected {
            return Err(format!("{CHECKSUMS} does not list just the manifest's files"));
        }

        for (field, name) in LINKS {
            let claimed = whole.pointer(field).filter(|it| !(it.is_null() && name == "scenario"));
            if claimed.is_some_and(|it| {
                self.digest(field, name).is_none_or(|actual| *it != json!(actual))
            }) {
                return Err(format!("its {field} is not the hash of its {name}"));
            }
        }

        if assertions.passed != assertions.checks.iter().all(|it| it.passed) {
            return Err("its verdict is not that of its checks".into());
        }
        let scenario = self.contents.get("scenario").and_then(|it| serde_json::from_slice(it).ok());
        // A scenario from another writer may have a pattern that we cannot run.
        let checks = scenario.and_then(|it| Checks::of(&it).ok());
        let said = self.text("output_transcript")?.unwrap_or_default();
        for (id, passed) in checks.iter().flat_map(|it| it.run(said)) {
            if !assertions.checks.iter().any(|it| it.id == id && it.passed == passed) {
                return Err(format!("its check `{id}` is not what the transcript gives"));
            }
        }
        Ok(())
    }

    /// What `field` should hold.
    fn digest(&self, field: &str, name: &str) -> Option<Sha256> {
        let content = self.contents.get(name)?;
        match field {
            "/response/audio_pcm_sha256" => {
                Some(Sha256::of(&content[Wav::parse(content).ok()?.data]))
            }
            "/response/raw_segments_sha256" => {
                let lines = serde_json::Deserializer::from_slice(content).into_iter::<Value>();
                let texts = lines.map(|line| line.ok()?.get("text").cloned());
                Some(json::sha256(&texts.collect::<Option<Vec<_>>>()?))
            }
            _ => Some(self.manifest.artifacts[name].sha256),
        }
    }

    pub(super) fn text(&self, name: &str) -> Result<Option<&str>, String> {
        let text = self.contents.get(name).map(|bytes| decode_keeping_mark(bytes));
        text.transpose().map_err(|fault| fault.message(format_args!("its `{name}`")))
    }

    fn report(&self) -> Value {
        let Manifest { lane, deployment, artifacts, .. } = &self.manifest;
        let entry = |it: &Artifact| json!({"bytes": it.bytes, "sha256": it.sha256});
        json!({
            "status": "verified",
            "manifest": self.path.file_name().map(|it| it.to_string_lossy()),
            "run": self.path.parent().and_then(Path::file_name).map(|it| it.to_string_lossy()),
            "lane": lane,
            "deployment": deployment,
            "artifacts": artifacts.iter().map(|(name, it)| (name, entry(it))).collect::<Value>(),
        })
    }
}

fn content_of(artifact: &Artifact, folder: &Path) -> Result<Vec<u8>, &'static str> {
    let mut path = folder.to_owned();
    for part in Path::new(&artifact.path).components() {
        path.push(part);
        if !matches!(part, Component::Normal(_)) || path.is_symlink() {
            return Err("is a link, or lies outside the run's folder");
        }
    }
    match path.metadata().ok().filter(|it| it.is_file()).map(|it| it.len()) {
        None => Err("is missing"),
        Some(size) if size != artifact.bytes => Err("has changed in size"),
        Some(size) => {
            let content = read_bytes(&path, size).map_err(|_| "cannot be read")?;
            (Sha256::of(&content) == artifact.sha256).then_some(content).ok_or("has changed")
        }
    }
}
