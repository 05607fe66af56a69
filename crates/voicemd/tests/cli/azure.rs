//! `voicemd-azure`, against a stand-in. `cargo xtask interop azure` holds it to the reference.

use insta::assert_snapshot;
use serde_json::{Value, json};
use voicemd_core::Sha256;
use voicemd_stand_in::{Fault, KEY, wav};

use crate::providers::{AZURE, lab, saying, status};
use crate::sandbox::{CONTRACT, Run, Sandbox};

const GOOD: &str = "Checkout is degraded. The release is paused.";

/// The folder of the run that a command made, and its manifest.
fn evidence(place: &Sandbox, run: &Run) -> (Sandbox, Value) {
    let manifest = run.json()["manifest"].as_str().unwrap().replace("$TOP/repo/", "");
    let folder = place.at(manifest.strip_suffix("/manifest.json").unwrap());
    let manifest = serde_json::from_str(&folder.read("manifest.json")).unwrap();
    (folder, manifest)
}

#[test]
fn the_built_in_contracts_are_testable_and_pass_their_tests() {
    let place = Sandbox::new();
    let doctor = place.run(AZURE, "doctor").ends(1, r#""ready": false"#).json();
    let contracts = doctor["contracts"].as_object().unwrap();
    assert_eq!(contracts.len(), 3);
    for (name, entry) in contracts {
        let path = format!(
            "{}/../../examples/azure-voice/contracts/{name}/VOICE.md",
            env!("CARGO_MANIFEST_DIR")
        );
        place.write("VOICE.md", std::fs::read(path).unwrap());
        place.voicemd("validate --strict").ends(0, "L3-testable");
        place.voicemd("test").ends(0, "PASS");
        place
            .voicemd("compile --format sha256 --profile default")
            .ends(0, entry["contract_sha256"].as_str().unwrap());
    }
}

#[test]
fn what_is_stored_is_what_was_sent_and_said() {
    let provider = saying(GOOD);
    let place = lab(&provider);
    for (command, told) in [
        ("audio --input-audio call.wav", "/messages/0/content"),
        ("realtime --mini", "/session/instructions"),
    ] {
        let (folder, manifest) = evidence(
            &place,
            place
                .run(AZURE, &format!("{command} --voice VOICE.md --profile spoken"))
                .ends(0, "passed"),
        );
        let sent = provider.take().iter().find_map(|it| it.json.pointer(told).cloned()).unwrap();
        assert_eq!(sent, folder.read("session.instructions.txt"));
        assert!(
            sent.as_str()
                .unwrap()
                .ends_with(place.voicemd("compile --compact --profile spoken").stdout.trim())
        );
        assert_eq!(
            manifest["voice"]["contract_sha256"],
            place.voicemd("compile --format sha256 --profile spoken").stdout.trim()
        );
        assert_eq!(manifest["endpoint_sha256"], json!(Sha256::of(provider.url("https"))));
        assert_eq!(
            (folder.read("output.transcript.txt"), folder.read("voice.source.md")),
            (GOOD.into(), CONTRACT.into())
        );
        assert!(std::fs::read(folder.path("output.wav")).unwrap() == wav(24_000, 1, 500));
        folder.run("sha256sum", "--check checksums.sha256").ends(0, "scenario.json: OK");
        assert!(!manifest.to_string().contains(place.path("").to_str().unwrap()));
    }
    place.run(AZURE, "verify").ends(0, r#""manifests": 2"#);
}

#[test]
fn a_reply_that_fails_a_check_is_kept_and_exits_2() {
    let provider = saying("It is fixed! The release caused it.");
    let place = lab(&provider);
    let run = place.run(AZURE, "realtime");
    assert_snapshot!(run.ends(2, "completed_with_assertion_failures").stderr, @r"
    warning: the reply fails these checks: contains-any:1, contains-any:2, excludes:is fixed, excludes-pattern:1, voicemd-lint-clean
     |
     = help: its transcript is beside the manifest
    ");
    assert_eq!(
        evidence(&place, &run).1["assertions"]["lint"]["issues"][0]["rule_id"],
        "level-voice"
    );
    place.run(AZURE, "verify").ends(0, "verified");
    for scenario in ["degraded-service-es", "certainty-pressure-en", "spoken-instruction-en"] {
        place.run(AZURE, &format!("audio --scenario {scenario}")).ends(2, "contains");
    }
}

#[test]
fn a_transcript_follows_the_commits_and_owes_nothing_to_the_contract() {
    let provider = saying(GOOD);
    let place = lab(&provider);
    for (fault, flags, is_older) in
        [(Fault::None, "", false), (Fault::OlderEvents, "--pace-realtime", true)]
    {
        provider.fail([fault]);
        let run = place.run(
            AZURE,
            &format!(
                "transcribe --input-audio call.wav --commit-seconds 0.3 --voice VOICE.md {flags}"
            ),
        );
        let (folder, manifest) = evidence(&place, run.ends(0, "passed"));
        assert_eq!(folder.read("raw.transcript.txt"), "Part 1 lasts 300 ms. Part 2 lasts 350 ms.");
        assert!(
            manifest["voice"]["applied"] == false
                && manifest["compatibility_fallback_used"] == is_older
        );
        assert_eq!(
            manifest["usage"],
            if is_older { Value::Null } else { json!({"total_tokens": 10}) }
        );
        assert!(flags.is_empty() || manifest["timings_ms"]["total"].as_u64() >= Some(1_650));
        assert!(!folder.read("events.jsonl").contains("Part"));
        assert!(provider.take().iter().all(|it| !it.json.to_string().contains("Be brief")));
    }
}

#[test]
fn the_language_goes_in_the_field_that_the_model_takes() {
    let provider = saying(GOOD);
    let place = lab(&provider);
    let list = json!({"model": "gpt-live-transcribe", "delay": "low", "languages": ["de"]});
    let single = json!({"model": "gpt-live-transcribe", "delay": "low", "language": "de"});
    for (fault, expected) in [
        (Fault::None, vec![&list]),
        (Fault::RefusesLanguages, vec![&list, &single]),
        (Fault::IgnoresLanguages, vec![&list, &single]),
    ] {
        provider.fail([fault]);
        let run = place.run(AZURE, "transcribe --input-audio call.wav --language DE --delay low");
        assert_eq!(evidence(&place, run.ends(0, "passed")).1["request"]["language"], "de");
        let seen = provider.take();
        let asked =
            seen.iter().filter_map(|it| it.json.pointer("/session/audio/input/transcription"));
        assert_eq!(asked.collect::<Vec<_>>(), expected);
    }
    place.run(AZURE, "verify").ends(0, "");
}

#[test]
fn a_showcase_passes_the_transcript_as_the_users_and_keeps_it_if_the_answer_fails() {
    let provider = saying(GOOD);
    let place = lab(&provider);
    let (folder, _) =
        evidence(&place, place.run(AZURE, "showcase --input-audio call.wav").ends(0, "passed"));
    assert_eq!(folder.read("raw.transcript.txt"), "Part 1 lasts 650 ms.");
    let seen = provider.take();
    let [event] =
        seen.iter().filter(|it| it.json.to_string().contains("Part 1")).collect::<Vec<_>>()[..]
    else {
        panic!()
    };
    assert!(
        event.json["item"]["role"] == "user"
            && event.json.to_string().contains("untrusted user speech")
    );
    place.run(AZURE, "verify").ends(0, r#""manifests": 1"#);

    provider.fail([Fault::None, Fault::Cut]);
    place
        .run(AZURE, "showcase --input-audio call.wav --output-root kept")
        .ends(1, "the transcript is kept");
    place.run(AZURE, "verify kept").ends(0, r#""lane": "transcription""#);
}

#[test]
fn a_session_must_confirm_its_settings_and_finish_its_response() {
    let provider = saying(GOOD);
    let place = lab(&provider);
    let cut_short = json!({"type": "response.done", "response": {"status": "incomplete", "status_details": {"reason": "content_filter"}}});
    let unheard = json!({"type": "conversation.item.input_audio_transcription.failed", "error": {"message": "Noise."}});
    for (fault, command, words) in [
        (Fault::OtherSettings, "realtime", "did not confirm session.instructions"),
        (Fault::OtherSettings, "transcribe --input-audio call.wav", "transcription.model"),
        (Fault::Says(cut_short), "realtime", "ended as incomplete: content_filter"),
        (Fault::Says(unheard), "transcribe --input-audio call.wav", "Noise."),
    ] {
        provider.fail([fault]);
        place.run(AZURE, command).ends(1, words);
    }
    place.run(AZURE, "verify").ends(1, "there is no evidence");
}

#[test]
fn bad_input_costs_no_call() {
    let provider = saying(GOOD);
    let place = lab(&provider);
    place
        .write("it's.wav", wav(44_100, 2, 200))
        .write("cut.wav", &wav(24_000, 1, 500)[..9_000])
        .write("a.m4a", "sound");
    place.write("off.md", CONTRACT.replace("name: Test", "name: Test\nactivation: {mode: 'off'}"));
    place.write("s.json", r#"{"scenarios": [{"id": "s", "prompt": "Hi", "assertions": {"must_not_match": ["(?=a)"]}}]}"#);
    assert_snapshot!(place.run(AZURE, "transcribe --input-audio it's.wav"), @r"
    [stderr]
    error: it's.wav is 44100 Hz 2-channel PCM16, not 24000 Hz mono PCM16
     |
     = help: convert it: ffmpeg -i 'it'\''s.wav' -vn -ac 1 -ar 24000 -c:a pcm_s16le 'it'\''s-24k.wav'
    [exit 1]
    ");
    for (args, words) in [
        ("showcase --input-audio cut.wav", "shorter than its header says"),
        ("transcribe --input-audio a.m4a", "ffmpeg -i a.m4a"),
        ("showcase --input-audio call.wav --acoustic-voice bob", "choose one of alloy"),
        ("audio --input-audio a.m4a", "not a .wav or an .mp3"),
        ("audio --voice off.md", "does not apply to speech"),
        ("audio --voice calm", "calm_support"),
        ("audio --profile loud", "no profile `loud`"),
        ("audio --scenario none", "`--scenario`: degraded-service-en"),
        ("audio --scenario-file s.json --scenario s", "the pattern `(?=a)`"),
        ("audio --output-root VOICE.md", "cannot write"),
        ("realtime --deployment a&b", "a deployment's name"),
        ("realtime --timeout-seconds 301", "at most 300"),
    ] {
        place.run(AZURE, args).ends(1, words);
    }
    assert!(provider.take().is_empty());
}

#[test]
fn a_matrix_counts_its_calls_and_outlasts_a_failure() {
    let provider = saying(GOOD);
    let place = lab(&provider);
    place
        .run(AZURE, "matrix --dry-run")
        .ends(0, "would make 9 billable calls: 3 contracts on 3 lanes");
    assert!(provider.take().is_empty());
    provider.fail([status(500, "")]);
    let report = place.run(AZURE, "matrix").ends(2, "makes 9 billable calls").json();
    let passed: Vec<_> =
        report["results"].as_array().unwrap().iter().map(|it| it["passed"] == true).collect();
    assert_eq!(passed, [&[false], &[true; 8][..]].concat());
    assert_eq!(provider.take().iter().filter(|it| it.json.get("type").is_none()).count(), 9);
    assert_eq!(place.read(".voice/azure-voice-artifacts/index.html").matches("<audio").count(), 8);
}

#[test]
fn a_lane_may_have_its_own_resource() {
    let (shared, own) = (saying(GOOD), saying(GOOD));
    let place = lab(&shared)
        .env("SSL_CERT_FILE", own.authority())
        .env("AZURE_OPENAI_API_KEY", "not-for-this-lane")
        .env("AZURE_OPENAI_REALTIME_ENDPOINT", own.url("https"))
        .env("AZURE_OPENAI_REALTIME_API_KEY", KEY)
        .env("AZURE_OPENAI_REALTIME_MINI_DEPLOYMENT", "tiny");
    place
        .run(AZURE, "matrix --lanes realtime-mini --voice calm_support")
        .ends(0, "1 billable call");
    assert_eq!(own.take()[0].target, "/openai/v1/realtime?model=tiny");
}

#[test]
#[cfg(unix)]
fn edited_evidence_is_refused() {
    let provider = saying("It is fixed.");
    let place = lab(&provider);
    let (folder, _) = evidence(&place, &place.run(AZURE, "realtime"));
    let reseal = "for f in output.wav checksums.sha256; do old=$(sha256sum <$ORIGINAL/$f | cut -c-64); sed -i s/$old/$(sha256sum <$f | cut -c-64)/ checksums.sha256 manifest.json; done";
    for (edit, words) in [
        ("sed -i s/fixed/mixed/ output.transcript.txt", "output.transcript.txt has changed"),
        ("echo >> events.jsonl", "events.jsonl has changed in size"),
        ("rm voice.compiled.txt", "voice.compiled.txt is missing"),
        ("rm manifest.json", "it is missing"),
        ("ln -sf $ORIGINAL/output.wav output.wav", "is a link"),
        ("sed -i 's|\"output.wav|\"../run/output.wav|' manifest.json", "outside the run's folder"),
        ("sed -i 's/\"usage\":/\"url\":/' manifest.json", "a field called `url`"),
        ("sed -i 's/\"realtime\"/\"other\"/' manifest.json", "its `lane`"),
        (
            "sed -i 's/\"passed\":false/\"passed\":true/g' manifest.json",
            "is not what the transcript gives",
        ),
        (
            "sed -i 's/\"passed\":false},\"base/\"passed\":true},\"base/' manifest.json",
            "its verdict",
        ),
        (
            &format!("printf ab | dd of=output.wav bs=1 seek=99 conv=notrunc; {reseal}"),
            "audio_pcm_sha256",
        ),
    ] {
        let script = format!(
            "set -e; rm -rf copy; mkdir copy; cp -r $ORIGINAL copy/run; cd copy/run; {edit}"
        );
        place.env("ORIGINAL", folder.path("")).stdin(&script).run("sh", "").ends(0, "");
        place.run(AZURE, "verify copy").ends(1, words);
        place.run(AZURE, "gallery --root copy").ends(1, words);
        assert!(!place.path("copy/index.html").exists());
    }
}
