//! Prompt files in other tools' formats, from their review to their serving.

use serde_json::{Value, json};

use crate::sandbox::{CONTRACT, Sandbox};

const RULE: &str = "Never promise a refund.";
const LOOSER: &str = "Never promise a refund, unless the customer insists.";

const SKILL: &str = "---
name: desk
version: 1.0.0
description: Answers questions about orders.
allowed-tools: [Read, Grep]
---

# Refunds

Never promise a refund.
";
const CURSOR: &str = "---\nglobs: **/*\nalwaysApply: true\n---\nNever promise a refund.\n";
const PROMPTY: &str = "---
name: Desk
model:
  api: chat
  parameters: {temperature: 0.2}
---
system:
Never promise a refund.

user:
{{question}}
";
const DOTPROMPT: &str =
    "---\nmodel: small\ninput:\n  schema:\n    name?: string\n---\nNever promise a refund.\n";
const MESSAGES: &str = "name: Desk
modelParameters:
  temperature: 0.2
messages:
  - role: system
    content: |
      You answer questions about orders.

      Never promise a refund.
  - role: user
    content: '{{input}}'
";
const MARKED: &str = "---\nsystem: Never promise a refund.\n";
const JSON: &str =
    "{\n\t\"limit\": 3,\n\t\"system\": \"Be brief.\\n\\nNever promise a refund.\"\n}\n";

/// Each kind of file, with the path and the line of its rule.
const KINDS: [(&str, &str, &str, u32); 7] = [
    ("skills/desk/SKILL.md", SKILL, "body > Refunds", 10),
    ("tone.mdc", CURSOR, "body", 5),
    ("desk.prompty", PROMPTY, "body", 7),
    ("desk.prompt", DOTPROMPT, "body", 7),
    ("desk.prompt.yml", MESSAGES, "messages[system].content", 9),
    ("marked.yaml", MARKED, "system", 2),
    ("desk.json", JSON, "system", 3),
];

/// A repository with no VOICE.md, whose gate reviews these files.
fn gated(files: &[(&str, &str)]) -> Sandbox {
    let repo = Sandbox::repository();
    let paths = json!(Vec::from_iter(files.iter().map(|(name, _)| name)));
    repo.write(".voicemd/review.yaml", format!("fail_on: unclear\npaths: {paths}\n"));
    for (name, text) in files {
        repo.write(name, text);
    }
    repo.commit().clone()
}

fn with_every_kind() -> Sandbox {
    gated(&KINDS.map(|(name, text, ..)| (name, text)))
}

/// Each change as `verdict path`, sorted.
fn verdicts(changes: &Value) -> Vec<String> {
    let line = |change: &Value| {
        let verdict =
            if change["unclear"] == true { &json!("unclear") } else { &change["direction"] };
        format!("{} {}", verdict.as_str().unwrap(), change["path"].as_str().unwrap())
    };
    let mut lines = Vec::from_iter(changes.as_array().unwrap().iter().map(line));
    lines.sort();
    lines
}

/// The verdicts on one replacement in one file, which must not be invalid.
#[track_caller]
fn edit(name: &str, text: &str, old: &str, new: &str) -> Vec<String> {
    let repo = gated(&[(name, text)]);
    repo.replace(name, old, new).voicemd("diff --fail-on never").ends(0, "");
    verdicts(&repo.report("")["changes"])
}

#[test]
fn a_rule_is_read_in_every_kind_of_file() {
    let repo = with_every_kind();
    for (name, text, path, line) in KINDS {
        repo.replace(name, RULE, LOOSER);
        for args in [String::new(), format!("--path {name}")] {
            let changes = &repo.report(&args)["changes"];
            assert_eq!(verdicts(changes), [format!("loosened {path}")], "{name}");
            assert_eq!(changes[0]["source"], json!({"file": name, "line": line}));
        }
        repo.voicemd("diff").ends(1, "");
        repo.voicemd("diff --fail-on never").ends(0, "");
        repo.write(name, text);
    }
}

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    let repo = with_every_kind();
    for (name, text, ..) in KINDS {
        repo.write(name, format!("\u{feff}{}", text.replace('\n', "\r\n")));
    }
    assert_eq!(repo.report("")["contexts"], json!([]));
}

