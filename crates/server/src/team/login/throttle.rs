//! A limit on wrong passwords, for each name and for each address.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

const WINDOW: Duration = Duration::from_secs(300);
const TRIES_FOR_NAME: u32 = 5;
/// A whole office may share one.
const TRIES_FOR_ADDRESS: u32 = 50;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Name(String),
    Address(IpAddr),
}

/// The tries so far, and when they are forgotten.
#[derive(Default)]
pub struct Throttle(Mutex<HashMap<Key, (u32, Instant)>>);

impl Throttle {
    /// Counts a try before it is checked, so that many at once gain nothing. It fails with the
    /// time to wait.
    pub fn admit(&self, name: &str, address: IpAddr, now: Instant) -> Result<(), Duration> {
        let mut tries = self.tries();
        tries.retain(|_, (_, until)| *until > now);
        let keys = keys(name, address);
        let used_up =
            keys.iter().filter_map(|(key, most)| tries.get(key).filter(|it| it.0 >= *most));
        if let Some(until) = used_up.map(|(_, until)| *until).max() {
            return Err(until - now);
        }
        for (key, _) in keys {
            tries.entry(key).or_insert((0, now + WINDOW)).0 += 1;
        }
        Ok(())
    }

    /// The password was right.
    pub fn forgive(&self, name: &str, address: IpAddr) {
        let ([(name, _), (address, _)], mut tries) = (keys(name, address), self.tries());
        tries.remove(&name);
        tries.entry(address).and_modify(|(count, _)| *count = count.saturating_sub(1));
    }

    fn tries(&self) -> MutexGuard<'_, HashMap<Key, (u32, Instant)>> {
        self.0.lock().expect("nothing panics under this lock")
    }
}

fn keys(name: &str, address: IpAddr) -> [(Key, u32); 2] {
    // One IPv6 client has a whole /64.
    let address = match address {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    };
    [(Key::Name(name.to_owned()), TRIES_FOR_NAME), (Key::Address(address), TRIES_FOR_ADDRESS)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_held_back_from_every_address_until_its_window_ends() {
        let (throttle, now) = (Throttle::default(), Instant::now());
        let admit = |host, at| throttle.admit("maria", [127, 0, 0, host].into(), at);
        assert!((1..=5).all(|host| admit(host, now).is_ok()));
        assert_eq!(admit(6, now), Err(WINDOW));
        assert_eq!(admit(6, now + WINDOW), Ok(()));
    }

    #[test]
    fn an_address_is_held_back_for_wrong_passwords_but_not_for_right_ones() {
        let (throttle, now, address) = (Throttle::default(), Instant::now(), [127, 0, 0, 1].into());
        for number in 0..TRIES_FOR_ADDRESS {
            assert!(throttle.admit("maria", address, now).is_ok());
            throttle.forgive("maria", address);
            assert!(throttle.admit(&number.to_string(), address, now).is_ok());
        }
        assert!(throttle.admit("another", address, now).is_err());
    }
}
