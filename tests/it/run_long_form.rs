//! The built-in procedures behind `nav_action`.

use casebook::run::{Outcome, Settings};

use crate::support::TempProject;
use crate::support::pages::{Batch, Pages, ends, passes, passes_on};

const CHECKED: &str = "if (user.value === 'ana' && word.value === 'Sesame-1') location = '/home'; else say('Wrong')";
const LOGIN: &str = "{type: nav, nav_action: login, username: ana, password: Sesame-1, expected: The user is in}";

const PORTAL: &str = "<nav><a href=# onclick=\"say('In the sidebar')\">Devices</a></nav><p>Domain: Acme</p>
    <div role=tablist><button role=tab onclick=\"say('In the tab')\">Devices</button><button role=tab onclick=\"say('Radio tab')\">Radio</button></div>
    <h3 onclick=\"say('Widget open')\">Score</h3><button onmouseenter=\"say('A hint')\" onclick=\"say(`Saved ${ssid.value}`)\">Save</button>
    <label>Mode <select onchange=\"say(`Mode ${value}`)\"><option>Off<option>Auto</select></label><label>SSID <input id=ssid onkeydown=\"event.key === 'Escape' && say('Escaped')\"></label>
    <table><tr><th><th>Serial<tr><td><input type=checkbox onchange=\"say('First')\"><td>SN-1
    <tr><td><input type=checkbox onchange=\"say('Second')\"><td onclick=\"say('Device open')\">SN-2</table>
    <div role=combobox aria-label=Band tabindex=0 onclick='bands.hidden = false'>Any</div>
    <div role=listbox id=bands hidden><div role=option onclick=\"say('Five chosen')\">5 GHz</div></div>
    <button onclick='box.showModal()'>New condition</button>
    <dialog id=box><label>Name <input id=called></label><label>Value <input id=worth></label><b onmouseenter=\"this.after(' Helped ')\">Score</b>
    <button onclick=\"box.close(); say(`${called.value} is ${worth.value}`)\">Save</button></dialog>
    <h2 style='margin-top:3000px' id=far>Far</h2><script>onscroll = () => far.getBoundingClientRect().top < innerHeight && say('Scrolled')</script>";

fn nav(action: &str, rest: &str) -> String {
    format!("{{type: nav, nav_action: {action}, {rest}}}")
}

#[test]
fn login_works_on_the_usual_kinds_of_form() {
    let fields = "<input id=user><input id=word type=password>";
    let form = format!(
        "<input placeholder=Search><form onsubmit=\"event.preventDefault(); {CHECKED}\">{fields}<button>Go</button></form>"
    );
    let formless =
        format!("<h1>Log in</h1>{fields}<button>Forgot it?</button><button onclick=\"{CHECKED}\">Log in</button>");
    let in_two = format!(
        "<form onsubmit=\"event.preventDefault(); if (word.hidden) word.hidden = false; else {{ {CHECKED} }}\">
        <input id=user autocomplete=username><input id=word type=password hidden><button>Next</button></form>"
    );
    let with_company = form.replace("<input id=user>", "<input name=company><input id=user>");
    for (path, page) in [("/", &form), ("/", &with_company), ("/", &formless), ("/", &in_two), ("/login", &form)] {
        passes_on(&[(path, page), ("/home", "Home")], &format!("{LOGIN}, {{expect_url: /home, timeout: 1ms}}"));
    }
    let as_ana = nav("login_as", "login: ana, password: Sesame-1");
    passes_on(&[("/", &form), ("/home", "Home")], &format!("{as_ana}, expect_url: /home"));
    let wrong = nav("login", "username: ana, password: Wrong-1, timeout: 1s");
    ends(Outcome::Failed, &[("/", &form)], &wrong, "In `login`");
    let spinner = "<div id=box></div><script>const show = () => box.innerHTML = `<form><input><input type=password><button>Log in</button></form>`;
        show(); onsubmit = event => { event.preventDefault(); box.innerHTML = 'One moment'; later(400, show) }</script>";
    let posting = |to: &str| format!("<form method=post action='{to}'>{fields}<button>Go</button></form>");
    for page in [spinner, &posting("/home?status=500"), &posting("/home?status=401"), &posting("/sorry")] {
        let pages = [("/", page), ("/home", "Home"), ("/sorry", "Invalid username or password")];
        ends(Outcome::Failed, &pages, &nav("login", "username: ana, password: Wrong-1, timeout: 2s"), "login");
    }
    ends(Outcome::Blocked, &[("/", &form)], &nav("login", ""), "give `credentials` in the environment");
}

