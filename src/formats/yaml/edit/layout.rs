//! Where each value stands in the text. The parser gives the structure; the punctuation is found here.

use saphyr_parser::{Event, Parser, ScalarStyle, Span, StrInput};

/// A value's place, in bytes.
pub struct Part<'t> {
    /// Where its anchor or tag starts, or else its content.
    pub start: usize,
    /// After its anchor and tag, or `start` when it has none.
    pub properties_end: usize,
    pub content: usize,
    pub end: usize,
    pub anchor: Option<&'t str>,
    pub shape: Shape<'t>,
}

pub enum Shape<'t> {
    Empty,
    Scalar(ScalarStyle),
    Alias(&'t str),
    Block(Vec<Member<'t>>),
    Flow(Vec<Member<'t>>),
    /// `[key: value]` or `{key}`, which is kept or replaced as a whole.
    Shorthand,
}

/// A map's entry or a list's item.
pub struct Member<'t> {
    pub key: Option<String>,
    pub is_merge: bool,
    /// The key or the dash.
    pub start: usize,
    pub key_end: usize,
    /// After the colon or the dash.
    pub head_end: usize,
    pub value: Part<'t>,
}

impl<'t> Part<'t> {
    pub fn members(&self) -> &[Member<'t>] {
        match &self.shape {
            Shape::Block(members) | Shape::Flow(members) => members,
            _ => &[],
        }
    }

    pub fn is_block_scalar(&self) -> bool {
        matches!(self.shape, Shape::Scalar(ScalarStyle::Literal | ScalarStyle::Folded))
    }
}

/// The layout of a valid document that is not empty. `None` for syntax that is not edited in place, such as `? key`.
pub fn of(text: &str) -> Option<Part<'_>> {
    // The parser counts characters.
    let offsets = text.char_indices().map(|(at, _)| at).chain([text.len()]).collect();
    let mut scanner = Scanner { text, offsets, parser: Parser::new_from_str(text), cursor: 0 };
    loop {
        match scanner.next()? {
            (Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd, _) => {}
            (Event::Scalar(text, ScalarStyle::Plain, ..), _) if text.is_empty() => {}
            (event, span) => {
                scanner.cursor = *scanner.offsets.get(span.start.index())?;
                return scanner.part(event, span, false);
            }
        }
    }
}

struct Scanner<'t> {
    text: &'t str,
    offsets: Vec<usize>,
    parser: Parser<'t, StrInput<'t>>,
    /// The end of what has been placed so far.
    cursor: usize,
}

impl<'t> Scanner<'t> {
    fn next(&mut self) -> Option<(Event<'t>, Span)> {
        self.parser.next_event()?.ok()
    }

    /// The next place that is neither space nor comment.
    fn upcoming(&self) -> usize {
        let mut rest = &self.text[self.cursor..];
        loop {
            rest = rest.trim_start_matches([' ', '\t', '\r', '\n']);
            if !rest.starts_with('#') {
                return self.text.len() - rest.len();
            }
            rest = rest.trim_start_matches(|c| c != '\n');
        }
    }

    fn take(&mut self, punctuation: char) -> bool {
        let at = self.upcoming();
        let is_there = self.text[at..].starts_with(punctuation);
        if is_there {
            self.cursor = at + 1;
        }
        is_there
    }

