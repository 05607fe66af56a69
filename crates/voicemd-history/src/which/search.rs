//! Hashes each version of each contract once, and remembers which of its contexts match.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use foldhash::HashMap;
use rayon::prelude::*;
use voicemd_core::{
    Axis, CompileOptions, Contract, Format, Hierarchy, MemoryTree, Selector, Sha256, SourceTree,
};
use voicemd_review::Error;
use voicemd_text::some;

use super::WhichRequest;

/// How many combinations of selectors are tried, where no declared context has the hash.
const MAX_COMBINATIONS: usize = 50_000;
const MAX_VERSIONS_KEPT: usize = 2_000;

pub(super) struct Search {
    digits: String,
    budget: usize,
    /// Only for its cache, so that each version of a file is parsed once.
    sources: Hierarchy<'static>,
    known: HashMap<Vec<Sha256>, Vec<Selector>>,
    /// The first versions that were seen, which are the newest.
    versions: Vec<Contract>,
    /// Selectors to try in place of those that a contract declares.
    instead: Option<Vec<Selector>>,
    found: BTreeMap<Sha256, String>,
}

impl Search {
    pub(super) fn new(request: &WhichRequest) -> Result<Self, Error> {
        static EMPTY: LazyLock<MemoryTree> = LazyLock::new(MemoryTree::default);
        let digits = request.digits.trim().trim_start_matches("sha256:").to_ascii_lowercase();
        if !(4..=64).contains(&digits.len()) || !digits.bytes().all(|it| it.is_ascii_hexdigit()) {
            let cure = "give from 4 to 64 hexadecimal digits of a context's SHA-256";
            return Err(Error::refused(
                format!("`{}` is not the start of a hash", request.digits),
                cure,
            ));
        }
        let (known, versions, instead, found) = Default::default();
        let budget = request.budget.unwrap_or(usize::MAX);
        Ok(Self {
            digits,
            budget,
            sources: Hierarchy::new(&*EMPTY),
            known,
            versions,
            instead,
            found,
        })
    }

    pub(super) fn hierarchy<'t>(&self, tree: &'t dyn SourceTree) -> Hierarchy<'t> {
        self.sources.beside(tree)
    }

    pub(super) fn is_spent(&self) -> bool {
        self.budget == 0
    }

    /// For each contract, the selectors under which it has the hash.
    pub(super) fn hits(&mut self, contracts: Vec<Option<Contract>>) -> Vec<Vec<Selector>> {
        let key = |contract: &Contract| {
            contract.sources().iter().map(|source| source.digest()).collect::<Vec<_>>()
        };
        let is_new = |it: &&Contract| !self.is_spent() && !self.known.contains_key(&key(it));
        let new: Vec<_> = contracts.iter().flatten().filter(is_new).collect();
        let selectors = |it: &Contract| self.instead.clone().unwrap_or_else(|| it.selectors());
        let tried: Vec<_> = new
            .par_iter()
            .map(|it| (selectors(it).len(), self.matching(it, selectors(it))))
            .collect();
        for (contract, (count, hits)) in new.into_iter().zip(tried) {
            self.budget = self.budget.saturating_sub(count);
            self.known
                .insert(key(contract), hits.iter().map(|(selector, _)| selector.clone()).collect());
            self.found
                .extend(hits.into_iter().map(|(_, canonical)| (Sha256::of(&canonical), canonical)));
            self.versions
                .extend((self.versions.len() < MAX_VERSIONS_KEPT).then(|| contract.clone()));
        }
        let known = |it: &Option<Contract>| self.known.get(&key(it.as_ref()?)).cloned();
        contracts.iter().map(|it| known(it).unwrap_or_default()).collect()
    }

    /// If nothing has matched, looks for a combination that does, since an agent may ask for any.
    /// Says whether there is one; the search then starts again, under just those selectors.
    pub(super) fn try_combinations(&mut self) -> bool {
        let mut room = if self.found.is_empty() { MAX_COMBINATIONS } else { 0 };
        let share = |contract| {
            let selectors = combinations(contract, room);
            room -= selectors.len();
            (!selectors.is_empty()).then_some((contract, selectors))
        };
        let work: Vec<_> = self.versions.iter().filter_map(share).collect();
        let hits = work
            .into_par_iter()
            .flat_map_iter(|(contract, selectors)| self.matching(contract, selectors));
        let mut selectors: Vec<_> = hits.map(|(selector, _)| selector).collect();
        selectors.sort();
        selectors.dedup();
        self.known.clear();
        self.budget = self.budget.max(MAX_COMBINATIONS * usize::from(!selectors.is_empty()));
        !self.instead.insert(selectors).is_empty()
    }

    /// The one hash that matched, and its text.
    pub(super) fn unique(mut self) -> Result<Option<(Sha256, String)>, Error> {
        if self.found.len() > 1 {
            let hashes: Vec<_> = self.found.keys().map(|it| format!("{it:.16}")).collect();
            let cause = format!("`{}` starts several hashes: {}", self.digits, some(&hashes, 5));
            return Err(Error::refused(cause, "give more digits"));
        }
        Ok(self.found.pop_first())
    }

    fn matching(&self, contract: &Contract, selectors: Vec<Selector>) -> Vec<(Selector, String)> {
        let mut options = CompileOptions::default();
        options.format = Format::CanonicalJson;
        // Once this is known, selecting checks only what a selector changes.
        contract.errors();
        let hit = |selector| {
            let canonical = contract.select(&selector).ok()?.compile(&options).ok()?;
            Sha256::of(&canonical)
                .to_string()
                .starts_with(&self.digits)
                .then_some((selector, canonical))
        };
        selectors.into_iter().filter_map(hit).collect()
    }
}

/// At most `most` selectors with a name on several axes.
fn combinations(contract: &Contract, most: usize) -> Vec<Selector> {
    let mut all = vec![Selector::default()];
    for axis in Axis::ALL.into_iter().filter(|_| most > 0) {
        let with = |name| all.iter().map(move |it: &Selector| it.clone().with(axis, name));
        let more: Vec<_> = axis.names(contract.data()).flat_map(with).take(most).collect();
        all.extend(more);
    }
    all.into_iter().filter(|it| it.names().count() > 1).take(most).collect()
}
