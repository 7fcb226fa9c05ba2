"""The program that holds one function: it loads it, and then checks arguments and makes calls."""

import ast
import hashlib
import inspect
import os
import pickle
import signal
import sys
import traceback
from collections.abc import AsyncIterable
from contextlib import suppress
from functools import cached_property, reduce
from importlib import import_module, util
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

from groundplan.core.errors import LimitError, QueryError, RunError, SourceError, Unavailable
from groundplan.core.provenance import digest_of
from groundplan.core.result import Result
from groundplan.core.words import did_you_mean
from groundplan.process import confine
from groundplan.sources.tools.kind import Definition
from groundplan.sources.tools.rows import as_result
from groundplan.sources.tools.signature import Signature

if TYPE_CHECKING:
    import asyncio


class _Held:
    def __init__(self) -> None:
        self.files: dict[str, str | None] = {}
        """Its own module, and those beside it that it uses, each as it was when it was read."""
        self._folders: list[Path] = []
        self._name, self._is_loaded = "", False

    def answer(self, verb: str, *arguments: Any) -> Any:
        try:
            return getattr(self, verb)(*arguments)
        except RunError as error:  # as one of our own classes, which the parent can import
            kind = next(each for each in type(error).__mro__ if each.__module__ == RunError.__module__)
            return kind(f"The tool {self._name} does not answer. {error}" if kind is Unavailable else str(error))
        except MemoryError:
            return LimitError(f"The tool {self._name} needed more memory than limits.memory_mb allows.")
        except BaseException as error:  # also sys.exit()
            what = f"{self._line(error)}: {type(error).__name__}: {error}".rstrip(". :")
            if self._is_loaded:
                return QueryError(f"The tool {self._name} failed{what}.")
            return SourceError(f"The tool {self._name} cannot be loaded{what}.")
        finally:
            self._note_files()

    def load(self, name: str, place: str, base: Path, is_plugin: bool) -> Definition:
        self._name, (where, _, attribute) = name, place.rpartition(":")
        os.chdir(base)
        module = self._from_file(where, base) if where.endswith(".py") else self._from_package(where, base, is_plugin)
        if not hasattr(module, first := attribute.partition(".")[0]):
            own = (key for key, each in vars(module).items() if inspect.isfunction(each))
            raise SourceError(f"The tool {name} cannot be loaded: {where} has no {first}.{did_you_mean(first, own)}")
        self._signature = signature = Signature(name, reduce(getattr, attribute.split("."), module))
        self._note_files()
        self._note_imports()
        code, target = digest_of(repr(sorted(map(str, self.files.values())))), f"{Path(where).name}:{attribute}"
        found = Definition(target, signature.parameters(), signature.description, signature.columns(), code)
        self._is_loaded = True
        return found

    def check(self, arguments: dict[str, Any]) -> None:
        self._signature.bound(arguments)

    def call(self, arguments: dict[str, Any], most: int) -> Result:
        returned = self._signature.bound(arguments)()
        if inspect.isawaitable(returned) or isinstance(returned, AsyncIterable):
            returned = self._runner.run(_awaited(returned, most + 1))
        return as_result(self._name, returned, most)

    @cached_property
    def _runner(self) -> "asyncio.Runner":
        """One loop for all calls, since a client that the module keeps is tied to it."""
        import asyncio

        return asyncio.Runner()

    def _from_file(self, where: str, base: Path) -> Any:
        if not (path := (base / Path(where).expanduser()).resolve()).is_file():
            raise SourceError(f"The tool {self._name} cannot be loaded: the file {where} does not exist.")
        self._look_in(path.parent)
        self.files[str(path)] = digest_of_file(str(path))
        name = f"{path.stem}_tool" if path.stem in {*sys.modules, *sys.stdlib_module_names} else path.stem
        spec = util.spec_from_file_location(name, path)
        assert spec is not None
        module = sys.modules[name] = util.module_from_spec(spec)
        # Bytecode would pass for current after an edit in the same second that keeps the file's length.
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
        return module

    def _from_package(self, where: str, base: Path, is_plugin: bool) -> Any:
        if not is_plugin:
            self._look_in(base.resolve())
        if path := (module := import_module(where)).__file__:
            self.files[path] = digest_of_file(path)
        return module

    def _look_in(self, folder: Path) -> None:
        """Last, so that a file called calendar.py does not take the place of the module."""
        self._folders.append(folder)
        self._before = set(sys.modules)
        sys.path.append(str(folder))

    def _note_files(self) -> None:
        for folder in self._folders:
            for name in sys.modules.keys() - self._before:
                path = getattr(sys.modules[name], "__dict__", {}).get("__file__")
                is_beside = isinstance(path, str) and path.startswith(f"{folder}{os.sep}")
                if is_beside and path and "site-packages" not in path and path not in self.files:
                    self.files[path] = digest_of_file(path)
                self._before.add(name)

    def _note_imports(self) -> None:
        """The modules beside it that it will import only when it is called."""
        unread = [Path(path) for path in self.files if path.endswith(".py")]
        while unread:
            path, nodes = unread.pop(), []
            with suppress(SyntaxError, OSError):  # which is for the call that imports it to report
                nodes = list(ast.walk(ast.parse(path.read_bytes())))
            names = [
                each.name for node in nodes if isinstance(node, ast.Import | ast.ImportFrom) for each in node.names
            ]
            names += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.module]
            for folder, name in product({*self._folders, path.parent} if self._folders else (), names):
                top = folder / name.partition(".")[0]
                found = top.rglob("*.py") if (top / "__init__.py").is_file() else [top.with_suffix(".py")]
                for file in (file for file in found if file.is_file() and str(file) not in self.files):
                    self.files[str(file)] = digest_of_file(str(file))
                    unread.append(file)

    def _line(self, error: BaseException) -> str:
        self._note_files()
        own = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in self.files]
        return f" at {Path(own[-1].filename).name}, line {own[-1].lineno}" if own else ""


async def _awaited(returned: Any, most: int) -> Any:
    if not isinstance(returned, AsyncIterable):
        return await returned
    items = []
    async for item in returned:
        items.append(item)
        if len(items) == most:
            break
    return items


def digest_of_file(path: str) -> str | None:
    with suppress(OSError):
        return hashlib.sha256(Path(path).read_bytes()).hexdigest()
    return None


def main(memory_mb: int) -> None:
    confine(memory_mb, _end)
    # What the function prints must not be taken for a reply, nor may it read a request.
    requests, replies, held = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"), _Held()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.dont_write_bytecode = True
    with suppress(EOFError):
        while True:
            replies.write(pickle.dumps((held.answer(*pickle.load(requests)), held.files)))
            replies.flush()
    _end()


def _end() -> None:
    if sys.platform != "win32" and os.getpgrp() == os.getpid():
        os.killpg(0, signal.SIGKILL)
    os._exit(1)


if __name__ == "__main__":
    main(int(sys.argv[1]))
