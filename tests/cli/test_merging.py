"""USING 'merge', 'merge-sparse' and 'collected', against the same statements without the hint."""

import gzip
import json
import random

import pytest

MODES = [
    [],
    ["-Dtrotter.rules.off=all", "-Dtrotter.threads=1"],
    [
        "-Dtrotter.batch.rows=3",
        "-Dtrotter.read.bytes=40",
        "-Dtrotter.split.bytes=64",
        "-Dtrotter.threads=3",
    ],
    ["-Dtrotter.batch.rows=50", "-Dtrotter.split.bytes=1k", "-Dtrotter.threads=4"],
]
LOADS = "".join(f"{name} = LOAD '{name}' AS (k:int, s:chararray, v:int);\n" for name in "abc")


def text(rows):
    return "".join("\t".join("" if x is None else str(x) for x in row) + "\n" for row in rows)


def sorted_rows(rng, count):
    """Sorted by k and s, nulls first. Some keys are far more common than the rest."""
    spread = rng.choice([3, 40, 2000])
    rows = [
        (
            rng.choice([None, 7, 7, *[rng.randrange(-5, spread)] * 12]),
            rng.choice([None, "x", "y", "a key too long to fit in a view"]),
            i,
        )
        for i in range(count)
    ]
    return sorted(rows, key=lambda row: (row[0] is not None, row[0] or 0, row[1] or ""))


def write_parts(trotter, rng, name, rows):
    """Cuts anywhere, also within a key, into plain, compressed and empty files."""
    cuts = [0, *sorted(rng.randrange(len(rows) + 1) for _ in range(rng.randrange(5))), len(rows)]
    for i in range(len(cuts) - 1):
        content = text(rows[cuts[i] : cuts[i + 1]]).encode()
        if rng.random() < 0.2:
            trotter.write(f"{name}/part-{i}.gz", gzip.compress(content))
        else:
            trotter.write(f"{name}/part-{i}", content)


def assert_hint_changes_nothing(trotter, script, hint):
    expected = sorted(trotter.lines(script.replace("HINT", "")))
    hinted = script.replace("HINT", f"USING '{hint}'")
    assert "read on demand" in "".join(trotter.lines(hinted.replace("DUMP", "EXPLAIN")))
    for mode in MODES:
        assert sorted(trotter.lines(hinted, *mode)) == expected, mode


@pytest.mark.parametrize("seed", range(8))
def test_random_merge_joins(trotter, seed):
    rng = random.Random(seed)
    for name in "abc":
        write_parts(trotter, rng, name, sorted_rows(rng, rng.choice([0, 5, 150, 400])))
    script = LOADS + "f = FILTER b BY v % 3 != 0;\n"
    for i, kind in enumerate(["", "LEFT", "RIGHT", "FULL"]):
        key = rng.choice(["k", "(k, s)"])
        script += f"j = JOIN a BY {key} {kind}, {rng.choice('bf')} BY {key} HINT;\n"
        script += f"t = FOREACH j GENERATE {i}, *; DUMP t;\n"
    script += "j = JOIN a BY k, f BY k, c BY k HINT; t = FOREACH j GENERATE a::v, f::v, c::v;"
    script += "l = FILTER t BY $0 < 20 AND $1 == $2; DUMP l;"
    assert_hint_changes_nothing(trotter, script, rng.choice(["merge", "merge-sparse"]))


BLOCK = """r = FOREACH g {{
    odd = FILTER a BY v % 2 == 1; words = DISTINCT a.s; o = ORDER a BY v DESC; top = LIMIT o 2;
    GENERATE group, COUNT(odd), COUNT(words), top{};
}};
DUMP r;
"""


@pytest.mark.parametrize("seed", range(8))
def test_random_merge_cogroups(trotter, seed):
    rng = random.Random(seed)
    for name in "abc":
        write_parts(trotter, rng, name, sorted_rows(rng, rng.choice([0, 5, 150, 400])))
    key = rng.choice(["k", "(k, s)"])
    script = LOADS + f"g = COGROUP a BY {key}, b BY {key}, c BY {key} HINT;\n"
    script += "r = FOREACH g GENERATE group, COUNT_STAR(a), SUM(b.v), MAX(c.s); DUMP r;\n"
    script += BLOCK.format(", MIN(b.v)")
    script += f"g = COGROUP a BY {key} INNER, b BY {key} HINT;\n"
    script += "r = FOREACH g GENERATE FLATTEN(a), FLATTEN(b.v); DUMP r;\n"
    assert_hint_changes_nothing(trotter, script, "merge")


@pytest.mark.parametrize("seed", range(8))
def test_random_collected_groups(trotter, seed):
    rng = random.Random(seed)
    rows = sorted_rows(rng, rng.choice([1, 150, 900]))
    if seed % 2:
        places = {row[0]: rng.random() for row in rows}
        rows.sort(key=lambda row: places[row[0]])
    write_parts(trotter, rng, "a", rows)
    script = LOADS + f"g = GROUP a BY {rng.choice(['k', '(k, s)'])} HINT;\n"
    script += "r = FOREACH g GENERATE group, COUNT_STAR(a), SUM(a.v), MAX(a.s); DUMP r;\n"
    assert_hint_changes_nothing(trotter, script + BLOCK.format(""), "collected")


