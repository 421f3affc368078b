from django.apps import apps
from django.urls import URLPattern, URLResolver, include, path, re_path
from django.views.i18n import set_language

from changes import views as changes_views
from knowledge.sources import corrections
from mcpbridge.transport.routes import hooks_route, memory_route
from spaces.views import spaces
from xingxi import admin
from xingxi.views import (
    accounts,
    audit,
    backups,
    exports,
    folders,
    imports,
    members,
    review,
    rules,
    search,
    server,
    sign_in,
    timeline,
)

space_pages: list[URLPattern | URLResolver] = [
    path("search/", search.search, name="search"),
    path("timeline/", timeline.timeline, name="timeline"),
    path("timeline/activity/", timeline.activity, name="activity"),
    path("review/", review.review, name="review"),
    path("review/card/", review.card, name="review_card"),
    path("review/count/", review.count, name="review_count"),
    path("review/decide/", review.decide, name="review_decide"),
    path("review/share/", review.share, name="review_share"),
    path("review/undo/", review.undo, name="review_undo"),
    path("workshop/uploads/<uuid:batch>/", imports.upload, name="import_upload"),
    path("workshop/uploads/<uuid:batch>/start/", imports.start, name="import_start"),
    path("workshop/web-page/", imports.web_page, name="import_web_page"),
    path("workshop/imports/", imports.listing, name="imports"),
    path("workshop/imports/<uuid:job_id>/", imports.progress, name="import_job"),
    path("workshop/rules/", rules.page, name="rules"),
    path("workshop/rules/import/", rules.import_rules, name="rules_import"),
    path("workshop/rules/export/", rules.export_rules, name="rules_export"),
    path("workshop/folders/", folders.listing, name="folders"),
    path("workshop/folders/<uuid:folder_id>/stop/", folders.stop, name="folder_stop"),
    path("workshop/backups/", backups.backup_page, name="backups"),
    path("workshop/server/", server.show, name="server"),
    path("workshop/server/stop/", server.stop, name="server_stop"),
    path("workshop/members/", members.listing, name="members"),
    path("workshop/members/add/", members.add, name="member_add"),
    path("workshop/members/role/", members.set_role, name="member_role"),
    path("workshop/members/remove/", members.remove, name="member_remove"),
    path("workshop/audit/", audit.of_space, name="audit"),
    path("export/", exports.export_space, name="export"),
    path("export/file/", exports.export_space_file, name="space_download"),
    path("memories/<uuid:memory_id>/export/", exports.export_memory, name="memory_export"),
    # Wired here, because a typed explanation is saved as a source, and the changes app stands below sources.
    path(
        "changes/new/<uuid:record_id>/",
        changes_views.write,
        {"explain": corrections.save_explanation},
        name="change_write",
    ),
    path("", include("spaces.urls")),
    path("", include("changes.urls")),
    path("", include("knowledge.urls")),
    path("", include("chat.urls")),
    path("", include("mcpbridge.urls")),
]

urlpatterns = [
    path("", spaces.home, name="home"),
    path("spaces/new/", spaces.create, name="space_create"),
    path("s/<uuid:space_id>/", include(space_pages)),
    re_path(r"^(?:api/)?memory/(?P<action>recall|submit|feedback|graph-explore)$", memory_route, name="memory_route"),
    path("sign-in/", sign_in.sign_in, name="sign_in"),
    path("sign-out/", sign_in.sign_out, name="sign_out"),
    path("password/", sign_in.change_password, name="password_change"),
    path("password/<int:user_id>/<token>/", sign_in.set_password, name="password_set"),
    path("accounts/", accounts.listing, name="accounts"),
    path("accounts/disable/", accounts.disable, name="account_disable"),
    path("accounts/enable/", accounts.enable, name="account_enable"),
    path("accounts/erase/", accounts.erase, name="account_erase"),
    path("accounts/rights/", accounts.set_rights, name="account_rights"),
    path("accounts/audit/", audit.of_server, name="server_audit"),
    path("hooks", hooks_route, name="hooks_route"),
    path("language/", set_language, name="set_language"),
    path("admin/", admin.site.urls),
]
if apps.is_installed("oauth2_provider"):
    urlpatterns.append(path("", include("mcpbridge.oauth.urls")))

handler400 = "xingxi.views.errors.bad_request"
handler404 = "xingxi.views.errors.not_found"
handler500 = "xingxi.views.errors.server_error"
