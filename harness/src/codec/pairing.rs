//! Pairs up the items of two sets, or the keys of two dicts, whatever their order.

use std::collections::HashMap;
use std::hash::Hash;

use tribunal_bridge::value::Value;

/// How many free items are tried as the partner of one that has no exact twin.
const MAX_LOOSE_ITEMS: usize = 2000;
/// How many items may try all of those in vain.
const MAX_MISSES: usize = 32;

/// For each expected item the index of its own partner, and in order the indices of the actual items that have none.
pub type Pairing = (Vec<Option<usize>>, Vec<usize>);

/// Pairs the items that have the same `key`. A key may repeat: NaN is equal to nothing, so a set can hold several.
pub fn pair_twins<T, K: Eq + Hash>(expected: &[T], actual: &[T], key: impl Fn(&T) -> K) -> Pairing {
    let mut free: HashMap<_, Vec<_>> = HashMap::new();
    for (index, item) in actual.iter().enumerate().rev() {
        free.entry(key(item)).or_default().push(index);
    }
    let partners = expected.iter().map(|item| free.get_mut(&key(item))?.pop()).collect();
    let mut free: Vec<_> = free.into_values().flatten().collect();
    free.sort_unstable();
    (partners, free)
}

/// Items that are spelled alike go together, and each of the rest takes the first free item that `agrees` with it.
/// It gives up once `limit` items have found none.
pub fn pair_up(
    expected: &[&Value],
    actual: &[&Value],
    limit: usize,
    agrees: impl Fn(&Value, &Value) -> bool,
) -> Pairing {
    let mut misses_left = limit.min(MAX_MISSES);
    let (mut partners, mut free) = pair_twins(expected, actual, ToString::to_string);
    let lonely = partners.iter_mut().zip(expected).filter(|(partner, _)| partner.is_none());
    for (partner, item) in lonely {
        let position = free.iter().take(MAX_LOOSE_ITEMS).position(|index| agrees(item, actual[*index]));
        match position {
            Some(position) => *partner = Some(free.remove(position)),
            None if misses_left > 1 => misses_left -= 1,
            None => break,
        }
    }
    (partners, free)
}
