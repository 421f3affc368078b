from django.urls import path

from mcpbridge import views

urlpatterns = [path("workshop/agents/", views.setup, name="agent_setup")]
