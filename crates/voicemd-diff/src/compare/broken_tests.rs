//! Runs the base's tests against the head, so that editing a test cannot hide what broke it.

use voicemd_core::{Contract, Node, Outcome, Selector};

use crate::{Both, BrokenTest, Place};

pub(super) fn find(
    contracts: Both<Option<&Contract>>,
    asked: Option<&Selector>,
) -> Vec<BrokenTest> {
    let (Some(base), Some(head)) = (contracts.base, contracts.head) else { return Vec::new() };
    if !base.errors().is_empty() || !head.errors().is_empty() {
        return Vec::new();
    }
    let replay = |item: &Node| {
        let case =
            item.as_map().filter(|case| asked.is_none_or(|it| Selector::of_case(case) == *it))?;
        let failures = match head.run_test(case, None) {
            Ok(Outcome::Failed(failures)) => failures,
            Ok(_) => return None,
            Err(error) => vec![error.to_string()],
        };
        let source = Place::new(base.source_of(item.origin)?, item.origin.line);
        matches!(base.run_test(case, None), Ok(Outcome::Passed)).then_some(BrokenTest {
            id: item.id()?.to_owned(),
            source,
            failures,
            contracts: Vec::new(),
        })
    };
    base.data()
        .items("tests")
        .iter()
        .filter(|item| !item.is_disabled())
        .filter_map(replay)
        .collect()
}
