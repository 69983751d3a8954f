//! Rows of two nodes and a Python dictionary, as NetworkX's `write_edgelist` has them.

use py_literal::Value;

use crate::lines::excerpt;

/// What a weight may be called, the likeliest first.
pub const WEIGHTS: [&str; 3] = ["weight", "cost", "length"];
/// The parser of Python's literals takes exponential time in their depth.
const MOST_BRACKETS: usize = 6;

/// What the rows so far have shown.
#[derive(Default)]
pub struct Attributes {
    weight_key: Option<&'static str>,
    has_any: bool,
}

impl Attributes {
    /// The two names, and the text of any weight. `asked` is the key of that, if it has been named.
    pub fn row<'a>(
        &mut self,
        line: &'a str,
        asked: Option<&str>,
    ) -> Result<([&'a str; 2], Option<String>), String> {
        let (ends, entries) = parse(line).ok_or_else(|| {
            format!("expected two nodes and a dictionary of plain values, not `{}`", excerpt(line))
        })?;
        let value = |key: &str| {
            let entry = entries.iter().find(|(it, _)| it.as_string().is_some_and(|it| it == key));
            entry.map(|(_, value)| value.to_string())
        };
        if let Some(key) = asked {
            return Ok((ends, Some(value(key).ok_or_else(|| format!("the edge has no {key}"))?)));
        }
        self.has_any |= !entries.is_empty();
        let Some(key) = WEIGHTS.into_iter().find(|key| value(key).is_some()) else {
            return Ok((ends, None));
        };
        match *self.weight_key.get_or_insert(key) {
            first if first == key => Ok((ends, value(key))),
            first => Err(format!("this edge goes by its {key}, but an earlier one by its {first}")),
        }
    }

    /// Whether there were attributes, but no weight among them.
    pub fn lack_weights(&self) -> bool {
        self.has_any && self.weight_key.is_none()
    }
}

type Entries = Vec<(Value, Value)>;

fn parse(line: &str) -> Option<([&str; 2], Entries)> {
    let (names, dictionary) = line.split_at(line.find('{')?);
    let names = names.split([' ', '\t', ',', ';']).filter(|it| !it.is_empty());
    let dictionary = without_numpy(dictionary.trim_end());
    let is_flat = dictionary.matches(['{', '[', '(']).count() <= MOST_BRACKETS;
    let Ok(Value::Dict(entries)) = is_flat.then(|| dictionary.parse())? else { return None };
    Some((Vec::from_iter(names).try_into().ok()?, entries))
}

/// NumPy 2 prints a number as `np.float64(1.5)`, which is no literal.
fn without_numpy(dictionary: &str) -> String {
    let mut parts = dictionary.split(": np.");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| {
        let rest = part.split_once('(').map_or(part, |(_type, rest)| rest);
        text + ": " + &rest.replacen(')', "", 1)
    })
}
