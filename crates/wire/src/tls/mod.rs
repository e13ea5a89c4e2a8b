//! TLS 1.3 with raw public keys (RFC 7250), pinned at both ends to the consortium file.

mod pinned;

use std::sync::Arc;
use std::time::Duration;

use rustls::client::{AlwaysResolvesClientRawPublicKeys, Resumption};
use rustls::crypto::{CryptoProvider, ring as backend};
use rustls::pki_types::{CertificateDer, PrivatePkcs8KeyDer, ServerName};
use rustls::server::{AlwaysResolvesServerRawPublicKeys, NoServerSessionStorage};
use rustls::sign::CertifiedKey;
use rustls::{ClientConfig, ServerConfig};
use tokio::io::{AsyncReadExt, BufReader};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_rustls::{TlsAcceptor, TlsConnector, TlsStream};

use self::pinned::Pinned;
use crate::{Identity, Member, PublicKey};

pub type Stream = TlsStream<BufReader<TcpStream>>;
/// rustls reads one record at a time; this buffer turns that into few system calls.
const BUFFER: usize = 1 << 18;

#[derive(Clone)]
pub struct Acceptor(TlsAcceptor, Arc<Pinned>);

impl Acceptor {
    pub fn new(identity: &Identity, members: &[Member]) -> Acceptor {
        Acceptor::presenting(own(identity), members)
    }

    fn presenting(own: Arc<CertifiedKey>, members: &[Member]) -> Acceptor {
        let pinned = Pinned::new(members);
        let mut config = ServerConfig::builder_with_provider(provider())
            .with_protocol_versions(&[&rustls::version::TLS13])
            .expect("the provider supports TLS 1.3")
            .with_client_cert_verifier(pinned.clone())
            .with_cert_resolver(Arc::new(AlwaysResolvesServerRawPublicKeys::new(own)));
        // A resumed session would skip the check of the member's key.
        config.send_tls13_tickets = 0;
        config.session_storage = Arc::new(NoServerSessionStorage {});
        Acceptor(Arc::new(config).into(), pinned)
    }

    /// Returns the stream, and the index of the member whose key signed the handshake.
    pub async fn accept(&self, socket: TcpStream) -> std::io::Result<(Stream, usize)> {
        let mut stream = match self.0.accept(buffered(socket)?).into_fallible().await {
            Ok(stream) => stream,
            Err((error, socket)) => {
                if is_unknown_key(&error) {
                    linger(socket).await;
                }
                return Err(error);
            }
        };
        let connection = stream.get_mut().1;
        connection.set_buffer_limit(Some(BUFFER));
        let key = connection.peer_certificates().and_then(|keys| keys.first());
        let member = self.1.find(key.expect("a client key is mandatory"));
        Ok((stream.into(), member.map_err(std::io::Error::other)?))
    }
}

pub struct Connector(TlsConnector);

impl Connector {
    pub fn new(identity: &Identity, hub: &Member) -> Connector {
        Connector::presenting(own(identity), hub)
    }

    fn presenting(own: Arc<CertifiedKey>, hub: &Member) -> Connector {
        let own = AlwaysResolvesClientRawPublicKeys::new(own);
        let mut config = ClientConfig::builder_with_provider(provider())
            .with_protocol_versions(&[&rustls::version::TLS13])
            .expect("the provider supports TLS 1.3")
            .dangerous()
            .with_custom_certificate_verifier(Pinned::new(std::slice::from_ref(hub)))
            .with_client_cert_resolver(Arc::new(own));
        config.resumption = Resumption::disabled();
        config.enable_sni = false;
        Connector(Arc::new(config).into())
    }

    pub async fn connect(&self, socket: TcpStream) -> std::io::Result<Stream> {
        let unused_name = ServerName::try_from("covigil").expect("a valid name");
        let mut stream = self.0.connect(unused_name, buffered(socket)?).await?;
        stream.get_mut().1.set_buffer_limit(Some(BUFFER));
        Ok(stream.into())
    }
}

/// Whether this end turned the other's key down.
pub fn is_unknown_key(error: &std::io::Error) -> bool {
    matches!(cause(error), Some(rustls::Error::InvalidCertificate(_)))
}

/// Whether the other end turned this one's key down.
pub fn is_refusal(error: &std::io::Error) -> bool {
    cause(error) == Some(&rustls::Error::AlertReceived(rustls::AlertDescription::AccessDenied))
}

fn cause(error: &std::io::Error) -> Option<&rustls::Error> {
    error.get_ref()?.downcast_ref()
}

/// Closing a socket with unread data resets it, which may overtake the alert that says why.
async fn linger(socket: BufReader<TcpStream>) {
    let (mut rest, mut nowhere) = (socket.take(BUFFER as u64), tokio::io::sink());
    let _ = timeout(Duration::from_secs(1), tokio::io::copy(&mut rest, &mut nowhere)).await;
}

fn buffered(socket: TcpStream) -> std::io::Result<BufReader<TcpStream>> {
    socket.set_nodelay(true)?;
    Ok(BufReader::with_capacity(BUFFER, socket))
}

#[allow(
    deprecated,
    reason = "ring has no post-quantum key exchange; nor have the protocols inside"
)]
fn provider() -> Arc<CryptoProvider> {
    Arc::new(CryptoProvider {
        cipher_suites: vec![backend::cipher_suite::TLS13_AES_128_GCM_SHA256],
        kx_groups: vec![backend::kx_group::X25519],
        ..backend::default_provider()
    })
}

/// The key as RFC 8410's SubjectPublicKeyInfo.
fn wrap(key: PublicKey) -> CertificateDer<'static> {
    [&b"\x30\x2a\x30\x05\x06\x03\x2b\x65\x70\x03\x21\x00"[..], &key.0].concat().into()
}

fn own(identity: &Identity) -> Arc<CertifiedKey> {
    let secret = PrivatePkcs8KeyDer::from(identity.to_pkcs8());
    let signer = backend::sign::any_eddsa_type(&secret).expect("an Ed25519 key");
    Arc::new(CertifiedKey::new(vec![wrap(identity.member().key)], signer))
}

#[cfg(test)]
mod tests {
    use tokio::net::TcpListener;

    use super::*;
    use crate::Role;

    /// Whether the hub and the spoke each accept the other.
    async fn shake(acceptor: Acceptor, connector: Connector) -> (bool, bool) {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let socket = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
        let accepting = acceptor.accept(listener.accept().await.unwrap().0);
        tokio::join!(async { accepting.await.is_ok() }, async {
            connector.connect(socket).await.is_ok()
        })
    }

    #[tokio::test]
    async fn a_members_public_key_is_useless_without_its_secret() {
        let [hub, spoke, other] =
            ["a", "b", "c"].map(|n| Identity::generate(n, Role::Org).unwrap());
        let spokes = [spoke.member().clone()];
        let posing_as = |member: &Identity| {
            Arc::new(CertifiedKey::new(own(member).cert.clone(), own(&other).key.clone()))
        };
        let acceptor = || Acceptor::new(&hub, &spokes);
        let connector = || Connector::new(&spoke, hub.member());
        assert_eq!(shake(acceptor(), connector()).await, (true, true));
        assert!(!shake(acceptor(), Connector::presenting(posing_as(&spoke), hub.member())).await.0);
        assert!(!shake(Acceptor::presenting(posing_as(&hub), &spokes), connector()).await.1);
    }
}
