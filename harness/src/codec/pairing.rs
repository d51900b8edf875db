//! Pairs up the items of two sets, or the keys of two dicts, whatever their order.

use std::collections::HashMap;

use tribunal_bridge::value::Value;

/// How many free items are tried as the partner of one that has no exact twin.
const MAX_LOOSE_ITEMS: usize = 2000;

/// For each of `expected`, the index of its own partner in `actual`. Items that are spelled alike go together,
/// and each of the rest takes the first free item that `agrees` with it.
pub fn pair_up(
    expected: &[&Value],
    actual: &[&Value],
    agrees: impl Fn(&Value, &Value) -> bool,
) -> Vec<Option<usize>> {
    // NaN is equal to nothing, so a set can hold several.
    let mut free: HashMap<_, Vec<_>> = HashMap::new();
    for (index, item) in actual.iter().enumerate().rev() {
        free.entry(item.to_string()).or_default().push(index);
    }
    let mut partners: Vec<_> = expected.iter().map(|item| free.get_mut(&item.to_string())?.pop()).collect();
    let mut free: Vec<_> = free.into_values().flatten().collect();
    free.sort_unstable();
    let lonely = partners.iter_mut().zip(expected).filter(|(partner, _)| partner.is_none());
    for (partner, item) in lonely {
        let position = free.iter().take(MAX_LOOSE_ITEMS).position(|index| agrees(item, actual[*index]));
        // One item with no partner is a difference already.
        let Some(position) = position else { break };
        *partner = Some(free.remove(position));
    }
    partners
}
