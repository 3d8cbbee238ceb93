//! Where a step looks: `in the "dev-3" row`, `in the dialog`, `at the top right`.

use super::draft::Draft;
use super::label::{self, Kind};
use super::pattern::{Fit, pattern};
use super::token::{Token, literal};
use super::{Vocabulary, value, words};

pub const HEADINGS: &str = "css=h1,h2,h3,h4,h5,h6,legend,caption,[role=heading]";
pub const DIALOG: &str = "css=dialog,[role=dialog],[role=alertdialog],[aria-modal=true],.modal,.dialog,.popup";
const TABLE: &str = "css=table,[role=table],[role=grid]";
pub const LIST: &str = "css=ul,ol,table,[role=list],[role=table],[role=grid],.list,[class$=list],[id$=list]";
const HEADER: &str = "css=header,[role=banner],.header,#header";
const FOOTER: &str = "css=footer,[role=contentinfo],.footer,#footer";
const NAVIGATION: &str = "css=nav,aside,[role=navigation],.sidebar,#sidebar,.navbar";

/// The parts of a page that its markup tells apart, and what to call them.
pub const REGIONS: [(&str, &str); 7] = [
    (HEADINGS, "a heading"),
    (DIALOG, "the dialog"),
    (TABLE, "the table"),
    (LIST, "the list"),
    (HEADER, "the header"),
    (FOOTER, "the footer"),
    (NAVIGATION, "the navigation"),
];

#[derive(Debug, Clone)]
pub enum Place {
    Anywhere,
    /// The row, card, dialog or section that holds a text.
    Named(String),
    /// Such as `for "guest"`, which may say who is looking, or `in the Country list`, which may be a closed dropdown.
    /// What is absent from the text around that name may still be there.
    Doubtful(String),
    /// Beside a control. That tells an action which match to take, but a check cannot measure it.
    Beside(String),
    Region(&'static str),
    /// The checks that show the browser to be on a named page.
    Page(Vec<Draft>),
    /// It helps a person to find a control. An action needs no such help, because two matches fail it.
    Hint,
}

impl Place {
    /// Narrows the steps up to the first click, after which the page may be another.
    pub fn narrow(&self, steps: Vec<Draft>) -> Option<Vec<Draft>> {
        let end = steps.iter().position(|step| step.verb() == "click").map_or(steps.len(), |at| at + 1);
        if !matches!(self, Self::Hint | Self::Page(_)) && !steps[..end].iter().any(Draft::can_be_scoped) {
            return None;
        }
        let mut narrowed = match self {
            Self::Page(checks) if steps.first()?.is_check() => checks.clone(),
            _ => Vec::new(),
        };
        for (at, step) in steps.into_iter().enumerate() {
            narrowed.push(if at < end { self.narrow_one(step)? } else { step });
        }
        Some(narrowed)
    }

    fn narrow_one(&self, step: Draft) -> Option<Draft> {
        let within = match self {
            Self::Hint | Self::Beside(_) if step.is_check() => return None,
            Self::Doubtful(_) if step.checks_absence() || step.0.text_at("value") == Some("visible") => return None,
            // Which match is the second depends on where one counts.
            Self::Hint if step.0.get("nth").is_some() => return None,
            Self::Anywhere | Self::Page(_) | Self::Hint => return Some(step),
            _ if !step.can_be_scoped() => return (!step.is_check()).then_some(step),
            Self::Named(text) | Self::Doubtful(text) | Self::Beside(text) => text,
            Self::Region(_) if !step.is_check() && step.0.get("nth").is_none() => return Some(step),
            // A list that the selector misses would hold nothing, so the whole page must lack the text.
            Self::Region(region) if step.checks_absence() => return [TABLE, LIST].contains(region).then_some(step),
            Self::Region(TABLE | LIST) if step.verb() == "expect_rows" => return Some(step),
            Self::Region(region) => *region,
        };
        step.0.get("in").is_none().then(|| step.with("in", within))
    }

