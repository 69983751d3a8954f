//! From the words of the command line to values.

use std::ffi::OsString;
use std::fmt;
use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, RangedU64ValueParser, TypedValueParser};
use pathwave::{ClusterSize, CostScale, StepCosts};

use crate::failure::Failure;

#[derive(Clone, Copy, Debug)]
pub enum Place {
    /// A cell, or with `--world` a position.
    Pair([f64; 2]),
    /// On a mesh, a position with its height.
    Triple([f64; 3]),
    /// A cell of the floor of this number.
    OnFloor([i32; 2], usize),
    Node(i64),
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Pair([x, y]) => write!(f, "{x},{y}"),
            Self::Triple([x, y, z]) => write!(f, "{x},{y},{z}"),
            Self::OnFloor([x, y], floor) => write!(f, "{x},{y}@{floor}"),
            Self::Node(name) => name.fmt(f),
        }
    }
}

/// One end of a request. In an edge list, any word may name a node.
#[derive(Clone, Debug)]
pub struct End(pub String);

impl End {
    pub fn place(&self) -> Result<Place, Failure> {
        place(&self.0)
            .map_err(|cause| Failure::BadInput(format!("`{}` is no place: {cause}", self.0)))
    }
}

pub(super) fn end(text: &str) -> Result<End, &'static str> {
    // An option that follows one without its value is no name.
    if text.starts_with("--") {
        Err("expected a place, such as 12,7")
    } else {
        Ok(End(text.into()))
    }
}

/// Joins an option that takes many places to each of them, as `-1.5,2` would otherwise pass for an option.
pub fn arguments(given: Vec<OsString>) -> Vec<OsString> {
    let (mut words, mut open_list) = (Vec::<OsString>::new(), None);
    let command = given.iter().skip(1).find(|it| !it.as_encoded_bytes().starts_with(b"-"));
    let lists =
        if command.is_some_and(|it| it == "field") { &["--to", "--from"][..] } else { &["--to"] };
    for word in given {
        let is_place =
            word.to_str().is_some_and(|word| priced_place(word).is_ok() || place(word).is_ok());
        open_list = lists.iter().find(|&&name| word == name).or(open_list.filter(|_| is_place));
        if let Some(&name) = open_list.filter(|_| is_place) {
            words.pop_if(|last| last == name);
            words.push(OsString::from_iter([format!("{name}=").into(), word]));
        } else {
            words.push(word);
        }
    }
    words
}

pub(super) fn one_of<T: Copy + Send + Sync + 'static>(
    choices: impl IntoIterator<Item = (&'static str, T)>,
) -> impl TypedValueParser<Value = T> {
    let (names, values): (Vec<_>, Vec<_>) = choices.into_iter().unzip();
    PossibleValuesParser::new(names.clone()).try_map(move |given| {
        names.iter().position(|&name| name == given).map(|ix| values[ix]).ok_or("no such choice")
    })
}

pub(super) fn count(most: u64) -> impl TypedValueParser<Value = NonZeroUsize> {
    RangedU64ValueParser::<usize>::new().range(1..=most).try_map(NonZeroUsize::try_from)
}

fn pair<T>(text: &str, parse: impl Fn(&str) -> Option<T>) -> Option<(T, T)> {
    let (first, second) = text.split_once(',')?;
    parse(first.trim()).zip(parse(second.trim()))
}

fn place(text: &str) -> Result<Place, &'static str> {
    if let Some((cell, floor)) = text.split_once('@') {
        let place = pair(cell, |it| it.parse().ok()).zip(floor.trim().parse().ok());
        let place = place.map(|(cell, floor)| Place::OnFloor(cell.into(), floor));
        return place.ok_or("expected a cell and the number of its floor, such as 12,7@1");
    }
    let number = |text: &str| text.parse().ok().filter(|number: &f64| number.is_finite());
    let place = text
        .trim()
        .parse()
        .map(Place::Node)
        .ok()
        .or(pair(text, number).map(|at| Place::Pair(at.into())))
        .or_else(|| {
            let (x, rest) = text.split_once(',')?;
            number(x.trim()).zip(pair(rest, number)).map(|(x, (y, z))| Place::Triple([x, y, z]))
        });
    place.ok_or("expected two whole numbers, such as 12,7, or with --world two in metres; for any-angle paths, finite X,Z or X,Y,Z")
}

pub(super) fn priced_place(text: &str) -> Result<(Place, f64), &'static str> {
    match text.match_indices(',').nth(1) {
        Some((comma, _)) => Ok((place(&text[..comma])?, cost(text[comma + 1..].trim())?)),
        None => Ok((place(text)?, 0.0)),
    }
}

pub(super) fn step_costs(text: &str) -> Result<StepCosts, String> {
    let (straight, diagonal) = pair(text, |text| text.parse().ok())
        .ok_or("expected two whole numbers below 2^32, such as 10,14")?;
    StepCosts::new(straight, diagonal).map_err(|error| error.to_string())
}

pub(super) fn tile_ids(text: &str) -> Result<RangeInclusive<u32>, &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let [first, last] = [first, last].map(|it| it.trim().parse().ok().filter(|&id| id > 0));
    let ids = first.zip(last).map(|(first, last)| first..=last).filter(|it| !it.is_empty());
    ids.ok_or("expected global tile ids, which count from 1, such as 5,7-9")
}

pub(super) fn cluster_size(text: &str) -> Result<ClusterSize, String> {
    let size = text.parse().map_err(|_| "expected a whole number, such as 16")?;
    ClusterSize::new(size).map_err(|error| error.to_string())
}

pub(super) fn cost(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&cost| cost >= 0.0).ok_or("expected a number that is not negative")
}

pub(super) fn positive(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|&it: &f64| it.is_normal() && it > 0.0);
    number.ok_or("expected a number above 0")
}

pub(super) fn inflation(text: &str) -> Result<(f64, f64), &'static str> {
    pair(text, |text| cost(text).ok().filter(|it| it.is_finite()))
        .ok_or("expected two numbers that are not negative, such as 0.55,3")
}

pub(super) fn cost_scale(text: &str) -> Result<CostScale, String> {
    CostScale::new(text.parse().unwrap_or(f64::NAN)).map_err(|error| error.to_string())
}

pub fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// Checked now, so that a slip in the name does not cost a long run.
pub(super) fn output_path(text: &str, extensions: &[&str]) -> Result<PathBuf, String> {
    let path = PathBuf::from(text);
    if !extensions.iter().any(|wanted| has_extension(&path, wanted)) {
        return Err(format!("the name must end in .{}", extensions.join(" or .")));
    }
    match path.parent().filter(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) {
        Some(folder) => Err(format!("there is no folder {}", folder.display())),
        None => Ok(path),
    }
}
