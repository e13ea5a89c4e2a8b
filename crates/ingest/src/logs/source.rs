//! Where an event came from, and sets of addresses.

use std::fmt;
use std::net::{IpAddr, Ipv6Addr};
use std::path::Path;

use ipnet::IpNet;
use serde::{Deserialize, Serialize};

use crate::{Lines, quoted};

/// An IPv4 address, or an IPv6 /64: one customer can use every address in it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Source(IpAddr);

impl Source {
    /// The source of an address as logs spell it.
    pub fn parse(text: &[u8]) -> Option<Self> {
        address(text).map(Self::from)
    }

    /// Its first address.
    pub fn address(self) -> IpAddr {
        self.0
    }

    fn network(self) -> IpNet {
        IpNet::new_assert(self.0, if self.0.is_ipv4() { 32 } else { 64 })
    }
}

pub(super) fn address(text: &[u8]) -> Option<IpAddr> {
    let without_zone = &text[..memchr::memchr(b'%', text).unwrap_or(text.len())];
    let address: IpAddr = std::str::from_utf8(without_zone).ok()?.parse().ok()?;
    Some(address.to_canonical())
}

impl From<IpAddr> for Source {
    fn from(address: IpAddr) -> Self {
        Self(match address.to_canonical() {
            IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
            address => address,
        })
    }
}

impl fmt::Display for Source {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_ipv4() { self.0.fmt(out) } else { self.network().fmt(out) }
    }
}

impl From<Source> for String {
    fn from(source: Source) -> Self {
        source.to_string()
    }
}

impl TryFrom<String> for Source {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::parse(text.trim_end_matches("/64").as_bytes()).ok_or("not an address")
    }
}

/// A set of addresses and networks.
#[derive(Debug, Clone, Default)]
pub struct Networks(Vec<IpNet>);

impl Networks {
    /// Reads a file of them, in which `#` starts a comment.
    pub fn read(path: &Path) -> crate::Result<Self> {
        let mut lines = Lines::open(path)?.with_mac_endings();
        let mut all = Vec::new();
        while let Some(line) = lines.next_line()? {
            let line = String::from_utf8_lossy(line);
            let listed = line.split('#').next().unwrap_or_default().parse::<Self>();
            all.extend(listed.map_err(|why| lines.error(why))?.0);
        }
        Ok(Self(all))
    }

    /// Whether it holds `address`.
    pub fn contains(&self, address: IpAddr) -> bool {
        self.0.iter().any(|network| network.contains(&address))
    }

    /// Whether it holds any address of `source`.
    pub fn overlaps(&self, source: Source) -> bool {
        let source = source.network();
        self.0.iter().any(|network| network.contains(&source) || source.contains(network))
    }
}

impl std::str::FromStr for Networks {
    type Err = String;

    fn from_str(list: &str) -> Result<Self, String> {
        let network = |word: &str| {
            let network = word.parse().ok().or_else(|| address(word.as_bytes()).map(IpNet::from));
            network.ok_or_else(|| {
                format!("{} is not an address, or a network like 192.0.2.0/24", quoted(word))
            })
        };
        let words = list.split(|c: char| c.is_whitespace() || ",;\"".contains(c));
        words.filter(|word| !word.is_empty()).map(network).collect::<Result<_, _>>().map(Self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn source(text: &str) -> Source {
        Source::parse(text.as_bytes()).unwrap()
    }

    #[test]
    fn ipv6_counts_by_its_64_and_mapped_ipv4_as_itself() {
        assert_eq!(source("2001:db8:0:1:a::b%eth0").to_string(), "2001:db8:0:1::/64");
        assert_eq!(source("::ffff:192.0.2.1").to_string(), "192.0.2.1");
    }

    #[test]
    fn one_listed_address_covers_its_whole_64() {
        let listed: Networks = "192.0.2.0/25, 2001:db8::7".parse().unwrap();
        let covered = ["192.0.2.127", "192.0.2.128", "2001:db8::8", "2001:db8:0:1::7"];
        assert_eq!(covered.map(|text| listed.overlaps(source(text))), [true, false, true, false]);
        assert!("192.0.2.0/33".parse::<Networks>().is_err());
    }
}
