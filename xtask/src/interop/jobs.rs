//! Runs the same command lines through both programs, and compares what comes out.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Result, anyhow};
use serde::{Deserialize, Serialize};

use crate::reference::Reference;
use crate::workspace::{output, read, write};

#[derive(Clone, Debug, Serialize)]
pub(super) struct Job {
    pub(super) folder: PathBuf,
    pub(super) env: BTreeMap<&'static str, String>,
    pub(super) args: Vec<String>,
    pub(super) stdin: String,
}

impl Job {
    pub(super) fn new(folder: &Path, args: &[&str]) -> Self {
        Self {
            folder: folder.to_owned(),
            env: BTreeMap::from([("HOME", folder.join("no-home").display().to_string())]),
            args: args.iter().map(|arg| (*arg).to_owned()).collect(),
            stdin: String::new(),
        }
    }
}

#[derive(Debug, Deserialize)]
pub(super) struct Outcome {
    pub(super) code: i32,
    pub(super) stdout: String,
    stderr: String,
    /// It died, rather than gave an answer.
    pub(super) crashed: bool,
}

/// One job, and what each program made of it.
pub(super) struct Trial<'a> {
    pub(super) job: &'a Job,
    pub(super) ours: Outcome,
    pub(super) theirs: Outcome,
}

pub(super) struct Rivals<'a> {
    pub(super) ours: PathBuf,
    pub(super) reference: &'a Reference,
    pub(super) scratch: &'a Path,
}

impl Rivals<'_> {
    pub(super) fn run<'j>(&self, jobs: &'j [Job]) -> Result<Vec<Trial<'j>>> {
        let workers = std::thread::available_parallelism().map_or(1, usize::from);
        let shares = jobs.chunks(jobs.len().div_ceil(workers).max(1)).enumerate();
        std::thread::scope(|scope| {
            let threads: Vec<_> = shares
                .map(|(index, share)| scope.spawn(move || self.run_share(index, share)))
                .collect();
            let mut trials = Vec::new();
            for thread in threads {
                trials.extend(thread.join().map_err(|_| anyhow!("a worker panicked"))??);
            }
            Ok(trials)
        })
    }

    fn run_share<'j>(&self, index: usize, jobs: &'j [Job]) -> Result<Vec<Trial<'j>>> {
        let [asked, answered] =
            ["jobs", "outcomes"].map(|name| self.scratch.join(format!("{name}-{index}.json")));
        write(&asked, serde_json::to_vec(jobs)?)?;
        output(self.reference.script("run_jobs.py").args([&asked, &answered]))?;
        let theirs: Vec<Outcome> = serde_json::from_str(&read(&answered)?)?;
        anyhow::ensure!(theirs.len() == jobs.len(), "the reference skipped some jobs");
        jobs.iter()
            .zip(theirs)
            .map(|(job, theirs)| Ok(Trial { job, ours: self.run_ours(job)?, theirs }))
            .collect()
    }

    fn run_ours(&self, job: &Job) -> Result<Outcome> {
        let mut command = Command::new(&self.ours);
        command.current_dir(&job.folder).env_clear().envs(&job.env).args(&job.args);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        // It may exit without reading.
        _ = child.stdin.take().map(|mut stdin| stdin.write_all(job.stdin.as_bytes()));
        let done = child.wait_with_output()?;
        let code = done.status.code().unwrap_or(-1);
        let [stdout, stderr] =
            [done.stdout, done.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Ok(Outcome { code, stdout, stderr, crashed: !(0..=2).contains(&code) })
    }
}

impl Trial<'_> {
    /// The exit status and every byte of standard output must match, but for the wording of
    /// `validate`'s errors and warnings. Where the reference dies, we must refuse.
    pub(super) fn verdict(&self) -> Result<(), String> {
        let Self { job, ours, theirs } = self;
        let agree = match job.args[0].as_str() {
            _ if theirs.crashed => ours.code == if job.args[0] == "validate" { 1 } else { 2 },
            "validate" => (ours.code, findings(ours)) == (theirs.code, findings(theirs)),
            _ => (ours.code, &ours.stdout) == (theirs.code, &theirs.stdout),
        };
        if agree { Ok(()) } else { Err(self.describe()) }
    }

    pub(super) fn describe(&self) -> String {
        let Self { job, ours, theirs } = self;
        let same =
            ours.stdout.lines().zip(theirs.stdout.lines()).take_while(|(a, b)| a == b).count();
        let show = |it: &Outcome| {
            let lines: Vec<_> = it.stdout.lines().skip(same).take(4).collect();
            format!("exit {}, from line {}: {lines:?}, stderr {:?}", it.code, same + 1, it.stderr)
        };
        format!("{job:?}\n  ours:      {}\n  reference: {}", show(ours), show(theirs))
    }
}

/// The level, the sources, and for a valid contract whether there is any warning.
fn findings(outcome: &Outcome) -> (Vec<&str>, bool) {
    let fixed = outcome
        .stdout
        .lines()
        .take_while(|it| it.starts_with("conformance: ") || it.starts_with("source: "));
    // The reference is silent about these.
    let ours = ["does not open frontmatter", "curly quotes", "decomposed", "no-break space"];
    let is_shared =
        |line: &str| line.starts_with("warning: ") && !ours.iter().any(|it| line.contains(it));
    (fixed.collect(), outcome.code == 0 && outcome.stdout.lines().any(is_shared))
}
