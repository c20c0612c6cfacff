"""Runs other solvers for `cargo xtask bench --peers`.

    peers.py                       prints which peers are installed
    peers.py PEER FOLDER SECONDS   runs one on the input that was exported to FOLDER

The reply goes to FOLDER/reply.json, since solvers print what they like. It is null if the peer
takes no such input. A peer that overruns its CPU time is ended by a signal.
"""

import gzip
import json
import lzma
import math
import os
import re
import resource
import shutil
import signal
import subprocess
import sys
from array import array
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, field
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")

MEMORY_BYTES = 8 << 30


@dataclass
class Reply:
    seconds: float
    complete: bool = True
    values: list[float] = field(default_factory=list)
    # An assignment for the caller to score, or an empty list if none was found.
    solution: list[int] | None = None


def numbers(name: str) -> "array[float]":
    return array("d", Path(name).read_bytes())


def indices(name: str) -> list[int]:
    return [int(number) for number in numbers(name)]


def pairs(name: str) -> list[tuple[int, int]]:
    flat = indices(name)
    return list(zip(flat[::2], flat[1::2], strict=True))


def factors() -> Iterator[tuple[list[int], Any]]:
    """Each scope with its log-potentials, as an array with an axis for each variable."""
    import numpy as np

    domains, scopes, scores = indices("domains"), iter(indices("scopes")), np.fromfile("scores")
    for arity in indices("arities"):
        scope = [next(scopes) for _ in range(arity)]
        shape = [domains[variable] for variable in scope]
        yield scope, scores[: math.prod(shape)].reshape(shape)
        scores = scores[math.prod(shape) :]


def small_integer_weights() -> list[int] | None:
    """The weights, unless they would be wrong as positive 32-bit integers."""
    weights = numbers("weights")
    fit = sum(weights) < 2**31 and all(weight >= 1 and weight.is_integer() for weight in weights)
    return indices("weights") if fit else None


def write_lines(name: str, *parts: Iterable[str]) -> None:
    with open(name, "w") as file:
        file.writelines(f"{line}\n" for part in parts for line in part)


def cpu_seconds(whose: int = resource.RUSAGE_SELF) -> float:
    """Unlike `time.process_time`, this stays fine-grained while a CPU timer is set."""
    usage = resource.getrusage(whose)
    return usage.ru_utime + usage.ru_stime


def timed(call: Callable[[], T], limit: int) -> tuple[T, float]:
    """The result of a library's call, and its CPU time."""
    # Python does not handle this signal, so it ends even a call that never returns to the interpreter.
    signal.setitimer(signal.ITIMER_PROF, limit + 1)
    start = cpu_seconds()
    result = call()
    seconds = cpu_seconds() - start
    signal.setitimer(signal.ITIMER_PROF, 0)
    return result, seconds


def timed_program(command: list[str], limit: int) -> tuple[str | None, float]:
    """What a program printed, unless it overran, and its CPU time."""
    start = cpu_seconds(resource.RUSAGE_CHILDREN)
    set_limit = partial(resource.setrlimit, resource.RLIMIT_CPU, (limit + 1, limit + 1))
    ended = subprocess.run(command, stdout=subprocess.PIPE, text=True, preexec_fn=set_limit, check=False)
    seconds = cpu_seconds(resource.RUSAGE_CHILDREN) - start
    if ended.returncode < 0 and seconds > limit:
        return None, seconds
    ended.check_returncode()
    return ended.stdout, seconds


def printed_value(command: list[str], pattern: str, limit: int) -> Reply:
    printed, seconds = timed_program(command, limit)
    if printed is None:
        return Reply(seconds, complete=False)
    return Reply(seconds, values=[float(re.findall(pattern, printed)[-1])])


