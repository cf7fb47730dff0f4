"""The inputs: generated, or made from Debian's packages."""

from dataclasses import dataclass
from pathlib import Path

from .workspace import BIN, cached, shell

MB = 1_000_000
GENERATED_MB = {"zipf": 1000, "urls": 1000, "unique": 260, "records": 1000, "access": 1000}
OTHER_MB = 240
# The commands that print the text of some of Debian's packages.
INSTALLED = {
    "dictionary": "zcat /usr/share/dictd/gcide.dict.dz",
    "wordnet": "cat /usr/share/wordnet/data.*",
    "fortunes-zh": "cat /usr/share/games/fortunes/{chinese,tang300,song100}",
}


def linux_tree() -> Path:
    script = 'mkdir "$1"; tar -xf "$(ls /usr/src/linux-source-*.tar.* | head -1)" -C "$1"'
    return cached("linux", lambda path: shell(script + '; find "$1" -type l -delete', path))


def joined(name: str, test: str) -> Path:
    """Those files of the kernel's source that pass a test of find's, end to end."""
    script = f'find "$2" -type f {test} -print0 | LC_ALL=C sort -z | xargs -0 cat >"$1"'
    return cached(name, lambda path: shell(script, path, linux_tree()))


def derived(source: Path, suffix: str, script: str) -> Path:
    """What a filter makes of another corpus."""
    return cached(source.name + suffix, lambda path: shell(f'({script}) <"$2" >"$1"', path, source))


def generated(kind: str, size: int) -> Path:
    script = '"$2" "$3" "$4" >"$1"'
    generator = BIN / "bench_generate"
    return cached(f"{kind}-{size / MB:g}", lambda path: shell(script, path, generator, kind, size))


def repeated(name: str, source: Path, copies: int) -> Path:
    script = 'for _ in $(seq "$3"); do cat "$2"; done >"$1"'
    return cached(f"{name}-{copies}", lambda path: shell(script, path, source, copies))


def bible() -> Path:
    return cached("bible", lambda path: shell('bible -l10000 gen1:1-rev22:21 >"$1"', path))


@dataclass(frozen=True)
class Corpora:
    """The inputs at full size, or at a fraction of it."""

    divisor: int = 1

    def get(self, name: str, times: int = 1) -> Path:
        copies = max(100 * times // self.divisor, 1)
        if name == "prose":
            return repeated(name, bible(), copies)
        if name == "docs-zh":
            return repeated(name, joined(name, "-path '*/translations/zh_CN/*'"), copies)
        if name == "oneword":
            return derived(self.get("equal"), "-oneword", "tr -d ' \\n'")
        if name == "code":
            return self.shortened(joined("code", "-name '*.[ch]'"))
        if name == "docs":
            return self.shortened(joined("docs", "-name '*.rst'"))
        if name == "devicetrees":
            return self.shortened(joined(name, "-name '*.dts*'"))
        if name in INSTALLED:
            script = f'{INSTALLED[name]} | iconv -c -f utf-8 -t utf-8 >"$1"'
            return self.shortened(cached(name, lambda path: shell(script, path)))
        if name == "oneline":
            return derived(self.get("prose"), "-oneline", "tr '\\n' ' '")
        if name == "twowords":
            return cached(name, lambda path: shell('echo two words >"$1"', path))
        return self.sized(name, GENERATED_MB.get(name, OTHER_MB) * MB * times)

    def sized(self, kind: str, full_size: int) -> Path:
        return generated(kind, full_size // self.divisor)

    def shortened(self, corpus: Path) -> Path:
        size = corpus.stat().st_size // self.divisor
        whole_lines = f"head -c {size} | head -n -1"
        return corpus if self.divisor == 1 else derived(corpus, f"-{size}", whole_lines)
