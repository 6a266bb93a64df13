//! `cjson.decode`. It takes more than JSON, such as `0x10` and `nan`, and scripts see its errors.

use mlua::{Error, Result, Value};

use crate::numbers::parse_double;
use crate::script::args::Args;

/// Each letter that can follow a backslash, with the byte that it stands for.
pub const ESCAPES: [(u8, u8); 8] = [
    (b'"', b'"'),
    (b'\\', b'\\'),
    (b'/', b'/'),
    (b'b', 8),
    (b'f', 12),
    (b'n', b'\n'),
    (b'r', b'\r'),
    (b't', b'\t'),
];

enum Token {
    /// One of `{}[]:,`.
    Mark(u8),
    Scalar(Value),
    End,
    Invalid(&'static str),
}

struct Decoder<'a> {
    args: &'a Args<'a>,
    text: &'a [u8],
    at: usize,
    /// Where the last token starts, or where it went wrong.
    token_at: usize,
}

pub fn document(args: &Args) -> Result<Value> {
    let text = args.string(1)?;
    let text = text.as_bytes();
    if text.len() >= 2 && text[..2].contains(&0) {
        return Err(args.fail("JSON parser does not support UTF-16 or UTF-32"));
    }
    let mut decoder = Decoder { args, text: &text, at: 0, token_at: 0 };
    let first = decoder.token()?;
    let value = decoder.value(first, 0)?;
    match decoder.token()? {
        Token::End => Ok(value),
        other => Err(decoder.expected("the end", &other)),
    }
}

impl Decoder<'_> {
    fn expected(&self, wanted: &str, found: &Token) -> Error {
        let found = match found {
            Token::Mark(b'{') => "T_OBJ_BEGIN",
            Token::Mark(b'}') => "T_OBJ_END",
            Token::Mark(b'[') => "T_ARR_BEGIN",
            Token::Mark(b']') => "T_ARR_END",
            Token::Mark(b':') => "T_COLON",
            Token::Mark(_) => "T_COMMA",
            Token::Scalar(Value::String(_)) => "T_STRING",
            Token::Scalar(Value::Number(_)) => "T_NUMBER",
            Token::Scalar(Value::Boolean(_)) => "T_BOOLEAN",
            Token::Scalar(_) => "T_NULL",
            Token::End => "T_END",
            Token::Invalid(why) => why,
        };
        self.args
            .fail(format!("Expected {wanted} but found {found} at character {}", self.token_at + 1))
    }

    fn value(&mut self, first: Token, depth: usize) -> Result<Value> {
        let (close, ending) = match first {
            Token::Scalar(value) => return Ok(value),
            Token::Mark(b'[') => (b']', "comma or array end"),
            Token::Mark(b'{') => (b'}', "comma or object end"),
            other => return Err(self.expected("value", &other)),
        };
        self.args.run.check_depth(depth + 1)?;
        let (table, mut token) = (self.args.lua.create_table()?, self.token()?);
        if matches!(token, Token::Mark(mark) if mark == close) {
            return Ok(Value::Table(table));
        }
        for index in 1.. {
            let mut key = Value::Integer(index);
            if close == b'}' {
                (key, token) = (self.key(token)?, self.token()?);
            }
            table.raw_set(key, self.value(token, depth + 1)?)?;
            token = match self.token()? {
                Token::Mark(b',') => self.token()?,
                Token::Mark(mark) if mark == close => break,
                other => return Err(self.expected(ending, &other)),
            };
        }
        Ok(Value::Table(table))
    }

    /// Checks an object's key, and takes the colon after it.
    fn key(&mut self, token: Token) -> Result<Value> {
        let Token::Scalar(key @ Value::String(_)) = token else {
            return Err(self.expected("object key string", &token));
        };
        match self.token()? {
            Token::Mark(b':') => Ok(key),
            other => Err(self.expected("colon", &other)),
        }
    }

    fn token(&mut self) -> Result<Token> {
        self.at += self.text[self.at..].iter().take_while(|byte| b" \t\r\n".contains(byte)).count();
        self.token_at = self.at;
        let rest = &self.text[self.at..];
        let is_word = |word: &[u8]| rest.get(..3).is_some_and(|it| it.eq_ignore_ascii_case(word));
        let (len, token) = match rest {
            [] | [0, ..] => (0, Token::End),
            [mark @ (b'{' | b'}' | b'[' | b']' | b':' | b','), ..] => (1, Token::Mark(*mark)),
            [b'"', ..] => return self.string(),
            _ if rest.starts_with(b"true") => (4, Token::Scalar(Value::Boolean(true))),
            _ if rest.starts_with(b"false") => (5, Token::Scalar(Value::Boolean(false))),
            _ if rest.starts_with(b"null") => (4, Token::Scalar(Value::NULL)),
            [first, ..]
                if b"+-0123456789".contains(first) || is_word(b"inf") || is_word(b"nan") =>
            {
                let number =
                    leading_number(rest).map(|(len, it)| (len, Token::Scalar(Value::Number(it))));
                number.unwrap_or((0, Token::Invalid("invalid number")))
            }
            _ => (0, Token::Invalid("invalid token")),
        };
        self.at += len;
        Ok(token)
    }

    fn string(&mut self) -> Result<Token> {
        let mut bytes = Vec::new();
        self.at += 1;
        let why = loop {
            match self.text[self.at..] {
                [] | [0, ..] => break "unexpected end of string",
                [b'"', ..] => {
                    self.at += 1;
                    return Ok(Token::Scalar(Value::String(self.args.lua.create_string(bytes)?)));
                }
                [b'\\', b'u', ..] => {
                    let Some(character) = self.unicode_escape() else {
                        break "invalid unicode escape code";
                    };
                    bytes.extend(character.encode_utf8(&mut [0; 4]).bytes());
                    self.at += 6 * character.len_utf16();
                }
                [b'\\', ref rest @ ..] => {
                    let escape = ESCAPES.iter().find(|(letter, _)| Some(letter) == rest.first());
                    let Some(&(_, byte)) = escape else { break "invalid escape code" };
                    bytes.push(byte);
                    self.at += 2;
                }
                [byte, ..] => {
                    bytes.push(byte);
                    self.at += 1;
                }
            }
        };
        self.token_at = self.at;
        Ok(Token::Invalid(why))
    }

    /// The character of a `\uXXXX`, or of two that are a surrogate pair.
    fn unicode_escape(&self) -> Option<char> {
        let units = self.text[self.at..].as_chunks::<6>().0.iter().map_while(|escape| {
            let mut digits = escape.strip_prefix(b"\\u")?.iter();
            digits.try_fold(0, |unit, &digit| {
                Some(unit << 4 | char::from(digit).to_digit(16)? as u16)
            })
        });
        char::decode_utf16(units).next()?.ok()
    }
}

/// The longest prefix that `strtod` reads, as its length and value.
fn leading_number(text: &[u8]) -> Option<(usize, f64)> {
    /// How many characters after a number are given back. More could take quadratic time.
    const MOST_EXCESS: usize = 32;
    let is_in_number = |byte: &&u8| byte.is_ascii_alphanumeric() || b"+-.".contains(byte);
    let most = text.iter().take_while(is_in_number).count();
    (1..=most).rev().take(MOST_EXCESS).find_map(|len| {
        let plain = str::from_utf8(&text[..len]).ok()?.parse().ok();
        Some((len, plain.or_else(|| Some(parse_double(&text[..len])?.0))?))
    })
}
