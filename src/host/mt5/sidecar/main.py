"""The sidecar: one JSON line in, one call to the MetaTrader5 package, one JSON line out, until stdin closes."""

import json
import os
import platform
import signal
import struct
import sys
from collections.abc import Callable, Mapping
from typing import BinaryIO

# An embedded Python does not put the script's folder on its path.
sys.path.insert(0, os.path.dirname(os.path.abspath(__file__)))

from convert import Args, Failure


def claim_stdout() -> BinaryIO:
    """Keeps the real stdout for replies. Whatever else prints, from Python or from C, lands on stderr."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    replies.write(b"\n")  # Ends a line that a launcher may have left open.
    return replies


def greeting() -> dict[str, object]:
    """What this Python is, and whether it has the package."""
    package, problem = None, None
    try:
        import MetaTrader5

        package = str(getattr(MetaTrader5, "__version__", "unknown"))
    except Exception as error:
        problem = f"{type(error).__name__}: {error}"
    return {
        "python": platform.python_version(),
        "bits": struct.calcsize("P") * 8,
        "package": package,
        "problem": problem,
        "numpy": getattr(sys.modules.get("numpy"), "__version__", None),
    }


def answer(calls: Mapping[str, Callable[[Args], object]], name: str, args: Args) -> dict[str, object]:
    try:
        return {"value": calls[name](args)}
    except Failure as failure:
        return {"failure": {"kind": failure.kind, "code": failure.code, "text": str(failure)}}
    except Exception as error:
        return {"failure": {"kind": "exception", "code": 0, "text": f"{type(error).__name__}: {error}"}}


def write(replies: BinaryIO, message: Mapping[str, object]) -> None:
    # json escapes all that is not ASCII, so no code page can garble it.
    replies.write(json.dumps(message, separators=(",", ":"), default=str).encode("ascii") + b"\n")
    replies.flush()


def main() -> None:
    # A Ctrl-C is meant for the host, which lets a send in flight end first.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    replies = claim_stdout()
    found = greeting()
    write(replies, {"id": 0, "value": found})
    if found["package"] is None:
        return

    from calls import CALLS

    for line in sys.stdin.buffer:
        message = json.loads(line)
        write(replies, {"id": message["id"], **answer(CALLS, message["call"], message["args"])})


if __name__ == "__main__":
    main()
