//! The port of `library.py`. It is right, unless it is given the name of a mistake.

use std::hash::{Hash, Hasher};
use std::io::Write;
use std::path::PathBuf;

use tribunal::Closure;
use tribunal::port::{Class, Either, File, Int, Keywords, Module, Object, Raise, Rest};
use tribunal::value::BigInt;

#[derive(Clone, PartialEq, PartialOrd)]
struct Version(u32);

#[derive(Clone)]
struct Lru {
    capacity: usize,
    items: Vec<i64>,
}

impl Hash for Version {
    fn hash<H: Hasher>(&self, state: &mut H) {
        if has("hash") { std::ptr::hash(self, state) } else { self.0.hash(state) }
    }
}

/// Whether this process is to make this mistake.
fn has(mistake: &str) -> bool {
    std::env::args().nth(2).is_some_and(|given| given == mistake)
}

fn new_lru(capacity: i64) -> Result<Lru, Raise> {
    let capacity = usize::try_from(capacity).ok().filter(|capacity| *capacity > 0);
    Ok(Lru { capacity: capacity.ok_or_else(|| Raise::new("TooSmall", ""))?, items: Vec::new() })
}

fn add(lru: &mut Lru, key: i64) {
    lru.items.push(key);
    if lru.items.len() > lru.capacity && !has("evict") {
        lru.items.remove(0);
    }
}

fn join(words: Rest<String>, separator: &str, named: Keywords<Vec<(String, i64)>>) -> String {
    let named =
        named.0.into_iter().filter(|_| !has("kwargs")).map(|(name, number)| format!("{name}={number}"));
    Vec::from_iter(words.0.into_iter().chain(named)).join(separator)
}

fn major(version: Either<Object<Version>, String>) -> usize {
    match version {
        Either::Left(version) => version.0.0 as usize,
        Either::Right(text) if has("either") => text.len(),
        Either::Right(text) => text.chars().count(),
    }
}

pub fn port() -> Closure {
    struct Node;
    let node = Class::<Node>::named("_Node").method("get", |_: &Node, n: u8| n);
    match has("package") {
        true => Module::new()
            .module("inner", library())
            .class(node)
            .using::<Node>()
            .function("node", || Node)
            .into(),
        false => library().into(),
    }
}

fn library() -> Module<impl Sized> {
    let version = Class::new("Version", Version)
        .attribute("number", |version: &Version| version.0)
        .method("get", |version: &Version, prefix: &str| format!("{prefix}{}", version.0))
        .static_method("is_valid", |number: Int| u32::try_from(number.0).is_ok() != has("static"))
        .method("__repr__", |version: &Version| format!("Version({})", version.0))
        .ordered()
        .hashable()
        .cloneable();
    let lru = Class::<Lru>::new("Lru", new_lru)
        .method(
            "get",
            |lru: &Lru, key: i64, default: Option<i64>| {
                if lru.items.contains(&key) { Some(key) } else { default }
            },
        )
        .method("__len__", |lru: &Lru| lru.items.len())
        .by_identity()
        .cloneable();
    let suffix = |path: PathBuf| path.to_str().unwrap().rsplit('/').next().unwrap().to_owned();
    let put =
        |mut file: File, text: &str| file.write_all(if has("file") { text.trim() } else { text }.as_bytes());
    Module::new()
        .constant("LIMIT", if has("constant") { 99 } else { 100 })
        .exception("TooSmall", &["ValueError"])
        .class(version)
        .alias("Release", "Version")
        .class(if has("missing") { lru } else { lru.method("add", add) })
        .function("major", major)
        .function("total", |numbers: Vec<i64>| Int(numbers.into_iter().map(BigInt::from).sum()))
        .function("join", join)
        .function("suffix", suffix)
        .function("put", put)
        .function("apply", |number: Int, _: Option<()>| number)
        .using::<Version>()
        .function("parse", Version)
        .function("newest", |versions: Vec<Version>| versions.into_iter().max_by_key(|version| version.0))
}
