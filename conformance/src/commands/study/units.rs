//! Figures as people read them.

use indicatif::HumanCount;

/// `11,288`, `3.4` or `0.002`: decimals only where they matter.
pub fn keys(number: f64) -> String {
    if number >= 10.0 { HumanCount(number.round() as u64).to_string() } else { digits(number, 2) }
}

pub fn percent(share: f64) -> String {
    format!("{}%", digits(share * 100.0, 3))
}

/// The largest unit of time that this holds at least twice, as its milliseconds and its symbol.
pub fn time_unit(millis: f64) -> (f64, &'static str) {
    let units = [(86_400e3, "d"), (3600e3, "h"), (60e3, "min"), (1e3, "s")];
    units.into_iter().find(|&(size, _)| millis >= 2.0 * size).unwrap_or((1.0, "ms"))
}

/// `350 ms`, `11.3 s`, `2.5 min`.
pub fn time(millis: f64) -> String {
    let (size, symbol) = time_unit(millis);
    format!("{} {symbol}", digits(millis / size, 3))
}

/// The number with its decimals rounded to so many significant digits.
pub fn digits(number: f64, significant: i32) -> String {
    let scale =
        10f64.powi((significant - 1).saturating_sub(number.log10().floor() as i32).clamp(0, 9));
    ((number * scale).round() / scale).to_string()
}
