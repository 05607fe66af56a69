//! The commands that the reference has.

use insta::assert_snapshot;

use crate::sandbox::{CONTRACT, Sandbox};

fn with(text: &str) -> Sandbox {
    Sandbox::new().write("VOICE.md", text).clone()
}

#[test]
fn the_templates_pass_their_own_checks() {
    let spoken = &["spoken", "nemotron_voicechat"][..];
    for (mode, profiles) in [
        ("full", &["spoken", "executive_brief", "voicechat", "nemotron_voicechat"][..]),
        ("spoken", spoken),
    ] {
        let here = Sandbox::new();
        assert_eq!(here.voicemd(&format!("init --mode {mode}")).stdout, "$TOP/repo/VOICE.md\n");
        assert_eq!(
            here.voicemd("validate --strict").stdout,
            "conformance: L3-testable\nsource: $TOP/repo/VOICE.md\n"
        );
        let tests = here.voicemd("test");
        assert!(tests.code == 0 && tests.stdout.starts_with("PASS "), "{tests}");
        for profile in profiles {
            let prompt = here.voicemd(&format!("compile --profile {profile}"));
            assert!(prompt.code == 0 && !prompt.stdout.contains("truncated"), "{prompt}");
        }
    }
}

#[test]
fn init_replaces_a_file_only_when_forced() {
    let here = with("Mine.");
    assert_eq!((here.voicemd("init").code, here.read("VOICE.md")), (2, "Mine.".into()));
    assert_eq!(here.voicemd("init --force --output .").code, 0);
    assert!(here.voicemd("validate").stdout.starts_with("conformance: L0-plain"));
}

#[test]
fn validate_shows_the_line_and_the_cure() {
    assert_snapshot!(with(&CONTRACT.replace("'0.1'", "0.1").replace("spoken: {}", "spoken: {surface: spoken}")).voicemd("validate"), @r#"
    conformance: nonconforming
    source: $TOP/repo/VOICE.md
    error: `voice_spec` must be the text "0.1", not the number 0.1
     --> VOICE.md:2:13
      |
    2 | voice_spec: 0.1
      |             ^^^
      |
      = help: write `voice_spec: "0.1"`, with the quotes
    error: the surface `spoken` is not defined
      --> VOICE.md:10:21
       |
    10 |   spoken: {surface: spoken}
       |                     ^^^^^^
       |
       = help: add this line to the frontmatter: `surfaces: {spoken: {}}`
    [exit 1]
    "#);
}

#[test]
fn broken_yaml_is_not_a_verdict() {
    assert_snapshot!(with(&CONTRACT.replace("Test", "Test: one")).voicemd("validate"), @"
    [stderr]
    error: this is not valid YAML: mapping values are not allowed in this context
     --> VOICE.md:4:11
      |
    4 | name: Test: one
      |           ^
      |
      = help: put a text that contains `: ` in quotes; if this is a key, line it up with its siblings
    [exit 2]
    ");
}

#[test]
fn an_unknown_profile_lists_the_known_ones() {
    assert_snapshot!(with(&CONTRACT.replace("  spoken: {}", "  spoken: {}\n  brief: {}")).voicemd("compile --prof spokn"), @"
    [stderr]
    error: the contract has no profile `spokn`
     |
     = help: did you mean `spoken`? its profiles are `spoken`, `brief`
    [exit 2]
    ");
}

#[test]
fn compile_writes_what_it_would_print() {
    let here = with(CONTRACT);
    assert_eq!(
        here.voicemd("compile --format json -o out/voice.json").stdout,
        "$TOP/repo/out/voice.json\n"
    );
    assert_eq!(here.read("out/voice.json"), here.voicemd("compile --format json").stdout);
    assert_eq!(here.voicemd("compile --max-chars 255 -o out/voice.json").code, 2);
    assert!(here.read("out/voice.json").starts_with("{\n  \"active\""));
}

#[test]
fn an_empty_overlay_is_compiled_as_the_reference_does_but_with_a_warning() {
    let run = with(&CONTRACT.replace("profiles:", "surfaces:\n  phone:\nprofiles:"))
        .voicemd("compile --surface phone");
    assert!(
        run.code == 0
            && !run.stdout.contains("max words")
            && run.stderr.contains("drops every setting"),
        "{run}"
    );
}

#[test]
fn lint_reads_a_flag_a_file_or_standard_input() {
    let here = with(CONTRACT).write("reply.txt", "We guarantee it.").clone();
    let runs = [
        here.voicemd("lint --text -5"),
        here.voicemd("lint --file reply.txt"),
        here.stdin("WE GUARANTEE").voicemd("lint --json"),
    ];
    assert_snapshot!(runs.map(|run| run.to_string()).concat(), @r#"
    PASS
    [exit 0]
    error: lexicon.forbidden: Forbidden phrase found: we guarantee [We guarantee]
    [exit 1]
    [
      {
        "rule_id": "lexicon.forbidden",
        "severity": "error",
        "message": "Forbidden phrase found: we guarantee",
        "evidence": "WE GUARANTEE"
      }
    ]
    [exit 1]
    "#);
}

#[test]
fn test_takes_responses_and_fails_on_a_skip() {
    let here = with(&CONTRACT.replace(
        "profiles:",
        "tests: [{id: t, prompt: Hi, assertions: {max_words: 1}}]\nprofiles:",
    ));
    here.write("good.jsonl", "\u{feff}{\"id\": \"t\", \"output\": \"Hello there\"}\r\n\r\n")
        .write("bad.jsonl", "\n{\"id\": \"t\"}");
    let runs = ["", "--allow-skips", "--responses good.jsonl", "--responses bad.jsonl"];
    assert_snapshot!(runs.map(|flags| here.voicemd(&format!("test {flags}")).to_string()).concat(), @r#"
    SKIP t: no response supplied
    [exit 1]
    SKIP t: no response supplied
    [exit 0]
    FAIL t: 2 words exceeds 1
    [exit 1]
    [stderr]
    error: bad.jsonl:2: `response` is missing, or is not a string
     |
     = help: write one object a line, such as {"id": "greeting", "response": "Hello."}
    [exit 2]
    "#);
}
