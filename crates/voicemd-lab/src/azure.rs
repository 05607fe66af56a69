//! The Azure voice lab: speaks and listens through Azure OpenAI, and keeps evidence of each call.
//!
//! A [`Lab`] runs one lane and writes a folder. [`verify`] and [`gallery`] read such folders offline.

mod completion;
mod doctor;
mod evidence;
mod gallery;
mod lanes;
mod manifest;
mod realtime;
mod resource;
mod scenario;
mod session;
mod transcription;
mod verify;
mod voice;
mod wav;

pub use completion::Recording;
pub use doctor::doctor;
pub use evidence::Stored;
pub use gallery::gallery;
pub use lanes::{Lab, Speaker};
pub use resource::Lane;
pub use scenario::{Scenarios, Script};
pub use transcription::{DELAYS, Dictation, Pacing};
pub use verify::verify;
pub use voice::{Voice, VoiceFile};

/// A file of examples/azure-voice, which the program carries.
macro_rules! example {
    ($path:expr) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/azure-voice/", $path))
    };
}
use example;
