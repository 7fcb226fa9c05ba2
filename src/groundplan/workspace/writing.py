"""Writes a file whole or not at all."""

import os
import shutil
from pathlib import Path


def replace_file(path: Path, content: bytes) -> None:
    """A link stays a link, and a file keeps its permissions."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".draft-{os.urandom(6).hex()}")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
