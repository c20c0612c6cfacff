//! The Lovász theta function.

use nmrf_core::{Meter, Weight, Weights};
use nmrf_sdp::{Options, ThetaError, theta_metered};

use super::{Failure, Part, Relaxed, Request};
use crate::greedy::quick_answer;
use crate::{Method, MethodError};

pub(super) fn relax(
    part: &Part<'_>,
    request: &Request<'_>,
    meter: &mut Meter<'_>,
) -> Result<Relaxed, Failure> {
    // Even a part that there is no time to solve would get its matrices.
    meter.budget().admit_step(0.0)?;
    let reals = part.weights.iter().map(|&weight| weight as f64).collect();
    let weights = Weights::from_reals(reals).expect("fixed-point weights are finite");
    let (goal, most) = (request.goal, quick_answer(&part.graph, &part.weights).1);
    let tolerance = (request.precision(most) / most as f64).min(1e-3);
    let options =
        Options::default().with_solver(request.options.sdp_solver).with_tolerance(tolerance);
    let stable_gap = 0.999 * goal.step() as f64;
    let listener = |_, upper: f64| (request.listener)(None, upper.ceil() as Weight);
    let found = theta_metered(&part.graph, &weights, &options, stable_gap, meter, &listener);
    let found = found.map_err(|error| {
        Failure::Refused(match error {
            ThetaError::TooLarge { .. } => MethodError::TooLarge {
                method: Method::Sdp,
                size: error.to_string(),
                instead: Method::Smooth,
            },
            error => MethodError::Sdp(error),
        })
    })?;
    // A weight may have been rounded down on its way to a float.
    let bound_of = |upper: f64| goal.round_down((upper * (1.0 + 2.0 * f64::EPSILON)) as Weight);
    let bound: Weight = found.components.iter().map(|component| bound_of(component.upper)).sum();
    Ok(Relaxed::from_point(part, found.point.as_slice(), bound.min(most), found.lower))
}
