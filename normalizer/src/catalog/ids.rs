//! The set of ids seen in a batch. It stores no id, and clearing it costs nothing.

use std::hash::{BuildHasher, Hasher};

use super::MAX_RECORDS;

/// So sparse that a probe nearly always ends at once. Even crafted ids cost only 256 probes each.
const SLOTS: usize = 16 * MAX_RECORDS;

/// An open-addressed table of serial numbers. Those up to `cleared` belong to earlier batches.
#[derive(Clone, Debug)]
pub(super) struct Ids {
    slots: Box<[u16; SLOTS]>,
    cleared: u16,
    last: u16,
}

impl Default for Ids {
    fn default() -> Self {
        Self { slots: Box::new([0; SLOTS]), cleared: 0, last: 0 }
    }
}

impl Ids {
    #[inline(always)]
    pub(super) fn clear(&mut self) {
        if self.last > u16::MAX - MAX_RECORDS as u16 {
            *self = Self::default();
        }
        self.cleared = self.last;
    }

    /// Adds the id of the next record, or returns the index of the record that has it already.
    /// `id_of` gives an earlier record's id.
    #[inline(always)]
    pub(super) fn insert<'a>(&mut self, id: &[u8], id_of: impl Fn(usize) -> &'a [u8]) -> Option<usize> {
        let mut hasher = foldhash::fast::FixedState::default().build_hasher();
        hasher.write(id);
        let mut slot = hasher.finish() as usize % SLOTS;
        while self.slots[slot] > self.cleared {
            let index = (self.slots[slot] - self.cleared - 1) as usize;
            if id_of(index) == id {
                return Some(index);
            }
            slot = (slot + 1) % SLOTS;
        }
        self.last += 1;
        self.slots[slot] = self.last;
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn full_batches_stay_apart_while_serial_numbers_run_out() {
        let names: Vec<String> = (0..MAX_RECORDS).map(|index| format!("id-{index}")).collect();
        let mut ids = Ids { last: u16::MAX - 600, ..Ids::default() };
        for _ in 0..4 {
            ids.clear();
            let mut insert = |name: &String| ids.insert(name.as_bytes(), |index| names[index].as_bytes());
            assert!(names.iter().all(|name| insert(name).is_none()));
            assert!(names.iter().enumerate().all(|(index, name)| insert(name) == Some(index)));
        }
    }
}
