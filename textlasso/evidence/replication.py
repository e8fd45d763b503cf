"""What `--test` finds: how the model scores on new documents, and which of its words replicate."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from textlasso.evidence.contrasts import Contrast
from textlasso.evidence.differences import Differences, difference_columns
from textlasso.evidence.finding import Cells, Entries, Finding, Mark, Section, ShownColumn
from textlasso.evidence.fitted import FittedWords
from textlasso.evidence.new_scores import NewScore
from textlasso.evidence.table import Row, Table, objects
from textlasso.evidence.tails import q_values
from textlasso.support.arrays import Bools, Floats
from textlasso.support.english import counted, listing
from textlasso.support.formatting import percent

REPLICATED, REVERSED, UNSURE, UNTESTED = "replicated", "reversed", "unsure", "untested"
MOST_CLASSES_ACROSS = 6
_NAMES = {
    "auc": "AUC",
    "accuracy": "accuracy",
    "macro_f1": "macro F1",
    "deviance": "deviance",
    "r2": "R-squared",
    "rmse": "RMSE",
}


@dataclass(frozen=True, eq=False)
class WordTests:
    """The established words, compared again. The arrays are terms x linear predictors."""

    estimate: Floats
    replicated: Bools
    table: Table  # a row for each established word
    documents: int


def compare_again(
    fitted: FittedWords, differences: Differences, again: Contrast, documents: int
) -> WordTests:
    """The words were chosen without these documents, so only their own number is paid for."""
    chosen = differences.established[fitted.selected]
    cells = fitted.selected[0][chosen], fitted.selected[1][chosen]
    q, agreement = q_values(again.p[cells]), np.sign(again.estimate * fitted.coef)[cells]
    is_clear = q <= differences.fdr
    verdicts = np.select(
        [np.isnan(agreement), is_clear & (agreement > 0), is_clear & (agreement < 0)],
        [UNTESTED, REPLICATED, REVERSED],
        UNSURE,
    )
    replicated = np.zeros_like(differences.established)
    replicated[cells] = verdicts == REPLICATED
    table = fitted.named(cells, fitted.coef[cells]).assign(
        training_difference=differences.contrast.estimate[cells],
        **difference_columns(again, cells),
        p=again.p[cells],
        q=q,
        replicated=replicated[cells],
        verdict=verdicts,
    )
    return WordTests(again.estimate, replicated, table, documents)


@dataclass(frozen=True, eq=False)
class Replication(Finding):
    source: str
    sha256: str
    score: NewScore
    words: WordTests
    differences: Differences  # in the fitted data
    group_column: str | None
    on_input: tuple[str, ...]

    def columns(self, cells: Cells) -> dict[str, Any]:
        return {
            "test_difference": self.words.estimate[cells],
            "replicated": self.words.replicated[cells],
        }

    def shown(self, rows: Sequence[Row]) -> list[ShownColumn]:
        show = self.differences.measure.format([row["difference"] for row in rows])
        return [replace(ShownColumn.of("test_difference", show), heading="in test")]

    def marks(self) -> list[Mark]:
        meaning = f"an established word that {self._rule}"
        return [Mark("r", "replicated", meaning, lambda row: row["replicated"])]

    def key(self, rows: Sequence[Row]) -> Entries:
        return [("in test", f"the same difference in {self.source}")]

    def lede(self, terms: Table) -> list[str]:
        return [f"In {self.source}, {self._tally}."] if len(self.words.table) else []

    def facts(self) -> Entries:
        score = self.score
        skipped = "; ".join(f"{reason}: {rows:,}" for reason, rows in score.skipped.items())
        groups = f" in {counted(score.groups, 'group')}" if score.groups else ""
        read = f"{counted(score.documents, 'document')}{groups} from {self.source}"
        lines = [("Test", read + f" (skipped, {skipped})" * bool(skipped))]
        return lines + [(f"Test {_NAMES[name]}", self._in_full(name)) for name in self._scores]

    def notes(self) -> list[str]:
        return list(self.on_input)

    def methods(self) -> list[str]:
        scores = listing(f"{_NAMES[name]} {self._with_interval(name)}" for name in self._scores)
        blocks = "copies" if self.score.groups is None else "groups and copies"
        sentences = [
            f"We applied the fitted model to {counted(self.score.documents, 'document')} from "
            f"{self.source} (SHA-256 {self.sha256}), read with the same options: {scores}.",
            f"Those intervals come from a jackknife that keeps {blocks} together.",
            *self._overlap,
        ]
        if tested := len(self.words.table):
            sentences.append(
                f"We estimated the differences again on {self.words.documents:,} of them, without "
                f"copies of fitted texts. An established word replicates if it {self._rule} "
                f"(two-sided, adjusted over {counted(tested, 'test')}); {self._tally}."
            )
        return sentences

    def tables(self) -> dict[str, Table]:
        tables = {"replication": self.words.table}
        if (confusion := self.score.confusion) is not None:
            counts = {
                f"predicted_{name}": np.array([row[name] for row in confusion.values()])
                for name in confusion
            }
            tables["confusion"] = Table({"actual": objects(confusion)} | counts)
        return tables

    def sections(self) -> list[Section]:
        name = self._scores[0]
        sentences = [
            f"On {counted(self.score.documents, 'document')} from {self.source}, the "
            f"{_NAMES[name]} is {self._with_interval(name)}.",
            *self._overlap,
            *self._on_words,
        ]
        headings, rows = _confusion_table(self.score.confusion or {})
        return [Section("test", "Does it hold on new data?", " ".join(sentences), headings, rows)]

    def to_dict(self) -> dict[str, Any]:
        score = {name: value for name, value in asdict(self.score).items() if value is not None}
        return {"test": {"source": self.source} | score}

    @property
    def _scores(self) -> tuple[str, ...]:
        has_classes = self.score.confusion is not None
        return ("auc", "accuracy", "macro_f1", "deviance") if has_classes else ("r2", "rmse")

    def _with_interval(self, name: str) -> str:
        value, interval = getattr(self.score, name), self.score.intervals.get(name, ())
        ends = " to ".join(map(_number, interval))
        return _number(value) + f" (95% interval {ends})" * bool(ends)

    def _in_full(self, name: str) -> str:
        beside = {
            "baseline": "baseline",
            "controls": "controls alone",
            "unlogged": "on the outcome's own scale",
        }
        others = (
            f"{wording} {_number(value)}"
            for prefix, wording in beside.items()
            if (value := getattr(self.score, f"{prefix}_{name}", None)) is not None
        )
        return ", ".join([self._with_interval(name), *others])

    @property
    def _overlap(self) -> list[str]:
        score, name = self.score, self._scores[0]
        kinds = {
            "copies of fitted texts": score.copies_of_training,
            f"from a “{self.group_column}” that was also fitted": score.shared_groups,
        }
        if not (seen := [f"{kind}: {count:,}" for kind, count in kinds.items() if count]):
            return []
        rest = "No document is wholly new."
        if score.unseen is not None:
            rest = f"That leaves {counted(int(score.unseen['documents']), 'new document')}"
            value = score.unseen[name]
            rest += "." if np.isnan(value) else f", whose {_NAMES[name]} is {_number(value)}."
        return [f"Test documents that are not new flatter the scores ({'; '.join(seen)}). {rest}"]

    @property
    def _rule(self) -> str:
        return f"differs the same way in the test, with q at most {self.differences.fdr:g}"

    @property
    def _tally(self) -> str:
        table = self.words.table
        count = table.count_terms(having="replicated")
        established = counted(table.count_terms(), "established word")
        return f"{count:,} of {established} replicate{'s' * (count == 1)}"

    @property
    def _on_words(self) -> list[str]:
        table = self.words.table
        if not table:
            return ["No word was established, so there is none to replicate."]
        if (table["verdict"] == UNTESTED).all():
            return ["The test holds too few new documents or groups to compare the words again."]
        others = table.take(~np.isin(table["term"], table["term"][table["replicated"]]))
        verdicts = others["verdict"]
        leans = others["difference"] * others["training_difference"] > 0
        kinds = {
            "unsure, but leaning the same way": (verdicts == UNSURE) & leans,
            "unsure, and not leaning that way": (verdicts == UNSURE) & ~leans,
            "clearly reversed": verdicts == REVERSED,
            "not testable there": verdicts == UNTESTED,
        }
        words = {kind: dict.fromkeys(others["word"][chosen]) for kind, chosen in kinds.items()}
        among = ", counting the documents of fitted groups" * bool(self.score.shared_groups)
        return [f"Here {self._tally}{among}."] + [
            f"{kind.capitalize()}: {listing((f'“{word}”' for word in found), len(found), 5)}."
            for kind, found in words.items()
            if len(found)
        ]


def _confusion_table(confusion: dict[str, dict[str, int]]) -> tuple[list[str], list[list[str]]]:
    if len(confusion) <= MOST_CLASSES_ACROSS:
        rows = [[name, *map("{:,}".format, row.values())] for name, row in confusion.items()]
        return ["actual", *(f"predicted {name}" for name in confusion)] * bool(rows), rows
    sizes = {name: sum(row.values()) for name, row in confusion.items()}
    return ["actual", "documents", "predicted rightly"], [
        [name, f"{size:,}", percent(confusion[name][name] / size)]
        for name, size in sorted(sizes.items(), key=lambda each: -each[1])
        if size
    ]


def _number(value: float) -> str:
    return f"{value:.3f}" if abs(value) < 100 and not 0 < abs(value) < 0.01 else f"{value:.3g}"