def toulbar2(limit: int, vac: bool) -> Reply:
    """With `vac`, the options that its manual advises for models whose relaxation is tight."""
    source = json.loads(Path("source.json").read_text())
    file = f"toulbar2.{source['extension']}"
    openers: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open}
    with openers.get(Path(source["path"]).suffix.lower(), open)(source["path"], "rb") as model:
        Path(file).write_bytes(model.read())
    is_pairwise = max(indices("arities"), default=0) <= 2
    solve = toulbar2_package if find("pytoulbar2") else toulbar2_program
    return solve(file, limit, vac, vac and is_pairwise)


def toulbar2_package(file: str, limit: int, vac: bool, probing: bool) -> Reply:
    import pytoulbar2

    network = pytoulbar2.CFN(vac=1_000_000 if vac else 0)
    if vac:
        network.Option.vacValueHeuristic = True
    if probing:
        network.Option.FullEAC, network.Option.VACthreshold, network.Option.useRASPS = True, True, 1

    def read_and_solve() -> list[int]:
        try:
            network.Read(file)
            best = network.Solve(timeLimit=limit)
        except network.Contradiction:
            return []
        return list(best[0]) if best else []

    solution, seconds = timed(read_and_solve, limit)
    return Reply(seconds, not network.Option.limited and seconds < limit, solution=solution)


def toulbar2_program(file: str, limit: int, vac: bool, probing: bool) -> Reply:
    best = Path("best.sol")
    best.unlink(missing_ok=True)
    flags = ["-A", "-V"] * vac + ["-vacint", "-vacthr", "-rasps=1000"] * probing
    printed, seconds = timed_program(["toulbar2", file, f"-timer={limit}", f"-w={best}", *flags], limit)
    if printed is None:
        return Reply(seconds, complete=False)
    found = best.read_text().splitlines() if best.exists() else []
    complete = bool(re.search(r"^(Optimum:|No solution in)", printed, re.MULTILINE))
    return Reply(seconds, complete, solution=[int(state) for line in found[-1:] for state in line.split()])


def highs(limit: int) -> Reply | None:
    """The integer program whose relaxation is the local polytope."""
    import numpy as np
    from scipy import optimize, sparse

    if not Path("scores").exists():
        return None
    domains = indices("domains")
    starts = np.cumsum([0, *domains])
    # Columns are states, then the allowed entries of larger factors. Row v says that variable v has one state.
    unaries, entries = np.zeros(starts[-1]), list[Any]()
    terms = [(np.repeat(range(len(domains)), domains), np.arange(starts[-1]), 1.0)]
    height, width = len(domains), starts[-1]
    for variable, state in pairs("evidence"):
        unaries[np.delete(np.arange(starts[variable], starts[variable + 1]), state)] = -np.inf
    for scope, table in factors():
        if len(scope) == 1:
            unaries[starts[scope[0]] : starts[scope[0] + 1]] += table
        elif scope:
            tuples = np.argwhere(table > -np.inf)
            entries.append(table[table > -np.inf])
            for position, variable in enumerate(scope):
                states = np.arange(domains[variable])
                terms.append((height + tuples[:, position], width + np.arange(len(tuples)), 1.0))
                terms.append((height + states, starts[variable] + states, -1.0))
                height += len(states)
            width += len(tuples)
    rows, columns = (np.concatenate([term[axis] for term in terms]) for axis in (0, 1))
    signs = np.repeat([sign for *_, sign in terms], [len(own) for own, *_ in terms])
    gains = np.concatenate([unaries, *entries])
    allowed, totals = gains > -np.inf, np.where(np.arange(height) < len(domains), 1.0, 0.0)
    solve = partial(
        optimize.milp,
        np.where(allowed, -gains, 0.0),
        integrality=np.arange(width) < starts[-1],
        bounds=(0.0, allowed.astype(float)),
        constraints=(sparse.csc_array((signs, (rows, columns)), shape=(height, width)), totals, totals),
        options={"time_limit": limit, "mip_rel_gap": 0.0},
    )
    result, seconds = timed(solve, limit)
    choices = [] if result.x is None else np.split(result.x, starts[1:])[:-1]
    is_optimal_or_infeasible = result.status in (0, 2)
    return Reply(seconds, is_optimal_or_infeasible, solution=[int(own.argmax()) for own in choices])


