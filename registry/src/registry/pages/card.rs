//! A change, or many that are alike, as every page shows it: before and after, who wrote it, who agreed and why.

use std::collections::HashMap;

use maud::{Markup, html};
use voicemd_core::Value;
use voicemd_review::render::phrase::{self, Stretch};
use voicemd_review::{Agreement, Change, Kind, Missing, Standing, Witness};
use voicemd_text::count;

use super::cuts::folded;
use super::parts::{badge, moment, sentence, text, tone};
use super::wording;

const ITEMS_SHOWN: usize = 12;

/// Puts together the items that came to one list or left it, if they agree in all else and in their `key`.
pub(super) fn group<T, K: PartialEq>(
    items: impl IntoIterator<Item = T>,
    change: fn(&T) -> &Change,
    key: impl Fn(&T) -> K,
) -> Vec<Vec<T>> {
    let mut groups = Vec::<Vec<T>>::new();
    // By a list and the file that edits it, the number and the key of each of its groups.
    let mut by_list = HashMap::<_, Vec<(usize, K)>>::new();
    for item in items {
        let (own, mut number) = (change(&item), groups.len());
        if let Some(list) = list_of(own) {
            let (known, key) =
                (by_list.entry((list, own.cause.place.file.clone())).or_default(), key(&item));
            let fits = |(number, other): &&(usize, K)| {
                are_alike(own, change(&groups[*number][0])) && *other == key
            };
            match known.iter().find(fits) {
                Some((known, _)) => number = *known,
                None => known.push((number, key)),
            }
        }
        groups.resize_with(groups.len().max(number + 1), Vec::new);
        groups[number].push(item);
    }
    groups
}

/// Whether all that a card says once is true of both.
fn are_alike(one: &Change, other: &Change) -> bool {
    fn said(own: &Change) -> impl PartialEq {
        let masks = Vec::from_iter(own.masked_by.iter().map(|mask| &mask.source));
        let gate =
            (&own.standing, &own.agreements, &own.missing, &own.authors, &own.floor, &own.notes);
        (own.kind, own.rule, &own.reading, &own.cause.overlay, masks, gate)
    }
    said(one) == said(other)
}

/// The path of the list or the table of words that a change adds to or takes from.
fn list_of(change: &Change) -> Option<String> {
    let steps = change.steps();
    match change.kind {
        Kind::ItemAdded | Kind::ItemRemoved | Kind::ProseAdded | Kind::ProseRemoved => {
            Some(change.path.clone())
        }
        Kind::ValueAdded | Kind::ValueRemoved
            if steps.name(0) == "lexicon" && steps.0.len() == 3 =>
        {
            Some(format!("lexicon.{}", steps.name(1)))
        }
        _ => None,
    }
}

/// One group of changes.
pub(super) struct Card<'a> {
    changes: Vec<&'a Change>,
    pub(super) first: &'a Change,
}

impl<'a> Card<'a> {
    pub(super) fn new<T>(group: &'a [T], change: fn(&T) -> &Change) -> Self {
        Self { changes: group.iter().map(change).collect(), first: change(&group[0]) }
    }

    pub(super) fn len(&self) -> usize {
        self.changes.len()
    }

    pub(super) fn id(&self) -> String {
        format!("{:.8}", self.first.id)
    }

