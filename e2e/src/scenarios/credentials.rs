//! Each kubeconfig is given to the real kubectl too, and the plugin must fare as it does.

use std::cell::Cell;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::rc::Rc;

use anyhow::{Result, ensure};
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::{Value, json};

use crate::backend::programs;
use crate::world::World;
use crate::{PLANTED, https};

scenarios! {
    /// Token files, empty fields, basic authentication and the providers that kubectl has dropped.
    "credentials-fields": Shared => fields,
    /// When a credential plugin runs, what it is told, and kuberc's policy for it.
    "credentials-plugin": Shared => plugin,
    /// A client certificate comes from a credential plugin, or as base64 with line breaks.
    "credentials-certificate": Shared => certificate,
    /// The provider rotates its refresh token, and kubectl still works afterwards.
    "credentials-oidc": Shared => oidc,
}

const WHY: &str = "why ns/default --kubeconfig=tried";
const EXEC: &str = "client.authentication.k8s.io/v1";

async fn kubectl_works(world: &World<'_>) -> Result<bool> {
    let mut kubectl = world.plugin.command(&programs::kubectl()?);
    Ok(kubectl.args(["get", "--raw=/api", "--kubeconfig=tried"]).output().await?.status.success())
}

fn try_user(world: &World<'_>, user: &Value) -> Result<String> {
    world.plugin.file("tried", &world.cluster.access.kubeconfig(user.clone()).to_string())
}

/// A plugin that notes what it is told in `runs`, and prints the first status once and then the second.
fn exec(world: &World<'_>, first: &Value, later: &Value) -> Result<Value> {
    let [first, later] = [first, later]
        .map(|it| json!({"apiVersion": EXEC, "kind": "ExecCredential", "status": it}));
    let script = format!(
        "#!/bin/sh\n[ -s runs ] && printf %s '{later}' || printf %s '{first}'\necho \"$KUBERNETES_EXEC_INFO\" >> runs\n"
    );
    let path = world.plugin.file("bin/sign-in", &script)?;
    fs::set_permissions(&path, fs::Permissions::from_mode(0o700))?;
    world.plugin.file("runs", "")?;
    Ok(
        json!({"apiVersion": EXEC, "command": path, "interactiveMode": "IfAvailable", "provideClusterInfo": true}),
    )
}

fn runs(world: &World<'_>) -> Result<Vec<Value>> {
    let noted = fs::read_to_string(world.plugin.home().join("runs"))?;
    world.plugin.file("runs", "")?;
    Ok(serde_json::Deserializer::from_str(&noted).into_iter().collect::<Result<_, _>>()?)
}

async fn fields(world: &World<'_>) -> Result<()> {
    let (plugin, token) = (&world.plugin, &world.cluster.access.token);
    plugin.file("good", &format!("{token}\n"))?;
    plugin.file("bad", PLANTED)?;
    let exec = exec(world, &json!({"token": token}), &json!({"token": token}))?;
    let dropped = json!({"name": "gcp", "config": {"cmd-path": exec["command"], "token-key": "{.status.token}"}});
    for (user, error) in [
        (json!({"tokenFile": "good"}), None),
        (json!({"tokenFile": "good", "token": PLANTED}), None),
        (json!({"tokenFile": "missing", "token": token}), None),
        (json!({"tokenFile": "bad", "token": token}), Some("rejected the credentials")),
        (json!({"tokenFile": "missing"}), Some("cannot read the token file")),
        (json!({"exec": exec, "token": "", "username": "", "password": "", "tokenFile": ""}), None),
        (
            json!({"exec": exec, "client-certificate": "", "client-certificate-data": "", "client-key-data": ""}),
            None,
        ),
        (json!({"exec": exec, "token": PLANTED}), Some("rejected the credentials")),
        (
            json!({"token": token, "username": "ann", "password": PLANTED}),
            Some("both a token and a username"),
        ),
        (json!({"auth-provider": dropped}), Some("no longer has the auth provider \"gcp\"")),
    ] {
        try_user(world, &user)?;
        ensure!(kubectl_works(world).await? == error.is_none(), "kubectl differs for {user}");
        runs(world)?;
        plugin
            .run(WHY)
            .await?
            .exits(error.is_some().into())?
            .says(error.unwrap_or("not deleting"))?;
        ensure!(error.is_none() || runs(world)?.is_empty(), "a program was run for {user}");
    }
    try_user(world, &json!({"token": token}))?;
    plugin
        .run(&format!("{WHY} --username=ann"))
        .await?
        .exits(1)?
        .says("both a token and a username")
        .map(drop)
}

