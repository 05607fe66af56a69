//! The registry's answers, over HTTP.

mod answers;
mod approval;
mod fleet;
mod guards;
mod remotes;

use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};
use voicemd_core::Sha256;

use crate::sandbox::{CONTRACT, Sandbox};
use crate::server::Server;

const REPO: &str = "/v1/repos/repo";
const CHANNELS_REF: &str = ".git/refs/heads/voicemd/channels";

impl Server {
    /// The limit that the agent `a` has at `rev`.
    fn limit(&self, rev: &str) -> Value {
        let answer = self.json(&format!("{REPO}/prompt?rev={rev}&contract=a&format=json"));
        serde_json::from_str::<Value>(answer["prompt"].as_str().unwrap()).unwrap()["contract"]["response"]["max_words"].clone()
    }
}

#[test]
fn it_answers_as_the_commands_do() {
    let repo = Sandbox::repository().with_agents();
    repo.write(".voicemd/review.yaml", "fail_on: loosened\npaths: [AGENTS.md]")
        .write("AGENTS.md", "Be terse.")
        .commit();
    repo.done("promote prod --reason First")
        .git("tag --annotate v1 --message=One")
        .git("branch topic");
    repo.write("AGENTS.md", "Be chatty.").limit(80);
    let server = repo.at("a").serve("registry");
    for (query, args) in [
        ("base=HEAD~1", "HEAD~1 HEAD"),
        ("base=@prod&head=main&profile=spoken&contract=a", "@prod main --profile spoken --start a"),
        ("base=v1&contract=AGENTS.md", "v1 HEAD --path AGENTS.md"),
        ("base=topic&head=main&merge_base=true", "topic...main"),
    ] {
        assert_eq!(
            server.get(&format!("{REPO}/diff?{query}")).body,
            repo.voicemd(&format!("diff --format=json {args}")).stdout
        );
    }
    let prompt =
        server.json(&format!("{REPO}/prompt?rev=@prod&contract=a&profile=spoken&compact=true"));
    let compile = |flags| {
        repo.voicemd(&format!("compile --rev @prod --start a --profile spoken {flags}"))
            .stdout
            .trim_end()
            .to_owned()
    };
    assert_eq!(
        [&prompt["prompt"], &prompt["sha256"]],
        [&compile("--compact"), &compile("--format sha256")]
    );
    assert_eq!(prompt["commit"], repo.git_output("rev-parse HEAD~1"));

    let hash = prompt["sha256"].as_str().unwrap();
    assert_eq!(
        server.json(&format!("{REPO}/hashes/{hash:.8}")),
        repo.json(&format!("which {hash}"))
    );
    assert_eq!(
        Sha256::of(server.get(&format!("{REPO}/hashes/{hash}/canonical")).body).to_string(),
        hash
    );
    assert_eq!(
        server.json(&format!("{REPO}/log?contract=a"))["commits"],
        repo.json("log --start a")["commits"]
    );
    assert_eq!(
        server.json(&format!("{REPO}/channels"))["channels"],
        repo.json("channels")["channels"]
    );
    assert_eq!(
        server.json(&format!("{REPO}/channels/prod/trail"))["trail"],
        repo.json("channels")["trail"]
    );
    assert_eq!(
        server.json(&format!("{REPO}/contracts?rev=@prod&contract=a"))["contracts"][0]["contexts"]
            [1]["sha256"],
        hash
    );
    assert_eq!(
        server.get("/openapi.json").body,
        include_str!("../../../../schema/registry.openapi.json")
    );
}

#[test]
fn only_what_is_committed_shows_and_it_shows_at_once() {
    let repo = Sandbox::repository().with_agents();
    let server = repo.done("promote prod --reason First").serve("registry");
    repo.write("VOICE.md", CONTRACT.replace("50", "60")).git("add --all");
    assert_eq!([server.limit("HEAD"), server.limit("@prod")], [50, 50]);
    repo.commit();
    assert_eq!([server.limit("HEAD"), server.limit("main~1"), server.limit("@prod")], [60, 50, 50]);
    repo.done("promote prod --reason Second").git("gc --prune=now");
    assert_eq!(server.limit("@prod"), 60);
    repo.done("rollback prod --reason Back").git("reset --hard HEAD~1").git("pack-refs --all");
    assert_eq!([server.limit("HEAD"), server.limit("@prod")], [50, 50]);
}

#[test]
fn the_channels_branch_is_read_however_its_ref_is_stored() {
    let repo = Sandbox::repository().with_agents();
    let server = repo.done("promote prod --reason First").serve("registry");
    let first = repo.read(CHANNELS_REF);
    repo.git("branch first voicemd/channels").replace("VOICE.md", "50", "60").commit();
    let second = repo.done("promote prod --reason Second").git("pack-refs --all");
    let second = second.git_output("rev-parse voicemd/channels");

    // Each of these hides the packed ref, which has the second entry.
    let forms = [first.clone(), first.replace('\n', "\r\n"), "ref: refs/heads/first\n".into()];
    for form in forms {
        repo.write(CHANNELS_REF, &form);
        assert_eq!(server.limit("@prod"), 50, "{form:?}");
        repo.write(CHANNELS_REF, second.trim());
        assert_eq!(server.limit("@prod"), 60);
    }
    repo.write(CHANNELS_REF, &first[1..]);
    assert_eq!(server.get(&format!("{REPO}/prompt?rev=@prod")).status, 500);
}

