//! Flat arrays, as the engine's own types.

use pathwave::Cell;

use crate::fault::Result;

/// With more, the requests and their paths would soon fill the 4 GiB that WebAssembly has.
const MAX_REQUESTS: usize = 1 << 22;

/// `numbers`, in positions of `N` coordinates.
pub fn positions<'a, T, const N: usize>(name: &str, numbers: &'a [T]) -> Result<&'a [[T; N]]> {
    match numbers.as_chunks() {
        (positions, []) => Ok(positions),
        _ => {
            Err(format!("{name} has {} numbers, but each position takes {N}", numbers.len()).into())
        }
    }
}

pub fn cells(name: &str, numbers: &[i32]) -> Result<Vec<Cell>> {
    Ok(positions(name, numbers)?.iter().map(|&[x, y]| Cell::new(x, y)).collect())
}

/// Each of `items` with its own entry of `values`, or with the only one.
pub fn paired<T, V: Copy>(
    items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
    name: &str,
    values: &[V],
) -> Result<impl ExactSizeIterator<Item = (T, V)>> {
    let (items, n_values) = (items.into_iter(), values.len());
    if n_values != items.len() && n_values != 1 {
        return Err(format!(
            "{name}: {n_values} are given for {}; give one for all, or one each",
            items.len()
        )
        .into());
    }
    Ok(items.enumerate().map(move |(ix, item)| (item, values[ix % n_values])))
}

pub fn requests<R>(each: impl ExactSizeIterator<Item = R>) -> Result<Vec<R>> {
    match each.len() {
        ..=MAX_REQUESTS => Ok(each.collect()),
        count => Err(format!("a batch has at most {MAX_REQUESTS} requests, not {count}").into()),
    }
}