def pyagrum(limit: int) -> Reply | None:
    import numpy as np
    import pyagrum as gum

    if indices("is_bayesian") != [1] or not Path("scores").exists():
        return None
    gum.setNumberOfThreads(1)
    network = gum.BayesNet()
    nodes = [network.add(gum.RangeVariable(f"v{at}", "", 0, own - 1)) for at, own in enumerate(indices("domains"))]
    for (*parents, child), table in factors():
        # A table of pyAgrum's has its child fastest, and then its parents in the order of their arcs.
        for parent in reversed(parents):
            network.addArc(nodes[parent], nodes[child])
        network.cpt(nodes[child]).fillWith(np.exp(table).ravel().tolist())
    evidence = {f"v{variable}": state for variable, state in pairs("evidence")}

    def infer() -> list[Any]:
        engine = gum.LazyPropagation(network)
        engine.setNumberOfThreads(1)
        engine.setEvidence(evidence)
        engine.makeInference()
        return [engine.posterior(node) for node in nodes]

    marginals, seconds = timed(infer, limit)
    return Reply(seconds, values=[probability for own in marginals for probability in own.tolist()])


def pymaxflow(limit: int) -> Reply:
    import maxflow
    import numpy as np

    side, weight = int(numbers("shape")[0]), numbers("shape")[1]
    dark, light = (-np.fromfile("numbers").reshape(side, side, 2)[..., label] for label in (0, 1))
    # Each edge once, which is faster than the default of one arc at a time.
    right_and_down = np.array([[0, 0, 0], [0, 0, 1], [0, 1, 0]])

    def cut() -> float:
        graph = maxflow.Graph[float](side * side, 2 * side * side)
        nodes = graph.add_grid_nodes((side, side))
        graph.add_grid_edges(nodes, weight, structure=right_and_down, symmetric=True)
        graph.add_grid_tedges(nodes, light, dark)
        cost: float = graph.maxflow()
        graph.get_grid_segments(nodes)
        return cost

    cost, seconds = timed(cut, limit)
    return Reply(seconds, values=[-cost])


def assignment(limit: int, columns_of: Callable[[Any], Any]) -> Reply:
    import numpy as np

    gains = np.fromfile("numbers").reshape(indices("shape")[0], -1)
    columns, seconds = timed(partial(columns_of, gains.max() - gains), limit)
    return Reply(seconds, values=[float(gains[range(len(gains)), columns].sum())])


def scipy(limit: int) -> Reply:
    from scipy.optimize import linear_sum_assignment

    return assignment(limit, lambda costs: linear_sum_assignment(costs)[1])


def lap(limit: int) -> Reply:
    from lap import lapjv

    return assignment(limit, lambda costs: lapjv(costs)[1])


def kamis(limit: int) -> Reply | None:
    import chszlablib
    import numpy as np

    if (weights := small_integer_weights()) is None:
        return None
    edges = np.fromfile("edges").astype(int).reshape(-1, 2)
    tails, heads = np.concatenate([edges, edges[:, ::-1]]).T
    starts = np.cumsum([0, *np.bincount(tails, minlength=len(weights))])
    graph = chszlablib.Graph.from_csr(starts, heads[np.lexsort((heads, tails))], np.array(weights))
    # It does not say whether it finished, so its own limit is put far beyond ours: any answer is a proof.
    best, seconds = timed(partial(chszlablib.IndependenceProblems.branch_reduce, graph, 1000.0 * limit), limit)
    return Reply(seconds, values=[float(best.weight)])


def cliquer(limit: int) -> Reply | None:
    # It stores a bit for each pair of vertices.
    if (weights := small_integer_weights()) is None or len(weights) ** 2 / 8 > MEMORY_BYTES / 2:
        return None
    edges = pairs("edges")
    vertex_lines = (f"n {vertex} {weight}" for vertex, weight in enumerate(weights, 1))
    edge_lines = (f"e {u + 1} {v + 1}" for u, v in edges)
    write_lines("graph.dimacs", [f"p edge {len(weights)} {len(edges)}"], vertex_lines, edge_lines)
    return printed_value(["cliquer", "--quiet", "--quiet", "graph.dimacs"], r"weight=(\d+)", limit)


