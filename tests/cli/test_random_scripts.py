"""Seeded random scripts must give the same rows with the rules off and in tiny pieces.

TROTTER_SEEDS asks for more of them.
"""

import os
import random

import pytest

MODES = [
    ["-Dtrotter.rules.off=all"],
    ["-Dtrotter.batch.rows=3", "-Dtrotter.split.bytes=40", "-Dtrotter.threads=3"],
    ["-Dtrotter.spill.bytes=1", "-Dtrotter.batch.rows=5"],
    ["-Dtrotter.spill.bytes=1", "-Dtrotter.rules.off=all"],
]
FIELDS = "AS (a:int, b:int, s:chararray)"


class Script:
    """Every relation has the fields a, b and s, so that any step can follow any other."""

    def __init__(self, rng):
        self.rng = rng
        self.names = ["r0", "r1"]
        self.text = f"r0 = LOAD 'x' {FIELDS}; raw = LOAD 'y';\n"
        self.text += (
            "r1 = FOREACH raw GENERATE (int)$0 AS a, (int)$1 AS b, (chararray)$3#'k' AS s;\n"
        )

    def pick(self, *choices):
        return self.rng.choice(choices)

    def number(self, prefix=""):
        a, b = f"{prefix}a", f"{prefix}b"
        return self.pick(
            a, a, b, b, f"{a} + {b}", f"{a} % 3", f"({b} > 2 ? {a} : {b})", f"{a} / {b}"
        )

    def condition(self, prefix=""):
        simple = self.pick(
            f"{self.number(prefix)} > {self.rng.randrange(5)}",
            f"{prefix}s != 'x'",
            f"{prefix}a IS NULL",
            f"{prefix}b IN (1, 2, 4)",
        )
        if self.rng.random() < 0.7:
            return simple
        return f"({simple} {self.pick('AND', 'OR', 'AND NOT')} {self.condition(prefix)})"

    def block(self):
        """Steps over the bag `t`, which leave it with the same fields."""
        return "".join(
            self.pick(
                f"t = FILTER t BY {self.condition()};",
                "t = DISTINCT t;",
                "t = ORDER t BY b DESC, a, s; t = LIMIT t 2;",
                f"t = FOREACH t GENERATE {self.number()} AS a, b, s;",
                "t = FOREACH t GENERATE a, b, FLATTEN(TOKENIZE(s)) AS s;",
            )
            for _ in range(self.rng.randrange(4))
        )

    def group(self, left, _):
        key = self.pick(f"BY {self.number()}", "BY (a, s)", "BY s", "ALL")
        items = self.pick(
            "(int)COUNT(t) AS a, (int)SUM(t.b) AS b, MIN(t.s) AS s",
            "(int)COUNT_STAR($1) AS a, MAX(t.a) AS b, MAX($1.s) AS s",
            "FLATTEN(t) AS (a, b, s)",
            "(int)SIZE(t) AS a, FLATTEN(t.(b, s)) AS (b, s)",
        )
        having = self.pick("1 == 1", "COUNT($1) > 1", "group IS NOT NULL")
        groups = f"FILTER (GROUP {left} {key}) BY {having}"
        return f"FOREACH ({groups}) {{ t = $1; {self.block()} GENERATE {items}; }}"

    def join(self, left, right):
        kind = self.pick("", "", "LEFT", "RIGHT", "FULL")
        hint = self.pick("", "", "USING 'replicated'") if kind in ("", "LEFT") else ""
        joined = self.pick(
            f"JOIN p BY {self.number()} {kind}, q BY {self.number()} {hint}",
            f"JOIN p BY (a, s) {kind}, q BY (b, s) {hint}",
            "FILTER (CROSS p, q) BY p::a == q::b AND p::s == q::s",
        )
        self.text += f"p = {left}; q = {right};\n"
        kept = f"FILTER ({joined}) BY {self.condition(self.pick('p::', 'q::'))}"
        items = f"p::a AS a, q::b AS b, {self.pick('p', 'q')}::s AS s"
        return f"DISTINCT (FOREACH ({kept}) GENERATE {items})"

    def cogroup(self, left, right):
        self.text += f"p = {left}; q = {right};\n"
        test = self.pick("IsEmpty(q)", "NOT IsEmpty(q)", "IsEmpty(p)", "group > 1", "COUNT(q) > 1")
        items = self.pick(
            "FLATTEN(p) AS (a, b, s)",
            "group AS a, FLATTEN(q.(b, s)) AS (b, s)",
            "FLATTEN(p.(a, b)) AS (a, b), FLATTEN(q.s) AS s",
            "FLATTEN(p.a) AS a, MAX(q.b) AS b, MIN(p.s) AS s",
        )
        groups = f"COGROUP p BY {self.number()}, q BY {self.number()} {self.pick('', 'INNER')}"
        return f"DISTINCT (FOREACH (FILTER ({groups}) BY {test}) GENERATE {items})"

    def scalar(self, left, right):
        self.text += f"top = FOREACH (GROUP {right} ALL) GENERATE MAX($1.a) AS a;\n"
        return f"FOREACH {left} GENERATE top.a - b AS a, b, s"

    def simple(self, left, right):
        return self.pick(
            f"FILTER {left} BY {self.condition()}",
            f"FOREACH {left} GENERATE {self.number()} AS a, {self.number()} AS b, s",
            f"UNION {left}, {right}",
            f"LIMIT (ORDER {left} BY s DESC, a, b) 7",
            f"FOREACH (RANK {left} BY s, b DENSE) GENERATE (int)$0 AS a, b, s",
        )

    def add_step(self):
        step = self.pick(self.simple, self.simple, self.group, self.join, self.cogroup, self.scalar)
        definition = step(self.pick(*self.names[-2:]), self.pick(*self.names))
        self.names.append(f"r{len(self.names)}")
        self.text += f"{self.names[-1]} = {definition};\n"


def rows(rng):
    for _ in range(rng.randrange(60)):
        a, b = (rng.choice(["", *"012345"]) for _ in "ab")
        s = rng.choice(["", "x", "y z", "x x", "a string of some length"])
        yield f"{a}\t{b}\t{s}\t[j#1,k#{s}]\n"


def stored(trotter, script, names, tag, args):
    stores = "".join(f"STORE {name} INTO '{tag}/{name}';" for name in names)
    trotter.lines(script + stores, *args)
    parts = sorted((trotter.folder / tag).glob("*/part-*"))
    assert len(parts) == len(names)
    return [sorted(part.read_text().splitlines()) for part in parts]


@pytest.mark.parametrize("seed", range(int(os.environ.get("TROTTER_SEEDS", "100"))))
def test_modes_agree(trotter, seed):
    rng = random.Random(seed)
    trotter.write("x", "".join(rows(rng)))
    trotter.write("y", "".join(rows(rng)))
    script = Script(rng)
    for _ in range(rng.randint(1, 6)):
        script.add_step()
    names = sorted({script.names[-1], rng.choice(script.names)})
    expected = stored(trotter, script.text, names, "default", [])
    for number, args in enumerate(MODES):
        assert stored(trotter, script.text, names, f"mode{number}", args) == expected, script.text
