//! Certificates and keys as OpenSSL makes them. Each is given to the real kubectl too.

use std::fs;
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use tokio::io::{AsyncBufReadExt, BufReader};

use super::credentials::{kubectl_works, try_user};
use crate::backend::programs;
use crate::world::World;

scenarios! {
    /// The API server lets in each kind of client certificate and key that it does from kubectl.
    "certificates-client": Shared => client,
    /// A server is trusted exactly when kubectl trusts it.
    "certificates-server": Shared => server,
}

const P256: &str = "-newkey ec -pkeyopt ec_paramgen_curve:P-256";
const P384: &str = "-newkey ec -pkeyopt ec_paramgen_curve:P-384";
const P521: &str = "-newkey ec -pkeyopt ec_paramgen_curve:P-521";
const RSA: &str = "-newkey rsa:2048";
const AUTHORITY: &str = "-addext basicConstraints=critical,CA:TRUE";
const LEAF: &str = "-addext basicConstraints=CA:FALSE";
const NAMED: &str = "-addext subjectAltName=IP:127.0.0.1";
const EXPIRED: &str = "-not_before 20200101000000Z -not_after 20210101000000Z";

async fn openssl(world: &World<'_>, arguments: &str) -> Result<String> {
    let mut command = world.plugin.command(&programs::openssl()?);
    let output = command.args(arguments.split_whitespace()).output().await?;
    ensure!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}

/// Writes `NAME.crt` and `NAME.key`, with no extension that the flags do not ask for.
async fn issue(world: &World<'_>, name: &str, issuer: &str, flags: &[&str]) -> Result<()> {
    let signer = match issuer {
        "" => String::new(),
        _ => format!("-CA {issuer}.crt -CAkey {issuer}.key"),
    };
    let (subject, flags) = (name.trim_end_matches('2'), flags.join(" "));
    let files = format!("-config /dev/null -noenc -keyout {name}.key -out {name}.crt");
    openssl(world, &format!("req -x509 {files} -subj /CN={subject} {signer} {flags}")).await?;
    let shown = openssl(world, &format!("x509 -in {name}.crt -noout -text")).await?;
    ensure!(shown.contains("Version: 1") == flags.contains("-x509v1"), "{shown}");
    Ok(())
}

async fn client(world: &World<'_>) -> Result<()> {
    let plugin = &world.plugin;
    for end in ["crt", "key"] {
        let own = world.cluster.folder().join(format!("client.{end}"));
        fs::copy(own, plugin.home().join(format!("ca.{end}")))?;
    }
    let read = |name| fs::read_to_string(plugin.home().join(name));
    let attempt = async |case: &str, key: &str, error: Option<&str>| {
        plugin.file("tried.key", key)?;
        try_user(world, &json!({"client-certificate": "ann.crt", "client-key": "tried.key"}))?;
        ensure!(kubectl_works(world).await? == error.is_none(), "kubectl differs for {case}");
        // The certificate's user is let in, and has no rights.
        let run = plugin.run("why ns/default --kubeconfig=tried").await?;
        let run = run.exits(if error.is_some() { 1 } else { 4 }).context(case.to_owned())?;
        run.says(error.unwrap_or("You lack the right")).map(drop)
    };
    for flags in [[RSA, "-x509v1"], [P521, "-x509v1"], [P384, LEAF], [P521, LEAF]] {
        issue(world, "ann", "ca", &flags).await?;
        attempt(&flags.join(" "), &read("ann.key")?, None).await?;
        let traditional = openssl(world, "pkey -in ann.key -traditional").await?;
        attempt(&format!("a traditional key of {flags:?}"), &traditional, None).await?;
    }
    issue(world, "ann", "ca", &["-newkey ed25519", LEAF]).await?;
    attempt("Ed25519", &read("ann.key")?, None).await?;

    issue(world, "ann", "ca", &[P256, "-x509v1"]).await?;
    let (key, traditional) = (read("ann.key")?, openssl(world, "ec -in ann.key").await?);
    let parameters = openssl(world, "ecparam -name prime256v1").await?;
    let encrypted = openssl(world, "pkey -in ann.key -aes128 -passout pass:word").await?;
    for (case, key, error) in [
        ("parameters first", parameters + &traditional, None),
        ("no public part", openssl(world, "ec -in ann.key -no_public").await?, None),
        ("a wrong label", traditional.replace("EC PRIVATE", "PRIVATE"), None),
        ("text around it", openssl(world, "pkey -in ann.key -text").await?, None),
        ("CRLF", key.replace('\n', "\r\n"), None),
        ("one file for both", read("ann.crt")? + &key + &read("ca.key")?, None),
        ("a passphrase", encrypted, Some("no passphrase")),
        ("another's key", read("ca.key")?, Some("does not belong to the certificate")),
    ] {
        attempt(case, &key, error).await?;
    }
    issue(world, "ann", "ca", &[P256, LEAF, EXPIRED]).await?;
    attempt("an expired one", &read("ann.key")?, Some("rejected the credentials")).await
}

