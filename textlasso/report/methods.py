"""The paragraph for a paper's methods section, written from what the analysis did."""

from __future__ import annotations

from typing import TYPE_CHECKING

from textlasso.report import wording
from textlasso.support.english import counted, listing

if TYPE_CHECKING:
    from textlasso.results.result import Result

_CORRECTED = (
    " (approximate 95% interval {:.3f} to {:.3f}, by the corrected t of Nadeau and Bengio 2003)."
)


def methods_paragraph(result: Result) -> str:
    sentences = [
        *_data(result),
        *result.preparation,
        *_model(result),
        *_penalty(result),
        *_validation(result),
        *(line for finding in result.findings for line in finding.methods()),
        *_provenance(result),
    ]
    return " ".join(filter(None, sentences))


def _quoted(names: tuple[str, ...]) -> str:
    return listing((f"“{name}”" for name in names), len(names))


def _data(result: Result) -> list[str]:
    rows, options = result.rows, result.options
    skipped = rows.read - rows.used
    steps = (f"{number} = “{step}”" for number, step in enumerate(result.scale, 1))
    outcome = ", ".join(steps) or "a number"
    if result.classes:
        sizes = (f"{result.class_sizes[name]:,} “{name}”" for name in result.classes)
        outcome = listing(sizes, len(result.classes))

    def named(values: tuple[str, ...]) -> str:
        return "values that are not named here" if options.is_confidential else _quoted(values)

    return [
        f"We analysed {counted(rows.used, 'document')} from {result.provenance.source}"
        + (f" ({skipped:,} of its {rows.read:,} rows were left out)." if skipped else "."),
        f"Rows were chosen by {named(options.where)}." if options.where else "",
        f"Missing values were coded as {named(options.missing)}." if options.missing else "",
        f"Labels were recoded by {named(options.recode)}." if options.recode else "",
        "Copies and near copies of a text counted once, unless it was very short."
        * (options.copies == "once"),
        f"The outcome was “{result.label}” ({outcome}).",
    ]


def _model(result: Result) -> list[str]:
    options = result.options
    penalty = "a lasso (L1) penalty"
    if options.l1_ratio < 1:
        penalty = f"an elastic-net penalty (L1 share {options.l1_ratio:g})"
    controls = [f"“{control.name}”" for control in result.model.controls.columns]
    if result.model.controls.mean_log_length is not None:
        bend = " (with a change of slope at its mean)" * result.model.controls.length_bends
        controls.append(f"log document length{bend}")
    return [
        f"We fitted a {result.model_family.regression} regression with {penalty} on the "
        "standardised terms.",
        f"We controlled for {listing(controls, len(controls))}, without penalty."
        if controls
        else "",
        f"Documents, and so all shares, were weighted by “{options.weights}”."
        if options.weights
        else "",
        f"A coefficient is the {wording.effect_in_full(result)}.",
    ]


def _penalty(result: Result) -> list[str]:
    curve, group, rule = result.curve, result.group, result.options.lambda_
    folds = f"stratified {curve.folds}-fold cross-validation{wording.repeats(result)}"
    if group:
        folds += f", with each of the {group.count:,} groups of “{group.column}” kept whole"
    size = f"λ = {result.lambda_:.4g}"
    choice = f"The penalty was fixed at {size} and scored by {folds}."
    if isinstance(rule, str):
        how = "the minimum of the held-out loss"
        if rule == "1se":
            how = "the one-standard-error rule, applied to the gain over the model without words,"
        choice = f"The penalty ({size}) was chosen by {how} in {folds}."
    selected = result.selected.count_terms()
    return [
        choice,
        f"The model kept {counted(selected, 'term') if selected else 'no term'}.",
    ]


def _validation(result: Result) -> list[str]:
    score = result.score
    name, value = ("R²", score.r2) if result.classes is None else ("AUC", score.auc)
    sentences = []
    if value is not None and score.method == "cv":
        sentences.append(f"The held-out {name} in those same folds was {value:.3f}.")
    elif value is not None:
        interval = score.intervals.get("r2" if result.classes is None else "auc")
        sentences.append(
            "In nested cross-validation, which learnt the vocabulary and chose the penalty "
            f"within each training set, the {name} was {value:.3f}"
            + (_CORRECTED.format(*interval) if interval else ".")
        )
    return sentences


def _provenance(result: Result) -> list[str]:
    versions = result.provenance.versions
    software = ", ".join(f"{name} {version}" for name, version in versions.items())
    return [
        f"The random seed was {result.options.seed}.",
        f"Software: {software}.",
        f"SHA-256 of the input: {result.provenance.sha256}.",
    ]
