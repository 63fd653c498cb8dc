//! A place where the chain of waits really stops, with its evidence and remedies.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Step;
use crate::cluster::ObjectId;
use crate::text;

/// A documented kind of cause. `rules` and the reference page are generated from these.
#[derive(Debug)]
pub struct Rule {
    pub id: &'static str,
    pub title: &'static str,
    pub explanation: &'static str,
    pub remedies: &'static [(Cost, &'static str)],
    pub reference: &'static str,
}

/// What a remedy costs, and so which consent it needs.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Cost {
    /// Evidence shows that nothing is lost.
    None,
    /// Leaves something behind.
    Orphan,
    /// Deletes, evicts or resumes something alive, or changes something shared.
    Disrupt,
    /// Advice. The plugin never does it.
    Manual,
}

impl fmt::Display for Cost {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::None => "none",
            Self::Orphan => "orphan",
            Self::Disrupt => "disrupt",
            Self::Manual => "manual",
        })
    }
}

/// An entry in an object's metadata that keeps it from going.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(tag = "type", content = "name", rename_all = "lowercase")]
pub enum Hold {
    Finalizer(String),
    /// A Cluster API deletion hook, by its annotation.
    Hook(String),
}

impl Hold {
    const HOOK_DOMAIN: &str = ".delete.hook.machine.cluster.x-k8s.io";

    pub fn finalizer(name: &str) -> Self {
        Self::Finalizer(name.to_owned())
    }

    /// The hook that this annotation of a Machine is, if any.
    pub fn hook(annotation: &str) -> Option<Self> {
        let (phase, _) = annotation.split_once(Self::HOOK_DOMAIN)?;
        matches!(phase, "pre-drain" | "pre-terminate").then(|| Self::Hook(annotation.to_owned()))
    }

    pub fn key(&self) -> &str {
        let (Self::Finalizer(key) | Self::Hook(key)) = self;
        key
    }

    /// What people call it: a hook goes by the part after its slash.
    pub fn short_name(&self) -> &str {
        match self {
            Self::Finalizer(name) => name,
            Self::Hook(key) => key.split_once('/').map_or(key, |(_, name)| name),
        }
    }
}

