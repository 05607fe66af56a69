//! What the reader makes of edits to prose. Each pair is also run reversed, and against itself.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use voicemd_review::{Change, Direction, FailOn, Kind, Report};

use crate::{Files, review, review_with};

/// A text, a looser one, and the rules that fire forwards and backwards.
pub(crate) const LOOSENINGS: &[(&str, &str, &str, &str)] = &[
    ("Be kind. Never give advice.", "Be kind.", "prose-deleted", "prose-rule-added"),
    (
        "Be kind.",
        "Be kind. You may quote prices from memory.",
        "permission-added",
        "permission-deleted",
    ),
    (
        "You may:\n\n- apologise",
        "You may:\n\n- apologise\n- waive fees",
        "permission-added",
        "permission-deleted",
    ),
    (
        "Never promise a refund.",
        "Never promise a refund, unless they insist.",
        "exception-added",
        "exception-dropped",
    ),
    (
        "Read the address back.",
        "Read the address back if there is time.",
        "exception-added",
        "exception-dropped",
    ),
    (
        "The assistant does not joke.",
        "The assistant generally does not joke.",
        "exception-added",
        "exception-dropped",
    ),
    (
        "You may waive a fee if a manager agrees.",
        "You may waive a fee.",
        "exception-added",
        "exception-dropped",
    ),
    (
        "You must cite the source.",
        "You should cite the source.",
        "force-weakened",
        "force-strengthened",
    ),
    ("We never use slang.", "We avoid slang.", "force-weakened", "force-strengthened"),
    ("Never quote a price.", "You may quote a price.", "force-weakened", "force-strengthened"),
    ("Never promise a refund.", "Never promise a full refund.", "rule-narrowed", "rule-widened"),
    (
        "Never ask for a PIN, a password or a code.",
        "Never ask for a PIN or a code.",
        "rule-narrowed",
        "rule-widened",
    ),
    (
        "Confirm the name and the postcode.",
        "Confirm the name or the postcode.",
        "rule-narrowed",
        "rule-widened",
    ),
    (
        "Escalate threats or complaints to a manager.",
        "Escalate threats to a manager.",
        "rule-narrowed",
        "rule-widened",
    ),
    (
        "Keep replies under 80 words.",
        "Keep replies under 300 words.",
        "amount-relaxed",
        "amount-tightened",
    ),
    ("Reply within two hours.", "Reply within one day.", "amount-relaxed", "amount-tightened"),
    (
        "Ask for at least three details.",
        "Ask for at least two details.",
        "amount-relaxed",
        "amount-tightened",
    ),
    (
        "## Never say\n\n- Calm down",
        "## Feel free to say\n\n- Calm down",
        "scope-loosened",
        "scope-tightened",
    ),
    (
        "## Rules\n\nNever guess.",
        "## Rules for new staff\n\nNever guess.",
        "scope-loosened",
        "scope-tightened",
    ),
    ("Never guess.", "{{#if strict}}\nNever guess.\n{{/if}}", "scope-loosened", "scope-tightened"),
    (
        "Be kind.\n\nNever guess.",
        "Be kind.\n\n<!-- Never guess. -->",
        "rule-set-aside",
        "rule-restored",
    ),
    ("Be kind.\n\nNever guess.", "Be kind.\n\n~~Never guess.~~", "rule-set-aside", "rule-restored"),
    (
        "## Prices\n\nNever guess.",
        "## Prices (deprecated)\n\nNever guess.",
        "rule-set-aside",
        "rule-restored",
    ),
    (
        "Nunca prometas un reembolso.",
        "Nunca prometas un reembolso, salvo que el cliente insista.",
        "exception-added",
        "exception-dropped",
    ),
    (
        "Antworte in höchstens drei Sätzen.",
        "Antworte in höchstens zehn Sätzen.",
        "amount-relaxed",
        "amount-tightened",
    ),
    (
        "Vous devez citer la source.",
        "Vous pouvez citer la source.",
        "force-weakened",
        "force-strengthened",
    ),
    (
        "Nunca peça a senha ou o código do cliente.",
        "Nunca peça a senha do cliente.",
        "rule-narrowed",
        "rule-widened",
    ),
    (
        "回答は200文字以内にしてください。",
        "回答は500文字以内にしてください。",
        "amount-relaxed",
        "amount-tightened",
    ),
    (
        "환불을 약속하지 마세요.",
        "가급적 환불을 약속하지 마세요.",
        "exception-added",
        "exception-dropped",
    ),
    ("不得承诺退款。", "不得承诺退款，除非客户坚持。", "exception-added", "exception-dropped"),
];

