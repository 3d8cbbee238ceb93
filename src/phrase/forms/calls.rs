//! Procedures: by their phrases, by their names, and the login.

use crate::case::{Node, Procedure, Step};
use crate::phrase::draft::Draft;
use crate::phrase::form::{Context, Said, Steps, Table};
use crate::phrase::pattern::pattern;
use crate::phrase::token::{Kind, Token, joined, literal};
use crate::phrase::vocabulary::{Phrase, squeezed};
use crate::phrase::{Vocabulary, clause, value};

const LONGEST_BARE_ARGUMENT: usize = 4;

pub static FORMS: Table = Table::of(&[
    (
        "(~run/call/use/execute/perform/invoke/follow | {goal} (using/with/via/through | by running/calling)) [the] \
         ({name} procedure | procedure {name}) [[,/-/–/—] with/using/for {arguments}]",
        |said| {
            said.get("goal").is_none_or(clause::is_goal).then_some(())?;
            call(said, procedure(said)?)
        },
    ),
    ("~run/call/execute/invoke {name} [with/using {arguments}]", |said| call(said, procedure(said)?)),
    ("(<log-in> [to <app>] | ~log/sign into <app>) [with/using {arguments} | as +user {arguments}]", |said| {
        call(said, said.context.vocabulary.procedure("login")?)
    }),
    ("(~log/sign out/off | ~logout/signout) [of/from <app>]", |said| {
        call(said, said.context.vocabulary.procedure("logout")?)
    }),
]);

/// A sentence that a procedure lists among its `phrases`. An expected result may only call one that changes nothing.
pub fn taught(tokens: &[Token], context: Context, is_check: bool) -> Steps {
    let mut phrases = context.vocabulary.phrases().iter().filter(|phrase| phrase.is_check || !is_check);
    phrases.find_map(|Phrase { pattern, procedure, .. }| {
        pattern.read(tokens, |fit| {
            let arguments =
                fit.names().map(|name| Some((name.to_owned(), argument(fit.get(name)?, context.vocabulary)?)));
            complete(procedure, arguments.collect::<Option<_>>()?)
        })
    })
}

/// The phrase says that a value stands here, so plain words do, unless they leave its choice open.
fn argument(tokens: &[Token], vocabulary: &Vocabulary) -> Option<String> {
    let is_plain = |word: &Token| word.kind == Kind::Word && !word.is_prose() && !word.is("new old");
    let is_bare = tokens.len() <= LONGEST_BARE_ARGUMENT && tokens.iter().all(is_plain);
    value::read(tokens, vocabulary).or_else(|| is_bare.then(|| joined(tokens)))
}

fn procedure<'a>(said: &Said<'a, '_>) -> Option<&'a Procedure> {
    let name = said.get("name")?;
    said.context.vocabulary.procedure(&literal(name).map_or_else(|| joined(name), str::to_owned))
}

fn call(said: &Said, procedure: &Procedure) -> Steps {
    let Some(tokens) = said.get("arguments") else { return complete(procedure, Vec::new()) };
    let vocabulary = said.context.vocabulary;
    if let Some(entries) = vocabulary.datum(tokens).map(Node::entries).filter(|entries| !entries.is_empty()) {
        let arguments =
            entries.iter().map(|(name, value)| Some((parameter(procedure, name)?, value.as_text()?.to_owned())));
        return complete(procedure, arguments.collect::<Option<_>>()?);
    }
    let login = if said.has("user") { user_and_password(tokens, vocabulary) } else { None };
    if let Some([user, password]) = login.or_else(|| credentials(tokens, said.context)) {
        // A procedure without parameters will do if it uses that very secret, or no account is named.
        let uses_it =
            |step: &Step| step.action.iter().chain([&step.command.fields.inline()]).any(|it| it.contains(&password));
        let is_own =
            password == "${password}" || password.starts_with("${secrets.") && procedure.steps.iter().any(uses_it);
        if is_own
            && (procedure.parameters.is_empty()
                || password == "${password}" && complete(procedure, Vec::new()).is_some())
        {
            return complete(procedure, Vec::new());
        }
        let arguments = vec![(parameter(procedure, "username")?, user), (parameter(procedure, "password")?, password)];
        return complete(procedure, arguments);
    }
    let named = value::items(tokens)?.into_iter().map(|item| {
        pattern!("[the] {name} [:/=/as/of | set to] {value}").read(item, |fit| {
            Some((parameter(procedure, &joined(fit.get("name")?))?, value::read(fit.get("value")?, vocabulary)?))
        })
    });
    let only = || match procedure.parameters.as_slice() {
        [only] => Some(vec![(only.name.clone(), value::exact(tokens, vocabulary)?)]),
        _ => None,
    };
    complete(procedure, named.collect::<Option<_>>().or_else(only)?)
}

