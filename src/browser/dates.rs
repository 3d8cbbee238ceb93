//! Dates and times as people write them, for inputs that take only their own form.

use chrono::{NaiveDate, NaiveTime};

const DAYS: &[&str] = &["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d %B %Y", "%B %d %Y", "%d-%b-%Y"];
const TIMES: &[&str] = &["%H:%M", "%H:%M:%S", "%I:%M %p", "%I:%M:%S %p"];

/// The value for an input of this type. The error says how to write it.
pub fn as_value(kind: &str, written: &str) -> Result<String, &'static str> {
    let text = written.trim().replace(',', "");
    match kind {
        _ if text.is_empty() => Ok(text),
        "date" => day(&text).map(|day| day.to_string()).ok_or("2027-01-31 or 31 Jan 2027"),
        "time" => time(&text).ok_or("14:30 or 2:30 PM"),
        "month" => (day(&format!("{text}-01")).or_else(|| day(&format!("1 {text}"))))
            .map(|day| day.format("%Y-%m").to_string())
            .ok_or("2027-01 or January 2027"),
        "datetime-local" => (text.match_indices([' ', 'T']))
            .find_map(|(at, _)| Some(format!("{}T{}", day(&text[..at])?, time(&text[at + 1..])?)))
            .ok_or("2027-01-31 14:30"),
        _ => Ok(written.to_owned()),
    }
}

/// `01/02/2027` is no day, since it could be either of two.
fn day(text: &str) -> Option<NaiveDate> {
    let read = |form: &&str| {
        NaiveDate::parse_from_str(text, form).ok().filter(|day| text.contains(&day.format("%Y").to_string()))
    };
    DAYS.iter().find_map(read).or_else(|| match (read(&"%d/%m/%Y"), read(&"%m/%d/%Y")) {
        (Some(one), Some(other)) if one != other => None,
        (one, other) => one.or(other),
    })
}

fn time(text: &str) -> Option<String> {
    let time = TIMES.iter().find_map(|form| NaiveTime::parse_from_str(text, form).ok())?.to_string();
    Some(time.strip_suffix(":00").unwrap_or(&time).to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_day_is_never_taken_for_another(number in 700_000..760_000, noise in "\\PC{0,20}") {
            let day = NaiveDate::from_num_days_from_ce_opt(number).unwrap();
            for form in DAYS.iter().chain(&["%d/%m/%Y", "%m/%d/%Y", "%-d.%-m.%y", "%y-%m-%d"]) {
                let read = as_value("date", &day.format(form).to_string());
                prop_assert!(read.as_ref().map_or(!DAYS.contains(form), |read| *read == day.to_string()), "{form} {read:?}");
            }
            prop_assert!(as_value("datetime-local", &(noise + "T")).is_err());
        }
    }

    #[test]
    fn only_what_can_mean_one_thing_is_read() {
        for written in ["2027-01-31", "31 Jan 2027", "January 31, 2027", "31.01.2027", "1/31/2027", "31/01/2027"] {
            assert_eq!(as_value("date", written).as_deref(), Ok("2027-01-31"), "{written}");
        }
        for written in ["01/02/2027", "2027-02-30", "31.01.27", "soon"] {
            assert!(as_value("date", written).is_err(), "{written}");
        }
        assert_eq!(as_value("time", "2:30 pm").as_deref(), Ok("14:30"));
        assert_eq!(as_value("month", "March 2027").as_deref(), Ok("2027-03"));
        assert_eq!(as_value("datetime-local", "2 Jan 2027, 9:05 AM").as_deref(), Ok("2027-01-02T09:05"));
    }
}
