mod clock;

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::sync::mpsc::Receiver;

use flate2::write::GzEncoder;
use tempfile::TempDir;

use super::*;
use crate::logs::Options;
use crate::slots::{Extent, Layout};
use crate::symbols::MISSING;
use crate::time;

const ORIGIN: i64 = 1_700_000_000;

/// A followed file with windows of four 10 s slots, in which a symbol is its slot's count.
struct Watched {
    folder: TempDir,
    plan: Plan,
    sealer: Sealer,
    news: Option<Receiver<News>>,
    lines: u32,
}

impl Watched {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let edges = (1..10).map(f64::from).collect();
        let plan = Plan {
            input: folder.path().join("log"),
            is_pipe: false,
            options: Options::default(),
            layout: Layout { origin: ORIGIN, slot_seconds: 10, edges, buckets: None },
            extent: Extent { window: 4, end: None },
            has_start: true,
            settle: 5,
            is_replay: true,
            expects_log: false,
            symbol_count: 10,
        };
        File::create(&plan.input).unwrap();
        Self { folder, sealer: Sealer::new(&plan, 0), plan, news: None, lines: 0 }
    }

    fn append(&self, name: &str, text: &str) {
        let file = File::options().append(true).create(true).open(self.folder.path().join(name));
        file.unwrap().write_all(text.as_bytes()).unwrap();
    }

    fn attempts(&mut self, name: &str, seconds: &[i64]) {
        for second in seconds {
            self.lines += 1;
            let (time, pid) = (time::format(ORIGIN + second), self.lines);
            self.append(name, &format!("{time} h sshd[{pid}]: Invalid user a from 192.0.2.1\n"));
        }
    }

    fn path(&self, name: &str) -> impl AsRef<Path> + use<> {
        self.folder.path().join(name)
    }

    /// Reads all that has been written, and returns the symbols of the windows that this finished.
    fn read(&mut self) -> crate::Result<Vec<u16>> {
        let news = self.news.get_or_insert_with(|| follow(&self.plan, self.sealer.position()));
        let (mut symbols, mut backlog) = (Vec::new(), Vec::from_iter(news.try_iter()).into_iter());
        // The first fresh pause may stem from a look that began before the writing.
        let mut pauses = 0;
        while pauses < 2 {
            let next = backlog.next().unwrap_or_else(|| {
                let next = news.recv().unwrap();
                pauses += u8::from(matches!(next, News::Idle { .. }));
                next
            });
            self.sealer.take(&self.plan, next)?;
            while let Some((_, window)) = self.sealer.seal(&self.plan) {
                window.write_symbols(
                    0..self.sealer.shape().unwrap().streams.len(),
                    4,
                    &mut symbols,
                );
            }
        }
        Ok(symbols)
    }

    fn stop(&mut self) {
        self.sealer = stored(&self.sealer);
        self.news = None;
    }
}

fn stored(sealer: &Sealer) -> Sealer {
    serde_json::from_str(&serde_json::to_string(sealer).unwrap()).unwrap()
}

fn assert_warns_once(sealer: &mut Sealer, cause: &str) {
    let warnings = sealer.warnings();
    assert!(warnings.len() == 1 && warnings[0].to_string().contains(cause), "{warnings:?}");
}

#[test]
fn a_window_waits_for_late_lines_and_counts_those_that_come_too_late() {
    let mut log = Watched::new();
    log.attempts("log", &[-1, 30, 0, 44]);
    assert_eq!(log.read().unwrap(), [0; 0]);
    log.attempts("log", &[31, 45]);
    assert_eq!(log.read().unwrap(), [1, 0, 0, 2]);
    log.attempts("log", &[39, 3_000_000_000]);
    log.append("log", "garbage\n2023-11-14T22:");
    assert_eq!(log.read().unwrap(), [0; 0]);
    assert_eq!(log.sealer.counters(), Counters { unreadable: 1, untimely: 2 });
}

#[test]
fn the_clock_finishes_the_windows_of_a_silent_log() {
    let mut log = Watched::new();
    (log.plan.is_replay, log.plan.extent.end) = (false, Some(11));
    assert_eq!(log.read().unwrap(), [0; 8]);
    assert!(log.sealer.is_complete(&log.plan));
}

#[test]
fn a_doubtful_number_does_not_wait_for_rows_that_are_not_written_yet() {
    let mut log = Watched::new();
    (log.plan.is_replay, log.plan.extent.end) = (false, Some(4));
    log.plan.options.columns.count = Some("count".into());
    log.append("log", &format!("time;count;load\n{ORIGIN};1.200;0,5\n{};4;1\n", ORIGIN + 10));
    assert_eq!(log.read().unwrap(), [9, 4, 0, 0]);
}

