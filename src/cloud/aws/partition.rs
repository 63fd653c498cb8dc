//! AWS's partitions, each with its own accounts and hosts.

pub struct Partition {
    pub name: &'static str,
    pub suffix: &'static str,
    pub route53: &'static str,
    /// Where requests to Route 53 are signed for.
    pub global_region: &'static str,
}

static KNOWN: [Partition; 3] = [
    Partition {
        name: "aws",
        suffix: "amazonaws.com",
        route53: "route53.amazonaws.com",
        global_region: "us-east-1",
    },
    Partition {
        name: "aws-us-gov",
        suffix: "amazonaws.com",
        route53: "route53.us-gov.amazonaws.com",
        global_region: "us-gov-west-1",
    },
    Partition {
        name: "aws-cn",
        suffix: "amazonaws.com.cn",
        route53: "route53.amazonaws.com.cn",
        global_region: "cn-northwest-1",
    },
];

pub fn named(name: &str) -> Option<&'static Partition> {
    KNOWN.iter().find(|it| it.name == name)
}

/// An unknown one never falls back to the public cloud.
pub fn of(region: &str) -> Option<&'static Partition> {
    match region.split('-').collect::<Vec<_>>()[..] {
        ["us", "gov", _, _] => named("aws-us-gov"),
        ["cn", _, _] => named("aws-cn"),
        [area, _, _] if area.len() == 2 => named("aws"),
        _ => None,
    }
}

#[test]
fn a_region_belongs_to_one_partition_or_to_none_that_is_known() {
    let names = ["eu-west-1", "us-gov-east-1", "cn-north-1", "us-iso-east-1", "eusc-de-east-1"]
        .map(|it| of(it).map(|it| it.name));
    assert_eq!(names, [Some("aws"), Some("aws-us-gov"), Some("aws-cn"), None, None]);
}
