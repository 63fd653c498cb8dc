//! The endpoints of each Azure cloud, and the variables that replace them.

use anyhow::Result;

use super::credentials::variable;

/// Name, authority, Resource Manager and token audience.
const CLOUDS: [[&str; 4]; 5] = [
    [
        "AzurePublicCloud",
        "login.microsoftonline.com",
        "management.azure.com",
        "management.core.windows.net",
    ],
    [
        "AzureUSGovernmentCloud",
        "login.microsoftonline.us",
        "management.usgovcloudapi.net",
        "management.core.usgovcloudapi.net",
    ],
    [
        "AzureChinaCloud",
        "login.chinacloudapi.cn",
        "management.chinacloudapi.cn",
        "management.core.chinacloudapi.cn",
    ],
    [
        "AzureGermanCloud",
        "login.microsoftonline.de",
        "management.microsoftazure.de",
        "management.core.cloudapi.de",
    ],
    [
        "AzureBleuCloud",
        "login.sovcloud-identity.fr",
        "management.sovcloud-api.fr",
        "management.sovcloud-api.fr",
    ],
];

#[derive(Debug, PartialEq)]
pub struct Endpoints {
    pub authority: String,
    pub manager: String,
    pub audience: String,
}

#[derive(Default)]
pub struct Overrides {
    authority: Option<String>,
    manager: Option<String>,
    audience: Option<String>,
}

impl Overrides {
    pub fn from_environment() -> Result<Self> {
        Ok(Self {
            authority: endpoint("AZURE_AUTHORITY_HOST")?,
            manager: endpoint("AZURE_RESOURCE_MANAGER_ENDPOINT")?,
            audience: variable("AZURE_RESOURCE_MANAGER_AUDIENCE"),
        })
    }

    /// An unknown name never falls back to the public cloud.
    pub fn cloud(&self, name: &str) -> Result<Endpoints, String> {
        let name = if name.is_empty() { CLOUDS[0][0] } else { name };
        let known = CLOUDS.iter().find(|cloud| cloud[0].eq_ignore_ascii_case(name));
        let usual = |column: usize| known.map(|cloud| format!("https://{}", cloud[column]));
        let (Some(authority), Some(manager)) =
            (self.authority.clone().or(usual(1)), self.manager.clone().or(usual(2)))
        else {
            return Err(format!(
                "the cloud {name:?} is not known; set AZURE_AUTHORITY_HOST and AZURE_RESOURCE_MANAGER_ENDPOINT"
            ));
        };
        let audience =
            self.audience.clone().unwrap_or_else(|| usual(3).unwrap_or(manager.clone()) + "/");
        Ok(Endpoints { authority, manager, audience })
    }
}

fn endpoint(name: &str) -> Result<Option<String>> {
    let Some(value) = variable(name) else { return Ok(None) };
    // Azure's own tools take a bare host too.
    let url = if value.contains("://") { value } else { format!("https://{value}") };
    crate::cloud::http::safe_base(name, &url).map(Some)
}

#[test]
fn a_sovereign_cloud_has_its_own_endpoints_and_an_unknown_one_has_none() {
    let china = Overrides::default().cloud("AzureChinaCloud").unwrap();
    assert_eq!(
        [china.authority, china.manager, china.audience],
        [
            "https://login.chinacloudapi.cn",
            "https://management.chinacloudapi.cn",
            "https://management.core.chinacloudapi.cn/"
        ]
    );
    assert!(Overrides::default().cloud("AzureStackCloud").is_err());
}
