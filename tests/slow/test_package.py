"""The four ways to get mrlocal, each used from outside the checkout."""

import os
import re
import shutil
from pathlib import Path

import pytest
from programs import BUILD, ROOT, bash, run, write

WORDCOUNT = ROOT / "apps/examples/wordcount.cc"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """An install that has been moved."""
    directory = tmp_path_factory.mktemp("install")
    run("cmake", "--install", BUILD, "--prefix", directory / "first")
    return (directory / "first").rename(directory / "moved")


def build(directory, *options):
    run("cmake", "-S", directory, "-B", "build", "-G", "Ninja", *options)
    run("cmake", "--build", "build")


def assert_counts_words(*program):
    assert run(*program, "-", "-", input=b"b a b").stdout == b"a\t1\nb\t2\n"


def test_a_new_project_builds_against_the_install_and_runs(prefix):
    run(prefix / "bin/mrlocal", "new", "my_job")
    run(prefix / "bin/mrlocal", "new", "my_job", status=1)
    build("my_job", f"-DCMAKE_PREFIX_PATH={prefix}")
    assert_counts_words("build/my_job")


def test_pkg_config_has_all_that_a_plain_compile_needs(prefix):
    path = next(prefix.glob("**/pkgconfig"))
    bash(
        f"g++ -std=c++20 -O2 {WORDCOUNT} $(PKG_CONFIG_PATH={path} pkg-config --cflags --libs mrlocal)"
    )
    assert_counts_words("./a.out")


def test_the_guides_programs_build_with_find_package_and_print_what_it_says(prefix):
    pages = ("library.md", "formats.md", "outputs.md", "sequence-files.md", "cookbook.md")
    guide = "".join((ROOT / "docs" / page).read_text() for page in pages)
    programs = re.findall(r"```cpp\n(.*?)```\n(?:\nIt prints:\n\n```\n(.*?)```)?", guide, re.S)
    assert len(programs) >= 4
    project = (
        "cmake_minimum_required(VERSION 3.22)\nproject(guide CXX)\nfind_package(mrlocal REQUIRED)\n"
    )
    for i, (source, _) in enumerate(programs):
        write(f"guide/{i}.cc", source)
        library = "cli" if "argv" in source else "engine"
        project += f"add_executable(p{i} {i}.cc)\ntarget_link_libraries(p{i} mrlocal::{library})\n"
    write("guide/CMakeLists.txt", project)
    build("guide", f"-DCMAKE_PREFIX_PATH={prefix}")
    for i, (_, printed) in enumerate(programs):
        if printed:
            assert run(f"build/p{i}").stdout.decode() == printed
    assert WORDCOUNT.read_text() in (ROOT / "README.md").read_text()


def test_fetchcontent_gives_both_libraries_and_builds_nothing_else():
    for name in ("cmake", "engine"):
        shutil.copytree(ROOT / name, f"upstream/{name}")
    shutil.copy(ROOT / "CMakeLists.txt", "upstream")
    identity = "-c user.name=test -c user.email=test@example.com"
    bash(f"cd upstream; git init -qb main; git add .; git {identity} commit -qm all")
    write(
        "user/CMakeLists.txt",
        f"""cmake_minimum_required(VERSION 3.22)
        project(user CXX)
        include(FetchContent)
        FetchContent_Declare(mrlocal GIT_REPOSITORY file://{os.getcwd()}/upstream GIT_TAG main)
        FetchContent_MakeAvailable(mrlocal)
        add_executable(job {WORDCOUNT})
        target_link_libraries(job mrlocal::cli mrlocal::engine)""",
    )
    build("user", "-DCMAKE_CXX_COMPILER=clang++-19", "-DCMAKE_BUILD_TYPE=None")  # The quickest.
    assert_counts_words("build/job")


def test_the_deb_holds_a_working_install():
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", os.getcwd())
    (package,) = Path().glob("mrlocal_*.deb")
    assert b"libtbb" in run("dpkg-deb", "--field", package, "Depends").stdout
    run("dpkg-deb", "--extract", package, "root")
    assert_counts_words("root/usr/bin/mrlocal", "wordcount")
    assert bash('eval "$(root/usr/bin/mrlocal hadoop-env)"; hadoop version').stdout.startswith(
        b"Hadoop"
    )
    assert Path("root/usr/share/man/man1/mrlocal.1").exists()
    assert list(Path("root/usr").glob("**/mrlocalConfig.cmake"))