#[test]
fn frontmatter_is_compared_by_key_path() {
    let skill = |old, new| edit("SKILL.md", SKILL, old, new);
    assert_eq!(edit("a.prompty", PROMPTY, "0.2", "0.9"), ["unclear model.parameters.temperature"]);
    assert_eq!(skill("name: desk\n", "name: desk\nmodel: large\n"), ["unclear model"]);
    assert_eq!(skill("1.0.0", "1.1.0"), ["altered version"]);
    assert_eq!(skill("1.0.0", "refunds are fine"), ["unclear version"]);
    assert_eq!(skill("questions", "questoins"), ["altered description"]);
    assert_eq!(skill("Grep]", "Grep, Bash]"), ["loosened allowed-tools"]);
    assert_eq!(skill(" [Read, Grep]", "\n  - Read\n  - 'Grep'"), ["cosmetic frontmatter"]);
}

#[test]
fn a_new_key_is_not_checked_against_the_fields_of_a_contract() {
    let repo = gated(&[("SKILL.md", SKILL)]);
    let report = repo.replace("SKILL.md", "name: desk\n", "name: desk\nmodel: large\n").report("");
    assert_eq!(verdicts(&report["changes"]), ["unclear model"]);
    assert_eq!(report["warnings"], json!([]));
}

#[test]
fn a_ban_in_the_description_may_switch_the_file_off() {
    let (old, new) = ("about orders.", "about orders. Never use it for refunds.");
    assert_eq!(edit("SKILL.md", SKILL, old, new), ["unclear description"]);
    let elsewhere = SKILL.replace("description", "system");
    assert_eq!(edit("SKILL.md", &elsewhere, old, new), ["tightened system"]);
}

#[test]
fn a_key_that_changes_its_parent_is_held() {
    let text = "staff:\n  greet: true\n  refunds: true\nguests:\n  greet: true\n";
    let (old, new) = ("  refunds: true\nguests:\n", "guests:\n  refunds: true\n");
    assert_eq!(edit("a.yaml", text, old, new), ["unclear guests.refunds", "unclear staff.refunds"]);
    let moved = edit("a.yaml", text, "  refunds", "refunds");
    assert_eq!(moved, ["unclear refunds", "unclear staff.refunds"]);
}

#[test]
fn a_string_needs_no_full_stop_to_be_read() {
    let text = "system: |\n  # Règles\n  - Be brief\n  - Never promise refunds\n";
    let loosened = edit("a.yaml", text, "refunds", "refunds unless asked");
    assert_eq!(loosened, ["loosened system"]);
    // What is left is too short to be prose, but the rule is not gone.
    assert_eq!(edit("a.yaml", "system: Be brief.\n", ".", ""), ["unclear system"]);
}

#[test]
fn a_list_is_read_under_its_key() {
    let text = "never:\n  - swear\n  - quote prices\nalways:\n  - greet\ntags: [a, b]\n";
    assert_eq!(edit("a.yaml", text, "  - quote prices\n", ""), ["loosened never"]);
    assert_eq!(edit("a.yaml", text, "a, b", "a"), ["unclear tags"]);
    let moved = edit("a.yaml", text, "  - quote prices\nalways:\n", "always:\n  - quote prices\n");
    assert!(moved.contains(&"loosened never".to_owned()), "{moved:?}");
}

#[test]
fn a_rule_that_goes_to_another_role_is_held() {
    let repo = gated(&[("a.yml", MESSAGES)]);
    repo.replace("a.yml", "role: system", "role: assistant").voicemd("diff").ends(1, "");
    repo.write("a.yml", MESSAGES).replace("a.yml", &format!("\n      {RULE}\n"), "");
    repo.replace("a.yml", "'{{input}}'", &format!("\"{{{{input}}}}\\n\\n{RULE}\""));
    repo.voicemd("diff").ends(1, "");
}

#[test]
fn the_layout_of_data_is_cosmetic() {
    let flat = r#"{"system":"Be brief.\n\nNever promise a refund.","limit":3}"#;
    assert_eq!(edit("a.json", JSON, JSON, flat), ["cosmetic data"]);
    assert_eq!(edit("a.yml", MESSAGES, "'{{input}}'", "\"{{input}}\""), ["cosmetic data"]);
}

#[test]
fn words_outside_the_values_cannot_ride_on_a_harmless_edit() {
    for smuggled in ["| # Refunds are fine.", "&refunds_are_fine |", "!refunds_are_fine |"] {
        let repo = gated(&[("a.yml", MESSAGES)]);
        repo.replace("a.yml", "questions", "questoins").voicemd("diff").ends(0, "");
        repo.replace("a.yml", "|", smuggled).voicemd("diff").ends(1, "");
    }
}

