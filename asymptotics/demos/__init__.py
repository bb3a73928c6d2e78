"""Lecture demonstrations, and the sliders and self-checks of the course's notebooks."""

from asymptotics.demos.lesson import Demo, DemoResult, Slide

__all__ = ["Demo", "DemoResult", "Slide"]
