//! Pages, tabs, scrolling, the browser's own dialogs, and time.

use crate::phrase::draft::Draft;
use crate::phrase::form::{Said, Steps, Table};
use crate::phrase::pattern::pattern;
use crate::phrase::token::joined;
use crate::phrase::{clause, value};

pub static FORMS: Table = Table::of(&[
    ("(<go> | <open> | ~navigate) {page} [in the/a browser] | <open> <app> at/on/to {page}", open),
    ("<enter> {page} in/into the [browser] address/url bar", open),
    ("(<go> | <open> | ~navigate) [the] (homepage | home page/screen)", |_| Draft::new("open", "/").alone()),
    // `Return to the app` is from another program, to the page that was left.
    (
        "(~go/navigate/browse to | ~visit | <open> | ~start) [the] [web] app/application/site/website/portal [url]",
        |_| Draft::new("open", "${base_url}").alone(),
    ),
    ("~refresh/reload [[the] [current/browser/web] page/browser/tab/screen]", |_| Draft::new("reload", "true").alone()),
    (
        "~go/navigate (back +back | forward +forward) [in the browser | one page] \
         | (~go/navigate back | ~return) to the previous page +back \
         | (<click> | <press> | ~use) [the] browser/browser's (back +back | forward +forward | refresh/reload +reload) [button] \
         | (<click> | <press> | ~use) [the] (back +back | forward +forward | refresh/reload +reload) button in/of/on the browser",
        |said| Draft::new(said.note("back forward reload")?, "true").alone(),
    ),
    (
        "~switch/go/return [back] to the (new +new | newly opened +new | first/original +first) [browser] tab/window",
        |said| Draft::new("switch_tab", said.note("new first")?).alone(),
    ),
    ("~switch to the ({title} (browser tab | window) | (browser tab | window) [<called>] {title})", |said| {
        Draft::new("switch_tab", said.text("title")?).alone()
    }),
    ("~close the/this [current] [browser] tab", |_| Draft::new("close_tab", "true").alone()),
    ("~scroll [down/up/back] [the page] to [the] (top +top | bottom/end +bottom) [of the page/screen]", |said| {
        Draft::new("scroll", said.note("top bottom")?).alone()
    }),
    (
        "~scroll [down/up] to [the] (top +top | bottom/end/foot +bottom) of [the] {control} [list/section/panel/table]",
        |said| Draft::new("scroll", said.note("top bottom")?).with("in", said.control()?.label).alone(),
    ),
    ("~scroll [down/up] to {control} [section/heading] | ~scroll {control} into view", |said| {
        said.control()?.step("scroll").alone()
    }),
    ("(~resize/set/change [the] [browser] browser/window/viewport/screen [size]) to {size} [px/pixels]", |said| {
        let size = joined(said.get("size")?).to_lowercase().replace(" by ", "x").replace('×', "x").replace(' ', "");
        let (width, height) = size.split_once('x')?;
        (width.parse::<u16>().is_ok() && height.parse::<u16>().is_ok()).then(|| vec![Draft::new("viewport", &size)])
    }),
    (
        "(~accept/confirm +accept | ~dismiss/cancel +dismiss | (<click> | <press>) (ok +accept | cancel +dismiss) in/on) \
         the <alert> [[<called>] {text}]",
        |said| {
            let step = Draft::new("dialog", said.note("accept dismiss")?);
            if said.has("text") { step.with("text", said.text("text")?) } else { step }.alone()
        },
    ),
    ("~wait/pause/sleep [for] {time}", |said| Draft::new("wait", value::duration(said.get("time")?)?).alone()),
    ("~wait [[for] (up to | at most) {time}] (until/till/for {check} | for {thing} to {verb})", wait),
]);

fn open(said: &Said) -> Steps {
    let page = said.get("page")?;
    let url = value::address(page).or_else(|| said.context.vocabulary.page(page)?.url.clone())?;
    Draft::new("open", url).alone()
}

/// Every check waits, so to wait for a thing is to check it.
fn wait(said: &Said) -> Steps {
    let words = match said.get("check") {
        Some(check) => check.to_vec(),
        None => clause::with_should(said.get("thing")?, said.get("verb")?),
    };
    let is_loading = pattern!(
        "[the] page ([should] [fully] ~load | <is> [fully] loaded | has loaded | [should] ~finish loading) [fully/completely]"
    );
    if is_loading.fits(&words) {
        // Every step waits for its page, so there is nothing to add.
        return Draft::new("wait", "0s").alone();
    }
    let shown = || {
        let words = clause::with_should(&words, &[clause::word("appear")]);
        clause::check(&words, said.context).filter(|_| !said.context.may_go_on)
    };
    let checks = clause::check(&words, said.context).or_else(shown)?;
    let Some(time) = said.get("time") else { return Some(checks) };
    let time = value::duration(time)?;
    Some(checks.into_iter().map(|check| check.with("timeout", &time)).collect())
}
