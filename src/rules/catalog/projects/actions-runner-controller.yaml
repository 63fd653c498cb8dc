apiVersion: kubectl-deprovision/v1
kind: Catalog
finalizers:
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
