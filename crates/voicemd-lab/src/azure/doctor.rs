//! Checks the settings, and calls no one.

use std::time::Duration;

use serde_json::{Value, json};

use super::{Lane, Voice, VoiceFile};
use crate::Environment;
use crate::error::Result;

/// The report, whose `ready` says whether every lane could be tried.
pub fn doctor(environment: &Environment) -> Result<Value> {
    let lanes = [Lane::Audio, Lane::Realtime, Lane::Transcribe, Lane::RealtimeMini];
    let deployments =
        lanes.iter().map(|lane| Ok((lane.name(), lane.deployment(None, environment)?)));
    let connections = lanes[..3].iter().map(|lane| {
        let found =
            lane.connection(environment, Duration::ZERO).map(|it| it.endpoint.fingerprint());
        (lane.name(), found.map(|it| json!({"api_key_configured": true, "endpoint_sha256": it})))
    });
    let contracts = VoiceFile::built_in().map(|file| {
        let found = Voice::open(&file, None, "default");
        (file.label(), found.map(|it| json!({"contract_sha256": it.sha256})))
    });
    let (connections, are_set) = section(connections, "configured");
    let (contracts, are_valid) = section(contracts, "valid");
    Ok(json!({
        "ready": are_set && are_valid,
        "connections": connections,
        "contracts": contracts,
        "deployments": deployments.collect::<Result<Value>>()?,
        "voicemd_version": env!("CARGO_PKG_VERSION"),
        "websockets_version": "built in",
    }))
}

fn section(
    findings: impl Iterator<Item = (impl Into<String>, Result<Value>)>,
    flag: &str,
) -> (Value, bool) {
    let mut all = true;
    let entries = findings.map(|(name, finding)| {
        let is_fine = finding.is_ok();
        let mut entry = finding.unwrap_or_else(|error| json!({"reason": error.to_string()}));
        entry[flag] = is_fine.into();
        all &= is_fine;
        (name, entry)
    });
    (entries.collect(), all)
}
