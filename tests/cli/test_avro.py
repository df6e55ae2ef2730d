"""AvroStorage against fastavro, and against files that are put together byte by byte."""

import io
import json
import os
import random
import re
import struct
from pathlib import Path

import cramjam
import fastavro
import pytest

PIGGYBANK = "org.apache.pig.piggybank.storage.avro.AvroStorage"
BINARY = Path(__file__).parent.parent / "conformance" / "binary"
CODECS = ["null", "deflate", "snappy", "bzip2", "xz", "zstandard"]
TINY = [
    "-Dtrotter.batch.rows=2",
    "-Dtrotter.read.bytes=7",
    "-Dtrotter.split.bytes=16",
    "-Dtrotter.threads=3",
]
MARKER = b"0123456789abcdef"
DUMP = "a = LOAD 'in' USING AvroStorage(); DUMP a;"


def record(name="r", /, **fields):
    """A field is a type, or a pair of its type and its other attributes."""
    pairs = {key: kind if isinstance(kind, tuple) else (kind, {}) for key, kind in fields.items()}
    listed = [{"name": key, "type": kind} | more for key, (kind, more) in pairs.items()]
    return {"type": "record", "name": name, "fields": listed}


def array(items):
    return {"type": "array", "items": items}


def mapping(values):
    return {"type": "map", "values": values}


def enum(*symbols):
    return {"type": "enum", "name": "e", "symbols": list(symbols)}


def long(value):
    out = io.BytesIO()
    fastavro.schemaless_writer(out, "long", value)
    return out.getvalue()


def sized(content):
    return long(len(content)) + content


def header(schema, codec="null"):
    text = schema if isinstance(schema, bytes) else json.dumps(schema).encode()
    entries = [b"avro.schema", text, b"avro.codec", codec.encode()]
    return b"Obj\1" + long(2) + b"".join(map(sized, entries)) + long(0) + MARKER


def block(count, content):
    return long(count) + sized(content) + MARKER


def encode(schema, rows, codec="null", **options):
    out = io.BytesIO()
    fastavro.writer(out, schema, rows, codec="null" if codec == "zstandard" else codec, **options)
    if codec != "zstandard":
        return out.getvalue()
    # fastavro needs another package for this codec, so its blocks are compressed here.
    blocks = fastavro.block_reader(io.BytesIO(out.getvalue()))
    return header(schema, codec) + b"".join(
        block(each.num_records, bytes(cramjam.zstd.compress(each.bytes_.getvalue())))
        for each in blocks
    )


def expand_zstandard(file):
    return io.BytesIO(bytes(cramjam.zstd.decompress(fastavro.schemaless_reader(file, "bytes"))))


fastavro.read.BLOCK_READERS["zstandard"] = expand_zstandard


def stored(trotter, folder="out"):
    (part,) = (trotter.folder / folder).glob("part-?-00000.avro")
    return fastavro.reader(io.BytesIO(part.read_bytes()))


def stored_schema(trotter):
    return json.loads(stored(trotter).metadata["avro.schema"])


def load(trotter, using="AvroStorage()"):
    return trotter.lines(f"a = LOAD 'in' USING {using}; DESCRIBE a; DUMP a;")


def store(text, fields, using="AvroStorage()"):
    """A script that stores the one file `text`."""
    return f"a = LOAD '{text}' {fields}; STORE a INTO 'out' USING {using};"


def with_schema(schema):
    return f"AvroStorage('{json.dumps(schema)}')"


@pytest.mark.parametrize("flags", [[], TINY, ["-Dtrotter.rules.off=all"]])
def test_file_written_by_pig(trotter, flags):
    trotter.write("in", (BINARY / "all_types.avro").read_bytes())
    recorded = (BINARY / "all_types.avro.txt").read_text().splitlines()
    assert trotter.lines(DUMP, *flags) == recorded[4:]
    described = trotter.lines("z = LOAD 'in' USING AvroStorage(); DESCRIBE z;")
    assert described[0] == recorded[2]


def test_derived_schema_is_pigs_with_nullable_map_values(trotter):
    original = (BINARY / "all_types.avro").read_bytes()
    trotter.write("in", original)
    trotter.lines(store("in", "USING AvroStorage()"))
    expected = fastavro.reader(io.BytesIO(original))
    schema = json.loads(expected.metadata["avro.schema"])
    last_map = schema["fields"][-1]["type"][1]
    last_map["values"] = ["null", last_map["values"]]
    assert stored_schema(trotter) == schema
    assert list(stored(trotter)) == list(expected)


