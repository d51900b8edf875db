//! What Linux says of a process and of its living descendants. Other systems say nothing, so there all is zero.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::platform::{self, process_entry};

#[derive(Clone, Copy, Default)]
pub(crate) struct Usage {
    /// The bytes of memory that they have written to. A page that several of them share counts once.
    pub memory: u64,
    pub threads: usize,
}

impl Usage {
    pub fn of(process: u32) -> Self {
        let mut usage = Self::default();
        for (process, threads) in family(process) {
            let totals = read(&process_entry(process, "smaps_rollup"));
            let kibibytes = ["Pss_Anon", "Pss_Shmem"].map(|name| field(&totals, name).unwrap_or(0));
            usage.memory += kibibytes.iter().sum::<u64>() << 10;
            usage.threads += threads.len();
        }
        usage
    }
}

/// The bytes of memory that this process has written to. It is much quicker to read than a [`Usage`].
pub(crate) fn own_resident_bytes() -> u64 {
    field(&read(&process_entry(std::process::id(), "status")), "RssAnon").unwrap_or(0) << 10
}

/// How long their threads have been ready to run, but without a processor.
pub(crate) fn time_kept_waiting(process: u32) -> Duration {
    let threads = family(process).into_iter().flat_map(|(_, threads)| threads);
    let nanoseconds = |thread: PathBuf| read(&thread.join("schedstat")).split(' ').nth(1)?.parse().ok();
    threads.filter_map(nanoseconds).map(Duration::from_nanos).sum()
}

/// The size of the files that they hold open, and that no folder lists any more.
pub(crate) fn bytes_in_deleted_files(process: u32) -> u64 {
    let descriptors = family(process).into_iter().flat_map(|(process, _)| entries(process, "fd"));
    let files = descriptors.filter_map(|descriptor| descriptor.metadata().ok());
    files.filter(platform::is_deleted).map(|file| platform::bytes_on_disk(&file)).sum()
}

/// The child of this program that a process is, or descends from.
pub(crate) fn our_child_above(mut process: u32) -> Option<u32> {
    loop {
        let status = read(&process_entry(process, "status"));
        match field(&status, "PPid")? as u32 {
            parent if parent == std::process::id() => return field(&status, "Tgid").map(|id| id as u32),
            parent => process = parent,
        }
    }
}

/// The process and its descendants, each with the folders that describe its threads.
fn family(process: u32) -> Vec<(u32, Vec<PathBuf>)> {
    let (mut found, mut pending) = (Vec::new(), vec![process]);
    while let Some(process) = pending.pop() {
        let threads = entries(process, "task");
        for thread in &threads {
            pending.extend(
                read(&thread.join("children")).split(' ').filter_map(|child| child.parse::<u32>().ok()),
            );
        }
        found.push((process, threads));
    }
    found
}

fn entries(process: u32, folder: &str) -> Vec<PathBuf> {
    platform::entries(&process_entry(process, folder)).map(|entry| entry.path()).collect()
}

/// It is empty once the process has gone.
fn read(path: &Path) -> String {
    String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned()
}

/// The number in a line such as `PPid: 1` or `Pss_Anon: 96 kB`.
fn field(text: &str, name: &str) -> Option<u64> {
    text.lines()
        .find_map(|line| line.strip_prefix(name)?.strip_prefix(':')?.split_whitespace().next()?.parse().ok())
}
