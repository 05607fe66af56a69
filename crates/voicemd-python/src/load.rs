//! Reads a contract from the disk, or from a bundle that verifies.

use std::path::{Path, PathBuf};

use pyo3::prelude::*;
use voicemd_core::{DiskTree, LoadLimits};
use voicemd_release::{ExaminedBundle, PublicKey, VerifyRequest};

use crate::contract::Contract;
use crate::failure::{BundleError, ContractError, DiscoveryError, apart, explain};

/// A search. Its paths are absolute, and Python has read the environment.
#[pyclass(frozen, module = "voicemd._native")]
pub(crate) struct Discovery(voicemd_core::Discovery);

#[pymethods]
impl Discovery {
    #[new]
    fn new(
        start: PathBuf,
        explicit: Option<Vec<PathBuf>>,
        root: Option<PathBuf>,
        home: Option<PathBuf>,
    ) -> Self {
        let mut discovery = voicemd_core::Discovery::new(start);
        (discovery.explicit, discovery.root, discovery.global) = (explicit, root, home);
        Self(discovery)
    }

    fn files(&self, py: Python<'_>) -> PyResult<Vec<PathBuf>> {
        apart(py, || {
            self.0.files(&DiskTree).map_err(|error| DiscoveryError::new_err(explain(error)))
        })
    }

    /// The contract, and the files that the search found. `limits` has the order of [`LoadLimits`].
    fn load(
        &self,
        py: Python<'_>,
        allowed_root: Option<PathBuf>,
        limits: [usize; 6],
    ) -> PyResult<(Contract, Vec<PathBuf>)> {
        let [source_bytes, contract_bytes, sources, yaml_nodes, yaml_aliases, extends_depth] =
            limits;
        let limits = LoadLimits {
            source_bytes,
            contract_bytes,
            sources,
            yaml_nodes,
            yaml_aliases,
            extends_depth,
        };
        let refuse = |error| ContractError::new_err(explain(error));
        apart(py, || {
            let mut discovery = self.0.clone();
            if discovery.explicit.is_some() && allowed_root.is_some() {
                discovery.root = None;
            }
            let mut search =
                discovery.search(&DiskTree).map_err(|error| match discovery.explicit {
                    Some(_) => refuse(error),
                    None => DiscoveryError::new_err(explain(error)),
                })?;
            if let Some(root) = &allowed_root {
                search.confine_to(root);
            }
            let files = search.files().map(Path::to_owned).collect();
            Ok((Contract(search.load_within(limits).map_err(refuse)?), files))
        })
    }
}

/// What a bundle must meet, as `verify-release` has it.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Requirements {
    keys: Vec<PathBuf>,
    threshold: Option<usize>,
    require_approved: bool,
    source_revision: Option<String>,
    source_root: Option<PathBuf>,
    channel: Option<String>,
    only: Vec<String>,
}

/// The contract `name` of the bundle in `folder`, and whether it is known to be approved.
#[pyfunction]
pub(crate) fn open_bundle(
    py: Python<'_>,
    folder: PathBuf,
    name: &str,
    required: Requirements,
) -> PyResult<(Contract, Option<bool>)> {
    let open = || {
        let mut request = VerifyRequest::default();
        request.distributions = folder;
        request.keys =
            required.keys.iter().map(|file| PublicKey::read(file)).collect::<Result<_, _>>()?;
        request.threshold = required.threshold;
        request.require_approved = required.require_approved;
        request.source_revision = required.source_revision;
        request.source_root = required.source_root;
        request.channel = required.channel;
        request.only = required.only;
        ExaminedBundle::new(&request, name)?.open()
    };
    apart(py, || {
        let bundled =
            open().map_err(|error| BundleError::new_err(format!("{error}; {}", error.help())))?;
        // The sources are merged at the first use, which must happen on this stack.
        bundled.contract.data();
        Ok((Contract(bundled.contract), bundled.is_approved))
    })
}
