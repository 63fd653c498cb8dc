//! The webhooks, APIServices and CRDs that call a backend which is not there, whether or not they hold anything yet.

use super::{admission, api_service, conversion};
use crate::diagnosis::{Cause, Part};
use crate::model::{Obj, Object, kinds};
use crate::read::Reader;

/// It looks at the `only` object, or else at all of them.
pub fn dead_callers(read: &Reader, only: Option<&Obj>) -> Vec<(Obj, Cause)> {
    let is_asked_about = |object: &Object| only.is_none_or(|only| only.id == object.id);
    let is_down = |api: &Object| api.condition("Available").is_some_and(|it| it.is_false());
    let apis = read.list(&kinds::API_SERVICE.everywhere(), |it| is_asked_about(it) && is_down(it));
    let mut found = Vec::new();
    for api in apis.unwrap_or_default() {
        let cause = read.optional(|read| api_service::explain(read, api.name()).ok().flatten());
        found.extend(cause.map(|cause| (api, cause)));
    }
    found.extend(admission::without_backend(read, is_asked_about));
    found.extend(only.is_none().then(|| conversion::all_dead(read)).into_iter().flatten());
    found.retain(|(_, cause)| cause.parts.iter().any(Part::is_absent));
    found
}
