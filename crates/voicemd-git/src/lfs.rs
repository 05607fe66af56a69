//! Reads through Git LFS pointers, so that a pointer is never reviewed as if it were prose.

use std::path::Path;

use voicemd_core::{Content, DiskTree, Sha256, SourceTree, TreeError};

/// The file that a pointer names, from the local store. Other content comes back unchanged.
pub(crate) fn expand(
    content: Content,
    store: &Path,
    path: &Path,
    limit: usize,
) -> Result<Content, TreeError> {
    let Content::Bytes(bytes) = &content else { return Ok(content) };
    let Some(id) = pointer(bytes) else { return Ok(content) };
    let file = store.join("objects").join(&id[..2]).join(&id[2..4]).join(id);
    match DiskTree.read(&file, limit) {
        Ok(Content::Bytes(bytes)) if Sha256::of(&bytes).to_string() == id => {
            Ok(Content::Bytes(bytes))
        }
        Ok(large @ Content::TooLarge(_)) => Ok(large),
        _ => Err(TreeError::new(
            format!(
                "{} is a Git LFS pointer, and its content has not been fetched",
                path.display()
            ),
            "run `git lfs fetch --all`",
        )),
    }
}

/// The SHA-256 that a pointer file names.
fn pointer(bytes: &[u8]) -> Option<&str> {
    const MAX_POINTER_BYTES: usize = 1024;
    if bytes.len() > MAX_POINTER_BYTES
        || !bytes.starts_with(b"version https://git-lfs.github.com/spec/v1")
    {
        return None;
    }
    let id = voicemd_text::decode(bytes)
        .ok()?
        .lines()
        .find_map(|line| line.strip_prefix("oid sha256:"))?;
    (id.len() == 64 && id.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(id)
}
