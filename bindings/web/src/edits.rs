//! Changes to a layer's map, and to an overlay.

use js_sys::Promise;
use pathwave::{Cell, Edit, Link, LinkId, OverlayEdit, Terrain};
use wasm_bindgen::prelude::*;

use crate::arrays::{cells, paired};
use crate::fault::Result;
use crate::layer::Layer;
use crate::settings::Settings;

impl Layer {
    fn edit(&self, edits: Vec<Edit>) -> Promise {
        let map = self.map;
        self.shared.change(move |engine| Ok(engine.edit_map(map, &edits).map(drop)?))
    }

    fn edit_overlay(&self, edit: Option<OverlayEdit>) -> Promise {
        let id = self.id;
        self.shared.change(move |engine| Ok(engine.edit_overlay(id, edit.as_slice()).map(drop)?))
    }

    fn filling(&self, first: Cell, last: Cell, weight: f64) -> Result<Edit> {
        match Terrain::of_weight(weight) {
            _ if self.is_wide => Ok(Edit::fill_weight(first, last, weight)),
            Some(terrain) => Ok(Edit::fill(first, last, terrain)),
            None => Err(format!(
                "this map holds whole numbers from 0 to 255, not {weight}; for other positive weights, add it with a `minWeight`"
            )
            .into()),
        }
    }

    fn set_moves(&self, from: &[i32], to: &[i32], edit: fn(Cell, Cell) -> Edit) -> Result<Promise> {
        let to = cells("to", to)?;
        let moves = paired(cells("from", from)?, "to", &to)?;
        Ok(self.edit(moves.map(|(from, to)| edit(from, to)).collect()))
    }
}

#[wasm_bindgen]
impl Layer {
    #[wasm_bindgen(js_name = setWeights)]
    pub fn set_weights(&self, at: &[i32], weights: &[f64]) -> Result<Promise> {
        let each = paired(cells("cells", at)?, "weights", weights)?;
        Ok(self.edit(each.map(|(at, weight)| self.filling(at, at, weight)).collect::<Result<_>>()?))
    }

    pub fn fill(&self, rect: &str, weight: f64) -> Result<Promise> {
        let rect = Settings::read(rect, Settings::rect)?;
        let edit = rect.map(|(first, last)| self.filling(first, last, weight)).transpose()?;
        Ok(self.edit(Vec::from_iter(edit)))
    }

    #[wasm_bindgen(js_name = closeMoves)]
    pub fn close_moves(&self, from: &[i32], to: &[i32]) -> Result<Promise> {
        self.set_moves(from, to, Edit::close_move_to)
    }

    #[wasm_bindgen(js_name = openMoves)]
    pub fn open_moves(&self, from: &[i32], to: &[i32]) -> Result<Promise> {
        self.set_moves(from, to, Edit::open_move_to)
    }

    #[wasm_bindgen(js_name = addLinks)]
    pub fn add_links(&self, from: &[i32], to: &[i32], costs: &[f64]) -> Result<Promise> {
        let (map, to) = (self.map, cells("to", to)?);
        let each = paired(paired(cells("from", from)?, "to", &to)?, "costs", costs)?;
        let links = each.map(|((from, to), cost)| Ok(Link::new(from, to, cost)?));
        let links = links.collect::<Result<Vec<_>>>()?;
        Ok(self.shared.call(async move |engine| {
            let ids = Vec::from_iter((engine.map(map)?.next_link_id().0..).take(links.len()));
            let edits = ids.iter().zip(links).map(|(&id, link)| Edit::set_link(LinkId(id), link));
            engine.edit_map(map, &Vec::from_iter(edits))?;
            Ok(ids)
        }))
    }

    #[wasm_bindgen(js_name = removeLinks)]
    pub fn remove_links(&self, ids: &[u32]) -> Promise {
        self.edit(ids.iter().map(|&id| Edit::remove_link(LinkId(id))).collect())
    }

    pub fn raise(&self, rect: &str, weight: f64) -> Result<Promise> {
        let edit = |(first, last): (Cell, Cell)| match weight {
            f64::INFINITY => OverlayEdit::block(first).through(last),
            _ => OverlayEdit::add(first, weight).through(last),
        };
        Ok(self.edit_overlay(Settings::read(rect, Settings::rect)?.map(edit)))
    }

    pub fn clear(&self, rect: Option<String>) -> Result<Promise> {
        let Some(rect) = rect else { return Ok(self.edit_overlay(Some(OverlayEdit::clear_all()))) };
        let rect = Settings::read(&rect, Settings::rect)?;
        Ok(self.edit_overlay(rect.map(|(first, last)| OverlayEdit::clear(first).through(last))))
    }
}
