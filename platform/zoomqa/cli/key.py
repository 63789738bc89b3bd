"""`zoomqa key`."""

import argparse
import hashlib
import secrets

from zoomqa.cli.options import Commands


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("key", help="make a key for the service's access file")
    parser.set_defaults(run=_key)


def _key(options: argparse.Namespace) -> None:
    key = secrets.token_urlsafe(32)  # Too long to guess, so a quick hash keeps it safe.
    print(f"key: {key}\nkey_sha256: {hashlib.sha256(key.encode()).hexdigest()}")
