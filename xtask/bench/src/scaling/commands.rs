//! The commands of the program.

use super::cases::Cases;
use super::inputs::*;

pub fn add(cases: &mut Cases) {
    cases
        .on(IMAGE, 10_000)
        .command("map in.uai ...")
        .command("map in.uai --json --output out.MPE ...")
        .command("map in.uai --top 10 ...")
        .command("explain in.uai ...")
        .command("marginals in.uai --method bp ...")
        .command("compile in.uai out.dimacs");
    cases
        .on(NETWORK, 10_000)
        .command("map in.uai ...")
        .command("explain in.uai ...")
        .command("marginals in.uai ...")
        .command("marginals in.uai --json ...")
        .command("convert in.uai out.bif")
        .command("convert in.uai out.wcsp");
    cases.on(SPIN_GLASS, 400).command("map in.uai ...");
    cases
        .on(NETWORK, 3000)
        .command("map in.uai --output start.MPE && map in.uai --start start.MPE ...");
    cases.on(SPIN_GLASS, 10_000).command("explain in.uai --svg out.svg ...");
    cases
        .on(BALANCED, 20_000)
        .command("map in.uai ...")
        .command("explain in.uai ...")
        .command("compile in.uai out.dimacs")
        .command("compile in.uai out.dimacs --raw");
    cases
        .on(BALANCED, 400)
        .command("map in.uai --method lp ...")
        .command("map in.uai --method smooth ...");
    cases.on(FERROMAGNET, 1000).command("marginals in.uai --method bethe ...");
    cases
        .on(GEOMETRIC, 30_000)
        .command("graph stable in.dimacs ...")
        .command("graph clique in.dimacs ...")
        .command("graph color in.dimacs ...")
        .command("graph perfect in.dimacs ...")
        .command("graph cliques in.dimacs ...")
        .command("graph cliques in.dimacs --count ...")
        .command("graph line in.dimacs out.dimacs")
        .command("convert in.dimacs out.metis")
        .command("completions bash");
    cases.on(CHORDAL, 30_000).command("graph perfect in.dimacs --json ...");
    cases.on(DENSE, 200_000).command("graph complement in.dimacs out.dimacs");
    cases.on(DENSE, 2000).command("graph theta in.dimacs ...");
    for (family, usual) in [(IMAGE, 2500), (NETWORK, 3000), (SPIN_GLASS, 100)] {
        cases
            .on(family, usual)
            .command("map in.uai --proof out.proof ...")
            .command("map in.uai --proof out.proof --time-limit=20 && check in.uai out.proof ...");
    }
    cases.on(GEOMETRIC, 1000).command("graph stable in.dimacs --proof out.proof ...");
}
