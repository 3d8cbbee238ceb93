//! What sentences will do, as they are typed, and teaching those that are not understood.

use super::{add_step, of_step};
use crate::support::site::TestSite;

#[tokio::test]
async fn the_form_shows_what_each_sentence_will_do() {
    let settings = "environments: {test: {data: {the valid password: hunter22}}}";
    let case = "preconditions: [The moon is full]
steps:
  - {action: Enter the valid password in the Password field, expected: '\"<b>Hi</b>\" appears in the dialog'}
  - Click the blue button";
    let site = TestSite::with(&[("casebook.yaml", settings), ("c.yaml", case)]);
    let tab = site.browser("Ana", "/cases/c.yaml").await;
    for text in ["Will not be checked", "Fill “Password” with ********", "Expect text “<b>Hi</b>” in the dialog"]
    {
        tab.sees(text).await;
    }
    tab.sees("1 of 2 (50%) runs without a model").await;
    tab.sees("Will be blocked without a model. It does not say what the control is called.").await;

    tab.fill(of_step(2, "Action"), "Go to Admin > Users").await;
    tab.sees("Click “Users”").await;
    tab.sees("2 of 2 (100%) run without a model").await;
    tab.fill("Postconditions", "The URL is /users").await;
    tab.sees("Expect address “/users”").await;
    add_step(&tab, "interact", &[]).await;
    tab.fill(of_step(3, "Action"), "Make it so").await;
    tab.sees("2 of 3 (66%) run without a model").await;
}

#[tokio::test]
async fn the_preview_of_a_text_file_shows_it_too() {
    let site = TestSite::with(&[("c.md", "# Pay\n\n## Steps\n1. Go to Cart > Pay\n2. Admire it\n")]);
    let tab = site.browser("Ana", "/cases/c.md").await;
    tab.sees("1 of 2 (50%) runs without a model").await;
    tab.fill("css=.source textarea", "# Pay\n\n## Steps\n1. Tick the Terms box\n").await;
    tab.sees("Tick “Terms”").await;
}

#[tokio::test]
async fn the_commonest_unread_sentence_is_one_click_from_a_procedure() {
    let site = TestSite::with(&[
        ("a.yaml", "steps: [Water the plants, 'Add \"Tea\" to the cart', Click Pay]"),
        ("b.yaml", "steps: ['When I add \"Rye\" to cart', 'Add \"Tea\" to the cart']"),
    ]);
    let tab = site.browser("Ana", "/procedures").await;
    tab.click("Sentences not understood").await;
    tab.sees("20% of the project's 5 steps run without a model").await;
    tab.click("css=.sentences tbody tr:first-child button").await;
    tab.sees_value("Title", "Add {value} to the cart").await;
    add_step(&tab, "click", &["${value}"]).await;
    tab.press("Control+s").await;
    tab.sees("Saved.").await;
    assert!(site.project.read("_procedures/add_to_cart.yaml").contains("- click: ${value}"));

    tab.open(&site.url("/sentences")).await;
    tab.sees("80% of the project's 5 steps").await;
    tab.sees("Water the plants").await;
    tab.open(&site.url("/cases/b.yaml")).await;
    tab.sees("Call “add_to_cart”, value “Rye”").await;
}
