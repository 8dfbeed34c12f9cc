"""Gather the pages of the site in build/manual, which mkdocs.yml names. `make docs` runs this first.

The pages keep their places in the repository, so that the same relative links work on the site and on GitHub.
"""

import re
import shutil
from pathlib import Path

from cyclopts.docs.markdown import generate_markdown_docs

import workings
from workings.cli import app

ROOT = Path(__file__).parent.parent
MANUAL = ROOT / "build" / "manual"


def with_links_to_example_pages(markdown: str) -> str:
    """GitHub shows a script or a folder as a page. On the site, each needs a page of its own."""
    markdown = re.sub(r"(\]\((?:\.\./)*examples/\w+)\.py\)", r"\1.md)", markdown)
    return markdown.replace("](examples)", "](examples/index.md)")


def with_plain_bars_in_code(markdown: str) -> str:
    """In a table, GitHub needs a backslash before a bar even inside code. The site would show that backslash."""
    return re.sub(r"`[^`\n]+`", lambda code: code[0].replace(r"\|", "|"), markdown)


def written_pages() -> dict[str, str]:
    pages = {}
    for path in [ROOT / "README.md", ROOT / "CHANGELOG.md", *(ROOT / "docs").rglob("*.md")]:
        markdown = with_links_to_example_pages(path.read_text("utf-8"))
        pages[path.relative_to(ROOT).as_posix()] = with_plain_bars_in_code(markdown)
    return pages


def example_pages() -> dict[str, str]:
    pages = {}
    index = "# Examples\n\nShort experiments, and [a notebook](tour.ipynb) that tours the families.\n\n"
    for script in sorted((ROOT / "examples").glob("*.py")):
        pages[f"examples/{script.stem}.md"] = f"# `{script.name}`\n\n````python\n{script.read_text('utf-8')}````\n"
        index += f"- [`{script.name}`]({script.stem}.md)\n"
    return pages | {"examples/index.md": index}


def python_reference() -> dict[str, str]:
    """A page for each public name, which mkdocstrings fills from its signature and docstring."""
    pages = {}
    index = "# Python reference\n\nThese are the names that `import workings as wk` gives.\n\n"
    for name in workings.__all__:
        pages[f"python/{name}.md"] = f"---\ntitle: {name}\n---\n\n::: workings.{name}\n"
        index += f"- [`wk.{name}`]({name}.md)\n"
    return pages | {"python/index.md": index}


def command_reference() -> dict[str, str]:
    markdown = generate_markdown_docs(app, generate_toc=False)
    # Help is plain text, in which <unk> is a token and no HTML tag.
    return {"commands.md": re.sub(r"<(/?\w+)>", r"&lt;\1&gt;", markdown)}


def main() -> None:
    if MANUAL.exists():
        shutil.rmtree(MANUAL)
    pages = written_pages() | example_pages() | python_reference() | command_reference()
    for name, markdown in pages.items():
        path = MANUAL / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(markdown, "utf-8")
    shutil.copytree(ROOT / "docs" / "images", MANUAL / "docs" / "images")
    shutil.copy(ROOT / "docs" / "site.css", MANUAL)
    shutil.copy(ROOT / "examples" / "tour.ipynb", MANUAL / "examples")


if __name__ == "__main__":
    main()
