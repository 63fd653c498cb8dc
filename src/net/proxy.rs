//! The proxy that the environment names for a server, by the rules of Go and Kubernetes that kubectl follows.
//!
//! kube and reqwest each read `NO_PROXY` in a way of their own, so neither is asked.

use std::net::IpAddr;

use http::Uri;
use ipnet::IpNet;
use reqwest::Url;

/// `variable` reads the environment. Like kubectl, this passes over whatever is malformed.
pub fn for_server(server: &Uri, variable: impl Fn(&str) -> Option<String>) -> Option<Uri> {
    let setting = |name: &str| {
        let set = |name: &str| variable(name).filter(|value| !value.is_empty());
        set(name).or_else(|| set(&name.to_lowercase()))
    };
    let (name, usual_port) = match server.scheme_str()? {
        "https" => ("HTTPS_PROXY", 443),
        _ => ("HTTP_PROXY", 80),
    };
    let host = server.host()?.trim_matches(['[', ']']);
    let port = server.port_u16().unwrap_or(usual_port).to_string();
    let is_exempt = |entry: &str| {
        let tidy = entry.trim().to_lowercase();
        // Kubernetes first tries each entry as a network. It allows leading zeros, but no spaces.
        covers(entry, host, padded_address)
            || covers(&tidy, host, address)
            || names(&tidy, host, &port)
    };
    if host == "localhost"
        || address(host).is_some_and(|ip| ip.to_canonical().is_loopback())
        || setting("NO_PROXY").is_some_and(|list| list.split(',').any(is_exempt))
    {
        return None;
    }
    let proxy = setting(name)?;
    let proxy = if proxy.contains("://") { proxy } else { format!("http://{proxy}") };
    Url::parse(&proxy).ok()?.as_str().parse().ok()
}

fn address(text: &str) -> Option<IpAddr> {
    text.parse().ok()
}

fn padded_address(text: &str) -> Option<IpAddr> {
    let octets: Option<Vec<u8>> = text.split('.').map(decimal).collect();
    address(text).or_else(|| Some(<[u8; 4]>::try_from(octets?).ok()?.into()))
}

fn decimal(text: &str) -> Option<u8> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}

/// Whether the entry is a network that has the host in it. A name is never resolved for this.
fn covers(entry: &str, host: &str, parse: fn(&str) -> Option<IpAddr>) -> bool {
    let contains = || {
        let (base, length) = entry.split_once('/')?;
        let network = IpNet::new(parse(base)?, decimal(length)?).ok()?.trunc();
        // An IPv4 address that is written as IPv6 counts as IPv4, and so does such a network.
        let base = network.addr().to_canonical();
        let length = network.prefix_len() - if base == network.addr() { 0 } else { 96 };
        Some(IpNet::new(base, length).ok()?.contains(&parse(host)?.to_canonical()))
    };
    contains().unwrap_or(false)
}

/// Whether the entry is `*`, the host's address or a domain that it is in, with no port or the right one.
fn names(entry: &str, host: &str, port: &str) -> bool {
    let bracketed = entry.strip_prefix('[').and_then(|rest| rest.split_once("]:"));
    let plain = || entry.split_once(':').filter(|(_, port)| !port.contains(':'));
    let (name, its_port) = bracketed.or_else(plain).unwrap_or((entry, ""));
    let is_the_host = match address(host) {
        Some(ip) => address(name).is_some_and(|named| named.to_canonical() == ip.to_canonical()),
        None => !name.is_empty() && is_in_domain(&host.to_lowercase(), name),
    };
    entry == "*" || is_the_host && ["", port].contains(&its_port)
}

/// A domain that starts with `.` or `*.` stands for its subdomains alone.
fn is_in_domain(host: &str, domain: &str) -> bool {
    let below = domain.strip_prefix("*.").or_else(|| domain.strip_prefix('.'));
    let name = below.unwrap_or(domain);
    let encoded = || Some(Url::parse(&format!("http://{name}")).ok()?.host_str()?.to_owned());
    let name = (!name.is_ascii()).then(encoded).flatten().unwrap_or_else(|| name.to_owned());
    host.ends_with(&format!(".{name}")) || below.is_none() && host == name
}

#[cfg(test)]
mod tests {
    use super::for_server;

