//! Finds both sides of a contract again, by the name that a report has for it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use voicemd_core::Contract;

use crate::report::{name_of, path_of};
use crate::scope::view::View;
use crate::scope::{self, Both, Subject, Views};
use crate::{ContextDiff, Error, Report, Request, Version};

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
    #[doc(hidden)]
    pub fn changed_contracts(
        &self,
        base: &Version<'_>,
        head: &Version<'_>,
        request: &Request,
    ) -> Result<Vec<ChangedContract>, Error> {
        let old = View::new(base, None);
        let new = View::new(head, Some(&old));
        let changed = |contexts: &[ContextDiff]| {
            let name = contexts[0].contract.clone();
            let Both { base, head } =
                self.sides(Both { base: &old, head: &new }, request, Some(&path_of(&name)))?;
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
        let spelled = name_of(&name);
        let moved = self.moves.iter().find(|it| *it.to == spelled).map(|it| &it.from);
        let old_name = moved
            .or_else(|| {
                self.contexts.iter().find(|it| *it.contract == spelled)?.renamed_from.as_ref()
            })
            .map(|it| path_of(it));
        let names = Both { base: old_name.as_ref().unwrap_or(&name), head: &name };
        let trees = views.zip(names).try_map(|(view, name)| view.tree_for(name))?;
        let subject = match trees.head.folder(&name)?.or(trees.base.folder(&name)?) {
            _ if request.files.last() == Some(&name) => {
                scope::files::subject(trees, &request.files)?
            }
            Some(folder) => Subject::Folder(Both {
                base: old_name.or(Some(folder.clone())),
                head: Some(folder),
            }),
            None => scope::files::subject(trees, std::slice::from_ref(&name))?,
        };
        Ok(subject.resolve(trees)?.contracts)
    }
}
