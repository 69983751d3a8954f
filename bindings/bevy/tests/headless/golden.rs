//! The plugin gives the bytes of the Rust tests, with and without a renderer.

use bevy::prelude::*;
use bevy_pathwave::*;

use crate::support::*;

#[expect(dead_code, reason = "it has more maps than are needed here")]
#[path = "../../../../tests/src/generate.rs"]
mod generate;

/// FNV-1a over each status's name, cost and turning points.
fn hash_of<'a>(paths: impl IntoIterator<Item = &'a NavPath>) -> String {
    let mut bytes = Vec::new();
    for path in paths {
        bytes.extend(path.status().name().bytes());
        bytes.extend(path.cost().map_or(u32::MAX, |cost| cost.0).to_le_bytes());
        let points = path.as_path().turning_points();
        bytes.extend(points.flat_map(|cell| [cell.x, cell.y]).flat_map(i32::to_le_bytes));
    }
    let mix = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    format!("{:016x}", bytes.into_iter().fold(0xcbf2_9ce4_8422_2325, mix))
}

/// Returns the GPU's work.
fn assert_golden(mut app: App) -> u64 {
    let (map, mut dice) = (generate::noise(200, 150, 20, 1, 7), generate::Dice::new(1));
    let units = [(); 40].map(|()| {
        let unit = (standing_on(dice.open_cell(&map)), Goal::cell(dice.open_cell(&map)));
        app.world_mut().spawn(unit).id()
    });
    app.world_mut().spawn(NavMap::new(map));
    let mut work = 0;
    run_until(&mut app, |world| {
        work += world.resource::<Pathwave>().last_frame().work;
        units.iter().all(|&unit| world.entity(unit).contains::<NavPath>())
    });
    assert_eq!(hash_of(units.map(|unit| app.world().get(unit).unwrap())), "2e3b7567fb598f72");
    work
}

#[test]
fn a_server_gets_the_golden_hash_from_the_cpu() {
    assert_eq!(assert_golden(server(PathwavePlugin::default())), 0);
}

#[test]
#[cfg(feature = "render")]
fn the_renderers_device_gives_it_too() {
    use bevy::log::LogPlugin;
    use bevy::window::ExitCondition;
    use bevy::winit::WinitPlugin;
    use pathwave::{Backend, Engine};

    if std::env::var_os("PATHWAVE_REQUIRE_GPU").is_none() && pathwave::gpus().is_empty() {
        return eprintln!("skipped: there is no GPU adapter");
    }
    let windows =
        WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() };
    let bevy = DefaultPlugins.set(windows).disable::<WinitPlugin>().disable::<LogPlugin>();
    let plugin = PathwavePlugin::default().with_engine(Engine::builder().backend(Backend::Gpu));
    let app = app_with((plugin, bevy));

    let device =
        app.world().resource::<bevy::render::renderer::RenderDevice>().wgpu_device().clone();
    let scheduler = app.world().resource::<Pathwave>().scheduler();
    let is_shared = scheduler.run(move |engine| Ok(engine.gpu_device().unwrap().0 == &device));
    assert_eq!(scheduler.finish(is_shared.unwrap()), Ok(true));
    assert!(assert_golden(app) > 0);
}

mod quick_start {
    include!("quick_start.rs");

    /// It takes the place of Bevy's, and ends the app once a unit has arrived.
    struct DefaultPlugins;

    impl Plugin for DefaultPlugins {
        fn build(&self, app: &mut App) {
            let check =
                |_: On<Arrived>, paths: Query<&NavPath>, mut exit: MessageWriter<AppExit>| {
                    let mut paths = Vec::from_iter(paths);
                    paths.sort_by_key(|path| path.as_path().turning_points().next().map(|it| it.x));
                    assert_eq!(super::hash_of(paths), "4c95c7ac3ac78e33");
                    exit.write(AppExit::Success);
                };
            let give_up = |time: Res<Time<Real>>| assert!(time.elapsed().as_secs() < 90);
            app.add_plugins(MinimalPlugins).add_observer(check).add_systems(Update, give_up);
        }
    }

    #[test]
    fn it_is_the_manuals_and_gives_the_golden_hash() {
        let (page, source) =
            (include_str!("../../../../docs/bevy.md"), include_str!("quick_start.rs"));
        assert!(page.contains(&format!("```rust\n{source}```")) && source.lines().count() <= 15);
        main();
    }
}
