//! Each kubeconfig is given to the real kubectl too, and the plugin must fare as it does.

use std::cell::{Cell, RefCell};
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Result, ensure};
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

use crate::backend::programs;
use crate::fixtures::held;
use crate::kinds::{CLUSTER_ROLE_BINDING, SECRET, SERVICE_ACCOUNT};
use crate::world::{World, bind};
use crate::{PLANTED, https};

scenarios! {
    /// Token files, empty fields, basic authentication and the providers that kubectl has dropped.
    "credentials-fields": Shared => fields,
    /// When a credential plugin runs, what it is told, and kuberc's policy for it.
    "credentials-plugin": Shared => plugin,
    /// `NO_PROXY` exempts the same servers as in kubectl, and a credential plugin is told of the same proxy.
    "credentials-proxy": Shared => proxy,
    /// An HTTP or a SOCKS proxy that asks for a login carries the connection.
    "credentials-tunnel": Shared => tunnel,
    /// A client certificate comes from a credential plugin, or as base64 with line breaks.
    "credentials-certificate": Shared => certificate,
    /// kubectl renews an OIDC login for the plugin, before a run and in the middle of one.
    "credentials-oidc": Shared => oidc,
}

const WHY: &str = "why ns/default --kubeconfig=tried";
const EXEC: &str = "client.authentication.k8s.io/v1";

pub(super) async fn kubectl_works(world: &World<'_>) -> Result<bool> {
    let mut kubectl = world.plugin.command(&programs::kubectl()?);
    Ok(kubectl.args(["get", "--raw=/api", "--kubeconfig=tried"]).output().await?.status.success())
}

