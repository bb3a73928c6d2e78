import re

import matplotlib
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import asymptotics as asy
from asymptotics.reporting import Contours, Figure, Formula, Line, Plot, Table, Text, html, literal
from asymptotics.reporting.document import Document, spans
from asymptotics.reporting.drawing import image
from asymptotics.reporting.files import rendered
from asymptotics.reporting.terminal import plain_text


@settings(derandomize=True, database=None)
@given(st.text(alphabet="$\\a_ {"))
def test_literal_text_is_never_read_as_mathematics(text):
    assert list(spans(literal(text))) == [(text, False)]


def test_a_page_is_offline_escaped_and_leaves_matplotlib_alone():
    before = dict(matplotlib.rcParams)
    plot = Plot([Line([1, 2], [3, 4], literal("$\\oops$"))])
    blocks = [Text("<i> $x^2$"), Formula(r"\frac{a}{b}"), Table(["<th>"], [["&"]]), Figure([plot])]
    page = html.page(Document("<title>", blocks))
    assert "&lt;i&gt;" in page and "&lt;th&gt;" in page and page.count("<img") == 3
    assert all(source.startswith("data:") for source in re.findall(r'src="(.*?)"', page))
    assert "<script" not in page and dict(matplotlib.rcParams) == before


def test_a_slip_in_a_label_does_not_cost_the_plot():
    def labelled(text):
        layers = [Line([1, 2], [3, 4], text), Contours([0, 1], [0, 1], [[0, 1], [1, 2]], text)]
        return image(Plot(layers, text, text, text, x_ticks=[(1, text)]), "svg")

    assert labelled(r"$\sqrt n$") == labelled(r"$\sqrt{n}$")
    assert labelled(r"$\oops{$") == labelled(literal(r"$\oops{$"))


@pytest.mark.parametrize(
    ("estimate", "text"),
    [
        ((-0.52076, -0.54447, -0.49705), "−0.521 [−0.544, −0.497]"),
        ((1234.5, 1100.2, 1399.9), "1234 [1100, 1400]"),
        ((-0.0001, -0.5, 0.5), "0.0 [−0.5, 0.5]"),
        ((0.25, 0.25, 0.25), "0.25"),
    ],
)
def test_digits_match_the_interval(estimate, text):
    assert str(asy.Estimate(*estimate)) == text


def test_the_terminal_shows_mathematics_without_changing_its_meaning():
    formula = Formula(r"\frac{a + b}{2 n} \le \|\alpha\|^{-1/2}")
    assert plain_text([formula]).split() == ["(a", "+", "b)/(2", "n)", "≤", "‖α‖^(-1/2)"]


def test_a_plot_that_was_drawn_beforehand_is_not_drawn_again(monkeypatch):
    pytest.importorskip("typst")
    plot = Plot([Line([0, 1], [0, 1])])
    drawn = {plot: html.picture(plot)}
    monkeypatch.setattr("asymptotics.reporting.drawing.image", None)
    made = rendered(Document("A line", [Figure([plot])]), pdf=True, drawn=drawn)
    assert made["report.pdf"].startswith(b"%PDF") and '<img class="plot"' in made["index.html"]
