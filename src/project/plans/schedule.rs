//! A cron pattern in a time zone.

use chrono::{DateTime, SubsecRound, TimeDelta, Utc};
use chrono_tz::Tz;
use croner::Cron;
use croner::parser::{CronParser, FixedTimeRule, Year};

/// A time that passed longer ago than this, while the server was down, is not made up for.
const GRACE: TimeDelta = TimeDelta::hours(6);

#[derive(Debug, Clone)]
pub struct Schedule {
    cron: Cron,
    pub zone: Tz,
}

impl Schedule {
    pub fn new(pattern: &str, zone: Tz) -> Result<Self, String> {
        // With this rule `30 2,14 * * *`, like `30 2 * * *`, runs once on a night when the clocks change.
        let parser = CronParser::builder().year(Year::Disallowed).fixed_time_rule(FixedTimeRule::NoWildcard).build();
        let schedule = Self { cron: parser.parse(pattern).map_err(|error| error.to_string())?, zone };
        schedule.next_after(DateTime::UNIX_EPOCH).ok_or("no such day ever comes")?;
        Ok(schedule)
    }

    /// Takes back what it displays as.
    pub fn displayed(text: &str) -> Option<Self> {
        let (pattern, zone) = text.rsplit_once(' ')?;
        Self::new(pattern, zone.parse().ok()?).ok()
    }

    pub fn next_after(&self, time: DateTime<Utc>) -> Option<DateTime<Utc>> {
        let local = time.trunc_subsecs(0).with_timezone(&self.zone);
        self.cron.find_next_occurrence(&local, false).ok().map(|next| next.to_utc())
    }

    pub fn times_after(&self, time: DateTime<Utc>) -> impl Iterator<Item = DateTime<Utc>> {
        std::iter::successors(self.next_after(time), |last| self.next_after(*last))
    }

    /// Whether a time has come since `handled`, and not long ago.
    pub fn is_due(&self, handled: DateTime<Utc>, now: DateTime<Utc>) -> bool {
        self.next_after(handled.max(now - GRACE)).is_some_and(|next| next <= now)
    }

    /// In English.
    pub fn describe(&self) -> String {
        let words = self.cron.describe().replace("Monday, Tuesday, Wednesday, Thursday, and Friday", "weekdays");
        format!("{} ({})", words.trim_end_matches('.'), self.zone)
    }
}

impl std::fmt::Display for Schedule {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.cron.as_str(), self.zone)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// The times at which a scheduler that looks every `step` starts a run, in the 20 hours from `start`.
    fn starts(pattern: &str, zone: Tz, start: &str, step: TimeDelta) -> Vec<DateTime<Utc>> {
        let (schedule, start) = (Schedule::new(pattern, zone).unwrap(), start.parse::<DateTime<Utc>>().unwrap());
        let (mut started, mut now) = (vec![start], start);
        while now < start + TimeDelta::hours(20) {
            now += step;
            if schedule.is_due(started[started.len() - 1], now) {
                started.push(now);
            }
        }
        started.split_off(1)
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_time_in_a_missing_or_repeated_hour_runs_once(minute in 0..60, step in 200_000..4_000_000i64) {
            for (zone, hours, evening) in [
                (Tz::Europe__Berlin, "2", "2027-03-27T20:00:00Z"),
                (Tz::Europe__Berlin, "2", "2027-10-30T20:00:00Z"),
                (Tz::Europe__Berlin, "2,19", "2027-03-27T20:00:00Z"),
                (Tz::Europe__Berlin, "2,19", "2027-10-30T19:00:00Z"),
                (Tz::America__New_York, "2", "2027-03-14T01:00:00Z"),
                (Tz::America__New_York, "1", "2027-11-07T01:00:00Z"),
            ] {
                let pattern = format!("{minute} {hours} * * *");
                let mut started = starts(&pattern, zone, evening, TimeDelta::milliseconds(step));
                started.retain(|time| chrono::Timelike::hour(&time.with_timezone(&zone)) < 12);
                prop_assert_eq!(started.len(), 1, "{} from {}", pattern, evening);
            }
        }
    }

    #[test]
    fn half_past_two_runs_when_the_gap_ends_and_in_the_first_of_two_hours() {
        let at = |evening| starts("30 2 * * *", Tz::Europe__Berlin, evening, TimeDelta::minutes(5))[0].to_string();
        assert_eq!(at("2027-03-27T20:00:00Z"), "2027-03-28 01:00:00 UTC");
        assert_eq!(at("2027-10-30T20:00:00Z"), "2027-10-31 00:30:00 UTC");
    }

    #[test]
    fn only_a_recent_time_is_made_up_for() {
        let (schedule, time) = (Schedule::new("0 2 * * *", Tz::UTC).unwrap(), |text: &str| text.parse().unwrap());
        assert!(schedule.is_due(time("2027-01-01T00:00:00Z"), time("2027-01-09T07:00:00Z")));
        assert!(!schedule.is_due(time("2027-01-01T00:00:00Z"), time("2027-01-09T09:00:00Z")));
    }
}
