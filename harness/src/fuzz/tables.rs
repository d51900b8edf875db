//! Text that languages and their libraries are known to treat differently.

/// Families of characters. Each family is drawn on equally.
#[rustfmt::skip]
pub const AWKWARD: &[&[&str]] = &[
    // Blank to everyone.
    &[" ", " ", "\t", "\n", "\r", "\r\n"],
    // Blank, or a line's end, to some.
    &["\x0b", "\x0c", "\x1c", "\x1d", "\x1e", "\x1f", "\u{85}", "\u{a0}", "\u{1680}", "\u{180e}", "\u{2000}",
      "\u{2003}", "\u{200a}", "\u{200b}", "\u{2028}", "\u{2029}", "\u{202f}", "\u{205f}", "\u{3000}", "\u{feff}"],
    // Escaped by some writers.
    &["\0", "\x01", "\x08", "\x1b", "\x7f", "\u{80}", "\u{9f}", "\u{ad}"],
    // Two, three and four bytes, and the ends of each range, where UTF-8 and UTF-16 sort differently.
    &["é", "€", "中", "😀", "\u{ff}", "\u{100}", "\u{7ff}", "\u{800}", "\u{d7ff}", "\u{e000}", "\u{ff5e}", "\u{fffd}",
      "\u{fffe}", "\u{ffff}", "\u{10000}", "\u{10ffff}"],
    // A change of case alters the length, depends on the neighbours, or differs from folding.
    &["A", "É", "ß", "İ", "ı", "ſ", "\u{212a}", "Σ", "ς", "ǅ", "µ", "\u{10400}"],
    // Normal forms compose, split, reorder or replace them.
    &["\u{301}", "\u{301}", "\u{323}", "\u{212b}", "\u{1161}", "한", "ﬁ", "²", "Ａ", "\u{200d}", "\u{fe0f}"],
    // A recent version of Unicode added them, or gave them a capital.
    &["ɤ", "ƛ", "\u{2c2f}", "\u{11f50}", "\u{10d40}"],
    // Digits and punctuation outside ASCII.
    &["٣", "１", "²", "½", "。", "\u{2010}"],
];

/// Characters whose count changes: by composing, by splitting, in lower case and in upper case.
pub const RESIZED: &[&str] = &["\u{301}", "\u{301}", "\u{958}", "İ", "ß"];

/// Pairs that another way to sort puts the other way round: by UTF-16, without case, as numbers, or by locale.
pub const UNORDERED: &[[&str; 2]] = &[["\u{fffd}", "😀"], ["B", "a"], ["10", "9"], ["z", "é"]];

/// ASCII's punctuation, and its commonest blanks.
pub const MARKS: &[u8] = b"!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~  \n";

/// Code points to draw from at random.
pub const RANGES: &[std::ops::RangeInclusive<char>] = &[
    '\0'..='\x1f',
    ' '..='~',
    '\u{80}'..='\u{24f}',
    '\u{300}'..='\u{52f}',
    '\u{1e00}'..='\u{218f}',
    '\u{80}'..='\u{ffff}',
    '\u{10000}'..='\u{1ffff}',
];

/// Stray, cut short, overlong, a surrogate, past the last code point, and UTF-16's marks.
#[rustfmt::skip]
pub const NOT_UTF8: &[&[u8]] = &[
    b"\x80", b"\xbf", b"\xff", b"\xe9", b"\xc3", b"\xe2\x82", b"\xf0\x9f\x98", b"\xc0\x80", b"\xc1\xbf", b"\xe0\x9f\xbf",
    b"\xf0\x8f\xbf\xbf", b"\xed\xa0\x80", b"\xed\xa0\xbd\xed\xb8\x80", b"\xf4\x90\x80\x80", b"\xf5\x80\x80\x80", b"\xff\xfe",
];

