"""`snipgate explain` has a page for every finding, and finds it by its exact id."""

import re

import pytest

# In these folders, a hyphenated word in quotes is the id of a finding or of a rule.
FOLDERS_OF_IDS = [
    "review/lint",
    "review/audit",
    "prompts/extract",
    "prompts/instruction",
    "api/check",
]
# Definitions in the policy's JSON Schema, and kinds of argument in a starting table.
NOT_IDS = {"rule-of-worth", "rule-of-safety", "read-path", "write-path"}
# The search cannot see ids that are one word, or that the program puts together.
UNSEARCHABLE_IDS = {"leak", "suspect", "policy-looser", "policy-mixed", "policy-stricter"}


def rule_ids(gate):
    return {page.stem for page in gate.root.glob("rules/*/*.md")}


def search(gate, pattern, folders):
    sources = [path for folder in folders for path in (gate.root / folder).rglob("*")]
    texts = [path.read_text() for path in sources if path.suffix in (".cpp", ".h")]
    return {found for text in texts for found in re.findall(pattern, text)}


def test_every_listed_rule_has_its_page(gate):
    rules = [line.split()[0] for line in gate("explain").stdout.splitlines()]
    assert sorted(rules) == sorted(rule_ids(gate))
    for rule in rules:
        assert gate("explain", rule).stdout.startswith(f"# {rule}\n")


def test_every_other_finding_in_the_source_has_its_page(gate):
    quoted = search(gate, r'"([a-z]+(?:-[a-z]+)+)"', FOLDERS_OF_IDS) - NOT_IDS
    assigned = search(gate, r'\.rule = "([a-z-]+)"', ["api", "apps", "prompts", "review"])
    reported = (quoted | assigned | UNSEARCHABLE_IDS) - rule_ids(gate)
    pages = {page.stem: page.read_text() for page in gate.root.glob("api/render/findings/*.md")}
    assert reported == set(pages), "Each finding needs one page in api/render/findings."
    for finding, page in pages.items():
        done = gate("explain", finding)
        assert (done.returncode, done.stdout) == (0, page)
        assert page.startswith(f"# {finding}\n")


@pytest.mark.parametrize("word", ["read-file", "--min-rate", "risky", "no-code.md"])
def test_a_word_that_a_page_only_mentions_is_not_explained(gate, word):
    done = gate("explain", "--", word)
    assert (done.returncode, done.stdout) == (2, "")
    assert f"`{word}`" in done.stderr
