//! The instructions of a delta in a pack, as `gitformat-pack` describes them.

use std::ops::Range;

pub(super) struct Delta<'a> {
    pub(super) base_size: usize,
    /// What the instructions add up to.
    pub(super) size: usize,
    pub(super) instructions: Vec<Instruction<'a>>,
}

pub(super) enum Instruction<'a> {
    /// Bytes of the base, at least one.
    Copy(Range<usize>),
    Insert(&'a [u8]),
}

impl<'a> Delta<'a> {
    pub(super) fn parse(mut bytes: &'a [u8]) -> Option<Self> {
        let (base_size, size) = (take_size(&mut bytes)?, take_size(&mut bytes)?);
        let (mut instructions, mut made) = (Vec::new(), 0_usize);
        while !bytes.is_empty() {
            let next = take_instruction(&mut bytes)?;
            made = made.checked_add(match &next {
                Instruction::Copy(range) => range.len(),
                Instruction::Insert(bytes) => bytes.len(),
            })?;
            // Git cuts a long copy into pieces.
            match (instructions.last_mut(), next) {
                (Some(Instruction::Copy(last)), Instruction::Copy(next))
                    if last.end == next.start =>
                {
                    last.end = next.end;
                }
                (_, next) => instructions.push(next),
            }
        }
        (made == size).then_some(Self { base_size, size, instructions })
    }
}

/// Seven bits a byte, the lowest first. The top bit says that more follow.
fn take_size(bytes: &mut &[u8]) -> Option<usize> {
    let mut size = 0;
    for shift in [0, 7, 14, 21] {
        let byte = *bytes.split_off_first()?;
        size |= usize::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(size);
        }
    }
    None
}

fn take_instruction<'a>(bytes: &mut &'a [u8]) -> Option<Instruction<'a>> {
    match *bytes.split_off_first()? {
        0 => None,
        count @ ..0x80 => Some(Instruction::Insert(bytes.split_off(..usize::from(count))?)),
        present => {
            let offset = take_number(bytes, present & 0b1111)?;
            let size = match take_number(bytes, (present >> 4) & 0b111)? {
                0 => 1 << 16,
                size => size,
            };
            Some(Instruction::Copy(offset..offset.checked_add(size)?))
        }
    }
}

/// A number of which only the bytes that `present` has a bit for are written.
fn take_number(bytes: &mut &[u8], present: u8) -> Option<usize> {
    let mut number = 0;
    for place in (0..4).filter(|place| present & (1 << place) != 0) {
        number |= usize::from(*bytes.split_off_first()?) << (8 * place);
    }
    Some(number)
}
