//! Holds a comparison to the audit. A review sees only two revisions; the audit also knows what came
//! between them, and whether their gate was itself agreed to. Where the two differ, the audit is right.

use std::collections::HashSet;
use std::sync::Arc;

use voicemd_git::{CommitId, Repository};
use voicemd_history::{Audit, Finding, FindingStatus, PromotionCheck};
use voicemd_review::{Report, Standing};

use super::{Compared, Comparison};
use crate::registry::problem::Problem;

/// What the audit has to do with a comparison.
pub(in crate::registry) enum Oversight {
    /// Nothing.
    None,
    /// It has judged the promotion of these entries of this channel. There is no audit if that failed.
    Entries(Vec<CommitId>, Option<Arc<Audit>>),
    /// It would judge the promotion of the head to the base's channel.
    Promotion,
    /// It may have judged these commits, on production.
    Commits(Arc<Audit>),
}

/// What came of that.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::registry) enum Audited {
    /// The verdict is the review's.
    No,
    /// It should have been the audit's, but that failed.
    Unknown,
    /// It is that of the audit.
    Yes,
    /// The same, and all that the gate would stop came of a rollback.
    Rollback,
    /// The same, and something was in force before it was approved.
    Late,
    /// It is what `voicemd promote` would say.
    Foreseen,
}

impl Oversight {
    /// All that it depends on, for the key of a cache.
    pub(in crate::registry) fn key(&self) -> Option<CommitId> {
        match self {
            Self::Entries(_, Some(audit)) | Self::Commits(audit) => Some(audit.last_entry()),
            _ => None,
        }
    }
}

impl Comparison {
    /// If this goes from a channel to a later state of it, its entries since the base, the newest first.
    pub(in crate::registry) fn entries(
        &self,
        repository: &Repository,
    ) -> Result<Option<Vec<CommitId>>, Problem> {
        let Some(channel) =
            self.base.channel.as_ref().filter(|_| self.base.channel == self.head.channel)
        else {
            return Ok(None);
        };
        let ledger = repository.ledger_at(Some(self.head.commit))?;
        let commits = ledger.commits()?;
        let Some(base) = commits.iter().position(|(id, _)| *id == self.base.commit) else {
            return Ok(None);
        };
        let later: HashSet<_> = commits[base + 1..].iter().map(|(id, _)| *id).collect();
        let ids = ledger.entries(Some(channel))?.map(|entry| entry.map(|entry| entry.id));
        let ids = ids.take_while(|id| id.as_ref().map_or(true, |id| later.contains(id)));
        Ok(Some(ids.collect::<Result<_, _>>()?))
    }

    /// Gives the changes the standing that the audit has for them, and adds those that only it holds.
    pub(in crate::registry) fn hold_to(
        &self,
        oversight: &Oversight,
        compared: &mut Compared,
    ) -> Result<Audited, Problem> {
        let (sides, start) = (compared.commits(), &self.request.start);
        let Compared { report, head, repository } = compared;
        Ok(match oversight {
            Oversight::None => Audited::No,
            Oversight::Commits(audit) => {
                if let Some(sides) = sides {
                    audit.objections(start).overrule(repository, sides, &mut report.changes)?;
                }
                Audited::No
            }
            Oversight::Promotion => {
                let (ledger, channel) =
                    (repository.ledger_at(Some(self.base.commit))?, self.base.channel.as_deref());
                let check = PromotionCheck::foreseen(
                    repository,
                    &ledger,
                    channel.unwrap_or_default(),
                    head,
                    start,
                );
                hold(report, &check.held);
                if check.failure.is_some() { Audited::Unknown } else { Audited::Foreseen }
            }
            Oversight::Entries(entries, Some(audit)) if audit.continues(self.head.commit) => {
                of_entries(report, &audit.findings_of(entries, start), entries.len() == 1)
            }
            Oversight::Entries(..) => Audited::Unknown,
        })
    }
}

fn of_entries(report: &mut Report, findings: &[Finding], is_one_entry: bool) -> Audited {
    // One entry's differences are just those that the audit has judged.
    for change in report.changes.iter_mut().filter(|_| is_one_entry) {
        let is_approved =
            |own: &&Finding| own.change.id == change.id && own.status == FindingStatus::Approved;
        match findings.iter().find(is_approved) {
            Some(finding) => *change = finding.change.clone(),
            None => (change.standing, change.missing) = (Standing::Free, Vec::new()),
        }
    }
    let is_mended = |own: &Finding| {
        let mut approvals = findings.iter().filter(|other| other.status == FindingStatus::Approved);
        own.approved_later
            && !is_one_entry
            && approvals.any(|other| other.change.id == own.change.id)
    };
    let failures = findings.iter().filter(|finding| finding.status.fails());
    let (late, held): (Vec<_>, Vec<_>) = failures.cloned().partition(is_mended);
    hold(report, &held);
    if !late.is_empty() {
        Audited::Late
    } else if is_one_entry && findings.iter().any(|own| own.status == FindingStatus::Rollback) {
        Audited::Rollback
    } else {
        Audited::Yes
    }
}

fn hold(report: &mut Report, held: &[Finding]) {
    for Finding { change, .. } in held {
        match report.changes.iter_mut().find(|own| own.id == change.id) {
            Some(own) => *own = change.clone(),
            None => report.changes.push(change.clone()),
        }
    }
}
