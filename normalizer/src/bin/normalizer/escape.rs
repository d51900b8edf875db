//! Spells out what cannot be seen in the text that messages quote.

/// `bytes` with everything escaped that is invisible, is not UTF-8, or could drive a terminal.
pub fn visible(bytes: &[u8]) -> String {
    characters(bytes).map(show).collect()
}

pub fn at_most(count: usize, bytes: &[u8]) -> String {
    let mut characters = characters(bytes);
    let shown: String = characters.by_ref().take(count).map(show).collect();
    if characters.next().is_some() { shown + "..." } else { shown }
}

/// Each character, or each byte that is part of none.
pub fn characters(bytes: &[u8]) -> impl Iterator<Item = Result<char, u8>> {
    bytes
        .utf8_chunks()
        .flat_map(|chunk| chunk.valid().chars().map(Ok).chain(chunk.invalid().iter().copied().map(Err)))
}

pub fn show(character: Result<char, u8>) -> String {
    match character {
        Ok(plain @ ' '..='~') => plain.to_string(),
        Ok(other) => other.escape_debug().to_string(),
        Err(byte) => format!("\\x{byte:02X}"),
    }
}
