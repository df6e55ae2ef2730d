"""Operators against plain Python, on inputs large enough for partitions, ranges and full tables."""

import random
from collections import Counter, defaultdict

import pytest

FACTS = "f = LOAD '{0}/facts' AS (id:int, few:int, many:long, word:chararray, x:double);\n"
DIMS = "d = LOAD '{0}/dims' AS (many:long, word:chararray, n:int);\n"

MODES = {
    "default": [],
    "no rules": ["-Dtrotter.rules.off=all"],
    "threads": ["-Dtrotter.threads=5", "-Dtrotter.split.bytes=50k", "-Dtrotter.batch.rows=333"],
    "spilled": ["-Dtrotter.spill.bytes=20k", "-Dtrotter.threads=3", "-Dtrotter.split.bytes=200k"],
    "spilled bags": ["-Dtrotter.spill.bytes=30k", "-Dtrotter.rules.off=all"],
}


class Data:
    def __init__(self, folder):
        rng = random.Random(7)

        def maybe(value):
            return None if rng.random() < 0.03 else value

        words = ["é\x01"[: i % 3] + f"{i:0{1 + i % 20}}" for i in range(50_000)]
        self.facts = [
            (
                i,
                maybe(rng.randrange(-20, 20)),
                maybe(rng.randrange(120_000) * 999_999_937),
                maybe(rng.choice(words)),
                maybe(rng.randrange(-4000, 4000) / 4),
            )
            for i in range(150_000)
        ]
        self.dims = [
            (maybe(rng.randrange(160_000) * 999_999_937), rng.choice(words), i)
            for i in range(60_000)
        ]
        for name, rows in [("facts", self.facts), ("dims", self.dims)]:
            (folder / name).write_text("".join(line(row, "\t") + "\n" for row in rows))
        self.loads = (FACTS + DIMS).format(folder)


def line(row, separator=","):
    return separator.join("" if value is None else str(value) for value in row)


def printed(rows):
    return [f"({line(row)})" for row in rows]


def grouped(rows, key):
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return groups


def present(rows, field):
    return [row[field] for row in rows if row[field] is not None]


def or_null(fold, values):
    return fold(values) if values else None


def nulls_first(value):
    return (value is not None, value)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return Data(tmp_path_factory.mktemp("large"))


@pytest.fixture(params=MODES)
def run(request, trotter, data):
    return lambda script, *args: trotter.lines(
        f"{data.loads}{script}; DUMP r;", *MODES[request.param], *args
    )


def summaries(data, field):
    for key, rows in grouped(data.facts, lambda row: row[field]).items():
        xs = present(rows, 4)
        yield key, len(rows), or_null(sum, xs), or_null(max, xs), or_null(min, present(rows, 3))


SUMMARY = "r = FOREACH (GROUP f BY ${}) GENERATE group, COUNT(f), SUM(f.x), MAX(f.x), MIN(f.word)"


@pytest.mark.parametrize("field", [1, 2, 3])
def test_aggregates(run, data, field):
    assert sorted(run(SUMMARY.format(field))) == sorted(printed(summaries(data, field)))


def test_aggregates_that_fold_waiting_rows_early(trotter, data):
    script = f"{data.loads}f = UNION f, f, f, f; {SUMMARY.format(3)}; DUMP r;"
    expected = trotter.lines(script)
    assert len(expected) == len({row[3] for row in data.facts})
    assert trotter.lines(script, "-Dtrotter.memory=64m", "-Dtrotter.threads=2") == expected


def test_nested_filter_distinct_and_top(run, data):
    expected = []
    for key, rows in grouped(data.facts, lambda row: row[1]).items():
        best = sorted(rows, key=lambda row: (nulls_first(row[4]), -row[0]), reverse=True)[:3]
        counts = (len(set(present(rows, 2))), len([x for x in present(rows, 4) if x > 0]))
        expected += [(key, *counts, row[0]) for row in best]
    script = """r = FOREACH (GROUP f BY few) {
        u = DISTINCT f.many; p = FILTER f BY x > 0; o = ORDER f BY x DESC, id; t = LIMIT o 3;
        GENERATE group, COUNT(u), COUNT(p), FLATTEN(t.id); }"""
    assert sorted(run(script)) == sorted(printed(expected))


