//! What controllers say when a cleanup fails. Most of it is made up anew for each world.

/// Any manual would call this one a denied permission.
pub const COMMON_DENIAL: &str = "operation error EC2: TerminateInstances, https response error \
    StatusCode: 403, RequestID: 7c1e, api error UnauthorizedOperation: You are not authorized to perform this operation.";

const PASSING: [&str; 8] = [
    "api error InvalidDBSubnetGroupStateFault: Cannot delete the subnet group 'NAME' because at least one database instance: orders is still using it.",
    "api error RequestLimitExceeded: Request limit exceeded.",
    "Delete \"https://cloud.example/NAME\": dial tcp 192.0.2.7:443: i/o timeout",
    "Delete \"https://cloud.example/NAME\": dial tcp 192.0.2.7:443: connect: connection refused",
    "deleting \"NAME\": context deadline exceeded",
    "deleting \"NAME\": unexpected EOF",
    "api error DependencyViolation: resource NAME has a dependent object",
    "The service is busy with 'NAME'. Please try again later",
];

const LASTING: [&str; 4] = [
    "api error InvalidClientTokenId: The security token included in the request is invalid.",
    "api error AccessDenied: User: arn:aws:sts::1:assumed-role/NAME is not authorized to perform: s3:DeleteBucket",
    "cannot get credentials: secrets \"NAME\" not found",
    "api error BucketNotEmpty: The bucket you tried to delete is not empty",
];

/// People give their resources names that read as errors.
const NAMES: [&str; 6] = [
    "orders-db",
    "access-denied-logs",
    "session-timeout-1h",
    "team/AccessDenied",
    "deletion protection drill",
    "permission denied alerts",
];

/// The same words serve for errors that pass and for those that last, so they tell neither.
fn invented(random: &mut fastrand::Rng) -> String {
    let mut one_of = |words: &[&'static str]| words[random.usize(..words.len())];
    format!(
        "{} \"NAME\": {}{}: the {} {}",
        one_of(&["failed to delete", "cannot remove", "error releasing", "teardown of"]),
        one_of(&["Ledger", "Quorum", "Snapshot", "Tenant", "Fence", "Replica"]),
        one_of(&["Conflict", "Fault", "Mismatch", "Rejected", "Frozen", "Pending"]),
        one_of(&["region", "backend", "account", "scheduler", "primary"]),
        one_of(&["refuses it", "is rebalancing", "holds a lease on it", "is read-only", "said no"]),
    )
}

fn message(random: &mut fastrand::Rng, real: &[&str], is_invented: bool) -> String {
    let text = if is_invented { invented(random) } else { real[random.usize(..real.len())].into() };
    // Only a quoted name can have spaces.
    let names = if text.contains("\"NAME\"") || text.contains("'NAME'") { 6 } else { 4 };
    text.replace("NAME", NAMES[random.usize(..names)])
}

pub fn passing(random: &mut fastrand::Rng, is_invented: bool) -> String {
    message(random, &PASSING, is_invented)
}

pub fn lasting(random: &mut fastrand::Rng, is_invented: bool) -> String {
    message(random, &LASTING, is_invented)
}
