the provider fails in a way that is not known:
  ask: PushSecret.external-secrets.io shop/token
  objects:
    Deployment external-secrets/external-secrets: {state: running}
    PushSecret.external-secrets.io shop/token:
      deleting: 1h
      finalizers: [pushsecret.externalsecrets.io/finalizer]
      spec: {deletionPolicy: Delete}
      conditions: {Ready: "False Errored: Failed to Delete Secrets from Provider: teapot"}
  causes: [catalog/failing]
  destroys: [PushSecret shop/token]
  says: [the secret at the provider, Sets spec.deletionPolicy]
  switches: [spec.deletionPolicy orphan]
  variants:
    the provider denies it:
      objects:
        PushSecret.external-secrets.io shop/token: {conditions: {Ready: "False Errored: Failed to Delete Secrets from Provider: permission denied"}}
      causes: [catalog/failing]
      says: [Sets spec.deletionPolicy]
      destroys: [PushSecret shop/token]
      reactions:
        - {when: PushSecret.external-secrets.io shop/token, has: /spec/deletionPolicy, then: {PushSecret.external-secrets.io shop/token: null}}
      applies: [catalog/failing orphan]
    the policy keeps the secret:
      objects:
        PushSecret.external-secrets.io shop/token: {spec: {deletionPolicy: None}, conditions: {Ready: null}}
      causes: [controller/running]
      says: [is already]

a target is not deleted:
  ask: ExternalSecret shop/token
  objects:
    Deployment external-secrets/external-secrets: {state: running}
    ExternalSecret shop/token:
      deleting: 1h
      finalizers: [externalsecrets.external-secrets.io/externalsecret-cleanup]
      spec: {target: {deletionPolicy: Delete}}
  causes: [controller/running]
  says: [Sets spec.target.deletionPolicy]
  switches: [spec.target.deletionPolicy orphan]

a SecretStore waits only for PushSecrets that delete:
  ask: SecretStore.external-secrets.io shop/vault
  objects:
    Deployment external-secrets/external-secrets: {state: running}
    SecretStore.external-secrets.io shop/vault: {deleting: 1h, finalizers: [secretstore.externalsecrets.io/finalizer]}
    PushSecret.external-secrets.io shop/token: {spec: {deletionPolicy: Delete, secretStoreRefs: [{kind: SecretStore, name: vault}]}}
    PushSecret.external-secrets.io shop/other: {spec: {deletionPolicy: None, secretStoreRefs: [{kind: SecretStore, name: vault}]}}
  causes: [controller/running]
  says: ["waits for PushSecret shop/token,"]
  neverSays: [other]

a ClusterSecretStore waits only for PushSecrets that delete:
  ask: ClusterSecretStore.external-secrets.io vault
  objects:
    Deployment external-secrets/external-secrets: {state: running}
    ClusterSecretStore.external-secrets.io vault: {deleting: 1h, finalizers: [secretstore.externalsecrets.io/finalizer]}
    PushSecret.external-secrets.io shop/token: {spec: {deletionPolicy: Delete, secretStoreRefs: [{kind: ClusterSecretStore, name: vault}]}}
    PushSecret.external-secrets.io shop/other: {spec: {deletionPolicy: None, secretStoreRefs: [{kind: ClusterSecretStore, name: vault}]}}
  causes: [controller/running]
  says: ["waits for PushSecret shop/token,"]
  neverSays: [other]

externalsecrets.external-secrets.io/clusterexternalsecret-cleanup is left on a ClusterExternalSecret:
  ask: ClusterExternalSecret.external-secrets.io registry
  objects:
    Deployment operators/external-secrets: {state: scaled-to-zero}
    ClusterExternalSecret.external-secrets.io registry: {deleting: 1h, finalizers: [externalsecrets.external-secrets.io/clusterexternalsecret-cleanup]}
  causes: [controller/down]
  says: ["Its finalizers stay on those namespaces, and hold their deletion later"]

externalsecrets.external-secrets.io/ces-registry is left on a Namespace:
  ask: Namespace shop
  objects:
    Deployment operators/external-secrets: {state: scaled-to-zero}
    Namespace shop: {deleting: 1h, finalizers: [externalsecrets.external-secrets.io/ces-registry]}
  causes: [controller/down]
  says: ["Nothing stays, since that ExternalSecret goes with the namespace"]

generatorstate.externalsecrets.io/finalizer is left on a GeneratorState:
  ask: GeneratorState.generators.external-secrets.io shop/token
  objects:
    Deployment operators/external-secrets: {state: scaled-to-zero}
    GeneratorState.generators.external-secrets.io shop/token: {deleting: 1h, finalizers: [generatorstate.externalsecrets.io/finalizer]}
  causes: [controller/down]
  says: [The generated credentials may stay valid at the provider]
