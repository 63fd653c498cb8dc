//! What a finished deletion destroys, and the change that would keep it.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::taken::Taken;
use super::{Edit, Hold, RuleSet, Step};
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
    /// The data may go as soon as one of these objects has gone, or has been changed.
    pub kept_by: Vec<ObjectId>,
    /// Its object, what takes that, and so on.
    pub taken_by: Vec<ObjectId>,
    /// The outermost target that leads to it.
    pub root: Option<ObjectId>,
    /// It is part of another deletion, which the same fault holds up.
    pub is_elsewhere: bool,
    /// A dead webhook refuses the write that would keep it.
    pub is_switch_barred: bool,
}

#[derive(Clone)]
pub enum Protection {
    Set(Box<Setting>),
    /// Removing this finalizer stops the cascade, and is the project's documented way to do so.
    Release(Obj, Hold),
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

    /// It is always an edit of one field, so it can neither delete an object nor release one.
    fn step(&self) -> Option<Step> {
        Some(Step::change(self.object.as_ref()?, &self.verb(), self.relies_on, vec![self.edit()]))
    }

    pub fn edit(&self) -> Edit {
        Edit::set(&self.pointer, self.value.clone())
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
            kept_by: Vec::new(),
            taken_by: Vec::new(),
            root: None,
            is_elsewhere: false,
            is_switch_barred: false,
        }
    }

    pub fn setting(&self) -> Option<&Setting> {
        match &self.protection {
            Some(Protection::Set(setting)) => Some(setting),
            _ => None,
        }
    }

    /// Returns the write that keeps it, where there is one that the user can make.
    pub fn step(&self) -> Option<Step> {
        match self.protection.as_ref()? {
            Protection::Set(setting) => {
                let own = self.done_by.iter().find(|(id, _)| *id == setting.id);
                Some(setting.step()?.skipping(own.map(|(_, hold)| hold)))
            }
            Protection::Release(object, hold) => Some(Step::release(object, hold.clone())),
            Protection::Save(_) => None,
        }
    }

    /// Returns the only objects on which a step can spare it or let it go.
    pub fn deciders(&self) -> impl Iterator<Item = &ObjectId> {
        self.kept_by.iter().chain(self.done_by.iter().map(|(id, _)| id))
    }

    /// Tells whether this step skips the cleanup that would destroy it.
    pub fn is_spared_by(&self, step: &Step) -> bool {
        let is_skipped =
            |(id, hold): &(ObjectId, Hold)| *id == step.object.id && step.skipped() == Some(hold);
        self.done_by.iter().any(is_skipped)
    }

    /// Tells whether the data goes because of this step, and would stay without it.
    pub fn is_let_go_by(&self, step: &Step) -> bool {
        // A finalizer is removed because its controller does not work, and then it cleans up no dependent either.
        let has_the_same_controller = |(id, hold): &(ObjectId, Hold)| {
            step.removes_finalizer()
                && step.skipped() == Some(hold)
                && id.kind.family() == step.object.id.kind.family()
        };
        self.kept_by.contains(&step.object.id)
            && !self.is_spared_by(step)
            && !self.done_by.iter().any(has_the_same_controller)
    }

    /// Returns each once, although a claim and its volume lead to the same one.
    pub fn of_all(read: &Reader, taken: &Taken, rules: &dyn RuleSet) -> Vec<Self> {
        let mut guarded = HashSet::new();
        let mut losses: Vec<_> =
            taken.objects().flat_map(|it| rules.losses(read, it, taken)).collect();
        losses.retain(|loss| {
            loss.setting().is_none_or(|it| guarded.insert((it.id.clone(), it.pointer.clone())))
        });
        for loss in &mut losses {
            let (keepers, above) = (taken.keepers(&loss.object), taken.above(&loss.object));
            loss.taken_by = [loss.object.clone()]
                .into_iter()
                .chain(above.map(|(it, _)| it.id.clone()))
                .collect();
            loss.kept_by = keepers.objects;
            loss.done_by.extend(keepers.cleanups);
        }
        losses
    }
}

/// The losses by each object that keeps them or whose cleanup does them, since a plan asks for each of its steps.
pub struct LossesByObject<'a>(HashMap<&'a ObjectId, Vec<&'a Loss>>);

impl<'a> LossesByObject<'a> {
    pub fn new(losses: &'a [Loss]) -> Self {
        let mut by_object = HashMap::<_, Vec<_>>::new();
        for loss in losses {
            loss.deciders().for_each(|id| by_object.entry(id).or_default().push(loss));
        }
        Self(by_object)
    }

    pub fn let_go_by(&self, step: &Step) -> impl Iterator<Item = &'a Loss> {
        let of_its_object = self.0.get(&step.object.id).into_iter().flatten().copied();
        of_its_object.filter(|loss| loss.is_let_go_by(step))
    }
}
