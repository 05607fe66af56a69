//! What a verification found, as data.

use serde::Serialize;
use voicemd_core::Sha256;

use super::cross::Inventory;
use super::reason::Reason;
use crate::evidence::build_info::{BuildInfo, Kind};

/// How one check ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// It ran, and found nothing wrong.
    Passed,
    /// It found something wrong.
    Failed,
    /// It did not run.
    Skipped,
}

/// One check.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Check {
    /// Its stable name, such as `checksums`.
    pub name: &'static str,
    /// How it ended.
    pub status: Status,
    /// What it showed, its first problem, or why it did not run.
    pub detail: String,
    /// Everything that it found wrong.
    pub problems: Vec<String>,
    /// Its problems, or why it did not run, as data.
    #[doc(hidden)]
    #[serde(skip)]
    pub reasons: Vec<Reason>,
}

impl Check {
    /// Writes its detail and its problems from its reasons, in the words of `describe`.
    #[doc(hidden)]
    pub fn describe_with(&mut self, describe: impl Fn(&Reason) -> String) {
        if let Some(first) = self.reasons.first() {
            self.detail = describe(first);
        }
        if self.status == Status::Failed {
            self.problems = self.reasons.iter().map(describe).collect();
        }
    }
}

/// The verdict, and the checks behind it. Its texts may quote a stranger's files.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Verification {
    /// Whether no check failed.
    pub passed: bool,
    /// The first of `signers`.
    pub signed_by: Option<Sha256>,
    /// The ids of those of the given keys that signed it, if it passed.
    pub signers: Vec<Sha256>,
    /// The ids of those of the given keys whose holders have rebuilt it and endorsed it, if it passed.
    pub endorsed_by: Vec<Sha256>,
    /// `release` or `bundle`. This and the next five are what BUILD_INFO claims, if it can be read.
    pub kind: Option<&'static str>,
    /// The package.
    pub package_name: Option<String>,
    /// Its version.
    pub package_version: Option<String>,
    /// The platform that its programs are for.
    pub target: Option<String>,
    /// The commit.
    pub source_revision: Option<String>,
    /// The channel that it is a bundle of.
    pub channel: Option<String>,
    /// The checks, in the order in which they ran.
    pub checks: Vec<Check>,
    /// The files of the release that were not read, because only some were asked for.
    pub left_out: Vec<String>,
}

/// A check's result, before it has a name.
pub(super) struct Outcome {
    status: Status,
    /// What it showed, if it passed.
    detail: String,
    reasons: Vec<Reason>,
}

impl Outcome {
    /// Passes with `detail`, unless there are `problems`.
    pub(super) fn of(
        problems: impl IntoIterator<Item: Into<Reason>>,
        detail: impl Into<String>,
    ) -> Self {
        let reasons: Vec<_> = problems.into_iter().map(Into::into).collect();
        let status = if reasons.is_empty() { Status::Passed } else { Status::Failed };
        Self { status, detail: detail.into(), reasons }
    }

    pub(super) fn passed(detail: impl Into<String>) -> Self {
        Self { status: Status::Passed, detail: detail.into(), reasons: Vec::new() }
    }

    pub(super) fn failed(problem: impl Into<Reason>) -> Self {
        Self::of([problem], "")
    }

    pub(super) fn skipped(why: impl Into<Reason>) -> Self {
        Self { status: Status::Skipped, detail: String::new(), reasons: vec![why.into()] }
    }
}

impl Verification {
    pub(super) fn new(info: Option<&BuildInfo>, inventory: &Inventory) -> Self {
        Self {
            passed: true,
            signed_by: None,
            signers: Vec::new(),
            endorsed_by: Vec::new(),
            kind: info.map(|it| if it.kind == Kind::Bundle { "bundle" } else { "release" }),
            package_name: info.map(|it| it.package_name.clone()),
            package_version: info.map(|it| it.package_version.clone()),
            target: info.and_then(|it| it.target.clone()),
            source_revision: info.map(|it| it.source_revision.clone()),
            channel: info.and_then(|it| it.channel.clone()),
            checks: Vec::new(),
            left_out: inventory.left_out.iter().cloned().collect(),
        }
    }

    pub(super) fn add(&mut self, name: &'static str, outcome: Outcome) {
        let Outcome { status, detail, reasons } = outcome;
        self.passed &= status != Status::Failed;
        if !self.passed {
            (self.signed_by, self.signers, self.endorsed_by) = Default::default();
        }
        let mut check = Check { name, status, detail, problems: Vec::new(), reasons };
        check.describe_with(Reason::to_string);
        self.checks.push(check);
    }

    pub(super) fn add_signature(&mut self, signers: Vec<Sha256>, outcome: Outcome) {
        if outcome.status == Status::Passed {
            self.signers = signers;
            self.signed_by = self.signers.first().copied();
        }
        self.add("signature", outcome);
    }
}
