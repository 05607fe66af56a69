//! Holds a contract's settings to a floor, under every selector that can make a difference.

use voicemd_core::{Axis, Map, Node, Selector};
use voicemd_text::shorten;

use super::floor::{Applied, Locked};
use super::{Breach, Floors, selectors};
use crate::delta::{self, Delta, Holders};
use crate::direction::{self, Case, Covers};
use crate::locks::{COUNTED, EXTENSION, MATCH, Target, is_normalized};
use crate::{
    Both, Cause, Change, Direction, Draft, KeyPath, Kind, Place, Rule, Side, mention, rules,
};

const PHRASES: [&str; 2] = ["lexicon", "forbidden"];

fn is_counted(path: &KeyPath) -> bool {
    COUNTED.iter().any(|setting| path.meets(&KeyPath::of(setting)))
}

/// A difference that is not shown to be harmless: whether it is shown to be looser, and the reading.
type Fault = (Delta, bool, Option<String>);

/// One lock's hold on one path.
struct Check<'a> {
    floors: &'a Floors,
    applied: &'a Applied<'a>,
    locked: &'a Locked,
    path: &'a KeyPath,
    /// Whether it is to `activation`, which the lock does not name.
    is_the_switch: bool,
}

pub(super) fn breaches(floors: &Floors, applied: &Applied<'_>) -> Vec<Breach> {
    // Where a contract does not apply, it keeps none of its floors.
    let mode = KeyPath::of(&["activation"]);
    let switch = applied.locks.first().map(|locked| (*locked, &mode, true));
    let locked = applied.locks.iter().filter_map(|locked| match &locked.lock.target {
        Target::Setting(path) => Some((*locked, path, false)),
        Target::Prose(_) => None,
    });
    // What a lock forbids must be found wherever the floor would find it.
    let matching = KeyPath::of(&[EXTENSION, MATCH]);
    let matching = (locked.clone())
        .filter(|(_, path, _)| path.meets(&KeyPath::of(&PHRASES)) || is_counted(path))
        .map(|(locked, ..)| (locked, &matching, false));
    let mut breaches = Vec::<Breach>::new();
    for (locked, path, is_the_switch) in locked.chain(switch).chain(matching) {
        for found in (Check { floors, applied, locked, path, is_the_switch }).run() {
            match breaches.iter_mut().find(|known| known.change.id == found.change.id) {
                Some(known) => known.selectors.extend(found.selectors),
                None => breaches.push(found),
            }
        }
    }
    breaches
}

