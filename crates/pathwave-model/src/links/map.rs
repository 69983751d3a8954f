//! The links of a map.

use super::{Link, LinkId};
use crate::{Map, ModelError, limits};

impl Map {
    /// Each [`LinkId`] is below this, 2²².
    pub const MAX_LINKS: u32 = limits::MAX_LINKS;

    /// Adds a link, with the number after the highest that the map has now. So that of a removed one may come again.
    ///
    /// # Errors
    /// As for [`set_link`](Self::set_link).
    pub fn add_link(&mut self, link: Link) -> Result<LinkId, ModelError> {
        let id = self.next_link_id();
        self.set_link(id, link).map(|()| id)
    }

    /// Adds a link under a number of your own, or replaces the one that has it.
    ///
    /// # Errors
    /// If an end is off the map, or `id` is not below [`MAX_LINKS`](Self::MAX_LINKS).
    pub fn set_link(&mut self, id: LinkId, link: Link) -> Result<(), ModelError> {
        self.check_link(id, link)?;
        self.links.insert(id, link);
        Ok(())
    }

    /// Removes a link, and returns it if it was there. The others keep their numbers.
    pub fn remove_link(&mut self, id: LinkId) -> Option<Link> {
        self.links.remove(&id)
    }

    /// The link that has this number.
    pub fn link(&self, id: LinkId) -> Option<Link> {
        self.links.get(&id).copied()
    }

    /// All links, in the order of their numbers.
    pub fn links(&self) -> impl ExactSizeIterator<Item = (LinkId, Link)> + DoubleEndedIterator {
        self.links.iter().map(|(&id, &link)| (id, link))
    }

    /// The number after the highest that a link has.
    pub fn next_link_id(&self) -> LinkId {
        LinkId(self.links.last_key_value().map_or(0, |(id, _)| id.0 + 1))
    }

    pub(crate) fn check_link(&self, id: LinkId, link: Link) -> Result<(), ModelError> {
        for end in [link.from(), link.to()] {
            self.extent().locate(end)?;
            self.floor_of(end).ok_or(ModelError::BetweenFloors(end))?;
        }
        (id.0 < Self::MAX_LINKS).then_some(()).ok_or(ModelError::LinkNumber)
    }
}
