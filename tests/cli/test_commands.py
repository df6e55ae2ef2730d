"""Flags, properties, parameters, exit codes, and the file and shell commands."""

import gzip
import os

import pytest

LOAD = "a = LOAD 'in' AS (n:int);\n"
MISSING = "m = LOAD 'missing' AS (n:int);\n"


@pytest.fixture(autouse=True)
def numbers(trotter):
    trotter.write("in", "1\n2\n")


def parameter(trotter, name, *args):
    script = f"b = FOREACH (LIMIT a 1) GENERATE '${name}'; DUMP b;"
    return trotter.lines(LOAD + script, *args)[0][1:-1]


# Parameters


@pytest.mark.parametrize("value", ["two words", "k=v", "k=v&n=2", "a#b", "a #b"])
def test_fault_a_value_is_all_that_follows_the_first_equals_sign(trotter, value):
    assert parameter(trotter, "w", "-p", f"w={value}") == value


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("w=two words ", "two words"),
        ("w = word # why", "word"),
        ("w='a # b' # why", "a # b"),
        ("v=1\r\nw=`echo $v; echo`\r", "1"),
        ("w=''", ""),
        (r"w=\$v", "$v"),
    ],
)
def test_values_in_a_parameter_file(trotter, line, value):
    trotter.write("params", line + "\n")
    assert parameter(trotter, "w", "-m", "params") == value


def test_parameter_files_are_read_before_single_parameters(trotter):
    trotter.write("params", "v=file")
    assert parameter(trotter, "w", "-p", "w='$v!'", "-param_file", "params") == "file!"


def test_back_ticks_run_only_when_their_value_is_needed(trotter):
    script = "%default p `touch ran`\n%declare q `echo ' $p ' | tr a b`\nsh echo $q."
    assert trotter.lines(script, "-p", "p=a") == ["b."]
    assert "ran" not in trotter.names()


def test_bad_parameters(trotter):
    trotter.write("params", "a=1\n\n  what\n")
    assert "params:3:3: error: 'what' is not of the form" in trotter.error("", "-m", "params")
    assert "has no value" in trotter.error("", "-p", "out=")
    assert "prints more than 64 MB" in trotter.error("%declare p `yes`")


# Flags, properties and exit codes


@pytest.mark.parametrize(
    ("script", "args", "code"),
    [
        (MISSING + "STORE m INTO 'o';", [], 2),
        (LOAD + MISSING + "STORE m INTO 'o'; STORE a INTO 'p';", [], 3),
        ("", ["-x", "tez"], 4),
        ("", ["-Dtrotter.threads=many"], 4),
        ("DUMP $nope", [], 5),
        ("rm nope", [], 5),
        ("a = b c;", [], 6),
        (LOAD + "STORE a INTO 'in';", [], 6),
        (MISSING + "DUMP m;", [], 6),
        (MISSING + "STORE m INTO 'o';", ["-F"], 6),
        ("", ["-nope"], 7),
    ],
)
def test_exit_codes(trotter, script, args, code):
    done = trotter.run(script, *args)
    assert done.returncode == code
    assert "error" in done.stderr


def test_the_flags_of_pig_are_accepted(trotter):
    flags = "-4 x -b -d INFO -l x -v -w -N -M -F -x tez_local -t ColumnMapKeyPrune -t top-n -t All"
    done = trotter.run(LOAD + "DUMP a;", *flags.split())
    assert (done.stdout, done.stderr) == ("(1)\n(2)\n", "")
    assert "warning: there is no rule called 'Nope'" in trotter.run("", "-t", "Nope").stderr
    assert "trotter.memory" in trotter.call("-h", "properties").stdout
    assert trotter.call("-e", "sh", "echo", "hi").stdout == "hi\n"


def test_check_resolves_but_runs_nothing(trotter):
    done = trotter.run(LOAD + "STORE a INTO 'o'; DUMP a; DESCRIBE a; rmf in", "-c")
    assert (done.stdout, done.stderr) == ("", "script.pig syntax OK\n")
    assert trotter.names() == ["in", "script.pig"]
    assert "nope" in trotter.error(LOAD + "b = FILTER a BY nope > 1;", "-check")


