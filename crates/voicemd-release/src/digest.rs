//! Hashes what may not fit in memory.

use std::io::{self, ErrorKind, Read};

use sha2::Digest;
use voicemd_core::Sha256;

/// The digest and the length of all that `reader` gives. Each piece is also shown to `tap`.
pub(crate) fn stream(
    mut reader: impl Read,
    mut tap: impl FnMut(&[u8]),
) -> io::Result<(Sha256, u64)> {
    let (mut hasher, mut length) = (sha2::Sha256::new(), 0);
    let mut buffer = [0; 1 << 15];
    loop {
        match reader.read(&mut buffer) {
            Ok(0) => return Ok((finish(hasher), length)),
            Ok(count) => {
                hasher.update(&buffer[..count]);
                tap(&buffer[..count]);
                length += count as u64;
            }
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
}

pub(crate) fn finish(hasher: sha2::Sha256) -> Sha256 {
    <[u8; 32]>::from(hasher.finalize()).into()
}
