"""The signs of a lasting statement in an English prompt."""

from knowledge.suggestions.grammar import either
from knowledge.suggestions.work.presuming import DROPPING
from knowledge.suggestions.work.signs import DECISION, ENOUGH, FACT, HINT, RULE, TRACE, VETO, Score, Signs
from knowledge.suggestions.work.subjects import PRACTICE, SCREEN, TOOL

CLAUSE = r"(?:^|[,;:] |[—–] ?| --? |\b(?:and|but|so|please|just|ok|nah?) )"
DO_NOT = r"(?:do ?n[o']?t|never)"
NAME = r"[\w./@#+-]+"
PRACTISE = either(
    r"use|prefer|keep|put|write|name|call|run|deploy|support|follow|store|commit|push|merge|test|allow|pin|log|mock",
    r"format|lint|indent|import|install|build|ship|release|squash|rebase|target|require|manage|handle|avoid|prefix",
    r"return|throw|raise|validate|version|track|tag|host|expose|send|wrap|generate|branch|publish",
)
PRACTISED = either(
    r"stored|kept|named|written|handled|managed|deployed|(?:auto-?)?generated|hosted|defined|pinned|prefixed|tracked",
    r"owned|vendored|configured|served|squashed|versioned|formatted",
)
GIVE_UP = r"(?:scrap|ditch|drop(?! the| all| an?\b)|forget(?: about)?|no more|away from|no longer use)"
NOT_ASKED = r"(?<!if )(?<!when )(?<!what )(?<!do )(?<!can )(?<!should )"
PLACE = r"(?:repo|repository|project|codebase|team|app|code)"
NO_THING = (
    r"(?!(?:no|problem|idea|thanks|change|error|luck|way|true|really|quite|sure|good|work\w*|found|such|\w+ed)\b)"
)
NO_REMARK = r"(?!\w+ed\b|been\b|had\b|have\b|seen\b|got\b|mind\b|an?\b|\w+[^su\W]s\b)"
# A subject with no article is a whole kind of thing: "dates", and not "the date".
NO_KIND = r"(?!(?:the|an?|this|that|these|those|it|they|there|you|we|i|which|what|now|then)\b)"
KINDS = rf"(?:{NAME} ){{0,2}}(?:{NAME}s|code|data|text|copy)|(?:all|every|each|any) (?:{NAME} ){{0,2}}{NAME}"
A_KIND = rf"{CLAUSE}{NO_KIND}(?:{KINDS}) "
TASK_VERB = either(
    r"add|create|update|edit|review|check|explain|summari[sz]e|implement|restyle|remove|delete|rename|move|expand|start",
    r"generate|go|look|find|pull|put together|make (?:it|the|a(?! note))|walk|finish|work on",
)
STEP = r"(?:change|edit|commit|prompt|request|iteration|task|step|phase|session|response|reply|exchange|feature|pr)s?"
PRODUCT = rf"(?:{PLACE}|monorepo|application|(?:web)?site|(?:web ?)?server|library|(?:back|front)-?end|stack|config)"
LOCATION = r"[\"'(]?(?:https?://|localhost|[a-z]:\\|~/|\.{0,2}/\w|\.\w+/)"
I_AM = r"(?:i|we)(?:'m|'re|'ll be| am| are| will be)"

