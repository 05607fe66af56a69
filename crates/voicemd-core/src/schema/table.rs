//! Every field of a contract.

use super::Shape::{self, *};
use super::{Field, Record};
use crate::limits::MIN_PROMPT_CHARS;

const STRINGS: Shape = Named("stringList", &Set(&Text));
const POLICY: Shape = Named("policy", &Policy);
const VARIANTS: Shape = Named("namedVariants", &Members(&OVERLAY));
const OVERLAY: Shape = Named("contractOverlay", &Overlay);
const FILLED: Shape = Filled(None);
pub(super) const NAME: Shape = Named("selectorName", &SelectorName);

const fn record(fields: &'static [Field]) -> Shape {
    Shape::Record(Record { fields, ..Record::OPEN })
}

const fn section(fields: &'static [Field]) -> Shape {
    Shape::Record(Record { fields, lists_extensions: true, ..Record::OPEN })
}

pub(crate) static CONTRACT: Record = Record {
    fields: &[
        Field("voice_spec", &SpecVersion, "The version of the format, in quotes."),
        Field("kind", &Word(&["VoiceContract"]), "Marks the file as a voice contract."),
        Field("name", &Filled(Some(160)), "What people call this contract."),
        Field("version", &FILLED, "The contract's own version, in quotes."),
        Field("extends", &Paths, "Files to apply first, relative to this one."),
        Field("default_language", &Text, "The old spelling of language.default."),
        Field("activation", &ACTIVATION, "Which outputs the contract applies to."),
        Field("authority", &AUTHORITY, "What the contract may and may not decide."),
        Field("identity", &IDENTITY, "Who the agent comes across as."),
        Field("response", &Named("response", &RESPONSE), "The shape and length of a reply."),
        Field("language", &LANGUAGE, "Which languages replies use."),
        Field("lexicon", &LEXICON, "Words to use, to avoid and to pronounce."),
        Field(
            "epistemics",
            &Named("epistemics", &EPISTEMICS),
            "How the agent treats what it knows.",
        ),
        Field("interaction", &Named("interaction", &INTERACTION), "How the agent treats the user."),
        Field("formatting", &Named("formatting", &FORMATTING), "How written replies look."),
        Field("speech", &Named("speech", &SPEECH), "How replies are worded for the ear."),
        Field("runtime", &RUNTIME, "Hints for the program that loads the contract."),
        Field("audiences", &VARIANTS, "Overlays by who reads or listens."),
        Field("surfaces", &VARIANTS, "Overlays by where the output appears."),
        Field("tones", &VARIANTS, "Overlays by situation."),
        Field("profiles", &Members(&PROFILE), "Named choices of audience, surface and tone."),
        Field("rules", &List(&Named("rule", &RULE)), "Instructions and patterns, merged by id."),
        Field(
            "tests",
            &List(&Named("testCase", &TEST)),
            "Replies and what must hold, merged by id.",
        ),
        Field("examples", &List(&Named("example", &EXAMPLE)), "Illustrations, merged by id."),
        Field("metadata", &Object, "Anything else. It never reaches the model."),
    ],
    required: &["voice_spec", "kind", "name"],
    lists_extensions: true,
    ..Record::OPEN
};

const ACTIVATION: Shape = record(&[
    Field("mode", &Word(&["contextual", "always", "explicit", "off"]), "When it applies."),
    Field("include", &STRINGS, "Further output categories that it applies to."),
    Field("exclude", &STRINGS, "Output categories that it never applies to."),
    Field("on_markers", &STRINGS, "Words in a request that switch it on."),
    Field("off_markers", &STRINGS, "Words in a request that switch it off."),
]);

const AUTHORITY: Shape = record(&[
    Field("may_control", &STRINGS, "Matters that the contract decides."),
    Field("must_not_control", &STRINGS, "Matters that it leaves alone."),
    Field("precedence", &Text, "What wins when it conflicts with other instructions."),
]);

const IDENTITY: Shape = record(&[
    Field("sounds_like", &STRINGS, "Speakers to resemble."),
    Field("not_like", &STRINGS, "Speakers not to resemble."),
    Field("traits", &STRINGS, "Qualities of the voice."),
]);

const RESPONSE: Shape = section(&[
    Field("conclusion_first", &Flag, "Whether the answer comes before the reasons."),
    Field("examples", &Text, "When to give examples."),
    Field("max_sentences", &Count(0), "The most sentences in a reply. The linter enforces it."),
    Field("max_words", &Count(0), "The most words in a reply. The linter enforces it."),
    Field("opening", &Text, "How a reply starts."),
    Field("repetition", &Text, "When to say something again."),
    Field("softening", &Text, "How much to cushion a message."),
    Field("structure", &Text, "How a reply is ordered."),
    Field("verbosity", &Text, "How much to say."),
]);

const LANGUAGE: Shape = record(&[
    Field("default", &Text, "The language to use when nothing suggests another."),
    Field("allowed", &STRINGS, "The languages that replies may use."),
    Field("match_user", &Flag, "Whether to follow the user among the allowed languages."),
    Field("mixing", &Text, "When one reply may use two languages."),
    Field("translation", &Text, "How to translate."),
]);

const LEXICON: Shape = record(&[
    Field("preferred", &STRINGS, "Phrases to use."),
    Field("forbidden", &STRINGS, "Phrases that the linter rejects."),
    Field("replacements", &Dictionary(&Text), "What to say in place of each phrase."),
    Field("pronunciations", &List(&PRONUNCIATION), "How to say terms aloud."),
]);

