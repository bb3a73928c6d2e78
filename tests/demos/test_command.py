"""`asymptotics demo`."""

import json

import pytest

import asymptotics as asy


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_list(command):
    names = command("demo", "--json").json["demos"]
    assert {"clt", "bootstrap-maximum", "wilks-boundary"} <= set(names)
    listed = command("demo").out
    assert all(name in listed for name in names)


def test_json_names_the_broken_assumption_and_writes_nothing(command, tmp_path):
    facts = command("demo", "clt", "--set", "law=t(1.5)", "--seed", 3, "--json").json
    assert (facts["verdict"], facts["broken"]) == ("refuted", ["the law has no finite variance"])
    assert facts == json.loads(asy.demo("clt-heavy-tails", seed=3).to_json())
    assert not list(tmp_path.iterdir())


def test_the_figure_is_written_by_default(command, tmp_path):
    done, folder = command("demo", "hodges"), tmp_path / "asymptotics-demos" / "hodges"
    assert done.status == 0 and "Supported" in done.out and "index.html" in done.err
    assert 'class="plot' in (folder / "index.html").read_text(encoding="utf-8")
    assert (folder / "figure-1.png").read_bytes().startswith(b"\x89PNG")


def test_the_source_can_be_copied_edited_and_run(command, tmp_path):
    source = command("demo", "uniform-maximum", "--source").out
    assert command("demo", "uniform-maximum", "--source", "--json").json["source"] == source
    mine = tmp_path / "mine.py"
    for theory, verdict in [("1/n", "supported"), ("n^-1/2", "refuted")]:
        mine.write_text(source.replace('theory="1/n"', f'theory="{theory}"'), encoding="utf-8")
        assert command("demo", mine, "--json").json["verdict"] == verdict
    assert command("demo", mine, "--set", "reps=300", "--json").json["verdict"] == "refuted"
    changed = command("demo", mine, "--set", "law=beta(2,1)", "--json").json
    assert changed["verdict"] == "inconclusive"
    assert all(part in changed["summary"] for part in ("against", "slope", "To get a refutation"))


@pytest.mark.parametrize("sizes", ["1,2,10,30", "(1, 2, 10, 30)", "[1,2,1e1,30]"])
def test_settings_as_a_lecturer_types_them(command, sizes):
    done = command("demo", "clt", "--set", "law=binom(10,0.5)", "--set", f"sizes={sizes}", "--json")
    assert done.json["settings"] == {
        "law": "binom(10, 0.5)",
        "sizes": "[1, 2, 10, 30]",
        "reps": "2500",
    }


def test_the_page_is_a_slide(command, tmp_path):
    assert command("demo", "delta-method", "--pdf", "--out", "slide").status == 0
    page = (tmp_path / "slide" / "index.html").read_text(encoding="utf-8")
    assert page.index("Supported.") < page.index('class="plot wide" alt="g(x) = x^2')
    assert b"/Count 2" in (tmp_path / "slide" / "report.pdf").read_bytes()  # slide and workings


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("nonesuch", "no demo"),
        ("absent.py", "no file"),
        ("--source", "name a demo"),
        ("clt --set colour=red", "no setting"),
        ("clt --set seed=1", "--seed"),
        ("clt --seed -1", "seed"),
        ("clt --set law=t(-1)", "valid parameters"),
        ("clt --set law=bernoulli(0)", "spread"),
        ("clt --set sizes=[10,100,1000000000]", "50,000"),
        ("clt --set sizes=[10,10,20]", "increasing"),
        ("clt --set sizes=10,100,1,000", "1000"),
        ("wilks --set boundary=yes", "like false"),
        ("delta-method --set g=sqrt(x) --set mean=0", "both sides"),
        ("delta-method --set g=tanh(x) --set mean=30", "rounding"),
        ("clt --set reps=0", "reps"),
        ("delta-method --set g=y", "formula in x"),
        ("delta-method --set g=3", "derivative"),
        ("uniform-maximum --set law=norm", "endpoint"),
        ("bootstrap --set statistic=mode", "mean or maximum"),
        ("bootstrap --set m=2*n", "at most n"),
        ("kde --set bandwidth=-1", "positive"),
        ("hodges --set n=0", "n must"),
        ("lasso --set correlation=0.9", "correlation"),
        ("gaussian-supremum --set margin=0.7", "margin"),
    ],
)
def test_bad_input(command, arguments, cause):
    done = command("demo", *arguments.split())
    assert done.status == 2 and cause in done.err and done.err.count("\n") == 1


@pytest.mark.parametrize("changes", [{"law": 3}, {"x": float("nan")}, {"sizes": 100}])
def test_bad_values_from_python(changes):
    with pytest.raises(asy.InputError, match=f"{min(changes)} must be"):
        asy.demo("kde", **changes)
