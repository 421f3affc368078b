"""How rules, decisions, preferences and lasting facts are stated in Chinese, in simplified characters."""

from knowledge.models import Memory
from knowledge.suggestions.grammar import Cue, Grammar, Weight, either

WITHIN = r"[^，,。；;]"  # a character of the same clause
END = r"(?:[，,。！!]|$)"
ME = r"我(?:个人|本人|自己|其实|平时|一直|从小|一向|向来|还是|真的|也|都|就)*"
WE = r"(?:我们(?:团队|组|公司)?|咱们|团队)"
YOU = r"(?:请你?|你要?)?"
VERY = r"(?:很|最|更|挺|特别|非常|比较|超级?)"
HENCEFORTH = r"(?:从(?:现在|今天|今)(?:开始|起|以后|往后)|以后|今后|往后)"
PROJECT = r"(?:项目|仓库|代码库|团队)"
HERE = rf"(?:在?(?:这个|本|我们的?){PROJECT}[里中]?[，,]?)"
MY_RELATIVE = r"我(?:的|们?家)?" + either(
    r"老婆|妻子|太太|老公|丈夫|爱人|[男女]朋友|儿子|女儿|孩子|爸爸?|妈妈?|父亲|母亲",
    r"[表堂]?(?:哥哥?|姐姐?|弟弟?|妹妹?)|爷爷|奶奶|外公|外婆|叔叔|阿姨|舅舅|姑姑",
    r"老板|上司|领导|导师|室友|同事|猫|狗",
)
CALLING = either(
    r"[师员生家]|经理|总监|主管|教授|护士|会计|司机|警察|记者|编辑|工人|农民",
    r"博士|硕士|开发|素食者|素食主义者|左撇子",
)
BINDING = either(
    r"都|一律|统一|请|不要|不许|不准|不用|必须|务必|记得|只用|改用|叫我|禁止|永远",
    r"(?<![特区分告级类识])别",
)
# After "never", these are words of comfort and not an order.
NO_ORDER = r"(?:不?要?(?:放弃|忘记|低估|灰心|气馁|担心|客气|害怕|停))"
REMEMBER = r"(?:请你?|帮我|你要)?(?:记住|记一下|记下来?|牢记)"

