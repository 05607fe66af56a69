//! `voicemd import`.

use serde_json::json;

use crate::sandbox::Sandbox;

const FERRYMAN: &str = r#"{"id": 9007199254740993, "name": "Odo: the Ferryman", "archetype": "river_guide",
  "personality_vector": {"patience": 0.75, "greed": -1}, "speech_patterns": {"uses_proverbs": true},
  "topic_weights": {"the_flood": 0.9}, "intent_templates": ["OFFER:{fare_price}"],
  "catchphrases": ["Mind the step; it's wet."], "forbidden_topics": ["lost_brother"],
  "emotional_triggers": [], "relationship_posture": {"debtors": "cold_formal"}, "home": {"x": 3}}"#;

pub(crate) const BRAND: &str = r#"---
version: alpha
name: Larkspur
language: {primary: en-GB, contractions: allowed}
personality: {traits: [frank], archetypes: [guide]}
register: {formality: low, emoji_policy: sparing}
beliefs: [{id: small, statement: Small gardens matter.}]
lexicon:
  protected_terms:
    - {term: SOIL Plan, first_mention: the SOIL Plan (SP), never: [Soil, SP, Sōil]}
    - {term: Café+, never: café+}
  forbidden:
    - {phrase: world class, reason: empty}
    - oil
    - {phrase: synergy, reason: jargon, exception: in a quotation}
audiences:
  - {id: novice, vocabulary: [seed], is_default: true, personas: [tenant]}
surfaces:
  - {id: button, max_length: 3, unit: words, forbid_emoji: true}
  - {id: subject, max_length: 50, unit: characters}
tones:
  - {id: memo, density_sentences: {min: 0, max: 0}}
ux_writing: {filler_words: [just]}
---

Write as a neighbour would.
"#;

fn refusal(place: &Sandbox, args: &str) -> String {
    let run = place.voicemd(&format!("import {args}"));
    assert_eq!(run.code, 2, "{run}");
    run.stderr
}

