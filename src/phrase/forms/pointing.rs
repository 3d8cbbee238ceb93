//! Clicking, ticking, dragging and keys.

use crate::phrase::draft::Draft;
use crate::phrase::form::{Said, Steps, Table};
use crate::phrase::label::{self, ANY_CHECKBOX, Control, Kind};
use crate::phrase::place::{self, Place};
use crate::phrase::token::literal;
use crate::phrase::{value, words};

pub static FORMS: Table = Table::of(&[
    ("(<press> | ~use/type) [the] [keyboard] [shortcut] {key} [<key> +sure | shortcut/button]", press),
    ("<press> {key} [<key>] in/on {field}", |said| {
        let field = said.field().filter(|field| field.kind.is_typed_in())?;
        let is_focused = said.context.earlier.last().is_some_and(|step| step.target() == field.label);
        Some((!is_focused).then(|| field.step("click")).into_iter().chain(press(said)?).collect())
    }),
    ("<click> [the] {key} key +sure [on the/your keyboard] | <press> [the] key +sure {key}", press),
    ("(<click> | <choose> | <go> | <open> | ~expand) [the] [menu] {path} [menu]", |said| {
        Some(label::path(said.get("path")?)?.iter().map(|item| item.step("click")).collect())
    }),
    ("(<click> | <choose>) {control} from/in/under {menu}", from_menu),
    ("(<click> | ~tick/check/select) the checkbox/box {place}", |said| unnamed_box(said, "check")),
    ("~untick/uncheck/deselect the checkbox/box {place}", |said| unnamed_box(said, "uncheck")),
    ("<click> {control} to download [the] [file] {name}", |said| {
        said.control()?.step("download").with("name", said.text("name")?).alone()
    }),
    ("(<click> [in/into/inside] | <press> +pressed) {control}", |said| {
        // `Click Enter` and `Press Delete` may each mean a key or a button.
        let tokens = said.get("control")?;
        let is_pressed = said.has("pressed");
        let may_be_key = (is_pressed || literal(tokens).is_none()) && value::key(tokens, is_pressed).is_some();
        said.control().filter(|_| !may_be_key)?.step("click").alone()
    }),
    ("(<click> | ~focus [on]) [in/into/inside] {field}", |said| {
        said.field().filter(|field| field.kind == Kind::Field)?.step("click").alone()
    }),
    ("<click> it", |said| {
        let earlier = said.context.earlier.last().filter(|step| !step.checks_absence())?;
        let mut click = earlier.turned_into("click");
        click.0.remove("value");
        ["hover", "scroll", "expect_text", "expect_state"].contains(&earlier.verb()).then(|| vec![click])
    }),
    ("(~double-click/doubleclick/double-tap | double ~click/tap) [on] {control}", |said| point(said, "double_click")),
    ("(~right-click/rightclick | right ~click) [on] {control}", |said| point(said, "right_click")),
    (
        "(~hover/mouseover [[the] mouse/cursor/pointer] [over/on] | ~mouse over | ~move the mouse/cursor/pointer over/to/onto) \
         {control}",
        |said| point(said, "hover"),
    ),
    ("~tick {controls} | ~mark {controls} as checked/ticked | ~check off {controls}", |said| {
        tick(said, "check", |_| true)
    }),
    // `Check the total` asks for a look.
    ("~check {controls}", |said| tick(said, "check", |it| it.is_quoted || it.kind != Kind::Unsaid)),
    ("~untick/uncheck/un-check/un-tick {controls}", |said| tick(said, "uncheck", |_| true)),
    ("(<choose> | ~mark/accept) {controls}", |said| tick(said, "check", |it| it.kind.is_ticked())),
    ("~deselect/unselect/clear {controls}", |said| tick(said, "uncheck", |it| it.kind.is_ticked())),
    ("~enable/activate {controls} | ~turn/switch/toggle (on {controls} | {controls} on)", |said| {
        tick(said, "check", |it| it.is_quoted || it.kind != Kind::Unsaid)
    }),
    ("~disable/deactivate {controls} | ~turn/switch/toggle (off {controls} | {controls} off)", |said| {
        tick(said, "uncheck", |it| it.is_quoted || it.kind != Kind::Unsaid)
    }),
    ("~set/switch/toggle {controls} to (on/checked/true +check | off/unchecked/false +uncheck)", |said| {
        tick(said, said.note("check uncheck")?, |it| it.kind.is_ticked())
    }),
    ("~leave/keep {controls} unchecked/unticked", |said| tick(said, "uncheck", |_| true)),
    ("~leave/keep {controls} checked/ticked", |said| tick(said, "check", |_| true)),
    ("~leave {controls} blank/empty", |said| tick(said, "uncheck", |it| it.kind.is_ticked() || is_consent(it))),
    ("<choose> {control}", |said| {
        let is_marked_or_uploaded = said.get("control")?.iter().any(|word| word.is("text file"));
        let is_pointed_at = |it: &Control| !it.kind.is_typed_in() && !it.kind.has_options() && !is_marked_or_uploaded;
        // `Select Country` asks the tester to choose one.
        let is_named = |it: &Control| {
            it.is_quoted
                || it.kind != Kind::Unsaid
                || value::bare(said.get("control").unwrap_or_default()).is_some()
                || it.is_command()
        };
        said.control().filter(|it| is_pointed_at(it) && is_named(it))?.step("click").alone()
    }),
    ("~toggle/expand/collapse {control} [section/panel/accordion]", |said| {
        said.control().filter(|it| it.is_quoted || it.kind != Kind::Unsaid)?.step("click").alone()
    }),
    ("(<open> | <go> | ~switch to) {control}", |said| {
        let is_shut = |it: &Control| matches!(it.kind, Kind::Button | Kind::Link | Kind::Menu | Kind::Dropdown);
        said.control()
            .filter(|it| {
                is_shut(it)
                    && (it.is_quoted
                        || !it.label.eq_ignore_ascii_case("new") && it.label.starts_with(char::is_uppercase))
            })?
            .step("click")
            .alone()
    }),
    // This is no check, so the step's expected result still has to be understood.
    ("~locate {control}", |said| {
        let is_named = |it: &Control| {
            !matches!(it.kind, Kind::Unsaid | Kind::Thing | Kind::List | Kind::Menu | Kind::Box)
                && (it.is_quoted || it.label.starts_with(char::is_uppercase))
        };
        said.control().filter(is_named)?.step("scroll").alone()
    }),
    ("~follow {control}", |said| said.control().filter(|it| it.kind == Kind::Link)?.step("click").alone()),
    ("(<go> | ~open +opened) {control} [section]", |said| {
        let is_link = |it: &Control| {
            let name = it.label.to_lowercase();
            let is_host_or_file = name.contains('.') || name.contains('{');
            // In `the Sales channel`, the last word only says what Sales is.
            let is_capitalised = |word: &str| word.starts_with(char::is_uppercase) || word == "settings";
            let last = name.rsplit(' ').next().unwrap_or_default();
            (it.is_quoted || it.label.split(' ').all(is_capitalised) && !words::is_page_part(last) && it.label != "settings")
                && !is_host_or_file
                // What is opened may be a program.
                && (it.is_quoted || it.is_command() || !said.has("opened"))
                && !name.split(' ').next().is_some_and(words::is_no_link)
        };
        said.control().filter(|it| it.kind == Kind::Unsaid && is_link(it))?.step("click").alone()
    }),
    (
        "~drag [and ~drop] {control} to/onto/into/on/over {to} | ~drag {control} and ~drop it on/onto/in/into {to}",
        |said| {
            let area = said.get("to")?;
            let area = area.split_last().filter(|(noun, _)| noun.is("column area zone")).map_or(area, |(_, name)| name);
            said.control()?.step("drag").with("to", label::control(area).filter(|it| !it.is_unnamed())?.label).alone()
        },
    ),
    ("~save +Save | ~submit +Submit | ~cancel +Cancel | ~apply +Apply", |said| {
        Draft::new("click", said.note("Save Submit Cancel Apply")?).alone()
    }),
]);

