//! Matches the items of an old list with those of a new one, and so tells a rename from a removal.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

/// Pairs items that have the same name and content, then those with the same content, and then those with the same
/// name. Gives each new item with its old one, and then the old items that are left.
pub fn pair_up<'a, T, C: Eq + Hash>(
    olds: &'a [T],
    news: &'a [T],
    name: impl Fn(&'a T) -> &'a str,
    content: impl Fn(&'a T) -> C,
) -> Vec<(Option<&'a T>, Option<&'a T>)> {
    let mut pairs = Pairs { olds, news, partners: vec![None; news.len()], is_taken: vec![false; olds.len()] };
    // Most lists are unchanged, and need no table.
    for (index, (old, new)) in olds.iter().zip(news).enumerate() {
        if name(old) == name(new) && content(old) == content(new) {
            (pairs.partners[index], pairs.is_taken[index]) = (Some(old), true);
        }
    }
    pairs.match_by(|it| (name(it), content(it)));
    pairs.match_by(&content);
    pairs.match_by(&name);
    let left =
        olds.iter().zip(pairs.is_taken).filter(|(_, is_taken)| !is_taken).map(|(old, _)| (Some(old), None));
    pairs.partners.into_iter().zip(news.iter().map(Some)).chain(left).collect()
}

struct Pairs<'a, T> {
    olds: &'a [T],
    news: &'a [T],
    /// For each new item.
    partners: Vec<Option<&'a T>>,
    /// For each old one.
    is_taken: Vec<bool>,
}

impl<'a, T> Pairs<'a, T> {
    fn match_by<K: Eq + Hash>(&mut self, key: impl Fn(&'a T) -> K) {
        let mut waiting = HashMap::<K, VecDeque<usize>>::new();
        for (index, old) in self.olds.iter().enumerate().filter(|(index, _)| !self.is_taken[*index]) {
            waiting.entry(key(old)).or_default().push_back(index);
        }
        for (new, partner) in self.news.iter().zip(&mut self.partners).filter(|(_, it)| it.is_none()) {
            if let Some(index) = waiting.get_mut(&key(new)).and_then(VecDeque::pop_front) {
                (*partner, self.is_taken[index]) = (Some(&self.olds[index]), true);
            }
        }
    }
}
