//! Pages that answer keys themselves: tags, masks and editors.

use serde_json::json;

use super::desk::{Desk, rows};

#[tokio::test]
async fn a_key_that_commits_a_value_is_a_step() {
    let page = rows(&[
        "<input aria-label=Tags onkeypress=\"if (event.key == ',') { take(this); return false }\">",
        "<input aria-label=Scan onkeydown=\"if (event.key == 'Tab') { take(this); return false }\">",
        "<input aria-label=Words oninput=\"value.endsWith(' ') && take(this)\">",
        "<input aria-label=Country onkeydown=\"if (event.key == 'Tab') value = 'Germany'\">",
        "<input aria-label=Note>",
        "<button onclick=\"say(taken.join('/'))\">Save</button>",
    ]) + "<script>const taken = [], take = field => { taken.push(field.value.trim()); field.value = '' }</script>";
    let desk = Desk::at(&[("/", &page)]).await;
    for (row, keys) in ["a b , c ,", "d Tab d e Tab", "f Space g Space", "G e Tab h i"].into_iter().enumerate() {
        desk.click(row).await;
        desk.keys(keys).await;
    }
    desk.click(5).await;
    desk.expect("ab/c/d/de/f/g").await;
    desk.comes_to(
        "{fill: Tags, value: ab}, press: ',', {fill: Tags, value: c}, press: ',',
        {fill: Scan, value: d}, press: Tab, {fill: Scan, value: de}, press: Tab,
        {fill: Words, value: f}, press: Space, {fill: Words, value: g}, press: Space,
        {fill: Country, value: Ge}, press: Tab, {fill: Note, value: hi}, click: Save, expect_text: ab/c/d/de/f/g",
    )
    .await;
}

#[tokio::test]
async fn a_suggestion_that_a_key_takes_is_named() {
    let page = rows(&[
        "<input aria-label=Country aria-activedescendant=marked oninput=\"later(400, () => marked.innerText = 'Germany')\"
         onkeydown=\"if (event.key == 'Tab') { marked.click(); return false }\">",
        "<div id=marked role=option onclick=\"say('Took ' + innerText); hidden = true\">France</div>",
        "<input aria-label=City aria-activedescendant=town onkeydown=\"if (event.key == 'Tab') value = town.innerText\">",
        "<div id=town role=option>Bonn</div>",
    ]);
    let desk = Desk::at(&[("/", &page)]).await;
    desk.click(0).await;
    desk.keys("G").await;
    desk.expect("Germany").await;
    desk.recording.remove_step(&desk.recording.view().steps.pop().unwrap().id);
    desk.keys("Tab").await;
    desk.until(|view| view.steps.last().is_some_and(|step| step.node.get("click").is_some())).await;
    desk.expect("Took Germany").await;
    desk.click(2).await;
    desk.keys("B Tab").await;
    desk.comes_to(
        "{fill: Country, value: G}, click: Germany, expect_text: Took Germany,
        {fill: City, value: B}, hover: Bonn, press: Tab",
    )
    .await;
}

#[tokio::test]
async fn tabs_through_an_empty_field_are_kept() {
    let page = rows(&[
        "<input aria-label=Search>",
        "<input aria-label=Email onblur=\"value || say('Email is required')\">",
        "<input aria-label=Name>",
    ]);
    let desk = Desk::at(&[("/", &page)]).await;
    desk.click(0).await;
    desk.keys("Tab Tab A n n").await;
    desk.expect("Email is required").await;
    desk.comes_to("click: Search, press: Tab, press: Tab, {fill: Name, value: Ann}, expect_text: Email is required")
        .await;
}

#[tokio::test]
async fn a_field_is_read_after_the_page_has_formatted_it() {
    let page = rows(&[
        "<input aria-label=Code oninput='value = value.toUpperCase()'>",
        r#"<input aria-label=Amount oninput="value = value.replace(/\D/g, '').replace(/\B(?=(...)+$)/g, '.')">"#,
        "<input aria-label=Own onkeypress='value += event.key.toUpperCase(); return false'>",
        "<input aria-label=Late oninput='later(0, () => value = value.toUpperCase())'>",
    ]);
    let desk = Desk::at(&[("/", &page)]).await;
    for (row, keys) in ["a b c", "x 1 2 3 4 x 5", "d e", "f"].into_iter().enumerate() {
        desk.click(row).await;
        desk.keys(keys).await;
    }
    desk.until(|view| view.steps.last().is_some_and(|step| step.node.text_at("value") == Some("F"))).await;
    desk.comes_to(
        "{fill: Code, value: ABC}, {fill: Amount, value: '12.345'}, {fill: Own, value: DE}, {fill: Late, value: F}",
    )
    .await;
}

#[tokio::test]
async fn no_character_of_a_password_becomes_a_key_press() {
    let page = rows(&["<input type=password aria-label=Code onkeydown=\"return event.key != '!'\">"]);
    let desk = Desk::at(&[("/", &page)]).await;
    desk.click(0).await;
    desk.keys("a b !").await;
    desk.notice("may not repeat it").await;
    desk.comes_to("{fill: Code, value: '${secrets.CODE}'}").await;
}

#[tokio::test]
async fn rich_text_has_one_line_for_each_paragraph_and_lost_formatting_is_told() {
    let page = rows(&[
        "<button onclick=\"editor.firstChild.innerHTML = '<b>a</b>'\">Bold</button>",
        "<div id=editor contenteditable aria-label=Story><p style=margin:0><br></p></div>",
    ]);
    let desk = Desk::at(&[("/", &page)]).await;
    desk.click(1).await;
    desk.keys("a Enter b Space c Enter Enter").await;
    desk.send([json!({"type": "text", "text": "d"})]).await;
    assert_eq!(desk.recording.view().notice, None);
    desk.click(0).await;
    desk.notice("formatting").await;
    desk.comes_to(r#"{fill: Story, value: "a\nb c\n\nd"}, click: Bold"#).await;
}

#[tokio::test]
async fn a_search_box_is_not_named_after_the_options_below_it() {
    let list = "<input class=search><div><div role=listbox><p role=option>North<p role=option>South</div></div>";
    let desk = Desk::at(&[("/", &rows(&[list]))]).await;
    desk.click(0).await;
    desk.keys("S o").await;
    desk.comes_to("{fill: css=input.search, value: So}").await;
}
