//! The formats for a pull request.

use pulldown_cmark::{Event, Options, Parser, Tag};
use voicemd_review::{FailOn, render};

use crate::{Files, Format, review_with};

const MARKUP: &str = "`` </details><img src=x> @team #123 ![a](b) | ``` ::error::x%0A,y";

fn rendered(base: &Files, head: &Files, format: Format) -> String {
    let mut out = Vec::new();
    format(&review_with(base, head, |it| it.fail_on = Some(FailOn::Loosened)).unwrap(), &mut out)
        .unwrap();
    String::from_utf8(out).unwrap()
}

fn hostile() -> (Files, Files) {
    let file = format!("{}\n/VOICE.md", MARKUP.replace('/', ""));
    let yaml = format!("lexicon: {{forbidden: ['{MARKUP}']}}\ntones: {{'{MARKUP}': {{}}}}");
    let base = Files::top(&yaml).with(&file, &format!("# {MARKUP}\n\n````\n{MARKUP}\n````"));
    (base, Files::top(&format!("'{MARKUP}': 1")).with(&file, &format!("# {MARKUP}")))
}

#[test]
fn markdown_leads_with_the_verdict_and_folds_the_rest() {
    let base = Files::top("lexicon: {forbidden: [a]}");
    insta::assert_snapshot!(rendered(&base, &Files::top("lexicon: {forbidden: [b]}"), render::markdown), @r#"
    ## VOICE.md review: The gate fails: 1 change to approve

    2 changes (1 loosened, 1 tightened) in 1 contract.

    ### Loosened

    > <del>"a"</del>

    **A forbidden phrase is dropped, and no remaining one is part of it**. This needs approval.

    Removed in `lexicon.forbidden`, at `VOICE.md:5` of the old text.

    - For example: "Well, a." was rejected and now passes (error: Forbidden phrase found: a)

    <details><summary>Details</summary>

    - Id: `c67d2c34`
    - Path: `lexicon.forbidden`
    - Rule: `phrase-allowed (loosened)`
    - Reaches: `the contract (root)`

    </details>

    ---


    <details><summary>How to approve</summary>

    Run this on the branch, and commit the file that it writes:

    ```sh
    voicemd approve --against old c67d2c341dd5 --reason 'WHY'
    ```

    </details>

    <details><summary>Tightened (1)</summary>

    > <ins><b>"b"</b></ins>

    **A phrase is forbidden that no earlier one covered**.

    Added in `lexicon.forbidden`, at `VOICE.md:5`.

    - For example: "Well, b." passed and is now rejected (error: Forbidden phrase found: b)

    <details><summary>Details</summary>

    - Id: `d74a510f`
    - Path: `lexicon.forbidden`
    - Rule: `phrase-forbidden (tightened)`
    - Reaches: `the contract (root)`

    </details>

    ---


    </details>

    <details><summary>Contexts (1)</summary>

    - changed `(root), no selector`: `beaa3a84632c` → `24410ff56cb1`

    </details>

    <details><summary>What was compared</summary>

    `old → new`

    </details>
    "#);
}

#[test]
fn contract_text_makes_no_markup() {
    let (base, head) = hostile();
    let markdown = rendered(&base, &head, render::markdown);
    assert!(markdown.matches("@team").count() > 5);
    let mut is_fenced = false;
    for event in Parser::new_ext(&markdown, Options::all()) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => is_fenced = true,
            Event::End(_) => is_fenced = false,
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) if !is_fenced => {
                assert!(!text.contains(['@', '#', '|']) && !text.contains("img"), "{text}");
            }
            Event::Start(tag @ (Tag::Link { .. } | Tag::Image { .. } | Tag::Table(_))) => {
                panic!("{tag:?}")
            }
            _ => {}
        }
    }
}

#[test]
fn a_huge_report_keeps_what_matters_and_says_what_it_dropped() {
    let phrases = |word: &str| (0..3_000).map(|n| format!("{word}{n}é,")).collect::<String>();
    let base = Files::top("response: {max_words: 5}\nlexicon: {forbidden: []}");
    let markdown = rendered(
        &base,
        &Files::top(&format!("response: {{}}\nidentity: {{traits: [{}]}}", phrases("trait"))),
        render::markdown,
    );
    assert!(
        markdown.len() < 65_000
            && markdown.contains("response.max_words")
            && markdown.contains("left out to fit")
    );
    assert_eq!(markdown.matches("<details>").count(), markdown.matches("</details>").count());
}

#[test]
fn each_annotation_is_one_escaped_line() {
    let (base, head) = hostile();
    let commands = rendered(&base, &head, render::github);
    assert!(
        commands.contains("::error file=VOICE.md,line=5,title=loosened%3A lexicon.forbidden::"),
        "{commands}"
    );
    for line in commands.lines() {
        let (properties, message) = line.strip_prefix("::").unwrap().split_once("::").unwrap();
        assert!(properties.split(',').count() <= 3 && !message.contains("x%0A"), "{line}");
    }
}

#[test]
fn the_verdict_is_among_the_annotations_that_github_keeps() {
    let phrases: String = ('a'..='z').map(|letter| format!("{letter}{letter},")).collect();
    let many = Files::top(&format!("lexicon: {{forbidden: [{phrases}]}}"));
    let none = Files::top("lexicon: {forbidden: []}");
    for (base, head, level) in [(&many, &none, "::error"), (&none, &many, "::notice")] {
        let commands = rendered(base, head, render::github);
        assert!(commands.starts_with(&format!("{level} title=VOICE.md review::")), "{commands}");
        assert_eq!(commands.lines().filter(|line| line.starts_with(level)).count(), 27);
    }
}

#[test]
fn sarif_results_name_a_rule_and_a_place() {
    let (base, head) = hostile();
    let log: serde_json::Value =
        serde_json::from_str(&rendered(&base, &head, render::sarif)).unwrap();
    let (rules, results) =
        (&log["runs"][0]["tool"]["driver"]["rules"], log["runs"][0]["results"].as_array().unwrap());
    assert!(results.len() >= 3);
    for result in results {
        assert!(rules.as_array().unwrap().iter().any(|rule| rule["id"] == result["ruleId"]));
        let uri =
            result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"].as_str().unwrap();
        assert!(
            uri.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"%./".contains(&byte)),
            "{uri}"
        );
    }
}
