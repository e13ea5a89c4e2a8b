//! Splitting text into words. Members must split alike, so a change here is a change of format.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Longer runs are encoded data, not words.
const WORD_CHARS: std::ops::RangeInclusive<usize> = 2..=40;

/// Calls `each` with every word: a lower-cased run of 2 to 40 letters or digits of any script.
/// Scripts that are written without spaces give each pair of neighbouring characters instead.
pub fn for_each_word(text: &str, mut each: impl FnMut(&str)) {
    let text = text.to_ascii_lowercase();
    let mut start = 0;
    for (end, byte) in text.bytes().chain([b' ']).enumerate() {
        if byte.is_ascii() && !byte.is_ascii_lowercase() && !byte.is_ascii_digit() {
            if end - start >= *WORD_CHARS.start() {
                match &text[start..end] {
                    run if !run.is_ascii() => split_unicode(run, &mut each),
                    run if WORD_CHARS.contains(&run.len()) => each(run),
                    _ => {}
                }
            }
            start = end + 1;
        }
    }
}

fn split_unicode(run: &str, each: &mut impl FnMut(&str)) {
    let visible = run.chars().filter(|&c| !is_invisible(c));
    let folded = visible.stream_safe().nfkc().flat_map(char::to_lowercase);
    let (mut word, mut length, mut in_unspaced) = (String::new(), 0, false);
    for c in folded.chain([' ']) {
        let is_letter = c.is_alphanumeric() || is_combining_mark(c);
        if !is_letter || is_unspaced(c) != in_unspaced {
            if if in_unspaced { length == 1 } else { WORD_CHARS.contains(&length) } {
                each(&word);
            }
            word.clear();
            (length, in_unspaced) = (0, is_unspaced(c));
        }
        if is_letter {
            word.push(if c == 'ς' { 'σ' } else { c });
            length += 1;
            if in_unspaced && length >= 2 {
                each(&word);
                word.remove(0);
            }
        }
    }
}

/// Soft hyphens and zero-width characters, which spam puts inside words.
fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}')
}

/// Thai, Lao, Burmese, Khmer, kana and Han.
fn is_unspaced(c: char) -> bool {
    matches!(u32::from(c),
        0xe00..=0xeff | 0x1000..=0x109f | 0x1780..=0x17ff | 0x3040..=0x30ff | 0x3400..=0x9fff
        | 0x20000..=0x3ffff)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_every_script() {
        for (text, expected) in [
            ("Win $100, a FREE e-mail!", "win 100 free mail"),
            ("Größe—ПРИВЕТ, ΟΔΟΣ οδος", "größe привет οδοσ οδοσ"),
            ("cafe\u{301} ＦＲＥＥ vi\u{200b}ag\u{ad}ra", "café free viagra"),
            ("免费发票ok。字", "免费 费发 发票 ok 字"),
            ("नमस्ते 안녕", "नमस्ते 안녕"),
            (&"x".repeat(41), ""),
        ] {
            let mut words = Vec::new();
            for_each_word(text, |word| words.push(word.to_owned()));
            assert_eq!(words.join(" "), expected);
        }
    }
}
