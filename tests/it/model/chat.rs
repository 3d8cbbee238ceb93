//! `chat_ask`, against an assistant that thinks, streams, asks back, or stays silent.

use casebook::run::Outcome::{Failed, Inconclusive, Passed};

use super::{all_end, verdict, with_model};
use crate::support::model::ScriptedModel;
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
                "{type: chat_ask, question: How is it doing, contains: healthy, expected: It tells us that the router is online}",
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
            ("{chat_ask: Anyone there, contains: there, poll: 20ms}", Failed, "performance_timeout"),
            (
                r#"{chat_ask: Is the router offline today, expected: '"offline" is shown', poll: 3s}"#,
                Failed,
                "does not contain “offline”",
            ),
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
