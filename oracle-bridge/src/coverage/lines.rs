//! Reads from an instrumented program which of its edges are the port's own, and which lines each of those runs.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::error::Error;
use std::path::{Path, PathBuf};

use addr2line::{Context, gimli};
use object::{Object, ObjectSection, ObjectSymbol};

use super::layout::{FIRST_SLOT, LIBRARY, SERVING};
use crate::cargo::Sources;

/// An edge's code is taken to reach to the next edge's, but no further than this.
const LONGEST_BLOCK: u64 = 4096;
/// The mangled name of each function that serves a port has this in it.
const SERVING_CRATE: &str = "tribunal_bridge";

type Failure = Box<dyn Error>;
type Symbols<'a> = Context<gimli::EndianSlice<'a, gimli::LittleEndian>>;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Line {
    pub file: PathBuf,
    pub function: String,
    /// From 1.
    pub number: usize,
}

#[derive(Debug, Default)]
pub(super) struct LineMap {
    /// For each edge of the program.
    pub slots: Vec<u32>,
    /// For each edge of the port's own, the indices of its lines.
    pub lines_of_edges: Vec<Vec<u32>>,
    pub lines: Vec<Line>,
    /// The last part of the name of each Python extension module that it holds.
    pub modules: Vec<String>,
}

impl LineMap {
    pub fn read(program: &Path, sources: &Sources) -> Result<Self, Failure> {
        let bytes = std::fs::read(program)?;
        let file = object::File::parse(&*bytes)?;
        let section = |id: gimli::SectionId| {
            let data = file.section_by_name(id.name()).map_or(Ok(&[][..]), |section| section.data());
            data.map(|data| gimli::EndianSlice::new(data, gimli::LittleEndian))
        };
        let symbols = Context::from_dwarf(gimli::Dwarf::load(section)?)?;
        let edges = edge_addresses(&file).ok_or("no crate of the workspace is in it")?;
        let starts = BTreeSet::from_iter(edges.iter().copied());
        let (mut map, mut indices) = (Self::default(), HashMap::new());
        for start in edges {
            let next = starts.range(start + 1..).next().copied().unwrap_or(u64::MAX);
            let (lines, is_serving) = lines_in(&symbols, start..next.min(start + LONGEST_BLOCK), sources)?;
            if lines.is_empty() {
                map.slots.push(if is_serving { SERVING } else { LIBRARY });
                continue;
            }
            let index_of = |line: Line| {
                *indices.entry(line).or_insert_with_key(|line| {
                    map.lines.push(line.clone());
                    map.lines.len() as u32 - 1
                })
            };
            let own = lines.into_iter().map(index_of).collect();
            map.slots.push(FIRST_SLOT + map.lines_of_edges.len() as u32);
            map.lines_of_edges.push(own);
        }
        map.add_first_lines();
        let exports = file.dynamic_symbols().filter_map(|symbol| symbol.name().ok());
        map.modules.extend(exports.filter_map(|name| name.strip_prefix("PyInit_")).map(str::to_owned));
        if map.lines.is_empty() {
            Err("its debug information names no source file of the workspace".into())
        } else {
            Ok(map)
        }
    }

    /// Has each edge in a function run that function's first line too. Where the function is inlined, that line may
    /// have no code but what cleans up after a panic.
    fn add_first_lines(&mut self) {
        let mut firsts = HashMap::new();
        for (index, Line { file, function, number }) in (0..).zip(&self.lines) {
            let first = firsts.entry((file, function)).or_insert((number, index));
            *first = (number, index).min(*first);
        }
        for own in &mut self.lines_of_edges {
            let functions = own.iter().map(|index| &self.lines[*index as usize]);
            let starts = Vec::from_iter(functions.map(|line| firsts[&(&line.file, &line.function)].1));
            *own = Vec::from_iter(BTreeSet::from_iter(own.iter().copied().chain(starts)));
        }
    }
}

/// The address of each edge, in the order of the guards. One whose code was removed has 0, or 1.
fn edge_addresses(file: &object::File<'_>) -> Option<Vec<u64>> {
    let table = file.section_by_name("__sancov_pcs")?;
    // In a program that can be loaded anywhere, the loader fills the table in.
    let relocations = file.dynamic_relocations().into_iter().flatten();
    let filled =
        BTreeMap::from_iter(relocations.map(|(place, relocation)| (place, relocation.addend() as u64)));
    // An entry is an address and some flags.
    let entries = (table.address()..).step_by(16).zip(table.data().ok()?.as_chunks().0.iter().step_by(2));
    let address =
        |(place, stored): (u64, &[u8; 8])| filled.get(&place).copied().unwrap_or(u64::from_le_bytes(*stored));
    Some(entries.map(address).collect())
}

/// The port's lines in a stretch of code, and whether it has any code that serves the port.
fn lines_in(
    symbols: &Symbols<'_>,
    code: std::ops::Range<u64>,
    sources: &Sources,
) -> Result<(BTreeSet<Line>, bool), Failure> {
    let (mut lines, mut is_serving) = (BTreeSet::new(), false);
    if code.start <= 1 {
        return Ok((lines, is_serving));
    }
    for (address, ..) in symbols.find_location_range(code.start, code.end)? {
        // Inlining gives an instruction several lines. They come from the innermost call outwards.
        let mut frames = symbols.find_frames(address.max(code.start)).skip_all_loads()?;
        while let Some(frame) = frames.next()? {
            let Some((function, location)) = frame.function.zip(frame.location) else { continue };
            match location.file.map(Path::new).filter(|file| sources.has(file)).zip(location.line) {
                Some((file, number)) => {
                    let function = plain_name(&function.demangle()?);
                    lines.insert(Line { file: file.to_owned(), function, number: number as usize });
                }
                None if function.raw_name()?.contains(SERVING_CRATE) => {
                    is_serving = true;
                    break;
                }
                None => {}
            }
        }
    }
    Ok((lines, is_serving))
}

/// A closure counts as a part of the function that holds it.
fn plain_name(path: &str) -> String {
    path.split("::{").next().unwrap_or(path).to_owned()
}
