//! One difference, with all that is needed to judge it.

use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;
use voicemd_core::{Contrast, Linter, Map, Node, Value};

use super::cover::Covers;
use crate::delta::{Delta, Holders};
use crate::{Both, KeyPath, Kind};

pub(crate) struct Case<'a> {
    pub(crate) delta: &'a Delta,
    /// For each list in the context, how many more items it has lost than gained.
    pub(crate) losses: &'a HashMap<&'a KeyPath, isize>,
    /// The selected contract on each side.
    pub(crate) data: Both<&'a Map>,
    pub(crate) holders: &'a Both<Holders<'a>>,
    /// The text that only that side's budget cuts.
    pub(crate) cut: &'a Both<Option<String>>,
    pub(crate) contrasts: &'a Contrasts,
    pub(crate) covers: &'a Covers,
}

impl<'a> Case<'a> {
    /// The first four steps of the path; those beyond its end are empty.
    pub(super) fn path(&self) -> [&'a str; 4] {
        [0, 1, 2, 3].map(|depth| self.delta.path.name(depth))
    }

    pub(super) fn values(&self) -> Both<Option<&'a Value>> {
        Both { base: &self.delta.before, head: &self.delta.after }
            .map(|node| node.as_ref().map(|node| &node.value))
    }

    /// The section, or the rule or test, that the path starts in.
    pub(super) fn holder(&self) -> Both<Option<&'a Map>> {
        let [first, id, ..] = self.path();
        self.holders.as_ref().map(|holders| holders.get(first, id))
    }

    pub(super) fn is_only_form(&self) -> bool {
        let numbers = self.values().map(|value| match *value? {
            Value::Int(number) => Some(number as f64),
            Value::Float(number) => Some(number),
            _ => None,
        });
        self.delta.kind == Kind::Reordered
            || matches!(self.path()[0], "name" | "version" | "metadata" | "voice_spec")
            || numbers.base.is_some() && numbers.base == numbers.head
    }

    /// Whether the model is told less, with nothing in its place.
    pub(super) fn deletes_guidance(&self) -> bool {
        let has_content = |node: &Node| match &node.value {
            Value::Text(text) => !text.trim().is_empty(),
            Value::List(items) => !items.is_empty(),
            Value::Map(map) => !map.is_empty(),
            _ => true,
        };
        if !self.delta.before.as_ref().is_some_and(has_content)
            || self.delta.after.as_ref().is_some_and(has_content)
        {
            return false;
        }
        match self.path() {
            ["rules", _, "instruction" | "description", _] => {
                let told = self
                    .holder()
                    .head
                    .and_then(|rule| rule.get("instruction").or(rule.get("description")));
                !told.is_some_and(has_content)
            }
            [
                "authority" | "identity" | "response" | "language" | "lexicon" | "epistemics"
                | "interaction" | "formatting" | "speech",
                ..,
            ] => self.delta.kind != Kind::ItemRemoved || self.losses[&self.delta.path] > 0,
            _ => false,
        }
    }
}

/// Searches for texts that tell two rules apart, once however many contexts have the two.
#[derive(Default)]
pub(crate) struct Contrasts(Mutex<HashMap<String, Contrast>>);

impl Contrasts {
    pub(super) fn between(&self, strict: Option<&Map>, lenient: Option<&Map>) -> Contrast {
        let Some(rule) = strict else { return Contrast::Impossible };
        let fields = [strict, lenient]
            .map(|rule| ["pattern", "flags", "assert"].map(|key| Some(&rule?.get(key)?.value)));
        let key = format!("{fields:?}");
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = lock().get(&key).cloned();
        known.unwrap_or_else(|| {
            let found = Linter::contrast(rule, lenient);
            lock().entry(key).or_insert(found).clone()
        })
    }
}
