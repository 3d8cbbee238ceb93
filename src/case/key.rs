//! Keys by name, as a US keyboard has them.

use std::borrow::Cow;
use std::str::FromStr;

pub const HOW_TO_NAME: &str = "name a key such as `Enter`, `ArrowDown` or `Control+A`";

pub const ALT: u8 = 1;
pub const CONTROL: u8 = 2;
pub const META: u8 = 4;
pub const SHIFT: u8 = 8;

/// The key, its key code, its bit and its other names.
pub const MODIFIERS: [(&str, u32, u8, &[&str]); 4] = [
    ("Control", 17, CONTROL, &["ctrl"]),
    ("Alt", 18, ALT, &["option"]),
    ("Meta", 91, META, &["cmd", "command"]),
    ("Shift", 16, SHIFT, &[]),
];

const NAMED: [(&str, u32, &[&str]); 15] = [
    ("Enter", 13, &["return"]),
    ("Tab", 9, &[]),
    ("Escape", 27, &["esc"]),
    ("Backspace", 8, &[]),
    ("Delete", 46, &["del"]),
    ("Insert", 45, &[]),
    ("Home", 36, &[]),
    ("End", 35, &[]),
    ("PageUp", 33, &[]),
    ("PageDown", 34, &[]),
    ("ArrowLeft", 37, &["left"]),
    ("ArrowUp", 38, &["up"]),
    ("ArrowRight", 39, &["right"]),
    ("ArrowDown", 40, &["down"]),
    ("ContextMenu", 93, &[]),
];

/// The character without and with Shift, the physical key and its key code.
const PUNCTUATION: [(&str, &str, u32); 12] = [
    ("  ", "Space", 32),
    (";:", "Semicolon", 186),
    ("=+", "Equal", 187),
    (",<", "Comma", 188),
    ("-_", "Minus", 189),
    (".>", "Period", 190),
    ("/?", "Slash", 191),
    ("`~", "Backquote", 192),
    ("[{", "BracketLeft", 219),
    ("\\|", "Backslash", 220),
    ("]}", "BracketRight", 221),
    ("'\"", "Quote", 222),
];

/// A key with its modifiers, read from text such as `Enter` or `Control+A`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Key {
    pub name: Cow<'static, str>,
    pub code: Cow<'static, str>,
    pub key_code: u32,
    pub modifiers: u8,
}

impl Key {
    pub const DELETE: Self = Self::named("Delete", 46);
    pub const ESCAPE: Self = Self::named("Escape", 27);
    pub const SELECT_ALL: Self =
        Self { name: Cow::Borrowed("a"), code: Cow::Borrowed("KeyA"), key_code: 65, modifiers: CONTROL };
    pub const UNIDENTIFIED: Self = Self::named("Unidentified", 0);

    const fn named(name: &'static str, key_code: u32) -> Self {
        Self { name: Cow::Borrowed(name), code: Cow::Borrowed(name), key_code, modifiers: 0 }
    }

    pub fn modifier(name: &'static str, key_code: u32) -> Self {
        Self { code: format!("{name}Left").into(), ..Self::named(name, key_code) }
    }

    /// The key that types a character.
    pub fn typing(character: char) -> Self {
        match character {
            '\n' => Self::named("Enter", 13),
            '\t' => Self::named("Tab", 9),
            _ => Self::character(character, 0),
        }
    }

    fn character(mut character: char, modifiers: u8) -> Self {
        let digits = "0)1!2@3#4$5%6^7&8*9(";
        let upper = character.to_ascii_uppercase();
        let (pair, code, key_code) = if character.is_ascii_alphabetic() {
            // In `Control+A`, the capital is only the key's name.
            character = if modifiers == 0 { character } else { character.to_ascii_lowercase() };
            ("", format!("Key{upper}"), upper.into())
        } else if let Some(digit) = digits.find(character).map(|at| at / 2) {
            (&digits[digit * 2..][..2], format!("Digit{digit}"), 48 + digit as u32)
        } else {
            let known = PUNCTUATION.iter().find(|(pair, ..)| pair.contains(character));
            known.map_or(("", String::new(), 0), |&(pair, code, key_code)| (pair, code.to_owned(), key_code))
        };
        let character = if modifiers & SHIFT == 0 { character } else { pair.chars().nth(1).unwrap_or(upper) };
        Self { name: character.to_string().into(), code: code.into(), key_code, modifiers }
    }
}

impl FromStr for Key {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        let is_called = |word: &str, name: &str, others: &[&str]| {
            let word = word.replace(' ', "");
            others.iter().chain([&name]).any(|name| name.eq_ignore_ascii_case(&word))
        };
        let modifier = |word: &str| MODIFIERS.iter().find(|(name, _, _, others)| is_called(word, name, others));
        let (mut rest, mut modifiers) = (written.trim(), 0);
        while let Some(((_, _, bit, _), after)) =
            rest.split_once('+').and_then(|(word, after)| Some((modifier(word)?, after)))
        {
            (rest, modifiers) = (after.trim(), modifiers | bit);
        }
        let function = rest.strip_prefix(['F', 'f']).and_then(|number| number.parse::<u32>().ok());
        let key = if let Ok(character) = rest.parse() {
            Self::character(character, modifiers)
        } else if rest.eq_ignore_ascii_case("space") {
            Self::character(' ', modifiers)
        } else if let Some(number @ 1..=12) = function {
            let name = Cow::from(format!("F{number}"));
            Self { code: name.clone(), name, key_code: 111 + number, modifiers }
        } else if let Some(&(name, key_code, ..)) = modifier(rest) {
            Self::modifier(name, key_code)
        } else {
            let named = NAMED.iter().find(|(name, _, others)| is_called(rest, name, others));
            named
                .map(|&(name, key_code, _)| Self::named(name, key_code))
                .ok_or(format!("there is no key `{written}`"))?
        };
        Ok(Self { modifiers, ..key })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_read_as_people_write_them() {
        for (written, name, key_code, modifiers) in [
            ("enter", "Enter", 13, 0),
            ("Ctrl + A", "a", 65, CONTROL),
            ("Shift+1", "!", 49, SHIFT),
            ("Control++", "+", 187, CONTROL),
            ("Page Down", "PageDown", 34, 0),
            ("F2", "F2", 113, 0),
            ("é", "é", 0, 0),
        ] {
            let key: Key = written.parse().unwrap();
            assert_eq!((&*key.name, key.key_code, key.modifiers), (name, key_code, modifiers), "{written}");
        }
        assert!(["Entr", "Control+", "F13", "Hyper+A"].iter().all(|written| written.parse::<Key>().is_err()));
    }
}
