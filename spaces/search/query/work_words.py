"""What a developer's text is about, once the words that any such text has are gone."""

import re

from spaces.search.index.analysis import analyse, index_terms, to_search_term

# Nearly every coding task says these, so sharing one says nothing.
WORK_WORDS = re.compile(
    r"\b(?:(?:fix|add|implement|support|need|help|work|want|bug|issue|problem|task|feature|file|project|function)"
    r"(?:e?s|ed|ing)?|(?:updat|chang|creat|mak|us|improv|writ|remov|cod)(?:e[sd]?|ing)"
    r"|new|after|before|not|dont|all|get)\b"
    r"|修复|修改|添加|增加|新增|实现|更新|支持|需要|使用|问题|功能|代码|文件|项目|一个|一下|帮我",
    re.IGNORECASE | re.ASCII,
)
# These are common in any project, however rare they are in a small space.
COMMON_WORDS = """
above app application argument array below block body branch break build button call case class clean client column
command comment component content copy correct count current data default delete description detail difference
directory display doc document empty end entry error example exist explain fail field first folder form format full
generate handle header helper id import include index information input item key last leave level library line link
list load local logic loop main message method mode model module move name number object open option order output
package page parameter part pass path place point post print process read reason rename replace request require result
return row rule save screen script section select send server service setting short show side simple single size
sort source split state status step string structure system table test text three title top type user value variable
version view word wrong bug code feature file function issue project
页面 按钮 接口 数据 方法 函数 变量 显示 内容 信息 用户 测试 错误 返回 删除 名字 名称
列表 组件 默认 逻辑 直接 地方 里面 这里 改成
"""
COMMON_TERMS = frozenset(map(to_search_term, index_terms(analyse(COMMON_WORDS))))
SHORT_NUMBER = re.compile(r" (?:\d{1,2}|[a-z]) ")


def strip_work_words(text: str) -> str:
    return WORK_WORDS.sub(" ", text).strip()


def drop_common(search_terms: frozenset[str]) -> frozenset[str]:
    return search_terms - COMMON_TERMS


def drop_short(search_terms: frozenset[str]) -> frozenset[str]:
    """Leave out small numbers and lone letters, which are mostly split off a name."""
    return frozenset(each for each in search_terms if not SHORT_NUMBER.fullmatch(each))


def cut_middle(text: str, most_bytes: int) -> str:
    """Return a text's start and end. What was pasted lies between them."""
    half = most_bytes * len(text) // max(len(text.encode()), 1) // 2
    return text if len(text) <= 2 * half else f"{text[: half - 1]}\n{text[-half:]}"
