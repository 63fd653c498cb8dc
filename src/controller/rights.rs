//! Who may update an object. Removing a finalizer takes that right, so only they can be its controller.

use std::collections::HashMap;

use jiff::Timestamp;
use k8s_openapi::api::rbac::v1::{AggregationRule, PolicyRule, RoleRef};

use super::Workload;
use crate::model::{Kind, Obj, Object, ObjectId, ResourceType, family_of, kinds};
use crate::read::{Read, Reader};

const GROUP: &str = "rbac.authorization.k8s.io";
pub static CLUSTER_ROLE: Kind = Kind::of(GROUP, "ClusterRole");
pub static CLUSTER_ROLE_BINDING: Kind = Kind::of(GROUP, "ClusterRoleBinding");
pub static ROLE: Kind = Kind::of(GROUP, "Role");
pub static ROLE_BINDING: Kind = Kind::of(GROUP, "RoleBinding");

/// These roles are for people, so they name a type without being meant for its controller.
const FOR_PEOPLE: [&str; 3] = ["admin", "edit", "kubectl-deprovision-remedy"];

/// A later right says more about what its holder is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Right {
    None,
    /// No role could be read, as in most dumps.
    Unknown,
    /// It comes with the right to much else, so it counts only beside another sign.
    Broad,
    /// A role names the type or its API group.
    ToUpdate,
    /// A role names the type's `status` or `finalizers`, which only controllers write.
    ToReconcile,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Subject {
    /// An empty name stands for every account of the namespace.
    Accounts {
        namespace: String,
        name: String,
    },
    User(String),
    Group(String),
}

#[derive(Clone)]
pub struct Grant {
    pub subject: Subject,
    pub right: Right,
    /// The role lets its holder write no other project's types.
    pub is_for_this_project: bool,
    /// This is when its binding was made.
    pub made: Option<Timestamp>,
}

impl Subject {
    pub fn includes(&self, account: &ObjectId) -> bool {
        match self {
            Self::Accounts { namespace, name } => {
                *namespace == account.namespace && (name.is_empty() || *name == account.name)
            }
            Self::Group(name) => {
                ["system:serviceaccounts", "system:authenticated"].contains(&&**name)
            }
            Self::User(_) => false,
        }
    }

    /// Returns the namespace of the accounts that it includes, which is empty for all namespaces.
    pub fn namespace_of_accounts(&self) -> Option<&str> {
        match self {
            Self::Accounts { namespace, .. } => Some(namespace),
            _ => self.includes(&kinds::SERVICE_ACCOUNT.id("", "")).then_some(""),
        }
    }

    fn new(kind: &str, namespace: &str, name: &str) -> Self {
        let accounts = |namespace: &str, name: &str| Self::Accounts {
            namespace: namespace.to_owned(),
            name: name.to_owned(),
        };
        match (kind, &Vec::from_iter(name.split(':'))[..]) {
            ("ServiceAccount", _) => accounts(namespace, name),
            ("User", ["system", "serviceaccount", namespace, name]) => accounts(namespace, name),
            ("Group", ["system", "serviceaccounts", namespace]) => accounts(namespace, ""),
            ("User", _) => Self::User(name.to_owned()),
            _ => Self::Group(name.to_owned()),
        }
    }

    /// Whoever runs the plugin needs the right to update too, and is no controller.
    pub(super) fn is_the_caller(&self, read: &Reader) -> bool {
        let Some(review) = read.caller() else { return false };
        let name: String = read.view(&review, "/status/userInfo/username").unwrap_or_default();
        let groups: Vec<String> = read.view(&review, "/status/userInfo/groups").unwrap_or_default();
        *self == Self::new("User", "", &name)
            || matches!(self, Self::Group(group) if groups.contains(group) && !group.starts_with("system:"))
    }
}

pub fn subjects(read: &Reader, binding: &Object) -> Vec<Subject> {
    let listed: Vec<k8s_openapi::api::rbac::v1::Subject> =
        read.view(binding, "/subjects").unwrap_or_default();
    let subjects = listed.iter().map(|subject| {
        let namespace = subject.namespace.as_deref().unwrap_or(binding.namespace());
        Subject::new(&subject.kind, namespace, &subject.name)
    });
    subjects.collect()
}

