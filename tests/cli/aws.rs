//! What AWS's replies prove, from a mock on loopback. The e2e suite has those that moto can give.

use serde_json::{Value, json};
use wiremock::matchers::body_string_contains;
use wiremock::{Mock, MockServer, ResponseTemplate};

use crate::support::{Run, Sandbox, as_list};

const ACCOUNT: &str = "111122223333";
const GONE: &str = "aws/resources-gone";
/// EC2 answers so for an instance that was terminated over an hour ago, and for another account's.
const NO_LONGER_LISTED: &str = "<DescribeInstancesResponse><requestId>1</requestId><reservationSet/></DescribeInstancesResponse>";

struct Aws(MockServer);

impl Aws {
    async fn start() -> Self {
        let aws = Self(MockServer::start().await);
        let caller =
            format!("<Account>{ACCOUNT}</Account><Arn>arn:aws:iam::{ACCOUNT}:user/me</Arn>");
        aws.lists("=GetCallerIdentity", "GetCallerIdentityResult", &caller).await;
        aws
    }

    async fn answers(&self, request: &str, status: u16, body: &str) {
        let reply =
            ResponseTemplate::new(status).insert_header("retry-after", "0").set_body_string(body);
        Mock::given(body_string_contains(request)).respond_with(reply).mount(&self.0).await;
    }

    async fn lists(&self, request: &str, set: &str, items: &str) {
        self.answers(request, 200, &format!("<Response><{set}>{items}</{set}></Response>")).await;
    }

    fn sandbox(&self) -> Sandbox {
        Sandbox::new().env("AWS_ENDPOINT_URL", &self.0.uri())
    }

    fn signed_in(&self) -> Sandbox {
        self.sandbox().env("AWS_ACCESS_KEY_ID", "id").env("AWS_SECRET_ACCESS_KEY", "hunter2")
    }

    fn why(&self, object: Value, flags: &str) -> Run {
        let sandbox = self.signed_in();
        let ask = format!(
            "why {}/it -f dump.json --stuck-after=0s {flags}",
            object["kind"].as_str().unwrap()
        );
        sandbox.file("dump.json", as_list(vec![object])).run(&ask).never_says("hunter2")
    }

    /// The next such request gets this reply, ahead of any other.
    async fn refuses_once(&self, request: &str, body: &str) {
        let reply = ResponseTemplate::new(400).set_body_string(body);
        let mock = Mock::given(body_string_contains(request)).respond_with(reply);
        mock.up_to_n_times(1).with_priority(1).mount(&self.0).await;
    }

    async fn has_nothing_else(&self) {
        let nothing = "<Response><vpcSet/><reservationSet/><DescribeLoadBalancersResult><LoadBalancers/></DescribeLoadBalancersResult></Response>";
        self.answers("=Describe", 200, nothing).await;
    }

    async fn requests(&self) -> usize {
        self.0.received_requests().await.unwrap().len()
    }
}

fn refusal(code: &str) -> String {
    format!("<Response><Errors><Error><Code>{code}</Code></Error></Errors></Response>")
}

fn deleting(kind: &str, spec: Value, status: Value) -> Value {
    let finalizer = format!("{}.infrastructure.cluster.x-k8s.io", kind.to_lowercase());
    json!({
        "apiVersion": "infrastructure.cluster.x-k8s.io/v1beta2", "kind": kind, "spec": spec, "status": status,
        "metadata": {"name": "it", "namespace": "fleet", "uid": "1", "finalizers": [finalizer], "deletionTimestamp": "2026-03-02T11:00:00Z"},
    })
}

fn machine() -> Value {
    deleting("AWSMachine", json!({"providerID": "aws:///us-east-1a/i-0abc"}), json!({}))
}

fn cluster_that_reports(message: &str) -> Value {
    let condition = json!({
        "type": "Ready", "status": "False", "reason": "DeletingFailed", "message": message, "lastTransitionTime": "2026-03-02T11:01:00Z",
    });
    deleting("AWSCluster", json!({"region": "us-east-1"}), json!({"conditions": [condition]}))
}

fn vouched() -> String {
    format!("--aws --aws-account={ACCOUNT}")
}

