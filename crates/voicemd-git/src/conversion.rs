//! Files that Git converts between the repository and the disk: by a filter, an encoding or `ident`.
//!
//! No filter is ever run. A converted file that Git takes to be unchanged is read as it is stored.
//! An edited one is read as it stands, with a warning.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use gix::glob::pattern::Case;
use gix::index::entry::{Stat, stat};
use gix_attributes::search::{MetadataCollection, Outcome};
use gix_attributes::{Search, StateRef};
use voicemd_core::{Content, Diagnostic, SourceTree, TreeError};

use crate::index_tree::IndexTree;
use crate::path::to_git;

const ATTRIBUTES: &str = ".gitattributes";

/// What there is to say of the files that have been read, by their place on the disk.
pub(crate) type Warnings = Arc<Mutex<BTreeMap<PathBuf, Diagnostic>>>;

pub(crate) struct Conversions {
    top: PathBuf,
    /// The user's file of attributes, which those in the work tree override.
    personal: Option<PathBuf>,
    /// The clone's, which overrides them.
    local: PathBuf,
    /// The filters that are set up. Git passes over any other, and LFS pointers are read through.
    filters: Vec<String>,
    warnings: Warnings,
}

impl Conversions {
    pub(crate) fn new(repository: &gix::Repository, top: &Path, warnings: Warnings) -> Self {
        let config = repository.config_snapshot();
        let named = config.trusted_path("core.attributesFile").ok().flatten();
        let usual = || gix::path::env::xdg_config("attributes", &mut gix::path::env::var);
        let personal = named.or_else(usual).filter(|file| file.is_file());
        let local = repository.common_dir().join("info/attributes");
        let sections = config.plumbing().sections_by_name("filter").into_iter().flatten();
        let names = sections.filter_map(|it| Some(it.header().subsection_name()?.to_string()));
        let filters = names.filter(|name| name != "lfs").collect();
        Self { top: top.to_owned(), personal, local, filters, warnings }
    }

    pub(crate) fn warnings(&self) -> Warnings {
        self.warnings.clone()
    }

    /// What Git would store of the file at `path`, as far as that can be known.
    pub(crate) fn undo(
        &self,
        on_disk: Content,
        path: &Path,
        index: &IndexTree,
        limit: usize,
    ) -> Result<Content, TreeError> {
        let Content::Bytes(bytes) = &on_disk else {
            return Ok(on_disk);
        };
        let entry = index.exact(&to_git(path));
        let is_as_stored = entry.is_some_and(|entry| {
            let id = gix::objs::compute_hash(entry.id.kind(), gix::objs::Kind::Blob, bytes);
            id.ok() == Some(entry.id)
        });
        if is_as_stored {
            return Ok(on_disk);
        }
        let Some(conversion) = self.conversion(path)? else { return Ok(on_disk) };
        if !entry.is_some_and(|entry| self.is_untouched(path, &entry.stat, index)) {
            self.warn(
                path,
                format!(
                    "Git converts it by {conversion}, so it may differ from the base in that alone"
                ),
                "`git add` it and compare the index, which holds it as it will be stored",
            );
            return Ok(on_disk);
        }
        let stored = index.read(path, limit)?;
        if matches!(&stored, Content::Bytes(bytes) if voicemd_text::decode(bytes).is_err()) {
            self.warn(
                path,
                format!("Git converts it by {conversion}, and what it stores is not text"),
                "to have it reviewed, take it out of that conversion in .gitattributes",
            );
        }
        Ok(stored)
    }

    /// Whether the file is as it was when the index last saw it. One that was written in the same
    /// instant as the index could have changed since, and shown no sign of it.
    fn is_untouched(&self, path: &Path, then: &Stat, index: &IndexTree) -> bool {
        let options = stat::Options { use_nsec: true, ..Default::default() };
        let metadata = gix::index::fs::Metadata::from_path_no_follow(&self.top.join(path));
        let now = metadata.ok().and_then(|metadata| Stat::from_fs(&metadata).ok());
        now.is_some_and(|now| then.matches(&now, options))
            && !then.is_racy(index.index.timestamp(), options)
    }

    /// The attribute by which Git converts the file, in words.
    fn conversion(&self, path: &Path) -> Result<Option<String>, TreeError> {
        let (mut buffer, mut names) = (Vec::new(), MetadataCollection::default());
        let mut search = Search::default();
        let mut add = |file: PathBuf, root: Option<&Path>, has_macros: bool| {
            let follows_links = root.is_none();
            search
                .add_patterns_file(
                    file.clone(),
                    follows_links,
                    root,
                    &mut buffer,
                    &mut names,
                    has_macros,
                )
                .map_err(|error| TreeError::io(&file, &error))
        };
        if let Some(file) = &self.personal {
            add(file.clone(), None, true)?;
        }
        let folders: Vec<_> = path.ancestors().skip(1).collect();
        for folder in folders.into_iter().rev() {
            add(
                self.top.join(folder).join(ATTRIBUTES),
                Some(&self.top),
                folder.parent().is_none(),
            )?;
        }
        add(self.local.clone(), None, true)?;

        let mut outcome = Outcome::default();
        outcome.initialize(&names);
        search.pattern_matching_relative_path(
            &to_git(path),
            Case::Sensitive,
            Some(false),
            &mut outcome,
        );
        Ok(outcome.iter().find_map(|found| {
            let name = found.assignment.name.as_str();
            let value = found.assignment.state.as_bstr().map(ToString::to_string);
            match (name, value) {
                ("filter", Some(filter)) if self.filters.contains(&filter) => {
                    Some(format!("the filter `{filter}`"))
                }
                ("working-tree-encoding", Some(encoding)) => Some(format!("`{name}={encoding}`")),
                ("ident", None) if found.assignment.state == StateRef::Set => {
                    Some("`ident`".into())
                }
                _ => None,
            }
        }))
    }

    fn warn(&self, path: &Path, cause: String, cure: &str) {
        let warning = Diagnostic::warning(format!("{}: {cause}", path.display()), cure);
        let mut warnings = self.warnings.lock().unwrap_or_else(PoisonError::into_inner);
        warnings.insert(self.top.join(path), warning.with_code("converted-by-git"));
    }
}
