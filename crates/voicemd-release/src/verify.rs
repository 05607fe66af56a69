//! Checks a release or a bundle. Nothing in it is trusted, run or unpacked.

mod cross;
mod endorsements;
pub(crate) mod folder;
mod reason;
mod report;
mod revision;
mod signature;
mod source;
mod standing;

use std::path::PathBuf;

pub use reason::{Reason, RevisionRole};
pub use report::{Check, Status, Verification};

use crate::bundle::index::{INDEX, Index};
use crate::evidence::build_info::{BuildInfo, Kind};
use crate::evidence::envelope::Envelope;
use crate::evidence::standing::Predicate;
use crate::evidence::{checksums, json};
use crate::{Error, PublicKey};
use cross::Inventory;
use folder::Folder;
use report::Outcome;
use signature::Quorum;
use source::{SourceRoot, Stated};
use standing::{Asked, Attestation};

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
    /// Keys that must have signed its provenance, whatever the threshold. They count towards that.
    pub publishers: Vec<PublicKey>,
    /// How many different ones of all those keys must have signed it, if not all. With this or
    /// `publishers`, a key's endorsement of a release counts as its signature.
    pub threshold: Option<usize>,
    /// Whether it must be a bundle of a channel whose contracts are all approved. That takes a key
    /// or a source root. With `only`, just the contracts that those files belong to count.
    pub require_approved: bool,
    /// Check just these artifacts and the evidence. They are named as in the folder.
    pub only: Vec<String>,
}

impl VerifyRequest {
    /// Whether a key's endorsement of a release counts as its signature.
    #[doc(hidden)]
    #[must_use]
    pub fn takes_endorsements(&self) -> bool {
        self.threshold.is_some() || !self.publishers.is_empty()
    }
}

/// A verdict, and what was judged.
pub(crate) struct Examined {
    pub(crate) verification: Verification,
    pub(crate) info: Option<BuildInfo>,
    /// What a bundle says of its contracts' standing.
    pub(crate) stated: Option<Predicate>,
    /// Whether a trusted key or Git stands behind that.
    pub(crate) is_vouched_for: bool,
}

/// Runs every check that `request` allows. An error means that there is no verdict.
pub fn verify(request: &VerifyRequest) -> Result<Verification, Error> {
    Ok(examine(request, None)?.verification)
}

/// Runs the checks of [`verify`], and also returns what they read. `opened` names a contract that is
/// about to be served. If approval is required, that contract needs it even if `only` leaves it out.
pub(crate) fn examine(request: &VerifyRequest, opened: Option<&str>) -> Result<Examined, Error> {
    let mut quorum = Quorum::of(request)?;
    let root = request.source_root.as_deref().map(SourceRoot::open).transpose()?;
    let expected = revision::Expected::new(request, root.as_ref())?;
    let mut folder = Folder::open(request)?;
    let names = folder.names.clone();
    let listed = folder.evidence(&names.checksums, checksums::parse)?;
    let info = folder.evidence(&names.build_info, BuildInfo::parse)?;
    let sbom = folder.evidence(&names.sbom, json::parse)?;
    let envelope = folder.evidence(&names.provenance, Envelope::open)?;
    let links = folder.links(listed.as_ref().ok())?;
    // These are parsed before the inventory is taken, which then holds just those bytes to their digests.
    let (index, attestation) = match &info {
        Ok(info) if info.kind == Kind::Bundle => (
            Some(folder.evidence(INDEX, json::parse::<Index>)?),
            Attestation::read(&mut folder, info)?,
        ),
        _ => (None, None),
    };
    let mut endorsements = None;
    if let Some(info) = info.as_ref().ok().filter(|info| info.kind == Kind::Release) {
        folder.set_endorsements_apart(listed.as_ref().ok());
        (quorum.endorsers, endorsements) =
            endorsements::check(&mut folder, info, &quorum, !request.only.is_empty())?;
    }
    let inventory = Inventory::take(&folder, listed, &request.only)?;

    let mut report = Verification::new(info.as_ref().ok(), &inventory);
    report.add("checksums", inventory.check_files(&folder));
    report.add("inventory", inventory.check_extras(&folder));
    let info = match info {
        Ok(info) => info,
        Err(problem) => {
            report.add("build_info", Outcome::failed(problem));
            let later = ["sbom", "provenance", "signature", "revision", "source"];
            for name in later.into_iter().chain(request.require_approved.then_some("approved")) {
                report.add(name, Outcome::skipped(format!("it needs {}", names.build_info)));
            }
            return Ok(Examined {
                verification: report,
                info: None,
                stated: None,
                is_vouched_for: false,
            });
        }
    };
    report.add("build_info", inventory.check_build_info(&info, &names));
    report.add("sbom", cross::sbom(&sbom, &info, &names));
    report.add("provenance", inventory.check_provenance(&envelope, &info, &names));
    if let Some(index) = &index {
        report.add("index", inventory.check_index(index, &info));
    }
    if inventory.links().next().is_some() {
        report.add("links", signature::links(&links, &info, &quorum));
    }
    if let Some(outcome) = endorsements {
        report.endorsed_by.clone_from(&quorum.endorsers);
        report.add("endorsements", outcome);
    }
    let (signers, outcome) = signature::provenance(&envelope, &quorum, &names);
    report.add_signature(signers, outcome);
    if let Some(attestation) = &attestation {
        let index = index.iter().flatten().next();
        report.add("standing", standing::check(attestation, &info, index, &inventory, &quorum));
    }
    report.add("revision", expected.check(&info));
    let stated = attestation.iter().flatten().next().map(|attestation| Stated {
        predicate: &attestation.statement.predicate,
        is_required: request.require_approved,
    });
    match root {
        Some(root) => {
            root.check(&info, sbom.as_ref().ok(), stated, &folder, &inventory, &mut report)?;
        }
        None => report.add("source", Outcome::skipped(Reason::NoSourceRoot)),
    }
    if request.require_approved {
        let asked = Asked { only: &request.only, opened };
        let outcome =
            standing::check_approved(attestation.as_ref(), &info, index.as_ref(), &asked, &report);
        report.add("approved", outcome);
    }
    Ok(Examined {
        is_vouched_for: standing::is_vouched_for(&report),
        stated: attestation.and_then(Result::ok).map(|found| found.statement.predicate),
        verification: report,
        info: Some(info),
    })
}
