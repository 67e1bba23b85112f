"""Keep a component with those that it was trained behind, whichever pipeline it is put in.

`add_pipe(source=...)` moves a component without telling it. But spaCy then links the pipeline's
listeners, and taking part in that shows a component which of ours now come before it.
"""

import warnings
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary, ref

from spacy.language import Language

from .state import ComponentState

# Where each component was made. Kept here, so that it is neither pickled nor kept alive.
_homes: "WeakKeyDictionary[Placed, ref[Language]]" = WeakKeyDictionary()


class Placed:
    """Follows spaCy's `ListenedToComponent` protocol, though it shares no layers."""

    name: str
    model: Any
    listeners = listening_components = ()

    def settle(self, nlp: Language) -> None:
        _homes[self] = ref(nlp)
        self._heard: dict[str, Placed] = {}  # During a linking.
        self._earlier: list[Placed] = []  # As of the last one.
        self._neighbours: dict[str, Placed] = {}  # All that came before it at home, by name.
        self._first_fingerprint: str | None = None  # Before any further training.

    def add_listener(self, listener: object, component_name: str) -> None:
        """There are no layers to listen to."""

    def remove_listener(self, listener: object, component_name: str) -> bool:
        return False

    def find_listeners(self, component: object) -> None:
        """spaCy offers each later component."""
        if isinstance(component, Placed):
            component._heard[self.name] = self

    @property
    def listener_map(self) -> dict[str, Any]:
        return {}

    @listener_map.setter
    def listener_map(self, _: dict[str, Any]) -> None:
        """spaCy resets this once every earlier component has been offered this one."""
        heard, self._heard = self._heard, {}
        self._earlier = list(heard.values())
        if self._is_at_home():
            self._neighbours |= heard
        elif (state := self._loaded) and state.behind and not state.private:
            self._bring_upstream(state)

    def follow_upstream(self, state: ComponentState) -> None:
        """Before further training: read those before it as they are now, trained further too."""
        self._first_fingerprint = self._first_fingerprint or state.fingerprint
        if state.private:
            changed = {each._first_fingerprint: each._loaded for each in self._earlier}
            state.private = [changed.get(each.fingerprint) or each for each in state.private]
        elif upstream := self._upstream(state):
            state.upstream = list(upstream.values())
            state.behind = {each.name: own.fingerprint for each, own in upstream.items()}
            self._neighbours |= {each.name: each for each in upstream}

    @property
    def _loaded(self) -> ComponentState | None:
        return self.model.attrs["state"]

    def _is_at_home(self) -> bool:
        """Whether the linking that has just passed could be that of the pipeline it was made in."""
        home = _homes[self]() if self in _homes else None
        pipeline: list[Any] = home.pipeline if home else []
        ours = [each for _, each in pipeline if isinstance(each, Placed)]
        return self in ours and ours[: ours.index(self)] == self._earlier

    def _upstream(self, state: ComponentState) -> dict["Placed", ComponentState]:
        """All that it was trained behind, or nothing. Further training changes a fingerprint."""
        neighbours = self._neighbours.values()
        by_fingerprint = {each._loaded.fingerprint: each for each in neighbours if each._loaded}
        found = {}
        for name, fingerprint in state.behind.items():
            each = by_fingerprint.get(fingerprint) or self._neighbours.get(name)
            if each is None or each._loaded is None:
                return {}
            found[each] = each._loaded
        return found

    def _bring_upstream(self, state: ComponentState) -> None:
        upstream = self._upstream(state)
        needed = [each.fingerprint for each in upstream.values()] or state.behind.values()
        if {each._loaded.fingerprint for each in self._earlier if each._loaded}.issuperset(needed):
            return
        state.private = [replace(own, private=[], upstream=[]) for own in upstream.values()]
        if not upstream:
            warnings.warn(
                f"{self.name} was trained behind {' and '.join(state.behind)}, which neither this "
                "pipeline nor its source has. It will read whatever annotation the Docs have, "
                "which may be of another kind. Load the source with nothing excluded.",
                stacklevel=5,
            )
