"""Piggybank's text formats: exact bytes, messages, and independence of buffers and splits."""

import csv
import gzip
import io
import random

import pytest

PACKAGE = "org.apache.pig.piggybank.storage"
MULTILINE = f"{PACKAGE}.CSVExcelStorage(',', 'YES_MULTILINE')"
TINY = ["-Dtrotter.batch.rows=3", "-Dtrotter.read.bytes=7", "-Dtrotter.split.bytes=16"]
SMALL = ["-Dtrotter.read.bytes=5000", "-Dtrotter.split.bytes=70001", "-Dtrotter.threads=3"]


def stored(trotter, script, *args):
    name = f"out{len(trotter.names())}"
    trotter.lines(script.replace("OUT", name, 1), *args)
    return (trotter.folder / name / "part-m-00000").read_bytes().decode()


def loaded(trotter, loader, *args, path="in"):
    """The rows that a loader gives."""
    script = f"a = LOAD '{path}' USING {loader}; STORE a INTO 'OUT' USING {MULTILINE};"
    return list(csv.reader(io.StringIO(stored(trotter, script, *args))))


def as_csv(rows, **options):
    text = io.StringIO()
    csv.writer(text, **options).writerows(rows)
    return text.getvalue()


def random_rows(rng, count, pieces):
    def field():
        return "".join(rng.choices(pieces, k=rng.randrange(6)))

    return [[field() for _ in range(rng.randrange(2, 6))] for _ in range(count)]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(("count", "args"), [(200, TINY), (20_000, SMALL), (20_000, [])])
def test_multiline_csv_reads_what_python_writes(trotter, ending, count, args):
    rows = random_rows(random.Random(count), count, ["bolt", ",", '"', "\n", " ", "é", "x" * 9])
    trotter.write("in", as_csv(rows, lineterminator=ending))
    assert loaded(trotter, MULTILINE, *args) == rows


@pytest.mark.parametrize("multiline", ["NO_MULTILINE", "YES_MULTILINE"])
def test_stray_quotes_do_not_depend_on_splits(trotter, multiline):
    pieces = ["a", "bc", ",", ",", '"', '"', "\n", "\r\n", "\r", " "]
    trotter.write("in", "".join(random.Random(2).choices(pieces, k=4000)) + '\nx",y\n')
    loader = f"{PACKAGE}.CSVExcelStorage(',', '{multiline}')"
    assert loaded(trotter, loader, *TINY) == loaded(trotter, loader)


def test_csv_fields_that_look_like_records_span_many_splits(trotter):
    csv.field_size_limit(1 << 22)
    plain = [["1", "plain"]] * 70_000
    rows = [*plain, ["2", "3,quoted\n" * 130_000], *plain]
    trotter.write("in", as_csv(rows))
    assert loaded(trotter, MULTILINE, *SMALL) == rows


def test_compressed_input(trotter):
    trotter.write("a.csv.gz", gzip.compress(b'1,"a\nb"\n' * 500))
    trotter.write("a.xml.gz", gzip.compress(b"<t>a</t>" * 500))
    assert loaded(trotter, MULTILINE, *TINY, path="a.csv.gz") == [["1", "a\nb"]] * 500
    assert loaded(trotter, "XMLLoader('t')", *TINY, path="a.xml.gz") == [["<t>a</t>"]] * 500


@pytest.mark.parametrize("args", [TINY, []])
def test_fault_a_quote_that_is_never_closed_is_an_error(trotter, args):
    trotter.write("in", '1,a\n2,"open\n' + "3,c\n" * 9)
    message = trotter.error(f"a = LOAD 'in' USING {MULTILINE}; DUMP a;", *args)
    assert "in: a quote is still open at the end of the file" in message
    assert "'2,\"open'" in message


def test_a_line_that_ends_within_quotes_gives_a_warning(trotter):
    trotter.write("in", '1,"two\nlines"\n')
    assert '"two' in trotter.run("a = LOAD 'in' USING CSVExcelStorage(); DUMP a;").stderr


