//! The name of a control. Without quotation marks, words count as a name only if they cannot be a description.

use super::draft::Draft;
use super::pattern::{Fit, pattern};
use super::token::{self, Token, joined, literal};
use super::{value, words};

const LONGEST_BARE_NAME: usize = 6;
const ANY_FIELD: &str = "css=textarea,input:not([type=checkbox],[type=radio],[type=submit],[type=button])";
const ANY_DROPDOWN: &str = "css=select,[role=combobox]";
pub const ANY_CHECKBOX: &str = "css=[type=checkbox],[role=checkbox]";
pub const ANY_FILE: &str = "css=[type=file]";
pub const ANY_PASSWORD: &str = "css=[type=password]";
pub const ANY_USER: &str = "css=input:is([type=text],[type=email],:not([type])):is(form:has([type=password]) *,:not(:root:has(form [type=password]) *))";

/// Selectors for what a sentence may leave unnamed, and what to call them. Two matches fail a step.
pub const UNNAMED: [(&str, &str); 6] = [
    (ANY_FIELD, "the text field"),
    (ANY_DROPDOWN, "the dropdown"),
    (ANY_CHECKBOX, "the checkbox"),
    (ANY_FILE, "the file field"),
    (ANY_PASSWORD, "the password field"),
    (ANY_USER, "the user name field"),
];

/// What a sentence calls a control.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Unsaid,
    Button,
    Link,
    Icon,
    Menu,
    Field,
    Dropdown,
    /// A dropdown, or a list on the page.
    List,
    Checkbox,
    Switch,
    Radio,
    /// A field or a checkbox.
    Box,
    /// A product, a folder or the like, by its text.
    Thing,
}

/// The lexicon's notes.
const KINDS: [(&str, Kind); 12] = [
    ("thing", Kind::Thing),
    ("button", Kind::Button),
    ("link", Kind::Link),
    ("icon", Kind::Icon),
    ("menu", Kind::Menu),
    ("field", Kind::Field),
    ("dropdown", Kind::Dropdown),
    ("list", Kind::List),
    ("checkbox", Kind::Checkbox),
    ("switch", Kind::Switch),
    ("radio", Kind::Radio),
    ("box", Kind::Box),
];

#[derive(Debug, Clone)]
pub struct Control {
    pub label: String,
    pub kind: Kind,
    pub is_quoted: bool,
    pub nth: Option<usize>,
}

impl Kind {
    pub fn is_ticked(self) -> bool {
        matches!(self, Self::Checkbox | Self::Switch | Self::Radio)
    }

    pub fn is_typed_in(self) -> bool {
        matches!(self, Self::Field | Self::Box)
    }

    pub fn has_options(self) -> bool {
        matches!(self, Self::Dropdown | Self::List)
    }
}

impl Control {
    pub fn step(&self, verb: &str) -> Draft {
        Draft::new(verb, &self.label).nth(self.nth)
    }

    pub fn is_unnamed(&self) -> bool {
        !self.is_quoted && self.label.starts_with("css=")
    }

    /// Whether its name starts as those of buttons do.
    pub fn is_command(&self) -> bool {
        self.label.to_lowercase().split(' ').next().is_some_and(words::is_command)
    }
}

/// Such as `Save`, `the second "Edit" link` or `the button labelled OK`.
pub fn control(tokens: &[Token]) -> Option<Control> {
    read(tokens, Kind::Unsaid)
}

/// A control that the verb shows to be a field, which lets its name be in lower case.
pub fn field(tokens: &[Token]) -> Option<Control> {
    let bar = pattern!("[the] search bar").fits(tokens).then(|| read(&tokens[..tokens.len() - 1], Kind::Field));
    bar.flatten().or_else(|| read(tokens, Kind::Field)).filter(|field| {
        !field.kind.is_ticked() && !matches!(field.kind, Kind::Button | Kind::Link | Kind::Icon | Kind::Menu)
    })
}

/// Such as `the Name and Email fields` or `"Save" and "Cancel"`.
pub fn controls(tokens: &[Token]) -> Option<Vec<Control>> {
    if let Some(control) = control(tokens) {
        return Some(vec![control]);
    }
    let shared = pattern!(
        "[both] [the] {names} ([input/text] fields/inputs +field | buttons/tabs +button | links/options +link \
         | checkboxes +checkbox | icons +icon)"
    );
    let named = shared.read(tokens, |fit| {
        let names = value::items(fit.get("names")?).filter(|names| names.len() > 1)?;
        names.into_iter().map(|name| named(name, kind_of(fit), kind_of(fit), None)).collect()
    });
    named.or_else(|| value::items(tokens)?.into_iter().map(control).collect())
}

