"""What the daemon has its workers run. It can name these without the time that importing the parsers takes."""


def parse_batch(files: list[tuple[bytes, str]], fallback: str = "") -> list[bytes]:
    from libucksd.source.syntax import parser

    return parser.parse_batch(files, fallback)


def tabulate_batch(files: list[tuple[bytes, str]]) -> list[bytes]:
    from libucksd.source.references import tabulate

    return tabulate.tabulate_batch(files)
