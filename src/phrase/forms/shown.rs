//! Checks that a text, a control or a page is shown, or is not.

use crate::phrase::draft::Draft;
use crate::phrase::form::{Said, Steps, Table};
use crate::phrase::label::{self, Control, Kind};
use crate::phrase::pattern::pattern;
use crate::phrase::place::{self, DIALOG, HEADINGS};
use crate::phrase::token::{self, Token, literal};
use crate::phrase::{value, words};

pub static FORMS: Table = Table::of(&[
    ("{things} (<is-or-not> <shown> | <does-or-not> (~appear/display | ~show [up] | ~pop up)) [<anymore>]", shown),
    (
        "{things} (<is> (hidden +hidden | gone/absent/invisible) | [<should>] (~disappear/vanish | ~go away) | has/have disappeared) +not",
        // A hidden password is a masked one.
        |said| {
            shown(said).filter(|steps| {
                !said.has("hidden") || !steps.iter().any(|it| it.target().to_lowercase().ends_with("password"))
            })
        },
    ),
    // Notes leave out the verb. Only a quotation shows that the words before are a whole subject.
    ("{things} [not +not] shown/displayed/visible", |said| {
        shown(said).filter(|_| said.get("things").is_some_and(|it| it.iter().any(Token::is_literal)))
    }),
    ("{things} <does-or-not> ~exist", |said| {
        // Of a user or a file, it may be said about the server.
        shown(said).filter(|steps| steps.iter().all(|step| step.verb() == "expect_state"))
    }),
    ("{things} can be seen/found | {things} cannot/can't be seen/found +not", shown),
    ("(no | neither) +not {things} (<is> <shown> | [<should>] ~appear)", shown),
    ("[<user>] <can-or-not> ~see {things} [<anymore>] | <user> <is> shown {things}", shown),
    // What is received may be mail, unless it is called a message or the like.
    ("<user> <does-or-not> ~get/receive {things}", |said| {
        shown(said).filter(|_| said.get("things").is_some_and(|it| pattern!("* <notice> *").fits(it)))
    }),
    ("<here> [<should>] <show> no +not {things}", shown),
    ("<user> <is> presented/prompted/greeted with {things}", shown),
    (
        "[<here>] <does-or-not> <show> [:] {things} [<anymore>] | <here> <does-or-not> ~say/read/have/has {things}",
        shown,
    ),
    ("there (<is> | <is> no +not | <isn't> +not) {things} [<shown>]", shown),
    ("{things} <is-or-not> {place}", |said| {
        let place = said.get("place").filter(|place| place[0].is("in on inside within"))?;
        place::read(place, said.context.vocabulary)?.narrow(shown(said)?)
    }),
    ("{things} <is> (removed/gone from +not | added to) the list/table", |said| {
        place::Place::Region(place::LIST).narrow(shown(said)?)
    }),
    ("[<a>] <message> ([<is>] <shown> | [<should>] ~appear) [:/-/, | <called> | stating/reading] {texts}", texts),
    ("[<a>] {message} ([<should>] ~say/read/state/show/display/contain | is | <should> be) [:] {texts}", |said| {
        // A status has a place of its own, which is where it must be read.
        let message = said.get("message").filter(|it| pattern!("<message>").fits(it))?;
        texts(said).filter(|_| !message[message.len() - 1].is("status"))
    }),
    ("[<a>] [page/main] heading ([<should>] ~say/read/show | is | <should> be) [:] {text}", |said| {
        Draft::new("expect_text", said.text("text")?).with("in", HEADINGS).alone()
    }),
    ("<a> <dialog> (<is> <shown> | [<should>] ~appear/open) (<called> | with/asking [the message]) {text}", |said| {
        Draft::new("expect_text", said.text("text")?).with("in", DIALOG).alone()
    }),
    ("{holder} <does-or-not> (<show> | ~say/read/have/has) [:] {things} [<anymore>]", |said| {
        let holder = said.get("holder")?;
        // `"Name" contains "Ana"` may speak of a field, whose value is not text on the page.
        let is_container = holder.last().is_some_and(|last| !last.is_literal()) || holder.len() > 2;
        let words: Vec<_> = [Token::new(token::Kind::Word, "in")].into_iter().chain(holder.iter().cloned()).collect();
        place::read(&words, said.context.vocabulary).filter(|_| is_container)?.narrow(shown(said)?)
    }),
    (
        "[<user> | <here>] (<is> [successfully/automatically] (redirected/taken/navigated/directed/returned/brought/sent [back] to \
           | [open/opened] on/at) | [<should>] (~land/stay/remain/arrive on/at | ~redirect/navigate/return [the user] to | ~end up on)) {page} \
         | (i'm on/at | redirected to) {page}",
        |said| page(said).or_else(|| Draft::new("expect_url", value::address(said.get("page")?)?).alone()),
    ),
    ("{page} (<is> (<shown> | open/opened/loaded) | [<should>] ~load/open/appear | has loaded/opened)", page),
    ("[<user>] [<should> | can] ~see {page} | [<here>] [<should>] ~show/display/open {page}", page),
    ("{text}", |said| {
        let [only] = said.get("text")? else { return None };
        (only.kind == token::Kind::Quoted && said.context.is_whole_sentence).then_some(())?;
        Draft::new("expect_text", said.text("text")?).alone()
    }),
    ("[<a>] <message> [:] {texts}", |said| texts(said).filter(|_| said.context.is_whole_sentence)),
]);

