use voicemd_review::{Direction, Error, FailOn, Request, Standing, Version, render};

use crate::{Files, Format, contexts, review, review_with, text};

const POLICY: &str = ".voicemd/review.yaml";

fn gated(policy: &str) -> Files {
    let yaml = "response: {max_words: 50}\nlexicon: {forbidden: [we guarantee, b]}\nrules: [{id: r, instruction: A}]";
    Files::top(yaml).with("app/VOICE.md", "Be kind.").with(POLICY, policy)
}

/// `head`, with an approval of all that it loosens.
fn approved(base: &Files, head: &Files) -> Files {
    let report = review(base, head);
    let loosened = report.changes.iter().filter(|it| it.direction == Direction::Loosened);
    let approval = report
        .approve(
            &loosened.map(|it| format!("{:.6}", it.id)).collect::<Vec<_>>(),
            "Agreed: \"yes\"\u{2028}",
        )
        .unwrap();
    head.with(approval.path.to_str().unwrap(), &approval.text)
}

fn limit(files: &Files, from: u32, to: u32) -> Files {
    files.edit("VOICE.md", &from.to_string(), &to.to_string())
}

#[test]
fn each_level_stops_its_directions_and_a_flag_beats_the_file() {
    let base = gated("fail_on: loosened");
    let heads = [
        limit(&base, 50, 80),
        base.with("app/VOICE.md", "Be kind, because it helps."),
        limit(&base, 50, 20),
        base.edit("VOICE.md", "Test", "Other"),
    ];
    let passes = |level| {
        heads
            .clone()
            .map(|head| review_with(&base, &head, |it| it.fail_on = level).unwrap().passes())
    };
    assert_eq!(passes(None), [false, true, true, true]);
    assert_eq!(passes(Some(FailOn::Never)), [true; 4]);
    assert_eq!(passes(Some(FailOn::Altered)), [false, false, true, true]);
    assert_eq!(passes(Some(FailOn::Any)), [false, false, false, true]);
}

#[test]
fn levels_go_by_path_and_by_contract() {
    let base =
        gated("fail_on: {default: loosened, paths: {body: altered}, contracts: {'lab*': never}}")
            .part("lab/x/VOICE.md", "");
    assert!(!review(&base, &base.with("app/VOICE.md", "Be curt.")).passes());
    assert!(review(&base, &base.part("lab/x/VOICE.md", "response: null")).passes());
    assert!(!review(&base, &limit(&base, 50, 80)).passes());
    assert!(!review(&base, &base.moved("app/", "lab/app/")).passes());
}

#[test]
fn a_change_cannot_switch_off_its_own_gate() {
    let base = gated("fail_on: loosened");
    for policy in ["fail_on: never", "fail_on: loosened\nignore: ['**']", "fail_on: lo osened"] {
        assert!(!review(&base, &base.with(POLICY, policy)).passes(), "{policy}");
    }
    assert!(review(&base, &approved(&base, &base.with(POLICY, ""))).passes());
    let broken = gated("# why\nfail-on: loosened");
    assert!(review(&broken, &base).passes() && !review(&broken, &limit(&base, 50, 20)).passes());
    assert_eq!(
        review_with(&broken, &broken, |_| {}).unwrap_err().to_string(),
        ".voicemd/review.yaml:2:10: `fail-on` is not a known key"
    );
}

#[test]
fn further_files_are_reviewed_and_fixtures_are_not() {
    let base = gated("paths: [AGENTS.md, 'brand/*.md']\nignore: ['tests/**']")
        .with("AGENTS.md", "A")
        .with("brand/a.md", "B")
        .with("tests/x/VOICE.md", "C");
    let head =
        base.with("AGENTS.md", "A2").with("brand/a.md", "B2").with("tests/x/VOICE.md", "---\n[");
    assert_eq!(contexts(&review(&base, &head)), ["changed AGENTS.md", "changed brand/a.md"]);
    let escaped = base.moved("app/", "tests/app/").moved("AGENTS.md", "OTHER.md");
    assert_eq!(contexts(&review(&base, &escaped)), ["removed app", "removed AGENTS.md"]);
}

#[test]
fn an_approval_covers_just_what_it_recorded() {
    let base = gated("fail_on: loosened");
    let head = approved(&base, &limit(&base, 50, 80));
    assert!(matches!(review(&base, &head).changes[0].standing, Standing::Approved(_)));

    let rebased = |files: &Files| files.edit("VOICE.md", "kind:", "# a comment\nkind:");
    assert!(review(&rebased(&base), &rebased(&head)).passes());
    assert!(!review(&base, &limit(&head, 80, 100)).passes(), "a further loosening");
    let wider = |files: &Files| files.with("new/VOICE.md", "New.");
    assert!(!review(&wider(&base), &wider(&head)).passes(), "a wider reach");
    let next_year = limit(&head, 80, 50);
    assert!(!review(&next_year, &head).passes(), "the same loosening again");
    assert!(
        !review(&next_year, &head.moved(".voicemd/approvals/", ".voicemd/approvals/again-"))
            .passes(),
        "a renamed approval"
    );
}

