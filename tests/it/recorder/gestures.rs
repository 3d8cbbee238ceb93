//! What a person does becomes these steps, and they pass.

use std::time::Duration;

use casebook::author::recording::Status;
use casebook::browser::Supply;
use casebook::run::Settings;
use serde_json::{Value, json};

use super::desk::{Desk, pointer, press, rows};
use crate::run_grid::StandIn;
use crate::support::TempProject;

#[tokio::test]
async fn a_target_goes_by_its_label_then_its_row_then_its_place_and_only_then_by_css() {
    let page = rows(&[
        "<button onclick=\"say('First')\">Edit</button><span>dev-001</span>",
        "<button onclick=\"say('Second')\">Edit</button><span>dev-002</span>",
        "<button>More</button>",
        "<button onclick=\"say('Lower')\">More</button>",
        "<button class=bin onclick=\"say('Binned')\"></button>",
        "<button onpointerdown=\"this.remove()\"><b>Costs ${price}</b></button>",
        "<label><input type=checkbox hidden><span>Monitoring *</span></label>",
        "<input type=checkbox aria-label=Guarded onclick=\"say('Ask an admin'); return false\">",
        "<span ondblclick=\"say('Opened')\" oncontextmenu=\"say('Menu'); return false\">Report</span>",
        "<span>dev-003</span><button class=late onclick=\"say('Removed')\">Remove</button>
         <style>.late { visibility: hidden } li:hover > .late { visibility: visible }</style>",
        "<span onmouseenter=\"say('A tip')\">Help</span>",
    ]);
    let desk = Desk::at(&[("/", &page)]).await;
    for row in [1, 3, 4, 5, 6, 6, 7] {
        desk.click(row).await;
    }
    desk.until(|view| view.steps.last().is_some_and(|step| step.node.text_at("click") == Some("Guarded"))).await;
    desk.click(8).await;
    desk.send(press((8, 0), json!({"count": 2}))).await;
    desk.send(press((8, 0), json!({"button": "right"}))).await;
    desk.send(press((9, 1), Value::Null)).await;
    desk.send(press((16, 0), json!({"mode": "hover"}))).await;
    desk.until(|view| view.notice.as_ref().is_some_and(|notice| notice.contains("to hover over"))).await;
    desk.send(press((10, 0), json!({"mode": "hover"}))).await;
    desk.send(press((16, 5), Value::Null)).await;
    for text in ["Second", "Lower", "Opened", "Removed", "A tip"] {
        desk.expect(text).await;
    }
    desk.comes_to(
        "{click: Edit, in: dev-002}, {click: More, nth: 2}, click: css=button.bin, click: 'Costs $${price}',
        check: Monitoring, uncheck: Monitoring, click: Guarded, double_click: Report, right_click: Report,
        hover: dev-003, {click: Remove, in: dev-003}, hover: Help,
        expect_text: Second, expect_text: Lower, expect_text: Opened, expect_text: Removed, expect_text: A tip",
    )
    .await;
}