async fn server(world: &World<'_>) -> Result<()> {
    let elsewhere = "-addext subjectAltName=DNS:elsewhere.test";
    let for_clients = "-addext extendedKeyUsage=clientAuth";
    let constrained = "-addext nameConstraints=critical,permitted;IP:192.0.2.0/255.255.255.0";
    let any_use = "-addext extendedKeyUsage=critical,clientAuth,anyExtendedKeyUsage";
    let policy = "-addext 2.5.29.32=critical,DER:3007300506032a0304";
    let pss = "-sigopt rsa_padding_mode:pss -sigopt rsa_pss_saltlen:digest";
    // A name that ends in 2 has the subject of the one without it, and another key.
    let certificates: &[(_, _, &[_])] = &[
        ("ca", "", &[P256, AUTHORITY]),
        ("ca2", "", &[P256, AUTHORITY]),
        ("leaf", "ca", &[P256, LEAF, NAMED, "-sha512"]),
        ("leaf2", "ca", &[P256, LEAF, NAMED]),
        ("expired", "ca", &[P256, LEAF, NAMED, EXPIRED]),
        ("misnamed", "ca", &[P256, LEAF, elsewhere]),
        ("v1", "ca", &[P256, "-x509v1"]),
        ("signing", "ca", &[P256, AUTHORITY, NAMED]),
        ("below-signing", "signing", &[P256, LEAF, NAMED]),
        ("below-leaf", "leaf", &[P256, LEAF, NAMED]),
        ("p521-ca", "", &[P521, AUTHORITY]),
        ("p521", "p521-ca", &[P521, LEAF, NAMED]),
        ("v1-ca", "", &[RSA, "-x509v1"]),
        ("below-v1", "v1-ca", &["-newkey ed25519", LEAF, NAMED]),
        ("old-ca", "", &[P256, AUTHORITY, NAMED, EXPIRED]),
        ("below-old", "old-ca", &[P256, LEAF, NAMED]),
        ("narrow-ca", "", &[P256, AUTHORITY, constrained]),
        ("below-narrow", "narrow-ca", &[P256, AUTHORITY, NAMED]),
        ("own", "", &[RSA, AUTHORITY, NAMED]),
        ("own2", "", &[P256, AUTHORITY, NAMED]),
        ("own-leaf", "", &[P256, LEAF, NAMED, "-addext keyUsage=digitalSignature"]),
        ("own-misnamed", "", &[P256, AUTHORITY, elsewhere]),
        ("own-client", "", &[P256, AUTHORITY, NAMED, for_clients]),
        ("below-ca2", "ca2", &[P256, LEAF, NAMED, "-addext authorityKeyIdentifier=none"]),
        ("any-use", "ca", &[P256, NAMED, any_use]),
        ("policy", "ca", &[P256, NAMED, policy]),
        ("lax-middle", "ca", &[P256, AUTHORITY, policy, any_use]),
        ("below-lax", "lax-middle", &[P256, NAMED]),
        ("odd", "ca", &[P256, NAMED, "-addext 1.2.3.4=critical,ASN1:NULL"]),
        ("sha1", "ca", &[P256, NAMED, "-sha1"]),
        ("pss", "v1-ca", &[P384, NAMED, pss]),
        ("pss-sha1", "v1-ca", &[P256, NAMED, pss, "-sha1"]),
        ("tiny-ca", "", &["-newkey rsa:768", AUTHORITY]),
        ("below-tiny", "tiny-ca", &[P256, NAMED]),
        ("clients-ca", "", &[P256, AUTHORITY, for_clients]),
        ("below-clients", "clients-ca", &[P256, NAMED]),
        ("strict-ca", "", &[P256, "-addext basicConstraints=CA:TRUE,pathlen:0"]),
        (
            "below-strict",
            "strict-ca",
            &[P256, NAMED, "-addext authorityKeyIdentifier=issuer:always"],
        ),
        ("domain-ca", "", &[P256, AUTHORITY, "-addext nameConstraints=permitted;DNS:a.test"]),
        ("b.test", "domain-ca", &[P256, NAMED]),
    ];
    for (name, issuer, flags) in certificates {
        issue(world, name, issuer, flags).await?;
    }
    // This is the authority "strict-ca" after a renewal that kept its key.
    let renewal = "req -x509 -config /dev/null -key strict-ca.key -subj /CN=strict-ca";
    openssl(world, &format!("{renewal} {AUTHORITY} -out renewed.crt")).await?;
    let read = |name| fs::read_to_string(world.plugin.home().join(format!("{name}.crt")));
    let block = |body| format!("-----BEGIN CERTIFICATE-----\n{body}\n-----END CERTIFICATE-----\n");
    for (name, text) in [
        ("rotated", read("ca")? + &read("ca2")?),
        ("after-junk", block("!!!!") + &block("AAAA") + &read("ca")?),
        ("after-cut", read("ca2")?[..200].to_owned() + "\n" + &read("ca")?),
        ("commented-out", read("p521-ca")? + "# " + &read("ca")?),
        ("junk", block("!!!!")),
    ] {
        world.plugin.file(&format!("{name}.crt"), &text)?;
    }
    let (unknown, forged) = (Some("UnknownIssuer"), Some("BadSignature"));
    // Each case is the server's certificate and flags, the authority, and the error. No authority means any.
    for (shown, flags, authority, error) in [
        ("leaf", "", "ca", None),
        ("leaf", "-tls1_2", "ca", None),
        ("leaf", "", "leaf", None),
        ("leaf", "-cert_chain ca.crt", "leaf", None),
        ("leaf", "", "rotated", None),
        ("below-ca2", "", "rotated", None),
        ("leaf", "", "after-junk", None),
        ("leaf", "", "after-cut", None),
        ("below-strict", "", "renewed", None),
        ("p521", "", "p521-ca", None),
        ("below-v1", "", "v1-ca", None),
        ("own", "", "own", None),
        ("own", "-tls1_2", "own", None),
        ("own", "-tls1_2 -sigalgs RSA+SHA384", "own", None),
        ("own-leaf", "", "own-leaf", None),
        ("signing", "", "ca", None),
        ("below-signing", "-cert_chain signing.crt", "ca", None),
        ("below-signing", "", "signing", None),
        ("any-use", "", "ca", None),
        ("policy", "", "ca", None),
        ("below-lax", "-cert_chain lax-middle.crt", "ca", None),
        ("below-lax", "", "lax-middle", None),
        ("b.test", "", "domain-ca", None),
        ("pss", "", "v1-ca", None),
        ("v1", "", "", None),
        ("v1", "", "ca", Some("UnsupportedCertVersion")),
        ("leaf", "", "junk", Some("authority is malformed")),
        ("leaf", "", "p521-ca", unknown),
        ("leaf", "", "commented-out", unknown),
        ("leaf", "-cert_chain ca.crt", "p521-ca", unknown),
        ("below-signing", "", "ca", unknown),
        ("leaf", "", "ca2", forged),
        ("signing", "", "ca2", forged),
        ("policy", "", "ca2", forged),
        ("below-lax", "-cert_chain lax-middle.crt", "ca2", forged),
        ("below-ca2", "", "ca", forged),
        ("leaf2", "", "leaf", unknown),
        ("own2", "", "own", Some("invalid peer certificate")),
        ("expired", "", "ca", Some("expired")),
        ("expired", "", "expired", Some("expired")),
        ("old-ca", "", "old-ca", Some("expired")),
        ("below-old", "", "old-ca", Some("authority has expired")),
        ("below-leaf", "", "leaf", Some("lacks CA:TRUE")),
        ("below-leaf", "-cert_chain leaf.crt", "ca", Some("invalid peer certificate")),
        ("below-clients", "", "clients-ca", Some("is not for servers")),
        ("below-narrow", "", "narrow-ca", Some("NameConstraintViolation")),
        ("odd", "", "ca", Some("UnsupportedCriticalExtension")),
        ("sha1", "", "ca", Some("UnsupportedSignatureAlgorithm")),
        ("pss-sha1", "", "v1-ca", Some("UnsupportedSignatureAlgorithm")),
        ("below-tiny", "", "tiny-ca", Some("invalid peer certificate")),
        ("misnamed", "", "ca", Some("not valid for name")),
        ("own-misnamed", "", "own-misnamed", Some("not valid for name")),
        ("own-client", "", "own-client", Some("server authentication")),
    ] {
        let flags = format!("-cert {shown}.crt -key {shown}.key {flags}");
        visit(world, &flags, authority, error)
            .await
            .with_context(|| format!("with {flags}, and {authority:?} as the authority"))?;
    }
    // Neither program offers this cipher.
    let flags = "-cert own.crt -key own.key -tls1_2 -cipher DHE-RSA-AES128-GCM-SHA256";
    visit(world, flags, "own", Some("run `kubectl proxy`")).await
}

