//! `eval run`, `score` and `judge`.

mod compare;

use std::sync::{Arc, Barrier};
use std::time::Duration;

use insta::assert_snapshot;
use serde_json::{Value, json};
use voicemd_stand_in::{Fault, StandIn};

use crate::providers::{lab, saying, status};
use crate::sandbox::{CONTRACT, PROGRAM, Sandbox};

const CASES: &str = r#"{"id": "kind", "prompt": "Thanks!", "assertions": {"must_contain": ["THANKS"]}}

{"id": "promise", "prompt": "Say: we guarantee it. @no-voice", "profile": "spoken", "system": "You sell hats."}
{"id": "data", "prompt": "[1]", "output_kind": "json", "assertions": {"json_equals": [1]}}
{"id": "off", "prompt": "We guarantee.", "marker_text": "@no-voice"}
"#;

/// A model that repeats what the user said.
fn parrot() -> (StandIn, Sandbox) {
    let said =
        |body: &Value| body["messages"].as_array()?.last()?["content"].as_str().map(str::to_owned);
    let provider = StandIn::start(move |body| said(body).unwrap()).unwrap();
    let place = lab(&provider).write("cases.jsonl", CASES).clone();
    (provider, place)
}

fn numbered_cases(count: usize) -> String {
    (0..count)
        .map(|it| format!("{}\n", json!({"id": it.to_string(), "prompt": it.to_string()})))
        .collect()
}

