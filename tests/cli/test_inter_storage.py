"""InterStorage: what is stored comes back, however it is split, and bad files are refused."""

import random
import struct

import pytest

TINY = ["-Dtrotter.batch.rows=2", "-Dtrotter.read.bytes=7", "-Dtrotter.split.bytes=16"]
LOAD = "b = LOAD 'out' USING InterStorage()"
PART = "out/part-m-00000"
FLAT_VALUES = {
    "boolean": lambda rng: rng.choice(["true", "false"]),
    "int": lambda rng: rng.randint(-(2**31), 2**31 - 1) >> rng.choice([0, 20]),
    "long": lambda rng: rng.randint(-(2**63), 2**63 - 1) >> rng.choice([0, 30]),
    "float": lambda rng: rng.randint(-999, 999) / 8,
    "double": lambda rng: rng.choice([rng.randint(0, 9999) / 100] * 30 + [rng.random(), "NaN"]),
    "datetime": lambda rng: f"20{rng.randint(10, 99)}-03-04T05:06:07.089+0{rng.randint(0, 9)}:30",
    "bytearray": lambda rng: "b" * rng.randint(1, 20),
    "chararray": lambda rng: rng.choice(["é", "word", "long" * 30]) + str(rng.randint(0, 3)),
    "biginteger": lambda rng: rng.randint(-(10**30), 10**30) >> rng.choice([0, 80]),
    "bigdecimal": lambda rng: f"{rng.randint(0, 10 ** rng.choice([3, 25]))}.50",
}


def random_fields(rng, depth):
    """The text of a schema, and for each field a function that makes the text of a value."""
    types = [random_type(rng, depth) for _ in range(rng.randint(1, 4))]
    return ", ".join(f"f{i}:{name}" for i, (name, _) in enumerate(types)), [m for _, m in types]


def some(rng, make):
    return "" if rng.random() < 0.1 else str(make(rng))


def random_type(rng, depth):
    shape = rng.choice(["flat", "flat", "tuple", "bag", "map"]) if depth else "flat"
    if shape == "flat":
        return rng.choice(list(FLAT_VALUES.items()))
    if shape == "map":
        name, make = random_type(rng, depth - 1)
        return (
            f"map[{name}]",
            lambda r: "[" + ",".join(f"k{i}#{some(r, make)}" for i in range(r.randint(0, 3))) + "]",
        )
    schema, makers = random_fields(rng, depth - 1)

    def make_tuple(r):
        return "(" + ",".join(some(r, make) for make in makers) + ")"

    if shape == "tuple":
        return f"tuple({schema})", make_tuple
    return (
        f"bag{{t:({schema})}}",
        lambda r: "{" + ",".join(make_tuple(r) for _ in range(r.randint(0, 3))) + "}",
    )


def store(trotter, text, declared="", *flags, into="out"):
    trotter.write("in", text)
    trotter.lines(f"a = LOAD 'in' {declared}; STORE a INTO '{into}' USING InterStorage();", *flags)
    return (trotter.folder / into / "part-m-00000").read_bytes()


def store_numbers(trotter, count, *flags):
    text = "".join(f"{i}\tthe name of number {i}\n" for i in range(count))
    return store(trotter, text, "AS (n:int, name:chararray)", *flags)


def marker_places(data):
    marker = data[16:32]
    return [i for i in range(32, len(data)) if data.startswith(marker, i)]


@pytest.mark.parametrize("seed", range(20))
def test_random_schemas_come_back_with_their_names(trotter, seed):
    rng = random.Random(seed)
    schema, makers = random_fields(rng, 3)
    rows = ["\t".join(some(rng, make) for make in makers) + "\n" for _ in range(100)]
    flags = [[], ["-Dtrotter.split.bytes=500"], ["-Dpig.tmpfilecompression=true"]][seed % 3]
    store(trotter, "".join(rows), f"AS ({schema})", *flags)
    expected = trotter.lines(f"b = LOAD 'in' AS ({schema}); DESCRIBE b; DUMP b;")
    assert trotter.lines(f"{LOAD}; DESCRIBE b; DUMP b;", *(TINY if seed % 2 else [])) == expected


@pytest.mark.parametrize("flags", [[], TINY])
def test_rows_without_a_schema_keep_their_widths(trotter, flags):
    store(trotter, "1\t2\t3\nx\n\t5\n")
    script = f"{LOAD}; DESCRIBE b; DUMP b; c = FOREACH b GENERATE $1 + 1; DUMP c;"
    expected = ["Schema for b unknown.", "(1,2,3)", "(x)", "(,5)", "(3)", "()", "(6)"]
    assert trotter.lines(script, *flags) == expected


def test_dynamic_values_keep_their_types_and_zones(trotter):
    trotter.write("in", "7\n")
    trotter.lines("""
        a = LOAD 'in' AS (n:int);
        noon = FOREACH a GENERATE n, ToDate('2020-01-01 12', 'yyyy-MM-dd HH', 'Europe/Paris') AS t;
        m = FOREACH noon GENERATE TOMAP('n', n, 't', t, 'bag', TOBAG(n)) AS m, t;
        STORE m INTO 'out' USING org.apache.pig.impl.io.InterStorage();""")
    script = f"""{LOAD};
        c = FOREACH b GENERATE m#'n', m#'bag', AddDuration((datetime)m#'t', 'P6M'),
            AddDuration(t, 'P6M');
        DUMP c;"""
    summer = "2020-07-01T12:00:00.000+02:00"
    assert trotter.lines(script) == [f"(7,{{(7)}},{summer},{summer})"]


