//! The contract as it is at each request, with the answers that have been made from it.

use std::sync::{Arc, Mutex, PoisonError, RwLock};

use quick_cache::sync::Cache;
use voicemd_core::{Contract, Diagnostic};

use super::refusal::Refusal;
use crate::http::answer::Answer;
use crate::lock::locked;
use crate::origin::{Auditor, Reading};
use crate::{Error, Origin};

/// Larger answers are made afresh, which bounds the cache at 32 MiB.
const MAX_CACHED_BYTES: usize = 128 << 10;
const MAX_CACHED_ANSWERS: usize = 256;

pub(super) struct Current {
    pub(super) origin: Origin,
    state: RwLock<Arc<State>>,
    /// Its lock is also the turn to read a change: one request does, and the others wait for it.
    auditor: Mutex<Auditor>,
}

pub(super) struct State {
    reading: Reading,
    answers: Cache<String, Answer>,
}

impl Current {
    pub(super) fn new(origin: Origin, requires_approval: bool) -> Result<Self, Error> {
        let mut auditor = Auditor::new(requires_approval);
        let state = State::of(&origin, &mut auditor);
        state.valid().map_err(|errors| Error::from(errors.to_vec()))?;
        Ok(Self { origin, state: RwLock::new(state), auditor: Mutex::new(auditor) })
    }

    /// Checking takes less than handing the job to another thread, so only a change is read there.
    pub(super) async fn state(self: &Arc<Self>) -> Result<Arc<State>, Refusal> {
        if let Some(state) = self.unchanged() {
            return Ok(state);
        }
        let current = self.clone();
        tokio::task::spawn_blocking(move || current.reload()).await.map_err(Refusal::internal)
    }

    fn last(&self) -> Arc<State> {
        self.state.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn unchanged(&self) -> Option<Arc<State>> {
        Some(self.last()).filter(|it| self.origin.is_still(&it.reading))
    }

    fn reload(&self) -> Arc<State> {
        let mut auditor = locked(&self.auditor);
        self.unchanged().unwrap_or_else(|| {
            let (old, new) = (self.last(), State::of(&self.origin, &mut auditor));
            match (old.valid(), new.valid()) {
                (old, Err(errors)) if old.err() != Some(errors) => {
                    errors.iter().for_each(|it| tracing::error!(cause = %it, help = it.help, "the contract is invalid"));
                }
                (Err(_), Ok(_)) => tracing::info!("the contract is valid again"),
                _ => {}
            }
            *self.state.write().unwrap_or_else(PoisonError::into_inner) = new.clone();
            new
        })
    }
}

impl State {
    fn of(origin: &Origin, auditor: &mut Auditor) -> Arc<Self> {
        let reading = origin.read_with(Some(auditor));
        Arc::new(Self { reading, answers: Cache::new(MAX_CACHED_ANSWERS) })
    }

    /// None, where that is not known.
    pub(super) fn is_approved(&self) -> Option<bool> {
        self.reading.is_approved
    }

    fn valid(&self) -> Result<&Contract, &[Diagnostic]> {
        let contract = self.reading.contract.as_ref().map_err(Vec::as_slice)?;
        if contract.errors().is_empty() { Ok(contract) } else { Err(contract.errors()) }
    }

    /// The errors name the server's files, so only the log has them.
    pub(super) fn contract(&self) -> Result<&Contract, Refusal> {
        self.valid().map_err(|_| {
            Refusal::new(
                503,
                "contract_unavailable",
                "the contract is invalid or missing; run `voicemd validate`",
            )
        })
    }

    pub(super) fn answer(
        &self,
        key: String,
        make: impl FnOnce(&Contract) -> Result<Answer, Refusal>,
    ) -> Result<Answer, Refusal> {
        if let Some(answer) = self.answers.get(&key) {
            return Ok(answer);
        }
        let answer = make(self.contract()?)?;
        if answer.body.len() <= MAX_CACHED_BYTES {
            self.answers.insert(key, answer.clone());
        }
        Ok(answer)
    }
}
