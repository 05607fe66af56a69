//! Checks a release or a bundle. Nothing in it is trusted, run or unpacked.

mod cross;
pub(crate) mod folder;
mod reason;
mod report;
mod revision;
mod signature;
mod source;

use std::collections::BTreeSet;
use std::path::PathBuf;

pub use reason::{Reason, RevisionRole};
pub use report::{Check, Status, Verification};

use crate::evidence::build_info::{BuildInfo, Kind};
use crate::evidence::envelope::Envelope;
use crate::evidence::{checksums, json};
use crate::{Error, PublicKey};
use cross::Inventory;
use folder::Folder;
use report::Outcome;
use source::SourceRoot;

/// What to check, and against what.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct VerifyRequest {
    /// The folder with the artifacts.
    pub distributions: PathBuf,
    /// The folder with the evidence, if that is another.
    pub metadata: Option<PathBuf>,
    /// A Git repository that has the commit, or the unpacked source archive.
    pub source_root: Option<PathBuf>,
    /// The commit that it must have been built from.
    pub source_revision: Option<String>,
    /// The commit that it must have been released from.
    pub release_revision: Option<String>,
    /// The channel that it must be a bundle of.
    pub channel: Option<String>,
    /// A key that must have signed it.
    pub key: Option<PublicKey>,
    /// Further keys, each of which must have signed it too.
    pub keys: Vec<PublicKey>,
    /// Check just these artifacts and the evidence. They are named as in the folder.
    pub only: Vec<String>,
}

impl VerifyRequest {
    /// The keys that must have signed, each once.
    fn signers(&self) -> Vec<&PublicKey> {
        let mut seen = BTreeSet::new();
        self.key.iter().chain(&self.keys).filter(|key| seen.insert(key.id())).collect()
    }
}

/// Runs every check that `request` allows. An error means that there is no verdict.
pub fn verify(request: &VerifyRequest) -> Result<Verification, Error> {
    Ok(examine(request)?.0)
}

/// The same, with the BUILD_INFO that was judged.
pub(crate) fn examine(request: &VerifyRequest) -> Result<(Verification, Option<BuildInfo>), Error> {
    let root = request.source_root.as_deref().map(SourceRoot::open).transpose()?;
    let expected = revision::Expected::new(request, root.as_ref())?;
    let mut folder = Folder::open(request)?;
    let names = folder.names.clone();
    let listed = folder.evidence(&names.checksums, checksums::parse)?;
    let info = folder.evidence(&names.build_info, BuildInfo::parse)?;
    let sbom = folder.evidence(&names.sbom, json::parse)?;
    let envelope = folder.evidence(&names.provenance, Envelope::open)?;
    let links = folder.links(listed.as_ref().ok())?;
    let inventory = Inventory::take(&folder, listed, &request.only)?;

    let mut report = Verification::new(info.as_ref().ok(), &inventory);
    report.add("checksums", inventory.check_files(&folder));
    report.add("inventory", inventory.check_extras(&folder));
    let info = match info {
        Ok(info) => info,
        Err(problem) => {
            report.add("build_info", Outcome::failed(problem));
            for name in ["sbom", "provenance", "signature", "revision", "source"] {
                report.add(name, Outcome::skipped(format!("it needs {}", names.build_info)));
            }
            return Ok((report, None));
        }
    };
    report.add("build_info", inventory.check_build_info(&info, &names));
    report.add("sbom", cross::sbom(&sbom, &info, &names));
    report.add("provenance", inventory.check_provenance(&envelope, &info, &names));
    if info.kind == Kind::Bundle {
        let index = folder.evidence(crate::bundle::index::INDEX, json::parse)?;
        report.add("index", inventory.check_index(&index, &info));
    }
    let keys = request.signers();
    if inventory.links().next().is_some() {
        report.add("links", signature::links(&links, &info, &keys));
    }
    report.add_signature(&keys, signature::envelope(&envelope, &keys, &names));
    report.add("revision", expected.check(&info));
    match root {
        Some(root) => root.check(&info, sbom.as_ref().ok(), &folder, &inventory, &mut report)?,
        None => report.add("source", Outcome::skipped(Reason::NoSourceRoot)),
    }
    Ok((report, Some(info)))
}
