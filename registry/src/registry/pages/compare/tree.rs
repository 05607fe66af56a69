//! The inheritance tree, drawn for one change. It is nested lists, so a screen reader can walk it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use maud::{Markup, html};
use voicemd_core::Contract;
use voicemd_history::NamedContract;
use voicemd_review::{Change, ContextDiff, Report};
use voicemd_text::count;

use crate::registry::pages::cuts::Cuts;
use crate::registry::pages::parts::contract_name;

/// So many are drawn of those that are reached, of those that override the change, and of the rest.
const SHOWN_OF_EACH: usize = 6;

/// The contracts that inherit directly from each; under `None`, those that inherit nothing.
pub(super) struct Tree<'a>(BTreeMap<Option<&'a str>, Vec<&'a str>>);

struct Drawing<'a> {
    tree: &'a Tree<'a>,
    reached: BTreeSet<&'a str>,
    masked: BTreeSet<&'a str>,
    /// These are drawn, and the rest are counted.
    shown: BTreeSet<&'a str>,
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

    /// `list` names the drawing, for the link that shows all of it.
    pub(super) fn draw(
        &self,
        change: &Change,
        contexts: &[&ContextDiff],
        cuts: &Cuts,
        list: &str,
    ) -> Markup {
        let reached: BTreeSet<_> = contexts.iter().map(|context| &*context.contract).collect();
        let masks = change.masked_by.iter().flat_map(|mask| &mask.contracts);
        let masked: BTreeSet<_> = masks.map(|name| &**name).collect();
        // Each contract with its parent, the broadest first.
        let mut all = Vec::from_iter(self.below(None).iter().map(|name| (*name, None)));
        let mut next = 0;
        while let Some(&(parent, _)) = all.get(next) {
            all.extend(self.below(Some(parent)).iter().map(|name| (*name, Some(next))));
            next += 1;
        }
        let most = if cuts.is_whole(list) { usize::MAX } else { SHOWN_OF_EACH };
        let (mut shown, mut numbers) = (BTreeSet::new(), BTreeMap::<_, usize>::new());
        for (index, (name, _)) in all.iter().enumerate() {
            let number =
                numbers.entry((reached.contains(name), masked.contains(name))).or_default();
            *number += 1;
            if *number <= most {
                let line = std::iter::successors(Some(index), |index| all[*index].1);
                shown.extend(line.map(|index| all[index].0));
            }
        }
        let more = cuts.more(list, all.len() - shown.len(), "agent");
        html! { div.tree { (Drawing { tree: self, reached, masked, shown }.level(None)) (more) } }
    }

    fn below(&self, name: Option<&'a str>) -> &[&'a str] {
        self.0.get(&name).map_or(&[], Vec::as_slice)
    }
}

impl<'a> Drawing<'a> {
    /// At or below `name`: how many contracts there are, and how many of them are reached.
    fn tally(&self, name: &'a str) -> [usize; 2] {
        let own = [1, self.reached.contains(name).into()];
        self.tree.below(Some(name)).iter().fold(own, |sum, child| add(sum, self.tally(child)))
    }

    fn level(&self, parent: Option<&'a str>) -> Markup {
        let (shown, hidden): (Vec<&str>, Vec<&str>) =
            self.tree.below(parent).iter().partition(|name| self.shown.contains(*name));
        let [rest, rest_reached] = hidden.iter().map(|name| self.tally(name)).fold([0; 2], add);
        html! {
            ul {
                @for name in &shown {
                    @let (class, state) = match (self.reached.contains(name), self.masked.contains(name)) {
                        (true, _) => ("reached", "reached"),
                        (false, true) => ("masked", "overrides it"),
                        (false, false) => ("untouched", "not reached"),
                    };
                    @let own = parent.and_then(|it| name.strip_prefix(it)?.strip_prefix('/')).unwrap_or(name);
                    li {
                        span class={ "node " (class) } { (contract_name(own)) " " small { (state) } }
                        @if !self.tree.below(Some(name)).is_empty() { (self.level(Some(name))) }
                    }
                }
                @if rest > 0 {
                    li { span class={ "node " (if rest_reached > 0 { "reached" } else { "untouched" }) } { (count(rest, "other")) " " small { (rest_reached) " reached" } } }
                }
            }
        }
    }
}

fn add(one: [usize; 2], other: [usize; 2]) -> [usize; 2] {
    std::array::from_fn(|index| one[index] + other[index])
}
