"""How wide a formula will be, in points at 10 pt in Computer Modern, without running TeX.

The estimate errs on the wide side; a test holds it against pdflatex.
"""

from __future__ import annotations

import re
from functools import lru_cache

_TOKEN = re.compile(r"\\(?:begin|end)\{\w+\*?\}|\\[A-Za-z]+|\\.|\S")
_SCRIPT = 0.82  # 7 pt letters are drawn wider than 10 pt ones scaled down
_RELATION, _OPERATION = 13.4, 12.3


def _each(tokens: str, points: float) -> dict[str, float]:
    return dict.fromkeys(tokens.split(), points)


_WIDTHS = {
    **_each("0 1 2 3 4 5 6 7 8 9 / b c e o r s z", 5.0),
    **_each("a d f g h k n p q u v x y", 5.8),
    **_each(r"i j l t ( ) [ ] . ! | \lvert \rvert", 4.0),
    **_each(r"m w M W \sqrt \infty", 10.0),
    **_each(r"' \prime \ ", 3.0),
    **_each(r", ; \; \left \right", 4.5),
    **_each(r"+ - \cdot \times", _OPERATION),
    **_each(r"= < > \le \ge \ne \in \to \approx", _RELATION),
    **_each(r"\log \exp \sin \cos \tan \cot \sec \csc \det \binom \sum \int \prod", 18.0),
    **_each(r"\sinh \cosh \tanh \coth \max \min \qquad", 22.0),
    **_each(r"\arcsin \arccos \arctan", 31.0),
    **_each(
        r"\mathrm \mathbb \text \boldsymbol \underline \hat \dot \ddot \bar \tilde \displaystyle \!", 0.0
    ),
    **_each(r"\Gamma \Delta \Theta \Lambda \Pi \Sigma \Phi \Psi \Omega \nabla", 8.4),
    **_each(r"\, \operatorname", 1.7),
    **{"\\ ": 3.4, r"\quad": 10.0},
}


@lru_cache(maxsize=1 << 14)
def width(tex: str) -> float:
    r"""The width of math-mode LaTeX in display style.

    >>> width(r"\frac{a + b}{2}") < width("a + b + 2")
    True
    """
    return _group(_TOKEN.findall(tex)[::-1])


def _group(tokens: list[str]) -> float:
    """Consume tokens up to the end of a group or an environment, whose rows are set in columns."""
    columns, column, total, script = [0.0], 0, 0.0, 0.0
    while tokens:
        token = tokens[-1]
        if token in "^_":
            tokens.pop()
            size = _SCRIPT * _item(tokens) + 0.5
            total, script = total + max(size - script, 0.0), size  # the two scripts are stacked
        elif token in ("&", "\\\\"):
            columns[column] = max(columns[column], total)
            column, total = column + 1 if tokens.pop() == "&" else 0, 0.0
            columns += [0.0] * (column == len(columns))
        elif token == "}" or token.startswith("\\end"):
            tokens.pop()
            break
        else:
            total, script = total + _item(tokens), 0.0
    columns[column] = max(columns[column], total)
    return sum(columns) + 10.0 * (len(columns) - 1)


def _item(tokens: list[str]) -> float:
    token = tokens.pop() if tokens else "\\!"
    if token in _WIDTHS:
        return _WIDTHS[token]
    if token == "{":
        return _group(tokens)
    if token in ("\\frac", "\\dfrac", "\\tfrac"):
        return max(_item(tokens), _item(tokens)) + 2.4
    if token.startswith("\\begin"):
        return _group(tokens) + (0.0 if "aligned" in token else 20.0)
    return 8.5 if len(token) == 1 else 6.6
