# What a controller's words mean. Each pattern has a real message as its example, and a test runs them all.
#
# The first entry that matches is used, so any sign that an error passes wins. An error that matches
# no entry is unknown. Only a lasting one can justify a write.
#
# A pattern is matched against the message's words, with one space between them and `_` for each name.
# If it has a capital, its case counts. In a lasting entry it must match whole words.
# A pattern with a named group is matched against the message itself, and fills that name in the texts.
errors:
  - topic: conflict
    class: passing
    patterns:
      'remov.* finalizer.*the object has been modified': 'failed to remove finalizer: Operation cannot be fulfilled on persistentvolumes "pv-1": the object has been modified; please apply your changes to the latest version and try again'
  - topic: webhook-down
    class: passing
    headline: '{subject} is blocked by webhook {webhook}, which cannot be called'
    fix: Fix the backend of webhook {webhook}, or delete its configuration if its project was uninstalled.
    patterns:
      'failed calling webhook "(?<webhook>[^"]+)"': 'Internal error occurred: failed calling webhook "webhook.cert-manager.io": failed to call webhook: Post "https://cert-manager-webhook.cert-manager.svc:443/mutate?timeout=10s": service "cert-manager-webhook" not found'
  - topic: throttled
    class: passing
    headline: '{subject} is being throttled: {gist}'
    fix: 'Wait: it finishes by itself once the throttling ends.'
    patterns:
      'throttl': 'ERROR CODE: SubscriptionRequestsThrottled'
      'request ?limit ?exceeded': 'api error RequestLimitExceeded: Request limit exceeded.'
      'too ?many ?(?:requests|updates)': 'the server has received too many requests and has asked us to try again later'
      'rate[ _-]?(?:limit|exceeded)': 'googleapi: Error 403: Rate Limit Exceeded, rateLimitExceeded'
      'slow ?down': 'api error SlowDown: Please reduce your request rate.'
      'resource[ _]?exhausted': 'rpc error: code = ResourceExhausted'
      'quota exceeded for quota metric': "googleapi: Error 403: Quota exceeded for quota metric 'Queries' and limit 'Queries per minute'"
      '(?:response|status ?code|status|code|error|http) 429\b': 'https response error StatusCode: 429'
  - topic: timed-out
    class: passing
    patterns:
      'time ?out': 'dial tcp 192.0.2.1:443: i/o timeout'
      'timed[ -]?out': 'timed out waiting for the condition'
      'deadline[ _]?exceeded': 'context deadline exceeded'
      'context cancell?ed': 'context canceled'
  - topic: unreachable
    class: passing
    fix: Bring back the server that it cannot reach.
    patterns:
      'connection refused': 'connect: connection refused'
      'no such host': 'lookup db.shop.svc on 10.96.0.10:53: no such host'
      'no route to host': 'connect: no route to host'
      'unreachable': 'Kubernetes cluster unreachable'
      '\bdial (?:tcp|udp)': 'dial tcp 192.0.2.1:443: connect: permission denied'
      '\bx509\b': 'x509: certificate signed by unknown authority'
      'UnknownHostException': 'java.net.UnknownHostException: my-cluster-kafka-0.my-cluster-kafka-brokers.shop.svc: Name or service not known'
  - topic: unavailable
    class: passing
    patterns:
      'service ?unavailable': 'api error ServiceUnavailable: Service is unable to handle request.'
      'temporarily[ _]unavailable': '{"error": "temporarily_unavailable"}'
      'server ?(?:is )?busy': 'ERROR CODE: ServerBusy'
      'internal ?(?:server ?)?(?:error|failure)': 'api error InternalError: An internal error has occurred'
      'bad ?gateway': '502 Bad Gateway'
      'backend ?error': 'Backend Error, backendError'
      '\bretryable ?error': 'Code="RetryableError" Message="A retryable error occured."'
      'connection reset': 'read: connection reset by peer'
      'unable to handle the request': 'the server is currently unable to handle the request'
      '\betcdserver': 'etcdserver: leader changed'
      'signature (?:expired|not yet current)': 'SignatureDoesNotMatch: Signature expired: 20240101T000000Z is now earlier than 20240101T000500Z'
      'in a reasonable timeframe': 'invalid_grant: Invalid JWT: Token must be a short-lived token (60 minutes) and in a reasonable timeframe.'
      'code unavailable': 'rpc error: code = Unavailable desc = error reading from server'
      'transport is closing': 'transport is closing'
      '\beof\b': 'unexpected EOF'
      'the object has been modified': 'the object has been modified; please apply your changes to the latest version and try again'
      '(?:response|status ?code|status|code|error|http) 50[0234]\b': 'https response error StatusCode: 503'
  - topic: in-progress
    class: passing
    patterns:
      'in[ _-]?progress': 'ERROR CODE: AnotherOperationInProgress'
      '(?:already|still|currently|is) being (?:deleted|modified|updated)': 'InvalidDBInstanceState: Instance orders is already being deleted.'
      'concurrent ?modification': 'api error ConcurrentModificationException'
      'is not done': 'operation type DELETE on Azure resource shop/vm-1 is not done'
      'prior ?request ?not ?complete': 'PriorRequestNotComplete: The request was rejected because Route 53 was still processing a prior request.'
      'resource ?(?:is )?not ?ready': "googleapi: Error 400: The resource 'projects/p/global/networks/n' is not ready, resourceNotReady"
      '(?:retry|try again) (?:after|later)': 'Nic(s) in request is reserved for another Virtual Machine for 180 seconds. Please provide another nic(s) or retry after 180 seconds.'
  - topic: in-use
    class: passing
    fix: &in-use Remove what still uses it or is left in it.
    patterns:
      'dependency ?violation': 'api error DependencyViolation: resource sg-1 has a dependent object'
      'InUse': 'ERROR CODE: InUseSubnetCannotBeDeleted'
      '\bin[ _-]use\b': "Target group 'k8s-web' is currently in use by a listener or a rule"
      '(?:being|still) used': "The network resource 'projects/p/global/networks/n' is already being used by 'projects/p/global/routes/r'"
      'still using': "Cannot delete the subnet group 'orders' because at least one database instance: orders is still using it."
      'has (?:dependenc|(?:a )?dependent)': "The vpc 'vpc-1' has dependencies and cannot be deleted."
      'delete ?conflict': 'api error DeleteConflict: Cannot delete entity, must detach all policies first.'
      'still (?:attached|associated|referenced)': 'persistentvolume pvc-1 is still attached to node worker-1'

  - topic: denied-by-webhook
    class: unknown
    headline: 'Webhook {webhook} refuses updates, because {kind} "{name}" is not found'
    patterns:
      'admission webhook "(?<webhook>[^"]+)" denied.*?\b(?<kind>[a-z]\w+)(?:\.[a-z0-9.-]+)? "(?<name>[^" ]+)" (?:not found|does not exist)': 'admission webhook "vingress.elbv2.k8s.aws" denied the request: invalid ingress class: IngressClass.networking.k8s.io "alb" not found'
  - topic: denied-by-webhook
    class: unknown
    headline: '{subject} is refused by webhook {webhook}: {gist}'
    fix: Change what the error objects to, or have the owner of webhook {webhook} exempt the object.
    patterns:
      'admission webhook "(?<webhook>[^"]+)" denied': 'admission webhook "validate.kyverno.svc-fail" denied the request: resource Pod/shop/web was blocked due to the following policies'

  - topic: rbac
    class: lasting
    because: &no-permission it has no permission
    patterns:
      'User "(?<user>[^"]+)" cannot (?<verb>\w+) resource "(?<resource>[^"/]+)/?(?<subresource>[^"]*)" in API group "(?<group>[^"]*)"(?: in the namespace "(?<namespace>[^"]+)")?': 'pods "web" is forbidden: User "system:serviceaccount:shop:operator" cannot delete resource "pods" in API group "" in the namespace "shop"'
  - topic: namespace-terminating
    class: lasting
    headline: '{subject} cannot create what its cleanup needs, because the namespace is terminating'
    fix: 'Do that cleanup by hand: nothing can be created there any more. Next time, delete such objects before their namespace.'
    patterns:
      'unable to create new content in namespace': 'jobs.batch is forbidden: unable to create new content in namespace shop because it is being terminated'
  - topic: credentials
    class: lasting
    because: its client secret has expired
    fix: Give the identity a new client secret.
    patterns:
      'AADSTS7000222': 'AADSTS7000222: The provided client secret keys for app ''0000'' are expired.'
  - topic: credentials
    class: lasting
    because: its client secret is wrong
    fix: Store the secret's value, not its ID, in the identity's Secret.
    patterns:
      'AADSTS7000215': 'AADSTS7000215: Invalid client secret provided.'
  - topic: credentials
    class: lasting
    because: its identity was deleted or disabled, or the tenant is wrong
    fix: Restore the identity, or point the cluster at one that exists.
    patterns:
      'AADSTS700016': "AADSTS700016: Application with identifier '0000' was not found in the directory 'Contoso'."
      'AADSTS90002': "AADSTS90002: Tenant '0000' not found."
      'AADSTS900023': "AADSTS900023: Specified tenant identifier 'none' is neither a valid DNS name, nor a valid external domain."
      'AADSTS7000112': 'AADSTS7000112: Application ''0000''(shop) is disabled.'
      'identity not found': '{"error":"invalid_request","error_description":"Identity not found"}'
  - topic: credentials
    class: lasting
    because: its certificate or federated credential is refused
    fix: Renew the certificate, or restore the federated credential.
    patterns:
      'AADSTS700213?': 'AADSTS70021: No matching federated identity record found for presented assertion.'
      'AADSTS700027': 'AADSTS700027: Client assertion contains an invalid signature.'
  - topic: missing
    class: lasting
    because: its credentials Secret is missing
    fix: Restore the Secret that the AzureClusterIdentity names.
    patterns:
      'Unable to fetch ClientSecret .*not found': 'Unable to fetch ClientSecret: Secret "azure-login" not found'
  - topic: credentials
    class: lasting
    because: &no-sign-in it cannot sign in
    fix: &renew Renew the controller's credentials; it then tries again.
    patterns:
      'InvalidClientTokenId': 'api error InvalidClientTokenId: The security token included in the request is invalid.'
      'SignatureDoesNotMatch': 'api error SignatureDoesNotMatch: The request signature we calculated does not match the signature you provided.'
      'InvalidSignatureException': 'InvalidSignatureException: The request signature we calculated does not match the signature you provided.'
      'UnrecognizedClientException': 'UnrecognizedClientException: The security token included in the request is invalid.'
      'InvalidAccessKeyId': 'InvalidAccessKeyId: The AWS Access Key Id you provided does not exist in our records.'
      'not able to validate the provided access credentials': 'AuthFailure: AWS was not able to validate the provided access credentials'
      'ExpiredToken': 'ExpiredToken: The security token included in the request is expired'
      'invalid_client': '{"error": "invalid_client"}'
      'unauthorized_client': '{"error": "unauthorized_client"}'
      'invalid_grant': 'oauth2: cannot fetch token: 400 Bad Request Response: {"error":"invalid_grant","error_description":"Invalid JWT Signature."}'
      '401 unauthorized': 'RESPONSE 401: 401 Unauthorized'
      '(?:bad|invalid) credentials': 'GET https://api.github.com/user: 401 Bad credentials []'
      'password authentication failed': 'pq: password authentication failed for user "postgres"'
  - topic: protection
    class: lasting
    because: a lock forbids it
    fix: Lift the lock that the message names, if it is not meant to stay.
    patterns:
      'ScopeLocked': 'ERROR CODE: ScopeLocked'
  - topic: protection
    class: lasting
    fix: &lift If it is really meant to go, with its data, lift the protection that the error names.
    patterns:
      'disableApiTermination': "The instance 'i-1' may not be terminated. Modify its 'disableApiTermination' instance attribute and try again."
      '(?:deletion|termination) protection': 'Cannot delete protected DB Instance, please disable deletion protection and try again.'
  - topic: permission
    class: lasting
    because: *no-permission
    headline: '{subject} is denied {permission}'
    fix: Grant {permission} to the controller's cloud identity; it then tries again.
    patterns:
      'not authorized to perform: (?<permission>[\w:-]+)': 'User: arn:aws:iam::111122223333:user/ci is not authorized to perform: ec2:DeleteVpc'
      "does not have authorization to perform action '(?<permission>[^']+)'": "The client '0000' with object id '0000' does not have authorization to perform action 'Microsoft.Compute/disks/delete' over scope"
      "[Pp]ermission '(?<permission>[^']+)' denied": 'googleapi: Error 403: Permission ''iam.serviceAccounts.getAccessToken'' denied on resource (or it may not exist).'
      "[Rr]equired '(?<permission>[^']+)' permission": "googleapi: Error 403: Required 'compute.networks.delete' permission for 'projects/p/global/networks/n'"
      'does not have (?<permission>[a-z]+\.[a-z]+\.[a-z]+) access': 'ci@p.iam.gserviceaccount.com does not have storage.buckets.delete access to the Google Cloud Storage bucket.'
  - topic: permission
    class: lasting
    because: *no-permission
    fix: &permit Give the controller's identity the permission that it is denied; it then tries again.
    patterns:
      'AccessDenied(?:Exception)?': 'api error AccessDenied'
      'UnauthorizedOperation': 'Client.UnauthorizedOperation: You are not authorized to perform this operation.'
      'AuthorizationFailed': 'ERROR CODE: AuthorizationFailed'
      'OptInRequired': 'OptInRequired: You are not subscribed to this service.'
      'PermissionDenied|PERMISSION_DENIED': 'rpc error: code = PermissionDenied desc = The caller does not have permission'
      'access (?:is )?denied': "Error 1045: Access denied for user 'root'@'10.0.0.1'"
      'caller does not have permission': 'googleapi: Error 403: The caller does not have permission, forbidden'
      'permission denied': 'pq: permission denied for database orders'
      'not authorized to perform': 'You are not authorized to perform this operation.'
  - topic: missing
    class: lasting
    headline: &missing '{subject} fails: {kind} "{name}" not found'
    patterns:
      '\b(?<kind>\w*ProviderConfig)(?:\.[a-z0-9.-]+)? "(?<name>[^" ]+)" not found': 'ProviderConfig.aws.upbound.io "default" not found'
      '(?i)\b(?<kind>secrets?|configmaps?|serviceaccounts?) ["'']?(?<name>[a-z0-9][a-z0-9./-]*)["'']? (?:is |was )?(?:not found|does not exist)': 'secrets "aws-creds" not found'
  - topic: missing
    class: lasting
    fix: Install the CRD for {kind} again; the controller then tries again.
    patterns:
      'no matches for kind "(?<kind>\w+)"': 'no matches for kind "Certificate" in version "cert-manager.io/v1"'
  - topic: failed-job
    class: lasting
    patterns:
      'BackoffLimitExceeded': 'job web-drain failed: BackoffLimitExceeded'
      'not ready status Failed': 'resource Job/shop/drain not ready. status: Failed'

  # These tell what an error is about, and not whether it will pass.
  - topic: credentials
    class: unknown
    because: *no-sign-in
    fix: Restore the AzureClusterIdentity and its credentials.
    patterns:
      'failed to retrieve AzureClusterIdentity': 'failed to retrieve AzureClusterIdentity external object "shop"/"identity"'
      'failed to create credential': 'failed to create credential'
  - topic: missing
    class: unknown
    headline: *missing
    patterns:
      '(?i)\b(?<kind>[a-z]\w+)(?:\.[a-z0-9.-]+)? "(?<name>[^" ]+)" (?:is |was )?(?:not found|does not exist)': 'IngressClass.networking.k8s.io "alb" not found'
  - topic: credentials
    class: unknown
    because: *no-sign-in
    fix: *renew
    patterns:
      'WebIdentityErr': 'WebIdentityErr: failed to retrieve credentials'
      'NoCredentialProviders': 'NoCredentialProviders: no valid providers in chain'
      '\bunauthorized\b|unauthenticated': 'You must be logged in to the server (Unauthorized)'
      'authentication failed': 'ClientSecretCredential authentication failed'
      '(?:expired|refresh cached|retrieve) credentials': 'failed to refresh cached credentials, no EC2 IMDS role found'
      'token (?:is |has )?expired': 'oauth2: token expired and refresh token is not set'
  - topic: protection
    class: unknown
    fix: *lift
    patterns:
      '(?:delet(?:e|ion)|termination)[ _-]?protect': 'cannot destroy instance without setting deletion_protection=false'
      'plan calls for this resource to be destroyed': 'Resource aws_instance.web has lifecycle.prevent_destroy set, but the plan calls for this resource to be destroyed.'
  - topic: permission
    class: unknown
    fix: *permit
    patterns:
      'not authorized': 'not authorized on admin to execute command'
      'insufficient (?:permission|privilege)': 'Insufficient privileges to complete the operation.'
      '(?:code|error|response|status) 403\b|\b403 forbidden': 'unexpected status code 403'
  - topic: not-empty
    class: unknown
    fix: *in-use
    patterns:
      'not ?empty': 'api error BucketNotEmpty: The bucket you tried to delete is not empty'
  - topic: in-use
    class: unknown
    fix: *in-use
    patterns:
      '(?:used|referenced) by': 'Could not drop object ''dbo.orders'' because it is referenced by a FOREIGN KEY constraint.'
      'depends? on it': 'role "app" cannot be dropped because some objects depend on it'
      'ExistingVpcEndpointConnections': 'ExistingVpcEndpointConnections: Service has existing active VPC Endpoint connections'
      'dependents': 'CephCluster "rook-ceph/rook-ceph" will not be deleted until all dependents are removed'
      'still (?:has|have|contains?|exists?)': 'Cluster still has descendants - need to requeue'
  - topic: paused
    class: unknown
    fix: Lift the pause, once you know why it was set.
    patterns:
      '\bpaused\b|reconcilepaused': 'Reconciliation is paused for this object'
      '\bis suspended\b': 'reconciliation is suspended for this object'
  - topic: not-found
    class: unknown
    fix: Check whether what it cannot find has gone already. If so, nothing is left to clean up, and the controller will not let go by itself.
    patterns:
      'not ?found': "api error InvalidVpcID.NotFound"
      'does ?not ?exist': 'The specified queue does not exist.'
      'NoSuch[A-Z]': 'api error NoSuchHostedZone'
      'no longer exists': 'ingress "shop/web" in work queue no longer exists'

