"""group, sort -k, dedup and join equal a few lines of Python, at any thread count and budget."""

import csv
import io
import json
import math
import random
import shlex
from collections import defaultdict
from decimal import Context, Decimal

import pytest
from programs import MRLOCAL, bash, listing, mrlocal, output, parts, run, unsanitized, write

draw = random.Random(1).randrange
HEADER = ["id", "city", "user", "amount", "note"]
ROWS = [
    [
        str(i),
        f"city{draw(30)}",
        f"u{draw(40_000)}",
        str(Decimal(draw(-999, 9999)) / 10 ** draw(3)) if draw(20) else "",
        ("", "plain", 'a "b", c', "two\nlines")[draw(4)] + "x" * draw(150),
    ]
    for i in range(80_000)
]
MACHINES = ["-j 1", "-j 8", "-j 2 --memory 16M"]


def saved(rows):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


ORDERS = saved([HEADER, *ROWS])


def result(command, *files):
    return mrlocal(*command.split(), *files, "-").stdout.decode()


def on_orders(command):
    return result(command, write("orders.csv", ORDERS))


def grouped(rows, column):
    groups = defaultdict(list)
    for row in rows:
        groups[row[column]].append(row)
    return groups


def plain(number):
    return "" if number is None else f"{Decimal(number).normalize() + 0:f}"


def measures(rows):
    amounts = sorted(Decimal(row[3]) for row in rows if row[3])

    def quantile(share):
        return amounts[max(math.ceil(Decimal(share) * len(amounts)), 1) - 1] if amounts else None

    mean = Context(15, "ROUND_HALF_UP").divide(sum(amounts), len(amounts)) if amounts else None
    return {
        "--count": len(rows),
        "--sum amount": sum(amounts),
        "--sum id": sum(int(row[0]) for row in rows),
        "--mean amount": mean,
        "--min amount": quantile("0"),
        "--max amount": quantile("1"),
        "--distinct user": len({row[2] for row in rows}),
        "--distinct amount": len({row[3] for row in rows} - {""}),
        "--median amount": quantile("0.5"),
        "--quantile 0.95:amount": quantile("0.95"),
    }


@pytest.mark.parametrize(("key", "machine"), [("city", MACHINES[1]), ("user", MACHINES[2])])
def test_group(key, machine):
    groups = grouped(ROWS, HEADER.index(key))
    expected = {name: measures(groups[name]) for name in sorted(groups)}
    every = list(measures([]))
    for asked in (every[:1], every[:2], every[3:6], every[:4], every[6:], every[::-1]):
        assert on_orders(f"group {machine} -f {key} {' '.join(asked)}") == "".join(
            "\t".join([name, *(plain(found[each]) for each in asked)]) + "\n"
            for name, found in expected.items()
        )


def test_group_with_no_key_writes_one_line():
    assert result("group --sum 1 --mean 1", write("in", "0.1\n0.2\n")) == "0.3\t0.15\n"
    assert result("group --count --sum 1 --max 1 --median 1", write("in", "")) == "0\t0\t\t\n"
    assert result("group -d ; --decimal-comma --sum 1", write("in", "1.200,5\n-2\n")) == "1198.5\n"


def test_group_ranks_by_its_first_measure():
    write("in.csv", "k,n\na,2\nb,10\nc,\nd,2\ne,-1\n")
    assert result("group -f k --max n --count --top 3 in.csv") == "b\t10\t1\na\t2\t1\nd\t2\t1\n"


def test_a_sum_that_overflows_is_an_error():
    log = mrlocal("group", "--sum", 1, write("in", "9e34\n9e34\n"), "-", status=1).stderr
    assert "overflows" in log


@pytest.mark.parametrize(
    ("test", "kept"),
    [
        ("n>=9", "ab"),
        ("n<10", "a"),
        ("n=9", "a"),
        ("n='9'", ""),
        ("n!=9", "bc"),
        ("n=", "c"),
        ("k>a", "bc"),
        ("k~[AC]|(?i)B", "b"),
        ("day<2024-03-02", "a"),
        ("day>=2024-03-01", "ab"),
        ("day[:10]<=2024-03-01", "a"),
        ("day[:7]=2024-03", "ab"),
    ],
)
def test_where(test, kept):
    write("in.csv", "k,n,day\na,9.0,2024-03-01T10:00\nb,10,2024-03-02\nc,,\n")
    assert result(f"count -f k --where {test} in.csv") == "".join(f"{k}\t1\n" for k in kept)


