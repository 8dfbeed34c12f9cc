"""Texts in which `|` marks the end of each sentence but the last."""

# Every splitter must get these right, whatever it learned from.
FIRM = [
    "Mrs. Brown met Prof. Green and Mr. White.| They talked.",
    "Smith et al. (2019) found it, as Jones et al. did.| See Fig. 3 and Eq. 2.",
    "It was shown by Smith et al.| The effect is small (cf. Tab. S2, pp. 3-4).",
    "Roe v. Wade, 410 U.S. 113 (1973), was cited in Brown v. The State.| It stood.",
    "It weighs approx. 5 kg, i.e. Too much.| Nobody can lift it.",
    "J. K. Rowling and George W. Bush met A. A. Milne.| It rained.",
    "Chris Leslie is MP for Nottingham East.",
    "It rained.| Vice President Mike Pence said this:",
    "Seoul says more than 30,000 North Koreans have crossed.",
    "Europe captain Thomas Bjorn knows a big lead can soon go",
    "She lives in the U.S.| He works for the U.S. Navy in Washington, D.C. and likes it.",
    "We sell pens, ink, etc.| Customers like that.",
    "He left at 5 p.m. on Friday.| At 6 a.m. Monday he was back.",
    "They walked down Main St.| Then they saw St. Paul's.",
    "He said no.| Smith is No. 1 now.",
    "It isn't.| Smith says it was 20°C.| Jones agrees.",
    'He said, "Stop."| Then he left.| (It was late.)| We stayed.',
    '"Is it true?" she asked.| "Why not?" Ann replied.| "Go!"| He went.',
    "It costs $3.50 at example.com/a.html?x=1.| Write to a.b@example.org.| Thanks.",
    "Steps: 1. Mix the flour.| 2. Bake it.",
    "The conc. of salt is low, and a B.Mus. or more is asked for.",
    'In 1954 "Daily Star" readers saw "Why Not?" (1950) and a young [American] Indian.',
    "He was born in 1990.| Smith came later, aged 25.| Jones never did.",
    "Am 3. Mai kam Dr. Müller z. B. mit ca. 20 Gästen.| Im 19. Jahrhundert war das anders.",
    "Er sagte: „Komm her.“| Sie wurde beim 25. Turnier Zweite, vgl. Abb. 3.",
    "M. Dupont et Mme Roux sont là.| « Où vas-tu ? » demanda-t-il.| « Je pars. »| Il sortit.",
    "El Sr. García vino.| ¿Qué pasó?| ¡Nada!",
    "А. С. Пушкин жил в г. Москве, т. е. в столице.| — Привет! — сказал он.",
    "Τι κάνεις;| Ο κ. Παππάς είναι καλά.",
    "डॉ. शर्मा यू.एस. गए।| क्या वे लौटे?| हाँ।",
    "هل أنت بخير؟| قال د. أحمد نعم.",
    "他说：“好。”|我们走吧！|价格是3.5元吗？|是。",
    '他说："好。"|我们走。|"再见。"',
    "彼は「行く。」と言った。|そうですか？|はい。",
    "A title|\n\nThe text starts here.",
    "A title|\nThe text of the page starts here, and it is long enough.",
    "The committee, which met in the town hall on Friday, heard from Mr.\nBrown and from the council of"
    " the city, and later on from the Bishop of\nNottingham, who spoke at length.| It rose at six.",
    "The doors open at 5 p.m.| Bring a friend.",
    "We meet at 5 p.m. Eastern, or at 9 a.m. Tuesday, or at 6 p.m. London time.| By 5 p.m. Ann had left.",
    "The shop is on Main St.| Come early.",
    "It was banned in the U.K.| Critics were angry.",
    "The U.S. Navy met the U.K. Treasury and a U.S. Open winner on St. Kitts.",
    "See Fed. R. Civ. P. 12(b)(6) and 5 Cal. App. 4th 10.| Id. at 5.| The court agreed.",
    "I miss you.| P.P.S. Bring the dog.| N.B. It bites.",
    "She said no.| 5 people left, as art. 5 allows.",
    "Buy these:|\n- two apples|\n- a loaf of bread|\n- milk",
]

# A trained splitter follows its treebank in these.
BY_RULE = [
    "i went home.| it was late, lol.| did u see mr. smith?| no way!",
    "Well... maybe not.| Wait...| What was that?",
    "Solve it for x.| Euler did, as did Lee et al.| Results differ, as results do.",
    "Run x.py.| Done.| Das ist mein 3. Versuch.",
    "So do I.| John takes vitamin C.| Doctors approve.",
    "It was known.[12]| Later work agreed.",
    "That was great! 😀| See you soon :) then.",
    "It ended well.|The next day was worse.",
    "He uses a Mac.| iPhones bore him.",
    "Ah ! mon Dieu ! quelle idée !| Il partit.",
    "the cat sat .| it slept .",
    "Dear Ann,|\r\nThe parcel that you sent came on Friday.|\r\n\r\nBye",
    "Er starb am 3. 5. 2020 in Bonn.| Sie nicht.",
    "В 1990 г.| Иван уехал.",
    "Call the Mgmt. Office today.| Hmm.| Nobody answers.",
    "1. Introduction|\n2. Methods and data|\n3. Results",
]


def pieces(case):
    return [" ".join(piece.split()) for piece in case.split("|")]


def text_of(case):
    return case.replace("|", "")
