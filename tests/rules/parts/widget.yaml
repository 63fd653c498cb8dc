# A deleted object of an in-house operator, which runs.
ask: Widget shop/blue
objects:
  Deployment operators/shop-operator: {state: running}
  Widget shop/blue: {deleting: 1h, finalizers: [example.com/cleanup]}
