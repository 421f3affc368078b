from django.urls import path

from mcpbridge import views

urlpatterns = [
    path("workshop/agents/", views.setup, name="agent_setup"),
    path("workshop/agents/keys/<uuid:key_id>/revoke/", views.revoke_key, name="key_revoke"),
]
