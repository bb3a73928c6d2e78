"""The five outcomes of a check."""

from enum import StrEnum

from asymptotics.reporting.document import Badge
from asymptotics.reporting.plots import Tone


class Verdict(StrEnum):
    PROVED = "proved"
    SUPPORTED = "supported"
    REFUTED = "refuted"
    INCONCLUSIVE = "inconclusive"
    ERROR = "error"

    def __repr__(self) -> str:
        return repr(self.value)

    @property
    def holds(self) -> bool:
        return self in (Verdict.PROVED, Verdict.SUPPORTED)

    def opposes(self, other: "Verdict") -> bool:
        """One of the two holds and the other is refuted."""
        return Verdict.REFUTED in (self, other) and (self.holds or other.holds)

    @classmethod
    def of_all(cls, *verdicts: "Verdict") -> "Verdict":
        """The verdict on a conjunction: that of its weakest part."""
        weakest_first = (cls.ERROR, cls.REFUTED, cls.INCONCLUSIVE, cls.SUPPORTED, cls.PROVED)
        return min(verdicts, key=weakest_first.index, default=cls.INCONCLUSIVE)

    @property
    def tone(self) -> Tone:
        tones: tuple[Tone, ...] = ("strong", "good", "bad", "unsure", "broken")
        return dict(zip(Verdict, tones, strict=True))[self]

    @property
    def badge(self) -> Badge:
        return Badge(self.value, self.tone)
