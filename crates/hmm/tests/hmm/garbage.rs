//! A member who sends nonsense of the right length can spoil a result, but crash nobody.

use covigil_crypto::Prg;
use covigil_hmm::{Kind, Model, Secrecy, engine};
use covigil_wire::Bytes;
use covigil_wire::memory::{Fate, Message, Transcript};
use futures::FutureExt;
use futures::executor::LocalPool;
use futures::task::LocalSpawnExt;

use crate::world::{Bound, Decoding, Job, Scoring, Training, World};

/// Spoils all messages of one step at a time, with ones and with noise.
fn survives(world: &World, job: impl Job + 'static, secrecy: Secrecy) {
    let (transcript, format) = (Transcript::default(), world.format(secrecy));
    let prg = |me: usize| Prg::from_seed([me as u8; 16]);
    world.run_on(world.network().record(&transcript).sessions(), job, &format, prg);
    let steps: std::collections::BTreeSet<_> =
        transcript.messages().into_iter().map(|it| it.step).collect();
    for (step, noisy) in steps.iter().flat_map(|step| [(step.clone(), false), (step.clone(), true)])
    {
        let mut noise = prg(9);
        let spoil = move |message: &mut Message| {
            if message.step == step {
                let mut bytes = vec![u8::MAX; message.payload.len()];
                if noisy {
                    noise.fill_bytes(&mut bytes);
                }
                message.payload = Bytes::from(bytes);
            }
            Fate::Deliver
        };
        // Members whom the nonsense has split may wait for each other, which heartbeats would end.
        let mut members = LocalPool::new();
        for session in world.network().tamper(spoil).sessions() {
            let (world, me) = (world.clone(), session.me());
            let member = async move {
                let (windows, format) = (world.windows(), world.format(secrecy));
                let own = &world.observers(&windows)[me..=me];
                engine::run(&session, &format, prg(me), Bound(job, &world.model, own)).await.is_ok()
            };
            members.spawner().spawn_local(member.map(drop)).unwrap();
        }
        covigil_views::record(usize::MAX, || members.run_until_stalled());
    }
}

#[test]
fn no_step_of_any_job_panics_on_nonsense() {
    let positive = Model::preset("paper").unwrap();
    let with_zeros = Model { start: vec![1.0, 0.0], ..positive.clone() };
    let symbols = |observers, slots| vec![vec![vec![1; slots], vec![0; slots]]; observers];
    survives(&World::new(&positive, &symbols(2, 70), Kind::Shares), Scoring(0.1), Secrecy::None);
    let world = World::new(&with_zeros, &symbols(3, 3), Kind::Paillier);
    survives(&world, Scoring(0.1), Secrecy::None);
    let world = World::new(&with_zeros, &symbols(3, 3), Kind::Shares);
    survives(&world, Decoding, Secrecy::None);
    survives(&world, Training { tolerance: Some(0.0), ..Training::plain(3) }, Secrecy::Parameters);
}
