"""What the generator needs to know of `classes/synonyms.yaml`."""

from functools import cache

from refer_nodes.classes.synonyms import Entry, entries, entry_of, names_under
from training.rooms.kinds import kinds, kinds_named


@cache
def things() -> list[Entry]:
    return [entry for entry in entries() if not entry.is_room]


@cache
def could_mean(noun: str) -> frozenset[str]:
    """Every label that someone who says `noun` might be content with."""
    meant = names_under(noun)
    wider = own.broader if (own := entry_of(noun)) else ()
    alike = [kinds()[name] for kind in kinds_named(noun) for name in (kind, *kinds()[kind].like)]
    return frozenset({noun, *meant, *wider, *(name for kind in alike for name in (kind.name, *kind.words))})


@cache
def sharing_a_word(noun: str) -> list[Entry]:
    """Those that are easily taken for it: a coffee table for a coffee maker."""
    words = set(noun.split())
    return [one for one in entries() if any(words.intersection(name.split()) for name in (*one.same, *one.broader))]
