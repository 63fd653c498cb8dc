# Well-known finalizers, in the format of docs/writing-rules.md.
#
# `removal: orphan` is set only where the upstream source shows what forcing leaves. Workload names
# are the usual ones, and can only show a controller to be alive. A switch is listed only where the
# source was read to honour it after deletion has begun. The first entry that matches is used.
#
# `ifForced` says that something stays only if nothing else deletes it. Kubernetes still collects what
# the object owns and empties a deleted namespace, and a running controller may have a collector too.
apiVersion: kubectl-deprovision/v1
kind: Catalog
finalizers:

  # Delivery
  # Argo CD also runs outside the cluster, as an EKS capability.
  - names: [resources-finalizer.argocd.argoproj.io, resources-finalizer.argocd.argoproj.io/*]
    kinds: [Application]
    controller: &argocd {name: Argo CD, workloads: ['*argocd-application-controller', '*gitops-application-controller'], external: true}
    guards: The deletion of all that it deployed.
    ifForced: Its workloads keep running, unmanaged, except those in a namespace that is being deleted.
    destroys:
      what: what it deployed
      dataKinds: []
      keepByRemoval: true
      inventory:
        lists: [status.resources]
        thisCluster: {spec.destination.server: 'https://kubernetes.default.svc*', spec.destination.name: in-cluster}
        spares:
          - kinds: [CustomResourceDefinition]
          - where: {'metadata.annotations[argocd.argoproj.io/sync-options]': '*Delete=false*'}
          - &kept {where: {'metadata.annotations[helm.sh/resource-policy]': keep}}
    pauses:
      - field: status.resources.requiresDeletionConfirmation
        value: 'true'
        unless: {'metadata.annotations[argocd.argoproj.io/deletion-approved]': '?*'}
        name: A resource's Delete=confirm
        fix: If those resources are meant to go, set the annotation argocd.argoproj.io/deletion-approved to the time now, as in 2026-01-31T12:00:00Z.
    record: [status.resources.name]
    link: https://github.com/argoproj/argo-cd/blob/HEAD/docs/user-guide/app_deletion.md
  - names: [resources-finalizer.argocd.argoproj.io]
    kinds: [AppProject]
    controller: *argocd
    guards: Applications that name this project.
    ifForced: Its Applications cannot be deleted any more.
    waitsFor:
      - {kind: Application.argoproj.io, where: {spec.project: '{metadata.name}'}}
    link: https://github.com/argoproj/argo-cd/issues/23008
  - names: [pre-delete-finalizer.argocd.argoproj.io*, post-delete-finalizer.argocd.argoproj.io*]
    kinds: [Application]
    controller: *argocd
    guards: Its deletion hooks.
    cleanupUnknown: true
    ifForced: The hooks do not run. With its resources finalizer, Argo CD still deletes all that it deployed.
    advice:
      - text: Fix the hook in Git, or delete the hook object that failed.
        controller: running
    link: https://github.com/argoproj/argo-cd/blob/HEAD/docs/user-guide/sync-waves.md
  - names: [argocd.argoproj.io/hook-finalizer]
    controller: *argocd
    guards: The result of a hook, until its sync phase is over.
    ifForced: The sync may never learn how the hook ended.
    link: https://github.com/argoproj/argo-cd/blob/HEAD/gitops-engine/pkg/sync/hook/hook.go
  - names: [finalizers.fluxcd.io]
    kinds: [Kustomization.kustomize.toolkit.fluxcd.io]
    controller: {name: Flux's kustomize-controller, workloads: [kustomize-controller*], leases: [kustomize-controller*leader-election*], siblings: &flux [source-controller*, source-watcher, kustomize-controller*, helm-controller*, notification-controller, image-*-controller]}
    guards: The pruning of its inventory.
    ifForced: The objects in its inventory stay, except those in a namespace that is being deleted.
    destroys:
      what: the objects in its inventory
      dataKinds: []
      keep:
        - {field: spec.deletionPolicy, value: Orphan, where: {spec.prune: 'true'}, unless: {spec.suspend: 'true'}}
        - {field: spec.deletionPolicy, value: Orphan, where: {spec.deletionPolicy: '*'}, unless: {spec.deletionPolicy: MirrorPrune, spec.suspend: 'true'}}
      inventory:
        lists: [status.inventory.entries]
        thisCluster: &local {spec.kubeConfig.secretRef.name: '', spec.kubeConfig.configMapRef.name: ''}
        spares:
          - where: {'metadata.annotations[kustomize.toolkit.fluxcd.io/prune]': disabled}
          - where: {'metadata.labels[kustomize.toolkit.fluxcd.io/prune]': disabled}
          - where: {'metadata.annotations[kustomize.toolkit.fluxcd.io/reconcile]': disabled}
          - where: {'metadata.annotations[kustomize.toolkit.fluxcd.io/ssa]': Ignore}
    removal: orphan
    advice:
      - text: 'If its objects may stay, `spec.deletionPolicy: Orphan` skips the pruning.'
        controller: running
        unlessConditions: {Ready: 'False'}
    failure:
      conditions: [{type: Ready, status: 'False', reasons: [PruneFailed]}]
      events: ['*pruning for deleted resource failed*']
    switches:
      - {field: spec.deletionPolicy, value: Orphan}
      - {field: spec.suspend, value: true}
    record: [status.inventory.entries.id]
    link: https://github.com/fluxcd/kustomize-controller/blob/HEAD/docs/spec/v1/kustomizations.md
  - names: [finalizers.fluxcd.io]
    kinds: [HelmRelease.helm.toolkit.fluxcd.io]
    controller: {name: Flux's helm-controller, workloads: [helm-controller*], leases: [helm-controller*leader-election*], siblings: *flux}
    guards: The Helm uninstall.
    ifForced: The release's objects, storage Secrets and HelmChart stay, except those in a namespace that is being deleted.
    destroys:
      what: the Helm release
      dataKinds: []
      keep: [{field: spec.suspend, value: true}]
      inventory:
        lists: [status.inventory.entries]
        marks:
          - {'metadata.labels[helm.toolkit.fluxcd.io/name]': '{metadata.name}', 'metadata.labels[helm.toolkit.fluxcd.io/namespace]': '{metadata.namespace}'}
          - {'metadata.annotations[meta.helm.sh/release-name]': '{status.history.name}', 'metadata.annotations[meta.helm.sh/release-namespace]': '{status.history.namespace}'}
        namespaces: [spec.targetNamespace]
        thisCluster: *local
        # Helm never deletes what it installed from a chart's crds folder, and does not annotate it.
        spares:
          - *kept
          - {kinds: [CustomResourceDefinition], unless: {'metadata.annotations[meta.helm.sh/release-name]': '*'}}
    removal: orphan
    advice:
      - text: 'Fix the chart''s delete hook, or set `spec.uninstall.disableHooks: true`, which still uninstalls the release.'
        errors: &hooks ['*hook*', '*job * failed*', '*not ready. status: Failed*', '*pre-delete*', '*post-delete*']
    failure:
      conditions: [{type: Ready, status: 'False', reasons: [UninstallFailed, ConfigFactoryErr]}, {type: Released, status: 'False', reasons: [UninstallFailed]}]
      events: [UninstallFailed]
    switches:
      - field: spec.uninstall.disableHooks
        value: true
        errors: *hooks
        destroys: the release's objects, with any claims among them
        leaves: The release is uninstalled, but whatever its delete hooks would have done is not done.
      - {field: spec.suspend, value: true}
    record: [status.history.name, status.helmChart]
    link: https://github.com/fluxcd/helm-controller/blob/HEAD/docs/spec/v2/helmreleases.md
  - names: [finalizers.fluxcd.io]
    kinds: ['*.source.toolkit.fluxcd.io']
    controller: {name: Flux's source-controller, workloads: [source-controller*], leases: [source-controller*leader-election*], siblings: *flux}
    guards: The removal of its cached artifacts.
    ifForced: Probably only cache files stay.
    advice:
      - text: '`flux uninstall` removes every Flux finalizer.'
        controller: down
    link: https://github.com/fluxcd/source-controller/blob/HEAD/api/v1/condition_types.go
  - names: [fleet.cattle.io/gitrepo-finalizer, fleet.cattle.io/bundle-finalizer, fleet.cattle.io/bundle-deployment-finalizer]
    kinds: ['*.fleet.cattle.io']
    controller: {name: Fleet, workloads: [fleet-controller, gitjob], leases: [fleet-controller-leader-election-shard*, fleet-gitops-leader-election-shard*]}
    guards: The removal of the layer below it.
    cleanupUnknown: true
    ifForced: The layer below it may stay, but Fleet's agent uninstalls a release once its BundleDeployment has gone.
    link: https://github.com/rancher/fleet/blob/HEAD/pkg/apis/fleet.cattle.io/v1alpha1/gitrepo_types.go
  - names: [finalizers.kapp-ctrl.k14s.io/delete]
    kinds: [App]
    controller: &kapp {name: kapp-controller, workloads: ['*kapp-controller']}
    guards: The deletion of what it deployed.
    ifForced: The objects that it deployed stay, except those in a namespace that is being deleted.
    destroys:
      what: what it deployed
      dataKinds: []
      keep: [{field: spec.noopDelete, value: true}]
      inventory:
        label: status.deploy.kapp.associatedResources.label
        namespaces: [status.deploy.kapp.associatedResources.namespaces]
        thisCluster: {spec.cluster.kubeconfigSecretRef.name: ''}
        spares: [{where: {'metadata.annotations[kapp.k14s.io/delete-strategy]': orphan}}]
    removal: orphan
    advice:
      - text: '`spec.noopDelete: true` skips the deletion. Set it on the PackageInstall, if there is one.'
        where: {metadata.ownerReferences.kind: PackageInstall}
        controller: running
    failure:
      conditions: [{type: DeleteFailed, status: 'True'}]
    switches:
      - {field: spec.noopDelete, value: true, unless: {metadata.ownerReferences.kind: PackageInstall}}
    record: [status.deploy.kapp.associatedResources.label]
    link: https://github.com/carvel-dev/kapp-controller/blob/HEAD/pkg/apis/kappctrl/v1alpha1/types.go
  - names: [finalizers.packageinstall.packaging.carvel.dev/delete]
    kinds: [PackageInstall]
    controller: *kapp
    guards: The deletion of its App.
    ifForced: Its App is still garbage-collected. Unless the App has `spec.noopDelete`, a running kapp-controller then deletes what it deployed.
    destroys: {what: what it deployed, dataKinds: [], keep: [{field: spec.noopDelete, value: true}]}
    removal: orphan
    failure:
      conditions: [{type: DeleteFailed, status: 'True'}]
    switches:
      - {field: spec.noopDelete, value: true}
    link: https://github.com/carvel-dev/kapp-controller/blob/HEAD/pkg/apis/kappctrl/v1alpha1/types.go

  # Cloud resources
  - names: [finalizer.managedresource.crossplane.io]
    controller: &provider {name: the Crossplane provider, fromCrdOwner: true, siblings: [crossplane, crossplane-rbac-manager]}
    guards: The deletion of the external resource.
    ifForced: The external resource stays, and is still billed.
    destroys:
      what: the external resource
      # Any other cloud resource is taken to hold data.
      noDataKinds: &stateless [
        VPC, VPCEndpoint, VPCPeeringConnection, Subnet, Subnetwork, '*SubnetGroup', '*ParameterGroup', '*SecurityGroup', '*SecurityGroup*Rule',
        Route, RouteTable, '*RouteTableAssociation', InternetGateway, NATGateway, NatGateway, NetworkACL, NetworkInterface, VirtualNetwork, VirtualNetworksSubnet,
        ComputeNetwork, ComputeSubnetwork, ComputeFirewall, ComputeRoute, 'ComputeRouter*', Firewall, LoadBalancer, LB, Listener, LBListener, TargetGroup, LBTargetGroup,
        Role, Policy, '*PolicyAttachment', RolePolicy, RoleAssignment, InstanceProfile, 'IAMPolicy*', IAMPartialPolicy, '*IAMMember',
        BucketPolicy, BucketACL, BucketPublicAccessBlock]
      # Policies that do not delete always list Observe.
      keep:
        - {field: spec.managementPolicies, value: [Observe], where: {spec.managementPolicies: Delete}}
        - {field: spec.deletionPolicy, value: Orphan, where: {spec.deletionPolicy: Delete}, unless: {spec.managementPolicies: Observe}}
        - {field: spec.managementPolicies, value: [Observe], unless: {spec.deletionPolicy: '*', spec.managementPolicies: Observe}}
    removal: orphan
    pauses: &paused [{field: 'metadata.annotations[crossplane.io/paused]', value: 'true'}]
    failure:
      conditions: [{type: Synced, status: 'False', reasons: [ReconcileError]}, {type: LastAsyncOperation, status: 'False', reasons: [AsyncDeleteFailure, DestroyFailure]}]
      events: [CannotDeleteExternalResource, CannotObserveExternalResource, CannotConnectToProvider]
    switches:
      - {field: spec.deletionPolicy, value: Orphan, unless: {spec.managementPolicies: Delete}}
      - {field: spec.managementPolicies, value: [Observe]}
    record: ['metadata.annotations[crossplane.io/external-name]']
    link: https://github.com/crossplane/docs/blob/HEAD/content/master/managed-resources/managed-resources.md
  - names: [in-use.crossplane.io]
    kinds: [ProviderConfig, ClusterProviderConfig]
    controller: *provider
    guards: The credentials of the managed resources that use it.
    ifForced: The resources that use it lose their credentials, and can no longer be deleted.
    link: https://github.com/crossplane/provider-template/pull/171
  - names: [usage.apiextensions.crossplane.io]
    kinds: [Usage, ClusterUsage]
    controller: &crossplane {name: Crossplane, workloads: [crossplane], leases: [crossplane-leader-election-core]}
    guards: Keeping the used object until the one in `spec.by` has gone.
    ifForced: The used object may go before its user.
    removal: orphan
    pauses: *paused
    references: [{field: spec.by, evenIfNotDeleting: true}]
    link: https://github.com/crossplane/docs/blob/HEAD/content/master/managed-resources/usages.md
  - names: [composite.apiextensions.crossplane.io]
    controller: *crossplane
    guards: The teardown of the composite resource.
    ifForced: Its composed objects are still garbage-collected, which deletes their cloud resources.
    destroys: {what: its composed objects, dataKinds: [], inventory: {lists: [spec.resourceRefs, spec.crossplane.resourceRefs]}}
    pauses: *paused
    link: https://github.com/crossplane/docs/blob/HEAD/content/master/guides/uninstall-crossplane.md
  - names: [finalizer.apiextensions.crossplane.io]
    controller: *crossplane
    guards: The deletion of the claim's composite resource.
    ifForced: The composite and its cloud resources stay, unless the composite is deleting already.
    destroys: {what: its composite resource, dataKinds: [], inventory: {lists: [spec.resourceRef]}}
    pauses: *paused
    references: [{field: spec.resourceRef}]
    link: https://github.com/crossplane/docs/blob/HEAD/content/master/guides/uninstall-crossplane.md
  - names: [defined.apiextensions.crossplane.io, offered.apiextensions.crossplane.io]
    kinds: [CompositeResourceDefinition]
    controller: *crossplane
    guards: Its composites and claims, which must go before their CRD.
    cleanupUnknown: true
    ifForced: Its CRDs are still garbage-collected. That deletes every instance, and can delete their cloud resources.
    advice: Free its instances first.
    link: https://github.com/crossplane/docs/blob/HEAD/content/master/guides/uninstall-crossplane.md
  - names: [revision.pkg.crossplane.io]
    kinds: ['*Revision']
    controller: *crossplane
    guards: Its entry in the package Lock.
    ifForced: A stale entry probably stays in the Lock. The CRDs that only it owns are still garbage-collected, with their instances.
    link: https://github.com/crossplane/docs/blob/HEAD/content/master/guides/uninstall-crossplane.md
  - names: [finalizers.*.services.k8s.aws/*]
    kinds: ['*.services.k8s.aws']
    controller: {name: the ACK controller, external: true}
    guards: The deletion of the AWS resource.
    ifForced: The AWS resource stays, and is still billed.
    destroys:
      what: the AWS resource
      noDataKinds: *stateless
      keep:
        - field: 'metadata.annotations[services.k8s.aws/deletion-policy]'
          value: retain
          unless: {'metadata.annotations[services.k8s.aws/read-only]': 'true'}
    advice:
      - text: 'The annotation `services.k8s.aws/deletion-policy: retain` keeps the resource, from the next retry on.'
        controller: running
    record: [status.ackResourceMetadata.arn]
    link: https://aws-controllers-k8s.github.io/docs/guides/deletion-policy
  - names: [serviceoperator.azure.com/finalizer]
    kinds: ['*.azure.com']
    controller: {name: Azure Service Operator, workloads: [azureserviceoperator-controller-manager], leases: [controllers-leader-election-azinfra-generated]}
    guards: The deletion of the Azure resource.
    ifForced: The Azure resource stays, unless its parent is deleted. The objects that it owns are still garbage-collected, which can delete what is in it.
    destroys:
      what: the Azure resource
      noDataKinds: *stateless
      keep:
        - field: 'metadata.annotations[serviceoperator.azure.com/reconcile-policy]'
          value: detach-on-delete
          unless: {'metadata.annotations[serviceoperator.azure.com/reconcile-policy]': skip}
    removal: orphan
    advice:
      - text: 'If the Azure resource may stay, the annotation `serviceoperator.azure.com/reconcile-policy: skip` lets it go.'
        controller: running
    failure:
      conditions: [{type: Ready, status: 'False', exceptReasons: [Deleting, Reconciling, WaitingForOwner, '*Throttled', TooManyRequests]}]
      secrets: [aso-credential, '{metadata.annotations[serviceoperator.azure.com/credential-from]}']
    # A change to detach-on-delete starts no reconcile.
    switches:
      - {field: 'metadata.annotations[serviceoperator.azure.com/reconcile-policy]', value: skip}
    record: ['metadata.annotations[serviceoperator.azure.com/resource-id]']
    link: https://azure.github.io/azure-service-operator/guide/annotations/
  - names: [cnrm.cloud.google.com/finalizer]
    kinds: ['*.cnrm.cloud.google.com']
    controller: {name: Config Connector, workloads: [cnrm-controller-manager*], siblings: [cnrm-*, configconnector-operator]}
    guards: The deletion of the Google Cloud resource.
    ifForced: The Google Cloud resource stays, and is still billed.
    destroys:
      what: the Google Cloud resource
      noDataKinds: *stateless
      keep: [{field: 'metadata.annotations[cnrm.cloud.google.com/deletion-policy]', value: abandon}]
    removal: orphan
    advice:
      - text: 'The annotation `cnrm.cloud.google.com/deletion-policy: abandon` keeps the resource, from the next retry on.'
        controller: running
        unlessConditions: {Ready: 'False'}
    failure:
      conditions: [{type: Ready, status: 'False', reasons: [DeleteFailed]}]
      events: [DeleteFailed]
    switches:
      - {field: 'metadata.annotations[cnrm.cloud.google.com/deletion-policy]', value: abandon}
    record: [status.externalRef, status.selfLink]
    link: https://docs.cloud.google.com/config-connector/docs/troubleshooting
  - names: [cnrm.cloud.google.com/deletion-defender]
    kinds: ['*.cnrm.cloud.google.com']
    controller: {name: Config Connector's deletion defender, workloads: [cnrm-deletiondefender]}
    guards: The cloud resource, against an uninstall of its CRD.
    ifForced: The cloud resource may then really be deleted.
    removal: manual
    advice: 'Set the annotation `cnrm.cloud.google.com/deletion-policy: abandon` first.'
    link: https://docs.cloud.google.com/config-connector/docs/troubleshooting

  # Load balancers and networking
  - names: [ingress.k8s.aws/resources]
    kinds: [Ingress]
    controller: &lbc {name: the AWS Load Balancer Controller, workloads: ['*aws-load-balancer-controller'], leases: [aws-load-balancer-controller-leader]}
    guards: The deletion of the ALB, its target groups and its security groups.
    ifForced: The ALB and its groups stay, are billed, and can keep the VPC from being deleted.
    removal: orphan
    pauses: &protected
      - field: 'metadata.annotations[alb.ingress.kubernetes.io/load-balancer-attributes]'
        value: '*deletion_protection.enabled=true*'
        name: Deletion protection
        fix: If the load balancer is meant to go, set deletion_protection.enabled=false in the annotation alb.ingress.kubernetes.io/load-balancer-attributes.
    advice:
      - text: Remove the rules and network interfaces that refer to its security group.
        errors: ['*securityGroup*', '*security group*']
    record: [status.loadBalancer.ingress.hostname]
    link: https://github.com/kubernetes-sigs/aws-load-balancer-controller/blob/HEAD/docs/guide/ingress/annotations.md
  - names: [group.ingress.k8s.aws/*]
    kinds: [Ingress]
    controller: *lbc
    guards: Its rules in a shared ALB, or that ALB if it is the last member.
    ifForced: Its rules stay until the controller next updates the group. If it was the last member, the ALB may stay.
    pauses: *protected
    removal: orphan
    advice:
      - text: Look for a broken Ingress in the same group.
        controller: running
    record: [status.loadBalancer.ingress.hostname]
    link: https://github.com/kubernetes-sigs/aws-load-balancer-controller/blob/HEAD/docs/guide/ingress/annotations.md
  - names: [service.k8s.aws/resources]
    kinds: [Service]
    controller: *lbc
    guards: The deletion of the NLB and its target groups.
    ifForced: The NLB and its target groups stay, and are billed.
    pauses:
      - field: 'metadata.annotations[service.beta.kubernetes.io/aws-load-balancer-attributes]'
        value: '*deletion_protection.enabled=true*'
        name: Deletion protection
        fix: If the load balancer is meant to go, set deletion_protection.enabled=false in the annotation service.beta.kubernetes.io/aws-load-balancer-attributes.
    removal: orphan
    record: [status.loadBalancer.ingress.hostname]
    link: https://github.com/kubernetes-sigs/aws-load-balancer-controller/blob/HEAD/pkg/shared_constants/finalizers.go
  - names: [elbv2.k8s.aws/resources]
    kinds: [TargetGroupBinding]
    controller: *lbc
    guards: Its targets and security-group rules.
    ifForced: Stale targets and rules probably stay.
    record: [spec.targetGroupARN]
    link: https://github.com/kubernetes-sigs/aws-load-balancer-controller/blob/HEAD/docs/guide/targetgroupbinding/targetgroupbinding.md
  - names: [gateway.k8s.aws/alb, gateway.k8s.aws/nlb]
    kinds: [Gateway]
    controller: *lbc
    guards: The deletion of the load balancer.
    ifForced: The load balancer probably stays, and is billed.
    link: https://github.com/kubernetes-sigs/aws-load-balancer-controller/blob/HEAD/pkg/shared_constants/finalizers.go
  - names: ['*.eks.amazonaws.com/resources']
    kinds: [Service, Ingress, TargetGroupBinding]
    controller: &auto {name: EKS Auto Mode, external: true}
    guards: The deletion of the load balancer, or of its targets.
    ifForced: The load balancer probably stays, and is billed.
    advice: AWS runs this controller, so check the Events and the cluster's IAM role.
    record: [status.loadBalancer.ingress.hostname]
    link: https://docs.aws.amazon.com/eks/latest/userguide/automode.html
  - names: [networking.gke.io/ingress-finalizer, networking.gke.io/ingress-finalizer-V2]
    kinds: [Ingress]
    controller: &gke {name: GKE's load-balancer controller, leases: [ingress-gce-lock, l4-lb-controller-gce-lock], external: true}
    guards: The deletion of the HTTP load balancer.
    ifForced: Forwarding rules, proxies and backend services may stay, or the controller may collect them later.
    link: https://github.com/kubernetes/ingress-gce/blob/HEAD/pkg/utils/common/finalizer.go
  - names: [networking.gke.io/neg-finalizer]
    kinds: [ServiceNetworkEndpointGroup]
    controller: *gke
    guards: The deletion of its endpoint groups.
    ifForced: The endpoint groups stay.
    advice:
      - text: Look for backend services that still use them.
        controller: running
    link: https://github.com/kubernetes/ingress-gce/blob/HEAD/pkg/utils/common/finalizer.go
  - names: [gke.networking.io/l4-ilb-v*, gke.networking.io/l4-netlb-v*]
    kinds: [Service]
    controller: *gke
    guards: The deletion of the L4 load balancer.
    ifForced: Forwarding and firewall rules probably stay.
    link: https://github.com/kubernetes/ingress-gce/blob/HEAD/pkg/utils/common/finalizer.go
  - names: [gateway-exists-finalizer.gateway.networking.k8s.io]
    kinds: [GatewayClass]
    guards: Gateways of this class.
    ifForced: Its Gateways are left with no class.
    waitsFor:
      - {kind: Gateway.gateway.networking.k8s.io, namespace: '*', where: {spec.gatewayClassName: '{metadata.name}'}}
    link: https://github.com/kubernetes-sigs/gateway-api/blob/HEAD/apis/v1/gatewayclass_types.go
  - names: [istio-finalizer.install.istio.io]
    kinds: [IstioOperator]
    controller: {name: the Istio operator, workloads: [istio-operator*]}
    guards: The removal of what the operator installed.
    ifForced: The control plane's objects stay, except those in a namespace that is being deleted.
    removal: orphan
    advice:
      - text: Next time, delete this object before the operator.
        controller: down
    link: https://github.com/istio/istio/issues/18815
  - names: [tigera.io/operator-cleanup, operator.tigera.io/installation-controller, operator.tigera.io/apiserver-controller]
    kinds: [Installation]
    controller: &tigera {name: the Tigera operator, workloads: [tigera-operator]}
    guards: The CNI, until Calico's own Pods have gone.
    ifForced: The network of the remaining Pods cannot be torn down.
    advice:
      - text: Delete the operator's other objects, such as the APIServer, while it still runs.
        controller: running
    link: https://github.com/tigera/operator/blob/HEAD/pkg/render/finalizers.go
  - names: [tigera.io/cni-protector]
    kinds: [ServiceAccount, ClusterRole, ClusterRoleBinding]
    controller: *tigera
    guards: The CNI's permissions during an uninstall.
    ifForced: Tearing down Pods can fail.
    advice: Let the Installation go first.
    link: https://github.com/tigera/operator/blob/HEAD/pkg/render/node.go
  - names: [ingresscontroller.operator.openshift.io/finalizer-ingresscontroller]
    kinds: [IngressController]
    controller: {name: the OpenShift ingress operator, workloads: [ingress-operator], external: true}
    guards: Its router Pods, load balancer and DNS records.
    ifForced: The router and its load balancer probably stay. Its DNSRecord is still garbage-collected, which deletes the records.
    advice:
      - text: Look for a router Pod that is stuck.
        controller: running
    link: https://github.com/openshift/hypershift/issues/1692

  # Nodes and machines
  - names: [karpenter.sh/termination]
    kinds: [Node, NodeClaim]
    controller: &karpenter {name: Karpenter, workloads: [karpenter], leases: [karpenter-leader-election], external: true}
    guards: The drain, and then the termination of the instance.
    ifForced: Karpenter terminates the instance, and its Pods die without a drain. The instance is left only while Karpenter is down or cannot terminate it.
    destroys: {what: the instance, dataKinds: []}
    references: [{field: status.nodeName, kind: Node}]
    record: [spec.providerID, status.providerID]
    link: https://github.com/aws/karpenter-provider-aws/blob/HEAD/website/content/en/docs/concepts/disruption.md
  - names: [karpenter.k8s.aws/termination]
    kinds: [EC2NodeClass]
    controller: *karpenter
    guards: Its NodeClaims, then its instance profiles and launch templates.
    ifForced: Its instance profiles and launch templates may stay, and a profile keeps its IAM role from being deleted.
    waitsFor:
      - {kind: NodeClaim.karpenter.sh, where: {spec.nodeClassRef.name: '{metadata.name}'}}
    link: https://github.com/aws/karpenter-provider-aws/blob/HEAD/pkg/controllers/nodeclass/controller.go
  - names: [eks.amazonaws.com/termination]
    kinds: [NodeClass]
    controller: *auto
    guards: Its NodeClaims, and the access of their nodes.
    ifForced: Its nodes are left with no class. EKS may still terminate them.
    waitsFor:
      - {kind: NodeClaim.karpenter.sh, where: {spec.nodeClassRef.name: '{metadata.name}', spec.nodeClassRef.kind: NodeClass}}
    link: https://docs.aws.amazon.com/eks/latest/userguide/automode.html
  - names: [hypershift.openshift.io/ec2-nodeclass-finalizer, hypershift.openshift.io/karpenter-kubelet-config-finalizer]
    kinds: [OpenshiftEC2NodeClass]
    controller: {name: HyperShift's Karpenter operator, external: true}
    guards: Its EC2NodeClass, and its kubelet configuration in the management cluster.
    ifForced: Its kubelet configuration stays. Its EC2NodeClass is still garbage-collected.
    advice: The operator is Deployment karpenter-operator, in the control-plane namespace of the management cluster.
    waitsFor:
      - {kind: EC2NodeClass.karpenter.k8s.aws, name: '{metadata.name}'}
    link: https://github.com/openshift/hypershift/tree/main/karpenter-operator/controllers
  - names: [addons.cluster.x-k8s.io]
    kinds: [ClusterResourceSet]
    controller: {name: the Cluster API controller, workloads: [capi-controller-manager], leases: [controller-leader-election-capi]}
    guards: Its entries in ClusterResourceSetBindings.
    ifForced: Its entries in bindings probably stay. What it applied stays in any case.
    link: https://cluster-api.sigs.k8s.io/tasks/cluster-resource-set
  - names: [rosaroleconfigs.infrastructure.cluster.x-k8s.io, rosaocmroleconfigs.infrastructure.cluster.x-k8s.io, rosanetwork.infrastructure.cluster.x-k8s.io]
    kinds: [ROSA*]
    controller: {name: the AWS provider, workloads: [capa-controller-manager], leases: [controller-leader-elect-capa]}
    guards: The IAM roles or the network that it made for ROSA.
    ifForced: Its IAM roles or its network probably stay in AWS.
    advice:
      - text: Delete the ROSA clusters that use it first.
        controller: running
    link: https://github.com/kubernetes-sigs/cluster-api-provider-aws/tree/main/exp/api/v1beta2
  - names: [machine.machine.openshift.io]
    kinds: [Machine.machine.openshift.io]
    controller: {name: the Machine API, workloads: [machine-api-controllers], leases: [cluster-api-provider-*-leader]}
    guards: The drain, the instance and the Node.
    ifForced: The instance and the Node stay.
    destroys: {what: the instance, dataKinds: []}
    advice:
      - text: The annotation machine.openshift.io/exclude-node-draining skips the drain. Check `spec.lifecycleHooks` too.
        controller: running
    record: [spec.providerID]
    link: https://github.com/openshift/machine-api-operator/blob/HEAD/FAQ.md
  - names: [baremetalhost.metal3.io]
    kinds: [BareMetalHost]
    controller: &metal3 {name: the Bare Metal Operator, workloads: ['*baremetal-operator*'], leases: [baremetal-operator]}
    guards: Deprovisioning, disk cleaning and removal from Ironic.
    ifForced: The disks keep their data, and Ironic keeps the host, so it cannot be enrolled again.
    destroys: {what: what is installed on the host, dataKinds: []}
    removal: manual
    advice:
      - text: '`spec.automatedCleaningMode: disabled` skips cleaning, and the annotation baremetalhost.metal3.io/detached skips deprovisioning.'
        controller: running
    link: https://github.com/metal3-io/metal3-docs/blob/HEAD/docs/user-guide/src/troubleshooting.md
  - names: [baremetalhost.metal3.io/secret]
    kinds: [Secret]
    controller: *metal3
    guards: The BMC credentials, until their host has gone.
    ifForced: The host probably cannot be deprovisioned.
    advice: Free the BareMetalHost first.
    link: https://github.com/metal3-io/baremetal-operator/blob/HEAD/pkg/secretutils/secret_manager.go
  - names: [agent.agent-install.openshift.io/ai-deprovision]
    kinds: [Agent]
    controller: &assisted {name: assisted-service, workloads: [assisted-service]}
    guards: The removal of the host's Node from the installed cluster.
    ifForced: The host's Node and its related objects stay.
    removal: orphan
    advice:
      - text: 'The annotation `agent.agent-install.openshift.io/skip-spoke-cleanup: "true"` skips that.'
        controller: running
        unlessConditions: {Cleanup: 'False'}
    failure:
      conditions: [{type: Cleanup, status: 'False', reasons: [CleanupFailed]}]
    switches:
      - {field: 'metadata.annotations[agent.agent-install.openshift.io/skip-spoke-cleanup]', value: 'true'}
    link: https://github.com/openshift/assisted-service/blob/HEAD/docs/hive-integration/late-binding.md
  - names: [agentclusterinstall.agent-install.openshift.io/ai-deprovision, clusterdeployments.agent-install.openshift.io/ai-deprovision]
    kinds: [AgentClusterInstall, ClusterDeployment]
    controller: *assisted
    guards: Deregistering the cluster and unbinding its Agents.
    ifForced: The service's record and the bound Agents stay.
    removal: orphan
    link: https://github.com/openshift/assisted-service/blob/HEAD/docs/hive-integration/README.md
  - names: [infraenv.agent-install.openshift.io/ai-deprovision]
    kinds: [InfraEnv]
    controller: *assisted
    guards: Deregistering it and its hosts.
    ifForced: The service's records probably stay.
    link: https://github.com/openshift/assisted-service/blob/HEAD/docs/hive-integration/README.md
  - names: [kubevirt.io/foregroundDeleteKubeVirt, foregroundDeleteKubeVirt]
    kinds: [KubeVirt]
    controller: {name: the KubeVirt operator, workloads: [virt-operator]}
    guards: The uninstall of KubeVirt's components.
    ifForced: Its APIServices and webhook configurations stay, and then hold other namespaces.
    advice:
      - text: Next time, delete this object before the operator.
        controller: down
    link: https://github.com/kubevirt/user-guide/blob/HEAD/docs/cluster_admin/updating_and_deletion.md
  - names: [kubevirt.io/virtualMachineControllerFinalize, kubevirt.io/foregroundDeleteVirtualMachine, foregroundDeleteVirtualMachine]
    kinds: [VirtualMachine, VirtualMachineInstance]
    controller: {name: KubeVirt's controller, workloads: [virt-controller], leases: [virt-controller]}
    guards: The guest and its launcher Pod.
    ifForced: The guest may go on writing to its disks.
    removal: manual
    advice:
      - text: Free the launcher Pod, or its Node.
        controller: running
    link: https://github.com/kubevirt/kubevirt/blob/HEAD/staging/src/kubevirt.io/api/core/v1/types.go

  # Storage and backup. The CSI attacher's and provisioner's own finalizers have built-in rules.
  - names: [provisioner.storage.kubernetes.io/cloning-protection]
    kinds: [PersistentVolumeClaim]
    controller: &provisioner {name: the CSI provisioner, external: true}
    guards: A clone that is being made from it.
    ifForced: The clone fails.
    removal: manual
    advice: Let the cloning claim finish, or delete it.
    link: https://github.com/kubernetes-csi/external-provisioner/blob/HEAD/README.md
  - names: [provisioner.storage.kubernetes.io/volumesnapshot-as-source-protection]
    kinds: [VolumeSnapshot]
    controller: *provisioner
    guards: A restore from it.
    ifForced: A running restore fails.
    removal: manual
    advice: Recent provisioners sweep a leaked one away within minutes.
    link: https://github.com/kubernetes-csi/external-provisioner/blob/HEAD/README.md
  - names: [snapshot.storage.kubernetes.io/volumesnapshot-bound-protection]
    kinds: [VolumeSnapshot]
    controller: &snapshot {name: the snapshot controller, workloads: ['*snapshot-controller'], leases: [snapshot-controller-leader], external: true}
    guards: Its VolumeSnapshotContent.
    ifForced: If its content is deleting already, the stored snapshot is still destroyed. Otherwise both may stay.
    waitsFor:
      - {kind: VolumeSnapshotContent.snapshot.storage.k8s.io, namespace: '*', where: {spec.volumeSnapshotRef.uid: '{metadata.uid}', spec.deletionPolicy: Delete}}
    link: https://github.com/kubernetes-csi/external-snapshotter/blob/HEAD/pkg/utils/util.go
  - names: [snapshot.storage.kubernetes.io/volumesnapshot-as-source-protection]
    kinds: [VolumeSnapshot]
    controller: *snapshot
    guards: Claims that are being restored from it.
    ifForced: The restore fails.
    removal: manual
    advice: Let the pending claim finish, or delete it.
    link: https://github.com/kubernetes-csi/external-snapshotter/blob/HEAD/pkg/utils/util.go
  - names: [snapshot.storage.kubernetes.io/volumesnapshotcontent-bound-protection]
    kinds: [VolumeSnapshotContent]
    controller: {name: the CSI snapshotter, leases: [external-snapshotter-leader*], external: true}
    guards: The deletion of the stored snapshot.
    ifForced: The snapshot stays, and is still billed.
    advice:
      - text: Restore the Secret that its deletion-secret annotations name.
        errors: ['*secret*']
    record: [status.snapshotHandle]
    link: https://github.com/kubernetes-csi/external-snapshotter/blob/HEAD/pkg/utils/util.go
  - names: [snapshot.storage.kubernetes.io/pvc-as-source-protection]
    kinds: [PersistentVolumeClaim]
    controller: *snapshot
    guards: Snapshots of it that are not ready, failed ones too.
    ifForced: A snapshot in progress is lost.
    removal: manual
    advice: Delete the VolumeSnapshot that failed.
    link: https://github.com/kubernetes-csi/external-snapshotter/blob/HEAD/pkg/utils/util.go
  - names: [cephcluster.ceph.rook.io]
    kinds: [CephCluster]
    controller: &rook {name: Rook, workloads: [rook-ceph-operator]}
    guards: Volumes and Ceph objects that depend on it.
    ifForced: Storage that is in use goes down.
    removal: manual
    advice:
      - text: Delete its dependents first. `spec.cleanupPolicy` wipes the disks, and is no gentle way out.
        controller: running
    link: https://github.com/rook/rook/blob/HEAD/Documentation/Storage-Configuration/ceph-teardown.md
  - names: [ceph*.ceph.rook.io]
    kinds: ['*.ceph.rook.io']
    controller: *rook
    guards: The data in it.
    ifForced: It stays in Ceph, unmanaged.
    destroys: {what: the data in it, noDataKinds: [CephClient, CephNFS, CephObjectStoreUser, '*Mirror', 'CephBucket*']}
    removal: manual
    advice:
      - text: Empty it. The annotation rook.io/force-deletion destroys the data.
        controller: running
    link: https://github.com/rook/rook/blob/HEAD/Documentation/Storage-Configuration/ceph-teardown.md
  - names: [ceph.rook.io/disaster-protection]
    kinds: [Secret, ConfigMap]
    controller: *rook
    guards: The Ceph cluster's keys and monitor addresses.
    ifForced: The cluster becomes much harder to recover.
    removal: manual
    advice: It goes with the CephCluster.
    link: https://github.com/rook/rook/blob/HEAD/Documentation/Storage-Configuration/ceph-teardown.md
  - names: [longhorn.io]
    kinds: ['*.longhorn.io']
    controller: {name: Longhorn, workloads: [longhorn-manager]}
    guards: Its engines and the data of its replicas.
    ifForced: A Volume's replicas are still garbage-collected, and a running Longhorn then destroys their data. Otherwise data directories may stay on the Nodes.
    destroys: {what: the data of its replicas, dataKinds: [Volume]}
    removal: manual
    advice:
      - text: If Longhorn is meant to go, its uninstall Job removes these. That destroys every volume.
        controller: down
    link: https://github.com/longhorn/longhorn-manager/blob/HEAD/README.md
  - names: [restores.velero.io/external-resources-finalizer]
    kinds: [Restore]
    controller: {name: Velero, workloads: [velero], siblings: [node-agent]}
    guards: The restore's files in object storage.
    ifForced: The restore's files stay in object storage. Restored workloads are not affected.
    removal: orphan
    advice:
      - text: Make its BackupStorageLocation available.
        controller: running
    link: https://github.com/vmware-tanzu/velero/blob/HEAD/site/content/docs/main/uninstalling.md
  - names: [velero.io/data-upload-download-finalizer, velero.io/pod-volume-finalizer]
    kinds: ['*.velero.io']
    controller: {name: Velero's node agent, workloads: [node-agent]}
    guards: The cancellation of the transfer.
    ifForced: The transfer is not cancelled, and its temporary snapshots may stay.
    link: https://github.com/vmware-tanzu/velero/blob/HEAD/site/content/docs/main/uninstalling.md

  # Certificates and secrets
  - names: [acme.cert-manager.io/finalizer, finalizer.acme.cert-manager.io]
    kinds: [Challenge]
    controller: {name: cert-manager, workloads: ['*cert-manager'], leases: [cert-manager-controller]}
    guards: The solver's cleanup.
    ifForced: A DNS TXT record stays, if its solver made one.
    removal: orphan
    record: [spec.dnsName]
    link: https://github.com/cert-manager/website/blob/HEAD/content/docs/installation/kubectl.md
  - names: [pushsecret.externalsecrets.io/finalizer]
    kinds: [PushSecret]
    controller: &eso {name: External Secrets, workloads: ['*external-secrets'], leases: [external-secrets-controller]}
    guards: The deletion of the pushed secret.
    ifForced: A live secret stays at the provider.
    destroys: {what: the secret at the provider, keep: [{field: spec.deletionPolicy, value: None}]}
    removal: orphan
    link: https://github.com/external-secrets/external-secrets/blob/HEAD/docs/guides/pushsecrets.md
  - names: [externalsecrets.external-secrets.io/externalsecret-cleanup]
    kinds: [ExternalSecret]
    controller: *eso
    guards: 'The target Secret, under `deletionPolicy: Delete`.'
    ifForced: The target Secret is still garbage-collected if this object owns it, and otherwise stays.
    removal: orphan
    link: https://github.com/external-secrets/external-secrets/blob/HEAD/pkg/controllers/externalsecret/externalsecret_controller.go
  - names: [secretstore.externalsecrets.io/finalizer]
    kinds: [SecretStore, ClusterSecretStore]
    controller: *eso
    guards: PushSecrets that need it to clean up.
    ifForced: Its PushSecrets cannot clean up.
    advice: Delete its PushSecrets first.
    link: https://github.com/external-secrets/external-secrets/blob/HEAD/pkg/controllers/secretstore/common.go
  - names: [vaultdynamicsecret.secrets.hashicorp.com/finalizer, vaultstaticsecret.secrets.hashicorp.com/finalizer, vaultpkisecrets.secrets.hashicorp.com/finalizer, vaultauth.secrets.hashicorp.com/finalizer, vaultconnection.secrets.hashicorp.com/finalizer]
    kinds: ['*.secrets.hashicorp.com']
    controller: {name: the Vault Secrets Operator, workloads: ['*vault-secrets-operator-controller-manager'], leases: [b0d477c0.hashicorp.com]}
    guards: The revocation of its lease or certificate, under `spec.revoke`.
    ifForced: The credentials stay valid until they expire.
    removal: orphan
    link: https://github.com/hashicorp/vault-secrets-operator/blob/HEAD/docs/api/api-reference.md

  # Platforms and operator frameworks
  - names: [controller.cattle.io/namespace-auth]
    kinds: [Namespace]
    controller: &rancher {name: Rancher, workloads: [rancher, cattle-cluster-agent], external: true}
    guards: Rancher's access records.
    ifForced: Stale RBAC probably stays.
    advice:
      - text: If Rancher was uninstalled, its rancher-cleanup Job removes all that is left of it.
        controller: down
    link: https://github.com/rancher/rancher-cleanup/blob/HEAD/README.md
  - names: [wrangler.cattle.io/*]
    controller: *rancher
    guards: The removal step of the handler that it names.
    cleanupUnknown: true
    ifForced: Rancher's cleanup is not done. What the object owns is still garbage-collected, so a cluster's machines may stay or be deleted.
    link: https://github.com/rancher/wrangler/blob/HEAD/pkg/generic/remove.go
  - names: [operators.coreos.com/csv-cleanup]
    kinds: [ClusterServiceVersion]
    controller: {name: OLM, workloads: [olm-operator], external: true}
    guards: The operator's cluster roles, bindings and webhook configurations.
    ifForced: The operator's roles and webhook configurations stay, and a dead webhook can block other deletions.
    advice:
      - text: Next time, remove operators before OLM.
        controller: down
    link: https://github.com/operator-framework/operator-lifecycle-manager/blob/HEAD/pkg/controller/operators/olm/operator.go
  - names: [olm.operatorframework.io/cleanup-unpack-cache, olm.operatorframework.io/cleanup-contentmanager-cache]
    kinds: [ClusterExtension]
    controller: {name: OLM's operator-controller, workloads: [operator-controller-controller-manager], leases: [9c4404e7.operatorframework.io]}
    guards: Its caches.
    ifForced: Cache entries may stay. What the extension owns is still garbage-collected.
    link: https://github.com/operator-framework/operator-controller/blob/HEAD/docs/tutorials/uninstall-extension.md
  - names: [helm.sdk.operatorframework.io/uninstall-release, uninstall-helm-release]
    guards: The Helm uninstall.
    cleanupUnknown: true
    ifForced: Release objects that it owns are still garbage-collected. The others probably stay.
  - names: [kopf.zalando.org/KopfFinalizerMarker]
    guards: The deletion handlers of some Kopf operator.
    cleanupUnknown: true
    ifForced: The operator's deletion handlers do not run.
    link: https://github.com/nolar/kopf/blob/HEAD/docs/troubleshooting.rst

  # Workloads and data services
  - names: [finalizer.keda.sh]
    kinds: ['*.keda.sh']
    controller: {name: KEDA, workloads: [keda-operator], leases: [operator.keda.sh], siblings: [keda-*metrics-*, keda-admission*]}
    guards: Stopping the autoscaling, and restoring the original number of replicas if that was asked for.
    ifForced: The workload stays at its present size, which may be zero.
    removal: orphan
    link: https://github.com/kedacore/keda-docs/blob/HEAD/content/docs/2.19/deploy.md
  - names: [strimzi.io/topic-operator]
    kinds: [KafkaTopic]
    controller: {name: Strimzi's topic operator, workloads: ['*-entity-operator', '*topic-operator'], siblings: ['strimzi-cluster-operator*'], local: true}
    guards: The deletion of the Kafka topic.
    ifForced: The topic and its data stay, if Kafka does.
    destroys:
      what: the Kafka topic, with its messages
      keep: [{field: 'metadata.annotations[strimzi.io/managed]', value: 'false'}]
    removal: orphan
    advice:
      - text: 'The annotation `strimzi.io/managed: "false"` keeps the topic.'
        controller: running
    link: https://github.com/strimzi/strimzi-kafka-operator/blob/HEAD/documentation/modules/operators/proc-converting-managed-topics.adoc
  - names: [deletion.finalizers.rabbitmqclusters.rabbitmq.com]
    kinds: [RabbitmqCluster]
    controller: {name: the RabbitMQ operator, workloads: ['*rabbitmq-cluster-operator'], leases: [rabbitmq-cluster-operator-leader-election]}
    guards: The label that lets its Pods skip their preStop checks.
    ifForced: Its Pods may hang in their preStop checks.
    link: https://github.com/rabbitmq/cluster-operator/blob/HEAD/internal/controller/reconcile_finalizer.go
  - names: [percona.com/delete-pxc-pods-in-order, percona.com/delete-ssl]
    kinds: [PerconaXtraDBCluster*]
    controller: &percona {name: the Percona operator, workloads: [percona-xtradb-cluster-operator], leases: [08db1feb.percona.com]}
    guards: 'A step that its user chose: an ordered shutdown, or deleting certificates.'
    ifForced: The database may stop out of order, or the operator does not delete its certificates.
    removal: manual
    link: https://github.com/percona/percona-xtradb-cluster-operator/blob/HEAD/pkg/naming/naming.go
  - names: [percona.com/delete-pxc-pvc]
    kinds: [PerconaXtraDBCluster*]
    controller: *percona
    guards: 'A step that its user chose: deleting its claims.'
    ifForced: The operator does not delete the claims. They are still destroyed, with their data, if their namespace is deleted.
    destroys: {what: the claims of the database}
    removal: manual
    link: https://github.com/percona/percona-xtradb-cluster-operator/blob/HEAD/pkg/naming/naming.go
  - names: [percona.com/delete-backup]
    kinds: [PerconaXtraDBCluster*]
    controller: *percona
    guards: 'A step that its user chose: deleting the backup''s files.'
    ifForced: The files stay.
    destroys: {what: the files of the backup}
    removal: manual
    link: https://github.com/percona/percona-xtradb-cluster-operator/blob/HEAD/pkg/naming/naming.go
  - names: [kueue.x-k8s.io/resource-in-use]
    kinds: ['*.kueue.x-k8s.io']
    controller: &kueue {name: Kueue, workloads: [kueue-controller-manager], leases: [c1f6bfd2.kueue.x-k8s.io]}
    guards: Quota that is still in use.
    ifForced: Quota accounting is lost.
    advice:
      - text: '`spec.stopPolicy: HoldAndDrain` releases the quota.'
        controller: running
    link: https://github.com/kubernetes-sigs/kueue/blob/HEAD/site/content/en/docs/tasks/troubleshooting/troubleshooting_delete_clusterqueue.md
  - names: [scheduling.k8s.io/podgroup-protection]
    kinds: [PodGroup.scheduling.k8s.io]
    controller: {name: kube-controller-manager, leases: [kube-controller-manager], external: true}
    guards: Keeping the group until its Pods have ended.
    ifForced: Its Pods are left without their group.
    waitsFor:
      - {kind: Pod, where: {spec.schedulingGroup.podGroupName: '{metadata.name}'}}
    link: https://github.com/kubernetes/kubernetes/tree/master/pkg/controller
  - names: [kueue.x-k8s.io/managed]
    kinds: [Pod]
    controller: *kueue
    guards: The accounting of its Pod group.
    ifForced: The group's accounting breaks.
    references:
      - {field: 'metadata.labels[kueue.x-k8s.io/pod-group-name]', kind: Workload.kueue.x-k8s.io, evenIfNotDeleting: true}
    advice:
      - text: Deleting the Workload releases it, and stops every Pod of the group.
        controller: running
    link: https://github.com/kubernetes-sigs/kueue/blob/HEAD/site/content/en/docs/tasks/troubleshooting/troubleshooting_pods.md
  - names: [workflows.argoproj.io/artifact-gc]
    kinds: [Workflow]
    controller: &workflows {name: Argo Workflows, workloads: ['*workflow-controller'], leases: [workflow-controller*], siblings: ['*argocd-*']}
    guards: The deletion of its artifacts.
    ifForced: The artifacts stay in storage.
    destroys: {what: its artifacts}
    removal: orphan
    advice:
      - text: '`spec.artifactGC.forceFinalizerRemoval: true` gives up after a failure.'
        controller: running
    link: https://github.com/argoproj/argo-workflows/blob/HEAD/docs/walk-through/artifacts.md
  - names: [workflows.argoproj.io/status]
    kinds: [Pod]
    controller: *workflows
    guards: The recording of the step's result.
    ifForced: The step's result is lost.
    removal: orphan
    link: https://github.com/argoproj/argo-workflows/blob/HEAD/docs/environment-variables.md
  - names: [ephemeralrunner.actions.github.com/finalizer, ephemeralrunner.actions.github.com/runner-registration-finalizer]
    kinds: [EphemeralRunner]
    controller: &arc {name: Actions Runner Controller, workloads: ['*gha-rs-controller']}
    guards: Its registration with GitHub, its Pod and its Secret.
    ifForced: A stale registration stays, and a running job may be cut off.
    link: https://github.com/actions/actions-runner-controller/blob/HEAD/controllers/actions.github.com/ephemeralrunner_controller.go
  - names: [autoscalingrunnerset.actions.github.com/finalizer, actions.github.com/cleanup-protection]
    controller: *arc
    guards: The removal of the scale set from GitHub.
    ifForced: A stale scale set probably stays.
    advice:
      - text: Next time, remove scale sets before their controller.
        controller: down
  - names: [runner.actions.summerwind.dev, actions.summerwind.dev/runner-pod]
    kinds: [Runner, Pod]
    controller: {name: Actions Runner Controller, workloads: [actions-runner-controller], leases: [actions-runner-controller]}
    guards: Its registration with GitHub.
    ifForced: A stale registration probably stays.
    link: https://github.com/actions/actions-runner-controller/blob/HEAD/TROUBLESHOOTING.md
  - names: [ray.io/gcs-ft-redis-cleanup-finalizer]
    kinds: [RayCluster]
    controller: {name: KubeRay, workloads: [kuberay-operator], leases: [ray-operator-leader]}
    guards: The clearing of the cluster's data from Redis.
    ifForced: The cluster's data stays in Redis.
    destroys: {what: the cluster's state in Redis, dataKinds: []}
    removal: orphan
    advice:
      - text: The annotation ray.io/gcs-ft-deletion-timeout bounds the wait.
        controller: running
    link: https://github.com/ray-project/kuberay/blob/HEAD/ray-operator/controllers/ray/raycluster_controller.go
  - names: [chains.tekton.dev, chains.tekton.dev/taskrun, chains.tekton.dev/pipelinerun]
    kinds: [TaskRun, PipelineRun]
    controller: {name: Tekton Chains, workloads: [tekton-chains-controller]}
    guards: The signing of the run.
    ifForced: The run probably has no provenance.
    link: https://github.com/tektoncd/chains/blob/HEAD/pkg/reconciler/taskrun/taskrun.go

  # Hive and Open Cluster Management. The finalizers on their main chains have built-in rules.
  - names: [hive.openshift.io/argocd-cluster]
    kinds: [ClusterDeployment.hive.openshift.io]
    controller: &hive {name: Hive, workloads: [hive-controllers], leases: [hive-controllers-leader]}
    guards: The deletion of the cluster's Secret in Argo CD's namespace.
    ifForced: A Secret with the cluster's credentials stays in Argo CD's namespace.
    removal: orphan
    advice:
      - text: It sticks when `status.apiURL` is empty.
        controller: running
    link: https://github.com/openshift/hive/tree/master/pkg/controller
  - names: [hive.openshift.io/remotemachineset]
    kinds: [MachinePool.hive.openshift.io]
    controller: {name: Hive's machine-pool controller, workloads: [hive-machinepool]}
    guards: The deletion of its MachineSets in the remote cluster.
    ifForced: Its MachineSets stay in the remote cluster, with their machines.
    advice: Hive lets go by itself once the ClusterDeployment is deleting, unless that is paused or relocating.
    link: https://github.com/openshift/hive/tree/master/pkg/controller
  - names: [hive.openshift.io/*]
    kinds: [ClusterDeploymentCustomization.hive.openshift.io]
    controller: *hive
    guards: Its use by the pool that the finalizer names.
    ifForced: No cloud resource stays.
    removal: orphan
    link: https://github.com/openshift/hive/tree/master/pkg/controller
  - names: [work.open-cluster-management.io/manifest-work-cleanup]
    kinds: [ManifestWorkReplicaSet]
    controller: {name: the hub's work controller, workloads: [cluster-manager-work-controller]}
    guards: The deletion of its ManifestWorks.
    cleanupUnknown: true
    ifForced: Works that it has not deleted yet stay, with no owner.
    waitsFor:
      - kind: ManifestWork.work.open-cluster-management.io
        namespace: '*'
        where: {'metadata.labels[work.open-cluster-management.io/manifestworkreplicaset]': '{metadata.namespace}.{metadata.name}'}
    link: https://github.com/open-cluster-management-io/ocm/tree/main/pkg/work
  - names: [cluster.open-cluster-management.io/applied-manifest-work-cleanup]
    kinds: [AppliedManifestWork]
    controller: {name: the work agent, workloads: ['*-work-agent', klusterlet-agent], leases: [work-agent-lock, klusterlet-agent-lock], external: true}
    guards: The deletion of the resources in `status.appliedResources`.
    ifForced: The resources that it owns are still garbage-collected. Any others stay.
    record: [status.appliedResources.name]
    link: https://github.com/open-cluster-management-io/ocm/tree/main/pkg/work
  - names: [operator.open-cluster-management.io/*-cleanup]
    kinds: [ClusterManager, Klusterlet]
    controller: {name: the Open Cluster Management operator, workloads: [cluster-manager, klusterlet]}
    guards: The uninstall of the hub or the agent.
    ifForced: Its components and their RBAC stay.
    link: https://github.com/open-cluster-management-io/ocm/tree/main/pkg/operator
