"""A table gives the same result however it was saved, or a message that names the cause."""

import csv
import gzip
import io
import json
import random
from collections import Counter

import pytest
from programs import counts, listing, mrlocal, write

ROWS = [["city", "note", "n"], ["Oslo", 'say "hi", ok', "1.5"], ["北京", "two\nlines", "2"]]
ROWS += [["Oslo", "", "-1"]]
OSLO_AND_LIMA = {"Lima": 1, "Oslo": 1}


def count(options, content, name="in"):
    return counts(*options.split(), write(name, content), job="count")


def refusal(command, content, name="in", status=1):
    log = mrlocal(*command.split(), write(name, content), "out", status=status).stderr
    assert "out" not in listing()
    return log


def saved(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def brief(value):
    return ascii(value)[:40]


def escaped(cell):
    return cell.replace("\t", "\\t").replace("\n", "\\n").replace("\r", "\\r")


FORMS = {
    "plain.csv": saved(ROWS, lineterminator="\n"),
    "excel.CSV": "\ufeff" + saved(ROWS),
    "mac.csv": saved(ROWS, lineterminator="\r", quoting=csv.QUOTE_ALL),
    "doubled.csv": saved(ROWS).replace("\r\n", "\r\r\n"),
    "open-end.csv": saved(ROWS).rstrip(),
    "semicolons.csv": saved(ROWS, delimiter=";"),
    "sep.csv": "sep=|\r\n" + saved(ROWS, delimiter="|"),
    "unicode.csv": saved(ROWS, delimiter="\t").encode("utf-16"),
    "tabs.tsv": saved(ROWS, delimiter="\t", quoting=csv.QUOTE_ALL),
    "gaps.csv": saved([[""] * 60] * 9 + [ROWS[0], [""] * 3, *ROWS[1:], []], quoting=csv.QUOTE_ALL),
    "spaced.csv": "\n".join(", ".join(saved([[cell]]).strip() for cell in row) for row in ROWS),
    "packed.csv.gz": gzip.compress(saved(ROWS).encode()),
}
NAMED_FORMS = {
    "title.csv": "Report\n\n" + saved(ROWS),
    "padded-title.csv": saved([["Report", "", ""], *ROWS], delimiter=";"),
    "unicode-text.txt": saved(ROWS, delimiter="\t").encode("utf-16"),
    "moved.csv": saved([row[::-1] for row in [[" CITY", "Note ", "N"], *ROWS[1:]]]),
    "log.ndjson": "\ufeff"
    + "\r\n".join(json.dumps(dict(zip(ROWS[0], row, strict=True))) for row in ROWS[1:]),
}


@pytest.mark.parametrize("name", FORMS | NAMED_FORMS)
def test_each_form_gives_the_same_result(name):
    write(name, (FORMS | NAMED_FORMS)[name])
    expected = 'Oslo\t\t-1\nOslo\tsay "hi", ok\t1.5\n北京\ttwo\\nlines\t2\n'
    assert mrlocal("group", "-f", "city,note", "--sum", "n", name, "-").stdout.decode() == expected
    if name in FORMS:
        by_number = mrlocal("group", "-f", "1-2", "--sum", "-1", "--skip-header", name, "-")
        assert by_number.stdout.decode() == expected


@pytest.mark.parametrize("seed", range(6))
def test_csv_is_read_as_python_reads_it(seed):
    draw = random.Random(seed)
    delimiter = ",;\t|"[seed % 4]
    cells = ["".join(draw.choices('ab ,;\t|"\r\n语', k=draw.randrange(6))) for _ in range(60)]
    rows = [["x", *draw.choices(cells, k=3)] for _ in range(30_000)]
    text = saved([["a", "b", "c", "d"], *rows], delimiter=delimiter, quoting=seed % 2)
    read = list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))[1:]
    expected = Counter(f"{escaped(row[3])}\t{escaped(row[1])}" for row in read)
    assert count("-j 4 -f d,b", text, "in.csv") == expected


@pytest.mark.parametrize("seed", range(3))
def test_json_is_read_as_python_reads_it(seed):
    draw = random.Random(seed)
    strings = ["", "a", 'q"{', "\\", '\\"' * 40, "t\tn\n", "语", "😀"]
    values = [*strings, 1, -2.5, 1e300, True, None, [1, {"k": 2}]]
    objects = [
        {"x": draw.choice(values), "名": {"z": [], "k": draw.choice(values)}, "k": 0}
        for _ in range(20_000)
    ]
    style = {"ensure_ascii": seed == 0, "separators": (",", ":") if seed == 1 else None}
    wanted = [each["名"]["k"] for each in objects if each["名"]["k"] is not None]
    expected = Counter(escaped(v) if isinstance(v, str) else json.dumps(v, **style) for v in wanted)
    text = "\n".join(json.dumps(each, **style) for each in objects)
    assert count("-j 4 -f 名.k", text, "in.jsonl") == expected


