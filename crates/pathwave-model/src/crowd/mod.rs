//! Crowds that keep apart, in integers.
//!
//! A step is one or more *substeps*, in which no agent walks farther than half its radius. Each has these parts:
//!
//! 1. An agent [takes aim](Scene::take_aim) along its path or its field.
//! 2. A counting sort puts the agents into a [`Grid`], where each finds its nearest neighbours.
//! 3. It [steers](Steering): it steps aside from those that it would meet, and slows down behind those in its way.
//! 4. Jacobi iterations [separate](Motion::separate) those who overlap all the same.
//!
//! This is position-based dynamics, after Weiss, Litteneker, Jiang and Terzopoulos, "Position-Based Multi-Agent
//! Dynamics for Real-Time Crowd Simulation" (2017). Unlike there, looking ahead changes the velocity that an agent
//! wants, and is no constraint. An agent also pushes less the more it is squeezed, so that pressure does not grow
//! with the size of the crowd.
//!
//! Each agent has a *slot* for as long as it lives, and a *place* in the sorted order of one substep.
//!
//! Agents see only what the others were before a pass, and take sums, minima and maxima over them. So no order
//! leaves a trace in the result. The [`Population`] is the host's part: ids, destinations and paths.

mod agent;
mod body;
mod error;
mod file;
mod fixed;
mod formation;
mod grid;
mod ground;
mod guide;
mod id;
mod motion;
mod neighbours;
mod plan;
mod population;
mod steering;

pub use agent::{AgentSpec, AgentState, AgentStatus, Destination};
pub use body::{Aim, Body, FIRST_FIELD, Guide, Phase};
pub use error::{AgentFault, CrowdError};
pub use fixed::{COARSE_SHIFT, FINE_BITS, UNIT_BITS, Xy};
pub use formation::Formation;
pub use grid::{Grid, N_NEIGHBOURS, NO_KEY, ROW_SPREAD};
pub use ground::{Ground, MOST_CLEARANCE};
pub use guide::{AIM_EVERY, HORIZON, LONGEST_STRIDE, NEAR, NO_POINT, SIGHT, Scene};
pub use id::{AgentId, SLOT_BITS};
pub use motion::{MOST_MOVE, Motion, N_ITERATIONS};
pub use neighbours::{Disc, STILL_SUBSTEPS};
pub use plan::{Plan, Upload};
pub use population::{Population, Substeps};
pub use steering::Steering;