pub(super) fn try_user(world: &World<'_>, user: &Value) -> Result<String> {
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

/// Returns the address of a proxy that refuses every tunnel, and the number that it was asked for.
async fn refusing_proxy(world: &World<'_>) -> Result<(String, Rc<Cell<u32>>)> {
    let (listener, tunnels) = (TcpListener::bind("127.0.0.1:0").await?, Rc::new(Cell::new(0)));
    let (address, asked) = (listener.local_addr()?.to_string(), tunnels.clone());
    world.spawn(async move {
        while let Ok((mut socket, _)) = listener.accept().await {
            asked.set(asked.get() + 1);
            let _ = socket.read(&mut [0; 1024]).await;
            let _ = socket.write_all(b"HTTP/1.1 403 Forbidden\r\n\r\n").await;
        }
    });
    Ok((address, tunnels))
}

async fn proxy(world: &World<'_>) -> Result<()> {
    let (plugin, access) = (&world.plugin, &world.cluster.access);
    let (proxy, tunnels) = refusing_proxy(world).await?;
    plugin.set("HTTPS_PROXY", &proxy);
    let server: http::Uri = access.server.parse()?;
    let port = server.port_u16().unwrap_or(443);
    let token = json!({"token": access.token});
    let mut kubeconfig = access.kubeconfig(token.clone());
    kubeconfig["clusters"][0]["cluster"]["tls-server-name"] = server.host().into();
    let with_port = format!("localhost:{port}");
    // `LOCALHOST` and `0.0.0.0` both lead to the test's own server, and Go takes neither for loopback.
    for (host, list, is_direct) in [
        ("127.0.0.1", ",", true),
        ("LOCALHOST", "", false),
        ("LOCALHOST", "a,,<local>, LocalHost ,", true),
        ("LOCALHOST", "a,*", true),
        ("LOCALHOST", &with_port, true),
        ("LOCALHOST", "localhost:1,.localhost,*.localhost,host,127.0.0.0/8", false),
        ("0.0.0.0", "0.0.0.0", true),
        ("0.0.0.0", "a, 0.1.2.3/8", true),
        ("0.0.0.0", "00.0.0.0/8", true),
        ("0.0.0.0", "::ffff:0.0.0.0/104", true),
        ("0.0.0.0", "a, 00.0.0.0/8,0.0.0.0:1,0.0.0.0/33,0.0.1.0/24,::/0", false),
    ] {
        kubeconfig["clusters"][0]["cluster"]["server"] = format!("https://{host}:{port}").into();
        plugin.file("tried", &kubeconfig.to_string())?;
        plugin.set("NO_PROXY", list);
        ensure!(kubectl_works(world).await? == is_direct, "kubectl differs for {host} with {list}");
        tunnels.set(0);
        plugin.run(WHY).await?.exits((!is_direct).into())?;
        ensure!((tunnels.get() == 0) == is_direct, "the plugin differs for {host} with {list}");
    }

    // A credential plugin is told of the kubeconfig's proxy, and never of the environment's.
    kubeconfig["users"][0]["user"] = json!({"exec": exec(world, &token, &token)?});
    for named in [Value::Null, format!("http://{proxy}").into()] {
        kubeconfig["clusters"][0]["cluster"]["proxy-url"] = named.clone();
        plugin.file("tried", &kubeconfig.to_string())?;
        kubectl_works(world).await?;
        plugin.run(WHY).await?.exits(1)?;
        let told = Vec::from_iter(
            runs(world)?.iter().map(|it| it["spec"]["cluster"]["proxy-url"].clone()),
        );
        ensure!(told == [named.clone(), named], "kubectl and the plugin gave it {told:?}");
    }
    Ok(())
}

/// Lets in `ann` with the password `p@ss`, by SOCKS 5 or by HTTP, and leads only to `server`.
async fn carry(mut client: TcpStream, server: String) -> Result<()> {
    let is_socks = client.read_u8().await? == 5;
    let mut hear_and_say = async |ending: &[u8], reply: &[u8]| {
        let mut heard = Vec::new();
        while !heard.ends_with(ending) {
            heard.push(client.read_u8().await?);
        }
        client.write_all(reply).await?;
        anyhow::Ok(String::from_utf8_lossy(&heard).into_owned())
    };
    if is_socks {
        let port: u16 = server.rsplit(':').next().unwrap_or_default().parse()?;
        hear_and_say(&[2], &[5, 2]).await?;
        hear_and_say(b"\x03ann\x04p@ss", &[1, 0]).await?;
        hear_and_say(&port.to_be_bytes(), &[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).await?;
    } else {
        let head = hear_and_say(b"\r\n\r\n", b"HTTP/1.1 200 OK\r\n\r\n").await?;
        ensure!(head.contains(&server) && head.contains(&BASE64_STANDARD.encode("ann:p@ss")));
    }
    tokio::io::copy_bidirectional(&mut client, &mut TcpStream::connect(server).await?).await?;
    Ok(())
}

async fn tunnel(world: &World<'_>) -> Result<()> {
    let (plugin, access) = (&world.plugin, &world.cluster.access);
    let (listener, tunnels) = (TcpListener::bind("127.0.0.1:0").await?, Rc::new(Cell::new(0)));
    let (address, asked) = (listener.local_addr()?, tunnels.clone());
    let server = access.server.replace("https://", "");
    world.spawn(async move {
        let mut connections = tokio::task::JoinSet::new();
        while let Ok((socket, _)) = listener.accept().await {
            asked.set(asked.get() + 1);
            connections.spawn_local(carry(socket, server.clone()));
        }
    });
    let mut kubeconfig = access.kubeconfig(json!({"token": access.token}));
    for scheme in ["http", "socks5"] {
        let proxy = format!("{scheme}://ann:p%40ss@{address}");
        kubeconfig["clusters"][0]["cluster"]["proxy-url"] = proxy.into();
        plugin.file("tried", &kubeconfig.to_string())?;
        ensure!(kubectl_works(world).await?, "kubectl cannot use the {scheme} proxy");
        tunnels.set(0);
        plugin.run(WHY).await?.exits(0)?;
        ensure!(tunnels.get() > 0, "the plugin went round the {scheme} proxy");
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
    world.plugin.run(WHY).await?.exits(4)?.says("You lack the right")?;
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
    world.plugin.run(WHY).await?.exits(4)?.says("You lack the right").map(drop)
}

/// The API server takes no OIDC, so this provider issues a service account's token, which is a JWT too.
/// It redirects its discovery document, as some real ones do.
async fn oidc(world: &World<'_>) -> Result<()> {
    let plugin = &world.plugin;
    let jwt = |expiry: i64| {
        format!("e30.{}.x", BASE64_URL_SAFE_NO_PAD.encode(json!({"exp": expiry}).to_string()))
    };
    world.api.create(&SERVICE_ACCOUNT.at(world.name, "ann"), json!({})).await?;
    let subject = json!({"kind": "ServiceAccount", "namespace": world.name, "name": "ann"});
    bind(&world.api, &CLUSTER_ROLE_BINDING.named(world.name), "cluster-admin", subject).await?;
    let good = plugin.kubectl(&format!("create token ann -n {}", world.name)).await?;
    let next_token = Rc::new(RefCell::new(good.trim().to_owned()));
    let (spent, reused, port) =
        (Rc::new(Cell::new(0)), Rc::new(Cell::new(false)), Rc::new(Cell::new(0)));
    let address = world.cluster.harness_address();
    let answer = {
        let (spent, reused, port, next_token) =
            (spent.clone(), reused.clone(), port.clone(), next_token.clone());
        move |uri: &str, body: &[u8]| {
            if uri.contains("openid-configuration") {
                return https::Answer::Redirect("/discovery");
            }
            if uri == "/discovery" {
                let endpoint = format!("https://{address}:{}/token", port.get());
                return json!({"token_endpoint": endpoint}).to_string().into();
            }
            let expected = format!("refresh_token=r{}r", spent.get());
            reused.set(reused.get() || !String::from_utf8_lossy(body).contains(&expected));
            spent.set(spent.get() + 1);
            let id_token = next_token.replace(good.trim().to_owned());
            json!({"access_token": "a", "id_token": id_token, "refresh_token": format!("r{}r", spent.get())}).to_string().into()
        }
    };
    let provider = https::serve(world, answer).await?;
    port.set(provider.port);
    // The current context is another one, whose login must be left alone.
    let signed_in_with = |id_token: Option<&str>| {
        let mut config = json!({
            "idp-issuer-url": format!("https://{address}:{}", provider.port), "client-id": "kubectl",
            "refresh-token": format!("r{}r", spent.get()),
            "idp-certificate-authority-data": provider.as_client_config()["caBundle"],
        });
        id_token.into_iter().for_each(|token| config["id-token"] = token.into());
        let mut kubeconfig = world.cluster.access.kubeconfig(json!({"token": PLANTED}));
        let cluster = kubeconfig["clusters"][0]["name"].clone();
        let user =
            json!({"name": "ann", "user": {"auth-provider": {"name": "oidc", "config": config}}});
        let context = json!({"name": "work", "context": {"cluster": cluster, "user": "ann"}});
        kubeconfig["users"] = json!([kubeconfig["users"][0], user]);
        kubeconfig["contexts"] = json!([kubeconfig["contexts"][0], context]);
        anyhow::Ok(serde_saphyr::to_string(&kubeconfig)?)
    };
    let (why, file) = (format!("{WHY} --context=work"), plugin.home().join("tried"));

    let expired = signed_in_with(Some(&jwt(1)))?;
    fs::write(&file, &expired)?;
    plugin.run(&why).await?.exits(1)?.says("neither kubectl nor oc is on PATH")?;
    plugin.set("PATH", &programs::kubectl()?.with_file_name("").to_string_lossy());
    let completer = plugin.home().join("kubectl_complete-deprovision");
    symlink(&plugin.binary, &completer)?;
    let typed = ["why", "--kubeconfig=tried", "--context=work", "ns/"];
    let offered = plugin.command(&completer).args(typed).output().await?;
    ensure!(offered.stdout == b":4\n", "{offered:?}");
    ensure!(
        spent.get() == 0 && fs::read_to_string(&file)? == expired,
        "the login was renewed without kubectl, or during completion"
    );

    for (id_token, is_utf16) in [(Some(jwt(1)), false), (None, false), (Some(jwt(1)), true)] {
        let (text, earlier) = (signed_in_with(id_token.as_deref())?, spent.get());
        let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        fs::write(&file, if is_utf16 { utf16 } else { text.into_bytes() })?;
        for _ in 0..2 {
            plugin.run(&why).await?.exits(0)?;
            ensure!(spent.get() == earlier + 1, "two runs must share one renewal");
        }
    }

    // The first new token has lapsed by the time that it is used, so the run needs a second.
    let earlier = spent.get();
    fs::write(&file, signed_in_with(None)?)?;
    next_token.replace(jwt(1));
    plugin.run(&why).await?.exits(0)?;
    ensure!(spent.get() > earlier + 1, "the lapsed token was not renewed");

    // kubectl renews no token before it expires, so a rejected one needs a new sign-in.
    let rejected = signed_in_with(Some(&jwt(4_000_000_000)))?;
    fs::write(&file, &rejected)?;
    plugin.run(&why).await?.exits(1)?.says("sign in again")?;
    ensure!(fs::read_to_string(&file)? == rejected, "the kubeconfig was changed");

    // The token is revoked during a wait, and by then the one in the kubeconfig has expired.
    let (object, anchor) = (held::stuck(world, "blue").await?, SECRET.at(world.name, "anchor"));
    world.api.create(&anchor, json!({})).await?;
    let bound = "--bound-object-kind=Secret --bound-object-name=anchor";
    let revocable = plugin.kubectl(&format!("create token ann -n {} {bound}", world.name)).await?;
    fs::write(&file, signed_in_with(Some(revocable.trim()))?)?;
    let earlier = spent.get();
    let revoke = async {
        fs::write(&file, signed_in_with(Some(&jwt(1)))?)?;
        world.api.delete(&anchor).await?;
        // The API server remembers a token for ten seconds, and a waiting plugin asks only after a change.
        for round in 0..120 {
            if spent.get() > earlier {
                break;
            }
            world
                .api
                .patch(&object, json!({"metadata": {"labels": {"round": round.to_string()}}}))
                .await?;
            tokio::time::sleep(Duration::from_millis(500)).await;
        }
        held::finish(world, &object).await
    };
    let wait =
        format!("why {} --wait --kubeconfig=tried --context=work", object.arguments().join(" "));
    plugin.run_through(&wait, vec![("blue", Box::pin(revoke))]).await?.exits(0)?;
    ensure!(spent.get() == earlier + 1, "the login was not renewed during the wait");
    ensure!(!reused.get(), "a spent refresh token was sent");
    Ok(())
}