@pytest.mark.parametrize("codec", CODECS)
def test_codecs_both_ways_on_several_threads(trotter, codec):
    rng = random.Random(1)
    rows = [{"n": i, "s": rng.randbytes(i % 40).hex(), "x": rng.random()} for i in range(12000)]
    trotter.write("in", encode(record(n="long", s="string", x="double"), rows, codec))
    settings = f"SET mapred.output.compress true; SET avro.output.codec '{codec}';"
    trotter.lines(settings + store("in", "USING AvroStorage()"), "-Dtrotter.threads=3")
    assert stored(trotter).codec == codec
    assert list(stored(trotter)) == rows
    again = "a = LOAD 'out' USING AvroStorage(); b = FILTER a BY n % 5000 == 7; DUMP b;"
    assert [line.split(",")[0] for line in trotter.lines(again)] == ["(7", "(5007", "(10007"]


@pytest.mark.parametrize("level", [1, 5, 9])
def test_compression_is_deflate_unless_named(trotter, level):
    rows = [{"b": random.Random(level).randbytes(300_000)}, {"b": bytes(3_000_000)}]
    trotter.write("in", encode(record(b="bytes"), rows, "deflate"))
    settings = f"SET mapred.output.compress true; SET avro.mapred.deflate.level {level};"
    trotter.lines(settings + store("in", "USING AvroStorage()"))
    assert stored(trotter).codec == "deflate"
    assert list(stored(trotter)) == rows


def test_numbers_of_every_length(trotter):
    edges = [sign * 2**bits + step for bits in range(64) for sign in (1, -1) for step in (-1, 0)]
    numbers = [n for n in edges if -(2**63) <= n < 2**63]
    trotter.write("in", encode(record(n="long"), [{"n": n} for n in numbers]))
    assert trotter.lines(store("in", "USING AvroStorage()") + "DUMP a;") == [
        f"({n})" for n in numbers
    ]
    assert [row["n"] for row in stored(trotter)] == numbers


def test_every_split_size_reads_each_block_once(trotter):
    trotter.write("in", header("int") + b"".join(block(1, long(i)) for i in range(9)))
    for size in [*range(16, 42), 64]:
        lines = trotter.lines(DUMP, f"-Dtrotter.split.bytes={size}")
        assert lines == [f"({i})" for i in range(9)]


FLAT_VALUES = {
    "null": lambda rng: None,
    "boolean": lambda rng: rng.random() < 0.5,
    "int": lambda rng: rng.randint(-(2**31), 2**31 - 1) >> rng.randrange(32),
    "long": lambda rng: rng.randint(-(2**63), 2**63 - 1) >> rng.randrange(64),
    "float": lambda rng: struct.unpack("f", struct.pack("f", rng.gauss(0, 100)))[0],
    "double": lambda rng: rng.gauss(0, 1e9),
    "bytes": lambda rng: rng.randbytes(rng.choice([0, 3, 13, 70])),
    "string": lambda rng: "".join(rng.choices("abc\0é😀", k=rng.choice([0, 2, 12, 70]))),
}


def random_schema(rng, depth, in_union=False):
    name = f"n{rng.getrandbits(40)}"
    kinds = [*FLAT_VALUES, "enum", "fixed"]
    if depth > 0:
        kinds += ["record", "array", "map"] * 3 + ([] if in_union else ["nullable"] * 8 + ["mixed"])
    kind = rng.choice(kinds[1:] if in_union else kinds)
    if kind == "enum":
        return enum(*(f"symbol_number_{i}" for i in range(rng.choice([1, 90])))) | {"name": name}
    if kind == "fixed":
        return {"type": "fixed", "name": name, "size": rng.choice([1, 4, 20])}
    if kind == "record":
        count = rng.randint(1, 4)
        return record(name, **{f"f{i}": random_schema(rng, depth - 1) for i in range(count)})
    if kind in ("array", "map"):
        return (array if kind == "array" else mapping)(random_schema(rng, depth - 1))
    if kind == "nullable":
        return rng.sample(["null", random_schema(rng, depth, in_union=True)], 2)
    if kind == "mixed":
        return rng.sample(["null", "long", "string", "boolean", "double", mapping("int")], 4)
    return kind


