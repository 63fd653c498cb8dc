//! The package that installed a CRD, where a package manager makes itself its owner.

use crate::model::{Filter, Object, ObjectId, kinds};
use crate::read::Reader;

/// Returns the owners at the top. A definition may stand between them and the CRD.
pub fn of(read: &Reader, object: &Object) -> Vec<ObjectId> {
    let Some(resource) = read.types().get(&object.id.kind) else { return Vec::new() };
    let owners = |id: &ObjectId| {
        let by_name =
            id.kind.everywhere().filtered(Filter::Field("metadata.name", id.name.clone()));
        let found = read.list(&by_name.metadata(), |_| true).unwrap_or_default();
        let references = found.iter().flat_map(|it| &it.meta.owner_references);
        references.map(|owner| owner.kind().id("", &owner.name)).collect::<Vec<_>>()
    };
    let direct =
        owners(&kinds::CRD.id("", &format!("{}.{}", resource.plural, resource.kind.group)));
    let above =
        |id: ObjectId| if id.kind.name.ends_with("Definition") { owners(&id) } else { vec![id] };
    direct.into_iter().flat_map(above).collect()
}
