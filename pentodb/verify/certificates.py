"""`verify --file` for a certificate: it calls the checker that stands alone."""

import lzma
import os
import time
from contextlib import suppress

from pentodb.errors import InputError
from pentodb.game.value import Value
from pentodb.progress import Progress
from pentodb.rules import Position
from pentodb.verify.check_certificate import Invalid, Proof, read
from pentodb.verify.report import PROOF, Fault, VerifyReport

_XZ = b"\xfd7zXZ\0"
_TITLE = b"pentodb certificate"


def is_certificate(file: str) -> bool:
    """By its content, since an export can be compressed too. A pipe is left unread."""
    if os.path.isfile(file):
        with suppress(OSError), open(file, "rb") as stream:
            if stream.peek().startswith(_XZ):
                with suppress(EOFError, lzma.LZMAError), lzma.open(stream) as text:
                    return text.read(len(_TITLE)) == _TITLE
                return not file.lower().endswith(".xz")
    return False


def verify_certificate(
    file: str, rule_lines: str | None, asked: Position | None, progress: Progress
) -> VerifyReport:
    """If `rule_lines` or a position are given, it refuses a certificate that states others."""
    started, position, value = time.process_time(), None, None
    answers, faults, checked = 0, [], []
    with open(file, "rb") as stream:
        size = os.path.getsize(file)
        try:
            stated, text = read(stream, lambda: progress("Bytes checked", stream.tell(), size))
            position, rules = stated["position"], stated[0].splitlines()[1:6]
            if rule_lines and (others := [r for r in rules if r not in rule_lines.splitlines()]):
                raise InputError(f"{file} is for other rules: {'; '.join(others)}")
            if asked and asked != asked.rules.parse(position):
                raise InputError(f"{file} is for the position {position}, not {asked}")
            proof = Proof(stated, text)
        except Invalid as error:
            faults = [Fault(PROOF, position, str(error))]
        else:
            value, answers = Value(stated["value"]), proof.answers
            checked = [*rules, f"{answers:,} answers meet all {proof.defences:,} defences"]
    return VerifyReport(
        ok=not faults,
        source="certificate",
        level=PROOF,
        position=position,
        value=value,
        digest=None,
        records=answers,
        claims=0,
        resumed=0,
        assumed=0,
        cpu_seconds=time.process_time() - started,
        removed=0,
        faults=tuple(faults),
        checked=tuple(checked),
        not_checked=(),
    )
