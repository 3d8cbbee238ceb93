//! The pages, as people use them in Chromium.

mod accounts;
mod connections;
mod emulator;
mod form;
mod formats;
mod git;
mod inputs;
mod inspection;
mod keyboard;
mod list;
mod main_job;
mod panels;
mod portal;
mod procedures;
mod runs;
mod sentences;
mod settings;
mod testrail;
mod tree;

use casebook::browser::Target;

use crate::support::browser::Tab;
use crate::support::site::eventually;

/// An input or a button of the form's step `number`.
fn of_step(number: usize, label: &str) -> Target {
    Target::from(format!("css=.step:nth-child({number}) [aria-label='{label}']").as_str())
}

/// A step's buttons show only under the pointer.
async fn use_tool(tab: &Tab, number: usize, label: &str) {
    tab.hover(of_step(number, "Verb")).await.unwrap();
    tab.click(of_step(number, label)).await;
}

/// Adds a step, and types its target and value as the keyboard would.
async fn add_step(tab: &Tab, verb: &str, words: &[&str]) {
    let number = count(tab, ".step").await + 1;
    tab.click("Add step").await;
    tab.click(format!("css=[data-add-step={verb}]").as_str()).await;
    eventually(async || count(tab, ".step").await == number).await;
    for (word, name) in words.iter().zip(["target", "value"]) {
        tab.fill(format!("css=.step:nth-child({number}) [name='step.{name}']").as_str(), word).await;
    }
}

async fn count(tab: &Tab, selector: &str) -> usize {
    tab.evaluate(&format!("document.querySelectorAll({selector:?}).length")).await.as_u64().unwrap() as usize
}

/// Puts a file into a file input, as the system's picker would.
async fn choose_file(tab: &Tab, input: &str, name: &str, content: &str) {
    eventually(async || count(tab, input).await == 1).await;
    let script = format!(
        "{{ const [input, chosen] = [document.querySelector({input:?}), new DataTransfer()];
            chosen.items.add(new File([{content:?}], {name:?}));
            input.files = chosen.files;
            input.dispatchEvent(new Event('change', {{bubbles: true}})) }}"
    );
    tab.evaluate(&script).await;
}
