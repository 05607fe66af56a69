//! The four evidence files, and the order in which they are written.

pub(crate) mod build_info;
pub(crate) mod checksums;
pub(crate) mod endorsement;
pub(crate) mod envelope;
pub(crate) mod json;
pub(crate) mod provenance;
pub(crate) mod sbom;
pub(crate) mod standing;

use std::collections::BTreeMap;

use voicemd_core::Sha256;

use crate::names::Names;
use crate::{Error, SigningKey};
use build_info::{BuildInfo, digests};
use envelope::{Envelope, Signature};
use sbom::Sbom;

/// Evidence is parsed in memory, so a larger file is neither written nor read.
pub(crate) const MAX_EVIDENCE_BYTES: u64 = 128 << 20;

/// Files by their name in the output folder.
pub type Files = BTreeMap<String, Vec<u8>>;

/// Where the signatures of the provenance come from.
pub enum Signer<'a> {
    /// Each of these keys.
    Keys(&'a [SigningKey]),
    /// Another release, which this one is to be compared with.
    Copied(Vec<Signature>),
}

/// The evidence for the artifacts that `info` lists. Each file names only what comes before it: the
/// SBOM, BUILD_INFO, the links, the provenance, the checksums.
pub fn seal(
    mut info: BuildInfo,
    sbom: &Sbom,
    links: Files,
    signer: Signer<'_>,
    names: &Names,
) -> Result<Files, Error> {
    let mut files = Files::from([(names.sbom.clone(), json::pretty(sbom))]);
    info.release_metadata = digests(&files);
    let written = json::pretty(&info);
    let statement =
        provenance::statement(&info, (&names.build_info, Sha256::of(&written)), &digests(&links));
    files.insert(names.build_info.clone(), written);
    files.extend(links);
    files.insert(names.provenance.clone(), Envelope::seal(&statement, signer)?);

    let mut listed = digests(&files);
    listed.append(&mut info.artifacts);
    files.insert(names.checksums.clone(), checksums::write(&listed));
    require_readable(&files)?;
    Ok(files)
}

/// Refuses evidence that is too large for the verifier.
pub(crate) fn require_readable(files: &Files) -> Result<(), Error> {
    match files.iter().find(|(_, content)| content.len() as u64 > MAX_EVIDENCE_BYTES) {
        Some((name, _)) => Err(Error::request(
            format!("{name} would have more than {MAX_EVIDENCE_BYTES} bytes, too many to verify"),
            "leave some contracts out, with `ignore` in .voicemd/review.yaml",
        )),
        None => Ok(()),
    }
}
