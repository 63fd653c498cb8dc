//! A type that discovery does not list. A server that has just started lists too few, so that proves nothing.

use super::gap;
use crate::model::{Gap, GapReason, Kind, ResourceType, kinds};
use crate::source::Live;

/// The names of all CRDs, which are `PLURAL.GROUP`, and of all APIServices, which are `VERSION.GROUP`.
pub struct Extensions {
    crds: Vec<String>,
    api_services: Vec<String>,
}

impl Live {
    pub(super) async fn prove_absent(&self, kind: &Kind) -> Result<(), Gap> {
        let group = &*kind.group;
        let doubt = |why: &str| {
            Err(Gap::new(GapReason::Failed, kind, &format!("the API group {group} {why}")))
        };
        if self.types.is_stale(group) {
            return doubt("does not answer");
        }
        let mut listed = self.types.iter().filter(|it| it.kind.group == group).peekable();
        let is_listed = listed.peek().is_some();
        if kind.is_built_in() {
            // A built-in group appears whole or not at all.
            return if is_listed { Ok(()) } else { doubt("is missing from discovery") };
        }
        let plurals: Vec<_> = listed.map(|resource| resource.plural.as_str()).collect();
        let extensions = self.cached.extension_groups.get_or_init(|| self.extensions()).await;
        let Extensions { crds, api_services } = extensions.as_ref().map_err(Gap::clone)?;
        let in_group = |name: &'_ String| {
            Some(name.split_once('.').filter(|(_, rest)| *rest == group)?.0.to_owned())
        };
        // Only discovery tells a CRD's kind cheaply, so any that it does not list may be this one.
        if let Some(plural) =
            crds.iter().filter_map(in_group).find(|it| !plurals.contains(&it.as_str()))
        {
            return doubt(&format!("has a CRD, {plural}, that is missing from discovery"));
        }
        if !is_listed && api_services.iter().any(|name| in_group(name).is_some()) {
            return doubt("has an APIService, but is missing from discovery");
        }
        Ok(())
    }

    async fn extensions(&self) -> Result<Extensions, Gap> {
        let (crds, api_services) =
            futures::try_join!(self.names_of(&kinds::CRD), self.names_of(&kinds::API_SERVICE))?;
        Ok(Extensions { crds, api_services })
    }

    /// Without relying on discovery.
    async fn names_of(&self, kind: &Kind) -> Result<Vec<String>, Gap> {
        let (resource, query) =
            (ResourceType::guessed(kind.clone(), false), kind.everywhere().metadata());
        match self.pages(&resource, "v1", &query).await {
            Ok(listing) => {
                Ok(listing.objects.iter().map(|object| object.name().to_owned()).collect())
            }
            Err(failure) => Err(gap(&failure, &query, "list", &resource, "")),
        }
    }
}
