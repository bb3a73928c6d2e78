"""A LaTeX formula on one line of Unicode, with the brackets that keep its meaning.

A formula with anything unknown in it is shown as its source: nothing is ever dropped.
"""

import re
import unicodedata
from collections import deque
from functools import cache, lru_cache
from typing import Any, Literal, NamedTuple

ACCENTS = {
    "grave": "\u0300",
    "acute": "\u0301",
    "hat": "\u0302",
    "tilde": "\u0303",
    "bar": "\u0304",
    "breve": "\u0306",
    "dot": "\u0307",
    "ddot": "\u0308",
    "check": "\u030c",
    "vec": "\u20d7",
}
_SYNONYMS = {
    **dict.fromkeys(("tfrac", "dfrac", "cfrac"), "frac"),
    **dict.fromkeys(("tbinom", "dbinom"), "binom"),
    **dict.fromkeys(("bm", "boldsymbol"), "mathbf"),
    "widehat": "hat",
    "widetilde": "tilde",
    "overline": "bar",
    "stackrel": "overset",
    "ne": "neq",
    "|": "Vert",
    "land": "wedge",
    "lor": "vee",
    "bmod": "mod",
    "gets": "leftarrow",
    "implies": "Rightarrow",
    "iff": "Leftrightarrow",
    "mathscr": "mathcal",
    "dotsb": "cdots",
    "colon": "ratio",
    " ": ",",
}
_SYMBOLS = {"%": "%", "$": "$", "ratio": ":", "prime": "′", "\\": "; ", "backslash": "∖"}
_FUNCTIONS = re.compile(
    r"(arc)?(sin|cos|tan)h?|coth?|sec|csc|log|ln|lg|exp|min|max|sup|inf|lim(sup|inf)?|arg|det|dim"
    r"|deg|gcd|ker|Pr|mod"
)
_SIZES = re.compile(r"left|right|middle|[bB]igg?[lrm]?")
_UNSEEN = {"!", "displaystyle", "textstyle", "limits", "nolimits"}
_WORDS = {"text", "textrm", "textit", "textbf", "texttt", "mbox"}
_NAMES = {"substack", "mathrm", "mathit", "mathsf", "mathtt", "operatorname"}
_FONTS = {"mathbb": "doublestruck", "mathcal": "script", "mathbf": "bold", "mathfrak": "fraktur"}
_ARROWS = {"xrightarrow": "→", "xleftarrow": "←"}
_ARRAYS = {  # what opens it, parts its columns, and closes it
    **dict.fromkeys(("matrix", "bmatrix", "pmatrix"), ("[", ", ", "]")),
    **dict.fromkeys(("aligned", "gathered", "split"), ("", "", "")),
    "cases": ("{", "  ", "}"),
}
_TOKEN = re.compile(r"\\(?:begin|end)\{\w+\}|\\[a-zA-Z]+|\\.|\s+|.", re.DOTALL)
_LOOSE = "+-−±∓=<>≤≥≠≈∼≍≲≳≪≫≡∝→←⇒⇔↦∈∉⊂⊆,;:"  # these bind less tightly than a quotient does
_OPENING, _CLOSING = "([{⟨⌊⌈", ")]}⟩⌋⌉"


class _Unknown(Exception):
    pass


class _Piece(NamedTuple):
    """A `quotient`, and the radicand of a `root`, are bracketed unless they stand clear."""

    text: str
    kind: Literal["symbol", "space", "word", "script", "quotient", "root", "power", "group"]


@lru_cache(maxsize=1024)
def linear(latex: str) -> str:
    if latex.isalnum():
        return latex
    try:
        return _joined(_sequence(deque(_TOKEN.findall(latex)), None))
    except (_Unknown, IndexError, RecursionError):
        return f"${latex}$"


def _sequence(tokens: deque[str], end: str | None, between: str | None = None) -> list[_Piece]:
    """The pieces up to the token `end`. In an array, & stands for `between`."""
    pieces: list[_Piece] = []
    while tokens or end:
        token = tokens.popleft()
        if token == end:
            break
        if token in (r"\over", r"\choose"):
            below = _joined(_sequence(tokens, end))
            return [_stacked(token == r"\over", _joined(pieces), below)]
        if token == "&" and between is not None:
            pieces.append(_Piece(between, "symbol"))
        elif token in "^_":
            while pieces and pieces[-1].kind == "space":
                pieces.pop()
            pieces.append(_script(token, _argument(tokens)))
        elif token == "{":
            inner = _sequence(tokens, "}")
            scripted = next((it for it in tokens if not it.isspace()), "") in ("^", "_")
            loose = any(it.kind in ("quotient", "root", "power") for it in inner)
            raised = any(it.text[:1] == "^" for it in inner)
            grouped = scripted and (loose or raised)
            pieces += [_Piece(_tight(_joined(inner)), "group")] if grouped else inner
        else:
            pieces += _pieces(token, tokens)
    return pieces


def _argument(tokens: deque[str]) -> str:
    while (token := tokens.popleft()).isspace():
        pass
    return _joined(_sequence(tokens, "}") if token == "{" else _pieces(token, tokens))


def _optional(tokens: deque[str]) -> str:
    while tokens[0].isspace():
        tokens.popleft()
    if tokens[0] != "[":
        return ""
    tokens.popleft()
    return _joined(_sequence(tokens, "]"))


