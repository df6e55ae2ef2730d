"""Inputs far larger than the memory limit, and what becomes of the spill files."""

import hashlib
import json
import os
import random
import resource
import signal
import subprocess

import pytest

ROW_COUNT = 250_000
SMALL = ["-Dtrotter.memory=16m", "-Dtrotter.threads=2"]
LOADS = """a = LOAD '{0}/rows' AS (id:int, one:int, few:int, many:long, text:chararray);
b = LOAD '{0}/rows' AS (id:int, one:int, few:int, many:long, text:chararray);
s = LOAD '{0}/small' AS (k:int, name:chararray);
"""


@pytest.fixture(scope="module")
def loads(tmp_path_factory):
    """About 40 MB. `one` is the same in all rows, and `few` in half of them."""
    folder = tmp_path_factory.mktemp("spill")
    rng = random.Random(5)
    with open(folder / "rows", "w") as out:
        for i in range(ROW_COUNT):
            few = rng.choice([1, rng.randrange(30)])
            out.write(f"{i}\t1\t{few}\t{rng.randrange(10**5)}\t{rng.randbytes(70).hex()}\n")
    (folder / "small").write_text("1\tx\n1\ty\n99\tz\n\tnull\n")
    return LOADS.format(folder)


def run_and_digest(trotter, script, is_ordered, *args):
    """The stored lines, and the counters."""
    script = f"rmf out\n{script}; STORE r INTO 'out';"
    trotter.lines(script, "-stats", "stats", f"-Dpig.temp.dir={trotter.folder}/temp", *args)
    (part,) = (trotter.folder / "out").glob("part-*")
    lines = part.read_bytes().splitlines()
    assert lines
    digest = hashlib.sha1(b"\n".join(lines if is_ordered else sorted(lines))).hexdigest()
    return digest, json.loads((trotter.folder / "stats").read_text())


BLOCK = "r = FOREACH (GROUP a BY one) {{ {} }}"

