use std::sync::LazyLock;

use regex::Regex;

/// The length of a duration as Go writes it.
pub fn go_duration_seconds(text: &str) -> Option<f64> {
    static PART: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^([0-9]+\.?[0-9]*|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h)").expect("a valid pattern"));
    let sign = if text.starts_with('-') { -1.0 } else { 1.0 };
    let mut rest = text.strip_prefix(['-', '+']).unwrap_or(text);
    if rest == "0" {
        return Some(0.0);
    }
    let mut seconds = 0.0;
    loop {
        let (whole, [amount, unit]) = PART.captures(rest)?.extract();
        let unit = match unit {
            "h" => 3600.0,
            "m" => 60.0,
            "s" => 1.0,
            "ms" => 1e-3,
            "ns" => 1e-9,
            _ => 1e-6,
        };
        seconds += amount.parse::<f64>().ok()? * unit;
        rest = &rest[whole.len()..];
        if rest.is_empty() {
            // Go counts nanoseconds in 64 bits.
            return Some(sign * seconds).filter(|_| seconds < 9.223e9);
        }
    }
}
