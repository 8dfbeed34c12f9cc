"""English inflections that belong to closed classes. No analogy gives them, and any treebank lacks some.

Forms that are also another word of the same kind, as `wound`, `lay` and `bases` are, have been left out.
"""

from collections import Counter
from collections.abc import Sequence

from workings.tagger.lemma_evidence import Entry

_FEWEST_THAT_AGREE = 8  # forms of one tag


def _pairs(text: str) -> dict[str, str]:
    """By form, from items such as `lemma:form,form`."""
    items = (item.split(":") for item in text.split())
    return {form: lemma for lemma, forms in items for form in forms.split(",")}


def _with_endings(lemmas: str, *endings: str) -> dict[str, str]:
    return {lemma + ending: lemma for lemma in lemmas.split() for ending in endings}


def _with_changed_ending(lemmas: str, old: str, new: str) -> dict[str, str]:
    return {lemma.removesuffix(old) + new: lemma for lemma in lemmas.split()}


_VERBS = {
    **_pairs("""
        arise:arose,arisen awake:awoke,awoken bear:borne beat:beaten become:became befall:befell,befallen
        begin:began,begun behold:beheld bend:bent bid:bade,bidden bite:bit,bitten bleed:bled blow:blew,blown
        break:broke,broken breed:bred bring:brought build:built burn:burnt buy:bought catch:caught choose:chose,chosen
        cling:clung come:came creep:crept deal:dealt die:dying dig:dug dive:dove draw:drew,drawn dream:dreamt
        drink:drank,drunk drive:drove,driven dwell:dwelt eat:ate,eaten fall:fallen feed:fed feel:felt fight:fought
        flee:fled fling:flung fly:flew,flown forbid:forbade,forbidden foresee:foresaw,foreseen forget:forgot,forgotten
        forgive:forgave,forgiven forsake:forsook,forsaken freeze:froze,frozen get:got,gotten give:gave,given
        go:went,gone grow:grew,grown hang:hung hear:heard hew:hewn hide:hid,hidden hold:held keep:kept kneel:knelt
        know:knew,known lay:laid lead:led lean:leant leap:leapt learn:learnt leave:left lend:lent lie:lain,lying
        light:lit lose:lost make:made mean:meant meet:met mislead:misled mow:mown pay:paid prove:proven
        ride:rode,ridden ring:rang,rung rise:rose,risen run:ran say:said see:seen seek:sought sell:sold send:sent
        sew:sewn shake:shook,shaken shear:shorn shine:shone shoot:shot show:shown shrink:shrank,shrunk sing:sang,sung
        sink:sank,sunk sit:sat slay:slew,slain sleep:slept slide:slid sling:slung slink:slunk smite:smote,smitten
        sneak:snuck sow:sown speak:spoke,spoken speed:sped spend:spent spill:spilt spin:spun spit:spat spoil:spoilt
        spring:sprang,sprung stand:stood steal:stole,stolen stick:stuck sting:stung stink:stank,stunk strew:strewn
        stride:strode strike:struck,stricken string:strung strive:strove,striven swear:swore,sworn sweep:swept
        swell:swollen swim:swam,swum swing:swung take:took,taken teach:taught tear:tore,torn tell:told think:thought
        throw:threw,thrown tie:tying tread:trod,trodden undergo:underwent,undergone undo:undid,undone vie:vying
        wake:woke,woken wear:wore,worn weave:wove,woven weep:wept win:won wring:wrung write:wrote,written
    """),
    **_with_endings("bivouac frolic mimic panic picnic traffic", "ked", "king"),
    **_with_endings("echo embargo torpedo veto", "es", "ed"),
    **_with_endings("ache cache", "s", "d"),
}

_NOUNS = {
    **_pairs("""
        child:children foot:feet goose:geese louse:lice man:men mouse:mice ox:oxen tooth:teeth woman:women
        knife:knives life:lives midwife:midwives wife:wives quiz:quizzes corpus:corpora genus:genera
        appendix:appendices index:indices matrix:matrices vertex:vertices vortex:vortices
    """),
    **_with_changed_ending("calf dwarf elf half hoof leaf loaf scarf self sheaf shelf thief wharf wolf", "f", "ves"),
    **_with_changed_ending(
        "analysis crisis diagnosis emphasis hypothesis oasis parenthesis prognosis synopsis synthesis thesis",
        "is",
        "es",
    ),
    **_with_changed_ending("alumnus cactus focus fungus locus nucleus radius stimulus syllabus", "us", "i"),
    **_with_changed_ending("bacterium curriculum memorandum millennium spectrum stratum symposium", "um", "a"),
    **_with_changed_ending("automaton criterion phenomenon", "on", "a"),
    **_with_endings("alga antenna formula larva nebula vertebra", "e"),
    **_with_endings(
        """buffalo cargo domino echo embargo flamingo halo hero mango mosquito motto potato superhero tomato tornado
        torpedo veto volcano zero""",
        "es",
    ),
    **_with_endings(
        "alias atlas bias bonus bus cactus campus canvas census chorus circus fetus gas iris lens sinus surplus virus",
        "es",
    ),
    **_with_endings(
        """ache avalanche backache cache cliche earache headache heartache moustache mustache niche psyche quiche
        toothache tranche auntie brownie calorie cookie genie goalie hippie hoodie movie pie prairie rookie selfie
        smoothie sortie tie zombie""",
        "s",
    ),
}


def missing_exceptions(entries: Sequence[Entry], kinds: Sequence[str]) -> list[Entry]:
    """Those that a treebank lacks, under the tags with which it has others of their class. Only English has any."""
    known = {(entry.form, kinds[entry.tag]) for entry in entries}
    missing = []
    for lemma_of in (_VERBS, _NOUNS):
        agreeing = Counter(entry.tag for entry in entries if lemma_of.get(entry.form) == entry.lemma)
        # One tag stands for its kind, since a word is looked up by that too.
        tag_of_kind = {kinds[tag]: tag for tag, count in sorted(agreeing.items()) if count >= _FEWEST_THAT_AGREE}
        for kind, tag in tag_of_kind.items():
            missing += [Entry(form, tag, lemma) for form, lemma in lemma_of.items() if (form, kind) not in known]
    return missing