# The script, and whether the order of its rows is promised.
CASES = {
    "order": ("r = ORDER a BY many DESC, text", True),
    "order of sorted input": ("r = ORDER a BY id", True),
    "order by one key": ("r = ORDER a BY one", True),
    "order by few keys": ("r = ORDER a BY few", True),
    "rank": ("r = RANK a BY many DENSE", True),
    "distinct": ("r = DISTINCT (UNION a, b)", False),
    "aggregates": ("r = FOREACH (GROUP a BY text) GENERATE group, COUNT(a), MAX(a.text)", False),
    "small bags": ("r = GROUP a BY many", False),
    "few large bags": ("r = GROUP a BY few", True),
    "one bag": ("r = GROUP a ALL", True),
    "cogroup": ("r = COGROUP a BY few, b BY id, s BY k", False),
    "flatten": (BLOCK.format("GENERATE SIZE(a), FLATTEN(a);"), True),
    "flatten two": (
        "r = FOREACH (COGROUP a BY one, s BY k) GENERATE FLATTEN(s), FLATTEN(a), 1 + SIZE(a)",
        True,
    ),
    "nested order": (BLOCK.format("o = ORDER a BY text; GENERATE FLATTEN(o);"), True),
    "nested distinct": (BLOCK.format("d = DISTINCT a.(text, few); GENERATE d, COUNT(d);"), True),
    "nested top": (
        BLOCK.format(
            "f = FILTER a BY many > AVG(a.many); o = ORDER f BY text;"
            "l = LIMIT o 3; GENERATE l, COUNT(f);"
        ),
        True,
    ),
    "best tuples": (
        BLOCK.format(
            "f = FILTER a BY few > 1; GENERATE TOP(1 + 2, 2, a), TOP(2 * 999, 3, f), TOP(0, 1, a),"
            "org.apache.pig.piggybank.evaluation.MaxTupleBy1stField(a.(few, text));"
        ),
        True,
    ),
    "join": ("r = JOIN a BY id, b BY many", False),
    "full join": ("r = JOIN a BY (many, one) FULL, b BY (id, one)", False),
    "replicated join": ("r = JOIN a BY many LEFT, b BY id USING 'replicated'", True),
    "join on one key": ("r = JOIN s BY k LEFT, a BY one USING 'replicated'", False),
    "anti-join": (
        "g = FILTER (COGROUP a BY text, b BY (id % 2 == 0 ? text : '')) BY IsEmpty(b);"
        "r = FOREACH g GENERATE FLATTEN(a)",
        False,
    ),
    "cross": ("t = LIMIT b 2; c = CROSS a, t; r = ORDER c BY a::text, t::id", True),
    "several at once": (
        "j = JOIN a BY id, b BY id; g = GROUP j BY a::many;"
        "f = FOREACH g GENERATE FLATTEN(j.(a::text, b::text)); r = ORDER f BY $1",
        True,
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_a_small_limit_changes_no_result(trotter, loads, name):
    script, is_ordered = CASES[name]
    expected, stats = run_and_digest(trotter, loads + script, is_ordered)
    assert stats["bytes_spilled"] == 0
    found, stats = run_and_digest(trotter, loads + script, is_ordered, *SMALL)
    assert found == expected
    assert stats["bytes_spilled"] > 0
    assert trotter.names("temp") == []


def test_a_cross_whose_held_side_spills(trotter):
    trotter.write("a", "".join(f"{i}\t{'x' * 50}\n" for i in range(700)))
    script = "a = LOAD 'a' AS (k:int, s); b = LOAD 'a' AS (k:int, s); c = CROSS a, b;"
    script += "r = FOREACH (GROUP c ALL) GENERATE COUNT(c), SUM(c.$0), SUM(c.$2); DUMP r;"
    total = 700 * sum(range(700))
    assert trotter.lines(script, "-Dtrotter.spill.bytes=1k") == [f"(490000,{total},{total})"]


@pytest.mark.parametrize("codec", ["lz4", "zstd"])
def test_spilled_data_can_be_compressed(trotter, codec):
    trotter.write("a", "".join(f"{i * 7919 % 50000}\t{'padding ' * 10}{i}\n" for i in range(50000)))
    script = "a = LOAD 'a' AS (k:int, s:chararray); r = ORDER a BY k"
    forced = "-Dtrotter.spill.bytes=1m"
    expected, plain = run_and_digest(trotter, script, True, forced)
    options = ["-Dpig.tmpfilecompression=true", f"-Dpig.tmpfilecompression.codec={codec}"]
    found, packed = run_and_digest(trotter, script, True, forced, *options)
    assert found == expected
    assert 0 < packed["bytes_spilled"] < plain["bytes_spilled"] / 2


def test_wide_rows_make_small_batches(trotter):
    trotter.write("a", "".join(f"{i % 50}\t{i:05}{'x' * 30_000}\n" for i in range(2000)))
    script = "a = LOAD 'a' AS (k:int, s:chararray); o = ORDER a BY k; b = LOAD 'a' AS (k, s);"
    script += "j = JOIN o BY SUBSTRING(s, 0, 5), b BY SUBSTRING(s, 0, 5); r = GROUP j BY o::k"
    expected, _ = run_and_digest(trotter, script + "; r = FOREACH r GENERATE FLATTEN(j)", False)
    script += "; r = FOREACH r GENERATE FLATTEN(j), SIZE(j); r = FOREACH r GENERATE $0..$3"
    assert run_and_digest(trotter, script, False, *SMALL)[0] == expected


def test_a_function_that_needs_a_whole_large_bag_says_so(trotter, loads):
    script = loads + "r = FOREACH (GROUP a ALL) GENERATE\nBagToString(a); STORE r INTO 'out';"
    message = trotter.error(script, *SMALL)
    assert f"needs a whole bag in memory, but one has {ROW_COUNT} tuples" in message
    assert "out" not in trotter.names()


def test_a_row_larger_than_the_limit_is_a_clear_error(trotter):
    trotter.write("a", "x" * 30_000_000)
    message = trotter.error("a = LOAD 'a'; r = ORDER a BY $0; STORE r INTO 'out';", *SMALL)
    assert "out of memory; the limit is 16 MB" in message
    assert trotter.names() == ["a", "script.pig"]


def test_a_full_disk_is_a_clear_error(trotter, loads):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, 10**6))

    script = loads + "SET pig.temp.dir 'temp'; r = ORDER a BY text; STORE r INTO 'out';"
    done = trotter.run(script, *SMALL, preexec_fn=limit)
    assert done.returncode == 2
    assert "cannot be spilled to 'temp': File too large" in done.stderr
    assert trotter.names() == ["script.pig", "temp"]


def test_an_unusable_folder_matters_only_once_it_is_needed(trotter, loads):
    script = loads + "SET pig.temp.dir 'hdfs://name/tmp'; r = ORDER a BY text; l = LIMIT r 200000;"
    script += "STORE l INTO 'out';"
    assert "it is not a folder on this machine" in trotter.error(script, *SMALL)
    assert trotter.lines(script) == []


def spill_files(process, folder):
    descriptors = f"/proc/{process.pid}/fd"
    for name in os.listdir(descriptors):
        try:
            if os.readlink(f"{descriptors}/{name}").startswith(f"{folder}/"):
                yield os.stat(f"{descriptors}/{name}")
        except FileNotFoundError:
            continue


def test_spill_files_are_private_and_do_not_survive_a_kill(trotter, loads):
    """Nothing reads the pipe, so the process waits there with its spill files open."""
    folder = trotter.folder / "from the environment"
    folder.mkdir()
    command = [trotter.program, *SMALL, "-e", loads + "r = ORDER a BY text; DUMP r;"]
    environment = os.environ | {"TMPDIR": str(folder)}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as process:
        process.stdout.read(1)
        files = list(spill_files(process, folder))
        process.send_signal(signal.SIGKILL)
    assert files
    assert {(file.st_mode & 0o777, file.st_nlink) for file in files} == {(0o600, 0)}
    assert not list(folder.iterdir())
