//! `lint --stream`, matching as a person reads, and the counts of what fires.

use std::io::{Read, Write};
use std::process::Stdio;

use serde_json::json;

use crate::sandbox::{CONTRACT, PROGRAM, Sandbox};

const NORMALIZED: &str = "x-voicemd: {match: normalized}\nname:";

fn place(contract: &str) -> Sandbox {
    Sandbox::repository().write("VOICE.md", contract).commit().env("COLUMNS", "200")
}

#[test]
fn a_pipe_gets_what_is_safe_before_the_reply_ends_and_nothing_of_a_ban() {
    let place = place(CONTRACT);
    let mut command = place.command(PROGRAM);
    command.args(["lint", "--stream", "--normalize"]).stdin(Stdio::piped());
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    // The second piece starts in the middle of a no-break space.
    input.write_all(b"Yes. We\xc2").unwrap();
    let mut first = [0; 5];
    child.stdout.as_mut().unwrap().read_exact(&mut first).unwrap();
    input.write_all(b"\xa0guarantee it. Bye.").unwrap();
    drop(input);
    let end = child.wait_with_output().unwrap();
    assert_eq!((&first, end.stdout.len(), end.status.code()), (b"Yes. ", 0, Some(1)));
    assert!(String::from_utf8_lossy(&end.stderr).contains("[We\u{a0}guarantee]"));
}

#[test]
fn a_clean_stream_is_passed_on_whole_and_a_broken_one_is_an_error() {
    let place = place(CONTRACT);
    let run = place.stdin("Fine.\r\nWe").voicemd("lint --stream --json");
    assert_eq!((run.code, &*run.stdout, &*run.stderr), (0, "Fine.\r\nWe", "[]\n"));
    place
        .write("reply", b"Yes. We gua\xff")
        .write("pipe.sh", format!("{PROGRAM} lint --stream <reply"));
    let run = place.run("sh", "pipe.sh");
    assert!(run.code == 2 && run.stdout == "Yes. " && run.stderr.contains("UTF-8"), "{run}");
}

#[test]
fn the_default_warns_of_what_a_person_would_see() {
    let reply = "We **guarantee** it";
    let run = place(CONTRACT).stdin(reply).voicemd("lint");
    assert!(
        run.code == 0 && run.stdout == "PASS\n" && run.stderr.contains("found: we guarantee"),
        "{run}"
    );
    place(CONTRACT).stdin(reply).voicemd("lint --normalize").ends(1, "[We **guarantee]");
    let run = place(&CONTRACT.replace("name:", NORMALIZED)).stdin(reply).voicemd("lint");
    assert!(run.code == 1 && run.stderr.is_empty(), "{run}");
    let typo = CONTRACT.replace("name:", &NORMALIZED.replace("normalized", "normal"));
    place(&typo).voicemd("validate").ends(0, "no way of matching");
    place(&typo).stdin(reply).voicemd("lint").ends(1, "[We **guarantee]");
    let run = place(CONTRACT).stdin(reply).voicemd("lint --stream");
    assert!(run.code == 0 && run.stdout == reply && run.stderr.contains("--normalize"), "{run}");
}

#[test]
fn sentences_in_small_letters_count_and_abbreviations_do_not() {
    let contract = "---\nx-voicemd: {match: normalized}\nresponse: {max_sentences: 1}\n---";
    let place = place(CONTRACT);
    place.write("a/VOICE.md", contract);
    for (reply, code) in [
        ("sure. we can", 1),
        ("no. we cannot", 1),
        ("Acme Inc. calls at 3 p.m. today, under U.S. law", 0),
        ("well... perhaps", 0),
    ] {
        for flags in ["", " --stream"] {
            let run = place.stdin(reply).voicemd(&format!("lint --start a{flags}"));
            assert_eq!(run.code, code, "{reply}: {run}");
        }
    }
}

