//! What a sentence says about a device, by rule.

use std::sync::LazyLock;

use regex::Regex;

use crate::device::Tree;
use crate::patterns::pattern;

/// How far from a lone bound a value is put, so that it is clearly on its side.
const MARGIN: i64 = 5;
const NUMBERS: [&str; 11] = ["no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];

/// What can be counted, with the endings of its table's path and the rows that the count leaves out.
const TABLES: [(&str, &[&str], usize); 8] = [
    ("(?:wi-?fi |wireless )?radios?", &[".WiFi.Radio."], 0),
    ("ssids?", &[".WiFi.SSID.", ".WLANConfiguration."], 0),
    ("access points?", &[".WiFi.AccessPoint."], 0),
    ("(?:ethernet|lan) (?:interfaces?|ports?)", &[".Ethernet.Interface.", ".LANEthernetInterfaceConfig."], 0),
    ("(?:lan )?hosts?", &[".Hosts.Host."], 0),
    ("port mappings?", &[".PortMapping."], 0),
    ("(?:mesh )?(?:agents?|extenders?)", &[".DataElements.Network.Device.", ".MultiAP.APDevice."], 1),
    ("mesh nodes?", &[".DataElements.Network.Device.", ".MultiAP.APDevice."], 0),
];

#[derive(Debug, Clone, PartialEq)]
pub enum Fact {
    Rows {
        endings: &'static [&'static str],
        count: usize,
    },
    WifiClients(usize),
    Present(String),
    Absent(String),
    Value {
        path: String,
        value: String,
    },
    /// Of one Wi-Fi client, counted from 1, or of all.
    Radio {
        level: Level,
        amount: i64,
        client: Option<usize>,
    },
    CpuPercent(i64),
    FreeMemoryPercent(i64),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Noise,
    Signal,
    Snr,
}

impl Fact {
    /// Rows come before their values, and the noise before the ratio that rests on it.
    pub fn turn(&self) -> (u8, Option<Level>) {
        match self {
            Self::Rows { .. } | Self::WifiClients(_) => (0, None),
            Self::Radio { level, .. } => (2, Some(*level)),
            Self::Absent(_) => (3, None),
            _ => (1, None),
        }
    }
}

pub fn of(sentence: &str) -> Vec<Fact> {
    static PATH: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(?:InternetGatewayDevice|Device)\.[A-Z][\w.-]*"));
    let paths: Vec<_> = PATH.find_iter(sentence).collect();
    let ends = paths.iter().skip(1).map(|next| next.start()).chain([sentence.len()]);
    let of_path = |(path, end): (&regex::Match, usize)| {
        about_path(&sentence[..path.start()], path.as_str(), &sentence[path.end()..end])
    };
    let words = PATH.replace_all(sentence, "…").to_lowercase().replace('−', "-");
    paths.iter().zip(ends).map(of_path).chain(counts(&words)).chain(amounts(&words)).collect()
}

/// The built-in tree that a text asks for, if it does.
pub fn template_for(text: &str) -> Option<&'static str> {
    static SIGNS: LazyLock<[(Regex, usize); 4]> = LazyLock::new(|| {
        [
            (r"tr-?0?98\b|internetgatewaydevice\.", 4),
            (r"multi-?ap\b", 3),
            (r"\bmesh\b|data ?elements", 2),
            (r"cellular|\blte\b", 1),
        ]
        .map(|(sign, at)| (pattern(&format!("(?i-u){sign}")), at))
    });
    SIGNS.iter().find(|(sign, _)| sign.is_match(text)).map(|(_, at)| Tree::TEMPLATES[*at])
}

fn about_path(before: &str, path: &str, after: &str) -> Fact {
    static LACKING: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i)\b(without|no|lacks)( the)?( parameter| object)? \W?$"));
    static ABSENT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?i)^\W? ?(parameter |object )?((is|are) (missing|absent|removed|deleted|not (present|supported|available))|does not exist)",
        )
    });
    // After `is`, a bare word is more likely prose than a value.
    static VALUE: LazyLock<Regex> = LazyLock::new(|| {
        let (quoted, plain) = (r#"["“'`]([^"”'`]*)["”'`]"#, r"(-?\d[\w.:-]*|(?i:true|false)\b)");
        pattern(&format!(
            r#"^["”'`]? ?(?:(?:=|:|(?:is )?set to|to|is|equals|has the value) ?(?:{quoted}|{plain})|(?:=|(?:is )?set to) ?([^\s,;]+))"#
        ))
    });
    let path = path.trim_end_matches(['.', '-']).to_owned();
    let value = VALUE.captures(after).and_then(|found| match found.get(1) {
        Some(quoted) => Some(quoted.as_str()),
        None => Some(found.get(2).or(found.get(3))?.as_str().trim_end_matches('.')),
    });
    match value {
        _ if LACKING.is_match(before) || ABSENT.is_match(after) => Fact::Absent(path),
        Some(value) => Fact::Value { path, value: value.to_owned() },
        None => Fact::Present(path),
    }
}

