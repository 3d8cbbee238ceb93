//! The verbs that work in the browser.

use super::{Field, Kind, Verb};
use crate::case::measures::{self, Count, Status};
use crate::case::{Command, Key, Problem, key};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Op {
    Open,
    Click,
    DoubleClick,
    RightClick,
    Hover,
    Check,
    Uncheck,
    Fill,
    TypeKeys,
    Select,
    Press,
    Drag,
    Scroll,
    Upload,
    Download,
    Dialog,
    SwitchTab,
    CloseTab,
    Reload,
    Back,
    Forward,
    Viewport,
    Remember,
    ExpectText,
    ExpectNoText,
    ExpectValue,
    ExpectUrl,
    ExpectUrlPart,
    ExpectTitle,
    ExpectState,
    ExpectCount,
    ExpectOptions,
    ExpectField,
    ExpectRows,
    ExpectCell,
    ExpectColumn,
    ExpectSorted,
    ExpectAbove,
    ExpectOrder,
    ExpectRequest,
    ExpectLogin,
    CheckRules,
    Capture,
}

const LABEL: Field = Field::target("Label", "What a person would call the control, or css=…");
const COLUMN: Field = Field::target("Column", "The column's heading");
const COUNT_HELP: &str = "Such as 3, '>0' or '<=5'";
const STATES: &[&str] = &[
    "enabled",
    "disabled",
    "checked",
    "unchecked",
    "read-only",
    "editable",
    "focused",
    "visible",
    "hidden",
    "selected",
    "wrapped",
    "scrollable",
];

const fn bare(name: &'static str, label: &'static str, op: Op, help: &'static str) -> Verb {
    Verb::action(name, label, super::Op::Page(op), help)
}

const fn action(name: &'static str, label: &'static str, op: Op, help: &'static str) -> Verb {
    bare(name, label, op, help).of(LABEL)
}

const fn check(name: &'static str, label: &'static str, op: Op, help: &'static str) -> Verb {
    Verb::check(name, label, super::Op::Page(op), help).of(LABEL)
}

const fn value(label: &'static str, joiner: &'static str, help: &'static str) -> Field {
    Field::required("value", label, Kind::Text, help).after(joiner)
}

