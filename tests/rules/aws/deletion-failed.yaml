uses: [aws]
objects:
  AWSMachine clusters-otter/worker:
    conditions: {InstanceReady: "False DeletingFailed: failed to terminate instance: UnauthorizedOperation"}
causes: [aws/deletion-failed]
applies: [aws/deletion-failed orphan]
variants:
  an Event shows throttling:
    objects:
      AWSMachine clusters-otter/worker:
        warnings: ["FailedTerminate for 1m: RequestLimitExceeded: Request limit exceeded"]
    causes: [aws/deletion-failed]
    withholds: [aws/deletion-failed orphan]
  the provider is scaled to zero:
    objects:
      Deployment clusters-otter/capi-provider: {state: scaled-to-zero}
    causes: [controller/down]
    withholds: [aws/deletion-failed orphan]
  the error is not a known one:
    objects:
      AWSMachine clusters-otter/worker:
        conditions: {InstanceReady: "False DeletingFailed: failed to terminate instance: the proxy sent a teapot"}
    causes: [aws/deletion-failed]
    withholds: [aws/deletion-failed orphan]
