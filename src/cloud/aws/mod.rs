//! Asks AWS what exists, and what holds it. It only ever reads.
//! The wrong account or region answers as if everything were gone, so both are proved first.

mod api;
mod cli_login;
mod cluster;
mod command;
mod credentials;
mod ec2;
mod elb;
mod holders;
mod partition;
mod question;
mod resource;
mod route53;
mod tagged;
mod vpc;

use std::time::Duration;

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use serde::Deserialize;
use tokio::sync::Mutex;

pub use cluster::{Cluster, Part, owner_tag};
pub use command::Tie;
pub use holders::Holder;
pub use question::About;
pub use resource::{Located, Place, Resource, Sort, account_of, is_account, region_of};

use super::memory::Memory;
use super::{Answer, Cloud, Finding, Provider, Question};
use api::Api;
use ec2::Lookup;

pub struct Aws {
    api: Api,
    /// From `--aws-account`.
    vouched: Option<String>,
    /// This says for each place whether the credentials are proved to be for it. The lock has each proved only once.
    accounts: Mutex<Memory<Place, Result<AccountProof, String>>>,
    findings: Memory<Question, Answer>,
}

#[derive(Clone)]
enum AccountProof {
    Proved,
    /// Something that is found still exists, but nothing that is not found is gone.
    Unproven(String),
}

#[derive(Deserialize)]
struct CallerReply {
    #[serde(rename = "GetCallerIdentityResult")]
    caller: Caller,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Caller {
    account: String,
    arn: String,
}

/// It has what was found of a cluster.
pub struct Remains {
    pub parts: Vec<Part>,
    /// This says why there may be more.
    pub doubt: Option<String>,
}

impl Cloud for Aws {
    fn provider(&self) -> Provider {
        Provider::Aws
    }

    fn answer<'a>(&'a self, question: &'a Question) -> LocalBoxFuture<'a, Answer> {
        self.findings.recall_or(question.clone(), self.ask(question)).boxed_local()
    }
}

impl Aws {
    pub fn new(profile: Option<String>, account: Option<String>, deadline: Duration) -> Self {
        let (accounts, findings) = Default::default();
        Self { api: Api::new(profile, deadline), vouched: account, accounts, findings }
    }

    /// `named` is what the cluster's object listed as its own.
    pub async fn remains(&self, cluster: &Cluster, named: &[Resource]) -> Remains {
        let search = async {
            let doubt = match self.proof(&cluster.place).await? {
                AccountProof::Proved => None,
                AccountProof::Unproven(lack) => Some(lack),
            };
            Ok(Remains { parts: cluster::parts(&self.api, cluster, named).await?, doubt })
        };
        search.await.unwrap_or_else(|doubt| Remains { parts: Vec::new(), doubt: Some(doubt) })
    }

    async fn proof(&self, place: &Place) -> Result<AccountProof, String> {
        self.accounts.lock().await.recall_or(place.clone(), self.prove(place)).await
    }

    async fn ask(&self, question: &Question) -> Answer {
        let Question::Aws(place, about) = question else {
            return Err("it is not in AWS".to_owned());
        };
        let account_proof = self.proof(place).await?;
        let region = &place.region;
        let found = match about {
            About::Existence(resource) => self.existence(region, resource).await?,
            About::Holders(resource) => match self.existence(region, resource).await? {
                Finding::Exists(_) => {
                    Finding::HeldBy(holders::of(&self.api, region, resource).await?)
                }
                gone => gone,
            },
        };
        match (found, account_proof) {
            (Finding::Gone(_), AccountProof::Unproven(lack)) => Err(lack),
            (found, _) => Ok(found),
        }
    }

    async fn prove(
        &self,
        Place { region, account: named, witness, is_guessed }: &Place,
    ) -> Result<AccountProof, String> {
        let reply: CallerReply =
            self.api.query(&api::STS, region, "GetCallerIdentity", &[]).await?;
        let Caller { account, arn } = reply.caller;
        let expected = partition::of(region).map_or("", |it| it.name);
        if arn.split(':').nth(1) != Some(expected) || !is_account(&account) {
            return Err(format!(
                "the credentials are not for the partition {expected}; pass --aws-profile"
            ));
        }
        let wrong = |other: &Option<String>| other.clone().filter(|it| *it != account);
        if let Some(other) = wrong(named).or(wrong(&self.vouched)) {
            return Err(format!(
                "the credentials are for account {account}, and this is in {other}; pass --aws-profile"
            ));
        }
        if *is_guessed {
            return Ok(AccountProof::Unproven(format!(
                "it is not found in {region}, where the Nodes are, but nothing shows that to be its region"
            )));
        }
        let owner = match witness.as_ref().filter(|_| named.is_none()) {
            Some(witness) => match ec2::look_up(&self.api, region, witness).await? {
                // The owner of a shared VPC sees the interfaces of the others in it, and not their instances.
                Lookup::Found(item) if witness.sort == Sort::Vpc => {
                    let action = "DescribeNetworkInterfaces";
                    let all =
                        ec2::filtered(&self.api, region, action, "vpc-id", &witness.id).await?;
                    let is_shared =
                        all.iter().any(|it| is_account(&it.owner_id) && it.owner_id != account);
                    Some(item.owner_id).filter(|_| !is_shared)
                }
                Lookup::Found(item) => Some(item.owner_id),
                // A Node's instance must exist. A cluster's VPC may have gone with the rest.
                Lookup::Gone(_) if witness.sort == Sort::Instance => {
                    return Err(format!(
                        "account {account} lacks this cluster's own {witness}; pass --aws-profile"
                    ));
                }
                Lookup::Gone(_) => None,
            },
            None => None,
        };
        Ok(match named.is_some() || self.vouched.is_some() || owner.as_ref() == Some(&account) {
            true => AccountProof::Proved,
            false => AccountProof::Unproven(format!(
                "it is not found in account {account}, but nothing shows that to be its account; if it is, pass --aws-account"
            )),
        })
    }

    async fn existence(&self, region: &str, resource: &Resource) -> Result<Finding, String> {
        // A receipt may have been edited.
        let id = &Resource::new(resource.sort, &resource.id).ok_or("that is no AWS ID")?.id;
        let absence = match resource.sort {
            Sort::HostedZone | Sort::ZoneRecords | Sort::DnsRecord => {
                route53::absence(&self.api, region, resource).await?
            }
            Sort::Tagged => (self.is_untagged(region, resource).await?)
                .then(|| "nothing has that tag".to_owned()),
            Sort::TargetGroup => (!elb::has_target_group(&self.api, region, id).await?)
                .then(|| "not among its target groups".to_owned()),
            Sort::LoadBalancer => match elb::find(&self.api, region, id).await? {
                Some(found) => return Ok(Finding::Exists(found)),
                None => Some("not among its load balancers".to_owned()),
            },
            _ => match ec2::look_up(&self.api, region, resource).await? {
                Lookup::Found(_) => None,
                Lookup::Gone(sign) => Some(sign),
            },
        };
        Ok(absence.map_or_else(|| Finding::Exists(id.clone()), Finding::Gone))
    }

    /// Each candidate's own service is asked. One of a type that cannot be asked about may exist.
    async fn is_untagged(&self, region: &str, tag: &Resource) -> Result<bool, String> {
        for arn in tagged::candidates(&self.api, region, tag.tag().ok_or("that is no tag")?).await?
        {
            let Some(Located { resource, .. }) = Located::parse(&arn) else { return Ok(false) };
            if !matches!(Box::pin(self.existence(region, &resource)).await?, Finding::Gone(_)) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