#[tokio::test]
async fn only_its_own_not_found_code_or_empty_list_shows_that_an_instance_is_gone() {
    let not_found = refusal("InvalidInstanceID.NotFound");
    for (status, body, said) in [
        (400, not_found.clone(), GONE),
        (403, refusal("UnauthorizedOperation"), "403 UnauthorizedOperation, which proves nothing"),
        (401, refusal("AuthFailure"), "401 AuthFailure, which proves nothing"),
        (503, refusal("RequestLimitExceeded"), "503 RequestLimitExceeded, which proves nothing"),
        (400, refusal("InvalidInstanceID.Malformed"), "Malformed, which proves nothing"),
        (400, refusal("InvalidVpcID.NotFound"), "NotFound, which proves nothing"),
        (500, not_found, "500 InvalidInstanceID.NotFound, which proves nothing"),
        (404, "<html>Not Found</html>".to_owned(), "404, which proves nothing"),
        (200, "<html>Sign in</html>".to_owned(), "not what AWS sends"),
        (200, "<Response><requestId>1</requestId></Response>".to_owned(), "not what AWS sends"),
        (200, "<Response><vpcSet/></Response>".to_owned(), "not what AWS sends"),
        (200, NO_LONGER_LISTED.to_owned(), GONE),
    ] {
        let aws = Aws::start().await;
        aws.answers("=DescribeInstances", status, &body).await;
        let run = aws.why(machine(), &vouched()).prints(said);
        assert_eq!(run.stdout.contains(GONE), said == GONE, "{}", run.stdout);
    }
}

#[tokio::test]
async fn not_found_is_not_believed_of_an_account_that_is_unproved_or_another() {
    for (status, body) in [(400, &*refusal("InvalidInstanceID.NotFound")), (200, NO_LONGER_LISTED)]
    {
        let aws = Aws::start().await;
        aws.answers("=DescribeInstances", status, body).await;
        aws.why(machine(), "--aws").prints("pass --aws-account").never_says(GONE);
        aws.why(machine(), "--aws --aws-account=999999999999")
            .prints("this is in 999999999999")
            .never_says(GONE);
        aws.why(machine(), "--aws --aws-account=prod").exits(2);
    }
}

#[tokio::test]
async fn variables_alone_ask_nothing() {
    let aws = Aws::start().await;
    aws.why(machine(), "").exits(3).never_says("AWS says");
    assert_eq!(aws.requests().await, 0);
}

#[tokio::test]
async fn the_metadata_service_is_asked_only_for_a_profile_that_names_it() {
    let (aws, metadata) = (Aws::start().await, Aws(MockServer::start().await));
    let config = "[profile node]\nrole_arn = arn:aws:iam::111122223333:role/a\ncredential_source = Ec2InstanceMetadata\n";
    let sandbox = aws.sandbox().env("AWS_EC2_METADATA_SERVICE_ENDPOINT", &metadata.0.uri());
    let sandbox = sandbox.file(".aws/config", config).file("dump.json", machine().to_string());
    let why = |flag| sandbox.run(&format!("why awsmachine/it -f dump.json {flag}"));
    why("--aws").prints("no AWS credentials were found");
    why("--aws-profile=other").prints("other");
    assert_eq!((aws.requests().await, metadata.requests().await), (0, 0));
    why("--aws-profile=node").prints("no AWS credentials");
    assert_ne!(metadata.requests().await, 0);
}

#[tokio::test]
async fn a_profile_that_gives_no_credentials_says_why() {
    let role = "role_arn = arn:aws:iam::111122223333:role/a\nsource_profile";
    let config = format!("[profile round]\n{role} = about\n[profile about]\n{role} = round\n");
    let aws = Aws::start().await;
    let sandbox =
        aws.sandbox().file(".aws/config", config).file("dump.json", machine().to_string());
    for (profile, reason) in [("round", "infinite loop"), ("absent", "was not defined")] {
        let run =
            sandbox.run(&format!("why awsmachine/it -f dump.json --aws-profile={profile} -o json"));
        run.prints(reason);
    }
}

