//! A comparison that spans just one entry of a channel. Whether that was approved is for the audit to say.

use voicemd_git::Repository;
use voicemd_history::{Audit, AuditPeriod, FindingStatus};
use voicemd_review::{Report, Standing};

use super::Comparison;
use crate::registry::problem::Problem;

/// What the audit says of an entry, beyond the standing of the changes in a report.
pub(in crate::registry) struct Audited {
    /// How many of its findings fail the audit, and are not in the report. A weaker gate is one.
    pub(in crate::registry) other_failures: usize,
    /// Whether the audit takes it for a rollback, which needs no approval.
    pub(in crate::registry) is_rollback: bool,
}

impl Comparison {
    /// The channel, if this goes from one entry of it to the next.
    pub(in crate::registry) fn promoted_channel(
        &self,
        repository: &Repository,
    ) -> Result<Option<String>, Problem> {
        let channel = self.head.channel.clone().filter(|_| self.base.channel == self.head.channel);
        let is_next = repository.stored(self.head.commit)?.first_parent() == Some(self.base.commit);
        Ok(channel.filter(|_| is_next))
    }

    /// Gives each change the standing that `audit` has for it, if that has read the head.
    pub(in crate::registry) fn hold_to(
        &self,
        audit: &Audit,
        report: &mut Report,
    ) -> Option<Audited> {
        let entry = self.head.commit;
        if !audit.continues(entry) || audit.baseline().0 == entry {
            return None;
        }
        let mut findings = audit.findings(AuditPeriod::default(), &self.request.start);
        findings.retain(|finding| finding.entry == entry);
        findings.sort_by_key(|finding| !finding.status.fails());
        for change in &mut report.changes {
            let finding = findings.iter().find(|finding| finding.change.id == change.id);
            match finding.filter(|finding| finding.status != FindingStatus::Rollback) {
                Some(finding) => *change = finding.change.clone(),
                None => (change.standing, change.missing) = (Standing::Free, Vec::new()),
            }
        }
        let is_shown = |id| report.changes.iter().any(|change| change.id == id);
        let others = findings.iter().filter(|own| own.status.fails() && !is_shown(own.change.id));
        Some(Audited {
            other_failures: others.count(),
            is_rollback: findings.iter().any(|finding| finding.status == FindingStatus::Rollback),
        })
    }
}
