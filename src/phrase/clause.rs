//! One action or check, with the words around it: who does it, where, how often and why.

use super::draft::Draft;
use super::form::{Context, Steps};
use super::forms::{ACTIONS, CHECKS, PAIRS, calls};
use super::pattern::pattern;
use super::token::{Kind, Token, literal};
use super::{place, value, words};

const MOST_REPEATS: usize = 20;
/// Such as `in the "Ana" row`, `on the Users page` and `within 5 seconds`.
const MOST_ENDINGS: usize = 3;
/// In bold before a sentence.
const CAPTIONS: [&str; 3] = ["action:", "expected:", "expected result:"];

pub fn word(text: &str) -> Token<'_> {
    Token::new(Kind::Word, text)
}

/// `"Saved"` and `appear` become `"Saved" should appear`.
pub fn with_should<'t>(subject: &[Token<'t>], verb: &[Token<'t>]) -> Vec<Token<'t>> {
    [subject, &[word("should")], verb].concat()
}

/// Without words that only tie it to the clause before.
pub fn without_lead<'t>(mut tokens: &'t [Token<'t>]) -> &'t [Token<'t>] {
    loop {
        tokens = match tokens {
            [first, rest @ ..] if first.is("given when then and but now finally please also afterwards ,") => rest,
            [first, comma, rest @ ..] if first.is("first next") && comma.is(",") => rest,
            [caption, rest @ ..] if caption.kind == Kind::Stressed && CAPTIONS.contains(&&*caption.lower) => rest,
            [after, that, rest @ ..] if after.is("after") && that.is("that") => rest,
            [step, number, mark, rest @ ..] if step.is("step") && number.is_identifier() && mark.is(": -") => rest,
            _ => return tokens,
        };
    }
}

/// `The user clicks` and `I click` become the bare verb.
pub fn without_subject<'t>(tokens: &'t [Token<'t>]) -> &'t [Token<'t>] {
    let rest = pattern!("<user> (<should> +should | [then/now | needs/need/has/have to]) {rest}").read(tokens, |fit| {
        // `The user should return to /home` is an expectation.
        let is_deed = |rest: &&[Token]| {
            !rest[0].is("should must will shall would then now needs need")
                && (!fit.has("should") || pattern!("(<click> | <press> | <enter> | <choose>) *").fits(rest))
        };
        fit.get("rest").filter(is_deed)
    });
    rest.unwrap_or(tokens)
}

/// What is read whole though it may hold an `and`: a phrase of the project, or a pair of clauses that are one action.
pub fn undivided(tokens: &[Token], context: Context, is_check: bool) -> Steps {
    let bare = without_subject(tokens);
    (calls::taught(bare, context, is_check))
        .or_else(|| calls::taught(without_subject(verified(tokens)?), context, true))
        .or_else(|| (!is_check).then(|| PAIRS.read(bare, context))?)
}

pub fn action(tokens: &[Token], context: Context) -> Steps {
    let bare = without_subject(tokens);
    let core = |tokens: &[Token]| ACTIONS.iter().find_map(|table| table.read(tokens, context));
    let act = |tokens: &[Token]| repeated(tokens, &|tokens| with_endings(tokens, context, &core, MOST_ENDINGS));
    act(bare)
        .or_else(|| without_purpose(bare, &act))
        .or_else(|| by_means(bare, &act))
        .or_else(|| if_shown(bare, &act))
        .or_else(|| check(tokens, context))
}

pub fn check(tokens: &[Token], context: Context) -> Steps {
    let core = |tokens: &[Token]| {
        calls::taught(without_subject(tokens), context, true)
            .or_else(|| CHECKS.iter().find_map(|table| table.read(tokens, context)))
    };
    let read = |tokens: &[Token]| with_endings(tokens, context, &core, MOST_ENDINGS);
    let Some(claim) = verified(tokens) else { return read(tokens) };
    let about = pattern!("(for [the presence of] | the presence of | +alone) {thing} +shown | {thing} to {verb}");
    read(claim).or_else(|| {
        about.read(claim, |fit| {
            let appear = [word("appear")];
            // `Check "Remember me"` and `Confirm "Delete"` are actions.
            let is_action = bare_verb(tokens).is("check checks confirm confirms") && !claim[0].is("for");
            let is_sure = !fit.has("shown") || !is_action && !context.may_go_on;
            let thing = fit.get("thing")?;
            let says_what = !fit.has("alone")
                || bare_verb(tokens).is("expect expects")
                || !bare_verb(tokens).is("observe observes validate validates") && is_wording(thing);
            (is_sure && says_what).then(|| read(&with_should(thing, fit.get("verb").unwrap_or(&appear))))?
        })
    })
}

/// A text can only be verified by seeing it. `Verify the Email field` does not say what should be true of the field.
fn is_wording(thing: &[Token]) -> bool {
    let forms =
        pattern!("([<a>] <message> [<called>] {text} | [<a>] {text} <message> | {text}) [in/on/within/and/, *]");
    forms.read(thing, |fit| literal(fit.get("text")?)).is_some()
}

fn bare_verb<'t>(tokens: &'t [Token<'t>]) -> &'t Token<'t> {
    &without_subject(tokens)[0]
}

/// What follows `verify that`.
pub fn verified<'t>(tokens: &'t [Token<'t>]) -> Option<&'t [Token<'t>]> {
    let lead = pattern!(
        "[<user> [<should>]] <verify> [that/if/whether/:] {claim} | [the/this] test/case passes if/when {claim} \
         | expected [result] : {claim} | [<user> [<should>]] ~see that {claim}"
    );
    lead.read(tokens, |fit| fit.get("claim"))
}

/// Reads the words with `core`, after taking places and a time limit off their end.
fn with_endings(tokens: &[Token], context: Context, core: &dyn Fn(&[Token]) -> Steps, most: usize) -> Steps {
    core(tokens).or_else(|| {
        let mut starts = (1..tokens.len()).filter(|&at| most > 0 && place::may_start(&tokens[at]));
        starts.find_map(|at| {
            let (before, ending) = tokens.split_at(at);
            let steps = || with_endings(before, context, core, most - 1);
            match value::duration(&ending[1..]).filter(|_| ending[0].is("within")) {
                Some(time) => Some(steps()?.into_iter().map(|step| step.with("timeout", &time)).collect()),
                None => place::read(ending, context.vocabulary)?.narrow(steps()?),
            }
        })
    })
}

fn repeated(tokens: &[Token], act: &dyn Fn(&[Token]) -> Steps) -> Steps {
    act(tokens).or_else(|| {
        pattern!("{action} (again/once +once | once more/again +once | twice | {count} times)").read(tokens, |fit| {
            let times = fit.get("count").map_or(Some(if fit.has("once") { 1 } else { 2 }), value::number)?;
            let steps = (1..=MOST_REPEATS).contains(&times).then(|| act(fit.get("action")?))??;
            let can_repeat = times == 1
                || matches!(steps.as_slice(), [only] if ["click", "press", "reload", "back"].contains(&only.verb()));
            can_repeat.then(|| std::iter::repeat_n(steps, times).flatten().collect())
        })
    })
}

/// Whether words only say what an action is for, and ask for nothing more to be done or checked.
pub fn is_goal(tokens: &[Token]) -> bool {
    let asks_more = "and or then but if unless until when while after before that is are be has should all each every \
        any both times twice not no never don't without verify check ensure confirm try attempt with using by properly correctly successfully possible , ; : ( >";
    let starts_as_verb =
        words::is_purpose(tokens[0].lower.trim_end_matches('s')) || words::is_purpose(&tokens[0].lower);
    // `To confirm it works` and `to trigger the error` say what should come of the action.
    let is_outcome = pattern!("~confirm/show/display/trigger/reveal/get/view * (<notice> | <shown>) *").fits(tokens)
        || tokens[0].is("confirm") && (tokens.len() > 3 || tokens.iter().any(|it| it.is("works appears disappears")));
    starts_as_verb && !is_outcome && !tokens[0].is_literal() && !tokens[1..].iter().any(|token| token.is(asks_more))
}

/// `Click Save to keep the changes`.
fn without_purpose(tokens: &[Token], act: &dyn Fn(&[Token]) -> Steps) -> Steps {
    pattern!("{action} [in order] to {goal}").read(tokens, |fit| {
        let goal = fit.get("goal").filter(|goal| is_goal(goal) && !goal[0].is_capitalised())?;
        // `Click Edit to change the name to "Ana"` leaves the typing to the tester.
        let gives_value = goal.iter().any(|token| token.is("to as"))
            && goal.iter().any(Token::is_literal)
            && !goal[0].is("go return navigate");
        act(fit.get("action")?).filter(|steps| {
            !gives_value
                && steps
                    .iter()
                    .all(|step| matches!(step.verb(), "click" | "press" | "double_click" | "right_click" | "hover"))
        })
    })
}

/// `Close the dialog by clicking "Done"`, and `Open the search using Ctrl+K`.
fn by_means(tokens: &[Token], act: &dyn Fn(&[Token]) -> Steps) -> Steps {
    let forms = pattern!(
        "{goal} (by (clicking/tapping +click | pressing/hitting +press | selecting/choosing +select) | using/with/via +use) {means}"
    );
    forms.read(tokens, |fit| {
        // A goal that names its object may say which of several controls to use.
        fit.get("goal").filter(|goal| {
            is_goal(goal) && !goal.iter().any(|token| token.is_literal() || token.is_identifier() || token.is("a an"))
        })?;
        let means = fit.get("means")?;
        let verb = ["click", "press", "select", "use"].into_iter().find(|verb| fit.has(verb))?;
        let verb = if verb == "use" && means.last()?.is("button link icon") { "click" } else { verb };
        act(&[&[word(verb)], means].concat())
            .filter(|steps| steps.iter().all(|step| matches!(step.verb(), "click" | "press")))
    })
}

/// `Click "Accept" if it is shown`.
fn if_shown(tokens: &[Token], act: &dyn Fn(&[Token]) -> Steps) -> Steps {
    pattern!("{action} [,] if ([it is | it's] <shown> | it appears)").read(tokens, |fit| {
        let [click] = <[Draft; 1]>::try_from(act(fit.get("action")?)?).ok().filter(|[step]| step.verb() == "click")?;
        let condition = click.turned_into("expect_state").with("value", "visible");
        click.with_node("if", condition.0).alone()
    })
}
