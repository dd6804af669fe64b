"""The words that mark a decision, a task or a change of topic, in English, Spanish and Chinese.

Patterns are matched against `text.fold` of one sentence: lower case, without accents. Each errs on the
side of missing something, as an empty section is better than noise.
"""

import re


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns))


# What a sentence opens with before it says anything. Matched against the text as it was written.
FILLER = re.compile(
    r"(?i)(?:(?:ok(?:ay)?|alright|all right|so|well|hm+|hey(?: \w+(?=,))?|hi|hello|yeah|yes|thanks|thank you"
    r"|om+f?g|ugh|argh|(?:my )?dude|please|now|cool"
    r"|(?:can|could|would) you|vale|bueno|hola|gracias|por favor|ahora|puedes|podr[ií]as)"
    r"(?:[,.!: ]+|$)|(?:great|good|nice|perfect|excellent|wait|fair enough|got it|sure|genial|perfecto|bien"
    r"|好的?|你好|谢谢|嗯|很好|完美)[,.!，。！]+ *|请(?![求假])|帮我|麻烦你?|现在|[¡¿])+"
)
# A prompt that only nods or nudges.
NOD = re.compile(
    r"(?:(?:continue|go|on|ahead|keep|going|proceed|do|it|that|all|try|again|retry|yes|yep|no|nope|sure|lgtm|looks"
    r"|sounds|good|great|perfect|nice|done|thanks|a lot|works|now|please|and"
    r"|sigue|continua|adelante|si|dale|hazlo|listo|perfecto|de acuerdo|otra vez)\b"
    r"|继续|好的?|可以|是的|对|行|再试一次|重试|谢谢|吧|了|\W)*+$"
)
FOLLOW_UP = _any(
    r"^(?:no|nope|not|still|again|actually|but|also|and|same|that|thats|this|it|its|why|try|undo|revert)\b",
    r"^\S+(?:'s| is| was) (?:not|wrong)\b|^(?:continue|like,|same for|so+,? (?:why|basically))",
    r"^(?:needs|should be)\b|\b(?:too|instead|as well)\W*$",
    r"\bstill\b(?! (?:need|have|want))|\b(?:this|that) (?:approach|idea|plan|option|solution)\b",
    r"^(?:todavia|aun|sigue|pero|tambien|y|eso|por que)\b",
    r"^(?:不对|不是|还是|但是|还有|也|这个|那个|为什么|再)",
)
# Matched against a prompt as it was written.
PASTED_ERROR = re.compile(
    r"(?m)^\s*(?:[\w.]*(?:Error|Exception)\b.*: |Traceback |error(?:\[\w+\])?: |panic: )"
)
NEW_TOPIC = _any(
    r"\b(?:new|next|different|another|separate|unrelated) "
    r"(?:task|topic|subject|thing|issue|question|problem)\b",
    r"^(?:unrelated|separately|next up|next[,:])|\bmov(?:e|ing) on\b|\bsomething (?:else|different)[:.,]",
    r"\b(?:let'?s|we (?:need|have) to|time to) (?:tackle|turn to)\b",
    r"\b(?:switch(?:ing)?|chang(?:e|ing)(?: of)?) (?:the )?(?:topics?|subjects?|gears)\b",
    r"\bcambi\w+ de tema|\b(?:otro|nuevo|siguiente) tema\b|\b(?:nueva|otra|siguiente) tarea|\botra cosa\b",
    r"\bpasemos a|\bpasando a",
    r"换个话题|换一个话题|新的?任务|下一个(?:任务|问题)|另一个(?:任务|问题|话题)|另外?一件事|接下来",
)
GOAL = _any(
    r"^(?:(?:the|our|my) )?(?:(?:new|real|main|overall) )?(?:goal|objective)(?: now| here)?(?: is\b|:)",
    r"^(?:(?:el|nuestro|mi) )?(?:nuevo )?objetivo(?: ahora)?(?: es\b|:)",
    r"^(?:我们的|我的|新的?)?目标[是:：]",
)
REQUEST = _any(
    r"\b(?:can|could|would) you\b|\bplease\b|\b(?:we|i) (?:still )?(?:need|want|should|have to)\b|\blet'?s\b",
    r"^(?:add|fix|make|write|create|implement|update|remove|refactor|port|build|find|change|migrate)\b",
    r"\b(?:necesit\w+|quiero|hay que|puedes|por favor)\b",
    r"^(?:anade|agrega|arregla|corrige|crea|escribe|haz)\b",
    r"请|帮我|需要|我想",
)
_CHOICES = (
    r"(?<!not )\b(?:(?:i|we)(?:'ve| have)? (?:decided|chose|opted|settled on|went with|agreed)"
    r"|decided (?:to|on))\b",
    r"^(?:design )?decision ?:|\b(?:i|we)(?:'ll| will|'re| are|'m| am) (?:go(?:ing)?|stick(?:ing)?) with\b",
    r"\bwe(?:'ll| will|'re going to) (?:use|keep)\b|\bi(?:'d| would) (?:keep|stay with|go with)\b",
    r"\b(?:decidi(?:mos|do)?|elegi(?:mos|do)?|opt(?:e|amos|ado) por|usaremos|nos quedamos con|acordamos)\b",
    r"(?<!未)(?<!没)(?<!没有)(?<!你)(?<!来)决定(?![于性权])|我们?(?:选择|采用|选用)|最终(?:选|采用)|决策[:：]",
)
REPLY_DECISION = _any(
    *_CHOICES,
    r"\bi(?:'ll| will) (?:use|keep|store)\b.*\b(?:instead of|rather than|because)\b",
    r"\b(?:voy a usar|usare|vamos a usar)\b.*\b(?:en (?:vez|lugar) de|porque)\b",
)
# A conclusion counts only in a turn's last reply: earlier ones narrate.
OUTCOME_DECISION = _any(
    r"\b(?:now \w+s|now (?:use|store|keep)|used|switched to|kept|chose)\b"
    r".*\b(?:instead of|rather than|because)\b",
    r"\bahora (?:usa|guarda)\b.*\b(?:en (?:vez|lugar) de|porque)\b",
    r"现在改(?:成|用|为)",
)
PROMPT_DECISION = _any(
    *_CHOICES,
    r"\blet'?s (?:use|keep|go with|stick (?:with|to)|switch to)\b|^(?:go|stick) with\b|\bfrom now on\b",
    r"^(?:use|keep|store|raise|return)\b.*(?:\binstead\b|\brather than\b|, (?:not|no) )",
    r"^(?:always|never)\b|\b(?:must|should) (?:always|never)\b(?! happen)",
    r"(?:^|[,;] )(?:do not|don'?t) "
    r"(?:ever|use|touch|add|modify|change|remove|delete|commit|push|edit|create)\b",
    # How a thing is to be. "That should work" and "we should look" only guess or plan.
    r"(?<!\bi)(?<!\bwe)(?<!\byou)(?<!\bthat)(?<!\bthis)(?<!\bit) (?:must(?! (?:have been|be (?:a|some)))"
    r"|should(?:n't| not)?(?! (?:be (?:good|fine|ok|enough|easy|done)"
    r"|work|pass|fix|do it|have (?:been|\w+ed))))\b \w",
    r"\bno need (?:for|to)\b|^no \w+(?: \w+)?!$",
    r"\bi (?:would )?(?:only want|prefer)\b|\bi'?d (?:rather|prefer)\b",
    r"^(?:no|actually),? (?:we|i) want\b|^(?:no|actually),? (?:use|keep|leave)\b|\bi actually want to\b",
    r"\b(?:usemos|vamos a usar|a partir de ahora)\b|^(?:siempre|nunca|no uses)\b",
    r"^(?:usa|utiliza|guarda)\b.*\ben (?:vez|lugar) de\b",
    r"^(?:我们)?就用|改用|统一(?:使用|用)|从现在起|以后都|不要(?:使用|用)|用.{1,30}而不是",
)
CHOICE = _any(
    r"^(?:should|shall|which|do you (?:want|prefer)|would you (?:like|prefer|rather))\b"
    r".*\bor\b(?! not| any| some)"
)
HEDGE = _any(
    r"^(?:if|once|when|whether|maybe|si|quizas?)\b|^(?:如果|也许)|n't (?:yet )?decided|\bno (?:he|hemos) ",
    r"\b(?:where|what|which|how|why|whether)\b.{0,60}\bshould\b",  # A question without its mark.
)
_LATER = (
    r"^(?:todo|to do|pending|remaining|still to do|next steps?|follow[- ]up) ?: ?\S",
    r"^(?:pendientes?|proximos? pasos?|siguiente paso) ?: ?\S|\b(?:queda|quedan|sigue) pendientes?\b",
    r"\b(?:todavia|aun) (?:falta|hay que|tenemos que)\b|^falta \w+r\b",
    r"^(?:待办|下一步|待完成|后续)(?:事项)?[:：是] ?\S|还需要|仍需|尚未|还没有?(?:完成|实现|写|做|加)",
)
REPLY_PENDING = _any(
    *_LATER,
    r"\bstill (?:needs?|have to|has to)\b|\bstill (?:pending|missing)\b|\bremains? to be\b|\bnext step is\b",
    r"\bnot yet (?:been )?(?:implemented|done|tested|written)\b|\bi have(?:n't| not) .{1,60}\byet\b",
)
PROMPT_PENDING = _any(
    *_LATER,
    r"^later\b,? \w+|\b(?:need to|should|have to|we'll|let'?s) .{3,80}\b(?:later|tomorrow|afterwards)\W*$",
    r"\b(?:remember to|don'?t forget to|remind me to|we still (?:need|have) to)\b",
    r"\b(?:mas tarde|no olvides|recuerda que hay que)\b|^(?:luego|despues) (?:hay|tenemos) que\b",
    r"别忘了|稍后|以后再|之后(?:再|还要)",
)
NOTHING_LEFT = _any(r"[:：] ?(?:none|nothing|n/a|nada|ningun[oa]|无|没有)\W*$|\b(?:nada|no) queda\b")
PENDING_HEADING = re.compile(
    r"(?:next steps?|remaining(?: \w+)?|todos?|to do|still to do|pending(?: \w+)?|what(?:'s| is) left"
    r"|follow[- ]ups?|(?:tareas )?pendientes?|(?:proximos|siguientes) pasos"
    r"|待办(?:事项)?|下一步|后续(?:工作|步骤)|剩余工作)\W*$"
)
DECISION_HEADING = re.compile(r"(?:(?:key|design) )?(?:decisions?|decisiones|(?:设计)?决[定策])\W*$")
DONE = _any(
    r"\b(?:done|added|fixed|implemented|updated|wrote|written|created|finished|completed?|ported|removed)\b",
    r"\b(?:hecho|listo|anadi\w*|agreg\w+|arregl\w+|correg\w+|actualiz\w+|implement\w+|escri\w+|termin\w+)\b",
    r"已经?|完成|好了",
)
FIXED = _any(
    r"\b(?:fixed|resolved|(?:now|all|tests?) (?:\w+ )?pass(?:es|ing)?)\b",
    r"\b(?:(?:works|working|passes) now|now works)\b",
    r"\b(?:arreglad[oa]|corregid[oa]|resuelt[oa]|solucionad[oa]|ya (?:funciona|pasan?))\b",
    r"修好了|已修复|已解决|测试(?:都|全部)?通过",
)
NOT_FIXED = _any(
    r"\b(?:not|never|still|cannot|unable|fails|failing|except)\b|n't\b|\b(?:no|sigue|siguen|todavia|aun|falla)\b",
    r"没|未|仍|还是|失败|无法",
)
STILL_BROKEN = _any(
    r"\bstill fail|\b(?:sigue|siguen) fallando|\b(?:todavia|aun) falla|(?:仍然?|还是|依然)(?:失败|报错)"
)
STOPPED = _any(r"abort|interrupt|cancel")
# Words that say nothing of a topic.
COMMON = frozenset(
    re.findall(
        r"\S+",
        """the and for with that this these those you your our are was were not but can could would should
        will have has had what when where which who why how all any some one also just like than then them
        they there now new use using make need needs want let lets please think from into about out does did
        don doesn its only still more same too very well okay yes add fix read write create update change
        file files code see try get look sure good thing things way work works other been being here after
        before remember forget later todo next step steps pending
        que los las del una uno por para con como pero mas esta este esto eso hay ahora tambien puedes quiero
        favor todo todos sin sobre cuando donde anade agrega arregla haz usa falta queda pendiente todavia aun
        我们 一下 一个 这个 那个 可以 需要 帮我 现在 什么 怎么 还需""",
    )
)
