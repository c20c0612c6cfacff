//! The route and the ticks of each family. They are the same on every machine, so a change to either shows here.

use std::fmt::Write;

use nmrf::{Budget, Evidence, Options, Status};
use nmrf_testkit::Rng;
use nmrf_testkit::catalog::FAMILIES;

#[test]
fn routes_and_ticks() {
    let mut table = String::new();
    for (name, generate) in FAMILIES {
        let model = generate(&mut Rng::with_seed(1));
        let budget = Budget::default().with_tick_limit(1 << 30);
        let outcome = nmrf::map(&model, &Evidence::new(), &Options::default(), &budget);
        assert_eq!(outcome.status(), Status::Optimal, "{name}");
        let route: Vec<&str> = outcome.route().iter().map(|stage| stage.name()).collect();
        writeln!(table, "{name:32} {:>11}  {}", outcome.work(), route.join(", ")).unwrap();
    }
    insta::assert_snapshot!(table);
}
