//! The crates that go into the programs, for one target and one set of features.
//!
//! `cargo metadata` would give too many: it merges the features of the whole workspace. So the
//! graph comes from `cargo tree`, and is held to what the compiler was really asked to build.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use cargo_metadata::{MetadataCommand, Package, PackageId};

use super::build::Site;
use crate::workspace::output;

/// A name and a version.
type Key = (String, String);
/// A crate, and one that it uses.
type Edges = BTreeSet<(Key, Key)>;

pub(super) struct Crates {
    root: Key,
    packages: BTreeMap<Key, Package>,
    edges: Edges,
    /// Those along which code reaches the programs.
    linked: Edges,
}

fn key(package: &Package) -> Key {
    (package.name.to_string(), package.version.to_string())
}

impl Crates {
    pub(super) fn of(site: &Site<'_>) -> Result<Self> {
        let (root, edges) = tree(site, "normal,build")?;
        let (_, linked) = tree(site, "normal,no-proc-macro")?;
        let metadata =
            output(site.cargo().args(["metadata", "--locked", "--offline", "--format-version=1"]))?;
        let mut packages = BTreeMap::new();
        for package in MetadataCommand::parse(metadata)?.packages {
            let key = key(&package);
            if key == root || edges.iter().any(|(_, used)| *used == key) {
                let twin = packages.insert(key.clone(), package);
                ensure!(twin.is_none(), "{} {} comes from two sources; use just one", key.0, key.1);
            }
        }
        Ok(Self { root, packages, edges, linked })
    }

    pub(super) fn root(&self) -> &Package {
        &self.packages[&self.root]
    }

    pub(super) fn len(&self) -> usize {
        self.packages.len()
    }

    /// By name and version, with whether each is linked; the others run only during the build.
    pub(super) fn all(&self) -> impl Iterator<Item = (&Package, bool)> {
        let is_linked =
            |key: &Key| *key == self.root || self.linked.iter().any(|(_, used)| used == key);
        self.packages.iter().map(move |(key, package)| (package, is_linked(key)))
    }

    /// Each crate with each that it uses, and whether it links that.
    pub(super) fn uses(&self) -> impl Iterator<Item = (&Package, &Package, bool)> {
        let edges = self.edges.iter();
        edges.map(|edge| {
            (&self.packages[&edge.0], &self.packages[&edge.1], self.linked.contains(edge))
        })
    }

    pub(super) fn require_just(&self, compiled: &BTreeSet<PackageId>) -> Result<()> {
        let listed = self.packages.values().map(|it| it.id.clone()).collect();
        let odd: Vec<_> = compiled.symmetric_difference(&listed).map(ToString::to_string).collect();
        ensure!(odd.is_empty(), "the build and `cargo tree` disagree on {}", odd.join(", "));
        Ok(())
    }
}

fn tree(site: &Site<'_>, kinds: &str) -> Result<(Key, Edges)> {
    let mut cargo = site.cargo();
    cargo.args([
        "tree",
        "--locked",
        "--offline",
        "--prefix=indent",
        "--charset=ascii",
        "--edges",
        kinds,
    ]);
    cargo.args(["--package", &site.plan.settings.package, "--target", &site.plan.toolchain.target]);
    let (mut path, mut edges) = (Vec::<Key>::new(), Edges::new());
    for line in output(&mut cargo)?.lines() {
        // Four columns for each level, then `name v1.2.3`; or a heading in brackets.
        let entry = line.trim_start_matches(['|', '`', '-', ' ']);
        let Some((name, rest)) = entry.split_once(" v") else { continue };
        let key = (name.to_owned(), rest.split(' ').next().unwrap_or(rest).to_owned());
        path.truncate((line.len() - entry.len()) / 4);
        edges.extend(path.last().map(|user| (user.clone(), key.clone())));
        path.push(key);
    }
    Ok((path.into_iter().next().context("`cargo tree` printed nothing")?, edges))
}
