//! A request to a package manager or a GitOps tool, which may bring a controller back at any time.

use jiff::Timestamp;
use serde::Deserialize;

use super::names::{Names, says_nothing};
use super::{Place, Spec};
use crate::model::{Kind, Object, ObjectId, kinds};
use crate::read::Reader;
use crate::text::duration::{between, brief};

/// Each kind of request names its chart or package at these JSON Pointers.
static REQUESTS: [(Kind, &[&str]); 8] = [
    (Kind::of("argoproj.io", "Application"), &["/spec/source/chart"]),
    (Kind::of("helm.cattle.io", "HelmChart"), &["/spec/chart"]),
    (
        Kind::of("helm.toolkit.fluxcd.io", "HelmRelease"),
        &["/spec/chart/spec/chart", "/spec/chartRef/name"],
    ),
    (Kind::of("kustomize.toolkit.fluxcd.io", "Kustomization"), &[]),
    (
        Kind::of("olm.operatorframework.io", "ClusterExtension"),
        &["/spec/source/catalog/packageName"],
    ),
    (Kind::of("operators.coreos.com", "Subscription"), &["/spec/name"]),
    (Kind::of("packaging.carvel.dev", "PackageInstall"), &["/spec/packageRef/refName"]),
    (Kind::of("pkg.crossplane.io", "Provider"), &["/spec/package"]),
];

#[derive(Clone)]
pub struct Request {
    pub id: ObjectId,
    /// This sentence says what ties it to the controller.
    pub sign: String,
}

/// An entry of Argo CD's `status.resources` has a kind and a name, and one of Flux's inventory has an ID.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Applied {
    kind: String,
    name: String,
    id: String,
}

impl Applied {
    fn workload(&self) -> Option<&str> {
        let (name, kind) = match Vec::from_iter(self.id.split('_'))[..] {
            [_namespace, name, _group, kind] => (name, kind),
            _ => (&*self.name, &*self.kind),
        };
        kinds::WORKLOADS.iter().any(|workload| workload.name == kind).then_some(name)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Source {
    chart: Option<String>,
}

/// This is what a request says that it installs.
struct Contents {
    packages: Vec<String>,
    applied: Vec<Applied>,
}

impl Contents {
    /// A request for another cluster installs nothing here.
    fn of(read: &Reader, request: &Object, places: &[&str]) -> Option<Self> {
        let text = |at: &str| read.view::<Option<String>>(request, at).ok()?;
        let server = text("/spec/destination/server");
        let is_elsewhere = server
            .is_some_and(|it| it.contains("://") && !it.contains("//kubernetes."))
            || text("/spec/kubeConfig/secretRef/name").is_some();
        let sources: Vec<Source> = read.view(request, "/spec/sources").unwrap_or_default();
        let packages =
            places.iter().map(|at| text(at)).chain(sources.into_iter().map(|it| it.chart));
        // A package may be given as a path or an image, with a version or a domain after its name.
        let name = |package: String| {
            Some(package.rsplit('/').next()?.split([':', '@', '.']).next()?.to_owned())
        };
        let lists = ["/status/resources", "/status/inventory/entries"].into_iter();
        (!is_elsewhere).then(|| Self {
            packages: packages.flatten().filter_map(name).collect(),
            applied: lists
                .flat_map(|at| read.view::<Vec<Applied>>(request, at).unwrap_or_default())
                .collect(),
        })
    }
}

/// Returns a request that may install the controller. One that names its workload or package counts while it exists.
/// One that is only named alike counts until it lists what it applies, or until the controller is seen after it.
pub fn standing(
    read: &Reader,
    spec: &Spec,
    object: &Object,
    names: &Names,
    last_alive: Option<Timestamp>,
) -> Option<Request> {
    // Another controller installs the one that runs beside its object.
    if spec.place == Place::ObjectsNamespace {
        return None;
    }
    let is_its = |name: &&str| {
        !says_nothing(name) && !spec.excuses(name) && (spec.names(name) || names.spell(name))
    };
    let sign = |request: &Object, places: &[&str]| {
        let Contents { packages, applied } = Contents::of(read, request, places)?;
        let packages = Vec::from_iter(packages.iter().map(String::as_str));
        let workloads = applied.iter().filter_map(Applied::workload);
        if let Some(name) = workloads.chain(packages.iter().copied()).find(is_its) {
            return Some(format!("{} installs {name}", request.id));
        }
        let written = request.spec_written().max(request.meta.creation_timestamp)?;
        let is_alike = spec.names(request.name())
            || !names.words_in(&[&packages[..], &[request.name()]].concat()).is_empty();
        (is_alike && applied.is_empty() && Some(written) > last_alive).then(|| {
            format!("{} was written {} ago", request.id, brief(between(written, read.now())))
        })
    };
    // A controller that is absent cannot act on a request to install itself.
    let others = REQUESTS.iter().filter(|(kind, _)| *kind != object.id.kind);
    let found = others.flat_map(|(kind, places)| {
        let requests = read.if_saved(|read| read.list(&kind.everywhere(), |it| !it.is_deleting()));
        requests.into_iter().flatten().filter_map(|request| {
            Some(Request { id: request.id.clone(), sign: sign(&request, places)? })
        })
    });
    found.min_by(|one, other| one.id.cmp(&other.id))
}
