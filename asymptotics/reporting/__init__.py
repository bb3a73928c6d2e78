"""A document model and its renderers. It knows no statistics."""

from asymptotics.reporting.document import Block as Block
from asymptotics.reporting.document import Bullets as Bullets
from asymptotics.reporting.document import Code as Code
from asymptotics.reporting.document import Figure as Figure
from asymptotics.reporting.document import Formula as Formula
from asymptotics.reporting.document import Heading as Heading
from asymptotics.reporting.document import Table as Table
from asymptotics.reporting.document import Text as Text
from asymptotics.reporting.document import literal as literal
from asymptotics.reporting.plots import Band as Band
from asymptotics.reporting.plots import Cloud as Cloud
from asymptotics.reporting.plots import Contours as Contours
from asymptotics.reporting.plots import Line as Line
from asymptotics.reporting.plots import Plot as Plot
from asymptotics.reporting.plots import Points as Points