@pytest.mark.parametrize(
    ("breaks", "expected"),
    [
        ("WINDOWS", 's,n\r\n"a\r\n\r\nb\r\nc",\r\n'),
        ("UNIX", 's,n\n"a\n\nb\nc",\n'),
        ("NOCHANGE", 's,n\n"a\n\nb\r\nc",\n'),
    ],
)
def test_fault_line_ends_are_the_same_throughout(trotter, breaks, expected):
    trotter.write("in", "x\n")
    script = f"""a = FOREACH (LOAD 'in') GENERATE 'a\\n\\nb\\r\\nc' AS s, (int)null AS n;
        STORE a INTO 'OUT'
        USING CSVExcelStorage(',', 'YES_MULTILINE', '{breaks}', 'WRITE_OUTPUT_HEADER');"""
    assert stored(trotter, script) == expected


@pytest.mark.parametrize(("count", "args"), [(60, TINY), (15_000, SMALL), (15_000, [])])
def test_xml_elements_do_not_depend_on_splits(trotter, count, args):
    rng = random.Random(count)
    fillers = ["text\n", "<!-- <t> -->", "<![CDATA[</t><t>]]>", "<tt/>", "<u>t</u>", "<?t ?>"]

    def element(depth):
        if rng.random() < 0.2:
            return "<t/>"
        parts = [
            element(depth + 1) if depth < 3 and rng.random() < 0.3 else rng.choice(fillers)
            for _ in range(rng.randrange(4))
        ]
        return rng.choice(["<t>", '<t\na="/>">']) + "".join(parts) + "</t>"

    elements = [element(0) for _ in range(count)]
    elements[count // 2] = "<t>" + "<t>inner</t>" * 4 * count + "</t>"
    csv.field_size_limit(1 << 22)
    trotter.write("in", "".join(rng.choice(fillers) + text for text in elements))
    assert loaded(trotter, "XMLLoader('t')", *args) == [[text] for text in elements]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("<r><t>open<t>b</t></r>", "at byte 3 is never closed"),
        ("<t/><!-- <t/>", "at byte 4 is never closed"),
        ("<t/>".encode("utf-16"), "UTF-16"),
    ],
)
def test_xml_that_would_lose_elements_is_an_error(trotter, content, expected):
    trotter.write("in", content)
    assert expected in trotter.error("a = LOAD 'in' USING XMLLoader('t'); DUMP a;")


@pytest.mark.parametrize(
    ("loader", "expected"),
    [
        ("CSVExcelStorage('ab')", "a single character"),
        ("CSVExcelStorage('\"')", "cannot be a quote"),
        ("CSVExcelStorage(',', 'UNIX')", "one of NO_MULTILINE, YES_MULTILINE"),
        ("CSVLoader(';')", "takes no arguments"),
        ("FixedWidthLoader()", "first the ranges"),
        ("FixedWidthLoader('1-3, 9-4')", "range ' 9-4'"),
        ("FixedWidthLoader('0')", "range '0'"),
        ("FixedWidthLoader('1', '', 'a, b')", "2 fields, but ranges for only 1"),
        ("FixedWidthLoader('1', '', 'm:map[]')", "cannot load a map"),
        ("MyRegExLoader('(')", "malformed"),
        ("XMLLoader('<t>')", "without brackets"),
    ],
)
def test_bad_arguments(trotter, loader, expected):
    trotter.write("in", "x\n")
    assert expected in trotter.error(f"a = LOAD 'in' USING {PACKAGE}.{loader}; DUMP a;")


def test_a_load_that_runs_twice_sees_the_new_file(trotter):
    trotter.write("in", '1,"' + "a,b\n" * 150_000 + '"\n')
    trotter.write("next", "a,b\n" * 150_000)
    count = "c = FOREACH (GROUP a ALL) GENERATE COUNT(a); DUMP c;"
    script = f"a = LOAD 'in' USING {MULTILINE}; {count}\nrm in\nmv next in\nDUMP c;"
    assert trotter.lines(script, *SMALL) == ["(1)", "(150000)"]


def test_a_record_delimiter_is_used_or_refused(trotter):
    trotter.write("in", "ab;cd;")
    script = "SET textinputformat.record.delimiter ';'; a = LOAD 'in' USING {}; DUMP a;"
    for loader in ["MyRegExLoader('(.)(.)')", "FixedWidthLoader('1,2')"]:
        assert trotter.lines(script.format(loader)) == ["(a,b)", "(c,d)"]
    assert "not supported yet" in trotter.error(script.format("CSVLoader()"))
