//! A provider's finalizer, where no known cause explains it.

use super::azure;
use crate::cloud::Provider;
use crate::diagnosis::RuleContext;
use crate::model::Object;
use crate::read::Read;
use crate::rules::cluster_api::controllers::{self, Copies};
use crate::rules::cluster_api::{GROUP, infrastructure};
use crate::rules::hosting;
use crate::rules::support::controller::OwnedFinalizer;
use crate::rules::support::{Check, Kinds, Phase};

pub static CHECK: Check =
    Check { kinds: Kinds::InGroups(&[GROUP]), phase: Phase::Controller, rules: &[], run };

fn provider(object: &Object) -> &'static Copies {
    match &object.id.kind.name {
        name if name.starts_with("Azure") => &controllers::AZURE,
        name if name.starts_with("AWS") || name.starts_with("ROSA") => &controllers::AWS,
        _ => &controllers::OTHER_PROVIDER,
    }
}

fn run(cx: &mut RuleContext) -> Read<()> {
    let (read, object) = (cx.read, cx.object);
    for hold in infrastructure::finalizers_on(object) {
        // Outside HyperShift, an unknown provider is found as any other operator is.
        if (infrastructure::is_known(object) || hosting::is_hosted(read, object)?)
            && cx.claim(&hold)
        {
            let controller = provider(object).serving(read, object);
            let leftovers = azure::leftovers(read, object)?;
            OwnedFinalizer { hold, controller: &controller, leftovers }.explain(cx);
            if object.id.kind.name.starts_with("Azure") && !read.has_cloud(Provider::Azure) {
                cx.add_advice(azure::WITH_CREDENTIALS);
            }
        }
    }
    Ok(())
}