#[tokio::test]
async fn typing_pasting_lists_pickers_and_files_are_recorded_and_can_be_checked() {
    let page = rows(&[
        "<input placeholder=Name onkeydown=\"event.key == 'Enter' && say('Hello ' + value)\">",
        "<input type=password aria-label=Key>",
        "<textarea aria-label=Notes></textarea>",
        "<button onclick=\"say('Sent')\">Send</button><button disabled>Undo</button>",
        "<select aria-label=Site onchange='say(value)'><option>Oslo<option disabled>Rome<option>Tokyo</select>",
        "<input type=date aria-label=Day>",
        "<input type=file aria-label=Photo onchange='say(files[0].name)'>",
        "<span>Online</span><span>dev-001</span>",
        "<span>Online</span><span>dev-002</span><input type=checkbox checked aria-label=Watched>",
    ]);
    let desk = Desk::at(&[("/", &page)]).await;
    desk.project.write("_files/me.txt", "a file");
    desk.click(0).await;
    desk.keys("0 0 x Backspace Space A Enter Tab p w").await;
    desk.send([json!({"type": "text", "text": "-pasted é"})]).await;
    desk.keys("Tab a Enter b Tab Space").await;
    for (row, command) in [
        (4, json!({"type": "choice", "value": "2"})),
        (5, json!({"type": "choice", "value": "2027-01-31"})),
        (6, json!({"type": "give_file", "name": "me.txt"})),
    ] {
        desk.click(row).await;
        let offer = desk.until(|view| view.scene.offer.is_some()).await.scene.offer.unwrap();
        assert!(row != 4 || offer.options.iter().map(|it| it.is_disabled).eq([false, true, false]));
        desk.send([command]).await;
    }
    for (row, column) in [(0, 0), (3, 1), (4, 0), (8, 0), (8, 2), (1, 0)] {
        desk.pick(row, column).await;
    }
    assert!(desk.recording.view().notice.unwrap().contains("password"));
    desk.expect("me.txt").await;
    desk.expect("Sent").await;
    desk.send([json!({"type": "expect_text", "text": "Failed", "is_shown": false}), json!({"type": "expect_url"})])
        .await;
    desk.comes_to(
        r#"{fill: Name, value: 00 A}, press: Enter, {fill: Key, value: '${secrets.KEY}'}, {fill: Notes, value: "a\nb"},
        click: Send, {select: Site, value: Tokyo}, {fill: Day, value: 2027-01-31}, {upload: Photo, file: me.txt},
        {expect_value: Name, value: 00 A}, {expect_state: Undo, value: disabled}, {expect_value: Site, value: Tokyo},
        {expect_text: Online, in: dev-002}, {expect_state: Watched, value: checked},
        expect_text: me.txt, expect_text: Sent, expect_no_text: Failed, expect_url: /"#,
    )
    .await;
}

#[tokio::test]
async fn a_drawn_list_goes_by_its_label_wherever_it_is_clicked() {
    let page = rows(&[
        "<select aria-label=Size hidden><option>Small</select><span class=select2 onclick=\"say('Sizes')\">Small</span>",
        "<div class=control onclick='backdrop.hidden = false'><span>Select...</span><input role=combobox aria-label=City style=width:9px></div>",
    ]) + "<div id=backdrop hidden style=position:fixed;inset:0;opacity:0 onclick='hidden = true'></div>
        <script>onkeydown = () => backdrop.hidden = true</script>";
    let desk = Desk::at(&[("/", &page)]).await;
    for row in [1, 9, 0] {
        desk.click(row).await;
    }
    desk.pick(0, 0).await;
    desk.comes_to("click: City, press: Escape, click: Size, {expect_value: Size, value: Small}").await;
}

#[tokio::test]
async fn keys_in_a_field_that_no_step_can_reach_are_not_written_down() {
    let closed = "<div><template shadowrootmode=closed><input type=password></template></div>";
    let desk = Desk::at(&[("/", &rows(&[closed]))]).await;
    desk.keys("/ Tab p w").await;
    desk.until(|view| view.notice.as_ref().is_some_and(|notice| notice.contains("Typing is not recorded"))).await;
    desk.comes_to("press: /, press: Tab").await;
}

#[tokio::test]
async fn dialogs_tabs_frames_history_and_downloads_are_followed() {
    let frame = |title: &str, site: &str| format!("<iframe {title} src={site}/frame style=border:0></iframe>");
    let page = rows(&[
        "<button onclick=\"say(confirm('Delete it?') ? 'Deleted' : 'Kept')\">Delete</button>",
        "<button onclick=\"say('Named ' + prompt('New name?', 'old'))\">Rename</button>",
        "<a href=/help target=_blank>Help</a>",
        &frame("title=Billing", ""),
        &frame("", "OTHER_SITE"),
        "<a href=/devices.csv>Export</a>",
        "<span>Comment</span><iframe title=Editor srcdoc='<body contenteditable>'></iframe>",
    ]);
    let (inner, help) =
        (rows(&["<button onclick=\"textContent = 'Paid'\">Pay</button>"]), rows(&["<a href=/more>Read on</a>"]));
    let desk = Desk::at(&[("/", &page), ("/frame", &inner), ("/help", &help), ("/devices.csv", "id")]).await;
    for (row, accepts, text) in [(0, false, "Kept"), (1, true, "Named new")] {
        desk.click(row).await;
        desk.until(|view| view.scene.dialog.is_some()).await;
        desk.send([json!({"type": "answer", "accepts": accepts, "text": "new"})]).await;
        desk.expect(text).await;
    }
    for row in [4, 2] {
        desk.click(row).await;
    }
    desk.until(|view| view.scene.tabs.get(1).is_some_and(|tab| tab.is_current)).await;
    desk.click(0).await;
    desk.expect("Nothing here").await;
    desk.send([json!({"type": "back"})]).await;
    desk.expect("Read on").await;
    desk.send([json!({"type": "close_tab"}), json!({"type": "reload"})]).await;
    desk.send([json!({"type": "expect_text", "text": "Kept", "is_shown": false})]).await;
    desk.send(press((6, 1), Value::Null)).await;
    desk.keys("o k").await;
    desk.click(3).await;
    desk.click(5).await;
    desk.until(|view| view.steps.last().is_some_and(|step| step.node.get("download").is_some())).await;
    desk.send([json!({"type": "open", "address": "/help?a=1"})]).await;
    desk.comes_to(
        "click: Delete, {dialog: dismiss, text: Delete it?}, expect_text: Kept,
        click: Rename, {dialog: accept, text: New name?, value: new}, expect_text: Named new,
        {click: Pay, nth: 2}, click: Help, switch_tab: new, click: Read on, expect_text: Nothing here, back: true,
        expect_text: Read on, close_tab: true, reload: true, expect_no_text: Kept, {fill: Comment, value: ok},
        {click: Pay, in: Billing},
        {download: Export, name: devices.csv}, open: '/help?a=1'",
    )
    .await;
}

