//! The entries of review.yaml hold on to what they name, and say so if they name nothing.

use voicemd_review::{Report, Standing, render};

use crate::{Files, Format, changes, review};

const POLICY: &str = ".voicemd/review.yaml";
const BODY: &str = "## Legal\n\nNever promise a refund.\n\nCite the policy.\n\n### Fees\n\nName each fee.\n\n## Other\n\nBe kind.\n";
const LEVEL: &str = "fail_on: {paths: {'body > Legal': loosened}}";
const BLOCKER: &str = "notes: {'body > Legal': {assessment: blocker}}";

fn guarded(policy: &str) -> Files {
    Files::default().with("VOICE.md", BODY).with("app/VOICE.md", "Be brief.").with(POLICY, policy)
}

fn weakenings(report: &Report) -> Vec<String> {
    let found = report.changes.iter().filter(|change| change.rule.id == "gate-weakened");
    let line = |change: &voicemd_review::Change| {
        assert_eq!(change.standing, Standing::NeedsApproval);
        let [old, new] = [&change.before, &change.after]
            .map(|value| value.as_ref().and_then(|value| value.as_text()).unwrap_or("gone"));
        format!("{old} → {new}")
    };
    found.map(line).collect()
}

#[test]
fn an_edit_is_held_by_the_heading_that_it_had() {
    for (policy, standing) in [(LEVEL, Standing::NeedsApproval), (BLOCKER, Standing::Blocked)] {
        let base = guarded(policy);
        let edits = [
            ("Never promise", "Always promise"),
            ("Never promise a refund.\n\n", ""),
            ("a refund.", "a refund, unless the customer insists."),
        ];
        for heading in ["## Compliance", "# Guide\n\n## Legal", "## legal", "## **Legal**"] {
            for (old, new) in edits {
                let head = base.edit("VOICE.md", "## Legal", heading).edit("VOICE.md", old, new);
                let report = review(&base, &head);
                let edit = report.changes.iter().find(|change| {
                    let before = change.before.as_ref().and_then(|value| value.as_text());
                    before == Some("Never promise a refund.")
                });
                assert_eq!(edit.unwrap().standing, standing, "{}", changes(&report));
            }
        }
    }
}

#[test]
fn text_that_leaves_its_entry_weakens_the_gate() {
    let base = guarded(LEVEL);
    let lost = |head: Files| weakenings(&review(&base, &head));
    let edit = |old, new| base.edit("VOICE.md", old, new);
    assert_eq!(lost(edit("Legal", "Law")), ["loosened in body > Legal → never in body > Law"]);
    assert_eq!(
        lost(edit("## Legal", "# Guide\n\n## Legal")),
        ["loosened in body > Legal → never in body > Guide > Legal"]
    );
    assert_eq!(
        lost(edit("### Fees", "## Fees")),
        ["loosened in body > Legal > Fees → never in body > Fees"]
    );
    assert_eq!(
        lost(edit("Cite the policy.\n\n", "").edit(
            "VOICE.md",
            "kind.\n",
            "kind.\n\n- Cite the policy.\n"
        )),
        ["loosened in body > Legal → never in body > Other"]
    );
    assert_eq!(
        lost(base.with("VOICE.md", "## Other\n\nBe kind.\n")),
        ["loosened in body > Legal → gone"]
    );

    let still_guarded =
        [("Fees", "Charges"), ("Other", "Manners"), ("### Fees\n\nName each fee.\n\n", "")];
    for (old, new) in still_guarded {
        assert_eq!(lost(edit(old, new)), [""; 0]);
    }
    assert_eq!(lost(base.moved("app/", "shop/")), [""; 0]);
}

#[test]
fn so_does_text_that_leaves_a_blocker_or_enters_an_exemption() {
    let lost = |policy, old, new| {
        let base = guarded(policy);
        weakenings(&review(&base, &base.edit("VOICE.md", old, new)))
    };
    assert_eq!(
        lost(BLOCKER, "## Legal", "# Guide\n\n## Legal"),
        ["blocker on body > Legal → none on body > Guide > Legal"]
    );
    let exempt = "fail_on: {default: loosened, paths: {'body > Drafts': never}}";
    assert_eq!(
        lost(exempt, "Other", "Drafts"),
        ["loosened in body > Other → never in body > Drafts"]
    );
}

#[test]
fn a_weakening_by_renaming_can_be_approved() {
    let base = guarded(LEVEL);
    let head = base.edit("VOICE.md", "Legal", "Law");
    let report = review(&base, &head);
    let held = report.changes.iter().filter(|change| change.standing.fails());
    let ids: Vec<_> = held.map(|change| change.id.to_string()).collect();
    let approval = report.approve(&ids, "The entry follows").unwrap();
    assert!(!report.passes());
    assert!(review(&base, &head.with(approval.path.to_str().unwrap(), &approval.text)).passes());
}

const RULES: &str = "rules: [{id: refunds, pattern: refund, assert: must_not_match, message: No}]";