def _pieces(token: str, tokens: deque[str]) -> list[_Piece]:
    """What one token stands for, with the arguments that it takes from `tokens`."""
    if token.isspace() or token == "~":
        return [_Piece(" ", "space")]
    if token in "}&^_#%\\":
        raise _Unknown
    if token[0] != "\\":
        return [_Piece(token, "symbol")]
    name = _SYNONYMS.get(token[1:], token[1:])
    if name in ("frac", "binom"):
        return [_stacked(name == "frac", _argument(tokens), _argument(tokens))]
    if name == "sqrt":
        index, radicand = _optional(tokens), _argument(tokens)
        if index:
            return [_Piece(f"{_tight(radicand)}^(1/{_tight(index)})", "power")]
        return [_Piece(radicand, "root")]
    if name in ACCENTS:
        base = _argument(tokens)
        return [_Piece(base + ACCENTS[name] if len(base) == 1 else f"{name}({base})", "symbol")]
    if name in ("overset", "underset") or name in _ARROWS:
        below = _optional(tokens) if name in _ARROWS else ""
        label = _argument(tokens)
        base = _ARROWS.get(name) or _argument(tokens)
        marks = (("_", below), ("_" if name == "underset" else "^", label))
        return [_Piece(base, "word"), *(_Piece(f"{a}({b})", "script") for a, b in marks if b)]
    if name.startswith("begin{") and (layout := _ARRAYS.get(name[6:-1])):
        cells = _joined(_sequence(tokens, rf"\end{name[5:]}", layout[1]))
        return [_Piece(layout[0] + cells + layout[2], "symbol")]
    if name == "not":
        return [_Piece(unicodedata.normalize("NFC", _argument(tokens) + "\u0338"), "symbol")]
    if name in _WORDS:
        return [_Piece(_words(tokens), "word")]
    if name in _NAMES or name in _FONTS:
        return [_in_font(name, tokens)]
    if _SIZES.fullmatch(name):
        delimiter = _argument(tokens)
        return [] if delimiter == "." else [_Piece(delimiter, "symbol")]
    if _FUNCTIONS.fullmatch(name):
        return [_Piece(name, "word")]
    return [] if name in _UNSEEN else [_symbol(name)]


def _stacked(fraction: bool, above: str, below: str) -> _Piece:
    if fraction:
        return _Piece(f"{_tight(above)}/{_tight(below)}", "quotient")
    return _Piece(f"binomial({above}, {below})", "word")


def _script(mark: str, text: str) -> _Piece:
    return _Piece(mark + (text if len(text) == 1 else _tight(text)), "script")


def _words(tokens: deque[str]) -> str:
    """Plain text in braces."""
    if tokens.popleft() != "{":
        raise _Unknown
    text = ""
    while (token := tokens.popleft()) != "}":
        if token in "{$" or (token[0] == "\\" and token[1:] not in "%&#_$ "):
            raise _Unknown
        text += token.removeprefix("\\")
    return text


def _in_font(name: str, tokens: deque[str]) -> _Piece:
    from pylatexenc.latex2text import fmt_math_text_style

    if name == "operatorname" and tokens[0] == "*":
        tokens.popleft()
    text = _argument(tokens)
    if name in _FONTS:
        return _Piece(fmt_math_text_style(text, _FONTS[name]), "symbol")
    return _Piece(text, "word" if len(text) > 1 else "symbol")


def _symbol(name: str) -> _Piece:
    text = _SYMBOLS.get(name) or getattr(_macros().get_macro_spec(name), "simplify_repl", None)
    if not isinstance(text, str) or (len(text) != 1 and not text.isspace() and name != "\\"):
        raise _Unknown
    return _Piece(text, "space" if text.isspace() else "symbol")


@cache
def _macros() -> Any:
    from pylatexenc.latex2text import get_default_latex_context_db

    return get_default_latex_context_db()


def _joined(pieces: list[_Piece]) -> str:
    solid = [k for k, piece in enumerate(pieces) if piece.kind != "space" and piece.text]
    text = ""
    for place, k in enumerate(solid):
        piece = pieces[k]
        before = pieces[solid[place - 1]] if place else None
        after = pieces[solid[place + 1]] if place + 1 < len(solid) else None
        opens = before is None or (before.kind == "symbol" and before.text in _LOOSE + _OPENING)
        closes = after is None or (after.kind == "symbol" and after.text in _LOOSE + _CLOSING)
        closes = closes or (place + 2 == len(solid) and pieces[solid[-1]].text == ".")
        shown = piece.text
        if piece.kind == "root":
            shown = "√" + (_tight(shown) if closes else _bracketed(shown))
            if after and (after.kind == "script" or after.text == "!"):
                shown = f"({shown})"
        elif piece.kind in ("quotient", "power") and not (opens and closes):
            shown = f"({shown})"
        if before:
            gap = max((it.text for it in pieces[solid[place - 1] + 1 : k]), key=len, default="")
            gap = "" if shown in _CLOSING else gap
            # So that x^2y does not read as x^(2y), nor n\log n as one name.
            apart = before.kind in ("word", "script") or piece.kind == "word"
            touching = _is_letter(text[-1]) and _is_letter(shown[0])
            text += gap or " " * (touching and apart)
        text += shown
    return text


def _is_letter(character: str) -> bool:
    return character.isalnum() or bool(unicodedata.combining(character))


def _tight(text: str) -> str:
    """In brackets, unless it is one number or one letter."""
    letters = [it for it in text if not unicodedata.combining(it)]
    return text if len(letters) == 1 or re.fullmatch(r"\d+(\.\d+)?", text) else _bracketed(text)


def _bracketed(text: str) -> str:
    depth = 0
    for k, character in enumerate(text):
        depth += (character in _OPENING) - (character in _CLOSING)
        if depth <= 0:
            return text if k == len(text) - 1 and text[0] + character == "()" else f"({text})"
    return f"({text})"
