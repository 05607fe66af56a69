//! What makes a review, or an agent, see less than a contract's authors think.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use voicemd_core::{CANDIDATES, Contract, Diagnostic, Discovery, DiskTree};
use voicemd_git::Repository;
use voicemd_text::some;

use crate::hints;

const MAX_FILES: usize = 100_000;

pub(super) fn warnings(root: &Path, contract: Option<&Contract>) -> Vec<Diagnostic> {
    let mut warnings = in_git(root, contract).unwrap_or_else(|error| {
        vec![Diagnostic::warning(
            format!("`voicemd diff` cannot run here: {error}"),
            hints::git::for_error(&error),
        )]
    });
    warnings.extend(unread_files(root, contract.is_some()));
    warnings.extend(contract.and_then(cut_prompts));
    warnings
}

fn in_git(root: &Path, contract: Option<&Contract>) -> Result<Vec<Diagnostic>, voicemd_git::Error> {
    let repository = Repository::discover(root)?;
    let mut warnings = Vec::from_iter(repository.is_shallow().then(|| {
        let cure = "run `git fetch --unshallow`; with actions/checkout, set `fetch-depth: 0`";
        Diagnostic::warning("this is a shallow clone, so a diff may not find its base", cure)
    }));
    let (top, reviewed) = (repository.top()?, repository.sides(&[], false)?.head);
    let sources = contract.into_iter().flat_map(Contract::sources);
    for path in sources.filter_map(|it| it.path().strip_prefix(top).ok()) {
        if reviewed.tree().entry(path)?.is_none() {
            let cause = format!(
                "{} applies here, but Git ignores it, so no review sees it",
                path.display()
            );
            warnings.push(Diagnostic::warning(
                cause,
                "add it with `git add --force`, unless it is meant for you alone",
            ));
        }
    }
    Ok(warnings)
}

/// Files that look like contracts, and that discovery passes over.
fn unread_files(root: &Path, has_contract: bool) -> Vec<Diagnostic> {
    let files = voicemd_diff::look_alikes(&DiskTree, root, MAX_FILES);
    let mut folders = BTreeMap::<_, BTreeMap<_, _>>::new();
    let mut warnings = Vec::new();
    for file in files.iter().filter_map(|it| it.strip_prefix(root).ok()) {
        // The longest name that fits says which folder the file is for.
        match CANDIDATES.iter().enumerate().rfind(|(_, name)| file.ends_with(name)) {
            Some((rank, name)) => {
                _ = folders
                    .entry(file.ancestors().nth(name.split('/').count()))
                    .or_default()
                    .insert(rank, file)
            }
            None if file.file_name().is_some_and(|it| {
                it.eq_ignore_ascii_case("voice.md") || it.eq_ignore_ascii_case("voice.override.md")
            }) =>
            {
                let cause =
                    format!("discovery misses {}, whose name is in the wrong case", file.display());
                warnings.push(Diagnostic::warning(
                    cause,
                    "if it is a contract, rename it to VOICE.md or VOICE.override.md",
                ));
            }
            None => {}
        }
    }
    let has_top = has_contract || folders.contains_key(&Some(Path::new("")));
    for (folder, files) in &folders {
        let Some(chosen) = files.values().next() else { continue };
        let (first, read) = (
            chosen.display(),
            if files.len() > 1 { sources_of(&root.join(chosen)) } else { Vec::new() },
        );
        warnings.extend(files.values().skip(1).filter(|it| !read.contains(&root.join(it))).map(
            |other| {
                let cause =
                    format!("{first} shadows {}, which is not read at all", other.display());
                Diagnostic::warning(cause, "to build on it, name it under `extends`; or delete one")
            },
        ));
        if !has_top
            && folder.is_some_and(|it| ["docs", "doc", ".github"].map(Path::new).contains(&it))
        {
            let cure = "move it to the top, or name it with `--path`";
            warnings.push(Diagnostic::warning(
                format!("discovery misses {first}, except from inside its folder"),
                cure,
            ));
        }
    }
    warnings
}

/// A file, and all that it extends.
fn sources_of(file: &Path) -> Vec<PathBuf> {
    let mut discovery = Discovery::new(file);
    discovery.explicit = Some(vec![file.to_owned()]);
    discovery.accepts_documents = true;
    let contract = discovery.load(&DiskTree).ok();
    contract.iter().flat_map(Contract::sources).map(|it| it.path().to_owned()).collect()
}

fn cut_prompts(contract: &Contract) -> Option<Diagnostic> {
    let cut = |selector| {
        let prompt = contract.select(&selector).ok()?.budgeted_prompt();
        let needed = prompt.whole.chars().count();
        prompt.cut.is_some().then(|| format!("{selector} (it needs {needed} characters)"))
    };
    let cuts: Vec<_> = contract.selectors().into_iter().filter_map(cut).collect();
    (!cuts.is_empty()).then(|| {
        let cause =
            format!("the prompt budget cuts the end of the prompt under {}", some(&cuts, 4));
        Diagnostic::warning(cause, "raise runtime.max_prompt_chars, or shorten the contract")
    })
}
