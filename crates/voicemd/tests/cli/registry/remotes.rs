//! The registry as a follower of a remote.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use serde_json::json;

use super::REPO;
use crate::sandbox::Sandbox;
use crate::server::Server;

fn published() -> Sandbox {
    let repo = Sandbox::repository().with_agents().with_remote();
    repo.done("promote prod --reason First --push").clone()
}

fn follow(repo: &Sandbox, flags: &str) -> Server {
    let url = format!("file://{}", repo.path("../remote.git").display());
    repo.env("TMPDIR", repo.path("..")).serve(&format!("registry --repo repo={url} {flags}"))
}

#[test]
fn replicas_follow_the_remote_and_give_the_same_bytes() {
    let repo = published();
    let early = follow(&repo, "--poll 0.05");
    assert_eq!(early.limit("@prod"), 50);
    repo.limit(60).git("push origin main").done("promote prod --start a --reason Second --push");
    early.until(|it| it.limit("@prod") == 60);

    let late = follow(&repo.env("TZ", "EAST-14"), "");
    let hash = late.json(&format!("{REPO}/prompt"))["sha256"].as_str().unwrap().to_owned();
    let routes = [
        "contracts?rev=@prod",
        "prompt?rev=@prod&contract=b",
        "diff?base=@prod",
        "log",
        "channels",
        "channels/prod/trail",
        &format!("hashes/{hash}"),
    ];
    let pages = ["/v1/repos", "/repos/repo", "/repos/repo/contract", "/repos/repo/compare"]
        .map(String::from);
    for path in routes.map(|it| format!("{REPO}/{it}")).into_iter().chain(pages) {
        let [one, other] = [&early, &late].map(|it| it.get(&path));
        assert_eq!(
            (one.status, &one.body, one.header("etag")),
            (200, &other.body, other.header("etag")),
            "{path}"
        );
    }

    // The remote's default branch is replaced, and its history rewritten.
    repo.git("switch --orphan trunk").with_agents().limit(70).git("push origin trunk");
    repo.at("../remote.git").git("symbolic-ref HEAD refs/heads/trunk").git("branch -D main");
    early.until(|it| {
        it.get(&format!("{REPO}/prompt?rev=main")).status == 404
            && it.get(&format!("{REPO}/prompt")).status == 200
    });
    assert_eq!([early.limit("HEAD"), early.limit("@prod")], [70, 60]);
}

#[test]
fn a_signed_webhook_fetches_at_once() {
    let repo = published();
    let server = follow(&repo.env("VOICEMD_WEBHOOK_SECRET", "hush"), "--poll 9999");
    repo.limit(60).git("push origin main");
    let digest = repo.stdin("{}").run("openssl", "dgst -sha256 -hmac hush -r").stdout;
    let notify = |name: &str, body: &str| {
        let signature = [("x-hub-signature-256", &*format!("sha256={digest:.64}"))];
        server.send("POST", &format!("/v1/repos/{name}/webhook"), &signature, body).status
    };
    let unsigned = server.send("POST", &format!("{REPO}/webhook"), &[], "{}").status;
    assert_eq!(
        [unsigned, notify("repo", "{ }"), notify("other", "{ }"), notify("other", "{}")],
        [401, 401, 401, 404]
    );
    assert_eq!((server.limit("HEAD"), notify("repo", "{}")), (json!(50), 202));
    server.until(|it| it.limit("HEAD") == 60);
}

#[test]
fn gitlab_sends_the_secret_itself_or_signs_with_it() {
    // The key is "hush", in base64.
    const SECRET: &str = "whsec_aHVzaA==";
    let repo = published();
    let server = follow(&repo.env("VOICEMD_WEBHOOK_SECRET", SECRET), "--poll 9999");
    let notify = |headers: &[(&str, &str)], body: &str| {
        server.send("POST", &format!("{REPO}/webhook"), headers, body).status
    };
    let with_token = |token| notify(&[("x-gitlab-token", token)], "{}");
    repo.limit(60).git("push origin main");
    assert_eq!([with_token(""), with_token("hush")], [401, 401]);
    assert_eq!((server.limit("HEAD"), with_token(SECRET)), (json!(50), 202));
    server.until(|it| it.limit("HEAD") == 60);

    repo.stdin("a1.1767268800.{}")
        .run("openssl", "dgst -sha256 -hmac hush -binary -out ../mac")
        .ends(0, "");
    let mac = repo.run("openssl", "base64 -A -in ../mac").stdout;
    let signed = |id, signatures: &str, body| {
        let time = ("webhook-timestamp", "1767268800");
        notify(&[("webhook-id", id), time, ("webhook-signature", signatures)], body)
    };
    let right = format!("v1,{}", mac.trim());
    repo.limit(70).git("push origin main");
    assert_eq!(
        [signed("a2", &right, "{}"), signed("a1", &right, "{ }"), signed("a1", "v1,AA==", "{}")],
        [401, 401, 401]
    );
    assert_eq!(signed("a1", &format!("v2,other {right}"), "{}"), 202);
    server.until(|it| it.limit("HEAD") == 70);
}

