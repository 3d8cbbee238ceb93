//! Writes CWMP's messages.

use chrono::{DateTime, SecondsFormat, Utc};

use super::xml::escape;
use super::{Fault, Parameter};
use crate::words::words;

words! {
    /// Of CWMP.
    Version {
        V1_0 = "1.0",
        V1_1 = "1.1",
        V1_2 = "1.2",
        V1_3 = "1.3",
        V1_4 = "1.4",
    }
}

impl Version {
    /// 1.3 and 1.4 extend the namespace of 1.2.
    pub(super) fn namespace(self) -> &'static str {
        match self {
            Self::V1_0 => "urn:dslforum-org:cwmp-1-0",
            Self::V1_1 => "urn:dslforum-org:cwmp-1-1",
            _ => "urn:dslforum-org:cwmp-1-2",
        }
    }

    pub(super) fn inform_headers(self, timeout_seconds: u64) -> String {
        let timeout = element("cwmp:SessionTimeout", &timeout_seconds.to_string());
        match self {
            Self::V1_4 => timeout + &element("cwmp:SupportedCWMPVersions", "1.0,1.1,1.2,1.3,1.4"),
            Self::V1_3 => timeout,
            _ => String::new(),
        }
    }
}

pub fn envelope(namespace: &str, id: Option<&str>, headers: &str, body: &str) -> String {
    let id =
        id.map(|id| format!("<cwmp:ID soap-env:mustUnderstand=\"1\">{}</cwmp:ID>", escape(id))).unwrap_or_default();
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<soap-env:Envelope \
         xmlns:soap-env=\"http://schemas.xmlsoap.org/soap/envelope/\" \
         xmlns:soap-enc=\"http://schemas.xmlsoap.org/soap/encoding/\" xmlns:xsd=\"http://www.w3.org/2001/XMLSchema\" \
         xmlns:xsi=\"http://www.w3.org/2001/XMLSchema-instance\" xmlns:cwmp=\"{namespace}\">\
         <soap-env:Header>{id}{headers}</soap-env:Header><soap-env:Body>{body}</soap-env:Body></soap-env:Envelope>"
    )
}

/// `inner` is XML already.
pub fn around(name: &str, inner: &str) -> String {
    format!("<{name}>{inner}</{name}>")
}

pub fn element(name: &str, text: &str) -> String {
    around(name, &escape(text))
}

pub fn elements(pairs: &[(&str, &str)]) -> String {
    pairs.iter().map(|(name, text)| element(name, text)).collect()
}

/// `kind` is the items' type, whose local name is also their element's.
pub fn array(name: &str, kind: &str, items: impl IntoIterator<Item = String>) -> String {
    let tag = kind.rsplit(':').next().unwrap_or(kind);
    let items: Vec<String> = items.into_iter().map(|item| around(tag, &item)).collect();
    format!("<{name} soap-enc:arrayType=\"{kind}[{}]\">{}</{name}>", items.len(), items.concat())
}

pub fn values<'a>(parameters: impl IntoIterator<Item = Parameter<'a>>) -> String {
    let pair = |it: Parameter| {
        let value = if it.is_secret() { "" } else { it.value };
        format!("{}<Value xsi:type=\"xsd:{}\">{}</Value>", element("Name", it.path), it.kind, escape(value))
    };
    array("ParameterList", "cwmp:ParameterValueStruct", parameters.into_iter().map(pair))
}

pub fn fault_fields(code: u16, reason: &str) -> String {
    elements(&[("FaultCode", &code.to_string()), ("FaultString", reason)])
}

/// `each` is for the parameters of a SetParameterValues.
pub fn fault(Fault { code, reason }: &Fault, each: &[(String, Fault)]) -> String {
    let of_one = |(path, fault): &(String, Fault)| {
        around("SetParameterValuesFault", &(element("ParameterName", path) + &fault_fields(fault.code, &fault.reason)))
    };
    let side = if matches!(code, 9003 | 9005..=9008) { "Client" } else { "Server" };
    let detail = around("cwmp:Fault", &(fault_fields(*code, reason) + &each.iter().map(of_one).collect::<String>()));
    around(
        "soap-env:Fault",
        &(elements(&[("faultcode", side), ("faultstring", "CWMP fault")]) + &around("detail", &detail)),
    )
}

pub fn time(time: DateTime<Utc>) -> String {
    time.to_rfc3339_opts(SecondsFormat::Micros, true)
}
