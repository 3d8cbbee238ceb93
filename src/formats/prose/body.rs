//! Sorts the lines of one case into its parts, by the labels among them.

use super::group::Group;
use super::label::{self, Label};
use super::line::{self, Item, Join, Line, Marker};
use crate::formats::draft::{Draft, clean};
use crate::formats::role::Role;

#[derive(Default)]
pub struct Body {
    pub draft: Draft,
    /// The part that lines go to, and what it was called. `None` before any label.
    part: Option<(Role, String)>,
    /// The lines of a part that is not about steps.
    held: Vec<Line>,
    /// Lines under no label, which may turn out to be the steps.
    loose: Vec<Line>,
    group: Group,
    /// The label that interrupted the actions, after whose part they go on.
    aside: Option<Line>,
    /// The open part's label had its value beside it.
    is_inline: bool,
    /// It has a label that only a test has.
    pub is_a_test: bool,
}

/// Adds the steps that two or three cells hold.
pub fn add_cells(case: &mut Draft, [action, expected, data]: [&str; 3], line: u32) {
    let mut body = Body { draft: std::mem::take(case), ..Body::default() };
    body.open(Role::Action, "");
    line::of_cell(&clean(action), line).into_iter().for_each(|line| body.add(line));
    body.group.expected.extend(line::of_cell(&clean(expected), line));
    body.group.data.extend(line::of_cell(&clean(data), line));
    *case = body.finish(true);
}

impl Body {
    pub fn new(draft: Draft) -> Self {
        Self { draft, ..Self::default() }
    }

    pub fn role(&self) -> Option<Role> {
        self.part.as_ref().map(|(role, _)| *role)
    }

    pub fn has_steps(&self) -> bool {
        !self.draft.steps.is_empty() || !self.group.actions.is_empty() || self.group.name.is_some()
    }

    fn is_among_steps(&self) -> bool {
        self.aside.is_some() || matches!(self.role(), Some(Role::Action | Role::Expected | Role::Wait))
    }

    /// Starts a part.
    pub fn open(&mut self, role: Role, name: &str) {
        self.store_held();
        match role {
            Role::Action if self.group.name.is_some() && self.group.actions.is_empty() => self.group.is_one_step = true,
            Role::Action if self.has_steps() => self.end_group(),
            Role::Expected if !self.has_steps() => self.take_loose_steps(),
            _ => {}
        }
        self.is_a_test |= matches!(role, Role::Action | Role::Expected);
        (self.part, self.aside, self.is_inline) = (Some((role, name.to_owned())), None, false);
    }

    /// Ends the open part.
    pub fn close(&mut self) {
        self.store_held();
        (self.part, self.aside) = (None, None);
    }

    /// Starts a `Step N`. A heading names the step, and is its action only if nothing else is.
    pub fn open_step(&mut self, title: &str, line: u32, is_heading: bool) {
        self.end_group();
        self.open(Role::Action, "");
        self.group.name =
            Some(Item { line, marker: None, text: if is_heading { title.to_owned() } else { String::new() } });
        if !is_heading && !title.is_empty() {
            self.add_unlabelled(Line { line, marker: Some(Marker::Bullet), text: title.to_owned(), ..Line::default() });
        }
    }

    /// Adds the steps of a table, after those that are there.
    pub fn absorb(&mut self, other: Draft) {
        self.end_group();
        self.is_a_test |= !other.steps.is_empty();
        self.draft.absorb(other);
    }

    pub fn add(&mut self, line: Line) {
        if let Some(title) = label::step_title(&line.text) {
            return self.open_step(title, line.line, false);
        }
        // An item of a list is a label only with a colon or in bold, which spares most steps the look-up.
        let may_be_label = line.marker.is_none() || line.text.contains([':', '：', '*']);
        match may_be_label
            .then(|| Label::of(&line.text))
            .flatten()
            .and_then(|label| Some((self.role_of(&label, &line)?, label)))
        {
            Some((role, label)) => self.add_labelled(role, &label, &line),
            None => {
                if self.aside.as_ref().is_some_and(|aside| self.resumes_actions(aside, &line)) {
                    self.resume_actions();
                } else if self.is_inline
                    && !self.is_among_steps()
                    && line.indent < 2
                    && line.marker.map_or(line.join == Join::Apart, |it| it == Marker::Number(1))
                {
                    self.close();
                }
                self.add_unlabelled(line);
            }
        }
    }

