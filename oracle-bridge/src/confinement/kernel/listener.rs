//! Receives the system calls that seccomp holds up, and carries out the verdict on each.

// No crate wraps these calls without linking to libseccomp.
#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd};
use std::path::Path;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

use super::filter::FILTER;
use super::syscall::Syscall;
use super::syscalls::{self, LENT};
use crate::confinement::action::{Action, Verdict};
use crate::platform::process_entry;

/// Asks the kernel to hand the processor straight from the asker to us and back. Linux 6.6 has it.
const SYNC_WAKE_UP: libc::c_ulong = 1;

pub struct Listener {
    descriptor: OwnedFd,
    is_deserted: bool,
}

impl Listener {
    /// Puts the filter on this thread, for good. All that the thread starts inherits it.
    pub fn for_thread() -> io::Result<Self> {
        let filter = FILTER.as_ref().ok_or(io::ErrorKind::Unsupported)?;
        let program =
            libc::sock_fprog { len: filter.len() as u16, filter: filter.as_ptr().cast_mut().cast() };
        // Without the second flag, some kernels would turn off speculation for the process and make it slower.
        let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW;
        rustix::thread::set_no_new_privs(true)?;
        // SAFETY: the kernel only reads the program, whose instructions have the layout of `sock_filter`.
        let number =
            unsafe { libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program) };
        if number < 0 {
            return Err(io::Error::last_os_error());
        }
        // SAFETY: the descriptor is new, so nothing else owns it.
        Ok(Self { descriptor: unsafe { OwnedFd::from_raw_fd(number as i32) }, is_deserted: false })
    }

    /// It is not done by the confined thread, whose every `ioctl` would wait for an answer.
    pub fn prefer_quick_handover(&self) {
        // SAFETY: this request takes its argument by value.
        unsafe {
            libc::ioctl(self.descriptor.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS, SYNC_WAKE_UP)
        };
    }

    /// Whether every thread and process that had the filter was seen to have ended.
    pub fn is_deserted(&self) -> bool {
        self.is_deserted
    }

    /// Answers one question, if there is one. Gives the action in words if it was stopped.
    pub fn answer(&mut self, decide: impl FnOnce(u32, Action) -> Verdict) -> Option<String> {
        let question = self.receive()?;
        let syscall = Syscall::new(question.pid, question.data.args);
        let action = syscalls::read(question.data.nr.into(), &syscall);
        let mut id = question.id;
        // If the asker has died or was interrupted meanwhile, what we have read of it may be wrong.
        // SAFETY: this request reads a `u64`.
        unsafe { self.control(libc::SECCOMP_IOCTL_NOTIF_ID_VALID, &mut id) }.ok()?;
        let (mut reply, mut stopped) = (libc::seccomp_notif_resp { id, val: 0, error: 0, flags: 0 }, None);
        match decide(question.pid, action) {
            Verdict::Allow => reply.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
            Verdict::Reply(result) => reply.error = -result.err().map_or(0, Errno::raw_os_error),
            Verdict::Lend(path) => match self.lend(&question, &path) {
                Some(descriptor) => reply.val = descriptor.into(),
                None => stopped = Some(format!("open {} for writing", path.display())),
            },
            Verdict::Stop(action) => stopped = Some(action),
        }
        if stopped.is_some() {
            reply.error = -libc::EACCES;
        }
        // SAFETY: this request reads a `seccomp_notif_resp`.
        let _ = unsafe { self.control(libc::SECCOMP_IOCTL_NOTIF_SEND, &mut reply) };
        stopped
    }

    fn receive(&mut self) -> Option<libc::seccomp_notif> {
        // With no question waiting, the request below would block.
        let mut ready = [PollFd::new(&self.descriptor, PollFlags::IN)];
        poll(&mut ready, Some(&Timespec::default())).ok()?;
        let events = ready[0].revents();
        self.is_deserted = events.contains(PollFlags::HUP);
        if !events.contains(PollFlags::IN) {
            return None;
        }
        // SAFETY: the struct holds only numbers, and the kernel wants it zeroed. This request fills it in.
        unsafe {
            let mut question = std::mem::zeroed::<libc::seccomp_notif>();
            self.control(libc::SECCOMP_IOCTL_NOTIF_RECV, &mut question).ok().map(|()| question)
        }
    }

    /// Gives the asker a descriptor that can only read, under a number whose every use for writing is held up.
    fn lend(&self, question: &libc::seccomp_notif, path: &Path) -> Option<u32> {
        let is_free =
            |number: &u32| process_entry(question.pid, &format!("fd/{number}")).read_link().is_err();
        let (file, number) = (File::open(path).ok()?, LENT.clone().find(is_free)?);
        let mut gift = libc::seccomp_notif_addfd {
            id: question.id,
            flags: libc::SECCOMP_ADDFD_FLAG_SETFD as u32,
            srcfd: file.as_raw_fd() as u32,
            newfd: number,
            newfd_flags: libc::O_CLOEXEC as u32,
        };
        // SAFETY: this request reads a `seccomp_notif_addfd`.
        unsafe { self.control(libc::SECCOMP_IOCTL_NOTIF_ADDFD, &mut gift) }.ok().map(|()| number)
    }

    /// # Safety
    ///
    /// `T` must be the type that the request reads or writes.
    unsafe fn control<T>(&self, request: libc::Ioctl, argument: &mut T) -> io::Result<()> {
        loop {
            // SAFETY: the caller vouches for the type, and the argument outlives the call.
            if unsafe { libc::ioctl(self.descriptor.as_raw_fd(), request, &raw mut *argument) } >= 0 {
                return Ok(());
            }
            let error = io::Error::last_os_error();
            if error.kind() != io::ErrorKind::Interrupted {
                return Err(error);
            }
        }
    }
}

impl AsFd for Listener {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.descriptor.as_fd()
    }
}
