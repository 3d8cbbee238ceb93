//! Typing, choosing, uploading, and remembering what a page shows.

use super::calls;
use crate::phrase::draft::Draft;
use crate::phrase::form::{Said, Steps, Table};
use crate::phrase::label::{self, Control, Kind};
use crate::phrase::pattern::pattern;
use crate::phrase::token::{Token, joined, literal};
use crate::phrase::{value, words};

pub static FORMS: Table = Table::of(&[
    ("<enter> {value} <into> {field} | in/into/for {field} [,] <enter> [:] {value}", fill),
    ("(~fill [in/out] | ~populate/complete) {field} with/as {value}", fill),
    ("~update {field} with {value}", |said| {
        fill(said).filter(|_| said.field().is_some_and(|it| it.kind == Kind::Field))
    }),
    ("~set [the] variable {name} to {value}", |said| {
        Draft::new("set", value::name(said.get("name")?)?).with("value", said.value("value")?).alone()
    }),
    ("~set/change/update/edit {field} to {value} | ~replace the text/value/contents in/of {field} with {value}", set),
    ("<enter> [<own>] {field} :/=/as {value}", fill),
    // Brackets may as well hold a remark, and `an invalid format` is no field.
    (
        "<enter> [<own>] (<quality> {field} +judged (:/=/as {value} | {value} | LP {value} RP) | {field} LP {value} RP)",
        |said| {
            let is_marked = matches!(said.get("value")?, [only] if only.is_literal() || only.is_identifier() && only.text.len() > 2 && only.text.parse::<u8>().is_err() && !only.text.ends_with('+'));
            let is_value = is_marked || !said.has("judged") && said.get("value")?[0].is_capitalised();
            fill(said).filter(|_| is_value && said.field().is_some_and(|field| holds_data(&field)))
        },
    ),
    // Nothing but its looks tells such a value from the field's name.
    ("<enter> [<own>] {field} [of] {value}", |said| {
        let is_marked =
            matches!(said.get("value")?, [only] if only.is_literal() || only.is_identifier() && only.text.len() > 2);
        let is_kind_of_value = pattern!("[<own>] value/text/word/string/number/term/keyword").fits(said.get("field")?);
        fill(said).filter(|_| is_marked && !is_kind_of_value)
    }),
    ("<enter> {value} [in/into it | there]", |said| {
        let clicked = said.context.earlier.last().filter(|step| matches!(step.verb(), "click" | "fill"))?;
        let is_field = clicked.verb() == "fill" && clicked.0.text_at("value").is_none() || said.context.is_in_field;
        is_field.then_some(())?;
        clicked.turned_into("fill").with("value", said.text("value")?).alone()
    }),
    ("<enter> {data} [into the [login/sign-in] form] | ~fill [in/out] the [login/sign-in] form with {data}", data),
    ("<enter> [<own>] [<quality>] ({field} | {what} <into> {field})", from_test_data),
    (
        "<choose> {value} (from/as | in/on/under +where | for +whose) {field} | from/in/for {field} [,] <choose> {value}",
        |said| {
            let field = said.field()?;
            // `Select "Edit" for "Ana"` and `Select "Kettle" in the cart` name no dropdown.
            let is_place = said.has("where") && !holds_data(&field)
                || said.has("whose")
                    && said
                        .text("value")
                        .is_some_and(|it| words::is_command(&it.to_lowercase()) && !is_switch_word(said));
            choose(said).filter(|_| field.kind != Kind::Unsaid || !is_place)
        },
    ),
    ("<choose> [the] {field} (:/=/as {value} | {value} +close)", |said| {
        let is_option = pattern!("[the] (option/value/item/tab/link | <entity>)").fits(said.get("field")?);
        choose(said).filter(|_| !is_option && (!said.has("close") || said.text("value").is_some()))
    }),
    (
        "~clear/empty/erase [out] {fields} \
         | ~clear/remove/delete/erase [all] [the] text/value/content/contents from/in/of {fields} \
         | ~leave/keep {fields} blank/empty",
        |said| {
            let tokens = said.get("fields")?;
            let fields = label::controls(tokens).or_else(|| Some(vec![label::field(tokens)?]))?;
            // `Clear the cart` and `Clear Cache` name no field.
            let is_field = |it: &Control| {
                let is_data = it.label.to_lowercase().rsplit(' ').next().is_some_and(words::is_data_noun);
                it.kind.is_typed_in()
                    || it.kind == Kind::Unsaid
                        && (it.is_quoted
                            || is_data
                                && !it.label.to_lowercase().ends_with("data")
                                && !it.label.to_lowercase().ends_with("filter"))
            };
            fields.iter().map(|it| is_field(it).then(|| it.step("fill").with("value", ""))).collect()
        },
    ),
    ("~search [for] {value} [in/using/with {field}]", |said| Some(vec![search(said)?, Draft::new("press", "Enter")])),
    (
        "~upload/attach [the] [file/image/document] {file} [file] to/in/into/as/using/via/with/through {control}",
        |said| {
            let control = said.control().or_else(|| label::field(said.get("control")?))?;
            control.step("upload").with("file", file(said)?).alone()
        },
    ),
    ("~upload/attach [the] [file/image/document] {file} [file]", |said| {
        Draft::new("upload", label::ANY_FILE).with("file", file(said)?).alone()
    }),
    (
        "(~remember/memorise/memorize/note [the text/value of/in/from] | ~store/save/copy the text/value of/in/from) \
         {field} as [the] [variable] {name}",
        |said| {
            let from = said
                .field()
                .filter(|it| it.is_quoted || it.kind != Kind::Unsaid || it.label.starts_with(char::is_uppercase))?;
            Draft::new("remember", value::name(said.get("name")?)?).with("from", from.label).nth(from.nth).alone()
        },
    ),
    ("~read/remember [the] [text] {template} [from/on the page]", |said| blanks(literal(said.get("template")?)?)),
]);

