"""A user's names and sentences as LaTeX that can only ever be text.

Only characters on a short list pass through. The output is ASCII, for amsmath and amssymb.
"""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

_LETTERS = (
    "alpha:α beta:β gamma:γ delta:δ epsilon:ϵ varepsilon:ε zeta:ζ eta:η theta:θ vartheta:ϑ iota:ι kappa:κ "
    "lambda:λ mu:μ nu:ν xi:ξ pi:π varpi:ϖ rho:ρ varrho:ϱ sigma:σ varsigma:ς tau:τ upsilon:υ phi:ϕ varphi:φ "
    "chi:χ psi:ψ omega:ω Gamma:Γ Delta:Δ Theta:Θ Lambda:Λ Xi:Ξ Pi:Π Sigma:Σ Upsilon:Υ Phi:Φ Psi:Ψ Omega:Ω "
    "ell:ℓ hbar:ħ nabla:∇"
)
_SIGNS = (
    "partial:∂ infty:∞ le:≤ ge:≥ ne:≠ times:× cdot:· pm:± to:→ leftrightarrow:↔ Rightarrow:⇒ in:∈ approx:≈ "
    "Leftrightarrow:⇔ int:∫ sum:∑ surd:√ |:‖ langle:⟨ rangle:⟩ perp:⊥ propto:∝ equiv:≡ circ:∘ otimes:⊗ mu:µ"
)
_BY_WORD = {word: "\\" + word for word in re.findall(r"(\w+):", _LETTERS)} | {"lamda": r"\lambda"}
_BY_CHARACTER = {pair[-1]: "\\" + pair[:-2] for pair in f"{_LETTERS} {_SIGNS}".split()}
_BY_CHARACTER |= {"−": "-", "′": "{}'", "″": "{}''", "‴": "{}'''", "ℝ": r"\mathbb{R}", "½": r"\frac{1}{2}"}
_BY_CHARACTER |= {c: f"{{}}^{{{to}}}" for c, to in zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿ", "0123456789+-n", strict=True)}
_BY_CHARACTER |= {c: f"{{}}_{{{to}}}" for to, c in enumerate("₀₁₂₃₄₅₆₇₈₉")}
# Each of these has a meaning in LaTeX, Markdown or HTML.
_BY_CHARACTER |= {c: "\\" + c for c in "$%&#_{}"} | {"<": "{<}", ">": "{>}", "|": r"\vert", "*": r"{\ast}"}
_BY_CHARACTER |= {"\\": r"\backslash", "~": r"{\sim}", "^": r"{}^{\wedge}", "[": r"\lbrack", "]": r"\rbrack"}
_BY_CHARACTER |= {"'": "{}'", '"': "{}''", "`": r"{}^{\backprime}"}

_IN_TEXT = {c: "\\" + c for c in "%&#_"} | {"^": r"\^{}", "'": "'{}", "`": "{`}", '"': r"\texttt{\char34}"}
_IN_TEXT |= {"–": "--{}", "—": "---{}", "‘": "{`}", "’": "'{}", "“": "{``}", "”": "''{}", "…": r"\ldots{}"}
_IN_TEXT |= {"[": "{[}", "]": "{]}", "*": "{*}"}
_IN_TEXT |= {c: f"{{\\{to}}}" for c, to in zip("ßøØłŁæÆœŒı", "ss o O l L ae AE oe OE i".split(), strict=True)}  # noqa: SIM905
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
_WORD = r"[^\W\d_]+"
_NAME = re.compile(rf"({_WORD}?)(?:_?(hat|bar|tilde))?([0-9]*)((?:[_^](?:[^\W_]+|\{{[^\W_]+\}}))*)('*)")
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉′", "01234567890123456789'")


def _in_text(cluster: str) -> str:
    """One character, with any accents that follow it."""
    if cluster in _IN_TEXT:
        return _IN_TEXT[cluster]
    if cluster in _BY_CHARACTER:
        return rf"\ensuremath{{{_BY_CHARACTER[cluster]}}}"
    if cluster.isspace():
        return " "
    base, *marks = list(unicodedata.normalize("NFD", cluster))
    if not (base.isascii() and base.isprintable() and all(mark in _ACCENTS for mark in marks)):
        return "".join(f"{{[U+{ord(c):04X}]}}" for c in cluster)
    for mark in marks:
        base = f"\\{_ACCENTS[mark]}{{{base}}}"
    return base


def escape(text: str) -> str:
    r"""Any text, for LaTeX's text mode. A character that pdflatex lacks is shown by its code point.

    >>> print(escape("Hölder's 5% α"))
    H\"{o}lder'{}s 5\% \ensuremath{\alpha}
    """
    return re.sub("-(?=-(?!-?{}))", "-{}", "".join(map(_in_text, unicodedata.normalize("NFC", text))))


def _in_math(character: str) -> str:
    if character in _BY_CHARACTER:
        return f"{{{_BY_CHARACTER[character]}}}"
    if character.isspace():
        return "\\ "
    if character.isascii() and character.isprintable():
        return character if character.isalnum() else f"{{{character}}}"
    return rf"\text{{{_in_text(character)}}}"


def literal(name: str) -> str:
    """A name character by character, upright, for math mode."""
    return rf"\mathrm{{{''.join(map(_in_math, unicodedata.normalize('NFC', name)))}}}"


def _word(word: str) -> str:
    if word in _BY_WORD:
        return _BY_WORD[word]
    if word.isascii() and (len(word) == 1 or word.isdigit()):
        return word
    if all(c in _BY_CHARACTER for c in word):
        return " ".join(_BY_CHARACTER[c] for c in word)
    return literal(word)


@lru_cache(maxsize=1 << 12)
def symbol_name(name: str) -> str:
    r"""A symbol's name, for math mode.

    >>> print(*map(symbol_name, ["mu", "theta^1", "σ_x", "p12", "a'", "x_bar", "rate", "5%"]))
    \mu \theta^{1} \sigma_{x} p_{12} a' \bar{x} \mathrm{rate} \mathrm{5{\%}}
    """
    plain = re.sub("(?=[⁰¹²³⁴-⁹])", "^", name, count=1).translate(_RAISED)
    match = _NAME.fullmatch(plain)
    if name in _BY_WORD or (name in _BY_CHARACTER and name.isalpha()):
        return _word(name)
    if match is None:
        return literal(name)
    stem, accent, digits, scripts, primes = match.groups()
    if accent and len(stem) > 1 and stem not in _BY_WORD:
        stem, accent = plain[: match.end(2)], None
    found = re.findall(r"([_^])\{?([^\W_]+)", f"_{digits}{scripts}")
    lower, upper = (",".join(_word(word) for mark, word in found if mark == kind) for kind in "_^")
    tex = f"\\{accent}{{{_word(stem)}}}" if accent else _word(stem)
    tex += f"_{{{lower}}}" if lower else ""
    return tex + "^{" + upper + r"\prime" * len(primes) + "}" if upper else tex + primes


def is_raised(tex: str) -> bool:
    """Whether a typeset name has a superscript or a prime, and so cannot take another."""
    return "^" in tex or "'" in tex
