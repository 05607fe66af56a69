//! The flags that say which part of a repository a command reads from Git.

use std::path::PathBuf;

use voicemd_git::{Repository, Sides};
use voicemd_review::{Request, Version};

use crate::failure::Failure;
use crate::files::{absolute, current_folder, expand_home};
use crate::options::SelectorOptions;

#[derive(clap::Args)]
#[command(next_help_heading = "Which contracts")]
pub(crate) struct ScopeOptions {
    /// Start from this folder instead of the current one
    #[arg(long, value_name = "DIR", default_value = ".")]
    start: PathBuf,

    /// Use this file instead, following its renames; repeat it to stack files
    #[arg(long, value_name = "FILE")]
    path: Vec<PathBuf>,

    #[command(flatten)]
    selector: SelectorOptions,
}

impl ScopeOptions {
    pub(crate) fn open(&self) -> Result<(Repository, Request), Failure> {
        let current = current_folder()?;
        let repository = Repository::discover(&absolute(&self.start)?)?;
        let locate = |path: &PathBuf| repository.locate(&current, &expand_home(path));
        let mut request = Request::default();
        request.start = locate(&self.start)?;
        request.files = self.path.iter().map(locate).collect::<Result<_, _>>()?;
        request.selector = self.selector.selector();
        Ok((repository, request))
    }

    /// `--start` and `--path` as they were given.
    pub(crate) fn flags(&self) -> Vec<String> {
        let start =
            (self.start.as_os_str() != ".").then(|| format!("--start={}", self.start.display()));
        start
            .into_iter()
            .chain(self.path.iter().map(|path| format!("--path={}", path.display())))
            .collect()
    }
}

/// The base and the head, as a review takes them.
pub(crate) fn versions(sides: &Sides) -> (Version<'_>, Version<'_>) {
    (
        Version::from(&sides.base).with_target(sides.target.as_ref().map(|it| it.tree())),
        (&sides.head).into(),
    )
}
