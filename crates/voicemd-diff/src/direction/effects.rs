//! How to tell which way each ordered field has moved.

use voicemd_core::{Contrast, Linter, Map, OFF_MARKERS, ON_MARKERS, Output, Value};

use super::Case;
use super::cover::Cover;
use crate::locks::{COUNTED, EXTENSION, MATCH, is_normalized};
use crate::{Both, Kind};

#[derive(Clone, Copy, Default)]
pub(super) struct Effect {
    pub(super) looser: bool,
    pub(super) tighter: bool,
}

impl Effect {
    /// From how strict each side is.
    fn of(Both { base, head }: Both<impl Ord>) -> Self {
        Self { looser: head < base, tighter: head > base }
    }

    fn reversed(self) -> Self {
        Self { looser: self.tighter, tighter: self.looser }
    }
}

/// A list of demands: an item that goes loosens, unless what the other side lists covers it.
fn demands(case: &Case<'_>, holders: Both<Option<&Map>>, key: &str, cover: Cover) -> Effect {
    let Some(item) = case.delta.item() else { return Effect::default() };
    let is_gone = case.delta.kind == Kind::ItemRemoved;
    let Both { base, head } = holders.map(|holder| holder.map_or(&[][..], |map| map.items(key)));
    let (own, other) = if is_gone { (base, head) } else { (head, base) };
    let is_covered = item.as_text().is_some_and(|item| case.covers.has(item, own, other, cover));
    Effect { looser: is_gone && !is_covered, tighter: !is_gone && !is_covered }
}

fn ceiling(case: &Case<'_>) -> Effect {
    Effect::of(case.values().map(|limit| limit.and_then(Value::as_count).unwrap_or(u64::MAX)))
        .reversed()
}

fn switch(case: &Case<'_>) -> Effect {
    Effect::of(case.values().map(|value| value == Some(&Value::Bool(true))))
}

fn presence(case: &Case<'_>) -> Option<Effect> {
    let present = case.values().map(|value| value.is_some());
    (present.base != present.head).then(|| Effect::of(present))
}

pub(super) fn phrases(case: &Case<'_>) -> Option<Effect> {
    let is_list = case.delta.kind != Kind::ValueChanged;
    if !is_list || case.path() != ["lexicon", "forbidden", "", ""] {
        return None;
    }
    let effect = demands(case, case.holder(), "forbidden", Cover::Part);
    let other = if effect.looser { case.data.head } else { case.data.base };
    let phrase =
        case.delta.item().and_then(Value::as_text).filter(|_| effect.looser || effect.tighter);
    let is_covered = phrase.is_some_and(|phrase| case.covers.forbids_as_read(other, phrase));
    Some(if is_covered { Effect::default() } else { effect })
}

pub(super) fn matching(case: &Case<'_>) -> Option<Effect> {
    let modes = case.data.map(is_normalized);
    let is_the_mode = match case.path() {
        [EXTENSION, MATCH, ..] => modes.any(|is| is),
        // Something that is no mapping takes the place of all the settings.
        [EXTENSION, "", ..] => modes.base != modes.head,
        _ => false,
    };
    if !is_the_mode {
        return None;
    }
    let is_recounted = modes.base != modes.head && case.data.any(counts_anything);
    Some(if is_recounted { Effect { looser: true, tighter: true } } else { Effect::of(modes) })
}

/// Whether it limits words or sentences, or bans emoji.
fn counts_anything(data: &Map) -> bool {
    COUNTED.iter().any(|[section, key]| {
        let value = data.map(section).and_then(|settings| settings.get(key));
        value.is_some_and(|value| value.as_count().is_some() || Linter::is_ban(value))
    })
}

pub(super) fn limits(case: &Case<'_>) -> Option<Effect> {
    matches!(case.path(), ["response", "max_words" | "max_sentences", "", _]).then(|| ceiling(case))
}

pub(super) fn bans(case: &Case<'_>) -> Option<Effect> {
    let bans = case.values().map(|policy| policy.is_some_and(Linter::is_ban));
    (matches!(case.path(), ["formatting", "emoji" | "tables", "", _]) && bans.any(|is| is))
        .then(|| Effect::of(bans))
}

pub(super) fn ascii(case: &Case<'_>) -> Option<Effect> {
    matches!(case.path(), ["speech", "ascii_only", "", _]).then(|| switch(case))
}

pub(super) fn languages(case: &Case<'_>) -> Option<Effect> {
    // With no list, or an empty one, the model is told of no restriction.
    let restricted =
        case.holder().map(|language| language.is_some_and(|it| !it.items("allowed").is_empty()));
    matches!(case.path(), ["language", "allowed", "", _]).then(|| match restricted {
        Both { base: true, head: true } => {
            demands(case, case.holder(), "allowed", Cover::SameWord).reversed()
        }
        _ => Effect::of(restricted),
    })
}

pub(super) fn authority(case: &Case<'_>) -> Option<Effect> {
    let listed = |key| demands(case, case.holder(), key, Cover::SameCapability);
    match case.path() {
        ["authority", key @ "must_not_control", "", _] => Some(listed(key)),
        ["authority", key @ "may_control", "", _] => Some(listed(key).reversed()),
        _ => None,
    }
}

