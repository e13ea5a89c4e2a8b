use covigil_crypto::Prg;
use covigil_hmm::Kind;
use covigil_hmm::alarm::{Panel, Threshold, verdicts};
use covigil_wire::Session;
use rand::SeedableRng;
use rand::rngs::StdRng;

use super::world::{self, run, slices, ssh, with_zeros, without_alarm_states};
use crate::world::network;

#[test]
fn every_member_gets_the_thresholds_and_verdicts_of_the_dry_run() {
    let mut rng = StdRng::seed_from_u64(3);
    for (kind, model, members, has_counts) in [
        (Kind::Shares, ssh(), 2, true),
        (Kind::Shares, ssh(), 20, true),
        (Kind::Paillier, ssh(), 3, true),
        (Kind::Shares, with_zeros(), 2, false),
        (Kind::Shares, with_zeros(), 4, true),
        (Kind::Shares, without_alarm_states(), 3, false),
    ] {
        let (detector, symbols) = (
            world::detector_on(kind, &model, 6, has_counts, members),
            world::symbols(members, 6 * 150, &mut rng),
        );
        let measures = detector.measure(&slices(&symbols));
        let history: Vec<_> = measures.iter().map(|&measures| (measures, 1.0)).collect();
        let threshold = Threshold::calibrate(&history, 21, has_counts);
        let expected: Vec<_> =
            measures.iter().map(|measures| threshold.is_exceeded(measures)).collect();
        assert!((10..75).contains(&expected.iter().filter(|&&alarm| alarm).count()));

        let job = async |session: &Session, panel: &Panel| {
            let own = &symbols[session.me()];
            let history = [
                panel.measure(&own[..60]).await.unwrap(),
                panel.measure(&own[60..]).await.unwrap(),
            ];
            let found = panel.calibrate(&history, 21).await.unwrap();
            let shares = panel.judge(own, (session.me() == 0).then_some(found)).await.unwrap();
            (found, verdicts::release(session, &shares, 150).await.unwrap())
        };
        for found in run(
            network(members).seed(1).sessions(),
            &detector,
            |me| Prg::from_seed([me as u8; 16]),
            job,
        ) {
            assert_eq!(found, (threshold, expected.clone()));
        }
    }
}
