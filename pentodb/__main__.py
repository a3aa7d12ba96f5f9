"""The `pentodb` command, and `python -m pentodb`."""

import os
import signal


def _leave(*_: object) -> None:
    os.write(2, b"Interrupted.\n")
    os._exit(130)


def main() -> None:
    # Before and after the command's own work there is nothing to save, so Ctrl-C ends it at once.
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        signal.signal(signal.SIGINT, _leave)
    from pentodb.cli.main import main as command

    command()


if __name__ == "__main__":
    main()
