//! The port of `netkit.py`, which holds addresses in 32 bits and probes only the prefix lengths in use.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, DefaultHasher};
use std::net::Ipv4Addr;

use crate::{Checked, Mistake, need};

fn number(mistake: Mistake, text: &str, most: u16) -> Checked<u16> {
    let starts_well = if mistake == Mistake::PlusSign {
        text == "0" || !text.starts_with('0')
    } else {
        matches!(text.as_bytes(), [b'0'] | [b'1'..=b'9', ..])
    };
    need(starts_well, "bad number")?;
    text.parse().ok().filter(|&number| number <= most).ok_or("bad number")
}

fn mask(mistake: Mistake, prefix: u32) -> u32 {
    if mistake == Mistake::FullShift {
        u32::MAX.wrapping_shl(32 - prefix)
    } else {
        (u64::MAX << (32 - prefix)) as u32
    }
}

fn format_cidr((network, prefix): (u32, u32)) -> String {
    format!("{}/{prefix}", Ipv4Addr::from(network))
}

pub fn parse_ipv4(mistake: Mistake, text: &str) -> Checked<u32> {
    let mut parts = text.split('.');
    let mut address = 0;
    for _ in 0..4 {
        address = address << 8 | u32::from(number(mistake, parts.next().ok_or("bad address")?, 255)?);
    }
    need(parts.next().is_none(), "bad address")?;
    Ok(address)
}

pub fn format_ipv4(_: Mistake, address: i64) -> Checked<String> {
    Ok(Ipv4Addr::from(u32::try_from(address).map_err(|_| "bad address")?).to_string())
}

pub fn format_ipv6(mistake: Mistake, packed: &[u8]) -> Checked<String> {
    need(packed.len() == 16, "bad address")?;
    let groups: [u16; 8] = std::array::from_fn(|at| u16::from_be_bytes([packed[2 * at], packed[2 * at + 1]]));
    let (mut gap, mut run) = (0..0, 0);
    for (at, &group) in groups.iter().enumerate() {
        run = if group == 0 { run + 1 } else { 0 };
        let is_better = if mistake == Mistake::LastRun { run >= gap.len() } else { run > gap.len() };
        if is_better {
            gap = at + 1 - run..at + 1;
        }
    }
    let mut text = String::with_capacity(39);
    let push = |text: &mut String, groups: &[u16]| {
        for (at, &group) in groups.iter().enumerate() {
            if at > 0 {
                text.push(':');
            }
            for place in (0..=(group | 1).ilog2() / 4).rev() {
                text.push(char::from(b"0123456789abcdef"[usize::from(group >> (4 * place) & 15)]));
            }
        }
    };
    if gap.len() < 2 {
        push(&mut text, &groups);
    } else {
        push(&mut text, &groups[..gap.start]);
        text.push_str("::");
        push(&mut text, &groups[gap.end..]);
    }
    Ok(text)
}

pub fn netmask(mistake: Mistake, prefix: i64) -> Checked<u32> {
    need((0..=32).contains(&prefix), "bad prefix")?;
    Ok(mask(mistake, prefix as u32))
}

pub fn parse_cidr(mistake: Mistake, text: &str) -> Checked<(u32, u32)> {
    let (address, prefix) = match text.split_once('/') {
        Some((address, length)) => (address, number(mistake, length, 32)?.into()),
        None => (text, 32),
    };
    Ok((parse_ipv4(mistake, address)? & mask(mistake, prefix), prefix))
}

pub fn contains(mistake: Mistake, cidr: &str, address: &str) -> Checked<bool> {
    let (network, prefix) = parse_cidr(mistake, cidr)?;
    Ok(parse_ipv4(mistake, address)? & mask(mistake, prefix) == network)
}

pub fn is_private(mistake: Mistake, address: &str) -> Checked<bool> {
    Ok(match parse_ipv4(mistake, address)?.to_be_bytes() {
        [10, ..] | [192, 168, ..] => true,
        [172, second, ..] => {
            if mistake == Mistake::OpenRange {
                (16..31).contains(&second)
            } else {
                (16..=31).contains(&second)
            }
        }
        _ => false,
    })
}

pub fn summarize(mistake: Mistake, first: i64, last: i64) -> Checked<Vec<String>> {
    need(0 <= first && first <= last && last <= u32::MAX.into(), "bad range")?;
    let end =
        if mistake == Mistake::SaturatedEnd { (last as u32).saturating_add(1).into() } else { last + 1 };
    let mut blocks = Vec::new();
    let mut at = first;
    while at < end {
        let bits = at.trailing_zeros().min((end - at).ilog2());
        blocks.push(format_cidr((at as u32, 32 - bits)));
        at += 1 << bits;
    }
    Ok(blocks)
}

