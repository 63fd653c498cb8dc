//! A request to a package manager, which comes before anything of the install that it asks for.

use jiff::Timestamp;

use super::Spec;
use super::names::Names;
use crate::model::{Kind, Object, ObjectId};
use crate::read::Reader;

static REQUESTS: [Kind; 7] = [
    Kind::of("argoproj.io", "Application"),
    Kind::of("helm.cattle.io", "HelmChart"),
    Kind::of("helm.toolkit.fluxcd.io", "HelmRelease"),
    Kind::of("olm.operatorframework.io", "ClusterExtension"),
    Kind::of("operators.coreos.com", "Subscription"),
    Kind::of("packaging.carvel.dev", "PackageInstall"),
    Kind::of("pkg.crossplane.io", "Provider"),
];

/// Returns the request that is named like the controller's project and was made or edited last, with that time.
pub fn last_request(read: &Reader, spec: &Spec, names: &Names) -> Option<(Timestamp, ObjectId)> {
    let is_for_it = |request: &Object| {
        let name = request.name();
        !request.is_deleting() && (spec.names(name) || !names.words_in(&[name]).is_empty())
    };
    let lists = REQUESTS
        .iter()
        .map(|kind| read.if_saved(|read| read.list(&kind.everywhere().metadata(), is_for_it)));
    let dated = lists.flatten().flatten().filter_map(|request| {
        Some((request.spec_written().max(request.meta.creation_timestamp)?, request.id.clone()))
    });
    dated.max()
}
