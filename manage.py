#!/usr/bin/env python
import os
import sys

from django.core.management import execute_from_command_line

from naseem_web.client.lifecycle import make_folders
from naseem_web.client.wire import data_folder

if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "naseem_web.settings")
    make_folders(data_folder())
    execute_from_command_line(sys.argv)