def csdp(limit: int) -> Reply | None:
    """Maximises the sum of sqrt(w_u w_v) X_uv over the matrices of trace 1 that are 0 on the edges."""
    roots, edges = [math.sqrt(max(weight, 0)) for weight in numbers("weights")], pairs("edges")
    # It stores a double for each pair of constraints.
    if 8 * len(edges) ** 2 > MEMORY_BYTES / 2:
        return None
    vertices = range(1, len(roots) + 1)
    write_lines(
        "theta.dat-s",
        [f"{1 + len(edges)}", "1", f"{len(roots)}", "1" + " 0" * len(edges)],
        (f"0 1 {u} {v} {roots[u - 1] * roots[v - 1]}" for v in vertices for u in range(1, v + 1)),
        (f"1 1 {v} {v} 1" for v in vertices),
        (f"{row} 1 {min(edge) + 1} {max(edge) + 1} 1" for row, edge in enumerate(edges, 2)),
    )
    return printed_value(["csdp", "theta.dat-s"], r"Primal objective value: (\S+)", limit)


def igraph(limit: int) -> Reply:
    from igraph import Graph

    cliques, seconds = timed(Graph(len(numbers("weights")), pairs("edges")).maximal_cliques, limit)
    return Reply(seconds, values=[len(cliques)])


def networkx(limit: int) -> Reply:
    from networkx import Graph, is_perfect_graph

    graph = Graph(pairs("edges"))
    is_perfect, seconds = timed(partial(is_perfect_graph, graph), limit)
    return Reply(seconds, values=[float(is_perfect)])


PROGRAMS = ("toulbar2", "cliquer", "csdp")

# Each peer's function, and the packages or programs of which it needs one.
PEERS: dict[str, tuple[Callable[[int], Reply | None], list[str]]] = {
    "toulbar2": (partial(toulbar2, vac=False), ["pytoulbar2", "toulbar2"]),
    "toulbar2-vac": (partial(toulbar2, vac=True), ["pytoulbar2", "toulbar2"]),
    "HiGHS": (highs, ["SciPy"]),
    "pyAgrum": (pyagrum, ["pyAgrum"]),
    "PyMaxflow": (pymaxflow, ["PyMaxflow"]),
    "SciPy": (scipy, ["SciPy"]),
    "lap": (lap, ["lap"]),
    "KaMIS": (kamis, ["chszlablib"]),
    "cliquer": (cliquer, ["cliquer"]),
    "CSDP": (csdp, ["csdp"]),
    "igraph": (igraph, ["igraph"]),
    "networkx": (networkx, ["networkx"]),
}


def find(name: str) -> str | None:
    """A description of the package or program, if it is installed."""
    if name in PROGRAMS:
        return shutil.which(name) and f"the program {name}"
    try:
        return f"{name} {metadata.version(name)}"
    except metadata.PackageNotFoundError:
        return None


def installation(needs: list[str]) -> dict[str, str]:
    if found := next(filter(None, map(find, needs)), None):
        return {"found": found}
    kinds = (f"the program {name}" if name in PROGRAMS else f"the Python package {name}" for name in needs)
    return {"missing": " or ".join(kinds)}


def run(peer: str, folder: str, limit: str) -> None:
    os.chdir(folder)
    _, most = resource.getrlimit(resource.RLIMIT_AS)
    if sys.platform == "linux" and not 0 <= most < MEMORY_BYTES:
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, most))
    reply = PEERS[peer][0](int(limit))
    Path("reply.json").write_text(json.dumps(reply and asdict(reply)))


if __name__ == "__main__":
    if sys.argv[1:]:
        run(*sys.argv[1:])
    else:
        print(json.dumps({peer: installation(needs) for peer, (_, needs) in PEERS.items()}))
