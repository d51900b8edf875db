//! Hears the questions of Python's audit hook, where the kernel cannot ask them. `confinement.py` is the other end.
//!
//! A question has a connection of its own. It is a word, the asker's process id, a number and up to two texts, each
//! ended by a NUL. The reply is an `errno` in decimal, which is 0 if the action may go ahead.

use std::io::{self, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::PathBuf;
use std::time::Duration;

use rustix::fs::OFlags;
use rustix::io::Errno;

use super::action::{Action, Address, LastLink, Location, Verdict};
use crate::{TemporaryFolder, platform};

/// It is set in every confined process, and holds the path of the socket if the hook is needed.
pub const VARIABLE: &str = "TRIBUNAL_SUPERVISOR";
/// The hook sends its question as soon as it has connected.
const PATIENCE: Duration = Duration::from_secs(5);

pub struct Listener {
    socket: UnixListener,
    folder: TemporaryFolder,
}

impl Listener {
    pub fn bind() -> io::Result<Self> {
        let folder = TemporaryFolder::create()?;
        let socket = UnixListener::bind(folder.path().join("socket"))?;
        socket.set_nonblocking(true)?;
        Ok(Self { socket, folder })
    }

    pub fn path(&self) -> PathBuf {
        self.folder.path().join("socket")
    }

    /// Answers one question, if there is one. Gives the action in words if it was stopped.
    pub fn answer(&self, decide: impl FnOnce(u32, Action) -> Verdict) -> Option<String> {
        let (mut stream, _) = self.socket.accept().ok()?;
        let (asker, action) = read_question(&mut stream)?;
        let (result, stopped) = match decide(asker, action) {
            Verdict::Allow => (Ok(()), None),
            Verdict::Reply(result) => (result, None),
            // Python raises no event for a write to a file that is open.
            Verdict::Lend(path) => (Err(Errno::ACCESS), Some(format!("open {} for writing", path.display()))),
            Verdict::Stop(action) => (Err(Errno::ACCESS), Some(action)),
        };
        let _ = stream.write_all(result.err().map_or(0, Errno::raw_os_error).to_string().as_bytes());
        stopped
    }
}

impl AsFd for Listener {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.socket.as_fd()
    }
}

fn read_question(stream: &mut UnixStream) -> Option<(u32, Action)> {
    let mut bytes = Vec::new();
    stream.set_nonblocking(false).and_then(|()| stream.set_read_timeout(Some(PATIENCE))).ok()?;
    stream.read_to_end(&mut bytes).ok()?;
    let fields = Vec::from_iter(bytes.split(|byte| *byte == 0));
    let text = |index: usize| fields.get(index).map(|field| String::from_utf8_lossy(field).into_owned());
    let (asker, number): (u32, i32) = (text(1)?.parse().ok()?, text(2)?.parse().ok()?);
    let location = |index: usize, last_link| {
        Some(Location::of(asker, &platform::path_from_bytes(fields.get(index)?.to_vec()), last_link))
    };
    let (entry, file) = (|index| location(index, LastLink::Keep), |index| location(index, LastLink::Follow));
    let network = || Some(Address::Network { host: text(3)?, port: number as u16 });
    let action = match fields[0] {
        b"open" => Action::Open(file(3)?, OFlags::from_bits_retain(number as _)),
        b"make-folder" => Action::MakeFolder(entry(3)?),
        b"create" => Action::Change("create", vec![entry(3)?]),
        b"delete" => Action::Change("delete", vec![entry(3)?]),
        b"rename" => Action::Change("rename", vec![entry(3)?, entry(4)?]),
        b"link" => Action::Link(file(3)?, entry(4)?),
        b"truncate" => Action::Change("truncate", vec![file(3)?]),
        b"change" => Action::Change("change the attributes of", vec![file(3)?]),
        b"connect" => Action::Connect(network()?),
        b"connect-path" => Action::Connect(Address::Path(file(3)?)),
        b"bind" => Action::Bind(network()?),
        b"bind-path" => Action::Bind(Address::Path(entry(3)?)),
        b"signal" => Action::ReachProcess("signal", number),
        _ => Action::Other(text(3)?),
    };
    Some((asker, action))
}
