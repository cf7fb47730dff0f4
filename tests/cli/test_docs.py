import re
import shutil

import pytest
from programs import ROOT, bash

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```sh" in page.read_text()], ids=lambda page: page.name
)
def test_every_command_on_the_page_works_and_prints_what_it_says(page):
    shutil.copytree(ROOT / "data", "data")
    for script, printed in re.findall(
        r"```sh\n(.*?)```\n(?:\n```\n(.*?)```)?", page.read_text(), re.S
    ):
        done = bash(script.replace("./dev run", "mrlocal").replace("./dev test\n", ""))
        assert not printed or done.stdout.decode() == printed, script


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    for name, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", prose):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]
