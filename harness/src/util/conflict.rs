//! Reads the markers that git leaves in a file that it could not merge.

/// How long git's markers are, unless it is told to make them longer.
const LENGTH: usize = 7;

/// Where a line stands.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Ours,
    Base,
    Theirs,
    Outside,
}

/// The part that this line starts if it is a marker, and the marker's length.
fn marker(line: &str) -> Option<(Part, usize)> {
    let sign = *line.as_bytes().first()?;
    let part = match sign {
        b'<' => Part::Ours,
        b'|' => Part::Base,
        b'=' => Part::Theirs,
        b'>' => Part::Outside,
        _ => return None,
    };
    let length = line.bytes().take_while(|byte| *byte == sign).count();
    (length >= LENGTH).then_some((part, length))
}

/// The offset of the first conflict, or of what is left of one.
pub fn first_marker(text: &str) -> Option<usize> {
    let mut starts = std::iter::once(0).chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1));
    starts.find(|at| marker(&text[*at..]).is_some())
}

/// The text with our side of every conflict, and with theirs. `None` if it has no conflict, or only part of one.
/// What is left out becomes empty lines if `keeps_numbers`, so that a message can point into the file.
pub fn sides(text: &str, keeps_numbers: bool) -> Option<[String; 2]> {
    let (lines, gap) = (lines(text)?, if keeps_numbers { "\n" } else { "" });
    Some([Part::Ours, Part::Theirs].map(|own| side(&lines, own, gap)))
}

/// The text with what each conflict's lines were before, if git has shown that. It does in the styles `diff3`
/// and `zdiff3`. The rest of the text is as git merged it.
pub fn base(text: &str) -> Option<String> {
    let lines = lines(text)?;
    lines.iter().any(|(part, _)| *part == Some(Part::Base)).then(|| side(&lines, Part::Base, ""))
}

fn side(lines: &[(Option<Part>, &str)], own: Part, gap: &str) -> String {
    let is_kept = |part: &Option<Part>| [Some(own), Some(Part::Outside)].contains(part);
    // In a conflict over the first line, each side has the file's byte-order mark.
    lines
        .iter()
        .map(|(part, line)| if is_kept(part) { line.trim_start_matches('\u{feff}') } else { gap })
        .collect()
}

/// Each line with the part that it is in. A marker itself is in none.
fn lines(text: &str) -> Option<Vec<(Option<Part>, &str)>> {
    first_marker(text)?;
    let markers = || text.lines().filter_map(marker);
    // Where branches have merged each other, the base is itself a merge, and can have conflicts with longer
    // markers.
    let length = markers().filter(|(part, _)| *part == Part::Ours).map(|(_, length)| length).min()?;
    let (mut lines, mut part) = (Vec::new(), Part::Outside);
    for line in text.split_inclusive('\n') {
        let next = marker(line).filter(|(_, own)| *own == length).map(|(next, _)| next);
        match (part, next) {
            (_, None) => {}
            (Part::Outside, Some(next @ Part::Ours))
            | (Part::Ours, Some(next @ Part::Base))
            | (Part::Ours | Part::Base, Some(next @ Part::Theirs))
            | (Part::Theirs, Some(next @ Part::Outside)) => part = next,
            _ => return None,
        }
        lines.push((next.is_none().then_some(part), line));
    }
    (part == Part::Outside).then_some(lines)
}
