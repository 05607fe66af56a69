//! `source_sha256`: one digest for a set of source files, however they are stored.

pub(crate) mod lockfile;
pub(crate) mod read;

use std::collections::BTreeMap;
use std::io::{self, ErrorKind, Read};

use sha2::Digest;
use voicemd_core::Sha256;

use crate::digest;

/// Whether the snapshot of a release covers the tracked `path`. release/ is no build input.
pub fn is_in_snapshot(path: &[u8]) -> bool {
    !path.starts_with(b"release/")
}

/// The digest of the files added so far, and enough about each to say which one differs.
pub struct Snapshot {
    hasher: sha2::Sha256,
    files: BTreeMap<Vec<u8>, (u16, Sha256)>,
    bytes: u64,
}

impl Default for Snapshot {
    fn default() -> Self {
        let hasher = sha2::Sha256::new_with_prefix(b"VoiceMD source snapshot v2\0");
        Self { hasher, files: BTreeMap::new(), bytes: 0 }
    }
}

impl Snapshot {
    /// Adds a file. The caller keeps them in the order of their paths' bytes.
    pub fn add(&mut self, path: &[u8], is_executable: bool, content: &[u8]) {
        let mode = self.begin(path, is_executable, content.len() as u64);
        self.hasher.update(content);
        self.files.insert(path.to_owned(), (mode, Sha256::of(content)));
    }

    /// The digest.
    pub fn sha256(&self) -> Sha256 {
        digest::finish(self.hasher.clone())
    }

    fn stream(
        &mut self,
        path: &[u8],
        is_executable: bool,
        size: u64,
        content: impl Read,
    ) -> io::Result<()> {
        let mode = self.begin(path, is_executable, size);
        let (sha256, length) = digest::stream(content, |piece| self.hasher.update(piece))?;
        self.files.insert(path.to_owned(), (mode, sha256));
        if length == size { Ok(()) } else { Err(ErrorKind::UnexpectedEof.into()) }
    }

    fn begin(&mut self, path: &[u8], is_executable: bool, size: u64) -> u16 {
        let mode: u16 = if is_executable { 0o755 } else { 0o644 };
        self.hasher.update((path.len() as u64).to_be_bytes());
        self.hasher.update(path);
        self.hasher.update(mode.to_be_bytes());
        self.hasher.update(size.to_be_bytes());
        self.bytes = self.bytes.saturating_add(size);
        mode
    }

    pub(crate) fn len(&self) -> usize {
        self.files.len()
    }

    /// How this differs from `other`, file by file. `place` is what to call the other.
    pub(crate) fn differences(&self, other: &Self, place: &str) -> Vec<String> {
        let ours = self.files.iter().filter_map(|(path, (mode, sha256))| {
            let how = match other.files.get(path) {
                None => "is not in",
                Some((_, theirs)) if theirs != sha256 => "has other content in",
                Some((theirs, _)) if theirs != mode => "has another executable bit in",
                Some(_) => return None,
            };
            Some((path, how))
        });
        let theirs = other.files.keys().filter(|path| !self.files.contains_key(*path));
        ours.chain(theirs.map(|path| (path, "is only in")))
            .map(|(path, how)| format!("{} {how} {place}", String::from_utf8_lossy(path)))
            .collect()
    }
}

#[test]
fn the_digest_is_that_of_the_documented_bytes() {
    let mut snapshot = Snapshot::default();
    snapshot.add(b"a", false, b"hi");
    snapshot.stream(b"b/c", true, 0, io::empty()).unwrap();
    let bytes = b"VoiceMD source snapshot v2\0\
        \0\0\0\0\0\0\0\x01a\x01\xa4\0\0\0\0\0\0\0\x02hi\
        \0\0\0\0\0\0\0\x03b/c\x01\xed\0\0\0\0\0\0\0\0";
    assert_eq!(snapshot.sha256(), Sha256::of(bytes));
}
