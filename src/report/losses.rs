//! The data that a deletion destroys, and the commands that keep it.

use bytesize::ByteSize;
use indexmap::IndexMap;

use super::page::BAD;
use super::{Commands, Page};
use crate::diagnosis::{CauseGroup, Loss, Protection, removing};
use crate::text;

pub const DATA: &str = "the data";
pub const FINISHING: &str = "Letting the deletion finish destroys data:";
/// Conditional, because keeping what was meant to go leaks it.
const KEEP: &str = "If the data must stay, run this before anything else:";
pub const PAST_A_WEBHOOK: &str = "A webhook that is down refuses the patch that keeps the data. To keep it, stop the object's controller, mend or remove the webhook, run this, and only then start the controller:";

const ELSEWHERE: &str = "The same fault holds up other deletions. Ending it destroys their data:";

pub fn write(page: &mut Page, title: &str, losses: &[Loss], most: usize) {
    let (elsewhere, own): (Vec<_>, Vec<_>) = losses.iter().partition(|loss| loss.is_elsewhere);
    list(page, title, &own, most);
    list(page, ELSEWHERE, &elsewhere, most);
}

fn list(page: &mut Page, title: &str, losses: &[&Loss], most: usize) {
    if losses.is_empty() {
        return;
    }
    page.blank();
    page.styled(BAD, title);
    let mut groups = IndexMap::<_, Vec<_>>::new();
    losses.iter().copied().for_each(|it| {
        groups.entry((&it.object.kind, &it.what, &it.object.cluster)).or_default().push(it)
    });
    groups.values().for_each(|alike| page.item(&describe(alike, most)));
}

fn describe(alike: &[&Loss], most: usize) -> String {
    let Loss { object, what, .. } = alike[0];
    if let [only] = alike {
        return format!(
            "{object}{}: {what}",
            size(only).map(|it| format!(" ({it})")).unwrap_or_default()
        );
    }
    let named = |it: &&Loss| {
        [Some(it.object.short()), size(it)].into_iter().flatten().collect::<Vec<_>>().join(" ")
    };
    let names: Vec<_> = alike.iter().map(named).collect();
    let bytes = |it: &&Loss| Some(it.size.as_ref()?.parse::<ByteSize>().ok()?.as_u64());
    let total = alike.iter().try_fold(0u64, |sum, it| sum.checked_add(bytes(it)?));
    let total =
        total.map(|it| format!(", {} in all", ByteSize(it).display().iec())).unwrap_or_default();
    format!(
        "{}{total} ({}): {what}",
        super::counted(alike.iter().map(|it| &it.object)),
        text::some_of(&names, most)
    )
}

/// A bare number is one of bytes.
fn size(loss: &Loss) -> Option<String> {
    let written = loss.size.as_ref()?;
    Some(
        written
            .parse()
            .map_or_else(|_| written.clone(), |it| ByteSize(it).display().iec().to_string()),
    )
}

/// Only the user may read the file. Pasted twice, the command does not empty what it saved the first time.
pub fn into_new_file(command: &str, path: &str) -> String {
    let save: &[_] = match cfg!(windows) {
        true => &["Out-File", "-NoClobber", "-LiteralPath", path],
        false => &["sh", "-c", r#"umask 077; set -C; cat > "$0""#, path],
    };
    format!("{command} | {}", text::command_line(save))
}

/// Returns the sentence that stands above the commands that keep this data.
pub fn how_to_keep(losses: &[Loss]) -> &'static str {
    if losses.iter().any(|it| it.is_switch_barred) { PAST_A_WEBHOOK } else { KEEP }
}

/// One for all the objects that take the same patch.
pub fn keep<'a>(losses: impl IntoIterator<Item = &'a Loss>, commands: &Commands) -> Vec<String> {
    let (mut by_patch, mut others) = (IndexMap::<_, Vec<_>>::new(), Vec::new());
    for (loss, protection) in
        losses.into_iter().filter_map(|it| Some((it, it.protection.as_ref()?)))
    {
        match protection {
            Protection::Set(it) => {
                by_patch.entry(it.edit().merge_patch().to_string()).or_default().push(&it.id)
            }
            Protection::Release(object, hold) => {
                let patch = removing(object, &[hold.key()].into());
                others.extend(commands.for_each(
                    "patch",
                    [&object.id],
                    &["--type=json", "-p", &patch],
                ));
            }
            Protection::Save(name) => {
                let get = commands
                    .on(&loss.object.cluster)
                    .kubectl(&["get", name, "-A", "-o", "yaml"].map(str::to_owned));
                others.push(into_new_file(&get, &format!("{name}.yaml")));
            }
        }
    }
    let patches = by_patch
        .into_iter()
        .flat_map(|(patch, ids)| commands.for_each("patch", ids, &["--type=merge", "-p", &patch]));
    patches.chain(others).collect()
}

/// The cleanup that this cause holds up is what destroys it.
pub fn is_done_by(loss: &Loss, cause: &CauseGroup) -> bool {
    let is_held = |id| loss.is_elsewhere || cause.holds_up(id);
    loss.done_by.iter().any(|(id, hold)| cause.holds.contains(hold) && is_held(id))
}

/// This cause is all that keeps the data.
pub fn is_kept_by(loss: &Loss, cause: &CauseGroup) -> bool {
    let is_its = |id| cause.holds_up(id) || loss.is_elsewhere && cause.related.contains(id);
    is_done_by(loss, cause) || loss.kept_by.iter().any(is_its)
}

/// Returns those that follow once this cause is out of the way. `abandon` skips the cleanup of what it releases.
pub fn behind<'a>(losses: &'a [Loss], cause: &CauseGroup, is_abandoned: bool) -> Vec<&'a Loss> {
    let proposed = cause.switches.iter().filter(|_| cause.first.proposes_a_switch());
    let offers = cause.remedies.iter().flatten().chain(proposed.map(|(_, switch)| switch));
    let steps = || offers.clone().flat_map(|offer| &offer.steps);
    let is_below = |loss: &&Loss| match loss.is_elsewhere {
        true => is_kept_by(loss, cause),
        false => loss.root.as_ref().is_some_and(|it| cause.roots.contains(it)),
    };
    let is_spared = |loss: &Loss| {
        is_abandoned && is_done_by(loss, cause) && !steps().any(|step| loss.is_let_go_by(step))
    };
    losses.iter().filter(is_below).filter(|it| !is_spared(it)).collect()
}