async fn plugin(world: &World<'_>) -> Result<()> {
    let (plugin, access) = (&world.plugin, &world.cluster.access);
    let soon = json!({"token": access.token, "expirationTimestamp": crate::api::ago(-50)});
    let mut user = json!({"exec": exec(world, &soon, &soon)?});
    try_user(world, &user)?;
    ensure!(kubectl_works(world).await?, "kubectl cannot use the plugin");
    let told = |runs: Vec<Value>| {
        let parts = |it: &Value| {
            [
                "/apiVersion",
                "/spec/interactive",
                "/spec/cluster/server",
                "/spec/cluster/certificate-authority-data",
            ]
            .map(|at| it.pointer(at).cloned())
        };
        Vec::from_iter(runs.iter().map(parts))
    };
    let by_kubectl = told(runs(world)?);
    plugin.run(WHY).await?.exits(0)?;
    let by_us = told(runs(world)?);
    ensure!(by_us == by_kubectl && by_us.len() == 1, "{by_us:?} is not {by_kubectl:?}");

    // kubectl has this policy only from 1.35 on, so it is left out here.
    plugin.set("PATH", &plugin.home().join("bin").to_string_lossy());
    for (policy, is_allowed) in [
        ("DenyAll", false),
        ("Allowlist\ncredentialPluginAllowlist: [{name: sign-in}]", true),
        ("Allowlist\ncredentialPluginAllowlist: [{command: /elsewhere/sign-in}]", false),
        ("Whatever", false),
    ] {
        plugin.file(".kube/kuberc", &format!("apiVersion: kubectl.config.k8s.io/v1beta1\nkind: Preference\ncredentialPluginPolicy: {policy}\n"))?;
        plugin.run(WHY).await?.exits((!is_allowed).into())?;
        ensure!(
            runs(world)?.len() == usize::from(is_allowed),
            "the plugin's runs are wrong for {policy}"
        );
    }
    plugin.file("lenient", "credentialPluginPolicy: AllowAll")?;
    plugin.run(&format!("{WHY} --kuberc=lenient")).await?.exits(0)?;
    plugin.set("KUBERC", "off");

    let revoked = json!({"token": PLANTED});
    for (later, code) in [(&soon, 0), (&revoked, 1)] {
        exec(world, &revoked, later)?;
        plugin.run(WHY).await?.exits(code)?;
        ensure!(runs(world)?.len() == 2, "a 401 must run the plugin once more");
    }

    for (field, value, error) in [
        ("interactiveMode", "Always", "needs a terminal"),
        ("command", "absent", "Ask the platform team"),
    ] {
        user["exec"] = exec(world, &soon, &soon)?;
        (user["exec"][field], user["exec"]["installHint"]) =
            (value.into(), "Ask the platform team".into());
        try_user(world, &user)?;
        ensure!(!kubectl_works(world).await?, "kubectl takes {user}");
        plugin.run(WHY).await?.exits(1)?.says(error)?;
    }
    Ok(())
}