#[test]
fn every_line_counts_once_through_rotation_whether_running_or_stopped() {
    let rename = |log: &mut Watched| {
        fs::rename(log.path("log"), log.path("log.1")).unwrap();
        log.attempts("log.1", &[10]);
    };
    let copy_and_truncate = |log: &mut Watched| {
        log.attempts("log", &[10]);
        fs::copy(log.path("log"), log.path("log.1")).unwrap();
        File::create(log.path("log")).unwrap();
    };
    let compress = |log: &mut Watched| {
        log.attempts("log", &[10]);
        let mut gzip =
            GzEncoder::new(File::create(log.path("log-2023.gz")).unwrap(), Default::default());
        gzip.write_all(&fs::read(log.path("log")).unwrap()).unwrap();
        gzip.finish().unwrap();
        fs::remove_file(log.path("log")).unwrap();
    };
    let truncate = |log: &mut Watched| {
        File::create(log.path("log")).unwrap();
        log.attempts("log", &[10]);
    };
    let leave_a_hole = |log: &mut Watched| {
        File::create(log.path("log")).unwrap().set_len(3 << 20).unwrap();
        log.attempts("log", &[10]);
    };
    let pack = |log: &mut Watched| {
        fs::write(log.path("log-2023.xz"), b"\xfd7zXZ\0\n").unwrap();
        fs::remove_file(log.path("log")).unwrap();
        log.attempts("log", &[10]);
    };
    let rotations: [fn(&mut Watched); 6] =
        [rename, copy_and_truncate, compress, truncate, leave_a_hole, pack];
    std::thread::scope(|scope| {
        for (rotate, is_stopped) in
            rotations.into_iter().flat_map(|way| [(way, false), (way, true)])
        {
            scope.spawn(move || {
                let mut log = Watched::new();
                log.attempts("log", &[0, 1]);
                log.read().unwrap();
                if is_stopped {
                    log.stop();
                }
                rotate(&mut log);
                log.attempts("log", &[20, 21, 22]);
                log.read().unwrap();
                log.stop();
                log.attempts("log", &[30, 50]);
                assert_eq!(log.read().unwrap(), [2, 1, 3, 1]);
            });
        }
    });
}

#[test]
fn a_log_that_was_rotated_out_of_reach_is_warned_of() {
    let mut log = Watched::new();
    log.attempts("log", &[0]);
    log.read().unwrap();
    log.stop();
    fs::rename(log.path("log"), log.path("old")).unwrap();
    log.attempts("log", &[20]);
    log.read().unwrap();
    assert_warns_once(&mut log.sealer, "neither here nor rotated");
}

#[test]
fn symbols_go_on_where_they_stopped() {
    let mut file = Watched::new();
    file.append("log", "stream,symbol\nb,1\nb,2\nb,3\nb,4\nb,5\na,6\na,\na,7\n");
    assert_eq!(file.read().unwrap(), [0; 0]);
    file.stop();
    file.append("log", "a,8\n");
    assert_eq!(file.read().unwrap(), [6, MISSING, 7, 8, 1, 2, 3, 4]);
    file.append("log", "c,0\n");
    assert!(file.read().unwrap_err().to_string().contains("\"c\" was not there"));
}

#[test]
fn timed_symbols_take_their_slots_from_their_times() {
    let mut file = Watched::new();
    let rows = [0, 1, 3, 4].map(|slot| format!("{},{slot}\n", ORIGIN + 7 * slot));
    file.append("log", &format!("time,symbol\n{}", rows.concat()));
    assert_eq!(file.read().unwrap(), [0, 1, MISSING, 3]);
    assert_eq!(file.sealer.shape().unwrap().clock, Some((ORIGIN, 7)));
}

#[test]
fn a_log_of_which_nothing_can_be_read_is_an_error() {
    for (text, cause) in
        [("hello\n", "no line was recognised"), ("{}\n", "line 1: the JSON is not")]
    {
        let mut log = Watched::new();
        log.append("log", text);
        assert!(log.read().unwrap_err().to_string().contains(cause));
    }
}

#[test]
fn a_log_with_no_event_yet_is_quiet() {
    let cron = "2023-11-14T22:13:20Z h CRON[1]: ran\n".repeat(2);
    for (text, warnings) in [(&*cron, 1), ("time,count\n", 0), ("\n-- Logs begin --\n", 0)] {
        let mut log = Watched::new();
        (log.plan.is_replay, log.plan.extent.end) = (false, Some(4));
        log.append("log", text);
        assert_eq!((log.read().unwrap(), log.sealer.warnings().len()), (vec![0; 4], warnings));
    }
}

#[test]
fn an_empty_input_has_a_shape_at_once_only_if_it_must_be_a_log() {
    for expects_log in [false, true] {
        let mut log = Watched::new();
        log.plan.expects_log = expects_log;
        log.read().unwrap();
        assert_eq!(log.sealer.shape().is_some(), expects_log);
        log.append("log", "hello\n");
        assert!(log.read().is_err());
    }
}

#[test]
fn the_clock_goes_on_while_a_log_has_no_file() {
    let mut log = Watched::new();
    log.attempts("log", &[0]);
    log.read().unwrap();
    fs::remove_file(log.path("log")).unwrap();
    log.read().unwrap();
    (log.plan.is_replay, log.plan.extent.end) = (false, Some(4));
    assert_eq!(log.read().unwrap(), [1, 0, 0, 0]);
}
