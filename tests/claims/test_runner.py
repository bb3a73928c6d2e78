import ctypes
import dataclasses
import json
import os
from pathlib import Path

import pytest

import asymptotics as asy


def says(verdict):
    return lambda run: asy.Evidence(verdict, "So it seems.", {"draw": run.rng("draw").random()})


def crashes(run):
    raise ZeroDivisionError("by $5 <b>")


def claim(name, experiment, control):
    control = asy.Control("The opposite.", control)
    return asy.Claim(id=name, title=name, statement="$x^2$", experiment=experiment, control=control)


@pytest.mark.parametrize(
    ("experiment", "control", "verdict"),
    [
        (says("supported"), says("refuted"), "supported"),
        (says("refuted"), says("proved"), "refuted"),
        (says("supported"), says("supported"), "inconclusive"),
        (says("refuted"), says("refuted"), "inconclusive"),
        (says("proved"), says("inconclusive"), "inconclusive"),
        (says("proved"), crashes, "error"),
        (lambda run: True, says("refuted"), "error"),
    ],
)
def test_a_verdict_stands_only_if_its_control_flips(experiment, control, verdict):
    assert asy.verify(claim("a", experiment, control), jobs=1)["a"].verdict == verdict


def test_a_crash_stops_no_other_claim_and_numbers_are_the_same_alone():
    sound = claim("sound", says("supported"), says("refuted"))
    whole = asy.verify(claim("broken", crashes, says("refuted")), sound, seed=5, jobs=1)
    assert [result.verdict for result in whole.claims] == ["error", "supported"]
    assert whole["sound"].evidence == asy.verify(sound, seed=5, jobs=1)["sound"].evidence
    assert whole["sound"].evidence != asy.verify(sound, seed=6, jobs=1)["sound"].evidence


@pytest.mark.parametrize("can_fork", [True, False])
def test_a_claim_that_kills_its_process_stops_no_other(tmp_path, monkeypatch, can_fork):
    monkeypatch.setattr("asymptotics.studies.pool.can_fork", lambda: can_fork)
    steps = []

    def process(run):
        run.map(abs, [1, 2])
        return os.getpid()

    def sharing(run):
        return asy.Evidence("supported", "", {"process": run.shared(process), "here": os.getpid()})

    first, second, last = (claim(name, sharing, says("refuted")) for name in "abz")
    audit = asy.verify(
        first,
        second,
        claim("segfault", lambda run: ctypes.string_at(0), says("refuted")),
        claim("control", says("supported"), lambda run: os._exit(7)),
        dataclasses.replace(first, id="design", design=lambda settings: os.abort()),
        last,
        jobs=1,
        progress=lambda *step: steps.append(step),
    )
    verdicts = [result.verdict for result in audit.claims]
    assert verdicts == ["supported", "supported", "error", "error", "error", "supported"]
    assert "SIGSEGV" in audit["segfault"].summary and "exit code 7" in audit["control"].summary
    assert audit["segfault"].control.verdict == "refuted"
    assert ("a", 1, 2) in steps and ("b", 1, 2) not in steps and ("z", 1, 2) in steps


def test_a_claim_may_sweep_on_each_of_its_workers():
    def experiment(run):
        rows = run.map(
            lambda k: len(run.sweep("s", lambda n, rng: n, [1], k, jobs=1).frame), [2, 3]
        )
        return asy.Evidence("supported", "", {"rows": sum(rows)})

    assert asy.verify(claim("a", experiment, says("refuted")), jobs=2)["a"].evidence.numbers == {
        "rows": 5
    }


def test_results_of_format_1_open_whole(tmp_path):
    file = Path(__file__).parent / "released" / "format_1.json"
    audit = asy.Audit.load(file)
    assert [result.verdict for result in audit.claims] == ["refuted", "supported"]
    assert within(json.loads(file.read_bytes()), json.loads(audit.to_json()))
    audit.save(tmp_path)
    assert "The weak inequality." in (tmp_path / "errata.html").read_text()


def within(old, new):
    if isinstance(old, dict):
        return all(within(value, new[name]) for name, value in old.items())
    if isinstance(old, list):
        return all(within(*pair) for pair in zip(old, new, strict=True))
    return old == new


def test_a_crash_in_the_design_stops_no_other_claim():
    sound = claim("sound", says("supported"), says("refuted"))
    audit = asy.verify(dataclasses.replace(sound, id="broken", design=crashes), sound, jobs=1)
    assert [result.verdict for result in audit.claims] == ["error", "supported"]


