//! Finds both sides of a contract again, by the name that a report has for it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use voicemd_core::{Contract, RepoPath};
use voicemd_diff::{Both, ContextDiff, Views, follow};

use crate::version::views;
use crate::{Error, Report, Request, Version};

/// A contract that a report lists.
#[non_exhaustive]
pub struct ChangedContract {
    /// Its name in the report.
    pub name: Arc<str>,
    /// What applied there at the base: for a new folder, what it would have inherited.
    pub base: Option<Contract>,
    /// What applies at the head.
    pub head: Option<Contract>,
    /// Its contexts that differ.
    pub contexts: Vec<ContextDiff>,
}

impl Report {
    /// The contracts of the report that `request` gave for these two sides.
    pub(crate) fn changed_contracts(
        &self,
        base: &Version<'_>,
        head: &Version<'_>,
        request: &Request,
    ) -> Result<Vec<ChangedContract>, Error> {
        let views = views(Both { base, head });
        let changed = |contexts: &[ContextDiff]| {
            let name = contexts[0].contract.clone();
            let Both { base, head } =
                self.sides(views.as_ref(), request, Some(RepoPath::path_of(&name)))?;
            Ok(ChangedContract { name, base, head, contexts: contexts.to_vec() })
        };
        self.contexts.chunk_by(|a, b| a.contract == b.contract).map(changed).collect()
    }

    /// The contract of a folder or a file, or with no name the one that `request` starts from.
    pub(crate) fn sides(
        &self,
        views: Views<'_>,
        request: &Request,
        contract: Option<&Path>,
    ) -> Result<Both<Option<Contract>>, Error> {
        let name =
            contract.or(request.files.last().map(PathBuf::as_path)).unwrap_or(&request.start);
        let name: PathBuf = name.components().filter(|it| it.as_os_str() != ".").collect();
        let spelled = RepoPath::of(&name);
        let moved = self.moves.iter().find(|it| *it.to == *spelled).map(|it| &it.from);
        let old_name = moved
            .or_else(|| {
                self.contexts.iter().find(|it| *it.contract == *spelled)?.renamed_from.as_ref()
            })
            .map(|name| RepoPath::path_of(name));
        Ok(follow::contracts(views, &request.scope(), &name, old_name)?)
    }
}
