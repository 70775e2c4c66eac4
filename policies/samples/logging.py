"""Objects that ordinary calls return, for the audit."""

import logging
from collections.abc import Iterator


def samples() -> Iterator[object]:
    logger = logging.getLogger("sample")
    yield from [logger, logging.LoggerAdapter(logger), logging.makeLogRecord({})]
