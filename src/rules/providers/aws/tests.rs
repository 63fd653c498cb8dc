//! Which leftovers in AWS get a command that deletes them.

use serde_json::{Value, json};

use super::leftovers::located;
use crate::diagnosis::Leftover;
use crate::model::{Kind, ObjectId};
use crate::read::Snapshot;
use crate::source::{Saved, Source};

const VPC: &str = "arn:aws:ec2:us-east-1:111122223333:vpc/vpc-0a";

/// Gives all that stays with a leftover of the object with this ID.
async fn left(id: ObjectId, leftover: Leftover, objects: Value) -> Vec<Leftover> {
    let file = tempfile::Builder::new().suffix(".json").tempfile().unwrap();
    let list = json!({"apiVersion": "v1", "kind": "List", "items": objects});
    std::fs::write(file.path(), list.to_string()).unwrap();
    let Saved::Dump(dump) = Saved::load(&[file.path().to_owned()]).unwrap() else { panic!() };
    let snapshot = Snapshot::new(Source::Dump(&dump), Vec::new());
    let find = || {
        let read = snapshot.reader();
        Some(located(&read, &*read.get(&id).ok()??, leftover.clone()))
    };
    snapshot.run_to_fixpoint(find).await.unwrap()
}

async fn commands(id: ObjectId, leftover: Leftover, objects: Value) -> Vec<String> {
    left(id, leftover, objects).await.into_iter().filter_map(|leftover| leftover.cleanup).collect()
}

fn object(kind: &Kind, mut body: Value) -> Value {
    (body["apiVersion"], body["kind"]) =
        (format!("{}/v1", kind.group).into(), kind.name.as_ref().into());
    (body["metadata"]["namespace"], body["metadata"]["name"]) = ("shop".into(), "it".into());
    body
}

