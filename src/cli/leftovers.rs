//! `leftovers`.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use futures::{StreamExt, stream};

use super::Exit;
use super::args::LeftoversFlags;
use super::terminal::Terminal;
use crate::abandon::{Receipt, ReceiptFile};
use crate::client::ConnectionFlags;
use crate::cloud::aws::{self, About, Aws, Cluster, Located, Part, Remains, Sort};
use crate::cloud::{Azure, Cloud, Finding, Location, Question, Resource, azure};
use crate::diagnosis::Leftover;
use crate::report::leftovers::{Checked, Document, State};

const MAX_IN_FLIGHT: usize = 8;

pub async fn run(
    flags: &LeftoversFlags,
    connection: &ConnectionFlags,
    terminal: &Terminal,
) -> Result<Exit> {
    let receipts = read(&flags.receipts)?;
    let leftovers = Leftover::distinct(receipts.iter().flat_map(|receipt| &receipt.leftovers));
    let (azure, aws) = (flags.azure.configured(connection)?, flags.aws.configured(connection));
    let profile = flags.aws.aws_profile.as_deref();
    let (mut single, mut clusters) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
    for leftover in leftovers.into_iter().map(located) {
        match leftover.location.aws_cluster.clone().filter(|_| aws.is_some()) {
            Some(cluster) => clusters.entry(cluster).or_default().push(leftover),
            None => single.push(leftover),
        }
    }
    let spinner = terminal.spinner("Asking the cloud");
    let checks = stream::iter(single).map(async |leftover| {
        match aws.as_ref().zip(leftover.location.aws.clone()) {
            Some((aws, located)) => in_aws(aws, profile, located, leftover).await,
            None => in_azure(azure.as_ref(), &leftover).await,
        }
    });
    let mut checked: Vec<_> = checks.buffered(MAX_IN_FLIGHT).collect().await;
    for (aws, (cluster, listed)) in aws.iter().cycle().zip(clusters) {
        for part in of_cluster(aws, profile, cluster, listed).await {
            merge(&mut checked, part);
        }
    }
    checked.sort_by_key(|it| resource(&it.leftover).map(|it| it.sort));
    drop(spinner);

    let any = |state| checked.iter().any(|leftover| leftover.state == state);
    let exit = match (any(State::Exists), any(State::Unknown)) {
        (true, _) => Exit::StillThere,
        (false, true) => Exit::Unknown,
        (false, false) => Exit::Fine,
    };
    let document = Document::new(&receipts, checked);
    match flags.output {
        Some(format) => terminal.print_data(format, &document)?,
        None => {
            let mut page = terminal.page();
            document.write(&mut page);
            terminal.print(&page.finish())?;
        }
    }
    Ok(exit)
}

/// At least one.
fn read(paths: &[std::path::PathBuf]) -> Result<Vec<Receipt>> {
    let mut receipts = Vec::new();
    for path in paths {
        let found = if path.is_dir() {
            ReceiptFile::read_folder(path)?
        } else {
            vec![ReceiptFile::read(path)?]
        };
        if found.is_empty() {
            bail!(
                "{} holds no receipt; abandon prints the path of the one that it writes",
                path.display()
            );
        }
        receipts.extend(found);
    }
    Ok(receipts)
}

/// An older receipt does not say whether a resource was the object's own, and may hold a command that
/// deletes one that was lent. Its command is kept only for the types that are never lent.
fn located(mut leftover: Leftover) -> Leftover {
    if leftover.location.owned.is_some() || leftover.location.aws_cluster.is_some() {
        return leftover;
    }
    // The oldest receipts have only the ID, which for an Ingress may be that of a shared load balancer.
    let by_id = || Located::parse(&leftover.id).filter(|_| leftover.kind != "Ingress");
    leftover.location.aws = leftover.location.aws.take().or_else(by_id);
    let is_owned = match &leftover.location {
        Location { aws: Some(located), .. } => {
            leftover.cleanup = located.delete_command(&[], None);
            !leftover.id.starts_with("arn:") && is_never_lent(&located.resource)
        }
        Location { azure: Some(_), .. } => azure::delete_command(&leftover.id).is_some(),
        _ => true,
    };
    if !is_owned {
        (leftover.cleanup, leftover.location.owned) = (None, Some(false));
    }
    leftover
}

