//! Hosted zones and their records.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::api::{Api, Failure};
use super::{Resource, Sort};

#[derive(Deserialize)]
struct Zone {
    #[serde(rename = "HostedZone")]
    _found: IgnoredAny,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Listed {
    resource_record_sets: Records,
}

#[derive(Deserialize)]
struct Records {
    #[serde(default, rename = "ResourceRecordSet")]
    all: Vec<Record>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Record {
    name: String,
}

/// What shows that it is gone, if it is.
pub async fn absence(
    api: &Api,
    region: &str,
    Resource { sort, id }: &Resource,
) -> Result<Option<String>, Failure> {
    let asked = match id.split_once('/') {
        None if *sort == Sort::ZoneRecords => {
            let listed =
                api.route53::<Listed>(region, &format!("hostedzone/{id}/rrset?maxitems=3")).await;
            let sign = || "it has only its SOA and NS records".to_owned();
            listed.map(|it| (it.resource_record_sets.all.len() < 3).then(sign))
        }
        None => api.route53::<Zone>(region, &format!("hostedzone/{id}")).await.map(|_| None),
        Some((zone, name)) => {
            // The list starts at that name, or at whatever follows it.
            let path =
                format!("hostedzone/{zone}/rrset?maxitems=1&name={}", name.replace('*', "%2A"));
            let is_it = |it: &Record| {
                it.name.replace(r"\052", "*").trim_end_matches('.').eq_ignore_ascii_case(name)
            };
            let listed = api.route53::<Listed>(region, &path).await;
            listed.map(|it| {
                (!it.resource_record_sets.all.iter().any(is_it))
                    .then(|| "not in its zone".to_owned())
            })
        }
    };
    asked.or_else(|failure| failure.says(&["NoSuchHostedZone"]).map(Some).ok_or(failure))
}
