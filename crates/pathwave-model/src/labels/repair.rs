//! A hierarchy that follows edits.
//!
//! Its separators are mended where they lie, which leaves them a little worse each time. So now and
//! then the network is cut afresh in the background, and the next repair goes on from those cuts.

use std::sync::{Arc, OnceLock};

use super::ageing::{Ageing, Cuts};
use super::dissection::dissect;
use super::hierarchy::Hierarchy;
use super::network::Network;
use super::separators::carry_over;
use crate::Threads;

impl Hierarchy {
    /// The hierarchy of `network`, which is that of a later version of the same space.
    pub fn repaired(&self, network: Arc<Network>, threads: &Threads) -> Self {
        // New weights leave the cuts of a graph as good as they were, and each label where it was.
        if network.corners.is_none() && network.exits.has_links_of(&self.network.exits) {
            return self.reweighted(network);
        }
        let branches = || Vec::from_iter(self.vertices.iter().map(|it| it.branch));
        let fresh = self.ageing.fresh_cuts.as_deref().and_then(OnceLock::get);
        let (mut new, n_changes) = threads.install(|| {
            let (branches, n_changes) = match fresh {
                Some(cuts) => carry_over(&cuts.network, &cuts.branches, &network),
                None => carry_over(&self.network, &branches(), &network),
            };
            (Self::new(network, &branches), n_changes)
        });
        let (mut ageing, last) =
            if fresh.is_some() { (Ageing::default(), &new) } else { (self.ageing.clone(), self) };
        ageing.add_repair(n_changes);
        ageing.first_length.get_or_insert(last.mean_length());
        if ageing.are_cuts_due(new.vertices.len(), new.mean_length()) {
            let (place, network) =
                (Arc::downgrade(ageing.fresh_cuts.insert(Arc::default())), new.network.clone());
            threads.spawn_in_background(move |_| {
                // Nobody may want them any more by the time that their turn comes.
                if let Some(place) = place.upgrade() {
                    _ = place.set(Cuts { branches: dissect(&network), network });
                }
            });
        }
        new.ageing = ageing;
        new
    }

    fn mean_length(&self) -> f64 {
        self.n_entries as f64 / self.vertices.len().max(1) as f64
    }
}
