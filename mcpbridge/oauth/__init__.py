"""Sign-in for connectors, such as claude.ai, by django-oauth-toolkit. Only a team server installs that app."""
