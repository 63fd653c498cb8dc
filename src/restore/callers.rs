//! A webhook or an APIService whose server does not run blocks the cluster, so it comes back only after its server.

use serde::Deserialize;

use super::folder::Folder;
use crate::controller::backend;
use crate::diagnosis::taken::owners;
use crate::model::{Object, ObjectId, kinds};
use crate::read::Reader;
use crate::rules::kubernetes::ServiceReference;

#[derive(Clone, Copy, PartialEq)]
pub enum Servers {
    Running,
    /// Those that do not run yet are being restored.
    Coming,
    /// One is called by URL, or nothing is going to bring it back.
    NotSeen,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Webhook {
    client_config: Backend,
}

#[derive(Default, Deserialize)]
struct Backend {
    service: Option<ServiceReference>,
}

pub fn servers_of(read: &Reader, folder: &Folder, caller: &Object) -> Servers {
    let webhooks = || read.view::<Vec<Webhook>>(caller, "/webhooks").unwrap_or_default();
    let backends = match caller.is(&kinds::API_SERVICE) {
        true => vec![read.spec::<Backend>(caller).unwrap_or_default()],
        false => webhooks().into_iter().map(|it| it.client_config).collect(),
    };
    let runs = |id: &ObjectId| {
        read.get(id).is_ok_and(|it| it.is_some_and(|it| !owners::is_going(read, &it)))
            && backend::of(read, id).is_running()
    };
    let services = backends.iter().map(|it| Some(it.service.as_ref()?.final_destination(read)));
    let down = Vec::from_iter(services.filter(|it| !it.as_ref().is_some_and(runs)));
    let is_saved =
        |it: &Option<ObjectId>| it.as_ref().is_some_and(|id| folder.items.contains_key(id));
    match down.is_empty() {
        true => Servers::Running,
        false if down.iter().all(is_saved) => Servers::Coming,
        false => Servers::NotSeen,
    }
}
