//! Long lists. Whatever is left out is counted, and can be reached.

use maud::{Markup, html};

use super::parts::contract_name;
use crate::http::query::{Kind, Parameter, Query, parameter};
use crate::registry::api::paging::window;

pub(super) const PARAMETERS: &[Parameter] =
    &[parameter("all", Kind::Text, "The list that is to be shown whole.")];

/// The address of a page, for links to more of it.
#[derive(Clone)]
pub(super) struct Cuts {
    pub(super) query: Query,
    pub(super) path: String,
}

impl Cuts {
    pub(super) fn is_whole(&self, list: &str) -> bool {
        self.query.text("all") == Some(list)
    }

    /// The first of `items`, and a link to the rest. `list` is also the id of the list's element.
    pub(super) fn cut<'a, T>(
        &self,
        list: &str,
        items: &'a [T],
        most: usize,
        noun: &str,
    ) -> (&'a [T], Markup) {
        let shown = if self.is_whole(list) { items.len() } else { items.len().min(most) };
        (&items[..shown], self.more(list, items.len() - shown, noun))
    }

    /// A link to this page with `list` whole, if any of it is `left`.
    pub(super) fn more(&self, list: &str, left: usize, noun: &str) -> Markup {
        let whole = self.query.clone().with("all", list).url(&self.path);
        html! { @if left > 0 { p.more-of { a href={ (whole) "#" (list) } { (more(left, noun)) } } } }
    }

    /// The page of `items` that was asked for, and links to the others.
    pub(super) fn page<'a, T>(&self, items: &'a [T], noun: &str) -> (&'a [T], Markup) {
        let (offset, limit) = window(&self.query);
        let (start, end) = (offset.min(items.len()), (offset + limit).min(items.len()));
        let from = |offset: usize| self.query.clone().with("offset", offset).url(&self.path);
        let links = html! {
            @if end - start < items.len() {
                nav.pager aria-label="Pages" {
                    @if start > 0 { a rel="prev" href=(from(start.saturating_sub(limit))) { "Previous page: " (start) " before these" } }
                    @if end < items.len() { a rel="next" href=(from(end)) { "Next page: " (more(items.len() - end, noun)) } }
                }
            }
        };
        (&items[start..end], links)
    }
}

/// `7 more promotions`.
pub(super) fn more(left: usize, noun: &str) -> String {
    voicemd_text::count(left, &format!("more {noun}"))
}

/// Short items in a row. Those after the first few are folded away.
pub(super) fn folded(items: &[Markup], most: usize) -> Markup {
    let (shown, rest) = items.split_at(if items.len() <= most + 2 { items.len() } else { most });
    html! {
        ul.items { @for item in shown { li { (item) } } }
        @if !rest.is_empty() {
            details { summary { (rest.len()) " more" } ul.items { @for item in rest { li { (item) } } } }
        }
    }
}

/// The same, for the names of contracts.
pub(super) fn agents(names: &[impl AsRef<str>]) -> Markup {
    const SHOWN: usize = 6;
    folded(
        &Vec::from_iter(names.iter().map(|name| html! { (contract_name(name.as_ref())) })),
        SHOWN,
    )
}
