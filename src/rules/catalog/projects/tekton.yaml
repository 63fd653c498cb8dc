apiVersion: kubectl-deprovision/v1
kind: Catalog
finalizers:
  # Tekton Pipelines itself puts no finalizer on a run.
  - names: [chains.tekton.dev, chains.tekton.dev/taskrun, chains.tekton.dev/pipelinerun]
    kinds: [TaskRun, PipelineRun]
    controller: {name: Tekton Chains, workloads: [tekton-chains-controller]}
    guards: The signing of the run.
    ifForced: The run probably has no provenance.
    link: https://github.com/tektoncd/chains/blob/HEAD/pkg/reconciler/taskrun/taskrun.go
  - names: [results.tekton.dev/pipelinerun, results.tekton.dev/taskrun, results.tekton.dev/customrun]
    kinds: [PipelineRun, TaskRun, CustomRun]
    controller: {name: the Tekton Results watcher, workloads: [tekton-results-watcher]}
    guards: The record of a finished run, until Tekton Results has stored it.
    ifForced: The run may be missing from Tekton Results.
    removal: orphan
    advice:
      - text: The watcher waits until it has stored the run, so check that it can reach the Results API and its database.
        controller: running
    link: https://github.com/tektoncd/results/tree/HEAD/pkg/watcher/reconciler
  - names: [tektonconfigs.operator.tekton.dev, tektonpipelines.operator.tekton.dev]
    kinds: [TektonConfig, TektonPipeline]
    controller: &operator {name: the Tekton operator, workloads: ['*tekton-operator', openshift-pipelines-operator]}
    guards: The uninstall of Tekton, which deletes its CRDs first.
    ifForced: Tekton's CRDs and controllers may stay. What the object owns is still garbage-collected.
    destroys: {what: 'every Pipeline, Task and run in the cluster, with their CRDs'}
    link: https://github.com/tektoncd/operator/blob/HEAD/pkg/reconciler/kubernetes/tektonpipeline/finalize.go
  - names: ['*.operator.tekton.dev']
    kinds: ['*.operator.tekton.dev']
    controller: *operator
    guards: The uninstall of one component.
    cleanupUnknown: true
    ifForced: Parts of the component may stay. What the object owns is still garbage-collected.
    link: https://github.com/tektoncd/operator/tree/HEAD/pkg/reconciler
