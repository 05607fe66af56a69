//! Holds a bundle's statement of standing to the bundle, and its contracts to that statement.

use std::collections::{BTreeMap, BTreeSet};

use voicemd_history::Clearance;
use voicemd_text::count;

use super::cross::Inventory;
use super::folder::{Folder, Parsed};
use super::reason::Reason;
use super::report::{Outcome, Status, Verification};
use super::signature::Quorum;
use crate::Error;
use crate::bundle::index::{INDEX, Index};
use crate::bundle::layout::usual_stem;
use crate::evidence::build_info::BuildInfo;
use crate::evidence::envelope::Envelope;
use crate::evidence::standing::{APPROVALS, Predicate, STANDING, Statement};
use crate::names::is_within;

/// The statement of a bundle, as it was found.
pub(super) struct Attestation {
    sealed: (Envelope, Vec<u8>),
    pub(super) statement: Statement,
}

impl Attestation {
    /// None, if `info` lists no statement.
    pub(super) fn read(
        folder: &mut Folder,
        info: &BuildInfo,
    ) -> Result<Option<Parsed<Self>>, Error> {
        let parse = |bytes: &[u8]| {
            let sealed = Envelope::open(bytes)?;
            Ok(Self { statement: Statement::parse(&sealed.1)?, sealed })
        };
        info.artifacts.contains_key(STANDING).then(|| folder.evidence(STANDING, parse)).transpose()
    }

    fn problems(&self, info: &BuildInfo, index: Option<&Index>) -> Vec<String> {
        let Statement { subject, predicate, .. } = &self.statement;
        let mut problems = Vec::new();
        let Predicate { channel, entry, .. } = predicate;
        if info.channel.as_ref() != Some(channel) || info.source_revision != *entry {
            problems
                .push(format!("{STANDING} is of @{channel}@{{{entry}}}, and the bundle is not"));
        }
        let others = info.artifacts.iter().filter(|(name, _)| *name != STANDING);
        if subject.iter().map(|subject| (&subject.name, &subject.digest)).ne(others) {
            problems.push(format!("{STANDING} is about other files than those of this bundle"));
        }
        if !cites_just_the_approvals_of(info, predicate) {
            problems.push(format!("{STANDING} cites other approvals than those in {APPROVALS}/"));
        }
        if index.is_some_and(|index| !has_just_the_pins_of(index, predicate)) {
            problems.push(format!("{STANDING} has other contracts or pins than {INDEX}"));
        }
        problems
    }
}

fn cites_just_the_approvals_of(info: &BuildInfo, predicate: &Predicate) -> bool {
    let approvals = || predicate.approvals.iter();
    let listed: BTreeSet<_> = approvals().map(|approval| &approval.file).collect();
    let cited: BTreeSet<_> =
        predicate.contracts.iter().flat_map(|claim| &claim.approvals).collect();
    let signatures = approvals().filter_map(|approval| approval.signature.as_ref());
    let due: BTreeSet<_> = listed.iter().copied().chain(signatures).collect();
    let carried = info.artifacts.keys().filter(|name| is_within(name, APPROVALS));
    cited == listed && carried.eq(due)
}

fn has_just_the_pins_of(index: &Index, predicate: &Predicate) -> bool {
    let said: BTreeMap<_, _> =
        predicate.contracts.iter().map(|claim| (&claim.contract, &claim.commit)).collect();
    let due: BTreeSet<_> =
        index.contexts.iter().map(|entry| (&entry.contract, &entry.commit)).collect();
    said.len() == predicate.contracts.len() && said.into_iter().eq(due)
}

/// Whether the statement is about this bundle, and has the signatures that were asked for.
pub(super) fn check(
    attestation: &Parsed<Attestation>,
    info: &BuildInfo,
    index: Option<&Index>,
    inventory: &Inventory,
    quorum: &Quorum<'_>,
) -> Outcome {
    let attestation = match attestation {
        Ok(attestation) => attestation,
        Err(_) if inventory.left_out.contains(STANDING) => {
            return Outcome::skipped(format!("{STANDING} was left out"));
        }
        Err(problem) => return Outcome::failed(problem.clone()),
    };
    let mut problems: Vec<Reason> =
        attestation.problems(info, index).into_iter().map(Into::into).collect();
    problems.extend(quorum.signers(STANDING, &attestation.sealed).err().into_iter().flatten());
    let claims = &attestation.statement.predicate.contracts;
    let approved = claims.iter().filter(|claim| claim.standing.is_approved()).count();
    let all = count(claims.len(), "contract");
    let drops = match attestation.statement.predicate.dropped.len() {
        0 => String::new(),
        dropped => format!(", with {dropped} more dropped without approval"),
    };
    Outcome::of(
        problems,
        format!("it is of this bundle, and calls {approved} of {all} approved{drops}"),
    )
}

