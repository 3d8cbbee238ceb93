//! What a model is shown of a page.

use casebook::browser::Browser;

use crate::support::pages::Pages;

const PAGE: &str = r#"<nav><a href=/ aria-current=page>Home</a></nav><h1>Your <b>devices</b></h1><p>Two are <em>online</em>.<span hidden>Three</span></p>
    <table><tr><th>Name<th>State<th><tr><td><a href=/1>dev-001</a><td><img alt=Online width=9 height=9><td><button disabled>Edit</button></table>
    <label>Name <input value=Hall></label><input type=password placeholder=Secret value=hunter2>
    <label><input type=checkbox checked> Alerts</label><select aria-label=Site><option>Oslo<option selected>Rome</select>
    <details><summary>More</summary>Folded</details><div id=host></div>
    <div><i style="display: inline-block; width: 9px; height: 9px; cursor: pointer" onclick="say('Starred')"></i></div>
    <iframe srcdoc="<button>Framed</button>"></iframe>
    <script>host.attachShadow({mode: 'open'}).innerHTML = '<button>Shadowed</button>'</script>"#;

#[tokio::test]
async fn a_snapshot_has_all_that_can_be_seen_or_used_and_nothing_else() {
    let (pages, browser) = (Pages::serve(&[("/", PAGE)]), Browser::launch().await.unwrap());
    let page = browser.new_page().await.unwrap();
    page.open(&pages.url, casebook::case::DEFAULT_TIMEOUT).await.unwrap();
    let snapshot = page.snapshot(None).await.unwrap();
    let expected = "navigation:
  link “Home” [selected]
# Your devices
Two are online.
table:
  Name | State |
  link “dev-001” | image “Online” | button “Edit” [disabled]
textbox “Name” = “Hall”
password “Secret” [filled]
checkbox “Alerts” [checked]
combobox “Site” = “Rome” (options: Oslo / Rome)
button “More” [collapsed]
button “Shadowed”
icon “css=body>div:nth-of-type(2)>i”
button “Framed”";
    assert_eq!(Vec::from_iter(snapshot.lines.iter().map(|line| line.trim_end())).join("\n"), expected);
    page.click(snapshot.labels("icon").next().unwrap()).await.unwrap();
    page.expect_text("Starred").await.unwrap();
}
