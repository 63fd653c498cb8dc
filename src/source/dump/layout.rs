//! What a file's place in a support bundle says about it.

use std::path::Path;

use serde_json::Value;

use crate::text;

const ADMISSION: &str = "admissionregistration.k8s.io/v1";
const RBAC: &str = "rbac.authorization.k8s.io/v1";

/// An Insights archive leaves the type out of many objects.
const TYPES_BY_FOLDER: [(&str, (&str, &str)); 9] = [
    ("/config/node/", ("v1", "Node")),
    ("/config/pod/", ("v1", "Pod")),
    ("/config/persistentvolumes/", ("v1", "PersistentVolume")),
    ("/config/crd/", ("apiextensions.k8s.io/v1", "CustomResourceDefinition")),
    ("/config/storage/storageclasses/", ("storage.k8s.io/v1", "StorageClass")),
    ("/config/validatingwebhookconfigurations/", (ADMISSION, "ValidatingWebhookConfiguration")),
    ("/config/mutatingwebhookconfigurations/", (ADMISSION, "MutatingWebhookConfiguration")),
    ("/config/clusterrolebinding/", (RBAC, "ClusterRoleBinding")),
    ("/rbac.authorization.k8s.io/clusterroles/", (RBAC, "ClusterRole")),
];

/// The default is for a file that was named by itself.
#[derive(Clone, Default)]
pub struct Layout {
    /// The API version and kind of an object that has none.
    pub implied_type: Option<(&'static str, &'static str)>,
    /// Cluster API's test artifacts hold several.
    pub cluster: Option<String>,
    pub is_among_others: bool,
    /// support-bundle-kit writes `"null"` for a null, and for an empty string.
    spells_null: bool,
}

impl Layout {
    pub fn of(name: &str) -> Self {
        let path = format!("/{}", name.replace('\\', "/"));
        let folders: Vec<_> = path.split('/').collect();
        let by_folder = TYPES_BY_FOLDER.iter().find(|(folder, _)| path.contains(folder));
        let is_pod = matches!(folders[..], [.., "conditional", "namespaces", _, "pods", _, _]);
        let cluster = match folders[..] {
            [.., "clusters", cluster, "resources", _, _]
            | [.., "clusters", cluster, "resources", _, _, _] => Some(cluster.to_owned()),
            _ => None,
        };
        Self {
            implied_type: by_folder.map(|(_, it)| *it).or(is_pod.then_some(("v1", "Pod"))),
            cluster,
            is_among_others: true,
            spells_null: ["/yamls/cluster/", "/yamls/namespaced/"]
                .iter()
                .any(|it| path.contains(it)),
        }
    }

    pub fn mend(&self, document: &mut Value) {
        if self.spells_null {
            unspell_nulls(document, false);
        }
    }

    /// A bundle also holds collectors' settings and output, which are not read as objects.
    pub fn admits(&self, document: &Value) -> bool {
        if !self.is_among_others || !document.is_object() {
            return true;
        }
        let has = |key| document.get(key).is_some();
        match has("apiVersion") || has("kind") {
            // Keys are in order, so a file that was cut short before its metadata has no spec.
            true => has("metadata") || !has("spec"),
            false if self.implied_type.is_some() => has("metadata"),
            false => false,
        }
    }
}

/// `keeps_keys` is for a map such as labels, in which an empty value counts.
fn unspell_nulls(value: &mut Value, keeps_keys: bool) {
    match value {
        Value::String(text) if text == "null" => text.clear(),
        Value::Array(items) => items.iter_mut().for_each(|it| unspell_nulls(it, false)),
        Value::Object(fields) => {
            fields.retain(|_, field| keeps_keys || field != "null");
            for (key, field) in fields {
                unspell_nulls(
                    field,
                    ["labels", "annotations", "matchLabels"].contains(&key.as_str()),
                );
            }
        }
        _ => {}
    }
}

/// troubleshoot.sh and Insights give a command's output any ending, so one that does not parse is no loss.
pub fn is_command_output(name: &str) -> bool {
    let name = format!("/{name}");
    ["/host-collectors/", "/execution-data/", "/config/configmaps/"]
        .iter()
        .any(|it| name.contains(it))
}

/// Collectors write one for each type in each namespace.
pub fn is_empty_list(text: &str) -> bool {
    let text = &text[..text.floor_char_boundary(512)];
    matches!(text.trim(), "[]" | "null") || text.contains("List") && text.contains("items")
}

/// support-bundle-kit keeps the logs and settings of each host in an archive of its own.
pub fn is_archive_of_a_host(name: &str) -> bool {
    let path = Path::new(name);
    path.extension().is_some_and(|extension| extension == "zip")
        && path.parent().is_some_and(|folder| folder.ends_with("nodes"))
}

fn is_archive(name: &str) -> bool {
    let base = name.rsplit('/').next().unwrap_or(name);
    [".zip", ".tar", ".tgz"].iter().any(|it| base.contains(it))
}

/// Archives come first, since they may hold what the user is looking for.
pub fn note_on(passed_over: &mut [String]) -> Option<String> {
    passed_over.sort_by_cached_key(|name| (!is_archive(name), name.clone()));
    passed_over.iter().for_each(|name| tracing::info!("passed over {}", text::printable(name)));
    let names: Vec<_> =
        passed_over.iter().map(|it| text::printable(it.rsplit('/').next().unwrap_or(it))).collect();
    let what = "Passed over, as neither objects nor a Pod's log";
    (!names.is_empty()).then(|| format!("{what}: {} (-v 1 lists all).", text::some_of(&names, 3)))
}
