//! Signals in RBAC: a controller must be allowed to update what it finalizes.

use k8s_openapi::api::rbac::v1::{PolicyRule, RoleRef, Subject};

use super::names::STRONG;
use crate::model::{Kind, Object, ObjectId, kinds};
use crate::read::Reader;
use crate::rules::support::liveness::pods;

const GROUP: &str = "rbac.authorization.k8s.io";
pub static CLUSTER_ROLE: Kind = Kind::of(GROUP, "ClusterRole");
pub static CLUSTER_ROLE_BINDING: Kind = Kind::of(GROUP, "ClusterRoleBinding");
pub static ROLE: Kind = Kind::of(GROUP, "Role");
pub static ROLE_BINDING: Kind = Kind::of(GROUP, "RoleBinding");

/// Roles for people, which gather the rights to every installed type.
const FOR_PEOPLE: [&str; 3] = ["admin", "edit", "cluster-admin"];

pub enum Grantee {
    Account(ObjectId),
    /// A controller outside the cluster signs in as one.
    User(String),
}

pub struct Grant {
    pub grantee: Grantee,
    pub weight: u32,
    pub right: String,
}

/// The service accounts and users that are given this very type by name.
pub fn grants(read: &Reader, object: &Object) -> Vec<Grant> {
    // Half the cluster may update Secrets, so for a built-in type this tells nothing.
    let Some(resource) = read.types().get(&object.id.kind).filter(|it| !it.kind.is_built_in())
    else {
        return Vec::new();
    };
    let listed =
        |kind: &Kind, namespace| read.list(&kind.within(namespace), |_| true).unwrap_or_default();
    let (mut roles, mut bindings) = (listed(&CLUSTER_ROLE, ""), listed(&CLUSTER_ROLE_BINDING, ""));
    if resource.namespaced {
        roles.extend(listed(&ROLE, object.namespace()));
        bindings.extend(listed(&ROLE_BINDING, object.namespace()));
    }
    let mut grants = Vec::new();
    for role in roles.iter().filter(|role| !FOR_PEOPLE.contains(&role.name())) {
        let rules: Vec<PolicyRule> = read.view(role, "/rules").unwrap_or_default();
        let may_update =
            |name: &str| rules.iter().any(|rule| allows_update(rule, &resource.kind.group, name));
        let plural = &resource.plural;
        let is_controller =
            ["finalizers", "status"].iter().any(|part| may_update(&format!("{plural}/{part}")));
        let weight = match (is_controller, may_update(plural)) {
            (true, _) => STRONG,
            (false, true) => STRONG - 1,
            (false, false) => continue,
        };
        for binding in &bindings {
            let bound: RoleRef = read.view(binding, "/roleRef").unwrap_or_default();
            if bound.name != role.name() || bound.kind != role.id.kind.name {
                continue;
            }
            let subjects: Vec<Subject> = read.view(binding, "/subjects").unwrap_or_default();
            for subject in subjects {
                let namespace = subject.namespace.as_deref().unwrap_or(binding.namespace());
                let grantee = match subject.kind.as_str() {
                    "ServiceAccount" => {
                        Grantee::Account(kinds::SERVICE_ACCOUNT.id(namespace, &subject.name))
                    }
                    "User" if is_controller => Grantee::User(subject.name),
                    _ => continue,
                };
                grants.push(Grant { grantee, weight, right: format!("may update {plural}") });
            }
        }
    }
    grants
}

pub(super) fn allows_update(rule: &PolicyRule, group: &str, resource: &str) -> bool {
    rule.api_groups.iter().flatten().any(|named| named == group)
        && rule.resources.iter().flatten().any(|named| named == resource || named == "*")
        && rule.verbs.iter().any(|verb| matches!(verb.as_str(), "update" | "patch" | "*"))
}

/// Shown to have no Pod.
pub fn is_unused(read: &Reader, account: &ObjectId) -> bool {
    let uses_it = |pod: &Object| {
        let named =
            read.view::<Option<String>>(pod, "/spec/serviceAccountName").unwrap_or_default();
        named.as_deref().unwrap_or("default") == account.name
    };
    pods::alive_in(read, &account.namespace, uses_it).is_ok_and(|pods| pods.is_empty())
}