fn press(said: &Said) -> Steps {
    let tokens = said.get("key")?;
    let key = value::key(tokens, said.has("sure"))?;
    // Such keys go to the browser's window, which a page never sees.
    match key.as_str() {
        "F5" | "Control+R" | "Meta+R" => Draft::new("reload", "true").alone(),
        "F11" | "F12" | "Control+T" | "Control+W" | "Control+N" | "Alt+Tab" | "Alt+F4" => None,
        _ => Draft::new("press", key).alone(),
    }
}

fn point(said: &Said, verb: &str) -> Steps {
    said.control()?.step(verb).alone()
}

fn tick(said: &Said, verb: &str, is_box: fn(&Control) -> bool) -> Steps {
    let controls = label::controls(said.get("controls")?)?;
    let may_be_ticked = |it: &Control| it.kind.is_ticked() || matches!(it.kind, Kind::Unsaid | Kind::Box);
    controls.iter().map(|it| (may_be_ticked(it) && is_box(it)).then(|| it.step(verb))).collect()
}

/// A label in the first person belongs to a checkbox: `I agree to the terms`.
fn is_consent(control: &Control) -> bool {
    control.label.starts_with("I ")
}

fn unnamed_box(said: &Said, verb: &str) -> Steps {
    let place = place::read(said.get("place")?, said.context.vocabulary).filter(Place::is_scope)?;
    place.narrow(vec![Draft::new(verb, ANY_CHECKBOX)])
}

fn from_menu(said: &Said) -> Steps {
    let menu = label::control(said.get("menu")?).filter(|menu| menu.kind == Kind::Menu)?;
    let is_part_of_page = ["Side", "Navigation", "Nav", "Context"].contains(&menu.label.as_str());
    if !menu.is_quoted && (is_part_of_page || !menu.label.starts_with(char::is_uppercase)) {
        return None;
    }
    let is_open = said.context.earlier.last().is_some_and(|step| step.target() == menu.label);
    let opening = (!is_open).then(|| menu.step("click"));
    Some(opening.into_iter().chain([said.control()?.step("click")]).collect())
}
