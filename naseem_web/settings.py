import os
from pathlib import Path

from naseem_web.client.wire import data_folder
from naseem_web.tokens import cookie_name

os.environ["NASEEM_HOME"] = data_folder()
DATA_FOLDER = Path(data_folder())

# The wheel carries templates/ and static/ inside this package; a checkout has them beside it.
_PACKAGE = Path(__file__).parent
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

# Nothing signed with it outlives the process.
SECRET_KEY = os.urandom(32).hex()
DEBUG = False
# The guard checks Host, port included, before Django sees a request.
ALLOWED_HOSTS = ["127.0.0.1", "localhost"]
ROOT_URLCONF = "naseem_web.urls"
ASGI_APPLICATION = "naseem_web.asgi.application"

INSTALLED_APPS = [
    "memory",
    "core.llm",
    "studio.personas",
    "studio",
    "history",
    "history.sync",
    "lessons",
    "skills",
    "assistant",
    "studio.chat",
    "naseem_web",
]

MIDDLEWARE = [
    "naseem_web.live.date_pages",
    "django.middleware.csrf.CsrfViewMiddleware",
    "naseem_web.trouble.ExplainUnavailable",
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "OPTIONS": {
            "context_processors": ["django.template.context_processors.request", "naseem_web.views.sidebar"],
            "builtins": ["memory.templatetags.naseem", "django.templatetags.static"],
        },
    }
]

DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": DATA_FOLDER / "naseem.sqlite3",
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 20,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA secure_delete=ON",
        },
    }
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

CHANNEL_LAYERS = {
    "default": {"BACKEND": "channels.layers.InMemoryChannelLayer", "CONFIG": {"group_expiry": 10**9}}
}

STATIC_URL = "/static/"
STATIC_FOLDER = _ASSETS / "static"

CSRF_COOKIE_NAME = cookie_name("csrf")
CSRF_COOKIE_HTTPONLY = True
DATA_UPLOAD_MAX_MEMORY_SIZE = 64 * 2**20
# An export is read by its path, perhaps in another process.
FILE_UPLOAD_HANDLERS = ["django.core.files.uploadhandler.TemporaryFileUploadHandler"]

USE_I18N = False
USE_TZ = True
# Leaves the process in the machine's own zone. Templates show times through the `ago` filter.
TIME_ZONE = None
LOGGING_CONFIG = None