def random_value(rng, schema, may_be_null=True):
    if isinstance(schema, list):
        branches = [each for each in schema if may_be_null or each != "null"]
        return random_value(rng, rng.choice(branches))
    if isinstance(schema, str):
        return FLAT_VALUES[schema](rng)
    if schema["type"] == "enum":
        return rng.choice(schema["symbols"])
    if schema["type"] == "fixed":
        return rng.randbytes(schema["size"])
    if schema["type"] == "record":
        return {field["name"]: random_value(rng, field["type"]) for field in schema["fields"]}
    count = rng.choice([0, 1, 3])
    if schema["type"] == "map":
        return {f"key {i}é": random_value(rng, schema["values"]) for i in range(count)}
    may_be_null = "fields" not in str(schema)  # a bag cannot hold a null in place of a tuple
    return [random_value(rng, schema["items"], may_be_null) for _ in range(count)]


@pytest.mark.parametrize("seed", range(60))
def test_random_schemas_survive_a_round_trip(trotter, seed):
    rng = random.Random(seed)
    schema = record(**{f"f{i}": random_schema(rng, 3) for i in range(rng.randint(2, 6))})
    rows = [random_value(rng, schema) for _ in range(25)]
    trotter.write("in", encode(schema, rows, CODECS[seed % 6], sync_interval=300))
    trotter.write("s.avsc", json.dumps(schema))
    loader = f"{PIGGYBANK}()" if seed % 4 == 3 else "AvroStorage()"
    script = store("in", f"USING {loader}", "AvroStorage('', '-f s.avsc')")
    trotter.lines(script, *(TINY if seed % 5 == 0 else []))
    assert list(stored(trotter)) == rows


NESTED = record(
    a=array("int"),
    b=array(["null", record("p", x="int")]),
    c=array(array("string")),
    m=mapping("long"),
    n="null",
)
NESTED_ROW = {"a": [1, 2], "b": [{"x": 3}, None], "c": [["q"]], "m": {"k": 4}, "n": None}


@pytest.mark.parametrize(
    ("using", "described"),
    [
        (
            "AvroStorage()",
            "a: {(int)},b: {p: (x: int)},c: {array: (array: {(chararray)})},m: map[long],"
            "n: bytearray",
        ),
        (
            f"{PIGGYBANK}()",
            "a: {PIG_WRAPPER: (ARRAY_ELEM: int)},b: {ARRAY_ELEM: (x: int)},c: {PIG_WRAPPER: "
            "(ARRAY_ELEM: {PIG_WRAPPER: (ARRAY_ELEM: chararray)})},m: map[],n: int",
        ),
    ],
)
def test_names_of_nested_types(trotter, using, described):
    trotter.write("in", encode(NESTED, [NESTED_ROW]))
    assert load(trotter, using) == [f"a: {{{described}}}", "({(1),(2)},{(3),()},{({(q)})},[k#4],)"]


def test_values_that_are_not_records(trotter):
    trotter.write("in", encode(array("int"), [[1, 2], []]))
    assert load(trotter) == ["a: {array: {(int)}}", "({(1),(2)})", "({})"]
    trotter.write("in", encode(["null", record(x="int", y="int")], [{"x": 1, "y": 2}, None]))
    assert load(trotter) == ["a: {x: int,y: int}", "(1,2)", "(,)"]
    trotter.write("in", encode("string", ["s"]))
    assert load(trotter, f"{PIGGYBANK}()") == ["a: {FIELD: chararray}", "(s)"]


def test_unions_keep_each_values_type(trotter):
    schema = record(u=["null", "int", "string", record("p", x="int")], m=mapping("int"))
    rows = [{"u": u, "m": {"k": 1}} for u in (5, "6", None, {"x": 7})]
    trotter.write("in", encode(schema, rows))
    script = "a = LOAD 'in' USING AvroStorage(); b = FOREACH a GENERATE u, (int)u + m#'k'; DUMP b;"
    assert trotter.lines(script) == ["(5,6)", "(6,7)", "(,)", "((7),)"]


def test_logical_types_load_as_what_they_are_made_of(trotter):
    schema = record(t={"type": "long", "logicalType": "timestamp-millis"})
    trotter.write("in", header(schema) + block(1, long(86400000)))
    assert load(trotter) == ["a: {t: long}", "(86400000)"]


def test_items_in_several_runs_and_invalid_text(trotter):
    runs = long(-2) + sized(long(1) + long(2)) + long(1) + long(3) + long(0)
    trotter.write(
        "in", header(record(a=array("int"), s="string")) + block(1, runs + sized(b"\xff"))
    )
    assert trotter.lines(DUMP) == ["({(1),(2),(3)},\ufffd)"]


