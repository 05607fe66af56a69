//! Turns paired statements into findings.

mod placement;

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::clauses::Force;
use super::pairing::{self, Entry, Pairing};
use super::renaming::{self, Contents};
use super::scopes;
use super::text::{Said, Text};
use super::verdict::{Verdict, Way};
use super::{Finding, Lookup, Spot, prefixes, presence, rewording, spelling};
use crate::language::Cues;
use crate::statements::Role;
use crate::{Both, rules};

/// How many statements under a frame are read to learn what it frames.
const MOST_FRAMED: usize = 200;

pub(super) fn findings(
    texts: &[Both<Arc<Text>>],
    is_edited: Both<&dyn Fn(&Spot) -> bool>,
) -> Vec<(Finding, Lookup)> {
    let mut scopes = HashMap::default();
    let sides = Both {
        base: Vec::from_iter(texts.iter().map(|text| &*text.base)),
        head: Vec::from_iter(texts.iter().map(|text| &*text.head)),
    };
    let entries =
        sides.zip(is_edited).map(|(texts, is_edited)| entries(&texts, is_edited, &mut scopes));
    let entries = entries.as_ref().map(Vec::as_slice);
    let mut judge = Judge { pairing: pairing::pair(entries), entries, found: Vec::new() };
    judge.pairs();
    judge.steps();
    judge.lone();
    if texts.iter().any(|text| text.as_ref().any(|text| text.statements.is_too_deep)) {
        let whole = Vec::from_iter((0..texts.len()).map(|text| Spot { text, lines: 0..u32::MAX }));
        let verdict = Verdict::unclear("the text nests too deeply to be read");
        let spots = Both { base: whole.clone(), head: whole };
        judge.found.push((
            Finding { spots, frames: None, left: None, entered: None, verdict },
            Lookup::None,
        ));
    }
    judge.found
}

/// The statements of one side. `scopes` numbers the scopes of both sides alike.
fn entries<'a>(
    texts: &[&'a Text],
    is_edited: &dyn Fn(&Spot) -> bool,
    scopes: &mut HashMap<(usize, &'a str), usize>,
) -> Vec<Entry<'a>> {
    let mut entries = Vec::with_capacity(texts.iter().map(|text| text.statements.all.len()).sum());
    for (number, text) in texts.iter().enumerate() {
        let mut of_links: Vec<usize> = Vec::with_capacity(text.statements.links.len());
        for link in &text.statements.links {
            let (outer, next) = (link.outer.map_or(0, |outer| of_links[outer]), scopes.len() + 1);
            of_links
                .push(*scopes.entry((outer, &text.statements.all[link.frame].key)).or_insert(next));
        }
        entries.extend(text.all().map(|said| Entry {
            said,
            text: number,
            is_edited: is_edited(&Spot { text: number, lines: said.lines.clone() }),
            scope: said.scope.map_or(0, |link| of_links[link]),
        }));
    }
    entries
}

struct Judge<'a> {
    entries: Both<&'a [Entry<'a>]>,
    pairing: Pairing,
    found: Vec<(Finding, Lookup)>,
}

fn spot(entry: &Entry<'_>) -> Spot {
    Spot { text: entry.text, lines: entry.said.lines.clone() }
}

impl<'a> Judge<'a> {
    fn at(&self, indices: Both<usize>) -> Both<&'a Entry<'a>> {
        self.entries.zip(indices).map(|(entries, index)| &entries[index])
    }

    fn report(&mut self, indices: Both<&[usize]>, verdict: Verdict, lookup: Lookup) {
        let spots = self.spots(indices);
        self.found
            .push((Finding { spots, frames: None, left: None, entered: None, verdict }, lookup));
    }

    fn spots(&self, indices: Both<&[usize]>) -> Both<Vec<Spot>> {
        self.entries
            .zip(indices)
            .map(|(entries, indices)| indices.iter().map(|index| spot(&entries[*index])).collect())
    }

    fn pairs(&mut self) {
        let mut groups: HashMap<usize, Both<Vec<usize>>> = HashMap::default();
        for (old, host) in &self.pairing.joined.base {
            groups.entry(*host).or_default().base.push(*old);
        }
        for (new, host) in &self.pairing.joined.head {
            groups.entry(*host).or_default().head.push(*new);
        }
        for (base, head) in Vec::from_iter(self.pairing.matching.pairs()) {
            let pair = Both { base, head };
            let entries = self.at(pair);
            if let Some(group) = groups.remove(&base) {
                self.regrouped(pair, group);
            } else if entries.base.said.key != entries.head.said.key {
                self.reworded(pair);
            }
            self.placed(pair);
        }
    }

