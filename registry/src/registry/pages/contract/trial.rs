//! The box that checks a reply.

use maud::{Markup, html};
use voicemd_core::Finding;
use voicemd_git::{CommitId, Repository};

use super::View;
use crate::registry::asked::field;
use crate::registry::pages::parts::text;
use crate::registry::pages::visit::Visit;
use crate::registry::problem::Problem;
use crate::registry::serving::Served;

/// A reply to check.
#[derive(Clone)]
pub(super) struct Trial {
    reply: String,
    /// The commit that the contract on the screen was read from.
    seen: Option<CommitId>,
}

impl Trial {
    pub(super) fn of(form: &[u8]) -> Self {
        // A browser sends every line end as CRLF.
        Self {
            reply: field(form, "reply").replace("\r\n", "\n"),
            seen: CommitId::parse(&field(form, "seen")),
        }
    }

    /// What `view`, which is called `name`, makes of it.
    pub(super) fn outcome(
        &self,
        repository: &Repository,
        view: &View,
        name: &str,
    ) -> Result<Markup, Problem> {
        let context = view.context(repository)?;
        let findings = context.linter().lint(&self.reply);
        let is_rejected = findings.iter().any(Finding::is_error);
        let has_moved =
            self.seen.filter(|seen| *seen != view.served.commit).is_some_and(|commit| {
                let then = View { served: Served { commit, ..view.served }, ..view.clone() }
                    .context(repository);
                then.ok().and_then(|then| then.sha256().ok()) != context.sha256().ok()
            });
        Ok(html! {
            @if has_moved { p.notice.warn id="moved" { (text(name)) " has changed since this page was opened. The reply was checked against what it has now, which the page now shows." } }
            div class={ "notice " (if is_rejected { "bad" } else { "good" }) } id="findings" role="status" {
                p { strong { @if is_rejected { "Rejected" } @else { "It passes" } } " on " (text(name)) }
                ul { @for finding in &findings { li { (text(&finding.message)) " " span.muted { "(" (text(finding.severity)) ", " code { (text(&finding.rule_id)) } ")" } } } }
                @if !is_rejected { p.muted { "Only phrases, patterns and limits are checked, not tone or meaning." } }
            }
        })
    }

    /// For a page that could not be shown, so that the reply is not lost.
    pub(super) fn unchecked(&self) -> Markup {
        html! { label { "This reply was not checked" textarea rows="5" readonly { "\n" (self.reply) } } }
    }
}

/// It posts to the address as it was given, so that a channel is read as it is when the reply comes.
pub(super) fn form(
    visit: &Visit,
    view: &View,
    trial: Option<&Trial>,
    outcome: Option<Markup>,
) -> Markup {
    html! {
        section.trial {
            h2 id="try" { "Try a reply" }
            form.lint method="post" action={ (visit.url(visit.query())) "#try" } {
                input type="hidden" name="seen" value=(view.served.commit);
                // A browser drops the first line end of the field, so it gets one to drop.
                label { "Paste what an agent might say" textarea name="reply" rows="4" required { "\n" (trial.map_or("", |trial| &trial.reply)) } }
                button { "Check it" }
            }
            @if let Some(outcome) = outcome { (outcome) }
        }
    }
}
