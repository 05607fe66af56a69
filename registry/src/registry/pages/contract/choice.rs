//! Which revision of an agent is shown, and the form that chooses another.

use maud::{Markup, html};
use voicemd_core::Axis;

use crate::registry::pages::parts::{self, text};
use crate::registry::pages::picker::{self, Offer, REV};
use crate::registry::pages::renames;
use crate::registry::pages::visit::Visit;

/// What production runs, if it has this agent under any of its names; or else the main branch.
pub(super) async fn usual_revision(visit: &Visit) -> String {
    if let Some(channel) = visit.channels.usual().filter(|_| REV.given(visit.query()).is_none())
        && let Ok(revision) = visit.repo().revision(&format!("@{channel}")).await
    {
        let served = visit.repo().served(&revision, &visit.asked.contract()).await;
        let is_absent = served.is_err_and(|problem| problem.is_about_a_contract());
        if !is_absent || renames::name_in(visit, &revision).await.is_some() {
            return revision.given;
        }
    }
    visit.main_name().to_owned()
}

pub(super) fn chooser(
    visit: &Visit,
    offer: &Offer,
    (usual, name): (&str, Option<&str>),
    choices: &[(Axis, Vec<String>)],
) -> Markup {
    let (query, selector) = (visit.query(), visit.query().selector());
    html! {
        form.controls method="get" {
            input type="hidden" name="contract" value=(visit.asked.contract());
            (offer.picker(REV, "Channel or branch", query, (REV.given(query).unwrap_or(usual), name)))
            @for (axis, names) in choices.iter().filter(|(_, names)| !names.is_empty()) {
                label {
                    (parts::sentence(axis.key()))
                    select name=(axis.key()) {
                        option value="" { "(none)" }
                        @for name in names { option value=(name) selected[selector.get(*axis) == Some(name)] { (text(name)) } }
                    }
                }
            }
            // Without the contract, its names are not known. What was asked for can still be mended.
            @for (axis, name) in selector.names().filter(|_| choices.is_empty()) {
                label.small { (parts::sentence(axis.key())) input name=(axis.key()) value=(name); }
            }
            button { "Show" }
            details.more { summary { "More" } div.controls { (picker::typed(REV, "Or this commit")) } }
        }
    }
}
