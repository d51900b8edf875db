//! Properties of the protocol's decoder, over seeded streams that are cut into pieces anywhere.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use tribunal_bridge::protocol::{Decoder, Event, Kind, Reply};

/// The replies, the stray text, and whether the stream broke the protocol.
fn decode(stream: &[u8], piece: usize) -> (Vec<Reply>, Vec<u8>, bool) {
    let (mut decoder, mut replies, mut log) = (Decoder::new("MARK"), Vec::new(), Vec::new());
    for piece in stream.chunks(piece) {
        decoder.feed(piece);
        loop {
            match decoder.next_event() {
                Ok(Some(Event::Reply(reply))) => replies.push(reply),
                Ok(Some(Event::Log(text))) => log.extend(text),
                Ok(None) => break,
                Err(_) => return (replies, log, true),
            }
        }
    }
    (replies, log, false)
}

/// Bytes that come close to the protocol's own, and are any of `more`.
fn lookalike(more: &[&'static [u8]]) -> impl Strategy<Value = Vec<u8>> + use<> {
    let words: [&[u8]; 9] =
        [b"reply ", b"reply MAR", b"r", b"end\n", b"\n", b"1 ", b"output ", b"0\n", b"\xff\0"];
    vec(select([&words, more].concat()), 0..12).prop_map(|words| words.concat())
}

fn frame(id: u64, length: usize, body: &[u8]) -> Vec<u8> {
    [format!("reply MARK {id} output {length}\n").as_bytes(), body, b"end\n"].concat()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn replies_and_stray_text_come_apart_exactly(
        parts in vec((lookalike(&[]), any::<u64>(), lookalike(&[b"reply MARK "])), 1..6),
        piece in 1..200usize,
    ) {
        let stream = parts.iter().flat_map(|(stray, id, body)| [stray.clone(), frame(*id, body.len(), body)]);
        let stream: Vec<u8> = stream.flatten().collect();
        let log: Vec<u8> = parts.iter().flat_map(|(stray, ..)| stray.clone()).collect();
        let replies: Vec<_> = parts.into_iter().map(|(_, id, body)| Reply { id, kind: Kind::Output, body }).collect();
        prop_assert_eq!(decode(&stream, piece), (replies, log, false));
    }

    #[test]
    fn where_a_stream_is_cut_makes_no_difference(
        stream in lookalike(&[b"reply MARK ", b"reply MARK 1 output 0\n", b"reply MARK 1 output 4\n"]),
        piece in 1..30usize,
    ) {
        prop_assert_eq!(decode(&stream, piece), decode(&stream, usize::MAX));
    }

    #[test]
    fn part_of_a_reply_is_no_reply(body in lookalike(&[]), cut: Index) {
        let stream = frame(1, body.len(), &body);
        prop_assert_eq!(decode(&stream[..cut.index(stream.len())], 7), (vec![], vec![], false));
    }

    #[test]
    fn a_wrong_length_is_no_reply(body in "[a-z]{0,20}", length in 0..30usize) {
        prop_assume!(length != body.len());
        prop_assert_eq!(decode(&frame(1, length, body.as_bytes()), 7).0, vec![]);
    }
}
