//! Lossy transliteration, for speech models that accept only ASCII.

use unicode_normalization::char::decompose_compatible;

use crate::text::trim_body;

pub(super) fn transliterate(text: &str) -> String {
    let mut ascii = String::with_capacity(text.len());
    for c in text.chars() {
        let lower = c.to_lowercase().next().unwrap_or(c);
        if let Some(spelling) = symbol(c) {
            ascii.push_str(spelling);
        } else if let Some(spelling) = cyrillic(lower) {
            let (first, rest) = spelling.split_at(spelling.len().min(1));
            ascii.push_str(&if c == lower { first.to_owned() } else { first.to_ascii_uppercase() });
            ascii.push_str(rest);
        } else {
            decompose_compatible(c, |part| ascii.extend(Some(part).filter(char::is_ascii)));
        }
    }
    tidy(&ascii)
}

/// One space between words, none at the ends of a line, and at most one blank line in a row.
fn tidy(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for line in text.split('\n') {
        let words: Vec<_> = line.split([' ', '\t']).filter(|word| !word.is_empty()).collect();
        if !words.is_empty() || !out.ends_with("\n\n") {
            out.extend([&words.join(" "), "\n"]);
        }
    }
    trim_body(&out).to_owned()
}

fn symbol(c: char) -> Option<&'static str> {
    Some(match c {
        '‘' | '’' | '‚' => "'",
        '“' | '”' | '„' => "\"",
        '–' | '—' | '−' | '•' => "-",
        '°' => " degrees ",
        '→' => " -> ",
        '←' => " <- ",
        '≤' => " <= ",
        '≥' => " >= ",
        '≠' => " != ",
        _ => return None,
    })
}

fn cyrillic(lower: char) -> Option<&'static str> {
    const FROM_A_TO_YA: [&str; 32] = [
        "a", "b", "v", "g", "d", "e", "zh", "z", "i", "y", "k", "l", "m", "n", "o", "p", "r", "s",
        "t", "u", "f", "kh", "ts", "ch", "sh", "shch", "", "y", "", "e", "yu", "ya",
    ];
    Some(match lower {
        'а'..='я' => FROM_A_TO_YA[lower as usize - 'а' as usize],
        'ё' => "yo",
        'і' => "i",
        'ї' => "yi",
        'є' => "ye",
        'ґ' => "g",
        'ў' => "u",
        _ => return None,
    })
}
