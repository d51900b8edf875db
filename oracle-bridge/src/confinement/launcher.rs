//! A thread that has confined itself, and starts processes, which inherit that.
//!
//! Landlock and seccomp apply to one thread. So nothing has to run between `fork` and `exec`, and a command that is
//! started for each request pays for them only once.

use std::io;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use super::{Enforcer, kernel};
use crate::platform;

pub struct Launcher {
    commands: Sender<Command>,
    children: Receiver<io::Result<Child>>,
}

impl Launcher {
    /// The processes may write in `folders`. If the kernel is the enforcer, this also gives what hears their questions.
    pub fn start(enforcer: Enforcer, folders: Vec<PathBuf>) -> io::Result<(Self, Option<kernel::Listener>)> {
        let ((commands, orders), (results, children)) = (mpsc::channel::<Command>(), mpsc::channel());
        let (confined, listener) = mpsc::channel();
        std::thread::Builder::new().name("launcher".into()).spawn(move || {
            kernel::restrict_thread(&folders);
            let _ =
                confined.send((enforcer == Enforcer::Kernel).then(kernel::Listener::for_thread).transpose());
            for mut command in orders {
                let _ = results.send(platform::spawn(&mut command));
            }
        })?;
        Ok((Self { commands, children }, listener.recv().map_err(io::Error::other)??))
    }

    /// The thread and the new process may have questions of their own, which `answer` is called now and then for.
    pub fn spawn(&self, mut command: Command, mut answer: impl FnMut()) -> io::Result<Child> {
        platform::withhold_inherited_descriptors(&mut command);
        self.commands.send(command).map_err(|_| io::Error::other("the thread that starts it has ended"))?;
        loop {
            match self.children.recv_timeout(Duration::from_millis(1)) {
                Err(RecvTimeoutError::Timeout) => answer(),
                result => return result.map_err(io::Error::other)?,
            }
        }
    }
}
