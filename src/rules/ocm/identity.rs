//! Whether a cluster is a certain spoke of this hub. Other hubs use the same names, so one sign is too few.

use std::time::Duration;

use jiff::Timestamp;
use serde::Deserialize;

use super::klusterlet::{Klusterlets, klusterlets};
use super::{MANAGED_CLUSTER, WORK, applied_work};
use crate::model::{Kind, Obj, Object, ObjectId, kinds};
use crate::read::{Read, Reader};
use crate::rules::support::Sameness;
use crate::text::duration::between;

static CLUSTER_CLAIM: Kind = Kind::of("cluster.open-cluster-management.io", "ClusterClaim");
const ID_CLAIM: &str = "id.k8s.io";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Claim {
    name: String,
    value: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Address {
    url: String,
}

/// `None` if the hub has no trace of such a spoke. A forced ManagedCluster leaves its works behind.
pub fn compare(read: &Reader, name: &str) -> Option<(Vec<ObjectId>, Sameness)> {
    let id = MANAGED_CLUSTER.id("", name);
    let cluster = read.if_saved(|read| read.get(&id)).unwrap_or_default();
    let works = read.list(&WORK.within(name), |_| true).unwrap_or_default();
    if cluster.is_none() && works.is_empty() {
        return None;
    }
    let sameness = read.on(name, |spoke| signs(spoke, name, cluster.as_deref(), &works));
    Some((
        vec![id],
        sameness.unwrap_or(Sameness::Unproven("its identity could not be read".to_owned())),
    ))
}

fn signs(spoke: &Reader, name: &str, cluster: Option<&Object>, works: &[Obj]) -> Read<Sameness> {
    let claims: Vec<Claim> =
        cluster.and_then(|it| it.parse("/status/clusterClaims").ok()).unwrap_or_default();
    if let Some(claimed) = claims.iter().find(|it| it.name == ID_CLAIM)
        && let Some(claim) = spoke.if_saved(|read| read.get(&CLUSTER_CLAIM.id("", ID_CLAIM)))?
    {
        let there: String = spoke.view(&claim, "/spec/value")?;
        return Ok(Sameness::of_ids("its ClusterClaim id.k8s.io", &claimed.value, &there));
    }
    let Klusterlets { own, others } = klusterlets(spoke, name)?;
    let addresses = |object: Option<&Object>, pointer| {
        let listed: Vec<Address> = object.and_then(|it| it.parse(pointer).ok()).unwrap_or_default();
        let urls = listed.iter().map(|it| it.url.trim_end_matches('/').to_owned());
        urls.filter(|url| !url.is_empty()).collect::<Vec<_>>()
    };
    let (registered, announced) = (
        addresses(cluster, "/spec/managedClusterClientConfigs"),
        addresses(own.as_deref(), "/spec/externalServerURLs"),
    );
    let authority = has_authority(spoke, cluster);
    // An unjoin removes every other sign. Two clusters may have had one address, but not one authority too.
    let is_dialled =
        spoke.address().is_some_and(|address| registered.iter().any(|it| it == address));
    if is_dialled && authority != Some(false) {
        return Ok(Sameness::Same);
    }
    if let (None, Some(other)) = (&own, others.first()) {
        let joined: String = spoke.view(other, "/spec/clusterName")?;
        return Ok(Sameness::Different(crate::text::excerpt(&format!(
            "its Klusterlet is that of {joined}"
        ))));
    }
    let has_address = announced.iter().any(|it| registered.contains(it));
    if let (Some(here), Some(there), false) = (registered.first(), announced.first(), has_address) {
        return Ok(Sameness::of_ids("its Klusterlet's address", here, there));
    }
    let applied =
        applied_work::of(spoke, name, |applied| works.iter().any(|it| it.name() == applied))?;
    let has_work = applied.iter().any(|it| works.iter().any(|work| was_made_for(it, work)));
    let signs = [own.is_some(), has_address, has_work, is_dialled, authority == Some(true)];
    Ok(match signs.iter().filter(|it| **it).count() {
        2.. => Sameness::Same,
        _ if own.is_some() => Sameness::Unproven(
            "its Klusterlet has that name, but it has applied none of this hub's works".to_owned(),
        ),
        _ => Sameness::Unproven("it has no Klusterlet of that name, and not the address and the authority that the hub has for it".to_owned()),
    })
}

/// Another hub's work may have the same name. This one's is made after the work, and before that is reported applied.
fn was_made_for(applied: &Object, work: &Object) -> bool {
    const CLOCKS_DIFFER: Duration = Duration::from_mins(5);
    let is_in_order = |first: Option<Timestamp>, second: Option<Timestamp>| {
        first.zip(second).is_none_or(|(first, second)| between(second, first) <= CLOCKS_DIFFER)
    };
    let (made, reported) =
        (applied.meta.creation_timestamp, work.condition("Applied").filter(|it| it.is_true()));
    applied.field("/spec/manifestWorkName").is_some_and(|name| name == work.name())
        && is_in_order(work.meta.creation_timestamp, made)
        && is_in_order(made, reported.and_then(|it| it.last_transition_time))
}

/// The hub keeps the authority that the spoke publishes in every namespace. It is `None` where either is lacking.
fn has_authority(spoke: &Reader, cluster: Option<&Object>) -> Option<bool> {
    use base64::prelude::{BASE64_STANDARD, Engine};
    let bundle = cluster?.field("/spec/managedClusterClientConfigs/0/caBundle")?.as_str()?;
    let id = kinds::CONFIG_MAP.id("default", "kube-root-ca.crt");
    let Ok(published) = spoke.if_saved(|read| read.get(&id)) else { return Some(false) };
    let published = published?;
    let published = published.field("/data/ca.crt")?.as_str()?;
    let bundle = String::from_utf8(BASE64_STANDARD.decode(bundle).ok()?).ok()?;
    // Either may hold several certificates.
    let mut certificates = bundle.split_inclusive("-----END CERTIFICATE-----").map(str::trim);
    Some(certificates.any(|certificate| !certificate.is_empty() && published.contains(certificate)))
}
