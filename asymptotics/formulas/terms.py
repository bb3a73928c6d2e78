"""A formula as a tree of listed operations, in numpy, sympy, text or LaTeX.

It is kept apart from sympy, which would turn x/x into 1 and so hide where a formula is undefined,
and rearrange what is echoed to the user.
"""

import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from typing import TYPE_CHECKING, Any

import numpy as np

from asymptotics.errors import InputError

if TYPE_CHECKING:
    import sympy


ARITHMETIC: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": operator.pow,
    "neg": operator.neg,
}
FUNCTIONS = (
    *("sqrt", "cbrt", "exp", "log", "log2", "log10", "abs", "floor", "ceil", "min", "max"),
    *("sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "atanh"),
    *("factorial", "gamma", "binomial", "erf", "erfc", "Phi"),
)
SERIES = ("Sum", "Product")  # their parts are a body and two limits, and their text is the index
MAX_TERMS, MAX_ARRAY = 1000, 1_100_000  # of a series, in sympy and in numpy
SUMS = ("+", "-", "neg")
PRODUCTS = (*SUMS, "*", "/")
BRACKETED = {  # for each part of an operation, the heads that need brackets there
    "+": ((), SUMS),
    "-": ((), SUMS),
    "neg": (SUMS,),
    "*": (SUMS, PRODUCTS),
    "/": (("+", "-"), PRODUCTS),
    "^": (tuple(ARITHMETIC), tuple(ARITHMETIC)),
}
CONSTANTS = ("pi", "e")
ALIASES = {"ln": "log", "√": "sqrt", "ceiling": "ceil", "artanh": "atanh", "π": "pi"} | {
    f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "sinh", "tanh")
}
ALIASES |= {"choose": "binomial", "pnorm": "Phi"}