@pytest.mark.parametrize(
    ("options", "content", "expected"),
    [
        (r"-d \t -f 3", '1\t"a\tb"\tOslo\n2\tok\tLima\n', OSLO_AND_LIMA),
        (r"-d \t -f 3", '"1"\t"a"\t"Oslo"\n"2"\t"ok"\t"Lima"\n', OSLO_AND_LIMA),
        (r"-d \t -f 3", '1\t"a\nb"\tOslo\n2\tok\tLima\n', OSLO_AND_LIMA),
        (r"-d \t -f 3", '1\t"so he said\tOslo\n2\tok\tLima\n', OSLO_AND_LIMA),
        (r"-d \t -f 3", '1\t"so\tOslo\n' + "2\tok\tLima\n" * 40_000, {"Lima": 40_000, "Oslo": 1}),
        (r"-d \t -f 3 --quotes off", '1\t"a\tOslo\n2\tb"\tLima\n', OSLO_AND_LIMA),
        ("-d , -f 3", '1, "Oslo, NO", red', {"red": 1}),
        ("-d , -f 2", "1, a\n2,a\n", {" a": 1, "a": 1}),
        ("-d , -f 2- --escape", '1,"5\\" nail",a\\,b,\\N', {'5" nail\ta,b\t': 1}),
        ("-d , -f city", "Report\n\ncity,n\nOslo,1\n", {"Oslo": 1}),
        ("-d , -f city", "Report,\ncity,n\nOslo,1\n", {"Oslo": 1}),
        ("-d | -f 1 --skip-header", "sep=|\ncity|n\nOslo|1\n", {"Oslo": 1}),
        (r"-d \001 -f -1", "a\x01Oslo\nb\x01c\x01Lima", OSLO_AND_LIMA),
        ("-d :: -f 2", "a:b::Oslo::c\n::Lima", OSLO_AND_LIMA),
        ("-f 2[:2]", "a 北京市\nb Oslo\r\n", {"Os": 1, "北京": 1}),
        ('-d , -f "2024",n', "2024,N,n\na,b,c\n", {"a\tc": 1}),
        ("-d , -f 1", "a\tb\na\\tb\nC:\\dir\n", {"C:\\dir": 1, "a\\\\tb": 1, "a\\tb": 1}),
        ("--json-field a.b", '{"a":{"b":1}}\n{"a.b":2,"a":{"b":1}}\n{"a":3}', {"1": 1, "2": 1}),
        ("--format jsonl -f a.b,a", '{"a":{"b":1}}', {'1\t{"b":1}': 1}),
        ("--json-field k", '{"k":"a\\ud83d"}\n{"k":1e999}', {"1e999": 1, "a\ufffd": 1}),
        ("--json-field k --skip-bad", '{"k":1}\nTraceback "x\n{"k":\n2}\n{"k":1}', {"1": 2}),
    ],
    ids=brief,
)
def test_awkward_files_are_read(options, content, expected):
    assert count(options, content) == expected


@pytest.mark.parametrize(
    ("command", "content", "message"),
    [
        ("count -d , -f 3", '1,"5\\" nail",red', "--escape"),
        ("count -d , -f 1 --skip-header", "Report\n\ncity,n\nOslo,1\n", "title row"),
        ("count -d , -f 1 --skip-header", "Report,\ncity,n\nOslo,1\n", "title row"),
        ("count -d , -f 1 --skip-header", "city;n\nOslo;4,25\n", "end at ';'"),
        ("count --format csv -f 1", "Oslo;4,25\n", "pass one to -d"),
        (r"count -d \t -f 3", '1\t"a\tOslo\n2\tb"\tLima\n', "--quotes"),
        (r"count -d \t -f 3", "0\ta\tb\n" * 50_000 + '1\t"a\tOslo\n2\tb"\tLima\n', "--quotes"),
        ("count --json-field k", '{"k":1}\nTraceback\n', "--skip-bad"),
        ("group -d , -f ciy", "Title\ncity,n\nOslo,1\n", "its columns are 'city', 'n'"),
        ("group -f city", "city,n\nOslo,1\n", "end at ','"),
        ("group -f 2", "New York\t1\n", "--format tsv"),
        ("group -f k", '{"k": 1}', "--format jsonl"),
        ("group -d , --sum 2024", "k,2024\n", """write '"2024"'"""),
        ("group -d , -f n", "n,n\n1,2\n", "more than one column 'n'"),
        ("group -d , -f 城市", "城市,n\n北京,1\n".encode("gbk"), "--encoding"),
        ("group --format jsonl -f a.c", '{"a":{"b":1}}', "the first has 'a.b'"),
        ("group -d , --sum n", "k,n\na,1\nb,1,5\n", "line 3, offset 8: the row has 3 fields"),
        ("group -d , --sum n", "k,n\na,1\nb\n", "lacks field 'n'"),
        ("group -d , --sum n", "k,n\na,N/A\n", "'N/A', which is not a number"),
        ("group -d , --sum n", 'k,n\na,"1,200.50"\n', "commas between thousands"),
        ("group -d , -f n[2:4]", "k,n\na,1\n", "as in time[:13]"),
        ("group -d ; --sum n", "k;n\na;4,25\n", "--decimal-comma"),
        ("group -d ; --sum n --decimal-comma", "k;n\na;4.25\n", "not a number"),
        ("group -d , --sum 2", "k,n\na,1\n", "--skip-header"),
        ("group -d , -f 1 --skip-bad", 'a,"open\nb,1\nc,2\n', "a quote is left open"),
        ("group --format access-log -f status", "no log\n", "not a line of an access log"),
    ],
    ids=brief,
)
def test_a_message_names_the_cause(command, content, message):
    assert message in refusal(command, content)


