"""How rules, decisions, preferences and lasting facts are stated in English."""

from knowledge.models import Memory
from knowledge.suggestions.grammar import Cue, Grammar, Weight, either

I_AM = r"i(?:'m| am)(?: also| actually| still)?"
I_DO = r"i(?: really| also| actually| generally| much| strongly| personally| absolutely| just| still)*"
I_HAVE = r"i(?:'ve| have)"
WE = r"(?:we|the team|our team|our company)"
DO_NOT = r"do(?:n't| not)"
HENCEFORTH = either(
    r"from now on|from here on(?: out)?|going forward|henceforth",
    r"in (?:the )?future(?=,? (?:please|always|never|do|use))",
)
PROJECT = r"(?:repo|repository|project|codebase|team)"
HERE = rf"(?:in|for|on) (?:this|our|all my|every) {PROJECT}s?,? "
PROJECT_USES = r"(?:this|our) (?:repo|repository|project|codebase) (?:only |always |never )?(?:uses|requires|runs on) "
WHEN = r"(?:when|whenever|before|after) (?:you|\w+ing)\b[^,]{0,60}, "
MY_RELATIVE = r"my (?:(?:older|younger|little|big|eldest|youngest|best) )?" + either(
    r"wife|husband|partner|girlfriend|boyfriend|fianc[eé]e?|son|daughter|kid|child|mother|mom|mum|father|dad|sister",
    r"brother|grand(?:mother|father|ma|pa)|aunt|uncle|cousin|niece|nephew|boss|manager|roommate|friend|dog|cat",
)
CALLING = either(
    r"\w{3,}(?:ist|ian)|engineer|developer|programmer|designer|teacher|professor|lecturer|student|nurse|doctor",
    r"surgeon|lawyer|accountant|manager|director|founder|owner|freelancer|consultant|analyst|architect|writer",
    r"author|editor|researcher|photographer|chef|farmer|driver|pilot|mother|father|mom|mum|dad|parent|speaker",
)
A_CALLING = rf"an? (?:(?!of |to |with |for |about )[\w-]+ ){{0,3}}{CALLING}\b"
# After "always" or "never", these show a remark with its subject left out, or words of comfort, and not an order.
NO_ORDER = either(
    r"\w{2,}[^e\W]ed|\w{2,}[^r\W]ing|\w+[^su\W]s|been|had|seen|heard|done|thought|knew|felt|got|said|was|have|will",
    r"mind|again|a|an|the|so|too|there|here|on|in|up|good|great|nice|fun|happy|glad|ready|easy|better|best",
    r"love|give up|lose hope|stop|quit|believe|underestimate|(?:forget|remember)(?! to)",
)
URGING = r"(?:please |you (?:should|must) |make sure (?:to|you) |remember to )?"
ORDER = rf"{URGING}(?:always|never(?> ever|)|{DO_NOT} ever) (?!{NO_ORDER}\b)[\w-]+ \S"
REMEMBER = r"(?:please )?(?:remember|keep in mind|bear in mind|don't forget|for future reference|for the record)"
# After "I like", these show a reply to something, and not a taste.
REACTION = r"(?:the|your|you|how|what|when|where|all|both|some|hearing|seeing|\w+ing (?:you|your|the|how))\b"
REGULARLY = r"(?:every (?:day|morning|evening|night|week|weekend|month|\w+day)|on \w+days|(?:once|twice|times) a week)"

