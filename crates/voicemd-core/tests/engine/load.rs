use serde_json::json;
use voicemd_core::{MAX_SOURCE_BYTES, Selector};

use crate::{context, contract, contract_at, error, json, part, top};

fn order(contract: &voicemd_core::Contract) -> Vec<String> {
    contract.sources().iter().map(|source| source.path().display().to_string()).collect()
}

#[test]
fn scalars_are_read_as_the_reference_reads_them() {
    let data = json(
        &context("x-a:\nx-b: ~\nx-c: off\nx-d: =\nx-e:\t1e3\nx-f: \"a\"# b\nx-g: |\n  last")
            .selection()
            .data,
    );
    let read = ["a", "b", "c", "d", "e", "f", "g"].map(|key| data[format!("x-{key}")].clone());
    assert_eq!(json!(read), json!(["", "~", "off", "=", 1000.0, "a", "last"]));
}

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    let hash =
        |text: String| contract(text).select(&Selector::default()).unwrap().sha256().unwrap();
    let clean = top("x-text: |\n  one\n  two\nx-end: 1");
    for saved in
        [clean.replace('\n', "\r\n"), clean.replace('\n', "\r"), format!("\u{feff}{clean}\n\n")]
    {
        assert_eq!(hash(saved), hash(clean.clone()));
    }
}

