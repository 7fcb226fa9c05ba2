"""A conversation at a terminal, or with the lines of a pipe."""

import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib import import_module

from groundplan.core.errors import GroundplanError
from groundplan.core.events import Writing
from groundplan.core.run import Run
from groundplan.core.words import did_you_mean
from groundplan.core.yamltext import as_yaml
from groundplan.interfaces.terminal.live import LiveView
from groundplan.interfaces.terminal.report import print_evidence
from groundplan.interfaces.terminal.text import printable
from groundplan.interfaces.terminal.unsettled import choose_meanings

_COMMANDS = {
    "/new": "Start again: the next question follows nothing.",
    "/evidence": "Print the rows of every step of the last run.",
    "/plan": "Print the last run's plan, as `groundplan run` takes it.",
    "/help": "List these.",
    "/quit": "Leave. So does Ctrl-D. Ctrl-C only cancels a run.",
}
_EXIT_ERROR = 2


class Chat:
    """`finish` prints a run and gives its exit status. `params` are for the first question, and `meanings` for all."""

    def __init__(
        self,
        ask: Callable[..., Run],
        finish: Callable[[Run], int],
        last: Run | None,
        params: dict[str, str],
        meanings: dict[str, str],
    ) -> None:
        self._ask, self._finish, self._last, self._params, self._meanings = ask, finish, last, params, meanings
        self._is_typed = sys.stdin.isatty()

    def hold(self) -> int:
        """The exit status: for a pipe, that of the first line that went wrong."""
        status = 0
        if self._is_typed:
            _say("Ask a question, then follow it up. /help lists the commands.")
        for line in self._lines():
            if line.lower() in ("/quit", "/exit"):
                break
            try:
                outcome = self._obey(line.lower()) if line.startswith("/") else self._answer(line)
            except GroundplanError as error:
                _say(f"Error: {error}")
                outcome = _EXIT_ERROR
            except KeyboardInterrupt:
                if not self._is_typed:  # later lines would follow a question that was never answered
                    raise
                _say("\nCancelled.")
                continue
            status = status or outcome
            sys.stdout.flush()
        return 0 if self._is_typed else status

    def _lines(self) -> Iterator[str]:
        if not self._is_typed:
            lines = (each.decode(sys.stdin.encoding, "surrogateescape") for each in sys.stdin.buffer)
            yield from filter(None, map(str.strip, lines))
            return
        with suppress(ImportError):
            import_module("readline")  # which gives `input` editing and history
        while True:
            try:
                _say("")
                if not sys.stdout.isatty():  # where `input` would write its prompt
                    print("> ", end="", file=sys.stderr, flush=True)
                if line := input("> " * sys.stdout.isatty()).strip():
                    yield line
            except KeyboardInterrupt:
                continue
            except EOFError:
                _say("")
                return

    def _answer(self, question: str) -> int:
        run = self._run(question)
        if self._is_typed and run.unsettled and (chosen := choose_meanings(run.unsettled)):
            self._meanings = self._meanings | chosen
            run = self._run(question)
        self._last = run
        return self._finish(run)

    def _run(self, question: str) -> Run:
        view, follows = LiveView(), self._last and self._last.id
        params, self._params = self._params, {}
        try:
            return self._ask(question, follows=follows, params=params, meanings=self._meanings, on_event=view)
        finally:
            view(Writing(text=""))  # takes a cancelled run's draft off the screen

    def _obey(self, command: str) -> int:
        if command not in _COMMANDS:
            raise GroundplanError(f"There is no command {command}.{did_you_mean(command, _COMMANDS)}")
        if command == "/help":
            _say("\n".join(f"{name:<11}{what}" for name, what in _COMMANDS.items()))
        elif command == "/new":
            self._last = None
            _say("The next question starts a new conversation.")
        elif not (self._last and self._last.plans):
            raise GroundplanError(f"{command} needs a question that was planned. Ask one first.")
        elif command == "/plan":
            print(printable(as_yaml(self._last.plans[-1].model_dump(mode="json", exclude_defaults=True))), end="")
        else:
            print_evidence(self._last)
        return 0


def _say(line: str) -> None:
    print(printable(line), file=sys.stderr)
