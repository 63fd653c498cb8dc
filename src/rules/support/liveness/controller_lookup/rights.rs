//! The bindings and roles through which one service account has its rights.

use k8s_openapi::api::rbac::v1::{AggregationRule, PolicyRule, RoleRef, Subject};

use super::rbac::{CLUSTER_ROLE, CLUSTER_ROLE_BINDING, ROLE, ROLE_BINDING, allows_update};
use crate::model::{Obj, Object, ObjectId, kinds};
use crate::read::{Read, Reader};
use crate::rules::support::liveness::Workload;

/// One way in which an account may update an object.
pub struct Right {
    /// The right ends when any of these bindings and roles goes.
    pub through: Vec<ObjectId>,
    /// Otherwise it is a right to every API group, which says nothing about what the workload is for.
    pub names_the_group: bool,
}

/// The service accounts that a subject of a binding stands for. An empty part stands for all.
pub struct Accounts {
    pub namespace: String,
    pub name: String,
}

impl Accounts {
    pub fn include(&self, account: &ObjectId) -> bool {
        let fits = |part: &str, word: &str| part.is_empty() || part == word;
        fits(&self.namespace, &account.namespace) && fits(&self.name, &account.name)
    }
}

pub fn subjects(read: &Reader, binding: &Object) -> Vec<Accounts> {
    let accounts = |subject: Subject| {
        let parts: Vec<_> = subject.name.split(':').collect();
        let (namespace, name) = match (subject.kind.as_str(), &parts[..]) {
            ("ServiceAccount", [name]) => {
                (subject.namespace.as_deref().unwrap_or(binding.namespace()), *name)
            }
            ("User", ["system", "serviceaccount", namespace, name]) => (*namespace, *name),
            ("Group", ["system", "serviceaccounts", namespace]) => (*namespace, ""),
            ("Group", ["system", "serviceaccounts" | "authenticated"]) => ("", ""),
            _ => return None,
        };
        Some(Accounts { namespace: namespace.to_owned(), name: name.to_owned() })
    };
    let subjects: Vec<Subject> = read.view(binding, "/subjects").unwrap_or_default();
    subjects.into_iter().filter_map(accounts).collect()
}

pub fn role_of(read: &Reader, binding: &Object) -> Read<ObjectId> {
    let bound: RoleRef = read.view(binding, "/roleRef")?;
    Ok(match bound.kind == ROLE.name {
        true => ROLE.id(binding.namespace(), &bound.name),
        false => CLUSTER_ROLE.id("", &bound.name),
    })
}

pub fn account_of(read: &Reader, workload: &ObjectId) -> Read<Option<ObjectId>> {
    let Some(found) = read.get(workload)? else { return Ok(None) };
    let name = Workload::of(read, &found)?.service_account;
    Ok(Some(kinds::SERVICE_ACCOUNT.id(&workload.namespace, &name)))
}

/// The account's bindings in a namespace, or its ClusterRoleBindings if that is empty.
pub fn bindings(read: &Reader, account: &ObjectId, namespace: &str) -> Read<Vec<Obj>> {
    let kind = if namespace.is_empty() { &CLUSTER_ROLE_BINDING } else { &ROLE_BINDING };
    let found = read.shared(&format!("bindings of {account} in {namespace}"), |read| {
        read.list(&kind.within(namespace), |binding| {
            subjects(read, binding).iter().any(|subject| subject.include(account))
        })
    });
    (*found).clone()
}

/// An aggregated ClusterRole has the rules of those that it selects, and loses them when those go.
pub fn sources(read: &Reader, role: &Obj) -> Read<Vec<Obj>> {
    let Some(rule) = read.view::<Option<AggregationRule>>(role, "/aggregationRule")? else {
        return Ok(vec![role.clone()]);
    };
    let selectors = rule.cluster_role_selectors.unwrap_or_default();
    read.list(&CLUSTER_ROLE.everywhere(), |source| {
        selectors.iter().any(|selector| source.is_selected_by(selector))
    })
}

pub fn to_update(read: &Reader, workload: &ObjectId, object: &Object) -> Read<Vec<Right>> {
    let (Some(account), Some(resource)) =
        (account_of(read, workload)?, read.types().get(&object.id.kind))
    else {
        return Ok(Vec::new());
    };
    let scopes = [Some(""), resource.namespaced.then(|| object.namespace())];
    let found: Vec<_> =
        scopes.iter().flatten().map(|scope| bindings(read, &account, scope)).collect();
    let mut rights = Vec::new();
    for binding in found.into_iter().collect::<Read<Vec<_>>>()?.concat() {
        let Some(role) = read.get(&role_of(read, &binding)?)? else { continue };
        for source in sources(read, &role)? {
            let rules: Vec<PolicyRule> = read.view(&source, "/rules")?;
            let allows =
                |group| rules.iter().any(|rule| allows_update(rule, group, &resource.plural));
            let names_the_group = allows(&resource.kind.group);
            if names_the_group || allows("*") {
                let through = vec![binding.id.clone(), role.id.clone(), source.id.clone()];
                rights.push(Right { through, names_the_group });
            }
        }
    }
    Ok(rights)
}
