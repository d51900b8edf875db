//! The system calls that can have a side effect: when each is held up, and which action it is.

use std::ops::Range;

use libc::*;

use super::syscall::{Read, Syscall, Unread};
use crate::confinement::action::LastLink::{Follow, Keep};
use crate::confinement::action::{Action, Location};
use When::*;

/// The descriptors of files that are lent. They are below the usual limit on open files, and that of `select`.
pub const LENT: Range<u32> = 768..1024;

/// A condition on a system call's arguments, each of which is given by its index.
pub enum When {
    Always,
    /// The flags for opening a file are not just for reading.
    Writes(u8),
    /// It is not null.
    Given(u8),
    NoneOf(u8, &'static [u32]),
    /// The descriptor is one of those that are [`LENT`].
    Lent(u8),
    /// The size is at least the limit on memory.
    Large(u8),
    /// For `mmap`: so much writable memory, or a lent file to write through.
    LargeOrLentMapping,
}

type Row = (c_long, When, fn(&Syscall) -> Read<Action>);

pub const TABLE: [&[Row]; 6] = [FILES, OLDER_FILES, DESCRIPTORS, SOCKETS, PROCESSES, SYSTEM];

pub fn read(number: c_long, syscall: &Syscall) -> Action {
    let row = TABLE.iter().copied().flatten().find(|(known, ..)| *known == number);
    match row.map_or(Err(Unread::Hidden), |(.., read)| read(syscall)) {
        Ok(action) => action,
        Err(Unread::Invalid) => Action::Harmless,
        Err(Unread::Hidden) => Action::Other("make a system call whose arguments cannot be read".to_owned()),
    }
}

// The libc crate has no names for these yet. New system calls have one number on all processors.
const SYS_SETXATTRAT: c_long = 463;
const SYS_REMOVEXATTRAT: c_long = 466;
const SYS_FILE_SETATTR: c_long = 469;

const FILES: &[Row] = &[
    (SYS_openat, Writes(2), |call| Syscall::open(call.int(2), |link| call.path_at(1, link))),
    (SYS_openat2, Always, |call| {
        Syscall::open(u64::from_ne_bytes(call.array(call.arguments[2])?) as i32, |link| call.path_at(1, link))
    }),
    (SYS_mkdirat, Always, |call| Ok(Action::MakeFolder(call.path_at(1, Keep)?))),
    (SYS_mknodat, Always, |call| change("create", call.path_at(1, Keep))),
    (SYS_symlinkat, Always, |call| change("create", call.path_at(2, Keep))),
    (SYS_linkat, Always, |call| {
        let keep = if call.int(4) & AT_SYMLINK_FOLLOW == 0 { AT_SYMLINK_NOFOLLOW } else { 0 };
        Ok(Action::Link(call.path_with_flags(1, call.int(4) | keep)?, call.path_at(3, Keep)?))
    }),
    (SYS_unlinkat, Always, |call| change("delete", call.path_at(1, Keep))),
    (SYS_renameat, Always, |call| rename(call.path_at(1, Keep), call.path_at(3, Keep))),
    (SYS_renameat2, Always, |call| rename(call.path_at(1, Keep), call.path_at(3, Keep))),
    (SYS_truncate, Always, |call| change("truncate", call.path(0, Follow))),
    (SYS_fchmod, Always, |call| attributes(call.file(0))),
    (SYS_fchmodat, Always, |call| attributes(call.path_at(1, Follow))),
    (SYS_fchmodat2, Always, |call| attributes(call.path_with_flags(1, call.int(3)))),
    (SYS_fchown, Always, |call| attributes(call.file(0))),
    (SYS_fchownat, Always, |call| attributes(call.path_with_flags(1, call.int(4)))),
    (SYS_utimensat, Always, |call| attributes(call.path_with_flags(1, call.int(3)))),
    (SYS_setxattr, Always, |call| attributes(call.path(0, Follow))),
    (SYS_lsetxattr, Always, |call| attributes(call.path(0, Keep))),
    (SYS_fsetxattr, Always, |call| attributes(call.file(0))),
    (SYS_SETXATTRAT, Always, |call| attributes(call.path_with_flags(1, call.int(2)))),
    (SYS_removexattr, Always, |call| attributes(call.path(0, Follow))),
    (SYS_lremovexattr, Always, |call| attributes(call.path(0, Keep))),
    (SYS_fremovexattr, Always, |call| attributes(call.file(0))),
    (SYS_REMOVEXATTRAT, Always, |call| attributes(call.path_with_flags(1, call.int(2)))),
    (SYS_FILE_SETATTR, Always, |call| attributes(call.path_with_flags(1, call.int(4)))),
    (SYS_ioctl, NoneOf(1, HARMLESS_CONTROLS), |call| {
        // The top two bits of a request say which way its data goes.
        let only_reads = call.int(1) as u32 >> 30 == 2;
        Ok(if only_reads { Action::Harmless } else { Action::Control(call.file(0)?.target) })
    }),
];

/// These ask about a terminal or a network interface, or change only the caller's descriptor.
const HARMLESS_CONTROLS: &[u32] = &[
    TCGETS as u32,
    TIOCGWINSZ as u32,
    TIOCGPGRP as u32,
    FIONREAD as u32,
    FIONBIO as u32,
    FIOCLEX as u32,
    FIONCLEX as u32,
    SIOCGIFCONF as u32,
    SIOCGIFFLAGS as u32,
    SIOCGIFADDR as u32,
    SIOCGIFHWADDR as u32,
    SIOCGIFINDEX as u32,
];

/// Newer processors have only the forms that end in `at`.
#[cfg(not(target_arch = "x86_64"))]
const OLDER_FILES: &[Row] = &[];
#[cfg(target_arch = "x86_64")]
const OLDER_FILES: &[Row] = &[
    (SYS_open, Writes(1), |call| Syscall::open(call.int(1), |link| call.path(0, link))),
    (SYS_creat, Always, |call| Syscall::open(O_WRONLY | O_CREAT | O_TRUNC, |link| call.path(0, link))),
    (SYS_mkdir, Always, |call| Ok(Action::MakeFolder(call.path(0, Keep)?))),
    (SYS_mknod, Always, |call| change("create", call.path(0, Keep))),
    (SYS_symlink, Always, |call| change("create", call.path(1, Keep))),
    (SYS_link, Always, |call| Ok(Action::Link(call.path(0, Keep)?, call.path(1, Keep)?))),
    (SYS_unlink, Always, |call| change("delete", call.path(0, Keep))),
    (SYS_rmdir, Always, |call| change("delete", call.path(0, Keep))),
    (SYS_rename, Always, |call| rename(call.path(0, Keep), call.path(1, Keep))),
    (SYS_chmod, Always, |call| attributes(call.path(0, Follow))),
    (SYS_chown, Always, |call| attributes(call.path(0, Follow))),
    (SYS_lchown, Always, |call| attributes(call.path(0, Keep))),
    (SYS_utime, Always, |call| attributes(call.path(0, Follow))),
    (SYS_utimes, Always, |call| attributes(call.path(0, Follow))),
    (SYS_futimesat, Always, |call| attributes(call.path_with_flags(1, 0))),
    (SYS_dup2, Lent(0), |call| descriptor(call, 0)),
];

/// The libc crate has no name for it on Arm.
const SYS_SENDFILE: c_long = if cfg!(target_arch = "x86_64") { 40 } else { 71 };

const DESCRIPTORS: &[Row] = &[
    (SYS_write, Lent(0), |call| descriptor(call, 0)),
    (SYS_writev, Lent(0), |call| descriptor(call, 0)),
    (SYS_pwrite64, Lent(0), |call| descriptor(call, 0)),
    (SYS_pwritev, Lent(0), |call| descriptor(call, 0)),
    (SYS_pwritev2, Lent(0), |call| descriptor(call, 0)),
    (SYS_ftruncate, Lent(0), |call| descriptor(call, 0)),
    (SYS_fallocate, Lent(0), |call| descriptor(call, 0)),
    (SYS_SENDFILE, Lent(0), |call| descriptor(call, 0)),
    (SYS_splice, Lent(2), |call| descriptor(call, 2)),
    (SYS_copy_file_range, Lent(2), |call| descriptor(call, 2)),
    // A write through the duplicate would fail without our hearing of it.
    (SYS_dup, Lent(0), |call| descriptor(call, 0)),
    (SYS_dup3, Lent(0), |call| descriptor(call, 0)),
    (SYS_fcntl, Lent(0), |call| match call.int(1) {
        F_DUPFD | F_DUPFD_CLOEXEC => descriptor(call, 0),
        // A `flock` starts with the kind of lock. A database takes this kind before it writes.
        F_SETLK | F_SETLKW | F_OFD_SETLK | F_OFD_SETLKW
            if i32::from(i16::from_ne_bytes(call.array(call.arguments[2])?)) == F_WRLCK =>
        {
            descriptor(call, 0)
        }
        _ => Ok(Action::Harmless),
    }),
    (SYS_mmap, LargeOrLentMapping, |call| match call.int(3) & MAP_ANONYMOUS {
        0 => descriptor(call, 4),
        _ => Ok(Action::Allocate),
    }),
    (SYS_mremap, Large(2), |_| Ok(Action::Allocate)),
];

const SOCKETS: &[Row] = &[
    (SYS_socket, NoneOf(0, &[AF_UNIX as u32, AF_INET as u32, AF_INET6 as u32]), |_| other("use the network")),
    (SYS_connect, Always, |call| call.socket(call.arguments[1], call.arguments[2], Action::Connect)),
    (SYS_sendto, Given(4), |call| call.socket(call.arguments[4], call.arguments[5], Action::Connect)),
    (SYS_sendmsg, Always, |call| call.messages(call.arguments[1], 1)),
    (SYS_sendmmsg, Always, |call| call.messages(call.arguments[1], call.int(2) as u32)),
    (SYS_bind, Always, |call| call.socket(call.arguments[1], call.arguments[2], Action::Bind)),
    (SYS_listen, Always, |call| {
        if call.is_unix_socket(0) { Ok(Action::Harmless) } else { other("listen on a port") }
    }),
];

const PROCESSES: &[Row] = &[
    (SYS_kill, Always, |call| signal(call.int(0), call.int(1))),
    (SYS_tkill, Always, |call| signal(call.int(0), call.int(1))),
    (SYS_tgkill, Always, |call| signal(call.int(0), call.int(2))),
    (SYS_rt_sigqueueinfo, Always, |call| signal(call.int(0), call.int(1))),
    (SYS_rt_tgsigqueueinfo, Always, |call| signal(call.int(0), call.int(2))),
    (SYS_pidfd_send_signal, Always, |call| signal(call.process(0)?, call.int(1))),
    (SYS_pidfd_getfd, Always, |call| adjust(call.process(0)?)),
    (SYS_ptrace, Always, |call| adjust(call.int(1))),
    (SYS_process_vm_writev, Always, |call| adjust(call.int(0))),
    (SYS_prlimit64, Given(2), |call| adjust(call.int(0))),
    (SYS_sched_setaffinity, NoneOf(0, &[0]), |call| adjust(call.int(0))),
    (SYS_sched_setattr, NoneOf(0, &[0]), |call| adjust(call.int(0))),
    (SYS_sched_setparam, NoneOf(0, &[0]), |call| adjust(call.int(0))),
    (SYS_sched_setscheduler, NoneOf(0, &[0]), |call| adjust(call.int(0))),
    // With the last kind of target, each applies to all the processes of a user.
    (SYS_setpriority, Always, |call| adjust(if call.int(0) == 2 { -1 } else { call.int(1) })),
    (SYS_ioprio_set, Always, |call| adjust(if call.int(0) == 3 { -1 } else { call.int(1) })),
];

const SYSTEM: &[Row] = &[
    (SYS_io_uring_setup, Always, |_| Ok(Action::Opaque)),
    (SYS_shmget, Always, shared),
    (SYS_shmat, Always, shared),
    (SYS_shmctl, Always, shared),
    (SYS_semget, Always, shared),
    (SYS_semop, Always, shared),
    (SYS_semtimedop, Always, shared),
    (SYS_semctl, Always, shared),
    (SYS_msgget, Always, shared),
    (SYS_msgsnd, Always, shared),
    (SYS_msgrcv, Always, shared),
    (SYS_msgctl, Always, shared),
    (SYS_mq_open, Always, shared),
    (SYS_mq_unlink, Always, shared),
    (SYS_add_key, Always, system),
    (SYS_keyctl, Always, system),
    (SYS_mount, Always, system),
    (SYS_umount2, Always, system),
    (SYS_move_mount, Always, system),
    (SYS_mount_setattr, Always, system),
    (SYS_fsconfig, Always, system),
    (SYS_pivot_root, Always, system),
    (SYS_chroot, Always, system),
    (SYS_setns, Always, system),
    (SYS_open_by_handle_at, Always, system),
    (SYS_swapon, Always, system),
    (SYS_swapoff, Always, system),
    (SYS_quotactl, Always, system),
    (SYS_acct, Always, system),
    (SYS_reboot, Always, system),
    (SYS_kexec_load, Always, system),
    (SYS_init_module, Always, system),
    (SYS_finit_module, Always, system),
    (SYS_delete_module, Always, system),
    (SYS_bpf, Always, system),
    (SYS_syslog, Always, system),
    (SYS_vhangup, Always, system),
    (SYS_sethostname, Always, system),
    (SYS_setdomainname, Always, system),
    (SYS_settimeofday, Always, system),
    (SYS_clock_settime, Always, system),
    (SYS_clock_adjtime, Always, system),
    (SYS_adjtimex, Always, system),
];

fn change(verb: &'static str, location: Read<Location>) -> Read<Action> {
    Ok(Action::Change(verb, vec![location?]))
}

fn attributes(location: Read<Location>) -> Read<Action> {
    change("change the attributes of", location)
}

fn rename(from: Read<Location>, to: Read<Location>) -> Read<Action> {
    Ok(Action::Change("rename", vec![from?, to?]))
}

fn descriptor(call: &Syscall, index: usize) -> Read<Action> {
    Ok(Action::UseDescriptor(call.file(index)?.target))
}

fn signal(process: i32, number: i32) -> Read<Action> {
    Ok(if number == 0 { Action::FindProcess(process) } else { Action::ReachProcess("signal", process) })
}

fn adjust(process: i32) -> Read<Action> {
    Ok(Action::ReachProcess("change", process))
}

fn shared(_: &Syscall) -> Read<Action> {
    other("use a queue, a semaphore or memory that other programs share")
}

fn system(_: &Syscall) -> Read<Action> {
    other("change the system's settings")
}

fn other(words: &str) -> Read<Action> {
    Ok(Action::Other(words.to_owned()))
}
