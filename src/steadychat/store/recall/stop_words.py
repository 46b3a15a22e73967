"""Words that say nothing about a subject.

Ranking discounts any frequent word by itself. These lists add what it cannot know: question words
and requests, which are rare in the text that is searched. A word that means something in another
of these languages ("die", "war", "son") is left out.
"""

from steadychat.store.folding import fold

_ENGLISH = """
    a about after again ago all also am an and any anything are aren as at be because been before
    being both but by can could couldn d did didn do does doesn doing don during each else even ever
    for from get gets getting got had hadn has hasn have haven having he her here hers herself him
    himself his how i if in into is isn it its itself just ll m many me might more most much must my
    myself no nor not of off on once only onto or other our ours out over re really s same shall she
    should shouldn so some something still such t than that the their theirs them themselves then
    there these they this those through to too until up upon us ve very was wasn we were weren what
    when where whether which while who whom whose why will with would wouldn yet you your yours
    yourself
    continue go kind likely mention mentioned next oh ok okay please remind said say tell thank
    thanks told type yeah yes
"""
_GERMAN = """
    aber als auch auf aus bei bitte das dass dem der des du ein eine einem einen einer er es für
    haben hatte ich ihr im ist mit nach nicht noch oder sich sie sind und vom von wann warum weiter
    welche welchem welchen welcher welches wem wen wer wie wir wird wo woher wohin wurde zu zum zur
"""
_ROMANCE = """
    al avec ce cette che chi combien como continua cual cuales cuando cuanto cuantos dans de del di
    donde dove el elle en est esta et fue il je la las le les lo los ne nous onde ou para perche por
    pourquoi qual quale quand quando que quel quelle quem qui quien quoi se sigue su sur un una une
    vous y
"""
_RUSSIAN = """
    а бы был была были было в вы где да дальше для до его ее если же за зачем и из или их к как
    какая какие каким какое какой какую кем когда кого кому кто куда ли мне мы на не но о об он она
    они от откуда по почему продолжай с сколько так то ты у чем что это я
"""
_CHINESE_AND_JAPANESE = """
    的 了 是 在 我 你 他 她 它 们 這 这 那 哪 吗 嗎 呢 吧 啊 和 也 都 就 把 被 着 什 么 麼 怎
    谁 誰 请 什么 什麼 怎么 哪里 哪儿 哪个 为什 多少 我们 你们 他们 继续 繼續
    の は が を に で と も か た て し な い す ま
"""

STOP_WORDS = frozenset(
    fold(_ENGLISH + _GERMAN + _ROMANCE + _RUSSIAN + _CHINESE_AND_JAPANESE).split()
)
