//! The flags that choose a model, and the calling of it under a progress bar.

use std::io::Write;
use std::path::PathBuf;

use indicatif::{ProgressBar, ProgressStyle};
use voicemd_core::Diagnostic;
use voicemd_lab::eval::{
    Answers, Bill, Caller, Model, ModelOptions, Progress, Provider, Question, Sampling,
};
use voicemd_text::{count, printable, write_versioned};

use crate::failure::Failure;
use crate::files::expand_home;
use crate::interrupt;
use crate::secrets::SecretOptions;
use crate::terminal::{self, Output};

#[derive(clap::Args)]
pub(crate) struct CallOptions {
    #[command(flatten)]
    model: ModelFlags,

    #[command(flatten)]
    pace: PaceFlags,

    #[command(flatten)]
    secrets: SecretOptions,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Which model")]
struct ModelFlags {
    /// An OpenAI-compatible API, such as http://127.0.0.1:8080/v1 [env: VOICEMD_BASE_URL; key: VOICEMD_API_KEY]
    #[arg(long, value_name = "URL", conflicts_with_all = ["azure_endpoint", "azure_deployment"])]
    base_url: Option<String>,

    /// The model there [env: VOICEMD_MODEL; for a judge, VOICEMD_JUDGE_MODEL first]
    #[arg(long, value_name = "NAME")]
    model: Option<String>,

    /// An Azure OpenAI resource [env: AZURE_OPENAI_ENDPOINT; key: AZURE_OPENAI_API_KEY]
    #[arg(long, value_name = "URL")]
    azure_endpoint: Option<String>,

    /// The deployment there [env: AZURE_OPENAI_CHAT_DEPLOYMENT; for a judge, AZURE_OPENAI_JUDGE_DEPLOYMENT first]
    #[arg(long, value_name = "NAME")]
    azure_deployment: Option<String>,

    /// v1, or a date such as 2024-10-21 for the older route [env: AZURE_OPENAI_API_VERSION] [default: v1]
    #[arg(long, value_name = "VERSION")]
    azure_api_version: Option<String>,

    /// Which to use where the variables name both; auto prefers the first
    #[arg(long, value_parser = ["auto", "openai-compatible", "azure"], default_value = "auto")]
    provider: String,

    /// Allow plain HTTP, with no key, to another machine
    #[arg(long)]
    allow_insecure_http: bool,

    /// From 0 to 2; at 0, replies vary least [default: the server's]
    #[arg(long, value_name = "NUMBER")]
    temperature: Option<f64>,

    /// Cut a reply off at this many tokens, which fails its case
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_tokens: Option<u32>,

    /// The seed of the sampling, where the server takes one
    #[arg(long, value_name = "N")]
    seed: Option<u32>,

    /// For a reasoning model, such as low
    #[arg(long, value_name = "LEVEL")]
    reasoning_effort: Option<String>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Calls")]
struct PaceFlags {
    /// Count the calls, and make none
    #[arg(long)]
    dry_run: bool,

    /// Make none if more than this many are needed
    #[arg(long, value_name = "N", default_value_t = 500)]
    max_calls: usize,

    /// The most calls under way at one time
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u8).range(1..=64))]
    concurrency: u8,

    /// How often to repeat a call that was throttled, failed on the server, or was cut
    #[arg(long, value_name = "N", default_value_t = 4)]
    retries: u32,

    /// The longest that one call may take
    #[arg(long, value_name = "SECONDS", default_value_t = 180.0)]
    timeout: f64,

    /// Keep replies in this folder [default: ~/.cache/voicemd/eval]
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,

    /// Neither use kept replies, nor keep any
    #[arg(long, conflicts_with = "cache")]
    no_cache: bool,
}

impl CallOptions {
    pub(super) fn is_dry_run(&self) -> bool {
        self.pace.dry_run
    }

