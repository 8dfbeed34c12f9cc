"""The treebank of Universal Dependencies that stands for a language, when only the language is named."""

import re

# By ISO 639 code. Each has its text and a training part.
TREEBANKS = {
    "af": "Afrikaans-AfriBooms",
    "ar": "Arabic-PADT",
    "be": "Belarusian-HSE",
    "bg": "Bulgarian-BTB",
    "ca": "Catalan-AnCora",
    "cs": "Czech-CAC",
    "cy": "Welsh-CCG",
    "da": "Danish-DDT",
    "de": "German-GSD",
    "el": "Greek-GDT",
    "en": "English-EWT",
    "es": "Spanish-AnCora",
    "et": "Estonian-EDT",
    "eu": "Basque-BDT",
    "fa": "Persian-PerDT",
    "fi": "Finnish-TDT",
    "fr": "French-GSD",
    "ga": "Irish-IDT",
    "gd": "Scottish_Gaelic-ARCOSG",
    "gl": "Galician-TreeGal",
    "grc": "Ancient_Greek-Perseus",
    "he": "Hebrew-HTB",
    "hi": "Hindi-HDTB",
    "hr": "Croatian-SET",
    "hu": "Hungarian-Szeged",
    "hy": "Armenian-ArmTDP",
    "id": "Indonesian-GSD",
    "is": "Icelandic-Modern",
    "it": "Italian-ISDT",
    "ja": "Japanese-GSD",
    "ko": "Korean-Kaist",
    "la": "Latin-ITTB",
    "lt": "Lithuanian-ALKSNIS",
    "lv": "Latvian-LVTB",
    "mr": "Marathi-UFAL",
    "mt": "Maltese-MUDT",
    "nb": "Norwegian-Bokmaal",
    "nl": "Dutch-Alpino",
    "nn": "Norwegian-Nynorsk",
    "no": "Norwegian-Bokmaal",
    "pl": "Polish-PDB",
    "pt": "Portuguese-Bosque",
    "ro": "Romanian-RRT",
    "ru": "Russian-GSD",
    "sa": "Sanskrit-Vedic",
    "sk": "Slovak-SNK",
    "sl": "Slovenian-SSJ",
    "sr": "Serbian-SET",
    "sv": "Swedish-Talbanken",
    "ta": "Tamil-TTB",
    "te": "Telugu-MTG",
    "tr": "Turkish-IMST",
    "ug": "Uyghur-UDT",
    "uk": "Ukrainian-IU",
    "ur": "Urdu-UDTB",
    "vi": "Vietnamese-VTB",
    "wo": "Wolof-WTB",
    "zh": "Chinese-GSDSimp",
}

# A language's code in a locale (en-US), or in the name of one of spaCy's models (en_core_web_sm).
_QUALIFIED_CODE = re.compile(r"([a-z]{2,3})[-_](?:[a-z]{2}|(?:core|dep)_\w+)")


def treebank_of(name: str) -> str | None:
    """Give the treebank for a language's code or English name, or None if the name is neither.

    Parameters
    ----------
    name
        In any case. It may also be a locale, the name of a spaCy model, or that of the treebank itself.

    Examples
    --------
    >>> treebank_of("pt-BR"), treebank_of("Scottish Gaelic"), treebank_of("it-support")
    ('Portuguese-Bosque', 'Scottish_Gaelic-ARCOSG', None)
    """
    name = name.lower().replace(" ", "_")
    if name.replace("_", "-") in ("zh-tw", "zh-hk", "zh-hant"):  # in Traditional characters
        return "Chinese-GSD"
    if qualified := _QUALIFIED_CODE.fullmatch(name):
        return TREEBANKS.get(qualified[1])
    for code, treebank in TREEBANKS.items():
        language, _, source = treebank.lower().partition("-")
        if name in (code, language, f"{language}-{source}", f"{code}_{source}"):
            return treebank
    return None
