//! Evidence that some files came from one commit: checksums, BUILD_INFO, an SPDX SBOM and in-toto
//! provenance.
//!
//! [`verify`] checks a bundle of contracts or a release of programs,
//! without running or unpacking anything in it.

mod bundle;
mod digest;
mod error;
mod evidence;
mod key;
mod names;
mod open_bundle;
mod publish;
mod snapshot;
mod verify;

pub use error::Error;
pub use key::PublicKey;
pub use verify::{Check, Status, Verification, VerifyRequest, verify};

// For the programs, and no stable interface.
#[doc(hidden)]
pub use {
    bundle::{Bundle, SealedBundle},
    error::Mistake,
    key::{SignCommand, SigningKey},
    open_bundle::{BundledContract, ExaminedBundle},
    verify::{Reason, RevisionRole},
};

/// What `cargo xtask release` shares with this crate. The files that it writes are a stable
/// interface; these items are not.
#[doc(hidden)]
pub mod authoring {
    pub use crate::evidence::build_info::{Build, BuildInfo, Kind, Tool, digests};
    pub use crate::evidence::endorsement::endorse;
    pub use crate::evidence::envelope::Envelope;
    pub use crate::evidence::json::{first_difference, parse};
    pub use crate::evidence::sbom::{Package, Relationship, Sbom};
    pub use crate::evidence::{Files, Signer, seal};
    pub use crate::names::{Names, is_link, source_archive};
    pub use crate::publish::{publish, require_vacant};
    pub use crate::snapshot::lockfile::Lockfile;
    pub use crate::snapshot::{Snapshot, is_in_snapshot};
}
