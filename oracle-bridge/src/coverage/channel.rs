//! The harness's end of the file that an instrumented program writes to.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io;
use std::mem::offset_of;
use std::path::PathBuf;

use super::layout::{self, COMPARISONS_AT, Header, MAX_COMPARISONS, MAX_OPERAND, SLOTS_AT};
use super::lines::LineMap;
use crate::probe::{Comparison, Operand, Relation};
use crate::{TemporaryFolder, platform};

/// How many different comparisons are kept for one site.
const PER_SITE: usize = 24;
/// An integer in this range is taken for an address. Those change from run to run.
const ADDRESSES: std::ops::Range<i128> = 1 << 42..1 << 48;

pub(super) struct Channel {
    pub folder: TemporaryFolder,
    file: File,
    counters_at: u64,
    /// How many edges are the port's own.
    counters: usize,
}

impl Channel {
    pub fn create(map: &LineMap) -> io::Result<Self> {
        let folder = TemporaryFolder::create()?;
        let mut bytes = vec![0; SLOTS_AT];
        bytes[offset_of!(Header, edges)..][..4].copy_from_slice(&(map.slots.len() as u32).to_ne_bytes());
        bytes.extend(map.slots.iter().flat_map(|slot| slot.to_ne_bytes()));
        let (counters_at, counters) = (bytes.len() as u64, map.lines_of_edges.len());
        bytes.resize(bytes.len() + counters, 0);
        let file = File::create_new(Self::path_in(&folder))?;
        platform::write_at(&file, &bytes, 0)?;
        Ok(Self { folder, file, counters_at, counters })
    }

    pub fn path(&self) -> PathBuf {
        Self::path_in(&self.folder)
    }

    fn path_in(folder: &TemporaryFolder) -> PathBuf {
        folder.path().join("coverage")
    }

    /// Forgets the comparisons so far, and says whether to note those to come.
    pub fn set_studying(&self, is_studying: bool) -> io::Result<()> {
        let mut header = [0; offset_of!(Header, edges)];
        header[offset_of!(Header, is_studying)] = is_studying.into();
        platform::write_at(&self.file, &header, 0)
    }

    /// How often each of the port's edges has been taken since this was last asked, up to 255.
    pub fn take_counts(&self) -> io::Result<Vec<u8>> {
        let counts = platform::read_at(&self.file, self.counters, self.counters_at)?;
        platform::write_at(&self.file, &vec![0; self.counters], self.counters_at)?;
        Ok(counts)
    }

    /// The comparisons of unequal things that have been noted, each once. Their sites are slots.
    pub fn comparisons(&self) -> io::Result<Vec<Comparison>> {
        const SIZE: usize = size_of::<layout::Comparison>();
        let count = platform::read_at(&self.file, 4, offset_of!(Header, comparisons) as u64)?;
        let count = MAX_COMPARISONS.min(integer(&count) as usize);
        let entries = platform::read_at(&self.file, count * SIZE, COMPARISONS_AT as u64)?;
        let mut sites = BTreeMap::<u32, BTreeSet<_>>::new();
        for entry in entries.as_chunks::<SIZE>().0 {
            let field = |offset: usize, length: usize| &entry[offset..][..length];
            let site = integer(field(offset_of!(layout::Comparison, site), 4)) as u32;
            let length = MAX_OPERAND.min(integer(field(offset_of!(layout::Comparison, length), 2)) as usize);
            let are_integers = integer(field(offset_of!(layout::Comparison, are_integers), 2)) != 0;
            let [left, right] = [0, MAX_OPERAND]
                .map(|offset| field(offset_of!(layout::Comparison, operands) + offset, length));
            let noted = sites.entry(site).or_default();
            if left != right && noted.len() < PER_SITE {
                noted.insert((left, right, are_integers));
            }
        }
        let noted = sites.into_iter().flat_map(|(site, noted)| noted.into_iter().map(move |one| (site, one)));
        let read = |(site, (left, right, are_integers))| {
            let readings = readings(left, right, are_integers).into_iter();
            readings.map(move |(left, right)| Comparison { site, relation: Relation::Equal, left, right })
        };
        Ok(noted.flat_map(read).collect())
    }
}

/// What two operands may stand for. The compiler compares a short text as an integer.
fn readings(left: &[u8], right: &[u8], are_integers: bool) -> Vec<(Operand, Operand)> {
    let text = |bytes: &[u8]| Operand::Text(bytes.to_vec());
    if !are_integers {
        // Either may be the constant.
        return vec![(text(left), text(right)), (text(right), text(left))];
    }
    let (first, second) = (integer(left), integer(right));
    let numbers = [first, second].iter().all(|number| !ADDRESSES.contains(number));
    let numbers = numbers.then_some((Operand::Int(first), Operand::Int(second)));
    let may_be_text = right.len() > 1 && !right.contains(&0) && !right.contains(&u8::MAX);
    numbers.into_iter().chain(may_be_text.then(|| (text(left), text(right)))).collect()
}

/// A little-endian integer. A narrow one is most often a byte or a character, so only a wide one has a sign.
fn integer(bytes: &[u8]) -> i128 {
    let is_negative = bytes.len() >= 4 && bytes[bytes.len() - 1] >= 0x80;
    bytes.iter().rev().fold(-i128::from(is_negative), |number, byte| number << 8 | i128::from(*byte))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_integer_is_read_as_a_number_or_as_text_and_never_as_an_address() {
        let read = |left: u64, right: u64| readings(&left.to_le_bytes(), &right.to_le_bytes(), true);
        assert_eq!(read(7, u64::MAX), [(Operand::Int(7), Operand::Int(-1))]);
        assert_eq!(read(0x7ffd_1234_5670, 0x7ffd_1234_5678), []);
        assert!(
            readings(b"abcd", b"true", true)
                .contains(&(Operand::Text(b"abcd".into()), Operand::Text(b"true".into())))
        );
        assert_eq!(readings(&[0x80], &[0xff], true), [(Operand::Int(128), Operand::Int(255))]);
    }
}
