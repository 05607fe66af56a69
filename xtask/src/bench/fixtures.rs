//! The repositories that the benchmarks run on.

use std::fs::File;
use std::path::Path;

use anyhow::Result;

use crate::repository::Repository;
use crate::workspace::output;

const ROOT: &str = include_str!("../../../crates/voicemd/templates/full.md");
const AGENTS_IN_A_TEAM: usize = 25;

/// The `full` template at the top, teams under it and agents under those, each with a file of its
/// own. The last commit drops a forbidden phrase from the top. Objects are packed, as in a clone.
pub(super) fn root_edit(top: &Path, contracts: usize) -> Result<Repository> {
    let repository = Repository::init(top)?;
    repository.write("VOICE.md", ROOT)?;
    for index in 0..contracts - 1 {
        let team = format!("teams/team-{}", index / AGENTS_IN_A_TEAM);
        let folder =
            if index % AGENTS_IN_A_TEAM == 0 { team } else { format!("{team}/agent-{index}") };
        repository.write(&format!("{folder}/VOICE.md"), &child(index))?;
    }
    repository.commit("Add the contracts")?;
    repository.replace("VOICE.md", "    - we guarantee\n", "")?;
    repository.commit("Drop a phrase")?;
    repository.git(&["gc", "--quiet"])?;
    Ok(repository)
}

/// A line of commits to files in twenty folders, among which `edits` evenly spaced ones change a
/// limit in the `full` template at the top.
pub(super) fn long_history(top: &Path, commits: usize, edits: usize) -> Result<Repository> {
    let repository = Repository::init(top)?;
    let commit = |index: usize| {
        let (path, text) = match index % (commits / edits) {
            0 => (
                "VOICE.md".to_owned(),
                ROOT.replace("max_words: 60", &format!("max_words: {}", 60 + index)),
            ),
            _ => (format!("module-{}/file-{}.txt", index % 20, index % 37), format!("{index}\n")),
        };
        let header = format!(
            "commit refs/heads/main\ncommitter Sample <sample@example.com> {} +0000",
            1_700_000_000 + index
        );
        format!("{header}\ndata 4\nEdit\nM 644 inline {path}\ndata {}\n{text}\n", text.len())
    };
    repository.write(".git/stream", &(0..commits).map(commit).collect::<String>())?;
    output(
        repository
            .command("git")
            .args(["fast-import", "--quiet"])
            .stdin(File::open(top.join(".git/stream"))?),
    )?;
    repository.git(&["repack", "-adfq"])?;
    Ok(repository)
}

fn child(index: usize) -> String {
    format!(
        "---\nname: Agent {index}\nresponse:\n  max_words: {}\nlexicon:\n  forbidden: [jargon {index}]\n---\n\n\
         # Agent {index}\n\nAnswer questions about product {index}, and pass the rest on.\n",
        100 + index % 150
    )
}