/// The controls of `Settings > Users`, which may also stand in one quotation.
pub fn path(tokens: &[Token]) -> Option<Vec<Control>> {
    if let Some(text) = literal(tokens).filter(|text| !text.starts_with("css=")) {
        let inner = token::sentences(text);
        let [inner] = inner.as_slice() else { return None };
        let names = inner.tokens.split(|token| token.is(">")).map(joined);
        let item = |label: String| Control { label, kind: Kind::Unsaid, is_quoted: true, nth: None };
        let items: Vec<_> = names.map(item).collect();
        // `Next >` and `Price > 100` are labels.
        let are_names = items.iter().all(|item| item.label.starts_with(char::is_alphabetic));
        return (items.len() > 1 && are_names).then_some(items);
    }
    let items: Vec<_> = tokens.split(|token| token.is(">")).collect();
    // In `Click "Export" → file saved`, the arrow leads to what happens next.
    let is_marked = |item: &[Token]| item.iter().any(|word| word.is_literal() || word.is_capitalised());
    let is_name = |item: &[Token]| {
        is_marked(item) || pattern!("[the] main menu").fits(item) || matches!(item, [only] if !only.is("app"))
    };
    let is_step = |item: &[Token]| {
        !is_marked(&item[..item.len().min(1)])
            && pattern!("(<click> | <go> | <enter> | <choose> | <verify>) *").fits(item)
    };
    let is_uniform = items.iter().all(|item| is_name(item)) || !items.iter().any(|item| is_marked(item));
    let is_path = items.len() > 1 && is_uniform && !items.iter().any(|item| is_step(item));
    is_path.then(|| items.into_iter().map(|item| read(item, Kind::Button)).collect())?
}

fn kind_of(fit: &Fit) -> Kind {
    KINDS.iter().find(|(note, _)| fit.has(note)).map_or(Kind::Unsaid, |(_, kind)| *kind)
}

/// `implied` is the kind to assume where the words name none.
fn read(tokens: &[Token], implied: Kind) -> Option<Control> {
    let (has_article, tokens) = match tokens {
        [first, rest @ ..] if first.is("the") || implied == Kind::Field && first.is("my your his her their") => {
            (true, rest)
        }
        _ => (false, tokens),
    };
    let counted = tokens.split_first().and_then(|(first, rest)| Some((value::ordinal(first)?, rest)));
    let whole = |tokens, nth| {
        let forms = pattern!(
            "<kind> +unnamed | {name} <kind> | <kind> [<called>] {name} +after | <kind> of/for {name} +of | {name} \
             | ({name} (<entity> | text/label/heading/logo/image/tile) | (<entity> | text/label/heading) [<called>] {name}) +thing"
        );
        forms.read(tokens, |fit| {
            let kind = kind_of(fit);
            let Some(name) = fit.get("name") else { return unnamed(tokens, kind, nth) };
            let is_plain = literal(name).is_none() && !name[0].is_capitalised() && !name[0].is_identifier();
            let is_number = literal(name).is_none() && name[0].text.parse::<u32>().is_ok();
            // `Add Link` is a label, and `the Add link` is a link called Add.
            let is_one_name = name.iter().all(|word| words::is_command(&word.lower) && !word.is_literal())
                && matches!(&tokens[name.len()..], [noun] if noun.is_capitalised() && !noun.is("button icon box"))
                && !has_article;
            let is_unsaid = kind == Kind::Unsaid;
            let is_refused = !is_unsaid && is_one_name
                || (fit.has("after") || fit.has("of")) && (is_plain || is_number)
                || kind == Kind::Thing && (literal(name).is_none() || implied == Kind::Field)
                || fit.has("of") && kind != Kind::Field
                || is_unsaid && is_plain && (has_article || nth.is_some()) && implied != Kind::Field;
            if is_refused { None } else { named(name, kind, if is_unsaid { implied } else { kind }, nth) }
        })
    };
    whole(tokens, None).or_else(|| counted.and_then(|(nth, rest)| whole(rest, Some(nth))))
}

fn unnamed(tokens: &[Token], kind: Kind, nth: Option<usize>) -> Option<Control> {
    let label = match kind {
        // `The field` is one that was spoken of before.
        Kind::Field if !tokens[0].is("field") => ANY_FIELD,
        Kind::Dropdown => ANY_DROPDOWN,
        Kind::List if tokens[0].is("list") => ANY_DROPDOWN,
        _ => return None,
    };
    Some(Control { label: label.into(), kind, is_quoted: false, nth })
}

