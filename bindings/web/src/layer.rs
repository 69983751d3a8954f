//! A map in an engine, as one kind of unit sees it, and all that can be asked of it.

use std::rc::Rc;
use std::sync::Arc;

use js_sys::{Object, Promise};
use pathwave::{Cell, CostScale, FieldSpec, LayerId, Map, MapId, Paths, Profile, Request};
use wasm_bindgen::prelude::*;

use crate::answers::{Columns, MatrixShape, object, value_of};
use crate::arrays::{cells, paired, requests};
use crate::crowd::Crowd;
use crate::fault::Result;
use crate::mesh::Mesh;
use crate::settings::Settings;
use crate::shared::{Owner, Shared};

#[wasm_bindgen]
#[derive(Clone)]
pub struct Layer {
    pub(crate) shared: Shared,
    pub(crate) map: MapId,
    pub(crate) id: LayerId,
    pub(crate) is_wide: bool,
    scale: CostScale,
    /// Those of the map, of any layer that this lies on, and of this.
    owners: Vec<Rc<Owner>>,
}

impl Layer {
    pub fn add(shared: &Shared, map: Map, profile: Profile) -> Promise {
        let own = shared.clone();
        shared.call(async move |engine| {
            let map = engine.add_map(map);
            let owner = own.own(move |engine| drop(engine.remove_map(map)));
            Self::compile(own, engine, map, owner, profile)
        })
    }

    fn compile(
        shared: Shared,
        engine: &mut pathwave::Engine,
        map: MapId,
        map_owner: Rc<Owner>,
        profile: Profile,
    ) -> Result<Self> {
        let ground = engine.map(map)?;
        let (is_wide, scale) = (ground.scale().is_some(), ground.scale_for(&profile));
        let id = engine.add_layer(map, profile)?;
        Ok(Self { shared, map, id, is_wide, scale, owners: vec![map_owner] }.owning(id))
    }

    fn owning(mut self, id: LayerId) -> Self {
        self.owners.push(self.shared.own(move |engine| drop(engine.remove_layer(id))));
        Self { id, ..self }
    }

    fn solve(&self, plain: impl ExactSizeIterator<Item = Request>, json: &str) -> Result<Promise> {
        let (id, scale) = (self.id, self.scale);
        let (requests, options) = Settings::read(json, |given| {
            let options = given.grid_method()?.first_turns(given.first_turns()?);
            let (partial, escape) = (given.switch("partial")?, given.switch("escape")?);
            let (within, snap) = (given.length("within")?, given.length("snap")?);
            let limit = given.cost_limit(scale)?;
            let each = plain.map(|request| {
                let request = request.with_partial(partial).with_escape(escape);
                request.with_goal_radius(within).with_snap(snap).with_cost_limit(limit)
            });
            Ok((requests(each)?, options))
        })?;
        Ok(self.shared.call(async move |engine| {
            let mut paths = Paths::new();
            let report = engine.solve_into_async(id, &requests, options, &mut paths).await?;
            let n_points: usize = paths.iter().map(|path| path.turning_points().len()).sum();
            let mut columns = Columns::with_capacity(2 * n_points);
            for path in paths.iter() {
                let points = path.turning_points().flat_map(|cell| [cell.x, cell.y]);
                columns.push(path.status(), value_of(path.cost(), scale), points);
            }
            let costs =
                Vec::from_iter(paths.iter().map(|it| it.cost().map_or(u32::MAX, |it| it.0)));
            Ok(Object::assign(&columns.into_object(&report), &object! { integerCosts: costs }))
        }))
    }
}

#[wasm_bindgen]
impl Layer {
    pub fn sibling(&self, profile: &str) -> Result<Promise> {
        let profile = Settings::read(profile, Settings::profile)?;
        let (shared, map, owner) = (self.shared.clone(), self.map, self.owners[0].clone());
        Ok(self.shared.call(async move |engine| Self::compile(shared, engine, map, owner, profile)))
    }