/// Two clauses that are one action.
pub static PAIRS: Table = Table::of(&[
    (
        "(<click> | ~open/expand) {field} (, [and/then] | and [then] | then) <choose> {value} [from the list/dropdown/options | from it]",
        |said| choose(said).filter(|_| said.field().is_some_and(|field| field.kind == Kind::Dropdown)),
    ),
    (
        "~search [for] {value} [in/using/with {field}] (, [and/then] | and [then] | then) (<click> | <press>) {control}",
        |said| {
            let submit =
                said.control().filter(|it| ["search", "go", "enter"].contains(&it.label.to_lowercase().as_str()))?;
            let is_key = submit.label.eq_ignore_ascii_case("enter");
            Some(vec![search(said)?, if is_key { Draft::new("press", "Enter") } else { submit.step("click") }])
        },
    ),
]);

fn search(said: &Said) -> Option<Draft> {
    let field = match said.has("field") {
        true => said.field().filter(|it| it.kind.is_typed_in() || it.label == "search")?.step("fill"),
        false => Draft::new("fill", "Search"),
    };
    let is_marked = said.get("value")?.iter().all(Token::is_identifier);
    Some(field.with("value", said.text("value").or_else(|| said.value("value").filter(|_| is_marked))?))
}

fn fill(said: &Said) -> Steps {
    let is_off_page = |it: &Control| {
        it.kind == Kind::Unsaid
            && !it.is_quoted
            && it.label.split(' ').any(|word| words::is_off_page(&word.to_lowercase()))
    };
    let (field, tokens) = (said.field().filter(|field| !is_off_page(field))?, said.get("value")?);
    // In `Enter the email "a@b.example" in Login`, the words before the quotation only say what it is.
    let explained = pattern!("[<own>] {what} {value}").read(tokens, |fit| {
        let is_kind = |word: &Token| {
            !word.is_literal()
                && (words::is_data_noun(&word.lower) || pattern!("<quality>").fits(std::slice::from_ref(word)))
        };
        fit.get("what")?.iter().all(is_kind).then(|| value::written(fit.get("value")?))?
    });
    let value = said.text("value").or(value::written(tokens).or(explained).map(str::to_owned)).or_else(|| {
        // `Enter city in the City field` gives no value.
        let label = field.label.to_lowercase();
        let repeats_label = tokens.iter().all(|word| label.split(' ').any(|it| it == word.lower));
        said.value("value").filter(|value| !repeats_label && (field.kind.has_options() || !value::may_be_a_kind(value)))
    })?;
    typed(&field, &value).alone()
}

/// Whether words that may be a description name a field: `password` does, and `value` and `details` do not.
fn holds_data(field: &Control) -> bool {
    let label = field.label.to_lowercase();
    let last = label.rsplit(' ').next().unwrap_or_default();
    let is_general = "value text data input information info content word string term keyword query credential character letter digit symbol payload script"
        .split(' ').any(|word| word == last) || label == "number";
    let is_named = field.kind != Kind::Unsaid || field.is_quoted;
    is_named
        || !is_general
            && (words::is_data_noun(last) || field.label.starts_with(char::is_uppercase) && last != "details")
}

