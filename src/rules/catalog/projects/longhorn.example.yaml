longhorn.io is left on a Volume:
  ask: Volume.longhorn.io longhorn-system/data
  objects:
    Deployment operators/longhorn-manager: {state: scaled-to-zero}
    Volume.longhorn.io longhorn-system/data: {deleting: 1h, finalizers: [longhorn.io]}
  causes: [controller/down]
  destroys: [Volume longhorn-system/data]
  says: ["A Volume's replicas are still garbage-collected, and a running Longhorn then destroys their data"]