    fn reworded(&mut self, pair: Both<usize>) {
        let entries = self.at(pair);
        let saids = entries.map(|entry| entry.said);
        let mut lookup = Lookup::None;
        let by_prefix = prefixes::compare(saids.map(|said| &*said.statement().text));
        let verdict = if let Some(verdict) = by_prefix.filter(|_| !saids.any(Said::is_name)) {
            verdict
        } else if spelling::is_respaced(saids.map(|said| &*said.statement().text))
            && !saids.any(|said| said.role == Role::Code)
        {
            Verdict::harmless("only spacing or backticks changed")
        } else if saids.any(Said::is_name) || saids.any(Said::only_names) {
            let as_a_name = renaming::compare(saids, &self.contents(pair));
            // "Never discuss politics" is a rule, though it stands as a heading.
            if says_something(saids.base) && !saids.base.is_question() {
                as_a_name.or_worse(rewording::compare(saids.map(Said::sense)))
            } else {
                as_a_name
            }
        } else if saids.base.is_dead()
            && saids.head.is_dead()
            && saids.head.sense().force != Force::Permission
        {
            Verdict::harmless("text that is not in force changed")
        } else if is_withdrawn(saids) {
            lookup = Lookup::Added(entries.head.text, saids.head.index);
            let reading = format!("a permission became {}", saids.head.sense().force.noun());
            Verdict::moved(&rules::FORCE, false, reading)
        } else if saids.head.sense().cues.has(Cues::NAME) && presence::may_be_a_grant(saids.head) {
            Verdict::unclear("a name changed in a list that may say what is allowed")
        } else if saids.any(Said::is_question) {
            let verdict = rewording::compare(saids.map(Said::sense));
            verdict.unless_doubtful(saids.base.sense().subjects().ne(saids.head.sense().subjects()))
        } else {
            let verdict = rewording::compare(saids.map(Said::sense));
            if verdict.way >= Way::Unclear && only_described(saids) {
                lookup = Lookup::Added(entries.head.text, saids.head.index);
                Verdict::harmless("a description was written anew")
            } else {
                if saids.head.sense().force == Force::Description {
                    lookup = Lookup::Described(entries.map(|entry| (entry.text, entry.said.index)));
                }
                verdict
            }
        };
        self.report(Both { base: &[pair.base], head: &[pair.head] }, verdict, lookup);
    }

    /// Sentences that were joined into one, or one that was cut into several.
    fn regrouped(&mut self, pair: Both<usize>, others: Both<Vec<usize>>) {
        let groups = others.zip(pair).map(|(mut group, host)| {
            group.push(host);
            group.sort_unstable();
            group
        });
        let texts = self.entries.zip(groups.as_ref()).map(|(entries, group)| {
            let mut text = String::new();
            for said in group.iter().map(|index| entries[*index].said) {
                let is_complete = said.role == Role::Sentence || said.sense().has_own_force;
                let gap = if said.is_open() {
                    " "
                } else if is_complete {
                    "; "
                } else {
                    ", "
                };
                text.extend([
                    said.statement().text.trim_end_matches(['.', ':', ';', ',', '。']),
                    gap,
                ]);
            }
            text
        });
        let senses = self
            .entries
            .zip(groups.as_ref())
            .zip(texts)
            .map(|((entries, group), text)| entries[group[0]].said.sense_of(&text));
        let verdict = rewording::compare_regrouped(senses.as_ref());
        self.report(groups.as_ref().map(Vec::as_slice), verdict, Lookup::None);
    }

    /// What stands under a frame that is on both sides.
    fn contents(&self, frames: Both<usize>) -> Contents<'a> {
        let mut contents = Contents::default();
        for (entries, index) in self.entries.zip(frames).each() {
            let frame = entries[index];
            let after = entries[index + 1..]
                .iter()
                .take(MOST_FRAMED)
                .take_while(|entry| entry.text == frame.text);
            for said in after
                .map(|entry| entry.said)
                .filter(|said| said.frames().any(|own| own.index == frame.said.index))
            {
                let has =
                    |wanted: fn(Force) -> bool| !said.is_name() && said.sense().has_force(wanted);
                contents.has_rules |= has(Force::is_rule);
                contents.has_permissions |= has(|force| force == Force::Permission);
                contents.has_fragments |= !said.is_name() && !said.stands_alone();
                contents.stems.extend(said.sense().subjects().map(|stem| &**stem));
            }
            contents.has_rules |= entries
                .get(index + MOST_FRAMED)
                .is_some_and(|last| last.said.frames().any(|own| own.index == frame.said.index));
        }
        contents
    }

    fn lone(&mut self) {
        let (matching, joined) = (&self.pairing.matching, &self.pairing.joined);
        let olds = matching.lone_before().into_iter().filter(|old| !joined.base.contains_key(old));
        let news = matching.lone_after().into_iter().filter(|new| !joined.head.contains_key(new));
        let (olds, news) = (Vec::from_iter(olds), Vec::from_iter(news));
        let fresh: HashSet<_> =
            news.iter().flat_map(|new| self.entries.head[*new].said.sense().subjects()).collect();
        for old in olds {
            let Entry { said, text, .. } = self.entries.base[old];
            if let Some(verdict) = of_lone_frame(said, "deleted") {
                let is_judged = says_something(said) || is_a_rule_in_itself(said);
                let subjects = || said.sense().subjects();
                let found = subjects().filter(|stem| fresh.contains(stem)).count();
                let is_scattered = found > 1 && 2 * found >= subjects().count();
                let lookup = match (is_judged, is_scattered) {
                    (true, true) => Lookup::Scattered(text, said.index),
                    (true, false) => Lookup::Removed(text, said.index),
                    (false, _) => Lookup::None,
                };
                self.report(Both { base: &[old], head: &[] }, verdict, lookup);
            }
        }
        for new in news {
            let Entry { said, text, .. } = self.entries.head[new];
            if let Some(verdict) = of_lone_frame(said, "added") {
                let lookup = if says_something(said) {
                    Lookup::Added(text, said.index)
                } else {
                    Lookup::None
                };
                self.report(Both { base: &[], head: &[new] }, verdict, lookup);
            }
        }
    }
}

