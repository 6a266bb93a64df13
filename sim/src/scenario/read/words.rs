//! Splitting a command into words, by the quoting rules of `redis-cli`.

use std::slice::Iter;

use ttlsim_engine::Bytes;

/// The words of a line. In double quotes `\xHH`, `\n`, `\r`, `\t`, `\b` and `\a` are escapes and a
/// backslash protects any other character; in single quotes only `\'` is special.
pub fn words(line: &str) -> Result<Vec<Bytes>, String> {
    let mut words = Vec::new();
    split(line.as_bytes(), |_, word| words.push(word.into()))?;
    Ok(words)
}

/// Gives `each` every word of a line, and the offset at which it starts.
pub fn split(line: &[u8], mut each: impl FnMut(usize, &[u8])) -> Result<(), String> {
    let mut word = Vec::new();
    let mut rest = line.trim_ascii_start();
    while !rest.is_empty() {
        let bare = rest.iter().position(|&b| b.is_ascii_whitespace() || b == b'"' || b == b'\'');
        let (bare, after) = rest.split_at(bare.unwrap_or(rest.len()));
        if !bare.is_ascii() {
            refuse_lookalikes(&String::from_utf8_lossy(bare))?;
        }
        word.extend_from_slice(bare);
        let mut bytes = after.iter();
        if let Some(&quote @ (b'"' | b'\'')) = bytes.next() {
            read_quoted(&mut bytes, quote, &mut word)?;
            if bytes.next().is_some_and(|b| !b.is_ascii_whitespace()) {
                return Err(format!("a closing {} must be followed by a space", char::from(quote)));
            }
        }
        each(line.len() - rest.len(), &word);
        word.clear();
        rest = bytes.as_slice().trim_ascii_start();
    }
    Ok(())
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

fn read_quoted(bytes: &mut Iter<u8>, quote: u8, word: &mut Vec<u8>) -> Result<(), String> {
    let unclosed = || format!("the command has an unclosed quote ({})", char::from(quote));
    loop {
        word.push(match *bytes.next().ok_or_else(unclosed)? {
            byte if byte == quote => return Ok(()),
            b'\\' if quote == b'"' => match *bytes.next().ok_or_else(unclosed)? {
                b'x' => hex_digits(bytes).unwrap_or(b'x'),
                b'n' => b'\n',
                b'r' => b'\r',
                b't' => b'\t',
                b'b' => b'\x08',
                b'a' => b'\x07',
                other => other,
            },
            b'\\' if bytes.as_slice().starts_with(b"'") => *bytes.next().ok_or_else(unclosed)?,
            byte => byte,
        });
    }
}

/// Takes two hexadecimal digits, if that is what comes next.
fn hex_digits(bytes: &mut Iter<u8>) -> Option<u8> {
    let mut ahead = bytes.clone();
    let mut digit = || char::from(*ahead.next()?).to_digit(16);
    let byte = digit()? * 16 + digit()?;
    *bytes = ahead;
    Some(byte as u8)
}