pub fn role_of(read: &Reader, binding: &Object) -> Read<ObjectId> {
    let bound: RoleRef = read.view(binding, "/roleRef")?;
    Ok(match bound.kind == ROLE.name {
        true => ROLE.id(binding.namespace(), &bound.name),
        false => CLUSTER_ROLE.id("", &bound.name),
    })
}

fn writes(rule: &PolicyRule) -> bool {
    rule.verbs.iter().any(|verb| matches!(verb.as_str(), "update" | "patch" | "*"))
}

fn right_in(rules: &[PolicyRule], resource: &ResourceType) -> Right {
    let has = |list: &Option<Vec<String>>, name: &str| list.iter().flatten().any(|it| it == name);
    let (group, plural) = (&resource.kind.group, &resource.plural);
    let writing = rules.iter().filter(|rule| writes(rule));
    let covering =
        writing.filter(|rule| has(&rule.api_groups, group) || has(&rule.api_groups, "*"));
    let names = |name: &str| covering.clone().any(|rule| has(&rule.resources, name));
    let names_the_group =
        covering.clone().any(|rule| has(&rule.api_groups, group) && has(&rule.resources, "*"));
    let names_the_status = names(&format!("{plural}/status"));
    match resource.kind.is_built_in() {
        false if names_the_status || names(&format!("{plural}/finalizers")) => Right::ToReconcile,
        false if names(plural) || names_the_group => Right::ToUpdate,
        // Half the cluster may update a built-in type, but only its controllers write its status too.
        true if names(plural) && names_the_status => Right::ToUpdate,
        _ if names(plural) || names("*") => Right::Broad,
        _ => Right::None,
    }
}

/// Returns every subject that may update this type in the namespace, or anywhere if that is empty.
/// It is `None` where no role can be seen, so that rights rule nothing out.
pub(super) fn grants(
    read: &Reader,
    resource: &ResourceType,
    namespace: &str,
) -> Option<Vec<Grant>> {
    // The cluster's roles are the same for every namespace, and there are hundreds of them.
    let wide = read.shared(&format!("cluster rights to {:?}", resource.kind), |read| {
        let scope = Scope::of(read, &CLUSTER_ROLE, &CLUSTER_ROLE_BINDING, "");
        let granting = granting(read, &scope.roles, resource);
        (granted(read, &scope.bindings, &[&granting]), granting, scope)
    });
    let (wide_grants, wide_granting, wide) = &*wide;
    let local = match resource.namespaced {
        true => Scope::of(read, &ROLE, &ROLE_BINDING, namespace),
        false => Scope::default(),
    };
    let roles = [wide_granting, &granting(read, &local.roles, resource)];
    let grants = [&wide_grants[..], &granted(read, &local.bindings, &roles)].concat();
    let has_bindings = !wide.bindings.is_empty() || !local.bindings.is_empty();
    (!wide.roles.is_empty() && has_bindings).then_some(grants)
}

/// These are the roles and bindings of the cluster, or of a namespace.
#[derive(Default)]
struct Scope {
    roles: Vec<Obj>,
    bindings: Vec<Obj>,
}

impl Scope {
    fn of(read: &Reader, roles: &Kind, bindings: &Kind, namespace: &str) -> Self {
        let [roles, bindings] = [roles, bindings].map(|kind| {
            read.if_saved(|read| read.list(&kind.within(namespace), |_| true)).unwrap_or_default()
        });
        Self { roles, bindings }
    }
}

/// Each role that gives a right has that right here, and whether it is for this project alone.
type Granting = HashMap<ObjectId, (Right, bool)>;

fn granting(read: &Reader, roles: &[Obj], resource: &ResourceType) -> Granting {
    let mut granting = Granting::new();
    // Kubernetes' own controllers have no workload, and remove no operator's finalizer.
    for role in roles.iter().filter(|role| !is_for_kubernetes(role)) {
        let rules: Vec<PolicyRule> = read.view(role, "/rules").unwrap_or_default();
        let most =
            if FOR_PEOPLE.contains(&role.name()) { Right::Broad } else { Right::ToReconcile };
        let mut written = rules
            .iter()
            .filter(|rule| writes(rule))
            .flat_map(|rule| rule.api_groups.iter().flatten());
        let is_for_this_project = !resource.kind.is_built_in()
            && written.all(|group| {
                Kind::new(group, "").is_built_in() && group != "*"
                    || family_of(group) == resource.kind.family()
            });
        let right = right_in(&rules, resource).min(most);
        granting
            .extend((right > Right::None).then(|| (role.id.clone(), (right, is_for_this_project))));
    }
    granting
}

