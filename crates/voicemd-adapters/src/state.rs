//! `.voicemd/install-state.json`: what was installed, and the digest of each part that is ours. The
//! Python reference reads and writes the same file.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use voicemd_core::{Diagnostic, Sha256};
use voicemd_text::decode;

use crate::artifacts::{ARTIFACTS, Kind};
use crate::{Mode, Target};

pub(crate) const STATE_FILE: &str = ".voicemd/install-state.json";
pub(crate) const VERSION: u32 = 2;
const OWNER: &str = "VoiceMD";

/// The fields are in the order of their names, as the reference writes them.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct State {
    /// Version 1 has none.
    #[serde(default)]
    pub(crate) artifacts: BTreeMap<String, Owned>,
    managed_by: String,
    pub(crate) targets: BTreeMap<Target, Installed>,
    #[serde(default)]
    pub(crate) version: Option<u32>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Owned {
    pub(crate) kind: Kind,
    pub(crate) owners: BTreeSet<Target>,
    pub(crate) sha256: Sha256,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Installed {
    pub(crate) mode: Mode,
}

impl State {
    pub(crate) fn parse(file: Option<&[u8]>) -> Result<Self, Diagnostic> {
        let Some(bytes) = file else {
            let (artifacts, targets) = Default::default();
            return Ok(Self {
                artifacts,
                managed_by: OWNER.into(),
                targets,
                version: Some(VERSION),
            });
        };
        let refuse = |why: String| {
            let cure = "restore it from Git, or delete it: files that no one has edited are known without it";
            Diagnostic::error(format!("cannot use {STATE_FILE}: {why}"), cure)
                .with_code("bad-install-state")
        };
        let text = decode(bytes).map_err(|fault| refuse(fault.message("it")))?;
        let state: Self = serde_json::from_str(text).map_err(|error| refuse(error.to_string()))?;
        // It comes with the repository, so it must not be able to name another file for us to delete.
        let is_known = |(path, owned): &(&String, &Owned)| {
            ARTIFACTS.iter().any(|it| it.path == *path && it.kind == owned.kind)
        };
        match state.artifacts.iter().find(|it| !is_known(it)) {
            _ if state.managed_by != OWNER => Err(refuse(format!("it is not managed by {OWNER}"))),
            _ if state.version > Some(VERSION) => Err(Diagnostic::error(
                format!("{STATE_FILE} is of a newer version"),
                "upgrade voicemd",
            )
            .with_code("install-state-too-new")),
            Some((path, _)) => Err(refuse(format!("no install writes `{path}`"))),
            None => Ok(state),
        }
    }

    pub(crate) fn modes(&self) -> BTreeMap<Target, Mode> {
        self.targets.iter().map(|(target, it)| (*target, it.mode)).collect()
    }

    /// The file; none, once nothing is installed.
    pub(crate) fn to_file(&self) -> Option<Vec<u8>> {
        let is_needed = !self.targets.is_empty() || !self.artifacts.is_empty();
        is_needed.then(|| format!("{:#}\n", serde_json::json!(self)).into())
    }
}
