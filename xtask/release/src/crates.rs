//! The crates that go into the programs, for one target and one set of features.
//!
//! `cargo metadata` would give too many: it merges the features of the whole workspace. So the
//! graph comes from `cargo tree`, and is held to what the compiler was really asked to build.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use cargo_metadata::{MetadataCommand, Package, PackageId};

use crate::build::{Site, selection};
use crate::toolchain::Product;
use xtask_base::workspace::output;

/// A name and a version.
type Key = (String, String);
/// A crate, and one that it uses.
type Edges = BTreeSet<(Key, Key)>;

pub(crate) struct Crates {
    /// Those that Cargo was asked for.
    roots: Vec<Key>,
    packages: BTreeMap<Key, Package>,
    edges: Edges,
    /// Those along which code reaches the programs.
    linked: Edges,
}

fn key(package: &Package) -> Key {
    (package.name.to_string(), package.version.to_string())
}

impl Crates {
    pub(crate) fn of(site: &Site<'_>, product: Product) -> Result<Self> {
        let (roots, edges) = tree(site, product, "normal,build")?;
        let (_, linked) = tree(site, product, "normal,no-proc-macro")?;
        let mut cargo = site.cargo(product);
        let metadata =
            output(cargo.args(["metadata", "--locked", "--offline", "--format-version=1"]))?;
        let mut packages = BTreeMap::new();
        for package in MetadataCommand::parse(metadata)?.packages {
            let key = key(&package);
            if roots.contains(&key) || edges.iter().any(|(_, used)| *used == key) {
                let twin = packages.insert(key.clone(), package);
                ensure!(twin.is_none(), "{} {} comes from two sources; use just one", key.0, key.1);
            }
        }
        Ok(Self { roots, packages, edges, linked })
    }

    /// All that is in either. The root stays the same.
    pub(crate) fn with(mut self, other: Self) -> Self {
        self.roots.extend(other.roots);
        self.packages.extend(other.packages);
        self.edges.extend(other.edges);
        self.linked.extend(other.linked);
        self
    }

    pub(crate) fn root(&self) -> &Package {
        &self.packages[&self.roots[0]]
    }

    pub(crate) fn len(&self) -> usize {
        self.packages.len()
    }

    /// By name and version, with whether each is linked; the others run only during the build.
    pub(crate) fn all(&self) -> impl Iterator<Item = (&Package, bool)> {
        let is_linked =
            |key: &Key| self.roots.contains(key) || self.linked.iter().any(|(_, used)| used == key);
        self.packages.iter().map(move |(key, package)| (package, is_linked(key)))
    }

    /// Each crate with each that it uses, and whether it links that.
    pub(crate) fn uses(&self) -> impl Iterator<Item = (&Package, &Package, bool)> {
        let edges = self.edges.iter();
        edges.map(|edge| {
            (&self.packages[&edge.0], &self.packages[&edge.1], self.linked.contains(edge))
        })
    }

    pub(crate) fn require_just(&self, compiled: &BTreeSet<PackageId>) -> Result<()> {
        let listed = self.packages.values().map(|it| it.id.clone()).collect();
        let odd: Vec<_> = compiled.symmetric_difference(&listed).map(ToString::to_string).collect();
        ensure!(odd.is_empty(), "the build and `cargo tree` disagree on {}", odd.join(", "));
        Ok(())
    }
}

fn tree(site: &Site<'_>, product: Product, kinds: &str) -> Result<(Vec<Key>, Edges)> {
    let mut cargo = site.cargo(product);
    cargo.args([
        "tree",
        "--locked",
        "--offline",
        "--prefix=indent",
        "--charset=ascii",
        "--edges",
        kinds,
    ]);
    cargo.args(selection(site.plan, product));
    let (mut roots, mut path, mut edges) = (Vec::new(), Vec::<Key>::new(), Edges::new());
    for line in output(&mut cargo)?.lines() {
        // Four columns for each level, then `name v1.2.3`; or a heading in brackets.
        let entry = line.trim_start_matches(['|', '`', '-', ' ']);
        let Some((name, rest)) = entry.split_once(" v") else { continue };
        let key = (name.to_owned(), rest.split(' ').next().unwrap_or(rest).to_owned());
        path.truncate((line.len() - entry.len()) / 4);
        match path.last() {
            Some(user) => edges.extend([(user.clone(), key.clone())]),
            None => roots.push(key.clone()),
        }
        path.push(key);
    }
    ensure!(!roots.is_empty(), "`cargo tree` printed nothing");
    Ok((roots, edges))
}
