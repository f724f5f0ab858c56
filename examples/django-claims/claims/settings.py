"""Settings for a demonstration on this computer only. The database lasts as long as the process."""

import os
import secrets
import tempfile

CODRAFT_URL = os.environ.get("CODRAFT_URL", "http://127.0.0.1:8470")
CODRAFT_EMBED_SECRET = os.environ["CODRAFT_EMBED_SECRET"]

SCRATCH = tempfile.TemporaryDirectory(prefix="claims-")
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": f"{SCRATCH.name}/claims.sqlite3"}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

DEBUG = True
SECRET_KEY = secrets.token_hex()
ROOT_URLCONF = "claims.urls"
STATIC_URL = "static/"
LOGIN_URL = LOGOUT_REDIRECT_URL = "login"
LOGIN_REDIRECT_URL = "claims"
INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "claims",
]
MIDDLEWARE = [
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {"context_processors": ["django.contrib.auth.context_processors.auth"]},
    }
]