@pytest.mark.parametrize("slip", [{"control": crashes}, {"rests_on": "a"}, {"settings": {"k": 1}}])
def test_a_malformed_claim_is_refused_where_it_is_written(slip):
    with pytest.raises(asy.InputError, match=next(iter(slip))):
        dataclasses.replace(claim("a", crashes, crashes), **slip)


def test_a_claim_never_gets_what_was_shared_under_other_settings():
    Size = dataclasses.make_dataclass("Size", ["size"], frozen=True)

    def size(run, given=None):
        return asy.Evidence("supported", "", {"size": (given or run.settings).size})

    def audit(experiment):
        base = claim("a", experiment, says("refuted"))
        pair = [dataclasses.replace(base, id=str(k), settings=Size(k)) for k in (1, 2)]
        return asy.verify(*pair, jobs=1).claims

    passed = audit(lambda run: run.shared(size, run.settings))
    assert [result.evidence.numbers["size"] for result in passed] == [1, 2]
    for result in audit(lambda run: run.shared(size)):
        assert result.verdict == "error" and "run.shared(function, run.settings)" in result.summary


def test_the_record_is_immutable_versioned_and_survives_saving(tmp_path):
    audit = asy.verify("merging-inequality", claim("broken", crashes, crashes), jobs=1)
    with pytest.raises(dataclasses.FrozenInstanceError):
        audit.claims[0].verdict = "refuted"
    with pytest.raises(TypeError):
        audit.claims[0].evidence.numbers["steps"] = 0
    audit.save(tmp_path)
    assert asy.Audit.load(tmp_path) == audit
    assert "by $5 &lt;b&gt;" in (tmp_path / "index.html").read_text()
    stored = json.loads((tmp_path / "results.json").read_text())
    (tmp_path / "results.json").write_text(json.dumps(stored | {"format": stored["format"] + 1}))
    with pytest.raises(asy.InputError, match="newer release"):
        asy.Audit.load(tmp_path)


def test_a_run_with_a_store_does_not_simulate_twice(tmp_path):
    log = str(tmp_path / "log")

    def trial(n, rng):
        with open(log, "a") as file:
            file.write(".")
        return rng.random()

    def experiment(run):
        return asy.Evidence(
            "supported", "", {"sum": run.sweep("s", trial, [1], 4).frame["value"].sum()}
        )

    stored = claim("a", experiment, says("refuted"))
    first, second = (asy.verify(stored, jobs=1, store=tmp_path / "s.db")["a"] for _ in range(2))
    assert first.evidence == second.evidence
    assert (tmp_path / "log").read_text() == "...." + "."  # the last is a replay


def test_the_command_writes_a_report_and_prints_only_json(command, tmp_path):
    result = command("verify", "ho-dinh/merging-inequality", "--json", "--out", tmp_path)
    (only,) = result.json["claims"]
    assert (result.status, only["verdict"], only["control"]["verdict"]) == (0, "proved", "refuted")
    assert json.loads((tmp_path / "results.json").read_text()) == result.json


def test_a_users_own_file_is_never_overwritten(command, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    assert command("verify", "merging-inequality", "--out", tmp_path).status == 2
    assert (tmp_path / "index.html").read_text() == "mine"


@pytest.mark.parametrize(
    "arguments",
    [["theorem-34"], ["--seed", "-1"], ["--jobs", "0"], ["--profile", "huge"], ["--what"]],
)
def test_bad_arguments_get_one_line(command, tmp_path, arguments):
    result = command("verify", *arguments, "--out", tmp_path)
    assert (result.status, result.out, len(result.err.strip().splitlines())) == (2, "", 1)


def test_results_that_hold_their_evidence_serve_as_evidence():
    unflipped = asy.verify(claim("a", says("supported"), says("supported")), jobs=1)
    results = {
        "claim": unflipped["a"],
        "audit": unflipped,
        "demo": asy.demo("uniform-maximum"),
    }
    claims = [claim(name, lambda run, r=r: r, says("refuted")) for name, r in results.items()]
    audit = asy.verify(*claims, jobs=1)
    assert [each.verdict for each in audit.claims] == ["inconclusive", "inconclusive", "supported"]
    assert audit.summary == "Claims checked: 1 supported, 2 inconclusive."
