//! Where one report is written. It replaces nothing but an earlier report or an empty file.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::console::output::unless_closed;
use crate::util::replace::{replace, resolve};
use crate::util::source::read_start;
use crate::util::{Cancel, Error, Result, platform, refuse};

/// How each format starts, whatever the run, with blanks and digits left out.
const OPENINGS: [&str; 4] = [
    r#"{"format":,"verb":"#,
    r#"{"format":,"shard":"#,
    r#"<?xmlversion="."encoding="UTF-"?><testsuitesname="tribunal""#,
    r#"<!doctypehtml><htmllang="en"><head><metacharset="utf-"><metaname="generator"content="Tribunal">"#,
];

/// Enough bytes of a file to hold any of those.
const START: u64 = 512;

/// What is at a destination.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Occupant {
    /// No file, or an empty one.
    Nothing,
    Report,
    ShardReport,
    /// A pipe, a terminal or an open descriptor, which is added to and never replaced.
    Stream,
}

/// A path to which a report may be written.
pub struct Destination {
    path: PathBuf,
    occupant: Occupant,
}

impl Destination {
    /// Removes earlier reports at once, so that a run that stops short leaves none to be taken for its own. A path that
    /// holds anything else is refused, as when the flag's value is forgotten before a glob.
    ///
    /// `inputs` are the files that the command reads. `keeps_shards` is for a merge, where a shard's report is most
    /// likely one of those that were to be merged.
    pub fn open_all<const N: usize>(
        paths: [Option<PathBuf>; N],
        inputs: &[&Path],
        keeps_shards: bool,
    ) -> Result<[Option<Self>; N]> {
        let (mut taken, mut all) =
            (Vec::from_iter(inputs.iter().map(|path| resolve(path))), [const { None }; N]);
        for (slot, path) in all.iter_mut().zip(paths) {
            let Some(path) = path else { continue };
            if path.as_os_str() == "-" {
                refuse!("a report goes to a file, and `-` is none; give /dev/stdout to have it printed");
            } else if taken.contains(&resolve(&path)) {
                refuse!("{} is named twice; each report needs a file of its own", path.display());
            }
            taken.push(resolve(&path));
            let occupant = occupant(&path)?;
            if keeps_shards && occupant == Occupant::ShardReport {
                refuse!(
                    "{} holds a shard's report; give the merged report a name of its own",
                    path.display()
                );
            }
            *slot = Some(Self { path, occupant });
        }
        all.iter().flatten().try_for_each(Self::clear)?;
        Ok(all)
    }

    fn clear(&self) -> Result<()> {
        let cleared = match self.occupant {
            Occupant::Nothing | Occupant::Stream => Ok(()),
            // A link is not ours to remove.
            _ if self.path.is_symlink() => File::create(&self.path).map(drop),
            _ => fs::remove_file(&self.path),
        };
        cleared.map_err(Error::writing(&self.path))
    }

    /// Writes the whole report, or leaves a file as it was.
    pub fn write(&self, cancel: &Cancel, render: &dyn Fn(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let fill = |file: &mut File| {
            let mut out = BufWriter::with_capacity(64 << 10, file);
            render(&mut out).and_then(|()| out.flush())
        };
        // A run can be long, and a file may have been saved there since it began.
        let written = match occupant(&self.path)? {
            Occupant::Stream => write_stream(&self.path, fill),
            _ => {
                let _uninterrupted = cancel.lock_writing();
                write_file(&self.path, fill)
            }
        };
        written.map_err(Error::writing(&self.path))
    }
}

fn occupant(path: &Path) -> Result<Occupant> {
    let Ok(kind) = fs::metadata(path).map(|metadata| metadata.file_type()) else {
        return Ok(Occupant::Nothing);
    };
    if platform::is_stream(path) {
        return Ok(Occupant::Stream);
    } else if kind.is_file() {
        let start = read_start(path, START).map_err(Error::reading(path))?;
        let kept = start.iter().filter(|byte| byte.is_ascii_graphic() && !byte.is_ascii_digit());
        let words = String::from_iter(kept.map(|byte| char::from(*byte)));
        match OPENINGS.iter().find_map(|opening| words.strip_prefix(opening)) {
            Some(rest) if rest.starts_with('{') => return Ok(Occupant::ShardReport),
            Some(_) => return Ok(Occupant::Report),
            None if start.is_empty() => return Ok(Occupant::Nothing),
            None => {}
        }
    }
    refuse!("{} is not a report, so it is left as it is; give the report another name", path.display())
}

fn write_stream(path: &Path, fill: impl Fn(&mut File) -> io::Result<()>) -> io::Result<()> {
    match platform::own_stream(path) {
        Some(mut stream) => unless_closed(fill(&mut stream)),
        None => fill(&mut File::options().append(true).open(path)?),
    }
}

fn write_file(path: &Path, fill: impl Fn(&mut File) -> io::Result<()>) -> io::Result<()> {
    resolve(path).parent().map_or(Ok(()), fs::create_dir_all)?;
    let is_fixed = |error: &io::Error| {
        use ErrorKind::{PermissionDenied, ReadOnlyFilesystem, ResourceBusy};
        matches!(error.kind(), PermissionDenied | ReadOnlyFilesystem | ResourceBusy) && path.is_file()
    };
    match replace(path, &fill) {
        // A file that is mounted into a container, or whose folder is not ours, can only be written in place.
        Err(error) if is_fixed(&error) => {
            let mut file = File::create(path)?;
            fill(&mut file).inspect_err(|_| _ = file.set_len(0))
        }
        other => other,
    }
}
