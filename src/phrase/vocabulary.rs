//! What a project has taught the grammar: procedures and their phrases, named pages and test data.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::Unread;
use super::draft::Draft;
use super::pattern::{Part, Pattern};
use super::sentence::Mood;
use super::token::{self, Token};
use crate::case::catalogue::{Family, Op};
use crate::case::{Command, Node, Procedure, Step};
use crate::memo::Memo;

/// How to reach a page, and how to know it. It has at least one of the two.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Page {
    pub url: Option<String>,
    /// Text that tells this page from the others.
    pub shows: Option<String>,
}

/// Finds a built-in procedure by a test of its name, so that no other has to be parsed.
type BuiltIn = fn(&dyn Fn(&str) -> bool) -> Option<&'static Procedure>;

#[derive(Debug, Default)]
pub struct Vocabulary {
    procedures: Vec<Arc<Procedure>>,
    built_in: Option<BuiltIn>,
    /// Those with the most words come first.
    phrases: Vec<Phrase>,
    pages: HashMap<String, Page>,
    data: HashMap<String, Node>,
    /// What texts have been read as, by their context. Checking, saving and showing a case all read the same ones.
    pub(super) readings: Memo<(Mood, String, String), Result<Vec<Node>, Unread>>,
}

#[derive(Debug)]
pub(super) struct Phrase {
    pub pattern: Pattern,
    pub procedure: Arc<Procedure>,
    /// Its procedure changes nothing, so an expected result may call it.
    pub is_check: bool,
}

impl Page {
    pub(super) fn checks(&self) -> Vec<Draft> {
        let url = self.url.iter().map(|url| Draft::new("expect_url", url));
        url.chain(self.shows.iter().map(|text| Draft::new("expect_text", text))).collect()
    }
}

impl Vocabulary {
    /// An entry of `data` is a text, or a map of fields' labels to their values.
    pub fn new(procedures: Vec<Arc<Procedure>>, pages: &BTreeMap<String, Page>, data: &[(String, Node)]) -> Self {
        let mut phrases = Vec::new();
        // Until a procedure has steps, its sentences stay unread, which blocks their cases without making them invalid.
        for procedure in procedures.iter().filter(|it| !it.phrases.is_empty() && !it.steps.is_empty()) {
            let is_check = procedure.steps.iter().all(only_checks);
            let patterns = procedure.phrases.iter().map(|phrase| pattern_of(phrase, procedure));
            phrases.extend(patterns.map(|pattern| Phrase { pattern, procedure: procedure.clone(), is_check }));
        }
        let words = |phrase: &Phrase| phrase.pattern.taught().count();
        phrases.retain(|phrase| words(phrase) > 0);
        phrases.sort_by_key(|phrase| std::cmp::Reverse(words(phrase)));
        Self {
            procedures,
            built_in: None,
            readings: Memo::default(),
            phrases,
            pages: pages.iter().map(|(name, page)| (page_key(&tokens_of(name)), page.clone())).collect(),
            data: data.iter().map(|(name, node)| (key(&tokens_of(name)), node.clone())).collect(),
        }
    }

    pub fn with_built_in(self, built_in: BuiltIn) -> Self {
        Self { built_in: Some(built_in), ..self }
    }

    pub(super) fn phrases(&self) -> &[Phrase] {
        &self.phrases
    }

    /// By its name, or else by one that differs only in letter case and between its words.
    pub fn procedure(&self, name: &str) -> Option<&Procedure> {
        let find = |is_meant: &dyn Fn(&str) -> bool| {
            let own = self.procedures.iter().find(|procedure| is_meant(&procedure.name));
            own.map(|it| &**it).or_else(|| self.built_in?(is_meant))
        };
        find(&|other| other == name).or_else(|| {
            let wanted = squeezed(name);
            find(&|other| other.len() >= wanted.len() && squeezed(other) == wanted)
        })
    }

    /// Whatever calls this procedure has all the words of one of these lists, if only their letters are compared.
    pub fn clues_to(&self, name: &str) -> Vec<Vec<String>> {
        // `Sign in` and `logs out` call these two.
        let own: &[&str] = if ["login", "logout"].contains(&&*squeezed(name)) { &["log", "sign"] } else { &[name] };
        let stem =
            |word: &str| word.strip_suffix('y').unwrap_or(word).split('\'').next().unwrap_or_default().to_owned();
        let phrases = self.phrases.iter().filter(|phrase| phrase.procedure.name == name);
        let phrases = phrases.map(|phrase| phrase.pattern.taught().map(stem).collect());
        phrases.chain(own.iter().map(|word| vec![(*word).to_owned()])).collect()
    }

    pub(super) fn page(&self, tokens: &[Token]) -> Option<&Page> {
        (!self.pages.is_empty()).then(|| self.pages.get(&page_key(tokens)))?
    }

    /// A quotation is always itself.
    pub(super) fn datum(&self, tokens: &[Token]) -> Option<&Node> {
        (!self.data.is_empty() && !tokens.iter().any(Token::is_literal)).then(|| self.data.get(&key(tokens)))?
    }
}

fn only_checks(step: &Step) -> bool {
    let Command { verb, target, .. } = &step.command;
    match step.action.as_deref().filter(|_| verb.op == Op::Interact) {
        Some(sentence) => super::expectation(sentence, &Vocabulary::default()).is_ok(),
        None => {
            verb.op == Op::Interact
                || verb.family == Family::Check && !["download", "dialog"].contains(&verb.name)
                || verb.name == "http" && target.starts_with("GET ")
        }
    }
}

fn tokens_of(text: &str) -> Vec<Token<'_>> {
    token::sentences(text).into_iter().flat_map(|sentence| sentence.tokens).collect()
}

/// Articles are optional in a phrase, and so is the subject that it starts with.
fn pattern_of(phrase: &str, procedure: &Procedure) -> Pattern {
    let tokens = tokens_of(phrase);
    let article = || Pattern::new("[<a>]").parts;
    let parts = super::clause::without_subject(super::clause::without_lead(&tokens)).iter().flat_map(|token| {
        let name = token.text.trim_start_matches('$').strip_prefix('{').and_then(|name| name.strip_suffix('}'));
        match name.filter(|name| procedure.parameter(name).is_some()) {
            Some(name) => vec![Part::Slot(name.to_owned())],
            None if token.is("the a an") => article(),
            None => vec![Part::Taught(token.lower.clone())],
        }
    });
    Pattern::of(parts.collect())
}

/// So that `log in`, `Log-in` and `login` are one name.
pub(super) fn squeezed(name: &str) -> String {
    name.to_lowercase().replace([' ', '_', '-'], "")
}

fn key(tokens: &[Token]) -> String {
    let words = tokens.iter().skip_while(|token| token.is("the a an my your his her their"));
    words.map(|token| squeezed(token.text)).collect()
}

fn page_key(tokens: &[Token]) -> String {
    let key = key(tokens);
    let name = ["page", "screen"].iter().find_map(|noun| key.strip_suffix(noun));
    name.map_or_else(|| key.clone(), str::to_owned)
}
