import csv
import io
import json
import random
from collections import Counter

import pytest
from programs import counts, listing, mrlocal, parts, write


def count(*arguments):
    return counts(*arguments, job="count")


def test_tokens_are_as_typed_unless_asked_otherwise():
    write("in", "Hi hi, HI! a,b don't")
    assert len(counts("in")) == 5
    assert counts("--tokens", "words", "--lower", "in") == {"a": 1, "b": 1, "don't": 1, "hi": 3}
    write("in", "我爱你，我爱他。")
    assert counts("--tokens", "chars", "in") == {"我": 2, "爱": 2, "你": 1, "他": 1}


def test_stopwords_are_read_like_any_input():
    write("in", "我们喜欢学习\r\n他们喜欢学习".encode("gbk"))
    write("stop", "\ufeff他们\r\n".encode("utf-16-le"))
    options = "--encoding gbk --tokens words --ngram 2 --stopwords stop"
    assert counts(*options.split(), "in") == {"喜欢 学习": 2, "我们 喜欢": 1}


def test_a_mode_that_reads_characters_stops_at_invalid_bytes():
    write("in", b"ok\nCAF\xc9 X")
    log = mrlocal("wordcount", "--lower", "in", "out", status=1).stderr
    assert "'in', line 2, offset 6" in log and "--encoding" in log
    assert list(counts("--lower", "--keep-invalid", "in")) == ["caf\udcc9", "ok", "x"]


@pytest.mark.parametrize("threads", [1, 8])
def test_rankings_are_exact_with_ties_by_key(threads):
    write("in/1", "a a a x x")
    write("in/2", "b b b x x c")
    assert counts("-j", threads, "--top", 1, "in") == {"x": 4}
    assert list(counts("-j", threads, "--top", 2, write("ties", "c b a"))) == ["a", "b"]
    assert counts("-j", threads, "--min-count", 4, "in") == {"x": 4}
    mrlocal("wordcount", "-j", threads, "-r", 3, "--by-count", "--min-count", 2, "in", "out")
    assert parts() == {"part-r-00000": b"x\t4\na\t3\nb\t3\n"}


def test_fields_are_cut_as_awk_and_cut_do():
    write("in", "  a \t b c\n\nd e f\na b c\n")
    assert count("-f", "3,1", "in") == {"c\ta": 2, "f\td": 1}
    write("in", 'a||"c|\nb|||\n')
    assert count("-d", "|", "-f", "2-3", "in") == {"\t": 1, '\t"c': 1}
    assert count("-d", "，", "-f", 2, write("in", "甲，乙\n")) == {"乙": 1}
    assert count("-d", "\\t", "-f", 2, write("in", "a b\tc d\n")) == {"c d": 1}


@pytest.mark.parametrize("delimiter", ",;")
def test_quoted_fields_are_read_as_a_spreadsheet_wrote_them(delimiter):
    cells = ["", "plain", "a,b;c", 'say "hi"', '"', "two\r\nlines", "tab\there"]
    pick = random.Random(3).choice
    rows = [["x", pick(cells), pick(cells)] for _ in range(40_000)]
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([["id", "head\ner", "more"], *rows])
    write("in", "\ufeff\r\n" + text.getvalue())
    escapes = str.maketrans({"\r": "\\r", "\n": "\\n", "\t": "\\t"})
    expected = Counter("\t".join(cell.translate(escapes) for cell in row[1:]) for row in rows)
    assert count("-d", delimiter, "-f", "2,3", "--skip-header", "in") == expected


def test_a_spreadsheets_empty_rows_and_sep_line_are_left_out():
    write("in", "sep=;\r\nname;n\r\n;\r\na;1\r\n")
    assert count("-d;", "-f2", "-f1", "--skip-header", "in") == {"1\ta": 1}


@pytest.mark.parametrize("above", [",,\r\n", "sep=,\n,,\n\n", "  \n", "\ufeff,\r"])
def test_the_header_is_found_below_empty_rows(above):
    write("in", above + ",city,item\r\n1,Oslo,tea\r\n")
    assert count("-d,", "-f3", "--skip-header", "in") == {"tea": 1}


def test_a_sep_line_that_names_another_delimiter_is_an_error():
    log = mrlocal("count", "-d,", "-f1", write("in", "sep=;\r\n1;2,5\r\n"), "-", status=1).stderr
    assert "'in' says that its fields end at ';'" in log


def test_the_words_of_a_json_array_are_decoded():
    write("in", json.dumps({"tags": ["我们", {"x": "a\nb"}, None]}))
    assert counts("--json-field", "tags", "in") == {"a": 1, "b": 1, "我们": 1}


