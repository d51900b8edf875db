//! The catalog contract: a batch of JSON Lines records becomes one line, accepted or rejected as a whole.
//!
//! The batch is read once into spans of the input, then written. No record allocates.

mod fixture;
mod ids;
mod record;
mod rejection;
mod rows;

pub use fixture::{Fixture, FixtureError, FixtureProblem, Lookup, MAX_FIXTURE_BYTES};
pub use rejection::{Category, Cause, Rejection};

use crate::json;
use ids::Ids;
use record::Fault;
use rows::{Enrichment, Rows};

/// The most bytes in a batch (CNORM-002).
pub const MAX_INPUT_BYTES: usize = 65_536;
/// The most lines in a batch (CNORM-003).
pub const MAX_RECORDS: usize = 256;
/// The most bytes in a line, without its line feed (CNORM-004).
pub const MAX_LINE_BYTES: usize = 512;
/// The most bytes in a decoded id (CNORM-011).
pub const MAX_ID_BYTES: usize = 64;
/// The most bytes in a decoded label, before it is trimmed (CNORM-011).
pub const MAX_LABEL_BYTES: usize = 256;
/// The largest quantity, total and category code (CNORM-009, CNORM-015).
pub const MAX_QUANTITY: u64 = i64::MAX as u64;

/// Normalizes batches, reusing its memory from one to the next.
#[derive(Clone, Debug, Default)]
pub struct Normalizer {
    fixture: Option<Fixture>,
    rows: Rows,
    ids: Ids,
}

impl Normalizer {
    /// A normalizer with enrichment off (CNORM-060).
    pub fn new() -> Self {
        Self::default()
    }

    /// A normalizer that looks every id up in `fixture` and adds its `category` (CNORM-061).
    pub fn enriching(fixture: Fixture) -> Self {
        Self { fixture: Some(fixture), ..Self::default() }
    }

    /// Appends the contract's line for `input` to `out`.
    ///
    /// # Errors
    ///
    /// If the line that was appended is an error line, the rejection that it reports.
    pub fn normalize(&mut self, input: &[u8], out: &mut Vec<u8>) -> Result<(), Rejection> {
        // CNORM-016: nothing is written until the whole batch has been judged.
        let total = self.read_batch(input).inspect_err(|rejection| rejection.write_line(out))?;
        self.rows.write_line(input, total, out);
        Ok(())
    }

    /// Fills `rows` and returns their total quantity.
    #[inline(always)]
    fn read_batch(&mut self, input: &[u8]) -> Result<u64, Rejection> {
        // CNORM-002
        if input.len() > MAX_INPUT_BYTES {
            return Err(Rejection::of_batch_size());
        }
        self.rows.clear();
        // CNORM-001: one final line feed starts no record.
        if matches!(input, [] | [b'\n']) {
            return Ok(0);
        }
        let invalid_utf8 = json::find_invalid_utf8(input).unwrap_or(usize::MAX);
        let (mut index, mut start, mut total) = (0, 0, 0);
        let mut failure = None;
        while start < input.len() {
            match self.read_row(input, start, invalid_utf8, &mut total) {
                Ok(end) => (index, start) = (index + 1, end + 1),
                Err(fault) => {
                    failure = Some((fault, index, start));
                    break;
                }
            }
        }
        // CNORM-014, CNORM-029. Ids are compared afterwards, in a tight loop of their own. Every row has
        // passed the checks that come before this one, so a repeat beats the fault that ended the reading.
        if self.rows.len() > 1
            && let Some((first, index)) =
                self.ids.first_repeat(self.rows.len(), |index| self.rows.id(index, input))
        {
            let (start, offset) = self.rows.locate_id(index);
            failure = Some((Fault { cause: Cause::DuplicateId { first }, offset }, index, start));
        }
        match failure {
            None => Ok(total),
            Some((fault, index, start)) => Err(first_failure(input, index, start, invalid_utf8, fault)),
        }
    }

    /// Adds the line at `start` to `rows` and returns its end. A fault here may yet be outranked.
    #[inline(always)]
    fn read_row(
        &mut self,
        input: &[u8],
        start: usize,
        invalid_utf8: usize,
        total: &mut u64,
    ) -> Result<usize, Fault> {
        // A line that is too long fails whatever it holds, so there is no need to read it to its end. The
        // margin only keeps the vector loads of a legal line away from the cut.
        let reach = input.len().min(start + MAX_LINE_BYTES + 192);
        let record = record::read(&input[..reach], start, &mut self.rows.respelt)?;
        check_line(self.rows.len(), start, record.end, invalid_utf8)?;
        self.rows.push(&record);
        let at_id = |cause| Fault { cause, offset: record.id_offset };

        // CNORM-015, CNORM-029b. Both terms are below 2^63, so the sum is exact.
        *total += record.quantity;
        if *total > MAX_QUANTITY {
            return Err(at_id(Cause::Overflow));
        }
        if let Some(fixture) = &self.fixture {
            // CNORM-061, CNORM-062
            let enrichment = match fixture.lookup_spelt(record.id.of(input, &self.rows.respelt)) {
                Lookup::Found(code) => Enrichment::Code(code),
                Lookup::Missing => Enrichment::Null,
                Lookup::Denied => return Err(at_id(Cause::ProviderDenied)),
                Lookup::Timeout => return Err(at_id(Cause::ProviderTimeout)),
                Lookup::Malformed => return Err(at_id(Cause::ProviderMalformed)),
            };
            self.rows.rewrite_last(&record, enrichment);
        } else if !record.verbatim {
            self.rows.rewrite_last(&record, Enrichment::Omitted);
        }
        Ok(record.end)
    }
}

/// The checks that come before a line's syntax.
#[inline(always)]
fn check_line(index: usize, start: usize, end: usize, invalid_utf8: usize) -> Result<(), Fault> {
    let (cause, offset) = if index >= MAX_RECORDS {
        (Cause::TooManyRecords, start) // CNORM-003, CNORM-022
    } else if end == start {
        (Cause::EmptyLine, start) // CNORM-021
    } else if end - start > MAX_LINE_BYTES {
        (Cause::LineTooLong, start + MAX_LINE_BYTES) // CNORM-004, CNORM-023
    } else if invalid_utf8 < end {
        (Cause::InvalidUtf8, invalid_utf8) // CNORM-005, CNORM-024
    } else {
        return Ok(());
    };
    Err(Fault { cause, offset })
}

/// The failure to report when the line at `start` has `fault` (CNORM-016).
///
/// Lines are not split ahead of time: reading a record finds its end. So the checks that outrank a
/// record's own, the number of lines and then the line's size and encoding, are made here.
#[cold]
fn first_failure(input: &[u8], index: usize, start: usize, invalid_utf8: usize, fault: Fault) -> Rejection {
    let rest = input[start..].strip_suffix(b"\n").unwrap_or(&input[start..]);
    let ends = || memchr::memchr_iter(b'\n', rest);
    // Counting line feeds is much faster than visiting them.
    if index < MAX_RECORDS && index + ends().count() >= MAX_RECORDS {
        let end = start + ends().nth(MAX_RECORDS - 1 - index).expect("it was counted");
        return Rejection::new(Fault { cause: Cause::TooManyRecords, offset: end + 1 }, MAX_RECORDS, end + 1);
    }
    let end = start + ends().next().unwrap_or(rest.len());
    Rejection::new(check_line(index, start, end, invalid_utf8).err().unwrap_or(fault), index, start)
}
