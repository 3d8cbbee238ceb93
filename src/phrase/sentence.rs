//! A sentence as a row of clauses. It is read only if every one of them is.

use super::draft::Draft;
use super::form::{Context, Steps};
use super::label::{self, Kind};
use super::pattern::pattern;
use super::test_data::TestData;
use super::token::{Token, literal};
use super::{Vocabulary, clause, place};

/// In tokens. The work on one sentence is bounded, so that on a text it is linear.
pub const LONGEST_SENTENCE: usize = 120;
pub const LONGEST_CLAUSE: usize = 40;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Mood {
    Doing,
    Checking,
}

/// Reads the sentences of one text, in order.
pub struct Reader<'a> {
    pub vocabulary: &'a Vocabulary,
    pub data: &'a TestData,
    pub mood: Mood,
    /// The steps so far.
    pub steps: Vec<Draft>,
    /// A line such as `Enter the following:` came before.
    pub is_in_form: bool,
    /// The first token of the furthest clause that was tried.
    pub reached: usize,
}

/// What a clause takes over from the one before it.
#[derive(Clone, Copy, Default)]
struct Before<'t> {
    /// Its verb, which `Click "A" and "B"` says only once.
    verb: Option<&'t Token<'t>>,
    /// It ends in an unquoted name, which may go on: `Click Save and close`.
    is_open_ended: bool,
    is_in_field: bool,
    is_check: bool,
}

