from typing import Any

from django import template
from django.utils.translation import gettext_lazy as _

from chat.topics import check_ins
from mcpbridge.pending import count_pending
from spaces.accounts import roles, visitors
from spaces.models import Role, Space
from spaces.search.index import rebuilding

register = template.Library()

PAGES = {
    "star_map": _("Star map"),
    "library": _("Library"),
    "timeline": _("Timeline"),
    "chat": _("Chat"),
    "review": _("Review"),
    "changes": _("Changes"),
    "agents": _("Agents"),
    "workshop": _("Workshop"),
}
WORKSHOP_TABS = {
    "workshop": _("Sources"),
    "imports": _("Imports"),
    "folders": _("Folders"),
    "jobs": _("Compilation"),
    "model_settings": _("Model"),
    "semantic_settings": _("Embeddings"),
    "agent_setup": _("Connect an agent"),
    "rules": _("Rules files"),
    "backups": _("Export and backup"),
    "server": _("Server"),
    "members": _("Members"),
    "audit": _("Audit"),
    "space_settings": _("This space"),
}


@register.inclusion_tag("xingxi/parts/navigation.html")
def navigation(space: Space | None, section: str) -> dict[str, Any]:
    return {
        "space": space,
        "section": section,
        "spaces": Space.objects.all(),
        "pages": PAGES.items(),
        "waiting": count_pending(space) if space else 0,
        "unread": check_ins.list_unread(space) if space else (),
    }


@register.inclusion_tag("xingxi/parts/tabs.html")
def workshop_tabs(space: Space, current: str) -> dict[str, Any]:
    is_team = visitors.signed_in()
    is_owner = roles.may(space, Role.OWNER)
    is_administrator = roles.is_administrator()
    is_offered = {
        "folders": is_administrator or space.synced_folders.exists(),
        "model_settings": is_administrator,
        "semantic_settings": is_administrator,
        "backups": is_administrator or is_owner,
        "server": is_administrator,
        "members": is_team,
        "audit": is_team and is_owner,
        "space_settings": is_owner,
    }
    tabs = [(name, label) for name, label in WORKSHOP_TABS.items() if is_offered.get(name, True)]
    return {"space": space, "current": current, "tabs": tabs}


@register.inclusion_tag("xingxi/parts/account_menu.html")
def account_menu() -> dict[str, Any]:
    return {"person": visitors.signed_in()}


@register.inclusion_tag("xingxi/parts/rebuild.html")
def rebuild_notice() -> dict[str, Any]:
    return {"percent": rebuilding.percent_done()}
