//! An agent's settings: the few that people come for, and where each one comes from.

use maud::{Markup, html};
use voicemd_core::{Context, Contract, Linter, Map, Selector};
use voicemd_history::{Blame, Setting};
use voicemd_review::render::phrase;
use voicemd_text::count;

use crate::registry::pages::cuts::folded;
use crate::registry::pages::parts::{day, text};
use crate::registry::pages::wording;

const CASES_SHOWN: usize = 3;
const ITEMS_SHOWN: usize = 8;

/// A setting that is enforced, and its value in words.
type Limit = (&'static str, fn(&Map) -> String);

const LIMITS: [Limit; 4] = [
    ("response.max_words", |data| ceiling(data, "max_words", "word")),
    ("response.max_sentences", |data| ceiling(data, "max_sentences", "sentence")),
    ("lexicon.forbidden", |data| {
        data.map("lexicon").map_or(0, |lexicon| lexicon.items("forbidden").len()).to_string()
    }),
    ("formatting.emoji", |data| {
        let policy = data.map("formatting").and_then(|formatting| formatting.get("emoji"));
        if policy.is_some_and(|policy| Linter::is_ban(policy)) { "banned" } else { "not banned" }
            .to_owned()
    }),
];

fn ceiling(data: &Map, key: &str, unit: &str) -> String {
    let most = data.map("response").and_then(|response| response.get(key)?.as_count());
    most.map_or("no limit".to_owned(), |most| count(most as usize, unit))
}

/// What replies are held to. With no selector, each value is followed by the cases in which it is another.
pub(super) fn limits(contract: &Contract, context: &Context, selector: &Selector) -> Markup {
    let others = if selector.is_empty() { contract.selectors() } else { Vec::new() };
    let others = Vec::from_iter(
        others.iter().filter_map(|other| Some((other, contract.select(other).ok()?))),
    );
    html! {
        dl.limits aria-label="What replies are held to" {
            @for (path, value_in) in LIMITS {
                @let value = value_in(&context.selection().data);
                @let cases = others.iter().map(|(other, context)| (value_in(&context.selection().data), wording::case(other)));
                @let mut seen = std::collections::HashSet::new();
                @let cases = cases.filter(|case| case.0 != value && seen.insert(case.clone()));
                @let cases = Vec::from_iter(cases.map(|(value, case)| html! { (value) " " (text(&case)) }));
                div { dt { (wording::setting(path)) } dd { strong { (value) } @if !cases.is_empty() { (folded(&cases, CASES_SHOWN)) } } }
            }
        }
    }
}

/// The items of a list share a row, if one commit put them in one file.
pub(super) fn origins(blame: &Blame) -> Markup {
    let is_alike = |one: &Setting, next: &Setting| {
        (&one.path, &one.source.file, &one.commit) == (&next.path, &next.source.file, &next.commit)
    };
    html! {
        section.provenance {
            h2 { "Where each value comes from" }
            table.stack.values {
                thead { tr { th scope="col" { "Setting" } th scope="col" { "Value" } th scope="col" { "Set in" } } }
                tbody {
                    @for run in blame.values.chunk_by(is_alike) {
                        @let (first, name) = (&run[0], wording::setting(&run[0].path));
                        @let values = run.iter().filter_map(|setting| setting.value.as_ref());
                        @let values = Vec::from_iter(values.map(|value| html! { (text(&phrase::value(value))) }));
                        tr {
                            th scope="row" { (text(&name)) @if first.value.is_some() && !name.eq_ignore_ascii_case(&first.path) { br; code.muted { (text(&first.path)) } } }
                            td data-label="Value" { @if values.is_empty() { span.muted { "in the prompt" } } @else { div { (folded(&values, ITEMS_SHOWN)) } } }
                            td data-label="Set in" {
                                span {
                                    code { (text(&first.source.to_string())) }
                                    @if let (Some(author), Some(date)) = (&first.author, &first.date) { br; span.muted { (text(author)) ", " (day(date)) } }
                                }
                            }
                        }
                    }
                }
            }
        }
    }
}
