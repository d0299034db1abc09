import re
from pathlib import Path

GUIDE = Path(__file__).resolve().parents[2] / "migration_guide"
SCRIPTS = GUIDE / "scripts"


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)


def sections(page):
    """A page's second-level headings, each with the text below it."""
    parts = re.split(r"^## (.*)\n", (GUIDE / page).read_text(), flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True))
