import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import asymptotics as asy

N = np.array([100, 1000, 10_000, 100_000])
ERRORS = np.abs(np.random.default_rng(0).normal(size=(4, 6))) / np.sqrt(N)[:, None]
SLOPE = np.polyfit(np.log(N), np.log(ERRORS.mean(axis=1)), 1)[0]
FRAME = pd.DataFrame({"n": N.repeat(6), "rep": np.tile(range(6), 4), "error": ERRORS.ravel()})
CLEAN = FRAME.to_csv(index=False)
GERMAN = FRAME.to_csv(index=False, sep=";", decimal=",")
WIDE = pd.DataFrame(ERRORS.T, columns=N)

SPELLINGS = {
    "clean": CLEAN.encode(),
    "decimal commas": GERMAN.encode(),
    "thousands dots": GERMAN.replace("\n1000;", "\n1.000;")
    .replace("\n10000;", "\n10.000;")
    .encode(),
    "thousands commas": CLEAN.replace("\n1000,", '\n"1,000",').encode(),
    "quoted decimal commas": FRAME.to_csv(index=False, decimal=",").encode(),
    "tabs, UTF-16": FRAME.to_csv(index=False, sep="\t").encode("utf-16"),
    "BOM, CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "cp1252 title": ("Résultats – été;;\n;;\n" + GERMAN).encode("cp1252"),
    "padded title": ("Results, second try,\nSeed,42,\n,,\n" + CLEAN).encode(),
    "blank rows": CLEAN.replace("\n", "\n\n").encode(),
    "header case": CLEAN.replace("n,rep,error", " N , Rep , ERROR ").encode(),
    "R write.csv": FRAME.to_csv().replace(",n,", '"",n,').replace(",100000,", ",1e+05,").encode(),
    "R write.table": FRAME.set_axis(range(1, 25)).to_csv(sep=" ").lstrip().encode(),
    "aligned": FRAME.to_string(index=False, float_format="%.15g").encode(),
    "savetxt": ("# " + FRAME.to_csv(index=False, sep=" ")).encode(),
    "row commented out": (FRAME.to_csv(index=False, sep=" ") + "# 100 7 55.5\n").encode(),
    "no header": FRAME[["n", "error"]].to_csv(index=False, header=False).encode(),
    "joined files": (FRAME[:9].to_csv(index=False) + FRAME[9:].to_csv(index=False)).encode(),
    "sizes across": WIDE.to_csv(index=False).encode(),
    "sizes across, indexed": WIDE.to_csv().encode(),
    "replicates across": WIDE.T.rename_axis("n").to_csv().encode(),
    "summary": FRAME.groupby("n")["error"].agg(["mean", "sem"]).to_csv().encode(),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_file_as_people_save_it_gives_the_same_slope(command, tmp_path, spelling):
    (tmp_path / "r.csv").write_bytes(SPELLINGS[spelling])
    result = command("rate", tmp_path / "r.csv", "--json")
    assert result.err == "" and result.json["slope"] == pytest.approx(SLOPE)
    assert result.json["warnings"] == []


@pytest.mark.parametrize(
    ("name", "write", "options"),
    [
        ("r.xlsx", lambda path: FRAME.to_excel(path, startrow=2, startcol=1), []),
        ("r.parquet", lambda path: FRAME.to_parquet(path), []),
        ("r.npy", lambda path: np.save(path, ERRORS), ["--n", "100,1000,1e4,1e5"]),
        ("r.npy", lambda path: np.save(path, ERRORS.T), ["--n", "sizes.txt"]),
        ("r.npy", lambda path: np.save(path, FRAME.to_records(index=False)), []),
        ("r.txt", lambda path: np.savetxt(path, ERRORS), ["--n", "sizes.txt"]),
        ("r.npz", lambda path: np.savez(path, ns=N, losses=ERRORS), []),
        (
            "r.npz",
            lambda path: np.savez(path, a=N, b=ERRORS, c=-ERRORS),
            ["--n", "a", "--error", "b"],
        ),
    ],
)
def test_other_formats(command, tmp_path, monkeypatch, name, write, options):
    monkeypatch.chdir(tmp_path)
    np.savetxt("sizes.txt", N)
    write(name)
    result = command("rate", name, *options, "--json")
    assert result.err == "" and result.json["slope"] == pytest.approx(SLOPE)


def test_a_stored_study(command, tmp_path):
    study = asy.sweep(lambda n, rng: rng.random() / n, N, 20, store=tmp_path / "s.db")
    assert command("rate", tmp_path / "s.db", "--json").json["slope"] == asy.fit_rate(study).slope


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (CLEAN.replace("1000,2,", "1000,2,-"), [], "row 10 is negative"),
        (CLEAN.replace("1000,2,", "1000,2,about "), [], "row 10 is not a number"),
        (CLEAN.replace("100,0,", "100,0,about "), [], "row 2 is not a number"),
        (CLEAN.replace("\n1000,2,", "\n,2,"), [], "row 10 must be a positive"),
        (CLEAN.replace("\n1000,2,", "\n#DIV/0!,2,"), [], "row 10 is not a number"),
        (CLEAN.replace(".", ","), [], "more cells than the header"),
        ("n;error\n10;3,125\n20;2,250\n40;1,500\n", [], "ambiguous"),
        ("n=100;n=1.000;n=10.000\n0,5;0,2;0,1\n0,6;0,3;0,1\n", [], "n=1.000 is ambiguous"),
        (CLEAN, ["--error", "loss"], "no column called 'loss'"),
        (CLEAN, ["--theory", "n^^2"], "cannot read the formula"),
        (CLEAN, ["--n-min", "5000"], "three sizes"),
        ("n,a,b\n1,1,1\n2,1,1\n3,1,1\n", [], "--error: a, b"),
        ("", [], "empty"),
        ("n,error\n", [], "no column holds numbers"),
    ],
)
def test_bad_input_gets_one_line(command, tmp_path, content, options, message):
    (tmp_path / "r.csv").write_text(content)
    result = command("rate", tmp_path / "r.csv", *options)
    assert (result.status, result.out) == (2, "")
    assert message in result.err and result.err.count("\n") == 1