#[test]
fn each_action_does_its_work() {
    let steps = [
        ("sidebar", "nav_target: Devices", "In the sidebar"),
        ("tab", "nav_target: Devices", "In the tab"),
        ("sub_tab", "nav_target: Radio", "Radio tab"),
        ("widget", "nav_target: Score", "Widget open"),
        ("hover_button", "nav_target: Save", "A hint"),
        ("modify_and_save", "nav_target: SSID, value: 007", "Saved 007"),
        ("settings_form_edit", "nav_target: Mode, value: Auto", "Mode Auto"),
        ("settings_form_edit", "nav_target: SSID, value: Guest", "Saved 007"),
        ("press_escape", "action: Close", "Escaped"),
        ("click_button", "nav_target: Save, wait_for_content_change: true", "Saved Guest"),
        ("click_device", "nav_target: SN-2", "Device open"),
        ("check_row", "nav_target: SN-2", "Second"),
        ("list_not_empty", "action: Look", "SN-1"),
        ("domain_context_verify", "domain: Acme", "Acme"),
        ("expand_dropdown", "nav_target: Band", "5 GHz"),
        ("select_option", "nav_target: 5 GHz", "Five chosen"),
        ("open_condition_dialog", "action: Open", "Value"),
        ("hover_in_dialog", "nav_target: Score", "Helped"),
        ("create_condition", "nav_target: Old, value: 0", "Name"),
        ("save_condition", "action: Save", "Old is 0"),
        ("scroll_to_section", "nav_target: Far", "Scrolled"),
    ];
    passes(
        PORTAL,
        &steps.map(|(action, rest, shown)| format!("{}, expect_text: {shown}", nav(action, rest))).join(", "),
    );
}

#[test]
fn each_action_fails_on_a_page_that_lacks_its_target() {
    let actions = "sidebar tab sub_tab widget hover_button modify_and_save settings_form_edit click_button click_device \
        check_row list_not_empty domain_context_verify expand_dropdown select_option open_condition_dialog hover_in_dialog \
        create_condition save_condition scroll_to_section";
    let case = |action| {
        (format!("{action}.yaml"), format!("steps: [{}]", nav(action, "nav_target: Gone, value: x, timeout: 50ms")))
    };
    let files: Vec<_> = actions.split_whitespace().map(case).collect();
    let project =
        TempProject::with(&files.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect::<Vec<_>>());
    let names: Vec<&str> = files.iter().map(|(name, _)| name.as_str()).collect();
    for case in Pages::serve(&[(
        "/",
        "<p>Current domain: Acme<ul class=footer><li>Other</ul><table><tr><th>Serial<th>Name<tr><td>None found</table>",
    )])
    .run_project(&project, &names, Settings::default())
    {
        assert_eq!(case.verdict, Outcome::Failed, "{case:#?}");
    }
}

#[test]
fn a_projects_procedure_replaces_the_built_in_one() {
    let pages = Pages::serve(&[]);
    let project = TempProject::with(&[
        ("_procedures/sidebar.yaml", "parameters: [target]\nsteps: [open: '/log/${target}']"),
        ("_procedures/send_to.yaml", "steps: [open: /log/sent]"),
        ("c.yaml", &format!("steps: [{}, {}]", nav("sidebar", "nav_target: mine"), nav("send_to", ""))),
    ]);
    assert_eq!(pages.run_project(&project, &["c.yaml"], Settings::default())[0].verdict, Outcome::Passed);
    assert_eq!(pages.log(), ["mine", "sent"]);
}

#[test]
fn a_domain_in_the_switcher_is_not_the_current_one() {
    let page = "<p>Current domain: alpha</p><ul><li>alpha<li>beta</ul>";
    ends(Outcome::Failed, &[("/", page)], &nav("domain_context_verify", "nav_target: beta, timeout: 2s"), "");
    assert!(
        Pages::serve(&[("/", page)])
            .run(&nav("domain_context_verify", "nav_target: alpha, timeout: 2s"))
            .verdict
            .is_pass()
    );
}

#[test]
fn an_action_does_not_ignore_a_key_or_a_dropdown_that_is_open() {
    let overlay = "<button onclick='cover.hidden = false'>Band</button><button onclick=\"say('Saved')\">Save</button>
        <div id=cover hidden style='position:fixed;inset:0'><p role=option>5 GHz</div>
        <script>onkeydown = event => cover.hidden ||= event.key === 'Escape'</script>";
    let expand = nav("expand_dropdown", "nav_target: Band");
    Batch::default()
        .on(PORTAL)
        .ends(
            Outcome::Inconclusive,
            &nav("modify_and_save", "nav_target: SSID, value: a, with_button: Apply"),
            "takes no `with_button`",
        )
        .warns(&nav("sidebar", "nav_target: Devices, exact: true"), "takes no `exact`")
        .passes(&nav("sidebar", "nav_target: Devices, x-exact: true"))
        .on(overlay)
        .passes(&format!(
            "{expand}, expect_text: 5 GHz, {}, expect_text: Saved",
            nav("click_button", "nav_target: Save")
        ))
        .run();
}

#[test]
fn login_gets_past_single_sign_on_and_closes_what_pops_up() {
    let form = format!(
        "<button>Use single sign-on</button><a href=# onclick='box.hidden = false'>Use a password</a>
        <form id=box hidden onsubmit=\"event.preventDefault(); {CHECKED}\"><input id=user><input id=word type=password><button>Go</button></form>"
    );
    let home = "<h1>Home</h1><dialog id=news><button onclick='news.close()'>Got it</button></dialog><script>news.showModal()</script>";
    let project = TempProject::with(&[
        (
            "casebook.yaml",
            "environments: {qa: {settings: {login_link: Use a password, login_popups: 'Accept, Got it'}}}",
        ),
        ("c.yaml", &format!("steps: [{LOGIN}, {{expect_no_text: Got it, timeout: 2s}}]")),
    ]);
    let case = Pages::serve(&[("/", &form), ("/home", home)]).run_project(&project, &["c.yaml"], Settings::default());
    assert_eq!(case[0].verdict, Outcome::Passed, "{case:#?}");
}
