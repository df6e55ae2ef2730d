"""Built-in functions against simple models of them, and their messages."""

import random
import re
import shutil
from decimal import Context, Decimal

import pytest

PIGGYBANK = "org.apache.pig.piggybank.evaluation."
MODES = ["UP", "DOWN", "CEILING", "FLOOR", "HALF_UP", "HALF_DOWN", "HALF_EVEN"]
TINY_BATCHES = ["-Dtrotter.batch.rows=2", "-Dtrotter.split.bytes=64", "-Dtrotter.threads=3"]


def generate(trotter, schema, rows, items, *args, prelude=""):
    """The fields that `items` give for each row."""
    trotter.write("in", "".join("\t".join(map(str, row)) + "\n" for row in rows))
    script = f"{prelude} r = LOAD 'in' AS ({schema}); o = FOREACH r GENERATE {items};"
    shutil.rmtree(trotter.folder / "out", ignore_errors=True)
    trotter.lines(f"{script} STORE o INTO 'out';", *args)
    text = "".join(path.read_text() for path in sorted((trotter.folder / "out").glob("part*")))
    return [line.split("\t") for line in text.split("\n")[:-1]]


def bag(values):
    return "{" + ",".join(f"({'' if value is None else value})" for value in values) + "}"


def quantize(number, places, mode):
    step = Decimal(1).scaleb(-places)
    return Decimal(repr(number)).quantize(step, f"ROUND_{mode}", Context(prec=1000))


def some_doubles(rng, count):
    for _ in range(count):
        digits = rng.randrange(10 ** rng.choice([1, 3, 6, 12, 17]))
        exponent = rng.choice([0, -1, -2, -3, -4, -6, -15, -30, 3, 20])
        yield float(f"{rng.choice('+-')}{digits}{rng.choice(['', '5', '99'])}e{exponent}")


def test_round_to_rounds_the_shortest_decimal(trotter):
    rng = random.Random(1)
    rows = [(x, rng.randrange(-4, 9), rng.randrange(7)) for x in some_doubles(rng, 20000)]
    found = generate(trotter, "x:double, p:int, m:int", rows, "ROUND_TO(x, p, m)")
    for (x, places, mode), (text,) in zip(rows, found, strict=True):
        expected = float(quantize(x, places, MODES[mode])) + 0.0
        assert repr(float(text)) == repr(expected), (x, places, mode)


def test_sprintf_rounds_halves_up(trotter):
    rng = random.Random(2)
    rows = [(x, rng.randrange(8)) for x in some_doubles(rng, 3000)]
    items = "SPRINTF(CONCAT('%,.', p, 'f'), x)"
    found = generate(trotter, "x:double, p:chararray", rows, items)
    assert found == [[f"{quantize(x, places, 'HALF_UP'):,f}"] for x, places in rows]


@pytest.mark.parametrize(
    ("before", "after"),
    [(-1, 0), (-1, -1), (0, -1), (2, 1), (-2, 5), (3, -2), (40, 0), (20, 30), (50, -9), (-5, 60)],
)
def test_over_aggregates_each_window(trotter, before, after):
    rng = random.Random(3)
    bags = [
        [rng.choice([None, rng.randrange(-99, 99), rng.randrange(9)]) for _ in range(size)]
        for size in [0, 1, 2, 33, 41, 42, 150, 300]
    ]
    models = {"sum(int)": sum, "min(int)": min, "max(int)": max, "count": len}
    items = ", ".join(f"{PIGGYBANK}Over(b, '{name}', {before}, {after})" for name in models)
    found = generate(trotter, "b:{(n:int)}", [[bag(values)] for values in bags], items)
    for values, row in zip(bags, found, strict=True):
        windows = []
        for i in range(len(values)):
            start = 0 if before == -1 else max(i - before, 0)
            end = len(values) if after == -1 else max(i + after + 1, 0)
            windows.append([value for value in values[start:end] if value is not None])
        assert row == [
            bag(model(window) if window or model is len else None for window in windows)
            for model in models.values()
        ]


def test_plain_patterns_do_what_the_matcher_does(trotter):
    rng = random.Random(4)
    rows = [
        (
            "".join(rng.choices("ab,,é", k=rng.choice([0, 1, 5, 16, 17, 32, 200]))),
            rng.randrange(-1, 4),
        )
        for _ in range(3000)
    ]
    calls = "STRSPLIT(s, '{0}', n), STRSPLITTOBAG(s, '{0}'), REPLACE(s, '{0}', ';'), "
    calls += "REPLACE(s, '{0}', ''), REPLACE(s, 'a{0}', 'éé'), SIZE(STRSPLIT(s, '{0}', n))"
    plain = generate(trotter, "s:chararray, n:int", rows, calls.format(","))
    assert plain == generate(trotter, "s:chararray, n:int", rows, calls.format("[,]"))
    found = generate(trotter, "s:chararray", rows, "LAST_INDEX_OF(s, 'ab,')")
    assert found == [[str(text.rfind("ab,")) if text else ""] for text, _ in rows]


def test_ascii_text_is_searched_and_cut_like_any_other(trotter):
    rng = random.Random(6)
    texts = ["".join(rng.choices("abbbbbbbbb", k=rng.randrange(1, 50))) for _ in range(2000)]
    items = "INDEXOF(s, 'a'), INDEXOF(s, 'a', 0), SUBSTRING(s, 1, 20), CONCAT(s, '-', s, s)"
    found = generate(trotter, "s:chararray", [[text] for text in texts], items)
    assert found == [[str(s.find("a"))] * 2 + [s[1:20], f"{s}-{s}{s}"] for s in texts]


