//! Dates, times, lengths of time and zones, within the ranges that `datetime` allows.

use std::ops::RangeInclusive;

use crate::value::{Date, Time, TimeDelta, Zone};

const SECOND: i128 = 1_000_000;
const DAY: i128 = 86_400 * SECOND;
const MAX_DAYS: i64 = 999_999_999;

fn within<T: TryFrom<i64>>(number: i64, range: RangeInclusive<i64>, what: &str) -> Result<T, String> {
    let fitted = T::try_from(number).ok().filter(|_| range.contains(&number));
    fitted.ok_or_else(|| format!("the {what} must be from {} to {}", range.start(), range.end()))
}

fn days_in_month(year: u16, month: u8) -> i64 {
    match month {
        2 if year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400)) => 29,
        2 => 28,
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

impl Date {
    /// The date, if there is such a day.
    pub fn new([year, month, day]: [i64; 3]) -> Result<Self, String> {
        let (year, month) = (within(year, 1..=9999, "year")?, within(month, 1..=12, "month")?);
        Ok(Self { year, month, day: within(day, 1..=days_in_month(year, month), "day")? })
    }

    /// The microseconds from the start of the calendar to the start of this day.
    pub(in crate::value) fn total_microseconds(self) -> i128 {
        let years = i64::from(self.year) - 1;
        let in_months: i64 = (1..self.month).map(|month| days_in_month(self.year, month)).sum();
        let days = years * 365 + years / 4 - years / 100 + years / 400 + in_months + i64::from(self.day) - 1;
        i128::from(days) * DAY
    }
}

impl Time {
    /// The time, if each part is in its range.
    pub fn new(
        [hour, minute, second, microsecond, fold]: [i64; 5],
        zone: Option<Zone>,
    ) -> Result<Self, String> {
        if let Some(offset) = zone.as_ref().and_then(Zone::offset)
            && offset.total_microseconds().abs() >= DAY
        {
            return Err("a time zone's offset must be less than a day".to_owned());
        }
        Ok(Self {
            hour: within(hour, 0..=23, "hour")?,
            minute: within(minute, 0..=59, "minute")?,
            second: within(second, 0..=59, "second")?,
            microsecond: within(microsecond, 0..=999_999, "microsecond")?,
            fold: within::<u8>(fold, 0..=1, "fold")? == 1,
            zone,
        })
    }

    /// The microseconds since midnight on its own clock.
    pub(in crate::value) fn total_microseconds(&self) -> i128 {
        let seconds = (i128::from(self.hour) * 60 + i128::from(self.minute)) * 60 + i128::from(self.second);
        seconds * SECOND + i128::from(self.microsecond)
    }
}

impl TimeDelta {
    /// The sum of these parts, which may have any sign and size.
    pub fn new([days, seconds, microseconds]: [i64; 3]) -> Result<Self, String> {
        Self::from_microseconds(
            i128::from(days) * DAY + i128::from(seconds) * SECOND + i128::from(microseconds),
        )
    }

    /// The length of so many microseconds, if Python can hold it.
    pub fn from_microseconds(total: i128) -> Result<Self, String> {
        let days = i64::try_from(total.div_euclid(DAY)).unwrap_or(i64::MAX);
        Ok(Self {
            days: within(days, -MAX_DAYS..=MAX_DAYS, "days of a timedelta")?,
            seconds: (total.rem_euclid(DAY) / SECOND) as u32,
            microseconds: total.rem_euclid(SECOND) as u32,
        })
    }

    /// Its whole length.
    pub fn total_microseconds(self) -> i128 {
        i128::from(self.days) * DAY + i128::from(self.seconds) * SECOND + i128::from(self.microseconds)
    }
}
