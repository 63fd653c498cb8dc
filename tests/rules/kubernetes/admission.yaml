uses: [widget]
objects:
  Service policy/guard: {spec: {selector: {app: guard}}}
  Deployment policy/guard: {state: scaled-to-zero}
  ValidatingWebhookConfiguration guard:
    fields:
      webhooks: [{name: guard.example.com, clientConfig: {service: {namespace: policy, name: guard}}}]
  Widget shop/blue:
    server: {refuses: 'failed calling webhook "guard.example.com": no endpoints available'}
causes: [admission/webhook-down, controller/not-found]
variants:
  the webhook denies:
    objects:
      Widget shop/blue:
        server: {refuses: 'admission webhook "guard.example.com" denied the request: it is frozen'}
    causes: [admission/denied, controller/not-found]
  a webhook puts the finalizer back:
    objects:
      Widget shop/blue: {server: {ignores: [/metadata/finalizers]}}
    causes: [admission/denied, controller/not-found]
