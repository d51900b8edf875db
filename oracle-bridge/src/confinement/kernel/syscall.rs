//! Reads the arguments of a system call that is held up: its paths, descriptors and socket addresses.

use std::cell::OnceCell;
use std::fs::File;
use std::net::{Ipv4Addr, Ipv6Addr};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use rustix::fs::OFlags;

use crate::confinement::action::{Action, Address, LastLink, Location};
use crate::platform::{path_from_bytes, process_entry};

/// Why a system call was not read to its end.
pub enum Unread {
    /// The kernel will refuse its arguments.
    Invalid,
    /// We may not look into the process.
    Hidden,
}

pub type Read<T> = Result<T, Unread>;

pub struct Syscall {
    thread: u32,
    pub arguments: [u64; 6],
    memory: OnceCell<Option<File>>,
}

impl Syscall {
    pub fn new(thread: u32, arguments: [u64; 6]) -> Self {
        Self { thread, arguments, memory: OnceCell::new() }
    }

    pub fn int(&self, index: usize) -> i32 {
        self.arguments[index] as i32
    }

    /// Up to `length` bytes. There are fewer if the memory ends first.
    fn bytes(&self, address: u64, length: usize) -> Read<Vec<u8>> {
        let memory = self.memory.get_or_init(|| File::open(process_entry(self.thread, "mem")).ok());
        let mut bytes = vec![0; length];
        let count =
            memory.as_ref().ok_or(Unread::Hidden)?.read_at(&mut bytes, address).or(Err(Unread::Invalid))?;
        bytes.truncate(count);
        Ok(bytes)
    }

    pub fn array<const N: usize>(&self, address: u64) -> Read<[u8; N]> {
        self.bytes(address, N)?.try_into().or(Err(Unread::Invalid))
    }

    /// The file behind the descriptor in this argument.
    pub fn file(&self, descriptor: usize) -> Read<Location> {
        self.resolve(self.int(descriptor), PathBuf::new(), LastLink::Keep)
    }

    /// The path in this argument, which is relative to the current folder.
    pub fn path(&self, index: usize, last_link: LastLink) -> Read<Location> {
        self.resolve(libc::AT_FDCWD, self.nonempty_text(index)?, last_link)
    }

    /// The path in this argument, which is relative to the descriptor in the argument before.
    pub fn path_at(&self, index: usize, last_link: LastLink) -> Read<Location> {
        self.resolve(self.int(index - 1), self.nonempty_text(index)?, last_link)
    }

    /// The same, where `flags` may say to keep the last link, and no path stands for the descriptor itself.
    pub fn path_with_flags(&self, index: usize, flags: i32) -> Read<Location> {
        if self.arguments[index] == 0 || (flags & libc::AT_EMPTY_PATH != 0 && self.text(index)?.is_empty()) {
            return self.file(index - 1);
        }
        self.path_at(
            index,
            if flags & libc::AT_SYMLINK_NOFOLLOW == 0 { LastLink::Follow } else { LastLink::Keep },
        )
    }

    fn text(&self, index: usize) -> Read<Vec<u8>> {
        let mut bytes = self.bytes(self.arguments[index], libc::PATH_MAX as usize)?;
        bytes.truncate(memchr::memchr(0, &bytes).ok_or(Unread::Invalid)?);
        Ok(bytes)
    }

    fn nonempty_text(&self, index: usize) -> Read<PathBuf> {
        Some(self.text(index)?).filter(|text| !text.is_empty()).map(path_from_bytes).ok_or(Unread::Invalid)
    }

    fn resolve(&self, folder: i32, path: PathBuf, last_link: LastLink) -> Read<Location> {
        if path.is_absolute() {
            return Ok(Location::of(self.thread, &path, last_link));
        }
        let link = process_entry(
            self.thread,
            &if folder == libc::AT_FDCWD { "cwd".into() } else { format!("fd/{folder}") },
        );
        let start = link.read_link().map_err(|error| match error.kind() {
            std::io::ErrorKind::NotFound => Unread::Invalid,
            _ => Unread::Hidden,
        })?;
        // A pipe or a socket has a name that is no path.
        Ok(Location::of(self.thread, &link.with_file_name(start).join(path), last_link))
    }

