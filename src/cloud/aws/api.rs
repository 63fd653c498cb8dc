//! Signed requests to AWS. Each is a read.

use std::collections::HashMap;
use std::time::{Duration, SystemTime};

use aws_credential_types::Credentials;
use aws_sigv4::http_request::{SignableBody, SignableRequest, SigningSettings, sign};
use aws_sigv4::sign::v4::SigningParams;
use aws_types::service_config::ServiceConfigKey;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tokio::sync::Mutex;

use super::credentials::Settings;
use super::partition;
use super::resource::region_of;
use crate::cloud::http::{self, Http, Reply};
use crate::text::duration;

pub struct Service {
    /// As AWS's settings know it.
    id: &'static str,
    /// In its host's name, and in a signature.
    name: &'static str,
    version: &'static str,
}

pub static STS: Service = Service { id: "STS", name: "sts", version: "2011-06-15" };
pub static EC2: Service = Service { id: "EC2", name: "ec2", version: "2016-11-15" };
pub static ELB: Service =
    Service { id: "Elastic Load Balancing", name: "elasticloadbalancing", version: "2012-06-01" };
pub static ELB_V2: Service = Service {
    id: "Elastic Load Balancing v2",
    name: "elasticloadbalancing",
    version: "2015-12-01",
};
static ROUTE_53: Service = Service { id: "Route 53", name: "route53", version: "2013-04-01" };
static TAGGING: Service =
    Service { id: "Resource Groups Tagging API", name: "tagging", version: "20170126" };

pub enum Failure {
    Refused {
        status: u16,
        code: String,
    },
    /// With the reason.
    NoAnswer(String),
}

impl Failure {
    /// The code, if it is one of these. A server in trouble may say anything.
    pub fn says(&self, codes: &[&str]) -> Option<String> {
        match self {
            Self::Refused { status: 400 | 404, code } if codes.contains(&code.as_str()) => {
                Some(code.clone())
            }
            _ => None,
        }
    }
}

impl From<Failure> for String {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Refused { status, code } => {
                format!(
                    "AWS answered {}, which proves nothing",
                    format!("{status} {code}").trim_end()
                )
            }
            Failure::NoAnswer(reason) => reason,
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Refusal {
    /// EC2 wraps it once more.
    errors: Option<Box<Self>>,
    error: Option<Box<Self>>,
    #[serde(alias = "__type")]
    code: String,
}

impl Refusal {
    fn code(self) -> String {
        self.errors.or(self.error).map_or(self.code, |inner| inner.code())
    }
}

/// It is empty for a reply that is no refusal.
fn code_of(reply: &Reply) -> String {
    if reply.status == 200 {
        return String::new();
    }
    let refusal = serde_json::from_slice(&reply.body).or_else(|_| xml::<Refusal>(&reply.body));
    refusal.unwrap_or_default().code()
}

/// All of these services but EC2 throttle with status 400, so only the code tells.
const THROTTLED: [&str; 6] = [
    "Throttling",
    "ThrottlingException",
    "ThrottledException",
    "RequestThrottled",
    "RequestLimitExceeded",
    "PriorRequestNotComplete",
];

struct Login {
    settings: Settings,
    credentials: Credentials,
}

pub struct Api {
    http: Http,
    profile: Option<String>,
    /// By partition. A failure is kept, so that a credential program runs once.
    logins: Mutex<HashMap<&'static str, Result<Login, String>>>,
}

struct Request<'a> {
    method: reqwest::Method,
    path: &'a str,
    headers: &'a [(&'a str, &'a str)],
    body: String,
}

impl Api {
    pub fn new(profile: Option<String>, deadline: Duration) -> Self {
        Self { http: Http::new(deadline), profile, logins: Mutex::default() }
    }

    pub async fn query<T: DeserializeOwned>(
        &self,
        service: &Service,
        region: &str,
        action: &str,
        parameters: &[(&str, &str)],
    ) -> Result<T, Failure> {
        let mut form = form_urlencoded::Serializer::new(String::new());
        let body = form
            .extend_pairs([("Action", action), ("Version", service.version)])
            .extend_pairs(parameters)
            .finish();
        let headers = &[("content-type", "application/x-www-form-urlencoded; charset=utf-8")];
        xml(&self
            .send(
                service,
                region,
                Request { method: reqwest::Method::POST, path: "/", headers, body },
            )
            .await?)
    }

    /// `path` follows the API's version.
    pub async fn route53<T: DeserializeOwned>(
        &self,
        region: &str,
        path: &str,
    ) -> Result<T, Failure> {
        let path = &format!("/{}/{path}", ROUTE_53.version);
        xml(&self
            .send(
                &ROUTE_53,
                region,
                Request { method: reqwest::Method::GET, path, headers: &[], body: String::new() },
            )
            .await?)
    }

    pub async fn tagged<T: DeserializeOwned>(
        &self,
        region: &str,
        query: serde_json::Value,
    ) -> Result<T, Failure> {
        let target = format!("ResourceGroupsTaggingAPI_{}.GetResources", TAGGING.version);
        let headers = &[("content-type", "application/x-amz-json-1.1"), ("x-amz-target", &target)];
        let request =
            Request { method: reqwest::Method::POST, path: "/", headers, body: query.to_string() };
        serde_json::from_slice(&self.send(&TAGGING, region, request).await?).map_err(|_| garbled())
    }

