//! Derives a case's tree and device settings from its text. It proposes, and writes nothing.

mod advisers;
mod facts;
mod state;

use serde::Deserialize;

pub use advisers::Adviser;
use facts::Fact;
pub use facts::template_for;
use state::State;

use crate::case::credentials::{mask, passwords};
use crate::case::{Case, EmulatorSetup, Node};
use crate::device::Tree;
use crate::formats::{slug, yaml};
use crate::model::Usage;
use crate::project::Project;

const ATTEMPTS: usize = 3;
/// How the name of a generated tree starts. Such a tree is never the start of another.
const GENERATED: &str = "generated-";

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// Regenerate: the tree, parameters, deletions and limits are replaced.
    #[default]
    Setup,
    /// Generate Tree: the state becomes a tree of its own, and the other settings stay.
    Tree,
}

pub struct Generation {
    pub project: Project,
    /// A valid case.
    pub document: Node,
    pub scope: Scope,
    pub adviser: Option<Adviser>,
}

pub struct Proposal {
    /// The case with the new `emulator_setup`.
    pub document: Node,
    /// A tree that it needs: its name and its XML.
    pub tree: Option<(String, String)>,
    /// The tree that the case had, if it can be read, and the one that it would have.
    pub trees: (Tree, Tree),
    /// What could not be made true.
    pub faults: Vec<String>,
    /// The preconditions that neither a rule nor an adviser has looked at.
    pub unread: Vec<String>,
    pub usage: Usage,
}

impl Generation {
    /// `tell` hears what is being done. An error is a whole message.
    pub async fn propose(&self, tell: impl Fn(String)) -> Result<Proposal, String> {
        let case = Case::read(&self.document, "").map_err(|problems| problems[0].to_string())?;
        let (shown, mut usage, mut faults) = (self.without_passwords(), Usage::default(), Vec::new());
        let description = yaml::write(&shown);
        let (name, first) = self.first_tree(&description)?;
        let mut state = State::new(first.clone());
        for attempt in 1..=if self.adviser.is_some() { ATTEMPTS } else { 1 } {
            let (feedback, again) = (std::mem::take(&mut faults), format!(", attempt {attempt} of at most {ATTEMPTS}"));
            state = State::new(first.clone());
            if let Some(Adviser::TreeServer(server, tool)) = &self.adviser {
                tell(format!("Asking the tree server{again}"));
                match advisers::tree_from(server, tool.as_deref(), &description, &feedback).await? {
                    Ok(tree) => state = State::new(tree),
                    Err(fault) => faults.push(fault),
                }
            }
            let of_rules = state.learn_all(facts_of(&case));
            if let Some(Adviser::Model(model)) = &self.adviser {
                tell(format!("Asking the model{again}"));
                faults.extend(advisers::changes_from(model, &mut state, &description, &feedback, &mut usage).await?);
            }
            if advisers::has_scoring(&self.project) {
                tell("Scoring the device".to_owned());
                faults.extend(advisers::objections(&self.project, &shown, &state.device).await?);
            }
            let is_settled = faults.is_empty();
            faults.extend(of_rules);
            if is_settled {
                break;
            }
        }
        let is_unread = |sentence: &&String| self.adviser.is_none() && facts::of(sentence).is_empty();
        let unread = case.preconditions.iter().filter(is_unread).cloned().collect();
        let mut block = self.block().cloned().unwrap_or_default();
        if self.scope == Scope::Setup {
            faults.extend(replace_settings(&mut block, &mut state, &case));
        }
        let new = if self.scope == Scope::Tree { state.device } else { state.base };
        let tree = (new != first || self.scope == Scope::Tree).then(|| as_file(&new, &case));
        block.set("tree_file", Node::text(tree.as_ref().map_or(name, |(name, _)| name)));
        let mut document = self.document.clone();
        document.set(EmulatorSetup::KEY, block);
        let old = Tree::named(&self.project, self.tree_name().unwrap_or(Tree::TEMPLATES[0])).unwrap_or_default();
        Ok(Proposal { document, tree, trees: (old, new), faults, unread, usage })
    }

    fn block(&self) -> Option<&Node> {
        self.document.get(EmulatorSetup::KEY)
    }

