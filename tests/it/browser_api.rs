//! The browser module, as the tests of Casebook's own pages use it.

use casebook::browser::Target;
use casebook::run::Site;

use crate::support::TempProject;
use crate::support::browser::Tab;

#[tokio::test]
async fn a_form_is_filled_in_by_its_labels() {
    let form = "<form action=done.html><label>Name <input name=name></label>
        <label>Site <select name=site><option>Oslo<option>Lisbon</select></label>
        <label><input type=checkbox name=on> Monitored</label>
        <p>Draft <button type=button onclick=this.parentNode.remove()>Remove</button></p><button>Save</button></form>";
    let folder = TempProject::with(&[("index.html", form), ("done.html", "<title>Done</title>Saved")]);
    let site = Site::serve(folder.dir()).unwrap();
    let tab = Tab::at(site.url()).await;
    tab.click(Target::from("Remove").within("Draft")).await;
    tab.sees_no("Draft").await;
    tab.select("Site", "Lisbon").await;
    tab.tick("Monitored").await;
    tab.fill("Name", "Ana").await;
    tab.sees_value("Name", "Ana").await;
    tab.press("Enter").await;
    tab.sees("Saved").await;
    tab.is_at("/done.html?name=Ana&site=Lisbon&on=on").await;
    assert_eq!(tab.evaluate("document.title").await, "Done");
    assert!(tab.screenshot().await.unwrap().starts_with(b"\x89PNG"));
}