@pytest.mark.parametrize(
    ("test", "cell"),
    [
        ("1>5", "x"),
        ("1>1,000", "5"),
        ("1>01/02/2024", "02/12/2023"),
        ("1>2024-03-01", "3/2/2024"),
        ("1>3/2/2024", "2024-03-01"),
        ("1>2024-03-01", "2024-3-2"),
        ("1<=2024-03-01", "2024-03-01T09:15"),
        ("1>2024-03", "2024-03-02"),
        ("1=2024-03-01", "2024-03-01T09:15"),
        ("1>2024-03-01 10:00", "2024-03-01T09:15"),
        ("1>2024/3/1", "2024-3-2"),
        ("1>2024/3/1", "3/2/2024"),
        ("1>'3/1/2024'", "10/2/2024"),
        ("1>2024/3", "2024/3/2"),
        ("1>10:00", "9:05PM"),
        ("1>March", "2024-03-02"),
        ("1<2024-03-01T02:00:00Z", "2024-03-01T09:15:00+08:00"),
    ],
)
def test_an_order_between_unlike_values_is_a_bad_row(test, cell):
    assert cell in mrlocal("group", "--where", test, write("in", cell), "-", status=1).stderr


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("2024/3/19", "2024/10/2"),
        ("2024/3/9", "2024/03/19"),
        ("2024-3-19", "2024-10-2"),
        ("2024.3.19", "2024.10.2"),
        ("2024年3月19日", "2024年10月2日"),
        ("9:05", "10:00"),
        ("2024/3/1 9:05", "2024/3/1 10:00"),
        ("2024-03-01 9:05", "2024-03-01 10:00"),
        ("2024-03-01T09:15:00Z", "2024-03-01T09:15:00.25Z"),
        ("2024-03-01T09:15:00.25", "2024-03-01T09:15:00.5+08:00"),
        ("2024-03-01T09:15", "2024-03-01T09:15:01"),
    ],
)
def test_where_orders_times_by_their_numbers(earlier, later):
    write("in.csv", f"k,t\na,{earlier}\nb,{later}\n")
    for test, kept in [(f"t<{later}", "a"), (f"t>='{later}'", "b"), (f"t<={earlier}", "a")]:
        assert (
            mrlocal("count", "-fk", "--where", test, "in.csv", "-").stdout.decode()
            == f"{kept}\t1\n"
        )


@pytest.mark.parametrize("date", ["01/Mar/2024", "March 1 2024", "1-MAR-24", "Fri, 1 Mar 2024"])
def test_where_refuses_to_order_dates_that_name_their_month(date):
    write("in.csv", "t\n~\n")
    log = mrlocal("count", "-ft", "--where", f"t>={date}", "in.csv", "-", status=2).stderr
    assert "month" in log
    assert mrlocal("count", "-ft", "--where", f"t>='{date}'", "in.csv", "-").stdout == b"~\t1\n"


def test_where_finds_the_nulls_of_json():
    write("in.jsonl", '{"k":"a","n":null}\n{"k":"b","n":1}\n{"k":"c"}\n')
    assert result("count -f k --where n=null in.jsonl") == "a\t1\nc\t1\n"
    assert result("count -f k --where n!=null in.jsonl") == "b\t1\n"


def test_where_takes_one_test_with_numbers_as_the_file_has_them():
    write("in.csv", "k;n\na;9,0\nb;1.200\n")
    assert result("count -f k --where n>10,5 --decimal-comma in.csv") == "b\t1\n"
    assert (
        "more than one" in mrlocal("count", "--where", "k=a or k=b", "in.csv", "-", status=2).stderr
    )


def test_a_plain_sort_of_a_csv_file_says_that_it_sorts_lines():
    done = mrlocal("sort", write("in.csv", "k\na\n"), "-")
    assert done.stdout == b"a\nk\n" and "pass -k" in done.stderr


def test_the_encoding_that_a_message_suggests_works_as_it_is_printed():
    write("in.csv", "城市,n\n北京,1\n".encode("gbk"))
    hint = mrlocal("count", "-f", "城市", "in.csv", "-", status=1).stderr.split("such as ")[1]
    assert (
        mrlocal("count", "-f", "城市", *shlex.split(hint), "in.csv", "-").stdout.decode()
        == "北京\t1\n"
    )


def test_the_output_of_group_is_read_by_its_tabs():
    mrlocal(
        "group",
        "-f",
        "k",
        "--sum",
        "n",
        write("in.csv", "k,n\nRoute 66,5\nRoute 9,70\n,1\n"),
        "out",
    )
    assert result("sort -k 2:nr out") == "Route 9\t70\nRoute 66\t5\n\t1\n"


def by_amount(row):
    return Decimal(row[3] or "-Infinity")


@pytest.mark.parametrize("machine", MACHINES)
def test_sort(machine):
    by_city = sorted(ROWS, key=lambda row: row[1])
    assert on_orders(f"sort {machine} -k 2") == saved([HEADER, *by_city])
    expected = sorted(by_city, key=by_amount, reverse=True)
    assert on_orders(f"sort {machine} -r 3 -k amount:nr -k city") == saved([HEADER, *expected])
    firsts = [rows[0] for _, rows in sorted(grouped(ROWS, 2).items(), reverse=True)]
    assert on_orders(f"sort {machine} -u --reverse -k user") == saved([HEADER, *firsts])


