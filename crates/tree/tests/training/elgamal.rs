//! What the ElGamal engine refuses, and whom it names.

use covigil_crypto::Prg;
use covigil_tree::grow::{Boost, Settings};
use covigil_wire::memory::Fate;

use crate::support::{Data, Private, settings};

/// Every member's error, when org2 changes its messages of one step.
fn errors(step: &'static str, change: fn(&mut [u8])) -> Vec<String> {
    let data = Data::random(1, 2, 2, 30, 3);
    let network = data.network().tamper(move |message| {
        if message.from == 2 && message.step == step {
            let mut payload = message.payload.to_vec();
            change(&mut payload);
            message.payload = payload.into();
        }
        Fate::Deliver
    });
    let results = data.run(Private::ElGamal, &settings(1, 1), network, |_| Prg::from_os());
    results.into_iter().map(|result| result.unwrap_err().to_string()).collect()
}

#[test]
fn a_member_that_breaks_a_step_is_named() {
    type Case = (&'static str, fn(&mut [u8]), &'static str);
    let cases: [Case; 4] = [
        ("key share", |bytes| bytes[600] ^= 1, "its proof of possession is false"),
        ("key share", |bytes| bytes[..256].fill(0), "an element lies outside its group"),
        ("encrypted counts", |bytes| bytes.fill(0xff), "an element lies outside its group"),
        ("decryption shares", |bytes| bytes[20] ^= 1, "they do not match its commitment"),
    ];
    for (step, change, what) in cases {
        let expected = format!("org2 broke the protocol at step \"{step}\": {what}");
        let errors = errors(step, change);
        for member in [0, 1, 3] {
            assert!(errors[member].ends_with(&expected), "{errors:?}");
        }
    }
}

#[test]
fn jobs_that_would_show_too_much_are_refused() {
    let data = Data::random(1, 2, 2, 30, 2);
    let boost = Some(Boost { rounds: 1, learning_rate: 0.3 });
    let boosted = data.private(Private::ElGamal, &Settings { boost, ..settings(1, 1) });
    assert!(boosted.unwrap_err().to_string().contains("--boost needs the shares engine"));
    let hashed = data.hashed().private(Private::ElGamal, &settings(1, 1));
    assert!(hashed.unwrap_err().to_string().contains("--vocabulary"));
}