#[tokio::test]
async fn a_drag_is_a_step_but_selecting_text_and_scrolling_are_not() {
    let page = rows(&[
        "<span id=task draggable=true ondragstart=\"event.dataTransfer.setData('text', id)\">Task</span>",
        "<span>Some words to select</span>",
        "<section aria-label=Done ondragover='return false' ondrop='this.append(task)'></section>",
        "<span onpointerdown='window.onpointermove = e => e.buttons && e.y > 160 && second.parentNode.after(parentNode)' style=user-select:none>First</span>",
        "<span id=second>Second</span>",
    ]) + "<p style=height:3000px><script>onscroll = () => say('Scrolled')</script>";
    let desk = Desk::at(&[("/", &page)]).await;
    for (from, to) in [((1, 0), (1, 1)), ((0, 0), (2, 0)), ((3, 0), (4, 0))] {
        let moves = [(from.0 + 1, 0), to, to].map(|at| pointer("move", at, Value::Null));
        desk.send([pointer("down", from, Value::Null)].into_iter().chain(moves)).await;
        desk.send([pointer("up", to, Value::Null)]).await;
    }
    desk.send([json!({"type": "wheel", "x": 9, "y": 300, "across": 0, "down": 200})]).await;
    desk.expect("Scrolled").await;
    let check = desk.recording.view().steps.pop().unwrap();
    assert_eq!(check.node.text_at("expect_text"), Some("Scrolled"));
    desk.recording.remove_step(&check.id);
    desk.comes_to("{drag: Task, to: Done}, {drag: First, to: Second}").await;
}

#[tokio::test]
async fn an_abandoned_recording_cleans_up_gives_its_grid_session_back_and_keeps_its_steps() {
    let grid = StandIn::start();
    let settings =
        Settings { supply: Supply { grid: grid.url().parse().ok(), is_headed: false }, ..Settings::default() };
    let project = TempProject::with(&[
        ("casebook.yaml", "environments: {demo: {site: _site}}"),
        ("_site/index.html", &rows(&["<button>Go</button><button onclick=\"textContent = 'Tidied'\">Tidy</button>"])),
        ("teardown.yaml", "steps: [click: Tidy, expect_text: Tidied, http: 'DELETE ${pages}/log/tidy']"),
    ]);
    let desk = Desk::with(&[], project, Duration::from_secs(5), settings).await;
    let using = async {
        desk.click(0).await;
        desk.recording.picture_after(0).await
    };
    let picture = tokio::select! { picture = using => picture, _ = desk.until(|_| false) => unreachable!() };
    assert!(picture.jpeg.starts_with(b"\xFF\xD8"));

    desk.running.await.unwrap();
    let view = desk.recording.view();
    assert!(matches!(&view.status, Status::Ended(why) if why.contains("nobody")), "{view:?}");
    assert_eq!((view.steps.len(), desk.pages.log()), (1, vec!["tidy".to_owned()]));
    assert!(matches!(&grid.sessions()[..], [fate] if fate.starts_with("deleted")));
}
