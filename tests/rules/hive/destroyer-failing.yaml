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
        log: ""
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
