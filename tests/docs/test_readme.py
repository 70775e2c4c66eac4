"""The commands on the README's first screen give what it shows."""

import re
import shutil


def test_the_console_example_is_true(gate):
    shutil.copytree(gate.root / "examples", gate.folder / "examples")
    block = re.search(r"(?s)```console\n(.*?)```", (gate.root / "README.md").read_text())[1]
    examples = block.split("$ snipgate ")[1:]
    assert len(examples) == 2
    for example in examples:
        command, _, shown = example.partition("\n")
        pattern = ".*".join(map(re.escape, shown.split("...\n")))
        output = gate(*command.split()).stdout
        assert re.fullmatch(pattern, output, re.DOTALL), output