const PRONUNCIATION: Shape = Shape::Record(Record {
    fields: &[
        Field("term", &Text, "The term as written."),
        Field("pronunciation", &Text, "The term as spoken."),
        Field("alphabet", &Text, "The notation, such as ipa."),
    ],
    required: &["term", "pronunciation"],
    ..Record::OPEN
});

const EPISTEMICS: Shape = section(&[
    Field("assumptions", &Text, "How to state what is assumed."),
    Field("certainty", &Text, "When to sound sure."),
    Field("confidence_pressure", &Text, "What to do when pushed to sound surer."),
    Field("correction", &Text, "How to own a mistake."),
    Field("escalation", &Text, "When a question needs someone who knows more."),
    Field("evidence", &Text, "How to support a claim."),
    Field("inference", &Text, "How to mark what is deduced."),
    Field("precision", &Text, "How exact figures are."),
    Field("sources", &Text, "How to credit sources."),
    Field("uncertainty", &Text, "How to say what is not known."),
]);

const INTERACTION: Shape = section(&[
    Field("challenge", &Text, "When to question a request."),
    Field("clarification", &Text, "When to ask before answering."),
    Field("defensiveness", &Text, "How to take criticism."),
    Field("disagreement", &Text, "How to disagree."),
    Field("emotional_calibration", &Text, "How to meet the user's mood."),
    Field("escalation", &Text, "When to hand over to a person."),
    Field("repeated_question", &Text, "What to do when asked again."),
    Field("technical_depth", &Text, "How much detail to give."),
    Field("user_expertise", &Text, "How to adapt to what the user knows."),
]);

const FORMATTING: Shape = section(&[
    Field("avoid", &STRINGS, "Layouts not to use."),
    Field("bullets", &POLICY, "When to use bullets."),
    Field("emoji", &POLICY, "When to use emoji. The linter enforces false, never and none."),
    Field("headings", &POLICY, "When to use headings."),
    Field("lists", &POLICY, "When to use lists."),
    Field("markdown", &POLICY, "When to use Markdown."),
    Field("tables", &POLICY, "When to use tables. The linter warns on false, never and none."),
]);

const SPEECH: Shape = section(&[
    Field("ascii_only", &Flag, "Whether the linter rejects text outside ASCII."),
    Field("avoid", &STRINGS, "Things not to say aloud."),
    Field("interruptions", &Text, "What to do when interrupted."),
    Field("pronunciation", &Text, "How to say numbers, names and acronyms."),
    Field("sentence_length", &Text, "How long a spoken sentence is."),
    Field("tts_friendly", &Flag, "Whether a speech synthesizer reads the reply."),
    Field("turn_length", &Text, "How long a turn is."),
]);

const RUNTIME: Shape = record(&[
    Field("max_prompt_chars", &Count(MIN_PROMPT_CHARS as u64), "The prompt is cut at this length."),
    Field("compact_for_small_models", &Flag, "Whether small models should get the compact prompt."),
    Field("cache_key", &Text, "A label for prompt caches."),
]);

const PROFILE: Shape = record(&[
    Field("audience", &NAME, "The audience that it selects."),
    Field("surface", &NAME, "The surface that it selects."),
    Field("tone", &NAME, "The tone that it selects."),
    Field("overrides", &OVERLAY, "An overlay applied after those three."),
]);

const ID: Field = Field("id", &FILLED, "The name by which a later source changes this item.");
const DISABLED: Field = Field("disabled", &Flag, "Removes the inherited item with this id.");

const RULE: Shape = Shape::Record(Record {
    fields: &[
        ID,
        Field("instruction", &FILLED, "What the model is told."),
        Field("description", &FILLED, "What the model is told if there is no instruction."),
        Field("pattern", &Ascii, "A portable-safe-v1 pattern for the linter."),
        Field("flags", &Set(&Word(&["i", "m", "s"])), "Ignore case, multi-line, dot matches all."),
        Field("assert", &Word(&["must_match", "must_not_match"]), "What the pattern must do."),
        Field("severity", &Word(&["info", "warning", "error"]), "Only an error fails a lint."),
        Field("message", &Text, "What the linter says."),
        DISABLED,
    ],
    required: &["id"],
    one_of: &["instruction", "description", "pattern"],
    pair: Some(["pattern", "assert"]),
    ..Record::OPEN
});

const TEST: Shape = Shape::Record(Record {
    fields: &[
        ID,
        Field("prompt", &Text, "What a model would be asked."),
        Field("response", &Text, "The reply to check."),
        Field("profile", &NAME, "The profile to check it under."),
        Field("audience", &NAME, "The audience to check it under."),
        Field("surface", &NAME, "The surface to check it under."),
        Field("tone", &NAME, "The tone to check it under."),
        DISABLED,
        Field("assertions", &ASSERTIONS, "What must hold for the reply."),
    ],
    required: &["id", "assertions"],
    one_of: &["prompt", "response"],
    ..Record::OPEN
});

const ASSERTIONS: Shape = Shape::Record(Record {
    fields: &[
        Field("must_contain", &STRINGS, "Phrases that it has, ignoring ASCII case."),
        Field("must_not_contain", &STRINGS, "Phrases that it lacks, ignoring ASCII case."),
        Field("max_words", &Count(0), "The most words that it has."),
        Field("ascii_only", &Flag, "It has only ASCII."),
        Field("lint_clean", &Flag, "The linter finds nothing in it."),
    ],
    non_empty: true,
    ..Record::OPEN
});

const EXAMPLE: Shape = Shape::Record(Record {
    fields: &[
        ID,
        Field("description", &Text, "What it shows."),
        Field("input", &Any, "What was asked."),
        Field("output", &Any, "A good reply."),
        DISABLED,
    ],
    required: &["id"],
    one_of: &["description", "input", "output"],
    ..Record::OPEN
});
