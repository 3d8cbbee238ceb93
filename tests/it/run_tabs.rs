//! Dialogs, tabs and a tab's history.

use casebook::run::Outcome;

use crate::support::pages::{Batch, Pages, outcomes};

#[test]
fn a_dialog_gets_the_answer_of_the_step_that_follows() {
    Batch::default()
        .on("<button onclick=\"say(confirm('Delete 11 items?') ? 'Deleted' : 'Kept')\">Delete</button> <button>Quiet</button>
            <button onclick=\"later(300, () => say(confirm('Go on?') && prompt('Name?', 'Ana')))\">Rename</button>")
        .passes("click: Delete, {dialog: dismiss, text: Delete 11 items}, expect_text: Kept, click: Delete, expect_text: Deleted")
        .passes("{click: Delete, expected: '\"Kept\" is shown'}, dialog: dismiss")
        .passes("click: Rename, dialog: accept, {dialog: accept, text: Name, value: Bo}, expect_text: Bo")
        .fails("click: Delete, {dialog: accept, text: 1 item}", "does not say")
        .fails("click: Delete, {dialog: accept, value: x}", "takes no text")
        .fails("click: Delete, click: Quiet, {dialog: accept}", "No alert")
        .ends(Outcome::Blocked, "click: Delete, expect_text: Deleted, {dialog: dismiss}", "accepted already")
        .run();
}

#[test]
fn a_case_moves_between_tabs() {
    Batch::default()
        .serving("/inner", "<button onclick=\"say('Thanked')\">Thanks</button>")
        .serving("/help", "<title>Help</title><input placeholder=Topic><iframe src=OTHER_SITE/inner></iframe><iframe srcdoc=Nested></iframe>")
        .serving("/login", "<button onclick=\"opener.eval('say')('Signed in'); window.close()\">Allow</button>
            <button onclick=\"later(400, () => { opener.eval('say')('Signed in'); window.close() })\">Slowly</button>")
        .on("<title>Shop</title><a href=/help?delay=300 target=_blank>Help</a> <button onclick=\"window.open('/login')\">Sign in</button>")
        .passes("click: Help, switch_tab: new, expect_url: /help, {fill: Topic, value: a}, click: Thanks, expect_text: Thanked, expect_text: Nested,
            switch_tab: first, expect_title: Shop, switch_tab: Help, {expect_value: Topic, value: a}, switch_tab: Shop, switch_tab: /help,
            close_tab: true, expect_title: Shop")
        .passes("click: Sign in, switch_tab: new, click: Allow, expect_text: Signed in")
        .passes("click: Sign in, switch_tab: new, click: Slowly, expect_text: Signed in")
        .passes("click: Sign in, switch_tab: new, {click: Slowly, wait_for_content_change: true}, expect_title: Shop")
        .fails("{switch_tab: new}", "no tab that is new")
        .fails("click: Help, switch_tab: Help, {switch_tab: Shopping}", "Nearest:  “Shop”")
        .fails("{close_tab: true}", "none left")
        .run();
}

#[test]
fn a_tab_reloads_and_moves_in_its_history() {
    Batch::default()
        .serving("/second", "Second")
        .on("<a href=/second>Next</a> <a href=#part>Part</a> <button onclick=\"history.replaceState(0, '', '?status=500')\">Break</button>
            <button onclick=\"history.replaceState(0, '', '?delay=9000')\">Slow</button>
            <script>say(`Visit ${sessionStorage.visits = +(sessionStorage.visits ?? 0) + 1}`)</script>")
        .passes("reload: true, expect_text: Visit 2, click: Next, back: true, expect_text: Visit 3, forward: true, expect_text: Second")
        .passes("click: Part, back: true, forward: true, expect_url: '#part', expect_text: Visit 1")
        .fails("{back: true}", "no earlier page")
        .fails("{forward: true}", "no later page")
        .warns("click: Break, {reload: true}", "status 500")
        .fails("click: Slow, {reload: true}", "did not load")
        .run();
}

#[test]
fn a_form_is_never_sent_again() {
    let page = "<form method=post action=/posted?to=/log/read><button>Redirected</button></form>
        <form method=post action=/log/order><button>Order</button></form>";
    let pages = Pages::serve(&[("/", page)]);
    let case = pages.run("click: Redirected, reload: true, back: true, click: Order, reload: true");
    assert_eq!(outcomes(&case), "passed passed passed passed warning", "{case:#?}");
    assert!(case.message.contains("without sending the form again"), "{case:#?}");
    assert_eq!(pages.methods(), ["GET", "GET", "POST", "GET"]);
}