    /// Inside a step, `Title: Fern` is what to type, and not the case's title.
    fn role_of(&self, label: &Label, line: &Line) -> Option<Role> {
        let is_bold = line.text.starts_with("**");
        let Some(meaning) = label.meaning else {
            let is_a_fact =
                if label.value.is_empty() { self.part.is_some() && line.marker.is_none() } else { self.part.is_none() };
            return (is_bold && label.has_colon && is_a_fact && !self.is_among_steps()).then_some(Role::Other);
        };
        let is_inside = line.marker.is_some() || line.indent > 1;
        let fits = match meaning.role {
            Role::StepNumber | Role::CaseDetails | Role::StepDetails | Role::Gherkin => false,
            role if !label.has_colon => is_bold || role.is_passage() && line.marker.is_none(),
            Role::Data if meaning.name == "input" => !self.is_among_steps() || is_bold,
            Role::Expected | Role::Wait
                if matches!(meaning.name, "verify" | "check" | "wait" | "waitfor" | "expect") =>
            {
                Marker::number(line.marker).is_none()
            }
            Role::Action | Role::Expected | Role::Data | Role::Preconditions | Role::Postconditions => true,
            Role::Other if meaning.name == "note" => true,
            _ if self.is_among_steps() => is_bold && line.indent < 2 || !is_inside && line.join == Join::Apart,
            _ => !is_inside || is_bold || self.part.is_none(),
        };
        fits.then_some(meaning.role)
    }

    fn add_labelled(&mut self, role: Role, label: &Label, line: &Line) {
        if !role.is_passage() && !label.value.is_empty() {
            return self.draft.put(role, label.name, label.value.trim_matches('`'), line.line);
        }
        // `Step 1: Sign in` was only the step's name, if an action follows.
        if let ([title], Some(name), Role::Action) = (self.group.actions.as_slice(), &mut self.group.name, role)
            && title.line == name.line
            && self.group.expected.is_empty()
        {
            name.text = self.group.actions.remove(0).text;
        }
        let follows_loose_steps = role == Role::Expected && !self.has_steps() && self.has_numbered_list();
        let interrupts = self.role() == Some(Role::Action) || self.aside.is_some() || follows_loose_steps;
        self.open(role, label.name);
        if role == Role::Expected {
            self.group.expects_of_last |= !label.value.is_empty() && Marker::split(label.value).0.is_none()
                || self.group.actions.first().is_some_and(|first| line.is_deeper_than(first.indent));
        }
        for value in line::of_cell(label.value, line.line) {
            self.add_unlabelled(Line { indent: line.indent, ..value });
        }
        self.is_inline = !label.value.is_empty() && Marker::split(label.value).0.is_none();
        if interrupts && role != Role::Action {
            self.aside = Some(Line { text: label.value.to_owned(), ..line.clone() });
        }
    }

    /// `aside` is the label's line, with only its value as text.
    fn resumes_actions(&self, aside: &Line, line: &Line) -> bool {
        let part = match self.role() {
            Some(Role::Expected) => &self.group.expected,
            Some(Role::Data) => &self.group.data,
            Some(Role::Wait) => &self.group.waits,
            _ => &self.held,
        };
        let Some(previous) = part.last() else { return false };
        if aside.is_deeper_than(line.indent) || aside.marker.is_some() && !line.is_deeper_than(aside.indent) {
            return line.marker.is_some() || line.join == Join::Apart;
        }
        let outer = self.group.actions.first().map_or(line.indent, |first| first.indent);
        let last_action = self.group.actions.iter().rfind(|it| it.marker.is_some() && !it.is_deeper_than(outer));
        let last_marker = last_action.and_then(|action| action.marker);
        match line.marker {
            _ if line.is_deeper_than(outer) => false,
            Some(Marker::Number(number)) => {
                let goes_on_with_part =
                    part.iter().rev().find_map(|it| Marker::number(it.marker)) == number.checked_sub(1);
                !goes_on_with_part
                    && Marker::number(last_marker).map_or(self.group.actions.is_empty(), |last| number > last)
            }
            Some(Marker::Bullet) => !aside.text.is_empty() && last_marker == line.marker && previous.marker.is_none(),
            None => last_marker.is_none() && !aside.text.is_empty() && line::is_instruction(&line.text),
        }
    }