CHAIN = record("link", n="int", rest=["null", "link"])


def test_recursive_records(trotter):
    rows = [{"n": 1, "rest": {"n": 2, "rest": {"n": 3, "rest": None}}}, {"n": 4, "rest": None}]
    trotter.write("in", encode(CHAIN, rows))
    assert "link is recursive" in trotter.error(DUMP)
    values = ["(1,(2,(3,)))", "(4,)"]
    assert load(trotter, "AvroStorage('', '-r')") == ["a: {n: int,rest: ()}", *values]
    assert load(trotter, f"{PIGGYBANK}()") == ["a: {n: int,rest: bytearray}", *values]
    trotter.lines(store("in", f"USING {PIGGYBANK}()", f"{PIGGYBANK}('same', 'in')"))
    assert list(stored(trotter)) == rows


def test_depth_of_values_is_limited(trotter):
    script = "a = LOAD 'in' USING AvroStorage('', '-r'); DUMP a;"
    trotter.write("in", header(CHAIN) + block(1, b"\2\2" * 490 + b"\2\0"))
    assert trotter.lines(script) == ["(1," * 491 + ")" * 491]
    trotter.write("in", header(CHAIN) + block(1, b"\2\2" * 100_000 + b"\2\0"))
    assert "nests more than 500 deep" in trotter.error(script)


def test_resolution_by_name_alias_default_and_promotion(trotter):
    writer = record(gone="string", old="int", e=enum("x", "y"), t=record("t", a="bytes"), f="long")
    trotter.write(
        "in", encode(writer, [{"gone": "", "old": 1, "e": "y", "t": {"a": b"b"}, "f": 2}])
    )
    inner = record("d", k=("long", {"default": 8}), m=mapping(array("boolean")))
    reader = record(
        f=["null", "float"],
        new=("long", {"aliases": ["old"]}),
        e=enum("z", "x") | {"default": "z"},
        t=record("t", b=(["null", "int"], {"default": None}), a="string"),
        s=(["string", "null"], {"default": "a long default value"}),
        d=(inner, {"default": {"m": {"p": [True]}}}),
    )
    assert load(trotter, with_schema(reader))[1:] == [
        "(2.0,1,z,(,b),a long default value,(8,[p#{(true)}]))"
    ]


@pytest.mark.parametrize(
    ("reader", "message"),
    [
        (record(z="int"), "field 'z' is not in the file, and has no default"),
        (record(n="int"), "field 'n' cannot take the file's long"),
        (record(e=enum("x")), "field 'e' has the unknown symbol y"),
        (record(z=("int", {"default": "text"})), "field 'z' has a default that is no int"),
    ],
)
def test_schemas_that_do_not_resolve(trotter, reader, message):
    trotter.write("in", encode(record(n="long", e=enum("x", "y")), [{"n": 1, "e": "y"}]))
    error = trotter.error(f"a = LOAD 'in' USING {with_schema(reader)}; DUMP a;")
    assert message in error
    assert "cannot read 'in'" in error


def test_which_file_gives_the_schema(trotter):
    extra = ("int", {"default": 0})
    trotter.write("in/a", encode(record(n="int", added=extra), [{"n": 1, "added": 5}]))
    os.utime(trotter.write("in/b", encode(record(n="int"), [{"n": 2}])), (1, 1))
    trotter.write("in/empty", "")
    assert load(trotter) == ["a: {n: int,added: int}", "(1,5)", "(2,0)"]
    assert load(trotter, f"{PIGGYBANK}()") == ["a: {n: int}", "(1)", "(2)"]


def test_multiple_schemas(trotter):
    using = f"{PIGGYBANK}('multiple_schemas')"
    trotter.write("in/a", encode(record(n="int", s="int", p="int"), [{"n": 1, "s": 2, "p": 3}]))
    second = record(s="string", n=["null", "double"], q=("int", {"default": 9}))
    trotter.write("in/b", encode(second, [{"s": "t", "n": 0.5, "q": 4}]))
    assert load(trotter, using) == [
        "a: {n: double,s: chararray,p: int,q: int}",
        "(1.0,2,3,9)",
        "(0.5,t,,4)",
    ]
    trotter.write("in/c", encode(record(p="boolean"), []))
    assert "it has boolean where they have int" in trotter.error(f"a = LOAD 'in' USING {using};")