fn granted(read: &Reader, bindings: &[Obj], roles: &[&Granting]) -> Vec<Grant> {
    let of_binding = |binding: &Obj| {
        let role = role_of(read, binding).ok()?;
        let (right, is_for_this_project) = *roles.iter().find_map(|it| it.get(&role))?;
        let subjects = subjects(read, binding).into_iter();
        let made = binding.meta.creation_timestamp;
        Some(subjects.map(move |subject| Grant { subject, right, is_for_this_project, made }))
    };
    bindings.iter().filter_map(of_binding).flatten().collect()
}

fn is_for_kubernetes(role: &Object) -> bool {
    role.name().starts_with("system:controller:") || role.name().starts_with("system:kube-")
}

pub fn account_of(read: &Reader, workload: &ObjectId) -> Read<Option<ObjectId>> {
    let Some(found) = read.get(workload)? else { return Ok(None) };
    let name = Workload::of(read, &found)?.service_account;
    Ok(Some(kinds::SERVICE_ACCOUNT.id(&workload.namespace, &name)))
}

/// Returns the account's bindings in a namespace, or its ClusterRoleBindings if that is empty.
pub fn bindings(read: &Reader, account: &ObjectId, namespace: &str) -> Read<Vec<Obj>> {
    let kind = if namespace.is_empty() { &CLUSTER_ROLE_BINDING } else { &ROLE_BINDING };
    let found = read.shared(&format!("bindings of {account} in {namespace}"), |read| {
        read.list(&kind.within(namespace), |binding| {
            subjects(read, binding).iter().any(|subject| subject.includes(account))
        })
    });
    (*found).clone()
}

/// Returns the bindings and roles that give a service account its rights in a namespace. `user` is its name in an error.
pub fn held_by(read: &Reader, user: &str, namespace: &str) -> Read<Vec<Obj>> {
    let Subject::Accounts { namespace: home, name } = Subject::new("User", "", user) else {
        return Ok(Vec::new());
    };
    let account = kinds::SERVICE_ACCOUNT.id(&home, &name);
    let (wide, local) = (bindings(read, &account, ""), bindings(read, &account, namespace));
    let bindings = [wide?, local?].concat();
    let roles =
        bindings.iter().filter_map(|binding| read.get(&role_of(read, binding).ok()?).ok()?);
    Ok(bindings.iter().cloned().chain(roles).collect())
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

/// This is one way in which a workload may update an object.
pub struct Path {
    /// The right ends when any of these bindings and roles goes.
    pub through: Vec<ObjectId>,
    /// Otherwise it is a right to every API group, which says nothing about what the workload is for.
    pub names_the_group: bool,
}

pub fn to_update(read: &Reader, workload: &ObjectId, object: &Object) -> Read<Vec<Path>> {
    let (Some(account), Some(resource)) =
        (account_of(read, workload)?, read.types().get(&object.id.kind))
    else {
        return Ok(Vec::new());
    };
    let scopes = [Some(""), resource.namespaced.then(|| object.namespace())];
    let found: Vec<_> =
        scopes.iter().flatten().map(|scope| bindings(read, &account, scope)).collect();
    let mut paths = Vec::new();
    for binding in found.into_iter().collect::<Read<Vec<_>>>()?.concat() {
        let Some(role) = read.get(&role_of(read, &binding)?)? else { continue };
        for source in sources(read, &role)? {
            let mut rules: Vec<PolicyRule> = read.view(&source, "/rules")?;
            if right_in(&rules, resource) > Right::None {
                rules.retain(|rule| {
                    rule.api_groups.iter().flatten().any(|group| *group == resource.kind.group)
                });
                let through = vec![binding.id.clone(), role.id.clone(), source.id.clone()];
                paths.push(Path {
                    through,
                    names_the_group: right_in(&rules, resource) > Right::None,
                });
            }
        }
    }
    Ok(paths)
}