    fn resume_actions(&mut self) {
        self.group.expects_of_last = true;
        self.open(Role::Action, "");
    }

    /// Adds a line to the open part, whatever it says.
    pub fn add_unlabelled(&mut self, line: Line) {
        match self.role() {
            None => self.loose.push(line),
            Some(Role::Action) => match label::split_expected(&line.text) {
                Some((action, expected)) => {
                    self.group.actions.push(Line { text: action.to_owned(), ..line.clone() });
                    let label = Label { name: "", meaning: None, value: expected, has_colon: true };
                    self.add_labelled(Role::Expected, &label, &Line { marker: None, ..line.clone() });
                }
                None => self.group.actions.push(line),
            },
            Some(Role::Expected) => self.group.expected.push(line),
            Some(Role::Wait) => self.group.waits.push(line),
            Some(Role::Data) if self.aside.is_some() || self.has_steps() => self.group.data.push(line),
            Some(_) => self.held.push(line),
        }
    }

    /// A list under no label is the steps of a case that has no others. The rest describes it.
    fn take_loose_steps(&mut self) {
        let loose = std::mem::take(&mut self.loose);
        let first = loose.iter().position(|line| Marker::number(line.marker).is_some());
        let first = first.or_else(|| loose.iter().position(|line| line::is_instruction(&line.text)));
        let first = first.or_else(|| loose.iter().position(|line| line.marker.is_some())).unwrap_or(loose.len());
        self.loose = loose[..first].to_vec();
        self.part = Some((Role::Action, String::new()));
        loose.into_iter().skip(first).for_each(|line| self.add(line));
    }

    pub fn has_numbered_list(&self) -> bool {
        self.loose.iter().any(|line| Marker::number(line.marker).is_some())
    }

    pub fn has_loose_instructions(&self) -> bool {
        let mut items = line::items(&self.loose);
        if items.iter().any(|item| item.marker.is_some()) {
            items.retain(|item| item.marker.is_some());
        }
        let instructions = items.iter().filter(|item| line::is_instruction(&item.text)).count();
        instructions > 1 && 3 * instructions >= 2 * items.len()
    }

    fn end_group(&mut self) {
        std::mem::take(&mut self.group).add_to(&mut self.draft);
    }

    fn store_held(&mut self) {
        let held = std::mem::take(&mut self.held);
        let (Some(first), Some((role, name))) = (held.first(), &self.part) else { return };
        match role {
            Role::Preconditions | Role::Postconditions | Role::Cleanup => {
                self.draft.put_items(*role, line::items(&held))
            }
            Role::Description | Role::Other | Role::Data => self.draft.put(*role, name, &written(&held), first.line),
            _ => held.iter().for_each(|line| self.draft.put(*role, name, &line.text, line.line)),
        }
    }

    /// `is_a_case` tells that even a list without a label or a familiar verb holds steps.
    pub fn finish(mut self, is_a_case: bool) -> Draft {
        self.store_held();
        // Under a heading that is only an id, a line in bold is the title.
        let title = self
            .loose
            .first()
            .and_then(|first| Some((first.text.strip_prefix("**")?.strip_suffix("**")?.to_owned(), first.line)));
        if let Some((title, line)) =
            title.filter(|_| self.draft.get(Role::Id).is_some() && self.draft.get(Role::Title).is_none())
        {
            self.draft.put(Role::Title, "", &title, line);
            self.loose.remove(0);
        }
        if !self.has_steps() && (is_a_case || self.is_a_test) {
            self.take_loose_steps();
            self.store_held();
        }
        self.end_group();
        if let Some(first) = self.loose.first() {
            self.draft.put(Role::Description, "", &written(&self.loose), first.line);
        }
        self.draft
    }
}

fn written(lines: &[Line]) -> String {
    lines.iter().map(Line::written).collect::<Vec<_>>().join("\n")
}
