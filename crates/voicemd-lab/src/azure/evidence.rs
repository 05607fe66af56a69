//! Gathers the files and the manifest of one run, and stores them whole or not at all.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use voicemd_core::Sha256;
use voicemd_text::Scratch;

use super::manifest::{CHECKSUMS, MANIFEST, SCHEMA};
use super::resource::is_portable;
use super::verify::Run;
use crate::error::{Error, Result};
use crate::json;

pub(super) const MAX_INPUT_BYTES: u64 = 20 << 20;
pub(super) const MAX_AUDIO_BYTES: usize = 64 << 20;
pub(super) const TEXT: &str = "text/plain; charset=utf-8";
pub(super) const MARKDOWN: &str = "text/markdown; charset=utf-8";
pub(super) const JSON: &str = "application/json";
pub(super) const JSON_LINES: &str = "application/x-ndjson";
pub(super) const WAV: &str = "audio/wav";

pub(super) struct Evidence {
    manifest: Value,
    checks: Vec<Value>,
    /// By the artifact's name: its path, its hash and its content.
    files: BTreeMap<&'static str, (&'static str, Sha256, Vec<u8>)>,
}

/// A run's folder.
pub struct Stored {
    /// The path of its manifest.
    pub manifest: PathBuf,
    /// The ids of the checks that failed.
    pub failed: Vec<String>,
}

impl Evidence {
    pub(super) fn new(lane: &str, deployment: &str, endpoint: Sha256) -> Self {
        let manifest = json!({
            "$schema": SCHEMA,
            "provider": "azure-openai",
            "lane": lane,
            "deployment": deployment,
            "endpoint_sha256": endpoint,
            "scenario_id": null,
            "scenario_sha256": null,
            "voicemd_version": env!("CARGO_PKG_VERSION"),
        });
        Self { manifest, checks: Vec::new(), files: BTreeMap::new() }
    }

    /// Merges `fields` into the manifest.
    pub(super) fn set(&mut self, fields: Value) {
        json::merge(&mut self.manifest, fields);
    }

    pub(super) fn check(&mut self, id: &str, passed: bool) {
        self.checks.push(json!({"id": id, "passed": passed}));
    }

    pub(super) fn file(
        &mut self,
        name: &'static str,
        path: &'static str,
        media_type: &str,
        content: impl Into<Vec<u8>>,
    ) -> Sha256 {
        let content = content.into();
        let sha256 = Sha256::of(&content);
        let entry = json!({"path": path, "media_type": media_type, "bytes": content.len(), "sha256": sha256});
        self.set(json!({"artifacts": {name: entry}}));
        self.files.insert(name, (path, sha256, content));
        sha256
    }

    /// Writes a new folder under `root`, with `words` in its name, once it verifies.
    pub(super) fn store(mut self, root: &Path, words: [&str; 3]) -> Result<Stored> {
        let now = jiff::Timestamp::now();
        let stamp = format!("{now:.6}").replace(['-', ':'], "");
        let name = format!("{stamp}-{}-{:08x}", words.map(slug).join("-"), fastrand::u32(..));
        let failed = self.checks.iter().filter(|it| it["passed"] == false);
        let failed: Vec<_> = failed.filter_map(|it| Some(it["id"].as_str()?.to_owned())).collect();
        let sums: String =
            self.files.values().map(|(path, sha256, _)| format!("{sha256}  {path}\n")).collect();
        self.file("checksums", CHECKSUMS, TEXT, sums);
        self.set(json!({
            "created_at": format!("{now:.6}"),
            "run_id": name,
            "assertions": {"passed": failed.is_empty(), "checks": self.checks},
        }));

        let refuse = |error| Error::writing(root, error);
        // One level down, so that no reader of the root can find it half-written.
        let staging = Scratch::after_sweeping(root, Scratch::UNFINISHED).map_err(refuse)?;
        let draft = staging.path().join(&name);
        fs::create_dir(&draft).map_err(refuse)?;
        for (path, _, content) in self.files.values() {
            fs::write(draft.join(path), content).map_err(refuse)?;
        }
        let manifest = [json::canonical(&self.manifest), b"\n".into()].concat();
        fs::write(draft.join(MANIFEST), manifest).map_err(refuse)?;
        Run::verify(&draft.join(MANIFEST))?;
        fs::rename(draft, root.join(&name)).map_err(refuse)?;
        Ok(Stored { manifest: root.join(name).join(MANIFEST), failed })
    }
}

impl Stored {
    /// Removes a run that another now holds. If that fails, there are two sound runs.
    pub(super) fn discard(self) {
        _ = self.manifest.parent().map(fs::remove_dir_all);
    }
}

pub(super) fn require_writable(root: &Path) -> Result<()> {
    let probe = fs::create_dir_all(root).and_then(|()| tempfile::tempfile_in(root));
    probe.map(drop).map_err(|error| Error::writing(root, error))
}

/// A name for an input that says nothing of the folders of this machine.
pub(super) fn label_of(path: &Path, content: &[u8]) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    format!("external:{name}@sha256:{:.12}", Sha256::of(content))
}

fn slug(word: &str) -> String {
    let parts: Vec<_> = word.split(|c| !is_portable(c)).filter(|it| !it.is_empty()).collect();
    match parts.join("-").trim_matches(['-', '.', '_']) {
        "" => "run".to_owned(),
        slug => slug.chars().take(80).collect(),
    }
}