    pub fn is_scope(&self) -> bool {
        matches!(self, Self::Named(_) | Self::Doubtful(_) | Self::Beside(_))
    }
}

/// Whether a place can start with this word.
pub fn may_start(token: &Token) -> bool {
    token.is("in inside within on at from for of next beside under below to near above located present (")
}

pub fn read(tokens: &[Token], vocabulary: &Vocabulary) -> Option<Place> {
    let aside = pattern!("located/present {place} | LP {place} RP").read(tokens, |fit| fit.get("place"));
    let tokens = aside.unwrap_or(tokens);
    let page = pattern!("on/in/from {page}").read(tokens, |fit| {
        let page = fit.get("page").filter(|page| literal(page).is_none())?;
        Some(Place::Page(vocabulary.page(page)?.checks()))
    });
    page.or_else(|| region(tokens)).or_else(|| named(tokens, vocabulary)).or_else(|| hint(tokens))
}

fn region(tokens: &[Token]) -> Option<Place> {
    let forms = pattern!(
        "on/in [the] page/screen/ui +anywhere | to the user +anywhere | <in> <a> [confirmation/confirm] <dialog> +dialog \
         | in/inside/within/from [the] ([results/data] table/grid +table | list +list) \
         | <in> [the] ([page/site] header +header | [page/site] footer +footer \
           | (sidebar/navbar/navigation | side/nav/navigation bar/menu) +navigation)"
    );
    let regions = [
        ("dialog", DIALOG),
        ("table", TABLE),
        ("list", LIST),
        ("header", HEADER),
        ("footer", FOOTER),
        ("navigation", NAVIGATION),
    ];
    forms.read(tokens, |fit| {
        Some(regions.iter().find(|(note, _)| fit.has(note)).map_or(Place::Anywhere, |(_, css)| Place::Region(css)))
    })
}

fn named(tokens: &[Token], vocabulary: &Vocabulary) -> Option<Place> {
    let name = |fit: &Fit| {
        let name = fit.get("name")?;
        if let Some(text) = value::exact(name, vocabulary) {
            return Some(text.trim().to_owned()).filter(|text| !text.is_empty());
        }
        let is_identifier = matches!(name, [only] if only.is_identifier() && value::ordinal(only).is_none());
        // `Row 3` counts rows, and `order 1042` does not.
        let is_count = value::number(name).is_some() && !fit.has("entity");
        let is_name = is_identifier && !is_count || name[0].is_capitalised() && !fit.has("exact");
        let is_position = pattern!("* <side> *").fits(name) || value::duration(name).is_some();
        label::bare(name, Kind::Unsaid).filter(|_| is_name && !is_position)
    };
    let forms = pattern!(
        "(<in> | from/for/of/under) [the] ( \
           {name} row/card/section/panel/tile/group/fieldset/widget/block/entry/item/line/form/table/list \
           | [table] row/card/section/panel/tile/group/entry/item/line/form/table/list [<holding>] \
             ([the] <entity> +entity {name} | {name}) \
           | {name} <dialog> +exact | <dialog> [<holding>] {name} +exact) \
         | (for | next to | beside | to the right/left of) [the] (<entity> +entity {name} | {name} [<entity>]) \
         | in/inside/within/under/on/of [the] [<entity> +entity] {name} +exact"
    );
    let beside = pattern!("(next to | beside/under/below/near | to the right/left of) {control}");
    let possessive = pattern!("<in> {owner} row/card").read(tokens, |fit| match fit.get("owner")? {
        [owner] if owner.is_capitalised() => owner.text.strip_suffix("'s").or(owner.text.strip_suffix("’s")),
        _ => None,
    });
    let is_row_number = pattern!("* row/line/item/card/column {n}").read(tokens, |fit| value::number(fit.get("n")?));
    let named = forms.read(tokens, name).filter(|_| is_row_number.is_none());
    let place = |name: String| {
        let word = name.to_lowercase();
        let is_audience = words::is_audience(&word)
            && pattern!("for * | <in> {name}")
                .read(tokens, |fit| fit.get("name").is_none_or(|it| it.len() == 1).then_some(()))
                .is_some();
        let may_be_dropdown = words::is_data_noun(&word) && pattern!("* list").fits(tokens);
        if pattern!("to the right/left of *").fits(tokens) {
            Place::Beside(name)
        } else if is_audience || may_be_dropdown {
            Place::Doubtful(name)
        } else {
            Place::Named(name)
        }
    };
    named.or(possessive.map(str::to_owned)).map(place).or_else(|| {
        let control = beside.read(tokens, |fit| label::control(fit.get("control")?))?;
        (control.kind != Kind::Unsaid && !control.is_unnamed()).then_some(Place::Beside(control.label))
    })
}

fn hint(tokens: &[Token]) -> Option<Place> {
    let position = pattern!(
        "[at/in/on/from/to/near] [the] <side> [<side>] [<side>] [corner/side/part] [of the page/screen/window/form/header]"
    );
    let area = pattern!(
        "(<in> | from/below/above/under) [the] [<side>] [main/side] [{name}] (page/screen/view/homepage/dashboard/form/sidebar/toolbar/navbar\
         /header/footer/navigation/nav/rhs/lhs/banner | <dialog> | side/nav/navigation/menu/tool/top bar/panel/pane/menu) [section/area] \
         | (<in> | from) [the] [<side>] [main/side] menu | (<in> | from) [the] <side> panel/pane"
    );
    let is_name = |name: &[Token]| {
        literal(name).is_some()
            || name.len() <= 3
                && name.iter().all(|word| {
                    let is_another = word.is("next previous new old parent");
                    !word.is_literal() && !word.is(", ; :") && !word.is_prose() && !is_another
                })
    };
    let is_area = area.read(tokens, |fit| fit.get("name").is_none_or(is_name).then_some(())).is_some();
    (is_area || position.fits(tokens)).then_some(Place::Hint)
}