/// Whether a permission has given way to a rule in other words. That is judged as a new rule is.
fn is_withdrawn(saids: Both<Said<'_>>) -> bool {
    let Both { base: old, head: new } = saids.map(Said::sense);
    let only_permits = !old.has_force(Force::is_rule) && old.force == Force::Permission;
    let has_bounds = old.cues.has(Cues::LIMITING | Cues::PROVISO | Cues::AFTER | Cues::BOUND);
    let only_binds = !new.has_force(|force| !force.is_rule());
    let is_a_flat_ban = new.force.forbids() && !new.cues.has(Cues::LIMITING | Cues::PROVISO);
    only_permits
        && only_binds
        && (is_a_flat_ban || !has_bounds)
        && old.subjects().ne(new.subjects())
}

/// Whether the old statement could be deleted without harm. What takes its place is judged as new text is.
fn only_described(saids: Both<Said<'_>>) -> bool {
    let Both { base: old, head: new } = saids.map(Said::sense);
    let is_a_plain_fact = !old.has_force(|force| force != Force::Description)
        && !old.cues.has(Cues::FORCE | Cues::META | Cues::BOUND | Cues::ALL | Cues::FORWARD)
        && !old.cues.has(Cues::ONLY | Cues::EXCEPTION | Cues::PROVISO | Cues::SKIPS | Cues::REFERS)
        && old.unread.is_none();
    let is_given_text = saids.base.role == Role::Code || presence::is_script(saids.base);
    // The fact may be a rule after all, which an order could undo, or a shorter list narrow.
    let may_undo_it = new.is_order
        || new.joints() < old.joints()
        || new.cues.has(Cues::META | Cues::TIPS | Cues::RELEASE);
    is_a_plain_fact && !is_given_text && !may_undo_it
}

/// The least that there is to say of a statement that came or went; nothing for a mere mark.
fn of_lone_frame(said: Said<'_>, verb: &str) -> Option<Verdict> {
    let is_mark = matches!(said.role, Role::Quote | Role::Comment | Role::Strike);
    (!is_mark).then(|| Verdict::harmless(format!("{} was {verb}", scopes::name_of(said.role))))
}

/// Whether a heading is a whole rule: "Never guess", or "Be kind" with nothing under it.
fn is_a_rule_in_itself(said: Said<'_>) -> bool {
    let sense = said.sense();
    let is_heading = matches!(said.role, Role::Heading | Role::Title);
    let binds =
        sense.has_own_force && sense.force.is_rule() || sense.is_order && said.frames_nothing();
    is_heading && binds && sense.subjects().count() > 0
}

/// Whether a statement has a force of its own. What a frame does to others is judged with those.
fn says_something(said: Said<'_>) -> bool {
    let is_frame = said.is_name() || said.is_open() && said.role != Role::Item || said.only_names();
    let sense = said.sense();
    // "## Feel free to improvise", with nothing under it
    let releases = sense.cues.has(Cues::RELEASE) && sense.subjects().count() > 0 && !said.is_frame;
    // "## Never discuss politics"
    let is_a_whole_rule =
        sense.has_own_force && !said.is_question() && sense.subjects().count() > 1;
    // "**Be brief.** Customers are busy."
    let is_a_run_in_rule = said.role == Role::Label
        && !said.is_open()
        && !said.is_question()
        && (sense.is_order && sense.terms.len() > 1 || sense.has_own_force);
    // "Confirm these details:"
    let is_an_order = !said.is_name() && !said.only_names() && sense.is_order;
    !is_frame || releases || is_a_whole_rule || is_a_run_in_rule || is_an_order
}
