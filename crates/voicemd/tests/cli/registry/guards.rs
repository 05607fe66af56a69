//! Who may ask the registry, what they can name, and what they may cost.

use std::io::{Read, Write};
use std::net::TcpStream;

use super::REPO;
use crate::sandbox::Sandbox;

const FORM: (&str, &str) = ("content-type", "application/x-www-form-urlencoded");

#[test]
fn it_refuses_to_start_unsafely_or_on_nothing() {
    let repo = Sandbox::repository().with_agents();
    let runs = [
        repo.voicemd("registry --host 0.0.0.0"),
        repo.env("VOICEMD_REGISTRY_TOKEN", " ").voicemd("registry --host 0.0.0.0"),
        repo.voicemd("registry --repo https://me:hunter2@example.invalid/x?a=b"),
        repo.voicemd("registry --repo a=. --repo a=."),
    ];
    assert!(runs.iter().all(|run| run.code == 2));
    insta::assert_snapshot!(runs.map(|run| run.stderr.replace(" |\n", "")).concat(), @"
    error: 0.0.0.0 is open to other machines, and there is no token
     = help: set VOICEMD_REGISTRY_TOKEN, or use `--token-file FILE`; `openssl rand -hex 32` makes one
    error: VOICEMD_REGISTRY_TOKEN is empty, or not one line of ASCII
     = help: `openssl rand -hex 32` makes a secret
    error: a repository is not given as NAME=PATH or NAME=URL
     = help: write, say, `--repo policy=/srv/policy`; a name has up to 64 letters, digits, `-`, `_` and `.`
    error: two repositories are called `a`
     = help: give each its own name
    ");
    assert_eq!(repo.voicemd("registry --repo a=b").code, 2);
}

#[test]
fn on_loopback_a_foreign_host_is_refused() {
    let repo = Sandbox::repository().with_agents();
    let server = repo.serve("registry --allow-host voice.example");
    let status = |host| server.send("GET", "/v1/repos", &[("host", host)], "").status;
    assert_eq!(["localhost:1", "[::1]:8770", "127.0.0.1", "Voice.Example"].map(status), [200; 4]);
    assert_eq!(
        [
            "evil.example",
            "127.0.0.1.evil.example",
            "localhost.evil.example",
            "evil.example@localhost"
        ]
        .map(status),
        [403; 4]
    );
}

#[test]
fn a_token_guards_all_but_the_health_check() {
    let repo = Sandbox::repository().with_agents();
    repo.write("../token", "\u{feff}open-sesame\r\n");
    let [server, replica] = [(); 2].map(|()| repo.serve("registry --token-file ../token"));
    for path in [
        "/v1/repos",
        "/v1/repos/repo/prompt",
        "/v1/repos/unknown/log",
        "/metrics",
        "/openapi.json",
        "/",
        "/repos/repo",
        "/nothing",
    ] {
        let status = |token: &str| server.send("GET", path, &[("authorization", token)], "").status;
        assert_eq!(
            [server.get(path).status, status("Bearer open-sesam"), status("Basic open-sesame")],
            [401; 3],
            "{path}"
        );
        assert_ne!(status("bearer open-sesame"), 401);
    }
    assert_eq!(
        (server.get("/health").status, server.get("/v1/repos").header("www-authenticate")),
        (200, "Bearer")
    );

    let sign_in = |form: &str| server.send("POST", "/sign-in", &[FORM], form);
    assert_eq!(
        (sign_in("token=wrong").status, sign_in("token=wrong").header("set-cookie")),
        (401, "")
    );
    assert_eq!(sign_in("token=open-sesame&next=//evil.example").header("location"), "/");
    let signed_in = sign_in("token=open-sesame&next=/repos/repo/compare");
    let cookie = signed_in.header("set-cookie");
    assert!(
        signed_in.header("location") == "/repos/repo/compare"
            && cookie.contains("HttpOnly")
            && !cookie.contains("sesame")
    );
    assert_eq!(
        replica
            .send("GET", "/repos/repo", &[("cookie", cookie.split(';').next().unwrap())], "")
            .status,
        200
    );
    assert!(!server.log().contains("sesame"));
}

#[test]
fn a_request_can_name_nothing_but_published_contracts() {
    let repo = Sandbox::repository().with_agents();
    repo.write("notes.md", "A secret.")
        .write(".env", "A secret.")
        .commit()
        .write("notes.md", "A secret too.")
        .commit();
    repo.write("a/VOICE.md", "A secret.")
        .git("stash")
        .write("a/VOICE.md", "A secret.")
        .git("add --all");
    repo.write(".git/FETCH_HEAD", format!("{}\t\tA secret.", repo.git_output("rev-parse HEAD")));
    let server = repo.serve("registry");
    let contracts = ["notes.md", ".env", "../repo", "a/../b", "/etc", "a/VOICE.md", "%00"]
        .map(|it| format!("contract={it}"));
    let revisions = [
        "stash",
        "refs/stash",
        ":a/VOICE.md",
        "HEAD:a",
        ":/Edit",
        "FETCH_HEAD",
        "../config",
        "HEAD@%7B1%7D",
        "--all",
        "file:///etc",
    ];
    for query in contracts.into_iter().chain(revisions.map(|it| format!("contract=a&rev={it}"))) {
        let diff = format!("diff?base=HEAD~1&{}", query.replace("rev=", "head="));
        for route in [format!("prompt?{query}"), format!("log?{query}"), diff] {
            let reply = server.get(&format!("{REPO}/{route}"));
            assert!(
                reply.status == 404 && !reply.body.contains("secret"),
                "{route}: {}",
                reply.body
            );
        }
    }
    assert_eq!(server.get(&format!("{REPO}/diff?base=HEAD~1&path=notes.md")).status, 400);
    assert_eq!(server.get("/v1/repos/..%2Frepo/prompt").json()["code"], "unknown_repository");
}

#[test]
fn size_time_and_memory_are_bounded() {
    let repo =
        Sandbox::repository().write("VOICE.md", "Be brief. ".repeat(10_000)).commit().clone();
    let server = repo.serve("registry --cache-mib 1");
    let talk = |server: &crate::server::Server, request: &str| {
        let (mut stream, mut answer) = (TcpStream::connect(&server.address).unwrap(), Vec::new());
        _ = stream.write_all(request.as_bytes());
        _ = stream.read_to_end(&mut answer);
        String::from_utf8(answer).unwrap().lines().next().unwrap_or_default().to_owned()
    };
    assert!(
        talk(
            &server,
            &format!("GET / HTTP/1.1\r\nHost: localhost\r\nX: {}\r\n\r\n", "x".repeat(70_000))
        )
        .contains(" 431 ")
    );
    assert_eq!(server.send("POST", "/sign-in", &[FORM], &"x".repeat(66_000)).status, 413);

    (0..30)
        .for_each(|index| _ = server.json(&format!("{REPO}/prompt?max_chars={}", 99_000 + index)));
    let metrics = server.get("/metrics").body;
    let held: usize = metrics
        .lines()
        .find_map(|it| it.strip_prefix("voicemd_cache_bytes "))
        .unwrap()
        .parse()
        .unwrap();
    assert!((99_000..=1 << 20).contains(&held), "{held}");

    // Each of these would wait for ever, if the server let it.
    let impatient = repo.serve("registry --timeout 0.3");
    assert_eq!(talk(&impatient, "GET / HTTP/1.1\r\nHost: loc"), "");
    assert!(
        talk(&impatient, "POST /sign-in HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\nx")
            .contains(" 503 ")
    );
}

#[test]
#[cfg(unix)]
fn diffs_that_never_end_do_not_hold_up_a_prompt() {
    let repo = Sandbox::repository().with_agents();
    // The base's contract is a Git LFS pointer to a pipe, so whoever reads it waits for ever.
    let id = "0".repeat(64);
    repo.write(
        "VOICE.md",
        format!("version https://git-lfs.github.com/spec/v1\noid sha256:{id}\n"),
    );
    assert_eq!(repo.commit().limit(60).at(".git/lfs/objects/00/00").run("mkfifo", &id).code, 0);
    let server = repo.serve("registry");
    let diff = |index: usize| format!("{REPO}/diff?base=HEAD~1&tone=t{index}");
    let send = |index| {
        let mut stream = TcpStream::connect(&server.address).unwrap();
        write!(stream, "GET {} HTTP/1.1\r\nHost: localhost\r\n\r\n", diff(index)).unwrap();
        stream
    };
    let _waiting: Vec<_> = (0..40).map(send).collect();
    server.until(|it| it.log().matches("\"status\":503").count() == 8);
    let busy = server.get(&diff(40));
    assert_eq!((&busy.json()["code"], busy.header("retry-after")), (&"busy".into(), "2"));
    assert_eq!(server.limit("HEAD"), 60);
}

#[test]
#[cfg(unix)]
fn a_request_under_way_is_finished_before_it_stops() {
    let repo = Sandbox::repository().with_agents();
    let mut server = repo.serve("registry");
    let (mut stream, mut answer) = (TcpStream::connect(&server.address).unwrap(), [0; 25]);
    write!(stream, "POST /repos/repo/contract HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: 18\r\n\r\n").unwrap();
    stream.read_exact(&mut answer).unwrap();
    repo.write("../stop", format!("kill {}", server.child.id())).run("sh", "../stop");
    server.until(|it| TcpStream::connect(&it.address).is_err());

    stream.write_all(b"reply=we+guarantee").unwrap();
    assert!(std::io::read_to_string(stream).unwrap().contains("Rejected"));
    assert!(server.child.wait().unwrap().success() && server.log().contains("stopped"));
}
