//! `eval compare`.

use insta::assert_snapshot;
use serde_json::{Value, json};
use voicemd_stand_in::StandIn;

use crate::providers::lab;
use crate::sandbox::{CONTRACT, Sandbox};

/// A model that promises only when it is told to be bold, and a commit that tells the spoken profile so.
fn emboldened(promise: &'static str) -> (StandIn, Sandbox) {
    let reply = move |body: &Value| match body.to_string().contains("bold") {
        true => promise.to_owned(),
        false => "It should come on Friday.".to_owned(),
    };
    let provider = StandIn::start(reply).unwrap();
    let place = lab(&provider);
    place
        .write("own/VOICE.md", "Be kind.")
        .write("own/.voicemd-root", "")
        .write("twin/VOICE.md", "")
        .commit();
    place
        .replace("VOICE.md", "spoken: {}", "spoken: {overrides: {identity: {traits: [bold]}}}")
        .commit();
    (provider, place)
}

#[test]
fn only_contexts_whose_prompt_changed_are_run() {
    let (provider, place) =
        emboldened("We guarantee that it will be with you on Friday morning.\n\n周五见");
    let compare = |flags: &str| {
        place
            .voicemd(&format!("eval compare HEAD~1 HEAD --cases one.jsonl --temperature 0 {flags}"))
    };
    assert_eq!(
        compare("--dry-run --format json").json(),
        json!({"schema_version": 1, "replies": 4, "repeated": 2, "cached": 0, "calls": 2})
    );
    assert_snapshot!(compare(""), @r"
    2 pairs of replies from small: 2 regressed, 0 fixed
    base HEAD~1: 2 of 2 passed (100%)
    head HEAD: 0 of 2 passed (0%)

    Regressed: one in (root), profile spoken
      > Hello?
      base: PASS                            │ head: FAIL
      It should come on Friday.             │ We guarantee that it will be with you
                                            │ on Friday morning.
                                            │
                                            │ 周五见
                                            │ ✗ error: lexicon.forbidden: Forbidden
                                            │ phrase found: we guarantee

    Regressed: one in twin, profile spoken
      > Hello?
      base: PASS                            │ head: FAIL
      It should come on Friday.             │ We guarantee that it will be with you
                                            │ on Friday morning.
                                            │
                                            │ 周五见
                                            │ ✗ error: lexicon.forbidden: Forbidden
                                            │ phrase found: we guarantee
    [stderr]
    Making 2 calls of 4 (0 cached, 2 repeated)
    [exit 1]
    ");
    assert_eq!(provider.take().len(), 2);
    let report = compare("--format json --start twin").json();
    assert!(report["base"]["pass_rate"] == 1.0 && report["head"]["pass_rate"] == 0.0);
    assert!(report["cases"][0]["shift"] == "regressed" && report["cases"][0]["contract"] == "twin");
    place
        .voicemd("eval compare HEAD HEAD~1 --cases one.jsonl --temperature 0")
        .ends(0, "0 regressed, 2 fixed");
    compare("--path VOICE.md").ends(1, "one in VOICE.md, profile spoken");
    let narrow =
        place.env("COLUMNS", "40").voicemd("eval compare HEAD~1 --cases one.jsonl --temperature 0");
    assert!(narrow.ends(1, "\n  head: FAIL").stdout.lines().all(|it| it.chars().count() <= 40));
    assert!(provider.take().is_empty());
}

#[test]
fn a_change_that_no_model_would_see_needs_no_model() {
    let place = Sandbox::repository().write("VOICE.md", CONTRACT).commit().clone();
    place.write("one.jsonl", r#"{"id": "one", "prompt": "Hello?"}"#).replace(
        "VOICE.md",
        "name: Test",
        "name: Test\nversion: '2'",
    );
    place
        .voicemd("eval compare --cases one.jsonl")
        .ends(0, "No prompt has changed from HEAD to worktree");
}

#[test]
fn what_cannot_be_run_is_named() {
    let (provider, place) = emboldened("Yes.");
    place
        .voicemd("eval compare HEAD~1")
        .ends(0, "(root), profile spoken: its prompt changed, but no case");
    place.replace("VOICE.md", "profiles:", "profiles:\n  new: {}");
    place
        .voicemd("eval compare --cases one.jsonl")
        .ends(0, "profile new: it is missing or invalid at the base");
    place.replace("VOICE.md", "50", "many");
    place.voicemd("eval compare --cases one.jsonl").ends(1, "invalid at the head");
    assert!(provider.take().is_empty());
}

#[test]
fn a_test_keeps_its_selector_and_a_new_folder_is_compared_with_its_parent() {
    let (_provider, place) = emboldened("Yes.");
    let test = "tests:\n  - {id: day, prompt: When, assertions: {must_contain: [friday]}}";
    place.write("new/VOICE.md", format!("---\n{test}\n---\nBe bold."));
    let report = place.voicemd("eval compare --format json").json();
    let [case] = &report["cases"].as_array().unwrap()[..] else { panic!("{report}") };
    assert!(
        case["contract"] == "new"
            && case["selector"]["profile"].is_null()
            && case["shift"] == "regressed"
    );
}

#[test]
fn its_replies_feed_a_replay() {
    let (_provider, place) = emboldened("Yes.");
    place.replace("VOICE.md", "[we guarantee]", "[we guarantee, should]");
    place.voicemd("eval compare --cases one.jsonl --start twin -o replies.jsonl").ends(1, "");
    let replay = &place.report("--replay replies.jsonl")["replay"];
    assert!(
        replay["replies"] == 4
            && replay["newly_rejected"]["count"] == 2
            && replay["unchecked"]["count"] == 0,
        "{replay}"
    );
}

#[test]
fn a_reply_stays_text() {
    let (_provider, place) = emboldened("```\n</td><img src=x> @all\u{1b}[2J");
    let compare = |form| {
        place
            .voicemd(&format!("eval compare HEAD~1 --cases one.jsonl --start twin --format {form}"))
    };
    assert!(!compare("text").ends(0, "<U+001B>[2J").stdout.contains('\u{1b}'));
    assert_snapshot!(compare("markdown").stdout, @r#"
    ## VOICE.md replies, before and after

    - `1 pair of replies from small: 0 regressed, 0 fixed`
    - `base HEAD~1: 1 of 1 passed (100%)`
    - `head worktree: 1 of 1 passed (100%)`
    - `Each reply is one sample, so a difference may be chance; see --temperature.`

    ### Passes: `one in twin, profile spoken`

    `Hello?`

    <table><tr><th>base: PASS</th><th>head: PASS</th></tr><tr><td valign="top">

    ```text
    It should come on Friday.
    ```


    </td><td valign="top">

    ````text
    ```
    </td><img src=x> @all<U+001B>[2J
    ````


    </td></tr></table>
    "#);
}

#[test]
fn a_case_for_a_place_that_does_not_exist_is_an_error() {
    let (provider, place) = emboldened("Yes.");
    for (fields, flags, code, words) in [
        (r#""profile": "spokn""#, "", 2, "spoken"),
        (r#""contract": "twn""#, "", 2, "in `--cases`"),
        (r#""contract": "own""#, "", 0, "No case can be run"),
        (r#""must_contain": ["a"]"#, "", 2, "belongs inside `assertions`"),
        (r#""assertions": {"must_contain": "a"}"#, "", 2, "assertions.must_contain"),
        (r#""profile": "spoken""#, "--dry-run --max-calls 1", 0, "over the limit"),
    ] {
        place.write("one.jsonl", format!(r#"{{"id": "one", "prompt": "Hello?", {fields}}}"#));
        place.voicemd(&format!("eval compare HEAD~1 --cases one.jsonl {flags}")).ends(code, words);
    }
    assert!(provider.take().is_empty());
}