    /// The model, if an endpoint is named.
    pub(crate) fn model(&self, is_judge: bool) -> Result<Option<Model>, Failure> {
        let ModelFlags { temperature, max_tokens, seed, allow_insecure_http, .. } = self.model;
        let options = ModelOptions {
            provider: match &*self.model.provider {
                "auto" => None,
                "azure" => Some(Provider::Azure),
                _ => Some(Provider::OpenaiCompatible),
            },
            base_url: self.model.base_url.clone(),
            model: self.model.model.clone(),
            azure_endpoint: self.model.azure_endpoint.clone(),
            azure_deployment: self.model.azure_deployment.clone(),
            azure_api_version: self.model.azure_api_version.clone(),
            sampling: Sampling {
                temperature,
                max_tokens,
                seed,
                reasoning_effort: self.model.reasoning_effort.clone(),
            },
            timeout: self.pace.timeout,
            allow_insecure_http,
            is_judge,
        };
        Ok(Model::new(options, &self.secrets.environment()?)?)
    }

    /// The answers; or in a dry run none, and the count is printed.
    pub(crate) fn ask(
        &self,
        model: Option<&Model>,
        questions: &[Question],
        as_json: bool,
        out: &mut Output,
    ) -> Result<Option<Answers>, Failure> {
        let cache = self.cache();
        let caller = model.map(|model| Caller {
            model,
            cache: cache.as_deref(),
            concurrency: self.pace.concurrency.into(),
            retries: self.pace.retries,
            interrupted: &interrupt::REQUESTED,
        });
        let bill =
            caller.as_ref().map_or_else(|| Bill::without_model(questions), |it| it.bill(questions));
        let excess = (bill.calls > self.pace.max_calls).then(|| {
            Failure::new(
                format!("this would make {}, which is over the limit", describe(bill)),
                format!("narrow it, or allow that with `--max-calls {}`", bill.calls),
            )
        });
        if self.pace.dry_run {
            excess.into_iter().for_each(terminal::warn);
            if as_json {
                write_versioned(&bill, out)
            } else {
                writeln!(out, "A dry run. It would make {}.", describe(bill))
            }?;
            return Ok(None);
        }
        let caller = caller.ok_or_else(|| {
            Failure::new(
                "no endpoint is named",
                "give `--base-url URL --model NAME`, or `--azure-endpoint URL --azure-deployment NAME`",
            )
        })?;
        excess.map_or(Ok(()), Err)?;
        terminal::note(&format!("Making {}", describe(bill)));
        interrupt::patiently(|| watch(&caller, questions, bill.calls)).map(Some).map_err(
            |mut failure| {
                let kept = caller.bill(questions).cached;
                failure.diagnostics.extend((kept > 0).then(|| {
                    let cause =
                        format!("the cache has {kept} of the {} replies", bill.calls + bill.cached);
                    Diagnostic::warning(cause, "the same command will ask only for the rest")
                }));
                failure
            },
        )
    }

    fn cache(&self) -> Option<PathBuf> {
        let base = std::env::var_os("XDG_CACHE_HOME").filter(|it| !it.is_empty());
        let usual = || PathBuf::from(base.unwrap_or("~/.cache".into())).join("voicemd/eval");
        (!self.pace.no_cache).then(|| expand_home(&self.pace.cache.clone().unwrap_or_else(usual)))
    }
}

fn watch(caller: &Caller<'_>, questions: &[Question], calls: usize) -> Result<Answers, Failure> {
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {elapsed}");
    let bar = ProgressBar::new(calls as u64)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    bar.enable_steady_tick(std::time::Duration::from_millis(500));
    let answers = caller.ask(questions, &|progress| match progress {
        Progress::Answered => bar.inc(1),
        Progress::Waiting(wait, why) => bar.suspend(|| {
            let why = printable(&why.to_string()).into_owned();
            terminal::note(&format!("Trying again in {:.1} s: {why}", wait.as_secs_f64()));
        }),
    });
    bar.finish_and_clear();
    Ok(answers?)
}

fn describe(Bill { replies, repeated, cached, calls }: Bill) -> String {
    match calls == replies {
        true => count(calls, "call"),
        false => {
            format!("{} of {replies} ({cached} cached, {repeated} repeated)", count(calls, "call"))
        }
    }
}
