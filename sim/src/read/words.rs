//! Splitting a command into words, by the quoting rules of `redis-cli`.

use std::str::Chars;

use ttlsim_engine::Bytes;

/// The words of a line. In double quotes `\xHH`, `\n`, `\r`, `\t`, `\b` and `\a` are escapes and a
/// backslash protects any other character; in single quotes only `\'` is special.
pub fn words(line: &str) -> Result<Vec<Bytes>, String> {
    let mut words = Vec::new();
    let mut word = Vec::new();
    let mut rest = line.trim_ascii_start();
    while !rest.is_empty() {
        let bare = rest.find(|c: char| c.is_ascii_whitespace() || c == '"' || c == '\'');
        let (bare, after) = rest.split_at(bare.unwrap_or(rest.len()));
        refuse_lookalikes(bare)?;
        word.extend(bare.bytes());
        let mut chars = after.chars();
        if let Some(quote @ ('"' | '\'')) = chars.next() {
            read_quoted(&mut chars, quote, &mut word)?;
            if chars.next().is_some_and(|c| !c.is_ascii_whitespace()) {
                return Err(format!("a closing {quote} must be followed by a space"));
            }
        }
        words.push(word.as_slice().into());
        word.clear();
        rest = chars.as_str().trim_ascii_start();
    }
    Ok(words)
}

/// Text pasted from a page has characters that look like spaces and quotes but would become data.
fn refuse_lookalikes(bare: &str) -> Result<(), String> {
    if bare.starts_with(['“', '”', '„', '‘', '’']) {
        return Err("a typographic quote: use \" or ', or put the word in them".to_owned());
    }
    match bare.chars().find(|&c| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}')) {
        Some(c) => Err(format!(
            "U+{:04X} is a no-break or invisible space: use a plain one, or quote the word",
            u32::from(c)
        )),
        None => Ok(()),
    }
}

fn read_quoted(chars: &mut Chars, quote: char, word: &mut Vec<u8>) -> Result<(), String> {
    let unclosed = || format!("the command has an unclosed quote ({quote})");
    loop {
        let c = match chars.next().ok_or_else(unclosed)? {
            c if c == quote => return Ok(()),
            '\\' if quote == '"' => {
                if let Some(byte) = hex_escape(chars) {
                    word.push(byte);
                    continue;
                }
                match chars.next().ok_or_else(unclosed)? {
                    'n' => '\n',
                    'r' => '\r',
                    't' => '\t',
                    'b' => '\x08',
                    'a' => '\x07',
                    other => other,
                }
            }
            '\\' if chars.as_str().starts_with('\'') => chars.next().ok_or_else(unclosed)?,
            c => c,
        };
        word.extend(c.encode_utf8(&mut [0; 4]).bytes());
    }
}

/// Takes `xHH`, if that is what comes next.
fn hex_escape(chars: &mut Chars) -> Option<u8> {
    let mut ahead = chars.as_str().strip_prefix('x')?.chars();
    let byte = ahead.next()?.to_digit(16)? * 16 + ahead.next()?.to_digit(16)?;
    *chars = ahead;
    Some(byte as u8)
}
