//! The `emulator_setup` block of a form.

use super::extra::{self, Extra};
use super::{as_line, lines_of, lookup, one_a_line, relisted};
use crate::case::{EmulatorSetup, Node, Problem, Procedure, Value};

const TEXTS: [&str; 4] = ["protocol", "device_serial", "tree_file", "wifi_client_limit"];
const DELETED: &str = "delete_objects";
const MAPS: [&str; 2] = ["parameters", "instance_limits"];
const LISTS: [EntryKeys; 2] = [
    EntryKeys { list: "ui_preconditions", head: "action", rows: "params" },
    EntryKeys { list: "phases", head: "name", rows: "parameters" },
];

#[derive(Debug, Clone, Default, PartialEq)]
pub struct EmulatorForm {
    /// The case has the block.
    pub is_own: bool,
    fields: Vec<(String, String)>,
    pub parameters: Vec<Extra>,
    pub limits: Vec<Extra>,
    pub preconditions: Vec<EntryForm>,
    pub phases: Vec<EntryForm>,
    pub extras: Vec<Extra>,
}

/// A precondition with its action and arguments, or a phase with its name and parameters.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct EntryForm {
    /// Which entry of the opened case this one began as.
    pub origin: Option<usize>,
    pub head: String,
    pub rows: Vec<Extra>,
    pub extras: Vec<Extra>,
}

struct EntryKeys {
    list: &'static str,
    head: &'static str,
    rows: &'static str,
}

/// False for a block of a shape that the inputs could not keep. It is then shown as YAML, like an unknown key.
pub(super) fn can_show(document: &Node) -> bool {
    let is_text = |node: &Node| node.as_text().is_some();
    let is_map = |node: &Node| node.is_map() || *node == Node::list([]);
    let fits = |parent: &Node, key, shape: &dyn Fn(&Node) -> bool| {
        parent.get(key).is_none_or(|it| it.is_absent() || shape(it))
    };
    fits(document, EmulatorSetup::KEY, &|block| {
        let is_entry = |it: &Node, keys: &EntryKeys| {
            !it.is_list() && fits(it, keys.head, &is_text) && fits(it, keys.rows, &is_map)
        };
        block.is_map()
            && TEXTS.iter().all(|key| fits(block, key, &is_text))
            && MAPS.iter().all(|key| fits(block, key, &is_map))
            && fits(block, DELETED, &Node::is_list)
            && LISTS.iter().all(|keys| {
                fits(block, keys.list, &|list| list.is_list() && list.items().iter().all(|it| is_entry(it, keys)))
            })
    })
}

fn has_input(key: &str) -> bool {
    TEXTS.contains(&key) || key == DELETED || MAPS.contains(&key) || LISTS.iter().any(|keys| keys.list == key)
}

impl EmulatorForm {
    pub fn of(document: &Node) -> Option<Self> {
        let Some(block) = document.get(EmulatorSetup::KEY).filter(|block| !block.is_absent()) else {
            return Some(Self::default());
        };
        let texts = TEXTS.iter().map(|key| (*key, shown(block, key)));
        let fields = texts.chain([(DELETED, block.get(DELETED).map(one_a_line).unwrap_or_default())]);
        let [parameters, limits] = MAPS.map(|key| rows_at(block, key));
        let [preconditions, phases] = LISTS.each_ref().map(|keys| {
            items_at(block, keys.list)
                .iter()
                .enumerate()
                .map(|(at, entry)| EntryForm::of(entry, keys, Some(at)))
                .collect()
        });
        can_show(document).then(|| Self {
            is_own: true,
            fields: fields.map(|(key, text)| (key.to_owned(), text)).collect(),
            parameters,
            limits,
            preconditions,
            phases,
            extras: extra::shown(block, has_input),
        })
    }

    /// `name` follows `emulator.`. A list's own name starts an entry, which owns the `list.…` inputs after it.
    pub(super) fn take_input(&mut self, name: &str, value: String) {
        let (part, rest) = name.split_once('.').unwrap_or((name, ""));
        let row_input = rest.strip_prefix("extra.").unwrap_or(rest);
        match part {
            "own" => self.is_own = value == "true",
            "parameters" => extra::take_input(&mut self.parameters, row_input, value),
            "instance_limits" => extra::take_input(&mut self.limits, row_input, value),
            "ui_preconditions" => EntryForm::take_input(&mut self.preconditions, rest, value),
            "phases" => EntryForm::take_input(&mut self.phases, rest, value),
            "extra" => extra::take_input(&mut self.extras, rest, value),
            _ => self.fields.push((name.to_owned(), value)),
        }
    }

    pub fn field(&self, key: &str) -> &str {
        lookup(&self.fields, key).unwrap_or_default()
    }

    /// This form with the content of `document`'s block, which has the same preconditions and phases in their order.
    pub fn refilled(&self, document: &Node) -> Option<Self> {
        let mut new = Self::of(document)?;
        let old = self.preconditions.iter().chain(&self.phases);
        new.preconditions.iter_mut().chain(&mut new.phases).zip(old).for_each(|(new, old)| new.origin = old.origin);
        Some(new)
    }

