"""Compression, record delimiters, PigStorage's options and MultiStorage."""

import bz2
import gzip
import io
import json
import random
import resource
import struct
import zlib

import cramjam
import pytest

TINY = [
    "-Dtrotter.batch.rows=2",
    "-Dtrotter.read.bytes=7",
    "-Dtrotter.split.bytes=16",
    "-Dtrotter.threads=3",
]
MULTI = "org.apache.pig.piggybank.storage.MultiStorage"


def to_hadoop_blocks(compress, data):
    """Blocks of several chunks each, as Hadoop writes for a large record."""
    out = b""
    for start in range(0, len(data), 100_000):
        block = data[start : start + 100_000]
        out += struct.pack(">I", len(block))
        for at in range(0, len(block), 30_000):
            chunk = bytes(compress(block[at : at + 30_000]))
            out += struct.pack(">I", len(chunk)) + chunk
    return out or bytes(4)


def from_hadoop_blocks(expand, data):
    stream, out = io.BytesIO(data), b""
    while head := stream.read(4):
        (size,) = struct.unpack(">I", head)
        assert size <= 256 * 1024
        if size:
            out += bytes(expand(stream.read(*struct.unpack(">I", stream.read(4))), size))
    return out


def snappy_blocks(data):
    return to_hadoop_blocks(cramjam.snappy.compress_raw, data)


def lz4_blocks(data):
    return to_hadoop_blocks(lambda b: cramjam.lz4.compress_block(b, store_size=False), data)


COMPRESS = {
    ".gz": gzip.compress,
    ".bz2": bz2.compress,
    ".deflate": zlib.compress,
    ".zst": lambda data: bytes(cramjam.zstd.compress(data)),
    ".snappy": snappy_blocks,
    ".lz4": lz4_blocks,
}
EXPAND = {
    ".gz": gzip.decompress,
    ".bz2": bz2.decompress,
    ".deflate": zlib.decompress,
    ".zst": lambda data: bytes(cramjam.zstd.decompress(data)),
    ".snappy": lambda data: from_hadoop_blocks(lambda b, _: cramjam.snappy.decompress_raw(b), data),
    ".lz4": lambda data: from_hadoop_blocks(
        lambda b, size: cramjam.lz4.decompress_block(b, output_len=size), data
    ),
}
every_codec = pytest.mark.parametrize("ending", COMPRESS)
every_mode = pytest.mark.parametrize("mode", [[], TINY], ids=["usual", "tiny"])


def sample(rows):
    chance = random.Random(rows)
    return "".join(f"{i}\t{chance.getrandbits(64):x}\n" for i in range(rows)).encode()


def read(trotter, name):
    return (trotter.folder / name).read_bytes()


def files(trotter, folder):
    root = trotter.folder / folder
    return {str(p.relative_to(root)): p.read_bytes() for p in root.rglob("*") if p.is_file()}


def copy(trotter, source, target, *args):
    trotter.lines(f"a = LOAD '{source}'; STORE a INTO '{target}';", *args)


@every_codec
@every_mode
def test_members_are_read_to_the_end(trotter, ending, mode):
    data = sample(300 if mode else 20_000)
    parts = [b"", data[:1001], b"", data[1001:1002], data[1002:-1]]
    trotter.write(f"in/a{ending}", b"".join(map(COMPRESS[ending], parts)))
    trotter.write(f"in/b{ending}", COMPRESS[ending](b""))
    trotter.write(f"in/c{ending}", b"")
    copy(trotter, "in", "out", *mode)
    assert read(trotter, "out/part-m-00000") == data


def test_a_gzip_header_or_trailer_may_lie_across_two_reads(trotter):
    named = io.BytesIO()
    with gzip.GzipFile("a-name", "wb", fileobj=named) as member:
        member.write(b"last\n")
    expected = b""
    for shift in range(40):
        first = b"x" * (65536 - 52 + shift) + b"\n"
        trotter.write(f"in/{shift:02}.gz", gzip.compress(first, 0) + named.getvalue() + bytes(9))
        expected += first + b"last\n"
    copy(trotter, "in", "out")
    assert read(trotter, "out/part-m-00000") == expected


@every_codec
@pytest.mark.parametrize("rows", [0, 1, 40_000])
def test_other_programs_read_the_output(trotter, ending, rows):
    data = sample(rows)
    trotter.write("in", data)
    copy(trotter, "in", f"out{ending}", "-Dtrotter.threads=3")
    written = read(trotter, f"out{ending}/part-m-00000{ending}")
    assert written
    assert EXPAND[ending](written) == data
    copy(trotter, f"out{ending}", "back")
    assert read(trotter, "back/part-m-00000") == data


