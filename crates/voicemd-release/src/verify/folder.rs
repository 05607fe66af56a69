//! The files on disk. No link is followed, and only regular files are opened.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use voicemd_core::{Content, DiskTree, Sha256, SourceTree};

use super::VerifyRequest;
use super::reason::Reason;
use crate::evidence::{MAX_EVIDENCE_BYTES, checksums};
use crate::names::{Names, is_link, is_within};
use crate::{Error, Mistake, digest};

/// A file's meaning, or what is wrong with it.
pub(super) type Parsed<T> = Result<T, Reason>;

/// Each name, and the place of the file if it is a regular one.
type Entries = BTreeMap<String, Option<PathBuf>>;

pub(super) struct Folder {
    pub(super) names: Names,
    entries: Entries,
    /// Artifacts among the evidence and the reverse, where the two have a folder each.
    pub(super) misplaced: Vec<String>,
    /// The files that have been set apart as endorsements.
    pub(super) endorsements: Vec<String>,
    /// The digests of the bytes that were parsed, so that no file is read twice and differs.
    parsed: BTreeMap<String, Sha256>,
}

impl Folder {
    pub(super) fn open(request: &VerifyRequest) -> Result<Self, Error> {
        let real = |path: &Path| fs::canonicalize(path).map_err(Error::reading(path));
        let artifacts = real(&request.distributions)?;
        if artifacts.is_file() {
            let cause = format!(
                "{} is a file, not the folder of a release",
                request.distributions.display()
            );
            return Err(Error::mistake(Mistake::FileForFolder, cause));
        }
        let metadata = request.metadata.as_deref().map_or(Ok(artifacts.clone()), real)?;
        let top = list(&metadata, &|_, _| false)?;
        let names = choose_evidence(&top, &request.only)?;
        let is_evidence =
            |name: &str| is_link(name) || names.all().contains(&name) || names.is_endorsement(name);
        if !request.only.is_empty() && request.only.iter().all(|name| is_evidence(name)) {
            return Err(Error::mistake(Mistake::OnlyEvidence, "no artifact was asked for"));
        }
        // Any folder may be named by mistake, and `--only` is used among unrelated downloads.
        let is_release = names.all().iter().any(|name| top.contains_key(*name));
        let enters = |prefix: &str, place: &Path| {
            let is_wanted =
                request.only.iter().any(|name| name.starts_with(prefix) || is_within(prefix, name));
            is_release
                && place != artifacts
                && place != metadata
                && (request.only.is_empty() || is_wanted)
        };
        let mut entries = list(&artifacts, &enters)?;
        let mut misplaced = Vec::new();
        if metadata != artifacts {
            misplaced.extend(entries.extract_if(.., |name, _| is_evidence(name)).map(|it| it.0));
            for (name, place) in list(&metadata, &enters)? {
                if is_evidence(&name) {
                    _ = entries.insert(name, place)
                } else {
                    misplaced.push(name)
                }
            }
        }
        Ok(Self { names, entries, misplaced, endorsements: Vec::new(), parsed: BTreeMap::new() })
    }

    /// From now on, the files that are named as endorsements, and not `listed`, are no part of the release.
    pub(super) fn set_endorsements_apart(&mut self, listed: Option<&BTreeMap<String, Sha256>>) {
        let is_one = |name: &&String| {
            self.names.is_endorsement(name)
                && listed.is_none_or(|listed| !listed.contains_key(*name))
        };
        self.endorsements = self.entries.keys().filter(is_one).cloned().collect();
    }

    pub(super) fn files(&self) -> impl Iterator<Item = &String> {
        self.entries.keys().filter(|name| self.endorsements.binary_search(name).is_err())
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.entries.contains_key(name)
    }

    pub(super) fn place(&self, name: &str) -> Parsed<&Path> {
        match self.entries.get(name) {
            Some(Some(place)) => Ok(place),
            Some(None) => Err(format!("{name} is a symbolic link, or not a regular file").into()),
            None => Err(Reason::Missing(name.to_owned())),
        }
    }