    /// What is approved does not look like what is held.
    pub(super) fn tone(&self) -> &'static str {
        match &self.first.standing {
            Standing::Approved(_) => "good approved",
            standing if standing.fails() && !self.first.label().may_loosen() => "warn",
            _ => tone(self.first.label()),
        }
    }

    fn path(&self) -> String {
        list_of(self.first).filter(|_| self.len() > 1).unwrap_or_else(|| self.first.path.clone())
    }

    pub(super) fn title(&self) -> Markup {
        let label = self.first.label();
        html! { (badge(tone(label), label)) " " (text(&wording::subject(&self.path(), self.first))) }
    }

    pub(super) fn standing(&self) -> Markup {
        match &self.first.standing {
            Standing::NeedsApproval => badge("bad", "needs approval"),
            Standing::Approved(_) => badge("good", "approved"),
            Standing::Blocked => badge("bad", "blocked"),
            _ => html! {},
        }
    }

    /// What happened, to which key, and where.
    pub(super) fn place(&self) -> Markup {
        let verb = if self.first.kind == Kind::SelectorRemoved {
            "removed"
        } else {
            phrase::verb(self.first)
        };
        html! {
            @if self.len() > 1 { (self.len()) " " (verb) } @else { (sentence(verb)) }
            @if !self.first.kind.is_prose() { " in " code { (text(&self.path())) } }
            " at " code { (text(&self.first.cause.place.to_string())) }
        }
    }

    /// The old and the new, and what the reader of prose makes of them.
    pub(super) fn edit(&self) -> Markup {
        html! {
            @if self.len() > 1 {
                div.listed { p.label { (if self.first.after.is_some() { "Added" } else { "Removed" }) } (folded(&Vec::from_iter(self.changes.iter().map(|change| item(change))), ITEMS_SHOWN)) }
            } @else if let Some((line, [from, to])) = phrase::movement(self.first) {
                p.passage.moved { (text(&line)) }
                div.sides { div { p.label { "From" } p.passage { (sentence(&from)) } } div { p.label { "To" } p.passage { (sentence(&to)) } } }
            } @else if let [old, new] = phrase::side_by_side(self.first) && (old.is_some() || new.is_some()) {
                div.sides {
                    div.before { p.label { "Before" } (side(old, |words| html! { del { (words) } }, self.first)) }
                    div.after { p.label { "After" } (side(new, |words| html! { ins { (words) } }, self.first)) }
                }
            }
            @if let Some(reading) = &self.first.reading { div.reading { p.label { "Reading" } p { (sentence(reading)) "." } } }
        }
    }

    pub(super) fn witness(&self) -> Markup {
        html! { @if let Some(witness) = self.changes.iter().find_map(|change| change.witness.as_ref()) { (proof(witness)) } }
    }

    /// Rows for a `dl`: who wrote it, who agreed and why, and who has yet to.
    pub(super) fn people(&self) -> Markup {
        let Change { authors, agreements, missing, standing, floor, .. } = self.first;
        html! {
            @if !authors.is_empty() { dt { "Written by" } dd { (text(&authors.join(", "))) } }
            @for approval in agreements { dt { "Approved by" } dd { (agreement(approval)) } }
            @match standing {
                Standing::NeedsApproval => {
                    @if agreements.is_empty() { dt { "Approved by" } dd { "nobody" } }
                    @for lack in missing { dt { "Needs" } dd { (text(&need(lack))) } }
                },
                Standing::Blocked => {
                    dt { "Blocked by" }
                    dd { @if let Some(floor) = floor.as_ref().filter(|floor| floor.broken) { (text(&phrase::floors::cure(floor))) } @else { "a note in the gate's settings" } }
                },
                Standing::Free if self.first.label().may_loosen() => { dt { "Approved by" } dd { "nobody: the gate, as it then stood, asked for no approval" } },
                _ => {},
            }
        }
    }

    /// Rows for a `dl`: how it comes about, its floor, and the team's notes.
    pub(super) fn reasons(&self) -> Markup {
        html! {
            @if let Some(why) = self.first.explanation() { dt { "Because" } dd { (text(&why)) } }
            @if let Some(floor) = &self.first.floor { dt { "Floor" } dd { (text(&phrase::floors::under(floor))) } }
            @for note in self.first.notes.iter().filter(|note| !note.is_private) { dt { "Note" } dd { (text(&phrase::note(note))) } }
        }
    }
}

fn item(change: &Change) -> Markup {
    let value = change.after.as_ref().or(change.before.as_ref());
    let words = match value.and_then(Value::as_text).filter(|_| !change.kind.is_prose()) {
        Some(words) => words.to_owned(),
        None => phrase::before_and_after(change).into_iter().flatten().collect(),
    };
    let key = matches!(change.kind, Kind::ValueAdded | Kind::ValueRemoved)
        .then(|| change.steps().name(2));
    let words = text(&format!("{}{words}", String::from_iter(key.map(|key| format!("{key}: ")))));
    html! { @if change.after.is_some() { ins { (words) } } @else { del { (words) } } }
}

fn side(stretches: Option<Vec<Stretch>>, mark: fn(String) -> Markup, change: &Change) -> Markup {
    let unit = match &*change.path {
        "response.max_words" => " words",
        "response.max_sentences" => " sentences",
        _ => "",
    };
    html! {
        @if let Some(stretches) = stretches {
            p.passage {
                @for (differs, part) in &stretches {
                    @let words = part.trim_start_matches(' ');
                    @if *differs && !words.is_empty() { (part[..part.len() - words.len()]) (mark(text(words))) } @else { (text(part)) }
                }
                (unit)
            }
        } @else { p.passage.muted { (if unit.is_empty() { "nothing" } else { "no limit" }) } }
    }
}

fn proof(witness: &Witness) -> Markup {
    let outcome = phrase::outcome(witness);
    html! {
        div.witness {
            @if let Some(length) = phrase::length_of(witness) {
                p.label { "For example, " (length) " " (outcome) }
            } @else {
                p.label { "For example, this reply " (outcome) }
                blockquote { (text(&witness.text)) }
                p.muted { (text(&witness.finding.message)) }
            }
        }
    }
}

fn agreement(approval: &Agreement) -> Markup {
    html! {
        @if let Some(member) = &approval.by { strong { (text(member)) } } @else { "an unsigned file, which names no one" }
        @if let Some(time) = approval.at { " on " (moment(time)) }
        @if let Some(signer) = &approval.vouched_by { ", vouched for by the CI key of " (text(signer)) }
        @if let Some(via) = &approval.via { ", via " (text(via)) }
        ": " q { (text(&Vec::from_iter(approval.reason.split_whitespace()).join(" "))) }
    }
}

fn need(lack: &Missing) -> String {
    let (approvals, group) =
        (count(lack.count, "approval"), lack.group.as_deref().unwrap_or("any group"));
    match &lack.members[..] {
        [] => format!("{approvals} from {group}, and no member is left who may give one"),
        members => format!("{approvals} from {group} ({})", members.join(", ")),
    }
}
