//! What each member sees in two worlds that have the same result and different inner values.

mod flaws;

use covigil_crypto::Group;
use covigil_tree::engine::{ElGamal, Engine, Shares};
use covigil_tree::grow::{Settings, Trained, train};
use covigil_tree::{Node, Rows, Trees};
use covigil_views::{Sample, Study, study};
use covigil_wire::Session;
use covigil_wire::memory::Transcript;
use flaws::{Flaw, Flawed};
use futures::executor::block_on;

use crate::boosting::boosted;
use crate::support::{Data, Private, Row, settings};

const SERVER: usize = 0;
/// The org that computes with the server.
const PAIRED_ORG: usize = 1;
const OTHER_ORG: usize = 2;
const MIN_LEAF: u64 = 13;

/// Column 0 wins the root, column 1 loses it, and nothing can split the root's children.
///
/// In the second world the viewer's rows are the same, but org3's rows are another org's and,
/// unless the engine opens them, the losing columns have other counts.
fn world(engine: Private, viewer: usize, second: bool) -> Data {
    let mut holders = vec![Vec::new(); 3];
    for index in 0..90 {
        let org = 1 + index % 3;
        let changed = second && org != viewer && matches!(engine, Private::Shares);
        let (left, odd) = (index < 45, index % 7 == 0);
        let answers = vec![left, index % 5 == 0 || changed && index < 4, changed && left && odd];
        let heir = if viewer == OTHER_ORG { PAIRED_ORG } else { OTHER_ORG };
        let org = if second && org == 3 { heir } else { org };
        holders[org - 1].push(Row { class: usize::from(left != odd), answers });
    }
    Data::new(2, 3, holders)
}

/// A job, and whether it takes the columns as hashed buckets.
type Job = (Settings, bool);

fn plain_job() -> Job {
    (settings(2, MIN_LEAF), false)
}

fn every_job(engine: Private) -> Vec<Job> {
    match engine {
        Private::ElGamal => vec![plain_job()],
        Private::Shares => {
            vec![plain_job(), (settings(2, MIN_LEAF), true), (boosted(2, 2, MIN_LEAF), true)]
        }
    }
}

#[derive(Clone, Copy)]
struct Trial {
    engine: Private,
    viewer: usize,
    flaw: Option<Flaw>,
}

impl Trial {
    /// Runs the jobs in one session, and returns the viewer's results.
    fn record(self, data: &Data, jobs: &[Job], sample: &Sample) -> Vec<Trained> {
        let rows = data.rows();
        let member = async |session: Session| {
            let me = session.me();
            let (prg, for_flaw) = (sample.prg(me, "engine"), sample.prg(me, "flaw"));
            let own = &rows[me.saturating_sub(1)..me];
            match self.engine {
                Private::Shares => {
                    let engine = Shares::new(&session, 2048, prg).await.unwrap();
                    run(Flawed::new(engine, self.flaw, &session, for_flaw), data, own, jobs).await
                }
                Private::ElGamal => {
                    let engine = ElGamal::new(&session, 2048, prg).await.unwrap();
                    run(Flawed::new(engine, self.flaw, &session, for_flaw), data, own, jobs).await
                }
            }
        };
        let members = sample.sessions(data.network()).into_iter().map(member);
        let mut results = block_on(futures::future::join_all(members));
        note_quotients(&sample.transcript, self.viewer);
        results.swap_remove(self.viewer)
    }

    fn study(self, jobs: &[Job]) -> Study<Vec<Trained>> {
        let worlds = [false, true].map(|second| world(self.engine, self.viewer, second));
        study(self.viewer, |sample| self.record(&worlds[usize::from(sample.second)], jobs, sample))
    }
}

/// Each ciphertext over the one before it, which shows a difference if they share a nonce.
fn note_quotients(transcript: &Transcript, viewer: usize) {
    const STEP: &str = "encrypted counts";
    let group = Group::at_least(2048).unwrap();
    for message in transcript.received_by(viewer).iter().filter(|message| message.step == STEP) {
        let elements = message.payload.chunks(group.element_len());
        let elements = Vec::from_iter(elements.map(|it| group.decode(it).unwrap()));
        let quotients = elements.windows(3).map(|window| {
            let mut bytes = Vec::new();
            group.encode(&group.multiply(&window[2], &group.inverse(&window[0])), &mut bytes);
            u128::from_le_bytes(*bytes.first_chunk().unwrap())
        });
        covigil_views::masked(viewer, STEP, &[u128::BITS], quotients);
    }
}

