//! What a rule can ask a source for, beyond one object.

use std::collections::HashSet;
use std::fmt;

use super::{Kind, Obj, Object, ObjectId, Selector};
use crate::text;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ListQuery {
    pub kind: Kind,
    /// Empty for the whole cluster.
    pub namespace: String,
    pub filter: Filter,
    pub metadata_only: bool,
    pub hint: Option<Hint>,
}

/// What is true of all that the asker wants. A source may leave the others out, and need not.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Hint {
    /// A field selector, by its dotted path.
    Field(&'static str, String),
    /// These characters stand somewhere in the object.
    Mentions(String),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Filter {
    All,
    HasLabel(&'static str),
    Label(&'static str, String),
    /// A field selector, by its dotted path.
    Field(&'static str, String),
    FieldIsNot(&'static str, &'static str),
    /// No server can select these, so all are listed and only these are kept.
    Deleting(Option<Selector>),
    /// Those with a finalizer, kept in the same way.
    Held,
    /// One is enough. It spares parsing all of a dump.
    Any,
}

#[derive(Clone, Default)]
pub struct Listing {
    pub objects: Vec<Obj>,
    /// After a scan of every object: the namespaces that have any, kept or not.
    pub occupied: Option<HashSet<String>>,
    /// After such a scan of a server: the objects that have a finalizer, which spares listing all again.
    pub held: Option<Vec<Obj>>,
    /// The `resourceVersion` of the list.
    pub read_at: Option<String>,
}

impl From<Vec<Obj>> for Listing {
    fn from(objects: Vec<Obj>) -> Self {
        Self { objects, ..Self::default() }
    }
}

impl Kind {
    pub fn within(&self, namespace: &str) -> ListQuery {
        ListQuery {
            kind: self.clone(),
            namespace: namespace.to_owned(),
            filter: Filter::All,
            metadata_only: false,
            hint: None,
        }
    }

    pub fn everywhere(&self) -> ListQuery {
        self.within("")
    }
}

impl ListQuery {
    pub fn filtered(self, filter: Filter) -> Self {
        Self { filter, ..self }
    }

    pub fn hinted(self, hint: Hint) -> Self {
        Self { hint: Some(hint), ..self }
    }

    pub fn metadata(self) -> Self {
        Self { metadata_only: true, ..self }
    }
}

impl fmt::Display for ListQuery {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&text::plural(&self.kind.name))?;
        if self.namespace.is_empty() { Ok(()) } else { write!(out, " in {}", self.namespace) }
    }
}

impl Filter {
    pub fn as_parameter(&self) -> Option<(&'static str, String)> {
        match self {
            Self::All | Self::Any | Self::Held | Self::Deleting(None) => None,
            Self::Deleting(Some(selector)) => Some(("labelSelector", selector.as_str().to_owned())),
            Self::HasLabel(key) => Some(("labelSelector", (*key).to_owned())),
            Self::Label(key, value) => Some(("labelSelector", format!("{key}={value}"))),
            Self::Field(path, value) => Some(("fieldSelector", format!("{path}={value}"))),
            Self::FieldIsNot(path, value) => Some(("fieldSelector", format!("{path}!={value}"))),
        }
    }

    pub fn admits(&self, object: &Object) -> bool {
        match self {
            Self::All | Self::Any => true,
            Self::Held => !object.meta.finalizers.is_empty(),
            Self::Deleting(selector) => {
                object.is_deleting() && selector.as_ref().is_none_or(|it| it.admits(object))
            }
            Self::HasLabel(key) => object.label(key).is_some(),
            Self::Label(key, value) => object.label(key) == Some(value),
            Self::Field(path, value) => {
                object.peek(&format!("/{}", path.replace('.', "/"))).is_some_and(|it| it == value)
            }
            Self::FieldIsNot(path, value) => !Self::Field(path, (*value).to_owned()).admits(object),
        }
    }
}

/// A request that changes nothing, made to see whether the server refuses it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Probe {
    /// A dry-run patch, which removes the field at a JSON Pointer if one is given.
    Update { object: ObjectId, version: String, remove: Option<String> },
    /// A dry-run delete. Where the server cannot be asked, the answer is a gap.
    Delete { object: ObjectId, version: String },
    /// The same for all objects of a type in one namespace, as the namespace controller deletes them.
    DeleteCollection { kind: Kind, namespace: String },
    /// The same for a dry-run update of a subresource, which sends the object as it is.
    Subresource { object: ObjectId, version: String, subresource: &'static str },
    /// A list in the preferred version, which Kubernetes' own controllers use.
    Conversion { kind: Kind, namespace: String },
}

#[derive(Clone, Debug)]
pub enum Reply {
    /// An update has the object as it would be stored, unless the server could not be asked.
    Accepted(Option<Obj>),
    Refused(String),
}

impl fmt::Display for Probe {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Update { object, .. } => {
                write!(
                    out,
                    "whether admission blocks updates to {}",
                    object.kind.within(&object.namespace)
                )
            }
            Self::Delete { object, .. } => {
                write!(
                    out,
                    "whether admission blocks deletes of {}",
                    object.kind.within(&object.namespace)
                )
            }
            Self::DeleteCollection { kind, namespace } => {
                write!(out, "whether admission blocks deletes of {}", kind.within(namespace))
            }
            Self::Subresource { object, subresource, .. } => {
                write!(
                    out,
                    "whether admission blocks updates to {}/{subresource}",
                    object.kind.argument()
                )
            }
            Self::Conversion { kind, namespace } => {
                write!(out, "whether {} convert", kind.within(namespace))
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LogQuery {
    pub pod: ObjectId,
    pub container: String,
    /// Of the run before the last restart.
    pub previous: bool,
    pub lines: u32,
}

impl fmt::Display for LogQuery {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "the log of {}", self.pod)
    }
}
