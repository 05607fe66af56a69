//! Our block in a file that is otherwise the user's.
//!
//! Adding it and removing it are exact inverses, and need no record: the line ends around the block
//! say what the file was like. The user's bytes are never decoded.

use std::ops::Range;

use memchr::memmem;

const START: &str = "<!-- voicemd:start -->";
const END: &str = "<!-- voicemd:end -->";

pub(crate) fn marked(text: &str) -> String {
    format!("{START}\n{text}{END}")
}

/// `block` with one more paragraph at its end.
pub(crate) fn extended(block: &str, line: &str) -> String {
    format!("{}\n{line}\n{END}", block.trim_end_matches(END))
}

/// Where the block is, markers included; or what is wrong with the file.
pub(crate) fn find(file: &[u8]) -> Result<Option<Range<usize>>, &'static str> {
    let [starts, ends] = [START, END].map(|it| Vec::from_iter(memmem::find_iter(file, it)));
    match (&starts[..], &ends[..]) {
        ([], []) => Ok(None),
        ([start], [end]) if start < end => Ok(Some(*start..end + END.len())),
        _ => Err("its voicemd:start and voicemd:end markers are not one pair"),
    }
}

/// The kind of line end that `text` has last.
pub(crate) fn line_end(text: &[u8]) -> &'static str {
    match text.iter().rposition(|byte| *byte == b'\n') {
        Some(at) if text[..at].ends_with(b"\r") => "\r\n",
        _ => "\n",
    }
}

/// After a blank line; and like the file, with or without a final line end.
pub(crate) fn add(file: Option<&[u8]>, block: &str) -> Vec<u8> {
    let end = line_end(file.unwrap_or_default());
    let block = block.replace('\n', end);
    let added = match file {
        None => format!("{block}{end}"),
        Some([] | [.., b'\n']) => format!("{end}{block}{end}"),
        Some(_) => format!("{end}{end}{block}"),
    };
    [file.unwrap_or_default(), added.as_bytes()].concat()
}

pub(crate) fn replace(file: &[u8], at: Range<usize>, block: &str) -> Vec<u8> {
    let block = block.replace('\n', line_end(&file[at.clone()]));
    [&file[..at.start], block.as_bytes(), &file[at.end..]].concat()
}

/// The file without the block; nothing, if the block is all that it ever had.
pub(crate) fn remove(file: &[u8], at: Range<usize>) -> Option<Vec<u8>> {
    let end = line_end(&file[at.clone()]).as_bytes();
    let (before, after) = (&file[..at.start], &file[at.end..]);
    let without_blank =
        before.strip_suffix(end).filter(|rest| rest.is_empty() || rest.ends_with(b"\n"));
    match after.strip_prefix(end) {
        Some([]) | None if before.is_empty() && after.trim_ascii().is_empty() => None,
        // Text right after the block keeps the blank line between it and the text before.
        Some(rest) if !rest.is_empty() && !rest.starts_with(end) => Some([before, rest].concat()),
        Some(rest) => Some([without_blank.unwrap_or(before), rest].concat()),
        None if after.is_empty() => {
            Some(without_blank.and_then(|it| it.strip_suffix(end)).unwrap_or(before).to_vec())
        }
        None => Some([before, after].concat()),
    }
}

#[cfg(test)]
proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config { rng_seed: proptest::test_runner::RngSeed::Fixed(1), cases: 2_000, ..Default::default() })]

    #[test]
    fn removing_gives_back_every_byte(file in proptest::option::of(proptest::collection::vec(proptest::sample::select(&b"\r\n a\xff"[..]), 0..8))) {
        let added = add(file.as_deref(), &marked("Old.\n"));
        let updated = replace(&added, find(&added).unwrap().unwrap(), &marked("New,\nand longer.\n"));
        assert_eq!(remove(&updated, find(&updated).unwrap().unwrap()), file);
    }
}
