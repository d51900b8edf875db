//! The hashes and choices that a random seed's result depends on.

/// Folds a number into a hash. What a seed finds depends on it, so it is our own and never changes.
pub fn mix(hash: u64, number: u64) -> u64 {
    let product = (hash.rotate_left(23) ^ number).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    product ^ (product >> 32)
}

pub fn hash(bytes: &[u8]) -> u64 {
    let word = |chunk: &[u8]| chunk.iter().fold(0, |word, byte| word << 8 | u64::from(*byte));
    bytes.chunks(8).map(word).fold(bytes.len() as u64, mix)
}

pub fn hash_request(request: &tribunal_bridge::Request) -> u64 {
    mix(hash(&request.input), hash(request.options.json().as_bytes()))
}

/// One of `items`, which must not be empty.
pub fn pick<'a, T>(rng: &mut fastrand::Rng, items: &'a [T]) -> &'a T {
    &items[rng.usize(..items.len())]
}
