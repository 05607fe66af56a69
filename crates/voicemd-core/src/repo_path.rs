//! A path inside a repository, as reports, pins and bundles spell it.

use std::borrow::Borrow;
use std::fmt;
use std::ops::Deref;
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

const TOP: &str = ".";

/// A path from the top of a repository: with `/` on every platform, and `.` for the top itself.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct RepoPath(String);

impl RepoPath {
    /// The spelling of a path that a confined tree gave.
    pub fn of(path: &Path) -> Self {
        Self(match path.to_string_lossy() {
            name if name.is_empty() => TOP.to_owned(),
            name if cfg!(windows) => name.replace('\\', "/"),
            name => name.into_owned(),
        })
    }

    /// The path that a user or a file spells `name`, unless that could lead out of the repository,
    /// or is a second spelling of some other name.
    pub fn parse(name: &str) -> Option<Self> {
        (name == TOP || Self::is_below_top(name.as_bytes())).then(|| Self(name.to_owned()))
    }

    /// Whether each part of `name` is a step down. Git's paths are bytes, and need not be UTF-8.
    pub fn is_below_top(name: &[u8]) -> bool {
        name.split(|byte| *byte == b'/').all(|part| !matches!(part, b"" | b"." | b".."))
    }

    /// The path that a confined tree takes, which is empty for the top.
    pub fn as_path(&self) -> &Path {
        Self::path_of(self)
    }

    /// The same for a name that a report holds as plain text.
    pub fn path_of(name: &str) -> &Path {
        Path::new(if name == TOP { "" } else { name })
    }
}

impl Deref for RepoPath {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for RepoPath {
    fn borrow(&self) -> &str {
        self
    }
}

impl AsRef<str> for RepoPath {
    fn as_ref(&self) -> &str {
        self
    }
}

impl From<RepoPath> for String {
    fn from(path: RepoPath) -> Self {
        path.0
    }
}

impl fmt::Display for RepoPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self)
    }
}

impl<'de> Deserialize<'de> for RepoPath {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        Self::parse(&name).ok_or_else(|| {
            serde::de::Error::custom(format_args!("`{name}` is not a path in the repository"))
        })
    }
}

impl JsonSchema for RepoPath {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> std::borrow::Cow<'static, str> {
        String::schema_name()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        String::json_schema(generator)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_top_and_steps_down_are_paths() {
        assert_eq!(RepoPath::parse(".").unwrap().as_path(), Path::new(""));
        assert_eq!(RepoPath::parse("apps/.voice"), Some(RepoPath::of(Path::new("apps/.voice"))));
        for name in ["", "/etc", "a/", "a//b", "./a", "a/.", "..", "a/../b"] {
            assert_eq!(RepoPath::parse(name), None, "{name}");
        }
    }
}
