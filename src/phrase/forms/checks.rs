//! Checks of values, states, tables and the address.

use crate::case::Node;
use crate::phrase::draft::Draft;
use crate::phrase::form::{Said, Steps, Table};
use crate::phrase::label::{self, Control, Kind};
use crate::phrase::pattern::pattern;
use crate::phrase::token::{Token, literal};
use crate::phrase::{place, value, words};

pub static FORMS: Table = Table::of(&[
    ("<url> [<should>] [<now>] ~contain/include {part}", |said| {
        let part = said.text("part").or_else(|| value::address(said.get("part")?))?;
        Draft::new("expect_url_part", part).alone()
    }),
    ("<url> (<is> | [<should>] (~equal/read/show | ~change to) | <is> changed/equal to) [:] {page}", |said| {
        Draft::new("expect_url", value::address(said.get("page")?)?).alone()
    }),
    (
        "([the] page/tab/browser/window/document [tab] title | the title of the page/tab) (<is> | [<should>] ~equal/read/say) [:] {text}",
        |said| Draft::new("expect_title", said.text("text")?).alone(),
    ),
    (
        "{controls} <is-or-not> (enabled/clickable +enabled | (disabled | greyed/grayed out) +disabled | checked/ticked +checked \
         | unchecked/unticked +unchecked | (read-only/readonly | read only) +read-only | editable +editable \
         | (focused | in focus) +focused | selected +selected | [turned/switched] (on +on | off +off)) [by default] \
         | {controls} [<should>] has/have [the] focus +focused | [the] focus/cursor <is> on/in {controls} +focused",
        state,
    ),
    ("{controls} <is> <shown> and enabled/clickable +enabled", |said| {
        let enabled = state(said)?;
        let visible = enabled.iter().map(|step| step.clone().with("value", "visible"));
        Some(visible.chain(enabled.iter().cloned()).collect())
    }),
    ("{controls} <is> empty/blank/cleared [by default]", |said| {
        let fields = label::controls(said.get("controls")?)?;
        fields.iter().map(|it| it.kind.is_typed_in().then(|| it.step("expect_value").with("value", ""))).collect()
    }),
    (
        "(both +both [the] | all [the] | the) [input] fields <is> filled/populated [in] | the [input] field +one <is> filled/populated [in]",
        filled,
    ),
    (
        "{field} ([<should>] [<now>] has/have [the/a] value [of] | <is> (set to | filled/prefilled/pre-filled/populated with) +to | [<should>] ~default to) {value} \
         | the value of/in {field} <is> {value} | {value} <is> selected in/for/as {field}",
        |said| said.field()?.step("expect_value").with("value", shown_value(said)?).alone(),
    ),
    (
        "{field} <does-or-not> (~contain/include/offer/list/have/has) [the] [option/options] [:] {options} [option/options] \
         | [the] [option/options] {options} [option/options] <is-or-not> [available/listed/offered] in {field}",
        |said| {
            let options = Node::list(said.texts("options")?.into_iter().map(Node::text));
            let field = said.field().filter(|field| field.kind == Kind::Dropdown)?;
            field
                .step("expect_options")
                .with_node(if said.has("not") { "excludes" } else { "includes" }, options)
                .alone()
        },
    ),
    (
        "{field} [value] (<is> | [<should>] [<now>] ~contain/show/display/hold/read/equal) {value} | {value} <is> <shown> in {field}",
        |said| {
            let field = said.field().filter(|field| {
                field.kind == Kind::Field
                    || field.kind == Kind::Dropdown
                    || field.kind == Kind::Box && field.label.eq_ignore_ascii_case("search")
            })?;
            // A field also shows what is wrong with its value.
            let value = shown_value(said)?;
            let is_complaint = value.to_lowercase().split([' ', '.', '!']).any(words::is_complaint);
            (!is_complaint).then(|| vec![field.step("expect_value").with("value", value)])
        },
    ),
    (
        "{table} [<should>] [<now>] (<show> | has/have) {count} (<rows> | item/items/entry/entries) | [there <is>] {count} <rows> [<is> <shown>]",
        |said| in_table(said, Draft::new("expect_rows", value::count(said.get("count")?)?)),
    ),
    ("{table} (<is> | <isn't> +not) empty", |said| {
        in_table(said, Draft::new("expect_rows", if said.has("not") { ">0" } else { "0" }))
    }),
    ("{text} (<is> <shown> | [<should>] ~appear) ([exactly/only] (once +1 | twice +2) | {count} times)", |said| {
        let count = said.note("1 2").map(str::to_owned).or_else(|| value::count(said.get("count")?))?;
        Draft::new("expect_count", said.text("text")?).with("value", count).alone()
    }),
    (
        "(([the] rows | {table}) <is> sorted/ordered by {column} [column] | {column} column <is> sorted) [,] [in] \
         (ascending +ascending | descending +descending | [from] a to z +ascending | [from] z to a +descending) [order]",
        |said| {
            let column = label::field(said.get("column")?).filter(|it| it.kind == Kind::Unsaid)?;
            in_table(said, column.step("expect_sorted").with("value", said.note("ascending descending")?))
        },
    ),
    ("{first} (<is> [<shown>] | [<should>] ~appear/come) (before/above | after/below +after) {second}", |said| {
        let mut texts = [said.text("first")?, said.text("second")?];
        texts.rotate_left(said.has("after").into());
        let [first, then] = texts;
        Draft::new("expect_order", first).with_node("then", Node::list([Node::text(then)])).alone()
    }),
    ("{column} column/cell {place} (<is> | [<should>] ~show/read/contain) {value}", |said| {
        let cell = label::field(said.get("column")?)?.step("expect_cell").with("value", shown_value(said)?);
        place::read(said.get("place")?, said.context.vocabulary).filter(place::Place::is_scope)?.narrow(vec![cell])
    }),
    (
        "{subject} [{place}] (<is> | [<should>] [<now>] (~show/read/display/equal/say | ~change/update to +changed) \
         | ([has] changed | <is> changed/updated +to) to +changed | <is> (equal to | <shown> as)) [:] {value} | {subject} [<should>] has/have [the] status {value}",
        property,
    ),
]);

