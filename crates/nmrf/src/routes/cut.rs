//! A balanced, almost balanced or submodular network is one minimum cut, or two.

use nmrf_core::{Meter, Stage};
use nmrf_map::{Job, Next};

use super::conclude;

pub(crate) fn min_cut(job: &mut Job, meter: &mut Meter<'_>) -> Next {
    let patience = job.patience();
    let Some(thresholds) = job.thresholds(meter) else {
        return Next::Declined("a table is neither submodular nor supermodular");
    };
    let Ok(Some(balance)) = meter.limited(patience, |meter| thresholds.binary.balance(meter))
    else {
        return Next::Declined("the model has frustrated cycles");
    };
    meter.visit(Stage::MinCut);
    let (assignment, bound) = thresholds.lift(&thresholds.binary.cut(&balance, meter));
    conclude(job, assignment, bound, meter)
}