def test_ignore_bad_files(trotter):
    good = header("int") + block(1, long(1))
    trotter.write("in/a", good + block(1, long(2))[:-3])
    trotter.write("in/b", good)
    trotter.write("in/c", "not Avro")
    done = trotter.run(f"a = LOAD 'in' USING {PIGGYBANK}('ignore_bad_files'); DUMP a;", *TINY)
    assert done.stdout == "(1)\n(1)\n"
    assert "damaged Avro file" in done.stderr


def doubling_schema():
    schema = record("r0", x="int")
    for i in range(1, 60):
        schema = record(f"r{i}", a=schema, b=f"r{i - 1}")
    return schema


DAMAGED = {
    "it is not an Avro data file": b"a,b\n",
    "header is damaged: the file ends too early": b"Obj\1" + long(1) + long(2**60),
    "it has no schema": b"Obj\1\0" + MARKER,
    "codec 'lzo' is not supported": header("int", "lzo"),
    "JSON in 'in' is not valid": header(b"{"),
    "the type 'nope' is not defined": header(record(a="nope")),
    "expands to more than": header(doubling_schema()),
    "it nests more than": header(b'{"type":"array","items":' * 600 + b'"int"' + b"}" * 600),
    "a size is wrong": header("int") + long(1) + long(2**62) + MARKER,
    "count or size is negative": header("int") + block(-1, b""),
    "sync marker does not follow": header("int") + block(1, b"\0")[:-1] + b"x",
    "too many records": header("null") + block(2**60, b""),
    "bytes after its last record": header("int") + block(1, b"\0\0"),
    "runs past the end": header("string") + block(1, long(2**40)),
    "number is too long": header("int") + block(1, long(2**40)),
    "too many items": header(array("null")) + block(1, long(2**60) + long(0)),
    "out of range": header(["null", "int"]) + block(1, long(2)),
    "does not decompress": header("int", "snappy") + block(1, b"\xff\xff\xff\xff\7" + bytes(9)),
}


@pytest.mark.parametrize("message", DAMAGED)
def test_damage_is_an_error_that_names_the_file(trotter, message):
    trotter.write("in", DAMAGED[message])
    error = trotter.error(DUMP)
    assert message in error
    assert "'in'" in error


@pytest.mark.parametrize("codec", CODECS)
def test_cut_and_changed_files(trotter, codec):
    rng = random.Random(codec)
    content = encode(NESTED, [NESTED_ROW] * 8, codec, sync_interval=40)
    marker = content[-16:]
    block_ends = {match.end() for match in re.finditer(re.escape(marker), content)}
    for length in set(rng.sample(range(1, len(content)), 8)) - block_ends:
        trotter.write("in", content[:length])
        assert "'in'" in trotter.error(DUMP, "-Dtrotter.split.bytes=100")
    for _ in range(20):
        changed = bytearray(content)
        changed[rng.randrange(min(block_ends), len(content))] = rng.randrange(256)
        trotter.write("in", changed)
        done = trotter.run(DUMP)
        assert done.returncode == 0 or "cannot read 'in'" in done.stderr


def test_fault_20_map_of_bags(trotter):
    trotter.write("t", "[k#{(1),(2)}]\n")
    trotter.lines(store("t", "AS (m:map[{(n:int)}])"))
    assert list(stored(trotter)) == [{"m": {"k": [{"n": 1}, {"n": 2}]}}]


def test_record_name_namespace_and_field_names(trotter):
    trotter.write("t", "1\t(2)\n")
    script = """a = LOAD 't' AS (n:int, sale:(x:int)); b = FOREACH a GENERATE n + 1, sale,
        FLATTEN(sale); STORE b INTO 'out' USING AvroStorage('sale', '%s');"""
    assert "Avro does not allow the name 'sale::x'" in trotter.error(script % "")
    trotter.lines(script % "--namespace=com.shop -d")
    assert stored(trotter).writer_schema["name"] == "com.shop.sale"
    assert list(stored(trotter)) == [{"sale_0": 2, "sale": {"x": 2}, "sale__x": 2}]


def test_no_rows_give_a_file_with_a_schema(trotter):
    trotter.write("t", "")
    script = store("t", "AS (n:int)") + "b = LOAD 'out' USING AvroStorage(); DESCRIBE b; DUMP b;"
    assert trotter.lines(script) == ["b: {n: int}"]
    assert list(stored(trotter)) == []


