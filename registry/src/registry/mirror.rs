//! Follows a remote in a bare copy, through the `git` program, so that its credentials work.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use percent_encoding::percent_decode_str;
use tokio::process::Command;
use tokio::sync::{Notify, oneshot};
use tokio::task::JoinHandle;
use tokio::time::timeout;
use voicemd_core::Sha256;
use voicemd_git::{CHANNELS_BRANCH, without_credentials};
use voicemd_text::Scratch;

use crate::Error;
use crate::lock::locked;

const LISTING_TIMEOUT: Duration = Duration::from_secs(20);
const FETCH_TIMEOUT: Duration = Duration::from_secs(600);
/// Its time is that of the last fetch that worked, so that a restart knows how old the copy is.
const FETCHED_FILE: &str = "voicemd-fetched";
/// Where the remote's channels wait until they are seen to continue the copy's.
const INCOMING_REF: &str = "refs/voicemd/incoming";

/// Where the copies lie: a folder that was named, or else a temporary one, made if it is needed.
pub(super) struct Folder {
    named: Option<PathBuf>,
    temporary: Option<Scratch>,
}

impl Folder {
    pub(super) fn new(named: Option<PathBuf>) -> Self {
        Self { named, temporary: None }
    }

    fn path(&mut self) -> std::io::Result<PathBuf> {
        match (&self.named, &mut self.temporary) {
            (Some(named), _) => {
                std::fs::create_dir_all(named).and_then(|()| std::path::absolute(named))
            }
            (None, Some(made)) => Ok(made.path().to_owned()),
            (None, none) => Ok(none
                .insert(Scratch::after_sweeping(
                    &std::path::absolute(std::env::temp_dir())?,
                    "voicemd-copies-",
                )?)
                .path()
                .to_owned()),
        }
    }
}

pub(super) struct Mirror {
    name: String,
    url: String,
    pub(super) path: PathBuf,
    state: Mutex<State>,
    fetches: AtomicU64,
    wake: Notify,
}

#[derive(Clone, Copy)]
struct State {
    fetched: Option<SystemTime>,
    is_failing: bool,
    has_lost_channels: bool,
}

/// Why the copy is not the remote's newest state.
enum Failure {
    /// What Git or the system said.
    Fetch(String),
    /// The remote's channels branch is gone, or lacks this entry, which has been served.
    ChannelsLost(String),
}

impl From<String> for Failure {
    fn from(cause: String) -> Self {
        Self::Fetch(cause)
    }
}

impl Mirror {
    pub(super) fn new(name: &str, url: String, folder: &mut Folder) -> Result<Self, Error> {
        let folder = folder.path().map_err(|error| {
            Error::new(
                format!("cannot make a folder for the mirrors: {error}"),
                "name one with `--mirror-dir DIR`",
            )
        })?;
        // A name that now stands for another remote must not find the old one's copy.
        let path = folder.join(format!("{name}-{:.12}.git", Sha256::of(without_credentials(&url))));
        let fetched = path.join(FETCHED_FILE).metadata().and_then(|it| it.modified()).ok();
        let state = Mutex::new(State { fetched, is_failing: true, has_lost_channels: false });
        Ok(Self { name: name.to_owned(), url, path, state, fetches: 0.into(), wake: Notify::new() })
    }

    /// How many fetches have ended, well or badly. Nothing else moves its refs or changes its state.
    pub(super) fn fetches(&self) -> u64 {
        self.fetches.load(Ordering::Acquire)
    }

    pub(super) fn is_ready(&self) -> bool {
        self.state().fetched.is_some()
    }

    pub(super) fn stale_seconds(&self) -> Option<u64> {
        let State { fetched, is_failing, .. } = self.state();
        fetched.filter(|_| is_failing).map(|time| time.elapsed().unwrap_or_default().as_secs())
    }

    pub(super) fn has_lost_channels(&self) -> bool {
        self.state().has_lost_channels
    }

    /// Fetches now, or once more if a fetch is under way.
    pub(super) fn wake(&self) {
        self.wake.notify_one();
    }

    /// Fetches every `interval`. The first thing that it returns completes after the first try.
    pub(super) fn follow(
        self: Arc<Self>,
        interval: Duration,
    ) -> (oneshot::Receiver<()>, JoinHandle<()>) {
        let (tried, first_try) = oneshot::channel();
        let task = tokio::spawn(async move {
            let (mut tried, mut known) = (Some(tried), None);
            loop {
                let started = SystemTime::now();
                let outcome = self.fetch(&mut known).await;
                let fetched = outcome.is_ok().then_some(started).or(self.state().fetched);
                let has_lost_channels = matches!(outcome, Err(Failure::ChannelsLost(_)));
                *locked(&self.state) =
                    State { fetched, is_failing: outcome.is_err(), has_lost_channels };
                self.fetches.fetch_add(1, Ordering::Release);
                if let Err(failure) = outcome {
                    self.log(&failure);
                }
                tried.take();
                _ = timeout(interval, self.wake.notified()).await;
            }
        });
        (first_try, task)
    }

    fn log(&self, failure: &Failure) {
        match failure {
            Failure::Fetch(cause) => {
                tracing::warn!(repository = self.name, cause = self.redact(cause), "cannot fetch");
            }
            Failure::ChannelsLost(entry) => tracing::warn!(
                repository = self.name,
                entry,
                mirror = %self.path.display(),
                help = "push the branch back from the mirror; or to accept the loss, delete the mirror",
                "the remote's channels branch has lost an entry, so the channels are held"
            ),
        }
    }

    fn state(&self) -> State {
        *locked(&self.state)
    }

