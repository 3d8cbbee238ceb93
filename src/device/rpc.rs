//! Answers what an ACS asks.

use std::time::Duration;

use roxmltree::Node;

use super::soap::{self, around, array, element, elements};
use super::state::{Deferred, Request, State};
use super::transfer::Transfer;
use super::tree::{self, UNKNOWN_TIME};
use super::xml::{self, text_at};
use super::{Fault, Kind, Parameter};

const METHODS: [&str; 13] = [
    "GetRPCMethods",
    "GetParameterNames",
    "GetParameterValues",
    "SetParameterValues",
    "GetParameterAttributes",
    "SetParameterAttributes",
    "AddObject",
    "DeleteObject",
    "Reboot",
    "FactoryReset",
    "Download",
    "Upload",
    "ScheduleInform",
];
const MOST_REQUESTS_KEPT: usize = 50_000;
const MOST_DEFERRED: usize = 64;

type Answer = Result<String, Fault>;

struct Call<'a, 'i> {
    state: &'a mut State,
    request: Node<'a, 'i>,
    arguments: Vec<(String, String)>,
    /// The parameters that a SetParameterValues could not set.
    refused: Vec<(String, Fault)>,
}

/// The body of the answer or of the fault.
pub fn answer<'a>(state: &'a mut State, request: Node<'a, '_>) -> String {
    let method = request.tag_name().name();
    let mut call = Call { state, request, arguments: Vec::new(), refused: Vec::new() };
    let answer = call.carry_out(method);
    let Call { state, arguments, refused, .. } = call;
    if state.settings.keeps_requests && state.requests.len() < MOST_REQUESTS_KEPT {
        let fault = refused.first().map(|(_, fault)| fault).or(answer.as_ref().err()).cloned();
        state.requests.push(Request { method: method.to_owned(), arguments, fault });
    }
    match answer {
        Ok(inner) => around(&format!("cwmp:{method}Response"), &inner),
        Err(fault) => soap::fault(&fault, &refused),
    }
}

fn invalid(reason: &str) -> Fault {
    Fault::new(Fault::INVALID_ARGUMENTS, reason)
}

fn flag(node: Node, name: &str) -> Result<bool, Fault> {
    let spelled = Kind::Boolean.spell(text_at(node, name));
    spelled.map(|it| it == "true").ok_or_else(|| invalid(&format!("`{name}` is not a boolean")))
}

fn items<'a, 'i>(node: Node<'a, 'i>, list: &str) -> impl Iterator<Item = Node<'a, 'i>> + use<'a, 'i> {
    xml::child(node, list).into_iter().flat_map(xml::elements)
}

/// The parameters at or below a path.
fn parameters_at<'a>(state: &'a State, path: &str) -> Result<Vec<Parameter<'a>>, Fault> {
    let found: Vec<_> = state.tree.under(path).collect();
    if found.is_empty() {
        Err(Fault::lacking(path))
    } else {
        Ok(found.into_iter().filter(|it| !it.is_object()).collect())
    }
}

