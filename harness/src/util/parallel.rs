//! Spreads work over threads, and keeps its results in order.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::Result;

/// Room for canonical JSON at its deepest, in a debug build.
pub const STACK: usize = 8 << 20;

/// Calls `work` on each item, on up to `jobs` threads. After an error no further item is begun.
pub fn map<T: Sync, R: Send>(
    items: &[T],
    jobs: usize,
    work: impl Fn(&T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let mut results: Vec<Option<Result<R>>> = items.iter().map(|_| None).collect();
    let (queue, has_failed) = (Mutex::new(items.iter().zip(&mut results)), AtomicBool::new(false));
    let next = || queue.lock().unwrap().next().filter(|_| !has_failed.load(Relaxed));
    let drain = || {
        while let Some((item, result)) = next() {
            has_failed.fetch_or(result.insert(work(item)).is_err(), Relaxed);
        }
    };
    std::thread::scope(|scope| {
        for _ in 1..jobs.min(items.len()) {
            // If the system has no more threads, those that it gave do the work.
            let _ = std::thread::Builder::new().stack_size(STACK).spawn_scoped(scope, drain);
        }
        drain();
    });
    // An item is left without a result only after another has failed, and that error is returned.
    results.into_iter().flatten().collect()
}

/// Frees a large value on another thread, so that a program which is about to exit need not wait for that. Dropping
/// the value must do nothing but free memory.
pub fn drop_in_background(value: impl Send + 'static) {
    // If the system has no more threads, the value is dropped here.
    let _ = std::thread::Builder::new().spawn(move || drop(value));
}

/// How many requests to hand an implementation at once: enough to keep its pipe full, and few enough
/// that the threads finish together.
pub fn batch_size(count: usize, jobs: usize) -> usize {
    count.div_ceil(jobs.saturating_mul(4)).clamp(1, 512)
}