def test_precedence_of_properties(trotter):
    trotter.write("conf/pig.properties", "# c\na=conf\nb=conf\nc=conf\n! c\ne : x\\\n  \\u00e9\\ty")
    trotter.write("more", "c file\nd=file\n")
    env = os.environ | {"PIG_CONF_DIR": "conf", "HOME": ".", "PIG_OPTS": "-Xmx1g -Df=opts"}
    done = trotter.run("SET d 'set'\nSET\nSET z", "-P", "more", "-Db=flag", "-Dc=flag", env=env)
    assert done.stdout == "a=conf\nb=flag\nc=file\nd=set\ne=xé\ty\nf=opts\nz is not defined\n"


def test_bootup_statements_go_first(trotter):
    trotter.write(".pigbootup", "%default source in\nDEFINE Big UPPER;")
    trotter.write("other", "sh echo other")
    assert trotter.lines("a = LOAD '$source'; b = FOREACH a GENERATE Big('x'); DUMP b;")[0] == "(X)"
    assert trotter.lines("", "-Dpig.load.default.statements=other") == ["other"]


def test_a_set_affects_its_whole_batch_and_no_earlier_one(trotter):
    script = LOAD + (
        "b = FOREACH (LIMIT a 1) GENERATE ToDate((long)n); STORE b INTO 'o'; exec;"
        "STORE b INTO 'p'; SET pig.datetime.default.tz '+08:00'; cat o p"
    )
    assert trotter.lines(script) == ["1970-01-01T00:00:00.001Z", "1970-01-01T08:00:00.001+08:00"]


def test_registering_a_jar_and_importing_its_packages(trotter):
    script = (
        "REGISTER /nowhere/piggybank.jar\n"
        "SET udf.import.list 'x.y:org.apache.pig.piggybank.evaluation.datetime.convert'\n"
        "DEFINE Iso UnixToISO;" + LOAD + "b = FOREACH a GENERATE ISOToUnix(Iso((long)n)); DUMP b;"
    )
    done = trotter.run(script)
    assert done.stdout == "(1)\n(2)\n"
    assert "warning: the jar '/nowhere/piggybank.jar' does not exist" in done.stderr


# Failing STOREs


def test_independent_stores_survive_and_dependent_ones_are_skipped(trotter):
    trotter.write("in", "1\nx\n")
    script = LOAD + (
        "bad = FOREACH a GENERATE a.n; STORE a INTO 'good'; STORE a INTO 'good2';"
        "STORE bad INTO 'bad'; STORE bad INTO 'bad2';"
        "c = LOAD 'bad'; STORE c INTO 'after'; cat good"
    )
    done = trotter.run(script)
    assert (done.returncode, done.stdout) == (3, "1\n\n")
    assert trotter.names() == ["good", "good2", "in", "script.pig"]
    assert done.stderr.count("error:") == 1
    assert done.stderr.count("became null (once") == 1
    assert "'after' is not written, since it is made from 'bad'" in done.stderr


def test_stop_on_failure(trotter):
    trotter.write("more", "stop.on.failure=false")
    trotter.error(LOAD + MISSING + "STORE a INTO 'o'; STORE m INTO 'p'; rmf in", "-P", "more", "-F")
    assert trotter.names() == ["in", "more", "script.pig"]


def test_an_existing_output_stops_the_batch_before_any_work(trotter):
    script = LOAD + "STORE a INTO 'o'; STORE a INTO 'in';"
    trotter.error(script)
    assert "o" not in trotter.names()
    trotter.error(script, "-M")
    assert "o" in trotter.names()


# Commands


def test_fault_sh_keeps_a_quoted_word_whole(trotter):
    trotter.write("saved/x", "saved\n")
    script = "sh bash -c 'echo one two'\nsh echo \"a   b\"; sh bash -c 'cat saved/*'\nsh cat"
    assert trotter.lines(script + "\nsh echo 'it\\'s; *'") == [
        "one two",
        "a   b",
        "saved",
        "it's; *",
    ]


def test_the_words_of_a_file_command_meet_no_shell(trotter):
    trotter.lines("mkdir 'a b;`touch x`'\nfs -touchz c|d>e")
    assert trotter.names() == ["a b;`touch x`", "c|d>e", "in", "script.pig"]


