//! One agent: what it is held to, its prompt, its history, and a box that checks a reply.

mod choice;
mod history;
mod trial;
mod values;

use std::sync::Arc;

use axum::body::Body;
use axum::http::header::CONTENT_DISPOSITION;
use axum::response::{IntoResponse, Redirect, Response};
use maud::{Markup, html};
use voicemd_core::{Axis, CompileOptions, Context, Contract, RepoPath, Selector};
use voicemd_git::Repository;
use voicemd_history::{Audit, Clearance};

use super::cuts::Cuts;
use super::frame::{Fragment, Page};
use super::parts::{self, Links, badge, contract_name, short, text};
use super::picker::{Offer, REV};
use super::side::Side;
use super::visit::Visit;
use super::{overview, renames, unseen, wording};
use crate::http::answer::Answer;
use crate::http::query::{Kind, Parameter, Query, parameter};
use crate::registry::api::history::subject;
use crate::registry::asked::read_body;
use crate::registry::problem::Problem;
use crate::registry::revision::Revision;
use crate::registry::serving::Served;
use crate::registry::work::{Lane, Weigh};
use choice::{chooser, usual_revision};
use trial::Trial;

pub(super) const PARAMETERS: &[Parameter] =
    &[parameter("was", Kind::Text, "The name under which it was asked for.")];
const MAX_FORM_BYTES: usize = 256 << 10;
const ERRORS_SHOWN: usize = 10;

/// The agent that was asked for, as of one revision.
#[derive(Clone)]
struct View {
    links: Links,
    cuts: Cuts,
    name: String,
    selector: Selector,
    revision: Revision,
    served: Served,
}

/// The parts of the page that the revision alone decides.
struct Parts {
    title: Option<String>,
    /// For each axis, the names that it has.
    choices: Vec<(Axis, Vec<String>)>,
    is_valid: bool,
    limits: Fragment,
    prompt: Fragment,
    history: Fragment,
    values: Fragment,
}

impl Weigh for Arc<Parts> {
    fn weight(&self) -> usize {
        [&self.limits, &self.prompt, &self.history, &self.values].map(Weigh::weight).iter().sum()
    }
}

pub(super) async fn show(visit: Visit) -> Response {
    answer(&visit, None).await
}

pub(super) async fn lint(visit: Visit, body: Body) -> Result<Response, Problem> {
    Ok(answer(&visit, Some(Trial::of(&read_body(body, MAX_FORM_BYTES).await?))).await)
}

/// The prompt as a file, byte for byte.
pub(super) async fn download(visit: Visit) -> Result<Response, Problem> {
    let view = View::of(&visit, &usual_revision(&visit).await).await?;
    let compile = move |repository: &Repository| {
        let context = view.context(repository)?;
        Ok((context.sha256()?, context.compile(&CompileOptions::default())?))
    };
    let (hash, prompt) = visit.repo().run(Lane::Quick, compile).await?;
    let file = format!("attachment; filename=\"prompt-{hash:.12}.txt\"");
    Ok(([(CONTENT_DISPOSITION, file)], Answer::new("text/plain; charset=utf-8", prompt))
        .into_response())
}

async fn answer(visit: &Visit, trial: Option<Trial>) -> Response {
    let (offer, usual) = (Offer::of(visit).await, usual_revision(visit).await);
    let problem = match page(visit, &offer, &usual, trial.as_ref()).await {
        Ok(page) => return visit.show(&page),
        Err(problem) => problem,
    };
    let mut hint = offer.hint(visit, &[REV], &problem);
    if problem.is_about_a_contract() {
        let under = |name: &str| visit.query().clone().with("contract", name);
        if let Ok(revision) = REV.resolve(visit, &usual).await
            && let Some(name) = renames::name_in(visit, &revision).await
        {
            return Redirect::temporary(
                &visit.url(&under(&name).with("was", visit.asked.contract())),
            )
            .into_response();
        } else if let Some(name) = overview::nearest_agent(visit, &visit.asked.contract()).await {
            hint = html! { p.hint { "Did you mean " a href=(visit.url(&under(&name))) { (contract_name(&name)) } "?" } };
        }
    }
    let kept = html! { (hint) @if let Some(trial) = &trial { (trial.unchecked()) } };
    visit.refuse(
        &contract_name(&visit.asked.contract()),
        chooser(visit, &offer, (&usual, None), &[]),
        problem,
        kept,
    )
}

