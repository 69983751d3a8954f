//! The integer grids of the LDtk editor. A cell's terrain is its value, and all but 0 are walls.

use std::path::Path;

use pathwave_model::{Map, Profile, Terrain, Weight};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::file::MapFile;
use crate::FileError;
use crate::files::Files;
use crate::lines::{excerpt, extension, listed, read_text};

const MAX_FILE_BYTES: u64 = 1 << 28;

#[derive(Deserialize)]
#[serde(expecting = "an LDtk project")]
struct Project {
    levels: Vec<Level>,
    #[serde(default)]
    worlds: Vec<World>,
}

#[derive(Deserialize)]
struct World {
    identifier: String,
    levels: Vec<Level>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an LDtk level")]
struct Level {
    identifier: String,
    layer_instances: Option<Vec<Layer>>,
    external_rel_path: Option<String>,
}

#[derive(Deserialize)]
struct Layer {
    #[serde(rename = "__identifier")]
    name: String,
    #[serde(rename = "__type")]
    kind: String,
    #[serde(rename = "__cWid")]
    width: u32,
    #[serde(rename = "__cHei")]
    height: u32,
    #[serde(rename = "intGridCsv")]
    values: Option<Vec<u32>>,
}

/// Reads a project, or a level that was saved apart.
pub(super) fn read(
    files: &Files,
    path: &Path,
    level: Option<&str>,
    layer: Option<&str>,
) -> Result<MapFile, FileError> {
    let project = match &*extension(path) {
        "ldtkl" => Project { levels: vec![parse(files, path)?], worlds: Vec::new() },
        _ => parse(files, path)?,
    };
    let (mut level, mut companions) = (project.choose(path, level)?, Vec::new());
    if let (None, Some(name)) = (&level.layer_instances, &level.external_rel_path) {
        let missing = |cause| FileError::new(path, format_args!("a level is missing: {cause}"));
        companions.push(files.named_in(path, name).map_err(missing)?);
        level = parse(files, &companions[0])?;
    }
    let map = level.choose(layer).and_then(Layer::to_map).map_err(|cause| {
        let file = companions.first().map_or(path, |it| it);
        FileError::new(file, format_args!("level `{}`: {cause}", excerpt(&level.identifier)))
    })?;
    let weight = |Terrain(value)| Weight::new((value == 0).into());
    Ok(MapFile { companions, ..MapFile::new(map, Profile::default().with_weights(weight)) })
}

fn parse<T: DeserializeOwned>(files: &Files, path: &Path) -> Result<T, FileError> {
    serde_json::from_str(&read_text(files, path, MAX_FILE_BYTES)?)
        .map_err(|error| FileError::in_json(path, 1, &error))
}

impl Project {
    fn choose(self, path: &Path, wanted: Option<&str>) -> Result<Level, FileError> {
        let mut levels =
            Vec::from_iter(self.levels.into_iter().map(|it| (it.identifier.clone(), it)));
        for World { identifier: world, levels: own } in self.worlds {
            levels.extend(own.into_iter().map(|it| (format!("{world}/{}", it.identifier), it)));
        }
        let names = listed(levels.iter().map(|(name, _)| name));
        levels.retain(|(name, level)| {
            wanted.is_none_or(|it| {
                it.eq_ignore_ascii_case(name) || it.eq_ignore_ascii_case(&level.identifier)
            })
        });
        let refuse = |cause| Err(FileError::new(path, cause));
        match (wanted, &levels[..]) {
            (None, []) => return refuse("there is no level".into()),
            (Some(name), []) => return refuse(format!("there is no level `{name}`, only {names}")),
            (Some(name), [_, _, ..]) => {
                let names = listed(levels.iter().map(|(name, _)| name));
                return refuse(format!("several levels are called `{name}`: name one of {names}"));
            }
            (None, [_, _, ..]) => {
                log::warn!("{}: no level is named, so this is the first of {names}", path.display())
            }
            (_, [_]) => {}
        }
        Ok(levels.swap_remove(0).1)
    }
}

impl Level {
    fn choose(&self, wanted: Option<&str>) -> Result<&Layer, String> {
        let grids =
            Vec::from_iter(self.layer_instances.iter().flatten().filter(|it| it.kind == "IntGrid"));
        let is_meant = |layer: &&&Layer| match wanted {
            Some(name) => layer.name.eq_ignore_ascii_case(name),
            None => grids.len() == 1 || layer.name.to_lowercase().starts_with("collision"),
        };
        let names = listed(grids.iter().map(|it| &it.name));
        match (&Vec::from_iter(grids.iter().filter(is_meant))[..], wanted) {
            ([layer], _) => Ok(layer),
            _ if grids.is_empty() => Err("it has no integer grid layer".into()),
            ([], Some(name)) => Err(format!("it has no integer grid `{name}`, only {names}")),
            _ => Err(format!("name the collision layer, among {names}")),
        }
    }
}

impl Layer {
    fn to_map(&self) -> Result<Map, String> {
        let fault =
            |cause: &dyn std::fmt::Display| format!("layer `{}`: {cause}", excerpt(&self.name));
        let too_old = || fault(&"this is from before LDtk 0.8; save it with a later version");
        let terrain = |&value: &u32| {
            u8::try_from(value)
                .map_err(|_| fault(&format_args!("a value must be at most 255, not {value}")))
        };
        let cells: Vec<_> = self
            .values
            .as_ref()
            .ok_or_else(too_old)?
            .iter()
            .map(terrain)
            .collect::<Result<_, _>>()?;
        Map::new(self.width, self.height, &cells).map_err(|error| fault(&error))
    }
}