@pytest.mark.parametrize(("order", "field"), [("DESC", 4), ("ASC", 3)])
def test_top(run, data, order, field):
    script = f"""DEFINE Best TOP('{order}');
        r = FOREACH (GROUP f BY few) GENERATE FLATTEN(Best(4, {field}, f))"""
    expected = []
    for rows in grouped(data.facts, lambda row: row[1]).values():
        rows.sort(key=lambda row: nulls_first(row[field]), reverse=order == "DESC")
        expected += rows[:4]
    assert sorted(run(script)) == sorted(printed(expected))


def test_first_row_of_many_groups(run, data):
    groups = grouped(data.facts, lambda row: row[2]).values()
    expected = [min(rows, key=lambda row: nulls_first(row[3])) for rows in groups]
    script = """r = FOREACH (GROUP f BY many) {
        o = ORDER f BY word; t = LIMIT o 1; GENERATE FLATTEN(t); }"""
    assert sorted(run(script)) == sorted(printed(expected))


def test_distinct(run, data):
    expected = {(row[1], row[3]) for row in data.facts}
    assert sorted(run("r = DISTINCT (FOREACH f GENERATE few, word)")) == sorted(printed(expected))


@pytest.mark.parametrize("limit", [None, 50])
def test_order(run, data, limit):
    expected = sorted(data.facts, key=lambda row: nulls_first(row[4]), reverse=True)
    expected.sort(key=lambda row: nulls_first(row[3] and row[3].encode()))
    script = "r = ORDER f BY word, x DESC" + (f"; r = LIMIT r {limit}" if limit else "")
    assert run(script) == printed(expected[:limit])


@pytest.mark.parametrize("dense", ["", "DENSE"])
def test_rank(run, data, dense):
    rows = sorted(data.facts, key=lambda row: nulls_first(row[4]))
    ranks = {}
    for number, row in enumerate(rows):
        ranks.setdefault(row[4], 1 + (len(ranks) if dense else number))
    assert run(f"r = RANK f BY x {dense}") == printed((ranks[row[4]], *row) for row in rows)


def joined(left, right, left_key, right_key, kind):
    partners = grouped(right, lambda row: row[right_key])
    left_keys = set(present(left, left_key))
    for row in left:
        found = partners.get(row[left_key], []) if row[left_key] is not None else []
        if not found and kind in ("LEFT", "FULL"):
            found = [(None,) * len(right[0])]
        yield from (row + other for other in found)
    if kind in ("RIGHT", "FULL"):
        yield from ((None,) * len(left[0]) + r for r in right if r[right_key] not in left_keys)


@pytest.mark.parametrize("kind", ["", "LEFT", "RIGHT", "FULL"])
@pytest.mark.parametrize(("left", "right"), [(2, 0), (0, 2)], ids=["repeated", "unique"])
def test_join(run, data, kind, left, right):
    expected = joined(data.facts, data.dims, left, right, kind)
    script = f"r = JOIN f BY ${left} {kind}, d BY ${right}"
    assert Counter(run(script)) == Counter(printed(expected))


def test_self_join_of_a_group(run, data):
    sizes = Counter(present(data.facts, 3))
    script = """a = FOREACH (GROUP f BY word) GENERATE group AS word, COUNT_STAR(f) AS n;
        b = FILTER a BY n > 3; r = FOREACH (JOIN a BY word, b BY word) GENERATE a::word, b::n"""
    assert sorted(run(script)) == sorted(printed(pair for pair in sizes.items() if pair[1] > 3))


@pytest.mark.parametrize("negation", ["", "NOT"])
@pytest.mark.parametrize(("kept", "other"), [("f", "d"), ("d", "f")])
def test_semi_and_anti_join(run, data, negation, kept, other):
    sides = {"f": (data.facts, 3), "d": (data.dims, 1)}
    words = set(present(*sides[other]))
    rows, field = sides[kept]
    expected = [row for row in rows if (row[field] in words) == bool(negation)]
    script = f"""g = FILTER (COGROUP f BY word, d BY word) BY {negation} IsEmpty({other});
        r = FOREACH g GENERATE FLATTEN({kept})"""
    assert sorted(run(script)) == sorted(printed(expected))