# These tell only how a message reads, which chooses the headline and decides no write.
# They are matched against the message itself, in any case.
wording:
  error:
    'fail(?:ed|ure|s\b|ing)': 'failed to delete the bucket'
    'error\b|exception|panic': 'Reconciler error'
    "unable to|cannot|can't|could ?n[o']t": 'unable to delete the bucket'
    'denied|forbidden|refus|invalid': 'pods is forbidden'
  wait:
    'waiting|wait for|pending|postpon|\buntil\b': 'Waiting for infrastructure to be deleted'
    'remain|blocked|blocking|\bstill\b|dependents': 'Some resources are remaining'
    "\\bnot\\b|n't\\b|\\bno\\b|missing|without": 'Drain not completed yet'
    '\bskip|\bignor': 'Skipping reconciliation'
  # Many controllers report a wait as an error, in order to be called again.
  onlyWaits:
    '^(?:\w+: )?(?:a?waiting|still waiting|deleting)\b': 'waiting for the load balancer to be deleted'
  routine:
    'the object has been modified': 'the object has been modified; please apply your changes to the latest version and try again'
    '\b(?:no|without|0) (?:errors?|failures?)\b': 'completed without errors'
    'leader ?election|tls handshake error|client-side throttling': 'Waited for 1.1s due to client-side throttling, not priority and fairness'
    '^(?:\w+: )?(?:deletion in progress|pending deletion|pending|deleting|deleted|not ?ready)\.?$': 'Deleting'
    # The namespace controller reports this at each pass, for as long as objects are in their grace period.
    '^(?:[^:]+: )?(?:deletion of namespace \S+ failed|[^:]+, 1 remaining): unexpected items still remain in namespace: \S+ for gvr: [^:]+$': 'deletion of namespace shop failed: unexpected items still remain in namespace: shop for gvr: /v1, Resource=pods'
  stopping:
    'after stop sequence was engaged': 'error received after stop sequence was engaged: leader election lost'
  deleting:
    'delet|destroy|uninstall|finaliz|clean ?up|remov|terminat|detach|drain|deprovision|prun|tear ?down': 'UninstallFailed'
