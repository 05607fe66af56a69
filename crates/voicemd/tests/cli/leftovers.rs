//! What a killed process leaves is cleared away by the next, and what a living one holds is not.

use std::fs::{self, File};

use crate::sandbox::Sandbox;

const MARKER: &str = "voicemd removes this folder once no process holds this lock.\n";

/// Makes the folder of a killed process in `parent`.
fn abandon(repo: &Sandbox, parent: &str) {
    repo.write(&format!("../{parent}/.voicemd-unfinished-abc123/lock"), MARKER);
}

fn hidden(repo: &Sandbox, folder: &str, prefix: &str) -> Vec<String> {
    let entries = fs::read_dir(repo.path(folder)).unwrap();
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.filter(|name| name.starts_with(prefix)).collect()
}

#[test]
fn a_bundle_is_written_where_a_killed_one_was() {
    let repo = Sandbox::repository().with_agents();
    repo.write("../beside/.voicemd-unfinished-abc123/files/index.json", "{")
        .write("../moving/.voicemd-unfinished-abc123/moving", "contexts\nSHA256SUMS")
        .write("../moving/.voicemd-unfinished-abc123/files/SHA256SUMS", "")
        .write("../moving/contexts/half.txt", "");
    fs::create_dir_all(repo.path("../inside/.voicemd-unfinished-early1")).unwrap();
    for (out, left_in) in [("beside/out", "beside"), ("inside", "inside"), ("moving", "moving")] {
        abandon(&repo, left_in);
        repo.done(&format!("bundle --out ../{out}"));
        assert_eq!(hidden(&repo, &format!("../{left_in}"), "."), [""; 0]);
        let verified = repo.run(env!("CARGO_BIN_EXE_verify-release"), &format!("../{out}"));
        assert_eq!(verified.code, 0, "{verified}");
    }
    assert!(!repo.path("../moving/contexts/half.txt").exists());

    // One that was killed after its last move is whole, and stays.
    abandon(&repo, "inside");
    repo.write("../inside/.voicemd-unfinished-abc123/moving", "index.json\nSHA256SUMS");
    assert_eq!(repo.voicemd("bundle --out ../inside").code, 2);
    assert!(repo.path("../inside/index.json").exists());
}

#[test]
fn what_an_older_program_left_does_not_block_a_bundle() {
    let repo = Sandbox::repository().with_agents();
    repo.write("../out/.unfinished-a1B2c3/files/index.json", "{");
    fs::create_dir(repo.path("../out/.unfinished-d4E5f6")).unwrap();
    repo.done("bundle --out ../out");
    assert_eq!(hidden(&repo, "../out", "."), [""; 0]);
}

#[test]
fn only_what_is_abandoned_is_cleared_away() {
    let repo = Sandbox::repository().with_agents();
    abandon(&repo, "busy");
    let lock = File::open(repo.path("../busy/.voicemd-unfinished-abc123/lock")).unwrap();
    lock.lock().unwrap();
    assert_eq!(repo.voicemd("bundle --out ../busy").code, 2);
    assert_eq!(hidden(&repo, "../busy", ".").len(), 1);
    lock.unlock().unwrap();
    repo.done("bundle --out ../busy");
}

#[test]
fn a_users_folder_stays_whatever_its_name() {
    let repo = Sandbox::repository().with_agents().with_remote();
    let folders = [
        (".unfinished-drafts", None),
        (".voicemd-unfinished-thesis", None),
        (".voicemd-unfinished-drafts", Some("")),
        (".voicemd-unfinished-lyrics", Some("Mine")),
        ("voicemd-copies-backup", None),
        ("voicemd-copies-locked", Some("")),
    ];
    for (name, lock) in folders {
        repo.write(&format!("../mine/{name}/n.txt"), "Notes");
        if let Some(content) = lock {
            repo.write(&format!("../mine/{name}/lock"), content);
        }
    }
    assert_eq!(repo.voicemd("bundle --out ../mine").code, 2);
    repo.done("bundle --out ../mine/out").done("compile --output ../mine/prompt.txt");
    let url = format!("file://{}", repo.path("../remote.git").display());
    let _registry =
        repo.env("TMPDIR", repo.path("../mine")).serve(&format!("registry --repo repo={url}"));
    for (name, lock) in folders {
        let read = |file| fs::read_to_string(repo.path(&format!("../mine/{name}/{file}"))).ok();
        assert_eq!(read("n.txt").as_deref(), Some("Notes"), "{name}");
        assert_eq!(read("lock").as_deref(), lock, "{name}");
    }
}

#[test]
fn the_draft_of_a_file_goes_with_the_next_write() {
    let repo = Sandbox::repository().with_agents();
    abandon(&repo, "out");
    repo.write("../out/.voicemd-unfinished-abc123/draft", "Half")
        .done("compile --output ../out/prompt.txt");
    assert_eq!(hidden(&repo, "../out", ""), ["prompt.txt"]);
}

#[test]
fn the_copies_of_a_killed_registry_go_when_another_starts() {
    let repo = Sandbox::repository().with_agents().with_remote();
    let url = format!("file://{}", repo.path("../remote.git").display());
    let start =
        || repo.env("TMPDIR", repo.path("..")).serve(&format!("registry --repo repo={url}"));
    let copies = || hidden(&repo, "..", "voicemd-copies-");
    let (living, killed) = (start(), start());
    let before = copies();
    drop(killed);
    let _next = start();
    assert_eq!((before.len(), copies().len()), (2, 2));
    assert_ne!(before, copies());
    assert_eq!(living.get("/v1/repos/repo/contracts").status, 200);
}
