//! Settings and keys, from the process's variables and a `.env` file.

use std::collections::BTreeMap;
use std::path::Path;

use voicemd_text::read_text;

use crate::error::{Error, Result};

const MAX_FILE_BYTES: u64 = 64 << 10;

/// Which file to read.
#[derive(Clone, Copy)]
pub enum EnvFile<'a> {
    /// None.
    None,
    /// This one, if it is there.
    Usual(&'a Path),
    /// This one.
    Named(&'a Path),
}

/// The variables that this crate reads. It holds keys, so it cannot be printed.
pub struct Environment(BTreeMap<String, String>);

impl Environment {
    /// `variables`, and those in `file` that they do not set.
    pub fn new(
        variables: impl IntoIterator<Item = (String, String)>,
        file: EnvFile<'_>,
    ) -> Result<Self> {
        let mut all = match file {
            EnvFile::Named(path) => read(path)?,
            // Many projects have a Python environment by this name.
            EnvFile::Usual(path) if path.is_file() => read(path)?,
            _ => BTreeMap::new(),
        };
        all.extend(variables.into_iter().filter(|(name, _)| is_ours(name)));
        Ok(Self(all))
    }

    /// The value of `name`, unless it is blank.
    pub(crate) fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(|value| value.trim()).filter(|value| !value.is_empty())
    }
}

fn is_ours(name: &str) -> bool {
    name.starts_with("VOICEMD_") || name.starts_with("AZURE_OPENAI_")
}

/// Other programs share the file, so only our lines are parsed. No message quotes one.
fn read(path: &Path) -> Result<BTreeMap<String, String>> {
    let mut variables = BTreeMap::new();
    for (line, number) in read_text(path, MAX_FILE_BYTES)?.lines().zip(1..) {
        let line = line.trim();
        let line = line.strip_prefix("export").map_or(line, str::trim_start);
        if is_ours(line) {
            let (name, value) = assignment(line).ok_or_else(|| {
                Error::new(
                    format!("{}:{number}: this is not NAME=value", path.display()),
                    "write each variable on one line, with no quotes or with plain ones",
                )
            })?;
            variables.insert(name.to_owned(), value.to_owned());
        }
    }
    if !variables.is_empty() {
        require_private(path)?;
    }
    Ok(variables)
}

fn assignment(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.split_once('=')?;
    let (name, quoted) = (name.trim_end(), value.trim_start());
    let value = match quoted.chars().next() {
        Some(quote @ ('"' | '\'')) => {
            let (inside, rest) = quoted[1..].split_once(quote)?;
            (rest.is_empty() || rest.trim_start().starts_with('#')).then_some(inside)?
        }
        Some('‘' | '’' | '“' | '”') => return None,
        _ => value.split(" #").next()?.split("\t#").next()?.trim(),
    };
    name.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_').then_some((name, value))
}

/// This also stops a `.env` that came with a checkout from sending the user's key elsewhere.
#[cfg(unix)]
fn require_private(path: &Path) -> Result<()> {
    use std::os::unix::fs::PermissionsExt;

    use voicemd_text::shell_word;
    let mode = path.metadata().map_err(|it| Error::reading(path, it))?.permissions().mode() & 0o777;
    if mode & 0o077 == 0 {
        return Ok(());
    }
    Err(Error::new(
        format!("{} is open to other users (mode {mode:04o})", path.display()),
        format!("if it is yours, run `chmod 600 {}`", shell_word(&path.to_string_lossy())),
    ))
}

#[cfg(not(unix))]
fn require_private(_: &Path) -> Result<()> {
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::assignment;

    #[test]
    fn a_value_is_taken_as_typed() {
        for (line, value) in [
            ("A=b", Some("b")),
            ("A = b c # why", Some("b c")),
            ("A= # unset", Some("")),
            ("A=b#$C=d", Some("b#$C=d")),
            ("A=\"b # c\"  # why", Some("b # c")),
            ("A='b", None),
            ("A='b'c", None),
            ("A=“b”", None),
            ("A: b=c", None),
        ] {
            assert_eq!(assignment(line).map(|it| it.1), value, "{line}");
        }
    }
}