#[tokio::test]
async fn a_security_group_is_held_by_a_load_balancer_and_by_a_rule() {
    let aws = Aws::start().await;
    let group = |id, tags| {
        format!(
            "<item><groupId>{id}</groupId><groupName>db</groupName><tagSet>{tags}</tagSet></item>"
        )
    };
    let owned = "<item><key>kubernetes.io/cluster/stoat</key><value>owned</value></item>";
    aws.lists("GroupId.1=sg-0aaa", "securityGroupInfo", &group("sg-0aaa", "")).await;
    aws.lists(
        "Name=ip-permission",
        "securityGroupInfo",
        &(group("sg-0aaa", "") + &group("sg-0bbb", owned)),
    )
    .await;
    aws.lists("Name=egress", "securityGroupInfo", "").await;
    let interface = "<item><networkInterfaceId>eni-1</networkInterfaceId><description>ELB net/front/12</description></item>";
    aws.lists("=DescribeNetworkInterfaces", "networkInterfaceSet", interface).await;
    aws.answers("=DescribeLoadBalancers", 403, &refusal("AccessDenied")).await;
    let cluster =
        cluster_that_reports("DependencyViolation: resource sg-0aaa has a dependent object");
    aws.why(cluster, "--aws -o wide")
        .prints("sg-0aaa is held by load balancer front (through eni-1)")
        .prints("an inbound rule of security group sg-0bbb")
        .prints("cluster stoat")
        .never_says("no tag ties it")
        .never_says("rule of security group sg-0aaa");
}

#[tokio::test]
async fn an_endpoint_service_is_held_by_its_live_connections() {
    let aws = Aws::start().await;
    let connection = |id, state| {
        format!(
            "<item><vpcEndpointId>{id}</vpcEndpointId><vpcEndpointOwner>444455556666</vpcEndpointOwner><vpcEndpointState>{state}</vpcEndpointState></item>"
        )
    };
    aws.lists(
        "ServiceConfigurations",
        "serviceConfigurationSet",
        "<item><serviceState>Available</serviceState></item>",
    )
    .await;
    aws.lists(
        "Connections",
        "vpcEndpointConnectionSet",
        &(connection("vpce-0a", "available") + &connection("vpce-0b", "deleted")),
    )
    .await;
    let cluster = cluster_that_reports(
        "failed to delete vpce-svc-0aaa: ExistingVpcEndpointConnections: Service has existing active VPC Endpoint connections",
    );
    aws.why(cluster, "--aws -o wide")
        .prints("VPC endpoint vpce-0a (in account 444455556666)")
        .never_says("vpce-0b");
}

#[tokio::test]
async fn a_receipt_from_before_aws_was_asked_can_be_checked() {
    let aws = Aws::start().await;
    aws.answers("=DescribeInstances", 400, &refusal("InvalidInstanceID.NotFound")).await;
    let mut receipt: Value = serde_json::from_str(include_str!("receipt-v1.json")).unwrap();
    receipt["leftovers"] =
        json!([{"kind": "EC2 instance", "id": "aws:///us-east-1a/i-0abc", "note": "It stays."}]);
    let sandbox = aws.signed_in().file("receipt.json", receipt.to_string());
    sandbox.run("leftovers receipt.json").exits(0).prints("aws ec2 terminate-instances");
    assert_eq!(aws.requests().await, 0);
    sandbox.run("leftovers receipt.json --aws").exits(4);
    sandbox
        .run(&format!("leftovers receipt.json {}", vouched()))
        .exits(0)
        .never_says("terminate-instances");
}

