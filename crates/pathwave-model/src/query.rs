use bytemuck::{Pod, Zeroable};

use crate::Point;

/// A search from one cell to one other, as HPA* and jump point search take it.
///
/// If it has no route within its bound, its request is left without a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Query {
    /// Where it begins. The unit fits there.
    pub start: Point,
    /// Where it ends, which can be reached.
    pub goal: Point,
    /// The highest cost worth finding.
    pub bound: u32,
    /// Where its answer belongs.
    pub request_ix: u32,
}
