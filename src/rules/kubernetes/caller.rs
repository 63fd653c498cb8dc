//! What a webhook configuration, an APIService or a CRD says of the project whose server it calls.

use crate::diagnosis::{Edit, Part};
use crate::model::Object;

/// Adds what the object that calls the backend says of its project.
pub fn with_signs_of(mut part: Part, caller: &Object) -> Part {
    let annotation =
        |key| Some(caller.field_if_saved(&Edit::annotation(key))?.as_str()?.to_owned());
    let signs = &mut part.signs;
    signs.release =
        annotation("meta.helm.sh/release-namespace").zip(annotation("meta.helm.sh/release-name"));
    let [project, program] = ["part-of", "name"]
        .map(|key| caller.label(&format!("app.kubernetes.io/{key}")).map(str::to_owned));
    let release = signs.release.as_ref().map(|(_, name)| name.clone());
    signs.name = release.clone().unwrap_or(std::mem::take(&mut signs.name));
    signs
        .names
        .extend([release, project, program, Some(caller.name().to_owned())].into_iter().flatten());
    part
}
