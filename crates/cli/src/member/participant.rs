//! One member's side of a job, from opening its endpoint to the result.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use covigil_wire::{Endpoint, Membership, Options};

use crate::job::{Call, Job, Place};
use crate::jobs::Action;

/// A member that knows who it is and where the hub is.
pub struct Participant {
    pub membership: Membership,
    pub options: Options,
    pub identity: Option<PathBuf>,
}

impl Participant {
    pub fn place<J: Job>(&self, job: &str, call: &Call<J>) -> Result<Place> {
        let (consortium, member) = (self.membership.consortium(), self.membership.member());
        ensure!(
            consortium.hub().role == J::HUB,
            "{job} needs a consortium around {}, and this one's hub is {}",
            J::HUB,
            consortium.hub().role
        );
        Ok(Place {
            name: member.name.clone(),
            role: member.role,
            members: consortium.members().len(),
            inputs: call.inputs.clone(),
            identity: self.identity.clone(),
            is_local: false,
            holder: 0,
            reports: true,
        })
    }

    pub async fn open(self, job: &impl Job) -> Result<Endpoint> {
        let options = Options { attendance: job.attendance(), ..self.options };
        Ok(Endpoint::open(self.membership, options).await?)
    }
}

impl Action for Participant {
    fn apply<J: Job>(self, name: &'static str, call: &Call<J>) -> Result<()> {
        let place = self.place(name, call)?;
        covigil_wire::block_on(async {
            take_part(name, call, place, self.open(&call.job).await?).await
        })
    }
}

pub async fn take_part<J: Job>(
    name: &'static str,
    call: &Call<J>,
    place: Place,
    endpoint: Endpoint,
) -> Result<()> {
    // `covigil local` stops the others by itself.
    let must_tell = !place.is_local;
    match call.context(name, place).and_then(|cx| Ok((call.load(&cx)?, cx))) {
        Ok(((input, settings), cx)) => {
            call.job.run(&cx, input, &endpoint.with_settings(settings)).await
        }
        Err(error) => {
            if must_tell {
                endpoint.withdraw("it cannot use its own files or flags; its log says why").await;
            }
            Err(error)
        }
    }
}
