//! `why --contexts`: one scan of each cluster, shown as one.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};
use futures::{StreamExt, stream};
use indexmap::IndexSet;
use jiff::Timestamp;
use tokio::sync::Semaphore;

use super::args::WhyFlags;
use super::session::Session;
use super::{Usage, remotes};
use crate::client::{self, ConnectionFlags, kubeconfig};
use crate::diagnosis::{self, Coverage, Diagnosis, Query, Scan};
use crate::model::Discovery;
use crate::report::Commands;
use crate::source::{Live, Source};
use crate::text;

/// This many clusters are signed in to or scanned at once. Both take processor time and memory.
const AT_WORK: usize = 8;
/// This many are connected at once. One that has yet to answer takes a socket, and no turn at the work.
const CONNECTED: usize = 64;
/// With the two limits above, this keeps a run under 256 open files, which is the default on macOS.
const SOCKETS_FOR_A_SCAN: usize = 8;

pub struct Fleet {
    pub diagnosis: Diagnosis,
    members: Vec<Member>,
    no_types: Discovery,
}

struct Member {
    context: String,
    connection: ConnectionFlags,
    types: Discovery,
    identity: Option<String>,
}

fn contexts(flags: &WhyFlags, connection: &ConnectionFlags) -> Result<IndexSet<String>> {
    if connection.names_one_cluster() {
        bail!(Usage("each context brings its own server and credentials, so drop --context, --server, --token and the like".to_owned()));
    }
    let known = kubeconfig::contexts(connection)?;
    if known.is_empty() {
        bail!("the kubeconfig has no contexts; set KUBECONFIG, or pass --kubeconfig");
    }
    if let Some(name) = flags.contexts.iter().find(|name| !known.contains(name)) {
        bail!("context {name:?} is not in the kubeconfig; it has {}", text::some_of(&known, 8));
    }
    Ok(IndexSet::from_iter(if flags.all_contexts { known } else { flags.contexts.clone() }))
}

