//! Requests a second, under wrk on loopback. Each figure is the time between two answers.

use std::collections::HashMap;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::row::{Row, Target};
use super::timing::in_turns;
use super::{Bench, Times, fixtures, nginx};
use crate::repository::Repository;
use crate::service::Service;
use crate::workspace::{output, write};

const MAX_MEGABYTES: u64 = 200;
const SECONDS: usize = 10;
const PROMPT: &str = "/v1/repos/r/prompt?rev=@prod&profile=spoken&contract=";
const SIDECAR_PROMPT: &str = "/v1/voice/prompt?profile=spoken";

/// Asks for each of `paths` in turn for ten seconds, over eight connections. Any error fails it.
pub(super) fn load(service: &Service, paths: &[String], folder: &Path) -> Result<Duration> {
    load_with(service, paths, &[], SECONDS, folder)
}

/// The same for two services, [in turns](in_turns) of a second each.
pub(super) fn load_in_turns(loads: [(&Service, &[String]); 2], folder: &Path) -> Result<Times> {
    const TURNS: usize = 21;
    in_turns(TURNS, |index| {
        let (service, paths) = loads[index];
        load_with(service, paths, &[], 1, folder)
    })
}

/// As [`load`] for one path, asked for by a client that has its ETag already.
pub(super) fn load_if_changed(service: &Service, path: &str, folder: &Path) -> Result<Duration> {
    let header = format!("--header=If-None-Match: {}", service.etag(path)?);
    load_with(service, &[path.to_owned()], &[header], SECONDS, folder)
}

fn load_with(
    service: &Service,
    paths: &[String],
    flags: &[String],
    seconds: usize,
    folder: &Path,
) -> Result<Duration> {
    let list: Vec<_> = paths.iter().map(|path| format!("{path:?}")).collect();
    let script = format!(
        "local paths, turn = {{{}}}, 0\n\
         function init() for i, path in ipairs(paths) do paths[i] = wrk.format(nil, path) end end\n\
         function request() turn = turn % #paths + 1 return paths[turn] end\n",
        list.join(",")
    );
    write(&folder.join("paths.lua"), script)?;
    let mut wrk = Command::new("wrk");
    wrk.args(flags).arg(format!("--duration={seconds}"));
    wrk.args(["--threads=1", "--connections=8", "--timeout=10", "--script"]);
    let report = output(wrk.arg(folder.join("paths.lua")).arg(service.url("/")))?;
    ensure!(
        !report.contains("Non-2xx") && !report.contains("Socket errors"),
        "there were errors:\n{report}"
    );
    let rate = report.lines().find_map(|line| line.strip_prefix("Requests/sec:"));
    Ok(Duration::from_secs_f64(1.0 / rate.context("wrk gave no rate")?.trim().parse::<f64>()?))
}

/// The reference's sidecar serves one contract: here, the one at the top.
pub(super) fn reference_sidecar(
    bench: &Bench,
    repository: &Repository,
    folder: &Path,
) -> Result<Duration> {
    let service =
        Service::start(repository.command(bench.reference.program()).args(["serve", "--quiet"]))?;
    load(&service, &[SIDECAR_PROMPT.into()], folder)
}

pub(super) fn sidecar(bench: &Bench, folder: &Path) -> Result<Times> {
    let repository = fixtures::root_edit(&folder.join("contracts"), 1)?;
    let service = Service::start(repository.command(&bench.ours).args(["serve", "--quiet"]))?;
    let compiled = output(repository.command(&bench.ours).args(["compile", "--profile=spoken"]))?;
    ensure!(
        service.get(SIDECAR_PROMPT)?["prompt"] == compiled.trim_end(),
        "it serves another prompt"
    );
    Ok([
        load(&service, &[SIDECAR_PROMPT.into()], folder)?,
        reference_sidecar(bench, &repository, folder)?,
    ])
}

