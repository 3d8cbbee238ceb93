//! Results that cost more to work out again than to keep.

use std::collections::HashMap;
use std::hash::Hash;

use parking_lot::Mutex;

/// The weight at which a memo is full, roughly in bytes of text.
pub const ROOM: usize = 512 << 10;
/// What an entry weighs before its content.
const LIGHTEST: usize = 128;

/// Starts over when it is full, so it suits only results that the same key always gives again.
#[derive(Debug)]
pub struct Memo<K, V>(Mutex<(HashMap<K, V>, usize)>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    /// `work` gives the result and its weight. Others do not wait for it.
    pub fn recall(&self, key: K, work: impl FnOnce() -> (V, usize)) -> V {
        if let Some(known) = self.0.lock().0.get(&key) {
            return known.clone();
        }
        let (value, weight) = work();
        let (known, load) = &mut *self.0.lock();
        if *load + weight > ROOM {
            known.clear();
            *load = 0;
        }
        if weight <= ROOM {
            *load += LIGHTEST + weight;
            known.insert(key, value.clone());
        }
        value
    }
}
