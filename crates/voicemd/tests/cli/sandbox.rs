//! A folder with its own home, Git settings, author and clock.

use std::ffi::OsStr;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::{fmt, fs};

use serde_json::Value;
use tempfile::TempDir;

pub(crate) const PROGRAM: &str = env!("CARGO_BIN_EXE_voicemd");

pub(crate) const CONTRACT: &str = "---
voice_spec: '0.1'
kind: VoiceContract
name: Test
response:
  max_words: 50
lexicon:
  forbidden: [we guarantee]
profiles:
  spoken: {}
---
Be brief.
";

/// A place in a sandbox, with the variables that commands get there.
#[derive(Clone)]
pub(crate) struct Sandbox {
    _guard: Arc<TempDir>,
    top: PathBuf,
    here: PathBuf,
    env: Vec<(String, String)>,
    stdin: String,
}

pub(crate) struct Run {
    pub(crate) code: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Sandbox {
    /// An empty folder that is not a repository.
    pub(crate) fn new() -> Self {
        let guard = Arc::new(TempDir::new().unwrap());
        let top = guard.path().canonicalize().unwrap();
        Self { _guard: guard, here: top.clone(), top, env: Vec::new(), stdin: String::new() }
            .at("repo")
    }

    pub(crate) fn repository() -> Self {
        Self::new().git("init --initial-branch=main").clone()
    }

    /// Two commits: the second raises the limit at the top, which `app` inherits.
    pub(crate) fn with_history(&self) -> Self {
        self.write("VOICE.md", CONTRACT).write("app/VOICE.md", "Be kind.").commit();
        self.replace("VOICE.md", "50", "80").commit().clone()
    }

    pub(crate) fn at(&self, folder: &str) -> Self {
        fs::create_dir_all(self.here.join(folder)).unwrap();
        Self { here: self.here.join(folder).canonicalize().unwrap(), ..self.clone() }
    }

    pub(crate) fn env(&self, name: &str, value: impl AsRef<OsStr>) -> Self {
        let mut sandbox = self.clone();
        sandbox.env.push((name.to_owned(), value.as_ref().to_str().unwrap().to_owned()));
        sandbox
    }

    pub(crate) fn stdin(&self, text: &str) -> Self {
        Self { stdin: text.to_owned(), ..self.clone() }
    }

    pub(crate) fn path(&self, path: &str) -> PathBuf {
        self.here.join(path)
    }

    pub(crate) fn write(&self, path: &str, text: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text).unwrap();
        self
    }

    /// Every folder and file here, with its mode and its digest.
    pub(crate) fn fingerprint(&self) -> String {
        let script = "find . -name .git -prune -o -printf '%p %m %y\\n' -type f -exec sha256sum {} ';' | sort";
        self.stdin(script).run("sh", "").stdout
    }

    pub(crate) fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub(crate) fn replace(&self, path: &str, old: &str, new: &str) -> &Self {
        assert!(self.read(path).contains(old));
        self.write(path, self.read(path).replacen(old, new, 1))
    }

    #[cfg(unix)]
    pub(crate) fn symlink(&self, path: &str, target: &str) -> &Self {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, self.path(path)).unwrap();
        self
    }

    #[cfg(unix)]
    pub(crate) fn hook(&self, path: &str, script: &str) -> &Self {
        use std::os::unix::fs::PermissionsExt;
        self.write(path, format!("#!/bin/sh\n{}\n", script.replace("voicemd", PROGRAM)));
        fs::set_permissions(self.path(path), fs::Permissions::from_mode(0o755)).unwrap();
        self
    }

    pub(crate) fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.here).env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        command
            .env("HOME", self.top.join("home"))
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_CEILING_DIRECTORIES", &self.top);
        for role in ["AUTHOR", "COMMITTER"] {
            command
                .env(format!("GIT_{role}_NAME"), "Test")
                .env(format!("GIT_{role}_EMAIL"), "test@example.com");
            command.env(format!("GIT_{role}_DATE"), "2026-01-01T12:00:00Z");
        }
        command.envs(self.env.iter().cloned());
        command
    }

    /// Arguments are split at spaces.
    pub(crate) fn run(&self, program: &str, args: &str) -> Run {
        let mut command = self.command(program);
        command
            .args(args.split_whitespace())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        _ = child.stdin.take().unwrap().write_all(self.stdin.as_bytes());
        let done = child.wait_with_output().unwrap();
        let text =
            |bytes| String::from_utf8(bytes).unwrap().replace(self.top.to_str().unwrap(), "$TOP");
        Run {
            code: done.status.code().unwrap(),
            stdout: text(done.stdout),
            stderr: text(done.stderr),
        }
    }

    pub(crate) fn git(&self, args: &str) -> &Self {
        self.git_output(args);
        self
    }

    pub(crate) fn git_output(&self, args: &str) -> String {
        let run = self.run("git", args);
        assert_eq!(run.code, 0, "git {args}\n{run}");
        run.stdout.trim().to_owned()
    }

    pub(crate) fn commit(&self) -> &Self {
        self.git("add --all").git("commit --allow-empty --message=Edit")
    }

    /// A clone beside this repository, made over the protocol that a remote would speak.
    pub(crate) fn clone_with(&self, flags: &str) -> Self {
        self.git("config uploadpack.allowFilter true");
        self.git(&format!("clone {flags} file://{} ../clone", self.here.display())).at("../clone")
    }

    pub(crate) fn voicemd(&self, args: &str) -> Run {
        self.run(PROGRAM, args)
    }

    pub(crate) fn report(&self, args: &str) -> Value {
        let run = self.voicemd(&format!("diff --format=json {args}"));
        serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{run}"))
    }

    /// Each context that `diff` lists for the spoken profile, as `status contract`.
    pub(crate) fn listed(&self, args: &str) -> Vec<String> {
        let report = self.report(&format!("--profile=spoken {args}"));
        let line = |it: &Value| format!("{} {}", it["status"], it["contract"]).replace('"', "");
        report["contexts"].as_array().unwrap().iter().map(line).collect()
    }

    /// The id of each change that `diff` finds, with spaces between.
    pub(crate) fn change_ids(&self, args: &str) -> String {
        let report = self.report(args);
        let ids = report["changes"].as_array().unwrap().iter().map(|it| it["id"].as_str().unwrap());
        ids.collect::<Vec<_>>().join(" ")
    }

    /// The message of a `diff` that must fail.
    pub(crate) fn refusal(&self, args: &str) -> String {
        let run = self.voicemd(&format!("diff {args}"));
        assert!(run.code == 2 && run.stdout.is_empty(), "{run}");
        run.stderr
    }
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let divider = if self.stderr.is_empty() { "" } else { "[stderr]\n" };
        writeln!(f, "{}{divider}{}[exit {}]", self.stdout, self.stderr, self.code)
    }
}
