"""What a lecture demonstration or a notebook of the course may import, beside `asymptotics`."""

from asymptotics.convergence.probabilities import probability_plot
from asymptotics.demos.expansions import leading_term
from asymptotics.demos.formulas import formula, values
from asymptotics.demos.lesson import Demo, DemoResult, Slide
from asymptotics.demos.moments import centre, has_variance, third_absolute_moment
from asymptotics.demos.pictures import BLACK, claimed, errors, histogram, named, tail
from asymptotics.demos.self_checks import matches_law, matches_mean, self_check
from asymptotics.demos.sliders import slider
from asymptotics.errors import whole
from asymptotics.formulas.parser import parse
from asymptotics.inference.orders import limit

__all__ = ["Demo", "DemoResult", "Slide", "matches_law", "matches_mean", "self_check", "slider"]
__all__ += ["formula", "leading_term", "limit", "parse", "values", "whole"]  # for settings
__all__ += ["centre", "has_variance", "third_absolute_moment"]  # for laws
__all__ += ["BLACK", "claimed", "errors", "histogram", "named", "probability_plot", "tail"]  # plots
