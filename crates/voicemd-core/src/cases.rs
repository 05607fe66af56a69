//! Runs the tests that a contract carries (specification, section 11.14).

use std::collections::BTreeMap;

use crate::assertions::{ASSERTIONS, is_effective};
use crate::normalize::count;
use crate::text::count_words;
use crate::{Contract, Error, Map, Selector};

/// What became of one contract test.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CaseResult {
    /// The test's id.
    pub id: String,
    /// How it went.
    pub outcome: Outcome,
}

/// How a contract test went.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Every assertion holds.
    Passed,
    /// These do not, in the reference's words.
    Failed(Vec<String>),
    /// There was no response to check.
    Skipped,
}

impl Contract {
    /// Runs each enabled test, on the response that `responses` has for its id or else on its own.
    pub fn run_tests(
        &self,
        responses: &BTreeMap<String, String>,
    ) -> Result<Vec<CaseResult>, Error> {
        if !self.errors().is_empty() {
            return Err(Error::Invalid(self.errors().to_vec()));
        }
        let run = |case: &Map| {
            let id = case.text("id").unwrap_or_default();
            let outcome = self.run_test(case, responses.get(id).map(String::as_str))?;
            Ok(CaseResult { id: id.to_owned(), outcome })
        };
        self.data().enabled("tests").map(run).collect()
    }

    /// Runs one test, which may be another contract's, on `response` or else on its own.
    pub fn run_test(&self, case: &Map, response: Option<&str>) -> Result<Outcome, Error> {
        let Some(response) = response.or(case.text("response")) else {
            return Ok(Outcome::Skipped);
        };
        let failures = self.failures(case, response)?;
        Ok(if failures.is_empty() { Outcome::Passed } else { Outcome::Failed(failures) })
    }

    fn failures(&self, case: &Map, response: &str) -> Result<Vec<String>, Error> {
        let assertions = case.map("assertions").cloned().unwrap_or_default();
        let mut failures = Vec::new();

        let keys = assertions.iter().map(|(key, _)| key);
        let mut unknown: Vec<_> =
            keys.filter(|key| !ASSERTIONS.contains(key) && !key.starts_with("x-")).collect();
        if !unknown.is_empty() {
            unknown.sort_unstable();
            failures.push(format!("unsupported assertions: {}", unknown.join(", ")));
        }

        let folded = response.to_ascii_lowercase();
        let has = |phrase: &&str| folded.contains(&phrase.to_ascii_lowercase());
        let missing = assertions.texts("must_contain").filter(|phrase| !has(phrase));
        failures.extend(missing.map(|phrase| format!("missing required phrase: {phrase}")));
        let present = assertions.texts("must_not_contain").filter(has);
        failures.extend(present.map(|phrase| format!("contains forbidden phrase: {phrase}")));

        let words = count_words(response) as u64;
        if let Some(most) = count(&assertions, "max_words").filter(|most| words > *most) {
            failures.push(format!("{words} words exceeds {most}"));
        }
        if assertions.is_true("ascii_only") && !response.is_ascii() {
            failures.push("response is not ASCII-only".to_owned());
        }
        if assertions.is_true("lint_clean") {
            let findings = self.select(&Selector::of_case(case))?.linter().lint(response);
            failures
                .extend(findings.iter().map(|it| format!("lint:{}: {}", it.rule_id, it.message)));
        }
        if !is_effective(case) {
            failures.push("no supported effective assertion".to_owned());
        }
        Ok(failures)
    }
}