impl<'a> Call<'a, '_> {
    fn carry_out(&mut self, method: &str) -> Answer {
        match method {
            "GetRPCMethods" => Ok(array("MethodList", "xsd:string", METHODS.map(str::to_owned))),
            "GetParameterNames" => self.get_names(),
            "GetParameterValues" => Ok(soap::values(self.named()?.1)),
            "SetParameterValues" => self.set_values(),
            "GetParameterAttributes" => self.get_attributes(),
            "SetParameterAttributes" => self.set_attributes(),
            "AddObject" | "DeleteObject" => self.change_rows(method == "AddObject"),
            "Reboot" => self.defer(Deferred::Reboot(Some(self.text("CommandKey").to_owned()))),
            "FactoryReset" => self.defer(Deferred::FactoryReset),
            "Download" | "Upload" => {
                self.arguments.push((self.text("FileType").to_owned(), self.text("TargetFileName").to_owned()));
                self.defer(Deferred::Transfer(Transfer::read(self.request, self.delay()?)?))?;
                Ok(elements(&[("Status", "1"), ("StartTime", UNKNOWN_TIME), ("CompleteTime", UNKNOWN_TIME)]))
            }
            "ScheduleInform" if self.delay()?.is_zero() => Err(invalid("`DelaySeconds` must be above 0")),
            "ScheduleInform" => self.defer(Deferred::Inform(self.delay()?, self.text("CommandKey").to_owned())),
            _ => Err(Fault::new(Fault::METHOD_NOT_SUPPORTED, "the method is not supported")),
        }
    }

    fn text(&self, name: &str) -> &'a str {
        text_at(self.request, name).trim()
    }

    fn delay(&self) -> Result<Duration, Fault> {
        let seconds = Some(self.text("DelaySeconds")).filter(|it| !it.is_empty()).map_or(Ok(0), str::parse::<u32>);
        seconds.map(|it| Duration::from_secs(it.into())).map_err(|_| invalid("`DelaySeconds` is not a number"))
    }

    fn defer(&mut self, work: Deferred) -> Answer {
        if self.state.deferred.len() >= MOST_DEFERRED {
            return Err(Fault::new(Fault::RESOURCES_EXCEEDED, "too much is waiting for the end of this session"));
        }
        self.state.deferred.push(work);
        Ok(String::new())
    }

    fn get_names(&mut self) -> Answer {
        let (path, is_next_level) = (self.text("ParameterPath"), flag(self.request, "NextLevel")?);
        self.arguments.push((path.to_owned(), String::new()));
        parameters_at(self.state, path)?;
        if is_next_level && !path.is_empty() && !path.ends_with('.') {
            return Err(invalid("a parameter has no next level"));
        }
        let is_wanted = |it: &Parameter| !is_next_level || tree::parent(it.path).unwrap_or_default() == path;
        let info = |it: Parameter| elements(&[("Name", it.path), ("Writable", if it.writable { "1" } else { "0" })]);
        Ok(array("ParameterList", "cwmp:ParameterInfoStruct", self.state.tree.under(path).filter(is_wanted).map(info)))
    }

    /// What `ParameterNames` comes to.
    fn named(&mut self) -> Result<(&State, Vec<Parameter<'_>>), Fault> {
        let mut paths: Vec<&str> =
            items(self.request, "ParameterNames").map(|it| it.text().unwrap_or("").trim()).collect();
        let mut seen = std::collections::HashSet::new();
        paths.retain(|path| seen.insert(*path));
        self.arguments.extend(paths.iter().map(|path| ((*path).to_owned(), String::new())));
        let state = &*self.state;
        let found = paths.iter().map(|path| parameters_at(state, path)).collect::<Result<Vec<_>, _>>()?;
        Ok((state, found.concat()))
    }

    /// Sets all or none.
    fn set_values(&mut self) -> Answer {
        for pair in items(self.request, "ParameterList") {
            let (path, value) = (text_at(pair, "Name").trim(), text_at(pair, "Value"));
            if self.arguments.iter().any(|(earlier, _)| earlier == path) {
                return Err(invalid(&format!("`{path}` is there twice")));
            }
            let declared = xml::child(pair, "Value").and_then(|it| xml::attribute(it, "type")).and_then(Kind::named);
            let fault = match self.state.tree.get(path).filter(|it| !it.is_object()) {
                None => Some(Fault::lacking(path)),
                Some(it) if !it.writable => Some(Fault::new(Fault::NOT_WRITABLE, format!("`{path}` is read-only"))),
                Some(_) if path.ends_with(".DiagnosticsState") && !["Requested", "Canceled"].contains(&value) => {
                    Some(Fault::new(Fault::INVALID_VALUE, "a diagnostic can only be `Requested` or `Canceled`"))
                }
                Some(it) => tree::spelled(path, it.kind, value).err().map(|fault| match declared {
                    Some(declared) if declared != it.kind => Fault { code: Fault::INVALID_TYPE, ..fault },
                    _ => fault,
                }),
            };
            self.refused.extend(fault.map(|fault| (path.to_owned(), fault)));
            self.arguments.push((path.to_owned(), value.to_owned()));
        }
        if !self.refused.is_empty() {
            return Err(invalid("invalid arguments"));
        }
        for (path, value) in &self.arguments {
            let is_cancel = path.ends_with(".DiagnosticsState") && value == "Canceled";
            self.state.tree.set(path, if is_cancel { "None" } else { value })?;
            self.state.changed.remove(path);
            self.state.start_diagnostic_at(path);
        }
        Ok(self.applied())
    }

    fn applied(&mut self) -> String {
        self.state.store("ManagementServer.ParameterKey", self.text("ParameterKey"), false);
        element("Status", "0")
    }

    fn get_attributes(&mut self) -> Answer {
        let (state, parameters) = self.named()?;
        let described = parameters.into_iter().map(|it| {
            let attributes = state.attributes_of(it.path);
            let access = attributes.access_list.iter().map(|entity| xml::escape(entity).into_owned());
            elements(&[("Name", it.path), ("Notification", &attributes.notification.to_string())])
                + &array("AccessList", "xsd:string", access)
        });
        Ok(array("ParameterList", "cwmp:ParameterAttributeStruct", described))
    }

    fn set_attributes(&mut self) -> Answer {
        let mut changes = Vec::new();
        for item in items(self.request, "ParameterList") {
            let path = text_at(item, "Name").trim();
            let notification =
                match (flag(item, "NotificationChange")?, text_at(item, "Notification").trim().parse::<u8>()) {
                    (false, _) => None,
                    (true, Ok(level @ 0..=2)) => Some(level),
                    (true, Ok(3..=6)) => {
                        return Err(Fault::new(Fault::NOTIFICATION_REJECTED, "no lightweight notifications"));
                    }
                    (true, _) => return Err(invalid("`Notification` is not a number from 0 to 6")),
                };
            let entities =
                || items(item, "AccessList").map(|it| it.text().unwrap_or("").to_owned()).collect::<Vec<_>>();
            let access_list = (flag(item, "AccessListChange") == Ok(true)).then(entities);
            let words =
                notification.map(|it| format!("Notification {it} {}", ["Off", "Passive", "Active"][usize::from(it)]));
            let words = words.into_iter().chain(access_list.iter().map(|it| format!("AccessList {}", it.join(" "))));
            self.arguments.push((path.to_owned(), words.collect::<Vec<_>>().join(", ")));
            let paths = parameters_at(self.state, path)?.into_iter().map(|it| it.path.to_owned());
            changes.extend(paths.map(|path| (path, notification, access_list.clone())));
        }
        for (path, notification, access_list) in changes {
            let mut attributes = self.state.attributes_of(&path);
            attributes.notification = notification.unwrap_or(attributes.notification);
            attributes.access_list = access_list.unwrap_or(attributes.access_list);
            self.state.changed.remove(&path);
            self.state.attributes.insert(path, attributes);
        }
        Ok(String::new())
    }

    fn change_rows(&mut self, adds: bool) -> Answer {
        let path = self.text("ObjectName");
        self.arguments.push((path.to_owned(), String::new()));
        let tree = &mut self.state.tree;
        let is_of_kind = if adds { tree.is_table(path) } else { tree::is_row(path) };
        let object = tree.get(path).filter(|_| is_of_kind).ok_or_else(|| Fault::lacking(path))?;
        if !object.writable {
            return Err(Fault::new(Fault::INVALID_NAME, format!("only the device changes the rows at `{path}`")));
        }
        if adds {
            let number = tree.add_blank_instance(path)?.to_string();
            return Ok(element("InstanceNumber", &number) + &self.applied());
        }
        tree.delete_object(path)?;
        self.state.attributes.retain(|parameter, _| !parameter.starts_with(path));
        Ok(self.applied())
    }
}
