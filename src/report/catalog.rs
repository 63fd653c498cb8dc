//! The catalog of finalizers, for the terminal and as a reference page.

use std::fmt::Write;

use indexmap::IndexSet;

use super::Page;
use crate::rules::{Entry, Removal};

fn kinds(entry: &Entry) -> String {
    if entry.kinds.is_empty() { "any kind".to_owned() } else { entry.kinds.join(", ") }
}

fn remedies(entry: &Entry) -> String {
    let removal = match entry.removal {
        Removal::Orphan => "Removes the finalizer once the controller is certainly gone.",
        Removal::Named => "Removes the finalizer only when named.",
        Removal::Manual => "Never offers to remove the finalizer: it protects data.",
    };
    let fields = IndexSet::<_>::from_iter(entry.every_switch().map(|it| format!("`{}`", it.field)));
    let is_provable = entry.failure.is_known() && entry.removal != Removal::Manual;
    let ground = match is_provable && !entry.switches.is_empty() {
        true => "on a failure that will not pass, or on your word",
        false => "on your word",
    };
    let verb = if entry.every_switch().any(|it| it.remove) { "Changes" } else { "Sets" };
    match fields.is_empty() {
        true => removal.to_owned(),
        false => format!(
            "{verb} {} {ground}. {removal}",
            crate::text::in_words(&Vec::from_iter(fields), "or")
        ),
    }
}

pub fn explain(page: &mut Page, entry: &Entry) {
    page.blank();
    page.heading("", &entry.names.join(", "), &kinds(entry));
    entry.controller.name.iter().for_each(|name| page.field("Owner", name));
    page.field("Guards", &entry.guards);
    if let Some(destroys) = &entry.destroys {
        let by_removal = || " rescue keeps that by removing the finalizer.".to_owned();
        let keep =
            destroys.keep.first().map(|it| format!(" rescue keeps that with `{}`.", it.field));
        let keep = keep.or(destroys.keep_by_removal.then(by_removal));
        page.field(
            "Destroys",
            &format!("{}.{}", crate::text::as_subject(&destroys.what), keep.unwrap_or_default()),
        );
    }
    if entry.cleanup_unknown {
        page.field("Destroys", "That is not known.");
    }
    page.field("If forced", &entry.if_forced);
    entry.advice.iter().for_each(|advice| page.field("Fix", &advice.text));
    page.field("Abandon", &remedies(entry));
    entry.link.iter().for_each(|link| page.field("See", link));
}

pub fn markdown<'a>(entries: impl Iterator<Item = &'a Entry>) -> String {
    let mut page = String::from(
        "\n## Catalog of finalizers\n\n`kubectl deprovision rules FINALIZER` explains one. \
         You can [add your own](your-operator.md).\n\n\
         | Finalizer | On | If forced | `abandon` |\n|---|---|---|---|\n",
    );
    for entry in entries {
        let names = format!("`{}`", entry.names.join("`, `"));
        let names = entry.link.as_ref().map_or(names.clone(), |link| format!("[{names}]({link})"));
        let _ = writeln!(
            page,
            "| {names} | {} | {} | {} |",
            kinds(entry).replace('*', "\\*"),
            entry.if_forced,
            remedies(entry)
        );
    }
    page
}
