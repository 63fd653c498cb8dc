uses: [agent, past-the-hook]
ask: Machine clusters-otter/worker
causes: [agent/hook-removed]
applies: [agent/hook-removed orphan]
variants:
  the provider is scaled to zero:
    objects:
      Deployment clusters-otter/capi-provider: {state: scaled-to-zero}
    causes: [controller/down]
    withholds: [agent/hook-removed orphan]
  the provider is gone:
    objects:
      Deployment clusters-otter/capi-provider: null
    causes: [agent/orphaned-machine]
    applies: [agent/orphaned-machine orphan]
