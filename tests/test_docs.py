import re

from scripts import reference
from tests.support.programs import REPO


def test_the_generated_pages_are_current():
    stale = [path.name for path, text in reference.pages().items() if path.read_text() != text]
    assert not stale, "run `python -m scripts.reference`"


def test_every_relative_link_leads_to_a_file():
    pages = [REPO / "README.md", *REPO.glob("docs/*.md")]
    links = [(page, target) for page in pages for target in re.findall(r"\]\((?!https?:)([^)#\s]+)", page.read_text())]
    assert links
    assert [(page.name, target) for page, target in links if not (page.parent / target).exists()] == []
