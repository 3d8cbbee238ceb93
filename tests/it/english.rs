//! Plain English. Each line of `tests/sentences/` is a sentence, `=>`, and its steps or `-` if it must not be read.

use std::io::Write;
use std::process::Stdio;
use std::sync::Arc;

use casebook::case::{Node, Step};
use casebook::phrase::{self, Unread, Vocabulary};
use casebook::run::{CaseResult, Outcome, Settings};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::TempProject;
use crate::support::pages::{Pages, fails, outcomes};

type Grammar = fn(&str, &Vocabulary) -> Result<Vec<Node>, Unread>;

const ACTIONS: &str = include_str!("../sentences/actions.txt");
const EXPECTATIONS: &str = include_str!("../sentences/expectations.txt");

const TAUGHT: [(&str, &str); 5] = [
    (
        "casebook.yaml",
        "environments:
           test:
             pages: {login: /login, start screen: /start}
             data:
               a valid email: a@b.example
               signed-in indicator: Signed in as
               shipping address: {City: Oslo, Zip: 0150}",
    ),
    (
        "_procedures/login_to_ui.yaml",
        "parameters: [username, password]
steps: [Go to the login page, 'Enter ${username} in User and ${password} in Password', Click Log in]",
    ),
    ("_procedures/signed_in.yaml", "phrases: [The user is signed in]\nsteps: ['Verify that \"Sign out\" is shown']"),
    ("_procedures/add_user.yaml", "parameters: [name, role]\nphrases: ['Add {name} as a {role}']\nsteps: [Click Add]"),
    ("_procedures/pay.yaml", "phrases: [Check out and pay, The order is paid]\nsteps: [Click Pay]"),
];

fn vocabulary(files: &[(&str, &str)]) -> Arc<Vocabulary> {
    let folder = TempProject::with(files);
    let project = folder.open();
    project.procedures().vocabulary(&project.config().unwrap().environments.pop().unwrap_or_default())
}

fn examples(table: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    table.lines().map(|line| line.rsplit_once(" => ").unwrap())
}

fn written(step: &Node) -> String {
    let entry = |(key, value): &(String, Node)| {
        let text = value.inline();
        format!("{key}: {}", phrase::name_of_selector(&text).map_or(text, |name| format!("<{name}>")))
    };
    step.entries().iter().map(entry).collect::<Vec<_>>().join(", ")
}

