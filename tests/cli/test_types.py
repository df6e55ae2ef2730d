"""Big numbers against Python's integers and decimals, their limits, and the refusals of types."""

import decimal
import random
import struct
from collections import Counter, defaultdict
from decimal import Decimal
from fractions import Fraction

import pytest

EXACT = decimal.Context(prec=1000)
DECIMAL128 = decimal.Context(prec=34, rounding=decimal.ROUND_HALF_EVEN)
SMALL_BATCHES = ("-Dtrotter.batch.rows=7", "-Dtrotter.split.bytes=4096", "-Dtrotter.threads=3")


def some_integer(rng):
    """Favours the places where a number changes its form or an operation its method."""
    size = rng.choice(
        [
            rng.randrange(20),
            rng.randrange(10 ** rng.randrange(1, 20)),
            rng.randrange(10 ** rng.randrange(1, 70)),
            rng.randrange(100) * 10 ** rng.randrange(45),
            10 ** rng.randrange(45) - 1,
            2 ** rng.choice([31, 32, 63, 64, 126, 127, 128]) + rng.randrange(-1, 2),
        ]
    )
    return rng.choice([size, -size])


def some_decimal(rng):
    scale = rng.choice([0, 2, rng.randrange(-3, 9), rng.randrange(-45, 45)])
    return Decimal(f"{some_integer(rng)}E{-scale}")


def java(value):
    """Python prints decimals as Java does, but has a negative zero."""
    if value is None:
        return ""
    return str(value.copy_abs() if isinstance(value, Decimal) and not value else value)


def row(*values):
    return "(" + ",".join(map(java, values)) + ")"


def write_rows(trotter, rows):
    trotter.write("in", "".join("\t".join(map(java, values)) + "\n" for values in rows))


def pairs(trotter, make):
    rng = random.Random(1)
    rows = [(make(rng), make(rng)) for _ in range(4000)]
    write_rows(trotter, rows)
    return rows


def pig_quotient(a, b):
    scale = max(6, -a.as_tuple().exponent + len(b.as_tuple().digits) + 1)
    exact = Fraction(a) / Fraction(b) * 10**scale
    size = int(abs(exact) + Fraction(1, 2))
    return Decimal(f"{size if exact > 0 else -size}E{-scale}")


def wrap(value, bits):
    return (value + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)


def test_biginteger_arithmetic(trotter):
    rows = pairs(trotter, some_integer)
    assert trotter.lines("""
        t = LOAD 'in' AS (a:biginteger, b:biginteger);
        r = FOREACH t GENERATE a + b, a - b, a * b, -a, ABS(a), (a < b ? 1 : 0), a / b, a % b;
        DUMP r;""") == [
        row(
            *(a + b, a - b, a * b, -a, abs(a), int(a < b)),
            *((int(Fraction(a, b)), a % abs(b)) if b else (None, None)),
        )
        for a, b in rows
    ]


def test_bigdecimal_arithmetic(trotter):
    rows = pairs(trotter, some_decimal)
    assert trotter.lines("""
        t = LOAD 'in' AS (a:bigdecimal, b:bigdecimal);
        r = FOREACH t GENERATE a + b, a - b, a * b, -a, a / b, (a < b ? -1 : (a == b ? 0 : 1));
        DUMP r;""") == [
        row(
            *(EXACT.add(a, b), EXACT.subtract(a, b), EXACT.multiply(a, b), a.copy_negate()),
            *(pig_quotient(a, b) if b else None, (a > b) - (a < b)),
        )
        for a, b in rows
    ]


def test_bigdecimal_casts(trotter):
    rows = pairs(trotter, some_decimal)
    lines = trotter.lines("""
        t = LOAD 'in' AS (a:bigdecimal);
        r = FOREACH t GENERATE (biginteger)a AS w, (long)a AS l, (int)a AS i, (boolean)a AS b,
            (double)a AS d, (bigdecimal)(double)a AS back, (biginteger)(double)a AS whole;
        DUMP r;""")
    for (a, _), line in zip(rows, lines, strict=True):
        *exact, real, back, whole = line[1:-1].split(",")
        assert row(*exact) == row(int(a), wrap(int(a), 64), wrap(int(a), 32), str(a != 0).lower())
        assert struct.pack("d", float(real)) == struct.pack("d", float(a) + 0.0)
        assert (back, whole) == (java(Decimal(real)), str(int(float(a))))


