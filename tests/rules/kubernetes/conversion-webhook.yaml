ask: Namespace shop
objects:
  Namespace shop: {deleting: 1h}
  Gadget shop/old: {}
  Service operators/converter: {spec: {selector: {app: converter}}}
  CustomResourceDefinition gadgets.convert.example.com:
    spec:
      versions: [{name: v1, storage: true}, {name: v2}]
      conversion: {webhook: {clientConfig: {service: {namespace: operators, name: converter}}}}
    server: {conversionFails: "conversion webhook for convert.example.com/v1, Kind=Gadget failed: no endpoints"}
causes: [kubernetes/conversion-webhook]
applies: [kubernetes/conversion-webhook disrupt]
variants:
  the webhook is scaled to zero:
    objects:
      Deployment operators/converter: {state: scaled-to-zero}
    causes: [kubernetes/conversion-webhook]
    withholds: [kubernetes/conversion-webhook disrupt]
