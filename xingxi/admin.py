"""Django's admin as a read-only window on the data. The sign-in has already been checked."""

from functools import wraps
from typing import Any

from django.apps import apps
from django.conf import settings
from django.contrib import admin
from django.contrib.auth.models import AnonymousUser
from django.db.models import Model
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from spaces.accounts import roles
from spaces.lib import acting

HIDDEN_FIELDS = {"key_hash", "vector"}


class ReadOnlySite(admin.AdminSite):
    site_header = site_title = "Xingxi"

    def has_permission(self, request: HttpRequest) -> bool:
        request.user = AnonymousUser()  # The admin's templates expect one.
        return True

    def admin_view(self, view: Any, cacheable: bool = False) -> Any:
        """Show no private row, not even one's own. The page is rendered here, since its queries are lazy."""

        @wraps(inner := super().admin_view(view, cacheable))
        def shared_view(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
            roles.require_administrator()
            with acting.shared_only():
                response: HttpResponse = inner(request, *args, **kwargs)
                return response.render() if isinstance(response, TemplateResponse) else response

        return shared_view

    def get_urls(self) -> list[Any]:
        accounts = {"login", "logout", "password_change", "password_change_done"}
        return [url for url in super().get_urls() if getattr(url, "name", None) not in accounts]


class ReadOnlyAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    show_full_result_count = False
    list_select_related = False

    def get_fields(self, request: HttpRequest, obj: Model | None = None) -> list[Any]:
        """With accounts, a related row is shown by its key alone, since it may be private."""
        fields = [field for field in self.opts.concrete_fields if field.name not in HIDDEN_FIELDS]
        return [field.attname if acting.person() else field.name for field in fields]

    def get_readonly_fields(self, request: HttpRequest, obj: Model | None = None) -> list[Any]:
        return self.get_fields(request, obj)

    def has_module_permission(self, request: HttpRequest) -> bool:
        return True

    def has_view_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return True

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False


site = ReadOnlySite()
for label in settings.APPS_WITH_DATA:
    site.register(apps.get_app_config(label).get_models(), ReadOnlyAdmin)