HEALTH = [
    rf"(?:{ME}|{MY_RELATIVE})(?:[对吃]{WITHIN}{{1,16}}|{WITHIN}{{0,4}})(?:过敏|不耐受)(?!了)",
    rf"(?:{ME}|{MY_RELATIVE})患?有{WITHIN}{{0,4}}(?:糖尿病|高血压|哮喘|痛风|癫痫|色盲|焦虑症|抑郁症)",
]
NEW_RULES = [
    rf"{HERE}?(?:{YOU}|{WE}){HENCEFORTH}(?!我(?!们)|会|有|再说|的日子)[，,]?"
    rf"(?:用|(?:{WITHIN}{{0,20}}[，,])?{WITHIN}{{0,16}}{BINDING})(?!会|{NO_ORDER}).{{2}}",
    rf"{WITHIN}{{1,12}}(?<![了完])以后(?:都|一律|统一)(?:用|要|不|别|得|写|放|改).",
    rf"{REMEMBER}[：:，,]?(?!我(?!们)){WITHIN}{{0,16}}(?:以后|永远|不要|必须|一律|禁止)(?!{NO_ORDER}).{{2}}",
]
TO_KEEP = [rf"{REMEMBER}(?:[：:]|[，,]? ?(?=我)).{{4}}"]
RULES = [
    rf"{HERE}?{YOU}(?:永远|绝对|任何时候都)(?:不要|不能|不许|别)(?!{NO_ORDER}).{{2}}",
    rf"{HERE}?{YOU}(?:禁止|严禁|始终使?用|总是使?用).{{2}}",
    rf"(?:{REMEMBER}[：:，,]?)?{HERE}只?使?用的?是?.{{2}}",
    rf"{HERE}{WITHIN}{{0,10}}(?:统一|一律|必须|不要|禁止|不用|只用|都用|都要).{{2}}",
    rf"{WITHIN}{{0,12}}(?:(?<!千篇)一律|统一使?用).{{2}}",
    r"每次[^我，,。]{1,16}[，,]?(?:都要|都必须|都请|务必)(?!花|等).{2}",
    rf"{WE}的?(?:规定|约定|规范|惯例|原则)是",
]
DECISIONS = [
    rf"{WE}(?:已经?|最终|最后|一致|讨论后)*(?:决定|商定|敲定|约定|说好|定了).{{3}}",
    r"(?:最终|最后)决定.{3}",
]
FACTS = [
    rf"{REMEMBER}[，,] ?(?!你|只要|无论|不管|{WITHIN}*{NO_ORDER}|.*重要|.*[！!]).{{4}}",  # and not a word of advice
    r"我的(?:名字|生日|母语|老家|家乡|职业|专业|血型|时区)[是叫在]",
    rf"我叫(?![你他她了车]|外卖){WITHIN}{{2,8}}{END}|(?:请|可以)叫我{WITHIN}{{1,8}}{END}",
    rf"{ME}是(?:一?[名个位]{WITHIN}{{0,12}}|(?![说想在不要来]){WITHIN}{{0,6}}){CALLING}{END}",
    rf"{ME}(?:现在|目前|家)?(?:住在|定居|来自|出生[在于]|毕业于|老家[在是]|今年\d+岁)",
    rf"{ME}(?:已经|最近|刚)?(?:搬[到去]了?{WITHIN}{{2,10}}了?{END}|戒[掉了]*{WITHIN}{{1,4}}了)",
    rf"{ME}(?:现在|目前)?在{WITHIN}{{2,16}}(?:工作|上班|任职){END}",
    rf"我(?:们?家)?(?:有|养了|养着)[一两二三四\d][个只条]{WITHIN}{{0,6}}(?:孩子|儿子|女儿|猫|狗)",
    rf"{ME}(?:(?:从来不|从不|不能|不)(?:吃|喝|抽烟)(?!了)|吃素)",
]
PREFERENCES = [rf"{ME}(?:更喜欢|偏好|偏爱|更?习惯|最喜欢的(?!部分|一点|是)|最爱的)(?![了你]).{{2}}"]
OWN_DECISIONS = [r"我(?:已经|最终)?决定了?+(?!试|去|先).{3}"]
CIRCUMSTANCES = [
    rf"{MY_RELATIVE}(?:的?(?:名字|生日|老家)[是叫在]|叫(?![我你他她了])|住在)",
    rf"{MY_RELATIVE}(?:是{WITHIN}{{0,10}}{CALLING}|在{WITHIN}{{2,16}}(?:工作|上班)){END}",
    rf"{WE}(?:一直|都|只)?使?用的是.{{2}}",
]
TASTES = [rf"{ME}{VERY}?(?:不太?)?(?:喜欢|讨厌|热爱|爱[吃喝看听])(?![你的上]|看到|听到)[^，,。！!]"]
HABITS = [rf"{ME}(?:每天|每周|通常|一般都).{{4}}"]

CHINESE = Grammar(
    lead_in=either(
        r"(?:对了|还有|顺便说一[下句]|顺便一提|好的?|嗯+|哦|是的|对|你好|谢谢|那么?)[，,：: ]+",
        r"(?:另外|不过|但是|其实|所以)[，,：: ]*",
        r"[-*•] |\d{1,2}[.)、] ?",
    ),
    request=rf"[，,；;](?={WITHIN}*(?:[吗呢？?]|什么|怎么|哪些|能不能|有没有|帮我|给我推荐|请推荐|请问))",
    doubt=either(
        r"如果我|假如|假设|要是|万一|也许|或许|(?<![尽不])可能|大概|好像|说不定|希望能|开玩笑|^(?:同事|有人|朋友)(?:建议|觉得|认为)",
        r"吗|是不是|要不要|能不能|有没有|好不好|行不行|怎么[办样]|为什么|哪|(?:什么|呢)\W*$",
        r"(?<!从)今天|今晚|明天|昨天|刚才|本次|暂时|[上下]周|上面|下面|以下|上述",
        rf"[这那](?!个?{PROJECT})|^.{{0,8}}(?<![其吉])[它他她]",
    ),
    frame=rf"{REMEMBER}[：:，,] ?",
    local=rf"这里|(?:这个|本|我们的?){PROJECT}|这个(?:服务|应用)",
    everywhere=r"(?:所有|任何|每一?个|全部|哪个)的?(?:项目|仓库)(?!文件|代码|成员|目录|配置|依赖|文档)",
    manner=(
        r"(?:^|[，,]|以后|今后)[请你都]*(?:(?:回[答复]我?.{0,3}|[和跟]我(?!们).{0,6})(?:简[短洁]|[中英]文)"
        r"|用[中英]文(?:[和跟]我)?(?:回[答复]|交流|说))"
    ),
    speaker=r"我(?!们)",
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
