//! An id may stand only once in a list of one source. Merging would hide the second.

use foldhash::HashMap;

use crate::Map;
use crate::diagnostic::Problem;
use crate::normalize::scopes;

pub(super) fn repeated(data: &Map) -> Vec<Problem> {
    let mut problems = Vec::new();
    for scope in scopes(data) {
        for list in ["rules", "tests", "examples"] {
            let mut lines = HashMap::default();
            for (id, item) in scope.items(list).iter().filter_map(|item| Some((item.id()?, item))) {
                problems.extend(lines.insert(id, item.origin.line).map(|line| {
                    let message =
                        format!("`{list}` has the id `{id}` twice; it is also on line {line}");
                    Problem::error(
                        "duplicate-id",
                        item.origin,
                        message,
                        "rename one, or join the two",
                    )
                }));
            }
        }
    }
    problems
}
