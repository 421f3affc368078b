"""The little that search knows about English and Chinese."""

import re

# Irregular forms that a stemmer cannot join: "When did I buy it?" must find "I bought it".
# Forms that are also common words of their own (left, saw, rose, bit) are mostly left out.
IRREGULAR = """
become became; begin began begun; break broke broken; bring brought; build built; buy bought; catch caught;
child children; choose chose chosen; come came; deal dealt; draw drew drawn; drink drank drunk; drive drove driven;
eat ate eaten; fall fell fallen; feed fed; feel felt; fight fought; find found; fly flew flown; foot feet;
forget forgot forgotten; freeze froze frozen; get got gotten; give gave given; go went gone; grow grew grown;
hang hung; hear heard; hide hid hidden; hold held; keep kept; know knew known; lead led; learn learnt; lend lent;
lose lost; make made; man men; mean meant; meet met; mouse mice; pay paid; ride rode ridden; run ran; say said;
see saw seen; seek sought; sell sold; send sent; shoot shot; sing sang sung; sit sat; sleep slept;
speak spoke spoken; spend spent; stand stood; steal stole stolen; swim swam swum; take took taken; teach taught;
tell told; think thought; throw threw thrown; tooth teeth; understand understood; wake woke woken; wear wore worn;
wife wives; win won; woman women; write wrote written
"""
BASE_FORMS = {form: base for base, *forms in map(str.split, IRREGULAR.split(";")) for form in forms}

# Dropped from a query unless it has nothing else. They are indexed like any word.
FUNCTION_WORDS = """
a about also am an and any are as at be been being both but by can could d did didn do does doesn doing don for from
had has have having he her hers him his how i if in into is it its just ll m many me might much my of on or our
please re s shall she should so some t than that the their them then there these they this those to us ve was we
were what when where which who whom whose why will with would you your
"""
CHINESE_QUESTION_WORDS = re.compile(
    "是?什么时候|是?什么样|为什么|是?什么|怎么样?|怎样|是?哪[里儿些个一种位]?|是?多少|多久|多长时间|如何|是否|有没有"
    "|是不是|为何|何时|请问|是?谁|[吗呢啥]"
)
CHINESE_FUNCTION_CHARACTERS = "的了是在和与我你他她它们有过着吧啊这那个"

# Words that come up whatever the subject. A small space may hold one of them once, which does not make it telling.
EVERYDAY_WORDS = """
able actually add again ago all already always another anything around ask back bad because before after best better
big bit change check come continue down each else even ever everything few find first fine fix get give go good great
happen help here idea instead keep kind know last let like little long look lot make maybe mean more most need never
new next no not now off ok okay old one only other out over put quite really right run same say see seem set show
since small something sound start still such sure take tell thank thing think through time too try two up use very
want way well without work yes yet
"""
CHINESE_EVERYDAY_WORDS = """
一下 一个 一些 一点 一种 一遍 不对 不是 不能 东西 之前 之后 事情 今天 但是 使用 修改 其他 刚才 可以 可能 告诉 因为 如果
帮忙 应该 开始 意思 感觉 所以 时候 没有 添加 然后 现在 看看 知道 继续 觉得 谢谢 还是 还有 问题 需要 非常 已经
"""
# In "which city", the noun says what sort of answer is wanted, and the answer itself seldom has it.
SORT_OF_ANSWER = re.compile(
    r"\b(?:what|which) (?:city|town|country|place|area|kind|sort|type)\b|哪一?[个座]?(?:城市|地方|国家|地区)", re.I
)
NOW_WORDS = re.compile(
    r"\b(?:(?:right )?now|nowadays|current(?:ly)?|these days|at (?:present|the moment))\b|[现現]在|目前|如今|[当當]前",
    re.I,
)
PAST_WORDS = re.compile(
    r"\b(?:did|was|were|had|ever|used to|before|previous(?:ly)?|first|when)\b|[以之从]前|曾经?|当时|最初|过|时候", re.I
)
# A message that opens with one of these tells of someone other than its speaker.
OTHER_PEOPLE = """
he she mother mom mum father dad parent sister brother son daughter wife husband partner girlfriend boyfriend
grandmother grandma grandfather grandpa aunt uncle cousin friend colleague coworker boss neighbor neighbour
"""
CHINESE_OTHER_PEOPLE = "[他她妈爸哥姐弟妹]|老[婆公板]|父母|[父母]亲|儿子|女儿|爷爷|奶奶|[男女]?朋友|同[事学]|邻居"

# In these groups, a word before the colon finds the whole group, and one after it finds only itself.
# A question names a state of someone's life, and its answer may name only the event that changed that state.
STATES = """
live reside address: move relocate settle; work job employer company occupation: join hire quit resign promote;
study school college university: enrol enroll graduate; married single partner: marry wedding divorce engaged;
住 居住 住址: 搬 定居; 工作 上班 职业 单位 公司: 入职 跳槽 辞职 离职 任职; 上学 学校 大学 学历: 考上 入学 毕业;
单身 对象: 结婚 离婚 订婚 分手
"""
# A question can ask for a state by the sort of its answer alone: "Which city am I in?", "What course am I on?".
SORTS_OF_STATE = {
    "live": "city town village country place area neighborhood neighbourhood",
    "work": "firm organization organisation industry profession",
    "study": "course degree grade major",
    "住": "城市 地方 国家 地区 小区",
    "工作": "机构 行业 岗位 职位",
    "上学": "专业 年级",
}
# Everyday words for one thing.
RELATED = """
buy purchase: order; cost price: pay spend; fix repair; start begin; stop quit; favorite favourite prefer: love enjoy;
hobby pastime: enjoy; trip travel vacation: holiday visit; exercise workout: gym; ill sick illness; doctor physician;
film movie; picture photo pic; music: song band; book: novel read; food meal: dish; car vehicle; bike bicycle;
home: house apartment; spouse: wife husband; child kid: son daughter; parent: mother father mom mum dad;
mother mom mum; father dad; grandmother grandma; grandfather grandpa; pet: dog cat puppy kitten;
买 购买 入手: 下单; 价格 价钱: 花费; 喜欢 喜爱 爱好 偏好 最爱; 旅行 旅游 度假; 锻炼 健身 运动; 生病 得病; 医生 大夫;
电影 影片; 照片 相片; 电话 手机; 名字 姓名 名叫; 年龄 年纪: 岁; 老家 家乡 故乡; 妻子 老婆 太太; 丈夫 老公;
孩子 小孩: 儿子 女儿; 父母: 爸爸 妈妈 父亲 母亲; 妈妈 母亲 老妈; 爸爸 父亲 老爸; 宠物: 猫 狗
"""
# What a stem may have lost. With these, a word that is typed past its stem can still be completed.
ENDINGS = """
able ably al ally ance ant ate ation ed ence ent er es ful ible ic ical ies ing ion ism ity ive ization ize ly ment
ness ous
"""
