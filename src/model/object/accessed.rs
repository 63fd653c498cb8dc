//! Notes which fields of an object the rules have asked for.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::lenient::Lenient;
use crate::model::pointer;

/// This stands in for the name of a type, where a field was read as the name or ID of something.
const IDENTIFIER: &str = "identifier";

/// The parts of a value that a type has no field for, or `None` if the value does not fit it.
type Unused = fn(&Value) -> Option<BTreeSet<String>>;

#[derive(Debug, Default)]
pub struct AccessedFields(Mutex<Accesses>);

#[derive(Debug, Default)]
pub struct Accesses {
    pub found: Vec<Access>,
    /// These JSON Pointers led to nothing.
    pub absent: Vec<String>,
    /// These are the keys of labels, whether or not the object has them.
    pub labels: Vec<String>,
}

#[derive(Debug)]
pub struct Access {
    pub pointer: String,
    type_name: &'static str,
    pub unused: Unused,
}

impl Access {
    pub fn is_identifier(&self) -> bool {
        self.type_name == IDENTIFIER
    }
}

impl AccessedFields {
    pub fn all(&self) -> MutexGuard<'_, Accesses> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn is_empty(&self) -> bool {
        self.all().found.is_empty()
    }

    pub fn in_vain(&self, pointer: &str) {
        add_once(&mut self.all().absent, pointer);
    }

    pub fn label(&self, key: &str) {
        add_once(&mut self.all().labels, key);
    }

    pub fn at(&self, pointer: &str) {
        self.add(pointer, "", |_| Some(BTreeSet::new()));
    }

    pub fn as_identifier(&self, pointer: &str) {
        self.add(pointer, IDENTIFIER, |_| Some(BTreeSet::new()));
    }

    pub fn through<T: DeserializeOwned>(&self, pointer: &str) {
        self.add(pointer, std::any::type_name::<T>(), |value| {
            let mut unused = BTreeSet::new();
            decode::<T>(value, &mut |path| _ = unused.insert(pointer_of(&path))).ok()?;
            Some(unused)
        });
    }

    fn add(&self, pointer: &str, type_name: &'static str, unused: Unused) {
        let accessed = &mut self.all().found;
        if !accessed.iter().any(|access| access.pointer == pointer && access.type_name == type_name)
        {
            accessed.push(Access { pointer: pointer.to_owned(), type_name, unused });
        }
    }
}

/// Reads a value as a `T`, and reports each part for which `T` has no field. Every typed view
/// goes through this one function, so that the compiler builds one reader for each type.
pub fn decode<T: DeserializeOwned>(
    value: &Value,
    on_unused: &mut dyn FnMut(serde_ignored::Path),
) -> serde_json::Result<T> {
    serde_ignored::deserialize(Lenient(value), on_unused)
}

fn add_once(known: &mut Vec<String>, new: &str) {
    if !known.iter().any(|known| known == new) {
        known.push(new.to_owned());
    }
}

fn pointer_of(path: &serde_ignored::Path) -> String {
    use serde_ignored::Path;
    match path {
        Path::Root => String::new(),
        Path::Seq { parent, index } => format!("{}/{index}", pointer_of(parent)),
        Path::Map { parent, key } => pointer_of(parent) + &pointer([key.as_str()]),
        Path::Some { parent }
        | Path::NewtypeStruct { parent }
        | Path::NewtypeVariant { parent } => pointer_of(parent),
    }
}