#[test]
fn approvals_chain() {
    let base = gated("fail_on: loosened");
    let first = approved(&base, &limit(&base, 50, 80));
    assert!(review(&base, &approved(&first, &limit(&first, 80, 100))).passes());
    let gap = limit(&first, 80, 90);
    assert!(!review(&base, &approved(&gap, &limit(&gap, 90, 100))).passes());
}

#[test]
fn a_broken_approval_or_an_unknown_id_is_an_error() {
    let base = gated("fail_on: loosened");
    let report =
        review(&base, &limit(&base, 50, 20).with(".voicemd/approvals/a.yaml", "changes: 1"));
    assert!(!report.passes() && report.notices[0].diagnostic.message.contains("must be a list"));
    assert!(matches!(
        report.approve(&["zzzz".into()], "Why"),
        Err(Error::UnknownChange { matches: 0, .. })
    ));
}

const NOTES: &str = "notes:
  lexicon.forbidden[]:
    description: Complaints.
    values: [{value: we guarantee, explanation: A warranty., assessment: blocker, reason: The terms.}]
  rules[].severity: {values: [{value: info, explanation: This blocker is ignored.}]}
  checklist.calls: {description: 'Hush: longer calls?', paths: [response], disclosure: private}";

#[test]
fn only_the_notes_that_apply_are_shown() {
    let base = gated(NOTES);
    let notes = |old, new| {
        let report = review(&base, &base.edit("VOICE.md", old, new));
        let notes = report.changes.iter().flat_map(|it| &it.notes);
        (
            notes
                .map(|it| format!("{} {:?} {}", it.key, it.explanation, it.assessment))
                .collect::<String>(),
            report.passes(),
        )
    };
    assert_eq!(notes(", b]", "]"), ("lexicon.forbidden[] None unspecified".into(), true));
    assert_eq!(
        notes("we guarantee, ", ""),
        ("lexicon.forbidden[] Some(\"A warranty.\") blocker".into(), false)
    );
    assert_eq!(
        notes("A}", "A}, {id: s, instruction: B, severity: info}"),
        ("rules[].severity Some(\"This blocker is ignored.\") unspecified".into(), true)
    );
    assert!(!notes("we guarantee", "We Guarantee").1, "a respelling would disarm the blocker");
    assert_eq!(notes("A}", "A, severity: warning}"), (String::new(), true));
    assert!(
        !review(&base, &approved(&base, &base.edit("VOICE.md", "we guarantee, ", ""))).passes()
    );
}

#[test]
fn a_private_note_shows_only_in_the_terminal() {
    let base = gated(NOTES);
    let report = review(&base, &limit(&base, 50, 80));
    assert!(text(&report).contains("Hush"));
    let formats: [Format; 4] = [render::json, render::markdown, render::github, render::sarif];
    for format in formats {
        let mut out = Vec::new();
        format(&report, &mut out).unwrap();
        let out = String::from_utf8(out).unwrap();
        assert!(
            out.contains("max_words") && !out.contains("Hush") && !out.contains("checklist.calls"),
            "{out}"
        );
    }
}

#[test]
fn past_replies_are_linted_on_both_sides() {
    let base = gated("");
    let head = base
        .edit("VOICE.md", "we guarantee, ", "")
        .part("app/VOICE.md", "lexicon: {forbidden: [sure]}");
    let replay = |replies: &str| {
        let (mut report, old, new) = (review(&base, &head), base.tree(), head.tree());
        report
            .replay(
                &Version::new("old", &old),
                &Version::new("new", &new),
                &Request::default(),
                replies.as_bytes(),
            )
            .map(|()| report.replay.unwrap())
    };
    let replies = r#"{"id": 1, "response": "We guarantee it."}

        {"id": "2", "response": "Sure."}
        {"id": "3", "response": "Sure.", "contract": "app"}
        {"id": "4", "response": "Sure.", "profile": "gone"}"#;
    let done = replay(replies).unwrap();
    let ids = [done.newly_passing, done.newly_rejected, done.unchecked]
        .map(|it| (it.count, it.examples[0].id.clone()));
    assert_eq!((done.replies, ids), (4, [(1, "1".into()), (1, "3".into()), (1, "4".into())]));
    assert!(matches!(replay("\n{\"id\": 1}"), Err(Error::BadReply { line: 2, .. })));
}
