//! Text to sentences of words, quotations and marks.

use super::sieve::Digest;
use super::words;

/// What opens a quotation, and what may close it. A longer opener comes before its prefix.
const QUOTES: [(&str, &[&str], Kind); 14] = [
    ("\"", &["\"", "”"], Kind::Quoted),
    ("“", &["”", "\"", "“"], Kind::Quoted),
    ("”", &["”"], Kind::Quoted),
    ("„", &["“", "”"], Kind::Quoted),
    ("'", &["'", "’"], Kind::Quoted),
    ("‘", &["’", "'"], Kind::Quoted),
    ("«", &["»"], Kind::Quoted),
    ("「", &["」"], Kind::Quoted),
    ("`", &["`"], Kind::Quoted),
    ("**", &["**"], Kind::Stressed),
    ("__", &["__"], Kind::Stressed),
    ("*", &["*"], Kind::Stressed),
    ("_", &["_"], Kind::Stressed),
    ("[", &["]"], Kind::Stressed),
];
const ARROWS: [&str; 10] = ["-->", "->", "=>", ">>", ">", "→", "➜", "➔", "›", "»"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Word,
    /// In quotation marks or backticks, or a variable.
    Quoted,
    /// Bold, italic or bracketed.
    Stressed,
    /// Punctuation. Every arrow is `>`.
    Mark,
}

#[derive(Debug, Clone)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub lower: String,
    pub digest: Digest,
}

#[derive(Debug)]
pub struct Sentence<'a> {
    /// As written, without its list marker.
    pub text: &'a str,
    pub tokens: Vec<Token<'a>>,
}

impl<'a> Token<'a> {
    pub fn new(kind: Kind, text: &'a str) -> Self {
        let lower = text.to_lowercase().replace('’', "'");
        Self { kind, text, digest: Digest::of(&lower), lower }
    }

    pub fn is_literal(&self) -> bool {
        matches!(self.kind, Kind::Quoted | Kind::Stressed)
    }

    /// Whether it is one of these words or marks, which spaces divide.
    pub fn is(&self, words: &str) -> bool {
        !self.is_literal() && words.split(' ').any(|word| word == self.lower)
    }

    pub fn is_capitalised(&self) -> bool {
        self.text.starts_with(|c: char| c.is_alphabetic() && !c.is_lowercase())
    }

    /// `Emily` and `Billing` are names, whatever their endings.
    pub fn is_prose(&self) -> bool {
        let is_modifier = words::is_modifier(&self.lower);
        words::is_prose(&self.lower) && !(is_modifier && self.is_capitalised() && !words::is_vague(&self.lower))
    }

    /// Such as `42`, `dev-003`, `qa@example.com` or `iPhone`: not a word of English.
    pub fn is_identifier(&self) -> bool {
        let mut rest = self.text.chars().skip(1);
        self.kind == Kind::Word
            && !self.text.contains(['<', '"', '“', '”', '`', '[', '(', '…'])
            && (self.text.contains(|c: char| c.is_ascii_digit() || c == '@' || c == '_')
                || self.text.matches('-').count() > 1 && !self.lower.split('-').any(words::is_prose)
                || self.text.starts_with(char::is_lowercase) && rest.any(char::is_uppercase))
    }
}

/// The text of a lone quotation.
pub fn literal<'a>(tokens: &[Token<'a>]) -> Option<&'a str> {
    match tokens {
        [token] if token.is_literal() => Some(token.text),
        _ => None,
    }
}

pub fn joined(tokens: &[Token]) -> String {
    tokens.iter().map(|token| token.text).collect::<Vec<_>>().join(" ")
}

/// Full stops, line ends and the numbers of a list divide sentences.
pub fn sentences(text: &str) -> Vec<Sentence<'_>> {
    let mut sentences = Vec::new();
    for line in text.lines() {
        let mut scanner = Scanner { rest: line, unclosed: [false; QUOTES.len()], tokens: Vec::new(), item: 0 };
        while !scanner.rest.is_empty() {
            sentences.extend(Some(scanner.sentence()).filter(|sentence| !sentence.tokens.is_empty()));
        }
    }
    sentences
}

fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}')
}

struct Scanner<'a> {
    rest: &'a str,
    /// Openers that the rest of the line does not close, so that it is searched once.
    unclosed: [bool; QUOTES.len()],
    tokens: Vec<Token<'a>>,
    /// The last number of a list in this line.
    item: u32,
}

