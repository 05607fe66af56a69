//! RIFF WAVE files of uncompressed PCM, including those written as a stream, with no lengths.

use std::ops::Range;

pub(super) const RATE: u32 = 24_000;
/// Of mono PCM16 at that rate.
pub(super) const BYTES_A_SECOND: usize = RATE as usize * 2;

pub(super) struct Wav {
    pub(super) channels: u16,
    pub(super) rate: u32,
    pub(super) bits: u16,
    /// Where the samples lie.
    pub(super) data: Range<usize>,
    /// Whether the header promises more of them than there are.
    pub(super) is_cut: bool,
}

impl Wav {
    /// The fault reads after "it".
    pub(super) fn parse(bytes: &[u8]) -> Result<Self, &'static str> {
        const NOT_WAV: &str = "is not a WAV file";
        if !bytes.starts_with(b"RIFF") || bytes.get(8..12) != Some(b"WAVE") {
            return Err(NOT_WAV);
        }
        let short = |at: usize| Some(u16::from_le_bytes(*bytes.get(at..)?.first_chunk()?));
        let long = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?));
        let (mut offset, mut format) = (12_usize, None);
        while let Some(size) = long(offset.saturating_add(4)) {
            let start = offset + 8;
            match &bytes[offset..offset + 4] {
                b"fmt " if size >= 16 => format = Some(start),
                b"data" => {
                    let at = format.ok_or(NOT_WAV)?;
                    let fields =
                        || Some((short(at)?, short(at + 2)?, long(at + 4)?, short(at + 14)?));
                    let (tag, channels, rate, bits) = fields().ok_or(NOT_WAV)?;
                    // The extensible form names the real format further on.
                    if tag != 1 && (tag, short(at + 24)) != (0xfffe, Some(1)) {
                        return Err("is not integer PCM");
                    }
                    let frame = usize::from(channels) * usize::from(bits.div_ceil(8));
                    let length = (size as usize).min(bytes.len() - start);
                    if rate == 0 || frame == 0 || length < frame {
                        return Err("has no sound in it");
                    }
                    // A writer that cannot seek leaves a length near the largest that it can.
                    let is_cut = length < size as usize && size < 0x7fff_0000;
                    return Ok(Self {
                        channels,
                        rate,
                        bits,
                        data: start..start + length - length % frame,
                        is_cut,
                    });
                }
                _ => {}
            }
            offset = start.saturating_add(size as usize).saturating_add(size as usize % 2);
        }
        Err(NOT_WAV)
    }

    pub(super) fn milliseconds(&self) -> u64 {
        let frame = usize::from(self.channels) * usize::from(self.bits.div_ceil(8));
        ((self.data.len() / frame) as f64 * 1000.0 / f64::from(self.rate)).round() as u64
    }

    /// Writes the true lengths into the header of `bytes`, without which players cannot seek.
    pub(super) fn mend(&self, bytes: &mut [u8]) {
        let whole = (bytes.len() - 8) as u32;
        bytes[4..8].copy_from_slice(&whole.to_le_bytes());
        bytes[self.data.start - 4..self.data.start]
            .copy_from_slice(&(self.data.len() as u32).to_le_bytes());
    }
}

/// A file of 24 kHz mono PCM16.
pub(super) fn wrap(samples: &[u8]) -> Vec<u8> {
    let length = samples.len() as u32;
    let format = [16, 0x0001_0001, RATE, RATE * 2, 0x0010_0002].map(u32::to_le_bytes).concat();
    [
        b"RIFF",
        &(length + 36).to_le_bytes()[..],
        b"WAVEfmt ",
        &format,
        b"data",
        &length.to_le_bytes(),
        samples,
    ]
    .concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_streamed_file_gets_its_lengths() {
        let whole = wrap(&[7; 4_800]);
        let mut streamed = whole.clone();
        streamed[4..8].fill(0xff);
        streamed[40..44].fill(0xff);
        let wav = Wav::parse(&streamed).unwrap();
        assert_eq!(
            (wav.channels, wav.rate, wav.bits, wav.milliseconds(), wav.is_cut),
            (1, 24_000, 16, 100, false)
        );
        wav.mend(&mut streamed);
        assert_eq!(streamed, whole);
    }

    #[test]
    fn no_part_of_a_file_passes_for_the_whole() {
        let whole = wrap(&[7; 64]);
        assert!((0..whole.len()).all(|end| Wav::parse(&whole[..end]).map_or(true, |it| it.is_cut)));
    }
}