@pytest.mark.parametrize(
    ("odd", "expected"),
    [
        ('{"a":{"b":"x"},"c":[1,{"b":2}],"d":2}', {"x": 1}),
        ('{"a":{"b":"x"},"c":1,"d":2,"a.b":3}', {"3": 1}),
        ('{"a":{"b":  "x" },"c":1,"d":2}', {"x": 1}),
        ('{"a":{"B":"x"},"c":1,"d":2}', {}),
        ('{"a":null,"c":1,"d":2}', {}),
        ('{"a":{"b":"x"},"c":,"d":2}', {}),
        ('{"a":{"b":"x"},"c":1 1,"d":2}', {}),
        ('{"a":{"b":"x"},"c":1,"d":2}}', {}),
        ('{"a":{"b":"x"},"c":1,"d":2', {}),
        ('{"a":{"b":"x"},"c":1"1","d":2}', {"x": 1}),
        ('{"a":{"b":"x"},"c":["]","\\"]"],"d":2}', {"x": 1}),
        ('{"a":{"b":"x"},"c":[[],"d":2}', {}),
        ('{"a":{"b":"x"},"c":"\t","d":2}', {}),
        ('{"a":{"b":"x\\"},"c":1,"d":2}', {}),
        ('{"a":{"b":oops},"c":1,"d":2}', {}),
    ],
    ids=brief,
)
def test_a_json_line_that_is_nearly_like_those_around_it_is_read_for_itself(odd, expected):
    usual = '{"a":{"b":"usual"},"c":1,"d":2}\n' * 20
    found = count("--json-field a.b --skip-bad", f"{usual}{odd}\n{usual}")
    assert found == {"usual": 40} | expected


@pytest.mark.parametrize("codec", ["gz", "bz2", "zst", "snappy", "lz4"])
def test_compressed_parts_keep_their_format(codec):
    write("in.csv", "city,n\nNew York,1\n")
    mrlocal("sort", "-k", "n", "--compress", codec, "in.csv", "sorted")
    assert mrlocal("count", "-f", "1", "--header", "sorted", "-").stdout == b"New York\t1\n"


def test_files_of_different_formats_are_refused():
    assert "different formats" in refusal(
        "group -f 1 " + str(write("a.tsv", "a\n")), "a\n", "b.csv"
    )


def test_titles_and_bad_rows_are_counted():
    write("in/a.csv", "Sales\nMarch\nk,n\na,1\nb,x\n")
    write("in/b.csv", "n;k\n2;a\n")
    write("in/empty.csv", "")
    done = mrlocal("group", "-f", "k", "--sum", "n", "--skip-bad", "in", "-")
    assert done.stdout == b"a\t3\n"
    assert "2 title rows" in done.stderr and "1 bad row" in done.stderr


def test_an_access_log_has_named_fields():
    log = (
        '::1 - ann lee [09/Mar/2024:13:55:36 -0700] "GET /a b\\" HTTP/1.1" 200 12 "-" "curl 8" x\n'
        '10.0.0.1 - - [10/Dec/2024:00:00:00 +0000] "-" 408 -\r\n'
    )
    assert list(count("--format access-log -f 1-", log)) == [
        "10.0.0.1\t-\t2024-12-10T00:00:00+00:00\t-\t\t\t408\t\t\t",
        '::1\tann lee\t2024-03-09T13:55:36-07:00\tGET\t/a b\\"\tHTTP/1.1\t200\t12\t-\tcurl 8',
    ]
    assert count("--format access-log -f status,time[:7]", log) == {
        "200\t2024-03": 1,
        "408\t2024-12": 1,
    }