#[test]
fn an_id_and_a_key_of_a_document_are_followed_too() {
    let base =
        Files::top(RULES).with(POLICY, "fail_on: {paths: {'rules[refunds].severity': loosened}}");
    assert_eq!(
        weakenings(&review(&base, &base.edit("VOICE.md", "refunds", "money"))),
        ["loosened in rules[refunds] → never in rules[money]"]
    );
    let base = Files::default()
        .with("bot.yaml", "legal: Never promise a refund.\nmodel: small\n")
        .with(POLICY, "paths: [bot.yaml]\nfail_on: {paths: {legal: loosened}}");
    let lost = |old, new| weakenings(&review(&base, &base.edit("bot.yaml", old, new)));
    assert_eq!(lost("legal", "law"), ["loosened in legal → gone"]);
    assert_eq!(lost("model", "engine"), [""; 0]);
}

#[test]
fn removing_the_whole_is_held_by_the_entry_for_a_part() {
    let passes = |fail_on: &str, edit: fn(&Files) -> Files| {
        let base = Files::top(&format!("{RULES}\ntones: {{calm: {{response: {{max_words: 9}}}}}}"))
            .part("app/VOICE.md", "response: {max_words: 5}")
            .with(POLICY, &format!("fail_on: {fail_on}"));
        review(&base, &edit(&base)).passes()
    };
    let wholes: [fn(&Files) -> Files; 2] = [
        |files| files.moved("app/VOICE.md", "app/OLD.md"),
        |files| files.edit("VOICE.md", "tones: {calm: {response: {max_words: 9}}}", ""),
    ];
    for whole in wholes {
        assert!(passes("never", whole) && !passes("{paths: {response: loosened}}", whole));
    }
    let rule = |files: &Files| files.edit("VOICE.md", RULES, "");
    assert!(passes("{paths: {response: loosened}}", rule));
    assert!(!passes("{paths: {'rules[refunds].severity': loosened}}", rule));
    assert!(!passes("{default: loosened, paths: {'rules[].message': never}}", rule));
}

/// A review with no change, under `policy`.
fn unchanged(policy: &str) -> Report {
    let settings = "surfaces: {spoken: {x-pace: slow}}\nprofiles: {call: {surface: spoken}}";
    let files = Files::top(&format!("{RULES}\n{settings}"))
        .with("apps/legal/VOICE.md", "# Guide\n\n## Legal\n\nBe exact.")
        .with("fixtures/VOICE.md", "## Fixture")
        .with("bot.yaml", "messages: [{role: system, content: Be kind.}]")
        .with(POLICY, &format!("{policy}\nignore: [fixtures]"));
    review(&files, &files)
}

fn idle(policy: &str) -> Vec<String> {
    let notices = unchanged(policy).notices.into_iter().map(|notice| notice.diagnostic);
    let idle = notices.filter(|warning| warning.code == "idle-review-entry" && !warning.is_error());
    idle.map(|warning| format!("{}; {}", warning.message, warning.help)).collect()
}

#[test]
fn a_path_that_matches_nothing_gets_a_warning() {
    let uses = |path: &str| {
        [
            format!("paths: [bot.yaml]\nfail_on: {{paths: {{'{path}': any}}}}"),
            format!("paths: [bot.yaml]\nnotes: {{'{path}': {{assessment: blocker}}}}"),
            format!("paths: [bot.yaml]\nnotes: {{checklist.a: {{paths: ['{path}']}}}}"),
        ]
    };
    for (path, words) in [
        ("surfaces.spoken.response.max_words", "write `response.max_words`"),
        ("profiles.call.overrides.lexicon", "write `lexicon`"),
        ("responses.max_words", "did you mean `response`?"),
        ("rules[refunds].sevrity", "did you mean `severity`?"),
        ("rules.severity", "no contract has this path"),
        ("rules[refund]", "no contract has this path"),
        ("lexicon.forbidden[we guarantee]", "no contract has this path"),
        ("profiles.cal.surface", "no contract has this path"),
        ("messages[user]", "no contract has this path"),
        ("body > Legal", "did you mean `body > Guide > Legal`?"),
        ("body > Fixture", "no contract has this heading"),
    ] {
        for policy in uses(path) {
            let found = idle(&policy);
            assert!(found.len() == 1 && found[0].contains(words), "{policy}: {found:?}");
        }
    }
    let sound = [
        "body",
        "body > Guide > Legal",
        "speech.avoid[]",
        "rules[].severity",
        "rules[refunds].severity",
        "profiles.call.tone",
        "x-pace",
        "metadata.owner",
        "messages[system].content",
    ];
    for policy in sound.into_iter().flat_map(uses) {
        assert_eq!(idle(&policy), [""; 0]);
    }
}

#[test]
fn so_does_a_folder_or_a_file_that_is_not_reviewed() {
    let counts = [
        "fail_on: {contracts: {apps/lgeal: any, fixtures: any, /apps: any}}",
        "paths: [bots.yaml, apps]",
        "fail_on: {paths: {surfaces.spoken: any}}",
        "fail_on: {contracts: {apps: any, 'apps/*': any, .: any, later: never}}\npaths: ['./*.yaml']",
    ];
    assert_eq!(counts.map(|policy| idle(policy).len()), [3, 2, 1, 0]);
}

#[test]
fn the_warning_does_not_give_a_private_note_away() {
    let report = unchanged("notes: {'body > Merger': {description: A, disclosure: private}}");
    let formats: [Format; 4] = [render::json, render::markdown, render::github, render::sarif];
    for format in formats {
        let mut out = Vec::new();
        format(&report, &mut out).unwrap();
        let out = String::from_utf8(out).unwrap();
        assert!(out.contains("private note") && !out.contains("Merger"), "{out}");
    }
}