    pub fn overlay(&self) -> Promise {
        let base = self.clone();
        self.shared.call(async move |engine| {
            let id = engine.add_overlay(base.id)?;
            Ok(base.owning(id))
        })
    }

    #[wasm_bindgen(js_name = anyAngle)]
    pub fn any_angle(&self) -> Promise {
        let Self { shared, id, owners, .. } = self.clone();
        self.shared
            .call(async move |engine| Ok(Mesh::of_layer(shared, engine.any_angle(id)?, owners)))
    }

    pub fn crowd(&self, saved: Option<Vec<u8>>) -> Promise {
        let layer = self.clone();
        self.shared.call(async move |engine| {
            let crowd = match saved {
                Some(bytes) => engine.restore_crowd(layer.id, &bytes),
                None => engine.crowd_simulation(layer.id),
            };
            Ok(Crowd::new(crowd?, layer.shared, layer.owners))
        })
    }

    pub fn prepare(&self, options: &str) -> Result<Promise> {
        let (id, options) = (self.id, Settings::read(options, Settings::grid_method)?);
        Ok(self.shared.call(async move |engine| {
            engine.prepare_async(id, options).await?;
            Ok(JsValue::UNDEFINED)
        }))
    }

    #[wasm_bindgen(js_name = findPaths)]
    pub fn find_paths(&self, starts: &[i32], goals: &[i32], options: &str) -> Result<Promise> {
        let goals = cells("goals", goals)?;
        let ends = paired(cells("starts", starts)?, "goals", &goals)?;
        self.solve(ends.map(|(start, goal)| Request::new(start, goal)), options)
    }

    #[wasm_bindgen(js_name = findPathsToAny)]
    pub fn find_paths_to_any(
        &self,
        starts: &[i32],
        goals: &[i32],
        options: &str,
    ) -> Result<Promise> {
        let (starts, goals) = (cells("starts", starts)?, Arc::<[_]>::from(cells("goals", goals)?));
        self.solve(starts.into_iter().map(|start| Request::to_any(start, goals.clone())), options)
    }

    #[wasm_bindgen(js_name = costMatrix)]
    pub fn cost_matrix(&self, starts: &[i32], goals: &[i32], options: &str) -> Result<Promise> {
        let (starts, goals) = (cells("starts", starts)?, cells("goals", goals)?);
        let (id, scale, shape) =
            (self.id, self.scale, MatrixShape::new(starts.len(), goals.len())?);
        let options = Settings::read(options, Settings::grid_method)?;
        Ok(self.shared.call(async move |engine| {
            Ok(shape.values(&engine.cost_matrix_async(id, &starts, &goals, options).await?, scale))
        }))
    }

    pub fn field(&self, goals: &[i32], options: &str) -> Result<Promise> {
        let (id, scale) = (self.id, self.scale);
        let spec = Settings::read(options, |given| {
            let spec = FieldSpec::to_any(cells("goals", goals)?)
                .with_goal_radius(given.length("within")?)
                .with_cost_limit(given.cost_limit(scale)?);
            Ok(if given.switch("outward")? { spec.outward() } else { spec })
        })?;
        Ok(self.shared.call(async move |engine| {
            let field = engine.field_async(id, &spec).await?;
            let grid = engine.read_field_async(&field).await?;
            if let Some(Cell { x, y }) = grid.overflow() {
                return Err(
                    format!("the cost at {x},{y} does not fit 32 bits; give a costLimit").into()
                );
            }
            let width = grid.width() as i32;
            let cells =
                (0..width * grid.height() as i32).map(|ix| Cell::new(ix % width, ix / width));
            let samples = cells.map(|cell| (cell, grid.sample(cell)));
            Ok(object! {
                costs: Vec::from_iter(samples.clone().map(|(_, it)| value_of(it.cost, scale))),
                moves: Vec::from_iter(samples.clone().map(|(cell, it)| it.flow_number(cell))),
                goals: Vec::from_iter(samples.map(|(_, it)| it.goal.map_or(-1, |ix| ix as i32))),
            })
        }))
    }
}
