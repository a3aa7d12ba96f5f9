"""Records as NumPy's .npz. The arrays of a draft's splits have names that begin `draft/HAND/`."""

import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack

import numpy as np

from pentodb.errors import InputError
from pentodb.exchange.export_text import digest_of
from pentodb.exchange.plain import plies_left
from pentodb.game.arrays.batches import as_batch, reachable_rows
from pentodb.game.arrays.lookups import NO_MOVE
from pentodb.game.value import DRAWN, LOST, WON
from pentodb.records.arrays import NO_LENGTH, Records
from pentodb.rules import Rules


def _columns(rules: Rules, records: Records) -> dict[str, np.ndarray]:
    return {
        "positions": as_batch(records.states, rules),
        "values": records.value.astype(np.int8),
        "moves": records.move.astype(np.int32),
        "plies_left": plies_left(records).astype(np.int8),
    }


def write_npz(
    archive: zipfile.ZipFile, rules: Rules, parts: Iterable[Records], prefix: str
) -> tuple[int, str]:
    """Returns the number of positions, and their digest. It does not hold them in memory."""
    empty = _columns(rules, Records.listed(rules))
    with ExitStack() as stack:
        spools = {name: stack.enter_context(tempfile.TemporaryFile()) for name in empty}

        def kept() -> Iterator[Records]:
            for records in parts:
                for name, column in _columns(rules, records).items():
                    spools[name].write(column.tobytes())
                yield records

        digest, count = digest_of(rules, kept()), spools["values"].tell()
        texts = {"board": rules.board, "rules": rules.description, "digest": digest}
        for name in [*spools, *texts]:
            entry = zipfile.ZipInfo(f"{prefix}{name}.npy")
            with archive.open(entry, "w", force_zip64=True) as member:
                if name in texts:
                    np.save(member, texts[name])
                    continue
                header = np.lib.format.header_data_from_array_1_0(empty[name])
                np.lib.format.write_array_header_1_0(
                    member, header | {"shape": (count, *empty[name].shape[1:])}
                )
                spools[name].seek(0)
                shutil.copyfileobj(spools[name], member)
    return count, digest


def read_npz(file: str) -> Iterator[tuple[Rules, list[Records]]]:
    try:
        with open(file, "rb") as raw, np.lib.npyio.NpzFile(raw) as arrays:
            splits = [name[:-5] for name in arrays if name.endswith("/board")]
            for prefix in ["", *splits]:
                rules = Rules.described(*(str(arrays[prefix + n]) for n in ("board", "rules")))
                names = _columns(rules, Records.listed(rules))
                yield rules, [_records(rules, *(arrays[prefix + name] for name in names))]
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror or error}") from None
    except (InputError, KeyError, ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{file} is damaged, or is no pentodb export: {error.args[0]}") from None


def _records(rules: Rules, batch: np.ndarray, *columns: np.ndarray) -> Records:
    allowed = {
        "values": (LOST, DRAWN, WON),
        "moves": range(NO_MOVE, len(rules.placements)),
        "plies_left": range(NO_LENGTH, rules.longest_game + 1),
    }
    states = reachable_rows(batch, rules)
    for (name, numbers), column in zip(allowed.items(), columns, strict=True):
        if column.shape != (len(states),) or not np.isin(column, numbers).all():
            raise ValueError(f"{name} needs a number from {numbers[0]} to {numbers[-1]} a position")
    values, moves, lengths = columns
    records, exact = Records.of(rules, states, values, moves), lengths != NO_LENGTH
    records.least[exact] = records.most[exact] = lengths[exact]
    return records