fn user_and_password(tokens: &[Token], vocabulary: &Vocabulary) -> Option<[String; 2]> {
    pattern!("[[the] user] {user} (with/and/using [the] password [:] | with) {password}").read(tokens, |fit| {
        Some([value::read(fit.get("user")?, vocabulary)?, value::read(fit.get("password")?, vocabulary)?])
    })
}

/// A user name and a password: the step's or the environment's, two named secrets, or those with a prefix such as `QA`.
pub fn credentials(tokens: &[Token], context: Context) -> Option<[String; 2]> {
    let vocabulary = context.vocabulary;
    let secret = |name: &str| format!("${{secrets.{name}}}");
    let named =
        pattern!("[[the] [{whose}] credentials [-/–/—/,/:]] [the] secrets [named/called] {user} and {password}");
    let prefixed = pattern!("[the] {prefix} credentials/secrets");
    let own = pattern!("[<own>] [valid/correct] (credentials | username/login/email and [valid/correct] password)");
    let pair = pattern!("{user} and {password}");
    (named.read(tokens, |fit| {
        fit.get("whose").is_none_or(|whose| whose.len() == 1).then_some(())?;
        let mut names = [value::secret_name(fit.get("user")?)?, value::secret_name(fit.get("password")?)?];
        names.sort_by_key(|name| is_password(name));
        Some(names.map(secret))
    }))
    .or_else(|| {
        let prefix = prefixed.read(tokens, |fit| value::secret_name(fit.get("prefix")?))?;
        Some(["USERNAME", "PASSWORD"].map(|name| secret(&format!("{prefix}_{name}"))))
    })
    .or_else(|| {
        let is_valid = tokens.iter().any(|word| word.is("valid correct credentials"));
        (is_valid && own.fits(tokens))
            .then(|| context.data.credentials().unwrap_or(["${username}".into(), "${password}".into()]))
    })
    .or_else(|| {
        pair.read(tokens, |fit| {
            Some([value::exact(fit.get("user")?, vocabulary)?, value::exact(fit.get("password")?, vocabulary)?])
        })
    })
}

fn is_password(name: &str) -> bool {
    !name.contains(' ') && ["pass", "pwd"].iter().any(|word| name.to_lowercase().contains(word))
}

/// The parameter that a sentence means by a name. A login's two go by several.
fn parameter(procedure: &Procedure, written: &str) -> Option<String> {
    let is_user = |name: &str| ["user", "username", "login", "email"].contains(&squeezed(name).as_str());
    let names = || procedure.parameters.iter().map(|parameter| &parameter.name);
    let alike = || names().find(|name| is_user(name) && is_user(written) || is_password(name) && is_password(written));
    names().find(|name| squeezed(name) == squeezed(written)).or_else(alike).cloned()
}

/// The call, unless a parameter lacks a value or cannot take it.
fn complete(procedure: &Procedure, arguments: Vec<(String, String)>) -> Steps {
    let mut with = Node::empty_map();
    arguments.iter().for_each(|(name, value)| with.set(name, Node::text(value)));
    let is_complete = procedure.parameters.iter().all(|parameter| match with.get(&parameter.name) {
        Some(value) => parameter.refusal_of(value).is_none() || value.inline().contains('{'),
        None => parameter.default.is_some(),
    });
    let call = Draft::new("call", &procedure.name);
    (is_complete && with.entries().len() == arguments.len())
        .then(|| vec![if arguments.is_empty() { call } else { call.with_node("with", with) }])
}
