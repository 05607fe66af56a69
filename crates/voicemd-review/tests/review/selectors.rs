use insta::assert_snapshot;
use voicemd_core::{Axis, Selector};

use crate::{Files, changes, contexts, review, review_with};

fn base() -> Files {
    Files::top(
        "response: {max_words: 50}\naudiences: {expert: {response: {max_words: 200}}}\n\
         surfaces:\n  phone: {response: {max_words: 50}}\n  mail: {speech: {ascii_only: true}}\nprofiles: {spoken: {surface: phone}}",
    )
}

fn felt(report: &voicemd_review::Report) -> Vec<String> {
    contexts(report).into_iter().filter(|it| !it.starts_with("inert")).collect()
}

#[test]
fn an_overlay_edit_is_inert_under_other_selectors() {
    let report = review(
        &base(),
        &base().edit(
            "VOICE.md",
            "phone: {response: {max_words: 50",
            "phone: {response: {max_words: 60",
        ),
    );
    assert_eq!(felt(&report), ["changed ., profile spoken", "changed ., surface phone"]);
    assert_eq!((report.contexts.len(), report.changes.len()), (5, 1));
}

#[test]
fn a_redundant_limit_matters_only_in_a_combination() {
    let report = review(
        &base(),
        &base().edit("VOICE.md", "phone: {response: {max_words: 50}}", "phone: {}"),
    );
    assert_eq!(felt(&report), ["changed ., audience expert + surface phone"]);
    assert_snapshot!(changes(&report), @"
    loosened ValueChanged response.max_words: 50 → 200 at VOICE.md:6
      VOICE.md:8: the surface phone no longer sets this, so VOICE.md:6 applies
    ");
}

#[test]
fn an_edit_under_the_default_profile_is_found_by_displacing_it() {
    let base = Files::top(
        "audiences: {a: {response: {max_words: 5}}}\ntones: {fixed: {response: {max_words: 9}}, free: {}}\nprofiles: {default: {tone: fixed}}",
    );
    let report = review(&base, &base.edit("VOICE.md", "5", "6"));
    assert_eq!(felt(&report), ["changed ., audience a + tone free"]);
}

#[test]
fn a_search_that_hits_its_bound_says_so() {
    let members = |from: usize| {
        (from..from + 20)
            .map(|n| format!("n{n}: {{response: {{max_words: {n}}}}}, "))
            .collect::<String>()
    };
    let base = Files::top(&format!(
        "audiences: {{{}}}\nsurfaces: {{{}}}\ntones: {{{}}}",
        members(100),
        members(200),
        members(300)
    ));
    let report = review(&base, &base.edit("VOICE.md", "{response: {max_words: 300}}", "{}"));
    assert!(report.notices[0].diagnostic.message.contains("too many combinations"));
}

#[test]
fn a_new_selector_is_held_against_the_empty_one() {
    let head = base().edit(
        "VOICE.md",
        "profiles: {",
        "profiles: {free: {overrides: {response: {max_words: 900}}}, ",
    );
    let (added, removed) = (review(&base(), &head), review(&head, &base()));
    assert_eq!(
        (felt(&added), felt(&removed)),
        (vec!["added ., profile free".into()], vec!["removed ., profile free".into()])
    );
    assert_snapshot!(changes(&added) + &changes(&removed), @r#"
    loosened ValueChanged response.max_words: 50 → 900 at VOICE.md:10
      VOICE.md:10: the profile free now overrides the value from VOICE.md:5
    loosened SelectorRemoved profiles.free: "free" → null at VOICE.md:10
    "#);
}

#[test]
fn a_profile_that_binds_another_surface_shows_both_effects() {
    let report = review(&base(), &base().edit("VOICE.md", "surface: phone", "surface: mail"));
    assert_snapshot!(changes(&report), @r#"
    loosened ValueChanged response.max_words: 50 → 200 at VOICE.md:6
      VOICE.md:8: the surface phone is no longer selected
    tightened ValueAdded speech.ascii_only: null → true at VOICE.md:9
      VOICE.md:9: the surface mail is now selected
    altered ValueChanged profiles.spoken.surface: "phone" → "mail" at VOICE.md:10
    "#);
}

#[test]
fn a_selector_is_compared_only_where_it_exists() {
    let base = base().part("app/VOICE.md", "tones: {calm: {}}");
    let head = base.edit("VOICE.md", "50", "70");
    let under = |name| {
        review_with(&base, &head, |it| it.selector = Selector::default().with(Axis::Tone, name))
    };
    assert_eq!(contexts(&under("calm").unwrap()), ["changed app, tone calm"]);
    assert_eq!(
        under("clam").unwrap_err().help(),
        "there are profiles: spoken; audiences: expert; surfaces: mail, phone; tones: calm"
    );
}
