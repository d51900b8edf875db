//! Rations large inputs, by their bytes and not by the clock, so that they never take over a search.

use super::dictionary::MAX_LENGTH;

/// An input is large from this many usual lengths on.
const LARGE: usize = 8;
/// Each tier of large inputs ends at 4 times its start, and has its own savings, so none starves another.
const TIERS: usize = 8;
/// How many ordinary inputs pay for one usual length of a large input that is at a limit the oracle names.
const AIMED_PRICE: usize = 3;
/// The same for any other large input in the first tier. It doubles with each tier.
const PRICE: usize = 8;

pub struct Budget {
    usual_length: usize,
    made: usize,
    /// For other inputs and for aimed ones, by tier: how many inputs must have been made before the next.
    due: [[usize; TIERS]; 2],
}

impl Budget {
    pub fn new(usual_length: usize) -> Self {
        // Paid in advance, so that a short run has no vast input.
        let due = |is_aimed| std::array::from_fn(|tier| (LARGE << (2 * tier)) * price(tier, is_aimed));
        Self { usual_length, made: 0, due: [false, true].map(due) }
    }

    /// Counts one more input.
    pub fn earn(&mut self) {
        self.made += 1;
    }

    pub fn affords(&self, length: usize, is_aimed: bool) -> bool {
        self.tier(length)
            .is_none_or(|tier| self.due[usize::from(is_aimed)][tier] <= self.made && length <= MAX_LENGTH)
    }

    /// Pays for an input, if it can be afforded.
    pub fn spend(&mut self, length: usize, is_aimed: bool) -> bool {
        let is_affordable = self.affords(length, is_aimed);
        if let Some(tier) = self.tier(length).filter(|_| is_affordable) {
            self.due[usize::from(is_aimed)][tier] =
                self.made + length * price(tier, is_aimed) / self.usual_length;
        }
        is_affordable
    }

    fn tier(&self, length: usize) -> Option<usize> {
        let tier = (length / (self.usual_length * LARGE)).checked_ilog2()? / 2;
        Some((tier as usize).min(TIERS - 1))
    }
}

fn price(tier: usize, is_aimed: bool) -> usize {
    if is_aimed { AIMED_PRICE } else { PRICE << tier }
}

#[cfg(test)]
mod tests {
    use super::Budget;

    #[test]
    fn large_inputs_come_late_and_stay_a_small_share() {
        let mut budget = Budget::new(64);
        let is_made = |_: &usize| {
            budget.earn();
            budget.spend(65_536, true)
        };
        let made: Vec<_> = (0..100_000).filter(is_made).collect();
        assert!(made[0] > 1000 && made.len() > 10 && made.len() * 65_536 < 100_000 * 64 / 2, "{made:?}");
    }
}
