"""Writes records as NumPy's .npz, without holding them in memory."""

import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import BinaryIO

import numpy as np

from pentodb.exchange.export_text import digest_of
from pentodb.game.arrays.batches import as_batch
from pentodb.records.arrays import Records
from pentodb.rules import Rules


def _columns(rules: Rules, records: Records) -> dict[str, np.ndarray]:
    return {
        "positions": as_batch(records.states, rules),
        "values": records.value.astype(np.int8),
        "moves": records.move.astype(np.int32),
        "plies_left": records.length.astype(np.int8),
    }


def write_npz(file: BinaryIO, rules: Rules, parts: Iterable[Records]) -> tuple[int, str]:
    """Returns the number of positions, and their digest."""
    empty = _columns(rules, Records.listed(rules))
    with ExitStack() as stack:
        spools = {name: stack.enter_context(tempfile.TemporaryFile()) for name in empty}

        def kept() -> Iterator[Records]:
            for records in parts:
                for name, column in _columns(rules, records).items():
                    spools[name].write(column.tobytes())
                yield records

        digest, count = digest_of(rules, kept()), spools["values"].tell()
        archive = stack.enter_context(zipfile.ZipFile(file, "w"))
        texts = {"board": rules.board, "rules": rules.description, "digest": digest}
        for name in [*spools, *texts]:
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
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
