//! Counts, sizes and statuses as steps write them. A parser's error says how to write one.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

const WINDOW_SIDES: RangeInclusive<u32> = 100..=8000;

/// `3`, `>0` or `<=5`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Count {
    least: usize,
    most: usize,
}

impl Count {
    pub fn fewer_than(count: usize) -> Self {
        Self { least: 0, most: count.saturating_sub(1) }
    }

    pub fn admits(self, count: usize) -> bool {
        (self.least..=self.most).contains(&count)
    }
}

impl FromStr for Count {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (sign, number) = text.trim().split_at(text.trim().find(|c: char| c.is_ascii_digit()).unwrap_or(0));
        let (least, most) = match (sign.trim(), number.parse::<u32>().map(|number| number as usize)) {
            ("" | "=", Ok(number)) => (number, number),
            (">", Ok(number)) => (number + 1, usize::MAX),
            (">=", Ok(number)) => (number, usize::MAX),
            ("<", Ok(number @ 1..)) => (0, number - 1),
            ("<=", Ok(number)) => (0, number),
            _ => return Err("a count such as `3`, `'>0'` or `'<=5'`"),
        };
        Ok(Self { least, most })
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self { least, most } if least == most => write!(f, "{least}"),
            Self { least, most: usize::MAX } => write!(f, "at least {least}"),
            Self { most, .. } => write!(f, "at most {most}"),
        }
    }
}

/// `201`, or a class such as `2xx`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Code(u64),
    Class(u64),
}

impl Status {
    pub fn admits(self, code: u64) -> bool {
        self == Self::Code(code) || self == Self::Class(code / 100)
    }
}

impl FromStr for Status {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim().to_ascii_lowercase();
        match (text.strip_suffix("xx").map(str::parse), text.parse()) {
            (Some(Ok(class @ 1..=5)), _) => Ok(Self::Class(class)),
            (_, Ok(code @ 100..=599)) => Ok(Self::Code(code)),
            _ => Err("a status such as `201` or `2xx`"),
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Code(code) => write!(f, "{code}"),
            Self::Class(class) => write!(f, "{class}xx"),
        }
    }
}

/// `1920x1400`.
pub fn window(text: &str) -> Result<(u32, u32), &'static str> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| WINDOW_SIDES.contains(side));
    let sides = text.split_once(['x', 'X', '×']).and_then(|(width, height)| side(width).zip(side(height)));
    sides.ok_or("a width and a height from 100 to 8000, such as `1920x1400`")
}

/// `500`, `2 KB` or `1.5MB`, in units of 1,024.
pub fn bytes(text: &str) -> Result<u64, &'static str> {
    let text = text.trim().to_ascii_lowercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let power = ["", "k", "m", "g"].iter().position(|prefix| *prefix == unit.strip_suffix('b').unwrap_or(unit));
    match (number.trim().parse::<f64>(), power) {
        (Ok(number @ 0.0..), Some(power)) => Ok((number * 1024_f64.powi(power as i32)) as u64),
        _ => Err("a size such as `500`, `2 KB` or `1.5 MB`"),
    }
}

/// `POST /api/orders`, or only the address.
pub fn request(text: &str) -> Result<(Option<&str>, &str), &'static str> {
    let is_method = |word: &str| word.bytes().all(|letter| letter.is_ascii_alphabetic());
    match text.split_whitespace().collect::<Vec<_>>()[..] {
        [address] if address.contains('/') => Ok((None, address)),
        [method, address] if is_method(method) => Ok((Some(method), address)),
        _ => Err("a method and a path, such as `POST /api/orders`"),
    }
}

/// Whether a whole text fits a pattern in which `*` stands for what `wildcard`, a regular expression, matches.
pub fn fits(pattern: &str, wildcard: &str, text: &str) -> bool {
    let parts: Vec<String> = pattern.split('*').map(regex::escape).collect();
    regex::Regex::new(&format!("^{}$", parts.join(wildcard))).is_ok_and(|pattern| pattern.is_match(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn measures_are_read_whole_or_refused() {
        let admitted = |text: &str| text.parse().map(|count: Count| (0..5).filter(|it| count.admits(*it)).collect());
        assert_eq!(
            [" 3", "> 2", ">=4", "<2", "<=0"].map(admitted),
            [vec![3], vec![3, 4], vec![4], vec![0, 1], vec![0]].map(Ok)
        );
        assert!(["", "<0", "-1", "3 rows", "1.5", "é3"].into_iter().all(|text| admitted(text).is_err()));
        assert_eq!(["500", "2 KB", "1.5mb"].map(bytes), [500, 2048, 3 << 19].map(Ok));
        assert!(["", "-1", "2 kg", "inf"].into_iter().all(|text| bytes(text).is_err()));
        assert!(window("1920 × 1400") == Ok((1920, 1400)) && window("99x720").is_err());
        assert!("2xx".parse::<Status>().unwrap().admits(204) && "9xx".parse::<Status>().is_err());
    }
}
