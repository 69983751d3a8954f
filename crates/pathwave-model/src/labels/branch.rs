use bytemuck::{Pod, Zeroable};

/// A node of the binary tree of regions, numbered in order as if the tree were 32 levels deep and full.
///
/// Its bits are the turns from the root, then a one, then zeroes. So a subtree is a range of numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Branch(pub(super) u32);

impl Branch {
    /// The whole network.
    pub const ROOT: Self = Self(1 << 31);

    /// The number of its ancestors.
    #[inline]
    pub fn depth(self) -> u32 {
        31 - self.height()
    }

    /// The number of levels that there is room for below it.
    #[inline]
    pub fn height(self) -> u32 {
        self.0.trailing_zeros()
    }

    /// Its two halves.
    pub fn children(self) -> [Self; 2] {
        let step = (1 << self.height()) / 2;
        [Self(self.0 - step), Self(self.0 + step)]
    }

    /// The lowest common ancestor.
    #[inline]
    pub fn common(self, other: Self) -> Self {
        // It is the number between the two that ends in the most zeroes.
        let (low, high) = (self.0.min(other.0), self.0.max(other.0));
        Self(high & u32::MAX << ((low - 1) ^ high).ilog2())
    }
}
