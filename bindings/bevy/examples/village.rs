//! Villagers run errands across an island. Draw walls in their way, or call them all to one place.
//!
//! The left button builds, the right one clears, Space calls everyone to the pointer, and F shows the
//! flow field to it. Given the name of a PNG file, it plays by itself and saves a screenshot.

use bevy::asset::RenderAssetUsages;
use bevy::color::palettes::tailwind;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured, save_to_disk};
use bevy::sprite::Anchor;
use bevy_pathwave::*;

const N_VILLAGERS: usize = 3000;
const N_SHOWN_PATHS: usize = 10;
const CELL_SIZE: f32 = 6.0;

fn main() -> AppExit {
    let assets = AssetPlugin { file_path: "../../assets".into(), ..default() };
    let plugins = DefaultPlugins.set(assets).set(ImagePlugin::default_nearest());
    let mut app = App::new();
    app.add_plugins((plugins, PathwavePlugin::default()))
        .insert_resource(ClearColor(tailwind::SLATE_900.into()))
        .add_systems(Startup, load)
        .add_systems(Update, (play, paint, show_backlog))
        .add_observer(populate)
        .add_observer(run_another_errand);
    if let Some(file) = std::env::args().nth(1) {
        app.insert_resource(ScreenshotFile(file)).add_systems(Update, play_alone);
    }
    app.run()
}

fn load(mut commands: Commands, server: Res<AssetServer>) {
    commands.spawn(Camera2d);
    commands.spawn((MapHandle(server.load("island.txt")), Anchor::TOP_LEFT, ShowGizmos));
}

fn weight_at(map: &NavMap, cell: Cell) -> Option<u8> {
    map.profile().weight(map.map().terrain(cell)?).factor().map(u8::from)
}

fn any_open_cell(map: &NavMap) -> Cell {
    let (width, height) = (map.map().width() as i32, map.map().height() as i32);
    let cells = (0..1000).map(|_| Cell::new(fastrand::i32(0..width), fastrand::i32(0..height)));
    cells.into_iter().find(|&cell| weight_at(map, cell).is_some()).unwrap_or_default()
}

fn populate(_: On<Add, NavMap>, mut commands: Commands, island: Single<(&NavMap, &mut Transform)>) {
    let (map, mut transform) = island.into_inner();
    let corner = Vec2::new(-(map.map().width() as f32), map.map().height() as f32) / 2.0;
    *transform = Transform::from_translation(CELL_SIZE * corner.extend(0.0))
        .with_scale(Vec3::splat(CELL_SIZE));
    let grid = WorldGrid::new(&transform);
    for ix in 0..N_VILLAGERS {
        let mut villager = commands.spawn((
            Sprite::from_color(Color::hsl(360.0 * fastrand::f32(), 0.7, 0.8), Vec2::splat(3.0)),
            Transform::from_translation(grid.position_of(any_open_cell(map)) + Vec3::Z),
            Goal::cell(any_open_cell(map)).smooth(),
        ));
        // A few show their paths and keep to them. The rest keep apart.
        let speed = CELL_SIZE * (5.0 + 5.0 * fastrand::f32());
        if ix < N_SHOWN_PATHS {
            villager.insert((Follow::new(speed), ShowGizmos));
        } else {
            villager.insert(CrowdAgent::new(1.5, speed));
        }
    }
}

fn run_another_errand(arrival: On<Arrived>, mut commands: Commands, map: Single<&NavMap>) {
    commands.entity(arrival.entity).insert(Goal::cell(any_open_cell(&map)).smooth());
}

/// Costlier ground is darker.
fn paint(
    mut commands: Commands,
    mut images: ResMut<Assets<Image>>,
    island: Single<(Entity, &NavMap), Changed<NavMap>>,
) {
    let (entity, map) = *island;
    let (width, height) = (map.map().width(), map.map().height());
    let pixel = |ix: u32| match weight_at(map, Cell::new((ix % width) as i32, (ix / width) as i32))
    {
        Some(weight) => [30, 96_u8.saturating_sub(weight.saturating_mul(7)), 40, 255],
        None => [15, 23, 42, 255],
    };
    let image = Image::new(
        Extent3d { width, height, ..default() },
        TextureDimension::D2,
        (0..width * height).flat_map(pixel).collect(),
        TextureFormat::Rgba8UnormSrgb,
        RenderAssetUsages::default(),
    );
    commands.entity(entity).insert(Sprite::from_image(images.add(image)));
}

fn play(
    mut commands: Commands,
    (buttons, keys): (Res<ButtonInput<MouseButton>>, Res<ButtonInput<KeyCode>>),
    window: Single<&Window>,
    camera: Single<(&Camera, &GlobalTransform)>,
    island: Single<(Entity, &mut NavMap, &Transform, Has<NavField>)>,
    goals: Query<&mut Goal>,
    mut last_cell: Local<Option<(i32, i32)>>,
) {
    let (entity, mut map, transform, has_field) = island.into_inner();
    let pointer =
        window.cursor_position().and_then(|it| camera.0.viewport_to_world_2d(camera.1, it).ok());
    let Some(cell) = pointer.map(|it| WorldGrid::new(transform).cell_at(it.extend(0.0))) else {
        return;
    };

    let from = IVec2::from(last_cell.replace((cell.x, cell.y)).unwrap_or((cell.x, cell.y)));
    let stroke = IVec2::new(cell.x, cell.y) - from;
    let n_dabs = stroke.abs().max_element().max(1);
    for (button, terrain) in
        [(MouseButton::Left, Terrain::WALL), (MouseButton::Right, Terrain::OPEN)]
    {
        for at in
            (0..=n_dabs).map(|ix| from + stroke * ix / n_dabs).filter(|_| buttons.pressed(button))
        {
            // A dab that is partly off the map is refused, and paints nothing.
            _ = map.edit(&[Edit::fill((at.x, at.y), (at.x + 1, at.y + 1), terrain)]);
        }
    }
    if keys.just_pressed(KeyCode::Space) {
        goals
            .into_iter()
            .for_each(|mut goal| *goal = Goal::cell(cell).within(3).partial().smooth());
    }
    if keys.just_pressed(KeyCode::KeyF) && has_field {
        commands.entity(entity).remove::<NavField>();
    } else if keys.just_pressed(KeyCode::KeyF) && weight_at(&map, cell).is_some() {
        commands.entity(entity).insert(NavField::new(FieldSpec::new(cell)));
    }
}

fn show_backlog(mut window: Single<&mut Window>, searches: Query<&Search>) {
    let n_waiting = searches.iter().filter(|it| it.is_pending()).count();
    window.title =
        format!("{n_waiting} wait for a path. Left: build, right: clear, Space: call, F: field");
}

#[derive(Resource)]
struct ScreenshotFile(String);

fn play_alone(
    mut commands: Commands,
    mut frame: Local<u32>,
    mut map: Single<&mut NavMap>,
    file: Res<ScreenshotFile>,
) -> Result {
    *frame += 1;
    if *frame == 30 {
        map.edit(&[Edit::fill((96, 25), (97, 85), Terrain::WALL)])?;
    } else if *frame == 90 {
        commands.spawn(Screenshot::primary_window()).observe(save_to_disk(file.0.clone())).observe(
            |_: On<ScreenshotCaptured>, mut exit: MessageWriter<AppExit>| {
                _ = exit.write(AppExit::Success)
            },
        );
    }
    Ok(())
}
