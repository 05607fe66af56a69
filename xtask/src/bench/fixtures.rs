//! The repositories that the benchmarks run on.

use std::path::Path;

use anyhow::Result;

use crate::repository::Repository;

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

fn child(index: usize) -> String {
    format!(
        "---\nname: Agent {index}\nresponse:\n  max_words: {}\nlexicon:\n  forbidden: [jargon {index}]\n---\n\n\
         # Agent {index}\n\nAnswer questions about product {index}, and pass the rest on.\n",
        100 + index % 150
    )
}