@pytest.mark.parametrize("command", ["rm .", "rmf ../../a", "fs -rm -r ../*", "mv .. ../../c"])
def test_the_working_folder_stays(trotter, command):
    """Each path lies within the test's own folder."""
    trotter.write("a/b/kept", "")
    assert "is the working folder or holds it" in trotter.error(f"cd a/b\n{command}")
    assert trotter.names("a/b") == ["kept"]


def test_a_removal_needs_a_path(trotter):
    assert "the path is empty" in trotter.error("rmf '$p'", "-p", "p=''")
    assert "expected 'rmf PATH...'" in trotter.error("rmf $p\nls", "-p", "p=''")


def test_removals_follow_no_link_and_only_fs_takes_globs(trotter):
    for name in ["kept/x", "o/_SUCCESS", "o/part"]:
        trotter.write(name, "")
    (trotter.folder / "o/link").symlink_to("../kept")
    assert "take no globs" in trotter.run("rmf o/*").stderr
    script = "fs -rm -r o/*\n%declare p o\nfs -rmdir $p"
    assert trotter.lines(script) == ["Deleted o/_SUCCESS", "Deleted o/link", "Deleted o/part"]
    assert trotter.names("kept") == ["x"]


def test_copies_and_moves(trotter):
    script = """
        mkdir d; cp in d; copyFromLocal in d/e/f; copyToLocal d g; mv g d; mv d/in d/h
        fs -put -f in d/h; fs -cp d/{e,h} d/g/e; fs -chmod -R 700 d; fs -test -d d
        cd d/g; fs -ls -R -C; fs -du -s e; fs -count .; pwd; ls"""
    here = f"file:{trotter.folder}/d/g"
    assert trotter.lines(script) == [
        *["e", "e/e", "e/e/f", "e/f", "e/h", "in", "12  12  e"],
        f"{3:12} {4:12} {16:18} .",
        *[here, f"{here}/e\t<dir>", f"{here}/in<r 1>\t4"],
    ]


def test_merging_and_decompressing(trotter):
    trotter.write("o/.pig_header", "n\n")
    trotter.write("o/.part.crc", "junk")
    trotter.write("o/part", "1\n")
    trotter.write("x.gz", gzip.compress(b"2\n"))
    assert trotter.lines("fs -getmerge o all; fs -text all x.gz") == ["n", "1", "2"]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("cp in .", "they are the same"),
        ("mkdir d; cp d d/e", "lies within it"),
        ("fs -cp in script.pig", "exists already"),
        ("fs -mv in script.pig", "exists already"),
        ("fs -cp in script.pig x", "must be a folder"),
        ("fs -getmerge . in", "among the files to merge"),
        ("fs -touchz in", "not an empty file"),
        ("mkdir d; fs -rm d", "needs -r"),
        ("fs -rm in nope", "'nope' does not exist"),
        ("fs -test -z in", "does not pass"),
        ("fs -df", "not supported yet"),
        ("cd in", "not a folder"),
        ("rmf 'in", "expected a closing quote"),
        ("exec script.pig", "more than 64 levels"),
        ("exec -x y", "expected an option"),
    ],
)
def test_mistakes_in_commands(trotter, command, message):
    assert message in trotter.error(command)
    assert (trotter.folder / "in").read_text() == "1\n2\n"


def test_run_shares_aliases_and_quit_ends_only_its_script(trotter):
    trotter.write("child.pig", "b = FILTER a BY n > $p + $q; quit; sh false")
    script = "%declare q 1\n" + LOAD + "run -param p=0 child.pig\nDUMP b; aliases; history"
    assert trotter.lines(script) == [
        *["(2)", "aliases: [a, b]"],
        *["1   " + LOAD.strip(), "2   b = FILTER a BY n > 0 + 1;"],
    ]


def test_explain_of_a_script_runs_nothing(trotter):
    trotter.write("child.pig", "rmf in\n" + LOAD + "STORE a INTO '$o';")
    trotter.lines("EXPLAIN -script child.pig -brief -param o=result -out plan")
    assert "result" in (trotter.folder / "plan").read_text()
    assert trotter.names() == ["child.pig", "in", "plan", "script.pig"]