#[tokio::test]
async fn owning_a_vpc_proves_the_account_only_if_no_other_is_in_it() {
    let mut cluster = deleting(
        "AWSCluster",
        json!({"region": "us-east-1", "network": {"vpc": {"id": "vpc-0aaa"}}}),
        json!({}),
    );
    cluster["metadata"] = json!({"name": "marten", "namespace": "fleet", "uid": "2"});
    let owner = json!({
        "apiVersion": "cluster.x-k8s.io/v1beta1", "kind": "Cluster", "metadata": {"name": "marten", "namespace": "fleet", "uid": "3"},
        "spec": {"infrastructureRef": {"apiVersion": cluster["apiVersion"], "kind": "AWSCluster", "name": "marten"}},
    });
    let mut machine = machine();
    machine["metadata"]["labels"] = json!({"cluster.x-k8s.io/cluster-name": "marten"});
    let made = json!({"id": "sg-0aaa", "tags": {"sigs.k8s.io/cluster-api-provider-aws/cluster/marten": "owned"}});
    let unseen = json!({"kind": "AWSClusterRoleIdentity", "name": "tenant"});
    for (tenant, groups, identity, is_proved) in [
        (ACCOUNT, json!({}), Value::Null, true),
        ("444455556666", json!({}), Value::Null, false),
        (ACCOUNT, json!({"node": made}), Value::Null, false),
        (ACCOUNT, json!({}), unseen, false),
    ] {
        let (aws, owned_by) =
            (Aws::start().await, |it| format!("<item><ownerId>{it}</ownerId></item>"));
        aws.answers("=DescribeInstances", 400, &refusal("InvalidInstanceID.NotFound")).await;
        aws.lists("=DescribeVpcs", "vpcSet", &owned_by(ACCOUNT)).await;
        aws.lists("=DescribeSecurityGroups", "securityGroupInfo", &owned_by("444455556666")).await;
        aws.lists("=DescribeNetworkInterfaces", "networkInterfaceSet", &owned_by(tenant)).await;
        (cluster["status"], cluster["spec"]["identityRef"]) =
            (json!({"networkStatus": {"securityGroups": groups}}), identity);
        let sandbox = aws
            .signed_in()
            .file("dump.json", as_list(vec![machine.clone(), owner.clone(), cluster.clone()]));
        let run = sandbox.run("why awsmachine/it -f dump.json --aws");
        run.prints(if is_proved { GONE } else { "pass --aws-account" });
    }
}

#[tokio::test]
async fn what_has_a_load_balancers_tag_is_left_until_the_last_page_is_empty() {
    let resource = json!({"type": "tagged", "id": "service.k8s.aws/stack:shop/front"});
    let mut receipt: Value = serde_json::from_str(include_str!("receipt-v1.json")).unwrap();
    let place = json!({"region": "us-east-1", "account": ACCOUNT, "resource": resource});
    receipt["leftovers"] =
        json!([{"kind": "target groups", "id": "front", "note": "They stay.", "aws": place}]);
    for (last_page, code) in
        [(json!([{"ResourceARN": "arn:aws:shield::111122223333:protection/1"}]), 3), (json!([]), 0)]
    {
        let aws = Aws::start().await;
        aws.answers("page-2", 200, &json!({"ResourceTagMappingList": last_page}).to_string()).await;
        aws.answers(
            "shop/front",
            200,
            r#"{"ResourceTagMappingList": [], "PaginationToken": "page-2"}"#,
        )
        .await;
        let run = aws
            .signed_in()
            .file("receipt.json", receipt.to_string())
            .run("leftovers receipt.json --aws");
        assert_eq!(
            run.exits(code).stdout.contains("Key=service.k8s.aws/stack,Values=shop/front"),
            code == 3
        );
    }
}

#[tokio::test]
async fn a_classic_load_balancer_is_not_replaced_by_a_namesake() {
    const DNS_NAME: &str = "heron-1.us-east-1.elb.amazonaws.com";
    let balancer = |arn: &str, dns_name: &str| {
        format!(
            "<member>{arn}<LoadBalancerName>heron</LoadBalancerName><DNSName>{dns_name}</DNSName></member>"
        )
    };
    let other = "heron-2.us-east-1.elb.amazonaws.com";
    for (id, classic, code) in [
        ("heron", String::new(), 0),
        (DNS_NAME, balancer("", other), 0),
        (DNS_NAME, balancer("", DNS_NAME), 3),
    ] {
        let aws = Aws::start().await;
        let later = balancer("<LoadBalancerArn>arn:aws:stranger</LoadBalancerArn>", other);
        for (version, members) in [("Version=2015-12-01", later), ("Version=2012-06-01", classic)] {
            aws.lists(
                version,
                "DescribeLoadBalancersResult",
                &format!("<LoadBalancers>{members}</LoadBalancers>"),
            )
            .await;
        }
        let mut receipt: Value = serde_json::from_str(include_str!("receipt-v1.json")).unwrap();
        let place = json!({"region": "us-east-1", "account": ACCOUNT, "resource": {"type": "load-balancer", "id": id}});
        receipt["leftovers"] = json!([{"kind": "load balancer", "id": "heron", "note": "It stays.", "aws": place, "owned": true}]);
        let run = aws
            .signed_in()
            .file("receipt.json", receipt.to_string())
            .run("leftovers receipt.json --aws");
        let run = run.exits(code).never_says("stranger");
        assert_eq!(
            run.stdout.contains("elb delete-load-balancer --load-balancer-name heron"),
            code == 3
        );
    }
}

