"""Turning a draw, which is 32 random bits, into a choice. A seed's run depends on every line here."""

DRAWS = 2**32


def lowest_bit(bits: int) -> int:
    return (bits & -bits).bit_length() - 1


def count_bits(bits: int) -> int:
    return int(bits).bit_count()


def remainder(draw: int, count: int) -> int:
    return draw % count


def any_of(bits: int, width: int, draw: int) -> int:
    """One of the set bits, each as likely as the others. Counting avoids branches that can't be predicted."""
    wanted = remainder(draw, count_bits(bits))
    chosen = seen = 0
    for action in range(width):
        seen += (bits >> action) & 1
        chosen += seen <= wanted
    return chosen
