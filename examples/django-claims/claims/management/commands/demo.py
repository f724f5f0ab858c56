import signal
from argparse import ArgumentParser
from datetime import date
from typing import Any

from claims.models import Claim, Item, Policy, Repairer
from django.contrib.auth.models import User
from django.core.management import BaseCommand, call_command
from django.db import connection

POLICIES = {"ada": ["Home H-1042", "Bicycle B-2210"], "bob": ["Car C-7731"]}
REPAIRERS = [
    ("R-101", "Northside Plumbing", "Leeds"),
    ("R-102", "Spoke and Chain", "York"),
    ("R-103", "Clearview Glass", "Leeds"),
]


class Command(BaseCommand):
    help = "Makes a database with sample data, and serves the site."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("port", type=int)

    def handle(self, *args: Any, port: int, **options: Any) -> None:
        call_command("migrate", verbosity=0)
        with connection.schema_editor() as editor:
            for model in (Policy, Repairer, Claim, Item):
                editor.create_model(model)
        for name, policies in POLICIES.items():
            holder = User.objects.create_user(name, password=name)
            for policy in policies:
                Policy.objects.create(holder=holder, name=policy, starts_on=date(2026, 3, 1))
        for code, name, town in REPAIRERS:
            Repairer.objects.create(code=code, name=name, town=town)
        # An orderly exit deletes the database.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        call_command("runserver", f"127.0.0.1:{port}", use_reloader=False)
