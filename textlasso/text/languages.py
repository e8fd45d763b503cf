"""What differs between languages: stop lists, negations, elisions and variant letters."""

from functools import cache
from pathlib import Path
from unicodedata import name as name_of
from unicodedata import normalize

import regex

from textlasso.support.arrow import TOKEN_END

CODES = {
    "ar": "arabic",
    "hy": "armenian",
    "eu": "basque",
    "my": "burmese",
    "ca": "catalan",
    "zh": "chinese",
    "cs": "czech",
    "da": "danish",
    "nl": "dutch",
    "en": "english",
    "eo": "esperanto",
    "et": "estonian",
    "fi": "finnish",
    "fr": "french",
    "de": "german",
    "el": "greek",
    "hi": "hindi",
    "hu": "hungarian",
    "id": "indonesian",
    "ga": "irish",
    "it": "italian",
    "ja": "japanese",
    "km": "khmer",
    "lo": "lao",
    "lt": "lithuanian",
    "ne": "nepali",
    "no": "norwegian",
    "fa": "persian",
    "pl": "polish",
    "pt": "portuguese",
    "ro": "romanian",
    "ru": "russian",
    "sr": "serbian",
    "st": "sesotho",
    "es": "spanish",
    "sv": "swedish",
    "ta": "tamil",
    "th": "thai",
    "tr": "turkish",
    "yi": "yiddish",
}
LANGUAGES = (*CODES.values(), "none")
# Written without spaces between words. Snowball has a stemmer for each of the others.
SEGMENTED = ("burmese", "chinese", "japanese", "khmer", "lao", "thai")
STEMMED = tuple(name for name in CODES.values() if name not in SEGMENTED)

# The entries of each Snowball list that mean no, not, nor, nothing, nobody, never, against or
# without. They carry stance, so they stay in the text, as does every English n't form.
NEGATIONS = {
    "danish": "ikke mod",
    "dutch": "niet niets geen tegen zonder",
    "english": "no nor not cannot against",
    "finnish": "en et ei emme ette eivät",
    "french": "ne pas sans",
    "german": "nicht nichts kein keine keinem keinen keiner keines gegen ohne",
    "hungarian": "ne nem nincs sem semmi ellen szemben nélkül",
    "italian": "non contro",
    "norwegian": "ikke ikkje inkje ingen ingi mot uten",
    "portuguese": "não nem sem",
    "romanian": "nu nici niciodata nimeni nimic împotriva fără",
    "russian": "не нет ни ничего никогда нельзя без",
    "spanish": "no ni nada contra sin",
    "swedish": "inte icke ej ingen mot utan",
}

# Some of the commonest words of languages that have no stop list here. They serve only to tell
# which language a text is in, so those that a neighbour shares must be among them.
COMMON_WORDS = {
    "arabic": "في من على أن إلى عن مع هذا هذه التي الذي ما لا هو هي كان قد لم كل إن",
    "basque": "eta da ez du ere bat dira izan zen baina dute behar hau bere egin edo beste al",
    "catalan": "de la el que en les del un una per amb els és no es al com més però aquest també "
    "ha han hi ho se si ja són va tot molt ens li me te sobre entre ni lo ser era seu",
    "czech": "se na je že to do ve pro ale jako by si jsem jsou za od po ze co tak jak nebo byl "
    "který také už jen ten ne mi tu ti ta nás",
    "esperanto": "la de kaj en al mi estas ne por li ni ke vi sed kun tiu pri ili el da kiel se ĉi",
    "estonian": "ja on ei et ta ka kui see oli mis aga oma ma ole siis või ning kes nii seda me te "
    "olen sa nad olla selle",
    "indonesian": "yang dan di ini itu dengan untuk tidak dari dalam akan pada juga ke ada karena",
    "irish": "an na agus ar go is le ag sé tá sa ach ní bhí sin seo mar ón níl atá do de in faoi "
    "as chun nach leis",
    "lithuanian": "ir kad yra su tai bet kaip iš buvo ar apie nuo tik jis jau per dėl ne už į mes",
    "persian": "در به از که این را با است برای آن یک خود تا بر هم می شود ما من کرد شده",
    "polish": "nie się na że to do jest jak ale po co tak za od przez dla tym są czy tylko być już "
    "ma mi ja te ten ta go tu ze nas",
    "serbian": "je da se na su za od ne sa to što koji ali kao će nije ili bi iz po do sam te mi "
    "ni ja ti ga si smo је да се на су за од не са то што који али као ће није или би из по до",
    "sesotho": "le ho ka ba ya ha ke se re mme ne tse la di wa sa hore bo na ea oa li",
    "turkish": "ve bir bu da de için ile çok daha ama gibi ne en her olarak kadar değil var mi ki "
    "ben sen ya ise",
}
# Those that are not written in the Latin script, by the first word of their letters' Unicode names.
SCRIPTS = {
    "arabic": ("arabic",),
    "armenian": ("armenian",),
    "burmese": ("myanmar",),
    "chinese": ("cjk",),
    "greek": ("greek",),
    "hindi": ("devanagari",),
    "japanese": ("cjk", "hiragana", "katakana"),
    "khmer": ("khmer",),
    "lao": ("lao",),
    "nepali": ("devanagari",),
    "none": (),
    "persian": ("arabic",),
    "russian": ("cyrillic",),
    "serbian": ("cyrillic", "latin"),
    "tamil": ("tamil",),
    "thai": ("thai",),
    "yiddish": ("hebrew",),
}

