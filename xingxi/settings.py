import hashlib
import os
import secrets
from contextlib import suppress
from pathlib import Path

import tzlocal
from django.utils.functional import lazy

from spaces.lib import installation
from xingxi import public_url

PACKAGE_DIR = Path(__file__).resolve().parent
# The wheel carries templates/ and static/ inside the package.
ASSETS_DIR = PACKAGE_DIR.parent if installation.IS_CHECKOUT else PACKAGE_DIR
DEFAULT_DATA_DIR = Path(installation.locate_default_data())
DATA_DIR = Path(installation.locate_data())
# The address that members open. With it, people sign in to accounts.
PUBLIC_URL = public_url.parse(os.environ.get("XINGXI_PUBLIC_URL", ""))
# A host starts hooks and MCP servers with the data folder alone, so a folder with no database of its own names one.
DATABASE_URL = os.environ.get("XINGXI_DATABASE_URL", "").strip()
if not DATABASE_URL and not os.path.exists(DATA_DIR / "xingxi.sqlite"):  # noqa: PTH110  # It never raises.
    with suppress(OSError):
        DATABASE_URL = (DATA_DIR / "database-url").read_text("utf-8", "replace").strip()


def _read_signing_key() -> str:
    from spaces.db import vault  # It reads these settings.

    return vault.get_signing_key()


# On one person's computer the key signs only passing notices, so it need not outlive the process.
HAS_LASTING_KEY = bool(PUBLIC_URL or DATABASE_URL)
SECRET_KEY = lazy(_read_signing_key, str)() if HAS_LASTING_KEY else secrets.token_urlsafe()
ALLOWED_HOSTS = ["127.0.0.1", "localhost"]
ROOT_URLCONF = "xingxi.urls"

APPS_WITH_DATA = ["spaces", "changes", "knowledge", "chat", "mcpbridge"]
# Loading it takes a fifth of a command's time, so only a team server has it. Nothing in its tables is backed up.
TEAM_APPS = ["oauth2_provider"]
INSTALLED_APPS = [
    "xingxi",
    *APPS_WITH_DATA,
    *(TEAM_APPS if PUBLIC_URL else ()),
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "django_htmx",
]

# All must be able to run asynchronously. See StaticFilesMiddleware.
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "csp.middleware.CSPMiddleware",
    "xingxi.middleware.SameOriginMiddleware",
    "xingxi.middleware.StaticFilesMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "xingxi.middleware.SignInMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "xingxi.middleware.AppErrorMiddleware",
]
# The admin asks for Django's middleware for logins, which SignInMiddleware stands in for.
SILENCED_SYSTEM_CHECKS = ["admin.E408"]

DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": DATA_DIR / "xingxi.sqlite",
        "OPTIONS": {
            # Writers queue for the lock at BEGIN, so that none fails halfway when processes write at once.
            "transaction_mode": "IMMEDIATE",
            "timeout": 20,
            "init_command": (
                "PRAGMA synchronous=FULL; PRAGMA secure_delete=ON; "
                "PRAGMA cache_size=-32000; PRAGMA journal_size_limit=67108864"
            ),
        },
    }
}
if DATABASE_URL:
    from spaces.db.postgres.address import database_settings

    DATABASES["default"] = database_settings(DATABASE_URL)
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["django.templatetags.i18n", "spaces.templatetags.text", "spaces.templatetags.roles"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"
MESSAGE_STORAGE = "django.contrib.messages.storage.cookie.CookieStorage"

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS_DIR / "static"]
WHITENOISE_USE_FINDERS = True
WHITENOISE_ALLOW_ALL_ORIGINS = False

# Cookies ignore ports, so each installation names its own. A team's servers may each have another data folder.
INSTANCE = hashlib.sha256(PUBLIC_URL.encode() or bytes(DATA_DIR)).hexdigest()[:8]
OWNER_COOKIE_NAME = f"xingxi_{INSTANCE}"
SESSION_COOKIE_NAME = f"xingxi_{INSTANCE}_session"
BROWSER_COOKIE_NAME = f"xingxi_{INSTANCE}_browser"
CSRF_COOKIE_NAME = f"xingxi_{INSTANCE}_csrf"
CSRF_COOKIE_HTTPONLY = True
CSRF_FAILURE_VIEW = "xingxi.views.errors.csrf_failure"
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
        "object-src": ["'none'"],
    }
}
# A pasted source of two million Chinese characters, percent-encoded.
DATA_UPLOAD_MAX_MEMORY_SIZE = 32 * 1024**2

SESSION_COOKIE_AGE = 30 * 24 * 3600
PASSWORD_RESET_TIMEOUT = 3 * 24 * 3600
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.NumericPasswordValidator"},
]
if PUBLIC_URL:
    globals().update(public_url.build_settings(PUBLIC_URL, CONTENT_SECURITY_POLICY))

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "中文")]
LANGUAGE_COOKIE_NAME = "xingxi_language"
LANGUAGE_COOKIE_AGE = 400 * 24 * 3600
LOCALE_PATHS = [PACKAGE_DIR / "locale"]
TIME_ZONE = tzlocal.get_localzone_name() or "UTC"

# Errors only, on stderr: stdout belongs to MCP, and a request log would hold the sign-in link.
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"stderr": {"class": "logging.StreamHandler", "level": "ERROR"}},
    "root": {"handlers": ["stderr"], "level": "ERROR"},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}},
}
