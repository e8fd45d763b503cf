"""Turns the fields of `Options` into flags, and groups their help by topic."""

from collections.abc import Collection
from dataclasses import Field, fields
from typing import Any

import click

from textlasso.options import OUTPUT, Form, Options, flag


class Flag(click.Option):
    """A field of `Options`. It comes to its command as `analyze` takes it, or else as None."""

    def __init__(self, option: Field[Any]) -> None:
        self.form: Form = option.metadata["form"]
        self.topic: str = option.metadata["topic"]
        text, name = option.metadata["help"], flag(option.name)
        if self.form.typed_as is bool:
            # A switch that is not off by default can only be turned off.
            self.sets = option.default is False
            name = name if self.sets else f"--no-{name[2:]}"
            details: dict[str, Any] = {"is_flag": True}
        else:
            text += " Repeatable." if self.form.repeatable else ""
            text += "" if option.default in (None, ()) else f" [default: {option.default}]"
            details = {"multiple": True, "type": self.form.typed_as, "metavar": self.form.metavar}
        super().__init__([name, option.name], help=text, callback=self._as_keyword, **details)

    def _as_keyword(self, _context: click.Context, _flag: click.Parameter, typed: Any) -> Any:
        if not typed:
            return None
        if self.is_flag:
            return self.sets
        if len(typed) > 1 and not self.form.repeatable:
            raise click.BadParameter("It is given more than once. Keep one.")
        return list(typed) if len(typed) > 1 else typed[0]


class GroupedCommand(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        topics: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                topics.setdefault(getattr(parameter, "topic", OUTPUT), []).append(record)
        for topic, records in topics.items():
            with formatter.section(topic):
                formatter.write_dl(records)


def flags(names: Collection[str] | None = None) -> list[Flag]:
    """For these options, or all."""
    return [Flag(option) for option in fields(Options) if names is None or option.name in names]


def given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}
