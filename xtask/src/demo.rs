//! Builds a small monorepo and runs the real diff on it.

use anyhow::{Result, ensure};

use crate::repository::Repository;
use crate::workspace::build;

const AGENTS: [(&str, &str); 4] = [
    ("billing", "---\nname: Billing\n---\n\nRead every amount back before you charge it.\n"),
    ("sales", "---\nname: Sales\n---\n\nAsk what they need before you name a plan.\n"),
    ("support", "---\nname: Support\n---\n\nFix the problem first, then explain it.\n"),
    (
        "drivers",
        "---\nname: Drivers\nsurfaces:\n  spoken:\n    lexicon:\n      forbidden: [we guarantee]\n---\n",
    ),
];

pub(crate) fn run() -> Result<()> {
    let program = build("dev")?;
    let folder = tempfile::Builder::new().prefix("voicemd-demo-").tempdir()?;
    let repository = Repository::init(folder.path())?;
    repository.write("VOICE.md", include_str!("../demo/organisation.md"))?;
    repository.commit("Say how the company speaks")?;
    for (name, text) in AGENTS {
        repository.write(&format!("apps/{name}/VOICE.md"), text)?;
    }
    repository.write(".voicemd/review.yaml", "fail_on: loosened\n")?;
    repository.commit("Add four agents, and a gate")?;
    let stricter = "  spoken:\n    lexicon:\n      forbidden: [click here]\n";
    repository.replace("VOICE.md", "  spoken:\n", stricter)?;
    repository.commit("Forbid \"click here\" on the phone")?;

    let patch = repository.git(&["diff", "--unified=2", "HEAD~1"])?;
    println!("$ git diff HEAD~1\n{}", &patch[patch.find("@@").unwrap_or(0)..]);
    let args = ["diff", "HEAD~1", "--profile", "spoken"];
    println!("$ voicemd {}", args.join(" "));
    ensure!(
        repository.command(&program).args(args).status()?.code() == Some(1),
        "the gate should have failed"
    );
    println!(
        "\nThe sample is in {}, and the program is {}.",
        folder.keep().display(),
        program.display()
    );
    Ok(())
}
