"""What a STORE leaves on disk, and the order of rows that people rely on."""

import random
import resource
import signal
import subprocess
import time

import pytest

LOAD = "a = LOAD 'a' AS (k:int, v:chararray); b = LOAD 'a' AS (k:int, w:chararray);\n"
THREADED = ["-Dtrotter.threads=4", "-Dtrotter.split.bytes=3000", "-Dtrotter.batch.rows=100"]


def shuffled_keys(trotter, count):
    keys = list(range(count))
    random.Random(1).shuffle(keys)
    trotter.write("a", "".join(f"{k}\tv{k}\n" for k in keys))
    return keys


def stored_keys(trotter):
    (part,) = (trotter.folder / "out").glob("part-*")
    return [int(line.split("\t")[0]) for line in part.read_text().splitlines()]


@pytest.mark.parametrize(
    ("relation", "part"),
    [
        ("FILTER a BY k > 0", "part-m-00000"),
        ("FILTER a BY k < 0", "part-m-00000"),
        ("UNION a, b", "part-m-00000"),
        ("JOIN a BY k, b BY k USING 'replicated'", "part-m-00000"),
        ("JOIN a BY k, b BY k", "part-r-00000"),
        ("FOREACH (GROUP a BY k PARALLEL 3) GENERATE group", "part-r-00000"),
        ("ORDER a BY k", "part-r-00000"),
        ("DISTINCT a", "part-r-00000"),
        ("LIMIT a 1", "part-r-00000"),
        ("CROSS a, b", "part-r-00000"),
    ],
)
def test_part_files_have_pigs_names(trotter, relation, part):
    shuffled_keys(trotter, 5)
    assert trotter.lines(f"{LOAD} r = {relation}; STORE r INTO 'out';") == []
    assert trotter.names("out") == ["_SUCCESS", part]
    assert trotter.names() == ["a", "out", "script.pig"]


@pytest.mark.parametrize(
    "relation",
    [
        "FOREACH (GROUP a BY k) GENERATE group, COUNT(a)",
        "GROUP a BY k",
        "COGROUP a BY k, b BY k",
        "FOREACH (COGROUP a BY k, b BY k) GENERATE FLATTEN(a), FLATTEN(b)",
        "DISTINCT a",
        "JOIN a BY k, b BY k",
        "JOIN a BY k FULL, b BY k USING 'skewed'",
    ],
)
@pytest.mark.parametrize("count", [300, 65536])
def test_small_results_come_in_key_order(trotter, relation, count):
    shuffled_keys(trotter, count)
    trotter.lines(f"{LOAD} r = {relation}; STORE r INTO 'out';", *THREADED)
    assert stored_keys(trotter) == list(range(count))


@pytest.mark.parametrize(
    "relation",
    [
        "FOREACH (FILTER a BY k >= 0) GENERATE k, FLATTEN(TOKENIZE(v))",
        "JOIN a BY k, (UNION b, (FILTER b BY k < 0)) BY k USING 'replicated'",
        "LIMIT a 1000000",
    ],
)
def test_row_wise_steps_keep_the_order_of_the_input(trotter, relation):
    keys = shuffled_keys(trotter, 100_000)
    trotter.lines(f"{LOAD} r = {relation}; STORE r INTO 'out';", *THREADED)
    assert stored_keys(trotter) == keys


def test_limit_takes_the_first_rows(trotter):
    keys = shuffled_keys(trotter, 50_000)
    trotter.lines(f"{LOAD} r = LIMIT a 12345; STORE r INTO 'out';", *THREADED)
    assert stored_keys(trotter) == keys[:12345]


def test_bags_and_ties_keep_the_order_of_the_input(trotter):
    keys = shuffled_keys(trotter, 50_000)
    expected = sorted(keys, key=lambda k: k % 3)
    for relation in [
        "FOREACH (GROUP a BY k % 3) GENERATE FLATTEN(a)",
        "ORDER (FOREACH a GENERATE k, k % 3 AS m) BY m",
    ]:
        rows = trotter.lines(f"{LOAD} r = {relation}; DUMP r;", *THREADED)
        assert [int(row[1:].split(",")[0]) for row in rows] == expected


def test_an_existing_output_stops_every_store_before_it_starts(trotter):
    shuffled_keys(trotter, 5)
    trotter.write("old/kept", "x")
    error = trotter.error(f"{LOAD}STORE a INTO 'new';\nSTORE a INTO 'old';")
    assert "script.pig:3:1: error:" in error
    assert "old" in error
    assert trotter.names() == ["a", "old", "script.pig"]
    assert trotter.names("old") == ["kept"]


def test_two_stores_cannot_share_an_output(trotter):
    shuffled_keys(trotter, 5)
    assert "overlaps" in trotter.error(f"{LOAD} STORE a INTO 'out'; STORE b INTO 'out/inner';")
    assert trotter.names() == ["a", "script.pig"]


def test_a_failed_run_leaves_nothing(trotter):
    shuffled_keys(trotter, 5)
    error = trotter.error(f"{LOAD} r = FOREACH a GENERATE b.k; STORE r INTO 'out';")
    assert "more than one row" in error
    assert trotter.names() == ["a", "script.pig"]


@pytest.mark.parametrize("command", ["rmf a", "fs -rm a", "mv a elsewhere"])
def test_nothing_is_removed_after_a_failed_store(trotter, command):
    shuffled_keys(trotter, 5)
    error = trotter.error(f"{LOAD} r = FOREACH a GENERATE b.k; STORE r INTO 'out';\n{command}\n")
    assert "since a STORE before this has failed" in error
    assert trotter.names() == ["a", "script.pig"]


def test_a_write_that_fails_leaves_nothing(trotter):
    shuffled_keys(trotter, 100_000)
    done = trotter.run(
        f"{LOAD} STORE a INTO 'out';",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
    )
    assert done.returncode == 2
    assert "File too large" in done.stderr
    assert trotter.names() == ["a", "script.pig"]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_run_leaves_no_output(trotter, number):
    shuffled_keys(trotter, 100_000)
    script = f"{LOAD} r = FILTER (CROSS a, b) BY a::k + b::k < 0; STORE r INTO 'out';"
    with subprocess.Popen([trotter.program, "-e", script], cwd=trotter.folder) as child:
        while len(trotter.names()) == 1 and child.poll() is None:
            time.sleep(0.005)
        child.send_signal(number)
    assert child.returncode == -number
    left = [name for name in trotter.names() if name != "a"]
    assert all(name[0] in "._" for name in left)
    assert number == signal.SIGKILL or not left
    trotter.lines(f"{LOAD} STORE a INTO 'out';")


def test_only_results_go_to_standard_output(trotter):
    trotter.write("a", "1\tx\nid\ty\n")
    done = trotter.call("-x", "local", "-param", "N=a", "-e", "a = LOAD '$N' AS (k:int); DUMP a")
    assert (done.returncode, done.stdout) == (0, "(1)\n()\n")
    assert "not a number became null (once in a:2 for 'id')" in done.stderr