def test_a_pickled_array_is_not_unpickled(command, tmp_path):
    np.save(tmp_path / "r.npy", np.array([{}], dtype=object))
    assert "allow_pickle" in command("rate", tmp_path / "r.npy", "--n", "1,2,3").err


def test_names_stay_text_in_every_output(command, tmp_path):
    names = ["<script>$a_b$", r"[1] 5% \input{x} #emph[y]"]
    pd.concat([FRAME.assign(method=name) for name in names]).to_csv(tmp_path / "r.csv", index=False)
    options = ["--by", "method", "--theory", "n^-1/2", "--out", tmp_path / "out", "--pdf", "--json"]
    result = command("rate", tmp_path / "r.csv", *options)
    assert [group["group"] for group in result.json["groups"]] == names
    page, table = ((tmp_path / "out" / name).read_text() for name in ("index.html", "table.tex"))
    assert "&lt;script&gt;$a_b$" in page and "<script" not in page
    assert r"\$a\_b\$" in table and r"{}[1] 5\% \textbackslash{}input\{x\} \#emph" in table
    for name in ("report.pdf", "figure.pdf"):
        assert (tmp_path / "out" / name).read_bytes().startswith(b"%PDF")


def test_torch_and_the_drawing_libraries_are_not_imported(tmp_path):
    (tmp_path / "r.csv").write_text(CLEAN)
    run = [sys.executable, "-X", "importtime", "-m", "asymptotics", "rate", tmp_path / "r.csv"]
    log = subprocess.run([*run, "--theory", "n^-1/2"], capture_output=True, text=True, check=True)
    imported = {line.split()[-1] for line in log.stderr.splitlines()}
    assert "pandas" in imported and not imported & {"torch", "matplotlib", "sympy", "scipy.stats"}


