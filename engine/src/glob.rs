//! The patterns of `KEYS`, `SCAN` and `PSUBSCRIBE`.

/// Whether the text matches a pattern of `*`, `?`, `[a-z]`, `[^a]` and `\` escapes, as a server
/// reads it: an unclosed class ends with the pattern, and only `*` alone matches the empty text.
pub fn glob_matches(pattern: &[u8], text: &[u8]) -> bool {
    if text.is_empty() {
        return matches!(pattern, b"" | b"*");
    }
    let (mut pattern, mut text) = (pattern, text);
    // Only the last star ever needs to swallow more, which keeps the time quadratic at worst.
    let mut last_star = None;
    loop {
        if let [b'*', rest @ ..] = pattern {
            (pattern, last_star) = (rest, Some((rest, text)));
            continue;
        }
        let Some((&byte, unread)) = text.split_first() else { return pattern.is_empty() };
        match (after_matching(pattern, byte), last_star) {
            (Some(rest), _) => (pattern, text) = (rest, unread),
            (None, Some((after_star, [_, unswallowed @ ..]))) => {
                (pattern, text) = (after_star, unswallowed);
                last_star = Some((pattern, text));
            }
            (None, _) => return false,
        }
    }
}

/// The rest of the pattern, if its first item matches the byte.
fn after_matching(pattern: &[u8], byte: u8) -> Option<&[u8]> {
    let (matched, rest) = match pattern {
        [] => return None,
        [b'?', rest @ ..] => (true, rest),
        [b'[', b'^', class @ ..] => {
            let (found, rest) = in_class(class, byte);
            (!found, rest)
        }
        [b'[', class @ ..] => in_class(class, byte),
        [b'\\', literal, rest @ ..] | [literal, rest @ ..] => (*literal == byte, rest),
    };
    matched.then_some(rest)
}

fn in_class(mut class: &[u8], byte: u8) -> (bool, &[u8]) {
    let mut found = false;
    loop {
        let (from, to, rest) = match class {
            [] => return (found, class),
            [b'\\', literal, rest @ ..] => (literal, literal, rest),
            [b']', rest @ ..] => return (found, rest),
            [from, b'-', to, rest @ ..] => (from, to, rest),
            [literal, rest @ ..] => (literal, literal, rest),
        };
        // A server compares C chars, which are signed.
        let (from, to) = (from.cast_signed(), to.cast_signed());
        found |= (from.min(to)..=from.max(to)).contains(&byte.cast_signed());
        class = rest;
    }
}

#[cfg(test)]
mod tests {
    use super::glob_matches;

    #[test]
    fn patterns_read_as_on_a_server() {
        for (pattern, matching, other) in [
            ("h?llo", "hello", "hllo"),
            ("*a*b", "xaxbab", "xaxba"),
            ("[^a-c]", "d", "b"),
            ("[c-a]x", "bx", "dx"),
            (r"\*[\]]", "*]", "a]"),
            ("[ab", "b", "[ab"),
            ("a\\", "a\\", "a"),
            ("a**", "a", ""),
        ] {
            assert!(glob_matches(pattern.as_bytes(), matching.as_bytes()), "{pattern}");
            assert!(!glob_matches(pattern.as_bytes(), other.as_bytes()), "{pattern}");
        }
    }
}
