//! What every manifest must have: the constraints of the published schema, as types.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;
use voicemd_core::Sha256;
use voicemd_text::parse_json;

use crate::json;

pub(super) const SCHEMA: &str = "urn:voicemd:azure-voice-evidence:0.1";
pub(super) const MANIFEST: &str = "manifest.json";
pub(super) const CHECKSUMS: &str = "checksums.sha256";
const LANES: [&str; 4] =
    ["audio-completion", "realtime", "transcription", "transcribe-to-realtime"];

#[derive(Deserialize)]
pub(super) struct Manifest {
    pub(super) created_at: String,
    run_id: String,
    pub(super) lane: String,
    pub(super) deployment: String,
    pub(super) endpoint_sha256: Sha256,
    pub(super) scenario_id: Option<String>,
    pub(super) provider_model: Option<String>,
    pub(super) assertions: Assertions,
    pub(super) artifacts: BTreeMap<String, Artifact>,
    /// All the fields, since a manifest may have any others.
    #[serde(skip)]
    pub(super) whole: Value,
}

#[derive(Deserialize)]
pub(super) struct Assertions {
    pub(super) passed: bool,
    pub(super) checks: Vec<Check>,
}

#[derive(Deserialize)]
pub(super) struct Check {
    pub(super) id: String,
    pub(super) passed: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Artifact {
    pub(super) path: String,
    media_type: String,
    pub(super) bytes: u64,
    pub(super) sha256: Sha256,
}

impl Manifest {
    pub(super) fn parse(bytes: &[u8]) -> Result<Self, String> {
        let whole: Value = parse_json(bytes)?;
        if let Some(name) = json::secret_name(&whole) {
            return Err(format!("it has a field called `{name}`, which might hold a secret"));
        }
        let it = Self::deserialize(&whole).map_err(|error| error.to_string())?;
        let is_hash = |value: &Value| value.as_str().and_then(Sha256::parse).is_some();
        let has_length = |text: &str, most| (1..=most).contains(&text.chars().count());
        let constraints = [
            ("$schema", whole["$schema"] == SCHEMA),
            ("provider", whole["provider"] == "azure-openai"),
            ("lane", LANES.contains(&it.lane.as_str())),
            ("created_at", it.created_at.parse::<jiff::Timestamp>().is_ok()),
            ("run_id", has_length(&it.run_id, 320)),
            ("deployment", has_length(&it.deployment, 256)),
            ("voicemd_version", whole.get("voicemd_version").is_none_or(Value::is_string)),
            ("voice.applied", whole["voice"]["applied"].is_boolean()),
            ("voice.compiled_sha256", whole["voice"].get("compiled_sha256").is_none_or(is_hash)),
            ("voice.contract_sha256", whole["voice"].get("contract_sha256").is_none_or(is_hash)),
            ("request.sha256", is_hash(&whole["request"]["sha256"])),
            ("response", whole["response"].is_object()),
            ("timings_ms", whole["timings_ms"].is_object()),
            (
                "artifacts.checksums",
                it.artifacts.get("checksums").is_some_and(|it| it.path == CHECKSUMS),
            ),
            ("media_type", it.artifacts.values().all(|it| !it.media_type.is_empty())),
        ];
        match constraints.iter().find(|(_, holds)| !holds) {
            Some((field, _)) => {
                Err(format!("its `{field}` is missing, or is not as the schema has it"))
            }
            None => Ok(Self { whole, ..it }),
        }
    }
}
