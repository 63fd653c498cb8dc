apiVersion: kubectl-deprovision/v1
kind: Catalog
finalizers:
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
