//! The columns that say which floor a cell is on.

use pathwave_model::{Cell, Floor, Map};

use crate::numbers::whole_number;
use crate::table::Table;

/// Those of a map that has several.
pub(crate) struct Floors(Vec<Floor>);

impl Floors {
    pub fn of(map: &Map) -> Self {
        Self(map.floors().filter(|_| map.n_floors() > 1).collect())
    }

    /// `columns` for `table`, unless there is one floor: such columns are then passed over, like any other.
    pub fn columns<const M: usize, const N: usize>(
        &self,
        table: &Table<M>,
        columns: [&'static str; N],
    ) -> [Option<&'static str>; N] {
        if !self.0.is_empty() {
            table.warn_without(&columns, "all cells are on floor 0");
        }
        columns.map(|name| (!self.0.is_empty()).then_some(name))
    }

    /// The map's cell for `cell` of the floor in `field`, or without that of floor 0.
    pub fn place(&self, cell: Cell, column: &str, field: &str) -> Result<Cell, String> {
        let number = if field.is_empty() { 0 } else { whole_number(column, field)? };
        match self.0.get(number as usize) {
            Some(floor) => Ok(floor.cell_of(cell)),
            None if number == 0 => Ok(cell),
            None => Err(format!(
                "{column} is {number}, and the last floor is {}",
                self.0.len().max(1) - 1
            )),
        }
    }

    /// The same, for a cell that must be on that floor.
    pub fn require(&self, cell: Cell, column: &str, field: &str) -> Result<Cell, String> {
        let placed = self.place(cell, column, field)?;
        let is_on_it = self.0.is_empty() || placed.x >= 0;
        let floor = if field.is_empty() { "0" } else { field };
        is_on_it.then_some(placed).ok_or_else(|| format!("cell {cell} is outside floor {floor}"))
    }
}