def test_the_public_files(command, shared_data):
    refined = shared_data / "refined_model1_K3"
    for file in ([f"{refined}.csv"], [f"{refined}.npy", "--n", f"{refined}.n.txt"]):
        rate = command("rate", *file, "--theory", "O(sqrt(log(n)/n))", "--json").json
        assert rate["slope"] == pytest.approx(-0.5208, abs=5e-5)
        assert rate["interval"] == pytest.approx([-0.543, -0.497], abs=0.003)
        assert (rate["verdict"], rate["warnings"]) == ("supported", [])
    rate = command("rate", shared_data / "sgame_K4.csv", "--theory", "n^-1/2", "--json").json
    assert (rate["slope"], rate["median_slope"]) == pytest.approx((-2.48, -0.13), abs=0.005)
    assert rate["verdict"] == "inconclusive" and rate["outliers"][0]["error"] > 2e8


def methods(**slopes):
    rng, n = np.random.default_rng(1), N.repeat(100)
    tables = [
        pd.DataFrame({"n": n, "method": name, "test_mse": rng.uniform(1, 2, len(n)) * n**slope})
        for name, slope in slopes.items()
    ]
    return pd.concat(tables, ignore_index=True)


def test_each_group_is_judged_and_labelled_by_its_own_theory(command, tmp_path):
    methods(a=-0.5, b=-1.0, c=-1.0).to_csv(tmp_path / "r.csv", index=False)
    options = ["--by", "method", "--theory", "a=n^-1/2", "--theory", "b=n^-1/3", "--json"]
    labels = ["--name", r"a=$\bar{X}_n$", "--y-label", "risk", "--out", tmp_path]
    groups = command("rate", tmp_path / "r.csv", *options, *labels).json["groups"]
    assert [group["verdict"] for group in groups] == ["supported", "refuted", None]
    first, second = (tmp_path / "table.tex").read_text().splitlines()[7:9]
    assert first.startswith(r"    $\bar{X}_n$ &") and "$n^{-1/2}$ & supported" in first
    assert "$n^{-1/3}$ & refuted" in second
    assert (tmp_path / "sentences.tex").read_text().startswith(r"The mean risk of $\bar{X}_n$ has")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--theory", "z=1/n"], "no group is called z"),
        (["--theory", "1/n", "--theory", "n^-2"], "GROUP=RATE"),
        (["--name", "z=Z"], "no group is called z"),
        (["--y-label", r"$\nothing$"], "cannot set"),
    ],
)
def test_a_slip_in_a_theory_or_label_is_named(command, tmp_path, options, message):
    methods(a=-0.5, b=-1.0).to_csv(tmp_path / "r.csv", index=False)
    result = command("rate", tmp_path / "r.csv", "--by", "method", *options)
    assert result.status == 2 and message in result.err


@pytest.mark.parametrize("sizes", [1, 2, 3])
@pytest.mark.parametrize("levels", [(0.5, 2.0), ("low", "high")])
def test_a_setting_that_was_run_only_at_the_largest_sizes_is_not_pooled(sizes, levels):
    early, late = (FRAME.assign(noise=level) for level in levels)
    with pytest.raises(asy.InputError, match="noise splits"):
        asy.fit_rate(pd.concat([early, late[late["n"] >= N[-sizes]]]))


def test_an_estimator_called_mean_is_not_taken_for_the_only_error():
    with pytest.raises(asy.InputError, match="--error: mean, max"):
        asy.fit_rate(FRAME.rename(columns={"error": "mean"}).assign(max=ERRORS.ravel() ** 2))


@pytest.mark.parametrize(("every", "verdict"), [(100, "supported"), (4, "inconclusive")])
def test_runs_marked_as_unconverged_are_counted(every, verdict):
    frame = methods(a=-0.5).assign(converged=lambda rows: rows.index % every > 0)
    rate = asy.fit_rate(frame, theory="n^-1/2")
    assert rate.verdict == verdict and f"marks {400 // every} of 400" in rate.warnings[0]
