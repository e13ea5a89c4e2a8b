//! Members that die, freeze or are cut off, outsiders at the door, and disks that fail.

mod disk;
mod local;
mod outsiders;
mod stage;
mod trial;

use std::sync::Mutex;
use std::thread;
use std::time::Duration;

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use stage::{Stage, WORKLOADS};
use trial::{GREETING_BYTES, MISHAPS, Trial};

/// Trials mostly wait for silence, so many run at once.
fn in_parallel<T: Send>(
    workers: usize,
    items: impl Iterator<Item = T> + Send,
    run: impl Fn(T) + Sync,
) {
    let items = Mutex::new(items);
    let next = || items.lock().unwrap().next();
    thread::scope(|scope| {
        for _ in 0..workers {
            scope.spawn(|| std::iter::from_fn(next).for_each(&run));
        }
    });
}

#[test]
fn every_job_stops_and_names_the_member_whichever_role_fails() {
    in_parallel(5, WORKLOADS.iter().enumerate(), |(index, workload)| {
        let stage = Stage::new(workload, 3, index as u64);
        for victim in 0..3 {
            let mishaps = if victim == 0 { &MISHAPS[..2] } else { &MISHAPS[..] };
            let mishap = mishaps[(index + victim) % mishaps.len()];
            let job_bytes = stage.bytes(victim).saturating_sub(GREETING_BYTES);
            let after = GREETING_BYTES + job_bytes * (1 + (index + victim) as u64 % 7) / 10;
            let trial = Trial { victim, mishap, after };
            assert!(trial.run(&stage).is_some(), "{trial:?} did not disturb {}", workload.job);
        }
    });
}

/// `COVIGIL_SOAK` sets the number of jobs, and `COVIGIL_SEED` chooses others.
#[test]
fn soak_gives_the_right_answer_or_a_clear_error() {
    const JOBS_PER_INPUT: u64 = 4;
    let setting = |name, usual| std::env::var(name).map_or(usual, |text| text.parse().unwrap());
    let (jobs, seed): (u64, u64) = (setting("COVIGIL_SOAK", 12), setting("COVIGIL_SEED", 0));
    let reactions = Mutex::new(Vec::new());
    in_parallel(6, 0..jobs.div_ceil(JOBS_PER_INPUT), |input| {
        let mut rng = StdRng::seed_from_u64(seed << 32 | input);
        let workload = WORKLOADS.choose(&mut rng).unwrap();
        let members = rng.random_range(workload.fewest_members()..=5);
        let stage = Stage::new(workload, members, rng.random());
        for _ in 0..JOBS_PER_INPUT {
            let mishap = *MISHAPS.choose(&mut rng).unwrap();
            let victim = rng.random_range(usize::from(mishap.is_of_the_link())..members);
            // As often in the first small messages as in the bulk, and sometimes too late.
            let (span, share) = (1.1 * stage.bytes(victim) as f64, rng.random::<f64>());
            let after =
                if rng.random() { span * share } else { 200.0 * (span / 200.0).powf(share) };
            let reaction = Trial { victim, mishap, after: after as u64 }.run(&stage);
            let mut reactions = reactions.lock().unwrap();
            reactions.push(reaction);
            if reactions.len() % 100 == 0 {
                println!("{} of {jobs} jobs", reactions.len());
            }
        }
    });
    let reactions = reactions.into_inner().unwrap();
    let errors: Vec<Duration> = reactions.iter().flatten().copied().collect();
    let (right, slowest) = (reactions.len() - errors.len(), errors.iter().max().expect("a fault"));
    println!("{right} right answers; {} clear errors, the last after {slowest:.1?}", errors.len());
}

#[test]
fn trace_logs_hold_no_key_and_nothing_that_follows_the_data() {
    in_parallel(2, WORKLOADS.iter(), |workload| {
        let stage = Stage::new(workload, 3, 7);
        let members = [0, 1, 2].map(|member| stage.start(member, "--log-level trace"));
        for (member, outcome) in members.map(crate::support::Process::wait).iter().enumerate() {
            outcome.ok();
            assert!(outcome.stderr.contains("trace: send"), "{}", outcome.stderr);
            assert!(!outcome.stderr.contains(&stage.secret_key(member)[..12]));
            // Shares, keys and counts would show as numbers. Only sizes and addresses may.
            for line in outcome.stderr.lines().filter(|line| line.starts_with("trace: ")) {
                let fields = line.split(' ').filter_map(|word| Some(word.split_once('=')?.0));
                assert!(fields.eq(["peer", "step", "len"]), "{}: {line}", workload.job);
            }
            let mut words = outcome.stderr.split(|c: char| !c.is_ascii_hexdigit());
            assert!(words.all(|word| word.len() < 10), "{}", outcome.stderr);
        }
    });
}
