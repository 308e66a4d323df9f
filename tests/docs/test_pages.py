"""The manual is whole and short, and what points into it still finds its place."""

import ast
import re

import pytest

from boards import CHECKOUT
from umlp_tools.cli import COMMANDS, main

DOCS = CHECKOUT / "docs"
REFERENCE = sorted(DOCS.glob("*.md"))
MANUAL = [CHECKOUT / "README.md", *sorted(DOCS.glob("guides/*.md")), *REFERENCE]
PAGES = [*MANUAL, CHECKOUT / "CHANGELOG.md", *sorted(DOCS.glob("developers/*.md"))]
MOST_WORDS = 17_000


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def links(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        name, _, anchor = link.partition("#")
        yield (page.parent / name).resolve() if name else page, anchor


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(CHECKOUT)))
def test_links_resolve(page):
    for target, anchor in links(page):
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{target.name}#{anchor}"


def test_the_readme_leads_to_every_page():
    assert set(PAGES[1:]) <= {target for target, _ in links(CHECKOUT / "README.md")}


def test_pages_that_code_names_exist():
    folders = "device", "host", "tools", "examples", "tests"
    named = {
        name
        for folder in folders
        for path in (CHECKOUT / folder).rglob("*.py")
        for name in re.findall(r"\bdocs/[\w/-]+\.md", path.read_text("utf-8"))
    }
    assert named
    assert [name for name in named if not (CHECKOUT / name).is_file()] == []


def test_the_reference_has_every_command_and_option_and_no_other():
    text = " ".join(page.read_text("utf-8") for page in REFERENCE)
    assert [name for name in COMMANDS if f"`umlp {name}" not in text] == []
    commands = [main, *(main.get_command(None, name) for name in COMMANDS)]
    options = {
        word
        for command in commands
        for parameter in command.params
        for word in (*parameter.opts, *parameter.secondary_opts)
        if word.startswith("--")
    }
    assert set(re.findall(r"--[a-z][a-z-]*", text)) == options | {"--help"}


def test_every_message_that_troubleshooting_quotes_is_in_the_code():
    strings = [
        node.value
        for folder in ("tools", "device")
        for path in (CHECKOUT / folder).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    ]
    page = (DOCS / "troubleshooting.md").read_text("utf-8")
    quotes = re.findall(r"^\| (?!Message)(.+?) \|", page, re.MULTILINE)
    parts = [part.strip() for quote in quotes for part in re.split("…|<br>", quote)]
    assert len(parts) > 20
    assert [part for part in parts if not any(part in string for string in strings)] == []


def test_the_manual_stays_short():
    assert sum(len(page.read_text("utf-8").split()) for page in MANUAL) <= MOST_WORDS
