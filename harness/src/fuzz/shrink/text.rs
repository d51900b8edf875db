//! Lists the ways in which a text might be made shorter or plainer, the boldest first.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::fuzz::counts::counts;
use crate::fuzz::outline::{Kind, Node, digit_runs, lines, outline, units};

/// Ranges that are in order and apart, and what takes the place of each.
pub type Cut = Vec<(Range<usize>, Vec<u8>)>;
/// Takes an input, and some short keys that the seeds have.
pub type Pass = fn(&[u8], &[Vec<u8>]) -> Vec<Cut>;

pub const PASSES: &[Pass] = &[
    |input, _| drop_lines(input),
    |input, _| drop_members(input),
    |input, _| empty_values(input),
    |input, _| drop_counted(input),
    |input, _| drop_stretches(input),
    |input, _| drop_brackets(input),
    rename,
    |input, _| lesser_numbers(input),
    |input, _| plainer_stretches(input),
    |input, _| plainer_characters(input),
    |input, _| drop_short_stretches(input),
    |input, _| drop_pairs(input),
];

/// An input up to this long is worth trying every small cut on.
const SHORT: usize = 160;
/// And one up to this long, every pair of cuts.
const TINY: usize = 24;

pub fn apply(input: &[u8], cut: &Cut) -> Vec<u8> {
    let (mut out, mut at) = (Vec::with_capacity(input.len()), 0);
    for (range, with) in cut {
        out.extend_from_slice(&input[at..range.start]);
        out.extend_from_slice(with);
        at = range.end;
    }
    out.extend_from_slice(&input[at..]);
    out
}

/// Less is plainer. With the length, it is what every cut must lower, so shrinking ends.
pub fn oddness(input: &[u8]) -> usize {
    let oddness = |byte: &u8| match byte {
        b'a' | b'0' => 0,
        b'b' | b'1' => 1,
        b'c'..=b'z' | b'2'..=b'9' => 2,
        b'A'..=b'Z' | b' ' => 3,
        b'!'..=b'~' | b'\n' | 0 => 4,
        _ => 5,
    };
    input.iter().map(oddness).sum()
}

fn put(range: Range<usize>, with: &[u8]) -> Cut {
    vec![(range, with.to_vec())]
}

/// How many cuts of one sort and size to try. A long input is dear to try, and may be long for a reason.
fn breadth(input: &[u8]) -> usize {
    ((32 << 10) / input.len().max(1)).clamp(6, 128)
}

/// All of `count` items, then halves, quarters and so on down to single ones: `breadth` of each at most.
pub fn runs(count: usize, breadth: usize) -> impl Iterator<Item = Range<usize>> {
    let sizes = std::iter::successors(Some(count).filter(|_| count > 0), |size| {
        (*size > 1).then(|| size.div_ceil(2))
    });
    sizes.flat_map(move |size| {
        let starts = (0..count).step_by(size * count.div_ceil(size).div_ceil(breadth));
        starts.map(move |start| start..count.min(start + size))
    })
}

/// The [`runs`] of the parts, each as one range.
fn spans(parts: &[Range<usize>], breadth: usize) -> impl Iterator<Item = Range<usize>> {
    runs(parts.len(), breadth).map(|run| parts[run.start].start..parts[run.end - 1].end)
}

fn drop_lines(input: &[u8]) -> Vec<Cut> {
    let lines = lines(input);
    let dropped = spans(&lines, breadth(input)).map(|span| put(span, b""));
    // It may be only their number that matters.
    let emptied =
        |run: Range<usize>| put(lines[run.start].start..lines[run.end - 1].end, &vec![b'\n'; run.len()]);
    dropped.chain(runs(lines.len(), breadth(input)).map(emptied)).collect()
}

fn drop_members(input: &[u8]) -> Vec<Cut> {
    let mut siblings: BTreeMap<usize, Vec<Node>> = BTreeMap::new();
    for node in outline(input).into_iter().filter(|node| !node.is_key) {
        node.parent.inspect(|parent| siblings.entry(*parent).or_default().push(node.clone()));
    }
    let of_container = |members: &Vec<Node>| {
        let joined =
            |run: Range<usize>| Node { lead: members[run.start].lead, ..members[run.end - 1].clone() };
        runs(members.len(), breadth(input))
            .map(|run| put(joined(run).with_comma(input), b""))
            .collect::<Vec<_>>()
    };
    siblings.values().take(breadth(input)).flat_map(of_container).collect()
}

fn empty_values(input: &[u8]) -> Vec<Cut> {
    let nodes = outline(input);
    let mut cuts = Vec::new();
    for node in nodes.iter().step_by(nodes.len().div_ceil(2 * breadth(input)).max(1)) {
        let plain: &[&str] = match node.kind {
            Kind::String if node.is_key => &["\"\"", "\"a\"", "\"b\""],
            Kind::String => &["0", "\"\"", "\"a\"", "\"b\""],
            Kind::Number => &["0", "1", "-1"],
            _ => &["0", "a", "[]", "{}"],
        };
        cuts.extend(plain.iter().map(|value| put(node.span.clone(), value.as_bytes())));
    }
    cuts
}

