//! The headline and the usual fix for a known error.

use indexmap::IndexMap;

use super::{Message, Topic};
use crate::diagnosis::{Advice, Cause};
use crate::model::{Kind, Object, ObjectId, kinds};
use crate::read::{Reader, Shown};
use crate::references;

impl Message {
    /// Returns the names that its pattern picks out of it, such as `webhook` or `permission`.
    pub fn names(&self) -> IndexMap<&'static str, String> {
        self.pattern.map(|pattern| pattern.names_in(&self.text)).unwrap_or_default()
    }

    fn fill(&self, template: &str) -> String {
        let names = self.names();
        names.iter().fold(template.to_owned(), |text, (name, value)| {
            text.replace(&format!("{{{name}}}"), value)
        })
    }

    /// Returns `None` where the controller's own words say it best.
    pub(super) fn headline(&self, subject: &str, gist: &str) -> Option<String> {
        if let Some(Denial { verb, resource, namespace, .. }) = Denial::of(self) {
            let place = namespace.map(|namespace| format!(" in {namespace}")).unwrap_or_default();
            return Some(format!(
                "{subject} is denied by RBAC: it may not {verb} {resource}{place}"
            ));
        }
        let template = self.pattern?.entry.headline.as_ref()?;
        Some(self.fill(template).replacen("{subject}", subject, 1).replacen("{gist}", gist, 1))
    }

    pub fn fix(&self) -> Option<String> {
        Some(self.fill(self.pattern?.entry.fix.as_ref()?))
    }
}

/// This is what RBAC has refused.
struct Denial {
    user: String,
    verb: String,
    /// It has its group and its subresource, as in `widgets.example.com/status`.
    resource: String,
    namespace: Option<String>,
}

impl Denial {
    fn of(message: &Message) -> Option<Self> {
        let mut names =
            Some(message).filter(|message| message.topic() == Some(Topic::Rbac))?.names();
        let mut take = |name| names.swap_remove(name).filter(|value| !value.is_empty());
        let group = take("group").map(|group| format!(".{group}")).unwrap_or_default();
        let part = take("subresource").map(|part| format!("/{part}")).unwrap_or_default();
        let resource = format!("{}{group}{part}", take("resource")?);
        Some(Self {
            user: take("user")?,
            verb: take("verb")?,
            resource,
            namespace: take("namespace"),
        })
    }
}

fn words(words: &[&str]) -> Vec<String> {
    words.iter().map(|word| (*word).to_owned()).collect()
}

pub fn add(read: &Reader, object: &Object, cause: Cause, message: &Message) -> Cause {
    if let Some(Denial { user, verb, resource, namespace }) = Denial::of(message) {
        let is_closed = namespace.as_ref().is_some_and(|namespace| read.is_terminating(namespace));
        let how = if is_closed {
            ", with a ClusterRoleBinding: a terminating namespace admits no new RoleBinding"
        } else {
            ""
        };
        let (resource_type, part) = resource.split_once('/').unwrap_or((&resource, ""));
        let mut check = words(&["auth", "can-i", &verb, resource_type, &format!("--as={user}")]);
        check.extend((!part.is_empty()).then(|| format!("--subresource={part}")));
        check.extend(
            namespace.as_ref().map_or(words(&["-A"]), |namespace| words(&["-n", namespace])),
        );
        // A controller may act as an account that the object names.
        let account = user.strip_prefix("system:serviceaccount:").and_then(|it| it.split_once(':'));
        let account = account.map(|(namespace, name)| kinds::SERVICE_ACCOUNT.id(namespace, name));
        let is_absent =
            |id: &ObjectId| read.unreported(|read| Shown(read.is_absent(id))).0 == Ok(true);
        let whom = match account.filter(is_absent) {
            Some(id) => format!("It acts as {id}, which does not exist. Create that, and give it"),
            None => format!("Give {user}"),
        };
        return cause.fix_with(format!("{whom} the right to {verb} {resource}{how}."), check);
    }
    let names = message.names();
    match (message.topic(), message.fix(), names.get("kind").zip(names.get("name"))) {
        (_, _, Some((kind, name))) => cause.advise(restore(read, object, message, kind, name)),
        (Some(Topic::WebhookDown), Some(fix), _) => cause.fix_with(
            fix,
            words(&["get", "validatingwebhookconfigurations,mutatingwebhookconfigurations"]),
        ),
        (Some(Topic::DeniedByWebhook), _, _)
            if let Some(id) = references::missing(read, object).first() =>
        {
            let summary =
                format!("Restore {id}, if that is what webhook {} objects to.", names["webhook"]);
            cause.advise(Advice { summary, ..Advice::creating(id) })
        }
        (Some(Topic::NotFound), Some(fix), _) => cause.fix_with(fix, object.id.kubectl("describe")),
        (_, fix, _) => fix.into_iter().fold(cause, Cause::fix),
    }
}

fn restore(read: &Reader, object: &Object, error: &Message, kind: &str, name: &str) -> Advice {
    // A URL names nothing in this cluster, and a database's error names no other project's Database.
    let types = if name.contains("://") { Vec::new() } else { read.types().matching(kind) };
    let is_meant = |it: &Kind| {
        it.is_built_in()
            || it.family() == object.id.kind.family()
            || error.text.contains(&*it.group)
    };
    let Some(served) = types.into_iter().find(|served| is_meant(&served.kind)) else {
        let summary =
            format!("Restore {kind} {name}, unless it is what the cleanup was to delete.");
        return Advice::new(&summary, None);
    };
    let (namespace, name) = name.split_once('/').unwrap_or((object.namespace(), name));
    Advice::creating(&served.kind.id(if served.namespaced { namespace } else { "" }, name))
}
