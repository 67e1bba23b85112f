import random
from functools import cache
from itertools import combinations, product

import pytest

from spacy_esl.decode.transitions import SYSTEMS, Derivation, Move, Slot
from spacy_esl.errors import EslError

from ..paths import DATA

BOSQUE = DATA / "ud-pt-bosque/train.conllu"
each_system = pytest.mark.parametrize("name", SYSTEMS)


def ancestors(heads, word):
    path = []
    while word and len(path) <= len(heads):
        word = heads[word - 1]
        path.append(word)
    return path


def is_tree(heads):
    words = range(1, len(heads) + 1)
    return heads.count(0) == 1 and all(ancestors(heads, word)[-1] == 0 for word in words)


def crossings(heads, with_root=False):
    spans = sorted(sorted(arc) for arc in enumerate(heads, 1) if with_root or arc[1])
    return [((a, b), (c, d)) for (a, b), (c, d) in combinations(spans, 2) if a < c < b < d]


def is_projective(heads):
    return not crossings(heads, with_root=True)


def is_two_planar(heads):
    """Whether the crossings have no odd cycle, which would put an arc on both planes."""
    same = {}
    for one, other in crossings(heads):
        for plane in (0, 1):
            ends = (one, plane), (other, 1 - plane)
            group = set(ends).union(*(same.get(end, ()) for end in ends))
            same.update(dict.fromkeys(group, group))
    return not any((arc, 1 - plane) in group for (arc, plane), group in same.items())


CLASSES = {
    "arc-eager": is_projective,
    "arc-standard": is_projective,
    "covington-projective": is_projective,
    "covington-nonprojective": is_tree,
    "stack-projective": is_projective,
    "stack-eager": is_tree,
    "stack-lazy": is_tree,
    "planar": lambda heads: not crossings(heads),
    "two-planar": is_two_planar,
}


@cache
def all_trees(n_words):
    candidates = product(range(n_words + 1), repeat=n_words)
    return [list(heads) for heads in candidates if is_tree(heads)]


def random_tree(rng, n_words):
    order = rng.sample(range(1, n_words + 1), n_words)
    heads = [0] * n_words
    for n_placed, word in enumerate(order[1:], 1):
        heads[word - 1] = rng.choice(order[:n_placed])
    return heads


def follow_oracle(name, heads, pick=min):
    parse = Derivation(SYSTEMS[name], heads)
    return parse, parse.run(lambda parse: pick(parse.correct_moves()))


def n_correct(parse):
    return sum(head == gold for head, gold in zip(parse.heads, parse.target, strict=True))


@each_system
def test_oracle_rebuilds_its_class_and_lifts_other_trees_into_it(name):
    rng = random.Random(0)
    trees = [heads for n_words in range(1, 7) for heads in all_trees(n_words)]
    trees += [random_tree(rng, rng.randint(7, 40)) for _ in range(60)]
    for heads in trees:
        parse, _ = follow_oracle(name, heads, rng.choice)
        built = parse.heads
        assert built == parse.target
        assert (built == heads) == CLASSES[name](heads)
        if built != heads:
            assert CLASSES[name](built)
            assert all(head in ancestors(heads, word) for word, head in enumerate(built, 1))
            assert follow_oracle(name, built)[0].heads == built


@each_system
def test_any_valid_moves_give_a_tree_and_keep_the_state_right(name):
    rng = random.Random(1)
    for _ in range(300):
        n_words = rng.randint(1, 20)
        parse = Derivation(SYSTEMS[name], random_tree(rng, n_words))
        taste = [rng.random() ** 2 for _ in Move]
        while not parse.is_final:
            valid, focus = parse.valid_moves(), parse.focus()
            assert all(SYSTEMS[name].moves >> move & 1 for move in valid)
            assert all(0 <= word <= n_words for word in focus.values())
            (move,) = rng.choices(valid, [taste[move] for move in valid])
            child = parse.apply(move)
            pair = focus[Slot.LEFT_WORD], focus[Slot.RIGHT_WORD]
            arc = (child, parse.heads[child - 1]) if child else None
            assert arc == {Move.LEFT: pair, Move.RIGHT: pair[::-1]}.get(move)
        heads = parse.heads
        assert is_tree(heads)
        assert CLASSES[name] is not is_projective or is_projective(heads)
        for word in range(1, n_words + 1):
            left = [child for child in range(1, word) if heads[child - 1] == word]
            right = [child for child in range(n_words, word, -1) if heads[child - 1] == word]
            sides = tuple(([*side, 0, 0][:2], len(side)) for side in (left, right))
            assert parse.children(word) == sides


