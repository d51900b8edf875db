//! Lets libFuzzer compare a wrong port with its right twin, as named by `PORTS_SUBJECT` and `PORTS_MISTAKE`.
//!
//! The arguments follow each other in the input, and `encode` in `measure.py` writes the same layout. Text
//! has an end mark and no length, so that inserting or erasing letters leaves the other arguments alone.

#![no_main]

use std::panic::{self, AssertUnwindSafe};
use std::sync::OnceLock;

use arbitrary::{Arbitrary, Unstructured};
use ports::netkit::{self, RouteTable};
use ports::{Mistake, csv_rows, lz_block, series, task_graph, timestamp, word_wrap};

/// Reads arguments. Past the end of the input they are zero or empty, so every input is a call.
struct Input<'a>(Unstructured<'a>);

impl<'a> Input<'a> {
    fn plain<T: Arbitrary<'a> + Default>(&mut self) -> T {
        self.0.arbitrary().unwrap_or_default()
    }

    /// A byte gives the width, so that small numbers are as easy to reach as large ones.
    fn int(&mut self) -> i64 {
        match self.plain::<u8>() % 4 {
            0 => self.plain::<i8>().into(),
            1 => self.plain::<i16>().into(),
            2 => self.plain::<i32>().into(),
            _ => self.plain(),
        }
    }

    /// UTF-8 up to the byte 0xff, which no UTF-8 holds.
    fn text(&mut self) -> String {
        let rest = self.0.peek_bytes(self.0.len()).unwrap_or_default();
        let length = rest.iter().position(|&byte| byte == 0xff).unwrap_or(rest.len());
        let text = String::from_utf8_lossy(self.0.bytes(length).unwrap_or_default()).into_owned();
        self.plain::<u8>();
        text
    }

    fn rest(&mut self) -> &'a [u8] {
        self.0.bytes(self.0.len()).unwrap_or_default()
    }

    /// Items, each after a byte that is not zero.
    fn items<T, C: FromIterator<T>>(&mut self, mut item: impl FnMut(&mut Self) -> T) -> C {
        std::iter::from_fn(|| (self.plain::<u8>() != 0).then(|| item(self))).collect()
    }
}

/// Crashes if the wrong port answers otherwise than the right one, or is alone in panicking.
fn compare<T: PartialEq>(wrong: Mistake, call: impl Fn(Mistake) -> T) {
    let run = |mistake| panic::catch_unwind(AssertUnwindSafe(|| call(mistake))).ok();
    if let Some(right) = run(Mistake::Right)
        && run(wrong) != Some(right)
    {
        eprintln!("the ports differ");
        std::process::abort();
    }
}

/// Reads the arguments in the order given, and compares a call of them, but not why it rejects.
macro_rules! check {
    ($wrong:ident, $input:ident, |$m:ident $(, $name:ident: $read:ident)*| $call:expr) => {{
        $(let $name = $input.$read();)*
        compare($wrong, |$m| $call.ok())
    }};
}

enum Step {
    Add(String, String),
    Remove(String),
    Lookup(String),
    Routes,
    Count,
}

#[derive(PartialEq)]
enum Seen {
    Added,
    Removed(bool),
    Hop(Option<String>),
    Routes(Vec<(String, String)>),
    Count(usize),
}

fn table(wrong: Mistake, input: &mut Input) {
    let steps: Vec<Step> = input.items(|input| match input.plain::<u8>() % 5 {
        0 => Step::Add(input.text(), input.text()),
        1 => Step::Remove(input.text()),
        2 => Step::Lookup(input.text()),
        3 => Step::Routes,
        _ => Step::Count,
    });
    compare(wrong, |mistake| {
        let mut table = RouteTable::new(mistake);
        let take = |step: &Step| match step {
            Step::Add(cidr, hop) => table.add(cidr, hop).ok().map(|()| Seen::Added),
            Step::Remove(cidr) => table.remove(cidr).ok().map(Seen::Removed),
            Step::Lookup(address) => table.lookup(address).ok().map(Seen::Hop),
            Step::Routes => Some(Seen::Routes(table.routes())),
            Step::Count => Some(Seen::Count(table.count())),
        };
        steps.iter().map(take).collect::<Vec<_>>()
    });
}

/// The first byte chooses a name, in the oracle's order.
fn module(wrong: Mistake, input: &mut Input) {
    match input.plain::<u8>() % 11 {
        0 => check!(wrong, input, |m, a: text| netkit::parse_ipv4(m, &a)),
        1 => check!(wrong, input, |m, a: int| netkit::format_ipv4(m, a)),
        2 => check!(wrong, input, |m, a: rest| netkit::format_ipv6(m, a)),
        3 => check!(wrong, input, |m, a: int| netkit::netmask(m, a)),
        4 => check!(wrong, input, |m, a: text| netkit::parse_cidr(m, &a)),
        5 => check!(wrong, input, |m, a: text, b: text| netkit::contains(m, &a, &b)),
        6 => check!(wrong, input, |m, a: text| netkit::is_private(m, &a)),
        7 => check!(wrong, input, |m, a: int, b: int| netkit::summarize(m, a, b)),
        8 => check!(wrong, input, |m, a: text| netkit::parse_ports(m, &a)),
        9 => check!(wrong, input, |m, b: int, a: text| netkit::split_host_port(m, &a, b)),
        _ => table(wrong, input),
    }
}

type Subject = fn(Mistake, &mut Input);

/// Integers come first, then text, and last the argument that is bytes, a list or a dict.
fn subject(name: &str) -> Option<Subject> {
    Some(match name {
        "csv_rows" => {
            |wrong, input| check!(wrong, input, |m, a: text, b: text| csv_rows::parse_csv(m, &a, &b))
        }
        "timestamp" => |wrong, input| check!(wrong, input, |m, a: text| timestamp::parse_timestamp(m, &a)),
        "lz_block" => |wrong, input| check!(wrong, input, |m, b: int, a: rest| lz_block::decompress(m, a, b)),
        "word_wrap" => {
            |wrong, input| check!(wrong, input, |m, b: int, a: text, c: text| word_wrap::wrap(m, &a, b, &c))
        }
        "series" => |wrong, input| {
            let (step, how) = (input.int(), input.text());
            let points: Vec<(i64, f64)> = input.items(|input| (input.int(), input.plain()));
            compare(wrong, |m| {
                let buckets = series::resample(m, &points, step, &how).ok()?;
                Some(buckets.iter().map(|(start, value)| (*start, value.to_bits())).collect::<Vec<_>>())
            });
        },
        "task_graph" => |wrong, input| {
            let graph = input.items(|input| (input.text(), input.items(Input::text)));
            compare(wrong, |m| task_graph::build_order(m, &graph).ok());
        },
        "netkit" => module,
        _ => return None,
    })
}

static CHOICE: OnceLock<(Subject, Mistake)> = OnceLock::new();

fn choose() {
    let variable = |name| std::env::var(name).unwrap_or_default();
    let subject = subject(&variable("PORTS_SUBJECT")).expect("PORTS_SUBJECT names no subject");
    let mistake = Mistake::named(&variable("PORTS_MISTAKE")).expect("PORTS_MISTAKE names no mistake");
    CHOICE.get_or_init(|| (subject, mistake));
    // The hook of libfuzzer-sys aborts at any panic, before `compare` can tell whose it is.
    panic::set_hook(Box::new(|_| {}));
}

libfuzzer_sys::fuzz_target!(init: choose(), |data: &[u8]| {
    if let Some((subject, mistake)) = CHOICE.get() {
        subject(*mistake, &mut Input(Unstructured::new(data)));
    }
});
