//! The signature on the provenance, and the signed link of each build.

use std::fmt::Display;

use serde::Deserialize;
use serde_json::Value;
use voicemd_core::Sha256;

use super::folder::Parsed;
use super::reason::Reason;
use super::report::Outcome;
use crate::PublicKey;
use crate::evidence::build_info::BuildInfo;
use crate::evidence::envelope::Envelope;
use crate::evidence::json;
use crate::names::Names;

pub(super) fn envelope(
    envelope: &Parsed<(Envelope, Vec<u8>)>,
    keys: &[&PublicKey],
    names: &Names,
) -> Outcome {
    let name = &names.provenance;
    let (envelope, payload) = match (keys, envelope) {
        ([], Ok((envelope, _))) if envelope.signatures.is_empty() => {
            return Outcome::skipped(Reason::NoKeyOrSignature);
        }
        ([], _) => return Outcome::skipped(Reason::NoKey),
        (_, Err(problem)) => return Outcome::failed(problem.clone()),
        (_, Ok(opened)) => opened,
    };
    if envelope.signatures.is_empty() {
        return Outcome::failed(format!("{name} has no signature"));
    }
    let named = envelope.signatures.iter().map(|signature| &signature.keyid);
    let problem = |key: &&PublicKey| {
        let id = key.id().to_string();
        if named.clone().any(|named| *named == id) {
            format!("{name} is not what this key signed, {id:.12}")
        } else {
            format!("{name} names {}, not this key, {id:.12}", the_keys(named.clone()))
        }
    };
    let unsigned = keys.iter().filter(|key| !envelope.is_signed_by(key, payload));
    let signers = the_keys(keys.iter().map(|key| key.id()));
    Outcome::of(unsigned.map(problem), format!("{signers} signed the provenance"))
}

fn the_keys(ids: impl Iterator<Item: Display>) -> String {
    let ids: Vec<_> = ids.map(|id| format!("{id:.12}")).collect();
    format!("the {} {}", if ids.len() == 1 { "key" } else { "keys" }, ids.join(" and "))
}

/// An in-toto link.
#[derive(Deserialize)]
pub(super) struct Link {
    signatures: Vec<LinkSignature>,
    signed: Value,
}

#[derive(Deserialize)]
struct LinkSignature {
    sig: String,
}

impl Link {
    fn is_signed_by(&self, key: &PublicKey) -> bool {
        // in-toto's canonical JSON differs from this only for characters that no link of ours has.
        let mut signed = self.signed.clone();
        signed.sort_all_objects();
        let signed = json::compact(&signed);
        let bytes = |hex: &str| {
            let halves = hex.split_at_checked(64)?;
            Some([halves.0, halves.1].map(Sha256::parse))
                .and_then(|[r, s]| Some([<[u8; 32]>::from(r?), s?.into()].concat()))
        };
        let mut signatures = self.signatures.iter().filter_map(|it| bytes(&it.sig));
        signatures.any(|signature| key.signed(&signed, &signature))
    }
}

pub(super) fn links(
    links: &[(String, Parsed<Link>)],
    info: &BuildInfo,
    keys: &[&PublicKey],
) -> Outcome {
    if links.is_empty() {
        return Outcome::skipped("they are not here");
    }
    let judge = |(name, link): &(String, Parsed<Link>)| -> Parsed<()> {
        let link = link.as_ref().map_err(Reason::clone)?;
        let build = info.builds.iter().find(|build| link.signed["name"] == build.name);
        let source = &link.signed["materials"]["source"]["sha256"];
        if build.is_none_or(|it| link.signed["products"] != serde_json::json!(it.artifacts))
            || *source != info.source_sha256.to_string()
        {
            return Err(format!("{name} is not of either build of this release").into());
        }
        match keys.iter().find(|key| !link.is_signed_by(key)) {
            Some(key) => Err(format!("{name} is not signed by this key, {:.12}", key.id()).into()),
            None => Ok(()),
        }
    };
    let signed = match keys {
        [] => "",
        [_] => ", and this key signed them",
        _ => ", and each key signed them",
    };
    let detail = format!("{} links match the source and the artifacts{signed}", links.len());
    Outcome::of(links.iter().filter_map(|link| judge(link).err()), detail)
}