#[test]
fn what_the_subset_refuses_is_refused_at_its_place() {
    let refused = [
        "x-a: !!str b",
        "x-a: 1\nx-a: 2",
        "x-a: {<<: {b: 1}}",
        "x-a: &a [*a]",
        "x-a: .inf",
        "x-a: {1: b}",
        "x-a: \"\\ud83d\\ude00\"",
        "x-a: [why?]",
        "# hides\u{2028}x-a: 1",
        "x-a: b\u{7}",
        "x-a: b: c",
    ];
    insta::assert_snapshot!(refused.map(|yaml| error(&contract(top(yaml)))).join("\n"), @"
    VOICE.md:5:6: YAML tags are not allowed
    VOICE.md:6:1: `x-a` is set twice; it is also on line 5
    VOICE.md:5:7: YAML merge keys (`<<`) are not allowed
    VOICE.md:5:10: this alias is inside its own anchor
    VOICE.md:5:6: JSON has no infinite or undefined numbers
    VOICE.md:5:7: this key is not a string
    VOICE.md:5:6: UTF-16 surrogate escapes are not allowed
    VOICE.md:5:7: YAML readers disagree on a bare `?` or a leading `:` inside brackets or braces
    VOICE.md:5:8: here is an invisible line separator, which YAML readers disagree on
    VOICE.md:5:7: the character U+0007 is not allowed here
    VOICE.md:5:7: this is not valid YAML: mapping values are not allowed in this context
    ");
}

#[test]
fn other_encodings_are_refused() {
    let utf16: Vec<u8> = "\u{feff}Hi".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(error(&contract(utf16)), "VOICE.md:1:1: this file is not UTF-8");
    assert_eq!(error(&contract(&b"Hi\ncaf\xe9"[..])), "VOICE.md:2:4: this file is not UTF-8");
}

#[test]
fn a_missed_opening_is_prose_with_a_warning() {
    for text in [format!("\n{}", top("")), top("").replacen("---", "--- ", 1)] {
        let context = contract(text).select(&Selector::default()).unwrap();
        assert!(context.selection().data.is_empty());
        assert!(context.warnings()[0].message.contains("does not open frontmatter"));
    }
    assert!(contract("Intro\n\n---\n\nNote: a rule above.").read_diagnostics().is_empty());
}

#[test]
fn an_override_shadows_and_a_marker_cuts() {
    let files = [
        ("VOICE.md", "top"),
        ("a/VOICE.md", "shadowed"),
        ("a/VOICE.override.md", ""),
        ("a/b/.voice/VOICE.md", "dotted"),
        ("a/c/.voicemd-root", ""),
        ("a/c/d/VOICE.md", "alone"),
    ];
    assert_eq!(
        order(&contract_at("a/b/new", files)),
        ["VOICE.md", "a/VOICE.override.md", "a/b/.voice/VOICE.md"]
    );
    assert_eq!(order(&contract_at("a/c/d", files)), ["a/c/d/VOICE.md"]);
}

#[test]
fn extends_is_depth_first_and_applies_each_file_once() {
    let files = [
        ("VOICE.md", top("\"\\x65xtends\": [x/left.md, right.md]")),
        ("x/left.md", part("extends: ../base.md")),
        ("right.md", part("extends: base.md")),
        ("base.md", "Base.".into()),
    ];
    assert_eq!(order(&contract_at("", files)), ["base.md", "x/left.md", "right.md", "VOICE.md"]);
}

#[test]
fn extends_reaches_only_files_inside_the_root() {
    let refusal = |path: &str| {
        let own = top(&format!("extends: {path}"));
        error(&contract_at(
            "a",
            [("a/VOICE.md", &*own), ("a/.hg/x", ""), ("a/.ENV.local", "KEY=1"), ("up.md", "Up")],
        ))
    };
    let paths = [
        "../up.md",
        "../../up.md",
        "/etc/hosts",
        ".ENV.local",
        "HTTPS://example.com/a",
        "VOICE.md",
        "gone.md",
        ".hg",
        "7",
    ];
    insta::assert_snapshot!(paths.map(refusal).join("\n"), @"
    a/VOICE.md:5:10: `../up.md` is outside the root, a
    a/VOICE.md:5:10: `../../up.md` leads out of the repository
    a/VOICE.md:5:10: `/etc/hosts` leads out of the repository
    a/VOICE.md:5:10: `.ENV.local` is, or leads to, a `.env` file, which may hold secrets
    a/VOICE.md:5:10: `extends` cannot fetch a URL
    a/VOICE.md:5:10: `extends` runs in a circle: a/VOICE.md -> a/VOICE.md
    a/VOICE.md:5:10: `gone.md` is not in this tree
    a/VOICE.md:5:10: `.hg` is not a regular file
    a/VOICE.md:5:10: `extends` must be a path or a list of paths
    ");
}

#[test]
fn each_limit_admits_its_bound_and_refuses_one_more() {
    let chain = |hops: usize| {
        let link = |hop: usize| {
            (
                format!("{hop}.md"),
                part(&if hop < hops { format!("extends: {}.md", hop + 1) } else { String::new() }),
            )
        };
        contract_at("", (1..=hops).map(link).chain([("VOICE.md".into(), top("extends: 1.md"))]))
    };
    let fan = |count: usize, text: &str| {
        let names: Vec<_> = (1..count).map(|index| format!("{index}.md")).collect();
        let own = ("VOICE.md".to_owned(), top(&format!("extends: [{}]", names.join(", "))));
        contract_at("", names.into_iter().map(|name| (name, text.to_owned())).chain([own]))
    };
    let yaml = |yaml: String| contract(top(&yaml));
    type Build<'a> = &'a dyn Fn(usize) -> voicemd_core::Contract;
    let limits: [(usize, Build<'_>, &str); 8] = [
        (MAX_SOURCE_BYTES, &|size| contract("a".repeat(size)), "the limit is 1048576"),
        (8, &chain, "more than 8 files deep"),
        (64, &|count| fan(count, "a"), "more than 64 sources"),
        (4, &|count| fan(count, &"a".repeat(MAX_SOURCE_BYTES)), "more than 4194304 bytes"),
        (
            100,
            &|count| yaml(format!("x-a: [&a 1{}]", ", *a".repeat(count))),
            "more than 100 aliases",
        ),
        (19_991, &|count| yaml(format!("x-a: [{}]", "1,".repeat(count))), "over 20000 values"),
        (
            326,
            &|depth| yaml(format!("x-a: {}{}", "[".repeat(depth), "]".repeat(depth))),
            "more than 327 deep",
        ),
        (
            256,
            &|count| {
                yaml((0..count).fold("tones:".into(), |all, n| format!("{all}\n  t{n}: {{}}")))
            },
            "the limit is 256",
        ),
    ];
    for (bound, build, message) in limits {
        assert_eq!(error(&build(bound)), "valid", "{message}");
        let refusal = error(&build(bound + 1));
        assert!(refusal.contains(message), "{refusal}");
    }
}

#[test]
fn an_alias_bomb_is_refused_without_being_expanded() {
    let level = |n: usize| format!("x-{n}: &a{n} [*a{0}, *a{0}]\n", n - 1);
    let bomb = top(&format!("x-0: &a0 x\n{}", (1..50).map(level).collect::<String>()));
    assert!(error(&contract(bomb)).contains("over 20000 values"));
}
