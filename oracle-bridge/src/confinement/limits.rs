//! Keeps a made-up call from using up the machine's memory, processes or disk.
//!
//! What is in use is measured now and then. A limit that the kernel enforced would count address space that is only
//! reserved, and would show in the program as an ordinary error, which could pass for an answer.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::scratch::Scratch;
use crate::usage::{self, Usage};
use crate::{Fault, FaultKind, platform};

/// How much the memory of a program may grow once it is ready, and how much its files may hold.
pub const MAX_BYTES: u64 = 1 << 30;
const MAX_THREADS: usize = 2048;
const MAX_FILES: usize = 20_000;
/// A call that has asked for [`MAX_BYTES`] at once, and has then used this much, is taken to be filling it all.
const FILLING: u64 = 128 << 20;
const INTERVAL: Duration = Duration::from_millis(100);

/// Whether a program has been seen to fill what it allocates. Clones share that.
///
/// Many programs reserve far more than they use, so a large allocation is granted at first. To fill one costs time
/// and a process, so the program's later ones are refused at once.
#[derive(Clone, Debug, Default)]
pub(crate) struct LargeAllocations(Arc<AtomicBool>);

pub struct Limits {
    large_allocations: LargeAllocations,
    /// What the program used when it became ready.
    at_start: Usage,
    /// Its memory when the present call made a large allocation.
    before_allocation: Option<u64>,
    /// Whether the present call has been refused one.
    is_capped: bool,
    measured_at: Instant,
}

impl Limits {
    pub fn new(large_allocations: LargeAllocations) -> Self {
        let (at_start, measured_at) = (Usage::default(), Instant::now());
        Self { large_allocations, at_start, before_allocation: None, is_capped: false, measured_at }
    }

    pub fn begin_process(&mut self) {
        *self = Self::new(self.large_allocations.clone());
    }

    pub fn begin_calls(&mut self, process: u32) {
        self.at_start = Usage::of(process);
    }

    pub fn end_call(&mut self, process: u32) {
        self.before_allocation = None;
        if std::mem::take(&mut self.is_capped) {
            platform::cap_heap(process, None);
        }
    }

    /// Whether the process has more threads and children than it had when it became ready.
    pub fn has_left_threads(&self, process: u32) -> bool {
        Usage::of(process).threads > self.at_start.threads
    }

    /// Grants or refuses a large allocation.
    pub fn allocate(&mut self, process: u32) -> Result<(), Fault> {
        if !self.large_allocations.0.load(Relaxed) {
            self.before_allocation.get_or_insert_with(|| Usage::of(process).memory);
            return Ok(());
        }
        // When `malloc` is refused a mapping it grows the heap instead, and we are not asked about that.
        platform::cap_heap(process, Some(MAX_BYTES / 2));
        self.is_capped = true;
        Err(too_much_memory())
    }

    /// Fails if a limit has been passed. It is cheap to call often.
    pub fn check(&mut self, process: u32, scratch: Option<&Scratch>) -> Result<(), Fault> {
        let interval = if self.before_allocation.is_some() { INTERVAL / 10 } else { INTERVAL };
        if self.measured_at.elapsed() < interval {
            return Ok(());
        }
        let usage = Usage::of(process);
        let is_filling = self.before_allocation.is_some_and(|before| usage.memory > before + FILLING);
        self.large_allocations.0.fetch_or(is_filling, Relaxed);
        let (mut files, mut bytes) = (0, 0);
        if let Some(scratch) = scratch.filter(|scratch| scratch.is_used) {
            scratch.folders().for_each(|folder| count_files(folder, &mut files, &mut bytes));
            bytes += usage::bytes_in_deleted_files(process);
        }
        self.measured_at = Instant::now();
        if is_filling || usage.memory > self.at_start.memory + MAX_BYTES {
            Err(too_much_memory())
        } else if usage.threads > MAX_THREADS {
            Err(over_limit(format!("{MAX_THREADS} threads and processes")))
        } else if files > MAX_FILES || bytes > MAX_BYTES {
            Err(over_limit(format!("{MAX_FILES} files or {} GiB of them", MAX_BYTES >> 30)))
        } else {
            Ok(())
        }
    }
}

fn count_files(folder: &Path, files: &mut usize, bytes: &mut u64) {
    for entry in platform::entries(folder) {
        let Some(metadata) = entry.metadata().ok().filter(|file| !file.is_symlink()) else { continue };
        (*files, *bytes) = (*files + 1, *bytes + platform::bytes_on_disk(&metadata));
        if metadata.is_dir() {
            count_files(&entry.path(), files, bytes);
        }
    }
}

fn too_much_memory() -> Fault {
    over_limit(format!("{} GiB of memory", MAX_BYTES >> 30))
}

fn over_limit(limit: String) -> Fault {
    Fault::new(FaultKind::OverLimit, format!("it needed more than {limit}, the limit for a made-up call"))
}
