//! `voicemd registry`: reads repositories, and keeps nothing that Git does not have.

mod api;
mod asked;
mod auditing;
mod auth;
mod comparison;
mod fleet;
mod front;
mod metrics;
mod mirror;
mod pages;
mod problem;
mod repo;
mod revision;
mod serving;
mod shared_read;
mod trail;
mod webhook;
mod work;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub use api::registry_openapi;
pub use repo::RepoSpec;

use crate::Error;
use crate::http::server;
use auth::Secret;
use metrics::Metrics;
use repo::Repo;
use serving::Admission;
use webhook::WebhookSecret;
use work::Work;

/// How to run the registry. The flags of `voicemd registry` explain each field.
#[expect(missing_docs)]
pub struct RegistryOptions {
    pub repos: Vec<RepoSpec>,
    pub host: String,
    pub port: u16,
    pub token: Option<String>,
    pub webhook_secret: Option<String>,
    pub allowed_hosts: Vec<String>,
    pub poll: Duration,
    pub timeout: Duration,
    pub cache_bytes: u64,
    pub mirror_dir: Option<PathBuf>,
    pub requires_approved: bool,
    pub logs_requests: bool,
}

/// What every request shares.
struct Registry {
    repos: BTreeMap<String, Arc<Repo>>,
    work: Arc<Work>,
    watch: Arc<fleet::Watch>,
    metrics: Metrics,
    token: Option<Secret>,
    webhook_secret: Option<WebhookSecret>,
    /// On loopback, the names that it answers to beside this machine's own.
    allowed_hosts: Option<Vec<String>>,
    timeout: Duration,
    logs_requests: bool,
}

type Shared = Arc<Registry>;

/// Serves until Ctrl-C or SIGTERM. `announce` gets the URL once requests are taken.
pub fn run_registry(options: RegistryOptions, announce: impl FnOnce(&str)) -> Result<(), Error> {
    let address = server::address(&options.host, options.port)?;
    if !address.ip().is_loopback() && options.token.is_none() {
        return Err(Error::new(
            format!("{} is open to other machines, and there is no token", options.host),
            "set VOICEMD_REGISTRY_TOKEN, or use `--token-file FILE`; `openssl rand -hex 32` makes one",
        ));
    }
    let mut mirrors = mirror::Folder::new(options.mirror_dir);
    let work = Arc::new(Work::new(options.cache_bytes));
    let admission = Admission::new(options.requires_approved, options.timeout);
    let mut repos = BTreeMap::new();
    for spec in options.repos {
        let repo = Arc::new(Repo::open(spec, &mut mirrors, work.clone(), admission)?);
        if let Some(twin) = repos.insert(repo.name.clone(), repo) {
            return Err(Error::new(
                format!("two repositories are called `{}`", twin.name),
                "give each its own name",
            ));
        }
    }
    let registry = Arc::new(Registry {
        watch: Arc::new(fleet::Watch::new(&repos)),
        repos,
        work,
        metrics: Metrics::default(),
        token: options.token.map(|token| Secret::new(token.into())),
        webhook_secret: options.webhook_secret.map(WebhookSecret::new),
        allowed_hosts: address.ip().is_loopback().then_some(options.allowed_hosts),
        timeout: options.timeout,
        logs_requests: options.logs_requests,
    });

    server::block_on(async {
        let mut stop = Box::pin(server::stop_signal()?);
        let (listener, address) = server::bind(address).await?;
        let followers = registry.repos.values().filter_map(|repo| repo.mirror.clone());
        let (first_fetches, followers): (Vec<_>, Vec<_>) =
            followers.map(|it| it.follow(options.poll)).unzip();
        // A remote that hangs must not keep the others from being served.
        let fetched = tokio::time::timeout(options.timeout, async {
            for fetch in first_fetches {
                _ = fetch.await;
            }
        });
        if tokio::select! { _ = fetched => true, () = &mut stop => false } {
            announce(&format!("http://{address}"));
            tracing::info!(%address, repositories = registry.repos.len(), "listening");
            if options.requires_approved {
                for repo in registry.repos.values() {
                    tokio::spawn(repo.clone().audit_ahead());
                }
            }
            server::serve(listener, front::router(&registry), options.timeout, stop).await;
        }
        for follower in followers {
            follower.abort();
            _ = follower.await;
        }
        tracing::info!("stopped");
        Ok(())
    })
}