    async fn send(
        &self,
        service: &Service,
        region: &str,
        request: Request<'_>,
    ) -> Result<Vec<u8>, Failure> {
        let (base, region, credentials) =
            self.prepare(service, region).await.map_err(Failure::NoAnswer)?;
        let url = format!("{base}{}", request.path);
        let signed =
            signature(&credentials, service.name, region, SystemTime::now(), &url, &request)
                .map_err(|error| Failure::NoAnswer(error.to_string()))?;
        let build = |client: &reqwest::Client| {
            let headers = request
                .headers
                .iter()
                .copied()
                .chain(signed.iter().map(|(name, value)| (&**name, &**value)));
            let unsigned = client.request(request.method.clone(), &url).body(request.body.clone());
            headers.fold(unsigned, |it, (name, value)| it.header(name, value))
        };
        let may_pass = |it: &Reply| it.may_pass() || THROTTLED.contains(&code_of(it).as_str());
        let reply = self.http.send(&base, build, may_pass).await.map_err(Failure::NoAnswer)?;
        if reply.status == 200 {
            return Ok(reply.body);
        }
        Err(Failure::Refused { status: reply.status, code: code_of(&reply) })
    }

    /// The endpoint, the region to sign for, and credentials that have not expired.
    async fn prepare<'r>(
        &self,
        service: &Service,
        region: &'r str,
    ) -> Result<(String, &'r str, Credentials), String> {
        let partition = partition::of(region).filter(|_| region_of(region) == Some(region));
        let partition = partition
            .ok_or_else(|| format!("this release cannot ask about the region {region:?}"))?;
        let mut logins = self.logins.lock().await;
        let is_spent = |login: &Login| {
            login
                .credentials
                .expiry()
                .is_some_and(|it| it < SystemTime::now() + Duration::from_secs(30))
        };
        if logins.get(partition.name).is_none_or(|login| login.as_ref().is_ok_and(is_spent)) {
            logins.insert(partition.name, self.log_in(region).await);
        }
        let Login { settings, credentials } =
            logins[partition.name].as_ref().map_err(String::clone)?;
        let key = ServiceConfigKey::builder()
            .service_id(service.id)
            .env("AWS_ENDPOINT_URL")
            .profile("endpoint_url")
            .build();
        let configured = settings
            .config
            .service_config()
            .zip(key.ok())
            .and_then(|(config, key)| config.load_config(key));
        let is_global = service.id == ROUTE_53.id;
        // In GovCloud the usual hosts are the FIPS ones, and the tagging API has no other.
        let is_fips = settings.config.use_fips() == Some(true)
            && partition.name == "aws"
            && service.id != TAGGING.id;
        let name = format!("{}{}", service.name, if is_fips { "-fips" } else { "" });
        let base = match configured {
            Some(url) => http::safe_base("AWS_ENDPOINT_URL, or a profile's endpoint_url,", &url)
                .map_err(|error| error.to_string())?,
            None if is_global => {
                format!("https://{}", partition.route53.replace(service.name, &name))
            }
            None => format!("https://{name}.{region}.{}", partition.suffix),
        };
        Ok((base, if is_global { partition.global_region } else { region }, credentials.clone()))
    }

    async fn log_in(&self, region: &str) -> Result<Login, String> {
        let (profile, deadline) = (self.profile.as_deref(), self.http.deadline);
        let login = async {
            let settings = Settings::load(&self.http, profile, region).await?;
            Ok(Login { credentials: settings.credentials(profile).await?, settings })
        };
        let late = |_| {
            format!(
                "no AWS credentials came in {}; sign in by hand, then try again",
                duration::brief(deadline)
            )
        };
        tokio::time::timeout(deadline, login).await.map_err(late)?
    }
}

/// The headers to add.
fn signature(
    credentials: &Credentials,
    service: &str,
    region: &str,
    time: SystemTime,
    url: &str,
    request: &Request,
) -> anyhow::Result<Vec<(String, String)>> {
    let identity = credentials.clone().into();
    let parameters = SigningParams::builder()
        .identity(&identity)
        .region(region)
        .name(service)
        .time(time)
        .settings(SigningSettings::default());
    let body = SignableBody::Bytes(request.body.as_bytes());
    let signable =
        SignableRequest::new(request.method.as_str(), url, request.headers.iter().copied(), body)?;
    let (instructions, _) = sign(signable, &parameters.build()?.into())?.into_parts();
    Ok(instructions.headers().map(|(name, value)| (name.to_owned(), value.to_owned())).collect())
}

fn xml<T: DeserializeOwned>(body: &[u8]) -> Result<T, Failure> {
    quick_xml::de::from_reader(body).map_err(|_| garbled())
}

pub const MAX_PAGES: usize = 50;

pub fn endless() -> Failure {
    Failure::NoAnswer("a list from AWS did not end".to_owned())
}

pub fn garbled() -> Failure {
    Failure::NoAnswer(
        "the reply was not what AWS sends; check the endpoint and any proxy".to_owned(),
    )
}

/// The value is botocore's for the same request. moto checks no signature.
#[test]
fn a_request_is_signed_as_botocore_signs_it() {
    let credentials =
        Credentials::new("AKIDEXAMPLE", "secret", Some("token".to_owned()), None, "test");
    let time = SystemTime::from("2026-03-02T12:00:00Z".parse::<jiff::Timestamp>().unwrap());
    let headers = &[("content-type", "application/x-www-form-urlencoded; charset=utf-8")];
    let request = Request {
        method: reqwest::Method::POST,
        path: "/",
        headers,
        body: "Action=DescribeVpcs&Version=2016-11-15".to_owned(),
    };
    let signed = signature(
        &credentials,
        "ec2",
        "eu-west-1",
        time,
        "https://ec2.eu-west-1.amazonaws.com/",
        &request,
    )
    .unwrap();
    let (_, authorization) = signed.iter().find(|(name, _)| name == "authorization").unwrap();
    assert!(
        authorization.ends_with(
            "Signature=c76ce8eeae451ca8d542e89c9e94d0f3fa2bf0c52d8a08493ba1fbfb581736e0"
        ),
        "{authorization}"
    );
}
