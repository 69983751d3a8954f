//! The runs of one row of a tile, and how they join those of the row above.

use crate::tiling::TILE_SIDE;
use crate::{Direction, Moves, Node};

/// One row of a tile, with a bit for each cell.
#[derive(Default)]
pub(super) struct Row {
    /// For each direction, the cells that can be entered from there.
    entries: [u32; 8],
    /// The cells with a two-way move to the west, and the other open ones, which begin a run.
    joined: u32,
    starts: u32,
    first_label: u16,
}

impl Row {
    /// Only `moves` are noted, which must include the straight ones.
    pub fn new(nodes: &[Node], moves: Moves, first_label: u16) -> Self {
        let (mut entries, mut open) = ([0; TILE_SIDE as usize], [0; TILE_SIDE as usize]);
        for ((entries, open), node) in entries.iter_mut().zip(&mut open).zip(nodes) {
            (*entries, *open) = (node.entries.0, u8::from(node.weight != 0));
        }
        let entries: [u32; 8] = std::array::from_fn(|bit| {
            if moves.0 >> bit & 1 == 0 { 0 } else { gather_bit(&entries, bit) }
        });
        let joined = entries[Direction::West as usize] & entries[Direction::East as usize] << 1;
        Self { entries, joined, starts: gather_bit(&open, 0) & !joined, first_label }
    }

    /// The columns of each run.
    pub fn runs(&self) -> impl Iterator<Item = std::ops::Range<usize>> {
        let length = |start: u32| 1 + (u64::from(self.joined) >> (start + 1)).trailing_ones();
        bits(self.starts).map(move |start| start as usize..(start + length(start)) as usize)
    }

    fn label_at(&self, x: u32) -> u16 {
        self.first_label + (self.starts << (31 - x)).count_ones() as u16 - 1
    }

    /// Joins the runs that a two-way move `toward` the row above connects.
    pub fn unite_with(&self, above: &Self, toward: Direction, parents: &mut [u16]) {
        let (dx, _) = toward.offset();
        let aligned = |cells: u32| (u64::from(cells) << 1 >> (1 + dx)) as u32;
        let links =
            self.entries[toward as usize] & aligned(above.entries[toward.opposite() as usize]);
        let repeats = links << 1 & self.joined & aligned(above.joined);
        for x in bits(links & !repeats) {
            unite(parents, self.label_at(x), above.label_at(x.wrapping_add_signed(dx)));
        }
    }
}

/// One bit of each byte, side by side. A multiplication gathers eight at a time.
fn gather_bit(bytes: &[u8; TILE_SIDE as usize], bit: usize) -> u32 {
    let eights: [[u8; 8]; 4] = bytemuck::cast(*bytes);
    let gather = |eight| {
        (u64::from_le_bytes(eight) >> bit & 0x0101_0101_0101_0101)
            .wrapping_mul(0x0102_0408_1020_4080)
            >> 56
    };
    u32::from_le_bytes(eights.map(|eight| gather(eight) as u8))
}

fn bits(mut rest: u32) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = (rest != 0).then(|| rest.trailing_zeros())?;
        rest &= rest - 1;
        Some(lowest)
    })
}

/// Joins two sets under the lesser of their roots.
pub(super) fn unite(parents: &mut [u16], a: u16, b: u16) {
    let mut root = |mut label: u16| {
        while parents[usize::from(label)] != label {
            let grandparent = parents[usize::from(parents[usize::from(label)])];
            parents[usize::from(label)] = grandparent;
            label = grandparent;
        }
        label
    };
    let (a, b) = (root(a), root(b));
    parents[usize::from(a.max(b))] = a.min(b);
}
