//! Whether to trust a server, by the rules of Go that kubectl follows.
//!
//! webpki does the checking. Go differs from it in three ways: a server's own certificate may be
//! given as the authority, the authority is checked too, and [some claims](shown) are no flaw.

use std::fs;
use std::path::PathBuf;

use kube::Config;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{self, CryptoProvider, WebPkiSupportedAlgorithms};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use webpki::{EndEntityCert, KeyUsage};

use super::shown::{self, AsSigned};

#[derive(Debug)]
pub struct Trust {
    /// It is `None` if the user has said to trust any server.
    authorities: Option<Vec<Vec<u8>>>,
    /// A Pod's file of authorities is replaced when they are rotated.
    file: Option<PathBuf>,
    algorithms: WebPkiSupportedAlgorithms,
}

impl Trust {
    /// Returns `None` where the kubeconfig leaves the decision to the operating system.
    pub fn of(config: &Config, provider: &CryptoProvider) -> Option<Self> {
        let authorities = match config.accept_invalid_certs {
            true => None,
            false => Some(config.root_cert.clone()?),
        };
        let algorithms = provider.signature_verification_algorithms;
        Some(Self { authorities, file: config.root_cert_file.clone(), algorithms })
    }

    fn check_chain(
        &self,
        own: &CertificateDer,
        intermediates: &[CertificateDer],
        authorities: &[Vec<u8>],
        now: UnixTime,
    ) -> Result<(), Error> {
        let server = shown::as_a_server(own);
        if authorities.contains(&own.to_vec()) && objection_to(&server, now).is_none() {
            return Ok(());
        }
        let between = Vec::from_iter(intermediates.iter().map(|it| shown::as_an_authority(it)));
        let pairs = Vec::from_iter(between.iter().zip(intermediates).chain([(&server, own)]));
        let as_signed = |&algorithm| AsSigned { algorithm, pairs: &pairs };
        let algorithms = Vec::from_iter(self.algorithms.all.iter().map(as_signed));
        let algorithms = Vec::from_iter(algorithms.iter().map(|it| it as _));
        let parsed = ParsedCertificate::try_from(&server)?;
        let leads_to = |is_tried: &dyn Fn(&[u8]) -> bool| {
            let mut roots = RootCertStore::empty();
            let tried = authorities.iter().filter(|it| is_tried(it));
            roots.add_parsable_certificates(tried.map(|it| shown::as_an_authority(it)));
            verify_server_cert_signed_by_trust_anchor(&parsed, &roots, &between, now, &algorithms)
        };
        leads_to(&|authority| may_sign(authority, now)).map_err(|_| {
            let unfit = "the certificate authority has expired, is not valid yet, \
                         is not for servers, or lacks CA:TRUE";
            leads_to(&|_| true).err().unwrap_or_else(|| Error::General(unfit.to_owned()))
        })
    }
}

/// Returns what webpki has against this as a server's certificate, other than its issuer and its names.
/// It checks the dates, then CA:TRUE, then the key's purposes, and only then looks for the issuer.
fn objection_to(certificate: &CertificateDer, now: UnixTime) -> Option<webpki::Error> {
    let checked = EndEntityCert::try_from(certificate).and_then(|parsed| {
        parsed.verify_for_usage(&[], &[], &[], now, KeyUsage::server_auth(), None, None).map(drop)
    });
    checked.err().filter(|error| *error != webpki::Error::UnknownIssuer)
}

/// An authority must say CA:TRUE, be in date, and allow servers.
/// One that webpki parses only as an anchor, such as version 1, passes.
fn may_sign(authority: &[u8], now: UnixTime) -> bool {
    let as_itself = shown::as_an_authority(authority);
    let is_one = objection_to(&as_itself, now) == Some(webpki::Error::CaUsedAsEndEntity);
    (is_one && objection_to(&shown::as_a_server(authority), now).is_none())
        || EndEntityCert::try_from(&as_itself).is_err()
}

impl ServerCertVerifier for Trust {
    fn verify_server_cert(
        &self,
        own: &CertificateDer,
        intermediates: &[CertificateDer],
        name: &ServerName,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        if let Some(loaded) = &self.authorities {
            let read = |file| super::authorities_in(&fs::read(file).ok()?).ok();
            let current = self.file.as_ref().and_then(read);
            self.check_chain(own, intermediates, current.as_ref().unwrap_or(loaded), now)?;
            verify_server_name(&ParsedCertificate::try_from(&shown::as_a_server(own))?, name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        own: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let own = &shown::as_a_server(own);
        match self.authorities {
            Some(_) => crypto::verify_tls12_signature(message, own, signature, &self.algorithms),
            None => Ok(HandshakeSignatureValid::assertion()),
        }
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        own: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let own = &shown::as_a_server(own);
        match self.authorities {
            Some(_) => crypto::verify_tls13_signature(message, own, signature, &self.algorithms),
            None => Ok(HandshakeSignatureValid::assertion()),
        }
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
