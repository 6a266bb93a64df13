//! Numbers as a server reads and prints them, which is as C does.

use rustc_apfloat::ieee::{Double, X87DoubleExtended};
use rustc_apfloat::{Float, Round, Status};

use crate::Bytes;
use crate::errors::{self, Fallible};

/// An integer in its one plain spelling: no `+`, no leading zero, no `-0`.
#[inline]
pub(crate) fn parse_int(word: &[u8]) -> Option<i64> {
    match word {
        [b'0'] => Some(0),
        [b'1'..=b'9', ..] | [b'-', b'1'..=b'9', ..] => str::from_utf8(word).ok()?.parse().ok(),
        _ => None,
    }
}

#[inline]
pub(crate) fn int(word: &[u8]) -> Fallible<i64> {
    parse_int(word).ok_or_else(errors::not_an_integer)
}

/// What `strtod` and `strtold` make of a whole word, and whether it was in range. Never NaN.
fn parse_c_float<F: Float>(word: &[u8]) -> Option<(F, bool)> {
    let text = str::from_utf8(word).ok()?.to_ascii_lowercase();
    let digits = text.strip_prefix(['+', '-']).unwrap_or(&text);
    let text = match digits {
        "inf" | "infinity" if text.starts_with('-') => return Some((-F::INFINITY, true)),
        "inf" | "infinity" => return Some((F::INFINITY, true)),
        _ if digits.starts_with("0x") && !digits.contains('p') => text + "p0",
        _ if digits.starts_with("0x") || text.parse().is_ok_and(|x: f64| !x.is_nan()) => text,
        _ => return None,
    };
    let parsed = F::from_str_r(&text, Round::NearestTiesToEven).ok()?;
    let vanished = parsed.status.contains(Status::UNDERFLOW) && parsed.value.is_zero();
    Some((parsed.value, !vanished && !parsed.value.is_infinite()))
}

/// A double, and whether it was in range.
pub(crate) fn parse_double(word: &[u8]) -> Option<(f64, bool)> {
    match str::from_utf8(word).ok()?.parse::<f64>() {
        Ok(number) if number.is_normal() => Some((number, true)),
        _ => parse_c_float::<Double>(word).map(|(x, ok)| (f64::from_bits(x.to_bits() as u64), ok)),
    }
}

/// A double as bare `strtod` reads it: blanks may lead, an empty word is 0, and overflow is
/// infinite.
pub(crate) fn parse_lax_double(word: &[u8]) -> Option<f64> {
    match errors::until_nul(word) {
        [] => Some(0.0),
        word => parse_double(word.trim_ascii_start()).map(|(number, _)| number),
    }
}

/// Whether a number is hexadecimal or starts with a blank, which only `strtod` itself accepts.
pub(crate) fn is_oddly_spelt(word: &[u8]) -> bool {
    word.first().is_some_and(u8::is_ascii_whitespace)
        || word.iter().any(|byte| matches!(byte, b'x' | b'X'))
}

/// The significant digits of a finite number in Rust's `e` format, and its exponent.
fn digits_and_exponent(scientific: &str) -> (String, i32) {
    let (mantissa, exponent) = scientific.split_once('e').expect("the number is finite");
    let digits = mantissa.replace('.', "").trim_end_matches('0').to_owned();
    (digits, exponent.parse().expect("an exponent is an integer"))
}

