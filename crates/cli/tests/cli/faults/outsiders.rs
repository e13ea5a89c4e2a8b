//! Those who have no business at the hub.

use std::io::{Read, Write};
use std::net::TcpStream;

use crate::support::{Fault, Group, Relay, Scratch};

const PING: &str = "ping --rounds 2 --megabytes 1";

/// Every kind of outsider in turn. Returns connections that stay idle.
fn pester(scratch: &Scratch, group: &Group) -> Vec<TcpStream> {
    let connect = || TcpStream::connect(group.address).unwrap();
    let idle = (0..300).map(|_| connect()).collect();
    let garbage: [&[u8]; 3] = [b"GET / HTTP/1.1\r\n\r\n", &[0xff; 5000], b"\x16\x03\x01\xff\xff"];
    for garbage in garbage {
        let mut socket = connect();
        let _ = socket.write_all(garbage).and_then(|()| socket.read_to_end(&mut Vec::new()));
    }

    let consortium = scratch.read("keys/consortium.toml");
    let key_in = |entry: &str| entry.rsplit('"').nth(1).unwrap().to_owned();
    let key_of = |file| key_in(scratch.run(&format!("covigil keygen --show {file}")).ok());
    let as_party2 = |consortium: String, identity| {
        scratch.write("forged.toml", consortium);
        scratch.run(&format!("party2 --consortium forged.toml --identity {identity} {PING}"))
    };
    let (party2, org, stranger) =
        (key_of("keys/party2.key"), key_of("keys/org1.key"), key_of("x.key"));
    as_party2(consortium.clone(), "x.key").fails_with("does not list the key of x");
    as_party2(consortium.replace(&party2, &stranger), "x.key")
        .fails_with("party1 does not know this member's key: check");
    as_party2(consortium.clone(), "keys/org1.key").fails_with("whose role is org, not party2");
    let swapped = consortium.replace(&org, &stranger).replace(&party2, &org);
    as_party2(swapped, "keys/org1.key").fails_with("check your key");
    as_party2(consortium.replace(&key_of("keys/party1.key"), &stranger), "keys/party2.key")
        .fails_with("does not have the key that the consortium file gives it");
    idle
}

#[test]
fn outsiders_are_turned_away_before_and_during_a_job() {
    let scratch = Scratch::new();
    let group = Group::new(&scratch, "party1,party2,org");
    scratch.run("covigil keygen --name x --role party2 --out x.key").ok();
    let relay = Relay::new(group.address);
    relay.strike_after(500_000, Fault::Freeze);
    let job = format!("{PING} --silence 1h");
    let (mut hub, org) = (group.spawn("party1", &job), group.spawn("org1", &job));
    hub.wait_for("org1 has connected");

    let idle = pester(&scratch, &group);
    let second = group.spawn("party2", &format!("{job} --connect {}", relay.address));
    relay.wait_until_struck();
    drop(idle);
    let _idle = pester(&scratch, &group);
    relay.mend();

    assert!(hub.stderr().contains("its key is not a member's"), "{}", hub.stderr());
    for member in [hub, second, org] {
        assert!(member.wait().ok().contains("party2"));
    }
}

#[test]
fn idle_connections_cannot_use_up_the_hubs_descriptors() {
    let scratch = Scratch::new();
    let group = Group::new(&scratch, "party1,party2");
    let hub =
        format!("ulimit -n 40; exec party1 {} {PING} --log-level debug", group.flags("party1"));
    let mut hub = scratch.spawn_shell(&hub);
    hub.wait_for("listening");
    let _idle: Vec<_> = (0..100).map(|_| TcpStream::connect(group.address).unwrap()).collect();
    group.spawn("party2", PING).wait().ok();
    hub.wait().ok();
}
