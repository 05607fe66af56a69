//! One valid contract under one selector.

use crate::compile::{canonical, prompt};
use crate::{CompileOptions, Contract, Diagnostic, Error, Linter, Selection, Sha256};

/// The thing that has a prompt, a hash and a linter. [`Contract::select`] makes one only if it is valid.
#[derive(Clone, Debug)]
pub struct Context {
    contract: Contract,
    selection: Selection,
}

impl Context {
    pub(crate) fn new(contract: Contract, selection: Selection) -> Self {
        Self { contract, selection }
    }

    /// The contract that this was selected from.
    pub fn contract(&self) -> &Contract {
        &self.contract
    }

    /// The names in force, and the data under them.
    pub fn selection(&self) -> &Selection {
        &self.selection
    }

    /// The default prompt, within the contract's own budget.
    pub fn prompt(&self) -> String {
        prompt::render(self, &CompileOptions::default())
    }

    /// The SHA-256 of the canonical JSON. It fails on an integer that JSON readers would round.
    pub fn sha256(&self) -> Result<Sha256, Error> {
        Ok(Sha256::of(canonical::render(self)?))
    }

    /// The checks that this context enforces.
    pub fn linter(&self) -> Linter {
        Linter::new(&self.selection.data)
    }

    /// Signs that this context is not what its authors meant, though it is valid.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let wiped = self.selection.wiped_by.clone().map(|mut problem| {
            problem.diagnostic.severity = crate::Severity::Warning;
            problem.diagnostic.message += "; as it stands, selecting it drops every setting";
            self.contract.place(problem)
        });
        self.contract.read_diagnostics().iter().cloned().chain(wiped).collect()
    }
}
