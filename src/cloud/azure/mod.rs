//! Asks Azure Resource Manager whether things exist. It only ever reads.

mod credentials;
mod endpoints;
mod token;

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use futures::FutureExt;
use futures::future::LocalBoxFuture;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;

use super::http::Http;
use super::memory::Memory;
use super::{Account, Answer, Cloud, Finding, Provider, Question, Resource};
use credentials::Credentials;
use endpoints::Overrides;
use token::Tokens;

const PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_');

/// Each type has its own API version.
const API_VERSIONS: [(&str, &str); 5] = [
    ("/providers/microsoft.compute/disks/", "2023-10-02"),
    ("/providers/microsoft.compute/", "2024-03-01"),
    ("/providers/microsoft.network/privatednszones/", "2024-06-01"),
    ("/providers/microsoft.network/", "2023-11-01"),
    ("/providers/microsoft.managedidentity/", "2024-11-30"),
];
const GROUP_API_VERSION: &str = "2021-04-01";

pub struct Azure {
    http: Http,
    tokens: Tokens,
    overrides: Overrides,
    findings: Memory<Resource, Answer>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Body {
    id: String,
    error: Error,
    properties: Properties,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Error {
    code: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Properties {
    subnets: Option<Vec<Child>>,
}

#[derive(Deserialize)]
struct Child {
    id: String,
}

impl Cloud for Azure {
    fn provider(&self) -> Provider {
        Provider::Azure
    }

    fn answer<'a>(&'a self, question: &'a Question) -> LocalBoxFuture<'a, Answer> {
        let answer = async move {
            let Question::Azure(resource) = question else {
                return Err("it is not in Azure".to_owned());
            };
            let key =
                Resource { account: resource.account.clone(), id: resource.id.to_lowercase() };
            self.findings.recall_or(key, self.ask(resource)).await
        };
        answer.boxed_local()
    }
}

impl Azure {
    /// `None` without credentials: no call to Azure is then ever made.
    pub fn configured(file: Option<&Path>, cli: bool, deadline: Duration) -> Result<Option<Self>> {
        let Some(credentials) = Credentials::find(file, cli)? else { return Ok(None) };
        Ok(Some(Self {
            http: Http::new(deadline),
            tokens: Tokens::new(credentials),
            overrides: Overrides::from_environment()?,
            findings: Memory::default(),
        }))
    }

    /// Decides on the error code, never on the status alone.
    async fn ask(&self, Resource { account, id }: &Resource) -> Answer {
        let (status, body) = self.get(account, id).await?;
        let is_group = group_of(id).is_some_and(|group| group.len() == id.len());
        let parent = id.to_ascii_lowercase().rfind("/subnets/").map(|end| &id[..end]);
        match (status, body.error.code.as_str(), parent) {
            (200, ..) if !body.id.is_empty() => Ok(Finding::Exists(id.clone())),
            (404, code @ "ResourceGroupNotFound", _) => Ok(Finding::Gone(code.to_owned())),
            (404, code @ "ResourceNotFound", _) if !is_group => Ok(Finding::Gone(code.to_owned())),
            (404, code @ ("NotFound" | "ParentResourceNotFound"), Some(parent)) => {
                let (status, network) = self.get(account, parent).await?;
                let is_listed =
                    |subnets: &Vec<Child>| subnets.iter().any(|it| it.id.eq_ignore_ascii_case(id));
                let parent_is_gone = status == 404 && network.error.code == "ResourceNotFound";
                match parent_is_gone
                    || (status == 200
                        && network.properties.subnets.is_some_and(|it| !is_listed(&it)))
                {
                    true => Ok(Finding::Gone(code.to_owned())),
                    false => Err(doubt(404, code)),
                }
            }
            (status, code, _) => Err(doubt(status, code)),
        }
    }

    async fn get(&self, account: &Account, id: &str) -> Result<(u16, Body), String> {
        let is_plain = |segment: &str| !matches!(segment, "" | "." | "..");
        let group = group_of(id)
            .filter(|_| id.split('/').skip(1).all(is_plain))
            .ok_or("that is not an Azure resource ID")?;
        let below_group = id[group.len()..].to_lowercase();
        let version = match API_VERSIONS.iter().find(|(prefix, _)| below_group.starts_with(prefix))
        {
            Some((_, version)) => version,
            None if below_group.is_empty() => GROUP_API_VERSION,
            None => return Err("this release cannot ask about that type".to_owned()),
        };
        let cloud = self.overrides.cloud(&account.cloud)?;
        let token = self.tokens.get(&self.http, &cloud, &account.tenant).await?;
        let path = format!("{}?api-version={version}", utf8_percent_encode(id, PATH));
        let reply = self.http.get(&cloud.manager, &path, &token).await?;
        Ok((reply.status, serde_json::from_slice(&reply.body).unwrap_or_default()))
    }
}

fn doubt(status: u16, code: &str) -> String {
    let hint = match (status, code) {
        (403, _) => {
            "; an identity whose only role was on a deleted group gets this too, so use one with Reader on the subscription"
        }
        (_, "SubscriptionNotFound") => "; that is also the answer from the wrong cloud or tenant",
        (404, "") => "; that may be a proxy, or the wrong endpoint",
        _ => "",
    };
    format!("Azure answered {}, which proves nothing{hint}", format!("{status} {code}").trim_end())
}

/// Gives the command for the types that only ever belong to one machine or one private link.
/// A resource group, an availability set, a public IP or a base domain's zone may be lent or shared.
pub fn delete_command(id: &str) -> Option<String> {
    let below_group = id[group_of(id)?.len()..].to_lowercase();
    let command = match below_group.split('/').collect::<Vec<_>>()[..] {
        [.., "virtualmachines", _] => "az vm delete --yes",
        [.., "networkinterfaces", _] => "az network nic delete",
        [.., "disks", _] => "az disk delete --yes",
        [.., "privateendpoints" | "privatelinkservices", _] => "az resource delete",
        [.., "privatednszones", zone] if zone.ends_with(".hypershift.local") => {
            "az resource delete"
        }
        _ => return None,
    };
    Some(format!("{command} --ids {}", crate::text::command_line([id])))
}

/// The `/subscriptions/S/resourceGroups/G` that an ID starts with.
pub fn group_of(id: &str) -> Option<&str> {
    let parts: Vec<_> = id.splitn(6, '/').take(5).collect();
    let ["", subscriptions, subscription, groups, group] = parts[..] else { return None };
    let is_id = subscriptions.eq_ignore_ascii_case("subscriptions")
        && groups.eq_ignore_ascii_case("resourcegroups");
    (is_id && !subscription.is_empty() && !group.is_empty())
        .then(|| &id[..parts.iter().map(|it| it.len() + 1).sum::<usize>() - 1])
}

#[test]
fn a_group_is_the_start_of_an_id() {
    assert_eq!(
        group_of("/subscriptions/s/resourcegroups/g/providers/a/b/c"),
        Some("/subscriptions/s/resourcegroups/g")
    );
    assert_eq!(
        group_of("/subscriptions/s/resourceGroups/g"),
        Some("/subscriptions/s/resourceGroups/g")
    );
    assert_eq!(
        ["", "/subscriptions//resourceGroups/g", "https://example.com/a/b/c"].map(group_of),
        [None; 3]
    );
}

#[test]
fn what_may_be_shared_has_no_delete_command() {
    for (below_group, has_command) in [
        ("", false),
        ("/providers/Microsoft.Compute/virtualMachines/vm", true),
        ("/providers/Microsoft.Compute/availabilitySets/heron_md-as", false),
        ("/providers/Microsoft.Network/publicIPAddresses/pip-vm", false),
        ("/providers/Microsoft.Network/privateEndpoints/router", true),
        ("/providers/Microsoft.Network/privateDnsZones/otter.hypershift.local", true),
        ("/providers/Microsoft.Network/privateDnsZones/example.com", false),
    ] {
        let id = format!("/subscriptions/s/resourceGroups/disks{below_group}");
        assert_eq!(delete_command(&id).is_some(), has_command, "{id}");
    }
}