def test_a_hot_key_needs_little_memory(trotter):
    trotter.write("ones", "1\n" * 3000)
    script = """a = LOAD 'ones' AS (k:int); b = LOAD 'ones' AS (k:int);
        r = FOREACH (GROUP (JOIN a BY k, b BY k) ALL) GENERATE SUM($1.$1); DUMP r;"""
    assert trotter.lines(script, "-Dtrotter.memory=16m", "-Dtrotter.threads=2") == ["(9000000)"]


def test_a_long_script_and_wide_rows(trotter):
    trotter.write("a", "\t".join(map(str, range(2000))) + "\n")
    fields = ", ".join(f"c{i}:int" for i in range(2000))
    steps = "a = FOREACH a GENERATE n + 1 AS n; a = FILTER a BY n > 0;\n" * 2000
    script = f"a = LOAD 'a' AS ({fields}); a = ORDER a BY *; a = FOREACH a GENERATE c1999 AS n;"
    assert trotter.lines(f"{script}{steps} DUMP a;") == ["(3999)"]


def test_aliases_that_double_at_each_step_are_evaluated_once(trotter):
    trotter.write("a", "1\n-1\n")
    steps = "".join(f"x{i + 1} = (x{i} > 0 ? x{i} + x{i} : x{i});" for i in range(60))
    script = f"a = LOAD 'a' AS (x0:long); r = FOREACH a {{ {steps} GENERATE x60; }}; DUMP r;"
    assert trotter.lines(script) == [f"({2**60})", "(-1)"]


def test_a_long_chain_of_filters(trotter):
    trotter.write("a", "1\n-1\n")
    steps = "a = FILTER a BY n > 0;\n" * 40_000
    assert trotter.lines(f"a = LOAD 'a' AS (n:int); {steps} DUMP a;") == ["(1)"]
    assert "more than 50000 steps" in trotter.error(f"a = LOAD 'a' AS (n:int); {steps * 2}")


def test_a_schema_that_doubles_at_each_step_is_refused(trotter):
    script = "a = LOAD 'a' AS (n:int);" + "a = FOREACH a GENERATE (n, n) AS n;" * 40
    assert "more than 1000000 fields" in trotter.error(script)


@pytest.mark.parametrize("first", [0, -50, 2**63 - 101, -(2**63)])
@pytest.mark.parametrize("outlier_share", [0, 0.01, 0.9])
def test_keys_that_start_in_a_narrow_range(trotter, first, outlier_share):
    rng = random.Random(3)
    keys = [first + rng.randrange(100) for _ in range(20_000)]
    for i in range(5000, len(keys)):
        if rng.random() < outlier_share:
            keys[i] = rng.choice([None, 0, 2**63 - 1, -(2**63), rng.randrange(-400, 400)])
    trotter.write("in", "".join(f"{line([key])}\tx\n" for key in keys))
    script = """a = LOAD 'in' AS (k:long, s);
        r = FOREACH (GROUP a BY k) GENERATE group, COUNT_STAR(a); DUMP r;"""
    counts = sorted(Counter(keys).items(), key=lambda pair: nulls_first(pair[0]))
    assert trotter.lines(script) == printed(counts)


def test_a_choice_between_values_that_its_condition_has_read(trotter, data):
    script = f"""{data.loads} r = FOREACH f GENERATE (x * 2 > few ? x * 2 : 0.5),
        (word IS NULL ? 'none' : word), (few > 0 ? few : null), (id % 2 == 0 ? many : -1L);
        DUMP r;"""
    expected = [
        (
            None if None in (x, few) else (x * 2 if x * 2 > few else 0.5),
            word or "none",
            few if few and few > 0 else None,
            -1 if number % 2 else many,
        )
        for number, few, many, word, x in data.facts
    ]
    assert trotter.lines(script) == printed(expected)
