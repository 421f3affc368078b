"""What a sentence is about, in either language. What lasts is mostly about tools and ways of working.

A "should" about a button or a page nearly always specifies the feature in hand.
"""

from knowledge.suggestions.grammar import either


def _any_word(*words: str) -> str:
    """A Chinese character beside a word is a boundary too."""
    return rf"(?<![a-z/_.-]){either(*words)}(?![a-z/_-])"


TOOL = _any_word(
    r"python|typescript|javascript|node(?:\.?js)?|deno|bun|java|kotlin|swift(?:ui)?|rust|golang|ruby|php|dart|c\+\+|c#",
    r"\.net|scala|elixir|lua|bash|zsh|fish|powershell",
    r"react|vue|svelte(?:kit)?|angular|(?:next|nuxt|nest)\.?js|nuxt|astro|express|django|flask|fastapi|rails|laravel",
    r"spring|flutter|expo|electron|tauri|unity|godot|unreal|qt|tailwind|bootstrap|shadcn|htmx|jquery|wordpress",
    r"pydantic|sqlalchemy|prisma|drizzle|zod|pandas|polars|pytorch|langchain|graphql",
    r"uv|pip|poetry|conda|venv|npm|pnpm|yarn|vite|webpack|gradle|maven|cargo|cmake|(?:home)?brew|nix(?:os)?",
    r"pytest|jest|vitest|playwright|cypress|ruff|mypy|eslint|prettier|biome",
    r"postgres(?:ql)?|mysql|sqll?ite3?|mongo(?:db)?|redis|kafka|supabase|firebase|firestore",
    r"docker|podman|kubernetes|k8s|terraform|ansible|nginx|aws|azure|gcp|vercel|netlify|cloudflare|heroku|gitlab",
    r"linux|ubuntu|debian|fedora|arch|mac(?:os|book)?|windows|wsl2?|ios|iphone|android|raspberry",
    r"vs ?code|(?:neo|n)?vim|emacs|xcode|intellij|tmux",
)
PRACTICE = either(
    _any_word(
        r"commits?|branch(?:es)?|prs?|pull requests?|tests?|testing|lint\w*|deploy(?:ments?)?|prod(?:uction)?|ci",
        r"comments?|docstrings?|docs|documentation|changelog|readme|prompts?|emojis?|attribution|naming",
        r"dependenc(?:y|ies)|librar(?:y|ies)|libs?|packages?|frameworks?|containers?|env|secrets?|credentials",
        r"migrations?|constants|fallbacks?|mocks?|hard-? ?cod\w+|backwards? compat\w+|new files|patterns?|standards?",
    ),
    r"提交|注释|文档|依赖|命名|编译|部署|构建|容器|进程|脚本|框架|架构|日志|密钥|硬编码|写死|兜底|新文件|风格|测试|单测|事务|规[范则]",
)
SCREEN = either(
    _any_word(
        r"buttons?|icons?|pages?|screens?|views?|panels?|tabs?|menus?|cards?|grids?|columns?|modals?|dialogs?|forms?",
        r"navbar|sidebar|header|footer|dashboard|dropdown|images?|logos?|titles?|headings?|items?|box(?:es)?",
        r"(?:click|scroll|hover|align|display|show)\w*|visible|appear|size|width|height|\d+ ?px|left|top|bottom",
    ),
    r"按钮|图标|页面|界面|弹窗|弹框|菜单|列表|卡片|点击|显示|滚动|下拉|字体|左[侧边]|右[侧边上下]",
)
