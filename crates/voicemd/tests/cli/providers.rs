//! A sandbox whose models are a stand-in, and what must hold of every call: its limits and its secrets.

use serde_json::{Value, json};
use voicemd_stand_in::{Fault, KEY, PROXIED_HOST, StandIn, wav};

use crate::sandbox::{CONTRACT, PROGRAM, Run, Sandbox};

pub(crate) const AZURE: &str = env!("CARGO_BIN_EXE_voicemd-azure");

/// A repository with a contract, a case and a recording, in which every variable names `provider`.
pub(crate) fn lab(provider: &StandIn) -> Sandbox {
    Sandbox::repository()
        .write("VOICE.md", CONTRACT)
        .write("one.jsonl", r#"{"id": "one", "prompt": "Hello?"}"#)
        .write("call.wav", wav(24_000, 1, 650))
        .env("SSL_CERT_FILE", provider.authority())
        .env("VOICEMD_BASE_URL", provider.url("https") + "/v1")
        .env("VOICEMD_MODEL", "small")
        .env("VOICEMD_API_KEY", KEY)
        .env("AZURE_OPENAI_ENDPOINT", provider.url("https"))
        .env("AZURE_OPENAI_API_KEY", KEY)
}

pub(crate) fn saying(words: &'static str) -> StandIn {
    StandIn::start(move |_| words.to_owned()).unwrap()
}

pub(crate) fn status(code: u16, header: &str) -> Fault {
    Fault::Status(code, header.to_owned())
}

impl Run {
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("{self}"))
    }

    #[track_caller]
    pub(crate) fn ends(&self, code: i32, words: &str) -> &Self {
        assert!(self.code == code && self.to_string().contains(words), "no `{words}` in\n{self}");
        self
    }
}

/// Each way of calling a model, with its status for a failure.
const CALLS: [(&str, &str, i32); 4] = [
    (PROGRAM, "eval run --cases one.jsonl --retries 0 --timeout", 2),
    (AZURE, "audio --prompt Hello? --timeout-seconds", 1),
    (AZURE, "realtime --prompt Hello? --timeout-seconds", 1),
    (AZURE, "transcribe --input-audio call.wav --timeout-seconds", 1),
];

/// Neither the output nor any file, the cache included, has the key or the address.
#[track_caller]
fn assert_discreet(place: &Sandbox, run: &Run) {
    assert!(!run.to_string().contains(KEY) && !run.to_string().contains("127.0.0.1"), "{run}");
    assert_eq!(place.run("grep", &format!("-rl -e {KEY} -e 127.0.0.1 ..")).stdout, "");
}

fn each_call_fails(fault: Fault, seconds: u32, words: &str) {
    let provider = saying("Hello.");
    let place = lab(&provider);
    for (program, args, code) in CALLS {
        provider.fail([fault.clone()]);
        let run = place.run(program, &format!("{args} {seconds}"));
        assert_discreet(&place, run.ends(code, words).ends(code, "help: "));
    }
    assert_eq!(place.run("find", ".. -name manifest.json -o -name results.jsonl").stdout, "");
}

#[test]
fn a_redirect_is_not_followed() {
    let elsewhere = saying("Hello.");
    let location = format!("Location: {}/openai/v1/chat/completions", elsewhere.url("http"));
    for code in [302, 307] {
        each_call_fails(status(code, &location), 60, "redirects are refused");
    }
    assert!(elsewhere.take().is_empty());
}

#[test]
fn a_refusal_is_quoted_without_the_key_or_the_host() {
    each_call_fails(status(400, ""), 60, "The key [key] was refused at [endpoint]");
    each_call_fails(status(401, ""), 60, "_API_KEY, and what it gives access to");
    each_call_fails(status(429, "Retry-After: 86400"), 60, "a wait of 86400 s");
}

#[test]
fn an_error_event_is_a_failure() {
    let error = json!({"type": "error", "error": {"code": "server_error", "message": KEY}});
    each_call_fails(Fault::Says(error), 60, "server_error: [key]");
}

#[test]
fn a_cut_stream_is_a_failure() {
    each_call_fails(Fault::Cut, 60, "cut before the end");
}

#[test]
fn silence_ends_at_the_timeout() {
    each_call_fails(Fault::Silence, 2, "did not finish within 2 s");
}

#[test]
fn an_endless_answer_ends_at_the_timeout() {
    each_call_fails(Fault::Trickle, 2, "did not finish within 2 s");
}

#[test]
fn an_answer_has_a_largest_size() {
    each_call_fails(Fault::Flood, 60, "the answer is over");
}

