"""Short lists of words that tell whether a full stop ends a sentence.

The languages share each list, since a text need not say what it is written in. So an abbreviation that is also a
common word of another language is left out, or counts only before a number. An entry in lower case also stands for
its capitalised form. Single letters and forms such as `U.S.` need no entry, unless they lead.
"""


def _words(**by_language: str) -> frozenset[str]:
    return frozenset(" ".join(by_language.values()).split())


# Something always follows these: a name, an example, the other party.
LEADING = _words(
    english="""
        Mr Mrs Ms Mx Messrs Dr Drs Prof Profs Rev Revd Fr Hon Rt Pres Gov Govs Sen Sens Rep Reps Amb Atty Supt Insp Det
        Gen Lt Lieut Col Maj Capt Cmdr Cdr Sgt Cpl Pvt Pfc Adm Brig Msgr Cllr Mt asst e.g i.e eg ie cf viz vs v approx
        incl excl a.k.a P.S P.P.S P.P.P.S p.s p.p.s N.B n.b
    """,
    french="MM Mme Mmes Mlle Mlles Mgr Pr Ste p.ex c.-à-d env",
    german="Hr Hrn Frl Dipl Ing z.B d.h u.a bzw vgl ggf evtl inkl exkl zzgl sog bspw ca geb gest ehem hl",
    spanish_and_portuguese="Sra Sras Sres Srta Dra Dña Lic Arq Excmo Ilmo Sto Sta Avda Gral Profa Exmo Exma p.ej aprox",
    italian="Sig Sigg Dott Avv Geom",
    dutch="dhr mevr mw drs mr mnr mev bijv bv o.a d.w.z",
    nordic="t.ex bl.a f.eks esim",
    polish_and_czech="np tzw m.in tj prof dr mgr inż ul św např tzv",
    hungarian="ifj özv ún",
    turkish="Doç Yrd Av Sn Öğr Uzm örn bkz",
    russian_and_ukrainian="т.е т.к т.н напр проф акад доц ул вул св тов Дж",
    greek="π.χ κ κκ δρ καθ βλ δηλ Αγ",
    vietnamese="TP Tp TS TT GS PGS ThS",
    swahili="Bw Bi Dkt",
    hindi="डॉ डा प्रो पं स्व कु मि ए बी सी डी एफ एच जे के एल एम एन ओ क्यू आर एस टी यू वी डब्ल्यू",
    telugu="డా మి శ్రీ ఎ బి సి డి జి జె కె ఎల్ ఎం ఎన్ పి ఆర్ ఎస్ టి వి",
    arabic="أ.د",
)

# These stand in the short titles of laws, courts and journals, where the word before them is cut short too.
CITED = _words(
    english="""
        Ct Cir Supp App Stat Civ Crim Evid Regs Proc Phys Chem Biol Sci Acad Soc Med Lett Res Eng Int Mol Appl Environ
        Psychol Econ Comput
    """,
)

# These may close a sentence, which shows in the word after them.
GENERAL = CITED | _words(
    english="""
        al St Sr Jr Esq Inc Ltd Co Corp Bros Pty plc Ave Blvd Rd Hwy Ft Sq dept univ assn assoc govt Inst Natl Intl ed
        eds ibid cit seq esp resp misc avg ft lb lbs oz yd yds sq hr hrs yr yrs wk mins Ph.D B.Sc M.Sc M.Phil Jan Feb
        Apr Jun Jul Aug Sep Sept Oct Nov Dec Tue Tues Thu Thur Thurs Fri Ala Ariz Calif Colo Conn Fla Ga Ky Md Mich Minn
        Neb Nev Okla Tenn Va Vt Wis Wyo Am Id spp sp subsp
    """,
    french="av apr J.-C éd Cie bd janv févr juil déc",
    german="Mio Mrd Tsd Str Chr Jh Jhd Aufl Bd Abt Fa Okt Dez med phil jur eigtl allg insb",
    spanish_and_portuguese="Ud Uds Vd Vds EE UU Cía Ltda dpto",
    other_latin="blz osv mln mld tys tzn stb kb ún Kft Rt Zrt Şti Cad Mah Sok vb",
    russian_and_ukrainian="гг вв им тыс тис млн млрд руб грн коп долл обл пер просп англ нем лат греч фр букв ок см ср",
    greek="εκ εκατ δισ χλμ",
    hindi="रु जी पी ई",
    telugu="రూ",
)

# These close a list, and the sentence too if a capital follows.
CLOSING = _words(latin="etc usw ecc enz itd itp atd jne", cyrillic="т.д т.п др пр", greek="κλπ κ.λπ κτλ κ.ά")

# These are abbreviations before a number, and may be words elsewhere.
BEFORE_NUMBER = _words(
    english="""
        no nos nr fig figs eq eqs eqn ref refs tab tbl sec secs sect ch chap chs vol vols pp art arts para paras pt op
        ex ext tel est min max Mar Mon Wed Sat Sun ver rev Ps Matt Rom Cor Ex Id Apt Ste Rm Rs Suppl Thm Def Prop Alg
    """,
    german="Abs Abb Kap Anm Rn Ziff",
    romance="pág págs pag núm cap tít",
    other_latin="str sz sid kl",
    russian_and_ukrainian="стр рис табл гл ст кв тел",
    greek="σελ αρ",
)

