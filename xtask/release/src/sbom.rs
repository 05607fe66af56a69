//! The SBOM of a release.

use anyhow::{Context, Result, anyhow};
use voicemd_release::authoring::{
    BuildInfo, Lockfile, Package, Relationship, Sbom, source_archive,
};

use crate::build::Built;
use crate::{Plan, archive};

pub(crate) fn describe(plan: &Plan, built: &Built, info: &BuildInfo) -> Result<Sbom> {
    let crates = &built.crates;
    let lockfile = Lockfile::parse(plan.export.file("Cargo.lock")?).map_err(|it| anyhow!(it))?;
    let project = Package::supplier("Organization", &plan.settings.project);
    let entry = |it: &cargo_metadata::Package| {
        let version = it.version.to_string();
        let locked = lockfile
            .get(&it.name, &version)
            .with_context(|| format!("{} is not locked", it.name))?;
        let supplier = if it.source.is_some() { supplier(it) } else { project.clone() };
        let mut package = Package::new("cargo", &it.name, &version, &supplier, locked.checksum);
        package.license_declared = licence(it)?;
        package.license_concluded = package.license_declared.clone();
        anyhow::Ok(package)
    };
    let mut root = entry(crates.root())?;
    root.primary_package_purpose = "APPLICATION".into();
    let (mut packages, mut relationships) = (vec![root.clone()], Vec::new());

    let file = |name: &str, purpose: &str| {
        let sha256 = info.artifacts.get(name).map(|it| it.sha256);
        let mut package = Package::new("generic", name, &info.package_version, &project, sha256);
        (package.package_file_name, package.primary_package_purpose) =
            (Some(name.into()), purpose.into());
        (package.license_declared, package.license_concluded) =
            (root.license_declared.clone(), root.license_concluded.clone());
        package
    };
    let programs = file(&archive::name(plan).1, "ARCHIVE");
    let source = file(&source_archive(&info.package_name, &info.package_version).1, "SOURCE");
    relationships.push(Relationship::new(&root, "DISTRIBUTION_ARTIFACT", &programs));
    relationships.push(Relationship::new(&root, "GENERATED_FROM", &source));
    packages.extend([programs, source]);
    for packed in &built.packages {
        let archive = file(&packed.file, "ARCHIVE");
        for (owner, _) in crates.all().filter(|(it, _)| packed.crates.contains(&it.name)) {
            relationships.push(Relationship::new(
                &entry(owner)?,
                "DISTRIBUTION_ARTIFACT",
                &archive,
            ));
        }
        packages.push(archive);
    }

    for library in system_libraries(plan) {
        relationships.push(Relationship::new(&root, "STATIC_LINK", &library));
        packages.push(library);
    }
    for (it, is_linked) in crates.all().filter(|(it, _)| it.id != crates.root().id) {
        let mut package = entry(it)?;
        package.comment =
            (!is_linked).then(|| "Build-time only: it is not linked into the programs.".into());
        packages.push(package);
    }
    for (user, used, is_linked) in crates.uses() {
        relationships.push(match is_linked {
            true => Relationship::new(&entry(user)?, "DEPENDS_ON", &entry(used)?),
            false => Relationship::new(&entry(used)?, "BUILD_DEPENDENCY_OF", &entry(user)?),
        });
    }
    Ok(Sbom::new(info, packages, relationships))
}

/// What is linked statically, and is no crate.
pub(crate) fn system_libraries(plan: &Plan) -> Vec<Package> {
    let library = |name: &str, version: &str, supplier: &str, licence: &str, sha256| {
        let supplier = Package::supplier("Organization", supplier);
        let mut package = Package::new("generic", name, version, &supplier, sha256);
        (package.license_declared, package.license_concluded) = (licence.into(), licence.into());
        package
    };
    let (toolchain, c) = (&plan.toolchain, &plan.toolchain.c_library);
    let (supplier, licence) = match c.name.as_str() {
        "glibc" => ("The GNU Project", "LGPL-2.1-or-later"),
        "musl" => ("The musl project", "MIT"),
        _ => ("Microsoft Corporation", "NOASSERTION"),
    };
    let std = "(MIT OR Apache-2.0) AND Unicode-3.0";
    let libgcc = "GPL-3.0-or-later WITH GCC-exception-3.1";
    [library("rust-std", &plan.settings.rust, "The Rust Project", std, None)]
        .into_iter()
        .chain(
            toolchain.is_static.then(|| library(&c.name, &c.version, supplier, licence, c.sha256)),
        )
        .chain(
            toolchain
                .libgcc
                .iter()
                .map(|it| library("libgcc", it, "The GNU Project", libgcc, None)),
        )
        .collect()
}

pub(crate) fn licence(package: &cargo_metadata::Package) -> Result<String> {
    let (name, version) = (&package.name, &package.version);
    // The workspace's own crates are the publisher's to license.
    let declared = package.license.as_deref();
    if declared.is_none() && package.source.is_none() {
        return Ok("NOASSERTION".to_owned());
    }
    let declared = declared.with_context(|| {
        format!("{name} {version} has no `license`; use another version or crate")
    })?;
    let refuse =
        |error| anyhow!("the licence of {name} {version} is not an SPDX expression:\n{error}");
    let canonical = spdx::Expression::canonicalize(declared).map_err(refuse)?;
    let canonical = canonical.unwrap_or_else(|| declared.to_owned());
    spdx::Expression::parse(&canonical).map_err(refuse)?;
    Ok(canonical)
}

/// The first author; else the owner of the repository; else whoever maintains the crate.
fn supplier(package: &cargo_metadata::Package) -> String {
    const GROUPS: [&str; 7] =
        ["authors", "contributors", "developers", "inc", "maintainers", "project", "team"];
    let names = package.authors.iter().filter_map(|it| it.split('<').next()).map(str::trim);
    let owner = package.repository.as_deref().and_then(|url| url.split('/').nth(3));
    match (names.into_iter().find(|name| !name.is_empty()), owner.filter(|it| !it.is_empty())) {
        (Some(name), _) => {
            let is_group =
                name.to_lowercase().split([' ', '.', ',']).any(|it| GROUPS.contains(&it));
            Package::supplier(if is_group { "Organization" } else { "Person" }, name)
        }
        (None, Some(owner)) => Package::supplier("Organization", owner),
        (None, None) => {
            Package::supplier("Organization", &format!("The maintainers of {}", package.name))
        }
    }
}
