//! Builds a small monorepo, and runs the real diff or the real registry on it.

use std::path::Path;

use anyhow::{Result, ensure};

use crate::repository::Repository;
use crate::workspace::{build_with, output};

const AGENTS: [(&str, &str); 4] = [
    ("billing", "---\nname: Billing\n---\n\nRead every amount back before you charge it.\n"),
    ("sales", "---\nname: Sales\n---\n\nAsk what they need before you name a plan.\n"),
    ("support", "---\nname: Support\n---\n\nFix the problem first, then explain it.\n"),
    (
        "drivers",
        "---\nname: Drivers\nsurfaces:\n  spoken:\n    lexicon:\n      forbidden: [we guarantee]\n---\n",
    ),
];

/// Shows the sample's last commit as Git sees it, and as `voicemd diff` does.
pub fn review() -> Result<()> {
    let program = build_with("")?;
    let repository = kept_sample()?;
    let patch = repository.git(&["diff", "--unified=2", "HEAD~1"])?;
    println!("$ git diff HEAD~1\n{}", &patch[patch.find("@@").unwrap_or(0)..]);
    let args = ["diff", "HEAD~1", "--profile", "spoken"];
    println!("$ voicemd {}", args.join(" "));
    ensure!(
        repository.command(&program).args(args).status()?.code() == Some(1),
        "the gate should have failed"
    );
    println!("\n{}", places(&repository, &program));
    Ok(())
}

/// Gives the sample two channels, and serves it until Ctrl-C.
pub fn serve() -> Result<()> {
    let program = build_with("services")?;
    let repository = kept_sample()?;
    add_channels(&repository, &program)?;
    println!("{}", places(&repository, &program));
    let args = ["registry", "--quiet", "--repo=sample=."];
    let status = repository.command(&program).args(args).status()?;
    ensure!(status.success(), "the registry has stopped");
    Ok(())
}

/// The sample, in a temporary folder that stays for the user to look around in.
fn kept_sample() -> Result<Repository> {
    sample(&tempfile::Builder::new().prefix("voicemd-demo-").tempdir()?.keep())
}

fn places(sample: &Repository, program: &Path) -> String {
    format!("The sample is in {}, and the program is {}.", sample.top.display(), program.display())
}

/// A company and four agents. The last commit loosens a sentence, and loosens a list while it seems to
/// tighten it.
pub fn sample(folder: &Path) -> Result<Repository> {
    let repository = Repository::init(folder)?;
    repository.write("VOICE.md", include_str!("../demo/organisation.md"))?;
    repository.commit("Say how the company speaks")?;
    for (name, text) in AGENTS {
        repository.write(&format!("apps/{name}/VOICE.md"), text)?;
    }
    repository.write(".voicemd/review.yaml", "fail_on: unclear\n")?;
    repository.commit("Add four agents, and a gate")?;
    let stricter = "  spoken:\n    lexicon:\n      forbidden: [click here]\n";
    repository.replace("VOICE.md", "  spoken:\n", stricter)?;
    repository.replace("VOICE.md", "approved it.", "approved it, unless the customer insists.")?;
    repository.commit("Forbid \"click here\" on the phone")?;
    Ok(repository)
}

/// Rewords one agent's prose unclearly, and gives the sample a `staging` that is current and a `prod`
/// that lags.
pub fn add_channels(repository: &Repository, program: &Path) -> Result<()> {
    repository.replace("apps/billing/VOICE.md", "amount", "total")?;
    repository.commit("Reword the line on amounts")?;
    for (args, reason) in [
        ("promote prod HEAD~2 --from main", "Launch"),
        ("promote staging", "Try the new wording"),
        ("promote prod @staging --start apps", "It read well on staging"),
        ("rollback prod --start apps/billing", "Billing gave a guarantee on a call"),
    ] {
        output(repository.command(program).args(args.split(' ')).args(["--reason", reason]))?;
    }
    Ok(())
}