@dataclass(frozen=True)
class Term:
    """A node of a formula: an operation on `parts`, or else a "number" or a "name"."""

    head: str
    parts: tuple["Term", ...] = ()
    text: str = ""

    @property
    def variables(self) -> frozenset[str]:
        if self.head in SERIES:
            body, first, last = (part.variables for part in self.parts)
            return body - {self.text} | first | last
        own = [self.text] if self.head == "name" and self.text not in CONSTANTS else []
        return frozenset(own).union(*(part.variables for part in self.parts))

    def nodes(self) -> list["Term"]:
        return [self, *(node for part in self.parts for node in part.nodes())]

    def substituted(self, values: Mapping[str, "Term"]) -> "Term":
        if self.head == "name":
            return values.get(self.text, self)
        parts = [part.substituted(values) for part in self.parts]
        if self.head in SERIES:
            parts[0] = self.parts[0].substituted({**values, self.text: Term("name", (), self.text)})
        return Term(self.head, tuple(parts), self.text)

    def fold(self, operations: Mapping[str, Callable[..., Any]]) -> Any:
        """From the leaves up. A sum or product is handed whole to the operation "series"."""
        if self.head in SERIES:
            return operations["series"](self)
        if not self.parts:
            return operations[self.head](self.text)
        return operations[self.head](*[part.fold(operations) for part in self.parts])

    def evaluate(self, values: Mapping[str, Any]) -> Any:
        """In floating point, with NaN or infinity where that fails."""
        from scipy import special

        named: dict[str, Any] = {
            name: getattr(np, name, getattr(special, name, None)) for name in FUNCTIONS
        }
        named |= {
            "binomial": special.binom,
            "Phi": special.ndtr,
            "series": lambda term: _accumulated(term, values),
            "factorial": lambda x: special.gamma(x + 1),
            "min": lambda *parts: reduce(np.minimum, parts),
            "max": lambda *parts: reduce(np.maximum, parts),
            "number": np.float64,
            "name": {"pi": np.float64(np.pi), "e": np.float64(np.e), **values}.__getitem__,
        }
        with np.errstate(all="ignore"):
            return self.fold(ARITHMETIC | named)

    def to_sympy(
        self, symbols: Mapping[str, "sympy.Symbol"], exact_digits: float = np.inf
    ) -> "sympy.Expr":
        """Decimals become exact fractions, but those with more than `exact_digits` are rounded."""
        import sympy

        def number(text: str) -> sympy.Expr:
            rounded = "." in text and len(Decimal(text).as_tuple().digits) > exact_digits
            return sympy.Float(text) if rounded else sympy.Rational(Fraction(text))

        named: dict[str, Any] = {name: getattr(sympy, name, None) for name in FUNCTIONS} | {
            "abs": sympy.Abs,
            "min": sympy.Min,
            "max": sympy.Max,
            "ceil": sympy.ceiling,
            "Phi": lambda x: (1 + sympy.erf(x / sympy.sqrt(2))) / 2,
            "erfc": lambda x: 1 - sympy.erf(x),
            "series": lambda term: _written_out(term, symbols),
            "cbrt": lambda x: sympy.real_root(x, 3),
            "log2": lambda x: sympy.log(x, 2),
            "log10": lambda x: sympy.log(x, 10),
            "number": number,
            "name": {"pi": sympy.pi, "e": sympy.E, **symbols}.__getitem__,
        }
        return self.fold(ARITHMETIC | named)

    def constant(self, name: str) -> "sympy.Expr":
        """The exact value of a formula that must have no variables."""
        if self.variables:
            raise InputError(f"{name} must be a number, not {self}")
        return self.to_sympy({})

    @classmethod
    def from_sympy(cls, expression: Any) -> "Term":
        import sympy

        if hasattr(expression, "as_term"):
            return expression.as_term()
        if expression.is_Float:
            size = f"{abs(float(expression)):.12g}"
            expression = sympy.Rational(meant(float(expression)))
            if expression > 0 and expression == sympy.Rational(size):
                return cls("number", text=size)
        if expression.is_Rational:
            p, q = (cls("number", text=str(abs(k))) for k in (expression.p, expression.q))
            term = p if expression.is_Integer else cls("/", (p, q))
            return cls("neg", (term,)) if expression < 0 else term
        if expression in (sympy.pi, sympy.E):
            return cls("name", text=str(expression).lower())
        if expression.is_Symbol and expression.name not in CONSTANTS:
            return cls("name", text=expression.name)
        head = canonical(type(expression).__name__)
        if head in SERIES:
            term = cls.from_sympy(expression.function)
            for index, *ends in expression.limits:
                if any(end.is_infinite for end in ends):
                    raise InputError('the limits of a sum must be finite: use n="1..inf:int"')
                term = cls(head, (term, *map(cls.from_sympy, ends)), index.name)
            return term
        if head == "Pow" and expression.exp.is_Integer and expression.exp < 0:
            divisor = cls.from_sympy(expression.base**-expression.exp)
            return cls("/", (cls("number", text="1"), divisor))
        if head not in (*FUNCTIONS, "Add", "Mul", "Pow"):
            raise InputError(f"cannot work with {str(expression)[:60]}")
        parts = [cls.from_sympy(part) for part in expression.args]
        if head == "Pow" and expression.exp == sympy.S.Half:
            return cls("sqrt", (parts[0],))
        if head not in ("Add", "Mul"):
            return cls("^" if head == "Pow" else head, tuple(parts))
        while len(parts) > 1:  # in pairs, to keep a long sum shallow
            pairs = [tuple(parts[k : k + 2]) for k in range(0, len(parts), 2)]
            parts = [cls("+" if head == "Add" else "*", p) if p[1:] else p[0] for p in pairs]
        return parts[0]

    def __str__(self) -> str:
        """With the brackets that show how it was read."""
        if not self.parts:
            return self.text
        if self.head in SERIES:
            body, first, last = self.parts
            return f"{self.head.lower()}({body}, {self.text} = {first}..{last})"
        if self.head in FUNCTIONS:
            return f"{self.head}({', '.join(map(str, self.parts))})"
        parts = [
            f"({part})" if part.head in loose else str(part)
            for part, loose in zip(self.parts, BRACKETED[self.head], strict=True)
        ]
        sign = f" {self.head} " if self.head in ("+", "-") else self.head
        return f"-{parts[0]}" if self.head == "neg" else sign.join(parts)

    def latex(self) -> str:
        """As it was written, not rearranged."""
        parts = [part.latex() for part in self.parts]

        def tight(index: int, *loose: str) -> str:
            part = self.parts[index]
            scientific = part.head == "number" and "e" in part.text.lower()  # shown as a product
            wrap = ("*" if scientific else part.head) in (*SUMS, *SERIES, *loose)
            return rf"\left({parts[index]}\right)" if wrap else parts[index]

        match self.head:
            case "number":
                return re.sub(r"[eE]\+?(.*)", r"\\cdot 10^{\1}", re.sub(r"^\.", "0.", self.text))
            case "name" if len(self.text) > 1:
                name = self.text.replace("_", r"\_")
                return r"\pi " if name == "pi" else rf"\mathit{{{name}}}"
            case "name":
                return self.text.replace("_", r"\_")
            case "neg":
                return f"-{tight(0)}"
            case "+" | "-":
                return f"{parts[0]} {self.head} {parts[1] if self.head == '+' else tight(1)}"
            case "*":
                return tight(0, "/") + (r"\cdot " if parts[1][0].isdigit() else r"\,") + tight(1)
            case "/":
                left = parts[0] if self.parts[0].head == "neg" else tight(0)
                return f"{left}/{tight(1, '*', '/')}"
            case "^":
                return f"{tight(0, '*', '/', '^', *set(FUNCTIONS) - {'abs'})}^{{{parts[1]}}}"
            case "sqrt":
                return rf"\sqrt{{{parts[0]}}}"
            case "factorial":
                return f"{tight(0, '*', '/', '^')}!"
            case "Sum" | "Product":
                sign = r"\sum" if self.head == "Sum" else r"\prod"
                index = Term("name", text=self.text).latex()
                return f"{sign}_{{{index}={parts[1]}}}^{{{parts[2]}}} {tight(0)}"
            case "binomial":
                return rf"\binom{{{parts[0]}}}{{{parts[1]}}}"
            case "Phi":
                return rf"\Phi\left({parts[0]}\right)"
            case "abs":
                return rf"\left|{parts[0]}\right|"
            case "log" if not self.parts[0].parts:
                return rf"\log {parts[0]}"
        return rf"\mathrm{{{self.head}}}\left({', '.join(parts)}\right)"


