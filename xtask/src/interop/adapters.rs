//! Each program takes over an install that the other made.

use std::path::Path;

use anyhow::{Result, ensure};

use super::Tally;
use super::jobs::Rivals;
use crate::repository::Repository;
use crate::workspace::output;

pub(super) fn check(rivals: &Rivals<'_>) -> Result<Tally> {
    let (ours, theirs) = (&*rivals.ours, &*rivals.reference.program());
    let project = Repository::init(&rivals.scratch.join("adapters"))?;
    project.write("VOICE.md", "Be brief.\n")?;
    project.write("AGENTS.md", "# Ours\n\nRun the tests.\n")?;
    project.commit("Start")?;
    let run = |program: &Path, args: &str| output(project.command(program).args(args.split(' ')));
    // Git does not show a folder that is empty.
    let require_clean = || {
        let left = project.git(&["status", "--porcelain"])?
            + &project.git(&["clean", "-d", "--dry-run"])?;
        ensure!(left.is_empty(), "this was left:\n{left}");
        Ok(())
    };

    let mut results = Vec::new();
    for mode in ["auto", "always", "explicit"] {
        for target in ["all", "codex", "claude", "cursor", "windsurf"] {
            let install = format!("install --mode {mode} --target {target}");
            let dry_run = |program| run(program, &format!("{install} --dry-run"));
            let same_plan = || {
                ensure!(
                    dry_run(ours)? == dry_run(theirs)?,
                    "the two differ on which files to write"
                );
                Ok(())
            };
            results
                .push(same_plan().map_err(|error: anyhow::Error| error.context(install.clone())));
        }
        let install = format!("install --mode {mode}");
        let stories: [&[(&Path, &str)]; 4] = [
            &[(theirs, &install), (ours, "doctor"), (ours, "uninstall")],
            &[
                (theirs, &install),
                (ours, "install --mode always"),
                (ours, "doctor"),
                (ours, "uninstall"),
            ],
            &[(theirs, &install), (Path::new("rm"), "-r .voicemd"), (ours, "uninstall")],
            &[(ours, &install), (theirs, "uninstall")],
        ];
        for story in stories {
            let told = story.iter().try_for_each(|(program, args)| run(program, args).map(drop));
            results.push(
                told.and_then(|()| require_clean()).map_err(|it| it.context(format!("{story:?}"))),
            );
        }
    }
    Ok(Tally::of(results))
}
