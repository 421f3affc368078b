"""Django's admin as a read-only window on the data. The owner's sign-in has already been checked."""

from typing import Any

from django.apps import apps
from django.conf import settings
from django.contrib import admin
from django.contrib.auth.models import AnonymousUser
from django.db.models import Model
from django.http import HttpRequest

HIDDEN_FIELDS = {"key_hash", "vector"}


class ReadOnlySite(admin.AdminSite):
    site_header = site_title = "Xingxi"

    def has_permission(self, request: HttpRequest) -> bool:
        request.user = AnonymousUser()  # The admin's templates expect one.
        return True

    def get_urls(self) -> list[Any]:
        accounts = {"login", "logout", "password_change", "password_change_done"}
        return [url for url in super().get_urls() if getattr(url, "name", None) not in accounts]


class ReadOnlyAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    show_full_result_count = False
    list_select_related = False

    def get_fields(self, request: HttpRequest, obj: Model | None = None) -> list[Any]:
        return [field.name for field in self.opts.concrete_fields if field.name not in HIDDEN_FIELDS]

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
