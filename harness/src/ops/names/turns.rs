//! Shares the time and the inputs of a search among the names.

use std::time::{Duration, Instant};

use super::row::Row;
use super::searches::Searches;
use crate::report::Shortage;
use crate::util::{Result, Stop};

/// The share of the time that is left which each round takes.
const ROUNDS: [f64; 4] = [0.25, 0.3, 0.5, 1.0];
/// The share of its inputs that a name may have had by the end of each round. None gets all at once, since each learns
/// from the values of the others.
const INPUTS: [f64; 4] = [0.125, 0.25, 0.5, 1.0];
/// A search for the first finding has so many more rounds before those, each half as long as the next. A plain mistake in
/// the last name then need not wait for the others.
const EARLY_ROUNDS: u8 = 5;
/// A shorter turn would be over before its search had begun. Every name gets its first, even in overtime.
const SHORTEST: Duration = Duration::from_millis(150);
/// A turn that runs over by this much has met a hang, if only in the oracle.
const HANG: Duration = Duration::from_millis(500);

/// Gives each name that is to be searched an even share of the inputs.
pub fn share_runs(rows: &mut [Row], runs: u64) {
    let searched = Vec::from_iter(rows.iter_mut().filter(|row| !row.is_over));
    let count = searched.len() as u64;
    for (row, number) in searched.into_iter().zip(0..) {
        let share = runs / count + u64::from(number < runs % count);
        (row.runs, row.is_over) = (Some(share), share == 0);
    }
}

pub fn take_turns(searches: &mut Searches<'_>, stop: &Stop) -> Result<()> {
    let is_alone = searches.rows.iter().filter(|row| !row.is_over).count() == 1;
    let (rounds, inputs) = if is_alone { ([1.0; 4], [1.0; 4]) } else { (ROUNDS, INPUTS) };
    let Some(time) = stop.time_left() else {
        let early = (1..=EARLY_ROUNDS).rev().map(|round| inputs[0] / f64::from(1 << round));
        for share in Vec::from_iter(early.filter(|_| !is_alone && searches.stops_at_first()).chain(inputs)) {
            for index in 0..searches.rows.len() {
                if !searches.is_over() && !searches.rows[index].is_over {
                    searches.search(index, share, stop)?;
                }
            }
        }
        return Ok(());
    };
    let stop = &stop.without_deadline();
    let (start, mut allowed) = (Instant::now(), time);
    for (round, share) in rounds.iter().enumerate() {
        let weights = Vec::from_iter(searches.rows.iter().map(weight));
        // What is not used up passes to the next names, and what is lost to a hang is made up to them.
        let mut kept_back = allowed.saturating_sub(start.elapsed()).mul_f64(1.0 - share);
        let mut order = Vec::from_iter((0..weights.len()).filter(|index| weights[*index] > 0.0));
        order.sort_by(|a, b| weights[*b].total_cmp(&weights[*a]));
        let mut total: f64 = weights.iter().sum();
        for index in order {
            let left = allowed.saturating_sub(start.elapsed());
            if searches.is_over() || stop.is_late() || (round > 0 && left < SHORTEST) {
                return Ok(());
            }
            kept_back = kept_back.min(left);
            let turn = (left - kept_back).mul_f64((weights[index] / total).min(1.0)).max(SHORTEST);
            total -= weights[index];
            let began = Instant::now();
            searches.search(index, inputs[round], &stop.within(turn))?;
            let lost = began.elapsed().saturating_sub(turn);
            if searches.rows[index].has_crashed() || lost > HANG {
                allowed = allowed.saturating_add(lost);
            }
            if searches.rows[index].shortage() == Some(Shortage::SlowCalls) && !searches.rows[index].is_over {
                let began = Instant::now();
                searches.search(index, inputs[round], &stop.within(turn))?;
                allowed = allowed.saturating_add(began.elapsed());
            }
        }
    }
    Ok(())
}

/// Most goes to what more inputs are likely to make the same, more to what still reaches new code or has something
/// open, and less to what is known to differ.
fn weight(row: &Row) -> f64 {
    let is_nearly_there = match row.shortage() {
        _ if !row.findings.is_empty() || row.doubts.rule_out_sameness() => false,
        Some(Shortage::ValidInputs) => row.tally.valid > 0,
        Some(_) => true,
        None => row.has_fresh_aims,
    };
    let usual = match () {
        _ if is_nearly_there => 16.0,
        _ if row.is_growing || row.has_aims || row.shortage().is_some() => 4.0,
        _ => 1.0,
    };
    if row.is_over { 0.0 } else { usual / if row.findings.is_empty() { 1.0 } else { 2.0 } }
}