/// A part of what a count measures goes, and the count falls by as much.
fn drop_counted(input: &[u8]) -> Vec<Cut> {
    let mut cuts = Vec::new();
    for count in counts(input, input.len(), false).filter(|count| count.is_sure(input)).take(2) {
        for run in runs(input.len() - count.end, 2) {
            let lesser = count.spell(input, count.value - run.len());
            let gone = (input.len() - run.end..input.len() - run.start, Vec::new());
            cuts.extend(lesser.map(|lesser| vec![(count.digits.clone(), lesser), gone]));
        }
    }
    cuts
}

fn drop_stretches(input: &[u8]) -> Vec<Cut> {
    let characters: Vec<_> = units(input, 0..input.len()).collect();
    let ends = runs(input.len(), 1).map(|run| input.len() - run.end..input.len());
    ends.chain(spans(&characters, breadth(input))).map(|span| put(span, b"")).collect()
}

/// A value takes the place of a container around it, 1, 2, 4 or more levels up.
fn drop_brackets(input: &[u8]) -> Vec<Cut> {
    let nodes = outline(input);
    let mut cuts = Vec::new();
    for node in nodes.iter().rev().filter(|node| !node.is_key).take(breadth(input)) {
        let around = std::iter::successors(node.parent, |place| nodes[*place].parent).zip(1_usize..);
        for (place, _) in around.filter(|(_, level)| level.is_power_of_two()) {
            let outer = &nodes[place].span;
            if outer.end > node.span.end {
                cuts.push(vec![(outer.start..node.span.start, vec![]), (node.span.end..outer.end, vec![])]);
            }
        }
    }
    cuts.sort_by_key(|cut| std::cmp::Reverse(cut[0].0.len()));
    // Where only depth matters, an array is as deep as an object.
    for (node, parent) in
        nodes.iter().filter_map(|node| Some((node, &nodes[node.parent?]))).take(breadth(input))
    {
        if !node.key().is_empty() {
            let mut cut = put(parent.span.start..node.span.start, b"[");
            cut.extend(
                (parent.span.end > node.span.end).then(|| (node.span.end..parent.span.end, b"]".to_vec())),
            );
            cuts.push(cut);
        }
    }
    cuts
}

/// Integers nearer to 0, the nearest first, and closing in on `number` by halves.
pub fn lesser_integers(number: i128) -> impl Iterator<Item = i128> {
    let (sign, size) = (number.signum(), number.abs());
    let bits = size.checked_ilog2().unwrap_or(0);
    let round = [10_i128.pow(size.checked_ilog10().unwrap_or(0)), 1 << bits, size / 10];
    let closer = (1..=bits.min(12)).map(move |halvings| size - (size >> halvings)).chain([size - 1]);
    let sizes = [0, 1, 2].into_iter().chain(round).chain(closer).filter(move |it| (0..size).contains(it));
    [1, size].into_iter().filter(move |_| sign < 0).chain(sizes.map(move |it| it * sign))
}

fn lesser_numbers(input: &[u8]) -> Vec<Cut> {
    let mut cuts = Vec::new();
    for digits in digit_runs(input).take(breadth(input).min(16)) {
        let number = str::from_utf8(&input[digits.clone()]).ok().and_then(|text| text.parse::<i128>().ok());
        for lesser in number.into_iter().flat_map(lesser_integers) {
            cuts.push(put(digits.clone(), lesser.to_string().as_bytes()));
        }
    }
    cuts
}

/// Shortens two strings or words alike, since they may have to stay equal, or nearly so.
fn rename(input: &[u8], short_keys: &[Vec<u8>]) -> Vec<Cut> {
    let names = outline(input).into_iter().filter(|node| !matches!(node.kind, Kind::Array | Kind::Object));
    let names = names.map(|node| node.inside()).filter(|name| !name.is_empty());
    let names = Vec::from_iter(names.take(breadth(input).min(32)));
    let mut cuts = Vec::new();
    for (a, b) in names.iter().enumerate().flat_map(|(at, a)| names[at + 1..].iter().map(move |b| (a, b))) {
        let pairs = || (input[a.clone()].iter(), input[b.clone()].iter());
        let is_alike = |(a, b): &(&u8, &u8)| a.eq_ignore_ascii_case(b);
        let start = pairs().0.zip(pairs().1).take_while(is_alike).count();
        let end = pairs().0.rev().zip(pairs().1.rev()).take_while(is_alike).count();
        let both = |part: &dyn Fn(&Range<usize>) -> Range<usize>, with: &[u8]| {
            vec![(part(a), with.to_vec()), (part(b), with.to_vec())]
        };
        for with in [&b""[..], b"a"] {
            cuts.extend((start > 0).then(|| both(&|name| name.start..name.start + start, with)));
            cuts.extend((end > 0).then(|| both(&|name| name.end - end..name.end, with)));
        }
        if start == a.len() && start == b.len() {
            cuts.extend(short_keys.iter().map(|key| both(&|name| name.clone(), key)));
        }
        for run in runs(start, 4) {
            cuts.push(both(&|name| name.start + run.start..name.start + run.end, b""));
        }
    }
    cuts
}