/// A score as it is printed: by `%.17g`, or else with the fewest digits that read back.
pub(crate) fn format_double(number: f64, seventeen_digits: bool) -> Bytes {
    let size = number.abs();
    let whole_limit = if seventeen_digits { 1e17 } else { 2f64.powi(62) };
    if size.is_infinite() || (size.fract() == 0.0 && size <= whole_limit && size != 1e17) {
        return format!("{number:.0}").into();
    }
    let scientific = if seventeen_digits { format!("{size:.16e}") } else { format!("{size:e}") };
    let (digits, exponent) = digits_and_exponent(&scientific);
    let decimals = digits.len() as i32 - 1 - exponent;
    let plain = match decimals {
        _ if seventeen_digits => (-4..17).contains(&exponent),
        ..=0 => decimals > -8 || size <= whole_limit,
        _ => decimals < 7 || exponent.abs() < 4,
    };
    let sign = if number < 0.0 { "-" } else { "" };
    let zeros = |count: i32| "0".repeat(count as usize);
    let text = if !plain {
        let (first, rest) = digits.split_at(1);
        let point = if rest.is_empty() { "" } else { "." };
        let width = if seventeen_digits { 3 } else { 2 };
        format!("{sign}{first}{point}{rest}e{exponent:+0width$}")
    } else if decimals <= 0 {
        format!("{sign}{digits}{}", zeros(-decimals))
    } else if exponent < 0 {
        format!("{sign}0.{}{digits}", zeros(-exponent - 1))
    } else {
        let (whole, fraction) = digits.split_at(exponent as usize + 1);
        format!("{sign}{whole}.{fraction}")
    };
    text.into()
}

/// The 80-bit `long double` of x86-64, in which `INCRBYFLOAT` and its variants add.
pub(crate) type LongDouble = X87DoubleExtended;

pub(crate) fn parse_long_double(word: &[u8]) -> Option<LongDouble> {
    const LONGEST: usize = 5 * 1024 - 1;
    let (number, in_range) = (word.len() <= LONGEST).then(|| parse_c_float(word))??;
    in_range.then_some(number)
}

pub(crate) fn long_double(word: &[u8]) -> Fallible<LongDouble> {
    parse_long_double(word).ok_or_else(errors::not_a_float)
}

/// The sum, which must be finite.
pub(crate) fn add_long_doubles(left: LongDouble, right: LongDouble) -> Fallible<LongDouble> {
    let sum = Some((left + right).value).filter(|sum| sum.is_finite());
    sum.ok_or_else(|| errors::err("increment would produce NaN or Infinity"))
}

/// A finite number by `%.17Lf`, without trailing zeros.
pub(crate) fn format_long_double(number: LongDouble) -> Bytes {
    const UNIT: u128 = 10u128.pow(17);
    let bits = number.abs().to_bits();
    let (mantissa, shift) = (u128::from(bits as u64), 16383 + 63 - (bits >> 64) as i32);
    if shift <= 0 {
        // A whole number of up to 4,933 digits. This width and precision ask for all of them.
        return format!("{number:5000.5000}").into();
    }
    let (scaled, shift) = (mantissa * UNIT, shift.min(127));
    let to_even = scaled >> shift & 1;
    let units = (scaled + (1 << (shift - 1)) - 1 + to_even) >> shift;
    let sign = if number.is_negative() && units > 0 { "-" } else { "" };
    let text = format!("{sign}{}.{:017}", units / UNIT, units % UNIT);
    text.trim_end_matches('0').trim_end_matches('.').into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sums_have_the_digits_of_a_long_double() {
        for (left, right, sum) in [
            ("0.1", "0.2", "0.3"),
            ("10.50", "-0x10", "-5.5"),
            ("5000.1", "0", "5000.10000000000000009"),
            ("1e30", "1", "1000000000000000000024696061952"),
            ("-1e-30", "0", "0"),
        ] {
            let [left, right] = [left, right].map(|word| long_double(word.as_bytes()).unwrap());
            assert_eq!(format_long_double(add_long_doubles(left, right).unwrap()), sum.into());
        }
    }

    #[test]
    fn scores_are_printed_both_ways() {
        for (score, shortest, seventeen) in [
            (0.1, "0.1", "0.10000000000000001"),
            (-3.0, "-3", "-3"),
            (1e17, "100000000000000000", "1e+17"),
            (1e30, "1e+30", "1e+30"),
            (1e-7, "1e-7", "9.9999999999999995e-08"),
            (f64::NEG_INFINITY, "-inf", "-inf"),
        ] {
            assert_eq!(format_double(score, false), shortest.into());
            assert_eq!(format_double(score, true), seventeen.into());
        }
    }
}