#[tokio::test]
async fn an_ack_resource_gets_a_command_only_if_ack_would_have_deleted_it() {
    let kind = Kind::of("ec2.services.k8s.aws", "VPC");
    let policy = |value: &str| json!({"services.k8s.aws/deletion-policy": value});
    for (annotations, in_namespace, in_controller, is_deleted) in [
        (json!({}), None, "delete", true),
        (policy("retain"), None, "delete", false),
        (json!({"services.k8s.aws/read-only": "True"}), None, "delete", false),
        (json!({"services.k8s.aws/adopted": "true"}), None, "delete", false),
        (json!({}), Some("retain"), "delete", false),
        (json!({}), None, "retain", false),
        (json!({}), Some("delete"), "retain", true),
        (policy("delete"), Some("retain"), "retain", true),
    ] {
        let inherited = in_namespace
            .map_or(json!({}), |value| json!({"ec2.services.k8s.aws/deletion-policy": value}));
        let container = json!({
            "image": "example.com/ack/ec2-controller:1", "args": ["--deletion-policy", "$(POLICY)"],
            "env": [{"name": "POLICY", "value": in_controller}],
        });
        let objects = json!([
            object(&kind, json!({"metadata": {"annotations": annotations}})),
            {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop", "annotations": inherited}},
            object(&Kind::of("apps", "Deployment"), json!({"spec": {"template": {"spec": {"containers": [container]}}}})),
        ]);
        let printed = commands(kind.id("shop", "it"), Leftover::new("VPC", VPC, ""), objects).await;
        assert_eq!(
            printed.len(),
            usize::from(is_deleted),
            "{annotations} {in_namespace:?} {in_controller}"
        );
    }
}

#[tokio::test]
async fn an_arn_that_an_object_only_names_gets_no_command() {
    const CROSSPLANE: &str = "finalizer.managedresource.crossplane.io";
    for (group, finalizer, spec, is_deleted) in [
        ("example.com", "example.com/cleanup", json!({}), false),
        (
            "ec2.aws.upbound.io",
            CROSSPLANE,
            json!({"deletionPolicy": "Delete", "managementPolicies": ["*"]}),
            true,
        ),
        (
            "ec2.aws.upbound.io",
            CROSSPLANE,
            json!({"deletionPolicy": "Orphan", "managementPolicies": ["*"]}),
            false,
        ),
        (
            "ec2.aws.upbound.io",
            CROSSPLANE,
            json!({"deletionPolicy": "Delete", "managementPolicies": ["Observe"]}),
            false,
        ),
        ("hive.openshift.io", "hive.openshift.io/deprovision", json!({}), true),
        (
            "hive.openshift.io",
            "hive.openshift.io/deprovision",
            json!({"preserveOnDelete": true}),
            false,
        ),
    ] {
        let kind = Kind::of(group, "Thing");
        let objects =
            json!([object(&kind, json!({"metadata": {"finalizers": [finalizer]}, "spec": spec}))]);
        let printed = commands(kind.id("shop", "it"), Leftover::new("VPC", VPC, ""), objects).await;
        assert_eq!(printed.len(), usize::from(is_deleted), "{group} {spec}");
    }
}

#[tokio::test]
async fn a_cluster_lists_the_network_only_of_a_vpc_that_has_its_own_tag() {
    let tags = |cluster: &str| json!({format!("sigs.k8s.io/cluster-api-provider-aws/cluster/{cluster}"): "owned"});
    let (classic, second) = (
        "heron-1.us-east-1.elb.amazonaws.com",
        "arn:aws:elasticloadbalancing:us-east-1:111122223333:loadbalancer/net/inner/1",
    );
    let anywhere = format!("it i-0a {second} {classic}");
    let network = "nat-0a 192.0.2.1 sg-0a subnet-0a rtb-0a igw-0a vpc-0a";
    for (vpcs_cluster, rest) in [("heron", network), ("management", "sg-0a")] {
        let owner = json!({"apiVersion": "cluster.x-k8s.io/v1beta2", "kind": "Cluster", "name": "heron", "uid": "1"});
        let cluster = json!({
            "metadata": {"ownerReferences": [owner]},
            "spec": {"region": "us-east-1", "s3Bucket": {"name": "ignition"}, "network": {
                "vpc": {"id": "vpc-0a", "internetGatewayId": "igw-0a", "tags": tags(vpcs_cluster)},
                // The provider writes no tags into a subnet's spec.
                "subnets": [{"id": "heron-subnet-public", "resourceID": "subnet-0a", "routeTableId": "rtb-0a", "natGatewayId": "nat-0a"}],
            }},
            "status": {"bastion": {"id": "i-0a", "tags": tags("heron")}, "networkStatus": {
                "securityGroups": {"node": {"id": "sg-0a", "tags": tags("heron")}, "lb": {"id": "sg-0b", "tags": tags("management")}},
                "apiServerElb": {"name": "heron", "dnsName": classic, "tags": tags("heron")},
                "secondaryAPIServerELB": {"arn": second, "tags": tags("heron")},
                "natGatewaysIPs": ["192.0.2.1"],
            }},
        });
        let (id, objects) =
            (super::AWS_CLUSTER.id("shop", "it"), json!([object(&super::AWS_CLUSTER, cluster)]));
        let all = left(id, Leftover::new(Leftover::INFRASTRUCTURE, "it", ""), objects).await;
        let ids = Vec::from_iter(all.iter().map(|it| it.id.as_str()));
        assert_eq!(ids.join(" "), format!("{anywhere} {rest} ignition"));
        assert!(all.iter().all(|it| it.cleanup.is_none()), "only AWS can show what is its own");
    }
}

#[tokio::test]
async fn only_a_zone_that_hive_would_have_emptied_gets_a_command_that_empties_it() {
    for (is_preserved, expected) in [(false, 2), (true, 0)] {
        let body = json!({"spec": {"preserveOnDelete": is_preserved}, "status": {"aws": {"zoneID": "/hostedzone/Z1"}}});
        let (id, objects) =
            (super::DNS_ZONE.id("shop", "it"), json!([object(&super::DNS_ZONE, body)]));
        let printed = commands(id, Leftover::new(Leftover::DNS_ZONE, "it", ""), objects).await;
        assert_eq!(printed.len(), expected, "{printed:?}");
    }
}
