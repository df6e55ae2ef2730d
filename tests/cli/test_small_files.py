"""Many small files: combined splits, what must stay true of each file, and the counters."""

import gzip
import io
import json
import random
import resource

import fastavro
import pytest

PIGGYBANK = "org.apache.pig.piggybank.storage."
SWITCHES = [
    [],
    ["-Dpig.splitCombination=false"],
    ["-Dpig.noSplitCombination=true", "-Dtrotter.threads=1"],
    ["-Dpig.maxCombinedSplitSize=700", "-Dtrotter.threads=3"],
    ["-Dtrotter.read.bytes=200", "-Dtrotter.batch.rows=7"],
]


def stats(trotter, script, *args):
    trotter.lines(script, "-stats", "stats.json", *args)
    return json.loads((trotter.folder / "stats.json").read_text())


def messy_text(rng, lines):
    """As files are saved: any line end, perhaps none on the last line, perhaps a BOM."""
    end = rng.choice(["\n", "\r\n", "\r"])
    content = rng.choice(["", "\ufeff"]) + end.join(lines) + rng.choice(["", end])
    return content.encode() if lines else b""


def avro_file(rows):
    fields = [{"name": "k", "type": "int"}, {"name": "s", "type": "string"}]
    out = io.BytesIO()
    records = [{"k": k, "s": s} for k, s in rows]
    fastavro.writer(out, {"type": "record", "name": "r", "fields": fields}, records)
    return out.getvalue()


# The loader, a row's line, and the header.
TEXT_FORMATS = {
    "plain": ("PigStorage()", "{}\t{}", []),
    "csv": (PIGGYBANK + "CSVLoader()", '{},"{}"', []),
    "header": (
        PIGGYBANK + "CSVExcelStorage(',', 'NO_MULTILINE', 'UNIX', 'SKIP_INPUT_HEADER')",
        '{},"{}"',
        ["k,s"],
    ),
    "multiline": (
        PIGGYBANK + "CSVExcelStorage(',', 'YES_MULTILINE', 'UNIX', 'SKIP_INPUT_HEADER')",
        '{},"{}"',
        ['k,"the', 'text"'],
    ),
    "json": ("JsonLoader('k:int, s:chararray')", '{{"k": {}, "s": "{}"}}', []),
    "fixed": (PIGGYBANK + "FixedWidthLoader('1-6,7-', 'SKIP_HEADER', 'k, s')", "{:<6}{}", ["k s"]),
    "regex": (PIGGYBANK + "MyRegExLoader('([0-9]+) (.*)')", "{} {}", []),
}


def random_files(rng):
    numbers = iter(range(10**6))
    return [
        [(next(numbers), "w" * rng.randrange(1, 20)) for _ in range(rng.choice([0, 1, 2, 9]))]
        for _ in range(120)
    ]


def assert_rows_in_listing_order(trotter, load, files):
    rows = [row for file in files for row in file]
    expected = [f"({i + 1},{k},{s})" for i, (k, s) in enumerate(rows)]
    script = f"{load}; r = RANK a; DUMP r; l = LIMIT r 150; DUMP l;"
    for switches in SWITCHES:
        assert trotter.lines(script, *switches) == expected + expected[:150], switches


@pytest.mark.parametrize("name", TEXT_FORMATS)
def test_combining_changes_no_text_result(trotter, name):
    rng = random.Random(name)
    loader, line, header = TEXT_FORMATS[name]
    files = random_files(rng)
    for i, rows in enumerate(files):
        content = messy_text(rng, header + [line.format(*row) for row in rows])
        ending = rng.choice(["", "", ".gz"])
        trotter.write(f"in/{i // 25}/{i:03}{ending}", gzip.compress(content) if ending else content)
    assert_rows_in_listing_order(trotter, f"a = LOAD 'in' USING {loader} AS (k:int, s)", files)


def test_combining_changes_no_avro_or_xml_result(trotter):
    files = random_files(random.Random(1))
    for i, rows in enumerate(files):
        trotter.write(f"avro/{i:03}.avro", avro_file(rows))
        trotter.write(
            f"xml/{i:03}", "<all>" + "".join(f"<r>{k} {s}</r>" for k, s in rows) + "</all>"
        )
    assert_rows_in_listing_order(trotter, "a = LOAD 'avro' USING AvroStorage()", files)
    load = f"x = LOAD 'xml' USING {PIGGYBANK}XMLLoader('r') AS (x:chararray);"
    load += "a = FOREACH x GENERATE FLATTEN(REGEX_EXTRACT_ALL(x, '<r>(.*) (.*)</r>'))"
    assert_rows_in_listing_order(trotter, load, files)


@pytest.mark.parametrize("storage", ["BinStorage", "InterStorage"])
def test_combining_changes_no_binary_result(trotter, storage):
    files = random_files(random.Random(2))[:60]
    script = ""
    for i, rows in enumerate(files):
        trotter.write(f"text/{i}", "".join(f"{k}\t{s}\n" for k, s in rows))
        script += f"t = LOAD 'text/{i}' AS (k:int, s:chararray);"
        script += f"STORE t INTO 'in/{i:03}' USING {storage}();"
    trotter.lines(script)
    load = f"a = LOAD 'in' USING {storage}() AS (k:int, s:chararray)"
    assert_rows_in_listing_order(trotter, load, files)