@every_codec
def test_bytes_that_do_not_compress(trotter, ending):
    data = random.Random(1).randbytes(300_000).replace(b"\r", b"x") + b"\n"
    trotter.write("in", b"a" + data)
    copy(trotter, "in", f"out{ending}")
    assert EXPAND[ending](read(trotter, f"out{ending}/part-m-00000{ending}")) == b"a" + data


@every_codec
def test_a_cut_or_foreign_file_is_an_error(trotter, ending):
    whole = COMPRESS[ending](sample(500))
    cuts = [whole[:length] for length in (1, 5, len(whole) // 2, len(whole) - 1)]
    for content in [*cuts, whole + b"trailing words", b"plain text, by mistake\n"]:
        trotter.write(f"in{ending}", content)
        message = trotter.error(f"a = LOAD 'in{ending}'; STORE a INTO 'out';")
        assert f"cannot read 'in{ending}'" in message
        assert trotter.names() == [f"in{ending}", "script.pig"]


@every_codec
def test_damage_never_crashes_and_checksums_catch_it(trotter, ending):
    chance = random.Random(2)
    for _ in range(6):
        content = bytearray(COMPRESS[ending](sample(500)))
        content[chance.randrange(12, len(content) - 12)] ^= 0x55
        trotter.write(f"in{ending}", bytes(content))
        done = trotter.run(f"a = LOAD 'in{ending}'; DUMP a;")
        assert 0 <= done.returncode < 126
        if ending in (".gz", ".bz2", ".deflate"):
            assert f"cannot read 'in{ending}'" in done.stderr


def test_fault_compression_does_not_leak_between_stores(trotter):
    trotter.write("in", "1\n")
    trotter.lines(
        "a = LOAD 'in' AS (n:int); STORE a INTO 'json' USING JsonStorage();"
        "STORE a INTO 'x.bz2'; STORE a INTO 'plain'; STORE a INTO 'y.gz/';"
    )
    assert read(trotter, "json/part-m-00000") == b'{"n":1}\n'
    assert trotter.names("plain") == ["_SUCCESS", "part-m-00000"]
    assert trotter.names("x.bz2") == ["_SUCCESS", "part-m-00000.bz2"]
    assert trotter.names("y.gz") == ["_SUCCESS", "part-m-00000.gz"]


@pytest.mark.parametrize(
    ("switch", "codec_property", "codec", "ending"),
    [
        ("output.compression.enabled", "output.compression.codec", "BZip2Codec", ".bz2"),
        ("mapred.output.compress", "mapred.output.compression.codec", "SnappyCodec", ".snappy"),
        ("mapred.output.compress", "unrelated", "GzipCodec", ".deflate"),
        ("unrelated", "output.compression.codec", "GzipCodec", ""),
        (
            "mapreduce.output.fileoutputformat.compress",
            "mapreduce.output.fileoutputformat.compress.codec",
            "ZStandardCodec",
            ".zst",
        ),
    ],
)
def test_properties_choose_the_codec(trotter, switch, codec_property, codec, ending):
    trotter.write("in", "1\n")
    script = f"""SET {switch} true; SET {codec_property} org.apache.hadoop.io.compress.{codec};
        a = LOAD 'in'; STORE a INTO 'out'; DUMP a;"""
    assert trotter.lines(script) == ["(1)"]
    assert trotter.names("out") == ["_SUCCESS", f"part-m-00000{ending}"]


def test_an_unknown_codec_is_refused(trotter):
    trotter.write("in", "1\n")
    script = """SET output.compression.enabled true; SET output.compression.codec a.LzoCodec;
        a = LOAD 'in'; STORE a INTO 'out';"""
    assert "'a.LzoCodec' is not supported" in trotter.error(script)


@every_mode
@pytest.mark.parametrize("end", [";", ";;", "a;a", "\n", "\r\n"])
def test_record_delimiters(trotter, mode, end):
    chance = random.Random(end)
    text = "".join(chance.choices("ab;;;§\r\n", k=600))
    trotter.write("in/plain", text)
    trotter.write("in/zipped.gz", gzip.compress(text.encode()))
    records = text.split(end)
    records = records[:-1] if records[-1] == "" else records
    script = """a = LOAD 'in' USING PigStorage('§'); b = LOAD 'in' USING TextLoader();
        STORE a INTO 'a' USING PigStorage('|'); STORE b INTO 'b';"""
    trotter.lines(script, f"-Dtextinputformat.record.delimiter={end}", *mode)
    expected = "".join(record + "\n" for record in records) * 2
    assert read(trotter, "a/part-m-00000").decode() == expected.replace("§", "|")
    assert read(trotter, "b/part-m-00000").decode() == expected


def test_a_record_delimiter_may_be_escaped_and_set_after_the_load(trotter):
    trotter.write("in", "a\0§b\0§")
    script = r"a = LOAD 'in'; SET textinputformat.record.delimiter '\u0000\u00a7'; DUMP a;"
    assert trotter.lines(script) == ["(a)", "(b)"]


@every_mode
def test_tags(trotter, mode):
    path = trotter.write("in/é.csv", "1,x\n2\n").resolve()
    load = "a = LOAD './in' USING PigStorage(',', '{}')"
    assert trotter.lines(load.format("-tagFile") + "; DUMP a;", *mode) == [
        "(é.csv,1,x)",
        "(é.csv,2)",
    ]
    pruned = " AS (f, n:int, s); b = FOREACH a GENERATE {}; DUMP b;"
    assert trotter.lines(load.format("-tagFile") + pruned.format("n"), *mode) == ["(1)", "(2)"]
    assert trotter.lines(load.format("-tagPath") + pruned.format("s, f"), *mode) == [
        f"(x,file:{path})",
        f"(,file:{path})",
    ]


def test_a_schema_file_keeps_every_type(trotter):
    schema = (
        "b: boolean,l: long,f: float,d: datetime,i: biginteger,c: bigdecimal,y: bytearray,t: (),"
        "m: map[],n: map[{(k: int)}],g: {r: (v: (w: chararray))}"
    )
    trotter.write("in", "true\n")
    trotter.lines(f"a = LOAD 'in' AS ({schema}); STORE a INTO 'o' USING PigStorage(',','-schema');")
    codes = [field["type"] for field in json.loads(read(trotter, "o/.pig_schema"))["fields"]]
    assert codes == [5, 15, 20, 30, 65, 70, 50, 110, 100, 100, 120]
    assert read(trotter, "o/.pig_header") == b"b,l,f,d,i,c,y,t,m,n,g\n"
    for location in ("o", "o/part*", "o/part-m-00000", "in,o", "[o]"):
        assert trotter.lines(f"a = LOAD '{location}'; DESCRIBE a;") == [f"a: {{{schema}}}"]
    tagged = trotter.lines("a = LOAD 'o' USING PigStorage(',', '-tagFile'); DESCRIBE a;")
    assert tagged == [f"a: {{INPUT_FILE_NAME: chararray,{schema}}}"]
    assert "AS has 1 fields, but PigStorage gives 11" in trotter.error("a = LOAD 'o' AS (x);")


def test_a_waiting_store_supplies_the_schema(trotter):
    trotter.write("in", "01\tx\n")
    script = """a = LOAD 'in' AS (n:int, s); STORE a INTO 'o' USING PigStorage(',', '-schema');
        b = LOAD 'o' USING PigStorage(',', '-schema') AS (m:double, t);
        c = FOREACH b GENERATE m, t; DUMP c;"""
    assert trotter.lines(script) == ["(1.0,x)"]


@pytest.mark.parametrize("content", ["{", "[]", '{"fields":[{"type":7}]}', "[" * 100_000])
def test_a_damaged_schema_file_matters_only_if_asked_for(trotter, content):
    trotter.write("in/data", "1\n")
    trotter.write("in/.pig_schema", content)
    assert trotter.lines("a = LOAD 'in'; DUMP a;") == ["(1)"]
    assert "in/.pig_schema" in trotter.error("a = LOAD 'in' USING PigStorage(',', '-schema');")


@pytest.mark.parametrize("flag", ["-overwrite", "-overwrite true", "--overwrite -schema"])
def test_fault_overwrite_needs_no_value(trotter, flag):
    trotter.write("data/deep/old", "1\n")
    trotter.write("kept/file", "")
    (trotter.folder / "data/.link").symlink_to("../kept")
    script = f"""a = LOAD 'data' AS (n:int); b = FOREACH a GENERATE n + 1;
        STORE b INTO 'new' USING PigStorage(',', '{flag}');
        STORE b INTO 'data' USING PigStorage(',', '{flag}');"""
    trotter.lines(script)
    assert read(trotter, "data/part-m-00000") == read(trotter, "new/part-m-00000") == b"2\n"
    assert "deep" not in trotter.names("data")
    assert trotter.names() == ["data", "kept", "new", "script.pig"]
    assert trotter.names("kept") == ["file"]


def test_a_load_that_is_overwritten_is_read_once(trotter):
    trotter.write("data/old", "1\n")
    script = """a = LOAD 'data' AS (n:int); b = FOREACH a GENERATE n + 1;
        STORE b INTO 'data' USING PigStorage(',', '-overwrite'); STORE b INTO 'copy';"""
    trotter.lines(script)
    assert read(trotter, "copy/part-m-00000") == b"2\n"


def test_what_overwrite_leaves_alone(trotter):
    trotter.write("out/old", "old\n")
    trotter.write("in.gz", "not gzip")
    script = "a = LOAD '{}'; STORE a INTO '{}' USING PigStorage(',', '{}');"
    assert "in.gz" in trotter.error(script.format("in.gz", "out", "-overwrite"))
    assert "already exists" in trotter.error(script.format("out", "out", "-overwrite false"))
    assert "working folder" in trotter.error(script.format("out", "out/..", "-overwrite"))
    assert files(trotter, "out") == {"old": b"old\n"}
    assert trotter.names() == ["in.gz", "out", "script.pig"]


def test_fault_a_hidden_file_loads_by_its_name(trotter):
    trotter.write("_in.txt", "1\n")
    assert trotter.lines("a = LOAD '_in.txt'; DUMP a;") == ["(1)"]


def test_relative_locations_follow_cd(trotter):
    trotter.write("a,[b]/one", "1\n")
    other = trotter.write("two", "2\n")
    trotter.lines(f"cd 'a,[b]'\na = LOAD 'o*,{other},../two'; STORE a INTO 'result';")
    assert read(trotter, "a,[b]/result/part-m-00000") == b"1\n2\n2\n"


def test_multistorage_keeps_every_key_within_the_output(trotter):
    trotter.write("in", "..\t1\n.\t2\n../x\t3\n\t4\n_SUCCESS\t5\na\0b\t6\n")
    trotter.lines(f"a = LOAD 'in'; STORE a INTO 'out' USING {MULTI}('out', '0', 'none', ',');")
    assert files(trotter, "out") == {
        "_SUCCESS": b"",
        "%2E%2E/%2E%2E-0,000": b"..,1\n",
        "%2E/%2E-0,000": b".,2\n",
        "..-x/..-x-0,000": b"../x,3\n",
        "null/null-0,000": b",4\n",
        "%5FSUCCESS/%5FSUCCESS-0,000": b"_SUCCESS,5\n",
        "a-b/a-b-0,000": b"a\0b,6\n",
    }
    assert trotter.names() == ["in", "out", "script.pig"]


@pytest.mark.parametrize("compression", ["none", "gz"])
def test_multistorage_with_many_keys_and_few_descriptors(trotter, compression):
    keys, rows = 1500, 90_000
    trotter.write("in", "".join(f"{i % keys}\t{i:020}\n" for i in range(rows)))
    done = trotter.run(
        f"a = LOAD 'in' AS (k:int, v); STORE a INTO 'out' USING {MULTI}('', '0', '{compression}');",
        "-Dtrotter.memory=16m",
        "-Dtrotter.threads=2",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32)),
    )
    assert done.returncode == 0, done.stderr
    ending, expand = (".gz", gzip.decompress) if compression == "gz" else ("", bytes)
    for key in range(keys):
        written = expand(read(trotter, f"out/{key}{ending}/{key}-0,000{ending}")).decode()
        assert written == "".join(f"{key}\t{i:020}\n" for i in range(key, rows, keys))


