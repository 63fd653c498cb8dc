//! How one object names another. Whatever its spelling, a name becomes a `Reference` and is followed from there.

mod mention;
mod pod_settings;
mod settings;

use serde::Deserialize;

pub use mention::{
    Mention, credentials_under, is_setting, loose, missing, needed, not_found, under,
};
pub use settings::{Change, last_change_of_settings};

use crate::model::{Kind, Obj, Object, ObjectId};
use crate::read::{Read, Reader};

/// This has the shape of Kubernetes' own references, with an API version or with only a group.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Reference {
    api_group: Option<String>,
    api_version: Option<String>,
    pub kind: String,
    pub name: String,
    pub namespace: String,
}

impl Reference {
    /// Reads `NAME`, `NAMESPACE/NAME`, or Rancher's `NAMESPACE:NAME`.
    pub fn written(text: &str) -> Self {
        let (namespace, name) = text.split_once(['/', ':']).unwrap_or(("", text));
        Self { namespace: namespace.to_owned(), name: name.to_owned(), ..Self::default() }
    }

    /// Returns what it names, where the caller knows the kind.
    pub fn to(&self, kind: &Kind, from: &Object) -> ObjectId {
        kind.id(
            if self.namespace.is_empty() { from.namespace() } else { &self.namespace },
            &self.name,
        )
    }

    /// Returns what it names, or proof that there is nothing. A reference that is not set names nothing.
    pub fn follow(&self, read: &Reader, from: &Object) -> Read<Option<Obj>> {
        self.id(read, from)?.map_or(Ok(None), |id| read.get(&id))
    }

    pub fn id(&self, read: &Reader, from: &Object) -> Read<Option<ObjectId>> {
        let kind = match (&self.api_group, &self.api_version) {
            _ if self.name.is_empty() => return Ok(None),
            (Some(group), _) => Kind::new(group, &self.kind),
            (None, Some(version)) => Kind::from_api_version(version, &self.kind),
            // A CRD with no conversion drops the group.
            (None, None) => match read.types().matching(&self.kind).as_slice() {
                [only] => only.kind.clone(),
                _ => {
                    return Err(read.malformed(
                        from,
                        &format!("its reference to a {} names no API group", self.kind),
                    ));
                }
            },
        };
        Ok(Some(self.to(&kind, from)))
    }
}
