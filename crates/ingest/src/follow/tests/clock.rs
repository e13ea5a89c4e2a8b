//! Lines and pauses at times that the test chooses.

use super::*;
use crate::logs::Amount;
use crate::time::TimeZone;

/// A sealer that has been told of a log on a pipe, and is given the time with all that follows.
fn on_a_pipe() -> (Plan, Sealer) {
    let plan = Plan { input: "-".into(), is_pipe: true, is_replay: false, ..Watched::new().plan };
    let mut sealer = Sealer::new(&plan, ORIGIN);
    sealer.take(&plan, News::Opened(Position::default())).unwrap();
    sealer.take(&plan, News::Understood { is_symbols: false, has_counts: true }).unwrap();
    (plan, sealer)
}

fn event(written: i64, read: i64) -> News {
    let record = Record { time: ORIGIN + written, source: None, amount: Amount::Count(1.0) };
    News::Record { record, now: ORIGIN + read }
}

#[test]
fn a_live_pipes_window_ends_on_time_whenever_its_last_line_came() {
    for (written, is_due) in [(40, true), (44, true), (0, false)] {
        let (plan, mut sealer) = on_a_pipe();
        sealer.take(&plan, event(written, 44)).unwrap();
        sealer.take(&plan, News::Idle { now: ORIGIN + 45, is_drained: false }).unwrap();
        assert_eq!(sealer.is_due(), is_due, "an old line may be part of a backlog");
    }
}

#[test]
fn live_lines_from_before_the_start_are_counted_but_a_backlog_is_not() {
    let (plan, mut sealer) = on_a_pipe();
    for news in
        [event(-18_000, 1), News::Idle { now: ORIGIN + 9, is_drained: true }, event(-17_990, 10)]
    {
        sealer.take(&plan, news).unwrap();
    }
    assert_eq!(sealer.counters().untimely, 1);
}

fn idle(now: i64) -> News {
    News::Idle { now: ORIGIN + now, is_drained: true }
}

/// Takes `news`, and returns the symbols of the windows that it finishes.
fn sealed(plan: &Plan, sealer: &mut Sealer, news: impl IntoIterator<Item = News>) -> Vec<u16> {
    let mut symbols = Vec::new();
    for news in news {
        sealer.take(plan, news).unwrap();
        while let Some((_, window)) = sealer.seal(plan) {
            window.write_symbols(0..1, 4, &mut symbols);
        }
    }
    symbols
}

#[test]
fn lines_that_a_pipe_repeats_after_a_restart_count_once() {
    let (plan, mut sealer) = on_a_pipe();
    sealed(&plan, &mut sealer, [event(1, 1), event(12, 12)]);
    let mut sealer = stored(&sealer);
    let opened = News::Opened(Position::default());
    let news = [
        opened,
        event(1, 20),
        event(12, 20),
        event(12, 20),
        event(21, 21),
        event(11, 22),
        idle(45),
    ];
    assert_eq!(sealed(&plan, &mut sealer, news), [1, 3, 1, 0]);
    assert_warns_once(&mut sealer, "left out as repeats");
}

#[test]
fn the_warning_of_repeats_does_not_show_whether_they_were_events() {
    let warnings = [Amount::Nothing, Amount::Count(1.0)].map(|amount| {
        let record = Record { time: ORIGIN + 1, source: None, amount };
        let line = || News::Record { record, now: ORIGIN + 2 };
        let (plan, mut sealer) = on_a_pipe();
        sealed(&plan, &mut sealer, [line(), News::Opened(Position::default()), line()]);
        Vec::from_iter(sealer.warnings().iter().map(Error::to_string))
    });
    assert_eq!(warnings[0], warnings[1]);
    assert_eq!(warnings[0].len(), 1);
}

#[test]
fn a_pipe_that_never_catches_up_is_warned_of() {
    let (plan, mut sealer) = on_a_pipe();
    let lagging = |read| event(read - 18_000, read);
    sealed(&plan, &mut sealer, (0..40).map(lagging));
    assert!(sealer.warnings().is_empty());
    sealed(&plan, &mut sealer, (40..60).map(lagging));
    assert_warns_once(&mut sealer, "lag behind the clock");
}

#[test]
fn a_clock_that_has_gone_back_is_warned_of() {
    let (plan, mut sealer) = on_a_pipe();
    sealed(&plan, &mut sealer, [idle(-50), idle(1), idle(3605)]);
    assert!(sealer.warnings().is_empty());
    sealed(&plan, &mut sealer, [idle(2), idle(3)]);
    assert_warns_once(&mut sealer, &time::format(ORIGIN + 3600));
}

#[test]
fn a_fresh_line_is_in_the_second_pass_of_the_autumn_hour() {
    let (mut plan, mut sealer) = on_a_pipe();
    // Clocks go back at 22:00 UTC, which is 800 s before the origin.
    plan.options.zone = TimeZone::posix("AAA0BBB,J1,J318/23").unwrap();
    let news = [idle(0), event(11 - 3600, 11), event(21 - 7200, 21), idle(45)];
    assert_eq!(sealed(&plan, &mut sealer, news), [0, 1, 0, 0]);
}
