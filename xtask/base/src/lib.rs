//! The demo, and what every task shares.
#![doc(hidden)]

pub mod demo;
pub mod repository;
pub mod workspace;

/// Prints an error, and each of its causes.
pub fn report(error: &anyhow::Error) {
    eprintln!("error: {error}");
    error.chain().skip(1).for_each(|cause| eprintln!("because: {cause}"));
}