def test_a_failed_multistorage_leaves_nothing(trotter):
    trotter.write("in", "".join(f"{i}\tx\n" for i in range(50)) + "k" * 300 + "\tx\n")
    script = f"a = LOAD 'in'; STORE a INTO 'out' USING {MULTI}('out', '1,0');"
    assert "cannot write 'out'" in trotter.error(script)
    assert trotter.names() == ["in", "script.pig"]


@pytest.mark.parametrize(
    ("storer", "message"),
    [
        ("OrcStorage()", "OrcStorage is not supported;"),
        ("org.apache.pig.backend.hadoop.hbase.HBaseStorage('a')", "is not supported;"),
        ("org.apache.hive.hcatalog.pig.HCatStorer()", "is not supported yet"),
        ("org.apache.parquet.pig.ParquetStorer()", "is not supported yet"),
        ("com.example.PigStorage()", "is unknown"),
        ("TextLoader()", "can load, but not store"),
        ("PigStorage(',', '-scheme')", "has no option -scheme"),
        (f"{MULTI}('out', '0,')", "needs field numbers"),
        (f"{MULTI}('out', '1')", "the last field is 0"),
    ],
)
def test_refusals(trotter, storer, message):
    trotter.write("in", "1\n")
    assert message in trotter.error(f"a = LOAD 'in' AS (n); STORE a INTO 'out' USING {storer};")