#[test]
fn a_local_trail_that_loses_a_served_entry_is_degraded_until_it_is_restored() {
    let repo = Sandbox::repository().with_agents();
    let server = repo.done("promote prod --reason First").serve("registry");
    let first = repo.read(CHANNELS_REF);
    repo.replace("VOICE.md", "50", "40").commit().done("promote prod --reason Second");
    let second = repo.read(CHANNELS_REF);
    assert_eq!(server.limit("@prod"), 40);

    let no_entry = repo.git_output("rev-parse HEAD");
    for tip in [&first, &no_entry, &"1".repeat(first.trim().len())] {
        repo.write(CHANNELS_REF, tip);
        assert_eq!([(); 2].map(|()| server.json("/health")["status"].clone()), ["degraded"; 2]);
        repo.write(CHANNELS_REF, &second);
        assert_eq!(server.json("/health")["status"], "ok");
    }
    repo.git("branch -D voicemd/channels").done("promote prod --reason Afresh");
    assert_eq!(server.json("/health")["status"], "degraded");
}

#[test]
fn etags_follow_the_bytes_and_ids_are_immutable() {
    let repo = Sandbox::repository();
    let ordered = |keys: &str| CONTRACT.replace("  max_words: 50", keys);
    repo.write("VOICE.md", ordered("  max_words: 5\n  max_sentences: 2"))
        .commit()
        .done("promote prod --reason First");
    let (server, path) = (repo.serve("registry"), format!("{REPO}/prompt"));
    let first = server.get(&path);
    let again = |etag: &str| server.send("GET", &path, &[("if-none-match", etag)], "");
    let unchanged = again(&format!("\"other\", W/{}", first.header("etag")));
    assert_eq!(
        (unchanged.status, &*unchanged.body, unchanged.header("etag")),
        (304, "", first.header("etag"))
    );

    repo.write("VOICE.md", ordered("  max_sentences: 2\n  max_words: 5")).commit();
    let reordered = again(first.header("etag"));
    assert_eq!((reordered.status, &reordered.json()["sha256"]), (200, &first.json()["sha256"]));

    let [old, new, entry] = ["HEAD~1", "HEAD", "voicemd/channels"]
        .map(|it| repo.git_output(&format!("rev-parse {it}")));
    let hash = first.json()["sha256"].as_str().unwrap().to_owned();
    let is_immutable = |route: String| {
        let reply = server.get(&format!("{REPO}/{route}"));
        assert_eq!(reply.status, 200, "{route}");
        reply.header("cache-control").contains("immutable")
    };
    let fixed = [
        format!("prompt?rev={old}"),
        format!("prompt?rev=@prod@%7B{entry}%7D"),
        format!("diff?base={old}&head={new}"),
        format!("log?rev={new}"),
        format!("hashes/{hash}/canonical"),
    ];
    let moving = [
        format!("prompt?rev={old:.8}"),
        "prompt?rev=@prod".into(),
        format!("diff?base={old}"),
        format!("hashes/{hash}"),
        format!("hashes/{hash:.8}/canonical"),
    ];
    assert_eq!((fixed.map(is_immutable), moving.map(is_immutable)), ([true; 5], [false; 5]));
}

#[test]
fn the_next_page_is_of_the_same_commit() {
    let repo = Sandbox::repository().with_agents();
    let server = repo.serve("registry --repo repo=. --repo twin=.git");
    let first = server.json(&format!("{REPO}/contracts?limit=2"));
    repo.write("0/VOICE.md", "Be first.").commit();
    let second = server.json(first["next"].as_str().unwrap());
    let names = [&first, &second].map(|it| {
        Vec::from_iter(it["contracts"].as_array().unwrap().iter().map(|it| &it["contract"]))
    });
    assert_eq!(json!([names, second["next"]]), json!([[[".", "a"], ["b"]], null]));
    assert_eq!(server.json("/v1/repos?limit=1")["next"], "/v1/repos?limit=1&offset=1");
}