# U+0092 is the apostrophe of Windows text that was once read as Latin-1.
APOSTROPHES = "'`´‘’‛ʼ′＇\u1fef\u1ffd\x92"

# Marks that do not show, and are put after a pattern. An elision ends its word. A Turkish I must
# be known from i once the text is in lower case, since it stands for ı.
WORD_BREAK, DOTLESS = "\u200b", "\u206f"
HIDDEN_MARKS = {
    "catalan": (rf"(?i)\b[dlmnst][{APOSTROPHES}]", WORD_BREAK),
    "french": (rf"(?i)\b(?:[cdjlmnst]|(?:jus|lors|puis|quoi)?qu)[{APOSTROPHES}]", WORD_BREAK),
    "italian": (f"[{APOSTROPHES}]", WORD_BREAK),
    "turkish": ("I", DOTLESS),
}

# Letters that writers swap freely, mapped to the form that the stemmer and the stop list know.
VARIANT_LETTERS = {
    "persian": str.maketrans("يك", "یک"),
    "romanian": str.maketrans("șț", "şţ"),
    "russian": str.maketrans("ё", "е"),
}

_PLAIN_APOSTROPHES = str.maketrans(dict.fromkeys(APOSTROPHES, "'"))
# Soft hyphens, direction marks, Arabic's stretching stroke, and joiners outside emoji.
_INVISIBLE = regex.compile(r"[\u0640\p{Default_Ignorable_Code_Point}](?<=[\p{L}\p{N}]\P{So}{1,8})")


def spell(written: str) -> str:
    """A word or phrase as it is shown: in lower case, in one Unicode form, with one apostrophe.

    The user's own tokens are shown as they are.
    """
    if written.endswith(TOKEN_END):
        return " ".join(filter(None, written.split(TOKEN_END)))
    if written.isascii():
        return " ".join(written.replace("`", "'").lower().split())
    written = written.replace(f"{DOTLESS}\u0307", "").replace(f"i{DOTLESS}", "ı")
    visible = _INVISIBLE.sub("", written.translate(_PLAIN_APOSTROPHES))
    # Turkish İ lowers to an i with a second dot.
    lowered = normalize("NFKC", visible).lower().replace("i\u0307", "i")
    return " ".join(normalize("NFC", lowered).split())


def script_of(word: str) -> str:
    """That of its first character, as in SCRIPTS."""
    return _script_of_letter(word[:1] or " ")


@cache
def _script_of_letter(letter: str) -> str:
    return name_of(letter, "unknown").replace("-", " ").split()[0].lower()


def script_name(script: str) -> str:
    known_as = {"cjk": "Chinese", "hiragana": "Japanese", "katakana": "Japanese"}
    return known_as.get(script, script.title())


@cache
def function_words(language: str) -> frozenset[str]:
    """Snowball's whole stop list, or nothing where we carry none."""
    if language not in NEGATIONS:
        return frozenset()
    listed = (Path(__file__).parent / "stop_words" / f"{language}.txt").read_text("utf-8")
    return frozenset(listed.casefold().split())


def default_stop_words(language: str) -> frozenset[str]:
    negations = NEGATIONS.get(language, "").split()
    words = function_words(language).difference(negations)
    return frozenset(word for word in words if not word.endswith("n't"))
