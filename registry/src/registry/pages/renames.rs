//! Follows an agent that has been renamed.

use maud::{Markup, html};
use voicemd_git::Repository;
use voicemd_history::{NamedContract, names_of};

use super::parts::text;
use super::visit::Visit;
use crate::registry::revision::Revision;
use crate::registry::work::{Lane, Weigh};

impl Weigh for Vec<String> {
    fn weight(&self) -> usize {
        self.iter().map(String::len).sum()
    }
}

/// The other names of the agent that was asked for, on the main branch and in the history of `revision`.
async fn other_names(visit: &Visit, revision: Option<&Revision>) -> Vec<String> {
    let own =
        revision.filter(|revision| revision.channel.is_none()).map(|revision| revision.commit);
    let tips = Vec::from_iter(own.into_iter().chain(visit.main.as_ref().map(|main| main.commit)));
    let asked = visit.asked.contract();
    let key = format!("other names {tips:?} {asked}");
    let find = move |repository: &Repository| {
        let mut names = Vec::new();
        for tip in tips {
            names.extend(
                names_of(repository, tip, &asked)?.into_iter().filter(|name| *name != asked),
            );
        }
        Ok(names)
    };
    visit.repo().cached(Lane::Slow, key, find).await.unwrap_or_default()
}

/// What `revision` calls the agent, if that is not what was asked for.
pub(super) async fn name_in(visit: &Visit, revision: &Revision) -> Option<String> {
    for name in other_names(visit, Some(revision)).await {
        let Ok(commit) = visit.repo().commit_of(revision, &name).await else { continue };
        let find = move |repository: &Repository| {
            Ok(NamedContract::find(&repository.stored(commit)?, &name)?)
        };
        if let Ok(Some(found)) = visit.repo().run(Lane::Quick, find).await {
            return Some(found.name.into());
        }
    }
    None
}

/// Links to this page under the folder's other names, if one was asked for and has had any.
pub(super) async fn links(visit: &Visit) -> Markup {
    let names =
        if visit.asked.contract() == "." { Vec::new() } else { other_names(visit, None).await };
    html! {
        @for name in names {
            p.notice { "This agent has been renamed. See also what there is under " a href=(visit.url(&visit.query().clone().with("contract", &name))) { (text(&name)) } "." }
        }
    }
}