fn state(said: &Said) -> Steps {
    let said_state = said.note("enabled disabled checked unchecked read-only editable focused selected on off")?;
    let step = |control: &Control| {
        (control.kind != Kind::Thing || said_state == "selected").then_some(())?;
        let state = match (said_state, control.kind) {
            ("on" | "selected", kind) if kind.is_ticked() => "checked",
            ("off", kind) if kind.is_ticked() => "unchecked",
            ("on" | "off", _) => return None,
            // Of a switch or a setting, `enabled` may as well mean that it is on.
            ("enabled" | "disabled", Kind::Switch | Kind::Checkbox) => return None,
            ("enabled" | "disabled", Kind::Unsaid) if !control.is_command() => return None,
            (state, _) => state,
        };
        let opposites = [["enabled", "disabled"], ["checked", "unchecked"], ["editable", "read-only"]];
        let opposite = || opposites.iter().find(|pair| pair.contains(&state))?.iter().find(|it| **it != state).copied();
        let is_named = control.is_quoted
            || control.kind != Kind::Unsaid
            || control.is_command() && control.label.starts_with(char::is_uppercase);
        let state = if said.has("not") { opposite()? } else { state };
        (is_named && !control.is_unnamed()).then(|| control.step("expect_state").with("value", state))
    };
    label::controls(said.get("controls")?)?.iter().map(step).collect()
}

/// The fields that the action filled hold what it typed.
fn filled(said: &Said) -> Steps {
    let earlier = said.context.earlier;
    let fills: Vec<_> = earlier.iter().filter(|step| step.verb() == "fill").collect();
    let is_as_many = match said.note("both one") {
        Some("both") => fills.len() == 2,
        Some(_) => fills.len() == 1,
        None => fills.len() > 1,
    };
    let are_filled = fills.iter().all(|step| step.0.text_at("value").is_some());
    (is_as_many && are_filled).then(|| fills.iter().map(|step| step.turned_into("expect_value")).collect())
}

/// After `is`, a plain word is a judgement unless it is known as a status.
fn shown_value(said: &Said) -> Option<String> {
    let tokens = said.get("value")?;
    let is_value = |word: &Token| {
        (word.is_capitalised() || word.is_identifier() || words::is_status(&word.lower))
            && !words::is_judgement(&word.lower)
    };
    let is_stressed_judgement = matches!(tokens, [only] if only.kind == crate::phrase::token::Kind::Stressed && only.text == only.lower && words::is_judgement(only.text));
    // `Send GET "/users"` gives nothing a value.
    if is_stressed_judgement || said.has("got") && !said.has("to") {
        return None;
    }
    value::exact(tokens, said.context.vocabulary)
        .or_else(|| value::bare(tokens).filter(|_| tokens.iter().all(is_value)))
}

fn in_table(said: &Said, step: Draft) -> Steps {
    let Some(table) = said.get("table").filter(|table| !pattern!("<table>").fits(table)) else { return step.alone() };
    let name = pattern!("[the] {name} table/grid/list").read(table, |fit| {
        let name = fit.get("name")?;
        said.text_of(name).or_else(|| label::bare(name, Kind::Unsaid).filter(|_| name[0].is_capitalised()))
    })?;
    step.with("in", name).alone()
}

/// `Status is "Online"`, which holds only within the subject's own row, card or field.
fn property(said: &Said) -> Steps {
    let value = shown_value(said).filter(|value| !value.trim().is_empty())?;
    let is_exact = said.text("value").is_some();
    let subject =
        pattern!("[the] [<entity> +entity] {name} +bare | [the] {name}").read(said.get("subject")?, |fit| {
            let name = fit.get("name")?;
            if let Some(text) = literal(name).filter(|text| !text.trim().is_empty()) {
                // In `"Add" changes to "Remove"`, the first text is gone.
                let is_replaced = said.has("changed") && !words::is_caption(&text.to_lowercase());
                return (!is_replaced).then(|| text.trim().to_owned());
            }
            if matches!(name, [only] if only.is_identifier()) {
                return value::bare(name);
            }
            // `The user is "admin"` and `the colour is Red` name nothing that the page shows.
            let is_caption = words::is_caption(&name.last()?.lower);
            let is_written_as_caption = name[0].is_capitalised() && !said.get("subject")?[0].text.eq(name[0].text);
            let is_value_plain =
                is_exact || said.get("value")?.iter().all(|word| word.is_identifier() || words::is_status(&word.lower));
            let is_name = is_caption || is_value_plain && is_written_as_caption || is_exact && name[0].is_capitalised();
            let is_abstract =
                words::is_abstract(&name.last()?.lower) || name.iter().any(|word| words::is_off_page(&word.lower));
            label::bare(name, Kind::Field).filter(|_| is_name && !is_abstract && !fit.has("entity"))
        })?;
    let step = Draft::new("expect_field", subject).with("value", value);
    match said.get("place") {
        Some(words) => place::read(words, said.context.vocabulary).or_else(|| owner(words))?.narrow(vec![step]),
        None => step.alone(),
    }
}

/// `of Ana`, in `the role of Ana is "Admin"`.
fn owner(tokens: &[Token]) -> Option<place::Place> {
    let (_, name) =
        tokens.split_first().filter(|(first, name)| first.is("of") && name.iter().all(Token::is_capitalised))?;
    value::bare(name).map(place::Place::Named)
}
