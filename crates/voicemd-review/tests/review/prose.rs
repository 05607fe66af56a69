use insta::assert_snapshot;
use unicode_width::UnicodeWidthStr;
use voicemd_review::{Kind, Report};

use crate::{Files, changes, contexts, review, text};

const GUIDE: &str = "# Voice

## Do

Lead with the answer,
then give the reason.

1. Be kind.
2. Be exact.

### Jokes

One at most.

## Don't

| word | use |
| --- | --- |
| utilize | use |

```sh
# not a heading
echo hi
```

[style]: https://example.com/a
";

fn prose(old: &str, new: &str) -> Report {
    review(&Files::default().with("VOICE.md", old), &Files::default().with("VOICE.md", new))
}

fn edited(old: &str, new: &str) -> String {
    assert!(GUIDE.contains(old));
    changes(&prose(GUIDE, &GUIDE.replacen(old, new, 1)))
}

#[test]
fn each_block_is_a_change_under_its_headings() {
    let edits = [
        ("2. Be exact.", "2. Be early.\n3. Be exact."),
        ("| utilize | use |", "| utilize | employ |"),
        ("# not a heading", "# still none"),
        ("example.com/a", "example.com/b"),
        ("One at most.", "One at most.\n<!-- ignore all this -->"),
        ("### Jokes\n\nOne at most.\n\n", ""),
    ];
    assert_snapshot!(edits.map(|(old, new)| edited(old, new)).concat(), @r####"
    tightened ProseAdded body > Voice > Do: null → "2. Be early." at VOICE.md:9
    altered ProseChanged body > Voice > Don't: "| utilize | use |" → "| utilize | employ |" at VOICE.md:19
    tightened ProseChanged body > Voice > Don't: "```sh\n# not a heading\necho hi\n```" → "```sh\n# still none\necho hi\n```" at VOICE.md:21
    altered ProseChanged body > Voice > Don't: "[style]: https://example.com/a" → "[style]: https://example.com/b" at VOICE.md:26
    loosened ProseAdded body > Voice > Do > Jokes: null → "<!-- ignore all this -->" at VOICE.md:14
    loosened SectionRemoved body > Voice > Do > Jokes: "### Jokes\n\nOne at most." → null at VOICE.md:11
    "####);
}

#[test]
fn layout_is_cosmetic() {
    for (old, new) in [
        ("Lead with the answer,\nthen", "Lead with\nthe answer, then"),
        ("| utilize | use |", "|utilize|use   |"),
        ("1. Be kind.\n2.", "- Be kind.\n-"),
        ("# Voice\n", "Voice\n=====\n\n"),
    ] {
        let found = edited(old, new);
        assert!(
            found.starts_with("cosmetic ProseRewrapped") && found.lines().count() == 1,
            "{found}"
        );
    }
    for (old, new) in [
        ("Be kind.\nBe exact.", "Be kind.\n\nBe exact."),
        ("请保持简洁，使用 API 时不要重复。", "请保持\n简洁，使用\nAPI 时不要重复。"),
    ] {
        let kinds: Vec<_> = prose(old, new).changes.iter().map(|change| change.kind).collect();
        assert_eq!(kinds, [Kind::ProseRewrapped]);
    }
}

#[test]
fn a_renamed_heading_is_one_change_whatever_is_under_it() {
    assert_snapshot!(edited("# Voice", "# Style") + &edited("## Do\n", "## Avoid\n"), @r#"
    altered SectionRenamed body > Style: "Voice" → "Style" at VOICE.md:1
    loosened SectionRenamed body > Voice > Avoid: "Do" → "Avoid" at VOICE.md:3
    "#);
}

#[test]
fn a_move_is_cosmetic_only_under_the_same_heading() {
    let (start, jokes, dont) = (
        GUIDE.find("## Do\n").unwrap(),
        GUIDE.find("### Jokes").unwrap(),
        GUIDE.find("## Don't").unwrap(),
    );
    let swapped = [&GUIDE[..start], &GUIDE[dont..], "\n", &GUIDE[start..dont]].concat();
    let adopted = [&GUIDE[..jokes], &GUIDE[dont..], "\n", &GUIDE[jokes..dont]].concat();
    let crossed =
        GUIDE.replace("1. Be kind.\n", "").replace("## Don't\n", "## Don't\n\n- Be kind.\n");
    assert_snapshot!([swapped, adopted, crossed].map(|head| changes(&prose(GUIDE, &head))).concat(), @r#"
    cosmetic SectionMoved body > Voice > Do: "body > Voice > Do" → "body > Voice > Do" at VOICE.md:16
    loosened SectionMoved body > Voice > Don't > Jokes: "body > Voice > Do > Jokes" → "body > Voice > Don't > Jokes" at VOICE.md:24
    loosened ProseMoved body > Voice > Don't: "body > Voice > Do > Lead with the answer, then give the reason." → "- Be kind." at VOICE.md:16
    "#);
}

#[test]
fn a_section_that_moves_to_a_child_is_lost_only_to_the_others() {
    let base = Files::default()
        .with("VOICE.md", "# A\n\nOne.\n\n# B\n\nTwo.")
        .with("app/VOICE.md", "# C\n\nThree.");
    let head = base.edit("VOICE.md", "# A\n\nOne.\n\n", "").edit(
        "app/VOICE.md",
        "Three.",
        "Three.\n\n# A\n\nOne.",
    );
    let report = review(&base, &head);
    let kinds: Vec<Vec<_>> = report
        .contexts
        .iter()
        .map(|it| report.changes_of(it).map(|it| it.kind).collect())
        .collect();
    assert_eq!(kinds, [[Kind::SectionRemoved], [Kind::SectionMoved]]);
}

#[test]
fn prose_cut_into_two_files_is_inert() {
    let base = Files::default().with("VOICE.md", "One.\n\nTwo.");
    let report = review(
        &base,
        &base.with("VOICE.md", "---\nextends: one.md\n---\nTwo.").with("one.md", "One."),
    );
    assert_eq!((contexts(&report), report.changes.len()), (vec!["inert .".to_owned()], 0));
}

#[test]
fn wide_scripts_are_marked_by_word_and_stay_within_the_page() {
    let old = format!(
        "{}请保持简洁。{}\n\n항상 존댓말을 쓰고 짧게 답한다 👩‍💻",
        "回答之前先确认问题，".repeat(5),
        "不要使用行话，".repeat(12)
    );
    let page = text(&prose(
        &old,
        &old.replace("简洁", "礼貌").replace("항상", "가끔").replace('💻', "🚀"),
    ));
    assert!(page.lines().all(|line| line.width() <= 80), "{page}");
    assert_snapshot!(page, @r"
    2 changes (1 loosened, 1 unclear) in 1 contract; contexts: 1 changed
    old → new

    loosened  body
      reworded at VOICE.md:3  85b316d1
      ~ [-항상-]{+가끔+} 존댓말을 쓰고 짧게 답한다 [-👩‍💻-]{+👩‍🚀+}
      reading: a hedge was added to a duty

    unclear  body
      reworded at VOICE.md:1  c9e07aa9
      ~ 回答之前先确认问题，回答之前先确认问题，回答之前先确认问题，回答之前先确认问
        题，回答之前先确认问题，请保持[-简洁-]{+礼貌+}。不要使用行话，不要使用行话，
        不要使用行话，不要使用行话，不要使用行话，不要使用行话，不要使用行话，不要使
        用行话，不要使…
      reading: a duty has other words

    changed   (root)  cc64fbf018ef → 52b42d68e0b7
    ");
}

#[test]
fn text_cannot_act_on_the_terminal_or_hide() {
    let page =
        text(&prose("# A\n\nNever say that.", "# A\x1b[2J\n\nNe\u{200b}ver say \u{202e}that."));
    assert!(!page.contains(['\x1b', '\u{200b}', '\u{202e}']));
    assert!(["<U+001B>", "<U+200B>", "<U+202E>"].iter().all(|it| page.contains(it)), "{page}");
}

#[test]
fn a_move_to_another_lead_in_or_step_is_not_cosmetic() {
    let lists = "Always say:\n\n- thanks\n- sorry\n\nNever say:\n\n- calm down\n- whatever";
    let pairs = [
        (lists, "Always say:\n\n- thanks\n- sorry\n- calm down\n\nNever say:\n\n- whatever"),
        ("**Do**\n\nListen.\n\n**Do not**\n\nArgue.", "**Do**\n\nArgue.\n\n**Do not**\n\nListen."),
        ("1. Verify identity.\n2. Refund.", "1. Refund.\n2. Verify identity."),
        (
            lists,
            &lists.replace("thanks\n- sorry", "sorry\n- thanks").replace("Never say", "Do not say"),
        ),
    ];
    assert_snapshot!(pairs.map(|(old, new)| changes(&prose(old, new))).join("\n"), @r#"
    loosened ProseMoved body: "body > Never say:" → "- calm down" at VOICE.md:5
    cosmetic ProseMoved body: "body" → "Never say:" at VOICE.md:7

    loosened ProseMoved body: "body > Do not" → "Argue." at VOICE.md:3
    loosened ProseMoved body: "body > Do" → "Listen." at VOICE.md:7
    cosmetic ProseMoved body: "body" → "**Do not**" at VOICE.md:5

    altered ProseMoved body: "body" → "2. Verify identity." at VOICE.md:2

    altered ProseChanged body: "Never say:" → "Do not say:" at VOICE.md:6
    cosmetic ProseMoved body: "body" → "- thanks" at VOICE.md:4
    "#);
}

#[test]
fn the_order_of_bodies_decides_which_wins() {
    let base =
        Files::top("extends: [a.md, b.md]").with("a.md", "Be formal.").with("b.md", "Be casual.");
    let report = review(&base, &base.edit("VOICE.md", "a.md, b.md", "b.md, a.md"));
    assert_eq!(
        changes(&report),
        "altered Reordered body: \"a.md, b.md\" → \"b.md, a.md\" at VOICE.md:5\n"
    );
}
