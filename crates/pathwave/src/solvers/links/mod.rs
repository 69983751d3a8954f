//! The methods that differ where there are links.

mod by_walks;
mod search;
mod walker;

use super::labels::Labels;
use super::landmarks::Landmarks;
use by_walks::ByWalks;
use search::Search;

pub(super) const A_STAR: Search<true> = Search;
pub(super) const DIJKSTRA: Search<false> = Search;
pub(super) const LANDMARKS: ByWalks<Landmarks> = ByWalks(Landmarks);
pub(super) const LABELS: ByWalks<Labels> = ByWalks(Labels);