#[tokio::test]
async fn a_receipt_gives_a_command_only_for_what_was_shown_to_be_the_objects_own() {
    let aws = Aws::start().await;
    aws.lists("=DescribeVpcs", "vpcSet", "<item><vpcId>vpc-0a</vpcId></item>").await;
    let place = json!({"region": "us-east-1", "account": ACCOUNT, "resource": {"type": "vpc", "id": "vpc-0a"}});
    // An older receipt has the command whether or not the VPC was lent.
    let command = json!("aws ec2 delete-vpc --vpc-id vpc-0a --region us-east-1");
    for (owned, cleanup) in
        [(json!(true), &command), (json!(false), &Value::Null), (Value::Null, &command)]
    {
        let mut receipt: Value = serde_json::from_str(include_str!("receipt-v1.json")).unwrap();
        receipt["leftovers"] = json!([{"kind": "VPC", "id": "vpc-0a", "note": "It stays.", "aws": place, "owned": owned, "cleanup": cleanup}]);
        let sandbox = aws.signed_in().file("receipt.json", receipt.to_string());
        for (flag, code) in [("", 0), ("--aws", 3)] {
            let run =
                sandbox.run(&format!("leftovers receipt.json {flag}")).exits(code).prints("vpc-0a");
            assert_eq!(run.stdout.contains("delete-vpc"), owned == true, "{}", run.stdout);
        }
    }
}

#[test]
fn a_read_only_ack_resource_is_not_said_to_be_destroyed() {
    for (read_only, losses) in [("true", 0), ("false", 1)] {
        let bucket = json!({"apiVersion": "s3.services.k8s.aws/v1alpha1", "kind": "Bucket", "metadata": {
            "name": "it", "namespace": "shop", "finalizers": ["finalizers.s3.services.k8s.aws/Bucket"],
            "annotations": {"services.k8s.aws/read-only": read_only},
        }});
        let report = crate::support::why("bucket/it -o json", bucket.to_string()).json();
        assert_eq!(report["destroys"].as_array().map_or(0, Vec::len), losses, "{report}");
    }
}

fn receipt_of(leftovers: Value) -> String {
    let mut receipt: Value = serde_json::from_str(include_str!("receipt-v1.json")).unwrap();
    receipt["leftovers"] = leftovers;
    receipt.to_string()
}

