//! The port of `word_wrap.py`, which builds each line in place and counts characters only outside ASCII.

use crate::{Checked, Mistake, need};

fn is_space(mistake: Mistake, letter: char) -> bool {
    if mistake == Mistake::RustSpaces {
        letter.is_whitespace()
    } else {
        letter.is_whitespace() || ('\x1c'..='\x1f').contains(&letter)
    }
}

pub fn wrap(mistake: Mistake, text: &str, width: i64, indent: &str) -> Checked<Vec<String>> {
    let margin = if mistake == Mistake::IndentBytes { indent.len() } else { indent.chars().count() };
    need(width > margin as i64 && width <= 200, "bad width")?;
    let room = width as usize - margin;
    let is_ascii = text.is_ascii();
    let start_line = |word: &str| {
        let mut line = String::with_capacity(indent.len() + room);
        line.extend([indent, word]);
        line
    };
    let mut lines = Vec::with_capacity(text.len() / room + 1);
    for paragraph in text.split('\n') {
        let (mut line, mut used) = (String::new(), 0);
        for mut word in paragraph.split(|letter| is_space(mistake, letter)).filter(|it| !it.is_empty()) {
            let mut length = if is_ascii { word.len() } else { word.chars().count() };
            if used > 0 {
                if used + 1 + length <= room {
                    line.extend([" ", word]);
                    used += 1 + length;
                    continue;
                }
                lines.push(line);
            }
            if length > room {
                let full = if mistake == Mistake::EmptyTail { length / room } else { (length - 1) / room };
                for _ in 0..full {
                    let cut = if is_ascii { room } else { word.chars().take(room).map(char::len_utf8).sum() };
                    lines.push(start_line(&word[..cut]));
                    word = &word[cut..];
                }
                length -= full * room;
            }
            (line, used) = (start_line(word), length);
        }
        lines.push(line);
    }
    Ok(lines)
}
