"""Check asymptotic theorems, symbolically and by simulation.

The public names are listed in __init__.pyi. Each is imported on first use, so that torch is
loaded only when a fit is asked for.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
