"""What the results of all calls share."""

from typing import Any


class Result:
    """A frozen dataclass whose public fields are those of a command's JSON."""

    def to_dict(self) -> dict[str, Any]:
        """The JSON object, in plain types."""
        return {name: _plain(value) for name, value in vars(self).items() if name[0] != "_"}


def _plain(value: Any) -> Any:
    if isinstance(value, str):
        return str(value)
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value.to_dict() if isinstance(value, Result) else value