impl<'a> Scanner<'a> {
    fn sentence(&mut self) -> Sentence<'a> {
        self.rest = self.rest.trim_start_matches(is_space);
        self.skip_list_marker();
        let start = self.rest;
        let mut is_over = false;
        while !is_over && !self.rest.is_empty() {
            is_over = if self.quotation() { false } else { self.word() };
            self.rest = self.rest.trim_start_matches(is_space);
            is_over |= self.item > 0 && self.list_number().is_some_and(|(number, _)| number - 1 == self.item);
        }
        Sentence { text: start[..start.len() - self.rest.len()].trim_end(), tokens: std::mem::take(&mut self.tokens) }
    }

    fn skip_list_marker(&mut self) {
        if let Some((number, rest)) = self.list_number() {
            (self.item, self.rest) = (number, rest);
        } else if let Some(rest) = ["- ", "\\- ", "* ", "•", "– "].iter().find_map(|it| self.rest.strip_prefix(it))
        {
            self.rest = rest;
        } else if let Some(rest) = self.rest.strip_prefix("> ").filter(|rest| rest.starts_with(['"', '“', '_', '*']))
        {
            // Markdown quotes a message so. Before a number, the sign means more.
            self.rest = rest;
        }
        self.rest = self.rest.trim_start_matches(is_space);
    }

    /// `2.` or `2)`, and the text that follows it.
    fn list_number(&self) -> Option<(u32, &'a str)> {
        let digits = self.rest.bytes().take(2).take_while(u8::is_ascii_digit).count();
        let (number, rest) = self.rest.split_at(digits);
        let rest = rest.strip_prefix('\\').unwrap_or(rest).strip_prefix(['.', ')'])?;
        let number = number.parse().ok().filter(|&number| number > 0)?;
        rest.starts_with(|c: char| !c.is_ascii_digit()).then_some((number, rest))
    }

    fn quotation(&mut self) -> bool {
        // Markdown escapes the bracket of a label.
        let text = if self.rest.starts_with("\\[") { &self.rest[1..] } else { self.rest };
        let Some(at) = QUOTES.iter().position(|(opener, ..)| text.starts_with(opener)) else { return false };
        let (opener, closers, kind) = QUOTES[at];
        let text = &text[opener.len()..];
        if self.unclosed[at] || kind == Kind::Stressed && opener != "[" && text.starts_with(is_space) {
            return false;
        }
        // These also stand inside words, as in `don't` and `user_name`.
        let ends_words = ["'", "‘", "_", "__", "*"].contains(&opener);
        let closing = text.char_indices().find_map(|(end, _)| {
            let rest = closers.iter().find_map(|closer| text[end..].strip_prefix(closer))?;
            (!ends_words || !rest.starts_with(char::is_alphanumeric)).then_some((&text[..end], rest))
        });
        let Some((inner, rest)) = closing else {
            self.unclosed[at] = true;
            return false;
        };
        self.rest = rest;
        match kind {
            Kind::Stressed => self.stressed(inner.trim_end_matches('\\').trim()),
            _ => self.tokens.push(Token::new(kind, inner)),
        }
        true
    }

    fn stressed(&mut self, text: &'a str) {
        let inner = QUOTES.iter().find_map(|&(opener, closers, kind)| {
            let inner = text.strip_prefix(opener)?.strip_suffix(closers[0])?;
            (!inner.contains(closers[0])).then_some((kind, inner))
        });
        let (kind, text) = inner.unwrap_or((Kind::Stressed, text));
        // Writers stress ordinary words too: `is **not** shown`, `a **valid** email`.
        let is_prose = |word: &str| words::is_prose(word) || words::is_data_noun(word);
        let is_keyword = ["Given", "When", "Then", "And", "But", "NOT"].contains(&text);
        let starts_as_prose = text.split(' ').next().is_some_and(is_prose);
        if kind == Kind::Stressed && (is_keyword || starts_as_prose) {
            self.tokens.extend(text.split_whitespace().map(|word| Token::new(Kind::Word, word)));
        } else {
            self.tokens.push(Token::new(kind, text));
        }
    }

    /// Takes a word or a mark, and says whether the sentence ends with it.
    fn word(&mut self) -> bool {
        if let Some(rest) = ARROWS.iter().find_map(|arrow| self.rest.strip_prefix(arrow)) {
            self.rest = rest;
            self.tokens.push(Token::new(Kind::Mark, ">"));
            return false;
        }
        let length = self.word_length();
        let (word, rest) = self.rest.split_at(length);
        self.rest = rest;
        if word == "." || word == "\\" && rest.is_empty() {
            return true;
        }
        let kind = match word {
            "," | ";" | ":" | "(" | ")" | "=" | "-" | "–" | "—" => Kind::Mark,
            _ if word.contains("${") || word.starts_with('{') && word.ends_with('}') => Kind::Quoted,
            _ => Kind::Word,
        };
        self.tokens.push(Token::new(kind, word.strip_prefix('<').filter(|it| it.starts_with("http")).unwrap_or(word)));
        // The bracket that closes `<https://…>` is not an arrow.
        if word.starts_with("<http") {
            self.rest = rest.strip_prefix('>').unwrap_or(rest);
        }
        false
    }

    fn word_length(&self) -> usize {
        if self.rest.starts_with([',', ';', ':', '(', ')', '=']) {
            return 1;
        }
        let mut is_in_brackets = false;
        let mut dots = 0;
        for (at, c) in self.rest.char_indices() {
            let rest = &self.rest[at..];
            let after = &rest[c.len_utf8()..];
            let is_last = after.is_empty() || after.starts_with(is_space);
            let is_quote_next = after.starts_with(['"', '“', '\'', '`']);
            let ends_here = match c {
                ',' | ';' | ':' => is_last || is_quote_next,
                '=' => is_quote_next,
                '.' => is_last && dots == 0,
                ')' => !is_in_brackets,
                '"' | '“' => true,
                _ => is_space(c) || ARROWS.iter().any(|arrow| rest.starts_with(arrow)),
            };
            if ends_here {
                return if at == 0 { c.len_utf8() } else { at };
            }
            is_in_brackets = c == '(' || is_in_brackets && c != ')';
            dots = if c == '.' { dots + 1 } else { 0 };
        }
        self.rest.len()
    }
}
