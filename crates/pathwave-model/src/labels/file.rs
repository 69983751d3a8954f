//! Saved labels. `docs/formats.md` has the layout.
//!
//! A file holds the separators, which take most of a build's time and a few bytes a vertex. The costs
//! are hundreds of times as large, and are filled in again. Any separators give the right answers, and
//! that these are separators is checked, so no file can make an answer wrong.

use std::hash::Hasher;

use twox_hash::XxHash64;

use super::branch::Branch;
use super::hierarchy::Hierarchy;
use super::network::Labelled;
use crate::checksum;

const MAGIC: &[u8; 8] = b"PWLABELS";
const VERSION: u32 = 1;

/// Why saved labels could not be loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LabelFileError {
    /// The bytes are something else.
    #[error("this is not a file of Pathwave's labels")]
    NotLabels,
    /// A later release has saved them.
    #[error("the labels have format version {0}, and this release reads version {VERSION}")]
    Version(u32),
    /// The bytes have been changed or cut short.
    #[error("the labels are damaged: the file has been changed or cut short")]
    Damaged,
    /// They are those of another map, profile or graph, or the map has been edited since.
    #[error("the labels were saved for another map, profile or graph")]
    Foreign,
}

fn fingerprint(space: &impl Labelled) -> u64 {
    let mut hasher = XxHash64::with_seed(0);
    space.fingerprint(&mut hasher);
    hasher.finish()
}

/// The file for `hierarchy`, which is that of `space`.
pub fn save(space: &impl Labelled, hierarchy: &Hierarchy) -> Vec<u8> {
    let mut bytes =
        [&MAGIC[..], &VERSION.to_le_bytes(), &fingerprint(space).to_le_bytes()].concat();
    bytes.extend(hierarchy.vertices.iter().flat_map(|vertex| vertex.branch.0.to_le_bytes()));
    checksum::append(&mut bytes);
    bytes
}

/// The hierarchy in a file, with parallel iterators.
///
/// # Errors
/// Unless `bytes` are what [`save`] makes for `space`.
pub fn load(space: &impl Labelled, bytes: &[u8]) -> Result<Hierarchy, LabelFileError> {
    use LabelFileError::{Damaged, Foreign, NotLabels, Version};
    let rest = bytes.strip_prefix(MAGIC).ok_or(NotLabels)?;
    let (version, rest) = rest.split_first_chunk().ok_or(Damaged)?;
    if u32::from_le_bytes(*version) != VERSION {
        return Err(Version(u32::from_le_bytes(*version)));
    }
    let (owner, rest) = rest.split_first_chunk().ok_or(Damaged)?;
    let body = checksum::strip(bytes, rest).ok_or(Damaged)?;
    if u64::from_le_bytes(*owner) != fingerprint(space) {
        return Err(Foreign);
    }

    let branches = body.as_chunks().0.iter().map(|&word| Branch(u32::from_le_bytes(word)));
    let (branches, network) = (Vec::from_iter(branches), space.network(0));
    let is_nested = |[tail, head, ..]: [u32; 4]| {
        let ends = [tail, head].map(|vertex| branches[vertex as usize]);
        ends.contains(&ends[0].common(ends[1]))
    };
    let is_sound = body.len() == 4 * network.n_vertices()
        && !branches.contains(&Branch(0))
        && network.arcs().all(is_nested);
    is_sound.then(|| Hierarchy::new(network, &branches)).ok_or(Damaged)
}
