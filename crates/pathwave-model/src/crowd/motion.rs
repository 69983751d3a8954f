//! The end of a substep: overlaps are resolved, and agents move. `shaders/avoidance/separate.wgsl` and `finish.wgsl`
//! are the twins of this file.

use super::body::Body;
use super::fixed::{CELL, COARSE_SHIFT, UNIT_BITS, Xy, scrambled};
use super::grid::N_NEIGHBOURS;
use super::ground::{Ground, off_walls};
use crate::Moves;

/// The Jacobi iterations of a substep.
pub const N_ITERATIONS: u32 = 4;
/// No push takes an agent farther in a substep.
pub const MOST_MOVE: i32 = CELL * 3 / 8;

/// A neighbour that an agent may touch in this substep.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Contact {
    /// Its place among the sorted agents.
    pub place: u32,
    /// The coarse distance to keep between their centres.
    pub distance: u16,
    /// The agent's share in keeping it.
    pub share: u16,
}

/// What holds for one agent through the iterations of a substep.
#[derive(Clone, Copy, Debug, Default)]
pub struct Motion {
    pub(super) start: Xy,
    pub(super) radius: i32,
    pub(super) slot: u32,
    pub(super) open: Moves,
    pub(super) n_contacts: u8,
    pub(super) contacts: [Contact; N_NEIGHBOURS],
}

impl Motion {
    /// One iteration for an agent that would end at `end`, while the sorted agents would at `ends`.
    #[inline(always)]
    pub fn separate(&self, end: Xy, ends: &[Xy]) -> Xy {
        let (mut push, mut is_touching) = (Xy::ZERO, false);
        for contact in &self.contacts[..self.n_contacts.into()] {
            let (distance, share) = (i32::from(contact.distance), i32::from(contact.share));
            let away = ends[contact.place as usize].offset_to(end);
            if away.dot(away) < distance * distance {
                let depth = distance - away.length();
                let amount = ((depth * share) >> (UNIT_BITS - COARSE_SHIFT)).min(4 * CELL);
                let away = if away == Xy::ZERO { self.way_out() } else { away };
                push += away.direction(away.length()).scaled(amount);
                is_touching = true;
            }
        }
        if !is_touching {
            return end;
        }
        // Among six neighbours, any share above 2/3 would oscillate.
        let wanted = end - self.start + push.map(|it| it * 5 / 8);
        let wanted = wanted.limited((self.radius * 3 / 4).min(MOST_MOVE));
        off_walls(self.start, self.start + wanted, self.radius, self.open)
    }

    /// The direction in which it leaves a point that another is on too. Two may draw the same, but not at every point.
    #[inline(always)]
    fn way_out(&self) -> Xy {
        let bits = scrambled(scrambled(self.slot) ^ (self.start.x + self.start.y) as u32) as i32;
        Xy { x: bits, y: bits >> 8 }.map(|it| (it & 255) * 2 - 255)
    }
}

impl Body {
    /// Moves it to `end`, unless a wall hides that from where its step has begun. So the straight line from
    /// one step's position to the next is clear at any speed.
    #[inline(always)]
    pub fn finish(&mut self, ground: Ground<'_>, origin: Xy, end: Xy) {
        let is_clear = origin == self.position || ground.look(origin, end).is_some();
        let end = if is_clear { end } else { self.position };
        self.velocity = (end - self.position).map(|it| it.clamp(-MOST_MOVE, MOST_MOVE));
        self.position = end;
    }
}