#[test]
fn while_the_remote_is_down_the_last_state_is_served_as_stale() {
    let repo = published();
    let flags = "--poll 0.05 --mirror-dir ../mirrors";
    let (server, path) = (follow(&repo, flags), format!("{REPO}/prompt?rev=@prod"));
    let fresh = server.get(&path);
    assert_eq!(
        (fresh.header("voicemd-stale-seconds"), &server.json("/health")["status"]),
        ("", &json!("ok"))
    );

    std::fs::rename(repo.path("../remote.git"), repo.path("../away")).unwrap();
    server.until(|it| {
        it.get(&path).header("voicemd-stale-seconds").parse().is_ok_and(|it: u32| it >= 1)
    });
    drop(server);
    let (restarted, empty) = (follow(&repo, flags), follow(&repo, "--poll 0.05"));
    assert_eq!(
        (restarted.get(&path).body, &restarted.json("/health")["status"]),
        (fresh.body, &json!("degraded"))
    );
    restarted.until(|it| it.json("/v1/repos")["repos"][0]["stale_seconds"].as_u64() >= Some(1));
    assert!(restarted.get("/repos/repo").body.contains("The remote cannot be reached"));
    assert_eq!([empty.get(&path).status, empty.get("/health").status], [503, 503]);

    std::fs::rename(repo.path("../away"), repo.path("../remote.git")).unwrap();
    [restarted, empty]
        .iter()
        .for_each(|server| server.until(|it| it.get("/health").json()["status"] == "ok"));
}

#[test]
fn no_credential_reaches_an_answer_the_log_or_the_disk() {
    // A remote that refuses everyone, and repeats the password as it does so.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
            _ = write!(
                stream,
                "HTTP/1.1 403 No\r\nContent-Type: text/plain\r\nConnection: close\r\n\r\nBad: hunter/2 of keyholder\n"
            );
        }
    });
    let repo = published();
    let url = format!("http://keyholder:hunter%2F2@{address}/x.git");
    let server =
        repo.serve(&format!("registry --repo repo={url} --repo here=. --mirror-dir ../mirrors"));
    let paths = ["/v1/repos", "/v1/repos/repo/prompt", "/health", "/metrics", "/", "/repos/repo"];
    let all = paths.map(|it| server.get(it).body).concat() + &server.log();
    assert!(
        all.contains("Bad: *** of ***") && !all.contains("hunter") && !all.contains("keyholder"),
        "{all}"
    );

    let rewrite = format!("url.file://{}.insteadOf", repo.path("../remote.git").display());
    let server = repo
        .git(&format!("config --file ../config {rewrite} {url}"))
        .env("GIT_CONFIG_GLOBAL", repo.path("../config"));
    let server = server.serve(&format!("registry --repo repo={url} --mirror-dir ../mirrors"));
    assert_eq!(
        (server.limit("@prod"), repo.run("grep", "-r hunter ../mirrors").code),
        (json!(50), 1)
    );
}

#[test]
fn channels_that_the_remote_has_lost_are_held_and_reported() {
    let repo = published();
    let first = repo.git_output("rev-parse voicemd/channels");
    repo.limit(40).git("push origin main").done("promote prod --reason Tighter --push");
    let (server, local) =
        (follow(&repo, "--poll 0.05"), repo.serve("registry --repo repo=../remote.git"));
    let status = |server: &Server| server.json("/health")["status"].clone();
    assert_eq!([&server, &local].map(status), ["ok", "ok"]);

    repo.git("push origin :voicemd/channels");
    server.until(|server| status(server) == "degraded");
    assert_eq!((server.limit("@prod"), status(&local)), (json!(40), json!("degraded")));
    assert!(server.get("/repos/repo").body.contains("has been deleted, rewound or damaged"));

    // A clone that was behind pushes it back. The other branches are still followed.
    repo.git(&format!("push origin {first}:refs/heads/voicemd/channels"));
    for words in [30, 20] {
        repo.limit(words).git("push origin main");
        server.until(|server| server.limit("HEAD") == words);
    }
    assert_eq!((server.limit("@prod"), status(&server)), (json!(40), json!("degraded")));

    repo.git("push origin voicemd/channels").done("promote prod --reason Next --push");
    server.until(|server| status(server) == "ok" && server.limit("@prod") == 20);
    assert_eq!(status(&local), "ok");
}
