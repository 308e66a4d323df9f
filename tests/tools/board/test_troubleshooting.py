import ast
import re
from pathlib import Path

CHECKOUT = Path(__file__).parents[3]


def test_every_quoted_message_is_in_the_code():
    strings = [
        node.value
        for folder in ("tools", "device")
        for path in (CHECKOUT / folder).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    ]
    page = (CHECKOUT / "docs" / "troubleshooting.md").read_text("utf-8")
    quotes = re.findall(r"^\| (?!Message)(.+?) \|", page, re.MULTILINE)
    parts = [part.strip() for quote in quotes for part in re.split("…|<br>", quote)]
    assert len(parts) > 20
    assert [part for part in parts if not any(part in string for string in strings)] == []