# In lower case these are ordinary words too. A number after them opens a sentence if it counts something.
ALSO_WORDS = _words(english="no art arts fig figs tab sect chap ex ref sat sun wed mar")
COUNTED = _words(
    english="people men women children others more percent times seconds minutes hours days weeks months years",
)

# A time of day goes on with one of these, or with a zone in capitals. Any other capital opens a sentence.
AFTER_TIME = _words(
    english="""
        Monday Tuesday Wednesday Thursday Friday Saturday Sunday Mondays Tuesdays Wednesdays Thursdays Fridays Saturdays
        Sundays January February March April May June July August September October November December Christmas Easter
        Eastern Central Mountain Pacific Atlantic Greenwich
    """,
)

# These are hardly ever part of a name. With a capital, and no capital after them, they open a sentence.
COMMON_WORDS = _words(
    english="""
        add apply ask avoid bring buy call check choose click come consider contact enjoy enter expect feel find follow
        get give go join keep know learn leave listen look make meet note pay pick put read remember send sign sit start
        stay stop take tell think try turn use visit wait walk watch wear write
        analysts authorities businesses children companies critics customers doctors employees experts families fans
        friends guests investors lawyers men neighbors neighbours observers officials opponents parents participants
        patients people prosecutors readers reporters researchers residents scientists students supporters teachers
        tourists users visitors voters witnesses women workers
        admission costs data demand details doors evidence exports growth imports parking prices profits reports results
        sales shares studies talks things tickets traffic
        actually afterwards almost already always anyone anything apparently around currently earlier eventually
        everybody everyone everything few fortunately hopefully initially luckily nearly never often otherwise overall
        previously recently sadly shortly similarly somebody someone something soon together tomorrow unfortunately
        usually yesterday
        above across against along among behind below beyond inside outside over through throughout within
        according based being following given having including using
        two three four five six seven eight nine ten dozens hundreds thousands millions
    """,
)

# A capital on one of these shows that a sentence starts, as they are seldom names.
OPENERS = _words(
    english="""
        A About According After Again All Also Although An And Another Any Are As At Because Before Both But By Can
        Could Despite Did Do Does During Each Even Every Finally For From Furthermore Had Has Have He Her Here His How
        However I If In Indeed Instead Is It Its Just Last Later Let Many Maybe Meanwhile Moreover Most Much My Neither
        Nevertheless No Nobody None Not Nothing Now Of On Once One Only Or Other Others Our Perhaps Please See Several
        She Since So Some Sometimes Still Such Thank Thanks That The Their Then There Therefore These They This Those
        Though Thus To Today Under Unlike Until Was We Were What When Where Whether Which While Who Why With Without
        Would Yes Yet You Your
    """,
    french="""
        Alors Après Au Avec Ce Cela Cependant Ces Cet Cette Comme Dans Depuis Elle Elles En Enfin Et Il Ils Je Les Mais
        Nous Par Pour Puis Quand Sa Ses Si Un Une Vous
    """,
    german="""
        Aber Als Auch Auf Bei Dabei Danach Dann Das Der Die Dies Diese Dieser Doch Ein Eine Er Es Für Ich Im Mit Nach
        Seit Sie Und Wenn Wie Wir
    """,
    spanish_and_portuguese="Además Ahora Como Con Cuando Ela Ele Ella Em Esta Este Esto Mas Não Os Pero Por Según Una",
    italian_and_dutch="Gli Questa Questo Dat Deze Een Het Hij Ik Maar Zij",
    turkish="Ama Ancak Bir Bu",
    russian_and_ukrainian="""
        А В Во Все Да Для Его Если Затем И Из К Как Когда Мы На Но Однако Он Она Они По После При С Эта Эти Это
        Этот Я Це
    """,
    greek="Αλλά Αυτό Αυτή Η Ο Οι Στη Στην Στο Τα Το Ωστόσο",
)

# These open a sentence even from a writer who forgets the capital. An abbreviation is seldom followed by one.
SMALL_OPENERS = _words(english="i im we you he she it they my our your this there but so please thanks the")

# A single capital after one of these is a label, as in `vitamin C`, and no initial.
LABELLED = _words(
    english="""
        war vitamin plan appendix annex exhibit figure table section part type class group grade category hepatitis
        model phase option point schedule series serie generation
    """,
)

# A number with a full stop is an ordinal after one of the first, or before one of the second.
BEFORE_ORDINAL = _words(
    german="""
        der die das dem den des am im vom zum zur beim ins ans ein eine einem einen einer sein seine seinem seinen
        seiner seines ihr ihre ihrem ihren ihrer ihres mein meine meinem meinen meiner jeder jede jeden jedem
    """,
)
AFTER_ORDINAL = _words(
    german="""
        Januar Jänner Februar März April Mai Juni Juli August September Oktober November Dezember Jahrhundert
        Jahrhunderts Jahrtausend Jh Auflage Platz Rang Klasse Minute Mal Stock Geburtstag Weltkrieg Bundesliga Liga
        Spieltag
    """,
    turkish="Dünya Yüzyıl Lig Ordu Cadde Sokak",
)

# In `"Why?" Ann asked.`, such a verb shows that the sentence goes on.
REPORTING = _words(
    english="""
        said asked asks cried shouted yelled exclaimed replied answered whispered wondered demanded called wrote
        added tweeted say says voted
    """,
)
