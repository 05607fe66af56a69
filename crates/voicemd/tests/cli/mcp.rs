//! `voicemd mcp`, as a client sees it.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::sandbox::{CONTRACT, PROGRAM, Sandbox};

struct Client {
    server: Child,
    answers: Lines<BufReader<ChildStdout>>,
    last_id: u32,
}

impl Client {
    fn start(place: &Sandbox, flags: &[&str]) -> Self {
        let mut command = place.command(PROGRAM);
        command.arg("mcp").args(flags).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = command.spawn().unwrap();
        let answers = BufReader::new(server.stdout.take().unwrap()).lines();
        let mut client = Self { server, answers, last_id: 0 };
        let about = json!({"name": "test", "version": "1"});
        client.ask(
            "initialize",
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": about}),
        );
        client.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        client
    }

    fn send(&mut self, message: Value) {
        writeln!(self.server.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        self.send(
            json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}),
        );
        let answer: Value = serde_json::from_str(&self.answers.next().unwrap().unwrap()).unwrap();
        answer["result"].clone()
    }

    /// The tool's text, or its refusal.
    fn call(&mut self, tool: &str, arguments: Value) -> Result<String, String> {
        let result = self.ask("tools/call", json!({"name": tool, "arguments": arguments}));
        let text = result["content"][0]["text"].as_str().unwrap().to_owned();
        if result["isError"] == true {
            return Err(text);
        }
        assert_eq!(result["structuredContent"], json!({"result": text}));
        Ok(text)
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // This closes the server's input first, which ends it.
        _ = self.server.wait();
    }
}

#[test]
fn the_command_to_approve_names_the_file_and_works() {
    let repo = Sandbox::repository();
    repo.write("prompts/support.md", CONTRACT).write(".voicemd/review.yaml", "fail_on: loosened\n");
    repo.commit().replace("prompts/support.md", "50", "80");
    let gate = || repo.voicemd("diff --path prompts/support.md").code;
    assert_eq!(gate(), 1);

    let mut client = Client::start(&repo, &["--path", "prompts/support.md"]);
    let report = client.call("diff_voice_contracts", json!({})).unwrap();
    let command = report.lines().last().unwrap().trim().strip_prefix("voicemd ").unwrap();
    assert!(
        command.starts_with("approve ") && command.contains("--path=prompts/support.md"),
        "{report}"
    );
    let approved = repo.voicemd(&command.replace("'WHY'", "Agreed"));
    assert_eq!(approved.code, 0, "{approved}");

    assert_eq!(gate(), 0);
    let report = client.call("diff_voice_contracts", json!({})).unwrap();
    assert!(!report.contains("voicemd approve"), "{report}");
}

#[test]
fn each_tool_declares_its_arguments_and_its_result() {
    let repo = Sandbox::repository().with_history();
    let listing = Client::start(&repo, &[]).ask("tools/list", json!({}));
    let mut lines = Vec::new();
    for tool in listing["tools"].as_array().unwrap() {
        let (input, output) = (&tool["inputSchema"], &tool["outputSchema"]);
        assert_eq!(output["properties"], json!({"result": {"type": "string"}}));
        assert_eq!(output["required"], json!(["result"]));
        let properties = input["properties"].as_object().unwrap();
        assert!(properties.values().all(|schema| schema["description"].is_string()), "{input}");
        let names: Vec<_> = properties.keys().map(String::as_str).collect();
        let name = tool["name"].as_str().unwrap();
        lines.push(format!("{name}: {}; needs {}", names.join(" "), input["required"]));
    }
    insta::assert_snapshot!(lines.join("\n"), @r#"
    compile_voice_contract: compact ascii_only profile audience surface tone; needs null
    lint_voice_output: text profile audience surface tone; needs ["text"]
    diff_voice_contracts: base head folder json profile audience surface tone; needs null
    explain_voice_value: key folder json profile audience surface tone; needs ["key"]
    log_voice_contract: rev folder json profile audience surface tone; needs null
    "#);
}

#[test]
fn null_is_no_argument_and_a_wrong_one_is_named() {
    let repo = Sandbox::repository().with_history();
    let mut client = Client::start(&repo, &[]);
    let nulls = json!({"compact": null, "tone": null, "profile": "spoken"});
    let prompt = client.call("compile_voice_contract", nulls).unwrap();
    assert_eq!(prompt.trim_end(), repo.voicemd("compile --profile spoken").stdout.trim_end());

    for (tool, arguments, cause) in [
        ("compile_voice_contract", json!({"profil": null}), "has no argument `profil`"),
        ("compile_voice_contract", json!({"compact": "yes"}), "`compact` must be true or false"),
        ("compile_voice_contract", json!({"tone": 1}), "`tone` must be a string"),
        ("lint_voice_output", json!({}), "missing field `text`"),
        ("log_voice_contract", json!({"folder": ".."}), "is outside the project"),
    ] {
        let refusal = client.call(tool, arguments).unwrap_err();
        assert!(refusal.contains(cause) && refusal.contains("\nhelp: "), "{refusal}");
    }
}

#[test]
fn a_line_that_is_not_json_gets_a_parse_error_and_the_session_goes_on() {
    let repo = Sandbox::repository().with_history();
    let mut client = Client::start(&repo, &[]);
    let cases: [(&[u8], Value); 4] = [
        (br#"{"jsonrpc": "2.0", "id": 7, "method""#, Value::Null),
        (b"\n \r\nhello", Value::Null),
        (b"\xff", Value::Null),
        (br#"{"jsonrpc": "2.0", "id": 8, "method": "ping", "params": {"a": "\ud83d"}}"#, json!(8)),
    ];
    for (line, id) in cases {
        client.server.stdin.as_mut().unwrap().write_all(&[line, b"\n"].concat()).unwrap();
        let answer: Value = serde_json::from_str(&client.answers.next().unwrap().unwrap()).unwrap();
        assert_eq!((&answer["error"]["code"], &answer["id"]), (&json!(-32700), &id), "{answer}");
        // It takes many reads, and no part of it is a line.
        let findings = client.call("lint_voice_output", json!({"text": "Hi. ".repeat(9_000)}));
        assert!(findings.unwrap().contains("max_words"));
    }

    let before_a_session = repo.stdin("{\n[1,\n{\"cut").voicemd("mcp");
    assert_eq!(before_a_session.stdout.matches("-32700").count(), 3, "{before_a_session}");
}