pub(super) fn rows(bench: &Bench, folder: &Path) -> Result<Vec<Row>> {
    let row = |work, times| Row::new(work, "the reference's sidecar", times, Target::Faster(100.0));
    let [ours, reference, unlogged, nginx] = registry(bench, &folder.join("registry"))?;
    Ok(vec![
        row("registry, a prompt at @prod", [ours, reference]),
        Row::new(
            "registry with --quiet, in turns",
            "nginx, with no log",
            [unlogged, nginx],
            Target::Within(1.25),
        ),
        row("sidecar, a prompt", sidecar(bench, &folder.join("sidecar"))?),
    ])
}

/// Our time and that of the reference's sidecar; then ours and that of nginx, both with no log.
fn registry(bench: &Bench, folder: &Path) -> Result<[Duration; 4]> {
    let repository = fixtures::root_edit(&folder.join("contracts"), 1_000)?;
    let voicemd = |args: &str| output(repository.command(&bench.ours).args(args.split(' ')));
    voicemd("promote prod --reason First")?;
    let start = |flags: &[&str]| {
        Service::start(repository.command(&bench.ours).args(["registry", "--repo=r=."]).args(flags))
    };
    let service = start(&[])?;
    let listing = service.get("/v1/repos/r/contracts?limit=1000")?;
    let names = listing["contracts"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|it| it["contract"].as_str());
    let paths: Vec<_> = names.map(|name| format!("{PROMPT}{name}")).collect();
    ensure!(paths.len() == 1_000, "it lists {} contracts", paths.len());
    let [unlogged, nginx] = nginx::beside(&start(&["--quiet"])?, &paths, &folder.join("nginx"))?;
    // Fill this registry's cache before timing it. `nginx::beside` did that for the quiet one.
    paths.iter().try_for_each(|path| service.text(path).map(drop))?;
    let calm = load(&service, &paths, folder)?;

    // Again, while a team goes back and forth between two commits.
    let agent = "teams/team-1/agent-26";
    let mut expected = HashMap::new();
    for revision in ["HEAD~1", "HEAD"] {
        let compile = |format| {
            voicemd(&format!(
                "compile --rev {revision} --start {agent} --profile spoken --format {format}"
            ))
        };
        expected.insert(
            repository.git(&["rev-parse", revision])?,
            [compile("sha256")?, compile("prompt")?],
        );
    }
    let (busy, promotions) = std::thread::scope(|scope| {
        let loading = scope.spawn(|| load(&service, &paths, folder));
        let mut promotions = 0;
        while !loading.is_finished() {
            let revision = ["HEAD~1", "HEAD"][promotions % 2];
            let promote = format!("promote prod {revision} --start teams/team-1 --reason Load");
            let promoting = scope.spawn(move || voicemd(&promote));
            let ask = || {
                let answer = service.get(&format!("{PROMPT}{agent}"))?;
                let [commit, rest @ ..] = ["commit", "sha256", "prompt"]
                    .map(|key| format!("{}\n", answer[key].as_str().unwrap_or_default()));
                ensure!(expected.get(&commit) == Some(&rest), "a mixed answer: {answer}");
                Ok(commit)
            };
            while !promoting.is_finished() {
                ask()?;
            }
            promoting.join().ok().context("a thread panicked")??;
            ensure!(
                ask()? == repository.git(&["rev-parse", revision])?,
                "a promotion did not show at once"
            );
            promotions += 1;
        }
        Ok((loading.join().ok().context("a thread panicked")??, promotions))
    })?;
    let peak = service.peak_megabytes()?;
    eprintln!(
        "The registry: {:.0} a second through {promotions} promotions; at most {peak} MB",
        1.0 / busy.as_secs_f64()
    );
    ensure!(peak < MAX_MEGABYTES, "the registry took {peak} MB");
    Ok([calm, reference_sidecar(bench, &repository, folder)?, unlogged, nginx])
}
