"""English as people chat in it. An edited corpus lacks these words, and most are a slip away from one that it has."""

_WORDS = """
afaik af aka asap atm bday bc brb btw diy dm eta faq fwiw ftw fyi gg gtg idc idk iirc ikr imho imo irl jk lmao lmfao lol
lolol ngl nsfw nvm ofc omfg omg op pls plz ppl rn rofl smh sry tbf tbh thx tldr ttyl ty tysm ur wtf yolo
ah ahh aw aww bleh duh eh ew eww haha hahaha hehe hey hi hm hmm huh meh nah naw nope oh ok ooh oof oops ouch phew ugh uh
um umm whoa woah wow yay yea yeah yep yikes yo yup
bro bruh comfy congrats coz cuz dude dunno em fam fav fave gimme gonna gotta hubby info kinda legit lemme meme memes mum
outta pic pics selfie sis sorta tho thru til vid vids vlog wanna ya yall yr yrs
app apps blog blogs emoji
arse ass asses bitch crap damn dick fuck fucked fucking pee peed piss pissed poo poop shit shitty sucks
"""
INFORMAL = frozenset(_WORDS.split())
