//! What a finished deletion destroys, and the change that would keep it.

use serde_json::Value;

use super::taken::{Search, Taken};
use super::{Edit, Graph, Hold, RuleSet, Step};
use crate::model::{Obj, ObjectId};
use crate::read::Reader;

#[derive(Clone)]
pub struct Loss {
    /// The object whose going destroys it.
    pub object: ObjectId,
    /// Reads well after the object's name and a colon.
    pub what: String,
    /// As Kubernetes writes a quantity.
    pub size: Option<String>,
    /// Otherwise it can be made again, so only `rescue` speaks of it.
    pub is_data: bool,
    pub protection: Option<Protection>,
    /// The finalizers whose controller does the destroying. Without them, it stays.
    pub done_by: Vec<(ObjectId, Hold)>,
    /// Its object, what takes that, and so on.
    pub taken_by: Vec<ObjectId>,
    /// The outermost target that leads to it.
    pub root: Option<ObjectId>,
}

#[derive(Clone)]
pub enum Protection {
    Set(Box<Setting>),
    /// Saving every object of this type keeps it.
    Save(String),
}

/// A field that tells a controller to leave the real thing alone.
#[derive(Clone)]
pub struct Setting {
    pub id: ObjectId,
    /// `None` where it could not be read, so that only someone else can make the change.
    pub object: Option<Obj>,
    /// As people write it.
    pub field: String,
    pub pointer: String,
    pub value: Value,
    /// JSON Pointers to the values that tie the object to what is being deleted.
    pub relies_on: &'static [&'static str],
}

impl Setting {
    /// To be followed by the object's name.
    pub fn verb(&self) -> String {
        let value = self.value.as_str().map_or_else(|| self.value.to_string(), str::to_owned);
        format!("Set {} to {value} on", self.field)
    }

    /// Always an edit of one field, so it can neither delete an object nor release one.
    pub fn step(&self) -> Option<Step> {
        let edit = Edit::set(&self.pointer, self.value.clone());
        Some(Step::change(self.object.as_ref()?, &self.verb(), self.relies_on, vec![edit]))
    }

    pub fn merge_patch(&self) -> Value {
        let pointer = json_patch::jsonptr::Pointer::parse(&self.pointer);
        let keys = pointer.iter().flat_map(|it| it.tokens()).collect::<Vec<_>>();
        keys.iter()
            .rev()
            .fold(self.value.clone(), |inner, key| serde_json::json!({key.decoded(): inner}))
    }
}

impl Loss {
    pub fn new(object: &ObjectId, what: impl AsRef<str>) -> Self {
        Self {
            object: object.clone(),
            what: crate::text::excerpt(what.as_ref()),
            size: None,
            is_data: true,
            protection: None,
            done_by: Vec::new(),
            taken_by: Vec::new(),
            root: None,
        }
    }

    pub fn setting(&self) -> Option<&Setting> {
        match &self.protection {
            Some(Protection::Set(setting)) => Some(setting),
            _ => None,
        }
    }

    /// Whether this step keeps it, by its own switch or by skipping the cleanup.
    pub fn is_spared_by(&self, step: &Step) -> bool {
        self.done_by.iter().any(|(id, hold)| {
            *id == step.object.id
                && match &step.action {
                    super::Action::Release(released) => released == hold,
                    _ => !step.leftovers.is_empty(),
                }
        })
    }

    /// Each once: a claim and its volume lead to the same one.
    pub fn of_all(read: &Reader, taken: &Taken, rules: &dyn RuleSet) -> Vec<Self> {
        let mut guarded = std::collections::HashSet::new();
        let mut losses: Vec<_> =
            taken.objects().flat_map(|it| rules.losses(read, it, taken)).collect();
        losses.retain(|loss| {
            loss.setting().is_none_or(|it| guarded.insert((it.id.clone(), it.pointer.clone())))
        });
        losses
    }
}

impl Graph {
    /// An inferred wait may be for something that only uses the object, and stays.
    pub fn going(&self) -> impl Iterator<Item = &Obj> {
        let goes = |node: &&super::Node| {
            !node.has_gone && (node.object.is_deleting() || !node.is_inferred)
        };
        self.nodes.iter().filter(goes).map(|node| &node.object)
    }

    /// The data that is destroyed once all of it has gone, with the objects that were `named`.
    pub(super) fn data_lost(&self, read: &Reader, named: &[Obj], rules: &dyn RuleSet) -> Vec<Loss> {
        let taken = Taken::by(read, self.going().chain(named).cloned(), Search::Data).naming(named);
        let mut losses = Loss::of_all(read, &taken, rules);
        losses.retain(|loss| loss.is_data);
        for loss in &mut losses {
            let above = taken.above(&loss.object).map(|(it, _)| it.id.clone());
            loss.taken_by = [loss.object.clone()].into_iter().chain(above).collect();
            let root = loss.taken_by.iter().find_map(|id| self.nodes[self.index_of(id)?].root);
            loss.root = root.map(|root| self.nodes[root].object.id.clone());
        }
        losses
    }
}
