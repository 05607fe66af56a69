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
        "---\nname: Drivers\nsurfaces:\n  spoken:\n    response:\n      max_words: 20\n---\n",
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
    repository.commit("Add four agents")?;
    repository.replace("VOICE.md", "    - we guarantee\n", "")?;
    repository.replace("VOICE.md", "max_words: 50", "max_words: 80")?;
    repository.replace("VOICE.md", "Never promise", "Avoid promising")?;
    repository.commit("Tidy the voice")?;

    println!("$ git diff --stat HEAD~1\n{}", repository.git(&["diff", "--stat", "HEAD~1"])?);
    let args = ["diff", "HEAD~1", "--profile", "spoken"];
    println!("$ voicemd {}", args.join(" "));
    ensure!(repository.command(&program).args(args).status()?.success(), "the diff failed");
    println!(
        "\nThe sample is in {}, and the program is {}.",
        folder.keep().display(),
        program.display()
    );
    Ok(())
}