fn is_never_lent(resource: &aws::Resource) -> bool {
    match resource.sort {
        Sort::Instance
        | Sort::DnsRecord
        | Sort::Endpoint
        | Sort::EndpointService
        | Sort::HostedZone
        | Sort::Tagged => true,
        // Only a Service or an Ingress gave a load balancer by its DNS name.
        Sort::LoadBalancer => resource.id.contains('.'),
        _ => false,
    }
}

async fn in_aws(
    aws: &Aws,
    profile: Option<&str>,
    mut located: Located,
    mut leftover: Leftover,
) -> Checked {
    let about = About::Existence(located.resource.clone());
    let (state, message) = match aws.answer(&Question::Aws(located.place.clone(), about)).await {
        Ok(Finding::Exists(id)) => {
            located.resource.id = id;
            (State::Exists, None)
        }
        Ok(Finding::Gone(_)) => (State::Gone, None),
        Ok(Finding::HeldBy(_)) => (State::Exists, None),
        Err(doubt) => (State::Unknown, Some(crate::text::excerpt(&doubt))),
    };
    leftover.cleanup =
        located.delete_command(&[], profile).filter(|_| leftover.location.owned != Some(false));
    leftover.location.aws = Some(located);
    Checked { leftover, state, message }
}

fn resource(leftover: &Leftover) -> Option<&aws::Resource> {
    leftover.location.aws.as_ref().map(|it| &it.resource)
}

/// What AWS has of the cluster takes the place of what the receipt lists.
async fn of_cluster(
    aws: &Aws,
    profile: Option<&str>,
    cluster: Cluster,
    mut listed: Vec<Leftover>,
) -> Vec<Checked> {
    let named = Vec::from_iter(listed.iter().filter_map(resource).cloned());
    let Remains { parts, doubt } = aws.remains(&cluster, &named).await;
    listed.retain(|leftover| match resource(leftover) {
        Some(resource) => !parts.iter().any(|part| part.is(resource)),
        None => parts.is_empty() || doubt.is_some(),
    });
    let state = if doubt.is_some() { State::Unknown } else { State::Gone };
    let message = doubt.as_deref().map(crate::text::excerpt);
    let unfound =
        listed.into_iter().map(|leftover| Checked { leftover, state, message: message.clone() });
    let found = parts.into_iter().map(|Part { resource, is_own, ties, .. }| {
        let note = match is_own {
            true => format!("It belongs to cluster {}.", cluster.name),
            false => {
                format!("Its tags and its place do not prove it to be cluster {}'s.", cluster.name)
            }
        };
        let mut leftover = Leftover::new(resource.sort.noun(), &resource.id, &note);
        let located = Located { place: cluster.place.clone(), resource };
        leftover.cleanup = located.delete_command(&ties, profile).filter(|_| is_own);
        (leftover.location.aws, leftover.location.owned) = (Some(located), Some(is_own));
        Checked { leftover, state: State::Exists, message: None }
    });
    unfound.chain(found).collect()
}

/// Another object, such as an AWSMachine, may have left the same resource, which can be deleted only once.
/// If that object meant it to stay, it gets no command.
fn merge(all: &mut Vec<Checked>, part: Checked) {
    let its = resource(&part.leftover);
    match all.iter_mut().find(|it| its.is_some() && resource(&it.leftover) == its) {
        Some(known) if known.leftover.cleanup.is_some() && part.leftover.cleanup.is_some() => {
            *known = part
        }
        Some(_) => {}
        None => all.push(part),
    }
}

async fn in_azure(azure: Option<&Azure>, leftover: &Leftover) -> Checked {
    let (state, message) = match (azure, &leftover.location.azure) {
        (Some(azure), Some(account)) => match azure
            .answer(&Question::Azure(Resource {
                account: account.clone(),
                id: leftover.id.clone(),
            }))
            .await
        {
            Ok(Finding::Gone(_)) => (State::Gone, None),
            Ok(_) => (State::Exists, None),
            Err(doubt) => (State::Unknown, Some(crate::text::excerpt(&doubt))),
        },
        _ => (State::NotChecked, None),
    };
    Checked { leftover: leftover.clone(), state, message }
}
