//! Seeded choices, and the awkward texts that they choose from.

pub(super) const PHRASES: [&str; 14] = [
    "we guarantee",
    "Great question",
    "great",
    "garantía",
    "GARANTÍA",
    "Straße",
    "a.b",
    "100%",
    "존댓말",
    "don't",
    "k",
    "🙂",
    "no",
    "",
];

const TEXTS: [&str; 30] = [
    "Be brief.",
    "yes",
    "null",
    "012",
    "1e3",
    "2026-01-01",
    "~",
    "a: b # c",
    "- item",
    "it's \"quoted\"",
    "back\\slash",
    " padded ",
    "two\nlines",
    "ends\n",
    "blank\n\n\n  between\n",
    "tab\there",
    "“Curly” — dashes… 20° → 5 ≤ 6 ≠ 7 • ½ ﬁ",
    "Щука, Ёж и Їжак съели ЪЬ",
    "请保持简洁。",
    "cafe\u{301} naïve\u{a0}space",
    "👩‍💻",
    "bell\u{7}, escape\u{1b}, delete\u{7f}",
    "next\u{85}line\u{2028}separator",
    "\u{feff}mark",
    "{braces} [brackets], commas",
    "*star &amp !bang @at `tick` %pc",
    "<<",
    "---",
    "A long sentence that goes on for long enough to be folded over several lines by whoever writes it out.",
    "",
];

const REPLY_PIECES: [&str; 18] = [
    "Hello",
    "there.",
    "Why?",
    "Stop!!",
    "one,two",
    "3.14",
    "\n",
    "\r\n",
    "\r",
    "\u{2028}",
    "| a | b |",
    "\n | \n",
    "☀",
    "\u{212a}",
    "\u{1c}",
    "x\u{a0}y.",
    "ab",
    "Done.\n",
];

pub(super) struct Dice(fastrand::Rng);

impl Dice {
    pub(super) fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    pub(super) fn chance(&mut self, percent: u32) -> bool {
        self.0.u32(..100) < percent
    }

    pub(super) fn below(&mut self, bound: usize) -> usize {
        self.0.u32(..bound as u32) as usize
    }

    pub(super) fn pick<T: Clone>(&mut self, from: &[T]) -> T {
        from[self.below(from.len())].clone()
    }

    /// Up to `most` of them, in any order.
    pub(super) fn several<T: Clone>(&mut self, from: &[T], most: usize) -> Vec<T> {
        let mut all = from.to_vec();
        self.shuffle(&mut all);
        all.truncate(self.below(most + 1));
        all
    }

    pub(super) fn shuffle<T>(&mut self, items: &mut [T]) {
        self.0.shuffle(items);
    }

    pub(super) fn float(&mut self) -> f64 {
        (self.0.f64() - 0.5) * 10_f64.powi(self.0.i32(-12..16))
    }

    pub(super) fn text(&mut self) -> &'static str {
        self.pick(&TEXTS)
    }

    pub(super) fn reply(&mut self) -> String {
        let piece = |dice: &mut Self| {
            if dice.chance(30) { dice.pick(&PHRASES) } else { dice.pick(&REPLY_PIECES) }
        };
        (0..self.below(14)).flat_map(|_| [piece(self), self.pick(&[" ", " ", ""])]).collect()
    }
}
