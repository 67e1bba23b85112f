from .._util.arrays import Flags, Floats, Ints

def decode_arcs(
    scores: Floats, is_right: Flags, bounds: Ints, link_loss: float, root_loss: float
) -> Ints: ...