def test_values_are_converted_to_a_given_schema(trotter):
    trotter.write("t", "1\t2\t1970-01-01T00:00:01Z\t4.5\tx\t(6)\n")
    schema = record(
        a=["null", "string", "double"],
        b="int",
        c="long",
        d="float",
        e=enum("x"),
        f=record("f", n="int"),
    )
    trotter.write("s.avsc", "/* a licence */ // and more\n" + json.dumps(schema))
    fields = "AS (a:int, b:long, c:datetime, d, e:chararray, f)"
    trotter.lines(store("t", fields, "AvroStorage('', '-schemafile s.avsc')"))
    assert list(stored(trotter)) == [
        {"a": 1.0, "b": 2, "c": 1000, "d": 4.5, "e": "x", "f": {"n": 6}}
    ]


def test_relation_without_a_schema_takes_an_example_files(trotter):
    trotter.write("t", "1\tx\n")
    trotter.write("example", encode(record(n="int", s="string"), []))
    assert "needs a relation with a schema" in trotter.error(store("t", ""))
    trotter.lines(store("t", "", "AvroStorage('', '-e example')"))
    assert list(stored(trotter)) == [{"n": 1, "s": "x"}]


@pytest.mark.parametrize(
    ("field", "kind", "message"),
    [
        ("int", "int", "a value is null"),
        ("long", "int", "5000000000 does not fit an int"),
        ("chararray", "int", "Pig's chararray does not fit"),
        ("chararray", enum("x"), "'5000000000' is not a symbol of e"),
        ("bytearray", {"type": "fixed", "name": "f", "size": 2}, "has 10 bytes, but f takes 2"),
        ("datetime", {"type": "long", "logicalType": "timestamp-micros"}, "does not fit"),
    ],
)
def test_values_that_do_not_fit(trotter, field, kind, message):
    trotter.write("t", "5000000000\n")
    error = trotter.error(store("t", f"AS (v:{field})", with_schema(record(v=kind))))
    assert "Avro field 'v'" in error
    assert message in error
    assert "out" not in trotter.names()


PAIR = record(x="long", y="string")


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("", record("TUPLE_0", n=["null", "int"], s=["null", "string"])),
        ("'nullable', 'false', 'debug', '5'", record("TUPLE_0", n="int", s="string")),
        (f"'schema', '{json.dumps(PAIR)}'", PAIR),
        (f"'{json.dumps({'index': 1, 'schema': PAIR})}'", PAIR),
        ("'no_schema_check', 'schema_uri', 's.avsc'", PAIR),
        ("'field0', 'double', 'field1', 'NOTNULL'", record("TUPLE_0", n="double", s="string")),
        (
            "'field0', 'def:x', 'schema_file', 's.avsc'",
            record("TUPLE_0", n="long", s=["null", "string"]),
        ),
    ],
)
def test_piggybanks_store_options(trotter, arguments, expected):
    trotter.write("t", "1\ta\n")
    trotter.write("s.avsc", json.dumps(PAIR))
    trotter.lines(store("t", "AS (n:int, s:chararray)", f"{PIGGYBANK}({arguments})"))
    assert stored_schema(trotter) == expected
    assert [list(row.values()) for row in stored(trotter)] == [[1, "a"]]


def test_piggybank_stores_a_single_field_without_a_record(trotter):
    trotter.write("in", encode(array("int"), [[1, 2], []]))
    trotter.lines(store("in", f"USING {PIGGYBANK}()", f"{PIGGYBANK}()"))
    assert stored_schema(trotter) == ["null", array(["null", "int"])]
    assert list(stored(trotter)) == [[1, 2], []]


@pytest.mark.parametrize(
    ("using", "message"),
    [
        ("AvroStorage('', '-c com.Record')", "-c is not supported"),
        ("AvroStorage('', '-x')", "has no option -x"),
        ("AvroStorage('', '-n')", "needs a value"),
        ("AvroStorage('', '-f absent')", "absent"),
        ("AvroStorage('{')", "JSON given to AvroStorage is not valid"),
        (with_schema(record(a="int", b="int", c="int")), "cannot store 2 fields"),
        (f"{PIGGYBANK}('schema', '{json.dumps(record(a='int'))}')", "cannot store 2 fields"),
        (f"{PIGGYBANK}('colour', 'red')", "has no option 'colour'"),
        (f"{PIGGYBANK}('field0', 'def:x')", "needs the option 'data'"),
    ],
)
def test_refused_arguments(trotter, using, message):
    trotter.write("t", "1\t2\n")
    assert message in trotter.error(store("t", "AS (a:int, b:int)", using))
