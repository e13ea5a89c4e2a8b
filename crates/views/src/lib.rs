//! For tests only: records what a member sees, and looks in it for the others' secrets.
//!
//! A [`study`] runs a job many times in each of two worlds that have the same result and different
//! inner values. The viewer's input and seed are fixed, and everyone else's seed varies. Its view
//! is its frames, and what the `views` feature of `covigil-mpc` and `covigil-hmm` reports from
//! inside the protocols. Only dev-dependencies turn that feature on.

mod combinations;
mod recorder;
mod tally;

use std::collections::BTreeSet;
use std::fmt::Debug;

use covigil_crypto::Prg;
use covigil_wire::Session;
use covigil_wire::memory::{Network, Transcript};
pub use recorder::{Masked, View, is_recording, masked, opened, pads, record};
use tally::{SAMPLES, Tally};

/// One run of a study.
pub struct Sample {
    /// Whether it is in the second world.
    pub second: bool,
    pub transcript: Transcript,
    viewer: usize,
    seed: u64,
}

impl Sample {
    pub fn new(viewer: usize, second: bool, number: u64) -> Self {
        let seed = 1 + 2 * number + u64::from(second);
        Self { second, transcript: Transcript::default(), viewer, seed }
    }

    pub fn sessions(&self, network: Network) -> Vec<Session> {
        network.seed(self.seed).record(&self.transcript).sessions()
    }

    /// One of a member's generators. Only the viewer's are the same in every sample.
    pub fn prg(&self, member: usize, purpose: &str) -> Prg {
        let seed = if member == self.viewer { 0 } else { self.seed };
        Prg::derive(&[purpose.as_bytes(), &member.to_le_bytes(), &seed.to_le_bytes()])
    }
}

pub struct Study<T> {
    pub result: T,
    /// The steps at which the viewer sees too much, and "shapes" if sizes or counts vary.
    pub leaks: BTreeSet<String>,
    /// All that the pair opened, by step, if the viewer is one of them.
    pub opened: Vec<(&'static str, Vec<u128>)>,
}

impl<T> Study<T> {
    #[track_caller]
    pub fn assert_private(&self) {
        assert!(self.leaks.is_empty(), "there are leaks at {:?}", self.leaks);
    }

    #[track_caller]
    pub fn assert_leaks_at(&self, step: &str) {
        assert!(self.leaks.contains(step), "the only leaks found are at {:?}", self.leaks);
    }
}

/// Looks for leaks to `viewer`. `run` drives all members on this thread and returns the result.
pub fn study<T: PartialEq + Debug>(viewer: usize, run: impl Fn(&Sample) -> T) -> Study<T> {
    let (mut tally, mut leaks, mut first) = (Tally::default(), BTreeSet::new(), None);
    for (number, second) in (0..SAMPLES).flat_map(|number| [(number, false), (number, true)]) {
        let sample = Sample::new(viewer, second, number);
        let (result, view) = record(viewer, || run(&sample));
        if view.repeats_a_pad() {
            leaks.insert("OT pads".to_owned());
        }
        tally.add(second, combinations::of_frames(&sample.transcript, viewer));
        tally.add(second, combinations::of_masked(&view.masked));
        let shape = sample.transcript.shape();
        let Some((expected, opened, usual_shape)) = &first else {
            first = Some((result, view.opened, shape));
            continue;
        };
        assert_eq!(result, *expected, "both worlds must have one result");
        let differing = view.opened.iter().zip(opened).filter(|(a, b)| a != b);
        leaks.extend(differing.map(|((step, _), _)| step.to_string()));
        leaks.extend((shape != *usual_shape).then(|| "shapes".to_owned()));
    }
    leaks.extend(tally.telling_steps());
    let (result, opened, _) = first.expect("there are samples");
    Study { result, leaks, opened }
}
