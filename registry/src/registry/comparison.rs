//! The review of two revisions, for the API and for the pages.

pub(super) mod oversight;

use std::path::PathBuf;

use voicemd_diff::Both;
use voicemd_git::{Channel, CommitId, Repository, Snapshot};
use voicemd_history::{Hindsight, NamedContract, review_merge};
use voicemd_review::{Change, ContextDiff, Range, Report, Request, review};

use super::asked::Asked;
use super::problem::Problem;
use super::revision::Revision;

/// What the base is compared with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Way {
    /// The head as it is.
    Direct,
    /// The head, and from the merge base: what the branch has done by itself.
    FromMergeBase,
    /// Its merge with the head, as in a pull request.
    Merged,
}

/// Two revisions, and what to compare in them.
#[derive(Clone)]
pub(super) struct Comparison {
    pub(super) base: Revision,
    pub(super) head: Revision,
    pub(super) way: Way,
    /// The approvals that came after the head count too, up to this commit.
    pub(super) tip: Option<CommitId>,
    request: Request,
}

/// A report, with what it was made from.
pub(super) struct Compared {
    /// Its sides have the names that they were given.
    pub(super) report: Report,
    pub(super) head: Snapshot,
    /// It has the merge too, if one was made.
    repository: Repository,
}

impl Comparison {
    pub(super) fn new(
        asked: &Asked,
        base: Revision,
        head: Revision,
        way: Way,
    ) -> Result<Self, Problem> {
        if way != Way::Direct && (base.channel.is_some() || head.channel.is_some()) {
            return Err(Problem::not_found(
                "no_merge_base",
                "a channel has no merge base, and nothing is merged into one",
                "compare the two directly, or start from a branch",
            ));
        }
        let mut request = Request::default();
        (request.start, request.selector) = (asked.folder()?, asked.query.selector());
        Ok(Self { base, head, way, tip: None, request })
    }

    pub(super) fn run(&self, repository: &Repository) -> Result<Compared, Problem> {
        let Self { base, head, way, request, .. } = self;
        let [base_id, head_id] = [base, head].map(ToString::to_string);
        let mut request = request.clone();
        request.files = listed_file(repository, &repository.snapshot(&head_id)?, &request)?
            .into_iter()
            .collect();
        let of = |range: &[String]| {
            Ok::<_, Problem>((
                review(repository, &Range::new(range), &request)?,
                repository.clone(),
            ))
        };
        let ((review, repository), names) = match way {
            Way::Direct => {
                (of(&[base_id, head_id.clone()])?, (base.given.clone(), head.given.clone()))
            }
            Way::FromMergeBase => (
                of(&[format!("{base}...{head}")])?,
                (format!("{}...{}", base.given, head.given), head.given.clone()),
            ),
            Way::Merged => (
                review_merge(repository, [&base_id, &head_id], &request)?,
                (base.given.clone(), format!("{}, merged", head.given)),
            ),
        };
        let mut report = review.report;
        (report.base.rev, report.head.rev) = names;
        let merge = report.head.commit.as_ref().filter(|_| *way == Way::Merged);
        let head = repository.snapshot(merge.unwrap_or(&head_id))?;
        let mut compared = Compared { report, head, repository };
        if let Some((tip, sides)) =
            self.tip.zip(compared.commits().filter(|_| self.is_of_commits()))
        {
            let hindsight = Hindsight::new(&compared.repository)?;
            hindsight.settle(sides, tip, with_reach(&mut compared.report))?;
        }
        Ok(compared)
    }

    pub(super) fn is_of_commits(&self) -> bool {
        self.base.channel.is_none() && self.head.channel.is_none()
    }

    /// Names the authors of each change that may loosen. On a channel, each contract has commits of its own.
    pub(super) fn attribute(&self, compared: &mut Compared) -> Result<(), Problem> {
        let repository = &compared.repository;
        let (hindsight, commits) = (Hindsight::new(repository)?, compared.commits());
        let channels = Both { base: &self.base, head: &self.head }.try_map(|side| {
            let read = |name| repository.ledger_at(Some(side.commit))?.channel(name);
            side.channel.as_deref().map(read).transpose()
        })?;
        for (change, reach) in with_reach(&mut compared.report) {
            let context = reach.first().copied();
            let sides = commits.and_then(|commits| read_from(commits, &channels, context));
            if let Some(sides) = sides.filter(|_| change.label().may_loosen()) {
                hindsight.attribute(change, context, sides)?;
            }
        }
        Ok(())
    }
}

impl Compared {
    fn commits(&self) -> Option<Both<CommitId>> {
        let sides = Both { base: &self.report.base, head: &self.report.head };
        sides.try_map(|side| side.commit.as_deref().and_then(CommitId::parse).ok_or(())).ok()
    }
}

/// The commit that each side has `context` from: its own, or on a channel the contract's pin.
fn read_from(
    commits: Both<CommitId>,
    channels: &Both<Option<Channel>>,
    context: Option<&ContextDiff>,
) -> Option<Both<CommitId>> {
    let on = |channel: &Option<Channel>, name: Option<&str>, commit| match channel {
        Some(channel) => channel.pins.get(name?).copied(),
        None => Some(commit),
    };
    let name = context.map(|own| &*own.contract);
    let old_name = context.and_then(|own| own.renamed_from.as_deref()).or(name);
    Some(Both {
        base: on(&channels.base, old_name, commits.base)?,
        head: on(&channels.head, name, commits.head)?,
    })
}

/// As [`Report::reach`], with changes that can be amended.
fn with_reach(report: &mut Report) -> impl Iterator<Item = (&mut Change, Vec<&ContextDiff>)> {
    let mut reach = vec![Vec::new(); report.changes.len()];
    for context in &report.contexts {
        context.change_indices().for_each(|index| reach[index].push(context));
    }
    report.changes.iter_mut().zip(reach)
}

/// The start as a file, if the head has it as a contract. No other file may be read as one.
fn listed_file(
    repository: &Repository,
    head: &Snapshot,
    request: &Request,
) -> Result<Option<PathBuf>, Problem> {
    let Ok(commit) = head.commit_for(&request.start) else { return Ok(None) };
    let commit = repository.stored(commit)?;
    let is_folder = commit.tree().is_folder(&request.start).map_err(Problem::internal)?;
    let is_listed =
        !is_folder && NamedContract::find(&commit, &request.start.to_string_lossy())?.is_some();
    Ok(is_listed.then(|| request.start.clone()))
}