const fn choice(label: &'static str, words: &'static [&'static str], help: &'static str) -> Field {
    Field::required("value", label, Kind::Choice(words), help).after("to be")
}

const fn text(key: &'static str, label: &'static str, joiner: &'static str, help: &'static str) -> Field {
    Field::optional(key, label, Kind::Text, help).after(joiner)
}

const fn list(key: &'static str, label: &'static str, joiner: &'static str, help: &'static str) -> Field {
    Field::optional(key, label, Kind::List, help).after(joiner)
}

pub(super) static VERBS: &[Verb] = &[
    action("open", "Open", Op::Open, "Goes to a page.")
        .of(Field::target("Address", "A path such as /login, or an http(s) URL")),
    action("click", "Click", Op::Click, "Clicks a control."),
    action("double_click", "Double-click", Op::DoubleClick, "Clicks a control twice."),
    action("right_click", "Right-click", Op::RightClick, "Clicks with the right button."),
    action("hover", "Hover", Op::Hover, "Moves the pointer over a control."),
    action("check", "Tick", Op::Check, "Ticks a box, and fails unless it ends ticked."),
    action("uncheck", "Untick", Op::Uncheck, "Clears a box, and fails unless it ends clear."),
    action("fill", "Fill", Op::Fill, "Types into a field, a date input or a rich text editor.").with(&[
        value("Value", "with", "Replaces what was there; empty clears the field"),
        Field::optional("or_select", "Or select", Kind::Flag, "If the label is a dropdown's, pick that option"),
    ]),
    action("type_keys", "Type key by key", Op::TypeKeys, "Fills a field one key at a time.").with(&[value(
        "Value",
        "with",
        "Replaces what was there",
    )]),
    action("select", "Select", Op::Select, "Picks an option of any dropdown.").with(&[
        value("Option", "option", "The text of the option"),
        Field::optional("add", "Add", Kind::Flag, "In a list of several choices, keep the others"),
    ]),
    action("press", "Press", Op::Press, "Presses a key.")
        .of(Field::target("Key", "Such as Enter or Control+A"))
        .validated_by(known_key),
    action("drag", "Drag", Op::Drag, "Drags something, and fails if nothing comes of it.")
        .with(
            &[Field::required("to", "Place", Kind::Text, "The text, heading or name of where to drop it").after("to")],
        )
        .validated_by(|command| needs_one_of(command, &["to"])),
    action("scroll", "Scroll to", Op::Scroll, "Scrolls the page, or the box that `in` names.")
        .of(Field::target("Place", "A label, top or bottom")),
    action("upload", "Upload", Op::Upload, "Gives files to a file field, its button or a drop zone.")
        .with(&[
            Field::required("file", "Files", Kind::List, "Under _files/, attached to the case, or elsewhere in the project")
                .after("file"),
            Field::optional("content", "Content", Kind::List, "The lines of a file of that name, which is made on the spot"),
        ])
        .validated_by(|command| needs_one_of(command, &["file"])),
    check("download", "Download", Op::Download, "Clicks, and checks the file that arrives.")
        .with(&[
            text("name", "File name", "named", "The whole name; * stands for any text"),
            list("contains", "Contains", "containing", "Texts that the file must hold"),
            text("min_size", "Least size", "of at least", "Such as 500 or 2 KB; 1 by default"),
        ])
        .validated_by(|command| readable(command, "min_size", measures::bytes)),
    check(
        "dialog",
        "Answer dialog",
        Op::Dialog,
        "Answers the alert, confirmation or prompt that the step before opens.",
    )
    .of(Field::required("target", "Answer", Kind::Choice(&["accept", "dismiss"]), "accept or dismiss"))
    .with(&[
        text("text", "Text", "saying", "Text that the dialog must hold"),
        text("value", "Value", "with", "What to type into a prompt"),
    ]),
    action("switch_tab", "Switch to tab", Op::SwitchTab, "Goes on in another tab or pop-up.")
        .of(Field::target("Tab", "new, first, or its title or address")),
    bare("close_tab", "Close tab", Op::CloseTab, "Closes the tab, and goes on in the one before."),
    bare("reload", "Reload", Op::Reload, "Loads the page again."),
    bare("back", "Go back", Op::Back, "Goes to the previous page of the tab's history."),
    bare("forward", "Go forward", Op::Forward, "Goes to the next page of the tab's history."),
    action("viewport", "Resize window", Op::Viewport, "Sets the window's size for the rest of the case.")
        .of(Field::target("Size", "Width and height, such as 1920x1400"))
        .validated_by(|command| readable(command, command.verb.name, measures::window)),
    action("remember", "Remember", Op::Remember, "Keeps a value from the page as a variable.")
        .of(Field::required("target", "Name", Kind::Name, "The variable's name"))
        .with(&[
            text("from", "From", "from", "A field, the label before a value, or css=…"),
            Field::optional("source", "Or from", Kind::Choice(&["url", "title"]), "The page's url or title instead")
                .after("from the"),
            text("pattern", "Pattern", "matching", "A regular expression; its first group, or else its match, is kept"),
            text("options", "Or options of", "from the options of", "A dropdown, whose options are kept as a list"),
            text("column", "Or column", "from the column", "A heading, whose cells are kept as a list"),
            Field::optional("columns", "Or columns", Kind::Data, "Keeps a table's rows as maps; write name: heading"),
        ])
        .validated_by(|command| {
            needs_one_of(command, &["from", "source", "pattern", "options", "column", "columns"])?;
            one_source(command)?;
            readable(command, "pattern", |text| {
                regex::Regex::new(text).or(Err("a regular expression such as `'Order (\\d+)'`"))
            })
        }),
    check("expect_text", "Expect text", Op::ExpectText, "Checks that text is shown.")
        .of(Field::target("Text", "Text that a person can see")),
    check("expect_no_text", "Expect no text", Op::ExpectNoText, "Checks that text is not shown.")
        .of(Field::target("Text", "Text that a person cannot see")),
    check("expect_value", "Expect value", Op::ExpectValue, "Checks what a field holds.").with(&[value(
        "Value",
        "to be",
        "For a select, the text of the option",
    )]),
    check("expect_url", "Expect address", Op::ExpectUrl, "Checks where the browser is.")
        .of(Field::target("Address", "The whole path or URL; the query counts only if given")),
    check("expect_url_part", "Expect address to contain", Op::ExpectUrlPart, "Checks a part of the browser's address.")
        .of(Field::target("Text", "Text that stands anywhere in the URL")),
    check("expect_title", "Expect title", Op::ExpectTitle, "Checks the tab's title.")
        .of(Field::target("Title", "The whole title")),
    check("expect_state", "Expect state", Op::ExpectState, "Checks the state of a control.").with(&[choice(
        "State",
        STATES,
        "enabled, disabled, checked, unchecked, read-only, editable, focused, visible, hidden, selected, wrapped or scrollable",
    )]),
    check("expect_count", "Expect count", Op::ExpectCount, "Checks how often a control or a text is shown.")
        .with(&[value("Count", "to be", COUNT_HELP)])
        .validated_by(|command| needs_one_of(command, &["value"]).and(readable(command, "value", str::parse::<Count>))),
    check("expect_options", "Expect options", Op::ExpectOptions, "Checks what a dropdown offers.")
        .with(&[
            list("value", "All options", "to be", "The whole list, in its order"),
            list("includes", "Includes", "to include", "Options that it must have"),
            list("excludes", "Excludes", "without", "Options that it must not have"),
        ])
        .validated_by(|command| needs_one_of(command, &["value", "includes", "excludes"])),
    check("expect_field", "Expect field", Op::ExpectField, "Checks the value that stands by a label.")
        .of(Field::target("Label", "The name of a field, a fact, a row or a card"))
        .with(&[value("Value", "to be", "What its own field, row or card shows")]),
    check("expect_rows", "Expect rows", Op::ExpectRows, "Counts the data rows of the table or list; `in` picks it.")
        .of(Field::target("Count", COUNT_HELP))
        .validated_by(|command| readable(command, command.verb.name, str::parse::<Count>)),
    check("expect_cell", "Expect cell", Op::ExpectCell, "Checks a table's cell; `in` or `nth` picks the row.")
        .of(COLUMN)
        .with(&[value("Value", "to be", "The cell's whole text")]),
    check("expect_column", "Expect column", Op::ExpectColumn, "Checks all the cells of a table's column.")
        .of(COLUMN)
        .with(&[
            list("includes", "Includes", "to include", "Cells that it must have"),
            list("excludes", "Excludes", "without", "Cells that it must not have"),
            list("only", "Only", "to have only", "It has rows, and each cell is one of these"),
            text("each_contains", "Each contains", "to have in each cell", "It has rows, and each cell holds this text"),
        ])
        .validated_by(|command| needs_one_of(command, &["includes", "excludes", "only", "each_contains"])),
    check("expect_sorted", "Expect sorted", Op::ExpectSorted, "Checks the order of a table's column.")
        .of(COLUMN)
        .with(&[choice("Order", &["ascending", "descending"], "ascending or descending")]),
    check("expect_order", "Expect order", Op::ExpectOrder, "Checks in which order texts are shown.")
        .of(Field::target("First", "The text that comes first"))
        .with(&[Field::required("then", "Then", Kind::List, "The texts that follow, in their order").after("then")])
        .validated_by(|command| needs_one_of(command, &["then"])),
    check("expect_above", "Expect above", Op::ExpectAbove, "Checks that something ends above the top of another.")
        .with(&[value("Other", "above", "The label of the lower one, or css=…")])
        .validated_by(|command| needs_one_of(command, &["value"])),
    Verb::check(
        "expect_login",
        "Expect login",
        super::Op::Page(Op::ExpectLogin),
        "Checks that the login just sent was not refused, and that its form has gone.",
    ),
    check("expect_request", "Expect request", Op::ExpectRequest, "Checks that the last action made a request.")
        .of(Field::target("Request", "Such as POST /api/orders/*, where * stands for one part of the path"))
        .with(&[text("status", "Status", "with status", "Such as 201 or 4xx; below 400 by default")])
        .validated_by(|command| {
            readable(command, command.verb.name, |text| measures::request(text).map(drop))?;
            readable(command, "status", str::parse::<Status>)
        }),
];

fn known_key(command: &Command) -> Result<(), Problem> {
    match command.target.parse::<Key>() {
        Err(fault) if !command.is_open(&command.target) => Err(Problem::new(0, fault, key::HOW_TO_NAME)),
        _ => Ok(()),
    }
}

/// `key` is a field's, or the verb's own for its target.
fn readable<T>(command: &Command, key: &str, read: impl Fn(&str) -> Result<T, &'static str>) -> Result<(), Problem> {
    let text = if key == command.verb.name { Some(&*command.target) } else { command.optional(key) };
    let Some(text) = text.filter(|text| !command.is_open(text)) else { return Ok(()) };
    read(text)
        .map(drop)
        .map_err(|form| Problem::new(0, format!("`{key}` cannot be `{text}`"), format!("write {form}")).at_key(key))
}

/// A list is read whole, so another source or a pattern beside it would be ignored.
fn one_source(command: &Command) -> Result<(), Problem> {
    let is_given = |key: &&str| !command.data(key).is_absent();
    if is_given(&"columns") && !command.data("columns").is_map() {
        return Err(Problem::new(0, "`columns` must be a map", "write it like `{name: Heading}`").at_key("columns"));
    }
    let Some(list) = ["options", "column", "columns"].into_iter().find(is_given) else { return Ok(()) };
    let mut others = ["from", "source", "pattern", "column", "columns"].into_iter().filter(|key| *key != list);
    others.find(is_given).map_or(Ok(()), |other| {
        Err(Problem::new(0, format!("`remember` cannot take both `{list}` and `{other}`"), "remove one").at_key(other))
    })
}

fn needs_one_of(command: &Command, keys: &[&str]) -> Result<(), Problem> {
    if keys.iter().any(|key| !command.list(key).is_empty() || !command.data(key).entries().is_empty()) {
        return Ok(());
    }
    let named = keys.iter().map(|key| format!("`{key}`")).collect::<Vec<_>>().join(" or ");
    Err(Problem::new(0, format!("`{}` needs {named}", command.verb.name), format!("give {named} a value"))
        .at_key(keys[0]))
}
