"""A replay that plays in a notebook's cell."""

import html
from dataclasses import dataclass, field

from kabal.replay.saving import Players, replays_of
from kabal.replay.views.page import page_of


@dataclass(frozen=True)
class InlineReplay:
    heading: str
    page: str = field(repr=False)

    def _repr_html_(self) -> str:
        """In a frame, so that the page's keys and styles and the notebook's stay apart."""
        return (
            f'<iframe title="{html.escape(self.heading)}" sandbox="allow-scripts" '
            f'style="width: 100%; height: 720px; border: 0" srcdoc="{html.escape(self.page)}">'
            "</iframe>"
        )


def show_replay(players: Players, *, deal: int | None = None) -> InlineReplay:
    """The page of `save_replay`, for the last line of a cell or for `display`."""
    replays = replays_of(players, deal)
    return InlineReplay(replays[0].heading, page_of(replays))
