"""Makes copies of images that are small enough for a model. It runs in the sandbox."""

import io
from collections.abc import Iterator
from contextlib import suppress

from PIL import Image


def encoded(image: Image.Image, kind: str) -> bytes:
    content = io.BytesIO()
    image.save(content, kind)
    return content.getvalue()


def copies(name: str, longest_side: int) -> Iterator[tuple[str, bytes]]:
    """Extensions and contents, from the best copy to the smallest."""
    original = Image.open(name).convert("RGBA")
    original.thumbnail((longest_side, longest_side))
    # On white, or the black labels of a transparent chart would vanish.
    image = Image.new("RGB", original.size, "white")
    image.paste(original, mask=original)
    yield "png", encoded(image, "PNG")
    while (side := max(image.size)) > 1:
        # A chart has few colours, and a photograph many.
        if image.getcolors(20_000):
            yield "png", encoded(image.quantize(), "PNG")
        yield "jpg", encoded(image, "JPEG")
        image.thumbnail((side * 3 // 4, side * 3 // 4))


def scale_all(names: list[str], longest_side: int, most_bytes: int) -> None:
    for name in names:
        # An image that cannot be read must not cost the others their copies.
        with suppress(Exception):
            extension, content = next(
                it for it in copies(name, longest_side) if len(it[1]) <= most_bytes
            )
            with open(f"{name}.{extension}", "wb") as copy:
                copy.write(content)
