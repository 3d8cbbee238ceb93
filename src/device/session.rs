//! One CWMP session: the Inform, any TransferComplete, and then whatever the ACS asks.

use std::time::Duration;

use http::header::LOCATION;
use http::{Method, StatusCode};
use parking_lot::Mutex;
use roxmltree::{Document, Node};
use tokio::time::{sleep, timeout};
use url::Url;

use super::caller::Caller;
use super::state::{Event, State, TRANSFER_COMPLETE};
use super::{Error, Result, Settings, Version, rpc, soap, web, xml};

const TIMEOUT: Duration = Duration::from_secs(60);
/// In milliseconds. GenieACS refuses a session while it is still storing the last.
const PAUSES_WHILE_BUSY: [u64; 6] = [50, 100, 200, 400, 800, 1600];
const MOST_REDIRECTS: usize = 5;

struct Session<'a> {
    caller: Caller<'a>,
    url: Url,
    namespace: &'static str,
}

/// Gives the codes of the events that it told, or tried to.
pub async fn hold(state: &Mutex<State>, settings: &Settings) -> (Vec<String>, Result<()>) {
    let ((inform, events, told), login) = {
        let mut state = state.lock();
        (state.take_inform(), state.login(""))
    };
    let codes = events.iter().map(|event| event.code.clone()).collect();
    let opening = async {
        let caller = Caller::new(settings, login);
        let mut session = Session { caller, url: settings.acs.clone(), namespace: settings.version.namespace() };
        let headers = settings.version.inform_headers(TIMEOUT.as_secs());
        let mut pauses = PAUSES_WHILE_BUSY.into_iter().map(Duration::from_millis);
        loop {
            match (session.ask("Inform", &headers, &inform).await, pauses.next()) {
                (Err(Error::Busy(_)), Some(pause)) => sleep(pause).await,
                (result, _) => return result.map(|()| session),
            }
        }
    };
    match opening.await {
        Ok(mut session) => (codes, session.go_on(state).await),
        Err(error) => {
            state.lock().put_back(events, told);
            (codes, Err(error))
        }
    }
}

impl Session<'_> {
    async fn go_on(&mut self, state: &Mutex<State>) -> Result<()> {
        let completions = std::mem::take(&mut state.lock().completions);
        for (at, completion) in completions.iter().enumerate() {
            match self.ask("TransferComplete", "", &completion.message()).await {
                // An ACS that has forgotten the transfer may refuse it, and would do so again.
                Ok(()) | Err(Error::Failed(_)) => {}
                Err(error) => {
                    let mut state = state.lock();
                    state.completions.extend_from_slice(&completions[at..]);
                    state.events.push(Event { code: TRANSFER_COMPLETE.into(), command_key: String::new() });
                    return Err(error);
                }
            }
        }
        let mut outgoing = String::new();
        loop {
            let incoming = self.post(&outgoing).await?;
            if incoming.trim().is_empty() {
                return Ok(());
            }
            outgoing = reply(&mut state.lock(), self.namespace, &incoming)?;
        }
    }

    async fn ask(&mut self, method: &str, headers: &str, body: &str) -> Result<()> {
        let id = rand::random::<u32>().to_string();
        let incoming = self.post(&soap::envelope(self.namespace, Some(&id), headers, body)).await?;
        let document = parse(&incoming)?;
        let answer = message_in(&document)?;
        // The ACS chooses the version by the namespace of its answer.
        let mut namespaces = Version::ALL.iter().map(|version| version.namespace());
        self.namespace = namespaces.find(|it| answer.tag_name().namespace() == Some(*it)).unwrap_or(self.namespace);
        match answer.tag_name().name() {
            name if name.strip_suffix("Response") == Some(method) => Ok(()),
            "Fault" if fault_in(answer).starts_with("fault 8005") => {
                Err(Error::Busy(format!("The ACS wants the {method} again.")))
            }
            "Fault" => Err(Error::Failed(format!("The ACS answered the {method} with {}.", fault_in(answer)))),
            other => Err(Error::Failed(format!("The ACS answered the {method} with a {other}."))),
        }
    }

    async fn post(&mut self, body: &str) -> Result<String> {
        let headers = [("Content-Type", "text/xml; charset=\"utf-8\""), ("SOAPAction", "")];
        let headers = if body.is_empty() { &[][..] } else { &headers };
        for _ in 0..=MOST_REDIRECTS {
            let exchange = async {
                let (head, body) = self.caller.send(Method::POST, &self.url, headers, body).await?.into_parts();
                Ok::<_, Error>((head, web::text_of(&self.url, body).await?))
            };
            let (head, text) =
                timeout(TIMEOUT, exchange).await.map_err(|late| web::unreachable(&self.url, &late))??;
            let location = head.headers.get(LOCATION).and_then(|it| self.url.join(it.to_str().ok()?).ok());
            let status = head.status;
            let refusal = || format!("The ACS answered {status}. {}", web::excerpt(&text)).trim().to_owned();
            match location {
                Some(next) if status.is_redirection() && matches!(next.scheme(), "http" | "https") => self.url = next,
                _ if status.is_success() || text.contains("Envelope") && status.as_u16() == 500 => return Ok(text),
                _ if [StatusCode::UNAUTHORIZED, StatusCode::FORBIDDEN].contains(&status) => {
                    return Err(Error::LoginRefused);
                }
                _ if status == StatusCode::BAD_REQUEST => return Err(Error::Busy(refusal())),
                _ => return Err(Error::Failed(refusal())),
            }
        }
        Err(Error::Failed(format!("The ACS redirected the device more than {MOST_REDIRECTS} times.")))
    }
}

impl Settings {
    /// What such a device would answer to one message of an ACS, straight after a factory reset.
    pub fn reply_to(self, message: &str) -> Result<String> {
        let namespace = self.version.namespace();
        reply(&mut State::new(self.into(), String::new()), namespace, message)
    }
}

fn reply(state: &mut State, namespace: &str, incoming: &str) -> Result<String> {
    let document = parse(incoming)?;
    let request = message_in(&document)?;
    if request.tag_name().name() == "Fault" {
        return Err(Error::Failed(format!("The ACS ended the session with {}.", fault_in(request))));
    }
    let id = xml::child(document.root_element(), "Header").and_then(|header| xml::child(header, "ID"));
    let answer = rpc::answer(state, request);
    Ok(soap::envelope(namespace, id.map(|id| id.text().unwrap_or_default()), "", &answer))
}

fn not_cwmp(text: &str) -> Error {
    Error::Failed(format!("The ACS's address does not speak CWMP. It answered “{}”.", web::excerpt(text)))
}

fn parse(text: &str) -> Result<Document<'_>> {
    xml::parse(text.trim_start()).map_err(|_| not_cwmp(text))
}

fn message_in<'a, 'i>(document: &'a Document<'i>) -> Result<Node<'a, 'i>> {
    let body = xml::child(document.root_element(), "Body");
    body.and_then(|body| xml::elements(body).next()).ok_or_else(|| not_cwmp(document.input_text()))
}

fn fault_in(fault: Node) -> String {
    let detail = xml::child(fault, "detail").and_then(|detail| xml::child(detail, "Fault")).unwrap_or(fault);
    format!(
        "fault {} ({})",
        xml::text_at(detail, "FaultCode").trim(),
        web::excerpt(xml::text_at(detail, "FaultString"))
    )
}