def test_sort_keeps_lines_as_lines_unless_it_is_asked_for_a_table():
    write("x.csv", 'id,note\n2,"two\nlines"\n1,ok\n1,ok\n')
    assert result("sort -u --reverse x.csv") == 'lines"\nid,note\n2,"two\n1,ok\n'
    assert result("sort --format csv x.csv") == 'id,note\n1,ok\n1,ok\n2,"two\nlines"\n'


def test_sort_asks_whether_a_row_of_text_is_a_header():
    write("x.csv", "name\nann\n")
    assert "--no-header" in mrlocal("sort", "-k", 1, "x.csv", "-", status=1).stderr
    assert result("sort -k 1 --header x.csv") == "name\nann\n"
    assert result("sort -k 1 --no-header x.csv") == "ann\nname\n"
    assert (
        "--header"
        in mrlocal("sort", "-k", 1, write("z.csv", "k,2024\na,1\n"), "-", status=1).stderr
    )
    assert (
        result("sort -k 2", write("1.csv", "k,n\n"), write("2.csv", '"k","n"\na,1\n'))
        == "k,n\na,1\n"
    )
    assert result("sort -k 1", write("y.csv", "b,1\na,2\n")) == "a,2\nb,1\n"


@pytest.mark.parametrize("machine", MACHINES)
def test_dedup(machine):
    for key in ("city", "user"):
        firsts = [rows[0] for rows in grouped(ROWS, HEADER.index(key)).values()]
        assert on_orders(f"dedup {machine} -r 2 -f {key}") == saved([HEADER, *firsts])
    assert result(f"dedup {machine}", write("1", "b\na\r\nb"), write("2", "c\na\n")) == "b\na\nc\n"


def test_dedup_keeps_json_rows_that_lack_the_key():
    write("in.jsonl", '{"u":1}\n{"u":2}\n{"u":1}\n{"t":""}\n')
    assert result("dedup -f t in.jsonl") == '{"u":1}\n{"u":2}\n{"t":""}\n'


def test_parts_keep_the_ending_and_the_header_for_the_next_command():
    mrlocal(
        "sort",
        "-k",
        "k",
        "-r",
        2,
        "--compress",
        "gz",
        write("in.csv", "k;n\nb;1\na;2\nb;3\n"),
        "sorted",
    )
    assert list(parts("sorted")) == ["part-r-00000.csv.gz", "part-r-00001.csv.gz"]
    mrlocal("dedup", "-f", "k", "sorted", "out")
    assert parts() == {"part-r-00000.csv": b"k;n\na;2\nb;1\n"}


@pytest.mark.parametrize("command", ["sort -k k", "dedup"])
def test_rows_under_different_headers_are_not_mixed(command):
    files = write("a.csv", "k,n\na,1\n"), write("b.csv", "n,k\n1,a\n")
    assert "differ in their header" in mrlocal(*command.split(), *files, "-", status=1).stderr


@pytest.mark.parametrize(("machine", "left"), [(MACHINES[1], ""), (MACHINES[2], "--left")])
def test_join(machine, left):
    users = [[f'"{i}", x', f"u{draw(50_000)}"] for i in range(30_000)]
    write("users.csv", saved([["label", "name"], *users]))
    write("orders.csv", ORDERS)
    labels = grouped(users, 1)
    expected = [
        [*row, match[0]]
        for row in sorted(ROWS, key=lambda row: row[2])
        for match in labels.get(row[2], [[""]] if left else [])
    ]
    command = f"join {machine} {left} --on user=name orders.csv users.csv"
    assert result(command) == saved([[*HEADER, "label"], *expected])


def test_join_writes_in_the_format_of_its_left_side():
    write("right.csv", 'k,note\na,"x ""y"""\n,empty\n')
    joined = result("join --left --on k", write("l.jsonl", '{"k":"a"} \n{"n":1}'), "right.csv")
    assert list(map(json.loads, joined.splitlines())) == [{"n": 1}, {"k": "a", "note": 'x "y"'}]
    write("r.jsonl", '{"n": [1], "k": "a", "s": "\\n"}')
    assert result("join --on k l.jsonl r.jsonl") == '{"k":"a","right_n":[1],"s":"\\n"}\n'
    assert result("join -d | --on 2=k", write("l", "1|a\n2|\n"), "right.csv") == '1|a|"x ""y"""\n'