async fn run(mut engine: impl Engine, data: &Data, own: &[Rows], jobs: &[Job]) -> Vec<Trained> {
    let mut results = Vec::new();
    for (settings, hashed) in jobs {
        let schema = if *hashed { data.clone().hashed().schema } else { data.schema.clone() };
        results.push(train(&mut engine, &schema, own, settings, &|_, _| ()).await.unwrap());
    }
    results
}

fn assert_private(engine: Private, viewer: usize) {
    Trial { engine, viewer, flaw: None }.study(&every_job(engine)).assert_private();
}

fn assert_caught(engine: Private, viewer: usize, flaw: Flaw, step: &str) {
    Trial { engine, viewer, flaw: Some(flaw) }.study(&[plain_job()]).assert_leaks_at(step);
}

#[test]
fn on_shares_the_server_cannot_tell() {
    assert_private(Private::Shares, SERVER);
}

#[test]
fn on_shares_the_paired_org_cannot_tell() {
    assert_private(Private::Shares, PAIRED_ORG);
}

#[test]
fn under_elgamal_no_role_can_tell() {
    assert_private(Private::ElGamal, SERVER);
    assert_private(Private::ElGamal, PAIRED_ORG);
}

#[test]
fn opening_the_losers_counts_is_caught() {
    assert_caught(Private::Shares, PAIRED_ORG, Flaw::OpensAllCounts, "class counts");
}

#[test]
fn opening_a_leafs_best_test_is_caught() {
    assert_caught(Private::Shares, SERVER, Flaw::OpensUncleanedWinners, "winners");
}

#[test]
fn a_reused_mask_is_caught() {
    assert_caught(Private::ElGamal, SERVER, Flaw::ReusesMask, "masked sums");
}

#[test]
fn the_papers_reused_nonce_is_caught() {
    assert_caught(Private::ElGamal, SERVER, Flaw::ReusesNonce, "encrypted counts");
}

/// All that an org outside the pair is sent in one job, but for a nonce.
fn released(data: &Data, job: Job) -> (Vec<(String, Vec<u8>)>, Transcript, Trained) {
    let trial = Trial { engine: Private::Shares, viewer: OTHER_ORG, flaw: None };
    let sample = Sample::new(OTHER_ORG, false, 0);
    let (mut results, transcript) = (trial.record(data, &[job], &sample), sample.transcript);
    let messages = transcript.received_by(OTHER_ORG).into_iter().skip(1);
    (messages.map(|m| (m.step, m.payload.to_vec())).collect(), transcript, results.remove(0))
}

#[test]
fn on_shares_the_other_orgs_get_the_tree_and_nothing_else() {
    for second in [false, true] {
        let data = world(Private::Shares, OTHER_ORG, second);
        let (messages, _, trained) = released(&data, (settings(2, MIN_LEAF), true));
        let Trees::Single(Node { value: root, split: Some(split) }) = trained.tree.trees else {
            panic!("the root was to be split")
        };
        let words = |counts: &[u64]| counts.iter().flat_map(|count| count.to_le_bytes()).collect();
        let expected: [(&str, Vec<u8>); 6] = [
            // There are rows, and not too many.
            ("signs", vec![0b10]),
            ("class counts", words(&root)),
            ("screened buckets", vec![0b011]),
            ("winners", vec![1]),
            ("class counts", words(&split.yes.value)),
            // Both children stay leaves.
            ("winners", vec![0]),
        ];
        assert_eq!(messages, expected.map(|(step, bytes)| (step.to_owned(), bytes)));
    }
}

#[test]
fn boosting_shows_neither_counts_nor_the_number_of_rows() {
    let first = world(Private::Shares, OTHER_ORG, false);
    let mut longer = world(Private::Shares, OTHER_ORG, true);
    let leaf_values = |data: &Data| data.clone().hashed().clear(&boosted(1, 2, MIN_LEAF)).unwrap();
    // Rows added in about the ratio of their leaf change no rounded value.
    let extra = |class| Row { class, answers: vec![true, false, false] };
    longer.holders[0].extend([0, 1, 1, 1, 1].map(extra));
    assert_eq!(leaf_values(&longer), leaf_values(&first));

    let [a, b] = [first, longer].map(|data| released(&data, (boosted(1, 2, MIN_LEAF), true)));
    assert!(a.0 == b.0 && a.1.shape() == b.1.shape());
    assert!(a.0.iter().all(|(step, _)| step != "class counts"));
}
