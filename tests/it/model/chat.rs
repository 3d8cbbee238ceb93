//! `chat_ask`, against an assistant that thinks, streams, asks back, or stays silent.

use casebook::run::Outcome::{Failed, Inconclusive, Passed};
use serde_json::json;

use super::{all_end, done, verdict, with_model};
use crate::support::model::{Says, ScriptedModel};
use crate::support::pages::Pages;

const CHAT: &str = r#"<div id=talk><p>Yesterday the router was offline</p></div><textarea placeholder=Message></textarea><button onclick="send()">Send message</button>
    <script>const add = text => talk.appendChild(Object.assign(document.createElement('p'), {textContent: text}));
    const send = () => {
      const box = document.querySelector('textarea'), asked = box.value;
      box.value = ''; add(`You: ${asked}`); history.replaceState(null, '', '/?chat=7');
      if (asked.includes('Anyone')) return;
      const reply = add('Thinking…');
      const words = asked.includes('Restart') ? 'That takes a minute. Shall I proceed?' : asked.includes('Yes') ? 'The router has restarted' : 'The router is online and healthy';
      later(1300, () => { reply.textContent = ''; words.split(' ').forEach((word, at) => later(at * 60, () => reply.append(`${word} `))) });
    }</script>"#;

#[test]
fn only_the_new_answer_is_judged() {
    let (pages, model) =
        (Pages::serve(&[("/", CHAT)]), ScriptedModel::saying([verdict("passed", &["router is online"], &[])]));
    let (_, results) = all_end(
        &pages,
        with_model(&model),
        &[
            (
                "{type: chat_ask, question: How is it doing, contains: healthy, expected: It tells us that the router is online, timeout: 3s}",
                Passed,
                "",
            ),
            ("{chat_ask: Restart the router, confirm: yes, contains: has restarted}", Passed, ""),
            (
                "{chat_ask: Is the router offline today, contains: offline, poll: 3s}",
                Failed,
                "does not contain “offline”",
            ),
            ("{chat_ask: How is it doing, confirm: yes, poll: 3s}", Failed, "did not ask for confirmation"),
            ("{chat_ask: Restart the router, contains: restarted, poll: 3s}", Failed, "add `confirm: if asked`"),
            ("{chat_ask: Anyone there, contains: there, poll: 20ms}", Failed, "performance_timeout"),
            (
                r#"{chat_ask: Is the router offline today, expected: '"offline" is shown', poll: 3s, timeout: 3s}"#,
                Failed,
                "“offline” in “the answer” is not shown",
            ),
            ("{chat_ask: Restart the router, confirm: if asked, contains: has restarted}", Passed, ""),
            ("{chat_ask: How is it doing, confirm: if asked, contains: healthy}", Passed, ""),
            (r#"{chat_ask: How is it doing, expected: '"healthy" is shown'}"#, Passed, ""),
            ("chat_ask: How is it doing", Inconclusive, "Nothing checks the answer"),
        ],
    );
    assert_eq!(results[1].steps[0].model.as_ref().unwrap().chat_urls, [format!("{}/?chat=7", pages.url)]);
    let asked = model.asked();
    assert!(
        asked.len() == 1 && !asked[0].question.contains("Yesterday") && !asked[0].question.contains("You:"),
        "{asked:?}"
    );
}

#[test]
fn checks_look_at_the_answer_however_it_was_asked_for() {
    let page = r#"<div id=talk><p>Access denied</p><table><tr><th>Device<th>State<tr><td>dev-1<td>Online<tr><td>dev-2<td>Online</table></div>
        <textarea placeholder=Message></textarea><button onclick="send()">Send</button>
        <script>const send = () => talk.insertAdjacentHTML('beforeend', `<p>You: ${document.querySelector('textarea').value}</p>
          One is <b>down</b><table><tr><th>Device<th>State<tr><td>dev-1<td>Offline</table>`)</script>"#;
    let model = ScriptedModel::saying([Says::Calls(vec![("chat_ask", json!({"target": "List the routers"})), done()])]);
    let step = |asking: &str, expected: &str| format!("{{{asking}, expected: '{expected}', poll: 3s, timeout: 3s}}");
    let (verb, sentence) = ("chat_ask: List the routers", r#"action: 'Ask the assistant "List the routers"'"#);
    all_end(
        &Pages::serve(&[("/", page)]),
        with_model(&model),
        &[
            (&step(verb, r#""denied" is not shown. The table has 1 row. "One is down" is shown"#), Passed, ""),
            (&step(verb, r#""down" is not shown"#), Failed, "is still shown"),
            (&step(verb, r#"The State column for "dev-1" is "Online""#), Failed, "Online"),
            (&step(sentence, r#""Offline" is shown in the "dev-1" row"#), Passed, ""),
            (&step(sentence, r#""routers" is shown"#), Failed, "in “the answer”"),
            (&step("action: Pester it", r#""routers" is shown"#), Failed, "in “the answer”"),
            (&format!("{}, expect_text: Access denied", step("action: Pester it", r#""down" is shown"#)), Passed, ""),
        ],
    );
}

#[test]
fn a_failure_in_the_words_of_the_question_is_part_of_the_answer() {
    let page = r#"<div id=talk></div><textarea placeholder=Message></textarea><button onclick="send()">Send</button>
        <script>const send = () => talk.insertAdjacentHTML('beforeend',
          '<p>You: Restart dev-1</p><p>I have tried.</p><p>Failed to restart dev-1</p><p>Timeout: Restart dev-1</p>')</script>"#;
    all_end(
        &Pages::serve(&[("/", page)]),
        Default::default(),
        &[
            (r#"{chat_ask: Restart dev-1, expected: '"Failed" is not shown', timeout: 3s}"#, Failed, "is still shown"),
            (r#"{chat_ask: Restart dev-1, expected: '"Timeout" is not shown', timeout: 3s}"#, Failed, "is still shown"),
        ],
    );
}

/// A chat that echoes each message, and then runs `reply`, which sees it as `asked`.
fn chat_that(reply: &str) -> String {
    format!(
        "<textarea placeholder=Message></textarea><button onclick='send()'>Send</button><button id=halt hidden>Stop</button>
        <script>const send = () => {{ const asked = document.querySelector('textarea').value; say(`You: ${{asked}}`); {reply} }}</script>"
    )
}

#[test]
fn what_an_answer_lacks_is_judged_only_once_it_has_ended() {
    let page = chat_that(
        "say('Let me see');
        const fail = () => say('It was denied');
        if (asked == 'Pause') later(2500, fail);
        if (asked == 'Stream') fetch('/a.events?cut=5500').then(it => it.text()).catch(fail);
        if (asked == 'Chunks') fetch('/a.unstored?cut=5500').then(it => it.text()).catch(fail);
        if (asked == 'Source') new EventSource('/a.events?cut=5500').onerror = it => { it.target.close(); fail() };
        if (asked == 'Button') { halt.hidden = false; later(5500, () => { halt.hidden = true; fail() }) }
        if (asked == 'Ask') later(2500, () => say('Shall I proceed?'));
        if (asked.startsWith('Yes')) fail();
        if (asked == 'Endless') halt.hidden = false;",
    );
    let step = |keys: &str| format!(r#"{{chat_ask: {keys}, expected: '"denied" is not shown', timeout: 3s}}"#);
    all_end(
        &Pages::serve(&[("/", &page)]),
        Default::default(),
        &[
            (&step("Pause"), Failed, "is still shown"),
            (&step("Stream"), Failed, "is still shown"),
            (&step("Chunks"), Failed, "is still shown"),
            (&step("Source"), Failed, "is still shown"),
            (
                "{chat_ask: Stream, contains: see}, hover: Send, {expect_no_text: denied, timeout: 3s}",
                Failed,
                "is still shown",
            ),
            (&step("Button"), Failed, "is still shown"),
            (&step("Ask, confirm: if asked"), Failed, "is still shown"),
            ("{chat_ask: Pause, contains: see}, {expect_no_text: denied, timeout: 3s}", Failed, "is still shown"),
            (
                "{chat_ask: Endless, contains: see}, {expect_no_text: denied, timeout: 300ms}",
                Inconclusive,
                "had not ended",
            ),
            (&step("Nothing more"), Passed, ""),
            (
                "{chat_ask: Hello, contains: see}, {as: ben, chat_ask: Hello, contains: see},
                 {as: ben, chat_ask: Anything new, contains: see}, {expect_no_text: denied, timeout: 2s}",
                Passed,
                "",
            ),
        ],
    );
}

#[test]
fn the_assistant_may_use_the_words_of_the_message() {
    let page = chat_that(
        "say(asked.startsWith('Yes') ? 'It is done' : {Restart: 'Shall I restart dev-1?', Wipe: 'Wipe dev-1?',
           Move: 'Where to move dev-1?', Ping: 'I will ping dev-1'}[asked.split(' ')[0]])",
    );
    all_end(
        &Pages::serve(&[("/", &page)]),
        Default::default(),
        &[
            ("{chat_ask: Restart dev-1, confirm: yes, contains: done, poll: 2s}", Passed, ""),
            ("{chat_ask: Wipe dev-1, confirm: if asked, contains: done, poll: 2s}", Passed, ""),
            ("{chat_ask: Move dev-1, confirm: if asked, contains: done, poll: 2s}", Failed, "does not contain “done”"),
            ("{chat_ask: Ping dev-1, contains: will ping, poll: 2s}", Passed, ""),
        ],
    );
}
