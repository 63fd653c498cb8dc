ephemeralrunner.actions.github.com/finalizer is left on an EphemeralRunner:
  ask: EphemeralRunner.actions.github.com ci/runner-1
  objects:
    Deployment operators/gha-rs-controller: {state: scaled-to-zero}
    EphemeralRunner.actions.github.com ci/runner-1: {deleting: 1h, finalizers: [ephemeralrunner.actions.github.com/finalizer]}
  causes: [controller/down]
  says: ["A stale registration stays, and a running job may be cut off"]

autoscalingrunnerset.actions.github.com/finalizer is left on an AutoscalingRunnerSet:
  ask: AutoscalingRunnerSet.actions.github.com ci/linux
  objects:
    Deployment operators/gha-rs-controller: {state: scaled-to-zero}
    AutoscalingRunnerSet.actions.github.com ci/linux: {deleting: 1h, finalizers: [autoscalingrunnerset.actions.github.com/finalizer]}
  causes: [controller/down]
  says: [A stale scale set probably stays]

runner.actions.summerwind.dev is left on a Runner:
  ask: Runner.actions.summerwind.dev ci/runner-1
  objects:
    Deployment operators/actions-runner-controller: {state: scaled-to-zero}
    Runner.actions.summerwind.dev ci/runner-1: {deleting: 1h, finalizers: [runner.actions.summerwind.dev]}
  causes: [controller/down]
  says: [A stale registration probably stays]
