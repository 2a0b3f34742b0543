"""Results as one JSON document."""

import json
from dataclasses import fields, is_dataclass
from datetime import date
from typing import Any


def dumps(result: object) -> str:
    return json.dumps(_plain(result), indent=2, allow_nan=False)


def _plain(value: Any) -> Any:
    if is_dataclass(value):  # a field that is kept out of the repr holds arrays
        return {f.name: _plain(getattr(value, f.name)) for f in fields(value) if f.repr}
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return _plain(value._asdict()) if hasattr(value, "_asdict") else list(map(_plain, value))
    return value.isoformat() if isinstance(value, date) else value