enum Thing {
    Text(String),
    /// Text that counts only in a part of the page.
    Within(String, &'static str),
    Control(Control),
}

fn shown(said: &Said) -> Steps {
    let is_absent = said.has("not");
    let step = |thing| match thing {
        // Such a text is only a sketch of the real one, so its absence would always pass.
        Thing::Text(text) if text.contains("XXX") || is_absent && (text.contains(" ...") || text.contains(" …")) => {
            None
        }
        Thing::Text(text) => Some(Draft::new(if is_absent { "expect_no_text" } else { "expect_text" }, text)),
        Thing::Within(text, region) => (!is_absent).then(|| Draft::new("expect_text", text).with("in", region)),
        // A name that is a little off would never be found, and so would always pass.
        Thing::Control(control) if is_absent && !control.is_quoted => None,
        Thing::Control(it) => Some(it.step("expect_state").with("value", if is_absent { "hidden" } else { "visible" })),
    };
    things(said.get("things")?, said)?.into_iter().map(step).collect()
}

/// Whether a quotation says what a text is about, and not what it reads: `the "Email" error`, `the "Total" value`.
fn is_topic(tokens: &[Token], is_absent: bool) -> bool {
    let is_kind_of_message = |token: &Token| {
        let words: Vec<_> = token.lower.split(' ').map(crate::phrase::clause::word).collect();
        token.is_literal() && (words.len() > 1 || !token.is_capitalised()) && pattern!("<message>").fits(&words)
    };
    let is_about = |pair: &[Token]| {
        let (text, noun) = (pair[0].lower.as_str(), &pair[1]);
        let is_subject = words::is_data_noun(text) || words::is_command(text);
        let is_status_code = text.len() == 3 && text.parse::<u16>().is_ok();
        pair[0].is_literal()
            && (noun.is("error errors validation warning tooltip hint confirmation") && is_subject
                || noun.is("error") && is_status_code && is_absent
                || noun.is("value price total") && (words::is_caption(text) || words::is_data_noun(text)))
    };
    let is_dialog = pattern!("* <dialog>").fits(tokens);
    tokens.iter().any(is_kind_of_message) || !is_dialog && tokens.windows(2).any(is_about)
}

fn things(tokens: &[Token], said: &Said) -> Option<Vec<Thing>> {
    if is_topic(tokens, said.has("not")) {
        return None;
    }
    // `Not A or B` and `neither A nor B` deny both.
    let is_joint = |token: &Token| said.has("not") && token.is("or nor");
    if tokens.iter().any(is_joint) {
        let parts = tokens.split(is_joint).map(|part| things(part, said)).collect::<Option<Vec<_>>>()?;
        return Some(parts.into_iter().flatten().collect());
    }
    let texts = pattern!(
        "[both] [the] [texts/messages/errors/labels/words [:] | <entity>] {texts} [messages/errors/labels | <entity>]"
    );
    let listed = || {
        let read = |fit: &crate::phrase::pattern::Fit| {
            value::items(fit.get("texts")?)?.into_iter().map(|item| said.text_of(item).map(Thing::Text)).collect()
        };
        texts.read(tokens, read)
    };
    let controls = || {
        let controls = label::controls(tokens)?;
        controls.into_iter().map(|control| is_thing(&control).then_some(Thing::Control(control))).collect()
    };
    (thing(tokens, said).map(|thing| vec![thing]))
        .or_else(listed)
        .or_else(controls)
        .or_else(|| value::items(tokens)?.into_iter().map(|item| thing(item, said)).collect())
}

fn is_thing(control: &Control) -> bool {
    // `The Users list` and `the Error box` are parts of the page.
    let may_be_part =
        matches!(control.kind, Kind::List | Kind::Menu | Kind::Box | Kind::Thing) && control.label != "search";
    control.kind != Kind::Unsaid && !control.is_unnamed() && !may_be_part
}

fn thing(tokens: &[Token], said: &Said) -> Option<Thing> {
    let forms = pattern!(
        "[<a> | any] {text} [<message> | <entity>] \
         | [<a>] [new] (<message> | <entity>) [<called> | stating/reading/containing/of | with [the] message] [:] {text} \
         | [<a>] ({text} heading | [page] heading [<called>] {text}) +heading \
         | [<a>] [confirmation] <dialog> (<called> | with [the] message) {text} +dialog | [<a>] {text} [confirmation] <dialog> +dialog \
         | [<a>] <dialog> {text} +dialog"
    );
    let text = forms.read(tokens, |fit| {
        let words = fit.get("text")?;
        let is_code = matches!(words, [only] if only.is_identifier() && only.text.contains(['-', '@', '_']));
        let text = said
            .text_of(words)
            .or_else(|| value::bare(words).filter(|_| is_code && !said.has("not") && tokens.len() == 1))?;
        // Test data has one name, with nothing around it.
        (literal(words).is_some() || words.len() + 1 >= tokens.len()).then_some(())?;
        Some(match (fit.has("heading"), fit.has("dialog")) {
            (true, _) => Thing::Within(text, HEADINGS),
            (_, true) => Thing::Within(text, DIALOG),
            _ => Thing::Text(text),
        })
    });
    text.or_else(|| {
        let tokens = tokens.split_first().filter(|(first, _)| first.is("a an")).map_or(tokens, |(_, rest)| rest);
        // `A retry option` does not say what the control is called.
        let is_described =
            matches!(tokens, [.., name, noun] if noun.is("option") && !name.is_literal() && !name.is_capitalised());
        label::control(tokens).filter(|it| is_thing(it) && !is_described).map(Thing::Control)
    })
}

fn texts(said: &Said) -> Steps {
    Some(said.texts("texts")?.into_iter().map(|text| Draft::new("expect_text", text)).collect())
}

fn page(said: &Said) -> Steps {
    Some(said.context.vocabulary.page(said.get("page")?)?.checks())
}
