"""The command line's log, on standard error."""

import logging


def _is_printed_by_its_library(record: logging.LogRecord) -> bool:
    """Some have a handler of their own, and pass their records on as well."""
    logger = logging.getLogger(record.name)
    while logger.parent and not any(isinstance(one, logging.StreamHandler) for one in logger.handlers):
        logger = logger.parent
    return logger.parent is not None


def start_log() -> None:
    """No line is written twice, though a batch's scenes may share a fault, and two networks a model."""
    said: set[str] = set()

    def is_news(record: logging.LogRecord) -> bool:
        is_new = record.getMessage() not in said
        said.add(record.getMessage())
        return is_new and not _is_printed_by_its_library(record)

    handler = logging.StreamHandler()
    handler.addFilter(is_news)
    logging.basicConfig(format="refer3d: %(message)s", handlers=[handler])
