"""The points that no switch changes."""

PAR_BONUS = (0, 50, 35, 20)
"""By the pass in which the pyramid was cleared; nothing if it never was."""
TICKS_PER_MOVE = 5
"""What a move costs an agent of the time bonus. A person pays one per second."""
