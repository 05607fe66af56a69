//! The inheritance tree, drawn for one change. It is nested lists, so a screen reader can walk it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use maud::{Markup, html};
use voicemd_core::Contract;
use voicemd_history::NamedContract;
use voicemd_review::{Change, ContextDiff, Report};
use voicemd_text::count;

use super::parts::contract_name;

const SIBLINGS_SHOWN: usize = 6;
const NODES_SHOWN: usize = 40;

/// The contracts that inherit directly from each; under `None`, those that inherit nothing.
pub(super) struct Tree<'a>(BTreeMap<Option<&'a str>, Vec<&'a str>>);

struct Drawing<'a> {
    tree: &'a Tree<'a>,
    reached: BTreeSet<&'a str>,
    masked: BTreeSet<&'a str>,
}

impl<'a> Tree<'a> {
    /// The contracts at the head, and any that the report has lost. Those outside `scope` were not
    /// compared, so they are left out.
    pub(super) fn new(head: &'a [NamedContract], report: &'a Report, scope: Option<&str>) -> Self {
        let is_in_scope = |name: &str| {
            scope.is_none_or(|scope| scope == "." || Path::new(name).starts_with(scope))
        };
        let in_scope = head.iter().filter(|it| is_in_scope(&it.name));
        let mut all: BTreeMap<&str, Option<&Contract>> =
            report.contexts.iter().map(|it| (&*it.contract, None)).collect();
        all.extend(in_scope.map(|it| (&*it.name, Some(&it.contract))));

        let mut children = BTreeMap::<_, Vec<_>>::new();
        for (&name, contract) in &all {
            let above = Path::new(name)
                .ancestors()
                .skip(1)
                .filter_map(Path::to_str)
                .filter(|_| name != ".");
            let parent = above
                .map(|it| if it.is_empty() { "." } else { it })
                .find_map(|it| all.get_key_value(it));
            // A root marker cuts the line: the parent's own file is then not among the sources.
            let inherits = |(_, parent): &(&&str, &Option<&Contract>)| match (
                contract,
                parent.and_then(|it| it.sources().last()),
            ) {
                (Some(contract), Some(file)) => {
                    contract.sources().iter().any(|it| it.path() == file.path())
                }
                _ => true,
            };
            children.entry(parent.filter(inherits).map(|(name, _)| *name)).or_default().push(name);
        }
        Self(children)
    }

    pub(super) fn draw(&self, change: &Change, contexts: &[&ContextDiff]) -> Markup {
        let reached = contexts.iter().map(|it| &*it.contract).collect();
        let masked = change.masked_by.iter().flat_map(|it| &it.contracts).map(|it| &**it).collect();
        let mut room = NODES_SHOWN;
        html! { div.tree { (Drawing { tree: self, reached, masked }.level(None, &mut room)) } }
    }

    fn below(&self, name: Option<&'a str>) -> &[&'a str] {
        self.0.get(&name).map_or(&[], Vec::as_slice)
    }
}

impl<'a> Drawing<'a> {
    /// At or below `name`: how many contracts there are, how many are reached, and how many masked.
    fn tally(&self, name: &'a str) -> [usize; 3] {
        let own = [1, self.reached.contains(name).into(), self.masked.contains(name).into()];
        self.tree.below(Some(name)).iter().fold(own, |sum, child| add(sum, self.tally(child)))
    }

    /// Where not all fit, the exceptions come first: those that mask it, then those that it reaches.
    fn level(&self, parent: Option<&'a str>, room: &mut usize) -> Markup {
        let mut children: Vec<_> =
            self.tree.below(parent).iter().map(|it| (*it, self.tally(it))).collect();
        if children.len() > SIBLINGS_SHOWN + 1 || children.len() > *room {
            children.sort_by_key(|(_, [_, reached, masked])| (*masked == 0, *reached == 0));
        }
        let shown =
            if children.len() > SIBLINGS_SHOWN + 1 { SIBLINGS_SHOWN } else { children.len() }
                .min(*room);
        *room -= shown;
        let [rest, rest_reached, _] =
            children[shown..].iter().map(|(_, tally)| *tally).fold([0; 3], add);
        html! {
            ul {
                @for (name, _) in &children[..shown] {
                    @let (class, state) = match (self.reached.contains(name), self.masked.contains(name)) {
                        (true, _) => ("reached", "reached"),
                        (false, true) => ("masked", "overrides it"),
                        (false, false) => ("untouched", "not reached"),
                    };
                    @let own = parent.and_then(|it| name.strip_prefix(it)?.strip_prefix('/')).unwrap_or(name);
                    li {
                        span class={ "node " (class) } { (contract_name(own)) " " small { (state) } }
                        @if !self.tree.below(Some(name)).is_empty() { (self.level(Some(name), room)) }
                    }
                }
                @if rest > 0 {
                    li { span class={ "node " (if rest_reached > 0 { "reached" } else { "untouched" }) } { (count(rest, "other")) " " small { (rest_reached) " reached" } } }
                }
            }
        }
    }
}

fn add(one: [usize; 3], other: [usize; 3]) -> [usize; 3] {
    std::array::from_fn(|index| one[index] + other[index])
}
