//! A command or an event written as one scalar, which YAML may quietly make shorter or longer.

use ttlsim_engine::Bytes;

use super::names::is_command;
use super::steps::Counter;
use super::tree::{Fault, Node, Source};
use super::words::split;
use super::yaml::Style;

/// The words of the scalar.
pub fn words(node: &Node, wanted: &str, source: &Source, i: Counter) -> Result<Vec<Bytes>, Fault> {
    let scalar = node.scalar(wanted)?;
    let (line, mut words, mut broken) = (i.bytes(scalar), Vec::new(), false);
    let result = split(&line, |at, word| {
        broken |= starts_later_line(&line, at);
        words.push(word.into());
    });
    let after = source.text[node.place + scalar.written.len()..].trim_start_matches([' ', '\t']);
    // People put a space after the `#` of a comment. Without one it was meant as an argument.
    if scalar.style == Style::Plain
        && after.starts_with('#')
        && (result.is_err() || !after.trim_start_matches('#').starts_with([' ', '\t']))
    {
        return Err(Fault::new(
            source.text.len() - after.len(),
            "YAML cuts the command short at this `#`: quote the whole command, or if this is a \
             comment, put a space after the `#`",
        ));
    }
    result.map_err(|why| node.fault(why))?;
    refuse_joined_lines(node, scalar.written.as_bytes(), scalar.style)?;
    if broken {
        return Err(node.fault("this has a line break between two words: a command is one line"));
    }
    Ok(words)
}

/// A quoted argument may span lines. Otherwise only `>` and quotes around the whole command ask
/// YAML to join lines, and even they must not join two commands.
fn refuse_joined_lines(node: &Node, written: &[u8], style: Style) -> Result<(), Fault> {
    if !written.contains(&b'\n') && !written.contains(&b'\r') {
        return Ok(());
    }
    let quote = usize::from(matches!(style, Style::SingleQuoted | Style::DoubleQuoted));
    let (inside, mut joined) = (&written[quote..written.len() - quote], None);
    let asked = !matches!(style, Style::Plain | Style::Literal);
    // YAML's own escapes can end this split early. The lines up to there are still checked.
    let _ = split(inside, |at, word| {
        if starts_later_line(inside, at) && (!asked || is_command(&word.into())) {
            joined.get_or_insert(node.place + quote + at);
        }
    });
    let advice = match asked {
        true => "or if this word is an argument, break the line elsewhere",
        false => "or write `>` before a long command that is wrapped",
    };
    joined.map_or(Ok(()), |place| {
        let cause = "YAML joins this line to the command above: give each step its own `-`";
        Err(Fault::new(place, format!("{cause}, {advice}")))
    })
}

/// Whether a line break stands between the word at this offset and an earlier word.
fn starts_later_line(text: &[u8], at: usize) -> bool {
    let end = text[..at].trim_ascii_end().len();
    end > 0 && text[end..at].iter().any(|byte| matches!(byte, b'\n' | b'\r'))
}
