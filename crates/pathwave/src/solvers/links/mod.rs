//! The methods that differ where there are links.

mod by_walks;
mod search;
mod walker;

use super::labels::Labels;
use super::landmarks::{Landmarks, MANY};
use by_walks::ByWalks;
use search::Search;

pub(super) const A_STAR: Search<true> = Search;
pub(super) const DIJKSTRA: Search<false> = Search;
pub(super) const LANDMARKS: ByWalks<Landmarks<true>> = ByWalks(MANY);
pub(super) const LABELS: ByWalks<Labels> = ByWalks(Labels);