@each_system
def test_no_preference_among_moves_makes_a_long_parse_quadratic(name):
    rng = random.Random(2)
    n_words = 500
    for _ in range(4):
        liking = [Move.SWAP, Move.SWITCH, Move.NO_ARC, *rng.sample(list(Move), len(Move))]
        parse = Derivation(SYSTEMS[name], range(n_words))
        moves = parse.run(lambda parse, key=liking.index: min(parse.valid_moves(), key=key))
        assert len(moves) <= 66 * n_words
        assert parse.heads.count(0) == 1


@each_system
def test_oracle_finishes_trees_that_need_too_many_detours(name):
    for heads in random_tree(random.Random(3), 200), [0] + [1] * 199:
        parse, _ = follow_oracle(name, heads)
        assert is_tree(parse.heads)


def best_moves(parse, should_stop):
    """The most gold heads that any moves reach, and the first moves that reach them."""
    totals = {}
    for move in parse.valid_moves():
        successor = parse.copy()
        successor.apply(move)
        stops = successor.is_final or should_stop(successor)
        totals[move] = n_correct(successor) if stops else best_moves(successor, should_stop)[0]
    best = max(totals.values())
    return best, [move for move, total in totals.items() if total == best]


def test_dynamic_oracle_gives_exactly_the_best_moves_from_any_state():
    """The horizon is the end of the input and, once that has passed, the end of the parse."""
    assert [name for name in SYSTEMS if SYSTEMS[name].has_dynamic_oracle] == ["arc-eager"]
    rng = random.Random(4)
    n_joining = 0
    for _ in range(300):
        parse = Derivation(SYSTEMS["arc-eager"], random_tree(rng, rng.randint(2, 6)))
        while not parse.is_final:
            joining = parse.is_joining
            n_joining += joining
            _, best = best_moves(parse, lambda later, now=joining: later.is_joining != now)
            assert parse.correct_moves() == best
            parse.apply(rng.choice(parse.valid_moves()))
    assert n_joining > 100


@pytest.mark.parametrize(
    ("name", "moves", "words"),
    [
        ("arc-eager", "SHIFT SHIFT RIGHT", [3, 4, 2, 1, 5, 6, 7, 0, 0]),
        ("arc-standard", "SHIFT SHIFT RIGHT", [1, 2, 0, 0, 4, 5, 6, 0, 0]),
        ("stack-lazy", "SHIFT SHIFT SHIFT SWAP", [1, 3, 0, 0, 2, 4, 5, 2, 4]),
        ("covington-projective", "SHIFT RIGHT RIGHT NO_ARC", [2, 4, 1, 0, 5, 6, 7, 3, 3]),
        ("covington-nonprojective", "SHIFT SHIFT SHIFT NO_ARC LEFT", [1, 4, 0, 0, 5, 6, 7, 2, 3]),
        ("two-planar", "SHIFT SHIFT SHIFT REDUCE SWITCH", [3, 4, 2, 1, 5, 6, 7, 2, 1]),
    ],
)
def test_focus(name, moves, words):
    parse = Derivation(SYSTEMS[name], range(7))
    for move in moves.split():
        parse.apply(Move[move])
    assert parse.focus() == dict(zip(Slot, words, strict=True))


@pytest.mark.parametrize("heads", [[], [0, 0], [2, 1], [0, 3, 2], [0, 3], [0, -1], [0, 2]])
def test_heads_that_are_no_tree_are_refused(heads):
    with pytest.raises(EslError):
        Derivation(SYSTEMS["planar"], heads)


def test_an_invalid_move_is_refused():
    with pytest.raises(EslError, match="not among the valid moves"):
        Derivation(SYSTEMS["arc-eager"], [0, 1]).apply(Move.REDUCE)


@cache
def bosque_trees():
    sentences = BOSQUE.read_text(encoding="utf-8").strip().split("\n\n")
    rows = ([line.split("\t") for line in sentence.split("\n")] for sentence in sentences)
    return [[int(row[6]) for row in sentence if row[0].isdigit()] for sentence in rows]


@pytest.mark.skipif(not BOSQUE.exists(), reason="needs the Bosque treebank")
@each_system
def test_oracle_recall_on_a_treebank(name):
    """Run with -s to see the figures."""
    n_words = n_found = n_moves = 0
    for heads in bosque_trees():
        parse, moves = follow_oracle(name, heads)
        assert parse.heads == parse.target
        n_words += len(heads)
        n_found += sum(head == gold for head, gold in zip(parse.heads, heads, strict=True))
        n_moves += len(moves)
    print(f"{name}: recall {n_found / n_words:.3%}, {n_moves / n_words:.2f} moves a word")
    assert n_found / n_words >= (1 if CLASSES[name] is is_tree else 0.98)
