"""Keep a component with its upstream models, whichever pipeline it is put in.

`add_pipe(source=...)` moves a component without telling it. But spaCy then links the pipeline's
listeners, which shows a component that takes part which others now come before it.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any
from weakref import ref

from spacy.language import Language

from .pretrained import saved_upstream
from .state import ComponentState, Upstream


@dataclass
class Position:
    """Where a component stands among the others of this package."""

    origin: "ref[Language] | None"  # The pipeline that it was made in. Not kept alive or pickled.
    earlier: list["UpstreamTracker"] = field(default_factory=list)  # As of the last linking.
    linking: list["UpstreamTracker"] = field(default_factory=list)  # So far in the current one.
    # By name, all that have come before it in the pipeline that it was made or trained in.
    candidates: dict[str, "UpstreamTracker"] = field(default_factory=dict)
    first_fingerprint: str | None = None  # Of its own model, before any further training.

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"origin": None}


class UpstreamTracker:
    """Follows spaCy's `ListenedToComponent` protocol, though it shares no layers."""

    name: str
    model: Any
    position: Position
    listeners = listening_components = ()

    def upstream_models(self, state: ComponentState) -> Sequence[ComponentState]:
        """The models whose predictions that one reads: its copies, or else the pipeline's."""
        return state.upstream.private or list(self._find_upstream(state).values())

    def depend_on(self, state: ComponentState, components: Iterable["UpstreamTracker"]) -> None:
        """Record that the model is trained on the predictions of these trained components."""
        named = {each.name: each for each in components}
        self.position.candidates |= named
        state.upstream = Upstream(
            {name: each.model.attrs["state"].fingerprint for name, each in named.items()}
        )

    def follow_upstream(self, state: ComponentState) -> None:
        """Before further training, take the upstream models as they are now."""
        position = self.position
        position.first_fingerprint = position.first_fingerprint or state.fingerprint
        if private := state.upstream.private:
            updated = {each.position.first_fingerprint: each._loaded for each in position.earlier}
            private = [updated.get(each.fingerprint) or each for each in private]
            state.upstream = replace(state.upstream, private=private)
        elif components := self._find_upstream(state):
            self.depend_on(state, components)

    def add_listener(self, listener: object, component_name: str) -> None:
        """There are no layers to listen to."""

    def remove_listener(self, listener: object, component_name: str) -> bool:
        return False

    def find_listeners(self, component: object) -> None:
        """spaCy calls this with each later component."""
        if isinstance(component, UpstreamTracker):
            component.position.linking.append(self)

    @property
    def listener_map(self) -> dict[str, Any]:
        return {}

    @listener_map.setter
    def listener_map(self, _: dict[str, Any]) -> None:
        """spaCy resets this once it has offered this component to every earlier one."""
        position = self.position
        position.earlier, position.linking = list(dict.fromkeys(position.linking)), []
        if not self._was_sourced():
            position.candidates |= {each.name: each for each in position.earlier}
        elif (state := self._loaded) and state.upstream.fingerprints and not state.upstream.private:
            self._copy_upstream(state)

    @property
    def _loaded(self) -> ComponentState | None:
        return self.model.attrs["state"]

    def _was_sourced(self) -> bool:
        """Whether the last linking was that of another pipeline than the one it was made in."""
        nlp = self.position.origin() if self.position.origin else None
        pipeline: list[Any] = nlp.pipeline if nlp else []
        ours = [each for _, each in pipeline if isinstance(each, UpstreamTracker)]
        return self not in ours or ours[: ours.index(self)] != self.position.earlier

    def _find_upstream(self, state: ComponentState) -> dict["UpstreamTracker", ComponentState]:
        """All the upstream components with their models, or none.

        Further training changes a fingerprint, so the name serves where that matches nothing.
        """
        candidates = self.position.candidates
        known = [*self.position.earlier, *candidates.values()]
        by_fingerprint = {each._loaded.fingerprint: each for each in known if each._loaded}
        found = {}
        for name, fingerprint in state.upstream.fingerprints.items():
            component = by_fingerprint.get(fingerprint) or candidates.get(name)
            if component is None or component._loaded is None:
                return {}
            found[component] = component._loaded
        return found

    def _copy_upstream(self, state: ComponentState) -> None:
        """Give the model private copies, unless the new pipeline has all of its upstream."""
        models = list(self._find_upstream(state).values()) or saved_upstream(state, self.name)
        present = {each._loaded.fingerprint for each in self.position.earlier if each._loaded}
        if not present.issuperset(each.fingerprint for each in models):
            private = [each.with_private(()) for each in models]
            state.upstream = replace(state.upstream, private=private)