    fn proxy(server: &str, variables: &[(&str, &str)]) -> Option<String> {
        let variable = |name: &str| {
            variables.iter().find(|(key, _)| *key == name).map(|(_, value)| (*value).to_owned())
        };
        for_server(&server.parse().unwrap(), variable).map(|proxy| proxy.to_string())
    }

    #[test]
    fn no_proxy_means_what_it_means_to_kubectl() {
        let cases: [(&str, &[&str], &[&str]); 8] = [
            (
                "api.corp.test:6443",
                &[
                    "*",
                    "localhost,*",
                    " * ",
                    "corp.test",
                    ".corp.test",
                    "*.corp.test",
                    "test",
                    "API.Corp.test",
                    "corp.test:6443",
                    "corp.test:",
                    "a,,corp.test,",
                    "<local>, corp.test ",
                    ":80,10.0.0.0/99,corp.test",
                ],
                &[
                    "",
                    ",",
                    "<local>",
                    "orp.test",
                    "*corp.test",
                    ".api.corp.test",
                    "api.*",
                    "corp.test:443",
                    "*:6443",
                    ":6443",
                    "corp.test.",
                    ".",
                    "a corp.test",
                    "a;corp.test",
                    "https://api.corp.test",
                    "0.0.0.0/0",
                ],
            ),
            ("API.corp.test", &["api.corp.test:443"], &["api.corp.test:80"]),
            ("api.xn--bcher-kva.test", &["bücher.test", ".BÜCHER.test"], &["bucher.test"]),
            (
                "192.0.2.7:6443",
                &[
                    "*",
                    "192.0.2.7",
                    "192.0.2.7:6443",
                    "192.0.2.0/24",
                    "a, 192.0.2.99/24",
                    "192.000.002.000/24",
                    "::ffff:192.0.2.7",
                    "::ffff:192.0.2.0/120",
                ],
                &[
                    "192.0.2.7:443",
                    "192.0.3.0/24",
                    "192.0.2.0/33",
                    "192.0.2.0/24:6443",
                    "2.7",
                    "192.0.2.*",
                    "192.0.2.007",
                    "a, 192.000.002.000/24",
                    "::/0",
                ],
            ),
            (
                "[2001:db8::7]:6443",
                &["2001:DB8:0::7", "[2001:db8::7]:6443", "2001:db8::/32"],
                &["[2001:db8::7]", "[2001:db8::7]:443", "2001:db9::/32", "0.0.0.0/0"],
            ),
            ("localhost:6443", &["", ",", "<local>"], &[]),
            ("127.8.0.1", &[""], &[]),
            ("[::ffff:127.0.0.1]", &[""], &[]),
        ];
        for (server, direct, proxied) in cases {
            for list in direct.iter().chain(proxied) {
                let variables = [("HTTPS_PROXY", "http://proxy.test:3128"), ("NO_PROXY", list)];
                let chosen = proxy(&format!("https://{server}"), &variables);
                assert_eq!(chosen.is_none(), direct.contains(list), "{server} with {list:?}");
            }
        }
    }

    #[test]
    fn the_variable_is_chosen_by_scheme_and_then_by_case() {
        let (secure, plain) = ("https://api.test", "http://api.test");
        let cases: [(_, &[_], _); 8] = [
            (
                secure,
                &[("HTTPS_PROXY", "a.test:1"), ("https_proxy", "b.test")],
                Some("http://a.test:1/"),
            ),
            (
                secure,
                &[("HTTPS_PROXY", ""), ("https_proxy", "socks5://b.test:1")],
                Some("socks5://b.test:1/"),
            ),
            (secure, &[("HTTP_PROXY", "a.test"), ("ALL_PROXY", "a.test")], None),
            (plain, &[("HTTPS_PROXY", "a.test")], None),
            (plain, &[("http_proxy", "ann:x@a.test:1")], Some("http://ann:x@a.test:1/")),
            (secure, &[("HTTPS_PROXY", "not a proxy")], None),
            (secure, &[("HTTPS_PROXY", "a.test"), ("NO_PROXY", ""), ("no_proxy", "*")], None),
            (
                secure,
                &[("HTTPS_PROXY", "a.test"), ("NO_PROXY", "b"), ("no_proxy", "*")],
                Some("http://a.test/"),
            ),
        ];
        for (server, variables, expected) in cases {
            assert_eq!(proxy(server, variables).as_deref(), expected, "{variables:?}");
        }
    }
}
