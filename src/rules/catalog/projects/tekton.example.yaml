chains.tekton.dev/taskrun is left on a TaskRun:
  ask: TaskRun.tekton.dev ci/build
  objects:
    Deployment operators/tekton-chains-controller: {state: scaled-to-zero}
    TaskRun.tekton.dev ci/build: {deleting: 1h, finalizers: [chains.tekton.dev/taskrun]}
  causes: [controller/down]
  says: [The run probably has no provenance]

results.tekton.dev/pipelinerun is left on a PipelineRun:
  ask: PipelineRun.tekton.dev ci/build
  objects:
    Deployment operators/tekton-results-watcher: {state: scaled-to-zero}
    PipelineRun.tekton.dev ci/build: {deleting: 1h, finalizers: [results.tekton.dev/pipelinerun]}
  causes: [controller/down]
  says: [The run may be missing from Tekton Results]

tektonconfigs.operator.tekton.dev is left on a TektonConfig:
  ask: TektonConfig.operator.tekton.dev config
  objects:
    Deployment operators/tekton-operator: {state: scaled-to-zero}
    TektonConfig.operator.tekton.dev config: {deleting: 1h, finalizers: [tektonconfigs.operator.tekton.dev]}
  causes: [controller/down]
  destroys: [TektonConfig config]
  says: [Tekton's CRDs and controllers may stay]

tektoninstallersets.operator.tekton.dev is left on a TektonInstallerSet:
  ask: TektonInstallerSet.operator.tekton.dev pipeline-main
  objects:
    Deployment operators/tekton-operator: {state: scaled-to-zero}
    TektonInstallerSet.operator.tekton.dev pipeline-main: {deleting: 1h, finalizers: [tektoninstallersets.operator.tekton.dev]}
  causes: [controller/down]
  says: [Parts of the component may stay]
