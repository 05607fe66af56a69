//! What a killed process leaves is cleared away by the next, and what a living one holds is not.

use std::fs::{self, File};

use crate::sandbox::Sandbox;

fn hidden(repo: &Sandbox, folder: &str, prefix: &str) -> Vec<String> {
    let entries = fs::read_dir(repo.path(folder)).unwrap();
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.filter(|name| name.starts_with(prefix)).collect()
}

#[test]
fn a_bundle_is_written_where_a_killed_one_was() {
    let repo = Sandbox::repository().with_agents();
    repo.write("../beside/.unfinished-abc123/files/index.json", "{")
        .write("../inside/.unfinished-abc123/lock", "")
        .write("../moving/.unfinished-abc123/moving", "contexts\nSHA256SUMS")
        .write("../moving/.unfinished-abc123/files/SHA256SUMS", "")
        .write("../moving/contexts/half.txt", "");
    for (out, left_in) in [("beside/out", "beside"), ("inside", "inside"), ("moving", "moving")] {
        repo.done(&format!("bundle --out ../{out}"));
        assert_eq!(hidden(&repo, &format!("../{left_in}"), "."), [""; 0]);
        let verified = repo.run(env!("CARGO_BIN_EXE_verify-release"), &format!("../{out}"));
        assert_eq!(verified.code, 0, "{verified}");
    }
    assert!(!repo.path("../moving/contexts/half.txt").exists());

    // One that was killed after its last move is whole, and stays.
    repo.write("../inside/.unfinished-abc123/moving", "index.json\nSHA256SUMS");
    assert_eq!(repo.voicemd("bundle --out ../inside").code, 2);
    assert!(repo.path("../inside/index.json").exists());
}

#[test]
fn only_what_is_abandoned_is_cleared_away() {
    let repo = Sandbox::repository().with_agents();
    repo.write("../busy/.unfinished-abc123/lock", "").write("../mine/.unfinished-novel/text", "");
    let lock = File::open(repo.path("../busy/.unfinished-abc123/lock")).unwrap();
    lock.lock().unwrap();
    for out in ["../busy", "../mine"] {
        assert_eq!(repo.voicemd(&format!("bundle --out {out}")).code, 2);
        assert_eq!(hidden(&repo, out, ".").len(), 1);
    }
    lock.unlock().unwrap();
    repo.done("bundle --out ../busy");
}

#[test]
fn the_draft_of_a_file_goes_with_the_next_write() {
    let repo = Sandbox::repository().with_agents();
    repo.write("../out/.unfinished-abc123/draft", "Half")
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
