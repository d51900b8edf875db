//! Serves one port by the worker protocol: `ports-worker SUBJECT MISTAKE`, where MISTAKE may be `right`.
//!
//! Arguments arrive in Python's wide types, and are narrowed so that the port rejects what its oracle does.

use std::collections::BTreeMap;
use std::io;

use ports::netkit::{self, RouteTable};
use ports::{Checked, Mistake, csv_rows, lz_block, series, task_graph, timestamp, word_wrap};
use tribunal_bridge::Closure;
use tribunal_bridge::port::{Bytes, Class, Dict, Int, Module, Raise, Text};

/// No oracle accepts `i64::MAX`, so it stands for every integer that does not fit.
fn int(wide: &Int) -> i64 {
    i64::try_from(&wide.0).unwrap_or(i64::MAX)
}

/// No oracle accepts a surrogate.
fn text(wide: &Text) -> Checked<&str> {
    match wide {
        Text::Unicode(text) => Ok(text),
        _ => Err("not Unicode text"),
    }
}

fn raising<T>(call: impl FnOnce() -> Checked<T>) -> Result<T, Raise> {
    call().map_err(|why| Raise::new("ValueError", why))
}

fn graph(wide: &[(Text, Vec<Text>)]) -> Checked<BTreeMap<String, Vec<String>>> {
    let name = |wide| text(wide).map(str::to_owned);
    wide.iter()
        .map(|(key, needs)| Ok((name(key)?, needs.iter().map(name).collect::<Checked<_>>()?)))
        .collect()
}

fn module(m: Mistake) -> Closure {
    let table = Class::new("RouteTable", move || RouteTable::new(m))
        .method("add", |it: &mut RouteTable, a: Text, b: Text| raising(|| it.add(text(&a)?, text(&b)?)))
        .method("remove", |it: &mut RouteTable, a: Text| raising(|| it.remove(text(&a)?)))
        .method("lookup", |it: &mut RouteTable, a: Text| raising(|| it.lookup(text(&a)?)))
        .method("routes", RouteTable::routes)
        .method("__len__", RouteTable::count)
        .by_identity()
        .cloneable();
    Module::new()
        .function("parse_ipv4", move |a: Text| raising(|| netkit::parse_ipv4(m, text(&a)?)))
        .function("format_ipv4", move |a: Int| raising(|| netkit::format_ipv4(m, int(&a))))
        .function("format_ipv6", move |a: Bytes| raising(|| netkit::format_ipv6(m, &a.0)))
        .function("netmask", move |a: Int| raising(|| netkit::netmask(m, int(&a))))
        .function("parse_cidr", move |a: Text| raising(|| netkit::parse_cidr(m, text(&a)?)))
        .function("contains", move |a: Text, b: Text| raising(|| netkit::contains(m, text(&a)?, text(&b)?)))
        .function("is_private", move |a: Text| raising(|| netkit::is_private(m, text(&a)?)))
        .function("summarize", move |a: Int, b: Int| raising(|| netkit::summarize(m, int(&a), int(&b))))
        .function("parse_ports", move |a: Text| raising(|| netkit::parse_ports(m, text(&a)?)))
        .function("split_host_port", move |a: Text, b: Int| {
            raising(|| netkit::split_host_port(m, text(&a)?, int(&b)))
        })
        .class(table)
        .into()
}

fn port(subject: &str, m: Mistake) -> Option<Closure> {
    Some(match subject {
        "csv_rows" => {
            Closure::values(move |a: Text, b: Text| raising(|| csv_rows::parse_csv(m, text(&a)?, text(&b)?)))
        }
        "timestamp" => Closure::values(move |a: Text| raising(|| timestamp::parse_timestamp(m, text(&a)?))),
        "lz_block" => Closure::values(move |a: Bytes, b: Int| {
            raising(|| lz_block::decompress(m, &a.0, int(&b)).map(Bytes))
        }),
        "word_wrap" => Closure::values(move |a: Text, b: Int, c: Text| {
            raising(|| word_wrap::wrap(m, text(&a)?, int(&b), text(&c)?))
        }),
        "series" => Closure::values(move |a: Vec<(Int, f64)>, b: Int, c: Text| {
            let points: Vec<_> = a.iter().map(|(time, value)| (int(time), *value)).collect();
            raising(|| series::resample(m, &points, int(&b), text(&c)?))
        }),
        "task_graph" => Closure::values(move |a: Dict<Vec<(Text, Vec<Text>)>>| {
            raising(|| task_graph::build_order(m, &graph(&a.0)?))
        }),
        "netkit" => module(m),
        _ => return None,
    })
}

fn main() -> io::Result<()> {
    let port = match &std::env::args().collect::<Vec<_>>()[..] {
        [_, subject, mistake] => Mistake::named(mistake).and_then(|mistake| port(subject, mistake)),
        _ => None,
    };
    port.ok_or_else(|| io::Error::other("usage: ports-worker SUBJECT MISTAKE|right"))?.serve(io::stdin())
}
