//! Looks after one confined process at a time: answers its questions, and remembers what it was stopped from doing.
//!
//! It has no thread of its own. Whoever reads the process's output calls it once all of that has been read. The process
//! waits meanwhile, so it is certain which request a question belongs to.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use rustix::io::Errno;

use super::action::{Action, Verdict};
use super::launcher::Launcher;
use super::limits::Limits;
use super::policy::Policy;
use super::scratch::Scratch;
use super::{Confinement, Enforcer, audit_hook, kernel};
use crate::{Error, Fault, FaultKind, Program, platform};

/// How long a call may go on once it has been stopped. It may be trying again for ever.
const GRACE: Duration = Duration::from_millis(500);

pub(crate) struct Supervisor {
    /// `None` if side effects are allowed.
    sandbox: Option<Sandbox>,
    limits: Limits,
    process: u32,
    is_starting: bool,
    /// Why the present call has no answer, and since when.
    fault: Option<(Fault, Instant)>,
}

struct Sandbox {
    questions: Questions,
    /// `None` once it has started its last process.
    launcher: Option<Launcher>,
    policy: Policy,
}

enum Questions {
    Kernel(kernel::Listener),
    AuditHook(audit_hook::Listener),
}

impl Supervisor {
    /// `None` for a program that runs as it is written.
    pub fn of(program: &Program) -> Result<Option<Self>, Error> {
        if program.confinement == Confinement::AsWritten {
            return Ok(None);
        }
        let sandbox =
            program.confinement.enforcer().map(|enforcer| Sandbox::new(program, enforcer)).transpose();
        let sandbox = sandbox.map_err(|cause| Error::Spawn {
            program: program.path.display().to_string(),
            cause: platform::explained(
                cause,
                &format!("it cannot be confined in {}", std::env::temp_dir().display()),
            ),
        })?;
        let limits = Limits::new(program.large_allocations.clone());
        Ok(Some(Self { sandbox, limits, process: 0, is_starting: false, fault: None }))
    }

    /// The process before, if there was one, must have ended.
    pub fn spawn(&mut self, mut command: Command) -> io::Result<Child> {
        self.limits.begin_process();
        (self.process, self.fault) = (0, None);
        let child = match self.sandbox.as_mut().map(|sandbox| sandbox.prepare(&mut command)) {
            Some(launcher) => {
                let child = launcher.spawn(command, || self.answer());
                self.sandbox.as_mut().expect("it had a launcher").launcher = Some(launcher);
                child?
            }
            None => platform::spawn(&mut command)?,
        };
        self.process = child.id();
        Ok(child)
    }

    /// Says that the process is a worker. No other will be started, and it has a start-up before its calls.
    pub fn expect_calls(&mut self) {
        self.is_starting = true;
        self.sandbox.iter_mut().for_each(|sandbox| sandbox.launcher = None);
    }

    pub fn begin_calls(&mut self) {
        self.is_starting = false;
        self.limits.begin_calls(self.process);
        self.sandbox.iter_mut().for_each(|sandbox| sandbox.policy.scratch.keep_start_up_files());
    }

    /// It becomes readable when a process has a question.
    pub fn descriptor(&self) -> Option<BorrowedFd<'_>> {
        match &self.sandbox.as_ref()?.questions {
            Questions::Kernel(listener) => (!listener.is_deserted()).then(|| listener.as_fd()),
            Questions::AuditHook(listener) => Some(listener.as_fd()),
        }
    }

    /// Whether some process of a worker is known to live on, wherever it has moved to.
    pub fn has_processes(&self) -> bool {
        let questions = self.sandbox.as_ref().map(|sandbox| &sandbox.questions);
        matches!(questions, Some(Questions::Kernel(listener)) if !listener.is_deserted())
    }

    pub fn has_left_threads(&self) -> bool {
        self.limits.has_left_threads(self.process)
    }

    /// Answers one question, if there is one.
    pub fn answer(&mut self) {
        let Some(Sandbox { questions, policy, .. }) = &mut self.sandbox else { return };
        let mut over_limit = None;
        let decide = |asker, action| match action {
            Action::Allocate if !self.is_starting => {
                over_limit = self.limits.allocate(self.process).err();
                if over_limit.is_some() { Verdict::Reply(Err(Errno::NOMEM)) } else { Verdict::Allow }
            }
            action => policy.decide(asker, action),
        };
        let stopped = match questions {
            Questions::Kernel(listener) => listener.answer(decide),
            Questions::AuditHook(listener) => listener.answer(decide),
        };
        if let Some(fault) = stopped.map(|action| Fault::stopped(&action)).or(over_limit) {
            self.fault.get_or_insert((fault, Instant::now()));
        }
    }

    /// Fails if the process must be killed.
    pub fn check(&mut self) -> Result<(), Fault> {
        match &self.fault {
            // A start-up has a deadline of its own, and what it has loaded is no call's doing.
            _ if self.is_starting => Ok(()),
            Some((fault, since)) if since.elapsed() > GRACE => Err(fault.clone()),
            _ => {
                self.limits.check(self.process, self.sandbox.as_ref().map(|sandbox| &sandbox.policy.scratch))
            }
        }
    }

    /// Ends a call, and gives the fault that takes the place of its reply, if there is one.
    pub fn take_fault(&mut self) -> Option<Fault> {
        self.limits.end_call(self.process);
        let (mut fault, _) = self.fault.take()?;
        if fault.kind == FaultKind::Stopped {
            let mut message = fault.message.into_bytes();
            self.mask(&mut message);
            fault.message = String::from_utf8_lossy(&message).into_owned();
        }
        Some(fault)
    }

    /// Whether the present call has changed the folder that it runs in.
    pub fn has_changed_folder(&self) -> bool {
        self.sandbox.as_ref().is_some_and(|sandbox| sandbox.policy.scratch.is_changed())
    }

    /// Undoes that, and gives a digest of the files that the call has left, if it has left any.
    pub fn reset_folder(&mut self) -> Option<u64> {
        self.sandbox.as_mut()?.policy.scratch.reset()
    }

    /// Makes the names of the scratch folders read the same in the output of every process.
    pub fn mask(&self, bytes: &mut [u8]) {
        self.sandbox.iter().for_each(|sandbox| sandbox.policy.scratch.mask(bytes));
    }
}

impl Sandbox {
    fn new(program: &Program, enforcer: Enforcer) -> io::Result<Self> {
        let real = (program.confinement == Confinement::Scratch).then_some(program.dir.as_path());
        let policy = Policy::new(Scratch::create(real)?, &program.report_folders);
        let (launcher, listener) =
            Launcher::start(enforcer, policy.writable_folders().map(Into::into).collect())?;
        let questions = match listener {
            Some(listener) => {
                listener.prefer_quick_handover();
                Questions::Kernel(listener)
            }
            None => Questions::AuditHook(audit_hook::Listener::bind()?),
        };
        Ok(Self { questions, launcher: Some(launcher), policy })
    }

    /// Sends the command to the scratch folders, and hands over what starts it.
    fn prepare(&mut self, command: &mut Command) -> Launcher {
        let scratch = &self.policy.scratch;
        command.envs(["TMPDIR", "TEMP", "TMP"].map(|name| (name, scratch.temporary())));
        if let Some(work) = scratch.work() {
            command.current_dir(work).env("PWD", work);
        }
        match &self.questions {
            Questions::Kernel(_) => command.env(audit_hook::VARIABLE, ""),
            Questions::AuditHook(listener) => command.env(audit_hook::VARIABLE, listener.path()),
        };
        self.launcher.take().expect("a worker's supervisor starts no second process")
    }
}
