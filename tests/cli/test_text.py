"""Numbers and lines, as they are read and printed."""

import random
import re
import struct
from decimal import Decimal

import pytest


def java_text(shortest):
    """How Java prints the number whose shortest digits are given."""
    number = Decimal(shortest)
    sign, digits, _ = number.normalize().as_tuple()
    if number == 0 or Decimal("1e-3") <= abs(number) < 10**7:
        text = f"{number.normalize():f}"
        return text if "." in text else text + ".0"
    rest = "".join(map(str, digits[1:])) or "0"
    return f"{'-' * sign}{digits[0]}.{rest}E{number.adjusted()}"


def as_float(value):
    return struct.unpack("f", struct.pack("f", value))[0]


def shortest_float(value):
    texts = (f"{value:.{decimals}e}" for decimals in range(1, 10))
    return next(text for text in texts if as_float(float(text)) == value)


def decimals(rng, count):
    for _ in range(count):
        digits = "".join(rng.choices("0123456789", k=rng.randint(1, rng.choice([7, 7, 19]))))
        point = rng.randint(0, len(digits) + 1)
        text = digits if point > len(digits) else f"{digits[:point]}.{digits[point:]}"
        yield rng.choice(["", "", "-"]) + text


def loaded(trotter, kind, texts, *args):
    trotter.write("a", "".join(text + "\n" for text in texts))
    return [row[1:-1] for row in trotter.lines(f"a = LOAD 'a' AS (x:{kind}); DUMP a;", *args)]


@pytest.mark.parametrize("batch_rows", [1, 1024])
def test_doubles(trotter, batch_rows):
    rng = random.Random(3)
    texts = list(decimals(rng, 20_000))
    texts += [repr(rng.uniform(-1, 1) * 10 ** rng.randint(-300, 300)) for _ in range(3000)]
    texts += ["9999999.999999999", "0.001", "0.00099999", "1e7", "9999999.99999999", "1e23"]
    printed = loaded(trotter, "double", texts, f"-Dtrotter.batch.rows={batch_rows}")
    assert printed == [java_text(repr(float(text))) for text in texts]


def test_floats(trotter):
    texts = list(decimals(random.Random(4), 20_000))
    expected = [java_text(shortest_float(as_float(float(text)))) for text in texts]
    assert loaded(trotter, "float", texts) == expected


def test_the_smallest_numbers_keep_two_digits(trotter):
    assert loaded(trotter, "double", ["4.9e-324", "1e-400"]) == ["4.9E-324", "0.0"]
    assert loaded(trotter, "float", ["1.4e-45"]) == ["1.4E-45"]


@pytest.mark.parametrize(("kind", "bits"), [("int", 31), ("long", 63)])
@pytest.mark.parametrize("batch_rows", [1, 1024])
def test_integers(trotter, kind, bits, batch_rows):
    rng = random.Random(5)
    values = [rng.choice([1, -1]) * rng.getrandbits(rng.randint(1, 66)) for _ in range(10_000)]
    values += [sign * 10**n + step for sign in (1, -1) for n in range(20) for step in (-1, 0)]
    values += [2**bits - 1, 2**bits, -(2**bits), -(2**bits) - 1]
    printed = loaded(trotter, kind, map(str, values), f"-Dtrotter.batch.rows={batch_rows}")
    assert printed == [str(v) if -(2**bits) <= v < 2**bits else "" for v in values]


@pytest.mark.parametrize("kind", ["int", "long", "float", "double"])
def test_what_only_looks_like_a_number_is_null(trotter, kind):
    texts = [".", "-", "-.", "--1", "1-", "1..", "1.2.3", "1.234567.8", "12345678.9.1", "1:", "/1"]
    assert loaded(trotter, kind, texts) == [""] * len(texts)


def test_fault_large_longs_do_not_pass_through_a_double(trotter):
    texts = ["9223372036854775808", "9007199254740993.0"]
    assert loaded(trotter, "long", texts) == ["", "9007199254740993"]


@pytest.mark.parametrize("seed", range(12))
def test_lines_do_not_depend_on_where_reads_and_splits_end(trotter, seed):
    rng = random.Random(seed)
    text = "".join(rng.choices(["\n", "\r", "\r\n", "a", "é", "bcd" * 9], k=300))
    trotter.write("a", "\ufeff" * (seed % 2) + text)
    lines = re.split("\r\n|\r|\n", text)
    expected = [f"({line})" for line in (lines if lines[-1] else lines[:-1])]
    sizes = [f"-Dtrotter.read.bytes={1 + seed // 2}", f"-Dtrotter.split.bytes={1 + seed**2 % 23}"]
    assert trotter.lines("a = LOAD 'a' USING TextLoader(); DUMP a;", *sizes) == expected


def test_a_line_longer_than_many_splits(trotter):
    trotter.write("a", "a\t" + "x" * 9_000_000 + "\nb\ty\n")
    script = "a = LOAD 'a' AS (k, v); r = FOREACH a GENERATE k, SIZE(v); DUMP r;"
    assert trotter.lines(script) == ["(a,9000000)", "(b,1)"]


def test_utf16_is_refused_by_name(trotter):
    trotter.write("a", "id\tname\n".encode("utf-16"))
    assert "a is UTF-16 text" in trotter.error("a = LOAD 'a'; DUMP a;")


def test_a_wrong_delimiter_is_named(trotter):
    trotter.write("a", "x;1\ny;2\n")
    done = trotter.run("a = LOAD 'a' AS (k:chararray, n:int); DUMP a;")
    assert done.stdout == "(x;1,)\n(y;2,)\n"
    assert "check the delimiter (2 times, first in a:1 for 'x;1')" in done.stderr