@pytest.mark.parametrize("switches", SWITCHES)
def test_each_row_keeps_its_own_tag(trotter, switches):
    rng = random.Random(3)
    expected = []
    for i in range(40):
        lines = [rng.choice(["", "x", "y"]) for _ in range(rng.randrange(3))] + ["z"]
        trotter.write(f"in/{i:02}", messy_text(rng, lines))
        expected += [f"({i:02},{line})" for line in lines]
    script = "a = LOAD 'in' USING PigStorage('\\t', '-tagFile'); DUMP a;"
    assert trotter.lines(script, *switches) == expected
    script = "a = LOAD 'in' USING PigStorage('\\t', '-tagPath') AS (p, v);"
    script += "f = FILTER a BY v == 'z'; p = FOREACH f GENERATE p; DUMP p;"
    assert trotter.lines(script, *switches) == [
        f"(file:{trotter.folder}/in/{i:02})" for i in range(40)
    ]


@pytest.mark.parametrize("name", ["plain", "csv", "header", "multiline", "fixed", "regex"])
@pytest.mark.parametrize("ending", ["", ".gz"])
def test_a_warning_names_its_file_and_line(trotter, name, ending):
    rng = random.Random(name)
    loader, line, header = TEXT_FORMATS[name]
    for i in range(30):
        lines = header + [line.format(k, "oops" if (i, k) == (17, 30) else k) for k in range(40)]
        content = messy_text(rng, lines)
        trotter.write(f"in/{i:02}{ending}", gzip.compress(content) if ending else content)
    place = f"(once in in/17{ending}:{31 + len(header)} for 'oops')"
    load = f"a = LOAD 'in' USING {loader} AS "
    for switches in [*SWITCHES, ["-Dtrotter.split.bytes=50"]]:
        assert place in trotter.run(load + "(k, s:int); DUMP a;", *switches).stderr
    later_cast = "(k, s:chararray); b = FOREACH a GENERATE (int)TRIM(s); DUMP b;"
    assert place in trotter.run(load + later_cast).stderr


def test_a_warning_without_a_value_names_the_files_of_its_batch(trotter):
    for i in range(3):
        trotter.write(f"in/{i}", f"{i}\n")
    done = trotter.run("a = LOAD 'in' AS (k:int); b = FOREACH a GENERATE 1 / k; DUMP b;")
    assert "(once in one of the files from in/0 to in/2)" in done.stderr


def test_a_damaged_file_among_many_is_named(trotter):
    for i in range(20):
        content = gzip.compress(b"1\n2\n")
        trotter.write(f"in/{i:02}.gz", content[:-6] if i == 11 else content)
    assert "cannot read 'in/11.gz': it is cut short" in trotter.error("a = LOAD 'in'; DUMP a;")


def test_properties_steer_the_combining(trotter):
    for i in range(6):
        trotter.write(f"in/{i}", "123456789\n")
    trotter.write("in/empty", "")

    def count(*args, script=""):
        found = stats(trotter, script + "a = LOAD 'in'; DUMP a;", *args)
        assert (found["files_listed"], found["files_opened"], found["splits"]) == (7, 6, 6)
        return found["combined_splits"]

    assert count() == 1
    assert count("-Dpig.maxCombinedSplitSize=29") == 3
    assert count("-Dpig.maxsplitsize=30") == 2
    assert count(script="SET pig.maxCombinedSplitSize 5;") == 6
    assert count("-Dpig.maxCombinedSplitSize=0") == 1
    assert count("-Dpig.maxCombinedSplitSize=many") == 1
    assert count("-Dpig.splitCombination=false") == 6
    assert count("-Dpig.noSplitCombination=true") == 6
    plan = trotter.lines("a = LOAD 'in'; EXPLAIN a;", "-Dpig.maxCombinedSplitSize=20")
    assert "(7 files, 60 bytes, 6 splits, 3 combined splits)" in plan[1]


def test_stats_count_a_whole_script(trotter):
    trotter.write("in/x/1", "1\n2\n")
    trotter.write("in/y/2", "3\n")
    script = "a = LOAD 'in' AS (k:int); b = FILTER a BY k > 1; STORE b INTO 'out';"
    expected = {
        "folders_listed": 3,
        "files_listed": 2,
        "files_opened": 2,
        "splits": 2,
        "combined_splits": 1,
        "bytes_read": 6,
        "batches_read": 1,
        "rows_read": 3,
        "rows_written": 2,
        "bytes_written": 4,
    }
    assert stats(trotter, script).items() >= expected.items()


def test_stats_after_a_failure_and_to_a_bad_path(trotter):
    assert "does not exist" in trotter.error("a = LOAD 'in'; DUMP a;", "-stats", "stats.json")
    assert json.loads((trotter.folder / "stats.json").read_text())["rows_read"] == 0
    assert "cannot write to 'no/stats'" in trotter.error("SET a 1;", "-stats", "no/stats")


def test_few_descriptors_serve_many_files_and_folders(trotter):
    for i in range(3000):
        trotter.write(f"in/{i % 7}/{i % 300}/{i}", f"{i}\n")

    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (20, 20))

    script = "a = LOAD 'in/*/*,in' AS (k:int); g = GROUP a ALL; s = FOREACH g GENERATE SUM(a.k);"
    done = trotter.run(script + "DUMP s;", "-Dtrotter.threads=4", preexec_fn=limit)
    assert done.stdout == f"({2 * sum(range(3000))})\n", done.stderr
