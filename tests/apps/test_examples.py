import shutil

import pytest
from programs import ROOT, counters, example, output, parts, write

CASE = ROOT / "tests/hadoop/cases/wc-basic"


def test_the_first_tutorial_word_count_equals_hadoops():
    example("wordcount", "-D", "mapreduce.job.name=words", CASE / "in", "out")
    assert parts() == parts(CASE / "expected")
    assert "Usage: example_wordcount" in example("wordcount", "in", status=2).stderr


def test_the_second_counts_the_lines_that_throw():
    write("in", "a  b\ntoolong c\n")
    done = example("wordcount_split", "-v", "-Dwordcount.longest=3", "in", "-")
    assert done.stdout == b"\t1\na\t1\nb\t1\n" and counters(done.stderr)["LINESKIP"] == 1


def test_the_third_sets_everything_in_code():
    shutil.copytree(CASE / "in", "input")
    setting = "<configuration><property><name>{}</name><value>{}</value></property></configuration>"
    write("conf/core-site.xml", setting.format("fs.defaultFS", "hdfs://localhost:9000"))
    assert "conf/wordcount.xml" in example("wordcount_driver", status=1).stderr
    write("conf/wordcount.xml", setting.format("mapreduce.job.reduces", 5))
    example("wordcount_driver")
    assert parts("output") == parts(CASE / "expected")


def test_join_pairs_every_left_row_with_every_right_row():
    write("left", "1\ta\n2\tb\n1\tc\n")
    write("right", "3\tx\n1\ty\n1\tz\n")
    assert example("join", "left", "right", "-").stdout == b"1\ta\ty\n1\tc\ty\n1\ta\tz\n1\tc\tz\n"


def test_kmeans_finds_the_centres():
    example("kmeans", "-k", 2, write("in", "0 0\n0 2\n10 10\n12 10\n"), "out")
    assert output() == "0\t0.0,1.0\n1\t11.0,10.0\n"


def test_pagerank_converges():
    example("pagerank", "--rounds", 60, write("in", "a b\na c\nb c\nc a\n"), "out")
    ranks = {line[0]: float(line[2:]) for line in output().splitlines()}
    assert ranks == pytest.approx({"a": 1.163369, "b": 0.644432, "c": 1.192199}, abs=1e-5)
