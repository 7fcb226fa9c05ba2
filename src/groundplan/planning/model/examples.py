"""The playbooks nearest to a question."""

from collections.abc import Sequence

from groundplan.core.events import Emit
from groundplan.core.plan import Plan
from groundplan.core.protocols import Embedder
from groundplan.planning.playbooks.english import content_stems

_MOST = 2


def nearest(question: str, usable: Sequence[Plan], embedder: Embedder | None, emit: Emit) -> list[Plan]:
    if len(usable) > _MOST and embedder and embedder.load(emit):
        (asked,) = embedder.embed([question])
        return sorted(usable, key=lambda playbook: -float((embedder.embed(playbook.asks) @ asked).max()))[:_MOST]
    words = content_stems(question)
    return sorted(usable, key=lambda playbook: -max(len(words & content_stems(ask)) for ask in playbook.asks))[:_MOST]
