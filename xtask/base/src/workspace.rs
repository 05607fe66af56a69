//! Where the workspace is, and how to run programs from a task.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

pub fn root() -> PathBuf {
    let this_package = Path::new(env!("CARGO_MANIFEST_DIR"));
    this_package.ancestors().nth(2).unwrap_or(this_package).to_owned()
}

/// Builds the programs, and returns the path of `voicemd`.
pub fn build() -> Result<PathBuf> {
    build_with("default")
}

/// The same, with only these cargo features, which commas separate.
/// If `VOICEMD_PROGRAM` names a program that is built already, it returns that.
pub fn build_with(features: &str) -> Result<PathBuf> {
    match std::env::var_os("VOICEMD_PROGRAM") {
        Some(built) => Ok(std::path::absolute(built)?),
        None => compile("voicemd", "build", &["--no-default-features", "--features", features]),
    }
}

/// Builds one program optimized, and linked as a release links it. A static C library makes a start
/// about a millisecond quicker.
pub fn build_as_released(program: &str) -> Result<PathBuf> {
    let linking = if cfg!(target_os = "macos") { "-crt-static" } else { "+crt-static" };
    let flag = format!("-Ctarget-feature={linking}");
    compile(program, "rustc", &["--release", "--bin", program, "--", &flag])
}

/// Builds `voicemd` as `cargo install --path` does, with the system's C library.
pub fn build_as_installed() -> Result<PathBuf> {
    compile("voicemd", "build", &["--release", "--bin", "voicemd"])
}

/// The cargo that started this task.
pub fn cargo() -> Command {
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    // Build scripts watch these, and would run again for having been started from this task.
    let is_ours =
        |name: &str| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_");
    for (name, _) in std::env::vars_os().filter(|(name, _)| is_ours(&name.to_string_lossy())) {
        cargo.env_remove(name);
    }
    cargo
}

fn compile(program: &str, verb: &str, args: &[&str]) -> Result<PathBuf> {
    let mut cargo = cargo();
    cargo.current_dir(root()).stderr(Stdio::inherit());
    cargo.args([verb, "--locked", "--package=voicemd", "--message-format=json-render-diagnostics"]);
    let messages = output(cargo.args(args))?;
    let built = messages
        .lines()
        .filter_map(|line| serde_json::from_str::<serde_json::Value>(line).ok())
        .filter(|message| message["target"]["name"] == program)
        .find_map(|message| message["executable"].as_str().map(PathBuf::from));
    built.with_context(|| format!("cargo built no {program}"))
}

/// The standard output of a command that must succeed.
pub fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let done =
        command.output().with_context(|| format!("cannot run {program}; is it installed?"))?;
    ensure!(
        done.status.success(),
        "`{program} {}` failed:\n{}",
        command.get_args().map(|arg| arg.to_string_lossy()).collect::<Vec<_>>().join(" "),
        String::from_utf8_lossy(if done.stderr.is_empty() { &done.stdout } else { &done.stderr })
            .trim_end()
    );
    Ok(String::from_utf8(done.stdout)?)
}

/// Writes a file, and the folders above it.
pub fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    fs::write(path, content).with_context(|| format!("cannot write {}", path.display()))
}

pub fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}
