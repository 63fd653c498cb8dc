//! Whether to trust a server, by the rules of Go that kubectl follows.
//!
//! webpki does the checking. Go differs from it in three ways: a server's own certificate may be
//! given as the authority, a server's certificate may say CA:TRUE, and the authority is checked too.

use std::path::PathBuf;
use std::sync::LazyLock;

use kube::Config;
use regex::bytes::Regex;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{self, CryptoProvider, WebPkiSupportedAlgorithms};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{
    AlgorithmIdentifier, CertificateDer, InvalidSignature, ServerName,
    SignatureVerificationAlgorithm, UnixTime,
};
use rustls::server::ParsedCertificate;
use rustls::{DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use webpki::{EndEntityCert, KeyUsage};

/// The extension `basicConstraints` in DER, up to the byte that says CA:TRUE.
static IS_AN_AUTHORITY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s-u)\x06\x03\x55\x1d\x13(\x01\x01.)?\x04.\x30.\x01\x01\xff")
        .expect("it is valid")
});

#[derive(Debug)]
pub struct Trust {
    /// It is `None` if the user has said to trust any server.
    authorities: Option<Vec<CertificateDer<'static>>>,
    /// A Pod's file of authorities is replaced when they are rotated.
    file: Option<PathBuf>,
    algorithms: WebPkiSupportedAlgorithms,
}

impl Trust {
    /// Returns `None` where the kubeconfig leaves the decision to the operating system.
    pub fn of(config: &Config, provider: &CryptoProvider) -> Option<Self> {
        let authorities = match config.accept_invalid_certs {
            true => None,
            false => Some(config.root_cert.clone()?.into_iter().map(Into::into).collect()),
        };
        let algorithms = provider.signature_verification_algorithms;
        Some(Self { authorities, file: config.root_cert_file.clone(), algorithms })
    }

    fn check_chain(
        &self,
        own: &CertificateDer,
        intermediates: &[CertificateDer],
        authorities: &[CertificateDer],
        now: UnixTime,
    ) -> Result<(), Error> {
        let mut shown = own.to_vec();
        if objection_to(own, now) == Some(webpki::Error::CaUsedAsEndEntity)
            && let Some(claim) = IS_AN_AUTHORITY.find(own)
        {
            shown[claim.end() - 1] = 0;
        }
        let shown = CertificateDer::from(shown);
        let as_signed = |&algorithm| AsSigned { algorithm, shown: &shown, signed: own };
        let algorithms = Vec::from_iter(self.algorithms.all.iter().map(as_signed));
        let algorithms = Vec::from_iter(algorithms.iter().map(|it| it as _));
        let parsed = ParsedCertificate::try_from(&shown)?;
        let leads_to = |authorities: &[CertificateDer]| {
            let mut roots = RootCertStore::empty();
            roots.add_parsable_certificates(authorities.iter().cloned());
            verify_server_cert_signed_by_trust_anchor(
                &parsed,
                &roots,
                intermediates,
                now,
                &algorithms,
            )
        };
        if authorities.contains(own) && objection_to(&shown, now).is_none() {
            return Ok(());
        }
        let fit = Vec::from_iter(authorities.iter().filter(|it| may_sign(it, now)).cloned());
        leads_to(&fit).map_err(|_| {
            let unfit = "the certificate authority has expired, is not valid yet, or lacks CA:TRUE";
            leads_to(authorities).err().unwrap_or_else(|| Error::General(unfit.to_owned()))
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

/// An authority must be in date and say CA:TRUE. One that webpki parses only as an anchor, such as version 1, passes.
fn may_sign(authority: &CertificateDer, now: UnixTime) -> bool {
    objection_to(authority, now) == Some(webpki::Error::CaUsedAsEndEntity)
        || EndEntityCert::try_from(authority).is_err()
}

/// webpki is shown the server's certificate with CA:FALSE. This checks the signature over the true bytes.
#[derive(Debug)]
struct AsSigned<'a> {
    algorithm: &'static dyn SignatureVerificationAlgorithm,
    shown: &'a [u8],
    signed: &'a [u8],
}

impl SignatureVerificationAlgorithm for AsSigned<'_> {
    fn verify_signature(
        &self,
        key: &[u8],
        message: &[u8],
        signature: &[u8],
    ) -> Result<(), InvalidSignature> {
        // The signed part of a certificate follows a header of at most four bytes.
        let start = (0..=4).find(|start| self.shown[*start..].starts_with(message));
        let message = start.map_or(message, |start| &self.signed[start..][..message.len()]);
        self.algorithm.verify_signature(key, message, signature)
    }

    fn public_key_alg_id(&self) -> AlgorithmIdentifier {
        self.algorithm.public_key_alg_id()
    }

    fn signature_alg_id(&self) -> AlgorithmIdentifier {
        self.algorithm.signature_alg_id()
    }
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
            let read = |file| CertificateDer::pem_file_iter(file).ok()?.map(Result::ok).collect();
            let current: Option<Vec<_>> = self.file.as_ref().and_then(read);
            self.check_chain(own, intermediates, current.as_ref().unwrap_or(loaded), now)?;
            verify_server_name(&ParsedCertificate::try_from(own)?, name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        own: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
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
        match self.authorities {
            Some(_) => crypto::verify_tls13_signature(message, own, signature, &self.algorithms),
            None => Ok(HandshakeSignatureValid::assertion()),
        }
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
