apiVersion: kubectl-deprovision/v1
kind: Catalog
finalizers:
  - names: [finalizers.*.services.k8s.aws/*]
    kinds: ['*.services.k8s.aws']
    controller: {name: the ACK controller, external: true}
    guards: The deletion of the AWS resource.
    ifForced: The AWS resource stays, and is still billed.
    destroys:
      what: the AWS resource
      noDataKinds: [
        VPC, VPCEndpoint, VPCPeeringConnection, Subnet, '*SubnetGroup', '*ParameterGroup', '*SecurityGroup', '*SecurityGroup*Rule',
        Route, RouteTable, '*RouteTableAssociation', InternetGateway, NATGateway, NetworkACL, NetworkInterface,
        LoadBalancer, Listener, TargetGroup, Role, Policy, InstanceProfile, Firewall]
      keep:
        - field: 'metadata.annotations[services.k8s.aws/deletion-policy]'
          value: retain
          unless: {'metadata.annotations[services.k8s.aws/read-only]': 'true'}
    failure:
      conditions: [{type: ACK.Recoverable, status: 'True'}]
    # An annotation starts no reconcile, so it is read at the next retry. None follows a terminal error.
    switches:
      - {field: 'metadata.annotations[services.k8s.aws/deletion-policy]', value: retain, unlessConditions: {ACK.Terminal: 'True'}}
    record: [status.ackResourceMetadata.arn]
    link: https://aws-controllers-k8s.github.io/docs/guides/deletion-policy
