//! Reads the markers that git leaves in a file that it could not merge.

const OURS: &str = "<<<<<<<";
const BASE: &str = "|||||||";
const THEIRS: &str = "=======";
const END: &str = ">>>>>>>";
const MARKERS: [&str; 4] = [OURS, BASE, THEIRS, END];

/// The offset of the first conflict, or of what is left of one.
pub fn first_marker(text: &str) -> Option<usize> {
    let mut starts = std::iter::once(0).chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1));
    starts.find(|at| MARKERS.iter().any(|marker| text[*at..].starts_with(marker)))
}

/// The text with our side of every conflict, and with theirs. `None` if it has no conflict, or only part of one.
/// What is left out becomes empty lines if `keeps_numbers`, so that a message can point into the file.
pub fn sides(text: &str, keeps_numbers: bool) -> Option<[String; 2]> {
    let (lines, gap) = (lines(text)?, if keeps_numbers { "\n" } else { "" });
    let side = |own| {
        lines.iter().map(move |(part, line)| if [Some(own), Some(END)].contains(part) { *line } else { gap })
    };
    Some([OURS, THEIRS].map(|own| side(own).collect()))
}

/// The text with both sides of every conflict, one after the other.
pub fn union(text: &str) -> Option<String> {
    let kept = lines(text)?.into_iter().filter(|(part, _)| part.is_some_and(|part| part != BASE));
    Some(kept.map(|(_, line)| line).collect())
}

/// Each line with the marker that it stands under, which is `END` outside any conflict. A marker itself has none.
fn lines(text: &str) -> Option<Vec<(Option<&'static str>, &str)>> {
    first_marker(text)?;
    let (mut lines, mut part) = (Vec::new(), END);
    for line in text.split_inclusive('\n') {
        let marker = MARKERS.into_iter().find(|marker| line.starts_with(marker));
        match (part, marker) {
            (_, None) => {}
            (END, Some(next @ OURS))
            | (OURS, Some(next @ BASE))
            | (OURS | BASE, Some(next @ THEIRS))
            | (THEIRS, Some(next @ END)) => part = next,
            _ => return None,
        }
        lines.push((marker.is_none().then_some(part), line));
    }
    (part == END).then_some(lines)
}
