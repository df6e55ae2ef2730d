"""The plan of a skewed join, its balance, and that it never changes the rows."""

import json
import random
from collections import Counter

import pytest

LOADS = (
    "l = LOAD 'l' AS (k:chararray, c:int, v:int); r = LOAD 'r' AS (k:chararray, c:int, v:int);\n"
)
PARTITIONED = "-Dtrotter.spill.bytes=16k"


def write(trotter, name, keys, rng=None):
    if rng:
        rng.shuffle(keys)
    trotter.write(name, "".join(f"{key}\t{i % 2 or ''}\t{i}\n" for i, key in enumerate(keys)))


def plan_of(trotter, statement, *args):
    script = f"rmf out\n{LOADS}j = {statement}; STORE j INTO 'out';"
    done = trotter.run(script, "-stats", "stats", *args)
    assert done.returncode == 0, done.stderr
    (plan,) = json.loads((trotter.folder / "stats").read_text())["skewed_joins"]
    return plan | {"stderr": done.stderr}


SKEWED = "JOIN l BY k, r BY k USING 'skewed'"
MOST_100 = "-Dpig.skewedjoin.reduce.maxtuple=100"


@pytest.mark.parametrize("mode", ["-Dtrotter.spill.bytes=0", "-Dtrotter.spill.bytes=1"])
def test_the_plan_has_pigs_form(trotter, mode):
    write(trotter, "l", ["swps"] * 200 + ["swpv"] * 400 + ["cold"] * 100, random.Random(1))
    write(trotter, "r", ["swps", "swpv", "cold"])
    plan = plan_of(trotter, SKEWED + " PARALLEL 10", MOST_100, mode)
    assert plan["plan"] == "{totalreducers=10, partition.list={(swpv,0,3),(swps,4,5)}}"
    assert (plan["totalreducers"], plan["partition.list"]) == (10, "{(swpv,0,3),(swps,4,5)}")
    assert (plan["line"], plan["stderr"]) == (3, "")


def test_ranges_wrap_round_and_too_few_partitions_warn(trotter):
    write(trotter, "l", ["a"] * 300 + ["b"] * 250)
    write(trotter, "r", ["a", "b"] + ["c"] * 900)
    plan = plan_of(trotter, SKEWED, MOST_100, "-Ddefault_parallel=5")
    assert plan["partition.list"] == "{(c,0,4),(a,0,2),(b,3,0)}"
    assert (
        "needs more partitions than the join has; raise PARALLEL (once for 'c')" in plan["stderr"]
    )


def test_the_memory_of_a_partition_sets_how_many_a_key_needs(trotter):
    write(trotter, "l", ["a"] * 400)
    write(trotter, "r", ["a"])

    def last_partition(share):
        options = ["-Dpig.skewedjoin.reduce.mem=10000", f"-Dpig.skewedjoin.reduce.memusage={share}"]
        listed = plan_of(trotter, SKEWED + " PARALLEL 99", *options)["partition.list"]
        return int(listed.removeprefix("{(a,0,").removesuffix(")}"))

    # A row is held in 32 bytes.
    assert (last_partition(0.32), last_partition(0.16)) == (3, 7)
    bad = "-Dpig.skewedjoin.reduce.memusage=lots"
    assert "must be a number above 0" in trotter.error("SET a 1;", bad)


@pytest.mark.parametrize("statement", [SKEWED + " PARALLEL 16", "JOIN l BY k, r BY k"])
@pytest.mark.parametrize("sides", ["lr", "rl"])
def test_a_key_with_half_the_rows_is_spread_evenly_and_repeatably(trotter, statement, sides):
    cold = [f"k{i % 20000}" for i in range(200_000)]
    write(trotter, sides[0], ["hot"] * len(cold) + cold, random.Random(2))
    write(trotter, sides[1], ["hot", *cold[:20000]])
    options = [PARTITIONED, "-Dtrotter.split.bytes=64k"]
    plan = plan_of(trotter, statement, *options, "-Dtrotter.threads=2")
    rows = plan["partition.rows"]
    assert plan["partition.list"].startswith("{(hot,0,")
    assert len(rows) == 16
    assert sum(rows) >= 420_001
    assert max(rows) <= 1.3 * sum(rows) / 16
    again = plan_of(trotter, statement, *options, "-Dtrotter.threads=3")
    assert again["plan"] == plan["plan"]


