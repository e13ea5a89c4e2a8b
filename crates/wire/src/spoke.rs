//! A member that dials the hub.

use std::cell::{Cell, OnceCell};
use std::io;
use std::time::Duration;

use tokio::net::TcpStream;
use tokio::time::{Instant, sleep, timeout};

use crate::agreement::{self, Terms};
use crate::endpoint::{GREETING_TIME, PARTING_TIME};
use crate::hello::{self, Purpose};
use crate::session::close_all;
use crate::{Error, Link, Membership, Options, Result, Session, Settings, connection, tls};

const MAX_REDIAL_PAUSE: Duration = Duration::from_millis(400);

pub struct Spoke {
    address: String,
    membership: Membership,
    connector: tls::Connector,
    silence: Duration,
}

impl Spoke {
    pub fn new(address: &str, membership: &Membership, options: &Options) -> Spoke {
        Spoke {
            address: address.to_owned(),
            membership: membership.clone(),
            connector: tls::Connector::new(membership.identity(), membership.consortium().hub()),
            silence: options.silence,
        }
    }

    pub async fn attend(&self, terms: &Terms<'_>, patience: Option<Duration>) -> Result<Session> {
        let (dialled, is_welcome) = (OnceCell::new(), Cell::new(false));
        let attending = async {
            let link = self.dial_until_answered().await?;
            dialled.get_or_init(|| link.clone());
            hello::greet(&link, &self.membership, Purpose::Join(terms.settings.clone())).await?;
            is_welcome.set(true);
            tracing::info!("connected to {}", self.hub());
            agreement::attend(link, terms).await
        };
        if let Ok(outcome) = timeout(patience.unwrap_or(Duration::MAX), attending).await {
            return outcome;
        }
        let absence =
            Error::Absent(if is_welcome.get() { "the others".into() } else { self.hub() });
        if let Some(link) = dialled.into_inner() {
            let (member, cause) = (self.membership.member().name.clone(), format!("it {absence}"));
            link.channel().run().fail(Error::Aborted { member, cause });
            close_all(&[link]).await;
        }
        Err(absence)
    }

    pub async fn withdraw(&self, cause: &str) {
        let telling = async {
            let link = self.dial_until_answered().await?;
            hello::greet(&link, &self.membership, Purpose::Withdraw(cause.into())).await
        };
        let _ = timeout(PARTING_TIME, telling).await;
    }

    pub async fn probe(&self, settings: Option<Settings>) -> Result<()> {
        let link = self.dial().await.map_err(|error| self.explain(&error))?;
        hello::greet(&link, &self.membership, Purpose::Probe(settings)).await?;
        close_all(&[link]).await;
        Ok(())
    }

    async fn dial_until_answered(&self) -> Result<Link> {
        let mut pause = Duration::from_millis(2);
        let mut next_notice = Instant::now() + PARTING_TIME + MAX_REDIAL_PAUSE;
        loop {
            match self.dial().await {
                Ok(link) => return Ok(link),
                Err(error) if tls::is_unknown_key(&error) => return Err(self.explain(&error)),
                Err(error) if Instant::now() >= next_notice => {
                    tracing::info!("waiting for {}: {error}", self.hub());
                    next_notice = Instant::now() + Duration::from_secs(60);
                }
                Err(_) => {}
            }
            sleep(pause).await;
            pause = MAX_REDIAL_PAUSE.min(pause * 3 / 2);
        }
    }

    async fn dial(&self) -> io::Result<Link> {
        let dialling = async {
            let socket = TcpStream::connect(&self.address).await?;
            self.connector.connect(socket).await
        };
        let stream = timeout(GREETING_TIME, dialling).await??;
        Ok(connection::open(stream, &self.membership.consortium().hub().name, self.silence))
    }

    fn explain(&self, error: &io::Error) -> Error {
        if tls::is_unknown_key(error) {
            return Error::Refused(format!(
                "{} does not have the key that the consortium file gives it: check the file, \
                 the address and the hub's key",
                self.hub()
            ));
        }
        Error::Setup(format!("cannot reach {}: {error}", self.hub()))
    }

    fn hub(&self) -> String {
        format!("{} at {}", self.membership.consortium().hub().name, self.address)
    }
}
