"""A database's folder and its label, which is read first so that LMDB opens no other files."""

import json
import os
import re
from pathlib import Path

from xxhash import xxh32_hexdigest

from pentodb.errors import CorruptionError, DatabaseError, InputError
from pentodb.files import publishing, replacing
from pentodb.rules import Rules
from pentodb.store.lmdb.encoding import FORMAT

LABEL = "pentodb.json"
DATA = "data.mdb"
LOCK = "lock.mdb"
_LONGEST_NAME = 60


def default_folder(rules: Rules) -> Path:
    name = re.sub(r"\W+", "-", str(rules))
    if len(name) > _LONGEST_NAME:
        name = f"{name[: _LONGEST_NAME - 9]}-{xxh32_hexdigest(name.encode())}"
    return Path("data", name).absolute()


def read_label(folder: Path) -> Rules | None:
    """The rules of the database in `folder`; None if the folder is missing or empty."""
    try:
        names = [name for name in os.listdir(folder) if name[0] != "." and name != "lost+found"]
        if not names:
            return None
        if LABEL not in names:
            raise InputError(
                f"{folder} is not a pentodb database: it holds other files and no {LABEL}"
            )
        text = (folder / LABEL).read_bytes()
    except FileNotFoundError:
        return None
    except NotADirectoryError:
        raise InputError(f"{folder} is not a folder, so it is not a pentodb database") from None
    except OSError as error:
        raise DatabaseError(f"cannot read the database {folder}: {error.strerror}") from None
    return _parse_label(folder, text)


def _parse_label(folder: Path, text: bytes) -> Rules:
    try:
        label = json.loads(text)
        if label["format"] > FORMAT:
            raise InputError(
                f"the database {folder} has format {label['format']}, newer than this pentodb's "
                f"{FORMAT}; upgrade pentodb"
            )
        try:
            return Rules.described(label["board"], label["rules"])
        except InputError as error:
            raise InputError(f"the database {folder} is for other rules: {error}") from None
    except (ValueError, KeyError, TypeError, AttributeError):
        raise CorruptionError(f"the database {folder} is damaged: cannot read {LABEL}") from None


def identity(rules: Rules) -> dict[str, object]:
    """What a label says."""
    return {"format": FORMAT, "board": rules.board, "rules": rules.description}


def write_label(folder: Path, rules: Rules) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with publishing(folder / LABEL) as draft:
        draft.write_text(json.dumps(identity(rules), indent=2) + "\n", encoding="utf-8")


def upgrade_label(folder: Path) -> None:
    """Records of older formats are read as they are, so only the label changes."""
    if (label := json.loads((folder / LABEL).read_bytes()))["format"] < FORMAT:
        with replacing(folder / LABEL) as draft:
            draft.write_text(json.dumps(label | {"format": FORMAT}, indent=2) + "\n", "utf-8")


def check_rules(folder: Path, found: Rules | None, wanted: Rules) -> None:
    if found and found is not wanted:
        raise InputError(f"the database {folder} is for {found.instead_of(wanted)}")