    pub(super) fn apply(&self, base: &Node, document: &mut Node) -> Result<(), Problem> {
        let old = base.get(EmulatorSetup::KEY).filter(|block| !block.is_absent());
        match (self.is_own, old) {
            _ if !can_show(base) => {}
            (false, None) => {}
            (false, Some(_)) => drop(document.remove(EmulatorSetup::KEY)),
            (true, old) => {
                let block =
                    self.block(old.unwrap_or(&Node::empty_map())).map_err(|it| it.at_key(EmulatorSetup::KEY))?;
                let earlier = document.entries().iter().map(|(key, _)| key.clone()).take_while(|key| key != "steps");
                let earlier: Vec<String> = earlier.collect();
                document.set_after(&earlier.iter().map(String::as_str).collect::<Vec<_>>(), EmulatorSetup::KEY, block);
            }
        }
        Ok(())
    }

    fn block(&self, old: &Node) -> Result<Node, Problem> {
        let mut block = old.clone();
        extra::apply(&self.extras, &mut block, has_input)?;
        TEXTS.iter().for_each(|key| set_text(&mut block, key, self.field(key)));
        for (key, rows) in MAPS.into_iter().zip([&self.parameters, &self.limits]) {
            set_rows(&mut block, key, rows)?;
        }
        let deleted = relisted(old.get(DELETED), lines_of(self.field(DELETED)));
        set_items(&mut block, DELETED, deleted.items().to_vec());
        for (keys, forms) in LISTS.iter().zip([&self.preconditions, &self.phases]) {
            let entries =
                forms.iter().map(|form| form.apply(form.origin.and_then(|at| items_at(old, keys.list).get(at)), keys));
            set_items(&mut block, keys.list, entries.collect::<Result<_, _>>()?);
        }
        Ok(block)
    }
}

impl EntryForm {
    fn of(entry: &Node, keys: &EntryKeys, origin: Option<usize>) -> Self {
        let entry = keys.as_map(entry);
        let extras = extra::shown(&entry, |key| keys.has_input(key));
        Self { origin, head: shown(&entry, keys.head), rows: rows_at(&entry, keys.rows), extras }
    }

    fn take_input(entries: &mut Vec<Self>, name: &str, value: String) {
        match (name.split_once("extra."), entries.last_mut()) {
            _ if name.is_empty() => entries.push(Self { origin: value.parse().ok(), ..Self::default() }),
            (Some(("rows.", name)), Some(entry)) => extra::take_input(&mut entry.rows, name, value),
            (Some((_, name)), Some(entry)) => extra::take_input(&mut entry.extras, name, value),
            (None, Some(entry)) => entry.head = value,
            (_, None) => {}
        }
    }

    /// Leaves out the rows that nothing was typed into, and adds one for each parameter that the action needs or takes.
    pub fn offer(&mut self, procedure: &Procedure) {
        self.rows.retain(|row| !row.is_blank());
        for parameter in &procedure.parameters {
            if self.rows.iter().chain(&self.extras).all(|row| row.key != parameter.name) {
                self.rows.push(Extra { key: parameter.name.clone(), ..Extra::default() });
            }
        }
    }

    fn apply(&self, base: Option<&Node>, keys: &EntryKeys) -> Result<Node, Problem> {
        let original = base.map_or_else(Node::empty_map, |base| keys.as_map(base));
        let mut entry = original.clone();
        extra::apply(&self.extras, &mut entry, |key| keys.has_input(key))?;
        set_text(&mut entry, keys.head, &self.head);
        set_rows(&mut entry, keys.rows, &self.rows)?;
        Ok(base.filter(|_| entry == original).cloned().unwrap_or(entry))
    }
}

impl EntryKeys {
    fn has_input(&self, key: &str) -> bool {
        key == self.head || key == self.rows
    }

    /// An entry that is only a word is its head.
    fn as_map(&self, entry: &Node) -> Node {
        match entry.is_map() {
            true => entry.clone(),
            false => Node { value: Value::Map(vec![(self.head.to_owned(), entry.clone())]), line: entry.line },
        }
    }
}

fn shown(parent: &Node, key: &str) -> String {
    parent.get(key).filter(|node| !node.is_absent()).map(as_line).unwrap_or_default()
}

fn rows_at(parent: &Node, key: &str) -> Vec<Extra> {
    parent.get(key).map(|map| extra::shown(map, |_| false)).unwrap_or_default()
}

fn items_at<'a>(parent: &'a Node, key: &str) -> &'a [Node] {
    parent.get(key).map_or(&[], Node::items)
}

fn set_text(parent: &mut Node, key: &str, typed: &str) {
    match typed.trim() {
        typed if typed == shown(parent, key) => {}
        "" => drop(parent.remove(key)),
        typed if key == "wifi_client_limit" => parent.set(key, Value::unquoted(typed).into()),
        typed => parent.set(key, Node::text(typed)),
    }
}

/// A map or a list that was empty already stays as it is written; one that has been emptied goes.
fn set_rows(parent: &mut Node, key: &str, rows: &[Extra]) -> Result<(), Problem> {
    let mut map = parent.get(key).cloned().unwrap_or_default();
    let was_empty = map.entries().is_empty();
    extra::apply(rows, &mut map, |_| false)?;
    match map.entries() {
        [] if was_empty => {}
        [] => drop(parent.remove(key)),
        _ => parent.set(key, map),
    }
    Ok(())
}

fn set_items(parent: &mut Node, key: &str, items: Vec<Node>) {
    match parent.get_mut(key) {
        Some(old) if !items.is_empty() => old.value = Value::List(items),
        Some(old) if !old.items().is_empty() => drop(parent.remove(key)),
        None if !items.is_empty() => parent.set(key, Node::list(items)),
        _ => {}
    }
}