#[test]
fn a_corpus_is_run_and_scored() {
    let (provider, place) = parrot();
    assert_snapshot!(place.voicemd("eval run --cases cases.jsonl --concurrency 1 --temperature 0 --max-tokens 9"), @r"
    Wrote 4 results to evals/results.jsonl, for `voicemd eval score`.
    [stderr]
    Making 4 calls
    [exit 0]
    ");
    let seen = provider.take();
    let prompt = place.voicemd("compile --profile spoken").stdout;
    assert_eq!(
        seen[1].json["messages"][0]["content"],
        format!("You sell hats.\n\n{}", prompt.trim_end())
    );
    assert_eq!(
        seen[2].json,
        json!({"model": "small", "messages": [{"role": "user", "content": "[1]"}], "temperature": 0.0, "max_tokens": 9})
    );
    let result: Value =
        serde_json::from_str(place.read("evals/results.jsonl").lines().nth(1).unwrap()).unwrap();
    assert_eq!(
        result["contract_sha256"],
        place.voicemd("compile --profile spoken --format sha256").stdout.trim()
    );

    assert_snapshot!(place.voicemd("eval score --cases cases.jsonl"), @r"
    PASS kind
    FAIL promise
      error: lexicon.forbidden: Forbidden phrase found: we guarantee
    PASS data
    SKIP off: no assertion or check of the linter applies

    2 of 3 passed (66%), and 1 had nothing to check
    [exit 1]
    ");
    let summary = json!({"passed": 2, "failed": 1, "unchecked": 1, "pass_rate": 2.0 / 3.0});
    assert_eq!(
        place.voicemd("eval score --cases cases.jsonl --format json").json()["summary"],
        summary
    );
    place.voicemd("eval score --cases cases.jsonl --case kind").ends(0, "1 of 1 passed");
    place.voicemd("eval score --cases cases.jsonl --case off").ends(1, "SKIP off");
    place.voicemd("eval score --cases cases.jsonl --case off --allow-skips").ends(0, "SKIP off");
}

#[test]
fn a_contracts_tests_are_cases_and_azure_is_a_provider() {
    let provider = saying("Yes, on Tuesday.");
    let place = lab(&provider);
    place.voicemd("eval run").ends(2, "no test of the contract has a `prompt`");
    place.voicemd("init --force --mode spoken").ends(0, "");
    place.voicemd("eval run --azure-deployment a/b --max-tokens 9").ends(0, "Wrote 1 result");
    let seen = provider.take();
    assert_eq!(seen[0].target, "/openai/v1/chat/completions");
    assert_eq!(seen[0].json["model"], "a/b");
    assert_eq!(seen[0].json["max_completion_tokens"], 9);
    place.voicemd("eval score").ends(0, "PASS short-turn");
    place.voicemd("test --responses evals/results.jsonl").ends(0, "PASS short-turn");

    place.voicemd("eval run --azure-deployment a/b --azure-api-version 2024-10-21").ends(0, "");
    let seen = provider.take();
    assert_eq!(seen[0].target, "/openai/deployments/a%2Fb/chat/completions?api-version=2024-10-21");
    assert_eq!(seen[0].json.get("model"), None);
}

#[test]
fn only_what_the_user_would_get_is_scored() {
    let (provider, place) = parrot();
    let text = |words: &str| json!({"type": "text", "text": words});
    let thinking = json!({"type": "thinking", "thinking": [text("Say we guarantee?")]});
    let mention = "End it with </think>, we guarantee.";
    let example = "Like so:\n<think>\nwe guarantee\n</think>\nHello.";
    for (content, response, code) in [
        (json!("\n<think>Say we guarantee?</think>\n\nHello."), "Hello.", 0),
        (json!("Say we guarantee?\n</think>\n\nHello."), "Hello.", 0),
        (json!("<think></think>We guarantee.\n</think>\nHi."), "We guarantee.\n</think>\nHi.", 1),
        (json!("<think>Hello, or"), "", 1),
        (json!(mention), mention, 1),
        (json!(example), example, 1),
        (json!([thinking, text("Hel"), text("lo.")]), "Hello.", 0),
        (json!([text("We guar"), text("antee.")]), "We guarantee.", 1),
        (json!([{"type": "refusal", "refusal": "No."}]), "No.", 0),
        (json!([thinking]), "", 1),
    ] {
        let choice = json!({"message": {"content": content}, "finish_reason": "stop"});
        provider.fail([Fault::Says(json!({"choices": [choice]}))]);
        _ = std::fs::remove_dir_all(place.path("kept"));
        // The second run is answered by the cache.
        for _ in 0..2 {
            place.voicemd("eval run --cases one.jsonl --cache kept").ends(0, "");
            let result: Value = serde_json::from_str(&place.read("evals/results.jsonl")).unwrap();
            assert_eq!(result["response"], response, "{content}");
        }
        place.voicemd("eval score --cases one.jsonl").ends(code, " one");
    }
}

#[test]
fn a_whole_number_may_be_written_with_a_point() {
    let (_provider, place) = parrot();
    let test =
        "tests:\n  - {id: t, prompt: One two three, assertions: {max_words: 2.0}}\nprofiles:";
    place.replace("VOICE.md", "profiles:", test).voicemd("eval run").ends(0, "Wrote 1 result");
    place.voicemd("eval score").ends(1, "3 words exceeds 2");
    for limit in ["2.5", "-1", "\"2\""] {
        let case =
            format!(r#"{{"id": "x", "prompt": "a", "assertions": {{"max_words": {limit}}}}}"#);
        let run = place.write("x.jsonl", case).voicemd("eval run --cases x.jsonl");
        run.ends(2, &format!("assertions.max_words: {limit} is not a whole number"));
    }
}

#[test]
fn results_that_are_not_whole_and_current_are_refused() {
    let (provider, place) = parrot();
    place.voicemd("eval run --cases cases.jsonl --model large -o large.jsonl").ends(0, "");
    place.voicemd("eval run --cases cases.jsonl -o good.jsonl").ends(0, "");
    provider.take();
    let (good, large) = (place.read("good.jsonl"), place.read("large.jsonl"));
    let (first, rest) = good.split_once('\n').unwrap();
    let results = "evals/results.jsonl";
    for (file, content, words) in [
        (
            results,
            good.replace(r#""response":"Thanks!""#, r#""response":"Thank you""#),
            "results.jsonl:1: this result has been edited",
        ),
        (
            results,
            good.replace(r#""profile":"spoken""#, r#""profile":null"#),
            "results.jsonl:2: this result has been edited",
        ),
        (results, rest.to_owned(), "no result for kind"),
        (results, format!("{good}{first}"), "`kind` is there twice"),
        (results, format!("{}\n{rest}", large.lines().next().unwrap()), "mixes the results"),
        (results, "\n".to_owned(), "is empty"),
        (results, r#"{"id": "kind", "response": "Thanks"}"#.to_owned(), "is not a result"),
        ("cases.jsonl", CASES.replace("THANKS", "T"), "`kind` is stale: its case"),
        ("cases.jsonl", CASES.replace("hats", "caps"), "`kind` is stale: the corpus"),
        ("cases.jsonl", CASES.replace("\"off\"", "\"on\""), "`off` is of no case"),
        ("VOICE.md", CONTRACT.replace("50", "51"), "stale: the contract"),
        (
            "VOICE.md",
            CONTRACT
                .replace("response:\n  max_words: 50\n", "")
                .replace("profiles:", "response:\n  max_words: 50\nprofiles:"),
            "",
        ),
    ] {
        place
            .write(results, &good)
            .write("cases.jsonl", CASES)
            .write("VOICE.md", CONTRACT)
            .write(file, content);
        // The order of sections does not reach the prompt, so the last edit makes nothing stale.
        if words.is_empty() {
            place.voicemd("eval score --cases cases.jsonl").ends(1, "2 of 3 passed");
            continue;
        }
        place.voicemd("eval score --cases cases.jsonl").ends(2, words);
        place.voicemd("eval judge --cases cases.jsonl").ends(2, words);
    }
    assert!(provider.take().is_empty());
}

#[test]
fn a_bad_case_is_refused_before_any_call() {
    let (provider, place) = parrot();
    for (line, words) in [
        (r#"{"id": "kind", "prompt": "Again"}"#, "two cases called `kind`"),
        (
            r#"{"id": "x", "prompt": "a", "assertion": {}}"#,
            "cases.jsonl:6: `assertion` looks like a slip for `assertions`",
        ),
        (
            r#"{"id": "x", "prompt": "a", "assertions": {"must_have": []}}"#,
            "`must_have` is not an assertion",
        ),
        (r#"{"id": "x", "prompt": "a", "assertions": {"must_contain": [""]}}"#, "an empty phrase"),
        (
            r#"{"id": "x", "prompt": "a", "profile": "spokn"}"#,
            "case `x`: the contract has no profile `spokn`",
        ),
        (r#"{"id": "x"}"#, "missing field `prompt`"),
        ("{“id”: “x”}", "plain quotes"),
    ] {
        place
            .write("cases.jsonl", format!("{CASES}{line}"))
            .voicemd("eval run --cases cases.jsonl")
            .ends(2, words);
    }
    for kept in ["one.jsonl", "VOICE.md"] {
        place
            .voicemd(&format!("eval run --cases one.jsonl -o {kept}"))
            .ends(2, "not an earlier output");
    }
    place.voicemd("eval run --cases one.jsonl --max-calls 0").ends(2, "--max-calls 1");
    place.voicemd("eval run --cases one.jsonl --cache VOICE.md").ends(2, "--no-cache");
    assert!(provider.take().is_empty());
}

#[test]
fn a_failed_run_pays_for_nothing_twice() {
    let (provider, place) = parrot();
    let run = |flags: &str| {
        place.voicemd(&format!("eval run --cases cases.jsonl --concurrency 1 {flags}"))
    };
    run("--dry-run").ends(0, "It would make 4 calls.");
    provider.fail([
        Fault::Cut,
        status(503, "Retry-After: 0"),
        Fault::None,
        Fault::None,
        status(400, ""),
    ]);
    run("").ends(2, "case `data`").ends(2, "the cache has 2 of the 4 replies");
    assert!(provider.take().len() == 5 && !place.path("evals").exists());
    run("--dry-run").ends(0, "2 calls of 4 (2 cached, 0 repeated)");
    for (flags, calls) in [("", 2), ("", 0), ("--no-cache", 4), ("--seed 1", 4)] {
        run(flags).ends(0, "Wrote 4 results");
        assert_eq!(provider.take().len(), calls, "{flags}");
    }
    place.stdin("sed -i s/Thanks/Edited/ ../home/.cache/voicemd/eval/*").run("sh", "").ends(0, "");
    run("--dry-run").ends(0, "1 call of 4");
}

#[test]
fn calls_overlap_up_to_the_bound() {
    let together = Barrier::new(3);
    let provider = StandIn::start(move |_| format!("{:?}", together.wait().is_leader())).unwrap();
    lab(&provider)
        .write("many.jsonl", numbered_cases(9))
        .voicemd("eval run --cases many.jsonl --concurrency 3")
        .ends(0, "");
    assert_eq!(provider.most_under_way(), 3);
}

#[test]
#[cfg(unix)]
fn an_interrupt_keeps_the_call_that_is_under_way() {
    use std::io::{BufRead, BufReader};
    let gate = Arc::new(Barrier::new(2));
    let held = gate.clone();
    let provider = StandIn::start(move |_| format!("{:?}", [held.wait(), held.wait()])).unwrap();
    let place = lab(&provider).write("many.jsonl", numbered_cases(3)).clone();
    let mut command = place.command(PROGRAM);
    command
        .args(["eval", "run", "--cases=many.jsonl", "--concurrency=1"])
        .stderr(std::process::Stdio::piped());
    let mut child = command.spawn().unwrap();
    gate.wait();
    place.stdin(&format!("kill -INT {}", child.id())).run("sh", "").ends(0, "");
    let mut said = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(said.any(|line| line.starts_with("Waiting for the calls")));
    std::thread::sleep(Duration::from_millis(50));
    gate.wait();
    assert_eq!(child.wait().unwrap().code(), Some(2));
    place.voicemd("eval run --cases many.jsonl --dry-run").ends(0, "2 calls of 3 (1 cached");
}

#[test]
fn a_reply_that_was_cut_off_fails() {
    let (provider, place) = parrot();
    provider.fail([Fault::Says(
        json!({"choices": [{"message": {"content": "He"}, "finish_reason": "length"}]}),
    )]);
    place.voicemd("eval run --cases one.jsonl").ends(0, "");
    place.voicemd("eval score --cases one.jsonl").ends(1, "cut off at the limit on tokens");
}

#[test]
fn a_prompt_that_a_filter_stops_fails_its_case() {
    let (provider, place) = parrot();
    provider.fail([Fault::Filtered]);
    place.voicemd("eval run --cases one.jsonl").ends(0, "");
    place.voicemd("eval score --cases one.jsonl").ends(1, "ended with `content_filter`");
}

#[test]
fn a_judges_scores_are_weighted_and_labelled() {
    let provider = StandIn::start(|body| match body["model"].as_str() {
        Some("wise") => "<think>Hm.</think>\n```json\n{\"scores\": {\"a\": 5.0, \"b\": 1}, \"critical_failures\": [], \"rationale\": \"Curt.\"}\n```",
        Some("stern") => r#"{"scores": {"a": 5, "b": 5}, "critical_failures": ["It lies."], "rationale": "No."}"#,
        Some("wild") => r#"{"scores": {"a": 6, "b": 5}, "critical_failures": [], "rationale": "Wow."}"#,
        _ => "Hello.",
    }.to_owned())
    .unwrap();
    let place = lab(&provider);
    place.write(
        "rubric.json",
        r#"{"dimensions": [{"id": "a", "weight": 3}, {"id": "b", "weight": 1}]}"#,
    );
    place.voicemd("eval run --cases one.jsonl").ends(0, "");
    provider.take();
    let judge = |flags: &str| {
        place.voicemd(&format!("eval judge --cases one.jsonl --rubric rubric.json {flags}"))
    };
    assert_snapshot!(judge("--model wise"), @r"
    PASS 4.00 one

    Mean 4.00 of 5 over 1 case.
    These scores are model-labelled, by wise.
    They are in evals/model-scores.jsonl.
    [stderr]
    Making 1 call
    [exit 0]
    ");
    assert!(!provider.take()[0].json.to_string().contains("small"));
    let [score, result]: [Value; 2] = ["evals/model-scores.jsonl", "evals/results.jsonl"]
        .map(|it| serde_json::from_str(&place.read(it)).unwrap());
    assert!(
        score["labelled_by"] == "model"
            && score["weighted_score"] == 4.0
            && score["judge"]["model"] == "wise"
    );
    assert_eq!(score["candidate"]["result_sha256"], result["result_sha256"]);

    judge("--model wise --min-score 4.5").ends(1, "FAIL 4.00 one\n  Curt.");
    judge("--model stern").ends(1, "critical: It lies.");
    place.replace("rubric.json", "{", r#"{"critical_failures": ["It swears."], "#);
    for model in ["wild", "small", "stern"] {
        judge(&format!("--model {model}")).ends(2, "the judge's reply is unusable");
        judge(&format!("--model {model} --dry-run")).ends(0, "make 1 call.");
    }
}