#[test]
fn an_unknown_authority_gets_no_request() {
    let (provider, other) = (saying("Hello."), saying("Hello."));
    let place = lab(&provider).env("SSL_CERT_FILE", other.authority());
    for (program, args, code) in CALLS {
        place
            .run(program, &format!("{args} 60"))
            .ends(code, "TLS failed")
            .ends(code, "SSL_CERT_FILE");
    }
    assert!(provider.take().is_empty());
    place.env("SSL_CERT_FILE", "absent.pem").run(AZURE, "doctor").ends(1, "absent.pem");
}

#[test]
fn a_key_travels_only_over_tls() {
    let provider = saying("Hello.");
    let plain = provider.url("http");
    let place = lab(&provider)
        .env("VOICEMD_BASE_URL", format!("{plain}/v1"))
        .env("AZURE_OPENAI_ENDPOINT", &plain);
    for (program, args, code) in CALLS {
        place.run(program, &format!("{args} 60")).ends(code, "https://");
    }
    let keyless = place.env("VOICEMD_API_KEY", "");
    keyless
        .voicemd(&format!("eval run --base-url http://{PROXIED_HOST}/v1"))
        .ends(2, "--allow-insecure-http");
    assert!(provider.take().is_empty());
    keyless.voicemd("eval run --cases one.jsonl").ends(0, "Wrote 1 result");
}

#[test]
fn a_reply_that_repeats_the_key_is_stored_without_it() {
    let provider = StandIn::start(|_| format!("It is {KEY}.")).unwrap();
    let place = lab(&provider);
    for (program, args, _) in CALLS {
        assert_discreet(&place, place.run(program, &format!("{args} 60")).ends(0, ""));
    }
    assert!(place.read("evals/results.jsonl").contains("It is [key]."));
}

#[test]
fn a_throttled_call_waits_as_long_as_it_is_told() {
    let provider = saying("Hello.");
    let place = lab(&provider);
    for (program, args, _) in CALLS {
        provider.fail([status(429, "Retry-After: 1"), status(429, "retry-after-ms: 10")]);
        place.run(program, &format!("{} 60", args.replace("--retries 0", ""))).ends(0, "");
        let seen = provider.take();
        assert!((seen[1].at - seen[0].at).as_millis() >= 1_000 && seen[2].target == seen[0].target);
    }
}

#[test]
fn a_proxy_is_used() {
    let provider = saying("Hello.");
    let place = lab(&provider)
        .env("HTTPS_PROXY", provider.url("http"))
        .env("VOICEMD_BASE_URL", format!("https://{PROXIED_HOST}/v1"))
        .env("AZURE_OPENAI_ENDPOINT", format!("https://{PROXIED_HOST}"));
    for (program, args, _) in CALLS {
        place.run(program, &format!("{args} 60")).ends(0, "");
        assert_eq!(provider.take()[0].target, format!("{PROXIED_HOST}:443"));
    }
}

#[test]
fn a_key_is_no_flag() {
    for (program, args) in [(PROGRAM, "eval run --api-key"), (AZURE, "doctor --api-key")] {
        let place = Sandbox::new();
        assert_discreet(
            &place,
            place.run(program, &format!("{args} {KEY}")).ends(2, "never taken from a flag"),
        );
    }
}

#[test]
#[cfg(unix)]
fn an_env_file_must_be_private_if_it_concerns_us() {
    let (provider, place) = (saying("Hello."), Sandbox::new());
    let place =
        place.write(".env", "PEM=\"two\nlines\"\n").env("SSL_CERT_FILE", provider.authority());
    place.run(AZURE, "doctor").ends(1, "neither AZURE_OPENAI_ENDPOINT nor");

    let url = provider.url("https");
    place.write(
        ".env",
        format!(
            "\u{feff}export AZURE_OPENAI_ENDPOINT={url} # ours\r\nAZURE_OPENAI_API_KEY='{KEY}'\r\n"
        ),
    );
    place.run("chmod", "644 .env");
    place.run(AZURE, "doctor").ends(1, "chmod 600 .env");
    place.voicemd("eval run").ends(2, "chmod 600 .env");
    place.run("chmod", "600 .env");
    assert!(!place.run(AZURE, "doctor").ends(0, r#""ready": true"#).stdout.contains(KEY));
    place.run(AZURE, "audio --prompt Hello?").ends(0, "passed");
    place.env("AZURE_OPENAI_API_KEY", "the-variable-wins").run(AZURE, "audio").ends(1, "401");
    place.run(AZURE, "--env-file absent doctor").ends(1, "cannot read absent");

    place.write(".env", format!("AZURE_OPENAI_API_KEY: {KEY}"));
    assert!(
        !place.run(AZURE, "doctor").ends(1, ".env:1: this is not NAME=value").stderr.contains(KEY)
    );
}
