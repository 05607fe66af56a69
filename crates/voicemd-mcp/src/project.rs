//! The folder and the contract that the server was started for.

use std::path::{Component, Path, PathBuf};

use serde_json::json;
use voicemd_core::{Context, Discovery, Selector};
use voicemd_git::Repository;
use voicemd_registry::{Error, Origin};
use voicemd_review::Request;

pub(crate) struct Project {
    pub(crate) origin: Origin,
    pub(crate) discovery: Discovery,
}

impl Project {
    pub(crate) fn active(&self) -> Result<String, Error> {
        let contract = self.origin.read().contract?;
        contract.select(&Selector::default())?;
        Ok(format!("{:#}", json!(self.origin.overview(&contract))))
    }

    pub(crate) fn context(&self, selector: &Selector) -> Result<Context, Error> {
        Ok(self.origin.read().contract?.select(selector)?)
    }

    /// It may not lead out of where the server was started.
    pub(crate) fn folder(&self, given: Option<&str>) -> Result<PathBuf, Error> {
        let (start, given) = (&self.discovery.start, Path::new(given.unwrap_or_default()));
        let inside = given.strip_prefix(start).unwrap_or(given);
        let is_plain = inside
            .components()
            .all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        let escapes = start
            .join(inside)
            .canonicalize()
            .ok()
            .zip(start.canonicalize().ok())
            .is_some_and(|(real, top)| !real.starts_with(top));
        match is_plain && !escapes {
            true => Ok(start.join(inside)),
            false => Err(Error::new(
                format!("`{}` is outside the project", given.display()),
                "give a relative path, without `..`",
            )),
        }
    }

    pub(crate) fn request(
        &self,
        folder: Option<&str>,
        selector: Selector,
    ) -> Result<(Repository, Request), Error> {
        let (repository, start) =
            (Repository::discover(&self.discovery.start)?, &self.discovery.start);
        let mut request = Request::default();
        request.start = repository.locate(start, &self.folder(folder)?)?;
        let files = self.discovery.explicit.iter().flatten();
        request.files =
            files.map(|file| repository.locate(start, file)).collect::<Result<_, _>>()?;
        request.selector = selector;
        request.working_folder = start.canonicalize().ok();
        Ok((repository, request))
    }
}
