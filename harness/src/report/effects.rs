//! Finds what differs besides the outcomes among the sides of a comparison, and what would accept it all.

use super::Attributed;
use super::symptom::first_disagreement;
use crate::codec::{Conduct, Loosening, Mismatch};
use crate::judge::{Judge, Who};

/// The side whose effects are right, and the candidate. A stored answer has none.
fn conducts<'a>(sides: &[Attributed<'a>]) -> Option<(Conduct<'a>, Conduct<'a>)> {
    let (candidate, others) = sides.split_last().filter(|(last, _)| last.who == Who::Candidate)?;
    let oracle = others.iter().rfind(|side| side.effects.is_some())?;
    Some((oracle.conduct(), candidate.conduct()))
}

/// Each difference in what the candidate, which is the last side, does besides returning.
pub fn effect_mismatches(judge: &Judge, sides: &[Attributed<'_>]) -> Vec<Mismatch> {
    conducts(sides).map(|(oracle, candidate)| judge.effect_mismatches(oracle, candidate)).unwrap_or_default()
}

/// Those, if the outcomes all agree.
pub fn only_effect_mismatches(judge: &Judge, sides: &[Attributed<'_>]) -> Option<Vec<Mismatch>> {
    Some(effect_mismatches(judge, sides))
        .filter(|found| !found.is_empty() && first_disagreement(judge, sides).is_none())
}

/// The judge's loosening, with what must be added for all to agree. `compared` are the sides as `normalize`
/// leaves them.
pub fn loosening_that_accepts(
    judge: &Judge,
    compared: &[Attributed<'_>],
    sides: &[Attributed<'_>],
) -> Option<Loosening> {
    let mut looser = match first_disagreement(judge, compared) {
        Some((expected, actual)) => judge.loosening_that_accepts(expected, actual)?,
        None => judge.loosening.clone(),
    };
    if let Some((oracle, candidate)) = conducts(sides) {
        for mismatch in looser.effect_mismatches(oracle, candidate) {
            looser.adopt(mismatch.remedy?);
        }
    }
    Some(looser)
}
