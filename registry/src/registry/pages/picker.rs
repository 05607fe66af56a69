//! Choosing a revision: the channels, branches and tags on offer, a date, and the cure for a slip.

use maud::{Markup, html};
use voicemd_git::{CHANNELS_BRANCH, Repository, Time};
use voicemd_text::closest;

use super::cuts::more;
use super::parts::{revision_name, text};
use super::visit::Visit;
use crate::http::query::{Kind, Parameter, Query, parameter};
use crate::registry::problem::Problem;
use crate::registry::revision::Revision;
use crate::registry::work::Lane;

const MOST_OFFERED: usize = 200;

/// The parameters that together name one revision.
#[derive(Clone, Copy)]
pub(super) struct Field {
    pub(super) chosen: &'static str,
    /// It counts in place of what is chosen.
    typed: &'static str,
    date: &'static str,
    /// In a permanent link, the name that the id had.
    pub(super) origin: &'static str,
}

pub(super) const REV: Field =
    Field { chosen: "rev", typed: "rev_typed", date: "rev_on", origin: "rev_of" };
pub(super) const BASE: Field =
    Field { chosen: "base", typed: "base_typed", date: "base_on", origin: "base_of" };
pub(super) const HEAD: Field =
    Field { chosen: "head", typed: "head_typed", date: "head_on", origin: "head_of" };

impl Field {
    pub(super) const fn parameters(self) -> [Parameter; 4] {
        [
            parameter(self.chosen, Kind::Text, "A revision."),
            parameter(self.typed, Kind::Text, "Another, in its place."),
            parameter(self.date, Kind::Time, "As it was at the end of this day."),
            parameter(self.origin, Kind::Text, "The name that it had when the link was made."),
        ]
    }

    pub(super) fn given(self, query: &Query) -> Option<&str> {
        let values = [self.typed, self.chosen].into_iter().filter_map(|name| query.text(name));
        values.map(str::trim).find(|value| !value.is_empty())
    }

    pub(super) fn is_dated(self, query: &Query) -> bool {
        query.text(self.date).is_some()
    }

    /// `query`, with just `revision` in this field.
    pub(super) fn set(self, query: Query, revision: impl ToString) -> Query {
        query
            .without(self.typed)
            .without(self.date)
            .without(self.origin)
            .with(self.chosen, revision)
    }

    /// The revision that was asked for, or else `usual`.
    pub(super) async fn resolve(self, visit: &Visit, usual: &str) -> Result<Revision, Problem> {
        let (repo, given) = (visit.repo(), self.given(visit.query()).unwrap_or(usual));
        let now = repo.revision(given).await.map_err(|problem| self.if_lost(visit, problem))?;
        let Some(time) = visit.query().text(self.date).and_then(end_of) else { return Ok(now) };
        let then = match &now.channel {
            Some(channel) => repo.revision(&format!("@{channel}@{{{time}}}")).await?.commit,
            None => {
                let detail = format!("`{given}` has no commit as old as {time}");
                let find = move |repository: &Repository| {
                    let missing =
                        || Problem::not_found("unknown_revision", detail, "choose a later date");
                    repository.commit_as_of(now.commit, time)?.ok_or_else(missing)
                };
                repo.cached(Lane::Slow, format!("as of {} {time}", now.commit), find).await?
            }
        };
        Ok(Revision { commit: then, ..now })
    }

    fn if_lost(self, visit: &Visit, mut problem: Problem) -> Problem {
        if let Some(branch) = visit.query().text(self.origin).filter(|_| problem.status == 404) {
            problem.help = format!(
                "this link was made for `{branch}`; Git forgets a commit some time after its branch is deleted or rewritten, so choose a revision that is still there"
            );
        }
        problem
    }
}

/// The last second of a day; or a time, as it is.
pub(super) fn end_of(day: &str) -> Option<Time> {
    format!("{day}T23:59:59Z").parse().or_else(|_| day.parse()).ok()
}

/// The names that a repository has now.
pub(super) struct Offer {
    channels: Vec<String>,
    pub(super) branches: Vec<String>,
    tags: Vec<String>,
}