def test_a_quote_left_open_is_an_error_with_the_place():
    assert count("-d,", "-f1", write("in", '5" disk,a\n5" disk,b\n')) == {'5" disk': 2}
    write("in", 'a,b\nc,"open\nd,e\n')
    log = mrlocal("count", "-d,", "-f1", "in", "out", status=1).stderr
    assert "'in', line 2, offset 4: a quote is left open" in log


@pytest.mark.parametrize("line", ['"a"b,c', 'a,"b" "c"', 'a,b,"c"d"e"'])
def test_text_after_a_closing_quote_is_an_error_in_any_field(line):
    assert count("-d,", "-f1", write("in", '"a"  ,b\n')) == {"a": 1}
    log = mrlocal("count", "-d,", "-f1", write("in", line), "-", status=1).stderr
    assert "text follows its end" in log


def test_a_json_field_is_not_mistaken_for_one_with_a_longer_or_shorter_name():
    write("in", '{"a":1,"ab":2,"abc":3}\n{"\\u0061b":2}\n')
    assert count("--json-field", "ab", "in") == {"2": 2}


def test_lines_that_lack_the_field_are_reported_and_fail_the_job_if_all_do():
    write("in", "a b\nc\n\nd\n")
    done = mrlocal("count", "-f", 2, "in", "-")
    assert done.stdout == b"b\t1\n"
    assert "skipped 2 lines without field 2" in done.stderr and "line 2" in done.stderr
    assert "no line has field 3" in mrlocal("count", "-f", 3, "in", "out", status=1).stderr
    assert listing() == ["in"]


def test_a_json_field_is_counted_by_both_jobs():
    values = ["a b", "a\nb", "中文", 1.50, True, None, {"x": [1]}]
    lines = [json.dumps({"n": {"名": 0}, "名": value}) for value in values]
    write("in.jsonl", "\r\n".join([*lines, "", "{}"]))
    expected = {"1.5": 1, "a b": 1, "a\\nb": 1, "true": 1, '{"x": [1]}': 1, "中文": 1}
    assert count("--json-field", "名", "in.jsonl") == expected
    assert counts("--json-field", "名", "--tokens", "words", "--top", 3, "in.jsonl") == {
        "1": 2,
        "a": 2,
        "b": 2,
    }
    for options in ([], ["--where", "名=true"]):
        assert "--json-field" in mrlocal("wordcount", *options, "in.jsonl", "-").stderr


@pytest.mark.parametrize("line", ['{"a": "cut', '{"a": 1} {"a": 2}', "[1]", "text", '{"a": tru}'])
def test_a_line_that_is_not_json_is_an_error_with_the_place(line):
    write("in", '{"a": 1}\n' + line)
    assert "'in', line 2" in mrlocal("count", "--json-field", "a", "in", "out", status=1).stderr


@pytest.mark.parametrize("job", ["wordcount", "count"])
def test_the_last_of_a_repeated_json_key_counts(job):
    write("in", '{"k":"hello world","k":null}\n{"k":null,"k":"a"}\n{"k":"hello","k":"a"}\n')
    done = mrlocal(job, "--json-field", "k", "in", "-")
    assert done.stdout == b"a\t2\n" and "skipped 1 line" in done.stderr


def test_index_keeps_a_record_on_one_line_whatever_the_files_names():
    done = mrlocal("index", write("a\nb", "w"), write("c\td\r", "w"), "-")
    assert done.stdout == b"w\ta\\nb,c\\td\\r\n"


def test_ngrams_of_each_length_in_a_range():
    expected = {"a": 2, "a b": 1, "a b c": 1, "b": 1, "b c": 1, "c": 1}
    assert counts("--ngram", "1-3", write("in", "a b  c\na")) == expected
    assert list(counts("--ngram", "2-5", "in")) == ["a b", "a b c", "b c"]


def test_nfkc_makes_compatibility_characters_plain():
    write("in", "ＡＢ　ab ﬁn ㍿\n" + "ﷺ" * 3000)
    assert counts("--normalize", "nfkc", "--lower", "--min-count", 2, "in")["ab"] == 2
    assert {"fin", "株式会社", "عليه"} <= counts("--normalize", "nfkc", "in").keys()


def test_documents_counts_the_records_that_hold_a_token():
    assert counts("--documents", write("in", "a a b\na\n")) == {"a": 2, "b": 1}
    write("in.csv", 'title,text\na,"a\nb b"\nc,a\n')
    assert counts("--documents", "-f", "title,text", "in.csv") == {"a": 2, "b": 1, "c": 1}


def test_index_takes_token_options_and_counts():
    files = write("a.txt", "Hi, hi!"), write("b.txt", "hi you")
    done = mrlocal("index", "--tokens", "words", "--lower", "--counts", *files, "-")
    assert done.stdout == b"hi\ta.txt:2,b.txt:1\nyou\tb.txt:1\n"