fn counts(words: &str) -> Vec<Fact> {
    static COUNT: LazyLock<Regex> = LazyLock::new(|| {
        let nouns = TABLES.map(|(noun, ..)| format!("({noun})")).join("|");
        let bound = "(more than |over |fewer than |less than )?";
        let number = format!(r"(\d{{1,3}}|{})", NUMBERS.join("|"));
        pattern(&format!(
            r"(?:^|[\s(]){bound}{number} (?:connected |active )?(?:{nouns}|((?:wi-?fi |wireless )?clients?))\b"
        ))
    });
    let count =
        |found: regex::Captures| {
            let named = NUMBERS.iter().position(|word| *word == &found[2]).or(found[2].parse().ok())?;
            let count = match found.get(1).map(|bound| bound.as_str()) {
                Some("more than " | "over ") => named + 1,
                Some(_) => named.checked_sub(1)?,
                None => named,
            };
            let table = TABLES.iter().zip(3..).find(|(_, group)| found.get(*group).is_some());
            Some(table.map_or(Fact::WifiClients(count), |((_, endings, more), _)| Fact::Rows {
                endings,
                count: count + more,
            }))
        };
    COUNT.captures_iter(words).filter_map(count).collect()
}

fn amounts(words: &str) -> Vec<Fact> {
    static MEASURE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"\b(?:client #?(\d{1,3})|snr|signal.to.noise(?: ratio)?|signal ?strength|rssi|noise(?: floor| level)?|cpu(?: usage| load| utili[sz]ation)?|free memory|memory (?:usage|utili[sz]ation)|used memory)\b",
        )
    });
    let (measures, mut client): (Vec<_>, _) = (MEASURE.captures_iter(words).collect(), None);
    let ends = measures.iter().skip(1).map(|next| next.get_match().start()).chain([words.len()]);
    let fact = |(measure, end): (&regex::Captures, usize)| {
        if let Some(number) = measure.get(1) {
            client = number.as_str().parse().ok();
            return None;
        }
        let (name, rest) = (&measure[0], &words[measure.get_match().end()..end]);
        let (amount, percent) = (amount_in(rest)?, |amount: i64| amount.clamp(0, 100));
        let radio = |level| Some(Fact::Radio { level, amount, client });
        match name {
            _ if name == "snr" || name.contains("to") => radio(Level::Snr),
            _ if name.starts_with("noise") => radio(Level::Noise),
            _ if name.starts_with("cpu") => Some(Fact::CpuPercent(percent(amount))),
            _ if name.contains("memory") && !rest.contains('%') => None,
            "free memory" => Some(Fact::FreeMemoryPercent(percent(amount))),
            _ if name.contains("memory") => Some(Fact::FreeMemoryPercent(100 - percent(amount))),
            _ => radio(Level::Signal),
        }
    };
    measures.iter().zip(ends).filter_map(fact).collect()
}

/// The number that a text starts with, or one within the bounds that it starts with.
fn amount_in(text: &str) -> Option<i64> {
    static AMOUNT: LazyLock<Regex> = LazyLock::new(|| {
        let (lower, upper) = (
            "(>=?|≥|above|over|(?:greater|more|higher) than|at least)",
            "(<=?|≤|below|under|(?:less|lower) than|at most)",
        );
        let (number, unit) = (r"(-?\d{1,4})", r"(?: ?(?:dbm|db|%))?");
        let second = format!(r"(?:{unit} ?(?:-|–|to|(?:and|but)(?: (?:{lower}|{upper}))?) ?{number})?");
        pattern(&format!(
            r"^\s*(?:value )?(?:is set to|set to|is|of|=|:|equals|at)?? ?(?:{lower}|{upper}|(between|from))? ?{number}{second}"
        ))
    });
    let found = AMOUNT.captures(text)?;
    let first: i64 = found[4].parse().ok()?;
    // In `SNR is 30 and 2 clients are connected`, the 2 is no bound.
    let is_range = !found[0].contains("and") || [3, 5, 6].iter().any(|group| found.get(*group).is_some());
    Some(match found.get(7).filter(|_| is_range) {
        Some(second) => first.midpoint(second.as_str().parse().ok()?),
        None if found.get(1).is_some() => first + MARGIN,
        None if found.get(2).is_some() => first - MARGIN,
        None => first,
    })
}
