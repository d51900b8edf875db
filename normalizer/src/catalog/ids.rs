//! The search for a repeated id, through a table that stores no id and costs nothing to clear.

use std::hash::{BuildHasher, Hasher};

use super::MAX_RECORDS;

/// So sparse that a probe nearly always ends at once. Even crafted ids cost only 256 probes each.
const SLOTS: usize = 16 * MAX_RECORDS;

/// An open-addressed table of serial numbers. Those below `next` belong to earlier batches.
#[derive(Clone, Debug)]
pub(super) struct Ids {
    slots: Box<[u16; SLOTS]>,
    next: u16,
}

impl Default for Ids {
    fn default() -> Self {
        Self { slots: Box::new([0; SLOTS]), next: 1 }
    }
}

impl Ids {
    /// Among the ids of `count` records, the first that repeats an earlier one: the earlier index, then the later.
    #[inline(never)]
    pub(super) fn first_repeat<'a>(
        &mut self,
        count: usize,
        id: impl Fn(usize) -> &'a [u8],
    ) -> Option<(usize, usize)> {
        if self.next > u16::MAX - MAX_RECORDS as u16 {
            self.slots.fill(0);
            self.next = 1;
        }
        let base = self.next;
        self.next += count as u16;
        for later in 0..count {
            let mut hasher = foldhash::fast::FixedState::default().build_hasher();
            hasher.write(id(later));
            let mut slot = hasher.finish() as usize % SLOTS;
            while let Some(earlier) = self.slots[slot].checked_sub(base) {
                if id(earlier.into()) == id(later) {
                    return Some((earlier.into(), later));
                }
                slot = (slot + 1) % SLOTS;
            }
            self.slots[slot] = base + later as u16;
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn batches_stay_apart_while_serial_numbers_run_out() {
        let names: Vec<String> = (0..MAX_RECORDS).map(|index| format!("id-{index}")).collect();
        let mut ids = Ids::default();
        for twin in 0..MAX_RECORDS - 1 {
            assert_eq!(ids.first_repeat(MAX_RECORDS, |index| names[index].as_bytes()), None);
            let last_is_twin = |index| names[if index == MAX_RECORDS - 1 { twin } else { index }].as_bytes();
            assert_eq!(ids.first_repeat(MAX_RECORDS, last_is_twin), Some((twin, MAX_RECORDS - 1)));
        }
    }
}
