//! Accepts a raw public key if the consortium file lists it and it signed the handshake.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::verify_tls13_signature_with_raw_key;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::danger::{ClientCertVerified, ClientCertVerifier};
use rustls::{CertificateError, DigitallySignedStruct, DistinguishedName, SignatureScheme};

use super::{provider, wrap};
use crate::Member;

type Verdict<T> = Result<T, rustls::Error>;

#[derive(Debug)]
pub struct Pinned(Vec<CertificateDer<'static>>);

impl Pinned {
    pub fn new(members: &[Member]) -> Arc<Pinned> {
        Arc::new(Pinned(members.iter().map(|member| wrap(member.key)).collect()))
    }

    pub fn find(&self, key: &CertificateDer<'_>) -> Verdict<usize> {
        let index = self.0.iter().position(|pinned| pinned == key);
        index.ok_or(CertificateError::ApplicationVerificationFailure.into())
    }
}

/// The methods that both verifier traits share. Anyone can present a member's public key;
/// only the signature over the handshake shows that they hold its secret half.
macro_rules! verify_signatures {
    () => {
        fn verify_tls13_signature(
            &self,
            message: &[u8],
            key: &CertificateDer<'_>,
            signature: &DigitallySignedStruct,
        ) -> Verdict<HandshakeSignatureValid> {
            let algorithms = provider().signature_verification_algorithms;
            let key = key.as_ref().into();
            verify_tls13_signature_with_raw_key(message, &key, signature, &algorithms)
        }

        fn verify_tls12_signature(
            &self,
            _: &[u8],
            _: &CertificateDer<'_>,
            _: &DigitallySignedStruct,
        ) -> Verdict<HandshakeSignatureValid> {
            Err(rustls::PeerIncompatible::Tls12NotOffered.into())
        }

        fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
            vec![SignatureScheme::ED25519]
        }

        fn requires_raw_public_keys(&self) -> bool {
            true
        }
    };
}

impl ServerCertVerifier for Pinned {
    fn verify_server_cert(
        &self,
        key: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Verdict<ServerCertVerified> {
        self.find(key).map(|_| ServerCertVerified::assertion())
    }

    verify_signatures!();
}

impl ClientCertVerifier for Pinned {
    fn root_hint_subjects(&self) -> &[DistinguishedName] {
        &[]
    }

    fn verify_client_cert(
        &self,
        key: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: UnixTime,
    ) -> Verdict<ClientCertVerified> {
        self.find(key).map(|_| ClientCertVerified::assertion())
    }

    verify_signatures!();
}