#[tokio::test]
async fn throttling_with_status_400_is_retried_and_a_denial_is_not() {
    let place = json!({"region": "us-east-1", "account": ACCOUNT, "resource": {"type": "tagged", "id": "key:front"}});
    let receipt =
        receipt_of(json!([{"kind": "groups", "id": "front", "note": "They stay.", "aws": place}]));
    let of_sts =
        |code| format!("<ErrorResponse><Error><Code>{code}</Code></Error></ErrorResponse>");
    for (request, body, code) in [
        ("=GetCallerIdentity", of_sts("Throttling"), 0),
        ("TagFilters", json!({"__type": "ThrottledException"}).to_string(), 0),
        ("=GetCallerIdentity", of_sts("AccessDenied"), 4),
    ] {
        let aws = Aws::start().await;
        aws.answers("TagFilters", 200, r#"{"ResourceTagMappingList": []}"#).await;
        aws.refuses_once(request, &body).await;
        aws.signed_in()
            .file("receipt.json", &receipt)
            .run("leftovers receipt.json --aws")
            .exits(code);
    }
}

#[tokio::test]
async fn a_vpc_is_not_said_to_have_gone_from_a_region_that_was_guessed() {
    let aws = Aws::start().await;
    aws.answers("=DescribeVpcs", 400, &refusal("InvalidVpcID.NotFound")).await;
    let node = json!({
        "apiVersion": "v1", "kind": "Node", "metadata": {"name": "a"}, "spec": {"providerID": "aws:///us-west-2a/i-0abc"},
        "status": {"conditions": [{"type": "Ready", "status": "True"}]},
    });
    let mut network = cluster_that_reports(
        "DependencyViolation: The vpc 'vpc-0aaa' has dependencies and cannot be deleted.",
    );
    (network["apiVersion"], network["kind"]) = ("example.com/v1".into(), "Network".into());
    network["metadata"]["finalizers"] = json!(["example.com/network"]);
    let mut why = |spec: Value, flags: &str| {
        network["spec"] = spec;
        let sandbox =
            aws.signed_in().file("dump.json", as_list(vec![network.clone(), node.clone()]));
        sandbox.run(&format!("why network/it -f dump.json -o json {flags}"))
    };
    for flags in ["--aws", &vouched()] {
        why(json!({}), flags)
            .prints("not found in us-west-2")
            .never_says("has gone")
            .never_says("pass --aws-account");
    }
    why(json!({"forProvider": {"region": "eu-west-1"}}), &vouched()).prints("has gone since");
}

#[tokio::test]
async fn what_the_tagging_api_lists_counts_only_if_it_exists_and_may_be_this_clusters() {
    let arn = |path: &str| format!("arn:aws:elasticloadbalancing:us-east-1:{ACCOUNT}:{path}");
    let live = arn("targetgroup/live/1");
    let service = json!({
        "apiVersion": "v1", "kind": "Service", "spec": {"type": "LoadBalancer"},
        "metadata": {"name": "it", "namespace": "shop", "uid": "1", "finalizers": ["service.k8s.aws/resources"], "deletionTimestamp": "2026-03-02T11:00:00Z"},
        "status": {"loadBalancer": {"ingress": [{"hostname": "it-1.elb.us-east-1.amazonaws.com"}]}},
    });
    let controller = |(index, cluster): (usize, &&str)| {
        json!({
            "apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "aws-load-balancer-controller", "namespace": format!("copy-{index}")},
            "spec": {"template": {"spec": {"containers": [{"name": "controller", "args": [format!("--cluster-name={cluster}")]}]}}},
        })
    };
    for (listed, its_cluster, controllers, exists) in [
        (arn("listener/net/it/1/2"), "heron", &[][..], false),
        (arn("listener-rule/app/it/1/2/3"), "heron", &[], false),
        (arn("loadbalancer/net/it/1"), "heron", &[], false),
        (arn("targetgroup/deleted/1"), "heron", &[], false),
        (format!("arn:aws:ec2:us-east-1:{ACCOUNT}:security-group/sg-0a"), "heron", &[], false),
        (live.clone(), "heron", &["heron"], true),
        (live.clone(), "stoat", &["heron"], false),
        (live.clone(), "stoat", &[], true),
        (live.clone(), "stoat", &["heron", "stoat"], true),
    ] {
        let aws = Aws::start().await;
        let entry = json!({"ResourceARN": listed, "Tags": [{"Key": "elbv2.k8s.aws/cluster", "Value": its_cluster}]});
        aws.answers("TagFilters", 200, &json!({"ResourceTagMappingList": [entry]}).to_string())
            .await;
        let groups = format!(
            "<TargetGroups><member><TargetGroupArn>{live}</TargetGroupArn></member></TargetGroups>"
        );
        aws.lists("=DescribeTargetGroups", "DescribeTargetGroupsResult", &groups).await;
        aws.answers("=DescribeSecurityGroups", 400, &refusal("InvalidGroup.NotFound")).await;
        aws.has_nothing_else().await;
        let objects = controllers.iter().enumerate().map(controller).chain([service.clone()]);
        let sandbox = aws.signed_in().file("dump.json", as_list(objects.collect()));
        let run =
            sandbox.run(&format!("why service/it -n shop -f dump.json -o json {}", vouched()));
        run.prints(if exists { "stack:shop/it still exists" } else { "amazonaws.com is gone" });
    }
}

#[tokio::test]
async fn a_vpc_is_held_by_route_tables_and_gateways_but_not_by_what_it_was_made_with() {
    let aws = Aws::start().await;
    let inside = |fields: &str| format!("<item><vpcId>vpc-0aaa</vpcId>{fields}</item>");
    let attached = |field: &str, id: &str, set: &str, vpc: &str, state: &str| {
        format!(
            "<item><{field}>{id}</{field}><{set}><item><vpcId>{vpc}</vpcId><state>{state}</state></item></{set}></item>"
        )
    };
    let main = "<routeTableId>rtb-0fff</routeTableId><associationSet><item><main>true</main></item></associationSet>";
    let egress =
        |id, vpc| attached("egressOnlyInternetGatewayId", id, "attachmentSet", vpc, "attached");
    let vpn = |id, state| attached("vpnGatewayId", id, "attachments", "vpc-0aaa", state);
    let acl = |id, is_default| {
        inside(&format!("<networkAclId>{id}</networkAclId><default>{is_default}</default>"))
    };
    for (action, set, items) in [
        ("=DescribeVpcs", "vpcSet", inside("")),
        (
            "=DescribeRouteTables",
            "routeTableSet",
            inside(main) + &inside("<routeTableId>rtb-0a</routeTableId>"),
        ),
        (
            "=DescribeInternetGateways",
            "internetGatewaySet",
            attached("internetGatewayId", "igw-0a", "attachmentSet", "vpc-0aaa", "available"),
        ),
        (
            "=DescribeEgressOnly",
            "egressOnlyInternetGatewaySet",
            egress("eigw-0b", "vpc-0aaa") + &egress("eigw-0fff", "vpc-0bbb"),
        ),
        (
            "=DescribeVpnGateways",
            "vpnGatewaySet",
            vpn("vgw-0a", "attached") + &vpn("vgw-0fff", "detached"),
        ),
        ("=DescribeNetworkAcls", "networkAclSet", acl("acl-0a", false) + &acl("acl-0fff", true)),
    ] {
        aws.lists(action, set, &items).await;
    }
    aws.answers("=DescribeCarrierGateways", 400, &refusal("UnsupportedOperation")).await;
    aws.has_nothing_else().await;
    let cluster = cluster_that_reports("DependencyViolation: The vpc 'vpc-0aaa' has dependencies");
    let holders = [
        "route table rtb-0a",
        "internet gateway igw-0a",
        "egress-only gateway eigw-0b",
        "VPN gateway vgw-0a",
        "network ACL acl-0a",
    ];
    holders.into_iter().fold(aws.why(cluster, "--aws -o json"), Run::prints).never_says("-0fff");
}

#[tokio::test]
async fn a_clusters_part_gets_a_command_only_while_it_has_the_tag_and_the_whole_search_succeeds() {
    let cluster =
        json!({"region": "us-east-1", "account": ACCOUNT, "name": "heron", "vpc": "vpc-0a"});
    let vpc = json!({"region": "us-east-1", "account": ACCOUNT, "resource": {"type": "vpc", "id": "vpc-0a"}});
    let receipt = receipt_of(json!([
        {"kind": "infrastructure", "id": "heron", "note": "It stays.", "awsCluster": cluster},
        {"kind": "VPC", "id": "vpc-0a", "note": "It stays.", "awsCluster": cluster, "aws": vpc},
    ]));
    for (owner, is_denied, code, has_command) in
        [("heron", false, 3, true), ("stoat", false, 3, false), ("heron", true, 4, false)]
    {
        let aws = Aws::start().await;
        let tag = format!(
            "<key>sigs.k8s.io/cluster-api-provider-aws/cluster/{owner}</key><value>owned</value>"
        );
        let item = format!("<item><vpcId>vpc-0a</vpcId><tagSet><item>{tag}</item></tagSet></item>");
        aws.lists("=DescribeVpcs", "vpcSet", &item).await;
        if is_denied {
            aws.answers("=DescribeAddresses", 403, &refusal("UnauthorizedOperation")).await;
        }
        aws.has_nothing_else().await;
        let sandbox = aws.signed_in().file("receipt.json", &receipt);
        sandbox.run("leftovers receipt.json").exits(0).prints("Add --aws").never_says("delete-vpc");
        let run = sandbox.run("leftovers receipt.json --aws").exits(code);
        assert_eq!(run.stdout.contains("delete-vpc"), has_command, "{}", run.stdout);
    }
}

impl Aws {
    async fn was_asked_with(&self, key: &str) -> bool {
        let requests = self.0.received_requests().await.unwrap();
        let mut signatures =
            requests.iter().filter_map(|it| it.headers.get("authorization")?.to_str().ok());
        signatures.any(|it| it.contains(&format!("Credential={key}/")))
    }
}

#[tokio::test]
async fn the_profile_is_chosen_as_version_2_of_the_aws_command_chooses_it() {
    let profiles = ["default", "old", "new"].map(|name| {
        format!("[{name}]\naws_access_key_id = {name}\naws_secret_access_key = hunter2\n")
    });
    let (old, new) = (("AWS_DEFAULT_PROFILE", "old"), ("AWS_PROFILE", "new"));
    for (variables, key) in [(&[][..], "default"), (&[old], "old"), (&[old, new], "new")] {
        let aws = Aws::start().await;
        let sandbox = variables.iter().fold(aws.sandbox(), |it, (name, value)| it.env(name, value));
        let sandbox = sandbox
            .file(".aws/credentials", profiles.concat())
            .file("dump.json", machine().to_string());
        sandbox.run("why awsmachine/it -f dump.json --aws");
        assert!(aws.was_asked_with(key).await, "{variables:?}");
    }
}

#[cfg(unix)]
#[tokio::test]
async fn the_aws_command_gives_the_credentials_of_a_login_and_of_a_role_with_mfa() {
    use std::os::unix::fs::PermissionsExt;
    let role = "role_arn = arn:aws:iam::111122223333:role/a\nsource_profile";
    let config = format!(
        "[profile login]\nlogin_session = arn:aws:iam::111122223333:user/me\n[profile above]\n{role} = login\n\
         [profile keys]\naws_access_key_id = id\naws_secret_access_key = hunter2\n\
         [profile mfa]\n{role} = keys\nmfa_serial = arn:aws:iam::111122223333:mfa/me\n"
    );
    let exported = json!({"Version": 1, "AccessKeyId": "exported", "SecretAccessKey": "hunter2", "SessionToken": "t", "Expiration": "2999-01-01T00:00:00+00:00"});
    for profile in ["login", "above", "mfa"] {
        let (aws, folder) = (Aws::start().await, tempfile::tempdir().unwrap());
        let sandbox = aws.sandbox().env("PATH", folder.path().to_str().unwrap());
        let sandbox = sandbox.file(".aws/config", &config).file("dump.json", machine().to_string());
        let why = || {
            sandbox.run(&format!("why awsmachine/it -f dump.json -o json --aws-profile={profile}"))
        };
        why().prints("needs version 2 of the aws command").never_says("cargo");
        assert_eq!(aws.requests().await, 0);

        let (program, expected) = (
            folder.path().join("aws"),
            format!("configure export-credentials --format=process --profile={profile}"),
        );
        std::fs::write(
            &program,
            format!("#!/bin/sh\n[ \"$*\" = '{expected}' ] && echo '{exported}'\n"),
        )
        .unwrap();
        std::fs::set_permissions(&program, std::fs::Permissions::from_mode(0o755)).unwrap();
        why().never_says("hunter2");
        assert!(aws.was_asked_with("exported").await, "{profile}");
    }
}

/// `0.0.0.0` leads to the test's own listener, and is not taken for loopback.
#[tokio::test]
async fn no_proxy_means_for_a_cloud_what_it_means_for_a_cluster() {
    let endpoint = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let own = format!("0.0.0.0:{}", endpoint.local_addr().unwrap().port());
    for (list, is_direct) in [(own.as_str(), true), ("a,*", true), ("0.0.0.0:1", false)] {
        let proxy = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let sandbox = (Aws::start().await.signed_in().env("NO_PROXY", list))
            .env("AWS_ENDPOINT_URL", &format!("https://{own}"))
            .env("HTTPS_PROXY", &proxy.local_addr().unwrap().to_string());
        let ask = format!("why AWSMachine/it -f dump.json --request-timeout=1s {}", vouched());
        sandbox.file("dump.json", as_list(vec![machine()])).run(&ask).prints("gave no answer");
        let were_called = [&endpoint, &proxy].map(|listener| {
            listener.set_nonblocking(true).unwrap();
            listener.incoming().map_while(Result::ok).count() > 0
        });
        assert_eq!(were_called, [is_direct, !is_direct], "{list}");
    }
}
