"""Writing an evaluation's folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kabal.core.files import write_atomically, write_json
from kabal.core.folders import EVALUATION, SavedFolder
from kabal.evaluate.result import Result, Totals
from kabal.evaluate.saved.agents import AgentRows
from kabal.evaluate.saved.reading import CHART, DEALS, GAMES, SUMMARY, saved_rows, saved_totals
from kabal.evaluate.saved.rows import HEADER
from kabal.evaluate.spec import EvaluationSpec
from kabal.games.cards import card_names


class SavedGames(AgentRows):
    """In a folder that the caller has locked."""

    def __init__(self, path: Path, spec: EvaluationSpec, overwrite: bool = False) -> None:
        about = {key: spec.to_json()[key] for key in ("rules", "deal_set", "seed", "reshuffles")}
        names = [GAMES, SUMMARY, CHART, *[DEALS] * spec.deals.listed]
        folder = SavedFolder(path, EVALUATION, about | {"view": spec.view}, names, overwrite)
        super().__init__(folder, GAMES, HEADER, spec.games)
        self.spec = spec

    def read(self, name: str) -> Iterator[bytes]:
        if name in self.kept and self.file(name) == GAMES:
            return saved_rows(self.folder.path, self.spec, name)
        return super().read(name)

    def totals(self, name: str) -> Totals:
        """Of the agent's games so far."""
        path = self.folder.path / self.file(name)
        return saved_totals(path, self.read(name), name, self.spec, self.kept[name])

    @contextmanager
    def opened(self) -> Iterator[None]:
        with super().opened():
            deals, path = self.spec.deals, self.folder.path / DEALS
            if deals.listed and not path.exists():
                lines = (card_names(deal) for cards in deals.in_blocks() for deal in cards)
                with self.folder.writing(DEALS):
                    write_atomically(path, (f"{line}\n".encode() for line in lines))
            yield

    def save_summary(self, result: Result) -> None:
        with self.folder.writing(SUMMARY):
            write_json(self.folder.path / SUMMARY, result.to_json())

    def save_chart(self, result: Result) -> None:
        from kabal.evaluate.saved.chart import save_chart

        if result.agents:
            with self.folder.writing(CHART):
                save_chart(result, self.folder.path / CHART)