def test_a_key_that_is_hot_by_its_output_alone(trotter):
    cold = [f"k{i}" for i in range(60_000)]
    for name in "lr":
        write(trotter, name, ["hot"] * 700 + cold, random.Random(name))
    assert plan_of(trotter, "JOIN l BY k, r BY k", PARTITIONED)["partition.list"].startswith(
        "{(hot,0,"
    )


def test_a_key_that_is_not_utf8_still_gives_json(trotter):
    trotter.write("l", b'\xff"\n' * 300)
    script = (
        "l = LOAD 'l'; r = LOAD 'l'; j = JOIN l BY $0, r BY $0 USING 'skewed'; STORE j INTO 'o';"
    )
    trotter.lines(script, "-stats", "stats", MOST_100)
    (plan,) = json.loads((trotter.folder / "stats").read_text())["skewed_joins"]
    assert plan["partition.list"] == '{(\ufffd",0,2)}'


def expected_rows(trotter, kind, key_width):
    sides = [
        [tuple(line.split("\t")) for line in (trotter.folder / name).read_text().splitlines()]
        for name in "lr"
    ]
    pairs = [
        (left, right)
        for left in sides[0]
        for right in sides[1]
        if left[:key_width] == right[:key_width] and all(left[:key_width])
    ]
    rows = [left + right for left, right in pairs]
    if kind in ("LEFT", "FULL"):
        rows += [row + ("",) * 3 for row in set(sides[0]) - {pair[0] for pair in pairs}]
    if kind in ("RIGHT", "FULL"):
        rows += [("",) * 3 + row for row in set(sides[1]) - {pair[1] for pair in pairs}]
    return Counter(f"({','.join(row)})" for row in rows)


@pytest.mark.parametrize("seed", range(12))
def test_random_skewed_joins_give_the_plain_rows(trotter, seed):
    rng = random.Random(seed)
    for name in "lr":
        hot = rng.sample(["a", "b", "c", ""], 2)
        count = 0 if seed % 6 == "lr".index(name) else rng.choice([30, 300])
        write(trotter, name, [rng.choice([*hot, f"k{rng.randrange(60)}"]) for _ in range(count)])
    for kind in ["", "LEFT", "RIGHT", "FULL"]:
        for key_width, key in [(1, "k"), (2, "(k, c)")]:
            script = (
                f"{LOADS}j = JOIN l BY {key} {kind}, r BY {key} USING 'skewed' PARALLEL 7; DUMP j;"
            )
            options = [
                f"-Dtrotter.spill.bytes={rng.choice([0, 1, 200, 2000])}",
                f"-Dtrotter.rules.off={rng.choice(['all', ''])}",
                "-Dpig.skewedjoin.reduce.maxtuple=9",
            ]
            found = Counter(trotter.lines(script, *options))
            assert found == expected_rows(trotter, kind, key_width), (script, options)


@pytest.mark.parametrize("kind", ["", "FULL"])
def test_threads_that_share_a_table_divide_a_hot_key(trotter, kind):
    write(trotter, "l", ["hot"] * 900 + ["left"] * 5, random.Random(3))
    write(trotter, "r", ["hot"] * 800 + ["right"] * 3, random.Random(4))
    script = (
        f"{LOADS}j = JOIN l BY k {kind}, r BY k; p = FOREACH j GENERATE (long)l::v * r::v AS p;"
    )
    script += "t = FOREACH (GROUP p ALL) GENERATE COUNT_STAR(p), SUM(p.p); DUMP t;"
    sums = [
        sum(
            i
            for i, line in enumerate((trotter.folder / name).read_text().splitlines())
            if "hot" in line
        )
        for name in "lr"
    ]
    expected = [f"({900 * 800 + (8 if kind else 0)},{sums[0] * sums[1]})"]
    assert trotter.lines(script, "-Dtrotter.threads=3") == expected
