//! etcd, kube-apiserver and kube-controller-manager as local processes, on loopback.

use std::fs;
use std::net::TcpListener;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use http::Method;
use serde_json::json;

use super::Needs;
use super::janitor::Janitor;
use super::programs::Programs;
use super::{Access, Cluster, Users};
use crate::api::{Api, eventually};
use crate::crds::Crds;

const START_LIMIT: Duration = Duration::from_secs(120);

pub async fn start(programs: &Programs, crds: &Crds, needs: Needs) -> Result<Cluster> {
    // Another process can take a port between our choosing and the server's binding it.
    let (mut janitor, access, api) = match start_api_server(programs, needs).await {
        Ok(started) => started,
        Err(_) => start_api_server(programs, needs).await?,
    };
    // Before the controller manager, whose garbage collector looks for new types only every 30 s.
    crds.install(&api, |kind| needs.includes(kind)).await?;
    janitor.start(
        &programs.controller_manager,
        "--kubeconfig admin.kubeconfig --leader-elect=false --secure-port 0 --kube-api-qps 200 --kube-api-burst 400",
    )?;
    let made_by_controllers = "/api/v1/namespaces/default/serviceaccounts/default";
    eventually("the controller manager runs", async || {
        Ok(api.call(Method::GET, made_by_controllers, None).await?.is_some())
    })
    .await?;
    Ok(Cluster {
        api,
        access,
        audit_log: janitor.folder.join("audit.log"),
        node: None,
        janitor: janitor.into(),
    })
}

async fn start_api_server(programs: &Programs, needs: Needs) -> Result<(Janitor, Access, Api)> {
    let mut janitor = Janitor::new()?;
    let folder = janitor.folder.clone();
    let [client, peer, secure] = free_ports()?;
    let Users { admin_token, plugin_token: token } = Users::write(&folder)?;
    let access = Access {
        server: format!("https://127.0.0.1:{secure}"),
        authority: folder.join("certs/apiserver.crt"),
        token,
    };
    fs::write(
        folder.join("admin.kubeconfig"),
        access.kubeconfig(json!({"token": admin_token})).to_string(),
    )?;
    let key = rcgen::KeyPair::generate()?;
    fs::write(folder.join("accounts.key"), key.serialize_pem())?;
    fs::write(folder.join("accounts.pub"), key.public_key_pem())?;
    // This certificate is a user's, and also the authority for other users'.
    let (mut user, user_key) = (rcgen::CertificateParams::default(), rcgen::KeyPair::generate()?);
    user.is_ca = rcgen::IsCa::Ca(rcgen::BasicConstraints::Unconstrained);
    fs::write(folder.join("client.crt"), user.self_signed(&user_key)?.pem())?;
    fs::write(folder.join("client.key"), user_key.serialize_pem())?;

    janitor.start(
        &programs.etcd,
        &format!(
            "--data-dir etcd --unsafe-no-fsync --listen-client-urls http://127.0.0.1:{client} \
             --advertise-client-urls http://127.0.0.1:{client} --listen-peer-urls http://127.0.0.1:{peer}"
        ),
    )?;
    // Service addresses are on loopback too, so that no webhook call can leave the machine.
    janitor.start(
        &programs.api_server,
        &format!(
            "--etcd-servers http://127.0.0.1:{client} --cert-dir certs --bind-address 127.0.0.1 \
             --advertise-address 127.0.0.1 --secure-port {secure} --endpoint-reconciler-type none \
             --service-cluster-ip-range 127.96.0.0/16 --token-auth-file tokens.csv --authorization-mode RBAC \
             --client-ca-file client.crt \
             --service-account-key-file accounts.pub --service-account-signing-key-file accounts.key \
             --service-account-issuer https://kubernetes.default.svc --disable-admission-plugins ServiceAccount \
             --audit-policy-file audit.json --audit-log-path audit.log --audit-log-maxsize 100000"
        ),
    )?;

    let started = Instant::now();
    while started.elapsed() < START_LIMIT && !janitor.has_lost_a_program() {
        if let Ok(api) =
            access.client(&admin_token).map(|client| Api::new(client, needs.capi_version()))
            && matches!(api.call(Method::GET, "/readyz", None).await, Ok(Some(_)))
        {
            return Ok((janitor, access, api));
        }
        tokio::time::sleep(Duration::from_millis(200)).await;
    }
    let last_lines = [&programs.etcd, &programs.api_server].map(|program| {
        let log = fs::read_to_string(janitor.log_of(program)).unwrap_or_default();
        log.lines().rev().take(5).collect::<Vec<_>>().join("\n")
    });
    bail!("the API server did not become ready:\n{}", last_lines.join("\n"))
}

fn free_ports<const N: usize>() -> Result<[u16; N]> {
    let mut ports = [0; N];
    let mut held = Vec::new();
    for port in &mut ports {
        held.push(TcpListener::bind("127.0.0.1:0")?);
        *port = held[held.len() - 1].local_addr()?.port();
    }
    Ok(ports)
}
