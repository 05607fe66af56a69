//! Conformance levels, and what the strict profile asks beyond them (specification, section 6).

use std::fmt;

use crate::diagnostic::Problem;
use crate::{Contract, Map, Severity, assertions};

/// How much of the format a contract uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Level {
    /// It has errors.
    Nonconforming,
    /// Markdown alone.
    Plain,
    /// Valid frontmatter.
    Core,
    /// Guidance that varies with its context.
    Contextual,
    /// Guidance that a program can check.
    Testable,
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Nonconforming => "nonconforming",
            Self::Plain => "L0-plain",
            Self::Core => "L1-core",
            Self::Contextual => "L2-contextual",
            Self::Testable => "L3-testable",
        })
    }
}

/// The level of a contract that has no errors.
pub(super) fn of(contract: &Contract) -> Level {
    const CONTEXTUAL: [&str; 9] = [
        "activation",
        "authority",
        "epistemics",
        "interaction",
        "speech",
        "audiences",
        "surfaces",
        "tones",
        "profiles",
    ];
    let data = contract.data();
    let is_testable = data.enabled("rules").any(|rule| rule.get("pattern").is_some())
        || data
            .enabled("tests")
            .any(|case| case.text("response").is_some() && assertions::is_effective(case));
    if data.is_empty() {
        Level::Plain
    } else if !has_guidance(contract) {
        Level::Core
    } else if is_testable {
        Level::Testable
    } else if has_any(data, &CONTEXTUAL) || contract.sources().len() > 1 {
        Level::Contextual
    } else {
        Level::Core
    }
}

/// What keeps a contract from being ready for production: warnings, or errors when `strict`.
pub(super) fn shortfalls(contract: &Contract, strict: bool) -> Vec<Problem> {
    let data = contract.data();
    let start = contract.sources().last().map(|source| source.start());
    let mut problems = Vec::new();
    if data.is_empty() {
        problems.push(Problem::warning(
            "plain-contract",
            start.filter(|_| strict),
            "the contract is plain Markdown, so the linter has nothing to enforce",
            "for limits, rules and profiles, add frontmatter",
        ));
    } else if !has_guidance(contract) {
        problems.push(Problem::warning(
            "no-guidance",
            start,
            "the contract gives no guidance",
            "add Markdown below the frontmatter, or a section such as `identity` or `response`",
        ));
    }
    if !strict {
        return problems;
    }
    if !data.is_empty() && data.map("activation").is_none_or(|it| !has_any(it, &["mode"])) {
        let origin = data.get("activation").map(|node| node.origin).or(start);
        let help = "add `mode: contextual` under `activation`";
        problems.push(Problem::error(
            "missing-activation-mode",
            origin,
            "`activation.mode` is missing",
            help,
        ));
    }
    for problem in &mut problems {
        problem.diagnostic.severity = Severity::Error;
        problem.diagnostic.message.insert_str(0, "strict: ");
    }
    problems
}

fn has_guidance(contract: &Contract) -> bool {
    let data = contract.data();
    contract.bodies().next().is_some()
        || has_any(data, &["identity", "response", "language", "lexicon", "formatting"])
        || data
            .enabled("rules")
            .any(|rule| has_any(rule, &["instruction", "description", "pattern"]))
}

fn has_any(map: &Map, keys: &[&str]) -> bool {
    keys.iter().any(|key| map.get(key).is_some_and(|node| !node.is_blank()))
}
