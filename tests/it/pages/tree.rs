//! The tree of folders, by menu and by keyboard.

use serde_json::json;

use super::count;
use crate::support::browser::Tab;
use crate::support::site::{TestSite, eventually};

fn node(path: &str) -> String {
    format!("#tree [data-path='{path}']")
}

async fn click(tab: &Tab, path: &str) {
    tab.click(format!("css={} .name", node(path)).as_str()).await;
}

async fn menu(tab: &Tab, path: &str, item: &str) {
    tab.hover(format!("css={} .name", node(path)).as_str()).await.unwrap();
    tab.click(format!("css={} [data-menu]", node(path)).as_str()).await;
    tab.click(format!("css=#tree-menu {item}").as_str()).await;
}

async fn is_selected(tab: &Tab, path: &str) {
    eventually(async || count(tab, &format!("{}[aria-selected=true]", node(path))).await == 1).await;
}

#[tokio::test]
async fn suites_are_made_renamed_moved_and_deleted_by_menu() {
    let site = TestSite::with(&[("old.yaml", "title: Old\n")]);
    let ana = site.api("Ana");
    ana.upload("/api/tests/old.yaml/attachments", "note.txt", "kept").await.json();
    ana.run(json!({"files": ["old.yaml"]})).await;
    let tab = site.browser("Ana", "/cases").await;
    tab.click("Folders").await;

    menu(&tab, "", "[data-do=new-folder]").await;
    tab.fill("Name", "shop").await;
    tab.click("Create").await;
    for name in ["setup.yaml", "teardown.yaml", "rules.md"] {
        menu(&tab, "shop", &format!("[data-name='{name}']")).await;
        tab.is_at(&format!("/cases/shop/{name}")).await;
    }
    menu(&tab, "shop", "[data-name='setup.yaml']").await;
    tab.sees("This folder has its setup already.").await;
    menu(&tab, "shop", "[data-do=new-file]").await;
    tab.fill("Name", "pay").await;
    tab.click("Create").await;
    tab.is_at("/cases/shop/pay.yaml").await;

    menu(&tab, "old.yaml", "[data-do=move]").await;
    tab.fill("To folder", "shop").await;
    tab.click("Move").await;
    click(&tab, "shop/old.yaml").await;
    tab.sees_value("Title", "Old").await;
    menu(&tab, "shop", "[data-do=rename]").await;
    tab.fill("New name", "store").await;
    tab.click("Rename").await;
    tab.is_at("/cases/store/old.yaml").await;
    for kept in ["note.txt", "Run 1", "file: old.yaml → shop/old.yaml"] {
        tab.sees(kept).await;
    }

    menu(&tab, "store", "[data-do=delete]").await;
    tab.click("Move to trash").await;
    tab.sees("5 files changed").await;
    assert_eq!(std::fs::read_dir(site.project.dir()).unwrap().count(), 0);
    tab.click("Undo").await;
    eventually(async || ana.files("").await == ["store/old.yaml", "store/pay.yaml"]).await;
}

#[tokio::test]
async fn the_keyboard_selects_copies_and_pastes_by_the_naming_rules() {
    let site = TestSite::with(&[
        ("a/setup.yaml", "# of a\n"),
        ("a/login.yaml", "id: L\n"),
        ("a/pay.yaml", "title: Pay\n"),
        ("b/setup.yaml", "# of b\n"),
        ("b/login.yaml", "title: Theirs\n"),
    ]);
    let tab = site.browser("Ana", "/cases?view=tree").await;
    click(&tab, "a").await;
    tab.sees("pay.yaml").await;
    for key in ["ArrowDown", "Shift+ArrowDown", "Shift+ArrowDown", "Control+c", "ArrowDown", "Control+v"] {
        tab.press(key).await;
    }
    tab.sees("Skipped setup.yaml").await;
    is_selected(&tab, "b/login copy.yaml").await;
    is_selected(&tab, "b/pay.yaml").await;
    assert_eq!(site.project.read("b/setup.yaml"), "# of b\n");
    assert_eq!(
        (site.project.read("b/login copy.yaml").as_str(), site.project.read("b/login.yaml").as_str()),
        ("id: L-copy\n", "title: Theirs\n")
    );
    tab.is_at("/cases").await;

    tab.press("Control+v").await;
    is_selected(&tab, "b/login copy 2.yaml").await;
    tab.press("F2").await;
    tab.fill("New name", "logout").await;
    tab.press("Enter").await;
    is_selected(&tab, "b/logout.yaml").await;
    tab.press("Control+d").await;
    is_selected(&tab, "b/logout copy.yaml").await;
    tab.press("Control+x").await;
    click(&tab, "").await;
    tab.press("Control+v").await;
    click(&tab, "logout copy.yaml").await;
    tab.press("Delete").await;
    tab.click("Move to trash").await;
    tab.sees("Delete: 1 file changed").await;

    click(&tab, "a").await;
    tab.press("Control+d").await;
    is_selected(&tab, "a copy").await;
    assert_eq!(site.project.read("a copy/setup.yaml"), "# of a\n");
    assert_eq!(site.api("Ana").files("folder=b").await.len(), 5);
}
