//! The figure for a port's speed, and the lines that say where it costs far more than the oracle.

use super::{WARNING, put, thousands};
use crate::report::{Cost, Leak, Scaling, SizeUnit, Slowdown};

/// Python's allocator for small objects hides those from the count of bytes. So below this, references say more.
const FEW_BYTES: f64 = 512.0;

/// The text in the column `speed`.
pub fn speed(cost: &Cost) -> String {
    match cost.speed {
        _ if cost.is_debug_build => "debug".to_owned(),
        Some(speed) => format!("{}×", figure(speed)),
        None => String::new(),
    }
}

/// The line that stands for that column where there is no table.
pub fn speed_line(cost: &Cost) -> String {
    cost.speed.map(|_| format!("speed   {} the oracle's\n", speed(cost))).unwrap_or_default()
}

pub fn lines<'a>(costs: impl Iterator<Item = &'a Cost> + Clone) -> String {
    let mut out = String::new();
    for slowdown in costs.clone().filter_map(|cost| cost.slower.as_ref()) {
        put!(out, "{WARNING}slower{WARNING:#}  {}", of_slowdown(slowdown));
    }
    for leak in costs.clone().filter_map(|cost| cost.leaks.as_ref()) {
        put!(out, "{WARNING}leaks{WARNING:#}   {}", of_leak(leak));
    }
    if costs.into_iter().any(|cost| cost.is_debug_build) {
        put!(out, "a debug build gets no figure for speed; build with --release for one");
    }
    out
}

fn of_slowdown(Slowdown { input, factor, growth }: &Slowdown) -> String {
    let time = format!("takes {}× as long as the oracle", figure(*factor));
    let Some(Scaling { size, unit, exponent }) = *growth else { return format!("{input} {time}") };
    let size = thousands(size as u64);
    let size = match unit {
        SizeUnit::Items => format!(" of {size} items"),
        SizeUnit::Characters => format!(" of {size} characters"),
        SizeUnit::Bytes => format!(" of {size} bytes"),
        SizeUnit::Steps => format!(" of {size} steps"),
        SizeUnit::Value => format!(" with n = {size}"),
    };
    let growth = match exponent {
        ..0.5 => "hardly grows",
        ..1.5 => "grows as n",
        ..2.5 => "grows as n²",
        ..3.5 => "grows as n³",
        _ => "grows faster than n³",
    };
    format!("{input}{size} {time}, and {growth}")
}

fn of_leak(Leak { input, bytes, references, calls }: &Leak) -> String {
    let kept = match (bytes.unwrap_or(0.0), references) {
        (..FEW_BYTES, Some(references)) => match whole(*references).as_str() {
            "1" => "1 Python reference".to_owned(),
            count => format!("{count} Python references"),
        },
        (bytes @ ..1e3, _) => format!("{} bytes", whole(bytes)),
        (bytes @ ..1e6, _) => format!("{} KB", whole(bytes / 1e3)),
        (bytes, _) => format!("{} MB", whole(bytes / 1e6)),
    };
    format!("{input} keeps {kept} on each of {} calls, and the oracle keeps nothing", thousands(*calls))
}

/// Two significant digits, which is as many as repeat from run to run.
fn figure(number: f64) -> String {
    let rounded: f64 = format!("{number:.1e}").parse().unwrap_or(number);
    match 1 - rounded.log10().floor() as i32 {
        decimals @ 1..10 => format!("{rounded:.*}", decimals as usize),
        _ => thousands(rounded as u64),
    }
}

/// The same without a final `.0`.
fn whole(number: f64) -> String {
    figure(number).trim_end_matches(".0").to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::plain;

    #[test]
    fn a_figure_has_two_digits() {
        let figures = [0.00476, 0.5, 0.996, 2.14, 9.97, 14.4, 213.0, 12_345.0].map(figure);
        assert_eq!(figures, ["0.0048", "0.50", "1.0", "2.1", "10", "14", "210", "12,000"]);
    }

    #[test]
    fn each_line_says_what_was_measured() {
        let growth = Some(Scaling { size: 4096, unit: SizeUnit::Items, exponent: 1.9 });
        let slower = Some(Slowdown { input: "f([0, 1, ...])".into(), factor: 212.0, growth });
        let leak =
            |bytes, references| Some(Leak { input: "f('a')".into(), bytes, references, calls: 12_288 });
        let costs = [
            Cost { leaks: leak(Some(2048.0), Some(1.0)), ..Cost::default() },
            Cost { slower, leaks: leak(Some(8.0), Some(1.0)), ..Cost::default() },
        ];
        assert_eq!(
            plain(&lines(costs.iter())),
            "slower  f([0, 1, ...]) of 4,096 items takes 210× as long as the oracle, and grows as n²\n\
             leaks   f('a') keeps 2 KB on each of 12,288 calls, and the oracle keeps nothing\n\
             leaks   f('a') keeps 1 Python reference on each of 12,288 calls, and the oracle keeps nothing\n"
        );
    }

    #[test]
    fn a_port_that_costs_little_gets_no_line_and_no_such_key() {
        let cost = Cost { speed: Some(0.3), ..Cost::default() };
        assert_eq!(lines([&cost].into_iter()), "");
        assert_eq!(serde_json::to_string(&cost).unwrap(), r#"{"speed":0.3,"is_debug_build":false}"#);
    }
}
