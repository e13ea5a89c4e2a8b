//! A seeded fuzzer: it damages valid samples and hands them to a parser.

use std::panic::{AssertUnwindSafe, catch_unwind};

use rand::prelude::*;

/// Pieces that mean something to one parser or another.
const PIECES: &[&[u8]] = &[
    b"\n",
    b"\r",
    b"\r\n",
    b"\n\n",
    b" ",
    b"\t",
    b",",
    b";",
    b":",
    b"\"",
    b"'",
    b"\\",
    b"{",
    b"}",
    b"[",
    b"]",
    b"%",
    b"#",
    b"-",
    b"--",
    b"=",
    b"=?",
    b"?=",
    b"<",
    b">",
    b"&#",
    b"\0",
    b"\xff",
    b"\xc3",
    "é".as_bytes(),
    "字".as_bytes(),
    b"\xef\xbb\xbf",
    b"\xff\xfe",
    b"\x1f\x8b",
    b"null",
];

const NUMBERS: &[&str] = &[
    "0",
    "-0",
    "1",
    "-1",
    "2",
    "60",
    "255",
    "256",
    "9999",
    "65535",
    "65536",
    "4294967296",
    "9223372036854775807",
    "-9223372036854775808",
    "18446744073709551615",
    "1e308",
    "-1e308",
    "1e-320",
    "1e999",
    "0.5",
    "nan",
    "inf",
    "1,000",
    "",
];

/// Fails if `accepts` panics, or says the same of all cases, or refuses a sample.
/// `COVIGIL_FUZZ=N` runs N times as many cases, on other seeds.
pub fn fuzz(cases: u64, samples: &[impl AsRef<[u8]>], mut accepts: impl FnMut(&[u8]) -> bool) {
    let samples: Vec<_> = samples.iter().map(AsRef::as_ref).collect();
    for sample in &samples {
        assert!(accepts(sample), "refused b\"{}\"", sample.escape_ascii());
    }
    let factor = std::env::var("COVIGIL_FUZZ").map_or(1, |text| text.parse().unwrap());
    let (mut random, mut accepted) = (StdRng::seed_from_u64(factor), 0);
    for _ in 0..cases * factor {
        let mut case = samples.choose(&mut random).unwrap().to_vec();
        for _ in 0..1 << random.random_range(0..4) {
            damage(&mut case, &samples, &mut random);
        }
        let outcome = catch_unwind(AssertUnwindSafe(|| accepts(&case)));
        accepted +=
            u64::from(outcome.unwrap_or_else(|_| panic!("on b\"{}\"", case.escape_ascii())));
    }
    assert!((1..cases * factor).contains(&accepted), "{accepted} cases were accepted");
}

fn damage(case: &mut Vec<u8>, samples: &[&[u8]], random: &mut StdRng) {
    let start = random.random_range(0..=case.len());
    let end = case.len().min(start + random.random_range(0..12));
    let after = |from: usize, stop: fn(&u8) -> bool| {
        case[from..].iter().position(stop).map_or(case.len(), |at| from + at)
    };
    let line = after(start, |&byte| byte == b'\n');
    let line = line..after(case.len().min(line + 1), |&byte| byte == b'\n');
    let (range, new) = match random.random_range(0..11) {
        0 => (start..end, Vec::new()),
        1 => (start..end.min(start + 1), vec![random.random()]),
        2 => (start..case.len(), Vec::new()),
        3 => (start..start, case[start..end].repeat(random.random_range(1..40))),
        4 => {
            let other = samples.choose(random).unwrap();
            let from = random.random_range(0..other.len());
            (start..end, other[from..other.len().min(from + random.random_range(1..80))].to_vec())
        }
        5 => (line, Vec::new()),
        6 => (line.clone(), case[line].repeat(2)),
        7 | 8 => (start..start, PIECES.choose(random).unwrap().to_vec()),
        _ => {
            let first = after(start, u8::is_ascii_digit);
            let number = first..after(first, |byte| !byte.is_ascii_digit());
            (number, NUMBERS.choose(random).unwrap().as_bytes().to_vec())
        }
    };
    case.splice(range, new);
}