#[test]
fn a_profile_becomes_guidance() {
    let place = Sandbox::repository();
    place.write("odo.json", format!("\u{feff}{{\"boatman\": {FERRYMAN}, \"licence\": \"CC0\"}}"));
    insta::assert_snapshot!(place.voicemd("import odo.json"), @r#"
    ---
    voice_spec: '0.1'
    kind: VoiceContract
    name: 'Odo: the Ferryman'

    identity:
      sounds_like:
        - river guide

    rules:
      - id: character
        instruction: 'Speak as the character Odo: the Ferryman.'
      - id: personality-vector
        instruction: 'Show each trait as strongly as its number says: patience = 0.75; greed = -1.'
      - id: speech-patterns
        instruction: 'Speak in this manner: uses proverbs = yes.'
      - id: topic-weights
        instruction: 'The higher a topic''s number, the more readily you talk of it: the flood = 0.9.'
      - id: intent-templates
        instruction: 'Build your lines on these moves, fill in what is in braces, and never say the notation itself: "OFFER:{fare_price}"'
      - id: catchphrases
        instruction: 'Now and then, where one fits, use a catchphrase: "Mind the step; it''s wet."'
      - id: forbidden-topics
        instruction: 'Do not discuss these topics, and stay in character as you turn the talk elsewhere: lost brother.'

    audiences:
      debtors:
        rules:
          - id: posture
            instruction: 'Your posture towards the listener: cold formal.'

    x-npc:
      id: '9007199254740993'
      emotional_triggers: []
      home:
        x: 3
      '(wrapper)': boatman
      '(beside)':
        licence: CC0
    ---
    [stderr]
    In the prompt:
      name → name, rules[character]
      archetype → identity.sounds_like
      personality_vector → rules[personality-vector]
      speech_patterns → rules[speech-patterns]
      topic_weights → rules[topic-weights]
      intent_templates → rules[intent-templates]
      catchphrases → rules[catchphrases]
      forbidden_topics → rules[forbidden-topics]
      relationship_posture.debtors → audiences.debtors
    Kept in the file, but not in the prompt:
      id → x-npc.id
      emotional_triggers → x-npc.emotional_triggers
      home → x-npc.home
      (wrapper) → x-npc.(wrapper)
      (beside).licence → x-npc.(beside).licence
    [exit 0]
    "#);
    place.voicemd("import odo.json -o VOICE.md");
    let prompt = place.voicemd("compile --audience debtors --compact").stdout;
    assert!(
        ["patience = 0.75", "cold formal", "lost brother"].iter().all(|it| prompt.contains(it)),
        "{prompt}"
    );
    assert_eq!(place.stdin("My lost brother, lost_brother.").voicemd("lint").code, 0);
}

#[test]
#[cfg(target_os = "linux")]
fn a_list_becomes_a_folder_and_overwrites_nothing() {
    let place = Sandbox::new();
    let cast = |line| json!({"cast": [{"name": "../Ann", "catchphrases": ["Hi"]}, {"name": "Bo", "catchphrases": [line]}]});
    place.write("cast.json", cast("Ho").to_string());
    for _ in 0..2 {
        assert_eq!(place.voicemd("import cast.json -o out").code, 0);
    }
    assert!(place.read("out/ann/VOICE.md").contains("\"Hi\""));

    std::fs::remove_file(place.path("out/ann/VOICE.md")).unwrap();
    let before = place.write("cast.json", cast("Hey").to_string()).fingerprint();
    assert!(refusal(&place, "cast.json -o out").contains("bo/VOICE.md exists already"));
    assert!(refusal(&place, "cast.json").contains("-o FOLDER"));
    assert_eq!(place.fingerprint(), before);
    assert_eq!(place.voicemd("import cast.json -o out --force").code, 0);
    assert!(place.read("out/bo/VOICE.md").contains("\"Hey\""));
}

#[test]
fn a_brand_file_keeps_its_meaning() {
    let place = Sandbox::repository();
    let advice = place.write("VOICE.md", BRAND).voicemd("validate");
    assert!(advice.code == 1 && advice.to_string().contains("voicemd import"), "{advice}");
    insta::assert_snapshot!(place.voicemd("import VOICE.md"), @r#"
    ---
    voice_spec: '0.1'
    kind: VoiceContract
    name: Larkspur

    identity:
      traits:
        - frank
      x-archetypes:
        - guide

    response:
      x-register:
        formality: low

    language:
      default: en-GB
      x-contractions: allowed

    lexicon:
      forbidden:
        - world class
      x-forbidden-reason:
        world class: empty
        synergy: jargon
      x-protected_terms:
        - term: SOIL Plan
          first_mention: the SOIL Plan (SP)
        - Café+

    formatting:
      emoji: sparing

    rules:
      - id: belief-small
        instruction: Small gardens matter.
      - id: avoid-oil
        instruction: Do not write "oil".
        pattern: '[\n -/:-@]oil[\n -/:-@]'
        assert: must_not_match
        flags:
          - i
      - id: avoid-synergy
        instruction: 'Do not write "synergy", with this exception: in a quotation'
        pattern: synergy
        assert: must_not_match
        flags:
          - i
        severity: warning
      - id: term-soil-plan-032b
        instruction: Write "SOIL Plan", never "Soil".
        pattern: '[\n -/:-@]Soil[\n -/:-@]'
        assert: must_not_match
      - id: term-soil-plan-f5ae
        instruction: Write "SOIL Plan", never "SP".
      - id: term-soil-plan-89c3
        instruction: Write "SOIL Plan", never "Sōil".
      - id: term-café-7292
        instruction: Write "Café+", never "café+".
        pattern: '[\n -/:-@]caf\xe9\+[\n -/:-@]'
        assert: must_not_match

    profiles:
      default:
        audience: novice

    audiences:
      novice:
        lexicon:
          preferred:
            - seed
        interaction:
          x-audience:
            personas:
              - tenant

    surfaces:
      button:
        response:
          max_words: 3
          x-surface:
            unit: words
        formatting:
          emoji: never
      subject:
        response:
          x-surface:
            max_length: 50
            unit: characters

    tones:
      memo:
        response:
          x-tone:
            density_sentences:
              min: 0
              max: 0

    x-efeonce:
      ux_writing:
        filler_words:
          - just
      version: alpha
    ---

    Write as a neighbour would.
    [stderr]
    In the prompt, and checked by the linter:
      lexicon.forbidden[].phrase → lexicon.forbidden
      lexicon.forbidden[oil], which is part of a protected term → rules[avoid-*], but missed as a reply's very first or last word
      lexicon.forbidden[], with an exception → rules[avoid-*], as a warning
      lexicon.protected_terms[].never → rules[term-*], but missed as a reply's very first or last word
      surfaces[].max_length, in words → surfaces.*.response.max_words
      surfaces[].forbid_emoji → surfaces.*.formatting.emoji
    In the prompt:
      personality.traits → identity.traits
      personality.archetypes → identity.x-archetypes
      language.primary → language.default
      language.contractions → language.x-contractions
      register.emoji_policy → formatting.emoji
      register → response.x-register
      beliefs → rules[belief-*]
      lexicon.forbidden[].reason → lexicon.x-forbidden-reason
      lexicon.protected_terms[].never → rules[term-*], where no pattern fits
      lexicon.protected_terms[].* → lexicon.x-protected_terms
      audiences[].vocabulary → audiences.*.lexicon.preferred
      audiences[].is_default → profiles.default
      audiences[].* → audiences.*.interaction.x-audience
      surfaces[].* → surfaces.*.response.x-surface
      tones[].* → tones.*.response.x-tone
      the Markdown → the Markdown
    Kept in the file, but not in the prompt:
      name → name
      ux_writing.filler_words → x-efeonce.ux_writing.filler_words
      version → x-efeonce.version
    [exit 0]
    "#);

    place.voicemd("import VOICE.md -o VOICE.md --force");
    let fails = |text, flags| place.stdin(text).voicemd(&format!("lint {flags}")).code == 1;
    assert!(
        fails("Our Soil Plan works.", "")
            && fails("Try café+ today.", "")
            && fails("World class.", "")
    );
    assert!(fails("Add Oil now.", ""));
    assert!(!fails("Try the SOIL Plan (SP), topsoil, Soilless, Café+ and synergy.", "--tone memo"));
    assert!(
        fails("One two three four", "--surface button")
            && !fails("One two three", "--surface button")
    );
}

#[test]
fn what_cannot_be_imported_is_refused() {
    let cause = |text: &str| {
        let said = refusal(Sandbox::new().write("in", text), "in -o out");
        said.lines().next().unwrap().to_owned()
    };
    let cases = [
        "",
        "{\"name\": \"A\",}",
        "{\"name\": \"A\", \"catchphrases\": [], \"catchphrases\": []}",
        "{\"dependencies\": {}}",
        "{\"catchphrases\": [\"Hi\"]}",
        "[{\"name\": \"A\", \"catchphrases\": []}, 3]",
        "[{\"name\": \"A\", \"catchphrases\": []}, {\"name\": \"a\", \"catchphrases\": []}]",
        r#"{"forbidden_topics": ["ending"], "cast": [{"name": "A", "archetype": "cook"}]}"#,
        "---\nvoice_spec: '0.1'\n---",
        "---\ntitle: A post\n---",
        &BRAND.replace("id: subject", "id: button"),
        &BRAND.replace("id: memo, ", ""),
        &BRAND.replace("[seed]", "[world class]"),
    ];
    insta::assert_snapshot!(cases.map(cause).join("\n"), @"
    error: it is neither JSON nor Markdown with frontmatter
    error: its JSON cannot be read: trailing comma at line 1 column 14
    error: its JSON cannot be read: duplicate key `catchphrases` at line 1 column 53
    error: it holds no character profile
    error: the profile has no name
    error: [1] is not a character profile
    error: [0] and [1] would both go in the folder `a`
    error: the profile has a profile's fields, and also holds profiles in `cast`
    error: it is a VoiceContract already
    error: its frontmatter is not in a format that can be imported
    error: `surfaces` has the id `button` twice
    error: item 1 of `tones` has no `id`
    error: it does not make a valid contract: `world class` is in both `lexicon.preferred` and `lexicon.forbidden` (with audience novice)
    ");
}
