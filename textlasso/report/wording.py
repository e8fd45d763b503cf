"""What is said around the words: the finding, the facts of the fit and the key to the columns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from textlasso.evidence.chance import LEVEL
from textlasso.evidence.differences import Differences, Measure
from textlasso.evidence.finding import Entries
from textlasso.evidence.table import Row
from textlasso.options import AS_GIVEN
from textlasso.report.words import DROPPED, SELECTED, Part, marks, side_title
from textlasso.support.english import counted

if TYPE_CHECKING:
    from textlasso.results.result import Result

NO_WORDS = "No word predicts the label"


def headline(result: Result) -> str:
    return f"{claim(result)} {others_selected(result)}".rstrip()


def others_selected(result: Result) -> str:
    established = result.selected.count_terms(having="established")
    more = result.selected.count_terms() - established
    return f"({more:,} more selected)" if more and established and result.chance.passed else ""


def claim(result: Result) -> str:
    terms, chance = result.selected, result.chance
    if not terms:
        if _is_too_narrow(result):
            return "No word differs clearly"
        if chance.p_value <= LEVEL and isinstance(result.options.lambda_, str):
            return "Words differ beyond chance, but predict too little to be selected"
        if chance.p_value <= LEVEL:
            return "Words differ beyond chance, but this penalty selects none"
        return (
            f"{NO_WORDS} beyond {_held_fixed(result)}"
            if chance.passes_without_controls
            else NO_WORDS
        )
    selected = terms.count_terms()
    if not chance.passed:
        return f"{counted(selected, 'word')} selected, but they may be no more than chance"
    established = terms.count_terms(having="established")
    s = "s" * ((established or selected) == 1)
    if result.classes is None:
        does = f"predict{s} “{result.label}”"
    elif len(result.classes) == 2:
        one, other = (side_title(result, side) for side in result.classes)
        does = f"separate{s} “{one}” from “{other}”"
    else:
        does = f"separate{s} the {len(result.classes)} classes of “{result.label}”"
    if not established:
        return f"{counted(selected, 'word')}{' together' * (not s)} {does}, but none is established"
    return f"{counted(established, 'established word')} {does}"


def _is_too_narrow(result: Result) -> bool:
    chance, least_q = result.chance, differences(result).q.min()
    return chance.guards_list and chance.is_narrow and bool(least_q > result.options.fdr)


def _held_fixed(result: Result) -> str:
    return "the controls" if result.model.controls.columns else "length"


def why_empty(result: Result) -> str:
    rule, chance = result.options.lambda_, result.chance
    if not isinstance(rule, str):
        return f"At lambda {rule:g} the penalty removes every word. A smaller lambda may keep some."
    if _is_too_narrow(result):
        return (
            f"Together the words beat chance only narrowly ({chance.p_in_words}), and no single "
            "one does. --lambda min lists the likeliest."
        )
    if chance.p_value <= LEVEL:
        return (
            f"Some words are related to the label ({chance.p_in_words}), but no list of them "
            "clearly predicts held-out documents better than no words."
            + " --lambda min lists the likeliest."
            * (rule == "1se")
        )
    if chance.passes_without_controls:
        return (
            f"Words differ, but no more than {_held_fixed(result)} would make them "
            f"({chance.p_in_words})."
            + " --length off compares them regardless."
            * (not result.model.controls.columns)
        )
    if chance.passed:
        return f"There are too few groups to tell words from chance ({chance.p_in_words})."
    return (
        f"Nothing is beyond chance: among {counted(result.vocabulary, 'term')}, labels unrelated "
        f"to the text would give words as strong as these ({chance.p_in_words})."
    )


def lede(result: Result) -> str:
    """How much the headline is worth."""
    if not result.selected:
        return why_empty(result)
    score = result.score
    reach = f"On held-out documents the words{' and controls' if result.controls else ''} reach an"
    sentences = [
        f"The {penalty_name(result)} chose among {counted(result.vocabulary, 'term')} in "
        f"{counted(result.documents, 'document')}."
    ]
    if score.auc is not None:
        alone = "" if score.controls_auc is None else f", controls alone {score.controls_auc:.2f}"
        sentences.append(f"{reach} AUC of {score.auc:.2f} (chance 0.5{alone}).")
    elif score.r2 is not None:
        alone = "" if score.controls_r2 is None else f" (controls alone {score.controls_r2:.2f})"
        sentences.append(f"{reach} R² of {score.r2:.2f}{alone}.")
    return " ".join(sentences + findings_ledes(result))


def findings_ledes(result: Result) -> list[str]:
    return [line for finding in result.findings for line in finding.lede(result.selected)]


def in_passing(result: Result, part: Part, by_sign: bool = False) -> str:
    """A part of a list as one sentence."""
    named = []
    for row in part.rows:
        news = [mark for mark in marks(result, row) if mark.name not in part.title]
        told = "".join(m.sign for m in news) if by_sign else ", ".join(m.name for m in news)
        named.append(row["word"] + f" ({told})" * bool(told))
    if not named:
        return f"{part.title}: {counted(part.more, 'word')}"
    return f"{part.title}: {', '.join(named)}" + f" and {part.more:,} more" * bool(part.more)


def penalty_name(result: Result) -> str:
    return "lasso" if result.options.l1_ratio == 1 else "elastic net"


def effect(result: Result) -> str:
    """What a coefficient is a change in."""
    if result.classes is None:
        return f"change in “{result.label}”"
    if result.positive is None:
        return "change in the class’s score"
    return f"change in the log-odds of “{result.positive}”"


def effect_in_full(result: Result) -> str:
    step = {
        "presence": "when the word is present",
        "count": "for each use of the word",
        "rate": "for each use per thousand words",
        "tfidf": "for one unit of the word's tf-idf",
        AS_GIVEN: "for one unit of the column",
    }[result.options.term_weighting]
    scores = " (the log-odds of one class against another are the difference of their scores)"
    fixed = "the other words" + " and the controls" * bool(result.controls)
    return f"{effect(result)} {step}, holding {fixed} fixed{scores * result.model_family.per_class}"


def facts(result: Result, brief: bool = False) -> list[tuple[str, str]]:
    """The data, the model and the scores, each as a name and a short text."""
    found = [
        ("Documents", _documents(result)),
        ("Label", _label(result)),
        ("Groups", _groups(result)),
        ("Vocabulary", counted(result.vocabulary, "term")),
        ("Model", _model(result)),
        ("Folds", "" if brief else f"{result.curve.folds}{repeats(result)}"),
        ("Controls", _controls(result)),
        *scores(result)[: 1 if brief else None],
        *(fact for finding in result.findings for fact in finding.facts()),
    ]
    return [(name, text) for name, text in found if text]


def _documents(result: Result) -> str:
    rows = result.rows
    reasons = "; ".join(f"{reason}: {len(found):,}" for reason, found in rows.skipped.items())
    skipped = f"{rows.read - rows.used:,} skipped ({reasons})" if reasons else "none skipped"
    return f"{rows.read:,} read, {rows.used:,} used, {skipped}"


def _label(result: Result) -> str:
    if result.classes is None:
        return f"{result.label} (numeric)"
    sizes = ", ".join(f"{name}: {result.class_sizes[name]:,}" for name in result.classes)
    return f"{result.label} ({sizes})"


def _groups(result: Result) -> str:
    if result.group is None:
        return ""
    return f"{result.group.count:,} by {result.group.column}, each kept whole in every fold"


def _model(result: Result) -> str:
    rule = result.options.lambda_
    chosen = f"{rule} rule" if isinstance(rule, str) else "as given"
    return f"{result.family} {penalty_name(result)}, lambda {result.lambda_:.4g} ({chosen})"


def repeats(result: Result) -> str:
    return f", repeated {result.curve.repeats} times" if result.curve.repeats > 1 else ""


def _controls(result: Result, most: int = 8) -> str:
    shown = [
        name if isinstance(coef, dict) else f"{name} {coef:+.3g}"
        for name, coef in list(result.controls.items())[:most]
    ]
    more = len(result.controls) - len(shown)
    return ", ".join(shown) + (f" and {more:,} more" if more else "")


def scores(result: Result) -> list[tuple[str, str]]:
    """Each held-out score, with its interval and what it has to beat."""
    score = result.score
    loss = "deviance" if result.classes else "MSE"
    lines = []
    for field, name, baseline, controls in (
        ("auc", "AUC", "chance 0.5", score.controls_auc),
        ("r2", "R-squared", "baseline 0", score.controls_r2),
        ("rmse", "RMSE", "", None),
        ("deviance", loss, f"baseline {_number(score.baseline_deviance)}", score.controls_deviance),
        ("gain", "gain", f"{loss} that words remove beyond the controls", None),
    ):
        if (value := getattr(score, field)) is None:
            continue
        beside = [baseline] if baseline else []
        if controls is not None:
            beside.append(f"controls alone {_number(controls)}")
        # A model without words has an R-squared of zero, but for rounding.
        text = _number(round(value, 6) + 0.0 if field == "r2" else value)
        if field in score.intervals:
            text += ", approximate 95% interval {} to {}".format(
                *map(_number, score.intervals[field])
            )
        method = "Nested CV" if score.method == "nested" else "Held-out"
        lines.append((f"{method} {name}", f"{text} ({', '.join(beside)})" if beside else text))
    return lines


def _number(value: float) -> str:
    return f"{value:.3f}" if value == 0 or 0.01 <= abs(value) < 100 else f"{value:.3g}"


def key(
    result: Result, rows: Sequence[Row], name_classes: bool = True, by_sign: bool = False
) -> Entries:
    """What the verdicts, columns and marks of these rows mean."""
    first, *asked = (
        f.key(rows) for f in sorted(result.findings, key=lambda f: f is not differences(result))
    )
    return [
        *first,
        *([] if result.usage.is_means else _share_key(result, name_classes)),
        ("coef", effect_in_full(result)),
        *(entry for entries in asked for entry in entries),
        *mark_key(result, rows, by_sign),
    ]


def mark_key(result: Result, rows: Sequence[Row], by_sign: bool) -> Entries:
    return [
        (mark.sign, f"{mark.name}: {mark.meaning}") if by_sign else (mark.name, mark.meaning)
        for mark in marks(result, *rows)
    ]


def _share_key(result: Result, name_classes: bool) -> Entries:
    weighted = f", weighted by “{result.options.weights}”" if result.options.weights else ""
    if result.classes is None:
        return [("share", f"of the documents that hold the word{weighted}")]
    if len(result.classes) == 2 and name_classes:
        return [("%", f"share of each side’s documents that hold the word{weighted}")]
    return [
        ("this, other", f"share of the class’s documents with the word, and of the rest{weighted}")
    ]


def verdict_key(result: Result) -> Entries:
    """The verdicts short of established."""
    penalty = penalty_name(result)
    entries = [(SELECTED, f"the {penalty} chose it, but its difference does not confirm that")]
    return entries + [
        (DROPPED, f"the {penalty} left it out, but other evidence speaks for it")
    ] * bool(result.asides)


def differences(result: Result) -> Differences:
    found = result.finding(Differences)
    assert found is not None
    return found


def measure(result: Result) -> Measure:
    return differences(result).measure


@dataclass(frozen=True)
class Unit:
    """What the use of a word is measured in."""

    title: str
    within: str  # stands between an amount and the documents that it is of
    difference: str
    step: str  # of the word, for which a numeric label's difference is given
    times: int = 1


_SHARES = Unit("Share of documents", "% of", "percentage points", "with the word", times=100)
_UNITS = {
    "rate": Unit(
        "Uses per 1,000 words",
        " per 1,000 words in",
        "uses per 1,000 words",
        "per use in 1,000 words",
    ),
    AS_GIVEN: Unit("Mean", " on average in", "means", "per unit"),
}


def unit(result: Result) -> Unit:
    return _UNITS.get(result.options.term_weighting, _SHARES)


def difference_axis(result: Result) -> str:
    """What the differences are in, briefly."""
    if result.classes is None:
        return f"Difference in “{result.label}” {unit(result).step}"
    return f"Difference in {unit(result).difference}"