fn drop_short_stretches(input: &[u8]) -> Vec<Cut> {
    let longest = [(TINY, TINY), (SHORT, 4)].into_iter().find(|(most, _)| input.len() <= *most);
    let longest = longest.map_or(0, |(_, longest)| longest);
    let of_length = |length| (length..=input.len()).map(move |end| put(end - length..end, b""));
    (1..=longest).rev().flat_map(of_length).collect()
}

/// Whatever is not yet `a` becomes that, with the same length in bytes or in characters.
fn plainer_stretches(input: &[u8]) -> Vec<Cut> {
    let odd: Vec<_> = units(input, 0..input.len()).filter(|span| input[span.start] != b'a').collect();
    let strings =
        outline(input).into_iter().filter(|node| node.kind == Kind::String).map(|node| node.inside());
    let mut cuts = Vec::new();
    for span in strings.take(breadth(input)).chain(spans(&odd, breadth(input))) {
        let count = units(input, span.clone()).count();
        cuts.push(put(span.clone(), &vec![b'a'; count]));
        if count < span.len() {
            cuts.push(put(span.clone(), &vec![b'a'; span.len()]));
            cuts.push(put(span, "é".repeat(count).as_bytes()));
        }
    }
    cuts
}

/// An escape, or a pair of them, may do as well written out, and a character may have a shorter relative.
fn plainer_characters(input: &[u8]) -> Vec<Cut> {
    const RELATIVES: &[&str] =
        &[" ", "0", "1", "9", "A", "\\f", "é", "É", "\u{85}", "\u{a0}", "\u{301}", "²", "\\u0001"];
    let mut cuts = Vec::new();
    for span in units(input, 0..input.len()).filter(|span| input[span.start] != b'a').take(breadth(input)) {
        if input[span.start] == b'\\' {
            for span in [span.start..input.len().min(span.start + 12), span.clone()] {
                let text = serde_json::from_slice::<String>(&[b"\"", &input[span.clone()], b"\""].concat());
                cuts.extend(text.map(|text| put(span, text.as_bytes())));
            }
        }
        let others = match input[span.clone()] {
            [b'1'..=b'9'] => &["0", "1"],
            [b' '..=b'~'] => &["b"][..],
            [_] => &[" ", "\0"],
            _ => RELATIVES,
        };
        cuts.extend(others.iter().map(|other| put(span.clone(), other.as_bytes())));
    }
    cuts
}

/// Two bytes go together, as quotes do, or one goes and a count before it falls by one.
fn drop_pairs(input: &[u8]) -> Vec<Cut> {
    let is_count = |at: usize| (1..b'\t').contains(&input[at]) || str::from_utf8(input).is_err();
    let mut cuts = Vec::new();
    for (a, b) in (0..input.len()).filter(|_| input.len() <= SHORT).flat_map(|b| (0..b).map(move |a| (a, b)))
    {
        if input.len() <= TINY {
            cuts.push(vec![(a..a + 1, vec![]), (b..b + 1, vec![])]);
        }
        if is_count(a) && b - a <= usize::from(input[a]).min(4) {
            for gone in [usize::from(input[a]), usize::from(input[a] / 2), 1] {
                let fewer = vec![input[a] - gone as u8];
                cuts.extend(
                    (b + gone <= input.len()).then(|| vec![(a..a + 1, fewer), (b..b + gone, vec![])]),
                );
            }
        }
    }
    cuts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_cut_of_any_text_has_its_ranges_in_order_and_inside_it() {
        let pieces: Vec<_> = br#"{ } [ ] " "a": "A" , \ \u00e9 -1 0"#.split(|byte| *byte == b' ').collect();
        let pieces = [&pieces[..], &[b"\n", b" ", b"\xc3", b"\xa9", b"\x02"]].concat();
        let (mut rng, mut count) = (fastrand::Rng::with_seed(1), 0);
        for length in (0..24).cycle().take(500) {
            let input = (0..length).map(|_| pieces[rng.usize(..pieces.len())]).collect::<Vec<_>>().concat();
            for cut in PASSES.iter().flat_map(|pass| pass(&input, &[b"id".to_vec()])) {
                let places = cut.iter().flat_map(|(range, _)| [range.start, range.end]);
                assert!(places.chain([input.len()]).is_sorted(), "{cut:?} of {}", input.escape_ascii());
                count += 1;
            }
        }
        assert!(count > 10_000);
    }
}
