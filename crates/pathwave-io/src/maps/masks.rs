//! Nav2's filter masks. Each is a ROS map with an origin and a resolution of its own.

use std::error::Error;
use std::path::Path;

use pathwave_model::{Cell, Map, Terrain};

use super::file::MapFile;
use super::ros::{self, OCCUPIED};
use crate::FileError;
use crate::files::Files;
use crate::lines::extension;
use crate::picture::cells;

/// Nav2 spreads the occupancies 0 to 100 over its costs 0 to 254.
const COST_PER_OCCUPANCY: f64 = 2.54;

/// Makes walls of the mask's occupied cells, and raises the weights of those that are partly so.
pub(super) fn keep_out(files: &Files, path: &Path, file: &mut MapFile) -> Result<(), FileError> {
    file.apply_weights();
    lay(files, path, file, |map, cell, occupancy| {
        let least = 1.0 + (COST_PER_OCCUPANCY * f64::from(occupancy.0)).round();
        Ok(match (map.weight(cell), map.terrain(cell)) {
            _ if occupancy == OCCUPIED => map.set_terrain(cell, Terrain::WALL),
            (Some(weight), _) if weight < least => map.set_weight(cell, least),
            (None, Some(Terrain(weight @ 1..))) => {
                map.set_terrain(cell, Terrain(weight.max(least as u8)))
            }
            _ => Ok(()),
        }?)
    })
}

/// For a map of wide weights.
pub(super) fn limit_speed(files: &Files, path: &Path, file: &mut MapFile) -> Result<(), FileError> {
    let most = file.map.weight_range().map_or(0.0, |range| *range.end());
    lay(files, path, file, |map, cell, value| {
        let percent = OCCUPIED.0 - value.0;
        // To Nav2, a limit of zero is none.
        if percent == 0 || percent >= map.speed_limit(cell) {
            return Ok(());
        }
        let slowed = map.weight(cell).unwrap_or(0.0) * 100.0 / f64::from(percent);
        if slowed > most {
            let cause = format!(
                "the limit raises the weight of {cell} to {slowed:.3e}; give a smaller --cost-scale"
            );
            return Err(cause.into());
        }
        Ok(map.set_speed_limit(cell, percent)?)
    })
}

/// Calls `mark` for each cell of the map whose centre lies on a value of 1 to 100.
fn lay(
    files: &Files,
    path: &Path,
    file: &mut MapFile,
    mark: impl Fn(&mut Map, Cell, Terrain) -> Result<(), Box<dyn Error>>,
) -> Result<(), FileError> {
    if !matches!(&*extension(path), "yaml" | "yml") {
        return Err(FileError::new(
            path,
            "a mask is given by its .yaml file, which names the image",
        ));
    }
    let mask = ros::read(files, path)?;
    let Some((of_map, of_mask)) = file.placement.zip(mask.placement) else {
        let cause = "a mask needs a map that says where it lies, such as a ROS .yaml";
        return Err(FileError::new(path, cause));
    };
    let (mut overlaps, mut has_effect) = (false, false);
    for cell in cells(file.map.width(), file.map.height()) {
        let value = mask.map.terrain(of_mask.cell_at_f64(of_map.position_of_f64(cell)));
        overlaps |= value.is_some();
        if let Some(value) = value.filter(|it| (1..=OCCUPIED.0).contains(&it.0)) {
            has_effect |= value != OCCUPIED || file.map.terrain(cell) != Some(Terrain::WALL);
            mark(&mut file.map, cell, value).map_err(|error| FileError::new(path, error))?;
        }
    }
    if !has_effect {
        let cause = if overlaps {
            "the mask marks no open cell of the map; grey levels need `mode: scale`"
        } else {
            "the mask lies wholly off the map; check its origin"
        };
        log::warn!("{}", FileError::new(path, cause));
    }
    file.companions.extend(mask.companions.into_iter().chain([path.into()]));
    Ok(())
}