fn named(name: &[Token], kind: Kind, treated_as: Kind, nth: Option<usize>) -> Option<Control> {
    let label = match literal(name) {
        Some(text) => without_stop(text.trim()).to_owned(),
        None => bare(name, treated_as)?,
    };
    (!label.is_empty()).then_some(Control { label, kind, is_quoted: literal(name).is_some(), nth })
}

/// In `Click "Save."`, the stop is the sentence's.
fn without_stop(label: &str) -> &str {
    label.strip_suffix(['.', ',']).filter(|rest| rest.ends_with(char::is_alphanumeric)).unwrap_or(label)
}

/// Unquoted words as a name, if that is all they can be.
pub fn bare(name: &[Token], kind: Kind) -> Option<String> {
    let (first, last) = (name.first()?, name.last()?);
    let is_command = words::is_command(&first.lower);
    let is_announced = first.is_capitalised()
        || is_command && (kind != Kind::Unsaid || name.len() == 1 || name.iter().all(is_command_word))
        || name.len() == 1 && (first.is_identifier() || first.is("+ x ×"))
        || !matches!(kind, Kind::Unsaid | Kind::Link | Kind::Icon | Kind::Menu | Kind::List);
    let is_main_menu = pattern!("main menu").fits(name);
    // `Add item` is a label, `Product image` is not, and `Message` may be.
    let may_be_part = name.len() == 1
        && (first.is_capitalised() && !first.is("rhs lhs logo avatar thumbnail") || kind == Kind::Button)
        || name.len() > 1 && (is_command && !first.is("profile cart settings home menu order contact") || is_main_menu)
        || (kind.is_typed_in() || first.is_capitalised() && kind != Kind::Unsaid) && last.is("title message text name");
    let describes = words::is_page_part(&last.lower) && !may_be_part
        || matches!(kind, Kind::Icon | Kind::Button | Kind::Menu) && words::is_shape(&first.lower)
        || pattern!("system/hardware/device/android/browser/phone back/home/power/language/orientation").fits(name)
            && !last.is_capitalised()
        || name.len() == 1 && first.is("text input") && kind.is_typed_in()
        || name.len() > 1 && (last.is("button icon checkbox dropdown") || last.is("field") && kind == Kind::Field);
    let fits = name.len() <= LONGEST_BARE_NAME && (0..name.len()).all(|at| belongs(name, at, kind));
    (fits && (is_announced || is_main_menu) && !describes).then(|| joined(name))
}

fn is_command_word(token: &Token) -> bool {
    words::is_command(&token.lower) || words::is_preposition(&token.lower) || token.is("changes password now")
}

/// Whether a word can stand at its place in an unquoted name.
fn belongs(name: &[Token], at: usize, kind: Kind) -> bool {
    let (token, word) = (&name[at], name[at].lower.as_str());
    let before = at.checked_sub(1).map(|at| &name[at]);
    let after = name.get(at + 1);
    if token.kind != token::Kind::Word || token.text.contains(['"', '“', '`', '<', '[', '(', '/', '*', ',']) {
        return false;
    }
    if word.ends_with("'s") || value::ordinal(token).is_some() && token.is_identifier() {
        return false;
    }
    if before.is_some_and(|before| words::is_set_pair(&before.lower, word))
        || after.is_some_and(|after| words::is_set_pair(word, &after.lower))
    {
        return true;
    }
    let is_between_capitals = before.is_some_and(Token::is_capitalised) && after.is_some_and(Token::is_capitalised);
    match word {
        "and" | "&" => kind != Kind::Unsaid && (is_between_capitals || pattern!("terms and/& conditions").fits(name)),
        "of" => {
            before.is_some_and(|it| it.is("date terms number proof place country table type end")) && after.is_some()
        }
        "to" if after.is_none_or(|after| words::is_purpose(&after.lower)) => name.len() == 1 && token.is_capitalised(),
        "enabled" | "disabled" | "required" | "visible" if kind.is_ticked() => at > 0 && name[0].is_capitalised(),
        "my" | "your" | "our" => at == 0 && token.is_capitalised(),
        _ if name.len() == 1 && token.is_capitalised() => {
            !words::is_grammar(word) && !words::is_open_choice(word) || token.is("no none one")
        }
        // `Login form with Email` describes a form.
        "with" if before.is_some_and(|it| words::is_page_part(&it.lower)) => false,
        _ if words::is_preposition(word) => at > 0 && words::is_phrasal(&name[0].lower, word),
        _ if token.is_capitalised() => !words::is_grammar(word) && !words::is_vague(word),
        _ => !words::is_prose(word) && (at == 0 || !words::is_judgement(word) && word != "next"),
    }
}