    /// Opening the file that `locate` finds.
    pub fn open(flags: i32, locate: impl FnOnce(LastLink) -> Read<Location>) -> Read<Action> {
        let flags = OFlags::from_bits_retain(flags as u32);
        if flags.contains(OFlags::PATH)
            || !flags.intersects(OFlags::WRONLY | OFlags::RDWR | OFlags::CREATE | OFlags::TRUNC)
        {
            return Ok(Action::Harmless);
        }
        let keeps_link = flags.contains(OFlags::NOFOLLOW) || flags.contains(OFlags::CREATE | OFlags::EXCL);
        let is_nameless = flags.contains(OFlags::TMPFILE);
        let mut location =
            locate(if keeps_link && !is_nameless { LastLink::Keep } else { LastLink::Follow })?;
        if is_nameless {
            location.target.push("(a file with no name)");
            location.entry.clone_from(&location.target);
        }
        Ok(Action::Open(location, flags))
    }

    /// What `make` gives for the `sockaddr` at this address. With none, the socket's peer was allowed before.
    pub fn socket(&self, address: u64, length: u64, make: fn(Address) -> Action) -> Read<Action> {
        if address == 0 {
            return Ok(Action::Harmless);
        }
        let bytes = self.bytes(address, (length as u32 as usize).min(size_of::<libc::sockaddr_storage>()))?;
        let (family, rest) = bytes.split_first_chunk().ok_or(Unread::Invalid)?;
        let network = |host: Option<String>| {
            let port = u16::from_be_bytes(*rest.first_chunk().ok_or(Unread::Invalid)?);
            Ok(make(Address::Network { host: host.ok_or(Unread::Invalid)?, port }))
        };
        match i32::from(u16::from_ne_bytes(*family)) {
            libc::AF_INET => network(field::<4>(rest, 2).map(|host| Ipv4Addr::from(host).to_string())),
            libc::AF_INET6 => network(field::<16>(rest, 6).map(|host| format!("[{}]", Ipv6Addr::from(host)))),
            libc::AF_UNIX if rest.first().is_some_and(|first| *first != 0) => {
                let path = path_from_bytes(rest[..memchr::memchr(0, rest).unwrap_or(rest.len())].to_vec());
                Ok(make(Address::Path(self.resolve(libc::AT_FDCWD, path, LastLink::Follow)?)))
            }
            _ => Ok(Action::Other("use a socket address that is neither a path nor a port".to_owned())),
        }
    }

    /// Sending the first of `count` messages that names an address of its own.
    pub fn messages(&self, address: u64, count: u32) -> Read<Action> {
        for index in 0..u64::from(count.min(libc::UIO_MAXIOV as u32)) {
            // A `msghdr` starts with the address of a `sockaddr`, and its length.
            let start = address.wrapping_add(index * size_of::<libc::mmsghdr>() as u64);
            let name = u64::from_ne_bytes(self.array(start)?);
            let length = u32::from_ne_bytes(self.array(start.wrapping_add(8))?);
            if name != 0 && length != 0 {
                return self.socket(name, length.into(), Action::Connect);
            }
        }
        Ok(Action::Harmless)
    }

    /// Whether the descriptor in this argument is a socket that only this machine's files can name.
    pub fn is_unix_socket(&self, descriptor: usize) -> bool {
        let (link, mut name) = (process_entry(self.thread, &format!("fd/{}", self.int(descriptor))), [0; 32]);
        rustix::fs::getxattr(link, "system.sockprotoname", &mut name).is_ok() && name.starts_with(b"UNIX")
    }

    /// The process that the descriptor in this argument stands for.
    pub fn process(&self, descriptor: usize) -> Read<i32> {
        let facts =
            std::fs::read_to_string(process_entry(self.thread, &format!("fdinfo/{}", self.int(descriptor))));
        let id = facts
            .ok()
            .and_then(|text| text.lines().find_map(|line| line.strip_prefix("Pid:")?.trim().parse().ok()));
        match id {
            // The process has ended.
            Some(-1) => Err(Unread::Invalid),
            id => id.ok_or(Unread::Hidden),
        }
    }
}

fn field<const N: usize>(bytes: &[u8], offset: usize) -> Option<[u8; N]> {
    bytes.get(offset..)?.first_chunk().copied()
}
