"""Commands that a message suggests, with the flags that make them work when they are pasted."""

import re
import shlex
from dataclasses import dataclass

from pentodb import PentodbError, Rules

_SUGGESTED = re.compile(r"`pentodb ([^`]*)`")


@dataclass(frozen=True)
class Hints:
    """The options that choose a database and the book; None where the default will do."""

    db: str | None
    rules: Rules | None
    book: bool

    def command(self, *words: str) -> str:
        """In backticks, quoted for a shell."""
        return f"`{shlex.join(['pentodb', *words])}{self._flags()}`"

    def _flags(self) -> str:
        flags = [
            *(() if self.db is None else ("--db", self.db)),
            *(() if self.rules is None else self.rules.flags),
            *(() if self.book else ("--no-book",)),
        ]
        return "".join(f" {shlex.quote(flag)}" for flag in flags)

    def complete_error(self, error: PentodbError) -> None:
        """Adds our flags to each command that the error's message suggests."""

        def completed(found: re.Match[str]) -> str:
            return found[0] if " --db " in found[0] else f"{found[0][:-1]}{self._flags()}`"

        error.args = (_SUGGESTED.sub(completed, str(error)),)
