//! The labels, as they are stored.

use std::sync::Arc;

use bytemuck::Pod;
use pathwave_model::labels::Hierarchy;

/// The entries that a query takes at once. It may read this far past the end of a label.
pub(super) const WINDOW: usize = 32;

/// A tie-break as it is stored: on a layer a byte holds it, as it counts no arcs.
pub trait Tie: Pod + Eq + Into<u32> + Send + Sync {
    /// The low bits of `tie`.
    fn narrow(tie: u32) -> Self;
}

impl Tie for u8 {
    #[inline(always)]
    fn narrow(tie: u32) -> Self {
        tie as u8
    }
}

impl Tie for u32 {
    #[inline(always)]
    fn narrow(tie: u32) -> Self {
        tie
    }
}

/// The labels of all vertices, for one way between them and their hubs.
#[derive(Debug)]
pub(super) struct Half<T> {
    pub costs: Arc<Vec<u32>>,
    pub ties: Vec<T>,
}

/// The labels of a layer or a graph.
#[derive(Debug)]
pub struct Labels<T> {
    pub(super) hierarchy: Arc<Hierarchy>,
    pub(super) to_hubs: Half<T>,
    pub(super) from_hubs: Half<T>,
}

impl<T> Labels<T> {
    /// Their size, without the hierarchy.
    pub fn n_bytes(&self) -> u64 {
        self.hierarchy.label_bytes()
    }
}