#[track_caller]
fn reads_as_listed(table: &'static str, grammar: Grammar, vocabulary: &Vocabulary) {
    let fault = |(sentence, wanted): (&str, &str)| {
        let steps = grammar(&sentence.replace("\\n", "\n"), vocabulary);
        steps.iter().flatten().for_each(|step| drop(Step::read(step).expect(sentence)));
        let read = steps.map_or("-".into(), |steps| steps.iter().map(written).collect::<Vec<_>>().join(" ; "));
        (read.trim() != wanted).then(|| format!("{sentence} => {read}"))
    };
    let faults: Vec<_> = examples(table).filter_map(fault).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn sentences_are_read_rightly_or_not_at_all() {
    let untaught = vocabulary(&[]);
    reads_as_listed(ACTIONS, phrase::action, &untaught);
    reads_as_listed(EXPECTATIONS, phrase::expectation, &untaught);
}

#[test]
fn a_project_teaches_its_phrases_pages_and_data() {
    let taught = vocabulary(&TAUGHT);
    reads_as_listed(include_str!("../sentences/taught-actions.txt"), phrase::action, &taught);
    reads_as_listed(include_str!("../sentences/taught-expectations.txt"), phrase::expectation, &taught);
}

#[test]
fn test_data_supplies_a_value_only_where_that_is_beyond_doubt() {
    let untaught = vocabulary(&[]);
    let login = "fill: <the user name field>, value: bo ; fill: <the password field>, value: x1";
    for (sentence, data, wanted) in [
        ("Enter the username and click Next", "ana", "fill: username, value: ana ; click: Next"),
        ("Enter a valid email in the Recipient field", "Email = a@b.example", "fill: Recipient, value: a@b.example"),
        ("Enter city and zip", "Zip: 0150\nCity: Oslo", "fill: city, value: Oslo ; fill: zip, value: 0150"),
        ("Enter valid credentials", "Username: bo, Password: x1", login),
        ("Enter \"Ana\" in Name", "Bo", "fill: Name, value: Ana"),
        ("Enter the username and password", "ana", "-"),
        ("Enter the password", "Username: ana", "-"),
        ("Enter the password", "Password: a1, Password: b2", "-"),
        ("Enter the password", "Password: a1, but expired", "-"),
        ("Enter the password", "ana/x1", "-"),
        ("Enter the password", "8 characters", "-"),
        ("Enter the password", "****", "-"),
        ("Enter the password", "abc.", "-"),
        ("Enter the amount", "1-100", "-"),
        ("Enter the amount", "> 100", "-"),
        ("Enter the details", "x1", "-"),
    ] {
        let steps = phrase::action_with(data, sentence, &untaught);
        let read = steps.map_or("-".into(), |steps| steps.iter().map(written).collect::<Vec<_>>().join(" ; "));
        assert_eq!(read, wanted, "{sentence} with {data}");
    }
}

#[test]
fn one_part_that_is_not_understood_spoils_a_sentence() {
    let untaught = vocabulary(&[]);
    for (table, grammar) in [(ACTIONS, phrase::action as Grammar), (EXPECTATIONS, phrase::expectation)] {
        for (sentence, _) in examples(table) {
            let sentence = sentence.trim_end_matches('.');
            for rest in
                [" and all looks right", " if possible", " or so", ". It works", " for every account", " properly"]
            {
                for text in [format!("{sentence}{rest}"), format!("Perhaps not {sentence}")] {
                    assert!(grammar(&text, &untaught).is_err(), "{text}");
                }
            }
        }
    }
}

#[test]
fn a_long_text_is_read_or_refused_without_delay() {
    let nothing = Vocabulary::default();
    assert_eq!(phrase::action(&"Click \"A\". ".repeat(2_000), &nothing).unwrap().len(), 2_000);
    for piece in ["\"", " 'a", "[", "*a ", "and ", "click A, ", "> ", "(", "in \"A\" ", ".", "_"] {
        for count in [30, 50_000] {
            assert!(phrase::action(&format!("Click {} it", piece.repeat(count)), &nothing).is_err(), "{piece}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2_000, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn spliced_sentences_never_panic_and_an_expectation_never_acts(
        pieces in prop::collection::vec((any::<prop::sample::Index>(), 0..60_usize, 0..60_usize), 1..4),
    ) {
        let sentences: Vec<_> = examples(ACTIONS).chain(examples(EXPECTATIONS)).map(|(sentence, _)| sentence).collect();
        let cut = |&(sentence, skip, take): &(prop::sample::Index, usize, usize)| {
            sentence.get(&sentences).chars().skip(skip.saturating_sub(30)).take(take).collect::<String>()
        };
        let text = pieces.iter().map(cut).collect::<Vec<_>>().join(" ");
        let nothing = Vocabulary::default();
        prop_assert!(!phrase::action(&text, &nothing).is_ok_and(|steps| steps.is_empty()));
        for step in phrase::expectation(&text, &nothing).unwrap_or_default() {
            prop_assert!(step.entries()[0].0.starts_with("expect_"), "{text}");
        }
    }
}

#[test]
fn explain_answers_each_line_with_a_line() {
    let project = TempProject::with(&TAUGHT);
    let explain = |args: &[&str], input: &[u8]| {
        let mut child = project.command(args).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input).unwrap();
        String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap()
    };
    let steps = r#"{"steps":[{"click":"Save"}]}
{"steps":null}
{"steps":null}
{"steps":[{"open":"/login"},{"fill":"Name","value":""}]}
"#;
    assert_eq!(explain(&["explain"], b"Click Save\r\n\n\xff\nOpen the login page and clear the Name field"), steps);
    let answer = explain(&["explain", "--expected", "--why"], b"Saved is shown\n");
    assert!(answer.starts_with(r#"{"steps":null,"why":"#) && answer.contains(r#""\"Saved\" is shown""#), "{answer}");
}

fn run(case: &str) -> CaseResult {
    let login = "<input placeholder=Search><form action=/start onsubmit='return pass.value == `pw-of-ana`'>
        <label>User <input></label> <label>Password <input id=pass type=password></label> <button>Log in</button></form>";
    let pages = [
        ("/", "<script>location = '/login'</script>"),
        ("/login", login),
        ("/start", "Signed in as Ana <a>Sign out</a>"),
    ];
    let project = TempProject::with(&TAUGHT);
    project.write("case.yaml", case);
    let secrets =
        [("QA_USERNAME", "ana"), ("QA_PASSWORD", "pw-of-ana")].map(|(name, value)| (name.into(), value.into()));
    let settings = Settings { secrets: secrets.into_iter().collect(), ..Settings::default() };
    Pages::serve(&pages).run_project(&project, &["case.yaml"], settings).remove(0)
}

#[test]
fn a_case_in_a_testers_own_words_passes() {
    let by_hand = run("preconditions: [The app is open on the login page]
steps:
  - {action: Type the QA credentials into the sign-in form, expected: Both fields are filled in}
  - {action: Press the Log in button, expected: The start screen appears and the user is signed in}");
    assert_eq!(outcomes(&by_hand), "passed passed passed", "{by_hand:#?}");
    let by_procedure = run("preconditions: [Nobody has ever logged in]
steps: [Sign in with the login_to_ui procedure using the QA secrets, Wait until the start screen opens]
postconditions: [The test passes if the signed-in indicator is shown]");
    assert_eq!(by_procedure.verdict, Outcome::Passed, "{by_procedure:#?}");
}

#[test]
fn a_step_types_its_test_data() {
    let result = run("preconditions: [The app is open on the login page]
steps:
  - {action: Enter the user, data: ana}
  - {action: Enter a valid password, data: 'Password: ${secrets.QA_PASSWORD}'}
  - {action: Click Log in, expected: The start screen appears}");
    assert_eq!(outcomes(&result), "passed passed passed passed", "{result:#?}");
}

const SHOP: &str = "<nav><a href=#>Orders</a></nav> <h1>Devices</h1> <p>Order 1042 ships on Friday</p>
    <label>Quantity <input></label> <label>Language <select><option>English<option>French</select></label>
    <input type=file hidden onchange='say(files[0].name)'> <button disabled>Pay</button> <dl><dt>Total<dd>$42.00</dl>
    <table><tr><th><th>Name<th>Status<th>
      <tr><td><input type=checkbox><td>dev-1<td>Offline<td><button onclick='ask.showModal()'>Edit</button>
      <tr><td><input type=checkbox><td>dev-2<td>Online<td><button>Edit</button></table>
    <dialog id=ask><h2>Edit dev-1?</h2> <button onclick='ask.close(); location.hash = `/saved/1`'>Yes</button></dialog>";

#[test]
fn the_steps_that_sentences_mean_do_what_they_say() {
    let sentences = r#"Read "Order {number} ships on {day}"
        Set quantity to ${number} and change Language to French
        Verify that the text field contains "1042" and "French" is selected in the Language dropdown
        Upload "note.txt" and wait for "note.txt"
        Tick the checkbox next to "dev-2"
        Verify that the heading "Devices" is shown, the pay button is disabled and the total is $42.00
        Verify that dev-2 is Online and the status of "dev-1" is "Offline"
        Verify that the table has 2 rows and the table is sorted by Name in ascending order
        Click "Accept" if it appears
        Click Edit for dev-1 and wait for the page to load
        Verify that a dialog titled "Edit dev-1?" appears
        Click Yes in the dialog, then check that the URL contains "/saved/""#;
    let case = serde_json::json!({"steps": sentences.lines().map(str::trim).collect::<Vec<_>>()}).to_string();
    let project = TempProject::with(&[("case.yaml", &case), ("_files/note.txt", "Hello")]);
    let case = Pages::serve(&[("/", SHOP)]).run_project(&project, &["case.yaml"], Settings::default()).remove(0);
    assert_eq!(case.verdict, Outcome::Passed, "{}", case.message);
}

#[test]
fn a_text_in_the_wrong_place_fails() {
    for (sentence, words) in [
        ("dev-1 is Online", "Online"),
        (r#"The name of "dev-1" is "Offline""#, "dev-1"),
        (r#"The heading "Orders" is shown"#, "Orders"),
        (r#""Total" is in the table"#, "Total"),
        (r#"The URL contains "/saved/""#, "/saved/"),
    ] {
        fails(SHOP, &format!("{{expected: '{sentence}', timeout: 200ms}}"), words);
    }
}

#[test]
fn what_is_not_understood_never_passes_and_gets_a_rewording() {
    let case = run("steps:
  - {action: Click the User field, expected: Greeting is displayed}
  - {action: Click the User field and verify that \"Log in\" is shown, expected: All is stored}
  - Click the login thing
  - Click Log in");
    assert_eq!(outcomes(&case), "inconclusive inconclusive blocked skipped");
    assert!(case.steps[0].message.ends_with("Write it like: \"Greeting\" is shown"), "{case:#?}");
    assert!(case.steps[2].message.ends_with("Write it like: Click \"login thing\""), "{case:#?}");
}

#[test]
fn pages_and_data_of_the_wrong_shape_are_refused() {
    let project = TempProject::with(&[
        ("casebook.yaml", "environments:\n  test:\n    pages: {cart: {}}\n    data: {names: [a, b]}"),
        ("case.yaml", "steps: [Click Save]"),
    ]);
    let checked = project.casebook(&["check"]);
    let said = checked.stdout + &checked.stderr;
    assert!(said.contains(":3: the page `cart` has no address") && said.contains(":4: the data `names`"), "{said}");
}
