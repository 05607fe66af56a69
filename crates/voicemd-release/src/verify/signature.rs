//! The signature on the provenance, and the signed link of each build.

use serde::Deserialize;
use serde_json::Value;
use voicemd_core::Sha256;

use super::VerifyRequest;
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
    request: &VerifyRequest,
    names: &Names,
) -> Outcome {
    let name = &names.provenance;
    match (&request.key, envelope) {
        (None, Ok((envelope, _))) if envelope.signatures.is_empty() => {
            Outcome::skipped(Reason::NoKeyOrSignature)
        }
        (None, _) => Outcome::skipped(Reason::NoKey),
        (Some(_), Err(problem)) => Outcome::failed(problem.clone()),
        (Some(key), Ok((envelope, payload))) => {
            let id = key.id().to_string();
            let problem = match envelope.signatures.first() {
                None => Some(format!("{name} has no signature")),
                Some(_) if envelope.is_signed_by(key, payload) => None,
                Some(first) if first.keyid == id => {
                    Some(format!("{name} is not what this key signed"))
                }
                Some(first) => Some(format!(
                    "{name} names the key {:.12}, not this key, {id:.12}",
                    first.keyid
                )),
            };
            Outcome::of(problem, format!("the key {id:.12} signed the provenance"))
        }
    }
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
    key: Option<&PublicKey>,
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
        match key {
            Some(key) if !link.is_signed_by(key) => {
                Err(format!("{name} is not signed by this key").into())
            }
            _ => Ok(()),
        }
    };
    let signed = if key.is_some() { ", and this key signed them" } else { "" };
    let detail = format!("{} links match the source and the artifacts{signed}", links.len());
    Outcome::of(links.iter().filter_map(|link| judge(link).err()), detail)
}
