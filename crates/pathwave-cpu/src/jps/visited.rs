//! The jump points that a search has reached, in a hash table that grows with them.

use pathwave_model::Point;

const FIRST_SLOTS: usize = 1 << 10;

/// The best arrival at a jump point. The least `key` is the cheapest, and then the tie rule's.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Visit {
    point: Point,
    /// The search that it belongs to.
    stamp: u32,
    pub key: u64,
}

#[derive(Debug)]
pub(super) struct Visited {
    slots: Vec<Visit>,
    stamp: u32,
    len: usize,
}

impl Default for Visited {
    fn default() -> Self {
        Self { slots: vec![Visit::default(); FIRST_SLOTS], stamp: 0, len: 0 }
    }
}

impl Visited {
    pub fn clear(&mut self) {
        if self.stamp == u32::MAX {
            *self = Self::default();
        }
        (self.stamp, self.len) = (self.stamp + 1, 0);
    }

    /// The best key of `point`, which is the greatest number if there is none yet.
    #[inline]
    pub fn key_mut(&mut self, point: Point) -> &mut u64 {
        let mut ix = self.find(point);
        if self.slots[ix].stamp != self.stamp {
            self.len += 1;
            if 4 * self.len > self.slots.len() {
                self.grow();
                ix = self.find(point);
            }
            self.slots[ix] = Visit { point, stamp: self.stamp, key: u64::MAX };
        }
        &mut self.slots[ix].key
    }

    #[inline]
    pub fn get(&self, point: Point) -> Option<u64> {
        let visit = self.slots[self.find(point)];
        (visit.stamp == self.stamp).then_some(visit.key)
    }

    #[inline]
    fn find(&self, point: Point) -> usize {
        let mask = self.slots.len() - 1;
        let bits = u64::from(point.y() << 16 | point.x());
        let mut ix = (bits.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 36) as usize & mask;
        while self.slots[ix].stamp == self.stamp && self.slots[ix].point != point {
            ix = (ix + 1) & mask;
        }
        ix
    }

    #[cold]
    fn grow(&mut self) {
        let (larger, stamp) = (vec![Visit::default(); 2 * self.slots.len()], self.stamp);
        for visit in std::mem::replace(&mut self.slots, larger)
            .into_iter()
            .filter(|visit| visit.stamp == stamp)
        {
            let ix = self.find(visit.point);
            self.slots[ix] = visit;
        }
    }
}
