//! Decides whether a report may pass, by the policy of the base and the approvals of the head.

mod approvals;
mod cover;
pub(crate) mod escapes;
mod fields;
pub(crate) mod idle;
mod notes;
mod older;
mod past;
mod patterns;
mod policy;
pub(crate) mod reasons;
pub(crate) mod weakening;

use voicemd_core::{Diagnostic, Hierarchy, TreeError};
use voicemd_diff::{Both, Trees, rules};

pub use approvals::Approval;
pub use past::gate_difference;
pub(crate) use policy::Policy;
pub use policy::coverage;

use crate::{Assessment, Change, ContextDiff, Error, FailOn, Note, Notice, Report, Standing};

/// What review.yaml contributes to a review.
pub(crate) struct Policies {
    pub(crate) in_force: Policy,
    /// What the head does to the file.
    pub(crate) changes: Vec<voicemd_diff::Change>,
    pub(crate) notices: Vec<Diagnostic>,
}

impl Policies {
    /// The policy in force is that of `target`: the base, or the tip that the head would join.
    pub(crate) fn read(trees: Trees<'_>, target: &Hierarchy<'_>) -> Result<Self, Error> {
        let Both { base, head } = trees.try_map(Policy::read)?;
        let mut notices = Vec::from_iter(
            head.as_ref().err().filter(|it| base.as_ref().err() != Some(it)).cloned(),
        );
        let read =
            if std::ptr::eq(target, trees.base) { base.clone() } else { Policy::read(target)? };
        let in_force = match read {
            Ok(policy) => policy,
            // The change that mends the file must be able to pass, and nothing else along with it.
            Err(error) if base.is_err() && head.as_ref().is_ok_and(Policy::exists) => {
                let help =
                    "until it is mended there, the gate fails on anything but a cosmetic change";
                notices.push(
                    Diagnostic::warning(format!("at the base, {error}"), help)
                        .with_code("base-policy-invalid"),
                );
                Policy::closed()
            }
            Err(error) => return Err(Error::BadPolicy(Box::new(error))),
        };
        notices.extend(
            head.as_ref().ok().map(|it| it.warn_if_idle(trees.head)).transpose()?.flatten(),
        );
        let changes = match (&base, &head) {
            (Ok(base), Ok(head)) => weakening::changes(Both { base, head }),
            (Err(_), Ok(head)) => weakening::of_mended(head),
            _ => Vec::new(),
        };
        Ok(Self { in_force, changes, notices })
    }
}

/// Refuses a comparison that had to leave a changed submodule out, if the gate could stop anything.
pub(crate) fn require_whole(
    warnings: &[Diagnostic],
    policy: &Policy,
    flag: Option<FailOn>,
) -> Result<(), TreeError> {
    let has_blockers = policy.notes.iter().any(notes::NoteRule::may_block);
    let is_in_force = match flag {
        Some(level) => level != FailOn::Never,
        None => policy.strictest() != FailOn::Never || has_blockers,
    };
    match warnings.iter().find(|warning| warning.code == TreeError::SUBMODULE_NOT_FETCHED) {
        Some(unread) if is_in_force => {
            let cause = format!("the gate cannot judge this change: {}", unread.message);
            let mut error = TreeError::new(cause, &unread.help);
            error.code = unread.code;
            Err(error)
        }
        _ => Ok(()),
    }
}

/// Gives each change its notes and its standing. `earlier` are the trees whose approvals are old.
pub(crate) fn apply(
    report: &mut Report,
    policy: &Policy,
    flag: Option<FailOn>,
    trees: Trees<'_>,
    earlier: &[&Hierarchy<'_>],
) -> Result<(), TreeError> {
    report.fail_on = flag.or(policy.exists().then_some(policy.fail_on));
    if report.fail_on.is_none() || report.changes.is_empty() {
        return Ok(());
    }
    let (entries, errors) = approvals::added(trees.head, earlier)?;
    report.notices.extend(errors.into_iter().map(Notice::from));

    let judge = |(change, contexts): (&Change, Vec<&ContextDiff>)| {
        let matters = *change.rule != rules::LAYOUT;
        let notes: Vec<Note> = policy
            .notes
            .iter()
            .filter(|_| matters)
            .filter_map(|it| it.applied_to(change))
            .collect();
        let level = |context: &Option<&ContextDiff>| {
            // Whatever the policy guards anywhere, it guards its own file too.
            let own = || {
                context.map_or(policy.strictest().max(FailOn::Loosened), |it| {
                    it.renamed_from
                        .iter()
                        .chain([&it.contract])
                        .map(|name| policy.level(change, name))
                        .max()
                        .unwrap_or_default()
                })
            };
            flag.unwrap_or_else(own)
        };
        let places: Vec<_> =
            if contexts.is_empty() { vec![None] } else { contexts.into_iter().map(Some).collect() };
        let stopped = places.into_iter().filter(|context| level(context).stops(change));
        let covers: Option<Vec<_>> = stopped
            .map(|context| cover::cover(&entries, change, &report.changes, context, trees))
            .collect();
        let standing = match covers {
            _ if notes.iter().any(|note| note.assessment == Assessment::Blocker) => {
                Standing::Blocked
            }
            None => Standing::NeedsApproval,
            Some(covers) if covers.is_empty() => Standing::Free,
            Some(covers) => Standing::Approved(
                covers.iter().flatten().map(|entry| entry.file.clone()).collect(),
            ),
        };
        (notes, standing)
    };
    let judged: Vec<_> = report.changes.iter().zip(report.reach()).map(judge).collect();
    for (change, (notes, standing)) in report.changes.iter_mut().zip(judged) {
        (change.notes, change.standing) = (notes, standing);
    }
    Ok(())
}