impl Fleet {
    pub async fn scan(
        flags: &WhyFlags,
        question: &Query,
        searches_for_leftovers: bool,
        session: &Session<'_>,
        connection: &ConnectionFlags,
    ) -> Result<Self> {
        let Query::Scan(scan @ Scan { namespace: Some(namespace), .. }) = question else {
            bail!(Usage("a fleet is scanned, so give -A or -n, and at most a type".to_owned()));
        };
        let contexts = contexts(flags, connection)?;
        // A type need not be on every cluster, but one that is on none is a typo.
        let seen = RefCell::new(BTreeSet::new());
        let turns = Semaphore::new(AT_WORK);
        let scan_one = async |context: &String| -> Result<_> {
            // Several credential plugins cannot share the terminal.
            let connection =
                ConnectionFlags { unattended: true, ..connection.for_context(context) };
            let signing_in = turns.acquire().await;
            client::wait_for_renewals().await;
            let mut live = Live::connect(&connection).await?;
            drop(signing_in);
            live.api.limit_sockets(1);
            live.discover().await?;
            let _scanning = turns.acquire().await;
            live.api.limit_sockets(SOCKETS_FOR_A_SCAN);
            let identity = if flags.all_contexts { live.identity().await } else { None };
            let identity = identity.filter(|uid| !uid.is_empty());
            let snapshot = session.snapshot(Source::Live(&live));
            let types = Source::Live(&live).types();
            let is_served =
                |typed: &String| !types.matching(typed).is_empty() || !types.stale.is_empty();
            let served: Vec<_> = scan.types.iter().filter(|it| is_served(it)).cloned().collect();
            seen.borrow_mut().extend(served.clone());
            let found = if served.is_empty() && !scan.types.is_empty() {
                let note = format!("It has no type {}.", scan.types.join(" or "));
                let coverage = Coverage {
                    notes: vec![note],
                    arguments: scan.arguments(true),
                    ..Coverage::default()
                };
                Diagnosis::of_fleet(coverage, Timestamp::now(), session.stuck_after)
            } else {
                let question = &Query::Scan(Scan { types: served, ..scan.clone() });
                let mut found =
                    diagnosis::diagnose(&snapshot, question, &session.rules, session.stuck_after)
                        .await?;
                if searches_for_leftovers {
                    found.find_what_is_left(&snapshot, &session.rules).await;
                }
                found
            };
            drop(snapshot);
            // The connection is closed here, and what was read through it is let go.
            Ok((
                Member { context: context.clone(), connection, types: live.types, identity },
                found,
            ))
        };
        let spinner = session
            .terminal
            .spinner(&format!("Scanning {}", text::count(contexts.len(), "cluster")));
        let scans = stream::iter(contexts.iter().enumerate())
            .map(async |(index, context)| (index, scan_one(context).await))
            .buffer_unordered(CONNECTED);
        let scans = Vec::from_iter(scans.collect::<BTreeMap<_, _>>().await.into_values());
        drop(spinner);
        if let Some(typed) = scan.types.iter().find(|it| !seen.borrow().contains(*it))
            && scans.iter().all(Result::is_ok)
        {
            bail!(
                "no cluster has a resource type {typed:?}; `kubectl api-resources` lists those that one has"
            );
        }

        // Contexts often differ only in their user or namespace. The one that sees most stands for the rest.
        let stand_in = |index: usize| {
            let (member, _) = scans[index].as_ref().ok()?;
            let identity = member.identity.as_ref()?;
            let twins = scans
                .iter()
                .flatten()
                .filter(|(other, _)| other.identity.as_ref() == Some(identity));
            let (best, _) = twins.min_by_key(|(_, found)| {
                let left_out = found.coverage.as_ref().map(|coverage| coverage.left_out.len());
                (Reverse(found.targets.len()), found.gaps.len(), left_out)
            })?;
            (best.context != member.context).then(|| best.context.clone())
        };
        let stand_ins: Vec<_> = (0..scans.len()).map(stand_in).collect();
        let pairs = || contexts.iter().zip(&stand_ins);
        let clusters: Vec<_> =
            pairs().filter(|(_, other)| other.is_none()).map(|(it, _)| it.clone()).collect();
        let notes = pairs().filter_map(|(it, other)| {
            Some(format!("Context {it} is the same cluster as {}.", other.as_ref()?))
        });
        let within =
            if namespace.is_empty() { String::new() } else { format!("in namespace {namespace} ") };
        let reached = match scans.iter().filter(|it| it.is_err()).count() {
            0 => String::new(),
            missed => format!("{} of ", clusters.len() - missed),
        };
        let shown = scans.iter().flatten().filter(|(member, _)| clusters.contains(&member.context));
        let left_out = shown.flat_map(|(member, found)| {
            let own = found.coverage.iter().flat_map(|coverage| &coverage.left_out);
            own.map(|gap| gap.clone().on(&text::printable(&member.context)))
        });
        let first = scans.iter().flatten().find_map(|(_, found)| found.coverage.as_ref());
        let coverage = Coverage {
            place: format!("{within}on {reached}{}", text::count(clusters.len(), "cluster")),
            arguments: first.map_or_else(|| scan.arguments(true), |it| it.arguments.clone()),
            narrowed: scan.narrowing(),
            notes: notes.collect(),
            left_out: left_out.collect(),
            clusters,
            ..Coverage::default()
        };
        let mut diagnosis = Diagnosis::of_fleet(coverage, Timestamp::now(), session.stuck_after);
        let mut members = Vec::new();
        for ((context, stand_in), scanned) in pairs().zip(scans) {
            match scanned {
                Ok(_) if stand_in.is_some() => {}
                Ok((member, found)) => {
                    diagnosis.add_to_fleet(&text::printable(context), found);
                    members.push(member);
                }
                Err(error) => {
                    diagnosis.add_unreached(remotes::unreachable(&text::printable(context), &error))
                }
            }
        }
        Ok(Self { diagnosis, members, no_types: Discovery::default() })
    }

    pub fn commands<'a>(&'a self, session: &'a Session) -> Commands<'a> {
        let of_member = |Member { context, connection, types, .. }: &'a Member| {
            let own =
                Commands { connection: connection.to_repeat(), ..session.commands_with(types) };
            (text::printable(context), own)
        };
        Commands {
            others: self.members.iter().map(of_member).collect(),
            ..Commands::new(&self.no_types)
        }
    }
}
