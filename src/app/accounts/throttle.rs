//! Slows guessing down. Each thing that is counted has some free tries, which come back one at a time.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::app::{AppError, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Counted {
    /// Stricter than `Name`, so that one stranger alone can never use up a name's tries.
    NameAt(blake3::Hash, IpAddr),
    Name(blake3::Hash),
    Address(IpAddr),
    /// A browser in which this user has signed in before. Strangers' tries do not count against it.
    KnownBrowser(i32),
    /// A user who is signed in and confirms their password.
    Confirmation(i32),
    ResetsFrom(IpAddr),
    ResetsFor(i32),
}

impl Counted {
    /// How many tries are free, and how long one takes to come back.
    fn allowance(self) -> (u32, Duration) {
        let (tries, seconds) = match self {
            Self::NameAt(..) | Self::KnownBrowser(_) | Self::Confirmation(_) => (5, 60),
            Self::Name(_) => (20, 30),
            Self::Address(_) => (50, 5),
            Self::ResetsFrom(_) => (20, 60),
            Self::ResetsFor(_) => (3, 600),
        };
        (tries, Duration::from_secs(seconds))
    }
}

/// One IPv6 customer has a whole /64.
pub fn network_of(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V4(_) => address,
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
    }
}

/// For each thing, when it will have all its tries back.
#[derive(Default)]
pub struct Throttle(Mutex<HashMap<Counted, Instant>>);

impl Throttle {
    /// Takes a try from each, or from none. It is taken before the check, so that parallel guesses count too.
    pub fn take(&self, counted: &[Counted], now: Instant) -> Result<()> {
        let mut rested = self.0.lock();
        let wait = |one: &Counted| {
            let (tries, refill) = one.allowance();
            Some(rested.get(one)?.saturating_duration_since(now).saturating_sub(refill * (tries - 1)))
        };
        if let Some(wait) = counted.iter().filter_map(wait).max().filter(|wait| !wait.is_zero()) {
            return Err(AppError::Throttled { seconds: wait.as_secs() + 1 });
        }
        if rested.len() == rested.capacity() {
            rested.retain(|_, at| *at > now);
        }
        for one in counted {
            let at = rested.entry(*one).or_insert(now);
            *at = now.max(*at) + one.allowance().1;
        }
        Ok(())
    }

    /// A try that was right costs nothing.
    pub fn give_back(&self, counted: &[Counted]) {
        let mut rested = self.0.lock();
        for one in counted {
            rested.entry(*one).and_modify(|at| *at = at.checked_sub(one.allowance().1).unwrap_or(*at));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_stranger_who_never_stops_gets_a_guess_a_minute_and_locks_nobody_out() {
        let (throttle, began, name) = (Throttle::default(), Instant::now(), blake3::hash(b"ana"));
        let from = |last: u8| {
            let address = IpAddr::from([192, 0, 2, last]);
            [Counted::NameAt(name, address), Counted::Name(name), Counted::Address(address)]
        };
        let mut guesses = 0;
        for second in 0..3600 {
            let now = began + Duration::from_secs(second);
            guesses += usize::from(throttle.take(&from(1), now).is_ok());
            throttle.take(&from(2), now).unwrap();
            throttle.give_back(&from(2));
        }
        assert_eq!(guesses, 5 + 59);
    }

    #[test]
    fn addresses_of_one_ipv6_network_count_together() {
        let network = |text: &str| network_of(text.parse().unwrap());
        assert_eq!(network("2001:db8:0:1::1"), network("2001:db8:0:1:ffff::2"));
        assert_ne!(network("2001:db8:0:1::1"), network("2001:db8:0:2::1"));
    }
}
