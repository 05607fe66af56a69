//! The repositories that the benchmarks run on.

mod fleet;
mod pinned;
mod promoted;
mod words;

use std::fs::File;
use std::path::Path;

use anyhow::Result;
use fastrand::Rng;

use super::labelled;
use crate::repository::Repository;
use crate::workspace::output;
pub(super) use fleet::fleet;
pub(super) use pinned::{PINNED_APART, pinned_apart};
pub(super) use promoted::promoted_in_turn;
use words::Writer;

const ROOT: &str = include_str!("../../../crates/voicemd/templates/full.md");
const SMALL_ROOT: &str = include_str!("fixtures/small-root.md");
const AGENTS_IN_A_TEAM: usize = 25;

/// The `full` template at the top, teams under it and agents under those, each with a file of its
/// own. The last commit drops a forbidden phrase from the top. Objects are packed, as in a clone.
pub(super) fn root_edit(top: &Path, contracts: usize) -> Result<Repository> {
    root_edit_of(ROOT, top, contracts)
}

/// The same, under a top of 3 KB that is mostly prose.
pub(super) fn small_root_edit(top: &Path, contracts: usize) -> Result<Repository> {
    root_edit_of(SMALL_ROOT, top, contracts)
}

/// As `root_edit`, where the top locks its phrases, its limit, a rule and its prose.
pub(super) fn locked_root_edit(top: &Path, contracts: usize) -> Result<Repository> {
    let locks = "[lexicon.forbidden, response.max_words, 'rules[no-promises]', body > Guidance]";
    let root = ROOT.replacen("x-voicemd:\n", &format!("x-voicemd:\n  locked: {locks}\n"), 1);
    root_edit_of(&root, top, contracts)
}

fn root_edit_of(root: &str, top: &Path, contracts: usize) -> Result<Repository> {
    let repository = Repository::init(top)?;
    repository.write("VOICE.md", root)?;
    for index in 0..contracts - 1 {
        repository.write(&format!("{}/VOICE.md", folder(index)), &child(index))?;
    }
    repository.commit("Add the contracts")?;
    repository.replace("VOICE.md", "    - we guarantee\n", "")?;
    repository.commit("Drop a phrase")?;
    repository.git(&["gc", "--quiet"])?;
    Ok(repository)
}

/// The same contracts. The last commit edits one agent, which another team's agent extends.
pub(super) fn leaf_edit(top: &Path, contracts: usize) -> Result<Repository> {
    let repository = root_edit(top, contracts)?;
    let extends = "extends: ../../team-0/agent-1/VOICE.md\nname:";
    repository.replace("teams/team-7/agent-176/VOICE.md", "name:", extends)?;
    repository.commit("Borrow a voice")?;
    repository.replace("teams/team-0/agent-1/VOICE.md", "[jargon 1]", "[jargon]")?;
    repository.commit("Forbid more")?;
    repository.git(&["gc", "--quiet"])?;
    Ok(repository)
}

/// One contract, with an edit that is not committed, among `files` others, twenty to a folder.
pub(super) fn crowded(top: &Path, files: usize) -> Result<Repository> {
    let repository = Repository::init(top)?;
    repository.write("VOICE.md", ROOT)?;
    for index in 0..files {
        let path = format!("package-{}/module-{}/file-{index}.txt", index / 1_000, index / 20);
        repository.write(&path, &(index % 100).to_string())?;
    }
    // Git reads again any file that is as new as the index.
    std::thread::sleep(std::time::Duration::from_secs(1));
    repository.commit("Add the files")?;
    repository.git(&["gc", "--quiet"])?;
    repository.replace("VOICE.md", "    - we guarantee\n", "")?;
    Ok(repository)
}

/// A contract of prose, which the last commit replaces with other prose in the same language.
pub(super) fn rewritten(top: &Path, bytes: usize) -> Result<Repository> {
    let mut writer = Writer(Rng::with_seed(1));
    edited(top, &writer.markdown(bytes), &writer.markdown(bytes))
}

fn edited(top: &Path, before: &str, after: &str) -> Result<Repository> {
    let repository = Repository::init(top)?;
    for (text, message) in [(before, "Write"), (after, "Rewrite")] {
        repository.write("VOICE.md", text)?;
        repository.commit(message)?;
    }
    Ok(repository)
}

/// The labelled English policies in one file of at least `bytes`. The last commit makes one edit to each.
pub(super) fn handbook(top: &Path, bytes: usize) -> Result<Repository> {
    let mut edits = labelled::edits()?;
    edits.retain(|edit| edit.lang == "en");
    edits.dedup_by(|a, b| a.policy == b.policy);
    let (mut before, mut after) = (String::new(), String::new());
    for edit in edits.iter().cycle() {
        let [old, new] = edit.texts()?;
        before += &(old + "\n");
        after += &(new + "\n");
        if before.len() >= bytes {
            break;
        }
    }
    edited(top, &before, &after)
}

