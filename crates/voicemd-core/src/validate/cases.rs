//! Finds contract tests that would prove nothing.

use crate::diagnostic::Problem;
use crate::{Node, assertions};

/// Why an item of `tests` would prove nothing.
pub(super) fn warnings(item: &Node) -> Vec<Problem> {
    let Some(case) = item.as_map().filter(|_| !item.is_disabled()) else { return Vec::new() };
    let warn = |code, what, help| {
        let id = item.id().unwrap_or_default();
        Problem::warning(code, item.origin, format!("the test `{id}` {what}"), help)
    };
    let unanswered = case.text("response").is_none().then(|| {
        warn(
            "test-without-response",
            "has no response to check",
            "add `response`, or supply one when the tests are run",
        )
    });
    let vacuous = (!assertions::is_effective(case)).then(|| {
        warn(
            "test-without-assertion",
            "asserts nothing, so it will fail",
            "add an assertion such as `lint_clean: true`",
        )
    });
    unanswered.into_iter().chain(vacuous).collect()
}