impl Check<'_> {
    fn run(&self) -> Vec<Breach> {
        let Applied { floor, contract, asked, .. } = self.applied;
        let data = Both { base: floor.contract.data(), head: contract.data() };
        let is_the_budget = self.path.name(0) == "runtime";
        if selectors::have_the_same_overlays(data) && self.faults(data, is_the_budget).is_empty() {
            return Vec::new();
        }
        let selectors = match asked {
            Some(asked) => Vec::from_iter(contract.defines(asked).then(|| (*asked).clone())),
            None => match selectors::bearing_on(data, self.path) {
                Some(selectors) => selectors,
                None => return vec![self.untried()],
            },
        };
        let mut breaches = Vec::new();
        for selector in selectors {
            let own = contract.preview(&selector);
            let theirs = floor.under(floor.selector_for(&selector, &own.active));
            let is_selected = |(axis, name): &(Axis, String)| {
                [&own.active, &theirs.active].iter().any(|active| active.get(*axis) == Some(name))
            };
            if !self.is_the_switch && !self.locked.lock.under.iter().all(is_selected) {
                continue;
            }
            let is_cut = is_the_budget
                && contract.select(&selector).is_ok_and(|it| it.budgeted_prompt().cut.is_some());
            for fault in self.faults(Both { base: &theirs.data, head: &own.data }, is_cut) {
                breaches.push(self.breach(fault, &selector, &own.active));
            }
        }
        breaches
    }

    /// `is_cut` says whether the contract's budget cuts its prompt.
    fn faults(&self, data: Both<&Map>, is_cut: bool) -> Vec<Fault> {
        let mut deltas = delta::between_at(data.base, data.head, self.path.name(0));
        deltas.retain(|delta| delta.path.meets(self.path));
        if deltas.is_empty() {
            return Vec::new();
        }
        let (losses, holders, covers) =
            (delta::losses(&deltas), data.map(Holders::new), Covers::default());
        let cut = Both { base: None, head: is_cut.then(String::new) };
        let contrasts = &self.floors.contrasts;
        let judge = |delta| {
            let case = Case {
                delta,
                losses: &losses,
                data,
                holders: &holders,
                cut: &cut,
                contrasts,
                covers: &covers,
            };
            (delta, direction::judge(&case))
        };
        // One more forbidden phrase takes nothing from the floor, however it is worded.
        let is_a_new_ban =
            |delta: &&Delta| delta.kind == Kind::ItemAdded && delta.path.name(1) == "forbidden";
        let judged: Vec<_> =
            deltas.iter().filter(|delta| !is_a_new_ban(delta)).map(judge).collect();
        if judged.is_empty() {
            return Vec::new();
        }
        let read = self.floors.guidance.read(judged, &holders, Both::default);
        let fault = |(delta, grounds): (&Delta, Vec<(&Rule, Option<String>)>)| {
            let is_in_doubt = |rule: &Rule| {
                *rule == rules::PROSE_UNCLEAR || *rule == rules::OTHER && delta.before.is_some()
            };
            let looser = grounds.iter().find(|(rule, _)| rule.direction == Direction::Loosened);
            if self.is_the_switch {
                // To leave a category out may be sound, and to switch the contract off is not.
                let mode = delta.after.as_ref().and_then(|mode| mode.as_text());
                let is_off =
                    delta.path.name(1) == "mode" && matches!(mode, Some("off" | "explicit"));
                return looser.map(|_| (delta.clone(), is_off, None));
            }
            if self.path.name(0) == EXTENSION && looser.is_some() && is_normalized(data.head) {
                // It finds every phrase that the floor finds, and counts in another way.
                let is_recounted =
                    matches!(&self.locked.lock.target, Target::Setting(path) if is_counted(path));
                return is_recounted.then(|| (delta.clone(), false, None));
            }
            let (_, reading) = looser.or(grounds.iter().find(|(rule, _)| is_in_doubt(rule)))?;
            Some((delta.clone(), looser.is_some(), reading.clone()))
        };
        read.into_iter().filter_map(fault).collect()
    }

    fn breach(
        &self,
        (delta, is_looser, reading): Fault,
        selector: &Selector,
        active: &Selector,
    ) -> Breach {
        let [floor, own] = [&delta.before, &delta.after].map(|node| node.as_ref().map(quoted));
        let mut detail = match (floor, own) {
            (Some(floor), Some(own)) => {
                format!("{} is {own}, and the floor has {floor}", delta.path)
            }
            (Some(floor), None) if delta.item().is_some() => {
                format!("{} lacks {floor}", delta.path)
            }
            (_, None) => format!("{} is missing", delta.path),
            (None, Some(own)) => format!("{} has {own}, which the floor does not", delta.path),
        };
        detail.extend((!selector.is_empty()).then(|| format!(", under {selector}")));
        let cause = self.cause(&delta, active);
        let change = Change::from(Draft {
            kind: delta.kind,
            rule: if is_looser { &rules::FLOOR_BROKEN } else { &rules::PROSE_UNCLEAR },
            path: delta.path.to_string(),
            before: delta.before.map(|node| node.value),
            after: delta.after.map(|node| node.value),
            source: cause.place.clone(),
            cause,
        });
        let breach = self.applied.breach(
            self.locked,
            Change { steps: delta.path, reading, ..change },
            detail,
        );
        Breach { selectors: vec![selector.clone()], ..breach }
    }

    /// The last word on the value. If that is the floor's own, a profile has selected another overlay.
    fn cause(&self, delta: &Delta, active: &Selector) -> Cause {
        let Applied { floor, contract, cut_off_by, .. } = self.applied;
        let is_missing = cut_off_by.is_some() && delta.after.is_none();
        let said = mention::all(contract, active, delta);
        if let Some((layer, word)) =
            said.last().filter(|(layer, _)| !floor.has(layer.source) && !is_missing)
        {
            let overlay = layer.overlay.map(|(axis, name)| (axis, name.to_owned()));
            let place = Place::new(layer.source, word.node.origin.line);
            return Cause { overlay, ..Cause::edit(place, Side::Head) };
        }
        let profile =
            active.get(Axis::Profile).and_then(|name| contract.data().map("profiles")?.get(name));
        let binding = profile
            .filter(|_| !is_missing)
            .and_then(|node| Some(Place::new(contract.source_of(node.origin)?, node.origin.line)));
        Cause::edit(binding.unwrap_or_else(|| self.applied.last_resort()), Side::Head)
    }

    /// A breach could hide in what cannot be tried, so that counts as one. Its id rests on the contract's
    /// text, so that no later edit passes as the same old breach.
    fn untried(&self) -> Breach {
        let place = self.applied.last_resort();
        let change = Change::from(Draft {
            kind: Kind::TextChanged,
            rule: &rules::FLOOR_BROKEN,
            path: self.path.to_string(),
            before: None,
            after: None,
            cause: Cause::edit(place.clone(), Side::Head),
            source: place,
        });
        let texts = self.applied.contract.sources().iter().map(|source| source.frontmatter());
        let detail = format!("{} is set in too many combinations of selectors to try", self.path);
        self.applied.breach(self.locked, change.bound_to(texts), detail)
    }
}

fn quoted(node: &Node) -> String {
    shorten(&serde_json::json!(node.value).to_string(), 80)
}
