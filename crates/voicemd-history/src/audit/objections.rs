//! What an audit holds against commits that the gate before each of them let by.

use std::path::Path;

use voicemd_diff::Both;
use voicemd_git::{CommitId, Repository};
use voicemd_review::{Change, Error};

use super::{Audit, AuditPeriod, Finding};

/// The changes that reached agents unapproved, and were never approved.
pub struct Objections(Vec<Finding>);

impl Audit {
    /// Those for the contracts at and below `start`, and the one that it inherits.
    pub fn objections(&self, start: &Path) -> Objections {
        let mut findings = self.findings(AuditPeriod::default(), start);
        findings.retain(|finding| finding.status.fails() && !finding.approved_later);
        Objections(findings)
    }
}

impl Objections {
    /// Holds each of the `changes` between two commits that is among them. It passed a gate that had
    /// been weakened without approval, or on an approval that did not count.
    pub fn overrule<'a>(
        &self,
        repository: &Repository,
        sides: Both<CommitId>,
        changes: impl IntoIterator<Item = &'a mut Change>,
    ) -> Result<(), Error> {
        for change in changes.into_iter().filter(|change| !change.standing.fails()) {
            let id = change.id;
            for finding in self.0.iter().filter(|finding| finding.change.id == id) {
                // The same change may have been made at another time. An entry descends from what it pins.
                if !repository.is_on(sides.head, finding.base)?
                    && repository.is_on(sides.base, finding.entry)?
                {
                    let Change { standing, agreements, missing, .. } = finding.change.clone();
                    (change.standing, change.agreements, change.missing) =
                        (standing, agreements, missing);
                }
            }
        }
        Ok(())
    }
}
