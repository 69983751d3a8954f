use bytemuck::{Pod, Zeroable};

use crate::Point;

/// A vertex that can be the last on a path.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Last {
    /// Its number.
    pub vertex: u32,
    /// The cost of the leg from there.
    pub cost: u32,
    /// Where that leg ends.
    pub goal: Point,
}
