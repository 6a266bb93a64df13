//! Durations as people write them.

use ttlsim_engine::Span;

use super::tree::brief;

/// Reads `1500ms`, `1.5s`, `1h 30m` or `-2h`, in whole milliseconds.
pub fn duration(text: &str) -> Result<Span, String> {
    let shown = brief(text);
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    if unsigned.parse::<f64>().is_ok_and(f64::is_finite) {
        return Err(format!("the duration `{shown}` needs a unit: `{shown}ms` or `{shown}s`"));
    }
    if unsigned.split(|c: char| !c.is_alphabetic()).any(|unit| unit == "M") {
        return Err(format!(
            "the `M` of `{shown}` could be minutes or months: write `m` or `months`"
        ));
    }
    let length = humantime::parse_duration(unsigned)
        .map_err(|why| format!("`{shown}` is not a duration such as `1500ms` or `2h`: {why}"))?;
    if length.subsec_nanos() % 1_000_000 != 0 {
        return Err(format!("`{shown}` is finer than the millisecond that clocks here count in"));
    }
    let millis = i64::try_from(length.as_millis()).map_err(|_| format!("`{shown}` is too long"))?;
    Ok(Span::millis(if text.starts_with('-') { -millis } else { millis }))
}