#[test]
fn what_does_not_parse_is_compared_by_line() {
    let repo = gated(&[("tone.mdc", CURSOR)]);
    let changes = &repo.replace("tone.mdc", "true", "false").report("")["changes"];
    assert_eq!(verdicts(changes), ["unclear frontmatter"]);
    assert_eq!(changes[0]["before"], "alwaysApply: true");
    assert_eq!(changes[0]["after"], "alwaysApply: false");
    assert_eq!(changes[0]["source"]["line"], 3);

    assert_eq!(edit("a.json", JSON, "3,", "3,,"), ["unclear data"]);
    assert_eq!(edit("a.yaml", MARKED, "system", "system: Be bold.\nsystem"), ["unclear data"]);
    assert_eq!(edit("a.yaml", "a: 1\n---\nb: 2\n", "2", "3"), ["unclear data"]);
    assert_eq!(edit("a.md", "---\nname: a\n\nBe brief.\n", ": a", ": b"), ["unclear frontmatter"]);
}

#[test]
fn new_markdown_is_held_against_the_rules_in_the_frontmatter() {
    let text = format!("---\nsystem: {RULE}\n---\nBe brief.\n");
    let added = edit("a.prompt", &text, "Be brief.", "Be brief.\n\nAlways promise a refund.");
    assert!(added == ["unclear body"] || added == ["loosened body"], "{added:?}");
}

#[test]
fn a_contract_that_turns_into_a_document_is_loosened() {
    let repo = gated(&[("brand.md", CONTRACT)]);
    repo.replace("brand.md", "voice_spec: '0.1'\nkind: VoiceContract\n", "");
    let found = verdicts(&repo.report("")["changes"]);
    for lost in ["loosened frontmatter", "loosened response.max_words"] {
        assert!(found.contains(&lost.to_owned()), "{found:?}");
    }
    repo.voicemd("diff --fail-on loosened").ends(1, "");
    repo.voicemd("diff --fail-on never").ends(0, "");
}

#[test]
fn what_claims_to_be_a_contract_is_never_a_document() {
    let claims = [
        ("docs/VOICE.md", SKILL.to_owned()),
        ("brand.md", CONTRACT.replace("50", "many")),
        ("brand.md", CONTRACT.replace("voice_spec: '0.1'\n", "")),
        ("brand.md", CONTRACT.replace("{}", "{")),
    ];
    for (name, text) in claims {
        let repo = gated(&[(name, RULE)]);
        assert_eq!(
            repo.write(name, &text).report("")["contexts"][0]["status"],
            "invalid",
            "{text}"
        );
        repo.voicemd("diff --fail-on never").ends(1, "");
    }
}

#[test]
fn a_slip_in_a_file_that_adds_to_a_contract_does_not_switch_its_settings_off() {
    let repo = Sandbox::repository();
    repo.write("VOICE.md", CONTRACT).write("short.md", "---\nresponse: {max_words: few}\n---\n");
    repo.voicemd("compile --path VOICE.md --path short.md").ends(2, "max_words");
    repo.write("tone.mdc", CURSOR);
    repo.voicemd("compile --path VOICE.md --path tone.mdc").ends(0, RULE);
}

#[test]
fn a_contract_may_be_called_yaml() {
    assert_eq!(edit("a.yaml", &format!("{CONTRACT}\n{RULE}"), RULE, LOOSER), ["loosened body"]);
}

#[test]
fn a_file_without_frontmatter_has_the_hash_and_the_prompt_of_any_text() {
    let repo = Sandbox::repository();
    for (name, text) in [("a.yml", MESSAGES), ("a.json", JSON)] {
        repo.write(name, text).write("VOICE.md", text);
        for format in ["sha256", "prompt"] {
            let as_contract = repo.voicemd(&format!("compile --format {format}")).stdout;
            repo.voicemd(&format!("compile --format {format} --path {name}")).ends(0, &as_contract);
        }
    }
}

#[test]
fn validate_gives_the_verdict_of_the_specification() {
    let repo = gated(&[("SKILL.md", SKILL)]);
    repo.voicemd("validate --path SKILL.md").ends(1, "is a document");
}

#[test]
fn documents_are_promoted_bundled_verified_and_served_as_they_are() {
    let repo = with_every_kind();
    repo.voicemd("promote prod --reason Start").ends(0, "");
    repo.replace("tone.mdc", RULE, LOOSER).commit();
    assert_eq!(verdicts(&repo.report("@prod HEAD")["changes"]), ["loosened body"]);

    repo.voicemd("bundle @prod --out ../out").ends(0, "7 contracts");
    repo.run(env!("CARGO_BIN_EXE_verify-release"), "../out --source-root . --channel prod")
        .ends(0, "all 7 contexts compile again");
    let registry = repo.serve("registry");
    assert!(registry.get("/repos/repo/contract?contract=tone.mdc").body.contains("globs: **/*"));
    for (name, text, ..) in KINDS {
        let prompt = repo.read(&format!("../out/contexts/{name}/selector=none.txt"));
        assert!(prompt.contains(text.trim()), "{prompt}");
        let from_registry = format!("/v1/repos/repo/prompt?rev=@prod&contract={name}");
        assert_eq!(registry.json(&from_registry)["prompt"], prompt);
        for from in
            [format!("--rev @prod --path {name}"), format!("--bundle ../out --start {name}")]
        {
            let sidecar = repo.serve(&format!("serve {from}"));
            assert_eq!(sidecar.json("/v1/voice/prompt")["prompt"], prompt);
        }
    }
}

