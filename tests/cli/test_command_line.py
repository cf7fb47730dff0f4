import json
import os
import pty
import subprocess
from html.parser import HTMLParser
from pathlib import Path

import pytest
from programs import BUILD, MRLOCAL, bash, counters, listing, mrlocal, output, parts, write


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "Usage"),
        ("wordcont in out", "unknown job 'wordcont'"),
        ("wordcount in", "too few arguments"),
        ("wordcount -o in out", "unknown option '-o'"),
        ("wordcount in out -j", "-j needs a value"),
        ("wordcount -j 0 in out", "-j: '0' is not a whole number of 1 or more"),
        ("wordcount --memory lots in out", "not a size"),
        ("wordcount --memory 1M in out", "at least 16 MiB"),
        ("wordcount -r 100000 in out", "65536"),
        ("wordcount -D key in out", "key=value"),
        ("wordcount -D mapred.reduce.tasks=many in out", "must be a whole number"),
        ("wordcount -D mapreduce.job.partitioner.class=x.Y in out", "no Java classes"),
        ("wordcount --report job.txt in out", ".json or .html"),
        ("wordcount --ngram 1 --ngram 2 in out", "--ngram takes one value, and is given twice"),
        ("wordcount --tokens words in --tokens=chars out", "given twice"),
        ("wordcount --top 1 --top 2 in out", "given twice"),
        ("count --min-count 1 --min-count 2 in out", "given twice"),
        ("wordcount -j 1 --threads 2 in out", "given twice"),
        ("wordcount --report a.json --report b.html in out", "given twice"),
        ("wordcount --spark-conf a=1 --spark-conf a=2 in out", "given twice"),
        ("wordcount --encoding gbk --encoding big5 in out", "GLOB=NAME"),
        ("wordcount --encoding in= in out", "GLOB=NAME"),
        ("count --json-field a --json-field b in out", "given twice"),
        ("streaming -input in -output out -r 1 -numReduceTasks 2", "given twice"),
    ],
)
def test_bad_usage_is_explained_with_status_2(arguments, message):
    write("in", "a")
    done = mrlocal(*arguments.split(), status=2)
    assert message in done.stderr and done.stdout == b"" and listing() == ["in"]


def test_every_job_is_in_the_help_the_manual_and_the_completion():
    jobs = mrlocal("--help").stdout.decode().split("Jobs:\n")[1].split("\n\n")[0].splitlines()
    manual = (BUILD / "share/man/man1/mrlocal.1").read_text()
    assert len(jobs) == 17
    for job in (line.split()[0] for line in jobs):
        assert mrlocal(job, "--help").stdout.decode().startswith(f"Usage: mrlocal {job} ")
        assert f"mrlocal {job} " in manual
    script = 'eval "$(mrlocal completion)"; COMP_WORDS=(mrlocal count --sk); COMP_CWORD=2; _mrlocal'
    assert bash(script + '; echo "${COMPREPLY[@]}"').stdout == b"--skip-header --skip-bad\n"
    assert mrlocal("--version").stdout == mrlocal("sort", "--version").stdout == b"mrlocal 0.2.0\n"


def test_the_summary_is_one_line_and_v_adds_hadoops_counters():
    write("in", "a b\na\n")
    summary = mrlocal("wordcount", "in", "-").stderr
    assert summary.startswith("mrlocal: read 2 records (6 B) from 1 file, wrote 2 records")
    assert summary.count("\n") == 1 and mrlocal("wordcount", "-q", "in", "-").stderr == ""
    log = mrlocal("wordcount", "in", "-", "-v").stderr
    assert log.startswith(f"Counters: {len(counters(log))}\n\tMap-Reduce Framework\n")
    assert counters(log)["Combine input records"] == 3
    assert counters(log)["Combine output records"] == 2


def test_a_repeat_is_taken_if_it_adds_or_agrees_and_the_last_d_wins():
    write("in", "a b c")
    lists = ["--stopwords", write("one", "a"), "--stopwords", write("two", "b")]
    keys = ["-Dmapreduce.job.reduces=3", "-Dmapreduce.job.reduces=2"]
    mrlocal("wordcount", "-j2", "-j2", "-q", "-q", *lists, *keys, "in", "out")
    assert output() == "c\t1\n" and len(parts()) == 2


def test_options_outrank_d_which_outranks_conf():
    write("in", "a")
    write(
        "site.xml",
        '<configuration><property name="mapred.reduce.tasks" value="2"/></configuration>',
    )
    line = ["-conf", "site.xml"]
    for expected, more in ((2, []), (3, ["-Dmapreduce.job.reduces=3"]), (4, ["-r4"])):
        line = more + line
        mrlocal("wordcount", "--overwrite", "in", "out", *line)
        assert len(parts()) == expected


