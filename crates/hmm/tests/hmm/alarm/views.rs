//! What each member sees in two worlds that have the same verdicts, or the same threshold.

use covigil_hmm::alarm::{Panel, Threshold, verdicts};
use covigil_hmm::{MISSING, Model};
use covigil_views::{Study, study};
use covigil_wire::Session;

use super::world::{detector, run, ssh, with_zeros};
use crate::world::network;

/// Three windows of three slots at two members. Under `with_zeros`, the alarm is for an impossible
/// symbol in the first world and for breadth in the second, and the quiet windows differ too.
const WATCHED: [[[u16; 9]; 2]; 2] = [
    [[0, 0, 0, 2, 0, 0, 0, 1, 0], [0; 9]],
    [[MISSING, MISSING, 0, 1, 1, 0, 0, 0, 0], [0, MISSING, 0, 1, 0, 1, 0, 0, 0]],
];

/// The same two loud windows, at other times and members, beside different quiet ones.
const HISTORY: [[[u16; 9]; 2]; 2] = [
    [[1, 1, 1, 0, 1, 1, 0, 0, 0], [1, 1, 1, 0, 0, 1, 0, 0, 0]],
    [[0, 0, MISSING, 1, 1, 1, 0, 0, 1], [0, 0, 0, 1, 1, 1, 0, 1, 1]],
];

const BREADTH_OF_THREE: Threshold = Threshold { evidence: 30.0, breadth: Some(3) };

/// The viewer holds zeros, and the other members the symbols of the sample's world.
fn view<T: PartialEq + std::fmt::Debug>(
    (model, members, viewer): (&Model, usize, usize),
    worlds: [[[u16; 9]; 2]; 2],
    job: impl AsyncFn(&Session, &Panel, &[u16]) -> T,
) -> Study<T> {
    let detector = detector(model, 3, true, members);
    study(viewer, |sample| {
        let mut symbols = worlds[usize::from(sample.second)].to_vec();
        symbols.insert(viewer, [0; 9]);
        let job = async |session: &Session, panel: &Panel| {
            job(session, panel, &symbols[session.me()]).await
        };
        run(sample.sessions(network(members)), &detector, |me| sample.prg(me, "engine"), job)
            .swap_remove(viewer)
    })
}

async fn watch(
    session: &Session,
    panel: &Panel<'_>,
    own: &[u16],
    threshold: Threshold,
) -> Vec<bool> {
    let shares = panel.judge(own, Some(threshold)).await.unwrap();
    verdicts::release(session, &shares, 3).await.unwrap()
}

async fn calibrate(_: &Session, panel: &Panel<'_>, own: &[u16]) -> Threshold {
    panel.calibrate(&[panel.measure(own).await.unwrap()], 1).await.unwrap()
}

#[test]
fn watching_shows_no_role_more_than_the_verdicts() {
    for viewer in 0..3 {
        let job = async |session: &Session, panel: &Panel, own: &[u16]| {
            watch(session, panel, own, BREADTH_OF_THREE).await
        };
        let study = view((&with_zeros(), 3, viewer), WATCHED, job);
        study.assert_private();
        assert_eq!((study.result, study.opened), (vec![false, true, false], Vec::new()));
    }
}

#[test]
fn two_members_learn_no_more_in_the_scaled_form() {
    let threshold = Threshold { breadth: Some(1), ..BREADTH_OF_THREE };
    for viewer in 0..2 {
        let job = async |session: &Session, panel: &Panel, own: &[u16]| {
            watch(session, panel, own, threshold).await
        };
        let study = view((&ssh(), 2, viewer), WATCHED, job);
        study.assert_private();
        assert_eq!(study.result, [false, true, false]);
    }
}

#[test]
fn calibrating_shows_no_role_more_than_the_threshold() {
    for viewer in 0..3 {
        let study = view((&ssh(), 3, viewer), HISTORY, calibrate);
        study.assert_private();
        assert!(study.opened.iter().all(|(step, bits)| *step == "over budget" && bits.len() == 1));
    }
}

#[test]
fn telling_which_test_fired_is_caught() {
    let job = async |session: &Session, panel: &Panel, own: &[u16]| {
        watch(session, panel, own, Threshold { breadth: None, ..BREADTH_OF_THREE }).await;
    };
    view((&with_zeros(), 3, 1), WATCHED, job).assert_leaks_at("verdicts");
}

#[test]
fn telling_which_windows_set_the_threshold_is_caught() {
    let job = async |session: &Session, panel: &Panel, own: &[u16]| {
        watch(session, panel, own, calibrate(session, panel, own).await).await;
    };
    view((&ssh(), 3, 2), HISTORY, job).assert_leaks_at("verdicts");
}
