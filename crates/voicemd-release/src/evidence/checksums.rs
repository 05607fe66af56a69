//! `SHA256SUMS`, as `sha256sum -c` reads it.

use std::collections::BTreeMap;

use voicemd_core::Sha256;
use voicemd_text::{NotUtf8, conflict_marker, decode, with_line_feeds};

use super::build_info::Digests;
use crate::names::require_confined;

pub(crate) fn write(files: &Digests) -> Vec<u8> {
    let lines = files.iter().map(|(name, digest)| format!("{}  {name}\n", digest.sha256));
    lines.collect::<String>().into_bytes()
}

/// Nothing vouches for this file's own bytes, so what an editor does to it is forgiven.
pub(crate) fn parse(bytes: &[u8]) -> Result<BTreeMap<String, Sha256>, String> {
    let text =
        decode(bytes).map_err(|fault| format!("{}; {}", fault.message("it"), NotUtf8::CURE))?;
    if text.contains('\0') {
        return Err("it has a zero byte; download it again".into());
    }
    let mut listed = BTreeMap::new();
    for (number, line) in (1..).zip(with_line_feeds(text).lines()) {
        let line = line.trim_matches([' ', '\t']);
        if line.is_empty() {
            continue;
        } else if conflict_marker(line).is_some() {
            return Err(format!("line {number} starts a merge conflict; make the files again"));
        }
        let entry = line.split_once([' ', '\t']).and_then(|(digest, name)| {
            Some((Sha256::parse(digest)?, name.strip_prefix([' ', '*']).unwrap_or(name)))
        });
        let (digest, name) = entry.ok_or_else(|| {
            format!("line {number} is not 64 lowercase hexadecimal digits, two spaces and a name")
        })?;
        let name = name.strip_prefix("./").unwrap_or(name);
        require_confined(name)?;
        if listed.insert(name.to_owned(), digest).is_some() {
            return Err(format!("it has a duplicate entry for {name}"));
        }
    }
    if listed.is_empty() { Err("it is an empty list".into()) } else { Ok(listed) }
}