    /// Takes an anchor, a tag or an alias.
    fn take_word(&mut self) -> &'t str {
        let rest = &self.text[self.upcoming()..];
        let length = rest.find([' ', '\t', '\r', '\n', ',', ']', '}']).unwrap_or(rest.len());
        self.cursor = self.upcoming() + length;
        &rest[..length]
    }

    fn part(&mut self, event: Event<'t>, span: Span, in_flow: bool) -> Option<Part<'t>> {
        let (properties, is_empty) = match &event {
            Event::Scalar(text, style, anchor, tag) => {
                (usize::from(*anchor != 0) + tag.iter().len(), text.is_empty() && *style == ScalarStyle::Plain)
            }
            Event::SequenceStart(anchor, tag) | Event::MappingStart(anchor, tag) => {
                (usize::from(*anchor != 0) + tag.iter().len(), false)
            }
            _ => (0, false),
        };
        let start = if is_empty && properties == 0 { self.cursor } else { self.upcoming() };
        self.cursor = start;
        let anchor = (0..properties).filter_map(|_| self.take_word().strip_prefix('&')).last();
        let properties_end = self.cursor;
        let content = if is_empty { self.cursor } else { self.upcoming() };
        let shape = match event {
            _ if is_empty => Shape::Empty,
            Event::Scalar(_, style, ..) => {
                self.cursor = self.scalar_end(content, style, span)?;
                Shape::Scalar(style)
            }
            Event::Alias(_) => Shape::Alias(self.take_word().strip_prefix('*')?),
            Event::SequenceStart(..) => self.list()?,
            Event::MappingStart(..) => self.map(in_flow)?,
            _ => return None,
        };
        Some(Part { start, properties_end, content, end: self.cursor, anchor, shape })
    }

    /// The parser's own end includes what it skipped after a quoted or block scalar.
    fn scalar_end(&self, start: usize, style: ScalarStyle, span: Span) -> Option<usize> {
        let source = self.text.get(start..*self.offsets.get(span.end.index())?)?;
        let length = match style {
            ScalarStyle::Plain => source.len(),
            ScalarStyle::SingleQuoted | ScalarStyle::DoubleQuoted => quoted_length(source.as_bytes())?,
            _ if block_header(source).contains('+') => source[..source.rfind('\n')?].trim_end_matches('\r').len(),
            _ => source.trim_end_matches([' ', '\r', '\n']).len(),
        };
        Some(start + length)
    }

    fn list(&mut self) -> Option<Shape<'t>> {
        let is_flow = self.take('[');
        let mut members = Vec::new();
        loop {
            let (event, span) = self.next()?;
            if event == Event::SequenceEnd {
                return if is_flow { self.close(']', members) } else { Some(Shape::Block(members)) };
            }
            if is_flow {
                self.take(',');
            }
            let start = self.upcoming();
            if !is_flow && !self.take('-') {
                return None;
            }
            let head_end = if is_flow { start } else { self.cursor };
            let value = self.part(event, span, is_flow)?;
            members.push(Member { key: None, is_merge: false, start, key_end: start, head_end, value });
        }
    }

    fn map(&mut self, in_flow: bool) -> Option<Shape<'t>> {
        let has_braces = self.take('{');
        let is_flow = in_flow || has_braces;
        let mut is_shorthand = in_flow && !has_braces;
        let mut members = Vec::new();
        loop {
            let (event, span) = self.next()?;
            let (key, is_merge) = match &event {
                Event::MappingEnd => break,
                Event::Scalar(key, style, ..) => (key.to_string(), key == "<<" && *style == ScalarStyle::Plain),
                _ => return None,
            };
            if is_flow {
                self.take(',');
            }
            let start = self.upcoming();
            if self.offsets.get(span.start.index()) != Some(&start) {
                return None;
            }
            // An empty key ends where the value before it did.
            let key_end = self.part(event, span, is_flow)?.end.max(start);
            is_shorthand |= !self.take(':');
            let head_end = self.cursor;
            let (event, span) = self.next()?;
            let value = self.part(event, span, is_flow)?;
            members.push(Member { key: Some(key), is_merge, start, key_end, head_end, value });
        }
        let shape = if has_braces { self.close('}', members)? } else { Shape::Block(members) };
        Some(if is_shorthand { Shape::Shorthand } else { shape })
    }

    fn close(&mut self, bracket: char, members: Vec<Member<'t>>) -> Option<Shape<'t>> {
        self.take(',');
        self.take(bracket).then_some(Shape::Flow(members))
    }
}

/// The `|-` that starts a block scalar.
pub fn block_header(source: &str) -> &str {
    source.split_ascii_whitespace().next().unwrap_or_default()
}

fn quoted_length(source: &[u8]) -> Option<usize> {
    let quote = *source.first()?;
    let mut at = 1;
    loop {
        match (*source.get(at)?, source.get(at + 1)) {
            (b'\\', _) if quote == b'"' => at += 2,
            (b'\'', Some(b'\'')) if quote == b'\'' => at += 2,
            (byte, _) if byte == quote => return Some(at + 1),
            _ => at += 1,
        }
    }
}