@pytest.mark.parametrize("seed", range(10))
def test_a_row_out_of_place_is_always_found(trotter, seed):
    """The other side has one row, so that the join itself needs next to none of this one."""
    rng = random.Random(seed)
    rows = [(i // 2, "x", i) for i in range(600)]
    rows.insert(rng.randrange(600), (1000, "x", 0))
    rows.append((1000, "x", 0))
    trotter.write("a", text(rows))
    trotter.write("b", text([(1000, "x", 0)]))
    statements = [
        "JOIN a BY k, b BY k USING 'merge'",
        "JOIN b BY k, a BY k USING 'merge-sparse'",
        "JOIN b BY k FULL, a BY k USING 'merge'",
        "COGROUP b BY k, a BY k USING 'merge'",
        "GROUP a BY k USING 'collected'",
    ]
    for statement in statements:
        message = trotter.error(f"{LOADS}r = {statement}; STORE r INTO 'out';", *rng.choice(MODES))
        assert "'a'" in message
        assert "the key (" in message
        assert "out" not in trotter.names()


def test_disorder_names_the_file_and_both_keys(trotter):
    trotter.write("a/1", "1\n2\n")
    trotter.write("a/2", "3\n10\n9\n")
    script = "a = LOAD 'a' AS (k{}); b = FOREACH a GENERATE k;\n"
    script += "j = JOIN a BY k, b BY k USING 'merge'; DUMP j;"
    message = trotter.error(script.format(":int"))
    assert message.startswith("script.pig:2:5: error:")
    assert "in 'a/2' the key (9) comes after (10)\n" in message
    assert "(10) comes after (3); a key without a type is" in trotter.error(script.format(""))


@pytest.mark.parametrize("mode", MODES)
def test_a_scattered_key_never_gives_two_groups(trotter, mode):
    trotter.write("a", text([(k, "x", 0) for k in [*range(5000), 17, 5001]]))
    done = trotter.run(LOADS + "g = GROUP a BY k USING 'collected'; DUMP g;", *mode)
    assert done.returncode != 0
    assert "the key (17) is in several places; one is in 'a'" in done.stderr
    assert done.stdout.count("(17,{") <= 1


@pytest.mark.parametrize("mode", MODES)
def test_what_pig_allows_of_the_order_of_files(trotter, mode):
    """Left files are each sorted by themselves, right files in any order, and nulls anywhere."""
    trotter.write("a/1", text([(k, "x", 0) for k in [1, None, 50, 90]]))
    trotter.write("a/2", text([(k, "x", 0) for k in [2, 50, 99, None]]))
    trotter.write("b/10", text([(k, "y", 0) for k in range(50, 95)]))
    trotter.write("b/9", text([(k, "y", 0) for k in [*range(50), None]]))
    script = "j = JOIN a BY k LEFT, b BY k USING 'merge'; r = FOREACH j GENERATE $0, $3; DUMP r;"
    expected = ["(1,1)", "(,)", "(50,50)", "(90,90)", "(2,2)", "(50,50)", "(99,)", "(,)"]
    assert trotter.lines(LOADS + script, *mode) == expected


def test_inputs_that_are_not_read_from_files_need_no_order(trotter):
    trotter.write("a", text([(k, "x", 0) for k in [3, 1, 3]]))
    script = "d = DISTINCT a; j = JOIN d BY k, a BY k USING 'merge';"
    script += "g = GROUP j BY $0 USING 'collected'; r = FOREACH g GENERATE $0, COUNT(j); DUMP r;"
    assert trotter.lines(LOADS + script) == ["(1,1)", "(3,2)"]


@pytest.mark.parametrize("mode", MODES)
def test_rows_that_are_read_twice_count_once(trotter, mode):
    trotter.write("a", text([("bad" if i % 100 == 9 else i, "x", 0) for i in range(500)]))
    trotter.write("b", text([(i, "x", "no" if i == 333 else 0) for i in range(400)]))
    script = LOADS + "j = JOIN a BY k FULL, b BY k USING 'merge'; STORE j INTO 'out';"
    done = trotter.run(script, "-stats", "stats", *mode)
    assert "became null (6 times, first in" in done.stderr
    assert json.loads((trotter.folder / "stats").read_text())["rows_read"] == 900


def test_sorted_inputs_are_never_combined(trotter):
    for i in range(30):
        trotter.write(f"a/{i:02}", text([(i, "x", 0)]))
        trotter.write(f"b/{i:02}", text([(i, "x", 0)]))

    def plan(statement):
        return "".join(trotter.lines(f"{LOADS}r = {statement}; EXPLAIN r;", "-Dtrotter.threads=1"))

    assert plan("JOIN a BY k, b BY k USING 'merge'").count("30 splits, 30 combined") == 2
    assert "30 splits, 5 combined" in plan("GROUP a BY k USING 'collected'")


@pytest.mark.parametrize("ending", ["", ".gz"])
def test_memory_does_not_grow_with_the_inputs(trotter, ending):
    count = 400_000
    content = text((i, f"a value of some length {i:040}", i % 7) for i in range(count)).encode()
    trotter.write("a/part" + ending, gzip.compress(content, 1) if ending else content)
    script = LOADS + "b = FOREACH a GENERATE *;"
    script += "j = JOIN a BY k, b BY k USING 'merge'; x = FILTER j BY a::s == b::s;"
    script += "g = COGROUP a BY k, b BY k USING 'merge'; y = FOREACH g GENERATE FLATTEN(b.s);"
    script += "h = GROUP a BY k USING 'collected'; z = FOREACH h GENERATE FLATTEN(a.s);"
    for name in "xyz":
        script += f"t = GROUP {name} ALL; n = FOREACH t GENERATE COUNT({name}); DUMP n;"
    assert (
        trotter.lines(script, "-Dtrotter.memory=20m", "-Dtrotter.threads=2") == [f"({count})"] * 3
    )