impl Offer {
    /// Refs that cannot be read are not offered; whoever asks for one is told why.
    pub(super) async fn of(visit: &Visit) -> Self {
        let read = |repository: &Repository| Ok(repository.branches_and_tags()?);
        let refs = visit.repo().run(Lane::Quick, read).await.unwrap_or_default();
        let under = |folder: &'static str| {
            let names = refs.keys().filter_map(move |name| name.strip_prefix(folder));
            let is_ours =
                |name: &str| name.ends_with(CHANNELS_BRANCH) || name.contains("voicemd/approvals/");
            names.filter(move |name| !is_ours(name)).map(str::to_owned)
        };
        let mut branches = Vec::from_iter(under("refs/heads/").chain(under("refs/remotes/")));
        branches.sort_by_key(|name| name != visit.main_name());
        Self {
            channels: visit.channels.names().map(|name| format!("@{name}")).collect(),
            branches,
            tags: under("refs/tags/").rev().collect(),
        }
    }

    fn all(&self) -> impl Iterator<Item = &str> + Clone {
        self.channels.iter().chain(&self.branches).chain(&self.tags).map(String::as_str)
    }

    /// A list to choose from, and a date. `shown` is what the page calls a revision that is not in the list.
    pub(super) fn picker(
        &self,
        field: Field,
        label: &str,
        query: &Query,
        (value, shown): (&str, Option<&str>),
    ) -> Markup {
        let groups = [
            ("Channels", "channel", &self.channels),
            ("Branches", "name", &self.branches),
            ("Tags", "tag", &self.tags),
        ];
        let is_listed = groups
            .iter()
            .any(|(.., names)| names.iter().take(MOST_OFFERED).any(|name| name == value));
        html! {
            label {
                (label)
                select name=(field.chosen) {
                    @if !is_listed { option value=(value) selected { (shown.map_or_else(|| revision_name(value), text)) } }
                    @for (title, noun, names) in groups.iter().filter(|(.., names)| !names.is_empty()) {
                        optgroup label=(title) {
                            @for name in names.iter().take(MOST_OFFERED) { option value=(name) selected[name == value] { (text(name)) } }
                            @if names.len() > MOST_OFFERED { option disabled { (more(names.len() - MOST_OFFERED, noun)) ": type one under More" } }
                        }
                    }
                }
            }
            label { "As it was on" span.unshown { " (" (label) ")" } input type="date" name=(field.date) value=[query.text(field.date)]; }
        }
    }

    /// Links to this page with the name that was probably meant, for each of `fields` that names nothing.
    pub(super) fn hint(&self, visit: &Visit, fields: &[Field], problem: &Problem) -> Markup {
        let fields = fields.iter().filter(|_| problem.is_about_a_revision());
        let meant =
            fields.filter_map(|field| Some((field, self.nearest(field.given(visit.query())?)?)));
        html! {
            @for (field, name) in meant {
                @let query = visit.query().clone().without(field.typed).with(field.chosen, &name);
                p.hint { "Did you mean " a href=(visit.url(&query)) { (text(&name)) } "?" }
            }
        }
    }

    fn nearest(&self, given: &str) -> Option<String> {
        let end = given.find(['~', '^']).or(given.find("@{")).unwrap_or(given.len());
        let (stem, rest) = given.split_at(end);
        if stem == "HEAD" || self.all().any(|name| name == stem) {
            return None;
        }
        // A channel may have been typed without its sign, and a branch without its remote.
        fn bare(name: &str) -> &str {
            name.trim_start_matches('@').trim_start_matches("origin/")
        }
        let meant = closest(bare(stem), self.all().map(bare))?;
        self.all().find(|name| bare(name) == meant).map(|name| format!("{name}{rest}"))
    }
}

/// A field for a revision that the list does not have.
pub(super) fn typed(field: Field, label: &str) -> Markup {
    html! { label { (label) input name=(field.typed) spellcheck="false" autocapitalize="none"; } }
}