/// `Enter the username`, whose value is in the step's test data.
fn from_test_data(said: &Said) -> Steps {
    let field = said.field().filter(|field| holds_data(field) && !field.is_unnamed())?;
    // `Enter "Ana"` gives a value, and `Enter Ana` may.
    let is_data = |label: &str| label.to_lowercase().rsplit(' ').next().is_some_and(words::is_data_noun);
    let data = said.context.data;
    let is_field = field.kind != Kind::Unsaid
        || said.has("what")
        || !field.is_quoted && (!data.is_unnamed() || is_data(&field.label));
    let what = match said.get("what") {
        Some(what) => Some(label::bare(what, Kind::Field).filter(|it| is_data(it))?),
        None => None,
    };
    let value = data.value_of(&field.label).or_else(|| data.value_of(&what?)).filter(|_| is_field)?;
    typed(&field, value).alone()
}

fn typed(field: &Control, value: &str) -> Draft {
    field.step(if field.kind.has_options() { "select" } else { "fill" }).with("value", value)
}

/// The verb does not say what kind of control it is.
fn set(said: &Said) -> Steps {
    let mut steps = fill(said)?;
    if said.field()?.kind != Kind::Unsaid {
        return Some(steps);
    }
    steps.pop().filter(|_| !is_switch_word(said))?.with("or_select", "true").alone()
}

/// `Set Alerts to off` may mean a checkbox, a radio button or an option.
fn is_switch_word(said: &Said) -> bool {
    let words = ["on", "off", "true", "false", "yes", "no", "enabled", "disabled"];
    said.value("value").is_some_and(|value| words.contains(&value.to_lowercase().as_str()))
}

fn choose(said: &Said) -> Steps {
    let field = said.field()?;
    let tokens = said.get("value")?;
    let option = pattern!("[the] {option} [option]").read(tokens, |fit| {
        let option = fit.get("option")?;
        let is_named = option.iter().all(|word| word.is_capitalised() || word.is_identifier());
        said.text_of(option).or_else(|| {
            value::bare(option).filter(|_| is_named || field.kind.has_options() && option.len() == tokens.len())
        })
    })?;
    (!option.eq_ignore_ascii_case(&field.label)).then(|| vec![field.step("select").with("value", option)])
}

/// Test data that names its own fields, credentials, or a value that is named after its field.
fn data(said: &Said) -> Steps {
    let tokens = said.get("data")?;
    let Some(datum) = said.context.vocabulary.datum(tokens) else {
        let [user, password] = calls::credentials(tokens, said.context)?;
        // `Enter "Username" and "Password"` may name the fields.
        (password.starts_with("${") || !tokens.iter().any(Token::is_literal)).then_some(())?;
        return Some(vec![
            Draft::new("fill", label::ANY_USER).with("value", user),
            Draft::new("fill", label::ANY_PASSWORD).with("value", password),
        ]);
    };
    if let Some(value) = datum.as_text() {
        let name = &tokens[tokens.iter().take_while(|word| word.is_prose()).count()..];
        let is_field = words::is_data_noun(&name.last()?.lower) && name.len() == 1;
        return is_field.then(|| vec![Draft::new("fill", joined(name)).with("value", value)]);
    }
    datum
        .entries()
        .iter()
        .map(|(label, value)| Some(Draft::new("fill", label).with("value", value.as_text()?)))
        .collect()
}

fn file(said: &Said) -> Option<String> {
    said.value("file").filter(|name| name.contains(['.', '{']))
}

/// `Order {number} was placed` remembers what stands in each blank.
fn blanks(template: &str) -> Steps {
    let mut pieces = template.split('{');
    let start = pieces.next()?;
    let blanks: Vec<_> = pieces.map(|piece| piece.split_once('}')).collect::<Option<_>>()?;
    let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    let is_bounded = !start.trim().is_empty() || blanks.iter().any(|(_, after)| !after.trim().is_empty());
    if blanks.is_empty() || blanks.len() > MOST_BLANKS || !is_bounded || template.contains("${") {
        return None;
    }
    let remember = |wanted: usize| {
        let mut pattern = regex::escape(start);
        for (at, (_, after)) in blanks.iter().enumerate() {
            // With no text beyond it, a blank is one word.
            let is_at_edge = after.is_empty() || at == 0 && start.is_empty();
            let blank = if is_at_edge { r"\S+" } else { ".+?" };
            pattern += &if at == wanted { format!("({blank})") } else { blank.to_owned() };
            pattern += &regex::escape(after);
        }
        let name = blanks[wanted].0;
        is_name(name).then(|| Draft::new("remember", name).with("pattern", pattern))
    };
    (0..blanks.len()).map(remember).collect()
}

const MOST_BLANKS: usize = 8;
