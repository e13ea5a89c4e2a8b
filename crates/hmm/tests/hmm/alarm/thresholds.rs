use covigil_hmm::Model;
use covigil_hmm::alarm::{Measures, Threshold};
use rand::SeedableRng;
use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;
use rand::rngs::StdRng;

use super::world::{detector, slices, ssh};

#[test]
fn quiet_data_alarms_at_the_rate_asked_for() {
    const WINDOWS: usize = 100_000;
    let (mut rng, quiet) =
        (StdRng::seed_from_u64(2), WeightedIndex::new(&ssh().emission[0]).unwrap());
    let mut observe = || (0..32 * WINDOWS).map(|_| quiet.sample(&mut rng) as u16).collect();
    let symbols: Vec<Vec<u16>> = (0..5).map(|_| observe()).collect();
    for (observers, rate) in [(2, 0.001), (5, 0.01)] {
        let detector = detector(&ssh(), 32, true, observers);
        let threshold = detector.simulate(observers, rate);
        let found = detector.measure(&slices(&symbols[..observers]));
        let alarms = found.iter().filter(|measures| threshold.is_exceeded(measures)).count() as f64;
        let expected = rate * WINDOWS as f64;
        assert!((alarms - expected).abs() < 3.5 * expected.sqrt(), "{alarms} for {expected}");
    }
}

#[test]
fn a_rate_too_small_to_sample_matches_the_binomial_tail() {
    let coin = Model::new(vec![1.0], vec![vec![1.0]], vec![vec![0.99, 0.01]]).unwrap();
    let detector = detector(&coin, 32, false, 2);
    let threshold = detector.simulate(2, 1e-7);
    // Of 64 tosses, more than 7 are ones with probability 2.7e-7, and more than 8 with 1.7e-8.
    let alarms = |ones| {
        let tosses: Vec<u16> = (0..32).map(|toss| u16::from(toss < ones)).collect();
        threshold.is_exceeded(&detector.measure(&[&tosses, &[0; 32]])[0])
    };
    assert_eq!([8, 9].map(alarms), [false, true]);
}

#[test]
fn breadth_gets_half_the_budget_and_evidence_the_rest() {
    let history = [(9.0, 1, 1), (7.3, 2, 1), (5.01, 2, 1), (1.0, 6, 1), (0.5, 4, 2), (-1.0, 0, 99)]
        .map(|(evidence, breadth, count)| (Measures { evidence, breadth }, f64::from(count)));
    let calibrate = |alarms, has_breadth| Threshold::calibrate(&history, alarms, has_breadth);
    assert_eq!(calibrate(3, true), Threshold { evidence: 5.125, breadth: Some(4) });
    assert_eq!(calibrate(6, true), Threshold { evidence: -1.0, breadth: Some(2) });
    assert_eq!(calibrate(3, false), Threshold { evidence: 1.0, breadth: None });
}
