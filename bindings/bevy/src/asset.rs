//! Maps as assets.

use std::ops::Deref;
use std::path::{Path, PathBuf};

use bevy::asset::io::file::FileAssetReader;
use bevy::asset::io::{AssetSourceId, Reader};
use bevy::asset::{AssetLoader, LoadContext};
use bevy::prelude::*;
use pathwave::NavMesh;
use pathwave_io::{MapFile, MapReader, read_mesh};
use serde::{Deserialize, Serialize};

use crate::{MeshMap, NavMap};

/// A map in any format that `pathwave_io` reads, from the asset folder on disk.
#[derive(Asset, TypePath, Debug, Deref)]
pub struct MapAsset(MapFile);

/// Gives its entity a [`NavMap`] once the asset has loaded, and a new one whenever that changes.
#[derive(Component, Clone, Debug, Deref)]
#[require(Transform)]
pub struct MapHandle(pub Handle<MapAsset>);

/// A `.mesh` or an `.obj`, from the asset folder on disk.
#[derive(Asset, TypePath, Debug, Deref)]
pub struct MeshAsset(NavMesh);

/// Like a [`MapHandle`], for a [`MeshMap`].
#[derive(Component, Clone, Debug, Deref)]
#[require(Transform)]
pub struct MeshHandle(pub Handle<MeshAsset>);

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
    /// Whether to keep the format's own terrains, such as LDtk's values, instead of turning them into
    /// weights. A [`UnitProfile`](crate::UnitProfile) must then say what each costs, walls too.
    pub terrains: bool,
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
        let mut reader = MapReader::default().grey_weights(settings.grey_weights);
        reader = settings.threshold.into_iter().fold(reader, MapReader::threshold);
        reader = settings.collision_layer.iter().fold(reader, MapReader::collision_layer);
        reader = settings.level.iter().fold(reader, MapReader::level);
        let file = reader.read(on_disk(&self.folder, context)?)?;
        // This makes Bevy load the map again when one of them changes.
        for companion in file.companions.iter().flat_map(|it| it.strip_prefix(&self.folder)) {
            _ = context.read_asset_bytes(companion.to_owned()).await;
        }
        Ok(MapAsset(if settings.terrains { file } else { file.into_weights() }))
    }

    // Other formats belong to other loaders too, and Bevy picks this one by the handle's type.
    fn extensions(&self) -> &[&str] {
        &["map"]
    }
}

#[derive(TypePath)]
struct MeshLoader {
    folder: PathBuf,
}

impl AssetLoader for MeshLoader {
    type Asset = MeshAsset;
    type Settings = ();
    type Error = BevyError;

    async fn load(
        &self,
        _: &mut dyn Reader,
        (): &(),
        context: &mut LoadContext<'_>,
    ) -> Result<MeshAsset> {
        Ok(MeshAsset(read_mesh(on_disk(&self.folder, context)?)?))
    }

    fn extensions(&self) -> &[&str] {
        &["mesh"]
    }
}

fn on_disk(folder: &Path, context: &LoadContext<'_>) -> Result<PathBuf> {
    let is_on_disk = *context.path().source() == AssetSourceId::Default;
    Ok(is_on_disk
        .then(|| folder.join(context.path().path()))
        .ok_or("maps load from the asset folder only")?)
}

impl From<&MapAsset> for NavMap {
    fn from(MapAsset(MapFile { map, profile, .. }): &MapAsset) -> Self {
        Self::new(map.clone()).with_profile(profile.clone())
    }
}

impl From<&MeshAsset> for MeshMap {
    fn from(MeshAsset(mesh): &MeshAsset) -> Self {
        Self::new(mesh.clone())
    }
}

pub(crate) fn add_to(app: &mut App) {
    let Some(assets) = app.get_added_plugins::<AssetPlugin>().pop() else { return };
    let folder = FileAssetReader::get_base_path().join(&assets.file_path);
    let systems = (insert::<MapAsset, MapHandle, NavMap>, insert::<MeshAsset, MeshHandle, MeshMap>);
    app.init_asset::<MapAsset>()
        .init_asset::<MeshAsset>()
        .register_asset_loader(MapLoader { folder: folder.clone() })
        .register_asset_loader(MeshLoader { folder })
        .add_systems(
            PostUpdate,
            systems.after(bevy::asset::AssetEventSystems).before(crate::PathwaveSystems::Submit),
        );
}

/// Gives each entity that has an `H` the `M` of its asset.
fn insert<
    A: Asset,
    H: Component + Deref<Target = Handle<A>>,
    M: Component + for<'a> From<&'a A>,
>(
    mut commands: Commands,
    assets: Res<Assets<A>>,
    mut events: MessageReader<AssetEvent<A>>,
    maps: Query<(Entity, Ref<H>, Has<M>)>,
) {
    let events = Vec::from_iter(events.read());
    for (entity, handle, has_map) in maps {
        let is_modified = events.iter().any(|event| event.is_modified(handle.id()));
        if handle.is_changed() || is_modified || !has_map {
            match assets.get(handle.id()) {
                Some(asset) => commands.entity(entity).insert(M::from(asset)),
                None => commands.entity(entity).remove::<M>(),
            };
        }
    }
}
