"""Models against enumeration, and their names."""

import copy

import nmrf
import numpy as np
import pandas as pd
import pytest
from conftest import random_model


@pytest.mark.parametrize("seed", range(150))
def test_every_question_agrees_with_enumeration(seed):
    model, costs = random_model(seed)
    ranked = sorted(cost for cost in costs.values() if cost < np.inf)
    result = model.map(proof=seed % 2 == 1)
    if result.proof is not None:
        checked = result.proof.check(model)
        assert (checked.status, checked.value) == (result.status, result.value)
    near = [cost for cost in ranked if cost <= ranked[0] + 2]
    assert (model.count(2).count, model.within(2).values, model.top(5).values) == (len(near), near, ranked[:5])
    if not ranked:
        assert (result.status, result.assignment, result.value) == ("infeasible", None, None)
        assert result.conflict.factors and len(model.marginals()) == 0
        return
    assert (result.status, result.value, result.bound) == ("optimal", ranked[0], ranked[0])
    assert costs[tuple(result.states)] == model.value(result.assignment) == model.value(result) == result.value
    listed = model.within(2)
    assert [costs[tuple(row)] for row in listed.states] == [costs[tuple(own.states)] for own in listed] == near
    assert listed.is_exhaustive and len(listed.to_frame().columns) == len(model.variables)
    assert model.marginals().log_z == pytest.approx(np.log(np.exp(-np.array(ranked)).sum()))
    compiled = model.compile()
    heaviest = nmrf.max_weight_stable_set(compiled.graph)
    assert compiled.value_per_score * (heaviest.value + compiled.offset) == pytest.approx(ranked[0])
    assert model.value(compiled.decode(heaviest.nodes)) == ranked[0]


def test_any_hashable_object_is_a_name_and_no_index_is_guessed():
    model = nmrf.Model()
    for name in [(0, 1), 0, "0"]:
        model.add_variable(name, [1, 2, None])
    model.add_costs((0, 1), [3, 1, 2])
    model.add_costs([0], [0, 5, 5])
    model.add_costs("0", [1, 1, 0])
    assert model.map().assignment == {(0, 1): 2, 0: 1, "0": None}
    assert model.map({0: 2, (0, 1): None}).value == 7
    with pytest.raises(ValueError, match="has no state 0; its states are 1, 2, None"):
        model.map({0: 0})
    with pytest.raises(KeyError, match="no variable 2"):
        model.map({2: 1})
    with pytest.raises(ValueError, match="already a variable named 0"):
        model.add_variable(0, 2)


@pytest.mark.parametrize("dtype", ["u1", "i2", ">i4", "i8", "u8", "f2", "f4", ">f8", "g", "O", "?"])
def test_tables_of_any_real_type_and_layout(dtype):
    table = np.array([[1, 1, 1], [1, 1, 0]], dtype)
    for layout in [table, np.asfortranarray(table), np.repeat(table, 2, axis=1)[:, ::2], table[::-1].copy()[::-1]]:
        model = nmrf.Model()
        model.add_costs([model.add_variable("a", 2), model.add_variable("b", 3)], layout)
        assert model.map().assignment == {"a": 1, "b": 2}


def test_pandas_goes_by_labels(orchard):
    model = nmrf.Model()
    model.add_variables(["a", "b"], ["x", "y"])
    model.add_costs(["a", "b"], pd.DataFrame([[0, 1], [2, 3]], index=["y", "x"], columns=["x", "y"]))
    assert model.map().assignment == {"a": "y", "b": "x"}
    with pytest.raises(ValueError, match="expected the labels"):
        model.add_costs("a", pd.Series({"x": 1, "z": 2}))
    row = pd.DataFrame([{"Leaves": "falling"}, {"Fruit": "blemished"}]).iloc[0]
    assert orchard.map(row).value == orchard.map({"Leaves": "falling"}).value


def test_a_refused_call_adds_nothing():
    model = nmrf.Model()
    model.add_variables(3, 2)
    for scopes, tables in [([(0, 1), (2, 2)], np.eye(2)), ([0, 1], [[0, 1], [0, np.nan]]), ([0, 1], [0, 1, 2])]:
        with pytest.raises(ValueError):
            model.add_tables(scopes, tables)
    assert model.factor_count == 0


def test_copies_and_results_do_not_follow_later_changes(orchard):
    result, twin = orchard.map({"Leaves": "falling", "Fruit": "blemished"}), copy.copy(orchard)
    orchard.add_probabilities(orchard.add_variable("extra", 2), [0, 7])
    assert "extra" not in result.assignment and "extra" not in twin.variables
    assert result.posterior == pytest.approx(0.336085, abs=1e-6)


def test_costs_added_to_a_file_count_its_decimals(tmp_path):
    path = tmp_path / "cents.cfn"
    path.write_text(
        '{"problem": {"name": "p", "mustbe": "<99.00"}, "variables": {"x": ["a", "b"]},'
        ' "functions": {"f": {"scope": ["x"], "costs": [1.25, 1.30]}}}'
    )
    model = nmrf.read(path)
    model.add_costs("x", [0.07, 0])
    assert (model.within(0.02).values, model.count(0.01).count) == ([1.3, 1.32], 1)
    model.set_cost_cutoff(1.31)
    assert model.top(5).values == [1.3]


def test_distant_assignments_and_a_huge_count():
    model = nmrf.Model()
    x = model.add_variables(20000, 3)
    model.add_potts(np.stack([x[:-1], x[1:]], axis=1), different=0, same=1)
    count = model.count()
    assert count.count == 3 * 2**19999 and "about 10**" in repr(count)
    small = nmrf.from_qubo(np.diag([1, 2, 3]))
    assert small.top(3, distance=2).states.tolist() == [[0, 0, 0], [1, 1, 0], [1, 0, 1]]


def test_a_solver_answers_as_a_fresh_model_does(orchard):
    solver = nmrf.Solver(orchard)
    for evidence in [{"Fruit": "blemished"}, {}, {"Rainfall": "high", "Soil": "dry"}, {"Leaves": "falling"}]:
        kept, fresh = solver.map(evidence), orchard.map(evidence)
        assert (kept.status, kept.assignment, kept.conflict) == (fresh.status, fresh.assignment, fresh.conflict)


def test_a_proof_of_something_else_is_refused(orchard):
    proof = orchard.map({"Fruit": "blemished"}, proof=True).proof
    with pytest.raises(nmrf.InvalidProof):
        proof.check(orchard, {})


def test_names_stay_text_in_a_picture():
    model = nmrf.from_ising(None, {("<b>", "&"): 1, ("&", "c"): 1, ("c", "<b>"): 1})
    picture = model.explain()._repr_svg_()
    assert "<svg" in picture and "<b>" not in picture
