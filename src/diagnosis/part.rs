//! A finalizer, webhook or APIService whose program does not work, and the signs of the project that it is part of.

use std::collections::BTreeSet;

use super::Hold;
use crate::model::{Kind, ObjectId};
use crate::text;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Part {
    pub thing: Thing,
    pub fate: Fate,
    pub signs: Signs,
}

/// It stays the same in every diagnosis.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Thing {
    /// Two controllers may use one finalizer, each on its own kinds.
    Finalizer(String, Kind),
    /// The webhook has this name in that configuration.
    Webhook(String, ObjectId),
    ApiService(ObjectId),
    /// This is the conversion webhook of that CRD.
    Conversion(ObjectId),
}

/// This is what has become of the program behind a part.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    Gone,
    /// It was not found, and nothing else that could be it was.
    ProbablyGone,
    /// It was not found, but another workload could be it.
    Doubted,
    /// This workload exists, and does not work.
    Down(ObjectId),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Signs {
    /// The project would go by this word on a command line, if nothing else of it were seen.
    pub name: String,
    /// This is a controller's name as it reads in a sentence.
    pub title: Option<String>,
    /// A rule gives the title, so it is no guess.
    pub is_known: bool,
    /// The project's other parts would have one of these in their names.
    pub words: Vec<String>,
    /// These are the names of a backend's Service, its caller and its labels.
    pub names: Vec<String>,
    /// It ran in this namespace.
    pub home: Option<String>,
    pub service: Option<ObjectId>,
    /// Helm installed it in this release, given as its namespace and its name.
    pub release: Option<(String, String)>,
    /// The project defines these API groups.
    pub defines: BTreeSet<String>,
    /// A webhook is for these custom API groups alone.
    pub guards: BTreeSet<String>,
}

impl Part {
    pub fn is_finalizer(&self) -> bool {
        matches!(self.thing, Thing::Finalizer(..))
    }

    pub fn is_absent(&self) -> bool {
        !matches!(self.fate, Fate::Down(_))
    }

    /// Tells whether the signs show that both are of one project. Sharing a namespace does not show that.
    pub(super) fn is_tied_to(&self, other: &Self) -> bool {
        if !self.is_absent() || !other.is_absent() {
            return self.fate == other.fate;
        }
        let (own, others) = (&self.signs, &other.signs);
        let are_both_finalizers = self.is_finalizer() && other.is_finalizer();
        let have_other_releases =
            own.release.as_ref().zip(others.release.as_ref()).is_some_and(|(a, b)| a != b);
        if own.is_known && others.is_known {
            return own.name == others.name;
        }
        own.service.is_some() && own.service == others.service
            || own.release.is_some() && own.release == others.release
            || !own.defines.is_disjoint(&others.defines)
            || own.name == others.name
                && (are_both_finalizers || own.home == others.home && !have_other_releases)
            || own.points_to(others)
            || others.points_to(own)
    }
}

impl Signs {
    /// Tells whether this controller may have run where the backend did, and shares a word or an API group with it.
    fn points_to(&self, backend: &Self) -> bool {
        // An add-on's release often has its project's name in its own, so only the very name counts.
        let is_in_a_name = |word: &String| match &backend.release {
            Some((_, release)) => release == word,
            None => backend.names.iter().any(|name| text::has_word(name, word)),
        };
        (self.home.is_none() || self.home == backend.home)
            && (self.words.iter().any(is_in_a_name) || !self.defines.is_disjoint(&backend.guards))
    }
}

impl Hold {
    /// Tells whether it is one of these things, on an object of this kind.
    pub fn is_among(&self, things: &BTreeSet<Thing>, kind: &Kind) -> bool {
        matches!(self, Self::Finalizer(name) if things.contains(&Thing::Finalizer(name.clone(), kind.clone())))
    }
}