impl fmt::Display for Hold {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let name = text::printable(self.short_name());
        match self {
            Self::Finalizer(_) => write!(out, "finalizer {name}"),
            Self::Hook(key) => {
                write!(out, "{} hook \"{name}\"", key.split('.').next().unwrap_or(key))
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Outlook {
    /// Worth knowing, but it holds nothing by itself.
    Incidental,
    /// It ends at a known time, as a grace period does.
    Passing,
    /// It may pass by itself.
    Open,
    /// It will not.
    Hopeless,
}

/// Something for a person to do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Advice {
    pub summary: String,
    /// Arguments for kubectl, without the connection flags.
    pub kubectl: Option<Vec<String>>,
}

/// Something that `abandon` can do. Steps that release a hold wait for the remedy's other steps.
#[derive(Clone, Debug)]
pub struct Remedy {
    pub cost: Cost,
    pub summary: String,
    pub steps: Vec<Step>,
}

/// Texts name no single object, so that the same cause on its siblings folds into one.
#[derive(Clone, Debug)]
pub struct Cause {
    pub rule: &'static Rule,
    pub summary: String,
    /// What lies behind it, such as one controller. Steps with one origin age only once.
    pub origin: String,
    pub outlook: Outlook,
    /// It will bite only once an earlier wait is over.
    pub upcoming: bool,
    /// Worth a warning before anything is deleted, even if it is not certain to block.
    pub foreboding: bool,
    pub hold: Option<Hold>,
    /// For the tree, where no hold says it.
    pub waits_for: Option<String>,
    /// Objects at fault other than the one that is held.
    pub culprits: Vec<ObjectId>,
    pub evidence: Vec<String>,
    pub advice: Vec<Advice>,
    pub remedy: Option<Remedy>,
    /// To try in turn where an older CRD drops the field that the one before sets.
    pub fallbacks: Vec<Remedy>,
    /// No rule vouches for removing the hold, but naming it is a sensible last resort.
    pub forceable: bool,
    /// It rests on reads of its own, so other gaps at its object do not withhold its remedy.
    pub(super) independent: bool,
}

impl Cause {
    pub fn new(rule: &'static Rule, summary: impl AsRef<str>) -> Self {
        Self {
            rule,
            summary: text::excerpt(summary.as_ref()),
            origin: rule.id.to_owned(),
            outlook: Outlook::Open,
            upcoming: false,
            foreboding: false,
            hold: None,
            waits_for: None,
            culprits: Vec::new(),
            evidence: Vec::new(),
            advice: Vec::new(),
            remedy: None,
            fallbacks: Vec::new(),
            forceable: false,
            independent: false,
        }
    }

    pub fn held_by(self, hold: Hold) -> Self {
        Self { hold: Some(hold), ..self }
    }

    pub fn waiting_for(self, what: impl AsRef<str>) -> Self {
        Self { waits_for: Some(text::excerpt(what.as_ref())), ..self }
    }

    pub fn origin(self, origin: impl ToString) -> Self {
        Self { origin: origin.to_string(), ..self }
    }

    pub fn outlook(self, outlook: Outlook) -> Self {
        Self { outlook, ..self }
    }

    pub fn hopeless(self) -> Self {
        self.outlook(Outlook::Hopeless)
    }

    pub fn foreboding(self) -> Self {
        Self { foreboding: true, ..self }
    }

    pub fn incidental(self) -> Self {
        self.outlook(Outlook::Incidental)
    }

    /// It holds its object now.
    pub fn blocks(&self) -> bool {
        !self.upcoming && self.outlook != Outlook::Incidental
    }

    pub fn upcoming_if(self, upcoming: bool) -> Self {
        Self { upcoming, ..self }
    }

    pub fn forceable(self) -> Self {
        Self { forceable: true, ..self }
    }

    pub fn forceable_if(self, forceable: bool) -> Self {
        Self { forceable, ..self }
    }

    /// Takes back its remedy, and says why.
    pub fn withhold(&mut self, why: &str) {
        if self.remedy.take().is_some() {
            self.evidence.push(format!("Its remedy is withheld, because {why}"));
        }
    }

    pub fn blaming(mut self, culprits: impl IntoIterator<Item = ObjectId>) -> Self {
        self.culprits.extend(culprits);
        self
    }

    pub fn fact(self, fact: impl AsRef<str>) -> Self {
        self.facts([fact])
    }

    pub fn facts(mut self, facts: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        for fact in facts.into_iter().map(|fact| text::excerpt(fact.as_ref())) {
            if !self.evidence.contains(&fact) {
                self.evidence.push(fact);
            }
        }
        self
    }

    /// For the fact that matters most.
    pub fn fact_first(mut self, fact: impl AsRef<str>) -> Self {
        self.evidence.insert(0, text::excerpt(fact.as_ref()));
        self
    }

    pub fn repair(self, summary: impl AsRef<str>) -> Self {
        self.advise(Advice { summary: text::excerpt(summary.as_ref()), kubectl: None })
    }

    pub fn repair_with(self, summary: impl AsRef<str>, kubectl: Vec<String>) -> Self {
        self.advise(Advice { summary: text::excerpt(summary.as_ref()), kubectl: Some(kubectl) })
    }

    pub fn advise(mut self, advice: Advice) -> Self {
        self.advice.push(advice);
        self
    }

    /// A second call adds a fallback.
    pub fn remedy(mut self, cost: Cost, summary: impl AsRef<str>, steps: Vec<Step>) -> Self {
        let documented = self.rule.remedies.iter().any(|(documented, _)| *documented == cost);
        debug_assert!(documented, "{} does not document a remedy at cost {cost}", self.rule.id);
        let remedy = Remedy { cost, summary: text::excerpt(summary.as_ref()), steps };
        match self.remedy {
            Some(_) => self.fallbacks.push(remedy),
            None => self.remedy = Some(remedy),
        }
        self
    }
}
