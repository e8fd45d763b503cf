"""The one pipeline, from a source of documents to the words that separate its sides."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from textlasso.corpus import Source
from textlasso.evidence.differences import Differences
from textlasso.options import Options
from textlasso.pipeline.assembly import assemble, excerpts_of
from textlasso.pipeline.assessment import assess
from textlasso.pipeline.confidentiality import confidential
from textlasso.pipeline.copies import without_copies
from textlasso.pipeline.fitting import fit_for_report
from textlasso.pipeline.new_sample import read_new_sample
from textlasso.pipeline.sample import input_files, read_sample
from textlasso.pipeline.study import count_words, make_study
from textlasso.pipeline.trial import try_on
from textlasso.pipeline.validation import held_out_score_of
from textlasso.report.folder import check_folder
from textlasso.results.result import Result
from textlasso.support import progress
from textlasso.support.blas import one_blas_thread
from textlasso.text import make_recipe

if TYPE_CHECKING:  # steps that need pandas load when asked for
    from textlasso.pipeline.own_features import OwnFeatures

Names = str | Iterable[str]


def analyze(
    source: Source,
    *,
    # Your own features, in place of the words
    matrix: Any = None,
    terms: Iterable[Any] | None = None,
    # Input
    text: Names | None = Options.text,
    label: str | None = Options.label,
    classes: Names = Options.classes,
    where: Names | Mapping[str, Any] = Options.where,
    missing: Names | float | Iterable[float] = Options.missing,
    order: Names = Options.order,
    recode: Names | Mapping[Any, str] = Options.recode,
    copies: str = Options.copies,
    encoding: str | None = Options.encoding,
    sheet: str | int | None = Options.sheet,
    # Text
    language: str = Options.language,
    stemmer: str = Options.stemmer,
    stop_words: Names | Path | None = Options.stop_words,
    exclude: Names | Path = Options.exclude,
    ngrams: int = Options.ngrams,
    emoji: bool = Options.emoji,
    hashtags: bool = Options.hashtags,
    mentions: bool = Options.mentions,
    quotes: bool = Options.quotes,
    pretokenized: bool = Options.pretokenized,
    min_df: str | float | None = Options.min_df,
    min_docs: int | None = Options.min_docs,
    term_weighting: str = Options.term_weighting,
    # Model
    family: str | None = Options.family,
    transform: str = Options.transform,
    positive: str | int | None = Options.positive,
    group: str | Literal[False] | None = Options.group,
    control: Names = Options.control,
    categorical: Names = Options.categorical,
    length: str | bool = Options.length,
    weights: str | None = Options.weights,
    l1_ratio: float = Options.l1_ratio,
    lambda_: str | float = Options.lambda_,
    folds: int = Options.folds,
    repeats: int | None = Options.repeats,
    seed: int = Options.seed,
    # How sure
    fdr: float = Options.fdr,
    bayes: bool = Options.bayes,
    prior: str = Options.prior,
    validate: bool = Options.validate,
    by: str | None = Options.by,
    test: Source | None = Options.test,
    robustness: bool = Options.robustness,
    # Output
    top: int = Options.top,
    details: bool = Options.details,
    out: str | Path | None = Options.out,
    excerpts: bool | None = Options.excerpts,
    jobs: int | None = Options.jobs,
    scheduler: str | None = Options.scheduler,
) -> Result:
    """Find the words that separate the classes of a corpus, or that move its numeric outcome.

    `source` is a file, several files, a folder, a DataFrame or the name of a bundled corpus.
    The keywords are the options of `textlasso fit`, with `lambda_` for `--lambda`:

        analyze("posts.csv", text="post", label="stance", bayes=True, seed=0)

    `matrix` (dense or sparse) takes the place of the words. It has a row for each row of the
    DataFrame `source`, which then needs no text, and `terms` names its columns.

    A mistake in the data or the options raises `InputError`, which names the mend.
    """
    keywords = dict(locals())
    del keywords["source"], keywords["matrix"], keywords["terms"]
    options = Options.parse(**keywords)
    with one_blas_thread():
        if matrix is None and terms is None:
            return analyze_with(source, options)
        from textlasso.pipeline.own_features import OwnFeatures
        from textlasso.variables.own_matrix import OwnMatrix

        own = OwnFeatures.of(OwnMatrix.of(source, matrix, terms), options)
        return analyze_with(own.matrix.frame, own.options, own)


def analyze_with(source: Source, options: Options, own: "OwnFeatures | None" = None) -> Result:
    recipe, inputs = options.make(make_recipe), input_files(source, options)
    if options.out is not None:
        check_folder(options.out, options, inputs)

    # Read the labels first, so that a mistake in them costs no time.
    sample = read_sample(source, recipe, options)
    if sample.documents.pretokenized:
        recipe = options.make(make_recipe, pretokenized=True)
    new_sample = read_new_sample(options.test, sample, recipe, options)
    options = options.without_posts()

    # Stem and count, or take the user's own features, and let each text count once.
    counts = own.counts(sample, recipe) if own else count_words(sample, recipe, options)
    sample, counts = without_copies(sample, counts)
    study = make_study(sample, counts, recipe, options)
    del counts  # the study may hold a trimmed copy

    # Keep the common terms, fit the lasso, and choose lambda by cross-validation.
    fit, tests = fit_for_report(study, options)

    # Say how well it predicts, and how sure each word is.
    score = held_out_score_of(study, fit, options)
    words, findings = assess(sample, study, fit, tests, options)

    # Ask whether it holds on new data, and under other recipes.
    differences = next(found for found in findings if isinstance(found, Differences))
    if new_sample is not None:
        findings += (try_on(new_sample, sample, study, fit, words, differences),)
    if options.robustness:
        from textlasso.pipeline.recipes import across_recipes

        findings += (across_recipes(sample, study, fit, words, differences),)

    result = assemble(sample, study, fit, words, findings, score, inputs)
    if options.is_confidential:
        result = confidential(result, sample, study, words)
    if own:
        result = own.describe(result)
    elif options.excerpts or (options.out is not None and not options.is_confidential):
        progress.report("Finding excerpts")
        result = replace(result, excerpts=excerpts_of(list(result.spellings), sample, recipe))
    if options.out is not None:
        progress.report("Writing the report")
        result.save(options.out)
    return result
