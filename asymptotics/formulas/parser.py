"""Read a user's formula from a whitelist of operations. Nothing is evaluated as Python."""

import re
from dataclasses import dataclass

from asymptotics.errors import InputError
from asymptotics.formulas.terms import FUNCTIONS, Term, canonical

MAX_LENGTH, MAX_DEPTH, MAX_EXPONENT, MAX_DIGITS = 1000, 40, 1000, 300
SPELLINGS = str.maketrans("−–×·{}[]", "--**()()")
SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
TOKEN = re.compile(r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|[^\W\d]\w*|\S")


def parse(text: str, *, fractional_powers: bool = False) -> Term:
    """`^` and `**` are powers, 2x is a product and log n is log(n).

    With `fractional_powers`, n^-1/2 is n^(-1/2), as rates are written.
    """
    if len(text) > MAX_LENGTH:
        raise InputError(f"a formula may have at most {MAX_LENGTH} characters")
    plain = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+", lambda run: f"^({run[0].translate(SUPERSCRIPTS)})", text)
    plain = plain.translate(SPELLINGS).replace("**", "^").replace("Φ", "Phi")
    if fractional_powers:
        plain = re.sub(r"\^\s*([-+]?\s*[0-9.]+\s*/\s*([0-9.]+|\([-+*/0-9. ]+\)))", r"^(\1)", plain)
    reader = _Reader(text, [canonical(token) for token in TOKEN.findall(plain)])
    term = reader.sum(0)
    reader.expect("")
    _check_size(term, text)
    return term


@dataclass
class _Reader:
    """Recursive descent over the tokens, which it consumes from the front."""

    text: str
    tokens: list[str]
    open_bars: int = 0

    @property
    def next(self) -> str:
        return self.tokens[0] if self.tokens else ""

    @property
    def juxtaposed(self) -> bool:
        opens = self.next == "(" or (self.next == "|" and not self.open_bars)
        return opens or self.next.isidentifier()

    def take(self, *wanted: str) -> str:
        return self.tokens.pop(0) if self.tokens and self.next in wanted else ""

    def expect(self, token: str) -> None:
        if self.next != token:
            found = f"unexpected {self.next!r}" if self.next else f"{token!r} is missing"
            raise self.error(found)
        self.take(token)

    def error(self, cause: str) -> InputError:
        return InputError(f"cannot read the formula {self.text[:60]!r}: {cause}")

    def sum(self, depth: int) -> Term:
        term = self.product(depth)
        while sign := self.take("+", "-"):
            term = Term(sign, (term, self.product(depth)))
        return term

    def product(self, depth: int) -> Term:
        term, sign = self.power(depth), ""
        while self.next in ("*", "/") or self.juxtaposed:
            if sign == "/" and self.next not in ("*", "/"):
                raise self.error(f"put brackets to show whether {self.next!r} is in the divisor")
            sign = self.take("*", "/") or "*"
            term = Term(sign, (term, self.power(depth)))
        return term

    def power(self, depth: int) -> Term:
        if depth > MAX_DEPTH:
            raise self.error(f"it is nested more than {MAX_DEPTH} deep")
        if sign := self.take("-", "+"):
            term = self.power(depth + 1)
            return Term("neg", (term,)) if sign == "-" else term
        term = self.atom(depth + 1)
        if self.take("!"):
            term = Term("factorial", (term,))
        if not self.take("^"):
            return term
        # x^1/2 and e^-2x are refused, since they seldom mean (x^1)/2 and (e^-2)x.
        bare, exponent = self.next != "(", self.power(depth + 1)
        halved = self.next == "/" and str(exponent) in ("1", "-1")
        if bare and (halved or (self.juxtaposed and not term.variables and not exponent.variables)):
            raise self.error(f"put brackets to show where the power {exponent} ends")
        return Term("^", (term, exponent))

    def atom(self, depth: int) -> Term:
        token = self.take(self.next)
        if token == "(":
            term = self.sum(depth)
            self.expect(")")
            return term
        if token == "|":
            self.open_bars += 1
            term = self.sum(depth)
            self.open_bars -= 1
            self.expect("|")
            return Term("abs", (term,))
        if token in FUNCTIONS and (token not in ("gamma", "Phi") or self.next == "("):
            return self.call(token, depth)
        if re.match(r"\.?[0-9]", token):
            if len(token.lower().partition("e")[2].lstrip("+-0")) > 3:
                raise self.error(f"{token} is too large or too small")
            return Term("number", text=token)
        if not token.isidentifier():
            raise self.error(f"unexpected {token!r}" if token else "it ends too soon")
        if self.next == "(" and len(token) > 1 and token != "pi":
            raise self.error(
                f"write {token}*(…) for a product; "
                f"{token} is not one of the functions {', '.join(FUNCTIONS)}"
            )
        return Term("name", text=token)

    def call(self, name: str, depth: int) -> Term:
        if name in ("log", "sin", "cos", "tan", "sinh", "cosh", "tanh") and self.take("^"):
            exponent = self.atom(depth + 1)
            return Term("^", (self.call(name, depth + 1), exponent))
        if name == "binomial" and self.next != "(":
            raise self.error("write it as binomial(n, k)")
        if not self.take("("):
            argument = self.power(depth)
            if self.juxtaposed and self.next not in FUNCTIONS:
                raise self.error(f"put brackets to show where the argument of {name} ends")
            return Term(name, (argument,))
        parts = [self.sum(depth)]
        while name in ("min", "max", "binomial") and self.take(","):
            parts.append(self.sum(depth))
        if name == "binomial" and len(parts) != 2:
            raise self.error("write it as binomial(n, k)")
        self.expect(")")
        return Term(name, tuple(parts))


def _check_size(term: Term, text: str, depth: int = 0) -> float:
    """Refuse constants and powers too large to expand. Returns the power that `term` reaches."""
    if depth > 5 * MAX_DEPTH:
        raise InputError(f"the formula {text[:60]!r} has more than {5 * MAX_DEPTH} terms in a row")
    power = max([_check_size(part, text, depth + 1) for part in term.parts], default=1.0)
    if term.head == "^" and not term.parts[1].variables:
        power *= max(abs(float(term.parts[1].evaluate({}))), 1.0)
    size = 1.0 if term.variables else abs(float(term.evaluate({})))
    if not (power <= MAX_EXPONENT and size < 10.0**MAX_DIGITS):
        raise InputError(
            f"the formula {text[:60]!r} has a constant that is undefined or above 1e{MAX_DIGITS}, "
            f"or a power above {MAX_EXPONENT}"
        )
    return power