ENGLISH = Signs(
    marks={
        Score(ENOUGH, RULE): [
            rf"{NOT_ASKED}\bwe (?:only |always |just |usually |{DO_NOT} |no longer )?{PRACTISE} ",
            rf"(?:{CLAUSE}|\b(?:should|must|will|to|you|we) )(?:always|never) {NO_REMARK}\w+",
            rf"\b(?:is|are|it's) (?:in |on )?{TOOL},? not {TOOL}",
            r"\b(?:standardi[sz]e|conventions?|as a rule|house style|source of truth|from now on|going forward)\b",
            rf"{CLAUSE}(?:use|prefer|run|write) [^.;]{{1,60}}?[ ,](?:not|never|instead of|rather than|over) \S",
            rf"(?:{DO_NOT}|stop|quit|avoid) us(?:e|ing) \S|\b(?:stop|quit) (?!it\b|the\b)\w+ing\b",
            r"\b(?:answer|reply|respond|talk|speak|comments?|commit messages?)\b.{0,20}\bin (?:english|chinese)\b",
            rf"^not? {NO_THING}{NAME}(?: {NAME}){{0,3}}[,.;] ?(?:use|we|it's)\b",
            rf"\b(?:i|we) {DO_NOT} (?:ever )?(?:want|like) (?!to\b|me\b)|\bi(?:'d| would)? prefer\b|\bi hate (?!to\b)",
            rf"\bi'd rather \w|\bwe {DO_NOT} do (?!anything)|\bwe're (?:on|using|staying on) (?!the\b|it\b|track)\w",
            r"\b(?:ask|ping|check with|consult) (?:me (?:with|if|when)|\w+ (?:first|before))\b",
            r"^to avoid \w+.{0,40} \w+ \S",
            r"^(?:whenever|every time|any ?time) (?:you|i)\b|^when i \w+ [^,]*,? (?:i want|please|you should|just)\b",
            rf"\b(?:this|it) is an? {NAME} (?:repo|project|codebase|shop)\b|\boff[ -]limits\b",
            rf"{A_KIND}(?:should|must|has to|have to|need)(?:n't)? (?!have\b|work\b|be (?:fine|able))",
            rf"{A_KIND}(?:is|are) (?:all )?(?:done|made|run|built|{PRACTISED}) (?:with|by|via|through|using|in|as) \S",
            rf"{A_KIND}are (?:always (?!\w+ing\b|so\b|too\b)|(?:capped|limited) (?:at|to) )\S",
            r"[,.] (?:always|never|no exceptions|period|every time)\W*$",
            rf"{A_KIND}(?:always|never) (?:go|{PRACTISE})(?:e?s)? \S",
            rf"{A_KIND}(?:go(?:es)?|belongs?|lives?) (?:in|into|under|through|next to|beside) \S",
            r"\bi (?:already |just )?(?:told you|said)\b|\bhow many times\b|\byou keep \w+ing|\b(?:third|3rd) time\b",
            r"\b(?:make a note|take note|save (?:\w+ )?(?:in|to) (?:\w+ )?memory|these rules|in (?:the )?future)\b",
            rf"{CLAUSE}(?:remember|keep in mind|do ?n[o']?t forget) (?:to|that|we|i|this is)\b",
            rf"\b(?:after|before|with|end of) (?:each|every) (?:\w+ ){{0,2}}{STEP}\b",
            r"\b(?:when|where)(?:ever)? possible\b",
            r"\bas (?:you|we) (?:make|go|work|complete|finish|progress|implement|build)\b|\bone \w+ at a time\b",
            r"\bkeep (?:\S+ ){1,6}(?:up[ -]to[ -]date|updated|in sync|brief|concise|terse|short|minimal|dry)\b",
            r"\b(?:be|more) (?:concise|brief|terse)\b|\b(?:plain (?:english|language)|layman)|\bcall me \w",
            r"\b(?:needs?|has|have|must|should) (?:to )?be in (?:english|chinese|spanish|french|german|japanese)\b",
        ],
        Score(HINT, RULE): [
            rf"{CLAUSE}(?:only )?(?:use|prefer|stick (?:to|with)) (?!it\b|th(?:at|is|e same)\b)\S",
            rf"{CLAUSE}(?:{DO_NOT}|avoid|no need to) (?!know|think|see|understand|worry|get|have|care|mind|remember)\w",
            r"\b(?:should|must|ought to)(?:n't| not)? (?!have\b|i\b|we\b|work\b|be (?:fine|ok|able|good|done))",
            rf"^(?:(?:no|ugh|again)[,.]? )?not? {NO_THING}{NAME}(?: {NO_THING}[\w-]+)?"
            r"(?:\W*$|,| (?:in|on|for|please)\b)",
            rf"\b(?:i|we) {DO_NOT} (?:want|do|need)\b|\byou {DO_NOT} need to\b|\bnot allowed\b",
            rf"\bin (?:this|our) {PLACE}\W*$|\bthat's (?:auto-?)?generated\b",
            r"(?<!i )(?<!we )(?<!you )\b(?:has|have) to (?:be|stay|go|come) \w",
            r"\bmake sure\b|\bfollow (?:the |our |my )?\S|\bno (?:\w+ ){1,2}(?:is |are )?(?:needed|necessary|required)",
            rf"\b(?:{DO_NOT}|want to|like to) (?:use|avoid|keep)\b|\b(?:is|are) only for\b",
            r"\bi(?:'ll| will) \w+ .{0,60}\bmyself\b",
            rf"^{NO_THING}(?!i\b|it|that|this|do|is|why|if){NAME},? not {NO_THING}{NAME}\W*$",
        ],
        Score(ENOUGH, DECISION): [
            r"\b(?:we|i)(?:'ve| have)? (?:decided|agreed|settled)\b|\b(?:decided|decision|agreed|settled):",
            rf"(?:{CLAUSE}|\b(?:we're|we are|i'm) )(?:going|sticking|staying) with \S",
            r"\bwe(?:'ve| have|'re| are)? (?:switch|mov|migrat)(?:ed|ing) (?:\w+ ){0,3}(?:to|from|off)\b",
            r"\bwe(?: won't| will not| aren't|(?: are|'re) not)(?: going to| ever)? (?!be able|sure|there|done)\w",
        ],
        Score(HINT, DECISION): [
            r"\blet's (?:just )?(?:go with|stick|use|keep|limit|cap|call|name|default|treat|not)\b|\bwe'll use\b",
            rf"{CLAUSE}{GIVE_UP} \S|\b(?:is|are) (?:deprecated|frozen|banned|out)\b|\bswitch(?:ed)? (?:back )?to\b",
            r"\bwe (?:do )?want\b|\bout of scope\b|\bthe (?:decision|answer|plan) is\b",
            rf"(?:{DROPPING}|\b(?:ditching|scrapping|getting rid of)) (?!th|it\b)\w",
            rf"\b(?:back|moved|let's (?:move|switch)) to (?!th|it\b|my\b){NAME}(?: btw| now)?(?:[,.]|$)",
        ],
        Score(ENOUGH, FACT): [
            r"^our [\w -]{2,40} (?:(?:lives?|runs?|listens?) (?:in|on|at)|uses?|is (?:at|on|in|called)) \S",
            rf"\b(?:this|our) {PLACE} (?:is on|is an?|uses|has no|doesn't (?:use|have)|targets|supports)\b",
            rf"{NOT_ASKED}\b{I_AM} (?:\w+ ){{0,3}}(?:(?:us|runn|deploy|host|work|build)ing|on) .{{0,40}}{TOOL}",
            rf"{NOT_ASKED}\bi (?:only |always |mostly )?(?:use|have)\b.{{0,30}}{TOOL}",
            rf"\bwe(?:'ll| will) be using\b|^i(?:'m| am) (?:using|running) {NAME}\W*$",
            rf"\bthis (?:is|will be) (?:an?|my|our) (?:{NAME} ){{0,3}}{PRODUCT}\b(?! (?:error|issue|bug|problem))",
            rf"\b(?:{PRODUCT}|this|it) (?:\w+ )?(?:runs?|running|built|written|hosted|deployed) "
            rf"(?:on|in|with|using|to) .{{0,20}}{TOOL}",
            rf"\b(?:repo|url|path|folder|directory|docs|{PRODUCT}) (?:is|are|lives?)(?: \w+){{0,2}}:? {LOCATION}",
            rf"\bport is \d+, not \d|^(?:staging|prod(?:uction)?) (?:is|runs) on {TOOL}",
            r"\bi(?:'m| am) (?:\w+ ){0,2}(?:new to|beginner|novice|not a (?:dev|programmer|coder))",
        ],
        Score(HINT, FACT): [
            rf"\b(?:is|are) (?:always |all )?{PRACTISED}\b|\b(?:lives?|listens?) (?:in|on|at) \S|\b(?:is|are) now \S",
            r"\b(?:you|we) (?:already )?have an? (?:local|shared|helper)\b",
            r"\b(?:is|are) (?:already )?installed\b|\bhave (?:\S+ ){1,2}installed\b",
            rf"\b{I_AM} (?:using|going to use) ",
        ],
        # A limit or a duty of any kind.
        Score(TRACE, RULE): [
            r"\b(?:has to|have to|needs?|can't|cannot|won't|do(?:es)?n't|no|not|only|never|always|stays?|leave)\b",
            r"\b(?:comes? from|go(?:es)? (?:in|through)|means|check with|ask|is an?)\b",
        ],
    },
    shades={
        1: [
            rf"\b(?:our|we(?! (?:need|have|should|can|could|are|were|had|want))|this (?:system|{PLACE}))\b(?!')",
            r"\b(?:otherwise|or else|so that|for a reason|legal|compliance|policy|contracts?|the team|agreed)\b",
            r"\b(?:in general|generally|as a habit|heads up|keep in mind|for the record|anything)\b",
            r"^(?:no|nope|nah|wrong|again|remember|important|note|ugh)[,.:!—]|\b(?:btw|fyi|as always)\b",
            r"\b(?:all|every|each|any|ever|anywhere|everywhere|elsewhere|whenever|anymore|by default|by hand)\b",
            r"\bhand-?(?:edit|writ|roll)",
            rf"\bin (?:our|my) {PLACE}\b|\b(?:unless|without) (?:i |ask)|\b(?:separate|independent|consistent)",
            r"\binstead\b|\brather than\b|, not \w|\bhere\W*$|\bdirectly\b|!!",
            r"^(?:when|if) (?:i|you|\w+ing)\b|\bbefore (?:you )?(?:commit|push|merg|releas|deploy)",
            rf"^(?:please |let's )?(?:use|avoid|{DO_NOT}) ",
            TOOL,
            PRACTICE,
        ],
        -1: [
            SCREEN,
            r"\b(?:we|i) (?:also |do |will )?need to\b|\b(?:was|were|did)\b|^.{160}",
            r"^(?:\S+ ){0,3}(?:it|that|this|these|those|them)\b(?! (?:repo|project|codebase|is (?:an?|my|our) ))",
            r"\b(?:still|but it|currently|line \d+|like (?:this|that)|the (?:above|other|same|last|first|second))\b",
        ],
        -2: [
            rf"^(?:(?:please|now|then|also|first|next|ok|so|and|let's),? )*{TASK_VERB}\b",
            r"\b(?:(?<!for )errors?|fail(?:s|ed|ing)|not (?:work\w*|found)|fix)\b"
            r"|\b(?:does|wo|ca)n't (?:work|run|start|see)\b",
            r"[,.;] (?:find (?:out|which|what|where|why)|figure out|look into|investigate|debug)\b",
            r"\b(?:maybe|perhaps|probably|presumably|might|i think|i guess|i bet|seems?|not sure|suppose|wonder)\b"
            r"|\blooks like\b|n't know\b",
            r"\bin this (?:function|method|file|test|case|line|loop)\b|\b(?:this|that) one\b",
        ],
        VETO: [
            r"\b(?:for now|yet|this time|right now|today|tonight|tomorrow|at the moment|temporarily)\b",
            r"\bjust (?:this )?once\b|^switch (?:back )?to (?:the |my )?\S+ (?:branch|worktree|folder|directory)\b",
            r"\b(?:in|for|on) this (?:pr|commit|change|ticket|task|session)\b",
            rf"{DO_NOT} (?:change|edit|write|touch|do|make|implement|modify) (?:any ?\w+|it|that)\W*(?:$|just)",
            r"^(?:why|what|how(?! many times)|where|which|who|is|are|does|do (?:we|you|i)|did|can|could|would)\b",
            r"\balways (?:fail|crash|hang|break|time)e?s\b|\b(?:is|are) (?:fine|ok|okay) (?:in|for) this\b",
            # What is only supposed, and another person's opinion.
            r"^(?:what )?if (?:i|we) \w+ed\b.*(?:\b(?:would|could|might)|'d)\b",
            r"^(?:(?:my|our|an?) )?(?!i |we )\w+ (?:says|thinks|suggest(?:s|ed)|reckons) (?:that )?(?:i|we) should\b",
            r"\b(?:maybe|perhaps|some ?day|one day) we (?:could|should|can|might)\b",
            r"^should (?:i|we)\b|(?<!we )\buse an? [^,]* (?:here|there)\b",
        ],
    },
)
