//! The flags that choose one of the papers' methods for stable sets.

use anyhow::ensure;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use nmrf::lp::{LpError, LpSolver};
use nmrf::mwss::{Method, Options};
use nmrf::sdp::{SdpSolver, ThetaError};

#[derive(clap::Args)]
#[command(next_help_heading = "Method")]
pub struct MethodArgs {
    /// `auto` is exact on every input. The others solve a stable set problem as the papers do: lp,
    /// sdp and smooth are exact if its graph is perfect, while mplp and cd2mp can stall
    #[arg(long, default_value_t, ignore_case = true, value_parser = one_of(Method::ALL, Method::name))]
    method: Method,
    /// The solver behind --method lp [default: highs if it is built in, or else microlp]
    #[arg(long, value_name = "SOLVER", ignore_case = true, value_parser = one_of(LpSolver::ALL, LpSolver::name))]
    lp_solver: Option<LpSolver>,
    #[command(flatten)]
    sdp: SdpArgs,
}

#[derive(clap::Args)]
pub struct SdpArgs {
    /// The solver for semidefinite programs [default: native, which chooses between interior and admm]
    #[arg(long, value_name = "SOLVER", ignore_case = true, value_parser = one_of(SdpSolver::ALL, SdpSolver::name))]
    sdp_solver: Option<SdpSolver>,
}

impl MethodArgs {
    pub fn options(&self) -> anyhow::Result<Options> {
        let (method, lp_solver) = (self.method, self.lp_solver.unwrap_or_default());
        ensure!(self.lp_solver.is_none() || method == Method::Lp, "--lp-solver needs --method lp");
        ensure!(
            self.sdp.sdp_solver.is_none() || method == Method::Sdp,
            "--sdp-solver needs --method sdp"
        );
        ensure!(
            LpSolver::available().any(|solver| solver == lp_solver),
            LpError::Unavailable(lp_solver)
        );
        Ok(Options::from(method).with_lp_solver(lp_solver).with_sdp_solver(self.sdp.solver()?))
    }
}

impl SdpArgs {
    pub fn solver(&self) -> anyhow::Result<SdpSolver> {
        let chosen = self.sdp_solver.unwrap_or_default();
        ensure!(SdpSolver::available().any(|solver| solver == chosen), ThetaError::Unavailable);
        Ok(chosen)
    }
}

/// Parses the name of one of `all`.
pub fn one_of<T: Copy + Send + Sync>(
    all: &'static [T],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(all.iter().map(|&each| name(each))).map(move |chosen| {
        *all.iter().find(|&&each| name(each).eq_ignore_ascii_case(&chosen)).expect("a listed name")
    })
}
