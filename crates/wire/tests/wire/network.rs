//! Sessions over TLS on loopback, with a thread for each member.

use std::thread;
use std::time::Duration;

use covigil_wire::{
    Attendance, Bytes, Consortium, Endpoint, Error, Identity, Membership, Options, Role, Session,
    Settings, block_on,
};
use tokio::sync::{Barrier, watch};

use crate::links::{TRIO, small_job};

const SILENCE: Duration = Duration::from_secs(2);

/// Runs `play` for each member, given its index.
fn stage<T: Send>(
    roles: &[Role],
    attendance: Attendance,
    play: impl AsyncFn(usize, Endpoint) -> T + Sync,
) -> Vec<T> {
    let names = Role::default_names(roles);
    let keys = names.iter().zip(roles).map(|(name, &role)| Identity::generate(name, role).unwrap());
    let keys: Vec<_> = keys.collect();
    let members = keys.iter().map(|key| key.member().clone()).collect();
    let consortium = Consortium::new("127.0.0.1:0", members).unwrap();
    let hub = watch::Sender::new(None);
    let member = async |index, key| {
        let address =
            hub.subscribe().wait_for(|at| index == 0 || at.is_some()).await.unwrap().clone();
        let patience = Some(Duration::from_secs(60));
        let options = Options { address, attendance, silence: SILENCE, patience };
        let membership = Membership::new(consortium.clone(), key).unwrap();
        let endpoint = Endpoint::open(membership, options).await.unwrap();
        endpoint.listening_on().map(|address| hub.send_replace(Some(address.to_string())));
        play(index, endpoint.with_settings(Settings::new("test"))).await
    };
    thread::scope(|scope| {
        let start = |(index, key)| {
            scope.spawn({
                let member = &member;
                move || block_on(member(index, key))
            })
        };
        let threads: Vec<_> = keys.into_iter().enumerate().map(start).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

fn together<T: Send>(roles: &[Role], play: impl AsyncFn(&Session) -> T + Sync) -> Vec<T> {
    stage(roles, Attendance::Everyone, async |index, endpoint| {
        let session = endpoint.gather(&|| vec![index as u8]).await.unwrap();
        let value = play(&session).await;
        session.close().await;
        value
    })
}

#[test]
fn members_agree_on_the_run_the_notes_and_pairwise_secrets() {
    let views = together(&TRIO, async |session| {
        assert_eq!(small_job(session).await.unwrap(), "ok");
        assert_eq!([0, 1, 2].map(|member| session.note(member)), [[0], [1], [2]]);
        let secrets = [0, 1, 2].map(|member| session.secret_with(member));
        (session.run_id(), secrets, session.finish().await.unwrap())
    });
    assert!(views.iter().all(|view| (view.0, view.2) == (views[0].0, views[0].2)));
    assert_eq!(views[1].1[2], views[2].1[1]);
    assert!(!views[0].1.contains(&views[1].1[2]), "the hub does not know it");
}

#[test]
fn large_messages_cross_in_both_directions_at_once() {
    let pattern = |seed: usize, len: usize| -> Bytes {
        (0..len).map(|at| (at * (seed + 3) + at / 251) as u8).collect()
    };
    let lens = [0, 1, 130_560, 130_561, 40 << 20, 0, 5 << 20];
    together(&TRIO[..2], async |session| {
        let (me, link) = (session.me(), session.link(1 - session.me()));
        lens.iter().for_each(|&len| link.send("bulk", pattern(me, len)).unwrap());
        for len in lens {
            assert!(link.recv("bulk", len).await.unwrap() == pattern(1 - me, len));
        }
        session.finish().await.unwrap();
    });
}

#[test]
fn the_hub_holds_little_that_it_has_not_asked_for() {
    let (barrier, len) = (Barrier::new(3), 6 << 20);
    together(&TRIO, async |session| {
        if session.me() == 2 {
            session.link(0).send("early", vec![0; len].into()).unwrap();
            let flush = tokio::time::timeout(Duration::from_millis(300), session.link(0).flush());
            assert!(flush.await.is_err(), "the hub took it all");
        }
        barrier.wait().await;
        if session.me() == 0 {
            session.link(2).recv("early", len).await.unwrap();
        }
        session.finish().await.unwrap();
    });
}

#[test]
fn a_member_that_computes_goes_on_sending_and_is_not_taken_for_lost() {
    let (arrived, len) = (watch::Sender::new(false), 50 << 20);
    together(&TRIO[..2], async |session| {
        if session.me() == 1 {
            session.link(0).send("bulk", vec![0; len].into()).unwrap();
            // Never yields to the runtime.
            let has_arrived = || (thread::sleep(Duration::from_millis(10)), *arrived.borrow()).1;
            assert!((0..6000).any(|_| has_arrived()));
            thread::sleep(SILENCE + SILENCE / 4);
        } else {
            session.link(1).recv("bulk", len).await.unwrap();
            arrived.send_replace(true);
        }
        session.finish().await.unwrap();
    });
}

#[test]
fn an_abort_overtakes_queued_messages_and_reaches_everyone() {
    let errors = together(&TRIO, async |session| {
        if session.me() == 2 {
            session.link(0).send("unwanted", vec![0; 20 << 20].into()).unwrap();
            session.abort("no more");
        }
        session.failed().await
    });
    let expected = Error::Aborted { member: "org1".into(), cause: "no more".into() };
    assert!(errors.iter().all(|error| *error == expected), "{errors:?}");
}

#[test]
fn a_late_member_misses_one_session_and_joins_the_next() {
    let (first_begun, grace) = (watch::Sender::new(false), Duration::from_millis(50));
    let sessions = stage(&TRIO, Attendance::Whoever { grace }, async |index, endpoint| {
        let mut sessions = Vec::new();
        if index == 2 {
            first_begun.subscribe().wait_for(|&begun| begun).await.unwrap();
        }
        for _ in index / 2..2 {
            let session = endpoint.gather(&Vec::new).await.unwrap();
            first_begun.send_replace(true);
            while index == 0 && sessions.is_empty() && endpoint.newcomers() == 0 {
                tokio::time::sleep(Duration::from_millis(5)).await;
            }
            session.finish().await.unwrap();
            sessions.push((session.members().len(), session.run_id()));
        }
        sessions
    });
    assert_eq!((sessions[0][0].0, sessions[0][1].0), (2, 3));
    assert_ne!(sessions[0][0].1, sessions[0][1].1);
    assert_eq!((&sessions[1][..], &sessions[2][..]), (&sessions[0][..], &sessions[0][1..]));
}
