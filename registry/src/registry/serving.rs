//! Which commit a contract is served from, and whether it is approved there.

use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;
use voicemd_git::{Channel, CommitId};
use voicemd_history::{Choice, Clearance};

use super::auditing::Choices;
use super::problem::Problem;
use super::repo::Repo;
use super::revision::Revision;
use crate::hints;

/// The clients give up after five seconds.
const LONGEST_WAIT: Duration = Duration::from_secs(3);

/// What the operator wants done with a prompt that is not known to be approved.
#[derive(Clone, Copy)]
pub(super) enum Admission {
    /// Serve it, after waiting no longer than this for an audit.
    Any(Duration),
    /// Never serve it.
    OnlyApproved,
}

impl Admission {
    /// For a registry that gives each request `timeout`.
    pub(super) fn new(requires_approved: bool, timeout: Duration) -> Self {
        if requires_approved {
            Self::OnlyApproved
        } else {
            Self::Any(LONGEST_WAIT.min(timeout / 2))
        }
    }
}

/// Where a contract is read, and how it stands there.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
pub(super) struct Served {
    /// The commit that it is read from; on a channel, the contract's pin.
    pub(super) commit: CommitId,
    /// Whether it is approved there. It is null where that is not known, as at a plain commit.
    pub(super) approved: Option<bool>,
    /// Whether `commit` is its last approved pin, served because what the channel has now is not approved.
    pub(super) held_back: bool,
}

/// What is known of the contracts of one revision.
#[derive(Clone)]
pub(super) struct Serving {
    choices: Option<Arc<Choices>>,
    admission: Admission,
}

impl Serving {
    /// The contract `name`, which the revision has at `pin`.
    pub(super) fn contract(&self, name: &str, pin: CommitId) -> Served {
        let approved =
            self.is_known().then(|| matches!(self.choice(name), Some(Choice::Approved(_))));
        self.stand_in(name).unwrap_or(Served { commit: pin, approved, held_back: false })
    }

    /// What is served in place of a pin that is not approved, or that was dropped unapproved.
    fn stand_in(&self, name: &str) -> Option<Served> {
        match self.admission {
            Admission::OnlyApproved if let Choice::HeldBack(commit) = self.choice(name)? => {
                Some(Served { commit, approved: Some(true), held_back: true })
            }
            _ => None,
        }
    }

    /// `channel`, with each contract at the commit that it is served from.
    pub(super) fn channel(&self, channel: &Channel) -> Channel {
        let mut served = channel.clone();
        let names = self.choices.iter().flat_map(|choices| choices.keys());
        served
            .pins
            .extend(names.filter_map(|name| Some((name.clone(), self.stand_in(name)?.commit))));
        served
    }

    pub(super) fn is_known(&self) -> bool {
        self.choices.is_some()
    }

    fn choice(&self, name: &str) -> Option<Choice> {
        self.choices.as_ref()?.get(name).copied()
    }
}

fn refusal(name: &str, given: &str, channel: &str, clearance: Clearance) -> Problem {
    let detail = match clearance {
        Clearance::Ungated => {
            format!("`{name}` has no gate on `{given}`, and so has never been approved there")
        }
        _ => format!("`{name}` is not approved on `{given}`, and no earlier pin of it was"),
    };
    Problem::not_approved(detail, &hints::for_never_approved(channel, Some(clearance)))
}

impl Repo {
    /// For a channel, `revision` must be known to have it.
    pub(super) async fn serving(self: &Arc<Self>, revision: &Revision) -> Result<Serving, Problem> {
        let (admission, entry) = (self.admission, revision.commit);
        let choices = match (&revision.channel, admission) {
            (None, _) => None,
            (Some(channel), Admission::Any(patience)) => {
                self.choices(channel, entry, Some(patience)).await.ok()
            }
            (Some(channel), Admission::OnlyApproved) => {
                Some(self.choices(channel, entry, None).await?)
            }
        };
        Ok(Serving { choices, admission })
    }

    /// The contract `name` of `revision`. Where approval is required, a channel gives no other.
    pub(super) async fn served(
        self: &Arc<Self>,
        revision: &Revision,
        name: &str,
    ) -> Result<Served, Problem> {
        let Some(channel) = self.pins(revision).await? else {
            return Ok(Served { commit: revision.commit, approved: None, held_back: false });
        };
        let serving = self.serving(revision).await?;
        if let Admission::OnlyApproved = self.admission
            && let Some(Choice::NeverApproved(clearance)) = serving.choice(name)
        {
            return Err(refusal(name, &revision.given, &channel.name, clearance));
        }
        match channel.pins.get(name) {
            Some(pin) => Ok(serving.contract(name, *pin)),
            None => {
                serving.stand_in(name).ok_or_else(|| Problem::no_contract(name, &revision.given))
            }
        }
    }
}