/// A list of bans in English, to each of which the last commit adds an exception.
pub(super) fn excepted(top: &Path, bans: usize) -> Result<Repository> {
    let mut writer = Writer(Rng::with_seed(1));
    let ban = |index| format!("- Never quote the price of {} in zone {index}.\n", writer.words(2));
    let before: String = (0..bans).map(ban).collect();
    edited(top, &before, &before.replace(".\n", ", unless they ask.\n"))
}

/// A contract with six surfaces, in which the last commit rewords the instruction of every rule.
pub(super) fn reworded_rules(top: &Path, rules: usize) -> Result<Repository> {
    let [before, after] = ["Never quote", "Do not give"].map(|ban| {
        let rule =
            |index| format!("- {{id: r{index}, instruction: {ban} the price in zone {index}.}}\n");
        let rules: String = (0..rules).map(rule).collect();
        with_settings(&format!(
            "surfaces: {{a: {{}}, b: {{}}, c: {{}}, d: {{}}, e: {{}}, f: {{}}}}\nrules:\n{rules}"
        ))
    });
    edited(top, &before, &after)
}

/// A contract in which the last commit replaces every forbidden phrase with an unrelated one.
pub(super) fn other_phrases(top: &Path, phrases: usize) -> Result<Repository> {
    let mut writer = Writer(Rng::with_seed(1));
    let [before, after] = ["old", "new"].map(|age| {
        let phrase = |index| format!("  - {} {index} {age}\n", writer.words(2));
        with_settings(&format!(
            "lexicon:\n  forbidden:\n{}",
            String::from_iter((0..phrases).map(phrase))
        ))
    });
    edited(top, &before, &after)
}

fn with_settings(yaml: &str) -> String {
    format!("---\nvoice_spec: '0.1'\nkind: VoiceContract\nname: Long\n{yaml}---\nBe kind.\n")
}

/// A contract that forbids `phrases` of two or three words, and a reply.txt that has none of them.
pub(super) fn many_phrases(top: &Path, phrases: usize, bytes: usize) -> Result<Repository> {
    let (repository, mut writer) = (Repository::init(top)?, Writer(Rng::with_seed(1)));
    let reply = writer.markdown(bytes);
    let mut forbidden = std::collections::BTreeSet::new();
    while forbidden.len() < phrases {
        let phrase = writer.words(2 + forbidden.len() % 2);
        forbidden.extend((!reply.contains(&phrase)).then(|| format!("    - {phrase}\n")));
    }
    let head = "---\nvoice_spec: '0.1'\nkind: VoiceContract\nname: Strict\nlexicon:\n  forbidden:";
    repository.write("VOICE.md", &format!("{head}\n{}---\n", String::from_iter(forbidden)))?;
    repository.write("reply.txt", &reply)?;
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
    import(&repository, &(0..commits).map(commit).collect::<String>())?;
    repository.git(&["repack", "-adfq"])?;
    Ok(repository)
}

fn import(repository: &Repository, stream: &str) -> Result<()> {
    repository.write(".git/stream", stream)?;
    let stream = File::open(repository.top.join(".git/stream"))?;
    output(repository.command("git").args(["fast-import", "--quiet"]).stdin(stream)).map(drop)
}

fn commit(branch: &str, number: usize) -> String {
    let committer = format!("Sample <sample@example.com> {} +0000", 1_700_000_000 + number);
    format!("commit refs/heads/{branch}\ncommitter {committer}\ndata 5\nEdit\n")
}

fn file(path: &str, text: &str) -> String {
    format!("M 644 inline {path}\ndata {}\n{text}\n", text.len())
}

/// The first contract of each team is the team's own.
fn folder(index: usize) -> String {
    let team = format!("teams/team-{}", index / AGENTS_IN_A_TEAM);
    if index.is_multiple_of(AGENTS_IN_A_TEAM) { team } else { format!("{team}/agent-{index}") }
}

fn child(index: usize) -> String {
    child_with(index, 0)
}

/// With so many more words allowed.
fn child_with(index: usize, raise: usize) -> String {
    format!(
        "---\nname: Agent {index}\nresponse:\n  max_words: {}\nlexicon:\n  forbidden: [jargon {index}]\n---\n\n\
         # Agent {index}\n\nAnswer questions about product {index}, and pass the rest on.\n",
        100 + index % 150 + raise
    )
}