    fn tree_name(&self) -> Option<&str> {
        self.block()?.text_at("tree_file").map(str::trim)
    }

    /// A tree that someone has chosen for the case, or else the template that its text asks for.
    fn first_tree(&self, description: &str) -> Result<(&str, Tree), String> {
        let current = self.tree_name().filter(|name| !name.starts_with(GENERATED));
        let protocol = self.block().and_then(|block| block.text_at("protocol")).unwrap_or_default();
        let kpi = self.block().and_then(|block| block.text_at("kpi_type")).or(self.document.text_at("kpi_type"));
        let for_kpi = kpi.map(Tree::template_for).filter(|name| *name != Tree::TEMPLATES[0]);
        let asked = template_for(protocol).or(for_kpi).or(template_for(description));
        let name = current.filter(|name| *name != Tree::TEMPLATES[0]).or(asked).unwrap_or(Tree::TEMPLATES[0]);
        Ok((name, Tree::named(&self.project, name).map_err(|problem| format!("{problem}; {}", problem.fix))?))
    }

    /// The part of the case that others are shown.
    fn without_passwords(&self) -> Node {
        let mut shown = Node::empty_map();
        for key in ["title", "kpi_type", "preconditions", "steps", "postconditions"] {
            self.document.get(key).into_iter().for_each(|node| shown.set(key, node.clone()));
        }
        mask(&mut shown, &passwords(&self.document));
        shown
    }
}

/// A step's path must exist, but its value is the step's to set or to check: a device that had it already would pass.
fn facts_of(case: &Case) -> Vec<Fact> {
    let assumed: Vec<Fact> = case.preconditions.iter().flat_map(|sentence| facts::of(sentence)).collect();
    let texts = case.steps.iter().flat_map(|step| [&step.action, &step.expected]).flatten();
    let named = texts.flat_map(|text| facts::of(text)).filter_map(|fact| match fact {
        Fact::Present(path) | Fact::Value { path, .. } if !has_rows(&path) => Some(Fact::Present(path)),
        _ => None,
    });
    let title = facts::of(&case.header.title).into_iter().filter(|_| assumed.is_empty());
    let title = title.filter(|fact| !matches!(fact, Fact::Value { .. } | Fact::Absent(_))).collect::<Vec<_>>();
    [title, assumed, named.collect()].concat()
}

/// A row that a step names may be one that the case adds.
fn has_rows(path: &str) -> bool {
    path.split('.').any(|name| name.parse::<u32>().is_ok())
}

/// A phase gets the values that its name and its step state, over those that it has.
fn replace_settings(block: &mut Node, state: &mut State, case: &Case) -> Vec<String> {
    block.remove("wifi_client_limit");
    for (key, node) in state.settings() {
        if node.is_absent() { drop(block.remove(key)) } else { block.set(key, node) }
    }
    let mut faults = Vec::new();
    for (phase, number) in block.get_mut("phases").into_iter().flat_map(Node::children_mut).zip(1..) {
        let steps = case.steps.iter().filter(|step| EmulatorSetup::phase_of(step) == Some(number));
        let texts = steps.filter_map(|step| step.action.as_deref()).chain(phase.text_at("name"));
        let sets_values = |fact: &Fact| matches!(fact.turn(), (1 | 2, _));
        let facts: Vec<Fact> = texts.flat_map(facts::of).filter(sets_values).collect();
        state.parameters = Node::default();
        faults.extend(state.learn_all(facts).into_iter().map(|fault| format!("in phase {number}, {fault}")));
        let mut parameters = phase.get("parameters").cloned().unwrap_or_default();
        state.parameters.entries().iter().for_each(|(path, value)| parameters.set(path, value.clone()));
        if !state.parameters.entries().is_empty() {
            phase.set("parameters", parameters);
        }
    }
    faults
}

/// The name follows the content, so no other case's tree is ever replaced.
fn as_file(tree: &Tree, case: &Case) -> (String, String) {
    let (xml, header) = (tree.to_xml(), &case.header);
    let stem: String = slug(if header.id.is_empty() { &header.title } else { &header.id }).chars().take(40).collect();
    (format!("{GENERATED}{stem}-{}.xml", &blake3::hash(xml.as_bytes()).to_hex()[..8]), xml)
}