def test_bags_as_sets(trotter):
    rng = random.Random(5)
    pairs = [[rng.choices(range(9), k=rng.randrange(40)) for _ in "ab"] for _ in range(300)]
    rows = [map(bag, pair) for pair in pairs]
    items = "DIFF(a, b), SUBTRACT(a, b), org.apache.pig.builtin.Distinct(a), TOP(3, 0, a)"
    found = generate(trotter, "a:{(n:int)}, b:{(n:int)}", rows, items)
    for (a, b), row in zip(pairs, found, strict=True):
        expected = [set(a) ^ set(b), set(a) - set(b), set(a), sorted(a)[-3:]]
        assert [sorted(map(int, re.findall(r"\d", text))) for text in row] == [
            sorted(values) for values in expected
        ]


def test_random_differs_between_calls_rows_and_runs(trotter):
    rows = [[i] for i in range(500)]
    runs = [generate(trotter, "n", rows, "RANDOM(), RANDOM()", *TINY_BATCHES) for _ in range(2)]
    numbers = [float(text) for run in runs for row in run for text in row]
    assert len(set(numbers)) == len(numbers)
    assert 0.45 < sum(numbers) / len(numbers) < 0.55


def test_seeded_random_and_unique_ids_repeat(trotter):
    rows = [[i] for i in range(500)]
    prelude = "DEFINE seeded RANDOM('7');"
    first, second = (
        generate(trotter, "n", rows, "seeded(), UniqueID()", *TINY_BATCHES, prelude=prelude)
        for _ in range(2)
    )
    assert first == second
    assert [len(set(column)) for column in zip(*first, strict=True)] == [500, 500]


@pytest.mark.parametrize("hash_name", ["jenkins", "murmur"])
def test_bloom_filters_keep_every_key_and_few_others(trotter, hash_name):
    trotter.write("few", "".join(f"{i * 50}\tkey number {i * 50}\n" for i in range(100)))
    trotter.write("many", "".join(f"{i}\tkey number {i}\n" for i in range(5000)))
    build = f"""DEFINE build BuildBloom('{hash_name}', '100', '0.01');
        few = LOAD 'few' AS (n:int, s:chararray); many = LOAD 'many' AS (n:int, s:chararray);
        f = FOREACH (GROUP few ALL) GENERATE build(few) AS bits;"""
    inline = trotter.lines(f"{build} k = FILTER many BY Bloom(f.bits, n, s); DUMP k;")
    trotter.lines(f"{build} STORE f INTO 'bits';")
    stored = f"{build} DEFINE seen Bloom('bits'); k = FILTER many BY seen(n, s); DUMP k;"
    assert trotter.lines(stored) == inline
    assert {f"({i * 50},key number {i * 50})" for i in range(100)} <= set(inline)
    assert len(inline) < 250


def test_the_jenkins_hash_is_lookup3(trotter):
    trotter.write("in", "Four score and seven years ago\n")
    trotter.lines("""DEFINE build BuildBloom('jenkins', 'fixed', '1000', '1'); r = LOAD 'in';
        f = FOREACH (GROUP r ALL) GENERATE build(r); STORE f INTO 'out';""")
    (part,) = (trotter.folder / "out").glob("part*")
    bits = (1 << 0x17770551 % 1000).to_bytes(125, "little")
    assert part.read_bytes() == bytes.fromhex("ffffffff 00000001 00 000003e8") + bits + b"\n"


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("upper(s)", "upper is unknown; did you mean UPPER?"),
        ("Reverse(s)", f"did you mean {PIGGYBANK}string.Reverse?"),
        ("com.example.Mine(s)", "is not supported yet"),
        ("HiveUDF(s)", "HiveUDF is not supported: it needs Hive"),
        ("org.apache.pig.builtin.InvokeForInt(s)", "is not supported yet"),
        ("SPRINTF('%d', s)", "'%d' cannot show a value of type chararray"),
        ("SPRINTF('%s %s', s)", "'%s' has no argument"),
        ("SPRINTF('%-d', n)", "needs a width"),
        ("SPRINTF('%,x', n)", "has a flag that does not suit"),
        ("SPRINTF('%99999999999s', s)", "more than a million"),
        ("SPRINTF('%tY', n)", "is not supported"),
        ("SPRINTF('50%', n)", "has no known conversion"),
        ("TOP(1, 5, b)", "have no field $5"),
        ("PluckTuple(*)", "needs a prefix"),
        ("Bloom(n)", "needs a filter"),
        ("Bloom(u, n)", "no filter from BuildBloom"),
        ("BuildBloom(b)", "must be defined with"),
        ("org.apache.pig.builtin.Assert(false, s)", "Assertion violated: a"),
        (f"{PIGGYBANK}Over(b, 'median')", "has no function 'median'"),
        (f"{PIGGYBANK}Over(b, 'count', n)", "argument 3 of Over must be a literal int"),
        (f"{PIGGYBANK}Over(b, 'rank')", "needs field numbers"),
        (f"{PIGGYBANK}decode.Decode(n, 1, 'a', 2, 'b')", "an even number"),
        (f"{PIGGYBANK}decode.Decode(n, 'x', 'a', 'b')", "argument 2 of"),
    ],
)
def test_refusals(trotter, call, words):
    trotter.write("in", "1\ta\t{(1)}\tx\n")
    load = "r = LOAD 'in' AS (n:int, s:chararray, b:{(v:int)}, u);"
    assert words in trotter.error(f"{load} o = FOREACH r GENERATE {call}; DUMP o;")


def test_an_open_range_is_refused_where_its_meaning_is_unclear(trotter):
    script = "r = LOAD 'in'; o = FOREACH r GENERATE STRSPLIT(*); DUMP o;"
    assert "name the fields" in trotter.error(script)
