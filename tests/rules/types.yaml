# The kinds that fixtures can use, by GROUP/VERSIONS with the stored version last.
# A * marks a cluster-scoped kind. A custom group is served once a fixture has an object in it.
v1: ["*Namespace", "*Node", "*PersistentVolume", ConfigMap, Event, PersistentVolumeClaim, Pod, ResourceQuota, Secret, Service, ServiceAccount]
admissionregistration.k8s.io/v1:
  - "*MutatingWebhookConfiguration"
  - "*ValidatingWebhookConfiguration"
  - "*ValidatingAdmissionPolicy"
  - "*ValidatingAdmissionPolicyBinding"
apiextensions.k8s.io/v1: ["*CustomResourceDefinition"]
apiregistration.k8s.io/v1: ["*APIService"]
apps/v1: [DaemonSet, Deployment, ReplicaSet, StatefulSet]
batch/v1: [CronJob, Job]
coordination.k8s.io/v1: [Lease]
networking.k8s.io/v1: [Ingress]
policy/v1: [PodDisruptionBudget]
rbac.authorization.k8s.io/v1: ["*ClusterRole", "*ClusterRoleBinding", Role, RoleBinding]
storage.k8s.io/v1: ["*CSINode", "*VolumeAttachment"]

example.com/v1: [Widget, Sprocket, WidgetClass]
other.example.org/v1: [Gizmo]
helm.toolkit.fluxcd.io/v2: [HelmRelease]
kustomize.toolkit.fluxcd.io/v1: [Kustomization]
karpenter.sh/v1: ["*NodeClaim"]
kafka.strimzi.io/v1beta2: [KafkaTopic]
apiextensions.crossplane.io/v1alpha1: ["*Usage"]
platform.example.org/v1: [Database, "*XDatabase"]
acme.cert-manager.io/v1: [Challenge]
resource.k8s.io/v1: [ResourceClaim, "*ResourceSlice"]
secrets-store.csi.x-k8s.io/v1: [SecretProviderClass]
snapshot.storage.k8s.io/v1: [VolumeSnapshot, "*VolumeSnapshotContent"]
convert.example.com/v2,v1: [Gadget]

external-secrets.io/v1: [ExternalSecret]
keda.sh/v1alpha1: [ScaledObject, ScaledJob]
resources.azure.com/v1api20200601: [ResourceGroup]
storage.azure.com/v1api20230101: [StorageAccount]
argoproj.io/v1alpha1: [Application, Workflow]
operators.coreos.com/v1alpha1: [ClusterServiceVersion, Subscription]
ec2.aws.upbound.io/v1beta1: ["*VPC", "*Subnet", "*Host"]
# Each provider has a kind of this name. A fixture means the first.
aws.upbound.io/v1beta1: ["*ProviderConfig"]
cloud.example.org/v1: [Store]
s3.services.k8s.aws/v1alpha1: [Bucket]
gcp.upbound.io/v1beta1: ["*ProviderConfig"]

hypershift.openshift.io/v1beta1: [HostedCluster, HostedControlPlane, NodePool, AWSEndpointService, AzurePrivateLinkService]
cluster.x-k8s.io/v1beta2: [Cluster, MachineDeployment, MachineSet, Machine, MachinePool, MachineDrainRule]
controlplane.cluster.x-k8s.io/v1beta2: [KubeadmControlPlane]
infrastructure.cluster.x-k8s.io/v1beta1: [AWSCluster, "*AWSClusterRoleIdentity", "*AWSClusterStaticIdentity", AWSMachine, AzureCluster, AzureClusterIdentity, AzureMachine]
capi-provider.agent-install.openshift.io/v1beta1: [AgentCluster, AgentMachine]
agent-install.openshift.io/v1beta1: [Agent]
hive.openshift.io/v1: ["*HiveConfig", ClusterClaim, ClusterDeployment, ClusterDeprovision, ClusterPool, ClusterProvision, DNSZone]
fleetconfig.open-cluster-management.io/v1beta1: [Hub, Spoke]
cluster.open-cluster-management.io/v1: ["*ManagedCluster", Placement, PlacementDecision]
work.open-cluster-management.io/v1: ["*AppliedManifestWork", ManifestWork, ManifestWorkReplicaSet]
operator.open-cluster-management.io/v1: ["*ClusterManager", "*Klusterlet"]
config.openshift.io/v1: ["*ClusterVersion"]
openstack.k-orc.cloud/v1alpha1: [Image]
addon.open-cluster-management.io/v1alpha1: ["*ClusterManagementAddOn", ManagedClusterAddOn]
