"""What can happen on a transition, one bit each. Plain ints, so that the compiled loop can use them."""

TERMINATED = 1
TRUNCATED = 2
FELL = 4
SLIPPED = 8
BLOWN = 16
BUMPED = 32
TELEPORTED = 64
ENDED = TERMINATED | TRUNCATED