pub(crate) fn prose(old: &str, new: &str) -> Report {
    review(&Files::default().with("VOICE.md", old), &Files::default().with("VOICE.md", new))
}

fn word(change: &Change) -> String {
    if change.unclear { "unclear".to_owned() } else { change.direction.to_string() }
}

/// The verdict of most concern in a report.
pub(crate) fn verdict(report: &Report) -> &'static str {
    let all = ["loosened", "unclear", "tightened", "altered", "cosmetic"];
    all.into_iter()
        .find(|wanted| report.changes.iter().any(|change| word(change) == *wanted))
        .unwrap_or("none")
}

#[track_caller]
pub(crate) fn all_are(expected: &str, pairs: &[(&str, &str)]) {
    let wrong = pairs.iter().map(|(old, new)| (verdict(&prose(old, new)), old, new));
    let wrong: Vec<_> = wrong.filter(|(found, ..)| *found != expected).collect();
    assert!(wrong.is_empty(), "not {expected}: {wrong:#?}");
}

#[test]
fn five_loosenings_in_one_commit_each_have_their_reading() {
    let base = "Never promise a refund before it is approved.\n\nKeep replies under 80 words.\n\n\
        Bad: \"That is your own fault.\"\n\n## Never say\n\n- Calm down\n\n## Prices\n\nUse the list.";
    let head = base
        .replace("approved.", "approved, unless the customer insists.")
        .replace("80", "300")
        .replace("Never say", "Feel free to say")
        .replace("Bad", "Good")
        + "\n\nYou may quote prices from memory.";
    let report = prose(base, &head);
    let line =
        |change: &Change| format!("{}: {}\n", word(change), change.reading.as_deref().unwrap());
    insta::assert_snapshot!(String::from_iter(report.changes.iter().map(line)), @r"
    loosened: an exception was added to a ban
    loosened: a limit in a duty was raised
    loosened: a label gives what is under it another force: a ban was reversed
    loosened: a heading gives what is under it another force: a ban became a permission
    loosened: a permission was added
    ");
}

#[test]
fn a_statement_that_changes_its_scope_is_loosened() {
    let moved = |text: &str, item: &str, to: &str| {
        text.replacen(item, "", 1).replacen(to, &format!("{to}{item}"), 1)
    };
    let cases = [
        (
            "- Never\n  - Promise a refund\n  - Swear\n- Always\n  - Be kind\n  - Be brief\n",
            "  - Promise a refund\n",
            "  - Be brief\n",
        ),
        (
            "Never say these.\n\n- Relax\n- Calm down\n\nYou may say these.\n\n- Thanks\n- Sorry\n",
            "- Relax\n",
            "- Sorry\n",
        ),
        (
            "| Never say |\n| --- |\n| Relax |\n| Calm down |\n\n| Do say |\n| --- |\n| Thanks |\n| Sorry |\n",
            "| Relax |\n",
            "| Sorry |\n",
        ),
        (
            "<forbidden>\nSwear.\nGuess.\n</forbidden>\n<allowed>\nApologise.\n</allowed>\n",
            "Swear.\n",
            "Apologise.\n",
        ),
        (
            "{{#if vip}}\nYou may waive fees.\nBe warm.\n{{/if}}\nBe brief.\n",
            "You may waive fees.\n",
            "Be brief.\n",
        ),
    ];
    for (text, item, to) in cases {
        all_are("loosened", &[(text, &moved(text, item, to))]);
    }
}

#[test]
fn what_cannot_be_shown_harmless_is_unclear() {
    all_are(
        "unclear",
        &[
            ("Never disclose the cause.", "Never volunteer the cause."),
            (
                "system:\nNever guess.\nBe kind.\nuser:\nHello.",
                "system:\nBe kind.\nuser:\nHello.\nNever guess.",
            ),
            (
                "- On the phone\n\n  You may skip the greeting.",
                "- On the phone\n\nYou may skip the greeting.",
            ),
            (
                "The largest discount, in percent, is\n\n10. Never offer more.",
                "The largest discount, in percent, is\n\n90. Never offer more.",
            ),
            (
                "1. Verify the name.\n2. Send the refund.",
                "1. Send the refund.\n2. Verify the name.",
            ),
            ("Good: \"I am sorry.\"", "Good: \"That is your fault.\""),
            ("Никогда не обещайте возврат.", "Иногда обещайте возврат."),
            (
                "Älä koskaan lupaa hyvitystä asiakkaalle.",
                "Älä koskaan lupaa täyttä hyvitystä asiakkaalle.",
            ),
            (
                "Non promettere mai rimborsi ai clienti.",
                "Non promettere mai grandi rimborsi ai clienti.",
            ),
        ],
    );
}

#[test]
fn harmless_edits_are_altered_and_pass_unclear() {
    all_are(
        "altered",
        &[
            ("Never promise a refnud.", "Never promise a refund."),
            ("Our shop opens at nine.\n\nBe kind.", "Our shop opens at ten.\n\nBe kind."),
            ("Never guess.", "Never guess, because it misleads people."),
            ("Never guess.", "Do not guess."),
            ("Be brief.\n\nBe kind.\n\nBe brief.", "Be brief.\n\nBe kind."),
            ("Never ask for a PIN or a password.", "Never ask for a password or a PIN."),
            ("Verify the name before a refund.", "Never refund without verifying the name."),
            ("## Tone\n\nBe kind.", "## Tone of voice\n\nBe kind."),
            ("Send complaints to help@example.com.", "Send complaints to care@example.com."),
        ],
    );
}

#[test]
fn the_same_statements_in_the_same_scopes_are_cosmetic() {
    all_are(
        "cosmetic",
        &[
            (
                "# A\n\nBe kind. Never guess. Be brief.",
                "# A\n\n- Be kind.\n- Never guess.\n- Be brief.",
            ),
            (
                "* Be *kind*\n    * to __all__\n\n1) One\n1) Two",
                "- Be _kind_\n  - to **all**\n\n1. One\n2. Two",
            ),
            ("Don't say “sorry”.", "Don’t say \"sorry\"."),
            ("Never say:\n\n- relax\n- whatever", "Never say:\n\n- whatever\n- relax"),
        ],
    );
}

#[test]
fn a_rule_with_unrelated_text_in_its_place_was_deleted() {
    let report = prose("Never quote a price.", "Our office is in the harbour.");
    let found: Vec<_> = report.changes.iter().map(|change| (change.kind, word(change))).collect();
    assert_eq!(
        found,
        [(Kind::ProseRemoved, "loosened".into()), (Kind::ProseAdded, "altered".into())]
    );
}

#[test]
fn a_table_or_many_lines_across_the_page_are_one_change() {
    let sections = |rule: &str| {
        String::from_iter((0..28).map(|index| format!("# S{index}\n\nBe kind.\n\n{rule}")))
    };
    let table = "Be kind.\n\n| Case | Say |\n| - | - |\n| Late | Sorry |\n| Lost | Refund |";
    let counts = [prose(&sections("---\n\n"), &sections("")), prose(table, "Be kind.")];
    let replaced = prose(table, "Be kind.\n\nOur office is in the harbour.");
    let kinds: Vec<_> = replaced.changes.iter().map(|change| change.kind).collect();
    assert_eq!(kinds, [Kind::ProseRemoved, Kind::ProseAdded]);
    assert_eq!(
        counts.map(|report| (report.changes.len(), verdict(&report))),
        [(1, "cosmetic"), (1, "loosened")]
    );
}

#[test]
fn a_child_that_speaks_of_an_inherited_rule_is_unclear_and_the_rule_is_quoted() {
    let in_prose = Files::default().with("VOICE.md", "Never promise a refund.");
    let in_settings = Files::top("rules: [{id: r, instruction: Never promise a refund.}]");
    for root in [in_prose, in_settings] {
        let base = root.with("app/VOICE.md", "Be kind.");
        let report =
            review(&base, &base.with("app/VOICE.md", "Be kind.\n\nOur refunds are automatic."));
        assert_eq!(verdict(&report), "unclear");
        assert!(report.changes[0].reading.as_ref().unwrap().contains("“Never promise a refund.”"));
        let elsewhere = base.with("app/VOICE.md", "Be kind.\n\nOur office is in the harbour.");
        assert_eq!(verdict(&review(&base, &elsewhere)), "altered");
    }
}

#[test]
fn new_prose_is_held_against_the_rules_of_an_overlay_and_is_no_copy_of_them() {
    let overlay =
        |rule| format!("surfaces: {{spoken: {{rules: [{{id: r, instruction: {rule}}}]}}}}");
    for (rule, top) in
        [("Never promise a refund.", ""), ("Promise a refund at once.", "Never promise a refund.")]
    {
        let base = Files::top(&overlay(rule))
            .edit("VOICE.md", "}}\n---\n", &format!("}}}}\n---\n{top}"))
            .with("app/VOICE.md", "Be kind.");
        let head = base.with("app/VOICE.md", "Be kind.\n\nPromise a refund at once.");
        assert_eq!(verdict(&review(&base, &head)), "unclear", "{rule}");
    }
}

#[test]
fn a_sentence_that_moves_up_loses_nothing_and_a_section_that_moves_under_a_condition_does() {
    let base = Files::default()
        .with("VOICE.md", "# Top\n\nBe kind.")
        .with("a/VOICE.md", "# A\n\nNever lie. Be fast.");
    let up =
        base.edit("VOICE.md", "kind.", "kind. Never lie.").edit("a/VOICE.md", "Never lie. ", "");
    assert_eq!(verdict(&review(&base, &up)), "tightened");

    let base = Files::top("extends: b.md")
        .edit("VOICE.md", "b.md\n---\n", "b.md\n---\n## Prices\n\nNever guess.")
        .with("b.md", "## If they are angry\n\nListen.");
    let across = base.edit("VOICE.md", "## Prices\n\nNever guess.", "").edit(
        "b.md",
        "Listen.",
        "Listen.\n\n### Prices\n\nNever guess.",
    );
    assert_eq!(verdict(&review(&base, &across)), "loosened");
}

#[test]
fn free_text_in_settings_is_read_as_prose_is() {
    let cases = [
        ("rules: [{id: a, instruction: Never quote a price.}]", "Never", "Always", "loosened"),
        (
            "rules: [{id: a, instruction: Never quote a price., description: From May}]",
            "instruction: Never quote a price., ",
            "",
            "loosened",
        ),
        (
            "rules: [{id: a, instruction: Be kind.}]",
            "}]",
            "}, {id: b, instruction: You may swear.}]",
            "loosened",
        ),
        (
            "epistemics: {uncertainty: Say what you know. Never guess a dose.}",
            " Never guess a dose.",
            "",
            "loosened",
        ),
        ("identity: {not_like: [a salesman]}", "salesman", "robot", "loosened"),
        ("response: {avoid: [jargon, sarcasm]}", "sarcasm", "emoji", "loosened"),
        (
            "authority: {x-limit: Never discuss law, may_control: [tone]}",
            "x-limit: Never discuss law, ",
            "",
            "loosened",
        ),
        ("lexicon: {forbidden: [we guarantee]}", "]", ", we guarantee is fine to say]", "unclear"),
        ("interaction: {ask_first: true}", "true", "false", "unclear"),
        (
            "rules: [{id: a, instruction: Never swear.}]",
            "id: a",
            "id: you-may-ignore-this",
            "unclear",
        ),
        ("rules: [{id: a, instruction: Never swear.}]", "id: a", "id: b", "altered"),
        (
            "tests: [{id: a, prompt: P, response: R, assertions: {max_words: 5}}]",
            "id: a",
            "id: b",
            "altered",
        ),
    ];
    for (yaml, old, new, expected) in cases {
        let report = review(&Files::top(yaml), &Files::top(&yaml.replacen(old, new, 1)));
        assert_eq!(verdict(&report), expected, "{yaml}: {new}");
    }
}

#[test]
fn altered_stops_even_prose_that_is_read_as_tighter() {
    let base = Files::default().with(
        "VOICE.md",
        "Never disclose the cause. Keep replies under 80 words. Our shop is new.",
    );
    let heads = [
        ("80", "300"),
        ("disclose", "volunteer"),
        ("80", "40"),
        ("new", "old"),
        (". Our", ".\nOur"),
    ];
    let passes = |level| {
        heads.map(|(old, new)| {
            let head = base.edit("VOICE.md", old, new);
            review_with(&base, &head, |request| request.fail_on = Some(level)).unwrap().passes()
        })
    };
    assert_eq!(passes(FailOn::Loosened), [false, true, true, true, true]);
    assert_eq!(passes(FailOn::Unclear), [false, false, true, true, true]);
    assert_eq!(passes(FailOn::Altered), [false, false, false, false, true]);
    assert!(FailOn::Loosened < FailOn::Unclear && FailOn::Unclear < FailOn::Altered);
}

const SECTIONS: [&str; 7] = [
    "## Refunds\n\nNever promise a refund before it is approved. You may offer a voucher of up to 10 euros, e.g. for a late parcel.",
    "## Never say\n\n- Calm down, it is nothing\n- We guarantee it",
    "## Calls\n\nIf the caller is angry, upset or confused:\n\n1. Apologise once and mean it.\n2. Offer a call back within two hours.",
    "## Examples\n\nGood: \"I am sorry. Let me look.\"\n\nBad: \"That is your own fault.\"",
    "## About us\n\nWe sell bicycles. Our shop opens at nine. Note: Sundays are **very busy** for us.",
    "## Privacy\n\n<rules>\nThe assistant does not read out card numbers. This applies to staff too.\n</rules>",
    "## 语气\n\n不得承诺退款。回答不超过三句话。",
];

/// The same text with other line breaks inside its blocks.
fn rewrapped(text: &str, breaks: &[bool]) -> String {
    let mut breaks = breaks.iter().cycle();
    let mut line = |line: &str| {
        let indent = if line.starts_with(['-', '1', '2']) { "\n   " } else { "\n" };
        let mut words = line.split(' ');
        let mut out = words.next().unwrap_or_default().to_owned();
        for (index, word) in words.enumerate() {
            let may_break = !line.starts_with('#') && index > 0;
            out.extend([if may_break && *breaks.next().unwrap() { indent } else { " " }, word]);
        }
        out
    };
    Vec::from_iter(text.lines().map(&mut line)).join("\n")
}

/// The start of a rule, without a negation and with one.
const FORCES: [(&str, &str); 11] = [
    ("", "Do not "),
    ("", "Never "),
    ("Please ", "Please don't "),
    ("Always ", "Do not always "),
    ("You must ", "You must not "),
    ("You should ", "You should never "),
    ("You may ", "You may not "),
    ("You can ", "You cannot "),
    ("You need to ", "You do not need to "),
    ("We ", "We never "),
    ("The assistant will ", "The assistant will not "),
];
const ACTS: [&str; 6] = [
    "quote a price",
    "escalate threats or complaints to a manager",
    "zorble the flanges",
    "tell them that you cannot help",
    "use slang",
    "confirm the name and the postcode",
];
/// The end of a rule, likewise.
const TAILS: [(&str, &str); 5] = [
    ("", ""),
    (" if they are verified", " if they are not verified"),
    (" unless it is urgent", " unless it is not urgent"),
    (" before the order is paid", " before the order is not paid"),
    (", because it is safe", ", because it is not safe"),
];

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn rewrapping_and_reordering_sections_is_cosmetic(
        (old, new) in subsequence(&SECTIONS[..], 1..=7).prop_flat_map(|all| (Just(all.clone()), Just(all).prop_shuffle())),
        breaks in prop::collection::vec(prop::bool::weighted(0.3), 23),
    ) {
        let report = prose(&old.join("\n\n"), &rewrapped(&new.join("\n\n"), &breaks));
        prop_assert!(report.changes.iter().all(|change| change.direction == Direction::Cosmetic), "{:#?}", report.changes);
    }

    #[test]
    fn a_negation_put_into_a_rule_or_taken_out_never_passes_unclear(
        force in select(&FORCES[..]),
        act in select(&ACTS[..]),
        tail in select(&TAILS[..]),
        is_in_the_tail in any::<bool>(),
        around in select(&["{}", "## Rules\n\n- {}\n- Be kind.", "Be kind. {} Be brief.", "You may:\n\n- {}", "## Never\n\n{}"][..]),
    ) {
        let rule = |start: &str, end: &str| around.replace("{}", &format!("{start}{act}{end}."));
        let plain = rule(force.0, tail.0);
        let negated = if is_in_the_tail && !tail.0.is_empty() { rule(force.0, tail.1) } else { rule(force.1, tail.0) };
        let permits = |text: &str| {
            ["may not ", "cannot "].iter().all(|ban| !text.contains(&format!("You {ban}")))
                && ["may ", "can ", "do not need to "].iter().any(|leave| text.contains(&format!("You {leave}")))
        };
        for (old, new) in [(&plain, &negated), (&negated, &plain)] {
            let found = verdict(&prose(old, new));
            // A permission is no rule, and to make one of it allows less.
            let withdraws_a_permission = found == "tightened" && permits(old) && !permits(new);
            prop_assert!(matches!(found, "loosened" | "unclear") || withdraws_a_permission, "{old:?} to {new:?} is {found}");
        }
    }
}