@pytest.mark.parametrize(
    ("kind", "make"), [("biginteger", some_integer), ("bigdecimal", some_decimal)]
)
def test_keys_compare_by_value_and_keep_their_text(trotter, kind, make):
    values = [a for a, _ in pairs(trotter, make)]
    load = f"t = LOAD 'in' AS (a:{kind}); n = FOREACH t GENERATE TOTUPLE(a) AS a;"
    texts = set(map(java, values))
    for source in "tn":

        def fields(expression, source=source):
            script = f"{load} r = {expression.format(source)}; DUMP r;"
            lines = trotter.lines(script, *SMALL_BATCHES)
            return [line.replace("(", "").replace(")", "").split(",") for line in lines]

        ordered = [a for (a,) in fields("ORDER {} BY a DESC")]
        assert Counter(ordered) == Counter(map(java, values))
        assert list(map(Decimal, ordered)) == sorted(values, reverse=True)

        groups = fields("FOREACH (GROUP {0} BY a) GENERATE group, COUNT_STAR({0})")
        assert [(Decimal(a), int(n)) for a, n in groups] == sorted(Counter(values).items())
        assert {a for a, _ in groups} <= texts


@pytest.mark.parametrize(
    ("kind", "make"), [("biginteger", some_integer), ("bigdecimal", some_decimal)]
)
def test_aggregates(trotter, kind, make):
    rng = random.Random(2)
    rows = [(rng.randrange(1500), make(rng)) for _ in range(4000)]
    write_rows(trotter, rows)
    groups = defaultdict(list)
    for key, value in rows:
        groups[key].append(value)
    script = f"""
        t = LOAD 'in' AS (k:int, a:{kind});
        r = FOREACH (GROUP t BY k) GENERATE SUM(t.a), AVG(t.a), MIN(t.a), MAX(t.a);
        DUMP r;"""
    lines = trotter.lines(script, *SMALL_BATCHES)
    for (_, values), line in zip(sorted(groups.items()), lines, strict=True):
        total, mean, low, high = line[1:-1].split(",")
        with decimal.localcontext(EXACT):
            expected = sum(values, Decimal(0))
        assert (total, mean) == (java(expected), java(DECIMAL128.divide(expected, len(values))))
        assert (Decimal(low), Decimal(high)) == (min(values), max(values))


def test_numbers_beyond_the_limits_are_null_with_a_warning(trotter):
    most = "9" * 10000
    texts = ["1E999999999", "1E-10001", "1E" + "9" * 30, most + "9", "1E10000", most, "-" + most]
    write_rows(trotter, [(text,) for text in texts])
    done = trotter.run("""
        t = LOAD 'in' AS (a:bigdecimal);
        r = FOREACH t GENERATE a, a + 1, a * a, (double)a AS d, (long)a AS l;
        DUMP r;""")
    assert done.stdout.split() == [
        *["(,,,,)"] * 4,
        "(1E+10000,,,Infinity,0)",
        f"({most},,,Infinity,-1)",
        f"(-{most},-{most[1:]}8,,-Infinity,1)",
    ]
    assert "1E999999999" in done.stderr


def test_a_sum_beyond_the_limits_stays_null(trotter):
    write_rows(trotter, [("1",), ("1E10000",), ("1",), ("1",)])
    script = """
        t = LOAD 'in' AS (a:bigdecimal);
        r = FOREACH (GROUP t ALL) GENERATE SUM(t.a), AVG(t.a), MAX(t.a);
        DUMP r;"""
    assert trotter.lines(script) == ["(,,1E+10000)"]


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("1E10001BD", "out of range for a bigdecimal"),
        ("1.5BI", "expected a number"),
        ("d % 2", "% needs an int, a long or a biginteger, not bigdecimal"),
        ("t + 1", "arithmetic needs a number, not datetime"),
        ("(boolean)t", "datetime cannot be cast to boolean"),
        ("(bytearray)d", "bigdecimal cannot be cast to bytearray"),
        ("(t > 1 ? 1 : 0)", "do not go together: datetime and int"),
    ],
)
def test_refusals(trotter, expression, message):
    trotter.write("in", "")
    load = "a = LOAD 'in' AS (t:datetime, d:bigdecimal);"
    assert message in trotter.error(f"{load} r = FOREACH a GENERATE {expression}; DUMP r;")


def test_explain_shows_big_constants(trotter):
    trotter.write("in", "")
    script = "a = LOAD 'in' AS (d:bigdecimal); r = FILTER a BY d > -1.50BD; EXPLAIN r;"
    assert "-1.50" in "".join(trotter.lines(script))
