//! A navigation mesh in an engine, or a layer that is searched as one.

use std::rc::Rc;

use js_sys::Promise;
use pathwave::{MeshId, MeshPaths, MeshPoint, MeshRequest, NavMesh};
use wasm_bindgen::prelude::*;

use crate::answers::Columns;
use crate::arrays::{paired, positions, requests};
use crate::fault::Result;
use crate::settings::Settings;
use crate::shared::{Owner, Shared};

#[wasm_bindgen]
pub struct Mesh {
    shared: Shared,
    id: MeshId,
    space: Space,
    _owners: Vec<Rc<Owner>>,
}

/// Which coordinates a position has.
#[derive(Clone, Copy)]
enum Space {
    Plan,
    WithHeights,
}

impl Space {
    fn points(self, name: &str, numbers: &[f64]) -> Result<Vec<MeshPoint>> {
        Ok(match self {
            Self::Plan => positions::<_, 2>(name, numbers)?.iter().map(|&it| it.into()).collect(),
            Self::WithHeights => {
                positions::<_, 3>(name, numbers)?.iter().map(|&it| it.into()).collect()
            }
        })
    }

    fn coordinates(self, MeshPoint { x, y, z }: MeshPoint) -> impl Iterator<Item = f64> {
        let height = matches!(self, Self::WithHeights).then(|| y.unwrap_or(0.0));
        [x].into_iter().chain(height).chain([z])
    }
}

impl Mesh {
    pub fn add(shared: &Shared, vertices: &[f64], triangles: &[u32]) -> Result<Promise> {
        let (space, own) = (Space::WithHeights, shared.clone());
        let triangles = positions::<_, 3>("triangles", triangles)?.iter().copied();
        let mesh = NavMesh::new(space.points("vertices", vertices)?, triangles)?;
        Ok(shared.call(async move |engine| {
            let id = engine.add_mesh(mesh);
            let _owners = vec![own.own(move |engine| drop(engine.remove_mesh(id)))];
            Ok(Self { shared: own, id, space, _owners })
        }))
    }

    /// The mesh goes with its layer, which has `owners`.
    pub fn of_layer(shared: Shared, id: MeshId, owners: Vec<Rc<Owner>>) -> Self {
        Self { shared, id, space: Space::Plan, _owners: owners }
    }
}

#[wasm_bindgen]
impl Mesh {
    #[wasm_bindgen(js_name = findPaths)]
    pub fn find_paths(&self, starts: &[f64], goals: &[f64], options: &str) -> Result<Promise> {
        let (id, space) = (self.id, self.space);
        let (starts, goals) = (space.points("starts", starts)?, space.points("goals", goals)?);
        let (requests, options) = Settings::read(options, |given| {
            let options = given.method()?.first_turns(given.first_turns()?);
            let (partial, limit) = (given.switch("partial")?, given.amount("costLimit")?);
            let snap = given.amount("snap")?.unwrap_or(0.0);
            let each = paired(starts, "goals", &goals)?.map(|(start, goal)| {
                let request = MeshRequest::new(start, goal);
                request.with_partial(partial).with_snap(snap).with_length_limit(limit)
            });
            Ok((requests(each)?, options))
        })?;
        Ok(self.shared.call(async move |engine| {
            let mut paths = MeshPaths::new();
            let report = engine.solve_mesh_into_async(id, &requests, options, &mut paths).await?;
            let mut columns =
                Columns::with_capacity(paths.iter().map(|it| 3 * it.points().len()).sum());
            for path in paths.iter() {
                let points = path.points().flat_map(|point| space.coordinates(point));
                columns.push(path.status(), path.length().unwrap_or(f64::INFINITY), points);
            }
            Ok(columns.into_object(&report))
        }))
    }

    pub fn prepare(&self, options: &str) -> Result<Promise> {
        let (id, options) = (self.id, Settings::read(options, Settings::method)?);
        Ok(self.shared.call(async move |engine| {
            engine.prepare_mesh_async(id, options).await?;
            Ok(JsValue::UNDEFINED)
        }))
    }
}
