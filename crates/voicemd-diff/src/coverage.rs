//! Which files and contracts of a repository are reviewed.

use std::path::Path;

/// The further files to review, and the contracts to leave out.
#[derive(Clone, Debug)]
pub struct Coverage {
    /// Globs for the files that are reviewed though discovery would not find them.
    pub paths: Vec<String>,
    /// Globs for the contracts that are not reviewed.
    pub ignore: Vec<String>,
    /// Whether a glob matches a path. The dialect of the globs is the caller's.
    pub matches: fn(glob: &str, path: &str) -> bool,
}

/// Every contract that discovery finds, and no other file.
impl Default for Coverage {
    fn default() -> Self {
        Self { paths: Vec::new(), ignore: Vec::new(), matches: |glob, path| glob == path }
    }
}

impl Coverage {
    /// Whether `paths` has the file reviewed.
    pub fn lists(&self, file: &str) -> bool {
        self.paths.iter().any(|glob| (self.matches)(glob.trim_start_matches("./"), file))
    }

    /// Whether `ignore` leaves the contract out.
    pub fn ignores(&self, contract: &str) -> bool {
        self.ignore.iter().any(|glob| self.names(glob, contract))
    }

    /// Whether `ignore` leaves out every contract that could be at or below `folder`.
    pub(crate) fn ignores_all_in(&self, folder: &str) -> bool {
        self.ignore.iter().any(|glob| {
            let glob = glob.trim_start_matches("./").trim_end_matches('/');
            let whole = ["/**/*", "/**", "/*"].iter().find_map(|all| glob.strip_suffix(all));
            let mut above = Path::new(folder).ancestors().filter_map(Path::to_str);
            let is_named =
                |path| whole.into_iter().chain([glob]).any(|glob| (self.matches)(glob, path));
            glob == folder || above.any(|path| !path.is_empty() && is_named(path))
        })
    }

    /// Whether a glob names the contract, its VOICE.md, or a folder above it. `.` names only the top.
    pub fn names(&self, glob: &str, contract: &str) -> bool {
        let glob = glob.trim_start_matches("./").trim_end_matches('/');
        let file = format!("{contract}/VOICE.md");
        let mut above =
            Path::new(file.trim_start_matches("./")).ancestors().filter_map(Path::to_str);
        glob == contract || above.any(|path| !path.is_empty() && (self.matches)(glob, path))
    }
}