@pytest.mark.parametrize(
    ("declared", "expected"),
    [
        ("x:double, y", "(0.0,the name of number 0)"),
        ("x:long", "(0)"),
        ("x:chararray, y:chararray, z:int", "(0,the name of number 0,)"),
    ],
)
def test_as_may_cast_and_have_any_width(trotter, declared, expected):
    store_numbers(trotter, 1)
    assert trotter.lines(f"{LOAD} AS ({declared}); DUMP b;") == [expected]


def test_a_load_gets_the_schema_of_a_waiting_store(trotter):
    trotter.write("in", "1\tx\n")
    script = f"""a = LOAD 'in' AS (n:int, s:chararray); STORE a INTO 'out' USING InterStorage();
        {LOAD}; c = FOREACH b GENERATE s, n + 1; STORE c INTO 'text';"""
    trotter.lines(script)
    assert (trotter.folder / "text/part-m-00000").read_text() == "x\t2\n"


def test_an_empty_relation_keeps_its_schema(trotter):
    store_numbers(trotter, 0)
    assert trotter.lines(f"{LOAD}; DESCRIBE b; DUMP b;") == ["b: {n: int,name: chararray}"]


def test_files_of_different_types_load_without_a_schema(trotter):
    store(trotter, "1\n", "AS (n:int)", into="out/1")
    store(trotter, "x\t2.5\n", "AS (s:chararray, d:double)", into="out/2")
    expected = ["Schema for b unknown.", "(1)", "(x,2.5)"]
    assert trotter.lines(f"{LOAD}; DESCRIBE b; DUMP b;") == expected


def test_splits_are_not_misled_by_files_within_the_data(trotter):
    inner = store_numbers(trotter, 50, "-Dtrotter.split.bytes=300")
    record = b"\1\2\3" + struct.pack(">BiBi", 110, 1, 50, len(inner)) + inner
    trotter.write("nested.bin", record * 3)
    trotter.lines("""a = LOAD 'nested.bin' USING BinStorage() AS (file:bytearray);
        STORE a INTO 'outer' USING InterStorage();""")
    assert inner in (trotter.folder / "outer/part-m-00000").read_bytes()
    script = "b = LOAD 'outer' USING InterStorage(); STORE b INTO 'again' USING BinStorage();"
    trotter.lines(script, *TINY)
    assert (trotter.folder / "again/part-m-00000").read_bytes() == record * 3


def test_small_batches_are_merged(trotter):
    whole = store_numbers(trotter, 3000)
    trotter.lines("rmf out")
    assert len(store_numbers(trotter, 3000, "-Dtrotter.batch.rows=3")) < 1.05 * len(whole)
    assert trotter.lines(f"{LOAD}; DUMP b;") == [
        f"({i},the name of number {i})" for i in range(3000)
    ]


@pytest.mark.parametrize(
    ("codec", "number"), [("", 1), ("lz4", 1), ("lzo", 1), ("zstd", 2), ("gz", 2), ("GZIP", 2)]
)
def test_blocks_are_compressed_on_request(trotter, codec, number):
    flags = ["-Dpig.tmpfilecompression=true", f"-Dpig.tmpfilecompression.codec={codec}"]
    data = store_numbers(trotter, 1000, *flags)
    assert data[marker_places(data)[0] + 16 + 5] == number
    assert len(data) < 8000
    assert trotter.lines(f"{LOAD}; DUMP b;")[-1] == "(999,the name of number 999)"


def test_an_unknown_codec_is_refused(trotter):
    script = """SET pig.tmpfilecompression true; SET pig.tmpfilecompression.codec rar;
        a = LOAD 'in'; STORE a INTO 'out' USING InterStorage();"""
    assert "'rar'; give lz4 or zstd" in trotter.error(script)


def test_a_file_that_is_cut_short_is_refused(trotter):
    data = store_numbers(trotter, 30, "-Dtrotter.split.bytes=300")
    markers = marker_places(data)
    assert len(markers) > 2
    for length in [0, 5, 20, 45, *markers, markers[1] + 16, markers[1] + 60, len(data) - 1]:
        trotter.write(PART, data[:length])
        assert "part-m-00000: the file is cut short" in trotter.error(f"{LOAD}; DUMP b;")


@pytest.mark.parametrize("flags", [[], TINY])
def test_a_changed_byte_is_noticed(trotter, flags):
    data = store_numbers(trotter, 30, "-Dtrotter.split.bytes=300")
    rng = random.Random(1)
    for place in [*range(0, 56, 4), *marker_places(data), *rng.sample(range(len(data)), 25)]:
        damaged = bytearray(data)
        damaged[place] ^= 1 << rng.randrange(8)
        trotter.write(PART, bytes(damaged))
        assert "part-m-00000" in trotter.error(f"{LOAD}; DUMP b;", *flags)


@pytest.mark.parametrize(
    "content",
    [b"1\ttext\n", random.Random(1).randbytes(10) + b"\x24\x05"],
    ids=["text", "like Pig's"],
)
def test_foreign_files_are_refused(trotter, content):
    trotter.write(PART, content)
    message = trotter.error(f"{LOAD} AS (n:int); DUMP b;")
    assert "part-m-00000: not a file of Trotter's InterStorage" in message
