# SPDX-License-Identifier: GPL-2.0-only
"""extract.py FOLDER PAGE...: turn the pages' examples into programs, and list them in FOLDER/list.

A `c` or `cpp` block is compiled, inside a main() if it has none. Of an `sh` or `console` block,
the lines that run rawpmu are kept. A comment on the line before a block can say
`<!-- example: needs FEATURE... -->` or `<!-- example: not run, WHY -->`.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

BLOCK = re.compile(r"^(?: *<!-- example: (?P<note>[^\n]*?) -->\n)?"
                   r" *```(?P<kind>\w*)\n(?P<text>.*?)^ *```$", re.M | re.S)
COMMAND = re.compile(r"(?:\$ )?(?:sudo )?((?:\w+=\S+ )*(?:rawpmu|je?stat)\b.*)", re.S)
INCLUDE = re.compile(r"^#include.*", re.M)

FRAME = """\
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
{includes}
static void work(void) {{ for (int i = 0; i < 1000; i++) __asm__ __volatile__(""); }}
int main(void) {{
{body}
return 0; }}
"""


def compile_program(target: Path, kind: str, text: str, place: str) -> None:
    source = place + text
    if not re.search(r"\bmain\(", text):
        source = FRAME.format(includes="\n".join(INCLUDE.findall(text)),
                              body=place + INCLUDE.sub("", text))
    language = {"c": "c", "cpp": "c++"}[kind]
    subprocess.run([*shlex.split(os.environ[f"BUILD_{kind}"]), "-x", language, "-", "-x", "none",
                    *shlex.split(os.environ["LIBRARIES"]), "-s", "-o", str(target)],
                   input=source, text=True, check=True)


def write_script(target: Path, kind: str, text: str) -> None:
    lines = [line for line in re.split(r"(?<!\\)\n", text) if kind == "sh" or line[:2] == "$ "]
    if commands := [found[1] for line in lines if (found := COMMAND.match(line))]:
        target.write_text("\n".join(["#!/bin/sh -ex", *commands, ""]))
        target.chmod(0o755)


def extract(folder: Path, page: Path) -> list[str]:
    """Return a line for each example to run: its program, and the features that it needs."""
    content, rows = page.read_text(), []
    for block in BLOCK.finditer(content):
        line = content.count("\n", 0, block.start("text")) + 1
        target, text = folder / f"{page.name}:{line}", textwrap.dedent(block["text"])
        note = block["note"] or "needs "
        if not note.startswith(("needs ", "not run, ")):
            sys.exit(f"{page}:{line}: write 'needs FEATURE...' or 'not run, WHY'")
        if block["kind"] in ("c", "cpp"):
            compile_program(target, block["kind"], text, f'#line {line} "{page}"\n')
        elif block["kind"] in ("sh", "console"):
            write_script(target, block["kind"], text)
        if target.exists() and note.startswith("needs "):
            rows.append(f"{target.name} {note.removeprefix('needs ')}\n")
    return rows


def main() -> None:
    folder = Path(sys.argv[1])
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    rows = [row for page in sys.argv[2:] for row in extract(folder, Path(page))]
    (folder / "list").write_text("".join(rows))


if __name__ == "__main__":
    main()
