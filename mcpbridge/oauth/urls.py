from django.urls import path
from oauth2_provider import urls
from oauth2_provider import views as toolkit

from mcpbridge.oauth import views

# The library finds its routes by these names.
app_name = "oauth2_provider"
urlpatterns = [
    *urls.metadata_urlpatterns,
    path("oauth/authorize/", views.consent, name="authorize"),
    path("oauth/token/", views.Token.as_view(), name="token"),
    path("oauth/revoke/", toolkit.RevokeTokenView.as_view(), name="revoke-token"),
    path("oauth/register/", views.register, name="dcr-register"),
    path(
        "oauth/register/<str:client_id>/",
        toolkit.DynamicClientRegistrationManagementView.as_view(http_method_names=["get", "delete"]),
        name="dcr-register-management",
    ),
]