def _accumulated(series: Term, values: Mapping[str, Any]) -> Any:
    """A sum or product along a new first axis. OverflowError if that takes too large an array."""
    body, *ends = series.parts
    first, last = (np.asarray(end.evaluate(values)) for end in ends)
    operation = np.add if series.head == "Sum" else np.multiply
    shapes = [np.shape(values[name]) for name in body.variables - {series.text}]
    shape = np.broadcast_shapes(first.shape, *shapes)
    count = max(last.max() - first.min() + 1, 1)
    if not count * np.prod(shape) <= MAX_ARRAY:
        raise OverflowError
    depth = max(map(np.ndim, values.values()), default=0)
    index = first.min() + np.arange(count).reshape(-1, *[1] * depth)
    terms = body.evaluate({**values, series.text: index})
    totals = operation.accumulate(np.where(index >= first, terms, operation.identity))
    stops = np.maximum(last - first.min(), 0).astype(int) + np.zeros_like(index[:1], dtype=int)
    return np.where(last < first, operation.identity, np.take_along_axis(totals, stops, 0)[0])


def _written_out(series: Term, symbols: Mapping[str, Any]) -> "sympy.Expr":
    import sympy

    body, *ends = series.parts
    first, last = (end.to_sympy(symbols) for end in ends)
    if not (first.is_Integer and last.is_Integer and last - first <= MAX_TERMS):
        raise InputError(f"a sum must have whole limits, and here at most {MAX_TERMS:,} terms")
    indices = map(sympy.Integer, range(first, last + 1))
    terms = [body.to_sympy({**symbols, series.text: k}) for k in indices]
    return (sympy.Add if series.head == "Sum" else sympy.Mul)(*terms)


def meant(value: float) -> Fraction:
    """The short decimal or simple fraction that a float stands for."""
    fraction, decimal = Fraction(value).limit_denominator(10_000), f"{value:.12g}"
    for exact in (Fraction(decimal), fraction):
        if abs(exact - Fraction(value)) <= 1e-15 * abs(value):
            return exact
    raise InputError(f"{value} is rounded: give it exactly, as with sympy.pi or sympy.sqrt(2)")


def canonical(token: str) -> str:
    """The listed name of a function or of pi, however it is spelt; any other token as it is."""
    name = ALIASES.get(token.lower(), token.lower())
    return name if name in (*FUNCTIONS, "pi") else token
