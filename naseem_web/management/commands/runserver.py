import os
from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from naseem_web.client.local import run_locally


class Command(BaseCommand):
    help = "Runs the Naseem daemon, which is the only process that may write to the data folder."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("addrport", nargs="?", help="The port. The address is always loopback.")
        parser.add_argument("--noreload", action="store_true", help="The daemon never reloads.")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["addrport"]:
            os.environ["NASEEM_PORT"] = options["addrport"].rpartition(":")[2]
        run_locally(["serve", "--no-browser"])
