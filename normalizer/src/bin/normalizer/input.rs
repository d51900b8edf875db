//! Reading a file or stdin, and never more than one byte past a limit.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::AsFd;
use std::path::Path;

use anyhow::{Context, Result};

use crate::escape::visible;

/// The bytes of an input, cut off one byte past the limit.
pub struct Input {
    /// What messages call it, safe to print.
    pub name: String,
    pub bytes: Vec<u8>,
}

impl Input {
    /// Reads the file at `path`, or stdin for none or `-`.
    pub fn read(path: Option<&Path>, limit: usize) -> Result<Self> {
        match path.filter(|path| *path != "-") {
            Some(path) => Self::read_file(path, limit),
            None => Self::read_from("<stdin>".to_owned(), unbuffered_stdin(), limit),
        }
    }

    pub fn read_file(path: &Path, limit: usize) -> Result<Self> {
        Self::read_from(visible(path.as_os_str().as_encoded_bytes()), File::open(path), limit)
    }

    fn read_from(name: String, file: io::Result<File>, limit: usize) -> Result<Self> {
        let mut bytes = Vec::new();
        file.and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes))
            .with_context(|| format!("cannot read {name}"))?;
        Ok(Self { name, bytes })
    }
}

/// `io::stdin()` fills a buffer of its own, which would take kilobytes past the limit.
fn unbuffered_stdin() -> io::Result<File> {
    io::stdin().as_fd().try_clone_to_owned().map(File::from)
}
