"""Aims most of schemathesis's well-formed requests at the tables in TABLES, as a random path is only turned away."""

import itertools
import json
import os
from typing import Any

import schemathesis  # type: ignore[import-not-found]

TABLES = itertools.cycle(json.loads(os.environ["TABLES"]))


def aim(context: Any, case: Any, kwargs: Any) -> None:
    if not isinstance(case.body, dict) or not case.meta or not case.meta.generation.mode.is_positive:
        return
    if table := next(TABLES):
        case.body = case.body | {"source-table-path": table, "target-formats": ["ICEBERG"]}
        case.body |= {"source-format": None, "source-data-path": None}


schemathesis.hook("before_call")(aim)
