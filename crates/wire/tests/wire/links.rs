//! Links and sessions, in memory.

use covigil_wire::memory::{Fate, Message, Network, Transcript, sessions};
use covigil_wire::{Bytes, Error, Role, Session};
use futures::FutureExt;
use futures::future::{join, join_all};

/// In memory nothing waits for the outside, so a future that stays pending is stuck.
fn block_on<T>(future: impl Future<Output = T>) -> T {
    let mut future = std::pin::pin!(future);
    (0..100).find_map(|_| future.as_mut().now_or_never()).expect("the members wait for each other")
}

pub const TRIO: [Role; 3] = [Role::Party1, Role::Party2, Role::Org];

/// Three flights between the pair, then a broadcast.
pub async fn small_job(session: &Session) -> Result<Bytes, Error> {
    match session.me() {
        0 => {
            session.link(1).send("ask", vec![1; 10].into())?;
            assert_eq!(session.link(1).recv_value::<u32>("answer").await?, 7);
        }
        1 => {
            session.link(0).recv("ask", 10).await?;
            session.link(0).send_value("answer", &7u32)?;
        }
        _ => {}
    }
    let result = (session.me() == 0).then(|| Bytes::from("ok"));
    session.broadcast("result", result, 2).await
}

#[test]
fn stats_count_all_bytes_and_the_longest_chain() {
    let sessions = sessions(&TRIO);
    let stats = block_on(join_all(sessions.iter().map(async |session| {
        assert_eq!(small_job(session).await.unwrap(), "ok");
        session.finish().await.unwrap()
    })));
    assert!(stats.iter().all(|other| *other == stats[0]));
    assert_eq!(stats[0].rounds, 3);
    let (payloads, steps, heads) = (10 + 4 + 2 + 2, 3 + 6 + 6 + 6, 4 * 22);
    assert_eq!(stats[0].bytes, payloads + steps + heads);
}

#[test]
fn secrets_are_pairwise_and_repeat_only_with_the_seed() {
    let (a, b) = (Network::new(&TRIO).seed(1).sessions(), Network::new(&TRIO).seed(1).sessions());
    assert_eq!(a[1].secret_with(2), b[2].secret_with(1));
    assert_ne!(a[1].secret_with(2), a[1].secret_with(0));
    assert_ne!(sessions(&TRIO)[0].run_id(), sessions(&TRIO)[0].run_id());
}

#[test]
fn a_transcript_holds_each_members_view() {
    let transcript = Transcript::default();
    let sessions = Network::new(&TRIO).record(&transcript).sessions();
    block_on(join_all(sessions.iter().map(small_job)));
    let steps = |messages: Vec<Message>| messages.into_iter().map(|m| m.step).collect::<Vec<_>>();
    assert_eq!(steps(transcript.received_by(1)), ["ask", "result"]);
    assert_eq!(steps(transcript.sent_by(1)), ["answer"]);
    assert_eq!(transcript.shape()[0], (0, 1, "ask".into(), 10));
}

#[test]
fn every_member_learns_who_sent_a_bad_message() {
    type Tamper = fn(&mut Message) -> Fate;
    let cases: [(Tamper, &str); 4] = [
        (|m| (m.payload.truncate(9), Fate::Deliver).1, "it sent 9 bytes where 10 were due"),
        (|m| (m.step.push('2'), Fate::Deliver).1, "it sent step \"ask2\" instead"),
        (|_| Fate::Repeat, "it sent message 0 when message 1 was due"),
        (|_| Fate::Cut, "the link was cut"),
    ];
    for (tamper, cause) in cases {
        let tap = move |m: &mut Message| if m.step == "ask" { tamper(m) } else { Fate::Deliver };
        let sessions = Network::new(&TRIO).tamper(tap).sessions();
        for outcome in block_on(join_all(sessions.iter().map(small_job))) {
            let error = outcome.unwrap_err().to_string();
            assert!(error.contains(cause) && error.contains("party"), "{error}");
        }
    }
}

#[test]
fn a_value_must_fill_its_message() {
    let sessions = sessions(&TRIO);
    sessions[1].link(0).send_value("count", &7u64).unwrap();
    let error = block_on(sessions[0].link(1).recv_value::<u32>("count")).unwrap_err();
    assert_eq!(
        error.to_string(),
        "party2 broke the protocol at step \"count\": it sent a malformed value"
    );
}

#[test]
fn an_abort_wakes_a_receiver_on_another_link() {
    let sessions = sessions(&TRIO);
    let abort = async { sessions[2].abort("bored\x1b[2J") };
    let (outcome, ()) = block_on(join(sessions[0].link(1).recv("never", 1), abort));
    assert_eq!(outcome.unwrap_err().to_string(), "org1 stopped the job: bored [2J");
    assert!(sessions[1].failed().now_or_never().is_some());
}

#[test]
fn a_local_error_reaches_peers_without_its_text() {
    let sessions = sessions(&TRIO);
    let _unused = sessions[1].link(0).misbehaved("made but never returned");
    sessions[1].abandon("line 3: 203.0.113.9 is no symbol");
    let error = block_on(sessions[2].failed());
    assert!(matches!(&error, Error::Aborted { member, .. } if member == "party2"));
    assert!(!error.to_string().contains("203"));
}

#[test]
fn an_accusation_reaches_peers_through_any_wrapping() {
    let sessions = sessions(&TRIO);
    let accusation = sessions[0].link(1).misbehaved("its key is even");
    sessions[0].abandon(&format!("cannot set up: {accusation}"));
    assert_eq!(block_on(sessions[2].failed()), accusation);
}

#[test]
fn a_member_that_leaves_fails_only_those_who_wait_for_it() {
    let mut sessions = sessions(&TRIO);
    sessions[2].link(0).send("share", Bytes::new()).unwrap();
    sessions.pop();
    assert_eq!(block_on(sessions[0].link(2).recv("share", 0)).unwrap(), "");
    assert!(sessions[0].failed().now_or_never().is_none());
    let error = block_on(sessions[0].link(2).recv("more", 0)).unwrap_err();
    assert_eq!(error.to_string(), "lost org1 at step \"more\": it left before the job was done");
}
