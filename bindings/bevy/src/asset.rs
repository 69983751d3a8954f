//! Maps as assets.

use std::path::PathBuf;

use bevy::asset::io::file::FileAssetReader;
use bevy::asset::io::{AssetSourceId, Reader};
use bevy::asset::{AssetLoader, LoadContext};
use bevy::prelude::*;
use pathwave_io::{MapFile, MapReader};
use serde::{Deserialize, Serialize};

use crate::NavMap;

/// A map in any format that `pathwave_io` reads, from the asset folder on disk.
#[derive(Asset, TypePath, Debug, Deref)]
pub struct MapAsset(MapFile);

/// Gives its entity a [`NavMap`] once the asset has loaded, and a new one whenever that changes.
#[derive(Component, Clone, Debug, Deref)]
#[require(Transform)]
pub struct MapHandle(pub Handle<MapAsset>);

/// Settings for the formats that leave a choice. Each is the [`MapReader`]'s of that name.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct MapSettings {
    /// In an image, grey levels below this are walls.
    pub threshold: Option<u8>,
    /// Whether darker pixels cost more.
    pub grey_weights: bool,
    /// The Tiled layer or the LDtk grid that has the walls.
    pub collision_layer: Option<String>,
    /// The LDtk level.
    pub level: Option<String>,
}

/// A map may name other files, which the readers open themselves. So it has to be on disk.
#[derive(TypePath)]
struct MapLoader {
    folder: PathBuf,
}

impl AssetLoader for MapLoader {
    type Asset = MapAsset;
    type Settings = MapSettings;
    type Error = BevyError;

    async fn load(
        &self,
        _: &mut dyn Reader,
        settings: &MapSettings,
        context: &mut LoadContext<'_>,
    ) -> Result<MapAsset> {
        if *context.path().source() != AssetSourceId::Default {
            return Err("maps load from the asset folder only".into());
        }
        let mut reader = MapReader::default().grey_weights(settings.grey_weights);
        reader = settings.threshold.into_iter().fold(reader, MapReader::threshold);
        reader = settings.collision_layer.iter().fold(reader, MapReader::collision_layer);
        reader = settings.level.iter().fold(reader, MapReader::level);
        let file = reader.read(self.folder.join(context.path().path()))?;
        // This makes Bevy load the map again when one of them changes.
        for companion in file.companions.iter().flat_map(|it| it.strip_prefix(&self.folder)) {
            _ = context.read_asset_bytes(companion.to_owned()).await;
        }
        Ok(MapAsset(file))
    }

    // Other formats belong to other loaders too, and Bevy picks this one by the handle's type.
    fn extensions(&self) -> &[&str] {
        &["map"]
    }
}

pub(crate) fn add_to(app: &mut App) {
    let Some(assets) = app.get_added_plugins::<AssetPlugin>().pop() else { return };
    let folder = FileAssetReader::get_base_path().join(&assets.file_path);
    app.init_asset::<MapAsset>().register_asset_loader(MapLoader { folder }).add_systems(
        PostUpdate,
        insert_maps.after(bevy::asset::AssetEventSystems).before(crate::PathwaveSystems::Submit),
    );
}

fn insert_maps(
    mut commands: Commands,
    assets: Res<Assets<MapAsset>>,
    mut events: MessageReader<AssetEvent<MapAsset>>,
    maps: Query<(Entity, Ref<MapHandle>, Has<NavMap>)>,
) {
    let events = Vec::from_iter(events.read());
    for (entity, handle, has_map) in maps {
        let is_modified = events.iter().any(|event| event.is_modified(handle.id()));
        if handle.is_changed() || is_modified || !has_map {
            match assets.get(&handle.0) {
                Some(MapAsset(MapFile { map, profile, .. })) => commands
                    .entity(entity)
                    .insert(NavMap::new(map.clone()).with_profile(profile.clone())),
                None => commands.entity(entity).remove::<NavMap>(),
            };
        }
    }
}
