//! Asks a cloud whether things exist. It only ever reads.

pub mod aws;
pub mod azure;
mod http;
mod memory;

use std::fmt;

use futures::future::LocalBoxFuture;
use serde::{Deserialize, Serialize};

pub use azure::Azure;

#[derive(Clone, Copy, PartialEq)]
pub enum Provider {
    Azure,
    Aws,
}

pub trait Cloud {
    fn provider(&self) -> Provider;

    /// It is asked only about its own provider's resources.
    fn answer<'a>(&'a self, question: &'a Question) -> LocalBoxFuture<'a, Answer>;
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Question {
    /// This asks whether the resource exists.
    Azure(Resource),
    Aws(aws::Place, aws::About),
}

impl Question {
    pub fn provider(&self) -> Provider {
        if matches!(self, Self::Azure(_)) { Provider::Azure } else { Provider::Aws }
    }
}

/// Recordings store it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Finding {
    /// It has the ID that deletes the resource.
    Exists(String),
    /// It has the error code or the other sign that proves this.
    Gone(String),
    HeldBy(Vec<aws::Holder>),
}

/// Which Azure a resource is in, as the Kubernetes objects say.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Account {
    /// Such as `AzureUSGovernmentCloud`. Empty for the public cloud.
    pub cloud: String,
    /// Empty where no object names it: the credentials' tenant is then used.
    pub tenant: String,
}

/// Where a stored ID can be asked about. Receipts have one field for each cloud.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Location {
    /// Set where `id` is an Azure resource ID, which `leftovers` can ask about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub azure: Option<Account>,
    /// Set where `id` stands for an AWS resource, which `leftovers` can ask about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub aws: Option<aws::Located>,
    /// Set where it is an AWSCluster's infrastructure, or a part of that. `leftovers` searches AWS
    /// for the whole, and gives a command only for what it then finds to be the cluster's own.
    #[serde(default, rename = "awsCluster", skip_serializing_if = "Option::is_none")]
    pub aws_cluster: Option<aws::Cluster>,
    /// Whether the resource was shown to be the object's own, and meant to be deleted with it.
    /// Only then does it get a command that deletes it. Older receipts lack this field.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub owned: Option<bool>,
}

/// A resource or a resource group.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Resource {
    pub account: Account,
    pub id: String,
}

impl fmt::Display for Resource {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "whether {} exists in Azure", self.id)
    }
}

/// `Err` says why the cloud gave no definite answer.
pub type Answer = Result<Finding, String>;
