//! Some actions and what is expected of them, and which result belongs to which action.

use super::line::{Item, Line, Marker, is_instruction, items};
use super::ui_steps;
use crate::formats::draft::{self, Draft};
use crate::formats::role::Role;

#[derive(Default)]
pub struct Group {
    /// What a `Step N` heading says.
    pub name: Option<Item>,
    pub actions: Vec<Line>,
    pub waits: Vec<Line>,
    pub data: Vec<Line>,
    pub expected: Vec<Line>,
    /// The results stand inside the last action's item.
    pub expects_of_last: bool,
    /// However many lines its action has.
    pub is_one_step: bool,
}

impl Group {
    pub fn add_to(mut self, case: &mut Draft) {
        let mut actions = items(&self.actions);
        actions.retain(|action| action.text.contains(char::is_alphanumeric));
        // What stands above step 1 introduces the list, unless it is something to do.
        let lead = actions.iter().take_while(|it| it.marker.is_none() && !is_instruction(&it.text)).count();
        if actions.get(lead).is_some_and(|first| first.marker == Some(Marker::Number(1))) {
            actions.drain(..lead).for_each(|it| case.put(Role::Description, "", &it.text, it.line));
        }
        if actions.is_empty() {
            actions.extend(self.name.take().filter(|name| !name.text.is_empty()));
        }
        if self.is_one_step && actions.len() > 1 {
            actions = vec![Item { text: joined(&actions), ..actions.swap_remove(0) }];
        }
        let (expected, data) = (items(&self.expected), items(&self.data));
        let expects_of_last = self.expects_of_last || is_gherkin(&actions);
        let mut results = spread(&expected, &actions).filter(|_| !expects_of_last);
        let own_data = spread(&data, &actions).or_else(|| (actions.len() == 1).then(|| vec![joined(&data)]));
        if let Some(first) = data.first().filter(|_| own_data.is_none()) {
            draft::keep(&mut case.keys, "Test data", &joined(&data), first.line);
        }
        let (first_step, has_keywords, mut is_then) = (case.steps.len(), is_gherkin(&actions), false);
        for (at, action) in actions.iter().enumerate() {
            is_then =
                has_keywords && (starts_with(action, &["Then"]) || is_then && !starts_with(action, &["Given", "When"]));
            if is_then {
                case.expect(&action.text, action.line);
            } else {
                let expected = results.as_mut().map(|results| std::mem::take(&mut results[at])).unwrap_or_default();
                let data = own_data.as_ref().map_or("", |data| &data[at]);
                case.steps.push(draft::step(&action.text, &expected, data, action.line));
            }
        }
        if let Some((name, step)) = self.name.filter(|name| !name.text.is_empty()).zip(case.steps.get_mut(first_step)) {
            step.set_after(&[], "name", draft::text_at(name.text, name.line));
        }
        if let Some(first) = expected.first().filter(|_| results.is_none()) {
            case.expect(&joined(&expected), first.line);
        }
        for wait in items(&self.waits) {
            ui_steps::add_wait(case, &wait);
        }
    }
}

/// A text for each action, where the numbers or the count say which is whose.
/// Results 1 and 2 of four actions are a list of their own, and do not belong to the first two.
fn spread(texts: &[Item], actions: &[Item]) -> Option<Vec<String>> {
    if texts.len() == actions.len() && texts.iter().all(|text| text.marker != Some(Marker::Bullet)) {
        return Some(texts.iter().map(|text| text.text.clone()).collect());
    }
    let numbers: Vec<u32> = texts.iter().map(|text| Marker::number(text.marker)).collect::<Option<_>>()?;
    if numbers.iter().copied().eq(1..=numbers.len() as u32) || !numbers.is_sorted_by(|a, b| a < b) {
        return None;
    }
    let mut spread = vec![String::new(); actions.len()];
    for text in texts {
        spread[actions.iter().position(|action| action.marker == text.marker)?] = text.text.clone();
    }
    Some(spread)
}

fn joined(items: &[Item]) -> String {
    items.iter().map(|item| item.text.as_str()).filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n")
}

fn is_gherkin(actions: &[Item]) -> bool {
    actions.first().is_some_and(|first| starts_with(first, &["Given", "When"]))
}

fn starts_with(item: &Item, keywords: &[&str]) -> bool {
    let word = item.text.split(' ').next().unwrap_or_default().trim_matches(['*', '_', ':']);
    keywords.iter().any(|keyword| keyword.eq_ignore_ascii_case(word))
}
