use futures::FutureExt;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use super::*;
use crate::Link;
use crate::inbox::FIRST_CREDIT;

fn start(sequence: u32, len: u64, chunk: &'static [u8]) -> Frame {
    Frame::Start(Head { sequence, depth: 2, len, step: "ask".into() }, chunk.into())
}

fn bytes_of(frames: &[Frame]) -> Vec<u8> {
    let mut bytes = Vec::new();
    frames.iter().for_each(|frame| bytes.put(frame.clone().encode()));
    bytes
}

fn conversation() -> Vec<Frame> {
    let error = Error::Aborted { member: "a".into(), cause: "b".into() };
    let (more, credit) = (Frame::More("cd".into()), Frame::Credit(258));
    vec![start(0, 4, b"ab"), Frame::Heartbeat, more, credit, Frame::Abort(error), Frame::Close]
}

/// Feeds `bytes` to a link in pieces, as a connection would, and asks for a message of 4 bytes.
fn outcome(bytes: &[u8], piece: usize) -> Option<Result<Bytes, String>> {
    let (link, mut decoder) = (Link::new("peer"), FrameDecoder::default());
    let mut buffer = BytesMut::new();
    'reading: for piece in bytes.chunks(piece) {
        buffer.extend_from_slice(piece);
        while let Some(frame) = decoder.decode(&mut buffer).transpose() {
            let frame = frame.map_err(|error| link.reject(error.to_string()));
            if !frame.is_ok_and(|frame| link.channel().receive(frame)) {
                break 'reading;
            }
        }
        assert!(buffer.capacity() <= 4 * MAX_FRAME + piece.len());
    }
    link.channel().end();
    Some(link.recv("ask", 4).now_or_never()?.map_err(|error| error.to_string()))
}

#[test]
fn the_format_is_fixed() {
    let expected = "00000017 01 00000000 00000002 0000000000000004 03 61736b 6162  00000001 04  \
                    00000003 02 6364  00000009 03 0000000000000102  \
                    00000017 05 03000000 0100000000000000 61 0100000000000000 62  00000001 06";
    assert_eq!(hex::encode(bytes_of(&conversation())), expected.replace(' ', ""));
    for piece in [1, 5, 100] {
        assert_eq!(outcome(&bytes_of(&conversation()), piece), Some(Ok("abcd".into())));
    }
}

#[test]
fn each_bad_frame_has_a_name() {
    let flood: Vec<_> = (0..FIRST_CREDIT as u32 / 100).map(|at| start(at, 0, b"")).collect();
    let cases = [
        (vec![0xff; 8], "over the limit"),
        (vec![0, 0, 0, 0], "malformed frame"),
        (vec![0, 0, 0, 1, 9], "malformed frame"),
        (vec![0, 0, 0, 2, HEARTBEAT, 0], "malformed frame"),
        (bytes_of(&[start(0, 4, b"abcd")])[..20].to_vec(), "left before the job was done"),
        (bytes_of(&[start(0, u64::MAX, b"")]), "18446744073709551615 bytes where 4 were due"),
        (bytes_of(&[start(1, 4, b"abcd")]), "message 1 when message 0 was due"),
        (bytes_of(&[start(0, 4, b"ab"), start(1, 4, b"ab")]), "before finishing the last"),
        (bytes_of(&[start(0, 4, b"abcde")]), "more than it had announced"),
        (bytes_of(&[Frame::More("ab".into())]), "more than it had announced"),
        (bytes_of(&flood), "more than it had credit for"),
    ];
    for (bytes, cause) in cases {
        let error = outcome(&bytes, 4096).unwrap().unwrap_err();
        assert!(error.contains("peer") && error.contains(cause), "{error}");
    }
}

/// `COVIGIL_FUZZ=N` runs N times as many cases.
#[test]
fn fuzzed_frames_give_a_message_or_an_error() {
    let cases = 30_000 * std::env::var("COVIGIL_FUZZ").map_or(1, |times| times.parse().unwrap());
    let (mut rng, frames) = (StdRng::seed_from_u64(1), conversation());
    let (mut delivered, mut refused) = (0, 0);
    for _ in 0..cases {
        let mut frames = frames.clone();
        for _ in 0..rng.random_range(0..3) {
            frames[rng.random_range(0..6)] = frames[rng.random_range(0..6)].clone();
        }
        let mut bytes = bytes_of(&frames);
        for _ in 0..rng.random_range(0..5) {
            let at = rng.random_range(0..bytes.len());
            match rng.random_range(0..5) {
                0 => bytes[at] ^= 1 << rng.random_range(0..8),
                1 => bytes[at..].iter_mut().take(8).for_each(|byte| *byte = 0xff),
                2 => bytes[at] = rng.random_range(0..8),
                3 => bytes.insert(at, rng.random()),
                _ => drop(bytes.remove(at)),
            }
        }
        match outcome(&bytes, rng.random_range(1..64)).expect("an ended link never waits") {
            Ok(message) => delivered += message.len() / 4,
            Err(error) => refused += usize::from(!error.contains(char::is_control)),
        }
    }
    assert_eq!(delivered + refused, cases);
    assert!(delivered > cases / 10 && refused > cases / 10, "{delivered} and {refused}");
}
