//! The files that a bundle was compiled from.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use voicemd_core::{Content, MAX_SOURCE_BYTES, Sha256};
use voicemd_git::{CommitId, FileMode, StoredCommit};
use voicemd_history::NamedContract;

use super::index::{INDEX, Listed, ListedSource};
use crate::Error;
use crate::evidence::build_info::BuildInfo;
use crate::evidence::sbom::{Package, Relationship, Sbom};
use crate::snapshot::Snapshot;

pub(super) struct Sources {
    /// Each version of each source once, with the first commit that it was read from.
    versions: BTreeMap<Version, CommitId>,
    listed: foldhash::HashMap<(CommitId, PathBuf), ListedSource>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Version {
    path: Vec<u8>,
    is_executable: bool,
    content: Vec<u8>,
}

impl Version {
    fn file(&self) -> String {
        format!("sources/{}.md", Sha256::of(&self.content))
    }
}

impl Sources {
    /// `commit_of` gives the commit that a member was read from.
    pub(super) fn of<'a>(
        members: &[NamedContract],
        commit_of: impl Fn(&NamedContract) -> &'a StoredCommit,
    ) -> Result<Self, Error> {
        let (mut versions, mut listed) = (BTreeMap::new(), foldhash::HashMap::default());
        for named in members {
            let commit = commit_of(named);
            for path in named.contract.sources().iter().map(|source| source.path()) {
                if !listed.contains_key(&(commit.id(), path.to_owned()))
                    && let Content::Bytes(content) = commit.tree().read(path, MAX_SOURCE_BYTES)?
                {
                    let is_executable = commit.mode(path)? == Some(FileMode::Executable);
                    let version = Version { path: git_path(path), is_executable, content };
                    let source = ListedSource {
                        path: String::from_utf8_lossy(&version.path).into(),
                        file: version.file(),
                    };
                    listed.insert((commit.id(), path.to_owned()), source);
                    versions.entry(version).or_insert(commit.id());
                }
            }
        }
        Ok(Self { versions, listed })
    }

    /// Their copies in the bundle, from which `voicemd serve` can compile any selector.
    pub(super) fn files(&self) -> impl Iterator<Item = (String, Vec<u8>)> {
        self.versions.keys().map(|it| (it.file(), it.content.clone()))
    }

    pub(super) fn listing(&self, members: &[NamedContract]) -> Vec<Listed> {
        let list = |named: &NamedContract| {
            let keys =
                named.contract.sources().iter().map(|it| (named.commit, it.path().to_owned()));
            Listed {
                contract: named.name.to_string(),
                sources: keys.filter_map(|key| self.listed.get(&key).cloned()).collect(),
                document: named.contract.sources().iter().any(|source| source.is_document()),
            }
        };
        members.iter().map(list).collect()
    }

    pub(super) fn sha256(&self) -> Sha256 {
        let mut snapshot = Snapshot::default();
        self.versions.keys().for_each(|it| snapshot.add(&it.path, it.is_executable, &it.content));
        snapshot.sha256()
    }

    pub(super) fn sbom(&self, info: &BuildInfo) -> Sbom {
        let supplier = Package::supplier("Organization", &info.project);
        let index = info.artifacts.get(INDEX).map(|it| it.sha256);
        let mut root =
            Package::new("generic", &info.package_name, &info.package_version, &supplier, index);
        root.package_file_name = Some(INDEX.into());
        root.primary_package_purpose = "OTHER".into();
        let package = |(source, commit): (&Version, &CommitId)| {
            let (name, sha256) =
                (String::from_utf8_lossy(&source.path), Sha256::of(&source.content));
            let mut package =
                Package::new("generic", &name, &commit.to_string(), &supplier, Some(sha256));
            package.primary_package_purpose = "SOURCE".into();
            package
        };
        let mut packages: Vec<_> = self.versions.iter().map(package).collect();
        let relationships =
            packages.iter().map(|it| Relationship::new(&root, "DEPENDS_ON", it)).collect();
        packages.insert(0, root);
        Sbom::new(info, packages, relationships)
    }
}

fn git_path(path: &Path) -> Vec<u8> {
    path.iter().map(|part| part.as_encoded_bytes()).collect::<Vec<_>>().join(&b'/')
}