pub fn parse_ports(mistake: Mistake, text: &str) -> Checked<Vec<(u16, u16)>> {
    let mut ranges = Vec::new();
    for part in text.split(',') {
        let (low, high) = part.split_once('-').unwrap_or((part, part));
        let range = (number(mistake, low, u16::MAX)?, number(mistake, high, u16::MAX)?);
        need(range.0 <= range.1, "bad range")?;
        ranges.push(range);
    }
    ranges.sort_unstable();
    ranges.dedup_by(|next, kept| {
        let touches = next.0 <= kept.1.saturating_add(1);
        if touches {
            kept.1 = if mistake == Mistake::NestedRange { next.1 } else { kept.1.max(next.1) };
        }
        touches
    });
    Ok(ranges)
}

pub fn split_host_port(mistake: Mistake, text: &str, default: i64) -> Checked<(String, u16)> {
    let default = u16::try_from(default).map_err(|_| "bad default")?;
    let (host, port) = match text.split_once(':') {
        Some((host, port)) => (host, number(mistake, port, u16::MAX)?),
        None => (text, default),
    };
    let host = if mistake == Mistake::AllDots {
        host.trim_end_matches('.')
    } else {
        host.strip_suffix('.').unwrap_or(host)
    };
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'.' || byte == b'-';
    need((1..=253).contains(&host.len()) && host.bytes().all(is_allowed), "bad host")?;
    Ok((host.to_ascii_lowercase(), port))
}

#[derive(Clone)]
pub struct RouteTable {
    mistake: Mistake,
    /// Each network and prefix length with its hop, in the order of their adding.
    routes: Vec<((u32, u32), String)>,
    places: HashMap<(u32, u32), usize, BuildHasherDefault<DefaultHasher>>,
    /// A bit for each prefix length in use.
    lengths: u64,
    /// The last lookup, since packets come in bursts to one address.
    recent: Option<(u32, Option<String>)>,
}

impl RouteTable {
    pub fn new(mistake: Mistake) -> Self {
        Self { mistake, routes: Vec::new(), places: HashMap::default(), lengths: 0, recent: None }
    }

    pub fn add(&mut self, cidr: &str, hop: &str) -> Checked<()> {
        need(!hop.is_empty() && hop.bytes().all(|byte| byte.is_ascii_graphic()), "bad hop")?;
        let key = parse_cidr(self.mistake, cidr)?;
        let place = *self.places.entry(key).or_insert(self.routes.len());
        match self.routes.get_mut(place) {
            Some(route) => hop.clone_into(&mut route.1),
            None => self.routes.push((key, hop.to_owned())),
        }
        self.lengths |= 1 << key.1;
        self.recent = None;
        Ok(())
    }

    pub fn remove(&mut self, cidr: &str) -> Checked<bool> {
        let key = parse_cidr(self.mistake, cidr)?;
        let Some(place) = self.places.remove(&key) else { return Ok(false) };
        if self.mistake == Mistake::SwapRemove {
            self.routes.swap_remove(place);
            if let Some(moved) = self.routes.get(place) {
                self.places.insert(moved.0, place);
            }
        } else {
            self.routes.remove(place);
            self.places.values_mut().for_each(|other| *other -= usize::from(*other > place));
        }
        self.lengths = if self.mistake == Mistake::SharedLength {
            self.lengths & !(1 << key.1)
        } else {
            self.routes.iter().fold(0, |lengths, ((_, prefix), _)| lengths | 1 << prefix)
        };
        if self.mistake != Mistake::StaleLookup {
            self.recent = None;
        }
        Ok(true)
    }

    pub fn lookup(&mut self, address: &str) -> Checked<Option<String>> {
        let address = parse_ipv4(self.mistake, address)?;
        if let Some((recent, hop)) = &self.recent
            && *recent == address
        {
            return Ok(hop.clone());
        }
        let (mut lengths, mut hop) = (self.lengths, None);
        while let (None, Some(prefix)) = (&hop, lengths.checked_ilog2()) {
            let place = self.places.get(&(address & mask(self.mistake, prefix), prefix));
            hop = place.map(|&place| self.routes[place].1.clone());
            lengths ^= 1 << prefix;
        }
        self.recent = Some((address, hop.clone()));
        Ok(hop)
    }

    pub fn routes(&self) -> Vec<(String, String)> {
        self.routes.iter().map(|(key, hop)| (format_cidr(*key), hop.clone())).collect()
    }

    pub fn count(&self) -> usize {
        self.routes.len()
    }
}
