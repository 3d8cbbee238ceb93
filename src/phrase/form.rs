//! A table of forms: patterns, each with the steps that it means.

use std::sync::OnceLock;

use super::draft::Draft;
use super::label::{self, Control};
use super::pattern::{Fit, Pattern};
use super::test_data::TestData;
use super::token::Token;
use super::{Vocabulary, value};

pub type Steps = Option<Vec<Draft>>;

/// The function may still refuse words that fit the pattern.
pub type Form = (&'static str, fn(&Said) -> Steps);

/// What is known beside the words.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub vocabulary: &'a Vocabulary,
    pub data: &'a TestData,
    /// The steps just before, which `it` and `both fields` refer to.
    pub earlier: &'a [Draft],
    /// The clause before put the cursor in a field.
    pub is_in_field: bool,
    /// The words are all of a sentence that is known to be an expectation.
    pub is_whole_sentence: bool,
    /// What follows may be the rest of these words, as after `Verify "A"` in `Verify "A" and "B" are not shown`.
    pub may_go_on: bool,
}

/// Words that fit a form.
pub struct Said<'a, 't> {
    pub fit: &'a Fit<'t>,
    pub context: Context<'a>,
}

pub struct Table {
    forms: &'static [Form],
    patterns: OnceLock<Vec<Pattern>>,
}

impl Table {
    pub const fn of(forms: &'static [Form]) -> Self {
        Self { forms, patterns: OnceLock::new() }
    }

    /// The steps of the first form that takes all of the tokens.
    pub fn read(&self, tokens: &[Token], context: Context) -> Steps {
        let patterns = self.patterns.get_or_init(|| self.forms.iter().map(|(it, _)| Pattern::new(it)).collect());
        let mut forms = patterns.iter().zip(self.forms);
        forms.find_map(|(pattern, (_, steps))| pattern.read(tokens, |fit| steps(&Said { fit, context })))
    }
}

impl<'t> Said<'_, 't> {
    pub fn get(&self, slot: &str) -> Option<&'t [Token<'t>]> {
        self.fit.get(slot)
    }

    pub fn has(&self, note: &str) -> bool {
        self.fit.has(note)
    }

    /// The first of these notes that was passed.
    pub fn note(&self, notes: &'static str) -> Option<&'static str> {
        notes.split(' ').find(|note| self.has(note))
    }

    /// The slot `control`, if it has a name.
    pub fn control(&self) -> Option<Control> {
        label::control(self.get("control")?).filter(|control| !control.is_unnamed())
    }

    /// The slot `field`.
    pub fn field(&self) -> Option<Control> {
        label::field(self.get("field")?)
    }

    pub fn value(&self, slot: &str) -> Option<String> {
        value::read(self.get(slot)?, self.context.vocabulary)
    }

    /// An exact value that is not empty.
    pub fn text(&self, slot: &str) -> Option<String> {
        self.text_of(self.get(slot)?)
    }

    pub fn texts(&self, slot: &str) -> Option<Vec<String>> {
        value::items(self.get(slot)?)?.into_iter().map(|item| self.text_of(item)).collect()
    }

    pub fn text_of(&self, tokens: &[Token]) -> Option<String> {
        value::exact(tokens, self.context.vocabulary).map(|text| text.trim().to_owned()).filter(|it| !it.is_empty())
    }
}