async fn certificate(world: &World<'_>) -> Result<()> {
    let read = |name| fs::read_to_string(world.cluster.folder().join(name));
    let status =
        json!({"clientCertificateData": read("client.crt")?, "clientKeyData": read("client.key")?});
    try_user(world, &json!({"exec": exec(world, &status, &status)?}))?;
    ensure!(
        kubectl_works(world).await? && runs(world)?.len() == 1,
        "kubectl cannot use the plugin"
    );
    // The certificate's user is let in, and has no rights.
    world.plugin.run(WHY).await?.exits(4)?.says("Forbidden")?;
    ensure!(runs(world)?.len() == 1, "the plugin ran more than once");

    let wrapped = |name| {
        let mut data = BASE64_STANDARD.encode(read(name)?);
        data.insert(76, '\n');
        anyhow::Ok(data)
    };
    try_user(
        world,
        &json!({"client-certificate-data": wrapped("client.crt")?, "client-key-data": wrapped("client.key")?}),
    )?;
    ensure!(kubectl_works(world).await?, "kubectl refuses base64 with line breaks");
    world.plugin.run(WHY).await?.exits(4)?.says("Forbidden").map(drop)
}

/// The API server does not know this provider, so each run ends in a 401. What counts is the file.
async fn oidc(world: &World<'_>) -> Result<()> {
    let plugin = &world.plugin;
    let expired = format!("e30.{}.x", BASE64_URL_SAFE_NO_PAD.encode(r#"{"exp":1}"#));
    let (spent, reused, port) =
        (Rc::new(Cell::new(0)), Rc::new(Cell::new(false)), Rc::new(Cell::new(0)));
    let address = world.cluster.harness_address();
    let answer = {
        let (spent, reused, port, id_token) =
            (spent.clone(), reused.clone(), port.clone(), expired.clone());
        move |uri: &str, body: &[u8]| {
            if uri.contains("openid-configuration") {
                return json!({"token_endpoint": format!("https://{address}:{}/token", port.get())}).to_string();
            }
            reused.set(
                reused.get()
                    || !String::from_utf8_lossy(body)
                        .contains(&format!("refresh_token=r{}r", spent.get())),
            );
            spent.set(spent.get() + 1);
            json!({"access_token": "a", "id_token": id_token, "refresh_token": format!("r{}r", spent.get())}).to_string()
        }
    };
    let provider = https::serve(world, answer).await?;
    port.set(provider.port);
    let authority = provider.as_client_config();
    let authority = BASE64_STANDARD.decode(authority["caBundle"].as_str().unwrap_or_default())?;
    let config = json!({
        "idp-issuer-url": format!("https://{address}:{}", provider.port), "client-id": "kubectl", "id-token": expired, "refresh-token": "r0r",
        "idp-certificate-authority": plugin.file("idp.crt", &String::from_utf8(authority)?)?,
    });
    let kubeconfig = world
        .cluster
        .access
        .kubeconfig(json!({"auth-provider": {"name": "oidc", "config": config}}));
    let before = format!("# mine\n{}", serde_saphyr::to_string(&kubeconfig)?);
    let real = plugin.file("dotfiles/config", &before)?;
    symlink(&real, plugin.home().join("tried"))?;

    plugin.run(WHY).await?.exits(1)?.says("rejected the credentials")?;
    let after = fs::read_to_string(&real)?.replace('"', "");
    ensure!(
        spent.get() > 0
            && after == before.replace("r0r", &format!("r{}r", spent.get())).replace('"', ""),
        "the kubeconfig became:\n{after}"
    );
    for is_kubectl in [true, false, true] {
        let earlier = spent.get();
        match is_kubectl {
            true => _ = kubectl_works(world).await?,
            false => _ = plugin.run(WHY).await?,
        }
        ensure!(spent.get() > earlier && !reused.get(), "a spent refresh token was sent, or none");
    }
    let earlier = spent.get();
    plugin.set("KUBECONFIG", "tried");
    let completer = plugin.home().join("kubectl_complete-deprovision");
    symlink(&plugin.binary, &completer)?;
    let offered = plugin.command(&completer).args(["why", "ns/"]).output().await?;
    ensure!(offered.stdout.ends_with(b":4\n"), "{offered:?}");
    ensure!(spent.get() == earlier, "completion, which may be cut short, spent a refresh token");
    Ok(())
}
