//! The types whose objects are credentials. Listing a type gives its objects whole, so no reader role has these.

use crate::text;

/// Each entry is an API group and a pattern for its resources.
const CREDENTIALS: [(&str, &str); 11] = [
    ("", "secrets"),
    // Dex keeps its signing keys, passwords and tokens in its custom resources.
    ("dex.coreos.com", "*"),
    ("ext.cattle.io", "kubeconfigs"),
    ("ext.cattle.io", "tokens"),
    ("management.cattle.io", "clusterregistrationtokens"),
    ("management.cattle.io", "tokens"),
    // These two have the cluster's pull secret in them.
    ("machineconfiguration.openshift.io", "controllerconfigs"),
    ("machineconfiguration.openshift.io", "machineconfigs"),
    ("oauth.openshift.io", "*accesstokens"),
    ("oauth.openshift.io", "oauthauthorizetokens"),
    ("oauth.openshift.io", "oauthclients"),
];

pub fn holds_credentials(group: &str, resource: &str) -> bool {
    CREDENTIALS.iter().any(|(known, pattern)| *known == group && text::matches(pattern, resource))
}

#[test]
fn no_shipped_role_covers_credentials() {
    use k8s_openapi::api::rbac::v1::ClusterRole;
    for role in [include_str!("../../deploy/reader.yaml"), include_str!("../../deploy/remedy.yaml")]
    {
        for rule in serde_saphyr::from_str::<ClusterRole>(role).unwrap().rules.unwrap() {
            let (groups, resources) = (rule.api_groups.unwrap(), rule.resources.unwrap());
            for (group, pattern) in CREDENTIALS {
                let has_group = groups.iter().any(|named| named == "*" || named == group);
                let has_type =
                    resources.iter().any(|named| named == "*" || text::matches(pattern, named));
                assert!(!(has_group && has_type), "{groups:?} {resources:?} covers {pattern}");
            }
            let opens_subresources =
                rule.verbs.iter().any(|verb| ["get", "create", "*"].contains(&&**verb));
            assert!(!opens_subresources || resources == ["pods/log"], "{resources:?}");
        }
    }
}
