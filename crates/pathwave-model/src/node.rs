use crate::Moves;

/// All that a search needs to know of a cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Node {
    /// The neighbours from which the unit can step in. Searches run backwards, along these.
    pub entries: Moves,
    /// The unit's weight here, or 0 where it does not fit. Of a wide weight, the top byte.
    pub weight: u8,
}