HEALTH = [
    rf"(?:{I_AM}|{MY_RELATIVE}(?: is|'s)) (?:\w+ly |very )?(?:allergic to|(?:lactose|gluten)[ -]intolerant)",
    rf"{I_AM} (?:a )?(?:diabetic|co?eliac|asthmatic|colou?r[ -]?blind)",
    rf"{I_DO} have (?:[\w-]+ ){{0,4}}(?:allerg(?:y|ies)|intolerance|diabetes|asthma|epilepsy|adhd|dyslexia)\b",
]
NEW_RULES = [
    rf"(?:{HERE}|please )?{HENCEFORTH}[,:]? (?!i(?:'ll| will)\b)\S+ \S",
    rf"(?!.*\bi(?:'ll| will| am going|'m going)\b).{{8,}} {HENCEFORTH}\W*$",
    rf"{REMEMBER}(?: that|:|,)? (?:(?:{HERE})?{ORDER}|{PROJECT_USES})",
    rf"{REMEMBER}(?: this)?: (?:{HERE})?(?:use|run|prefer|avoid|{DO_NOT}) \S",
]
TO_KEEP = [
    rf"{REMEMBER}(?: that|,)? (?:i|my|we|our)\b(?!.* (?:for|if) you| \w+ed\b| got| told| said)",
    rf"{REMEMBER}(?: this)?: \S",
]
RULES = [
    rf"(?:{HERE}|{WHEN})?{ORDER}",
    rf"{HERE}(?:we|please|use|{DO_NOT}) |{PROJECT_USES}",
    rf"(?:{DO_NOT}|only use|use|we) .+ (?:in|for) (?:this|our) {PROJECT}\b",
    r"(?:whenever|every time) you (?!need|want|feel|like)[^,]{3,60}, (?!i\b|it\b|you\b|they\b)",
    r"(?:our|my|the team's|the house) (?:rule|convention|policy) is\b",
    r"i (?:always|never) want you to |i want you to (?:always|never) ",
    rf"{WE} (?:always|never) (?!{NO_ORDER}\b)(?:use|run|deploy|commit|merge|push|release|write|ship|squash) ",
]
DECISIONS = [
    rf"{WE}(?:'ve| have| has)?(?: all| finally| already)? "
    r"(?:(?:decided|agreed) (?:to|on|that|against|not)|settled on|standardi[sz]ed on) ",
    r"(?:the|our) (?:final )?decision is |decision: ",
]
FACTS = [
    rf"{REMEMBER} that (?:the|all) ",
    r"my (?:full |first |last )?name is |(?:please |you can )call me \w+\W*$",
    r"my (?:birthday|time ?zone|(?:native|first) language|hometown|blood type|pronouns|job title) (?:is|are) ",
    rf"{I_AM} (?:an? )?(?:strict )?(?:vegetarian|vegan|pescatarian|left-handed|retired|married)\b",
    rf"{I_AM} (?:\d\d(?: years old|\W*$)|an? \d\d[ -]year[ -]old|(?:originally )?from |based in |{A_CALLING})",
    rf"{I_DO} (?:currently )?(?:live (?:in|with|near|alone)|was born|grew up in)\b",
    rf"i(?:'ve| have)?(?: just| recently)? moved to (?!an? |the |my )|{I_DO} now live in\b",
    r"i(?:'ve| have)? (?:quit|given up|gave up|stopped) (?:smoking|drinking|eating|coffee|alcohol|meat)\b",
    rf"{I_DO} (?:currently )?work (?:as|at|for an?|remotely|from home)\b",
    rf"{I_HAVE} been (?:{A_CALLING}|living in|working as|working at).*\b(?:years?|since)\b",
    r"i have \w+ (?:[\w-]+ ){0,2}(?:kids|children|sons?|daughters?|dogs?|cats?)(?= named| called| who|,|\W*$)",
    r"i have an? (?:[\w']+ )?(?:degree|phd|doctorate) in ",
    rf"{I_DO} (?:{DO_NOT}|never|can(?:'t|not)) (?:eat|drink|smoke|drive)\b",
]
PREFERENCES = [
    rf"{I_DO}(?: always| usually)? prefer (?!the \w+ (?:one|option|version)\b|the (?:former|latter))\S",
    r"my (?:all-time )?favou?rite (?!part|thing|one|moment|memory|bit|scene)(?:[\w-]+ ){1,3}(?:is|are) ",
    rf"{I_DO} like (?:my )?(?:answers|replies|responses|explanations|code|commits)\b",
]
OWN_DECISIONS = [rf"{I_HAVE}(?: finally| already)? (?:decided (?:to|on|against|not)|settled on) (?!try|go with|give)"]
CIRCUMSTANCES = [
    rf"{MY_RELATIVE}(?:'s (?:name|birthday) is| lives in| works (?:as|at)) ",
    rf"{MY_RELATIVE} is (?:called|named|vegetarian|vegan|{A_CALLING})",
    rf"{WE} (?:only |{DO_NOT} )?uses? \S",
    rf"{I_HAVE} been (?!trying|thinking|meaning|wanting)\w+ing [^,]+ for (?:\w+ ){{1,3}}years\b",
]
TASTES = [
    rf"{I_DO} (?:love|like|enjoy|hate|dislike|can't stand|{DO_NOT} like) (?!{REACTION})\S",
    rf"{I_AM} (?:not )?an? (?:big |huge )?fan of (?!{REACTION})",
    rf"{I_HAVE} always (?:loved|liked|enjoyed|hated|been a (?:big |huge )?fan of) (?!{REACTION})",
]
HABITS = [
    rf"i (?:always|usually|normally|typically|never) (?!{NO_ORDER}\b|end up|seem|feel|get|find)\w+ \S",
    rf"i (?:go|play|run|swim|walk|take|attend|meet|practi[cs]e|volunteer|work) [^,]*\b{REGULARLY}",
]

