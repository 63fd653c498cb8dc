//! The TLS settings of a kubeconfig. kube's own refuse certificates that kubectl accepts.

mod shown;
mod trust;

use std::collections::BTreeSet;
use std::fs;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use kube::Config;
use kube::config::AuthInfo;
use rustls::ClientConfig;
use rustls::client::danger::ServerCertVerifier;
use rustls::crypto::{CryptoProvider, aws_lc_rs};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use secrecy::ExposeSecret;

use crate::text;
use trust::Trust;

/// `granted` is a credential plugin's certificate and key, which take the place of the kubeconfig's.
pub fn settings(config: &Config, granted: Option<&(String, String)>) -> Result<ClientConfig> {
    let provider = Arc::new(aws_lc_rs::default_provider());
    let verifier: Arc<dyn ServerCertVerifier> = match Trust::of(config, &provider) {
        Some(trust) => Arc::new(trust),
        None => Arc::new(rustls_platform_verifier::Verifier::new(provider.clone())?),
    };
    let builder = ClientConfig::builder_with_provider(provider.clone())
        .with_safe_default_protocol_versions()?
        .dangerous()
        .with_custom_certificate_verifier(verifier);
    let pair = granted.cloned().map_or_else(|| pair_of(&config.auth_info), |it| Ok(Some(it)))?;
    let Some((certificate, key)) = pair else { return Ok(builder.with_no_client_auth()) };
    let identity = SingleCertAndKey::from(identity(&certificate, &key, &provider)?);
    Ok(builder.with_client_cert_resolver(Arc::new(identity)))
}

/// Returns the certificates of a PEM file in DER. Like kubectl, this skips each block that is broken.
pub fn authorities_in(bundle: &[u8]) -> Result<Vec<Vec<u8>>> {
    // Each block is parsed from its own start, so that one which lacks its end cannot spoil the next.
    let starts = memchr::memmem::find_iter(bundle, "\n-----BEGIN ").chain([0]);
    let blocks = starts.filter_map(|start| CertificateDer::from_pem_slice(&bundle[start..]).ok());
    let found = BTreeSet::from_iter(blocks.map(|der| der.to_vec()));
    ensure!(bundle.is_empty() || !found.is_empty(), "it holds no certificate in PEM");
    Ok(Vec::from_iter(found))
}

/// Returns the user's certificate and key, as PEM.
fn pair_of(user: &AuthInfo) -> Result<Option<(String, String)>> {
    let load = |what: &str, data: Option<&str>, file: &Option<String>| {
        let bytes = match (data, file) {
            (Some(data), _) => {
                BASE64_STANDARD.decode(data).map_err(|_| anyhow!("the {what} is not base64"))?
            }
            (None, Some(file)) => {
                fs::read(file).map_err(|it| anyhow!("cannot read the {what} {file}: {it}"))?
            }
            (None, None) => return anyhow::Ok(None),
        };
        Ok(Some(text::decode(&bytes).into_owned()))
    };
    let (certificate, key) = (user.client_certificate_data.as_deref(), &user.client_key_data);
    let certificate = load("client certificate", certificate, &user.client_certificate)?;
    let key = load("client key", key.as_ref().map(ExposeSecret::expose_secret), &user.client_key)?;
    match (certificate, key) {
        (Some(_), None) => bail!("the client certificate has no key"),
        (certificate, key) => Ok(certificate.zip(key)),
    }
}

/// No message quotes the parser, which may quote the key.
fn identity(certificate: &str, key: &str, provider: &CryptoProvider) -> Result<CertifiedKey> {
    let chain: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(certificate.as_bytes()).collect();
    let chain = chain.unwrap_or_default();
    // Only as a trust anchor does webpki parse a certificate of X.509 version 1.
    let parsed = chain.first().and_then(|own| webpki::anchor_from_trusted_cert(own).ok());
    let public = webpki::spki_for_anchor(&parsed.context("the client certificate is malformed")?);
    let load = || {
        let labelled = PrivateKeyDer::from_pem_slice(key.as_bytes()).ok()?;
        // Like kubectl, this goes by what the key holds, and not by its label.
        let key = PrivateKeyDer::try_from(labelled.secret_der()).ok()?.clone_key();
        provider.key_provider.load_private_key(key).ok()
    };
    let key = load().context(
        "the client key must be PEM with no passphrase, \
         and be Ed25519, P-256, P-384, P-521, or RSA of 2048 to 8192 bits",
    )?;
    ensure!(key.public_key() == Some(public), "the client key does not belong to the certificate");
    Ok(CertifiedKey::new(chain, key))
}