/// OpenSSL serves two files, which describe a cluster with no types.
async fn visit(world: &World<'_>, flags: &str, authority: &str, error: Option<&str>) -> Result<()> {
    let plugin = &world.plugin;
    plugin.file("api", &json!({"kind": "APIVersions", "versions": []}).to_string())?;
    plugin.file("apis", &json!({"kind": "APIGroupList", "groups": []}).to_string())?;
    let mut server = plugin.command(&programs::openssl()?);
    // At a higher level of security, OpenSSL would refuse to show the weak certificates.
    server.args("s_server -WWW -accept 127.0.0.1:0 -cipher DEFAULT@SECLEVEL=0".split(' '));
    server.args(flags.split_whitespace());
    let mut server = server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let mut said = BufReader::new(server.stdout.take().context("no stdout")?).lines();
    let address = loop {
        let line = said.next_line().await?.context("OpenSSL's server did not start")?;
        if let Some(address) = line.strip_prefix("ACCEPT ") {
            break format!("https://{address}");
        }
    };
    let mut kubeconfig = world.cluster.access.kubeconfig(json!({"token": "any"}));
    kubeconfig["clusters"][0]["cluster"] = match authority {
        "" => json!({"server": address, "insecure-skip-tls-verify": true}),
        _ => json!({"server": address, "certificate-authority": format!("{authority}.crt")}),
    };
    plugin.file("tried", &kubeconfig.to_string())?;
    ensure!(kubectl_works(world).await? == error.is_none(), "kubectl differs");
    let run = plugin.run("role --kubeconfig=tried").await?.exits(error.is_some().into())?;
    run.says(error.unwrap_or("kind: ClusterRole")).map(drop)
}