@pytest.mark.parametrize(
    ("setting", "warning"),
    [
        ("mapreduce.job.reducers=2", "did you mean mapreduce.job.reduces?"),
        ("mapred.reduce.task=2", "did you mean mapred.reduce.tasks?"),
        ("mapred.output.compression.codec=x.GzipCodec", "does nothing without"),
        ("mapreduce.job.reduces=", "is empty"),
        ("mapreduce.job.queuename=default", None),
    ],
)
def test_a_key_that_does_nothing_gets_a_warning_unless_it_is_the_clusters(setting, warning):
    log = mrlocal("wordcount", "-q", "-D", setting, write("in", "a"), "out").stderr
    assert warning in log if warning else log == ""
    assert parts() == {"part-r-00000": b"a\t1\n"}


@pytest.mark.parametrize("content", [None, "<configuration><property>", "<html/>"])
def test_a_missing_or_malformed_conf_file_is_an_error(content):
    if content:
        write("site.xml", content)
    assert "'site.xml'" in mrlocal("wordcount", "-conf", "site.xml", "-", "out", status=1).stderr


def test_a_slow_job_shows_a_bar_on_a_terminal_alone():
    screen, terminal = pty.openpty()
    job = subprocess.Popen(
        [MRLOCAL, "wordcount", "-", "out"], stdin=subprocess.PIPE, stderr=terminal
    )
    job.stdin.write(b"a " * 1000)
    job.stdin.flush()
    shown = b""
    while b"B/s" not in shown:
        shown += os.read(screen, 1000)
    job.communicate()
    assert shown.startswith(b"map ") and output() == "a\t1000\n"
    assert bash("(sleep 0.7; echo a) | mrlocal wordcount - -").stderr.startswith("mrlocal: read")


def test_the_bar_is_not_full_while_a_script_is_still_working():
    screen, terminal = pty.openpty()
    scripts = ["-mapper", "cat", "-reducer", "sh -c 'cat; sleep 1'"]
    job = [MRLOCAL, "streaming", "-input", write("in", "a\n"), "-output", "out", *scripts]
    subprocess.run(job, stderr=terminal, check=True)
    shown = os.read(screen, 1 << 16)
    assert b"99%" in shown and b"100%" not in shown


def test_a_report_has_the_warnings_the_keys_asked_for_and_only_parts_that_exist():
    write("in/_hidden", "a")
    write("in/text", "".join(f"word{i} " * i for i in range(1, 41)))
    mrlocal("wordcount", "--top", 25, "--report", "job.html", "in", "out")
    page = Path("job.html").read_text()
    assert "<p class=warning>" in page and "_hidden" in page
    assert page.count("<td>word") == 25 and page.count("<h3>Parts") == 1
    assert "<b>40</b>distinct keys" in page and "<b>1</b>records read" in page
    assert len(page.split('points="')[1].split('"')[0].split()) == 2 * 40

    mrlocal("wordcount", "--top", 1, "--report", "job.json", "in", "-")
    report = json.loads(Path("job.json").read_text())
    assert [job["parts"] for job in report["jobs"]] == [[], []]
    assert "_hidden" in report["warnings"][0]


def test_the_json_report_has_the_facts_and_replaces_only_a_report():
    write("in", "a b a")
    for _ in range(2):
        mrlocal("wordcount", "-r", 2, "--overwrite", "--report", "job.json", "in", "out")
    report = json.loads(Path("job.json").read_text())
    (job,) = report["jobs"]
    assert job["counters"]["map_output_records"] == 3 and report["peak_memory_bytes"] > 0
    assert list(job["phase_seconds"]) == ["start", "map", "shuffle", "reduce", "commit"]
    assert {part["name"]: part["bytes"] for part in job["parts"]} == {
        n: len(p) for n, p in parts().items()
    }

    write("data.json", '{"mine": 1}')
    mrlocal("wordcount", "--report", "data.json", "in", "other", status=1)
    assert Path("data.json").read_text() == '{"mine": 1}' and "other" not in listing()


def test_keys_and_file_names_stay_text_in_the_html_report():
    class Page(HTMLParser):
        tags, text = set(), []

        def handle_starttag(self, tag, _):
            self.tags.add(tag)

        def handle_data(self, data):
            self.text.append(data.strip())

    write("<img>", "<script>&amp; <script>&amp; 中文")
    mrlocal("wordcount", "-r", 2, "--report", "job.html", "<img>", "out")
    page = Page()
    page.feed(Path("job.html").read_text())
    assert not page.tags & {"script", "img", "link"}
    assert {"<script>&amp;", "中文", "worker 0", "part-r-00001"} <= set(page.text)
    mrlocal("wordcount", "-r", 2, "<img>", "plain")
    assert parts() == parts("plain")