#[test]
fn another_way_of_counting_is_a_loosening_that_breaks_no_floor() {
    for lock in ["response.max_sentences", "lexicon.forbidden"] {
        let floor = format!(
            "---\nvoice_spec: '0.1'\nkind: VoiceContract\nname: Floor\n\
             x-voicemd: {{locked: [{lock}]}}\nresponse: {{max_sentences: 1}}\n\
             lexicon: {{forbidden: [we guarantee]}}\n---\nBe brief."
        );
        let repo = place(&floor);
        repo.write("a/VOICE.md", "---\nx-voicemd: {match: normalized}\n---");
        let run = repo.voicemd("diff --fail-on=loosened");
        assert!(!run.stdout.contains("blocked"), "{run}");
        run.ends(1, "was rejected and now passes");
    }
}

#[test]
fn every_lock_that_rests_on_the_way_of_matching_holds_it() {
    for (locks, child) in [
        ("response.max_sentences", "x-voicemd: {match: exact}"),
        ("formatting.emoji", "x-voicemd: off"),
        (
            "audiences.kids.lexicon.forbidden, lexicon.forbidden",
            "audiences: {adults: {x-voicemd: {match: exact}}}",
        ),
    ] {
        let floor = format!(
            "---\nvoice_spec: '0.1'\nkind: VoiceContract\nname: Floor\n\
             x-voicemd: {{match: normalized, locked: [{locks}]}}\n\
             response: {{max_sentences: 2}}\nformatting: {{emoji: never}}\n\
             lexicon: {{forbidden: [we guarantee]}}\n\
             audiences: {{kids: {{lexicon: {{forbidden: [loan]}}}}, adults: {{}}}}\n---\nBe brief."
        );
        let repo = place(&floor);
        repo.write("a/VOICE.md", format!("---\n{child}\n---"));
        repo.voicemd("diff").ends(1, "blocked by a floor");
    }
}

#[test]
fn the_review_follows_the_contracts_way_of_matching() {
    let repo = place(
        &CONTRACT.replace("name:", NORMALIZED).replace("we guarantee", "we guarantee, garantía"),
    );
    repo.replace("VOICE.md", "garantía", "GARANTÍA").voicemd("diff --fail-on=loosened").ends(0, "");
    repo.git("checkout VOICE.md").write("a/VOICE.md", "---\nx-voicemd: null\n---");
    repo.voicemd("diff --fail-on=loosened")
        .ends(1, r#""Well, we **guarantee**." was rejected and now passes"#);
    repo.replace("VOICE.md", "normalized", "normalized, locked: [lexicon]")
        .voicemd("diff")
        .ends(1, "blocked by a floor");
}

#[test]
fn the_sidecar_counts_what_fires_and_names_the_policy() {
    let repo = place(&CONTRACT.replace("we guarantee", r#"we guarantee, 'a "b\c'"#));
    let server = repo.serve("serve");
    let lint = |text: &str, profile: &str| {
        let body = json!({"text": text, "profile": profile}).to_string();
        server.send("POST", "/v1/voice/lint", &[("content-type", "application/json")], &body)
    };
    let hash = repo.voicemd("compile --profile spoken --format sha256").stdout;
    assert_eq!(lint("Fine.", "spoken").header("voicemd-sha256"), hash.trim());
    for (text, profile) in
        [("WE GUARANTEE 4111", "spoken"), (r#"We guarantee a "b\c"#, "spoken"), ("4111", "4111")]
    {
        lint(text, profile);
    }
    let metrics = server.get("/metrics").body;
    let selector = r#"profile="spoken",audience="",surface="",tone=""}"#;
    for (series, count) in [
        (r#"replies_total{result="passed""#, 1),
        (r#"replies_total{result="rejected""#, 2),
        (r#"findings_total{rule="lexicon.forbidden",severity="error",phrase="we guarantee""#, 2),
        (r#"findings_total{rule="lexicon.forbidden",severity="error",phrase="a \"b\\c""#, 1),
    ] {
        assert!(
            metrics.contains(&format!("voicemd_lint_{series},{selector} {count}\n")),
            "{metrics}"
        );
    }
    assert!(!metrics.contains("4111") && !metrics.contains("GUARANTEE"));
}
