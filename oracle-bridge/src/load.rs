//! Decides how many threads may keep a process busy at once, and lets one of them run with no other.

use std::cell::Cell;
use std::sync::{Condvar, LazyLock, Mutex, MutexGuard};
use std::time::Instant;

use crate::process::TICK;
use crate::{Error, cancel, platform};

/// The descriptors that one slot can tie up. It leaves a worker with three pipes in the pool of each side,
/// for published and for hidden cases, and starting one more takes six.
const DESCRIPTORS_PER_SLOT: u64 = 20;

static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
static CAPACITY: LazyLock<usize> = LazyLock::new(|| {
    platform::resource_limit().map_or(usize::MAX, |limit| (limit / DESCRIPTORS_PER_SLOT).max(1) as usize)
});

static SLOTS: Mutex<Slots> = Mutex::new(Slots { taken: 0, wanting_all: 0 });
static FREED: Condvar = Condvar::new();

struct Slots {
    taken: usize,
    /// How many threads run alone or wait to. While there is one, no other gets a slot.
    wanting_all: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Holding {
    Nothing,
    One,
    All,
}

thread_local! {
    static HOLDING: Cell<Holding> = const { Cell::new(Holding::Nothing) };
    static HELD_UP: Cell<Option<Instant>> = const { Cell::new(None) };
}

/// The right to keep a process busy. Dropping it leaves the thread with what it held before.
pub(crate) struct Slot {
    before: Holding,
}

impl Slot {
    /// Waits for a slot beside those of other threads, unless this thread has one.
    pub(crate) fn shared() -> Self {
        let before = HOLDING.get();
        if before == Holding::Nothing {
            hold(Holding::One);
        }
        Self { before }
    }

    /// Waits until no other thread has a slot, and keeps it so.
    pub(crate) fn alone() -> Self {
        let before = HOLDING.get();
        hold(Holding::All);
        Self { before }
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        hold(self.before);
    }
}

/// Gives up what the thread holds before it waits for anything else, so two threads never wait for each other.
fn hold(wanted: Holding) {
    let held = HOLDING.replace(wanted);
    if held == wanted {
        return;
    }
    let mut slots = SLOTS.lock().unwrap();
    if held != Holding::Nothing {
        slots.taken -= 1;
        slots.wanting_all -= usize::from(held == Holding::All);
        FREED.notify_all();
    }
    slots.wanting_all += usize::from(wanted == Holding::All);
    let is_free = |slots: &MutexGuard<'_, Slots>| match wanted {
        Holding::Nothing => true,
        Holding::One => slots.wanting_all == 0 && slots.taken < *CAPACITY,
        Holding::All => slots.taken == 0,
    };
    while !is_free(&slots) {
        slots = FREED.wait_timeout(slots, TICK).unwrap().0;
        note_hold_up();
        // A caller that has given up goes ahead, since all that it then asks ends at once.
        if cancel::check().is_err() {
            break;
        }
    }
    slots.taken += usize::from(wanted != Holding::Nothing);
}

pub(crate) fn is_alone() -> bool {
    HOLDING.get() == Holding::All
}

/// Whether more of our processes are at work than there are cores.
pub(crate) fn is_crowded() -> bool {
    SLOTS.lock().unwrap().taken > *CORES
}

/// Whether a program could not start for want of what our other processes may be using.
pub(crate) fn is_shortage(error: &Error) -> bool {
    matches!(error, Error::Spawn { cause, .. } if platform::is_shortage(cause))
}

/// Makes an attempt, and makes it once more with nothing else running if load may have spoilt it.
pub(crate) fn retry_alone<T>(mut attempt: impl FnMut() -> T, may_be_load: impl Fn(&T) -> bool) -> T {
    let slot = Slot::shared();
    let first = attempt();
    drop(slot);
    if is_alone() || !may_be_load(&first) {
        return first;
    }
    let _alone = Slot::alone();
    attempt()
}

pub(crate) fn note_hold_up() {
    HELD_UP.set(Some(Instant::now()));
}

/// When this thread was last held up: it waited for its turn, began a request in a crowd or to confirm a timeout, or
/// kept back the first answer of a batch. A caller that measures an implementation's silence must not count the time before that.
pub fn last_hold_up() -> Option<Instant> {
    HELD_UP.get()
}
