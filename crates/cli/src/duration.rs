//! Lengths of time in flags: a number of seconds, or a spelling such as `90s`, `5m` or `7d`.

use std::time::Duration;

fn seconds(text: &str) -> Option<f64> {
    let spelled = || {
        let days = jiff::SpanRelativeTo::days_are_24_hours();
        text.parse::<jiff::Span>().ok()?.total((jiff::Unit::Second, days)).ok()
    };
    text.parse().ok().or_else(spelled).filter(|seconds| (0.0..=1e9).contains(seconds))
}

pub fn whole_seconds(text: &str) -> Result<i64, &'static str> {
    let whole = seconds(text).filter(|seconds| seconds.fract() == 0.0);
    whole.map(|seconds| seconds as i64).ok_or("give whole seconds, as in 60s, 5m, 1h or 7d")
}

pub fn a_second_or_more(text: &str) -> Result<Duration, &'static str> {
    let long = seconds(text).filter(|&seconds| seconds >= 1.0);
    long.map(Duration::from_secs_f64).ok_or("give a second or more, as in 20s, 5m, 1h or 7d")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_kinds_of_flag_take_the_same_spellings() {
        for (text, seconds) in [("90", 90), ("1m 30s", 90), ("1.5h", 5400), ("2d", 172_800)] {
            assert_eq!(whole_seconds(text), Ok(seconds));
            assert_eq!(a_second_or_more(text), Ok(Duration::from_secs(seconds as u64)));
        }
        assert_eq!(a_second_or_more("1.5s"), Ok(Duration::from_millis(1500)));
        assert!(whole_seconds("1.5s").is_err() && a_second_or_more("0").is_err());
    }
}
