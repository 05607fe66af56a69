//! The same requests, good and bad, to our sidecar and to the reference's.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::Tally;
use super::jobs::Rivals;
use super::samples::FORMATS;
use crate::repository::Repository;
use crate::service::Service;
use crate::workspace::{read, root};

const QUERIES: [&str; 24] = [
    "",
    "profile=spoken",
    "profile=sung",
    "profile=",
    "profile",
    "profile=%20",
    "profile=spoken&profile=spoken",
    "profil=spoken",
    "&&",
    "surface=spoken&compact=true",
    "compact=false",
    "compact=True",
    "compact=1",
    "compact=",
    "max_chars=256",
    "max_chars=0300",
    "max_chars=255",
    "max_chars=-1",
    "max_chars=%2B300",
    "max_chars=1e3",
    "max_chars=999999999999",
    "format=yaml",
    "format=",
    "tone=%FF",
];
const BODIES: [&str; 18] = [
    r#"{"text": "Hello."}"#,
    r#"{"text": ""}"#,
    r#"{"text": "We guarantee it!! Né 🙂 **so**", "profile": "spoken"}"#,
    r#"{"text": "Hi", "tone": null}"#,
    r#"{"text": 1, "text": "we guarantee"}"#,
    r#"{"text": "Hi", "profile": "sung"}"#,
    r#"{"text": "Hi", "profile": " "}"#,
    r#"{"text": "Hi", "profile": 1}"#,
    r#"{"text": "Hi", "more": 1}"#,
    r#"{"text": null}"#,
    r#"{"text": NaN}"#,
    r#"["Hi", null, null, null, null]"#,
    r#"{"text": "Hi"} x"#,
    "\u{feff}{\"text\": \"Hi\"}",
    "{}",
    "null",
    "{",
    "",
];

fn requests() -> Vec<String> {
    let bare =
        |line: &str| format!("{line} HTTP/1.1\r\nHost: agent.example\r\nConnection: close\r\n");
    let post = |path: &str, kind: &str, body: &str| {
        format!(
            "{}Content-Type: {kind}\r\nContent-Length: {}\r\n\r\n{body}",
            bare(&format!("POST {path}")),
            body.len()
        )
    };
    let (lint, json) = ("/v1/voice/lint", "application/json");
    let lines = [
        "GET /health",
        "GET /health?x=1",
        "GET /health/",
        "GET /",
        "GET /v1/voice/contract",
        "GET /v1/voice/contract?profile=spoken",
        "GET /v1/voice/lint",
    ];
    let lines = lines
        .into_iter()
        .chain(["PUT /v1/voice/lint", "DELETE /health", "PATCH /health", "OPTIONS /nothing"])
        .map(str::to_owned);
    let queries = QUERIES
        .map(str::to_owned)
        .into_iter()
        .chain(FORMATS.map(|it| format!("profile=spoken&format={it}")));
    let queries = queries
        .chain([format!("tone={}", "x".repeat(9_000))])
        .map(|it| format!("GET /v1/voice/prompt?{it}"));
    let mut all: Vec<_> = lines.chain(queries).map(|line| bare(&line) + "\r\n").collect();
    all.extend(BODIES.map(|body| post(lint, json, body)));
    all.extend([
        post(lint, "Application/JSON; charset=utf-8", BODIES[0]),
        post(lint, "text/plain", ""),
        post("/v1/voice/lint?ignored=1", json, BODIES[0]),
        post("/v1/voice/prompt", json, ""),
        post(lint, json, &format!(r#"{{"text": "{}"}}"#, "x".repeat(988))),
        bare("POST /v1/voice/lint")
            + "Content-Type: application/json\r\nContent-Length: 1001\r\n\r\n",
        bare("POST /v1/voice/lint") + "Content-Type: application/json\r\n\r\n",
        bare("POST /v1/voice/lint") + "Content-Length: 0\r\n\r\n",
    ]);
    all
}

/// The status and the JSON. For a method that it lacks, the reference's body is Python's own page.
fn ask(service: &Service, request: &str) -> Result<(u16, Option<Value>)> {
    let (mut stream, mut answer) =
        (TcpStream::connect(("127.0.0.1", service.port))?, String::new());
    stream.write_all(request.as_bytes())?;
    stream.read_to_string(&mut answer)?;
    let (head, body) = answer.split_once("\r\n\r\n").context("no answer")?;
    let status = head.split(' ').nth(1).context("no status")?.parse()?;
    Ok((status, (status != 501).then(|| serde_json::from_str(body)).transpose()?))
}

pub(super) fn check(rivals: &Rivals<'_>) -> Result<Tally> {
    let project = Repository::init(&rivals.scratch.join("sidecar"))?;
    let full = read(&root().join("crates/voicemd/templates/full.md"))?;
    project.write("VOICE.md", &full)?;
    project.write(
        "app/VOICE.md",
        "---\nextends: shared/base.md\nx-weight: 1.0e-5\n---\nSoyez bref, s'il vous plaît.",
    )?;
    project.write("app/shared/base.md", "Be kind.")?;
    let start = |program: &Path| {
        Service::start(project.command(program).args([
            "serve",
            "--start=app",
            "--max-body-bytes=1000",
        ]))
    };
    let (ours, theirs) = (start(&rivals.ours)?, start(&rivals.reference.program())?);

    let all = requests();
    let sound = [0, 4, 11, 12]
        .map(|index| all[index].clone())
        .into_iter()
        .chain(all.iter().find(|it| it.ends_with(BODIES[2])).cloned());
    let sound: Vec<_> = sound.collect();
    let mut results = Vec::new();
    let mut compare = |stage: &str, requests: &[String], status: Option<u16>| {
        results.extend(requests.iter().map(|request| {
            let (one, other) = (ask(&ours, request)?, ask(&theirs, request)?);
            ensure!(
                one == other && status.is_none_or(|it| it == one.0),
                "{stage}: {request:.300}\nours: {one:?}\ntheirs: {other:?}"
            );
            Ok(())
        }));
    };
    compare("at first", &all, None);
    project.write("app/shared/base.md", "Be bold.")?;
    compare("after an edit of the same size", &sound, Some(200));
    project.write("app/VOICE.override.md", "Be new.")?;
    compare("with an override", &sound, Some(200));
    project.write("VOICE.md", &full.replace("max_words: 60", "max_words: many"))?;
    compare("invalid", &sound, Some(503));
    compare("invalid, and asked anything", &all, None);
    project.write("VOICE.md", &full)?;
    compare("mended", &sound, Some(200));
    std::fs::remove_file(project.top.join("app/VOICE.override.md"))?;
    std::fs::remove_file(project.top.join("app/shared/base.md"))?;
    compare("with a source gone", &sound, Some(503));
    Ok(Tally::of(results))
}
