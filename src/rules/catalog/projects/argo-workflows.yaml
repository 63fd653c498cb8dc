apiVersion: kubectl-deprovision/v1
kind: Catalog
finalizers:
  - names: [workflows.argoproj.io/artifact-gc]
    kinds: [Workflow]
    controller: &workflows {name: Argo Workflows, workloads: ['*workflow-controller'], leases: [workflow-controller*], siblings: ['*argocd-*']}
    guards: The deletion of its artifacts.
    ifForced: The artifacts stay in storage.
    destroys: {what: its artifacts}
    removal: orphan
    # A Workflow that refers to a template runs from a stored copy of its spec.
    switches:
      - field: spec.artifactGC.forceFinalizerRemoval
        value: true
        where: {spec.workflowTemplateRef: null}
        destroys: the artifacts that can be deleted
        leaves: The artifacts that could not be deleted stay in storage.
    link: https://github.com/argoproj/argo-workflows/blob/HEAD/docs/walk-through/artifacts.md
  - names: [workflows.argoproj.io/status]
    kinds: [Pod]
    controller: *workflows
    guards: The recording of the step's result.
    ifForced: The step's result is lost.
    removal: orphan
    link: https://github.com/argoproj/argo-workflows/blob/HEAD/docs/environment-variables.md
