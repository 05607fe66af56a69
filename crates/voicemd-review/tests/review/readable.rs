//! How edits to prose read in each format.

use insta::assert_snapshot;
use proptest::prelude::*;
use proptest::sample::select;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use voicemd_review::{FailOn, Report, render};

use crate::{Files, Format, review_with, text};

const BASE: &str = "# Refunds

Never promise a refund before it is approved.

# Calls

- Never disclose the cause.

# Manners

- Never swear.
- Never shout.
- Never hang up.
";

fn gated(base: &str, head: &str, level: FailOn) -> Report {
    let [base, head] = [base, head].map(|body| Files::default().with("VOICE.md", body));
    review_with(&base, &head, |request| request.fail_on = Some(level)).unwrap()
}

/// Two loosenings around an unclear change, and a tightening before them all.
fn mixed(level: FailOn) -> Report {
    let head = BASE
        .replace("# Refunds", "Never lie.\n\n# Refunds")
        .replace("approved.", "approved, unless the customer insists.")
        .replace("disclose", "volunteer")
        .replace("- Never shout.\n- Never hang up.\n", "");
    gated(BASE, &head, level)
}

fn rendered(report: &Report, format: Format) -> String {
    let mut out = Vec::new();
    format(report, &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

#[test]
fn the_text_gives_each_reading_and_says_what_passed() {
    assert_snapshot!(text(&mixed(FailOn::Loosened)), @r"
    5 changes (3 loosened, 1 unclear, 1 tightened) in 1 contract; contexts: 1
    changed
    old → new

    loosened  body > Refunds
      reworded at VOICE.md:5  f5121d76
      ~ Never promise a refund before it is approved{+, unless the customer
        insists+}.
      reading: an exception was added to a ban

    loosened  body > Manners
      removed at VOICE.md:12 (base)  09ded7ad ef3e5aa1
      - • Never shout.
      - • Never hang up.
      reading: a ban was deleted

    unclear  body > Calls
      reworded at VOICE.md:9  8f5ec862
      ~ • Never [-disclose-]{+volunteer+} the cause.
      reading: a ban has other words

    tightened  body
      added at VOICE.md:1  b52536a2
      + Never lie.
      reading: a ban was added

    changed   (root)  557542c520fd → 1176798dfcd7

    The gate fails: 3 changes to approve
    1 unclear change passed; `fail_on: unclear` would hold it
    To approve, run this and commit the file that it writes:
      voicemd approve --against old f5121d760ef3 09ded7ad768c ef3e5aa1472e --reason 'WHY'
    ");
}

#[test]
fn the_comment_leads_with_the_sentence_and_its_reading() {
    assert_snapshot!(rendered(&mixed(FailOn::Loosened), render::markdown), @r"
    ## VOICE.md review: The gate fails: 3 changes to approve

    5 changes (3 loosened, 1 unclear, 1 tightened) in 1 contract.
    An unclear change may loosen a rule, so someone should read it.

    **1 unclear change passed; `fail_on: unclear` would hold it.**

    ### Loosened

    > Never promise a refund before it is approved<ins><b>, unless the customer insists</b></ins>.

    **An exception was added to a ban**. This needs approval.

    Reworded under `Refunds`, at `VOICE.md:5`.

    <details><summary>Details</summary>

    - Id: `f5121d76`
    - Path: `body > Refunds`
    - Rule: `exception-added (loosened)`
    - Reaches: `the contract (root)`

    </details>

    ---

    > <del>• Never shout.</del>
    >
    > <del>• Never hang up.</del>

    **A ban was deleted**. This needs approval.

    Removed under `Manners`, at `VOICE.md:12` of the old text.

    <details><summary>Details</summary>

    - Ids: `09ded7ad, ef3e5aa1`
    - Path: `body > Manners`
    - Rule: `prose-deleted (loosened)`
    - Reaches: `the contract (root)`

    </details>

    ---


    ### Unclear

    > • Never <del>disclose</del> <ins><b>volunteer</b></ins> the cause.

    **A ban has other words**.

    Reworded under `Calls`, at `VOICE.md:9`.

    <details><summary>Details</summary>

    - Id: `8f5ec862`
    - Path: `body > Calls`
    - Rule: `prose-unclear (unclear)`
    - Reaches: `the contract (root)`

    </details>

    ---


    <details><summary>How to approve</summary>

    Run this on the branch, and commit the file that it writes:

    ```sh
    voicemd approve --against old f5121d760ef3 09ded7ad768c ef3e5aa1472e --reason 'WHY'
    ```

    </details>

    <details><summary>Tightened (1)</summary>

    > <ins><b>Never lie.</b></ins>

    **A ban was added**.

    Added at `VOICE.md:1`.

    <details><summary>Details</summary>

    - Id: `b52536a2`
    - Path: `body`
    - Rule: `prose-rule-added (tightened)`
    - Reaches: `the contract (root)`

    </details>

    ---


    </details>

    <details><summary>Contexts (1)</summary>

    - changed `(root), no selector`: `557542c520fd` → `1176798dfcd7`

    </details>

    <details><summary>What was compared</summary>

    `old → new`

    </details>
    ");
}

#[test]
fn annotations_have_the_label_and_the_reading() {
    let report = mixed(FailOn::Loosened);
    let commands = rendered(&report, render::github);
    assert!(commands.contains("::warning file=VOICE.md,line=9,title=unclear%3A"), "{commands}");
    assert!(commands.contains("1 unclear change passed; `fail_on: unclear` would hold it"));
    for output in [commands, rendered(&report, render::sarif)] {
        assert!(output.contains("unclear: body > Calls") && !output.contains("- - "), "{output}");
        for change in &report.changes {
            assert!(output.contains(&format!("reading: {}", change.reading.as_ref().unwrap())));
        }
    }
}

#[test]
fn only_a_gate_that_lets_an_unclear_change_by_says_so() {
    for (level, passed) in [(FailOn::Never, 1), (FailOn::Loosened, 1), (FailOn::Unclear, 0)] {
        let report = mixed(level);
        let json: serde_json::Value =
            serde_json::from_str(&rendered(&report, render::json)).unwrap();
        assert_eq!(json["gate"]["unclear_passed"], passed);
        assert_eq!(text(&report).contains("would hold"), passed > 0);
    }
}

#[test]
fn a_removed_table_is_one_entry_and_so_are_many_removed_lines() {
    let table =
        "| Topic | Rule |\n| --- | --- |\n| Law | Never advise. |\n| Tax | Never guess. |\n";
    let sections = |between: &str| {
        (0..28).map(|n| format!("# Part {n}\n\nNever say {n}.\n\n{between}")).collect::<String>()
    };
    for (base, head) in [
        (format!("Be kind.\n\n{table}"), "Be kind.".to_owned()),
        (sections("---\n\n"), sections("")),
    ] {
        let report = gated(&base, &head, FailOn::Unclear);
        let (text, comment) = (text(&report), rendered(&report, render::markdown));
        assert_eq!(text.matches(" at VOICE.md:").count(), 1, "{text}");
        assert_eq!(comment.matches("<summary>Details").count(), 1, "{comment}");
    }
}

#[test]
fn a_full_comment_keeps_the_command_that_approves() {
    let rules: String = (0..400).map(|n| format!("# Part {n}\n\nNever say {n}.\n\n")).collect();
    let comment = rendered(&gated(&rules, "Be kind.", FailOn::Unclear), render::markdown);
    assert!(comment.len() < 65_000 && comment.contains("left out to fit"));
    assert!(comment.contains("voicemd approve --against"));
}

fn hostile_words() -> impl Strategy<Value = String> {
    let words = [
        "never",
        "say",
        "2.",
        "1)",
        "-",
        "---",
        "===",
        "#",
        ">",
        "*a*",
        "`",
        "```",
        "<i>",
        "@team",
        "[a](b)",
        "www.a.example",
        "|",
        "\\",
        "\n",
        "\n\n",
        "\t",
        "(so)",
        "é",
        ":smile:",
        "&amp;",
    ];
    prop::collection::vec(select(words.to_vec()), 1..8).prop_map(|words| words.join(" "))
}

proptest! {
    #[test]
    fn neither_a_sentence_nor_a_rule_that_a_reading_quotes_makes_markup(
        old in hostile_words(),
        new in hostile_words(),
    ) {
        let base = format!("Never promise refunds {old}\n\n# Other\n\n{old}");
        let head = format!("Never promise refunds {old}\n\n# Other\n\n{new}\n\nPromise refunds {new}");
        let comment = rendered(&gated(&base, &head, FailOn::Unclear), render::markdown);
        let mut is_quoted = false;
        for event in Parser::new_ext(&comment, Options::all()) {
            match event {
                Event::Start(Tag::BlockQuote(_)) if !is_quoted => is_quoted = true,
                Event::End(TagEnd::BlockQuote(_)) => is_quoted = false,
                Event::Start(Tag::Paragraph) => {}
                Event::Start(Tag::Link { .. } | Tag::Table(_)) => prop_assert!(false, "{comment}"),
                Event::Start(_) | Event::Rule => prop_assert!(!is_quoted, "{comment}"),
                Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                    let marks = ["@", "<i>", "www", ":smile:", "&", "*"];
                    prop_assert!(!marks.iter().any(|mark| text.contains(mark)), "{comment}");
                }
                _ => {}
            }
        }
    }
}
