//! The worker protocol's decoder gives the same events however the stream is cut into pieces.
#![no_main]

use tribunal_bridge::protocol::{Decoder, Event};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((sizes, stream)) = input.split_first_chunk::<3>() else { return };
    let mut rest = stream;
    let uneven = sizes.iter().cycle().map_while(|&size| {
        let piece;
        (piece, rest) = rest.split_at(rest.len().min(usize::from(size) % 64 + 1));
        Some(piece).filter(|piece| !piece.is_empty())
    });
    let whole = decode([stream].into_iter());
    assert_eq!(decode(stream.chunks(1)), whole);
    assert_eq!(decode(uneven), whole);
});

/// The events, with neighbouring pieces of log joined. Then the fault, or else whether a reply is left open.
fn decode<'a>(pieces: impl Iterator<Item = &'a [u8]>) -> (Vec<Event>, Result<bool, String>) {
    let (mut decoder, mut events) = (Decoder::new("M"), Vec::new());
    for piece in pieces {
        decoder.feed(piece);
        loop {
            match (decoder.next_event(), events.last_mut()) {
                (Ok(Some(Event::Log(more))), Some(Event::Log(log))) => log.extend(more),
                (Ok(Some(event)), _) => events.push(event),
                (Ok(None), _) => break,
                (Err(fault), _) => return (events, Err(fault.message)),
            }
        }
    }
    (events, Ok(decoder.is_inside_reply()))
}
