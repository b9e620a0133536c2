r"""LaTeX for a statement in the notation of `ig.verify`, symbol for symbol.

The brackets of an exponent are dropped, so an order in brackets is written g^((2)).

>>> print(tex("Gamma(alpha)_ij,k = sqrt(2)*x^(1 - q)"))
\Gamma ^{(\alpha )}{}_{ij,k} = \sqrt{2}\,x^{1 - q}
"""

from __future__ import annotations

import re

_GREEK = "alpha beta gamma delta epsilon eta theta kappa lambda mu nu xi pi rho sigma tau phi chi psi omega"
_WORDS = {name: f"\\{name} " for name in f"{_GREEK} Gamma Xi nabla log exp sin cos cot det sum lim".split()}
_WORDS |= {"phi": r"\varphi ", "oo": r"\infty ", "int": r"\int ", "det_g": r"\det g", "ln": r"\ln "}
_WORDS |= {
    name: rf"\operatorname{{{name}}}"
    for name in [
        "KL",
        "IF",
        "Cov",
        "Var",
        "sign",
        "diag",
        "diagonal",
        "max",
        "min",
        "Bin",
        "AR",
        "MA",
        "ARMA",
    ]
}
_SIGNS = {
    "*": r"\,",
    "<=": r"\le ",
    ">=": r"\ge ",
    "!=": r"\ne ",
    "->": r"\to ",
    "||": r"\,\|\,",
    "~": r"\sim ",
}
_SIGNS |= {
    "⟨": r"\langle ",
    "⟩": r"\rangle ",
    "⊗": r"\otimes ",
    "·": r"\cdot ",
    "…": r"\dots ",
    "∂": r"\partial ",
}
_SIGNS |= {"★": "*", "≈": r"\approx ", "∏": r"\prod "}
_TOKEN = re.compile(r"det_g|d'?(?=_)|[A-Za-z]+\d*|\d+(?:\.\d+)?|<=|>=|!=|->|\|\||.", re.DOTALL)
_INDICES = re.compile(r"[A-Za-z]+(?:,[a-z](?![A-Za-z(]))?\d*|\d+|.")
_ORDERED = ("Gamma", "R", "K", "nabla")


def tex(text: str) -> str:
    pieces: list[str] = []
    at = 0
    while at < len(text):
        token = _TOKEN.findall(text, at)[0]
        at += len(token)
        following = text[at : at + 1]
        if token in ("^", "_"):
            script, at = _script(text, at)
            # An empty group staggers the indices, and keeps a second script from doubling the first.
            pieces.append(f"{'{}' * _follows_script(pieces, script)}{token}{{{script}}}")
        elif following == "(" and token in ("sqrt", "Abs", "hat", "bar"):
            inside, at = _bracketed(text, at)
            pieces.append(f"|{tex(inside)}|" if token == "Abs" else f"\\{token}{{{tex(inside)}}}")
        elif following == "(" and token in _ORDERED:
            inside, at = _bracketed(text, at)
            pieces += [_word(token), f"^{{({tex(inside)})}}"]
        elif token in ("d", "d'") and following == "_":
            pieces.append(r"\partial " + token[1:])
        elif token == "*" and text[at - 2].isdigit() and following.isdigit():
            pieces.append(r"\cdot ")
        elif token == " " and re.match(r"[\w)\]!] [\w(]", text[at - 2 : at + 1]):
            pieces.append(r"\,")
        else:
            pieces.append(_SIGNS.get(token) or _word(token, scripted=following == "_"))
    return "".join(pieces)


def _follows_script(pieces: list[str], script: str) -> bool:
    """Whether a script must be set off from one before it. A power of x_1 and the ends of an integral
    stack."""
    previous = pieces[-1].lstrip("{}")[:1] if pieces else ""
    stacks = script[0].isdigit() or pieces[-2:-1] == [_WORDS["int"]]
    return previous == "^" or (previous == "_" and not stacks)


def _word(token: str, *, scripted: bool = False) -> str:
    stem = token.rstrip("0123456789")
    if not stem or not stem.isalpha() or stem == token:
        return _WORDS.get(token, token)
    numbered = f"{_WORDS.get(stem, stem)}_{{{token[len(stem) :]}}}"
    return f"{{{numbered}}}" if scripted else numbered


def _script(text: str, at: int) -> tuple[str, int]:
    if text[at] in "({":
        inside, at = _bracketed(text, at)
        return tex(inside), at
    token = _INDICES.findall(text, at)[0]
    return tex(token), at + len(token)


def _bracketed(text: str, at: int) -> tuple[str, int]:
    """What the bracket at a position holds, and the position after it."""
    depth = 0
    for end in range(at, len(text)):
        depth += (text[end] in "({") - (text[end] in ")}")
        if not depth:
            return text[at + 1 : end], end + 1
    raise ValueError(f"a bracket is not closed in {text!r}")