pub(super) fn precedence(case: &Case<'_>) -> Option<Effect> {
    let stated = case
        .values()
        .map(|value| value.and_then(Value::as_text).is_some_and(|text| !text.trim().is_empty()));
    (matches!(case.path(), ["authority", "precedence", "", _]) && stated.base != stated.head)
        .then(|| Effect::of(stated))
}

/// Asks both sides about the outputs that the edit could bear on.
pub(super) fn activation(case: &Case<'_>) -> Option<Effect> {
    let ["activation", key, "", _] = case.path() else { return None };
    let item = case.delta.item().and_then(Value::as_text);
    let lists = case.holder().map(|settings| settings.is_some_and(|it| it.get(key).is_some()));
    let defaults = ON_MARKERS.into_iter().chain(OFF_MARKERS).filter(|_| lists.base != lists.head);
    let probes: Vec<(&str, &str)> = match key {
        "mode" => {
            let rank = |mode: &str| {
                ["off", "explicit", "contextual", "always"].iter().position(|it| *it == mode)
            };
            return Some(Effect::of(
                case.values()
                    .map(|mode| rank(mode.and_then(Value::as_text).unwrap_or("contextual"))),
            ));
        }
        "include" | "exclude" => item.map(|category| (category, "")).into_iter().collect(),
        "on_markers" | "off_markers" => {
            item.into_iter().chain(defaults).flat_map(|it| [("chat", it), ("", it)]).collect()
        }
        _ => return None,
    };
    let mut effect = Effect::default();
    for ((category, request), is_selected) in
        probes.into_iter().flat_map(|probe| [(probe, false), (probe, true)])
    {
        let mut output = Output::new(category);
        (output.request, output.is_selected) = (request, is_selected);
        let moved = Effect::of(case.data.map(|data| output.activation(data).applies()));
        effect = Effect {
            looser: effect.looser || moved.looser,
            tighter: effect.tighter || moved.tighter,
        };
    }
    // What the mode did to the same outputs is the mode's doing.
    let modes = case.holder().map(|settings| settings?.text("mode"));
    let widens = matches!(key, "include" | "on_markers") == (case.delta.kind == Kind::ItemAdded);
    let is_own = |is_widening: bool| modes.base == modes.head || is_widening == widens;
    Some(Effect { looser: effect.looser && is_own(false), tighter: effect.tighter && is_own(true) })
}

pub(super) fn rule_presence(case: &Case<'_>) -> Option<Effect> {
    whole_item(case, "rules")
}

pub(super) fn test_presence(case: &Case<'_>) -> Option<Effect> {
    whole_item(case, "tests")
        .or_else(|| presence(case).filter(|_| matches!(case.path(), ["tests", _, "response", ""])))
}

fn whole_item(case: &Case<'_>, list: &str) -> Option<Effect> {
    match case.path() {
        [first, "", ..] if first == list && case.delta.kind != Kind::ValueChanged => {
            Some(Effect::default())
        }
        [first, _, "", _] if first == list => presence(case),
        [first, _, "disabled", ""] if first == list => Some(switch(case).reversed()),
        _ => None,
    }
}

pub(super) fn rule_severity(case: &Case<'_>) -> Option<Effect> {
    let rank = |severity: &str| ["info", "warning", "error"].iter().position(|it| *it == severity);
    matches!(case.path(), ["rules", _, "severity", ""]).then(|| {
        Effect::of(case.values().map(|it| rank(it.and_then(Value::as_text).unwrap_or("error"))))
    })
}

/// Where the search for a text gives up, there may be one, so that counts as a move.
pub(super) fn rule_pattern(case: &Case<'_>) -> Option<Effect> {
    let Both { base, head } = case.holder();
    let differs = |strict, lenient| case.contrasts.between(strict, lenient) != Contrast::Impossible;
    matches!(case.path(), ["rules", _, "pattern" | "flags" | "assert", ""])
        .then(|| Effect { looser: differs(base, head), tighter: differs(head, base) })
}

pub(super) fn assertions(case: &Case<'_>) -> Option<Effect> {
    let ["tests", _, "assertions", key] = case.path() else { return None };
    let holders = case.holder().map(|test| test?.map("assertions"));
    match key {
        "must_contain" => Some(demands(case, holders, key, Cover::Whole)),
        "must_not_contain" => Some(demands(case, holders, key, Cover::Part)),
        "max_words" => Some(ceiling(case)),
        "ascii_only" | "lint_clean" => Some(switch(case)),
        _ => None,
    }
}

pub(super) fn budget(case: &Case<'_>) -> Option<Effect> {
    matches!(case.path(), ["runtime", "max_prompt_chars", "", _]).then(|| {
        let raised = ceiling(case);
        Effect {
            looser: raised.tighter && case.cut.head.is_some(),
            tighter: raised.looser && case.cut.base.is_some(),
        }
    })
}
