//! Gzipped tar files that depend only on their entries and on the commit's time.

use std::collections::BTreeMap;
use std::fs;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;

use crate::Plan;

/// Files by their path, which sorts them by its bytes.
pub type Entries = BTreeMap<String, Entry>;

/// One file.
#[derive(PartialEq)]
pub struct Entry {
    /// Whether its mode is 755, and not 644.
    pub is_executable: bool,
    /// Its bytes.
    pub content: Vec<u8>,
}

impl Entry {
    /// A file that is not executable.
    pub fn plain(content: impl Into<Vec<u8>>) -> Self {
        Self { is_executable: false, content: content.into() }
    }
}

/// The folder inside the archive of programs, and the archive's name. The installers expect both.
pub(crate) fn name(plan: &Plan) -> (String, String) {
    let top = format!("{}-{}", plan.settings.package, plan.toolchain.target);
    (top.clone(), top + ".tar.gz")
}

/// An archive with `entries` below the folder `top`. `time` is in seconds since 1970.
pub fn pack(top: &str, entries: &Entries, time: i64) -> Result<Vec<u8>> {
    // This gzip header has no time, name or operating system.
    let mut tar = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::best()));
    for (path, entry) in entries {
        let mut header = tar::Header::new_gnu();
        header.set_entry_type(tar::EntryType::Regular);
        header.set_mode(if entry.is_executable { 0o755 } else { 0o644 });
        header.set_uid(0);
        header.set_gid(0);
        header.set_mtime(time.try_into().unwrap_or_default());
        header.set_size(entry.content.len() as u64);
        tar.append_data(&mut header, format!("{top}/{path}"), &entry.content[..])?;
    }
    Ok(tar.into_inner()?.finish()?)
}

/// The entries of a stranger's archive, in memory, to say where it differs from ours.
pub fn unpack(archive: &[u8]) -> Result<Entries> {
    const MAX_BYTES: u64 = 1 << 30;
    let mut entries = Entries::new();
    for entry in tar::Archive::new(GzDecoder::new(archive).take(MAX_BYTES)).entries()? {
        let (mut entry, mut content) = (entry?, Vec::new());
        if entry.header().entry_type().is_file() {
            entry.read_to_end(&mut content)?;
        }
        let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        entries.insert(path, Entry { is_executable: entry.header().mode()? & 0o100 != 0, content });
    }
    Ok(entries)
}

/// Every file below `top`.
pub fn read_folder(top: &Path) -> Result<Entries> {
    let (mut entries, mut folders) = (Entries::new(), vec![String::new()]);
    while let Some(prefix) = folders.pop() {
        let folder = top.join(&prefix);
        for entry in
            fs::read_dir(&folder).with_context(|| format!("cannot read {}", folder.display()))?
        {
            let entry = entry?;
            let path = format!("{prefix}{}", entry.file_name().display());
            if entry.file_type()?.is_dir() {
                folders.push(path + "/");
            } else {
                entries.insert(path, Entry::plain(fs::read(entry.path())?));
            }
        }
    }
    Ok(entries)
}
