//! Contracts and their prompts.

use axum::http::Uri;
use schemars::JsonSchema;
use serde::Serialize;
use voicemd_core::{Selector, Sha256};
use voicemd_git::{CommitId, Repository};
use voicemd_history::{Inventory, NamedContract};

use super::paging::page;
use super::versioned;
use crate::http::answer::Answer;
use crate::registry::asked::Asked;
use crate::registry::problem::Problem;
use crate::registry::serving::{Admission, Served};
use crate::registry::work::Lane;

#[derive(Serialize, JsonSchema)]
pub(super) struct Contracts {
    /// The commit; for a channel, that of the channels branch.
    commit: CommitId,
    contracts: Vec<Contract>,
    /// The URL of the next page, at the same commit.
    next: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Contract {
    contract: String,
    #[serde(flatten)]
    served: Served,
    /// Why it is invalid, if it is. It then has no context.
    errors: Vec<String>,
    contexts: Vec<Context>,
}

#[derive(Serialize, JsonSchema)]
struct Context {
    selector: Selector,
    sha256: Option<Sha256>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Prompt {
    contract: String,
    selector: Selector,
    #[serde(flatten)]
    served: Served,
    /// The context's hash, for the agent to log.
    sha256: Sha256,
    prompt: String,
}

pub(super) async fn list(uri: Uri, asked: Asked) -> Result<Answer, Problem> {
    let (revision, start) = (asked.repo.revision(asked.rev()).await?, asked.folder()?);
    let (query, fixed, commit) =
        (asked.query.with("rev", &revision), revision.to_string(), revision.commit);
    let channel = asked.repo.pins(&revision).await?;
    let serving = asked.repo.serving(&revision).await?;
    let key = format!("{} {}", serving.is_known(), query.url("contracts"));
    let is_fixed = revision.is_fixed() && (channel.is_none() || serving.is_known());
    let list = move |repository: &Repository| {
        let snapshot = match &channel {
            Some(channel) => repository.preview(&fixed, serving.channel(channel))?,
            None => repository.snapshot(&fixed)?,
        };
        let inventory = Inventory::of(&snapshot, &start)?;
        let (contracts, next) = page(inventory.contracts, &query, uri.path());
        let describe = |named: NamedContract| {
            let served = serving.contract(&named.name, named.commit);
            describe(named, served)
        };
        Ok(versioned(Contracts {
            commit,
            contracts: contracts.into_iter().map(describe).collect(),
            next,
        }))
    };
    Ok(asked.repo.cached(Lane::Slow, key, list).await?.immutable_if(is_fixed))
}

fn describe(NamedContract { name, contract, .. }: NamedContract, served: Served) -> Contract {
    let errors: Vec<_> = contract.errors().iter().map(ToString::to_string).collect();
    let context = |selector| Context {
        sha256: contract.select(&selector).and_then(|it| it.sha256()).ok(),
        selector,
    };
    let contexts =
        contract.selectors().into_iter().filter(|_| errors.is_empty()).map(context).collect();
    Contract { contract: name.into(), served, errors, contexts }
}

/// The key has the pin and not the channel, so promoting one agent leaves the others' answers cached.
pub(super) async fn prompt(asked: Asked) -> Result<Answer, Problem> {
    let (revision, name) = (asked.repo.revision(asked.rev()).await?, asked.contract());
    if revision.channel.is_none() && matches!(asked.repo.admission, Admission::OnlyApproved) {
        return Err(Problem::not_approved(
            format!("only approved prompts are served, and `{}` is no channel", revision.given),
            "ask for a channel, as with `rev=@prod`",
        ));
    }
    let served = asked.repo.served(&revision, &name).await?;
    let Served { commit, approved, held_back } = served;
    // A channel's standing that is not known yet may be on the next request.
    let is_fixed = revision.is_fixed() && (revision.channel.is_none() || approved.is_some());
    let query = asked.query.with("rev", commit);
    let url = query.url("prompt");
    let key = std::fmt::from_fn(|f| write!(f, "{approved:?} {held_back} {url}"));
    let compile = move |repository: &Repository| {
        let found = NamedContract::find(&repository.stored(commit)?, &name)?;
        let contract = found.ok_or_else(|| Problem::no_contract(&name, &revision.given))?.contract;
        if !contract.errors().is_empty() {
            return Err(Problem::invalid(contract.errors()));
        }
        let (options, selector) = (query.compile_options(), query.selector());
        let context = contract.select(&selector)?;
        let (sha256, prompt) = (context.sha256()?, context.compile(&options)?);
        Ok(versioned(Prompt { contract: name, selector, served, sha256, prompt }))
    };
    Ok(asked.repo.cached(Lane::Quick, key, compile).await?.immutable_if(is_fixed))
}
