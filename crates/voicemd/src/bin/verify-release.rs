//! The `verify-release` program.

fn main() -> std::process::ExitCode {
    voicemd::verify_release()
}
