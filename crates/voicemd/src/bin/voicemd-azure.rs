//! The `voicemd-azure` program.

fn main() -> std::process::ExitCode {
    voicemd::voicemd_azure()
}