/// What must be approved, where only some files are asked for.
pub(super) struct Asked<'a> {
    pub(super) only: &'a [String],
    /// The contract that is about to be served.
    pub(super) opened: Option<&'a str>,
}

impl Asked<'_> {
    /// Each contract that has a context or a source among the files, and each dropped one whose
    /// contexts would be among them. If there is none of either, they all count.
    fn contracts<'a>(&'a self, index: &'a Index, stated: &'a Predicate) -> BTreeSet<&'a str> {
        let is_asked = |file: &str| self.only.iter().any(|asked| is_within(file, asked));
        let by_context = (index.contexts.iter())
            .filter(|entry| is_asked(&entry.json) || is_asked(&entry.prompt))
            .map(|entry| entry.contract.as_str());
        let by_source = (index.contracts.iter())
            .filter(|listed| listed.sources.iter().any(|source| is_asked(&source.file)))
            .map(|listed| listed.contract.as_str());
        let dropped = stated.dropped.iter().map(|dropped| dropped.contract.as_str());
        let by_place = dropped.clone().filter(|name| is_asked(&usual_stem(name)));
        let mut names: BTreeSet<_> = by_context.chain(by_source).chain(by_place).collect();
        if names.is_empty() {
            names.extend(dropped);
            names.extend(index.contexts.iter().map(|entry| entry.contract.as_str()));
        }
        let listed = index.contracts.iter().map(|listed| listed.contract.as_str());
        names.extend(listed.filter(|name| self.opened == Some(name)));
        names
    }
}

/// Whether a key that the consumer trusts, or Git itself, stands behind the statement.
pub(super) fn is_vouched_for(report: &Verification) -> bool {
    let has_passed = |name| {
        report.checks.iter().any(|check| check.name == name && check.status == Status::Passed)
    };
    report.passed && has_passed("standing") && (has_passed("signature") || has_passed("audit"))
}

/// Whether each contract is approved. It comes last, since it rests on the checks in `report`.
pub(super) fn check_approved(
    attestation: Option<&Parsed<Attestation>>,
    info: &BuildInfo,
    index: Option<&Parsed<Index>>,
    asked: &Asked<'_>,
    report: &Verification,
) -> Outcome {
    let (Some(index), Some(_)) = (index, &info.channel) else {
        return Outcome::failed("it is no bundle of a channel, and only that records approvals");
    };
    let (attestation, index) = match (attestation, index) {
        (Some(Ok(attestation)), Ok(index)) => (attestation, index),
        (Some(Err(problem)), _) | (Some(_), Err(problem)) => {
            return Outcome::failed(problem.clone());
        }
        (None, _) => {
            return Outcome::failed(format!(
                "it has no {STANDING}: it was made by an older version, in a clone that could not \
                 be audited, or of a channel with no review.yaml"
            ));
        }
    };
    let stated = &attestation.statement.predicate;
    let claims = stated.contracts.iter();
    let standings: BTreeMap<_, _> =
        claims.map(|claim| (claim.contract.as_str(), claim.standing)).collect();
    let names = asked.contracts(index, stated);
    let problem = |name: &&str| match standings.get(name) {
        _ if stated.dropped.iter().any(|dropped| dropped.contract == *name) => {
            Some(format!("the contract `{name}` was dropped without approval").into())
        }
        Some(Clearance::Approved) => None,
        Some(standing) => Some(format!("the contract `{name}` {standing}").into()),
        None => Some(format!("{STANDING} says nothing of the contract `{name}`").into()),
    };
    let mut problems: Vec<Reason> = names.iter().filter_map(problem).collect();
    if report.passed && !is_vouched_for(report) {
        problems.push(Reason::NothingVouches);
    }
    if problems.is_empty() && !report.passed {
        return Outcome::skipped("it needs the other checks to pass");
    }
    Outcome::of(
        problems,
        format!("nothing unapproved is in force in {}", count(names.len(), "contract")),
    )
}
