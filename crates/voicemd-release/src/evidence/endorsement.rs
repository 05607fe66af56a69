//! A rebuilder's word that a release's commit gave the same bytes again: an in-toto Statement v1.
//!
//! It follows wholly from BUILD_INFO, so the verifier derives it again and compares.

use serde_json::{Value, json};
use voicemd_core::Sha256;

use super::build_info::BuildInfo;
use super::envelope::Envelope;
use super::provenance::{STATEMENT_TYPE, subjects};
use super::{Files, Signer};
use crate::names::Names;
use crate::{Error, SigningKey};

const PREDICATE_TYPE: &str = "urn:voicemd:endorsement:v1";

/// `itself` is the name and the digest of the file that holds `info`.
pub(crate) fn statement(info: &BuildInfo, itself: (&str, Sha256)) -> Value {
    json!({
        "_type": STATEMENT_TYPE,
        "subject": subjects(info, itself),
        "predicateType": PREDICATE_TYPE,
        "predicate": {
            "result": "reproduced",
            "package": info.package_name,
            "version": info.package_version,
            "target": info.target,
            "revision": info.source_revision,
            "source_sha256": info.source_sha256,
        },
    })
}

/// A file for each of `keys`, which endorses the release whose BUILD_INFO has this digest.
pub fn endorse(
    info: &BuildInfo,
    digest: Sha256,
    names: &Names,
    keys: &[SigningKey],
) -> Result<Files, Error> {
    let statement = statement(info, (&names.build_info, digest));
    let file = |key: &SigningKey| {
        let envelope = Envelope::seal(&statement, Signer::Keys(std::slice::from_ref(key)))?;
        Ok((names.endorsement(key.public().id()), envelope))
    };
    keys.iter().map(file).collect()
}