    pub(super) fn digest(&self, name: &str) -> Result<Parsed<Sha256>, Error> {
        let place = match (self.parsed.get(name), self.place(name)) {
            (Some(known), _) => return Ok(Ok(*known)),
            (None, Err(problem)) => return Ok(Err(problem)),
            (None, Ok(place)) => place,
        };
        let hashed = File::open(place).and_then(|file| digest::stream(file, |_| ()));
        Ok(Ok(hashed.map_err(Error::reading(place))?.0))
    }

    pub(super) fn evidence<T>(
        &mut self,
        name: &str,
        parse: impl FnOnce(&[u8]) -> Result<T, String>,
    ) -> Result<Parsed<T>, Error> {
        let bytes = match self.place(name).map(read) {
            Ok(read) => read?,
            Err(problem) => return Ok(Err(problem)),
        };
        let parsed = bytes.and_then(|bytes| {
            self.parsed.insert(name.to_owned(), Sha256::of(&bytes));
            parse(&bytes)
        });
        Ok(parsed.map_err(|cause| format!("{name}: {cause}").into()))
    }

    /// The links that are `listed` and present.
    pub(super) fn links(
        &mut self,
        listed: Option<&BTreeMap<String, Sha256>>,
    ) -> Result<Vec<(String, Parsed<super::signature::Link>)>, Error> {
        const MAX_LINKS: usize = 16;
        const MAX_LINK_BYTES: usize = 64 << 10;
        let mut links = Vec::new();
        for name in listed.into_iter().flat_map(BTreeMap::keys).filter(|it| is_link(it)) {
            let parse =
                |bytes: &[u8]| match bytes.len() <= MAX_LINK_BYTES && links.len() < MAX_LINKS {
                    true => crate::evidence::json::parse(bytes),
                    false => Err(format!(
                        "a release has at most {MAX_LINKS} links of {MAX_LINK_BYTES} bytes"
                    )),
                };
            if self.has(name) {
                let link = self.evidence(name, parse)?;
                links.push((name.clone(), link));
            }
        }
        Ok(links)
    }
}

pub(crate) fn read(place: &Path) -> Result<Result<Vec<u8>, String>, Error> {
    Ok(match DiskTree.read(place, MAX_EVIDENCE_BYTES as usize)? {
        Content::Bytes(bytes) => Ok(bytes),
        _ => Err(format!("it has more than {MAX_EVIDENCE_BYTES} bytes")),
    })
}

/// On a download page with several targets, the evidence that lists the files asked for.
fn choose_evidence(top: &Entries, only: &[String]) -> Result<Names, Error> {
    let mut sets = Names::among(top.keys().map(String::as_str));
    if sets.len() == 1 {
        return Ok(sets.remove(0));
    }
    for names in sets.iter().filter(|_| !only.is_empty()) {
        if let Some(Some(place)) = top.get(&names.checksums)
            && let Ok(listed) = read(place)?.and_then(|bytes| checksums::parse(&bytes))
            && only.iter().all(|name| listed.contains_key(name))
        {
            return Ok(names.clone());
        }
    }
    let found: Vec<_> = sets.iter().map(|names| names.build_info.as_str()).collect();
    Err(Error::mistake(
        Mistake::SeveralTargets,
        format!("the folder has the evidence of several targets: {}", found.join(", ")),
    ))
}

/// The files in `top`, and in those folders below it that `enters` accepts by name and place.
fn list(top: &Path, enters: &dyn Fn(&str, &Path) -> bool) -> Result<Entries, Error> {
    let mut entries = Entries::new();
    let mut folders = vec![(String::new(), top.to_owned())];
    while let Some((prefix, folder)) = folders.pop() {
        let failed = Error::reading(&folder);
        for entry in fs::read_dir(&folder).map_err(failed)? {
            let entry = entry.map_err(failed)?;
            let (own_name, kind) = (entry.file_name(), entry.file_type().map_err(failed)?);
            let name = format!("{prefix}{}", own_name.display());
            if kind.is_dir() {
                let below = (name + "/", entry.path());
                folders.extend(enters(&below.0, &below.1).then_some(below));
            } else {
                let is_regular = kind.is_file() && own_name.to_str().is_some();
                entries.insert(name, is_regular.then(|| entry.path()));
            }
        }
    }
    Ok(entries)
}
