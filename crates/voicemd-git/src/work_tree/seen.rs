//! What has been seen of the folders on the disk. Resolving a contract asks for half a dozen names in
//! its folder, and the listing that found the folder has already shown that most are not there.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::sync::{PoisonError, RwLock};

use foldhash::HashMap;

#[derive(Default)]
pub(super) struct Seen(RwLock<HashMap<OsString, Folder>>);

#[derive(Clone, Copy)]
struct Folder {
    /// Whether it is a real folder, and one that Git would enter.
    is_open: bool,
    names: Names,
}

/// The names that a folder may have, as one bit for each. Names can share a bit, so only a clear
/// bit tells anything.
#[derive(Clone, Copy)]
pub(super) struct Names(u128);

impl Names {
    pub(super) const NONE: Self = Self(0);
    const ANY: Self = Self(u128::MAX);

    pub(super) fn add(&mut self, name: &OsStr) {
        self.0 |= Self::of(name).0;
    }

    /// Some disks ignore case. Beyond ASCII, only the disk knows which names it takes to be the same.
    fn of(name: &OsStr) -> Self {
        if !name.is_ascii() {
            return Self::ANY;
        }
        let letters = name.as_encoded_bytes().iter().map(u8::to_ascii_lowercase);
        Self(1 << letters.fold(0, |bit, letter| (bit * 31 + u32::from(letter)) % 127))
    }
}

impl Seen {
    /// Whether `folder` may be entered, if that is known.
    pub(super) fn is_open(&self, folder: &Path) -> Option<bool> {
        Some(self.folder(folder)?.is_open)
    }

    /// Whether the disk surely has nothing called `name` in `folder`.
    pub(super) fn lacks(&self, folder: &Path, name: &OsStr) -> bool {
        self.folder(folder).is_some_and(|known| known.names.0 & Names::of(name).0 == 0)
    }

    pub(super) fn note_folder(&self, folder: &Path, is_open: bool) {
        let mut folders = self.0.write().unwrap_or_else(PoisonError::into_inner);
        folders.entry(folder.into()).or_insert(Folder { is_open, names: Names::ANY });
    }

    /// `names` must be those of all that the disk has in `folder`: ignored and special files too.
    pub(super) fn note_names(&self, folder: &Path, names: Names) {
        let mut folders = self.0.write().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = folders.get_mut(folder.as_os_str()) {
            known.names = names;
        }
    }

    fn folder(&self, folder: &Path) -> Option<Folder> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).get(folder.as_os_str()).copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lacks(on_disk: Option<&[&str]>, name: &str) -> bool {
        let (seen, folder) = (Seen::default(), Path::new("team"));
        seen.note_folder(folder, true);
        if let Some(on_disk) = on_disk {
            let mut names = Names::NONE;
            on_disk.iter().for_each(|name| names.add(name.as_ref()));
            seen.note_names(folder, names);
        }
        seen.lacks(folder, name.as_ref())
    }

    #[test]
    fn a_folder_with_only_a_contract_is_known_to_lack_the_other_landmarks() {
        for name in voicemd_core::ROOT_MARKERS.into_iter().chain([".voice", "VOICE.override.md"]) {
            assert!(lacks(Some(&["VOICE.md"]), name), "{name}");
            assert!(!lacks(None, name), "{name}");
        }
    }

    #[test]
    fn a_name_is_not_lacking_if_some_disk_would_find_it() {
        let alike = [(".voice", ".voice"), (".Voice", ".voice"), (".ſvn", ".svn"), ("s", "ſ")];
        for (on_disk, asked) in alike {
            assert!(!lacks(Some(&["VOICE.md", on_disk]), asked), "{on_disk}");
        }
    }
}
