"""`kabal play`."""

from pathlib import Path
from typing import Annotated

import typer

from kabal.cli import flags
from kabal.cli.console import err
from kabal.cli.parsing import chosen_rules
from kabal.core.errors import InputError
from kabal.games.record import read_record
from kabal.play.hints import Adviser
from kabal.play.session import Session, new_session
from kabal.play.terminal import play_and_save
from kabal.replay.saving import is_record
from kabal.replay.sources import PlayOptions


def play(
    game: Annotated[
        str,
        typer.Argument(
            metavar="GAME", help="A name from `kabal games`, or a record to go on with."
        ),
    ],
    deals: Annotated[str | None, flags.deals("One deal: a number, a file or cards.", "any")] = None,
    hint: Annotated[
        str | None,
        typer.Option(metavar="AGENT", help="Who answers `h`: any agent.", show_default="ppo"),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE.json", help="Where to save the record.", show_default="GAME-DEAL.json"
        ),
    ] = None,
    network: flags.Network = None,
    rule: flags.Rule = None,
    seed: flags.Seed = 0,
) -> None:
    """Play a game yourself. It is saved when you leave, for `kabal watch`."""
    if not is_record(game):
        session = new_session(chosen_rules(game, rule), deals or None, seed)
    elif rule or deals:
        raise InputError("a record has its own rules and deal; leave out --rule and --deals")
    else:
        session = Session.of(read_record(Path(game)))
    adviser = Adviser(PlayOptions(seed, network), hint or Adviser.usual)
    if hint:  # so that a bad one is refused before the game
        adviser.load(hint, session.game.rules)
    path = play_and_save(session, adviser, out)
    err.print(f"\nSaved. See it again with: kabal watch {path}")