async fn page(
    visit: &Visit,
    offer: &Offer,
    usual: &str,
    trial: Option<&Trial>,
) -> Result<Page, Problem> {
    let (view, repo) = (View::of(visit, usual).await?, visit.repo());
    let side = Side::of(visit, REV, &view.revision, Some(&view.name)).await?;
    let (cached, audit) = (view.clone(), visit.audit(view.revision.channel.as_deref()).await);
    let standing = view.standing(audit.as_deref(), &side);
    let audited = audit.as_ref().map(|audit| audit.last_entry());
    let key = format!(
        "{} {:?} {audited:?} {}",
        view.revision,
        view.served,
        visit.query().url("contract page")
    );
    let read = move |repository: &Repository| cached.parts(repository, audit.as_deref());
    let parts = repo.cached(Lane::Slow, key, read).await?;
    let outcome = match trial.cloned().filter(|_| parts.is_valid) {
        Some(trial) => {
            let (view, name) = (view.clone(), side.name());
            Some(
                repo.run(Lane::Slow, move |repository| trial.outcome(repository, &view, &name))
                    .await?,
            )
        }
        None => None,
    };
    let (name, production) = (side.name(), visit.channels.usual());
    let is_a_stand_in = REV.given(visit.query()).is_none() && view.revision.channel.is_none();
    let main = html! {
        p.eyebrow { "Agent" @if let Some(title) = &parts.title { " · " (text(title)) } }
        h1 { (contract_name(&view.name)) }
        p.lede { "On " strong { (text(&name)) } ", " (text(&wording::case(&view.selector))) ". " @if !view.served.held_back { (standing) " " span.muted { (side.story()) } } }
        @if let Some(was) = visit.query().text("was") { p.notice { "You asked for " code { (text(was)) } ". It has been renamed, and this is its name here." } }
        @if let Some(channel) = production.filter(|_| is_a_stand_in) { p.notice { "@" (channel) " does not run this agent." } }
        @if view.served.held_back { p.notice.warn { "What the channel has now is not approved. This is the last pin that was, which agents get in its place. Held back is this: " (side.story()) } }
        (side.fate(visit)) (side.durability())
        (parts.limits)
        (chooser(visit, offer, (usual, Some(&name)), &parts.choices))
        div.columns {
            div { (parts.prompt) (parts.values) }
            aside { @if parts.is_valid { (trial::form(visit, &view, trial, outcome)) } (parts.history) }
        }
    };
    let fixed = side.fix(visit.query().clone().without("was"));
    Ok(Page::new(&contract_name(&view.name), main).at(visit.url(&fixed)))
}

impl View {
    async fn of(visit: &Visit, usual: &str) -> Result<Self, Problem> {
        visit.require_sound()?;
        let (revision, name) = (REV.resolve(visit, usual).await?, visit.asked.contract());
        let served = visit.repo().served(&revision, &name).await?;
        let (links, cuts, selector) = (visit.links.clone(), visit.cuts(), visit.query().selector());
        Ok(Self { links, cuts, name, selector, revision, served })
    }

    fn context(&self, repository: &Repository) -> Result<Context, Problem> {
        let (found, _) =
            subject(repository, self.served.commit, &self.name, self.selector.clone())?;
        match found.contract.errors() {
            [] => Ok(found.contract.select(&self.selector)?),
            errors => Err(Problem::invalid(errors)),
        }
    }

    fn parts(&self, repository: &Repository, audit: Option<&Audit>) -> Result<Arc<Parts>, Problem> {
        let commit = self.served.commit.to_string();
        let (found, request) =
            subject(repository, self.served.commit, &self.name, self.selector.clone())?;
        let contract = &found.contract;
        let context =
            contract.errors().is_empty().then(|| contract.select(&self.selector)).transpose()?;
        let mut log = voicemd_history::log(repository, &commit, false, &request)?;
        if let Some(objections) = audit.map(|audit| audit.objections(RepoPath::path_of(&self.name)))
        {
            log.commits.iter_mut().try_for_each(|entry| entry.hold_to(repository, &objections))?;
        }
        let history =
            html! { (history::promotions(repository, self)?) (history::edits(&log, self)) };
        let (limits, prompt, values) = match &context {
            Some(context) => {
                let blame =
                    voicemd_history::blame(|| repository.history(&commit, false), &request)?;
                (
                    values::limits(contract, context, &self.selector),
                    self.prompt(contract, context)?,
                    values::origins(&blame),
                )
            }
            None => (html! {}, self.errors(contract), html! {}),
        };
        let names = |axis: Axis| (axis, axis.names(contract.data()).map(str::to_owned).collect());
        Ok(Arc::new(Parts {
            title: contract.data().text("name").map(str::to_owned),
            choices: Axis::ALL.map(names).into(),
            is_valid: context.is_some(),
            limits: limits.into(),
            prompt: prompt.into(),
            history: history.into(),
            values: values.into(),
        }))
    }

    fn prompt(&self, contract: &Contract, context: &Context) -> Result<Markup, Problem> {
        let file = self.links.to_prompt(&self.name, &self.revision, &self.selector);
        Ok(html! {
            h2 { "Prompt" }
            p.muted { "Its hash, which agents log, is " code.hash { (context.sha256()?) } }
            (unseen::prompt(&context.compile(&CompileOptions::default())?))
            p.muted {
                a href=(file) download { "Download the prompt" } " · From the commit " (short(self.served.commit)) ". Made of "
                @for (index, source) in contract.sources().iter().enumerate() {
                    @if index > 0 { ", then " } code { (text(&source.path().to_string_lossy())) }
                } "."
            }
        })
    }

    fn errors(&self, contract: &Contract) -> Markup {
        let (errors, more) = self.cuts.cut("errors", contract.errors(), ERRORS_SHOWN, "error");
        html! { h2 id="errors" { "It is invalid, so it has no prompt" } @for error in errors { (parts::diagnostic(error)) } (more) }
    }

    /// What the audit says of its pin, and the way to the reasons.
    fn standing(&self, audit: Option<&Audit>, side: &Side) -> Markup {
        let (Some(channel), Some(is_approved)) = (&self.revision.channel, self.served.approved)
        else {
            return html! {};
        };
        let now = audit.and_then(|audit| audit.standings().remove(&*self.name));
        let is_ungated = now.is_some_and(|now| {
            now.commit == self.served.commit && now.clearance == Clearance::Ungated
        });
        let verdict = match is_approved {
            true if audit.is_some_and(|audit| audit.baseline().0 == side.id) => {
                badge("plain", "first promotion, not judged")
            }
            true => badge("good", "approved"),
            false if is_ungated => badge("warn", "under no gate"),
            false => badge("warn", "not approved"),
        };
        let audit = Query::default().with("channel", channel).with("contract", &self.name);
        html! { a href=(audit.url(&self.links.audit)) title="Its audit" { (verdict) } }
    }
}
