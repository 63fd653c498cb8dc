//! webpki objects to some claims in a certificate that Go accepts.
//!
//! It is shown a copy in which those claims are blanked, and signatures are checked over the true bytes.

use std::sync::LazyLock;

use regex::bytes::Regex;
use rustls::pki_types::{
    AlgorithmIdentifier, CertificateDer, InvalidSignature, SignatureVerificationAlgorithm,
};

/// Each claim is an extension in DER. Its groups are the bytes that are set to zero.
const CLAIMS: [&str; 3] = [
    // Its `basicConstraints` say CA:TRUE. An authority needs this first claim, so it keeps it.
    r"\x06\x03\x55\x1d\x13(?:\x01\x01.)?\x04.\x30.\x01\x01(\xff)",
    // Its `certificatePolicies` are critical.
    r"\x06\x03\x55\x1d\x20\x01\x01(\xff)",
    // Its `extKeyUsage` allows any purpose, and so it means the same as none.
    r"\x06\x03\x55\x1d(\x25)(?:\x01\x01(\xff))?\x04.\x30.(?:\x06\x08.{8})*\x06\x04\x55\x1d\x25\x00",
];

static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    CLAIMS.map(|claim| Regex::new(&format!("(?s-u){claim}")).expect("the pattern is valid"))
});

pub fn as_a_server(certificate: &[u8]) -> CertificateDer<'static> {
    without(&*PATTERNS, certificate)
}

pub fn as_an_authority(certificate: &[u8]) -> CertificateDer<'static> {
    without(&PATTERNS[1..], certificate)
}

fn without(claims: &[Regex], certificate: &[u8]) -> CertificateDer<'static> {
    let mut shown = certificate.to_vec();
    for claim in claims.iter().filter_map(|claim| claim.captures(certificate)) {
        claim.iter().skip(1).flatten().for_each(|byte| shown[byte.start()] = 0);
    }
    shown.into()
}

#[derive(Debug)]
pub struct AsSigned<'a> {
    pub algorithm: &'static dyn SignatureVerificationAlgorithm,
    /// Each pair is a certificate as webpki is shown it, and as the server sent it.
    pub pairs: &'a [(&'a CertificateDer<'a>, &'a CertificateDer<'a>)],
}

impl SignatureVerificationAlgorithm for AsSigned<'_> {
    fn verify_signature(
        &self,
        key: &[u8],
        message: &[u8],
        signature: &[u8],
    ) -> Result<(), InvalidSignature> {
        // The signed part of a certificate follows a header of at most four bytes.
        let signed = self.pairs.iter().find_map(|(shown, sent)| {
            let is_here =
                |start: &usize| shown.get(*start..).is_some_and(|it| it.starts_with(message));
            (0..=4).find(is_here).map(|start| &sent[start..][..message.len()])
        });
        self.algorithm.verify_signature(key, signed.ok_or(InvalidSignature)?, signature)
    }

    fn public_key_alg_id(&self) -> AlgorithmIdentifier {
        self.algorithm.public_key_alg_id()
    }

    fn signature_alg_id(&self) -> AlgorithmIdentifier {
        self.algorithm.signature_alg_id()
    }
}
