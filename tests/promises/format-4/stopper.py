"""A policy that plays the first legal move, and can be stopped as by Ctrl-C."""

import os

openings = set()


def act(observations, masks):
    openings.update(row[:35].tobytes() for row in observations if row[:35].all())
    if len(openings) > int(os.environ.get("STOP_AFTER", 99)):
        raise KeyboardInterrupt
    return masks.argmax(axis=1)
