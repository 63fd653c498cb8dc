//! `--remote` and `--remote-dump`: other clusters, each proved to be the one that it is called.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use super::Usage;
use super::args::RemoteFlags;
use crate::client::{ConnectionFlags, kubeconfig};
use crate::model::{Gap, GapReason, ObjectId};
use crate::read::Snapshot;
use crate::rules::identity;
use crate::source::{Dump, Live, Recording, Saved, Source};

pub struct Remote {
    pub name: String,
    pub access: Access,
    pub stands_for: Vec<ObjectId>,
    /// The flags that send a printed command there.
    pub connection: Vec<String>,
    /// The flag that named it.
    pub flag: String,
}

pub enum Access {
    Live(Box<Live>),
    Dump(Box<Dump>),
    Recording(Box<Recording>),
}

impl Remote {
    /// Two clusters here have its name, and the chain leads to the other one.
    pub fn of_its_namesake(&self) -> Gap {
        let proved = crate::text::some_of(
            &Vec::from_iter(self.stands_for.iter().map(ObjectId::to_string)),
            2,
        );
        let message =
            format!("{} is {proved}, so it was not used; give the other one's", self.flag);
        Gap {
            cluster: Some(self.name.as_str().into()),
            ..Gap::new(GapReason::Failed, format!("the other {}", self.name), &message)
        }
    }

    pub fn source(&self) -> Source<'_> {
        match &self.access {
            Access::Live(live) => Source::Live(live),
            Access::Dump(dump) => Source::Dump(dump),
            Access::Recording(recording) => Source::Recording(recording),
        }
    }
}

/// Those that answer, and a gap for each that does not. One that is not proved is an error.
pub async fn open(
    flags: &RemoteFlags,
    connection: &ConnectionFlags,
    home: Source<'_>,
) -> Result<(Vec<Remote>, Vec<Gap>)> {
    let mut names = BTreeSet::new();
    if let Some((name, _)) =
        flags.remote.iter().chain(&flags.remote_dump).find(|(name, _)| !names.insert(name))
    {
        bail!(Usage(format!("cluster {name} is named twice; give one context or one dump for it")));
    }
    let (mut remotes, mut unreached) = (Vec::new(), Vec::new());
    for (name, context) in &flags.remote {
        let (there, flag) = (connection.for_context(context), format!("--remote={name}={context}"));
        // A mistake in the kubeconfig is no outage.
        kubeconfig::load(&there).with_context(|| flag.clone())?;
        match Live::reach(&there).await {
            Ok(live) => {
                let (name, access) = (name.clone(), Access::Live(Box::new(live)));
                remotes.push(Remote {
                    name,
                    access,
                    stands_for: Vec::new(),
                    connection: there.to_repeat(),
                    flag,
                });
            }
            Err(error) => unreached.push(unreachable(name, &error)),
        }
    }
    for (name, path) in &flags.remote_dump {
        let flag = format!("--remote-dump={name}={path}");
        let Saved::Dump(dump) =
            Saved::load(&[PathBuf::from(path)]).with_context(|| flag.clone())?
        else {
            bail!("{path} was written by `why --save`, and is read only by itself, with -f");
        };
        // Without a context, a pasted command would go to the wrong cluster.
        let connection = vec![format!("--context=CONTEXT_OF_{name}")];
        remotes.push(Remote {
            name: name.clone(),
            access: Access::Dump(dump),
            stands_for: Vec::new(),
            connection,
            flag,
        });
    }
    for remote in &mut remotes {
        let mut snapshot = Snapshot::new(home, Vec::new());
        snapshot.attach(&remote.name, remote.source(), Vec::new());
        let proof =
            snapshot.run_to_fixpoint(|| identity::prove(snapshot.reader(), &remote.name)).await;
        drop(snapshot);
        remote.stands_for =
            proof.map_err(|doubt| anyhow::anyhow!("{} is refused: {doubt}", remote.flag))?;
    }
    Ok((remotes, unreached))
}

pub fn unreachable(cluster: &str, error: &anyhow::Error) -> Gap {
    Gap::new(GapReason::Failed, "everything", &format!("{error:#}")).on(cluster)
}
