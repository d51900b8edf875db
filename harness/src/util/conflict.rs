//! Reads the markers that git leaves in a file that it could not merge.

const OURS: &str = "<<<<<<<";
const BASE: &str = "|||||||";
const THEIRS: &str = "=======";
const END: &str = ">>>>>>>";

/// The offset of the first conflict, or of what is left of one.
pub fn first_marker(text: &str) -> Option<usize> {
    let mut starts = std::iter::once(0).chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1));
    starts.find(|at| [OURS, BASE, THEIRS, END].iter().any(|marker| text[*at..].starts_with(marker)))
}

/// The text with our side of every conflict, and with theirs. `None` if it has no conflict, or only part of one.
/// What is left out becomes empty lines if `keeps_numbers`, so that a message can point into the file.
pub fn sides(text: &str, keeps_numbers: bool) -> Option<[String; 2]> {
    first_marker(text)?;
    let (mut sides, mut part) = ([String::new(), String::new()], END);
    for line in text.split_inclusive('\n') {
        let marker = [OURS, BASE, THEIRS, END].into_iter().find(|marker| line.starts_with(marker));
        match (part, marker) {
            (_, None) => {}
            (END, Some(next @ OURS))
            | (OURS, Some(next @ BASE))
            | (OURS | BASE, Some(next @ THEIRS))
            | (THEIRS, Some(next @ END)) => part = next,
            _ => return None,
        }
        for (side, own) in sides.iter_mut().zip([OURS, THEIRS]) {
            if marker.is_none() && [own, END].contains(&part) {
                *side += line;
            } else if keeps_numbers {
                side.push('\n');
            }
        }
    }
    (part == END).then_some(sides)
}
