//! What a contract test may assert (specification, section 11.14).

use crate::Map;
use crate::normalize::count;

pub(crate) const ASSERTIONS: [&str; 5] =
    ["must_contain", "must_not_contain", "max_words", "ascii_only", "lint_clean"];

/// Whether the test asserts anything that could fail.
pub(crate) fn is_effective(case: &Map) -> bool {
    case.map("assertions").is_some_and(|assertions| {
        !assertions.items("must_contain").is_empty()
            || !assertions.items("must_not_contain").is_empty()
            || count(assertions, "max_words").is_some()
            || assertions.is_true("ascii_only")
            || assertions.is_true("lint_clean")
    })
}
