//! The marks that Helm, Flux and Argo CD leave on an object. They are all that tells of an uninstall once that has ended.

use crate::model::{Filter, Kind, Obj, Object, kinds};
use crate::read::Reader;

const HELM_RELEASE: [&str; 2] = ["meta.helm.sh/release-name", "meta.helm.sh/release-namespace"];
const ARGO_TRACKING: &str = "argocd.argoproj.io/tracking-id";

static APPLICATION: Kind = Kind::of("argoproj.io", "Application");
/// Each labels its objects with GROUP/name and GROUP/namespace.
static FLUX: [Kind; 2] = [
    Kind::of("kustomize.toolkit.fluxcd.io", "Kustomization"),
    Kind::of("helm.toolkit.fluxcd.io", "HelmRelease"),
];

/// Returns, in words, what installed the object and is not seen to be installed now.
pub fn that_have_gone(read: &Reader, object: &Object) -> Vec<String> {
    let mut gone = Vec::new();
    if let [Some(name), Some(namespace)] = HELM_RELEASE.map(|key| object.annotation(key)) {
        // Helm keeps each revision in a Secret, whose labels give its state.
        let revisions =
            kinds::SECRET.within(namespace).filtered(Filter::Label("name", name.to_owned()));
        let is_deployed = |it: &Object| {
            it.label("owner") == Some("helm") && it.label("status") == Some("deployed")
        };
        if read.list(&revisions.metadata(), is_deployed).is_ok_and(|it| it.is_empty()) {
            gone.push(format!("the Helm release {namespace}/{name}"));
        }
    }
    // A type that is not served belongs to a controller in another cluster.
    for kind in FLUX.iter().filter(|kind| read.types().get(kind).is_some()) {
        let label = |part: &str| object.label(&format!("{}/{part}", kind.group));
        let id =
            label("namespace").zip(label("name")).map(|(namespace, name)| kind.id(namespace, name));
        gone.extend(id.filter(|id| matches!(read.get(id), Ok(None))).map(|id| id.to_string()));
    }
    let tracked = object.annotation(ARGO_TRACKING).and_then(|it| it.split(':').next());
    if let Some(instance) = tracked.filter(|_| read.types().get(&APPLICATION).is_some()) {
        // Outside Argo CD's own namespace, the name follows the namespace and an underscore.
        let name = instance.rsplit('_').next().unwrap_or_default();
        let found = read.list(&APPLICATION.everywhere().metadata(), |it| it.name() == name);
        gone.extend(found.is_ok_and(|it| it.is_empty()).then(|| format!("Application {name}")));
    }
    gone
}

/// Returns the deleting claims of the same Helm release. `helm uninstall` leaves no object that lists them.
pub fn uninstalled_with(read: &Reader, object: &Object) -> Vec<Obj> {
    let release = |it: &Object| HELM_RELEASE.map(|key| it.annotation(key).map(str::to_owned));
    if !object.is_deleting() || object.namespace().is_empty() || release(object)[0].is_none() {
        return Vec::new();
    }
    let is_its = |claim: &Object| claim.is_deleting() && release(claim) == release(object);
    read.list(&kinds::PVC.within(object.namespace()).metadata(), is_its).unwrap_or_default()
}