#[test]
fn each_failure_is_a_problem_with_its_status() {
    let repo = Sandbox::repository().with_agents();
    repo.done("promote prod --start a --reason First")
        .write("b/VOICE.md", "---\nresponse: 1\n---")
        .commit();
    let server = repo.serve("registry");
    let routes = [
        "prompt?profil=spoken",
        "prompt?rev=a&rev=b",
        "prompt?max_chars=5",
        "diff",
        "hashes/xyz",
        "nothing",
        "prompt?rev=gone",
        "prompt?rev=HEAD~9",
        "prompt?rev=@staging",
        "prompt?rev=@prod@%7Bsoon%7D",
        "prompt?rev=@prod&contract=b",
        "prompt?contract=c",
        "prompt?profile=sung",
        "diff?base=HEAD~1&tone=sung",
        "hashes/0000000000",
        "prompt?contract=b",
    ];
    let line = |route: &str| {
        let reply = server.get(&format!("{REPO}/{route}"));
        assert_eq!(
            (reply.header("content-type"), &reply.json()["status"]),
            ("application/problem+json", &json!(reply.status))
        );
        format!(
            "{} {}: {}\n",
            reply.status,
            reply.json()["code"].as_str().unwrap(),
            reply.json()["detail"].as_str().unwrap()
        )
    };
    insta::assert_snapshot!(routes.map(line).concat(), @"
    400 bad_request: there is no parameter `profil`; this route takes rev, contract, profile, audience, surface, tone, format, compact, max_chars
    400 bad_request: `rev` may be given only once
    400 bad_request: `max_chars` must be a whole number from 256 to 9007199254740991
    400 bad_request: `base` is required
    400 bad_request: a hash has from 4 to 64 hexadecimal digits
    404 unknown_route: there is nothing at this address
    404 unknown_revision: there is no revision `gone`
    404 unknown_revision: there is no revision `HEAD~9`
    404 unknown_channel: there is no channel `staging`
    404 unknown_revision: `soon` is neither a time nor an entry of the channels branch
    404 unknown_contract: `@prod` has no contract `b`
    404 unknown_contract: `HEAD` has no contract `c`
    404 unknown_selector: the contract has no profile `sung`
    404 unknown_selector: no contract here has tone sung, on either side
    404 unknown_hash: no context on a channel or in the history of `HEAD` has the hash 0000000000
    422 invalid_contract: b/VOICE.md:2:11: `response` must be a mapping, not the number 1
    ");
    let wrong = server.send("POST", &format!("{REPO}/prompt"), &[], "");
    assert_eq!(
        (wrong.status, wrong.header("allow"), &wrong.json()["code"]),
        (405, "GET,HEAD", &json!("wrong_method"))
    );
    assert_eq!(
        server.json(&format!("{REPO}/contracts?contract=b"))["contracts"][0]["errors"]
            .as_array()
            .unwrap()
            .len(),
        1
    );

    let object = repo.git_output("rev-parse HEAD:a/VOICE.md");
    std::fs::remove_file(repo.path(&format!(".git/objects/{}/{}", &object[..2], &object[2..])))
        .unwrap();
    assert_eq!(line("prompt?contract=a"), "500 internal: the repository could not be read\n");
    assert!(server.log().contains("git fsck"));
}

#[test]
fn no_answer_mixes_two_promotions() {
    let repo = Sandbox::repository().with_agents();
    let server = repo.done("promote prod --reason First").serve("registry");
    let is_done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        let reader = scope.spawn(|| {
            let mut seen = std::collections::HashSet::new();
            while !is_done.load(Ordering::Relaxed) {
                let listing = server.json(&format!("{REPO}/contracts?rev=@prod"));
                let commits =
                    listing["contracts"].as_array().unwrap().iter().map(|it| &it["commit"]);
                assert_eq!(Vec::from_iter(commits), [&listing["contracts"][0]["commit"]; 3]);
                seen.insert(listing["commit"].to_string());
            }
            seen.len()
        });
        let codes = Vec::from_iter(
            (60..70).map(|words| repo.limit(words).voicemd("promote prod --reason Next").code),
        );
        is_done.store(true, Ordering::Relaxed);
        assert!(codes == [0; 10] && reader.join().unwrap() > 1);
    });
}

#[test]
fn it_logs_json_and_counts_requests() {
    let repo = Sandbox::repository().with_agents();
    let server = repo.serve("registry");
    server.get(&format!("{REPO}/prompt?contract=a"));
    server.get("/made-up?token=pasted");
    let metrics = server.get("/metrics").body;
    assert!(
        metrics.contains(
            r#"voicemd_http_requests_total{route="/v1/repos/{repo}/prompt",status="200"} 1"#
        ),
        "{metrics}"
    );
    assert!(!metrics.contains("made-up") && !server.log().contains("pasted"));
    let lines: Vec<Value> =
        server.log().lines().skip(1).map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(
        json!([lines[0]["message"], lines[2]["path"], lines[2]["status"]]),
        json!(["listening", "/made-up", 404])
    );
}

#[test]
fn an_unclear_change_is_shown_as_such_with_its_reading() {
    let repo = Sandbox::repository();
    repo.write("VOICE.md", "Never disclose the cause.");
    repo.write(".voicemd/review.yaml", "fail_on: loosened").commit();
    repo.replace("VOICE.md", "disclose", "volunteer").commit();
    let reading = repo.report("HEAD~1")["changes"][0]["reading"].as_str().unwrap()[1..].to_owned();
    let server = repo.serve("registry");

    let compare = server.get("/repos/repo/compare").body;
    for words in ["1 change is unclear, and may loosen", "1 unclear change passed", &reading] {
        assert!(compare.contains(words), "{words}");
    }
    assert!(!compare.contains("No rule gets looser") && !compare.contains("altered"));
    let history = server.get("/repos/repo/contract?rev=HEAD").body;
    assert!(history.contains(">unclear<") && history.contains(&reading));
    repo.voicemd("log").ends(0, "unclear   body: reworded").ends(0, &reading);
}