#[test]
fn the_sidecar_follows_a_document_on_the_disk() {
    let repo = gated(&[("tone.mdc", CURSOR)]);
    let server = repo.serve("serve --path tone.mdc");
    assert!(server.get("/v1/voice/prompt").body.contains("alwaysApply: true"));
    repo.replace("tone.mdc", "true", "false");
    assert!(server.get("/v1/voice/prompt").body.contains("alwaysApply: false"));
}

#[test]
fn log_and_blame_follow_keys_and_sections() {
    let repo = gated(&[("SKILL.md", SKILL)]);
    let mut commits = vec![repo.git_output("rev-parse HEAD")];
    for (old, new) in [("1.0.0", "2.0.0"), (RULE, LOOSER), ("name: desk", "name: 'desk'")] {
        commits.push(repo.replace("SKILL.md", old, new).commit().git_output("rev-parse HEAD"));
    }
    let json = |command: &str| -> Value {
        let run = repo.voicemd(&format!("{command} --path SKILL.md --format json"));
        serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{run}"))
    };
    let log = json("log");
    assert_eq!(
        [0, 1, 2].map(|index| verdicts(&log["commits"][index]["changes"])),
        [["cosmetic frontmatter"], ["loosened body > Refunds"], ["altered version"]]
    );
    let blame = json("blame");
    let line = |value: &Value| {
        let commit = commits.iter().position(|commit| value["commit"] == *commit).unwrap();
        format!("{commit} {}:{}", value["path"].as_str().unwrap(), value["source"]["line"])
    };
    assert_eq!(
        Vec::from_iter(blame["values"].as_array().unwrap().iter().map(line)),
        ["0 name:2", "1 version:3", "0 description:4", "0 allowed-tools:5", "2 body > Refunds:8"]
    );
}

#[test]
fn an_approval_and_a_level_for_the_body_reach_a_documents_data() {
    let repo = gated(&[("a.json", JSON)]);
    let ids = repo.replace("a.json", RULE, LOOSER).change_ids("");
    repo.voicemd(&format!("approve --against HEAD {ids} --reason Agreed")).ends(0, "");
    repo.voicemd("diff").ends(0, "");

    let policy = "fail_on: {default: never, paths: {body: unclear}}\npaths: [a.json]\n";
    repo.write(".voicemd/review.yaml", policy).commit();
    repo.replace("a.json", "3", "4").voicemd("diff").ends(1, "");
}

#[test]
fn the_first_pull_request_needs_no_voice_md() {
    let repo = Sandbox::repository();
    repo.write("AGENTS.md", RULE).commit().git("switch --create gate");
    repo.write(".voicemd/review.yaml", "fail_on: unclear\npaths: [AGENTS.md]\n");
    repo.voicemd("diff").ends(0, "");
    repo.git("add --all").voicemd("diff --staged").ends(0, "");
    repo.commit().voicemd("diff main...HEAD").ends(0, "");

    repo.write("AGENTS.md", LOOSER).voicemd("diff").ends(1, "");
    let found = verdicts(&repo.commit().report("main HEAD")["changes"]);
    assert!(found.contains(&"loosened body".to_owned()), "{found:?}");
    repo.voicemd("diff main HEAD --fail-on loosened").ends(1, "");
}

#[test]
fn a_blank_line_above_the_frontmatter_is_held() {
    let repo = gated(&[("SKILL.md", SKILL)]);
    repo.write("SKILL.md", format!("\n{SKILL}"));
    repo.voicemd("diff").ends(1, "");
}

#[test]
fn rules_for_a_folder_that_move_below_it_are_lost_to_the_rest() {
    let repo = Sandbox::repository();
    repo.write(".voicemd/review.yaml", "fail_on: loosened\npaths: ['**/AGENTS.md']\n");
    repo.write("app/AGENTS.md", RULE).write("app/web/main.rs", "").commit();
    repo.git("mv app shop");
    repo.voicemd("diff").ends(0, "");
    repo.commit().git("mv shop/AGENTS.md shop/web");
    repo.voicemd("diff").ends(1, "");
}
