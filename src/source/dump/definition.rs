//! What a CRD says of its type.

use crate::model::Object;

#[derive(Clone, serde::Deserialize)]
pub struct Definition {
    pub group: String,
    pub scope: String,
    pub names: Names,
}

impl Definition {
    pub fn in_object(crd: &Object) -> Option<Self> {
        serde::Deserialize::deserialize(crd.peek("/spec")?).ok()
    }
}

#[derive(Clone, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Names {
    pub kind: String,
    pub plural: String,
    #[serde(default)]
    pub short_names: Vec<String>,
}
