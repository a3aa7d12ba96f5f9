"""Commands that a message suggests, with the flags that make them work when they are pasted."""

import re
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
        import shlex  # here, so that a lookup with an answer does not load it

        flags = [
            *(() if self.db is None else ("--db", self.db)),
            *(() if self.rules is None else self.rules.flags),
            *(() if self.book else ("--no-book",)),
        ]
        return f"`{shlex.join(['pentodb', *words, *flags])}`"

    def complete_error(self, error: PentodbError) -> None:
        """Adds our flags to each command that the error's message suggests."""

        def completed(found: re.Match[str]) -> str:
            words = found[1].split()
            return found[0] if "--db" in words else self.command(*words)

        error.args = (_SUGGESTED.sub(completed, str(error)),)