@pytest.mark.parametrize("ensure_ascii", [False, True])
def test_join_hides_no_member_that_only_a_later_line_has(ensure_ascii):
    def lines(*rows):
        return "".join(json.dumps(row, ensure_ascii=ensure_ascii) + "\n" for row in rows)

    write("l.jsonl", lines(*[{"k": 0, "in": {"x": 0}}] * 9, {"k": 1, "名": 1, "right_名": 2}))
    write("r.jsonl", lines({"k": 0, "名": 3, "x": [4]}, {"k": 1, "名": 5, 'a"b': 6}))
    rows = list(map(json.loads, result("join --on k l.jsonl r.jsonl").splitlines()))
    assert rows[0] == {"k": 0, "in": {"x": 0}, "right_right_名": 3, "x": [4]}
    assert rows[9] == {"k": 1, "名": 1, "right_名": 2, "right_right_名": 5, 'a"b': 6}


def test_join_gives_a_name_that_neither_side_has():
    write("l.csv", "k,v,right_v\n1,2,3\n")
    write("r.csv", "k,v,right_right_v\n1,4,5\n")
    header = "k,v,right_v,right_right_right_v,right_right_v"
    assert result("join --on k l.csv r.csv") == f"{header}\n1,2,3,4,5\n"


def test_join_refuses_json_with_too_many_names():
    write("l.jsonl", "".join(f'{{"k":1,"n{i}":0}}\n' for i in range(100_001)))
    write("r.csv", "k,v\n1,2\n")
    assert "limit" in mrlocal("join", "--on", "k", "l.jsonl", "r.csv", "out", status=1).stderr


def test_join_puts_each_field_under_a_name_of_its_own():
    write("right.csv", "k,x\n1,A\n2,B\n3,C\n")
    assert (
        result("join --on k", write("l.csv", "k,x\n1,a\n2,b,\n3\n"), "right.csv")
        == "k,x,right_x\n1,a,A\n2,b,B\n3,,C\n"
    )
    assert (
        result("join --on k", write("l.csv", "k, y\n1, a\n"), "right.csv") == "k, y, x\n1, a, A\n"
    )
    write("l.jsonl", '{"k":1,"x":0}')
    assert result("join --on k l.jsonl right.csv") == '{"k":1,"x":0,"right_x":"A"}\n'
    assert "'kk'" in mrlocal("join", "--on", "kk=k", "l.jsonl", "right.csv", "-", status=1).stderr
    assert (
        "3 fields"
        in mrlocal(
            "join", "--on", "k", "l.csv", write("r", "k y\n1 New York\n"), "-", status=1
        ).stderr
    )


def peak_of(command):
    log = run(
        "/usr/bin/time", "-f", "%M", MRLOCAL, *command.split(), "--memory", "32M", "out"
    ).stderr
    return int(log.split()[-1]) * 1024


@unsanitized
@pytest.mark.parametrize("files", ["big small", "small big"])
def test_a_join_with_one_huge_key_stays_inside_the_budget(files):
    write("big", f"k {'v' * 97}\n" * 600_000)
    write("small", "k 1\nk 2\nj 3\n")
    assert peak_of(f"join --on 1 {files}") < 40 << 20
    assert output().count("\n") == 1_200_000


@unsanitized
def test_quantiles_of_one_huge_key_stay_inside_the_budget():
    write("in", "".join(f"{i * 7919 % 2_000_000}\n" for i in range(2_000_000)))
    assert peak_of("group --distinct 1 --median 1 in") < 40 << 20
    assert output() == "2000000\t999999\n"


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("sort -k n:nr in.csv", "k,n\na/b,3\na/b,1\n"),
        ("dedup in.csv", "k,n\na/b,1\na/b,3\n"),
        ("join --on n in.csv right.csv", "k,n,x\na/b,1,y\n"),
        ("group -f n,k --count in.csv", "1\ta/b\t1\n3\ta/b\t1\n"),
    ],
)
def test_partition_by(command, expected):
    write("in.csv", "k,n\na/b,1\nc,2\na/b,3\n")
    write("right.csv", "n,x\n1,y\n2,z\n")
    mrlocal(*command.split(), "--partition-by", "k", "out")
    assert listing("out") == [".mrlocal", "_SUCCESS", "k=a%2Fb", "k=c"]
    assert output("out/k=a%2Fb") == expected


@unsanitized
def test_ten_thousand_directories_need_few_descriptors_and_stay_inside_the_budget():
    write("in", "".join(f"{i % 10_000} {i:090}\n" for i in range(400_000)))
    command = "mrlocal sort -k 2 --partition-by 1 --memory 32M --no-sync -j 4 in out"
    log = bash(f"ulimit -n 64; /usr/bin/time -f %M {command}").stderr
    assert int(log.split()[-1]) * 1024 < 44 << 20 and len(listing("out")) == 10_002
    assert output("out/1=7") == "".join(f"7 {i:090}\n" for i in range(7, 400_000, 10_000))