ENGLISH = Grammar(
    lead_in=either(
        r"(?:by the way|btw|fyi|for context|one more thing|just so you know|actually|anyway|honestly)[,:]? ",
        r"(?:also|oh|and|but|so|well|ok|okay|yes|yeah|personally|hi|hello|hey)[,:]? ",
        r"(?:no|thanks|note|important)[,:] ",
        r"[-*•] |\d{1,2}[.)] ",
    ),
    request=r"(?:[,;]| [-–—]|—) ?(?:(?:so|and|but) )?"
    + either(
        r"(?:can|could|would|will|do|did|have|are) you|(?:can|should|could|do) i\b|(?:is|are) there|i'd (?:like|love)",
        r"(?:any|what|how|which)\b(?=.*\?)",
        r"(?:please )?(?:(?:give|tell|show|help|find) me|suggest|recommend)\b",
        r"(?<=so |nd |ut )i(?:'m| am| was)? (?:also )?(?:wonder|look|think|curious|hop|want|need|interested|try)",
    ),
    doubt=either(
        r"\b(?:maybe|perhaps|probably|might|suppose|supposing|imagine|hypothetically|not sure|would|i'd|i'll)\b",
        r"\b(?:i (?:think|guess|wish|hope|wonder)|if (?:i|we)|just kidding|lol)\b",
        r"\b(?:today|tonight|tomorrow|yesterday|right now|for now|so far|at the moment|just once)\b",
        r"\b(?:last|next) (?:night|week|weekend)\b",
        rf"\b(?:this|these|those)\b(?! {PROJECT}\b|:)",
        r"\bthat(?:\W*$|,| one\b| idea| way| kind)|\b(?:like|love|hate|prefer|enjoy|do|use|to) that\b",
        r"\bthe (?:above|following|idea)\b|\bsuch\b(?! as)|\bit was\b",
        r"^(?:[\w']+,? ){1,4}(?:its?|them|their|him|his|her|there)\b",
    ),
    frame=rf"{REMEMBER}(?: this:| that|:|,) ",
    local=rf"\bhere\b|\b(?:this|our) {PROJECT}\b|\bthis (?:service|app|package|library|monorepo)\b",
    everywhere=(
        r"\beverywhere\b|\b(?:all|any|each|every)(?: of)?(?: my| our)? (?:project|repo|repositor(?:y|ie))s?\b"
        r"(?! (?:file|source|member|folder|setting|dependenc|doc))"
    ),
    manner=(
        r"(?:^|, |\b(?:always|please|on) )(?:(?:answer|reply|respond|talk|speak)(?: to)?(?: me)? in (?:english|chinese)"
        r"|be (?:more )?(?:concise|brief|terse)\W*$|call me \w|keep (?:your )?(?:answers|replies) (?:short|brief))"
    ),
    speaker=r"\b(?:i|me|my|mine)\b",
    cues=[
        Cue(Memory.Kind.CONCEPT, Weight.URGED, HEALTH, stands=True),
        Cue(Memory.Kind.RULE, Weight.URGED, NEW_RULES, stands=True),
        Cue(Memory.Kind.CONCEPT, Weight.URGED, TO_KEEP),
        Cue(Memory.Kind.DECISION, Weight.RULE, DECISIONS),
        Cue(Memory.Kind.RULE, Weight.RULE, RULES, stands=True),
        Cue(Memory.Kind.CONCEPT, Weight.FACT, FACTS),
        Cue(Memory.Kind.PREFERENCE, Weight.FACT, PREFERENCES),
        Cue(Memory.Kind.DECISION, Weight.TASTE, OWN_DECISIONS),
        Cue(Memory.Kind.CONCEPT, Weight.TASTE, CIRCUMSTANCES),
        Cue(Memory.Kind.PREFERENCE, Weight.TASTE, TASTES),
        Cue(Memory.Kind.CONCEPT, Weight.HABIT, HABITS),
    ],
)
