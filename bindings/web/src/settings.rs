//! The options of `js/types.ts`. They come as JSON, so that a misspelt one is an error.

use pathwave::{
    Cell, ClusterSize, Cost, CostScale, DiagonalRule, Length, Options, Profile, StepCosts,
    internals,
};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::fault::{Result, choose};

/// An object whose entries are taken one by one.
pub struct Settings {
    left: Map<String, Value>,
    known: Vec<&'static str>,
}

impl Settings {
    /// What `read` makes of `json`. It must take every entry.
    pub fn read<T>(json: &str, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let left = serde_json::from_str(json).map_err(|_| "the options must be an object")?;
        let mut settings = Self { left, known: Vec::new() };
        let value = read(&mut settings)?;
        match settings.left.keys().next() {
            None => Ok(value),
            Some(name) => {
                let known = settings.known.join(", ");
                Err(format!("unknown option `{name}`: this call takes {known}").into())
            }
        }
    }

    pub fn take<T: DeserializeOwned>(&mut self, name: &'static str) -> Result<Option<T>> {
        self.known.push(name);
        let value = self.left.remove(name).unwrap_or_default();
        Ok(Option::deserialize(value).map_err(|cause| format!("{name}: {cause}"))?)
    }

    pub fn require<T: DeserializeOwned>(&mut self, name: &'static str) -> Result<T> {
        Ok(self.take(name)?.ok_or_else(|| format!("{name} is missing"))?)
    }

    pub fn switch(&mut self, name: &'static str) -> Result<bool> {
        Ok(self.take(name)?.unwrap_or(false))
    }

    pub fn choice<T>(
        &mut self,
        name: &'static str,
        choices: impl IntoIterator<Item = (&'static str, T)>,
    ) -> Result<Option<T>> {
        self.take::<String>(name)?.map(|given| choose(name, &given, choices)).transpose()
    }

    pub fn amount(&mut self, name: &'static str) -> Result<Option<f64>> {
        match self.take(name)? {
            Some(amount) if amount < 0.0 => Err(format!("{name} must not be negative").into()),
            amount => Ok(amount),
        }
    }

    pub fn length(&mut self, name: &'static str) -> Result<Length> {
        let cells = self.amount(name)?.unwrap_or(0.0);
        Ok(Length::from_cells(cells).map_err(|cause| format!("{name}: {cause}"))?)
    }

    pub fn cost_limit(&mut self, scale: CostScale) -> Result<Option<Cost>> {
        Ok(self.amount("costLimit")?.map(|limit| scale.limit_of(limit)))
    }

    pub fn method(&mut self) -> Result<Options<'static>> {
        let algorithms = internals::algorithms().map(|it| (it.name, it.algorithm));
        Ok(self.choice("algorithm", algorithms)?.unwrap_or_default().into())
    }

    /// The same on a grid, which has further settings.
    pub fn grid_method(&mut self) -> Result<Options<'static>> {
        let options = self.method()?.smooth(self.switch("smooth")?);
        let size = self.take("clusterSize")?.map(ClusterSize::new).transpose()?;
        Ok(options.cluster_size(size.unwrap_or_default()))
    }

    pub fn first_turns(&mut self) -> Result<Option<u32>> {
        self.take("firstTurns")
    }

    pub fn profile(&mut self) -> Result<Profile> {
        let costs = self
            .take("stepCosts")?
            .map(|[straight, diagonal]: [u32; 2]| StepCosts::new(straight, diagonal));
        let profile = Profile::default()
            .with_unit_size(self.take("unitSize")?.unwrap_or(1))?
            .with_diagonal_rule(self.choice("diagonal", DiagonalRule::NAMED)?.unwrap_or_default())
            .with_step_costs(costs.transpose()?.unwrap_or_default());
        match self.length("radius")? {
            radius if radius == Length::default() => Ok(profile),
            _ if profile.unit_size() > 1 => {
                Err("a unit has a unitSize or a radius, not both".into())
            }
            radius => Ok(profile.with_radius(radius)),
        }
    }

    /// The first and the last cell of a rectangle, unless it is empty.
    pub fn rect(&mut self) -> Result<Option<(Cell, Cell)>> {
        let (x, y): (i32, i32) = (self.require("x")?, self.require("y")?);
        let (width, height): (u32, u32) = (self.require("width")?, self.require("height")?);
        let last =
            |first: i32, count: u32| Some(first.saturating_add_unsigned(count.checked_sub(1)?));
        Ok(last(x, width).zip(last(y, height)).map(|last| (Cell::new(x, y), last.into())))
    }
}