impl Reader<'_> {
    /// Adds the sentence's steps, if all of it is understood.
    pub fn read(&mut self, tokens: &[Token]) -> bool {
        self.reached = 0;
        if tokens.len() > LONGEST_SENTENCE {
            return false;
        }
        let is_given = tokens[0].is("given");
        let tokens = clause::without_lead(tokens);
        let steps = if self.mood == Mood::Doing {
            self.given(tokens, is_given).or_else(|| self.conditional(tokens))
        } else {
            None
        };
        if let Some(steps) = steps {
            self.steps.extend(steps);
            return true;
        }
        self.form(tokens) || self.clauses(tokens) || self.placed(tokens)
    }

    fn context(&self) -> Context<'_> {
        Context {
            vocabulary: self.vocabulary,
            data: self.data,
            earlier: &self.steps,
            is_in_field: false,
            is_whole_sentence: false,
            may_go_on: false,
        }
    }

    /// `Given I am on the login page` goes there.
    fn given(&self, tokens: &[Token], is_given: bool) -> Steps {
        let page =
            pattern!("<user> [is/am/are] on/at {page}").read(tokens, |fit| fit.get("page")).filter(|_| is_given)?;
        clause::action(&[&[clause::word("visit")], page].concat(), self.context())
            .filter(|steps| steps[0].verb() == "open")
    }

    /// One action under a condition. With more, it is not clear how far the condition reaches.
    fn conditional(&self, tokens: &[Token]) -> Steps {
        let forms = pattern!(
            "(if +if | unless +unless) {condition} (, [then] | then) {action} | {action} [,] (if +if | unless +unless) {condition}"
        );
        forms.read(tokens, |fit| {
            let action = fit.get("action").filter(|action| clause::verified(action).is_none())?;
            let checks = clause::check(fit.get("condition")?, self.context())?;
            let steps = clause::action(action, Context { earlier: &checks, ..self.context() })?;
            let [step] =
                <[Draft; 1]>::try_from(steps).ok().filter(|[step]| !step.is_check() && step.0.get("if").is_none())?;
            let [check] = <[Draft; 1]>::try_from(checks).ok()?;
            step.with_node(if fit.has("if") { "if" } else { "unless" }, check.0).alone()
        })
    }

    /// `Fill in the form:`, and then fields with their values, on that line or below it.
    fn form(&mut self, tokens: &[Token]) -> bool {
        let heading = pattern!(
            "<enter> [the] (form [with] [the following] | following) [details/values/data/fields/information] : [{fields}]"
        );
        let opened = heading.read(tokens, |fit| Some(fit.get("fields"))).filter(|_| self.mood == Mood::Doing);
        let fields = match opened {
            Some(None) => return !std::mem::replace(&mut self.is_in_form, true),
            Some(Some(fields)) => fields,
            None if self.is_in_form && pattern!("* :/= *").fits(tokens) => tokens,
            None => return false,
        };
        self.clauses(&[&[clause::word("enter")], fields].concat())
    }

    /// `In the "Ana" row, click Edit`.
    fn placed(&mut self, tokens: &[Token]) -> bool {
        let start = self.steps.len();
        let is_placed = tokens.first().is_some_and(place::may_start);
        (2..tokens.len().min(LONGEST_CLAUSE)).filter(|_| is_placed).any(|at| {
            let Some(place) = place::read(&tokens[..at], self.vocabulary) else { return false };
            if !self.clauses(clause::without_lead(&tokens[at..])) {
                return false;
            }
            let steps = self.steps.split_off(start);
            // After a click, the place may or may not still be meant.
            let is_clear = !place.is_scope() || steps.iter().rev().skip(1).all(|step| step.verb() != "click");
            place.narrow(steps).filter(|_| is_clear).map(|steps| self.steps.extend(steps)).is_some()
        })
    }

    fn clauses(&mut self, tokens: &[Token]) -> bool {
        let start = self.steps.len();
        let is_read = self.from(tokens, 0, Before::default(), &mut vec![false; tokens.len() + 1]);
        if self.steps.len() == start { false } else { is_read }
    }

    /// `failed` marks the starts from which the rest cannot be read, so that none is tried twice.
    fn from<'t>(&mut self, tokens: &'t [Token<'t>], start: usize, before: Before<'t>, failed: &mut [bool]) -> bool {
        if start == tokens.len() || std::mem::replace(&mut failed[start], true) {
            return false;
        }
        self.reached = self.reached.max(start);
        let is_end = |end: &usize| {
            tokens.get(*end).is_none_or(|token| token.is(", ; and then but") || is_next_step(&tokens[*end..]))
        };
        let ends: Vec<_> = (start + 1..=tokens.len().min(start + LONGEST_CLAUSE)).filter(is_end).collect();
        let is_check = self.mood == Mood::Checking;
        let longest_first = ends.iter().rev().map(|&end| (end, true));
        longest_first.chain(ends.iter().map(|&end| (end, false))).any(|(end, is_undivided)| {
            let words = &tokens[start..end];
            let is_whole_sentence = words.len() == tokens.len() && is_check;
            let rest = clause::without_lead(tokens[end..].split_first().map_or(&[], |(_, rest)| rest));
            let may_go_on = !rest.is_empty() && !is_command(rest);
            let context = Context { is_in_field: before.is_in_field, is_whole_sentence, may_go_on, ..self.context() };
            let read = match is_undivided {
                true => clause::undivided(words, context, is_check).map(|steps| (steps, None)),
                false => self.clause(words, before, context),
            };
            let Some((steps, verb)) = read else { return false };
            let length = self.steps.len();
            self.steps.extend(steps);
            let after = Before {
                verb: verb.filter(|_| tokens.get(end).is_none_or(|joint| !joint.is("but"))),
                is_open_ended: rest.len() + end + 1 == tokens.len()
                    && tokens[end].is("and")
                    && ends_in_bare_label(words, self.steps.last()),
                is_in_field: clicks_field(words),
                is_check: self.steps.last().is_some_and(Draft::is_check),
            };
            let is_read = rest.is_empty() && tokens[end..].iter().all(|token| token.is(", ;"))
                || self.from(tokens, tokens.len() - rest.len(), after, failed);
            if !is_read {
                self.steps.truncate(length);
            }
            is_read
        })
    }

    /// Its steps, and the verb that the next clause may leave out.
    fn clause<'t>(
        &self,
        words: &'t [Token<'t>],
        before: Before<'t>,
        context: Context,
    ) -> Option<(Vec<Draft>, Option<&'t Token<'t>>)> {
        if self.mood == Mood::Checking {
            return Some((clause::check(words, context)?, None));
        }
        let bare = clause::without_subject(words);
        // These ask for nothing to be done, so they count only beside a clause that does.
        if pattern!("~leave (all [the] fields | the form) empty/blank | ~open/launch/start [<a>] [web] browser")
            .fits(bare)
        {
            return Some((Vec::new(), None));
        }
        if before.is_open_ended && !is_command(words) && !words.iter().any(Token::is_literal) {
            return None;
        }
        // In `Verify that "Saved" is shown and the user goes to /home`, the going is to be verified too.
        if before.is_check && (bare.len() < words.len() || bare[0].lower.ends_with('s') && !bare[0].is("press")) {
            return Some((clause::check(words, context)?, None));
        }
        if let Some(steps) = clause::action(words, context) {
            let is_shared =
                pattern!("(<click> | <enter> | <choose> | ~press/hit/set/tick/untick/uncheck) *").fits(bare);
            return Some((steps, bare.first().filter(|_| is_shared)));
        }
        let verb = before.verb?;
        let steps = clause::action(&[std::slice::from_ref(verb), words].concat(), context)?;
        // Unquoted, `Click Save and Close` may be one label.
        let is_marked = words.iter().any(Token::is_literal)
            || steps.iter().all(|step| step.0.get("value").is_some())
            || !before.is_open_ended && words[0].is_capitalised();
        let is_alike = self.steps.last().is_some_and(|last| {
            steps[0].verb() == last.verb() || last.0.get("value").is_some() && steps[0].0.get("value").is_some()
        });
        (is_marked && is_alike && !steps[0].is_check()).then_some((steps, Some(verb)))
    }
}

fn is_command(words: &[Token]) -> bool {
    let verbs = pattern!(
        "[<user>] (<click> | <press> | <verify> | <choose> | <enter> | <go> | ~wait/refresh/reload/tick) {rest}"
    );
    verbs.fits(words)
}

/// An arrow that means `then`, as in `Open the app → tap "Register"`. Before a capital it may be part of a menu path.
fn is_next_step(tokens: &[Token]) -> bool {
    matches!(tokens, [arrow, rest @ ..] if arrow.is(">") && is_command(rest) && !rest[0].is_capitalised())
}

fn ends_in_bare_label(words: &[Token], step: Option<&Draft>) -> bool {
    let last = &words[words.len() - 1..];
    literal(last).is_none() && step.is_some_and(|step| step.verb() == "click" && step.target().ends_with(last[0].text))
}

fn clicks_field(words: &[Token]) -> bool {
    let field = pattern!("(<click> | ~focus [on]) [in/into/inside] {field}")
        .read(clause::without_subject(words), |fit| label::field(fit.get("field")?));
    field.is_some_and(|field| field.kind == Kind::Field || field.kind == Kind::Box)
}
