//! Reads the review's own YAML files, with errors that name the line.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use voicemd_core::{
    Diagnostic, Hierarchy, MAX_SOURCE_BYTES, Map, Node, Severity, Source, TreeError,
};

const SCHEMA_VERSION: u64 = 1;

pub(super) type Read<T> = Result<T, Diagnostic>;

/// A warning for each file in `folder` whose name only `resembles` the `right` one.
pub(super) fn misnamed(
    tree: &Hierarchy<'_>,
    folder: &str,
    resembles: fn(&OsStr) -> bool,
    right: &str,
) -> Result<Vec<Diagnostic>, TreeError> {
    let Some(real) = tree.folder(Path::new(folder))? else { return Ok(Vec::new()) };
    let files = tree.tree().list(&real, resembles)?.into_iter().filter(|it| !it.is_folder);
    let warn = |file: PathBuf| {
        let cause = format!("{} is not read", file.display());
        Diagnostic::warning(cause, format!("make it a regular file called {right}"))
            .with_code("review-file-not-read")
    };
    let names: BTreeSet<_> = files.map(|it| Path::new(folder).join(it.name)).collect();
    Ok(names.into_iter().map(warn).collect())
}

pub(super) struct Document(pub(super) Source);

impl Document {
    pub(super) fn open(tree: &Hierarchy<'_>, path: &Path) -> Result<Option<Self>, TreeError> {
        let Some(file) = tree.readable_file(path)? else { return Ok(None) };
        Ok(Some(Self(Source::from_yaml(
            path.to_owned(),
            tree.tree().read(&file, MAX_SOURCE_BYTES)?,
        ))))
    }

    /// An error at one of this file's values.
    pub(super) fn error(
        &self,
        code: &'static str,
        node: &Node,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Diagnostic {
        self.0.error_at(node.origin, message, help).with_code(code)
    }

    /// The warnings of text that only looks right, such as curly quotes, as errors. In a contract
    /// such text still reaches the model; here it would match nothing, and say nothing of that.
    pub(super) fn typography_errors(&self) -> impl Iterator<Item = Diagnostic> {
        self.0.diagnostics().filter(|diagnostic| !diagnostic.is_error()).map(|mut warning| {
            warning.severity = Severity::Error;
            warning
        })
    }

    /// The top mapping, which may have only the `known` keys and `schema_version`.
    pub(super) fn top(&self, known: &[&str]) -> Read<Map> {
        if let Some(error) = self.0.diagnostics().find(Diagnostic::is_error) {
            return Err(error);
        }
        let data = self.0.data().cloned().unwrap_or_default();
        if let Some(version) =
            data.get("schema_version").filter(|it| it.as_count() != Some(SCHEMA_VERSION))
        {
            return Err(self.error(
                "review-unknown-version",
                version,
                "this version of the format is unknown",
                "upgrade voicemd, or write `1`",
            ));
        }
        self.only(&data, &[known, &["schema_version"]].concat())?;
        Ok(data)
    }

    /// A mapping with only the `known` keys: one that is misspelled must not weaken a gate in silence.
    pub(super) fn record<'a>(&self, node: &'a Node, known: &[&str]) -> Read<&'a Map> {
        let map = self.map(node)?;
        self.only(map, known).map(|()| map)
    }

    pub(super) fn map<'a>(&self, node: &'a Node) -> Read<&'a Map> {
        node.as_map().ok_or_else(|| {
            self.error(
                "review-wrong-type",
                node,
                "this must be a mapping",
                "indent `key: value` lines under it",
            )
        })
    }

    pub(super) fn text<'a>(&self, node: &'a Node) -> Read<&'a str> {
        node.as_text().ok_or_else(|| {
            self.error("review-wrong-type", node, "this must be text", "put it in quotes")
        })
    }

    pub(super) fn optional_text(&self, map: &Map, key: &str) -> Read<Option<String>> {
        map.get(key).map(|node| self.text(node).map(str::to_owned)).transpose()
    }

    pub(super) fn list<'a>(&self, map: &'a Map, key: &str) -> Read<&'a [Node]> {
        let Some(node) = map.get(key) else { return Ok(&[]) };
        node.as_list().ok_or_else(|| {
            self.error(
                "review-wrong-type",
                node,
                format!("`{key}` must be a list"),
                "write it as `[a, b]`",
            )
        })
    }

    pub(super) fn texts(&self, map: &Map, key: &str) -> Read<Vec<String>> {
        self.list(map, key)?.iter().map(|item| self.text(item).map(str::to_owned)).collect()
    }

    /// The one of `choices` that `node` spells.
    pub(super) fn word<T: Copy + ToString>(&self, node: &Node, choices: &[T]) -> Read<T> {
        let found = choices.iter().find(|choice| node.as_text() == Some(&choice.to_string()));
        found.copied().ok_or_else(|| {
            let words: Vec<_> = choices.iter().map(T::to_string).collect();
            self.error(
                "review-unknown-value",
                node,
                "this value is unknown",
                format!("write one of: {}", words.join(", ")),
            )
        })
    }

    fn only(&self, map: &Map, known: &[&str]) -> Read<()> {
        match map.iter().find(|(key, _)| !known.contains(key)) {
            Some((key, node)) => Err(self.error(
                "review-unknown-key",
                node,
                format!("`{key}` is not a known key"),
                format!("the keys here are: {}", known.join(", ")),
            )),
            None => Ok(()),
        }
    }
}
