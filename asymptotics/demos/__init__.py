"""Lecture demonstrations, and the sliders and self-checks of the course's notebooks."""

from asymptotics.demos.lesson import Demo, DemoResult, Slide
from asymptotics.demos.self_checks import matches_law, matches_mean, self_check
from asymptotics.demos.sliders import slider

__all__ = ["Demo", "DemoResult", "Slide", "matches_law", "matches_mean", "self_check", "slider"]
