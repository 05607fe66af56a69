//! The `voicemd` program.

fn main() -> std::process::ExitCode {
    voicemd::voicemd()
}
