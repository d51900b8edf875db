//! The port of `task_graph.py`, which numbers the tasks in order of name and keeps sets of them as bits.

use std::collections::BTreeMap;

use crate::{Checked, Mistake, need};

pub fn build_order(mistake: Mistake, graph: &BTreeMap<String, Vec<String>>) -> Checked<Vec<String>> {
    let mut names: Vec<&String> = graph.keys().chain(graph.values().flatten()).collect();
    names.sort_unstable();
    names.dedup();
    need(names.len() <= 1000, "too many tasks")?;
    need(names.first().is_none_or(|name| !name.is_empty()), "bad name")?;
    let number = |name: &String| names.partition_point(|other| *other < name);

    let words = names.len().div_ceil(64);
    let mut users = vec![0u64; names.len() * words];
    let mut waiting = vec![0usize; names.len()];
    for (name, needed) in graph {
        let user = number(name);
        let bit = 1 << (user % 64);
        for other in needed {
            let word = &mut users[number(other) * words + user / 64];
            waiting[user] += if mistake == Mistake::RepeatedNeed { 1 } else { usize::from(*word & bit == 0) };
            *word |= bit;
        }
    }
    let mut ready = vec![0u64; words];
    for (task, &count) in waiting.iter().enumerate() {
        ready[task / 64] |= u64::from(count == 0) << (task % 64);
    }

    let mut order = Vec::with_capacity(names.len());
    let mut cursor = 0;
    while cursor < words {
        if ready[cursor] == 0 {
            cursor += 1;
            continue;
        }
        let task = cursor * 64 + ready[cursor].trailing_zeros() as usize;
        ready[cursor] &= ready[cursor] - 1;
        order.push(names[task].clone());
        for (word, mut bits) in users[task * words..][..words].iter().copied().enumerate() {
            while bits != 0 {
                let user = word * 64 + bits.trailing_zeros() as usize;
                bits &= bits - 1;
                waiting[user] -= 1;
                if waiting[user] == 0 {
                    ready[word] |= 1 << (user % 64);
                    cursor = if mistake == Mistake::ForwardCursor { cursor } else { cursor.min(word) };
                }
            }
        }
    }
    let total = if mistake == Mistake::CycleByKeys { graph.len() } else { names.len() };
    need(order.len() >= total, "the tasks form a cycle")?;
    Ok(order)
}
