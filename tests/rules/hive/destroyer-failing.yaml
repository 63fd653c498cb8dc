uses: [uninstall]
objects:
  Pod fleet/lynx-uninstall-x2k:
    log: |
      time="2026-03-02T11:50:00Z" level=warning msg="DependencyViolation" arn="arn:aws:ec2:us-east-1:1:vpc/vpc-1"
causes: [hive/destroyer-failing]
applies: [hive/destroyer-failing orphan]
variants:
  its first failures are routine:
    objects:
      Pod fleet/lynx-uninstall-x2k:
        log: |
          time="2026-03-02T11:59:00Z" level=debug msg="DependencyViolation" arn="arn:aws:ec2:us-east-1:1:vpc/vpc-1"
      ClusterDeployment fleet/lynx: {annotations: {hive.openshift.io/abandon-deprovision: "true"}}
    causes: [hive/deprovisioning, hive/annotation-ignored]
    withholds: [hive/destroyer-failing orphan]
  Hive is scaled to zero:
    objects:
      Deployment hive/hive-controllers: {state: scaled-to-zero}
    causes: [controller/down]
    withholds: [hive/destroyer-failing orphan]
  a second Job runs after the first one's deadline:
    objects:
      Pod fleet/lynx-uninstall-x2k: {log: ""}
      ClusterDeprovision fleet/lynx: {conditions: {DeprovisionFailed: "True AttemptDeadlineExceeded"}}
    causes: [hive/deprovisioning]
    withholds: [hive/destroyer-failing orphan]
  a second Job has no Pod yet:
    objects:
      Pod fleet/lynx-uninstall-x2k: null
      Job fleet/lynx-uninstall: {metadata: {creationTimestamp: 1s ago}}
      ClusterDeprovision fleet/lynx: {conditions: {DeprovisionFailed: "True UnknownError"}}
    causes: [hive/deprovisioning]
    withholds: [hive/destroyer-failing orphan]
  a long run has just crashed for the first time:
    objects:
      Pod fleet/lynx-uninstall-x2k: &crashed
        log: level=fatal msg="destroyer returned an error" error=AuthorizationFailed
        conditions: {Ready: "False"}
        status:
          containerStatuses:
            - name: deprovision
              restartCount: 1
              state: {waiting: {reason: CrashLoopBackOff}}
              lastState: {terminated: {exitCode: 1, startedAt: 50m ago, finishedAt: 3s ago}}
    causes: [hive/destroyer-failing]
    withholds: [hive/destroyer-failing orphan]
  the credentials have changed since the last crash:
    objects:
      Pod fleet/lynx-uninstall-x2k: *crashed
      Secret fleet/aws-creds: {metadata: {creationTimestamp: 1s ago}}
    causes: [hive/deprovisioning]
    withholds: [hive/destroyer-failing orphan]
  it keeps crashing, because its role is gone:
    objects:
      Pod fleet/lynx-uninstall-x2k:
        conditions: {Ready: "False"}
        status: &crashing
          containerStatuses:
            - name: deprovision
              restartCount: 9
              state: {waiting: {reason: CrashLoopBackOff}}
              lastState: {terminated: {exitCode: 1, startedAt: 1m ago, finishedAt: 1m ago}}
        log: |
          time="2026-03-02T11:59:00Z" level=fatal msg="destroyer returned an error" error="RESPONSE 403: AuthorizationFailed"
    causes: [hive/destroyer-failing]
    applies: [hive/destroyer-failing orphan]
  it keeps crashing, because the cloud is down:
    objects:
      Pod fleet/lynx-uninstall-x2k:
        conditions: {Ready: "False"}
        status: *crashing
        log: |
          time="2026-03-02T11:59:00Z" level=fatal msg="destroyer returned an error" error="RESPONSE 503"
    causes: [hive/deprovisioning]
    withholds: [hive/destroyer-failing orphan]
  it keeps crashing, and nothing says why:
    objects:
      Pod fleet/lynx-uninstall-x2k: {conditions: {Ready: "False"}, status: *crashing, log: ""}
    causes: [hive/destroyer-failing]
    withholds: [hive/destroyer-failing orphan]
  what uses the VPC is only throttled:
    objects:
      Pod fleet/lynx-uninstall-x2k:
        log: |
          time="2026-03-02T11:50:00Z" level=warning msg="RequestLimitExceeded" arn="arn:aws:ec2:us-east-1:1:instance/i-1"
          time="2026-03-02T11:50:00Z" level=warning msg="DependencyViolation" arn="arn:aws:ec2:us-east-1:1:vpc/vpc-1"
    causes: [hive/deprovisioning]
    withholds: [hive/destroyer-failing orphan]
  the error is not a known one:
    objects:
      Pod fleet/lynx-uninstall-x2k:
        log: |
          time="2026-03-02T11:50:00Z" level=warning msg="the proxy sent a teapot" arn="arn:aws:ec2:us-east-1:1:vpc/vpc-1"
    causes: [hive/destroyer-failing]
    withholds: [hive/destroyer-failing orphan]
  only what the cluster was lent is in the log:
    objects:
      Pod fleet/lynx-uninstall-x2k:
        log: |
          time="2026-03-02T11:30:00Z" level=debug msg="Nothing to clean for shared ec2 resource" arn="arn:aws:ec2:us-east-1:1:subnet/subnet-1"
          time="2026-03-02T11:30:00Z" level=warning msg="AccessDenied" arn="arn:aws:route53:::hostedzone/Z1"
          time="2026-03-02T11:59:00Z" level=debug msg="Search for and remove tags in us-east-1 matching a: shared"
          time="2026-03-02T11:59:00Z" level=debug msg="Nothing to clean for shared ec2 resource" arn="arn:aws:ec2:us-east-1:1:subnet/subnet-1"
          time="2026-03-02T11:59:00Z" level=warning msg="AccessDenied" arn="arn:aws:route53:::hostedzone/Z1"
    causes: [hive/deprovisioning]
    withholds: [hive/destroyer-failing orphan]
  the status lists blocked resources, and the log does not say why:
    objects:
      Pod fleet/lynx-uninstall-x2k: {log: ""}
      ClusterDeprovision fleet/lynx: {status: {blockedResources: ["arn:aws:ec2:us-east-1:1:vpc/vpc-1"]}}
    causes: [hive/destroyer-failing]
    withholds: [hive/destroyer-failing orphan]
  its role has just been granted, and the VPC is now only in use:
    objects:
      Pod fleet/lynx-uninstall-x2k:
        log: |
          time="2026-03-02T11:50:00Z" level=warning msg="UnauthorizedOperation" arn="arn:aws:ec2:us-east-1:1:vpc/vpc-1"
          time="2026-03-02T11:59:00Z" level=debug msg="DependencyViolation" arn="arn:aws:ec2:us-east-1:1:vpc/vpc-1"
    causes: [hive/destroyer-failing]
    withholds: [hive/destroyer-failing orphan]
  an instance in the VPC has just begun to terminate:
    objects:
      Pod fleet/lynx-uninstall-x2k:
        log: |
          time="2026-03-02T11:50:00Z" level=warning msg="DependencyViolation" arn="arn:aws:ec2:us-east-1:1:vpc/vpc-1"
          time="2026-03-02T11:59:00Z" level=debug msg=Terminating instance=i-1
    causes: [hive/destroyer-failing]
    withholds: [hive/destroyer-failing orphan]
  it loops on a denial that names no resource:
    objects:
      Pod fleet/lynx-uninstall-x2k:
        log: &denied |
          time="2026-03-02T11:45:00Z" level=debug msg="search for matching instances"
          time="2026-03-02T11:45:00Z" level=info msg="error while finding EC2 instances to delete" error="StatusCode: 403, api error UnauthorizedOperation"
          time="2026-03-02T11:59:55Z" level=info msg="error while finding EC2 instances to delete" error="StatusCode: 403, api error UnauthorizedOperation"
    causes: [hive/destroyer-failing]
    applies: [hive/destroyer-failing orphan]
  it still loops, with the credentials from before their repair:
    objects:
      Pod fleet/lynx-uninstall-x2k: {log: *denied}
      Secret fleet/aws-creds: {metadata: {creationTimestamp: 1m ago}}
    causes: [hive/deprovisioning]
    withholds: [hive/destroyer-failing orphan]
  it keeps crashing, and is up for a moment:
    objects:
      Pod fleet/lynx-uninstall-x2k:
        status:
          containerStatuses:
            - name: deprovision
              ready: true
              restartCount: 9
              state: {running: {startedAt: 1s ago}}
              lastState: {terminated: {exitCode: 1, startedAt: 5m ago, finishedAt: 5m ago}}
        log: |
          time="2026-03-02T11:55:00Z" level=fatal msg="destroyer returned an error" error="RESPONSE 403: AuthorizationFailed"
    causes: [hive/destroyer-failing]
    applies: [hive/destroyer-failing orphan]
