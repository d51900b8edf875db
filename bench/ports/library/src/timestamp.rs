//! The port of `timestamp.py`, which reads fixed positions and counts days from a table.

use crate::{Checked, Mistake, need};

const DAYS_BEFORE_MONTH: [i64; 13] = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365];
const DAYS_BEFORE_1970: i64 = 719_162;

fn digits(bytes: &[u8]) -> Checked<i64> {
    bytes.iter().try_fold(0, |sum, byte| {
        need(byte.is_ascii_digit(), "not a timestamp")?;
        Ok(sum * 10 + i64::from(byte - b'0'))
    })
}

fn is_leap(year: i64) -> bool {
    year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)
}

fn days(mistake: Mistake, year: i64, month: usize, day: i64) -> Checked<i64> {
    need(year > 0 && (1..=12).contains(&month), "bad date")?;
    let length = match month {
        2 => 28 + i64::from(if mistake == Mistake::CenturyLeap { year % 4 == 0 } else { is_leap(year) }),
        _ => DAYS_BEFORE_MONTH[month] - DAYS_BEFORE_MONTH[month - 1],
    };
    need((1..=length).contains(&day), "bad date")?;
    let past = year - 1;
    let leap_days = past / 4 - past / 100 + past / 400 + i64::from(month > 2 && is_leap(year));
    Ok(past * 365 + leap_days + DAYS_BEFORE_MONTH[month - 1] + day - 1 - DAYS_BEFORE_1970)
}

fn micros(mistake: Mistake, fraction: &[u8]) -> i64 {
    let push = |sum: u64, byte: &u8| sum.wrapping_mul(10).wrapping_add(u64::from(byte - b'0'));
    let count = fraction.len() as u32;
    let micros = if mistake == Mistake::LongFraction {
        let all = fraction.iter().fold(0, push);
        if count <= 6 { all * 10u64.pow(6 - count) } else { all / 10u64.wrapping_pow(count - 6) }
    } else {
        fraction.iter().take(6).fold(0, push) * 10u64.pow(6u32.saturating_sub(count))
    };
    micros as i64
}

fn offset(mistake: Mistake, zone: &[u8]) -> Checked<i64> {
    let (sign, hours, minutes) = match zone {
        [] | [b'Z'] => return Ok(0),
        [b'+', _, _, b':', _, _] => (1, digits(&zone[1..3])?, digits(&zone[4..])?),
        [b'-', _, _, b':', _, _] => (-1, digits(&zone[1..3])?, digits(&zone[4..])?),
        _ => return Err("not a timestamp"),
    };
    need(hours < 24 && minutes < 60, "bad offset")?;
    Ok(if mistake == Mistake::SignedHours {
        let hours = sign * hours;
        hours * 3600 + if hours < 0 { -minutes * 60 } else { minutes * 60 }
    } else {
        sign * (hours * 3600 + minutes * 60)
    })
}

pub fn parse_timestamp(mistake: Mistake, text: &str) -> Checked<i64> {
    let (head, rest) = text.as_bytes().split_first_chunk::<19>().ok_or("not a timestamp")?;
    let marks = [head[4], head[7], head[10], head[13], head[16]];
    need(matches!(marks, [b'-', b'-', b'T' | b' ', b':', b':']), "not a timestamp")?;
    let days = days(mistake, digits(&head[..4])?, digits(&head[5..7])? as usize, digits(&head[8..10])?)?;
    let (hour, minute, second) = (digits(&head[11..13])?, digits(&head[14..16])?, digits(&head[17..])?);
    need(hour < 24 && minute < 60 && second < 60, "bad time")?;
    let (micros, zone) = match rest {
        [b'.', tail @ ..] => {
            let (fraction, zone) = tail.split_at(tail.iter().take_while(|it| it.is_ascii_digit()).count());
            need(!fraction.is_empty(), "not a timestamp")?;
            (micros(mistake, fraction), zone)
        }
        _ => (0, rest),
    };
    let seconds = days * 86_400 + hour * 3600 + minute * 60 + second - offset(mistake, zone)?;
    Ok((seconds * 1_000_000).wrapping_add(micros))
}
