//! Engines with one leak each: the controls that the view tests must catch.

use covigil_crypto::elgamal::Encryptor;
use covigil_crypto::{Group, Prg};
use covigil_tree::engine::{Contest, Criterion, Engine, Screening};
use covigil_tree::grow::Result;
use covigil_wire::Session;

#[derive(Clone, Copy, PartialEq)]
pub enum Flaw {
    OpensAllCounts,
    /// It opens each node's best test before it applies the least size of a leaf.
    OpensUncleanedWinners,
    /// Every org also sends its counts under one mask for all.
    ReusesMask,
    /// Every org also sends its counts encrypted with one nonce for all.
    ReusesNonce,
}

pub struct Flawed<'a, E> {
    engine: E,
    flaw: Option<Flaw>,
    session: &'a Session,
    prg: Prg,
}

impl<'a, E> Flawed<'a, E> {
    pub fn new(engine: E, flaw: Option<Flaw>, session: &'a Session, prg: Prg) -> Self {
        Self { engine, flaw, session, prg }
    }

    async fn tell_server(&self, step: &'static str, message: Vec<u8>) -> Result<()> {
        if self.session.me() != 0 {
            return Ok(self.session.link(0).send(step, message.into())?);
        }
        for org in 1..self.session.members().len() {
            self.session.link(org).recv(step, message.len()).await?;
        }
        Ok(())
    }
}

impl<E: Engine> Engine for Flawed<'_, E> {
    fn holders(&self) -> usize {
        self.engine.holders()
    }

    async fn pool(&mut self, own: Vec<u64>, most: u64) -> Result<Vec<u64>> {
        let secret = self.prg.block();
        if self.flaw == Some(Flaw::ReusesMask) {
            let masked =
                own.iter().flat_map(|count| count.wrapping_add(secret as u64).to_le_bytes());
            self.tell_server("masked sums", masked.collect()).await?;
        }
        if self.flaw == Some(Flaw::ReusesNonce) {
            let (group, mut bytes) = (Group::at_least(2048)?, Vec::new());
            let encryptor = Encryptor::new(group, &group.generator(), own.len());
            for &count in &own {
                let mut same = Prg::from_seed(secret.to_le_bytes());
                encryptor.encrypt(count, &mut same).encode(group, &mut bytes);
            }
            self.tell_server("encrypted counts", bytes).await?;
        }
        let held = self.engine.pool(own, most).await?;
        if self.flaw == Some(Flaw::OpensAllCounts) {
            self.engine.open(&held).await?;
        }
        Ok(held)
    }

    fn constant(&self, value: u64) -> u64 {
        self.engine.constant(value)
    }

    async fn open(&mut self, held: &[u64]) -> Result<Vec<u64>> {
        self.engine.open(held).await
    }

    async fn open_signs(&mut self, held: &[u64]) -> Result<Vec<bool>> {
        self.engine.open_signs(held).await
    }

    async fn best(
        &mut self,
        criterion: Criterion,
        contests: &[Contest],
        min_leaf: u64,
    ) -> Result<Vec<Option<usize>>> {
        if self.flaw == Some(Flaw::OpensUncleanedWinners) {
            self.engine.best(criterion, contests, 1).await?;
        }
        self.engine.best(criterion, contests, min_leaf).await
    }

    async fn screen(&mut self, screening: &Screening) -> Result<Vec<usize>> {
        self.engine.screen(screening).await
    }
}
