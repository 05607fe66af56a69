//! A channel on which each agent has a pin of its own.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

/// More than one pass over the history can mark.
const AGENTS: usize = 140;

fn file(path: &str, text: &str) -> String {
    format!("M 644 inline {path}\ndata {}\n{text}\n", text.len())
}

/// The commit with the mark `number`. The clocks go back and forth.
fn commit(branch: &str, number: usize, parents: &[usize]) -> String {
    let time = 1_700_000_000 + number * 7_919 % 101;
    let parents = ["from", "merge"].iter().zip(parents).map(|(word, at)| format!("{word} :{at}\n"));
    let header =
        format!("commit refs/heads/{branch}\nmark :{number}\ncommitter T <t@t> {time} +0000");
    format!("{header}\ndata 1\nc\n{}", String::from_iter(parents))
}

/// Each commit edits one agent, which `staging` pins to it. Neighbours come and go, and every
/// tenth commit is on a side branch that the next one merges.
fn pinned_apart() -> (Sandbox, Vec<String>) {
    let path = |agent| format!("apps/a{agent}/VOICE.md");
    let mut stream = commit("main", 1, &[]) + &file("VOICE.md", "Top.");
    stream.extend((0..AGENTS).map(|agent| file(&path(agent), "Old.")));
    for agent in 0..AGENTS {
        let number = agent + 2;
        let parents = match agent % 10 {
            8 => vec![number - 4],
            9 => vec![number - 2, number - 1],
            _ => vec![number - 1],
        };
        stream += &commit("main", number, &parents);
        stream += &file(&path(agent), &format!("Agent {agent}."));
        stream += &file(&format!("apps/a{agent}.txt"), "Notes");
        stream += &format!("D apps/a{}.txt\n", agent / 2);
    }
    let repo = Sandbox::repository();
    repo.stdin(&stream).git("fast-import --quiet --export-marks=../marks").git("reset --hard");
    let marks = repo.read("../marks");
    let id = |agent| marks.lines().find_map(|line| line.strip_prefix(&format!(":{} ", agent + 2)));
    let ids: Vec<_> = (0..AGENTS).map(|agent| id(agent).unwrap().to_owned()).collect();

    let pins = ids.iter().enumerate().map(|(agent, id)| (format!("apps/a{agent}"), json!(id)));
    let channel = json!({"schema_version": 1, "from": null, "pins": Value::from_iter(pins)});
    let entries = commit("voicemd/channels", 1, &[])
        + &commit("voicemd/channels", 2, &[1])
        + &file("staging.json", &channel.to_string())
        + &file("_entry.json", "{}");
    repo.stdin(&entries).git("fast-import --quiet");
    (repo, ids)
}

#[test]
fn each_agent_is_read_at_its_own_pin_however_git_stores_the_trees() {
    let (repo, _) = pinned_apart();
    let check = |place: &Sandbox, out: &str| {
        place.done(&format!("bundle @staging --out ../{out}"));
        for agent in 0..AGENTS {
            let prompt = place.read(&format!("../{out}/contexts/apps/a{agent}/selector=none.txt"));
            assert!(prompt.contains(&format!("Top.\n\nAgent {agent}.")), "{out}: {prompt}");
        }
    };
    check(&repo, "imported");
    check(repo.git("repack -adf"), "by-offset");
    let verified = repo.run(env!("CARGO_BIN_EXE_verify-release"), "../by-offset --source-root .");
    assert_eq!(verified.code, 0, "{verified}");
    check(repo.git("-c repack.useDeltaBaseOffset=false repack -adf"), "by-id");
    check(&repo.git("clone --shared . ../borrower").at("../borrower"), "borrowed");
}

#[test]
fn many_pins_are_as_far_behind_as_git_says() {
    let (repo, ids) = pinned_apart();
    // Some pins are then ahead of HEAD, and one is beside it.
    repo.git(&format!("switch --detach {}", ids[128]));
    let pins = repo.json("channels staging")["channels"][0]["pins"].as_array().unwrap().clone();
    assert_eq!(pins.len(), AGENTS);
    for pin in pins {
        let commit = pin["commit"].as_str().unwrap();
        assert_eq!(
            pin["behind"].to_string(),
            repo.git_output(&format!("rev-list --count {commit}..HEAD")),
            "{pin}"
        );
    }
}

#[test]
fn no_pin_among_many_slips_back_or_off_the_branch() {
    let (repo, ids) = pinned_apart();
    let refusal = |args: &str| {
        let run = repo.voicemd(&format!("promote {args} --reason Slip"));
        assert_eq!(run.code, 2, "{run}");
        run.stderr
    };
    repo.git("branch older main~1").git("switch older");
    assert!(refusal("staging").contains("newer than HEAD"));
    assert!(refusal("prod @staging --from older").contains("is not on the branch older"));

    // The entry's parents keep every pin, though they are fewer.
    repo.done("promote prod @staging --from main --reason All");
    let kept = repo.git_output("rev-list voicemd/channels");
    assert!(ids.iter().all(|id| kept.contains(id)));
    assert_eq!(repo.git_output("rev-parse voicemd/channels^@").lines().count(), 2);
}
