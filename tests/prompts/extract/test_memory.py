"""Recorded outputs stream: bench/outputs has the full measurement."""

import pytest
from outputs.memory import peak_megabytes, write_outputs


@pytest.mark.parametrize("form", ["text", "json", "sarif", "markdown"])
def test_memory_does_not_grow_with_the_lines(gate, form):
    # Each result holds the path, so keeping 5,000 more of them would take over 15 MB.
    folder = gate.folder.joinpath(*["f" * 250] * 12)
    folder.mkdir(parents=True)
    peaks = []
    for count in (1000, 6000):
        file = write_outputs(folder / f"{count}.jsonl", 10)
        with file.open("a") as lines:
            lines.write('"No."\n' * count)
        peaks.append(peak_megabytes(gate.program, file, form))
    assert peaks[1] - peaks[0] < 7
