//! Draws walls, paths and fields.

use bevy::color::palettes::tailwind;
use bevy::gizmos::GizmoPlugin;
use bevy::prelude::*;
use pathwave::{Cell, Flow};

use crate::{AnyAnglePath, MeshMap, NavField, NavMap, NavPath, PathwaveSystems, WorldGrid};

/// Draws its entity's walls, path or field. The first and the last take time for each cell of the map.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct ShowGizmos;

/// The colours. Its `GizmoConfig` sets the width of the lines, and turns them all off.
#[derive(GizmoConfigGroup, Reflect, Clone, Debug)]
#[non_exhaustive]
pub struct PathwaveGizmos {
    /// That of the outlines of walls, and of closed moves.
    pub walls: Color,
    /// That of what is left of a path.
    pub paths: Color,
    /// That of a field's moves.
    pub fields: Color,
}

impl Default for PathwaveGizmos {
    fn default() -> Self {
        let [walls, paths, fields] =
            [tailwind::ROSE_400, tailwind::AMBER_300, tailwind::SKY_700].map(Color::from);
        Self { walls, paths, fields }
    }
}

pub(crate) fn add_to(app: &mut App) {
    if app.is_plugin_added::<GizmoPlugin>() {
        let draw = (draw_fields, draw_walls, draw_meshes, draw_paths)
            .chain()
            .after(PathwaveSystems::Submit);
        app.init_gizmo_group::<PathwaveGizmos>().add_systems(PostUpdate, draw);
    }
}

fn cells(width: u32, height: u32) -> impl Iterator<Item = Cell> {
    (0..height as i32).flat_map(move |y| (0..width as i32).map(move |x| Cell::new(x, y)))
}

fn draw_walls(
    mut gizmos: Gizmos<PathwaveGizmos>,
    maps: Query<(&NavMap, &Transform), With<ShowGizmos>>,
) {
    let colour = gizmos.config_ext.walls;
    for (nav_map, transform) in maps {
        let (map, grid) = (nav_map.map(), nav_map.grid(transform));
        // As a share of the distance between two neighbours.
        let side = if map.hex_layout().is_some() { 3_f32.sqrt().recip() } else { 1.0 };
        let weight = |cell| map.terrain(cell).and_then(|it| nav_map.profile().weight(it).factor());
        for cell in cells(map.width(), map.height()).filter(|&cell| weight(cell).is_some()) {
            let is_shut = |&next: &Cell| weight(next).is_none() || map.is_closed_to(cell, next);
            for next in map.neighbours(cell).filter(is_shut) {
                let [from, to] = [cell, next].map(|it| grid.unit().position_of::<Vec2>(it));
                let (middle, half) = (from.midpoint(to), (to - from).perp() * side / 2.0);
                let end = |point: Vec2| grid.to_world(point.extend(0.0));
                gizmos.line(end(middle + half), end(middle - half), colour);
            }
        }
    }
}

fn draw_meshes(
    mut gizmos: Gizmos<PathwaveGizmos>,
    maps: Query<(&MeshMap, &Transform), With<ShowGizmos>>,
) {
    let colour = gizmos.config_ext.walls;
    for (map, transform) in maps {
        let grid = WorldGrid::of_mesh(transform, map.mesh().has_heights());
        for [from, to] in map.mesh().walls().map(|it| it.map(|end| grid.position_of_point(end))) {
            gizmos.line(from, to, colour);
        }
    }
}

fn draw_paths(
    mut gizmos: Gizmos<PathwaveGizmos>,
    maps: Query<&Transform>,
    units: Query<(&NavPath, &Transform), With<ShowGizmos>>,
    at_any_angle: Query<(&AnyAnglePath, &Transform), With<ShowGizmos>>,
) {
    let colour = gizmos.config_ext.paths;
    for (path, unit) in at_any_angle {
        if let Ok(map) = maps.get(path.map()) {
            gizmos.linestrip([unit.translation].into_iter().chain(path.waypoints(map)), colour);
        }
    }
    for (path, unit) in units {
        if let Ok(map) = maps.get(path.map()) {
            gizmos.linestrip([unit.translation].into_iter().chain(path.waypoints(map)), colour);
        }
    }
}

fn draw_fields(
    mut gizmos: Gizmos<PathwaveGizmos>,
    maps: Query<(&NavMap, &Transform)>,
    fields: Query<&NavField, With<ShowGizmos>>,
) {
    let colour = gizmos.config_ext.fields;
    for field in fields {
        let grid = field.map.and_then(|map| maps.get(map).ok()).map(|(map, at)| map.grid(at));
        let (Some(flows), Some(grid)) = (field.grid(), grid) else { continue };
        for cell in cells(flows.width(), flows.height()) {
            if let Flow::Toward(next) = flows.sample(cell).flow {
                let (from, to) = (grid.position_of(cell), grid.position_of(next));
                gizmos.line_gradient(from, from.lerp(to, 0.7), colour.with_alpha(0.0), colour);
            }
        }
    }
}
