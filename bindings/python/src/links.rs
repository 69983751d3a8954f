//! Links, between NumPy's arrays and the engine's.

use numpy::{IntoPyArray, PyReadonlyArray1};
use pathwave::{Edit, Link, LinkId, LinkKind, ModelError};
use pyo3::prelude::*;

use crate::arrays::{Positions, Table, Vector, cells, positions};
use crate::error::raise;

/// The starts, the ends, the costs and the kinds of some links.
#[derive(FromPyObject)]
pub struct NewLinks<'py>(
    Positions<'py>,
    Positions<'py>,
    PyReadonlyArray1<'py, f64>,
    PyReadonlyArray1<'py, u8>,
);

/// The ids of some links, and then the same.
pub type LinkColumns<'py> =
    (Vector<'py, u32>, Table<'py, i32>, Table<'py, i32>, Vector<'py, f64>, Vector<'py, u8>);

impl NewLinks<'_> {
    pub fn each(&self) -> PyResult<Vec<Link>> {
        let Self(starts, ends, costs, kinds) = self;
        let rows =
            cells(starts)?.zip(cells(ends)?).zip(costs.as_slice()?.iter().zip(kinds.as_slice()?));
        let links = rows.map(|((from, to), (&cost, &kind))| {
            Ok(Link::new(from, to, cost)?.with_kind(LinkKind(kind)))
        });
        links.collect::<Result<_, ModelError>>().map_err(raise)
    }
}

/// Those that add `links` after the last of `map`.
pub fn additions(map: &pathwave::Map, links: Vec<Link>) -> Vec<Edit> {
    let ids = (map.next_link_id().0..).map(LinkId);
    ids.zip(links).map(|(id, link)| Edit::set_link(id, link)).collect()
}

pub fn columns<'py>(py: Python<'py>, map: &pathwave::Map) -> PyResult<LinkColumns<'py>> {
    let links = || map.links().map(|(_, link)| link);
    Ok((
        Vec::from_iter(map.links().map(|(id, _)| id.0)).into_pyarray(py),
        positions(py, links().map(|link| link.from()))?,
        positions(py, links().map(|link| link.to()))?,
        Vec::from_iter(links().map(Link::cost)).into_pyarray(py),
        Vec::from_iter(links().map(|link| link.kind().0)).into_pyarray(py),
    ))
}
