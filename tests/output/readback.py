"""Reads LaTeX back as a number, the way a mathematician would, sharing nothing with the printer."""

import re

import mpmath

TOKEN = re.compile(r"\\[A-Za-z]+|\d+|\\.|\S")
SILENT = {r"\,", r"\!", r"\left", r"\right", r"\Bigl", r"\Bigr", r"\quad", r"\displaystyle"}
FUNCTIONS = {r"\log": mpmath.log, r"\exp": mpmath.exp, r"\sin": mpmath.sin, r"\Gamma": mpmath.gamma}
CONSTANTS = {r"\pi": mpmath.pi, "e": mpmath.e}


class Reader:
    def __init__(self, tex, look_up):
        self.tokens = [t for t in TOKEN.findall(tex.replace("{}", "")) if t not in SILENT][::-1]
        self.look_up = look_up

    def takes(self, *tokens):
        return self.tokens.pop() if self.tokens and self.tokens[-1] in tokens else None

    def sum(self):
        total = -self.product() if self.takes("-") else self.product()
        while sign := self.takes("+", "-"):
            total += self.product() * (1 if sign == "+" else -1)
        return total

    def product(self):
        value = self.power()
        while self.tokens and self.tokens[-1] not in ("+", "-", ")", "}", r"\rvert"):
            # a/bc would be ambiguous, so a slash must be followed by the last factor
            if self.takes("/"):
                return value / self.power()
            self.takes(r"\cdot", r"\times")
            value *= self.power()
        return value

    def power(self):
        base = self.atom()
        return base ** self.atom() if self.takes("^") else base

    def closed_by(self, token):
        value = self.sum()
        assert self.takes(token), self.tokens[::-1]
        return value

    def atom(self):
        token = self.tokens.pop()
        if token in ("(", "{", r"\lvert"):
            value = self.closed_by({"(": ")", "{": "}"}.get(token, r"\rvert"))
            return abs(value) if token == r"\lvert" else value
        if token.isdigit():
            return mpmath.mpf(token)
        if token == r"\frac":
            return self.atom() / self.atom()
        if token == r"\sqrt":
            return mpmath.sqrt(self.atom())
        if token == r"\psi":
            order = 0
            while self.takes("'"):
                order += 1
            return mpmath.psi(order, self.atom())
        if token in FUNCTIONS:
            exponent = self.atom() if self.takes("^") else 1
            return FUNCTIONS[token](self.atom()) ** exponent
        if token in CONSTANTS:
            return +CONSTANTS[token]
        return self.look_up(token.lstrip("\\") + (str(int(self.atom())) if self.takes("_") else ""))


def read_rows(rows, point):
    """The value of each left-hand side that is not a named part."""
    sides, waiting = {}, []
    for left, right in rows:
        if left:
            waiting = [left.removeprefix(r"\text{where}\quad ")]
            sides[waiting[0]] = ""
        sides[waiting[0]] += " " + right
    parts = {
        re.sub(r"\W|_", "", left): tex for left, tex in sides.items() if re.fullmatch(r"A_\{\d+\}", left)
    }
    known = {name: mpmath.mpf(value.p) / value.q for name, value in point.items()}

    def value(tex):
        reader = Reader(tex.split("=")[-1], look_up)
        result = reader.sum()
        assert not reader.tokens, reader.tokens[::-1]
        return result

    def look_up(name):
        if name not in known:
            known[name] = value(parts[name])
        return known[name]

    values = {}
    for left, tex in sides.items():
        if not left.startswith("A_"):
            values |= dict.fromkeys([left, *(name.strip() for name in tex.split("=")[1:-1])], value(tex))
    return values
