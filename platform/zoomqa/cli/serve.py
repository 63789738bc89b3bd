"""`zoomqa serve`."""

import argparse

from zoomqa.cli.options import MODEL_OPTIONS, Commands, add_model_options, add_settings_options


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("serve", help="answer over HTTP, with a web page")
    add_model_options(parser)
    add = parser.add_argument
    add("--host", default="127.0.0.1", metavar="H", help="where to listen (default: loopback)")
    add("--port", type=int, default=8000, metavar="P", help="default: 8000")
    add(
        "--allow-anonymous",
        action="store_true",
        help="listen beyond loopback without ZOOMQA_API_KEY",
    )
    add_settings_options(parser)
    parser.set_defaults(run=_serve)


def _serve(options: argparse.Namespace) -> None:
    from zoomqa.settings import read_overrides
    from zoomqa_serve.server import run
    from zoomqa_serve.settings import ServiceSettings

    settings = ServiceSettings.of(read_overrides(options.settings, options.set)).but(
        **{name: getattr(options, name) for name in MODEL_OPTIONS},
        allow_anonymous=options.allow_anonymous or None,
    )
    run(settings, host=options.host, port=options.port, address=options.address)
