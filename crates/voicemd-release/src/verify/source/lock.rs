//! Holds the SBOM's crates to Cargo.lock.
//!
//! The lock also has the crates of tests, other platforms and unused features, so this cannot show
//! that the SBOM is complete. Only a rebuild can.

use std::collections::BTreeMap;

use crate::evidence::sbom::{Sbom, purl};
use crate::names::Names;
use crate::snapshot::lockfile::Lockfile;
use crate::verify::report::Outcome;

pub(super) fn check(sbom: Option<&Sbom>, lockfile: Option<Vec<u8>>, names: &Names) -> Outcome {
    let name = &names.sbom;
    let Some(sbom) = sbom else { return Outcome::skipped(format!("it needs {name}")) };
    let lockfile = lockfile.ok_or_else(|| "the source has no Cargo.lock".to_owned());
    let lockfile = match lockfile.and_then(|bytes| Lockfile::parse(&bytes)) {
        Ok(lockfile) => lockfile,
        Err(problem) => return Outcome::failed(problem),
    };
    let (mut crates, mut problems) = (BTreeMap::new(), Vec::new());
    for package in sbom.packages.iter().filter(|it| it.purl().starts_with("pkg:cargo/")) {
        let (own, version) = (&package.name, &package.version_info);
        match lockfile.get(own, version).filter(|_| package.purl() == purl("cargo", own, version)) {
            Some(locked) if locked.checksum == package.sha256() => {
                crates.insert(&package.id, (own, locked));
            }
            Some(_) => problems
                .push(format!("{name} and Cargo.lock differ on the checksum of {own} {version}")),
            None => problems.push(format!("{name} has {own} {version}, and Cargo.lock does not")),
        }
    }
    for relationship in &sbom.relationships {
        let (user, used) = match relationship.kind.as_str() {
            "BUILD_DEPENDENCY_OF" => (&relationship.to, &relationship.from),
            _ => (&relationship.from, &relationship.to),
        };
        if let Some((user, used)) = crates.get(user).zip(crates.get(used))
            && !user.1.depends_on(used.1)
        {
            problems.push(format!(
                "{name} says that {} uses {}, and Cargo.lock does not",
                user.0, used.0
            ));
        }
    }
    if crates.is_empty() && problems.is_empty() {
        problems.push(format!("{name} lists no crate"));
    }
    Outcome::of(problems, format!("the SBOM's {} crates are as Cargo.lock has them", crates.len()))
}