    /// `known` is the remote's list of refs when it was last fetched.
    async fn fetch(&self, known: &mut Option<String>) -> Result<(), Failure> {
        let listing = ["ls-remote", "--symref", "upstream", "HEAD", "refs/heads/*", "refs/tags/*"];
        let listing = self.git(&listing, LISTING_TIMEOUT).await?;
        // Something may have cleaned the temporary folder.
        if known.as_ref() != Some(&listing) || !self.path.join("HEAD").exists() {
            *known = None;
            let mut ids = listing
                .lines()
                .filter(|it| !it.starts_with("ref: "))
                .filter_map(|it| it.split('\t').next());
            let format = if ids.next().ok_or_else(|| "it has no commit".to_owned())?.len() == 64 {
                "sha256"
            } else {
                "sha1"
            };
            if !self.path.join("HEAD").exists() {
                self.git(
                    &[
                        "init",
                        "--quiet",
                        "--bare",
                        "--template=",
                        &format!("--object-format={format}"),
                    ],
                    LISTING_TIMEOUT,
                )
                .await?;
            }
            remove_locks(&self.path);
            let but_channels = format!("^refs/heads/{CHANNELS_BRANCH}");
            let refspecs =
                ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*", &but_channels];
            self.fetch_refs(&refspecs).await?;
            if let Some(branch) =
                listing.lines().find_map(|it| it.strip_prefix("ref: ")?.strip_suffix("\tHEAD"))
            {
                self.git(&["symbolic-ref", "--", "HEAD", branch], LISTING_TIMEOUT).await?;
            }
            self.fetch_channels(&listing).await?;
            tracing::info!(repository = self.name, "fetched");
            *known = Some(listing);
        }
        std::fs::write(self.path.join(FETCHED_FILE), "\n")
            .map_err(|error| Failure::Fetch(error.to_string()))
    }

    /// The channels only ever grow. To follow a branch that was deleted or rewound would take
    /// agents off their pins, or back to older ones, with no entry to show for it.
    async fn fetch_channels(&self, listing: &str) -> Result<(), Failure> {
        let branch = format!("refs/heads/{CHANNELS_BRANCH}");
        let held = ["for-each-ref", "--format=%(objectname)", &branch];
        let held = self.git(&held, LISTING_TIMEOUT).await?.trim().to_owned();
        let mut refs = listing.lines().filter_map(|line| line.split_once('\t'));
        match refs.find(|(_, name)| *name == branch) {
            None if held.is_empty() => return Ok(()),
            None => return Err(Failure::ChannelsLost(held)),
            Some((tip, _)) if tip == held => return Ok(()),
            Some(_) => self.fetch_refs(&[&format!("+{branch}:{INCOMING_REF}")]).await?,
        }
        let lost = ["rev-list", "--max-count=1", &held, "--not", INCOMING_REF];
        if !held.is_empty() && !self.git(&lost, FETCH_TIMEOUT).await?.is_empty() {
            return Err(Failure::ChannelsLost(held));
        }
        self.git(&["update-ref", &branch, INCOMING_REF], LISTING_TIMEOUT).await?;
        Ok(())
    }

    async fn fetch_refs(&self, refspecs: &[&str]) -> Result<(), String> {
        let flags =
            ["fetch", "--quiet", "--prune", "--no-tags", "--no-write-fetch-head", "upstream"];
        self.git(&[&flags[..], refspecs].concat(), FETCH_TIMEOUT).await.map(drop)
    }

    async fn git(&self, args: &[&str], limit: Duration) -> Result<String, String> {
        let mut git = Command::new("git");
        // The URL reaches Git through the environment, so it is never written to the mirror's settings.
        git.arg("--config-env=remote.upstream.url=VOICEMD_UPSTREAM")
            .env("VOICEMD_UPSTREAM", &self.url);
        git.args([
            "-c",
            "gc.autoDetach=false",
            "-c",
            "http.lowSpeedLimit=1",
            "-c",
            "http.lowSpeedTime=20",
        ]);
        git.arg("--git-dir").arg(&self.path).args(args);
        for name in ["GIT_WORK_TREE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR", "GIT_NAMESPACE"] {
            git.env_remove(name);
        }
        git.env("GIT_TERMINAL_PROMPT", "0").env("GIT_DEFAULT_REF_FORMAT", "files");
        let done = timeout(limit, git.stdin(Stdio::null()).kill_on_drop(true).output()).await;
        let done = done.map_err(|_| format!("git took more than {} seconds", limit.as_secs()))?;
        match done.map_err(|error| format!("cannot run git: {error}"))? {
            done if done.status.success() => Ok(String::from_utf8_lossy(&done.stdout).into()),
            done => Err(String::from_utf8_lossy(&done.stderr).trim().into()),
        }
    }

    /// Git and the remote may each repeat a secret, within a URL or alone, encoded or not.
    fn redact(&self, text: &str) -> String {
        let rest = self.url.split_once("://").map_or(&*self.url, |(_, rest)| rest);
        let login =
            rest.rsplit_once('@').into_iter().flat_map(|(login, _)| login.split([':', '@', '/']));
        let query = rest.split_once('?').into_iter().flat_map(|(_, query)| query.split('&'));
        let secrets =
            login.chain(query.map(|it| it.split_once('=').map_or(it, |(_, value)| value)));
        let mut text = without_credentials(text);
        for secret in secrets.filter(|it| !matches!(*it, "" | "git")) {
            text = text
                .replace(secret, "***")
                .replace(&*percent_decode_str(secret).decode_utf8_lossy(), "***");
        }
        text
    }
}

/// Only this task writes to the mirror, so a lock there is from a Git that was killed.
fn remove_locks(folder: &Path) {
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.path().extension().is_some_and(|it| it == "lock") {
            _ = std::fs::remove_file(entry.path());
        } else if entry.file_name() != "objects" && entry.path().is_dir() {
            remove_locks(&entry.path());
        }
    }
}