/// Escapes that JSON has, nearly has, or leaves open.
#[rustfmt::skip]
pub const ESCAPES: &[&str] = &[
    r"\/", r"\b", r"\f", r"\\", r"\u0000", r"\u001F", r"\u007f", r"\ud800", r"\udbff", r"\udc00", r"\uDFFF", r"\ud83d\ude00",
    r"\uDBFF\uDFFF", r"\udc00\ud800", r"\ud800\ud800", r"\ud800\u0041", r"\ud800\n", r"\ud800\u", r"\u", r"\u12", r"\u00g0",
    r"\u+041", r"\u 041", r"\u0_41", r"\u{41}", r"\U00000041", r"\x41", r"\0", r"\a", r"\v", r"\'", r"\", r"\\u0041",
];

/// Numbers at the edges of their types and of their shortest spellings, and things that pass for numbers.
#[rustfmt::skip]
pub const NUMBERS: &[&str] = &[
    "0", "-0", "0.0", "-0.0", "0e0", "1", "-1", "1.0", "1.5", "0.1", "0.5", "2.5", "1e0", "1E2", "1e+2", "10e-1", "1e-4", "1e-5",
    "1e-6", "1e-7", "1e15", "1e16", "1e20", "1e21", "1e22", "1e23", "1e308", "1e309", "-1e999", "1e-999", "5e-324",
    "1.7976931348623157e308", "2.2250738585072014e-308", "0.30000000000000004", "9007199254740993.0", "16777217.0",
    "1.00000000000000000001", "1e99999999999999999999", "00", "01", "-01", "+1", "-", "1.", ".5", "1e", "1e+", "0x10", "1_0",
    "NaN", "Infinity", "-Infinity", "nan", "inf", "١",
];

/// For a key of any type, one of these is likely to be accepted.
pub const PLAIN_VALUES: &[&str] = &["{}", "{}", "{}", "[]", "[\"a\"]", "\"a\"", "\"a\"", "1", "0.5", "true"];

/// A value of each type, the falsy ones among them, and other languages' spellings.
#[rustfmt::skip]
pub const VALUES: &[&str] = &[
    "null", "null", "true", "true", "false", "false", "0", "1", "\"\"", "\"\"", "\" \"", "\"a\"", "\"0\"", "[]", "[]", "{}", "{}",
    "[0]", "[\"a\"]", "[null]", "[[]]", "[{}]", "{\"a\":0}", "{\"a\":\"a\"}", "True", "None", "nul", "'a'", "",
];

/// What may stand between tokens or lines, or at either end.
#[rustfmt::skip]
pub const BLANKS: &[&str] = &[
    " ", " ", "  ", "\t", "\n", "\n", "\n\n", "\r", "\r\n", "\x0b", "\x0c", "\x1c", "\0", "\u{85}", "\u{a0}", "\u{2028}", "\u{feff}",
];

/// Words that an oracle may hand on to Python, and so need not have in its source: the names of encodings, of error
/// handlers, of byte orders, of digests, of normal forms and of time zones.
pub const STANDARD_WORDS: &[&str] = &[
    "utf-8", "ascii", "ascii", "latin-1", "latin-1", "utf-16", "replace", "ignore", "big", "sha256", "NFC",
    "UTC",
];

/// Lengths at which a buffer or a count is apt to end.
pub const LENGTHS: &[usize] =
    &[4, 8, 8, 16, 16, 32, 32, 64, 100, 128, 256, 256, 512, 1000, 1024, 4096, 65536];

/// The powers of two at which integer types and exact doubles end.
pub const WIDTHS: &[u32] = &[7, 8, 8, 15, 16, 31, 32, 53, 63, 64];

/// Floats at the edges of their type and of rounding.
#[rustfmt::skip]
pub const FLOATS: &[f64] = &[
    0.0, 0.0, -0.0, 1.0, 1.0, -1.0, 0.5, 0.1, 1.5, 2.5, 1.0 / 3.0, 1e-7, 1e16, 1e22, 5e-324, f64::MAX, f64::INFINITY,
    f64::NEG_INFINITY, f64::NAN,
];
