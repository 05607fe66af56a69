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
    assert_snapshot!(edits.map(|(old, new)| edited(old, new)).concat(), @"");
}

#[test]
fn layout_is_cosmetic() {
    for (old, new) in [
        ("Lead with the answer,\nthen", "Lead with\nthe answer, then"),
        ("answer,\nthen", "answer,\n\nthen"),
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
    let chinese =
        prose("请保持简洁，使用 API 时不要重复。", "请保持\n简洁，使用\nAPI 时不要重复。");
    assert_eq!(
        chinese.changes.iter().map(|it| it.kind).collect::<Vec<_>>(),
        [Kind::ProseRewrapped]
    );
}

#[test]
fn a_renamed_heading_is_one_change_whatever_is_under_it() {
    assert_snapshot!(edited("# Voice", "# Style") + &edited("## Do\n", "## Avoid\n"), @"");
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
    assert_snapshot!([swapped, adopted, crossed].map(|head| changes(&prose(GUIDE, &head))).concat(), @"");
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
    assert_snapshot!(page, @"");
}

#[test]
fn text_cannot_act_on_the_terminal_or_hide() {
    let page =
        text(&prose("# A\n\nNever say that.", "# A\x1b[2J\n\nNe\u{200b}ver say \u{202e}that."));
    assert!(!page.contains(['\x1b', '\u{200b}', '\u{202e}']));
    assert!(["<U+001B>", "<U+200B>", "<U+202E>"].iter().all(|it| page.contains(it)), "{page}");
}
