artifacts cannot be deleted:
  ask: Workflow argo/build
  objects:
    Deployment argo/workflow-controller: {state: running}
    Workflow argo/build: {deleting: 1h, finalizers: [workflows.argoproj.io/artifact-gc]}
  causes: [controller/running]
  destroys: [Workflow argo/build]
  says: ["own switch (this destroys the data)"]
  switches: [spec.artifactGC.forceFinalizerRemoval disrupt]
  variants:
    it runs from a template:
      objects:
        Workflow argo/build: {spec: {workflowTemplateRef: {name: build}}}
      causes: [controller/running]
      says: [Argo Workflows is running]
      destroys: [Workflow argo/build]
      neverSays: [own switch]

workflows.argoproj.io/status is left on a Pod:
  ask: Pod argo/build-1
  objects:
    Deployment operators/workflow-controller: {state: scaled-to-zero}
    Pod argo/build-1:
      deleting: 1h
      finalizers: [workflows.argoproj.io/status]
      status: {phase: Succeeded}
  causes: [controller/down]
  says: [The step's result is lost]
