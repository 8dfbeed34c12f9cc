"""Where a script without spaces must not be cut, as far as its spelling shows. No dictionary is asked."""

import regex

# Lao is spelled on Thai's plan, and Unicode has most of its letters 128 places further on.
_LAO_AS_THAI = {code: code - 0x80 for code in range(0xE81, 0xECE)} | str.maketrans("ົຼຽໜໝ", "ัฺานม")
_THAI_SYLLABLE = regex.compile(
    r"""
    (?(DEFINE)
        (?P<pair>    [กขคตทปพ]ร | [กคปพ]ล | [กขค]ว | ห[งญนมยรลว] | บร(?=ิ) | (?&silent)[ก-ฮ] )
        (?P<silent>  อ(?=ยู่|ย่า|ยาก|ร่อ|นุ|ดีต|ธิ|ภิ) )                 # it opens these, and is no vowel there
        (?P<aw>      (?!(?&silent) | ออ[กน]) อ (?!(?&sign)) )
        (?P<sign>    [ะ-ฺ็-๋ํ] )                                # a vowel or a tone, on a consonant or after it
        (?P<vowel>   (?&sign) | (?&aw) | รร | ว(?=[ก-ฮ](?!(?&sign))) )
        (?P<onset>   (?:(?&pair) | [ก-ฮ]) (?=(?&vowel)) )
        (?P<final>   (?!(?&onset)) [ก-ฮ] )
    )
    (?:
        [เแโ] (?:(?&pair) | [ก-ฮ]) (?: ี[่-๋]?ย | ื[่-๋]?อ | (?&sign)+ | (?&aw) )? (?:(?<![ะา]) (?&final))?
      | [ไใ] (?:(?&pair) | [ก-ฮ]) (?&sign)* (?:(?<=ท) (?=ย) (?&final))?
      | (?:(?&final)(?=(?&onset)))?                           # an unstressed consonant goes with what follows
        (?&onset) (?&sign)* (?: (?<![ะ-ีุู]\p{M}?) (?: อ | ว | รร ) (?!(?&sign)) )?
        (?: (?<=ั\p{M}?) [ก-ฮ] (?!(?&sign)) | (?<![ะำ]) (?&final) )?
      | [ก-ฮ] (?&final)?                                      # with a vowel that is not written
    )
    (?: [ก-ฮ]{1,2}[ิุ]?์ )? [\p{M}ๅๆฯ]*                        # silent letters, and the sign for a repeat
    """,
    regex.VERBOSE,
)
_GOES_ON = regex.compile(
    r"""
      \p{M} | \p{lb=CJ} | 々                                   # what cannot come first, such as a small kana
    | (?<=[\p{Katakana}ー]) \p{Katakana}                       # a run of katakana is a word
    | (?<=[\u17d2\u1039]) .                                    # a stacked consonant of Khmer or Burmese
    | \p{L} (?=\p{M}?[\u103a\u17cb] | \u1039)                  # one that is marked as final
    | (?<=အ) \p{L}                                            # what follows the Burmese prefix
    | (?=(?P<nasal> ម្[មពបភ] | ន្[តទធន] | ង្[កគខ] | ញ្[ចជញ] | ណ្[ដឌណ] )) .  # it closes the Khmer syllable before
    | [\u1780-\u17a2] (?!\p{M} | (?&nasal))                    # and so does a bare consonant, mostly
    """,
    regex.VERBOSE,
)


def inside_syllables(text: str) -> set[int]:
    """The offsets of the characters that belong with the one before."""
    inside = {match.start() for match in _GOES_ON.finditer(text)}
    for syllable in _THAI_SYLLABLE.finditer(text.translate(_LAO_AS_THAI)):
        inside.update(range(syllable.start() + 1, syllable.end()))
    return inside
